//! The topology file that NCCL and RCCL dump, or are given.

mod file;

use super::{Output, Piece, Source};
use crate::pci::{Registers, gpus};
use crate::snapshot::adapter::{Described, DescribedPort, devices_in_nccl_name, is_device_name};
use crate::snapshot::redact::{Keep, forms};
use crate::snapshot::{Coverage, Entry, NVLINK_HOST, PCI, SYSTEM, Snapshot};
use crate::values::{Address, Error, Order, PortRate, Reading, Result, State};
use file::{Net, Pci, Server};
use std::collections::{BTreeMap, BTreeSet};

pub const SOURCE: Source = Source {
    name: "nccl-topology",
    gives: "the tree of GPUs and adapters as NCCL saw it, and its ports' rates",
    output: Some(Output {
        usual: "NCCL_TOPO_DUMP_FILE=topo.xml",
        programs: &[],
        claims: |line, _| line.starts_with("<system version="),
        read,
    }),
    allowed: &[
        (PCI, "registers/nccl-topology", Keep::Registers),
        (PCI, "switch", forms::ADDRESS),
        (PCI, "nccl_gpu", forms::YES_OR_NO),
    ],
    ..Source::BLANK
};

/// The drivers that give one device several ports.
const MULTI_PORT: [&str; 3] = ["mlx4_", "mthca", "qib"];
/// Some plugins state bits per second or kilobits, which this tells from megabits.
const MOST_MEGABITS: f64 = 6_400_000.0;

fn add_function(pci: &Pci, snapshot: &mut Snapshot) {
    let known = |number: Option<u16>| number.map_or(Reading::NOT_RECORDED, Reading::Known);
    // A file that is given to NCCL names no vendor, and has no `gpu` elements.
    let is_nvidias = matches!(pci.class, Some(gpus::DISPLAY_CLASS | gpus::COMPUTE_CLASS));
    let registers = Registers {
        vendor: known(pci.vendor.or(is_nvidias.then_some(gpus::NVIDIA))),
        device: known(pci.device),
        class: known(pci.class),
        ..Registers::default()
    };
    let section = snapshot.function_mut(pci.address);
    section.set_registers(SOURCE.name, &registers);
    section.fill("numa_node", pci.node.as_deref());
    section.fill("nccl_gpu", pci.is_gpu.then_some("yes"));
    if section.entry("switch").is_none() {
        section.set("switch", pci.switch.map_or(Entry::Absent, |at| Entry::Text(at.to_string())));
    }
}

/// NCCL files all devices of a card under its first function. The others follow that one.
fn devices(server: &Server) -> Vec<Described<'_>> {
    let mut nets: Vec<&Net> = server.nets.iter().filter(|net| net.port != Some(0)).collect();
    // A fused device may have an invented address, and Data Direct is the way that NCCL takes.
    nets.order_by_key(|net| (net.name.contains('+'), !net.name.ends_with("_dma"), net.port));
    let mut taken: BTreeSet<Address> = server.functions.iter().map(|pci| pci.address).collect();
    let (mut devices, mut earlier_ports) = (BTreeMap::<&str, Described>::new(), BTreeMap::new());
    for net in nets {
        let names = devices_in_nccl_name(&net.name);
        let megabits = net.megabits.map(|sum| sum / names.len() as f64);
        let gbps = megabits.filter(|&rate| rate <= MOST_MEGABITS).map(|rate| rate / 1000.0);
        for name in names {
            let has_many = MULTI_PORT.iter().any(|start| name.starts_with(start));
            if devices.contains_key(name) && !has_many {
                continue;
            }
            let earlier: &mut u32 = earlier_ports.entry(net.card).or_default();
            let stated = net.port.filter(|_| has_many).map(|port| port.saturating_sub(*earlier));
            let device = devices.entry(name).or_insert_with(|| {
                let free = |card: Address| {
                    let mut later = (card.function..8).map(|function| Address { function, ..card });
                    later.find(|address| taken.insert(*address))
                };
                let address = if *earlier == 0 { net.card } else { net.card.and_then(free) };
                Described { name, address, ..Described::default() }
            });
            *earlier += 1;
            // NCCL lists only the ports that are active.
            device.ports.push(DescribedPort {
                number: stated.unwrap_or(0).max(device.ports.len() as u32 + 1).min(2),
                state: Some(State::Active),
                rate: gbps.and_then(|gbps| PortRate::parse(&gbps.to_string())),
                ..DescribedPort::default()
            });
        }
    }
    devices.into_values().collect()
}

fn add(server: &Server, snapshot: &mut Snapshot) -> Result<()> {
    server.functions.iter().for_each(|pci| add_function(pci, snapshot));
    let sockets = server.nets.iter().filter(|net| net.port == Some(0) && is_device_name(&net.name));
    let names: Vec<&str> = sockets.map(|net| net.name.as_str()).collect();
    if !names.is_empty() {
        snapshot.section_mut(SYSTEM).set_text("nccl_sockets", names.join(" "));
    }
    snapshot.describe(SOURCE.name, &devices(server))
}

/// Nothing shows which host of a domain wrote the file, so this is all that is known of that one.
fn shared(servers: &[Server]) -> Server {
    let mut shared = servers.first().cloned().unwrap_or_default();
    for server in servers.iter().skip(1) {
        shared.functions.retain(|pci| server.functions.contains(pci));
        shared.nets.retain(|net| server.nets.contains(net));
    }
    shared
}

/// Each host of the NVLink domain that a topology file showed, by its hash. Empty for one host.
pub fn domain_hosts(snapshot: &Snapshot) -> Result<Vec<(&str, Snapshot)>> {
    let mut hosts = Vec::new();
    for (hash, section) in snapshot.sections_under(NVLINK_HOST) {
        let mut own = Snapshot::default();
        for server in file::servers(section.text("topology").ok().unwrap_or_default())? {
            add(&server, &mut own)?;
        }
        own.cover(SOURCE.name, Coverage::Partly);
        hosts.push((hash, own));
    }
    Ok(hosts)
}

fn read(pieces: &[Piece], snapshot: &mut Snapshot) -> Result<Coverage> {
    let (mut first_hashes, mut has_function) = (BTreeSet::new(), false);
    for piece in pieces {
        let servers = file::servers(&piece.lines.join("\n"))?;
        let named = servers.iter().filter(|server| !server.hash.is_empty());
        let hashes: BTreeSet<String> = named.map(|server| server.hash.clone()).collect();
        if first_hashes.is_empty() {
            first_hashes = hashes;
        } else if !hashes.is_empty() && hashes.is_disjoint(&first_hashes) {
            return Err(Error::TwoHosts("NCCL's topology files have other host hashes".into()));
        }
        has_function |= servers.iter().any(|server| !server.functions.is_empty());
        add(&shared(&servers), snapshot)?;
        if servers.len() > 1 {
            let gap = "the file holds the hosts of an NVLink domain, and nothing shows which one the other inputs are of, so only what they share is judged";
            snapshot.add_gap(SOURCE.name, gap);
            for server in &servers {
                let section = snapshot.section_mut(&format!("{NVLINK_HOST}{}", server.hash));
                section.fill("topology", Some(&server.text));
            }
        }
    }
    // It shows only what the job could use.
    Ok(Coverage::of(has_function, false))
}
