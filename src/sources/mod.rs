//! One module for each kind of evidence, and the registry that lists them.

mod collection;
mod complaints;
mod counter_readings;
mod cut;
mod declaration;
mod declared_files;
mod gather;
mod gist;
mod numbering;
mod piece;
mod reads;
mod recognise;
mod saved;
mod shapes;
mod sieve;
mod timed_lines;
pub mod trace;
mod trees;
mod unwrap;

mod benchmark;
mod bios_settings;
mod cmdline;
mod devlink;
mod dmi;
mod dmidecode;
mod ethtool;
mod fabric_tools;
mod firmware_attributes;
mod firmware_images;
mod hw_counters;
mod ibdev2netdev;
mod ibstat;
mod ibstatus;
mod ibv_devinfo;
mod interfaces;
mod ip_link;
mod job_errors;
mod job_limits;
mod job_settings;
mod kernel;
mod kernel_log;
mod labels;
mod lldp;
mod lsmod;
mod lspci;
mod lspci_tree;
mod mlxconfig;
mod mlxlink;
mod modules;
mod nccl_log;
mod nccl_topology;
mod nvidia_driver;
mod nvidia_smi_matrix;
mod nvidia_smi_query;
mod ofed_info;
mod pasted_files;
mod pci_sysfs;
mod perftest_gids;
mod processors;
#[cfg(test)]
mod properties;
mod qos;
mod rdma_link;
mod rdma_sysfs;
mod roce_sysfs;
mod roce_tos;
mod setpci;
mod show_gids;
mod slingshot;
mod ulimit;
mod uname;

pub use collection::{Collection, Wanted};
pub use declaration::{Each, Files, Log, Output, Query, Source, When};
pub use declared_files::MANIFEST as FILES_MANIFEST;
pub use gather::{
    COLLECT_ALL, Claim, Claimed, DEEPEST_FETCHED, Gathered, GivenText, Origin, Sorted,
    looks_like_host, read_around_snapshot, read_stream, read_text, read_texts,
};
pub use nccl_topology::domain_hosts;
pub use piece::Piece;
pub use reads::Reads;
pub use recognise::starts_output;
pub use saved::Layout;
pub use sieve::read_paste;

use crate::snapshot::{self, Snapshot};

/// Files are read in this order, with those that sick firmware can stall last. Where two sources
/// give one value, the earlier one counts.
pub static REGISTRY: &[&Source] = &[
    &kernel::SOURCE,
    &dmi::SOURCE,
    &firmware_attributes::SOURCE,
    &processors::SOURCE,
    &job_limits::SOURCE,
    &modules::SOURCE,
    &nvidia_driver::SOURCE,
    &pci_sysfs::SOURCE,
    &interfaces::SOURCE,
    &rdma_sysfs::SOURCE,
    &roce_sysfs::SOURCE,
    &slingshot::SOURCE,
    &nccl_log::SOURCE,
    &kernel_log::SOURCE,
    &job_errors::SOURCE,
    &perftest_gids::SOURCE,
    &job_settings::SOURCE,
    &labels::SOURCE,
    &lspci::SOURCE,
    &lspci_tree::SOURCE,
    &ibstatus::SOURCE,
    &ibv_devinfo::SOURCE,
    &ibstat::SOURCE,
    &rdma_link::SOURCE,
    &ibdev2netdev::SOURCE,
    &pasted_files::SOURCE,
    &setpci::SOURCE,
    &ethtool::SOURCE,
    &hw_counters::SOURCE,
    &ip_link::SOURCE,
    &qos::SOURCE,
    &lldp::SOURCE,
    &roce_tos::SOURCE,
    &show_gids::SOURCE,
    &mlxlink::SOURCE,
    &mlxconfig::SOURCE,
    &firmware_images::SOURCE,
    &devlink::SOURCE,
    &nvidia_smi_query::SOURCE,
    &nvidia_smi_matrix::SOURCE,
    &nccl_topology::SOURCE,
    &uname::SOURCE,
    &cmdline::SOURCE,
    &dmidecode::SOURCE,
    &bios_settings::SOURCE,
    &lsmod::SOURCE,
    &ofed_info::SOURCE,
    &ulimit::SOURCE,
    &benchmark::SOURCE,
    &fabric_tools::SOURCE,
];

fn logs() -> impl Iterator<Item = &'static Log> {
    REGISTRY.iter().filter_map(|source| source.log.as_ref())
}

/// A lower rank counts for more.
pub fn rank(name: &str) -> usize {
    REGISTRY.iter().position(|source| source.name == name).unwrap_or(REGISTRY.len())
}

fn redactor() -> snapshot::redact::Redactor {
    snapshot::redact::Redactor::new(&Vec::from_iter(
        REGISTRY.iter().map(|own| (own.name, own.allowed)),
    ))
}

/// Only what the sources allow to leave the site.
pub fn redact(snapshot: &Snapshot) -> Snapshot {
    redactor().redact(snapshot, None)
}

/// The same of several hosts, which a stand-in for each one's name keeps apart.
pub fn redact_hosts(hosts: &[(Option<&str>, &Snapshot)]) -> Vec<Snapshot> {
    let mut redactor = redactor();
    hosts.iter().map(|&(name, snapshot)| redactor.redact(snapshot, name)).collect()
}
