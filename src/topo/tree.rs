//! A server as a tree of sockets, switches, GPUs, adapters and ports, each with its faults.

use crate::audit::{Finding, overview};
use crate::host::{Function, Hop, Host, Path, Port};
use crate::rules::Severity;
use crate::values::{Address, Order, Reading};

#[derive(Clone, Copy, PartialEq)]
pub enum ComponentKind {
    Socket,
    Switch,
    Gpu,
    Adapter,
    Port,
}

pub struct Component {
    pub kind: ComponentKind,
    pub title: String,
    pub detail: String,
    /// The state of the link that leads to it.
    pub link: String,
    /// The gravest warning or error about it, and about that link, with the rule's id.
    pub fault: Option<(Severity, String)>,
    pub link_fault: Option<(Severity, String)>,
    pub below: Vec<Component>,
}

fn gravest<'f>(findings: impl Iterator<Item = &'f Finding>) -> Option<(Severity, String)> {
    let problems = findings.filter(|finding| finding.is_problem());
    problems.map(|finding| (finding.severity, finding.rule.clone())).max()
}

impl Component {
    fn new(kind: ComponentKind, title: String, detail: String) -> Component {
        Component {
            kind,
            title,
            detail,
            link: String::new(),
            fault: None,
            link_fault: None,
            below: Vec::new(),
        }
    }

    fn over(mut self, hop: &Hop, findings: &[Finding]) -> Component {
        self.link = overview::hop_state(hop).replace("link unknown", "");
        self.link_fault = gravest(
            findings
                .iter()
                .filter(|finding| finding.link.is_some() && finding.link == hop.lower.address),
        );
        self
    }
}

/// The part among `parts` with this one's title, which is added if it is new.
fn place(parts: &mut Vec<Component>, part: Component) -> Option<&mut Vec<Component>> {
    let position = parts
        .iter()
        .position(|each| each.title == part.title && each.detail == part.detail)
        .unwrap_or_else(|| {
            parts.push(part);
            parts.len() - 1
        });
    parts.get_mut(position).map(|part| &mut part.below)
}

fn port_part(function: &Function, port: &Port, findings: &[Finding]) -> Component {
    let summary = overview::port_summary(port);
    let rate = summary.gbps.map_or(String::new(), |gbps| format!(", {gbps} Gb/s"));
    let is_about = |finding: &&Finding| match finding.port {
        Some(number) => number == port.number && finding.name == function.name(),
        // A finding about the host's ports as a whole concerns each one that is not active.
        None => finding.is_about_all_ports && port.is_active() == Reading::Known(false),
    };
    let title = format!("{} port {}", function.name(), port.number);
    Component {
        fault: gravest(findings.iter().filter(is_about)),
        ..Component::new(ComponentKind::Port, title, summary.state + &rate)
    }
}

/// pci.ids gives a chip's code, and the name that people know in brackets.
fn short_model(function: &Function) -> String {
    let model = function.model().ok().unwrap_or_default();
    model
        .split_once('[')
        .and_then(|(_, rest)| rest.split_once(']'))
        .map_or(model.clone(), |(name, _)| name.to_owned())
}

fn device_part(host: &Host, functions: &[&Function], findings: &[Finding]) -> Option<Component> {
    let lowest = *functions.first()?;
    let (kind, title) = match (lowest.is_gpu(), lowest.address.map(Address::short)) {
        (true, Some(address)) => (ComponentKind::Gpu, format!("GPU {address}")),
        (true, None) => (ComponentKind::Gpu, lowest.name()),
        (false, address) => (ComponentKind::Adapter, address.unwrap_or_else(|| lowest.name())),
    };
    let is_about = |finding: &&Finding| {
        finding.port.is_none()
            && finding.link.is_none()
            && functions.iter().any(|each| each.identity() == finding.identity())
    };
    let ports =
        functions.iter().flat_map(|each| each.ports().map(|port| port_part(each, port, findings)));
    let is_management = host.card_of(lowest).is_some_and(|card| card.is_management(host));
    let detail = short_model(lowest) + if is_management { ", management" } else { "" };
    Some(Component {
        fault: gravest(findings.iter().filter(is_about)),
        below: ports.collect(),
        ..Component::new(kind, title, detail)
    })
}

fn add<'h>(
    sockets: &mut Vec<Component>,
    host: &'h Host<'h>,
    functions: &[&'h Function<'h>],
    findings: &[Finding],
) -> Option<()> {
    let (lowest, mut device) = (*functions.first()?, device_part(host, functions, findings)?);
    let node = host.numa_node(lowest).ok().filter(|&node| node >= 0);
    let cpus = host.locality(lowest, "local_cpulist").ok().filter(|_| node.is_some());
    let title = node.map_or("host".to_owned(), |node| format!("NUMA node {node}"));
    let socket = sockets.iter().position(|each| each.title == title);
    let detail = socket.and_then(|position| sockets.get(position)).map(|each| each.detail.clone());
    let detail = detail.unwrap_or(cpus.map_or(String::new(), |cpus| format!("CPUs {cpus}")));
    let mut parts = place(sockets, Component::new(ComponentKind::Socket, title, detail))?;
    for hop in Path::of(host, lowest).hops.iter().rev().filter(|_| !lowest.is_virtual) {
        if std::ptr::eq(hop.lower, lowest) {
            device = device.over(hop, findings);
        } else {
            let switch = Component::new(
                ComponentKind::Switch,
                "switch".to_owned(),
                hop.lower.short_address(),
            );
            parts = place(parts, switch.over(hop, findings))?;
        }
    }
    parts.push(device);
    Some(())
}

/// The sockets, with all that is below them.
pub fn components<'h>(host: &'h Host<'h>, findings: &[Finding]) -> Vec<Component> {
    let cards = host.cards.iter().map(|card| host.functions_of(card).collect::<Vec<_>>());
    let gpus = host.gpu_functions().filter(|gpu| !gpu.is_audited).map(|gpu| vec![gpu]);
    let mut devices: Vec<Vec<&Function>> = cards.chain(gpus).collect();
    devices.order_by_key(|functions| {
        functions.first().map(|lowest| (lowest.address.is_none(), lowest.address))
    });
    let mut sockets = Vec::new();
    for functions in &devices {
        add(&mut sockets, host, functions, findings);
    }
    sockets.order_by(|a, b| {
        crate::values::hostlist::sort_key(&a.title)
            .cmp(&crate::values::hostlist::sort_key(&b.title))
    });
    sockets
}
