//! What had to be read and could not be, so that a report is incomplete.

use crate::facts::names;
use crate::facts::{FactSource, Subject};
use crate::host::{Function, Host, Path, Port};
use crate::pci::families::Quirk;
use crate::snapshot::{Entry, adapter::Field};
use crate::values::{Address, Order, Reading, Topic, group_by};
use serde::Serialize;
use std::collections::HashSet;

#[derive(Clone, Serialize)]
pub struct Gap {
    pub device: Option<Address>,
    pub name: String,
    pub what: String,
    pub reason: String,
    /// The evidence that would close it, where a command gives that.
    #[serde(skip)]
    pub topic: Option<Topic>,
}

impl Gap {
    pub fn whole(reason: impl Into<String>) -> Gap {
        Gap {
            device: None,
            name: String::new(),
            what: String::new(),
            reason: reason.into(),
            topic: None,
        }
    }

    /// Without the adapter's name, so that equal gaps can be told together.
    pub fn describe(&self) -> String {
        match self.what.as_str() {
            "" => self.reason.clone(),
            what => format!("could not read {what}: {}", self.reason),
        }
    }
}

/// The readings without which a physical adapter cannot be called healthy.
pub fn in_registers(subject: &Subject) -> Option<Gap> {
    const ESSENTIAL: [(&str, &str); 5] = [
        (names::PCIE_LINK_SPEED, "link state"),
        (names::PCIE_LINK_WIDTH, "link state"),
        (names::PCIE_MAX_PAYLOAD, "MaxPayload"),
        (names::PCIE_MAX_READ_REQUEST, "MaxReadReq"),
        (names::PCIX_READ_BYTES, "PCI-X read byte count"),
    ];
    let function = subject.function().filter(|function| !function.is_listed_too)?;
    if function.is_virtual {
        let gap = Gap {
            name: function.name(),
            topic: Some(Topic::Registers),
            ..Gap::whole("its PCI data is not in this input")
        };
        return function.files.keys_under("").next().is_none().then_some(gap);
    }
    let is_not_express = function.registers.port_type.is_absent();
    let essential =
        ESSENTIAL.iter().filter(|(name, _)| name.starts_with("pcix.") == is_not_express);
    let unknown = essential
        .filter_map(|(name, words)| Some((*words, subject.get(name).reason()?.to_owned())));
    let (mut what, mut reasons): (Vec<&str>, Vec<String>) = unknown.unzip();
    if function.family.is_some() && function.registers.link_width.get() == Some(0) {
        what.insert(0, "link state");
        reasons.push("the link reports no valid width".to_owned());
    }
    // On a card that cannot be conventional PCI, the capability is hidden.
    let has_no_bus = is_not_express && function.registers.pcix_read_bytes.is_absent();
    if has_no_bus && function.family.is_some() && !function.has_quirk(Quirk::MayBeConventional) {
        what.push("link state, MaxPayload, MaxReadReq");
        reasons.push("the input shows no PCI Express or PCI-X capability".to_owned());
    }
    what.dedup();
    Some(Gap {
        device: function.address,
        name: function.name(),
        what: what.join(", "),
        reason: reasons.pop()?,
        topic: Some(Topic::Registers),
    })
}

/// A GPU whose link could not be judged may be the one that is broken.
pub fn in_gpu<'h>(host: &'h Host<'h>, path: &Path<'h>) -> Option<Gap> {
    let gpu = path.function;
    let is_link_telling = !Subject::Gpu(host, path).get(names::GPU_LINK_WIDTH).is_absent()
        && host.narrowed_gpu_hop(path).is_unknown()
        && gpu.registers.all_ones != Reading::Known(true)
        && !gpu.is_suspended();
    let (what, reason) = match gpu.files.entry("config") {
        _ if gpu.is_audited => return None,
        Some(Entry::Error(reason)) => ("the GPU's registers", reason.as_str()),
        _ if !is_link_telling => return None,
        _ if path.is_below_own_width() => (
            "the slot of this GPU",
            "its link is narrower than it supports, and the port above is not in this input",
        ),
        _ if gpu.link().is_unknown() && host.like_gpus(gpu).any(|like| like.link().is_known()) => {
            ("the GPU's link", "the input shows it only for other GPUs")
        }
        _ => return None,
    };
    Some(Gap {
        device: gpu.address,
        name: gpu.name(),
        what: what.to_owned(),
        reason: reason.to_owned(),
        topic: gpu.files.entry("config").is_none().then_some(Topic::Registers),
    })
}

