//! The value of `NCCL_IB_HCA` that gives NCCL the rails and nothing else.

use super::{GpuRow, Pair};
use crate::host::Function;
use crate::pci::families::Quirk;
use crate::values::{Order, Reading, group_by, hostlist};

/// NCCL reaches EFA and Slingshot through a libfabric plugin, which ignores the setting.
pub fn is_behind_libfabric(rail: &Function) -> bool {
    rail.has_quirk(Quirk::Libfabric)
}

fn of_rails(rails: &[&Function]) -> Vec<String> {
    let ports = rails.iter().flat_map(|rail| rail.ports().map(move |port| (rail, port)));
    let working = ports.filter(|(_, port)| port.is_active() != Reading::Known(false));
    working.map(|(rail, port)| format!("{}:{}", rail.name(), port.number)).collect()
}

/// A matrix shows no rates. Where every GPU has equally many nearest adapters, as with dual-port
/// cards, all are rails. Otherwise some are for storage, and each GPU keeps its best one.
fn of_matrix(gpus: &[GpuRow], pairs: &[Pair]) -> Vec<String> {
    let nearest = |gpu: &GpuRow| {
        let own = pairs.iter().filter(|pair| pair.gpu_name == gpu.name && pair.path == gpu.path);
        own.map(|pair| pair.adapter_name.clone()).collect::<Vec<_>>()
    };
    let nearest: Vec<Vec<String>> = gpus.iter().map(nearest).collect();
    let mut names = match group_by(&nearest, |names| names.len()).len() {
        1 => nearest.concat(),
        _ => gpus.iter().filter_map(|row| row.best_rail.clone()).collect(),
    };
    names.order_by(|one, other| hostlist::sort_key(one).cmp(&hostlist::sort_key(other)));
    names.dedup();
    // A column without its line in the legend, or a PCI address, is no device's name.
    let is_device = |name: &String| !name.starts_with("NIC") && !name.contains(':');
    if names.iter().all(is_device) { names } else { Vec::new() }
}

pub fn names_ports(rails: &[&Function]) -> bool {
    rails.iter().any(|rail| rail.rdma.is_some())
}

/// A leading `=` makes NCCL match whole names, so that `mlx5_1` does not take `mlx5_10` too.
pub fn value(rails: &[&Function], gpus: &[GpuRow], pairs: &[Pair]) -> Option<String> {
    let names = if names_ports(rails) { of_rails(rails) } else { of_matrix(gpus, pairs) };
    (!names.is_empty()).then(|| format!("={}", names.join(",")))
}
