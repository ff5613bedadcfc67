//! What the hosts' audits and the fabric say about the ends of the runs.

use super::Test;
use super::matrix::quantile;
use super::results::{End, short};
use crate::audit::{Finding, Report};
use crate::fabric::{self, Evidence};
use crate::host::{Function, Host, Path};
use crate::platforms::{Platform, Published};
use crate::snapshot::Snapshot;
use crate::subnet::{self, Cable, Cabling, Class};
use crate::topo;
use crate::values::Order;
use serde::Serialize;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

/// A finding of an audit, or a sign on a cable, that may account for a slow end.
#[derive(Clone, PartialEq, Serialize)]
pub struct Clue {
    /// `None` for what the fabric shows.
    pub rule: Option<String>,
    pub message: String,
    pub fix: Option<String>,
}

pub struct Rail {
    pub end: End,
    /// What its port and its slot are built for.
    gbps: Option<f64>,
}

/// The little that is kept of an audited host.
pub struct Hardware {
    pub name: String,
    pub rails: Vec<Rail>,
    pub gpus: usize,
    /// With whether the host only resembles it.
    platform: Option<(Arc<Platform>, bool)>,
    /// Each with the adapters that it is about, or none if it is about the host.
    clues: Vec<(Vec<String>, Clue)>,
    cables: Vec<Cable>,
}

#[derive(Default)]
pub struct Site {
    hosts: HashMap<String, Hardware>,
    cabling: Cabling,
    /// By the switch's port: the link's usual rate, and what is wrong with it.
    links: HashMap<String, (Option<f64>, Vec<String>)>,
    /// The rate of one rail, as the user gave it.
    pub rail_gbps: Option<f64>,
    /// That of every host, as the user gave it.
    pub platform: Option<Arc<Platform>>,
}

fn without_port(device: &str) -> &str {
    device.split(':').next().unwrap_or(device)
}

fn place(cable: &Cable) -> String {
    format!("{} port {}", cable.switch, cable.port)
}

fn rails<'h>(name: &str, host: &'h Host<'h>) -> Vec<Rail> {
    let (gpus, mut rails) = (topo::Topology::of(host).gpus, Vec::new());
    for function in host.rails().into_iter().filter(|function| function.rdma.is_some()) {
        let own = function.name();
        let gpu = gpus.iter().find(|gpu| gpu.best_rail.as_ref() == Some(&own));
        // A rail that is down is tested too, so that its failure shows.
        let mut ports = function.ports().filter(|port| port.is_active().ok() == Some(true));
        let port = ports.next().or(function.ports().next());
        let bus = Path::of(host, function).best_ceiling().ok().filter(|_| !host.is_guest);
        let end = End {
            host: name.to_owned(),
            device: Some(match port.map(|port| port.number) {
                Some(number @ 2..) => format!("{own}:{number}"),
                _ => own.clone(),
            }),
            numa_node: host.numa_node(function).ok().and_then(|node| node.try_into().ok()),
            gpu: gpu.and_then(|gpu| gpu.name.strip_prefix("GPU")?.parse().ok()),
        };
        let gbps = port.and_then(|port| port.gbps().ok());
        rails.push(Rail { end, gbps: gbps.map(|gbps| bus.map_or(gbps, |bus| gbps.min(bus))) });
    }
    rails
}

fn clue<'h>(host: &'h Host<'h>, finding: &Finding) -> (Vec<String>, Clue) {
    let is_about = |function: &&Function| {
        let card = host.card_of(function).and_then(|card| Some(card.lowest(host)?.identity()));
        function.name() == finding.name
            || (finding.port.is_none() && card.is_some_and(|card| finding.affects.contains(&card)))
    };
    let mut adapters: Vec<String> =
        host.data_functions().filter(is_about).map(Function::name).collect();
    adapters.extend((!finding.name.is_empty()).then(|| finding.name.clone()));
    let (rule, fix) = (Some(finding.rule.clone()), Some(finding.fix.clone()));
    (adapters, Clue { rule, message: finding.message.clone(), fix })
}

impl Site {
    /// The fabric comes first, since its cables are matched with each host as that is examined.
    pub fn of_fabric(evidence: &Evidence) -> Site {
        let topology = &evidence.topology;
        let mut links = HashMap::<String, (Option<f64>, Vec<String>)>::new();
        for (link, (width, speed)) in topology.links.iter().zip(subnet::usual_rates(topology)) {
            let usual = width.zip(speed).map(|(width, speed)| subnet::Rate { width, speed });
            let slow = link.rate.zip(usual).filter(|(own, usual)| own.gbps() < usual.gbps());
            let sign =
                slow.map(|(own, usual)| format!("its link runs at {own}, and most at {usual}"));
            let gbps = usual.or(link.rate).map(subnet::Rate::gbps);
            for end in link.ends {
                links.insert(topology.end_name(end), (gbps, Vec::from_iter(sign.clone())));
            }
        }
        for view in fabric::port_views(evidence, &HashSet::new()) {
            let counted = [Class::Physical, Class::Discards].map(|class| {
                let growth = view.counters.growth(class);
                if growth.is_empty() { view.counters.totals(class) } else { growth }
            });
            let counted = counted.concat().join(", ");
            for name in view.peer.iter().chain([&view.name]).filter(|_| !counted.is_empty()) {
                let sign = format!("{} counts {counted}", view.name);
                links.entry(name.clone()).or_default().1.push(sign);
            }
        }
        Site { cabling: Cabling::of(topology), links, ..Site::default() }
    }