/// A port whose state is not known may be dead, and one whose rate failed to read may be slow.
pub fn in_ports(function: &Function) -> Vec<Gap> {
    let gap = |what: String, reason: &str| Gap {
        device: function.address,
        name: function.name(),
        what,
        reason: reason.to_owned(),
        topic: Some(Topic::Ports),
    };
    if function.rdma.is_some() && function.ports().next().is_none() {
        return vec![gap("its ports".to_owned(), "not in this input")];
    }
    let of_port = |port: &Port| match (port.state.reason(), port.gbps()) {
        (Some(reason), _) => Some(gap(format!("the state of port {}", port.number), reason)),
        (_, Reading::Unknown(reason)) if port.has_unreadable_rate => {
            Some(gap(format!("the rate of port {}", port.number), &reason))
        }
        _ => None,
    };
    function.ports().filter_map(of_port).collect()
}

/// The parts of the input that may hide an adapter.
pub fn in_input(host: &Host) -> Vec<Gap> {
    let lost = host.snapshot.gaps().map(|(_, what)| Gap::whole(what));
    let cut = host.port_beyond_listing().map(|port| Gap {
        topic: Some(Topic::Registers),
        ..Gap::whole(format!(
            "the lspci text stops before the devices below {}",
            port.short_address()
        ))
    });
    lost.chain(cut)
        .chain(doubts(host))
        .chain(unplaced_ports(host))
        .chain(surplus_functions(host))
        .chain(host.functions.iter().filter_map(unidentified))
        .collect()
}

/// Nothing shows which of two readings is the newer, so the one that does not count may be the fault.
fn doubts(host: &Host) -> Option<Gap> {
    let doubted: Vec<&str> =
        host.disagreements.iter().filter_map(|each| each.doubted.as_deref()).collect();
    (!doubted.is_empty()).then(|| {
        Gap::whole(format!(
            "two readings of {} disagree, and the newer one may show a fault; take them again",
            doubted.join(", ")
        ))
    })
}

/// Some tools show no chip, so nothing says whether a port that stands out is a rail or a spare.
fn unplaced_ports(host: &Host) -> Vec<Gap> {
    let has_board = |function: &Function| {
        function.rdma.as_ref().is_some_and(|rdma| rdma.identity(Field::Board).is_known())
    };
    let unnamed = host
        .ports()
        .filter(|(own, _)| !own.model().is_known() && !has_board(own) && !own.is_virtual);
    let mut gaps = Vec::new();
    for ports in group_by(unnamed, |(_, port)| port.link_layer.get()) {
        let speed = |port: &Port| {
            port.gbps()
                .ok()
                .or(port.is_active().ok().map(|active| if active { f64::MAX } else { 0.0 }))
        };
        let mut speeds: Vec<f64> = ports.iter().filter_map(|(_, port)| speed(port)).collect();
        speeds.order_by(f64::total_cmp);
        let usual = speeds.get(speeds.len().saturating_sub(1) / 2).filter(|_| speeds.len() > 2);
        for (function, port) in ports
            .iter()
            .filter(|(_, port)| speed(port).zip(usual).is_some_and(|(own, usual)| own < *usual))
        {
            let reason = format!(
                "port {} is down or slower than most, and no board or chip shows whether it is a rail",
                port.number
            );
            gaps.push(Gap {
                name: function.name(),
                topic: Some(Topic::Boards),
                ..Gap::whole(reason)
            });
        }
    }
    gaps
}

/// With fewer RDMA devices than like PCI functions, one card may have lost its own.
fn surplus_functions(host: &Host) -> Option<Gap> {
    let devices: Vec<&Function> =
        host.functions.iter().filter(|each| each.is_listed_too && !each.is_virtual).collect();
    let families: HashSet<_> = devices.iter().map(|device| device.family).collect();
    let is_candidate = |each: &&Function| {
        each.rdma.is_none()
            && !each.is_virtual
            && !each.is_passed_through()
            && families.contains(&each.family)
    };
    let functions = host.functions.iter().filter(is_candidate).count();
    let has_bond = devices.iter().any(|device| device.name().contains("bond"));
    let reason = format!(
        "{functions} PCI functions have only {} RDMA devices, and nothing shows which lacks one",
        devices.len()
    );
    (functions > devices.len() && !has_bond && host.lists_all_ports())
        .then(|| Gap { topic: Some(Topic::Pairing), ..Gap::whole(reason) })
}

/// A function whose very class could not be read may be an adapter.
fn unidentified(function: &Function) -> Option<Gap> {
    let reason = match (function.files.entry("class"), function.files.entry("config")) {
        _ if function.is_audited => return None,
        _ if function.registers.class.is_known() && !function.is_unidentified() => return None,
        (Some(Entry::Error(reason)), _) | (_, Some(Entry::Error(reason))) => reason.clone(),
        _ if function.registers.all_ones == Reading::Known(true) => {
            "it does not respond".to_owned()
        }
        _ => return None,
    };
    let what = "what kind of device it is".to_owned();
    Some(Gap { device: function.address, name: function.name(), what, reason, topic: None })
}
