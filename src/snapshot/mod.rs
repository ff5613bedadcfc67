//! What was read from one host, before anything is made of it. Every input becomes this.

pub mod adapter;
pub mod complaint;
mod counter_kinds;
pub mod coverage;
pub mod detail;
mod format;
mod listed;
mod merge;
mod migrate;
pub mod redact;

pub use counter_kinds::CounterKind;
pub use coverage::Coverage;
pub use format::{HEADER_MARK, announced_entries, parse, text_beside, write};
pub use listed::Listed;
pub use merge::{DISPUTED, bears_on_health};

use crate::pci::ConfigSpace;
use crate::values::{Address, Reading};
use std::collections::BTreeMap;

/// Kernel, firmware and the rest of the host.
pub const SYSTEM: &str = "system";
/// Facts given with `--set`.
pub const SUPPLIED: &str = "supplied";
pub const PCI: &str = "pci/";
pub const RDMA: &str = "rdma/";
/// What a tool printed about an RDMA device: `adapter/DEVICE/SOURCE`.
pub const ADAPTER: &str = "adapter/";
/// A row of `nvidia-smi topo -m`, by the number of its GPU.
pub const MATRIX: &str = "matrix/";
/// What a job's log shows of one of its hosts, by that host's name.
pub const JOB: &str = "job/";
/// The IP addresses of each of a job's hosts, by its name.
pub const ADDRESSES: &str = "addresses";
/// Starts the key of a variable, in a job's section or, from `/etc/nccl.conf`, in the system's.
pub const ENV: &str = "env/";
/// One host of the NVLink domain in NCCL's topology file, by its hash.
pub const NVLINK_HOST: &str = "nvlink-host/";
/// The inside of a device, by its PCI address, RDMA name or interface.
pub const DETAIL: &str = "detail/";
/// The files that rule files declare as facts, by their paths.
pub const FILES: &str = "files";
pub const MODULE: &str = "module/";
/// The key that marks a module or a device of which a paste has shown only some files.
pub const EXCERPT: &str = "excerpt";

/// The port counters that count errors, each with its width in bits. They stop at their maximum.
pub const ERROR_COUNTERS: [(&str, u32); 12] = [
    ("symbol_error", 16),
    ("link_error_recovery", 8),
    ("link_downed", 8),
    ("port_rcv_errors", 16),
    ("port_rcv_remote_physical_errors", 16),
    ("local_link_integrity_errors", 4),
    ("excessive_buffer_overrun_errors", 4),
    ("port_rcv_switch_relay_errors", 16),
    ("port_xmit_discards", 16),
    ("port_xmit_constraint_errors", 8),
    ("port_rcv_constraint_errors", 8),
    ("VL15_dropped", 16),
];

pub const GIVEN_TWICE: &str = "the input shows it twice, with different values";

/// The error that stands for a read that did not return.
pub const TIMED_OUT: &str = "the read timed out";

/// A key with no entry was never read, or the capture that it came from left it out.
#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    Text(String),
    Config(ConfigSpace),
    /// Known not to exist.
    Absent,
    Error(String),
}

/// The entries about one thing: a PCI function, an RDMA device, a module.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Section(BTreeMap<String, Entry>);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Snapshot {
    sections: BTreeMap<String, Section>,
}

pub static EMPTY: Section = Section(BTreeMap::new());

impl Section {
    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.0.get(key)
    }

    pub fn text(&self, key: &str) -> Reading<&str> {
        match self.0.get(key) {
            Some(Entry::Text(text)) => Reading::Known(text),
            Some(Entry::Absent) => Reading::Absent,
            Some(Entry::Error(error)) => Reading::unknown(format!("{key}: {error}")),
            Some(Entry::Config(_)) | None => Reading::NOT_RECORDED,
        }
    }

    pub fn entries(&self) -> impl Iterator<Item = (&str, &Entry)> {
        self.0.iter().map(|(key, entry)| (key.as_str(), entry))
    }

    /// The keys that start with `prefix`, without it.
    pub fn keys_under<'a>(&'a self, prefix: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let prefix = prefix.to_owned();
        self.0.range(prefix.clone()..).map_while(move |(key, _)| key.strip_prefix(&prefix))
    }

    /// `None` leaves the key as it is.
    pub fn set(&mut self, key: &str, entry: impl Into<Option<Entry>>) {
        if let Some(entry) = entry.into() {
            self.0.insert(key.to_owned(), entry);
        }
    }

    pub fn set_text(&mut self, key: &str, text: impl Into<String>) {
        self.set(key, Entry::Text(text.into()));
    }

    /// For evidence of equal rank. A key that is given two values has none, since either may be stale.
    pub fn offer(&mut self, key: &str, text: Option<&str>) {
        match (self.entry(key), text) {
            (None, Some(text)) => self.set_text(key, text),
            (Some(Entry::Text(earlier)), Some(text)) if earlier != text => {
                self.set(key, Entry::Error(GIVEN_TWICE.to_owned()));
            }
            _ => {}
        }
    }

    /// Sets the key only if it has no text yet.
    pub fn fill(&mut self, key: &str, text: Option<&str>) {
        if let Some(text) = text.filter(|_| !self.text(key).is_known()) {
            self.set_text(key, text.trim());
        }
    }
}

impl Snapshot {
    pub fn section(&self, name: &str) -> &Section {
        self.sections.get(name).unwrap_or(&EMPTY)
    }

    pub fn sections(&self) -> impl Iterator<Item = (&str, &Section)> {
        self.sections.iter().map(|(name, section)| (name.as_str(), section))
    }

    pub fn is_redacted(&self) -> bool {
        self.section(SYSTEM).entry("redacted").is_some()
    }

    pub fn section_mut(&mut self, name: &str) -> &mut Section {
        self.sections.entry(name.to_owned()).or_default()
    }

    pub fn function_mut(&mut self, address: Address) -> &mut Section {
        self.section_mut(&format!("{PCI}{address}"))
    }

    /// The sections whose names start with `prefix`, named without it.
    pub fn sections_under(&self, prefix: &'static str) -> impl Iterator<Item = (&str, &Section)> {
        let sections = self.sections.range(prefix.to_owned()..);
        sections.map_while(move |(name, section)| Some((name.strip_prefix(prefix)?, section)))
    }
}