    pub fn examine<'h>(&self, name: &str, host: &'h Host<'h>, report: &Report) -> Hardware {
        let problems = report.outcome.findings.iter().filter(|finding| finding.is_problem());
        Hardware {
            name: name.to_owned(),
            rails: rails(name, host),
            gpus: host.gpus.len(),
            platform: host.fit().map(|fit| (fit.platform.clone(), fit.is_guess)),
            clues: problems.map(|finding| clue(host, finding)).collect(),
            cables: self.cabling.of_host(name, host.snapshot),
        }
    }

    pub fn add(&mut self, hardware: Hardware) {
        self.hosts.insert(short(&hardware.name), hardware);
    }

    pub fn hardware(&self, host: &str) -> Option<&Hardware> {
        self.hosts.get(&short(host))
    }

    pub fn host_names(&self) -> Vec<String> {
        self.hosts.values().map(|hardware| hardware.name.clone()).collect()
    }

    /// A host's only cable is that of any device. Among several, the name or the GUID must match.
    fn cables(&self, end: &End) -> Vec<Cable> {
        let mut cables = match self.hardware(&end.host) {
            _ if self.links.is_empty() => Vec::new(),
            Some(hardware) => hardware.cables.clone(),
            None => self.cabling.of_host(&end.host, &Snapshot::default()),
        };
        if let Some(device) = end.device.as_deref().map(without_port) {
            let is_only = cables.len() == 1;
            cables.retain(|cable| match cable.device.as_deref() {
                Some(own) if own.contains('_') || !is_only => own == device,
                _ => is_only,
            });
        }
        cables
    }

    /// A whole host counts as being under the leaf of its first rail.
    pub fn leaf(&self, end: &End) -> Option<String> {
        let first = self.cables(end).into_iter().min_by(|a, b| a.device.cmp(&b.device));
        first.map(|cable| cable.switch)
    }

    pub fn switch_ports(&self, end: &End) -> Vec<String> {
        self.cables(end).iter().map(place).collect()
    }

    pub fn clues(&self, end: &End) -> Vec<Clue> {
        let device = end.device.as_deref().map(without_port);
        let bears = |adapters: &[String]| {
            device.is_none_or(|own| adapters.is_empty() || adapters.iter().any(|it| it == own))
        };
        let audited = self.hardware(&end.host).into_iter().flat_map(|host| &host.clues);
        let mut audited: Vec<_> = audited.filter(|(adapters, _)| bears(adapters)).collect();
        audited.order_by_key(|(adapters, _)| adapters.is_empty());
        let ports = self.switch_ports(end);
        let signs = ports.iter().filter_map(|port| self.links.get(port)).flat_map(|link| &link.1);
        let signs = signs.map(|sign| Clue { rule: None, message: sign.clone(), fix: None });
        audited.into_iter().map(|(_, clue)| clue.clone()).chain(signs).collect()
    }

    /// What the platform of these ends should reach, if they are all of one, and all are rails.
    pub fn published<'e>(
        &self,
        test: &Test,
        ends: impl Iterator<Item = &'e End>,
    ) -> Option<Published> {
        let audited: Vec<_> =
            ends.filter_map(|end| Some((end, self.hardware(&end.host)?))).collect();
        let is_rail = |(end, host): &(&End, &Hardware)| {
            end.device.is_none() || host.rails.iter().any(|rail| rail.end.device == end.device)
        };
        let named = self.platform.clone().map(|platform| (platform, false));
        let (platform, is_guess) = named.or_else(|| audited.first()?.1.platform.clone())?;
        let is_alike = |(_, host): &(&End, &Hardware)| {
            host.platform.as_ref().is_some_and(|(own, _)| own.name == platform.name)
        };
        let is_telling = test.ceiling_in_rails(1).is_some() && !test.is_bidirectional;
        let published = match test.program.as_str() {
            _ if !is_telling || !audited.iter().all(|each| is_rail(each) && is_alike(each)) => None,
            "ib_write_bw" => platform.published_write(),
            "all_reduce_perf" => platform.published_all_reduce(2, test.gpus? as usize),
            _ => None,
        };
        published.map(|own| Published { is_guess, ..own })
    }

    /// What one rail of this end carries, and how many its host has.
    fn capacity(&self, end: &End) -> Option<(f32, usize)> {
        let rails = self.hardware(&end.host).map_or(&[][..], |hardware| &hardware.rails);
        let own = rails.iter().filter(|rail| end.device.is_none() || rail.end.device == end.device);
        let audited = own.filter_map(|rail| rail.gbps).reduce(f64::max);
        let ports = self.switch_ports(end);
        let cabled = ports.iter().filter_map(|port| self.links.get(port)?.0).reduce(f64::max);
        let rails = if rails.is_empty() { ports.len() } else { rails.len() };
        Some((self.rail_gbps.or(audited).or(cabled)? as f32, rails))
    }

    /// The capacity of most of these ends. No rails means that their number is not known.
    pub fn usual_capacity<'e>(&self, ends: impl Iterator<Item = &'e End>) -> Option<(f64, usize)> {
        let known = ends.filter_map(|end| self.capacity(end));
        let (mut rates, mut rails): (Vec<f32>, Vec<f32>) =
            known.map(|(gbps, rails)| (gbps, rails as f32)).unzip();
        Some((quantile(&mut rates, 0.5)?.into(), quantile(&mut rails, 0.5)? as usize))
    }
}
