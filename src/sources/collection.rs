//! What is wanted of a tree, and what has been found in it so far.

use super::kernel::namespaces::Namespaces;
use super::pci_sysfs::Places;
use crate::file_facts::FilePath;
use crate::input::Root;
use crate::signatures::Signatures;
use crate::snapshot::Snapshot;
use crate::values::Address;
use std::{collections::BTreeSet, time::Duration};

/// What to read beyond the adapters and their paths.
#[derive(Clone, Debug, Default)]
pub struct Wanted {
    pub all_devices: bool,
    pub devices: Vec<Address>,
    /// The interfaces whose functions are read too.
    pub names: Vec<String>,
    /// The modules whose parameters are read beside those of the usual ones.
    pub modules: Vec<String>,
    /// The files that are read beside those of the built-in facts.
    pub files: Vec<FilePath>,
    /// Read the port counters, and again after this long unless it is zero.
    pub counters: Option<Duration>,
    pub timeout: Option<Duration>,
    /// Read part and serial numbers from each adapter, which can be slow.
    pub labels: bool,
    /// Keep the texts with their line numbers, so that each finding can name its lines.
    pub proof: bool,
    /// The lines that these match are kept of any log.
    pub signatures: Signatures,
}

/// One tree while it is read, with what the earlier sources found for the later ones.
pub struct Collection<'a> {
    pub root: &'a Root,
    pub wanted: &'a Wanted,
    pub namespaces: Namespaces,
    pub snapshot: Snapshot,
    pub places: Places,
    pub rdma_devices: Vec<RdmaDirectory>,
    /// The functions, other than bridges, that were read in full.
    pub endpoints: BTreeSet<Address>,
    /// The functions whose counters must not be read.
    pub management: BTreeSet<Address>,
}

pub struct RdmaDirectory {
    pub name: String,
    pub directory: String,
    pub function: Option<Address>,
    /// Its parent is no PCI function: it is Soft-RoCE or the like, or a sub-function.
    pub is_software: bool,
}

impl RdmaDirectory {
    pub fn is_present(&self, root: &Root) -> bool {
        root.is_directory(&self.directory)
    }
}
