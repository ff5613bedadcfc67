//! Judges a subnet from what the InfiniBand diagnostics printed.

mod history;
pub mod ibdiagnet;
mod moves;
mod path;
mod ports;
pub mod survey;

pub use path::{Route, RouteHop, find_end};
pub use ports::views as port_views;

use crate::audit::{Gap, Judge, Report};
use crate::facts::{Scope, Subject};
use crate::rules::RuleSet;
use crate::subnet::{self, CounterReading, IbdiagnetLog, LinkView, NodeView, Scan, Topology};
use crate::values::{Order, Result};
use serde::Serialize;
use std::collections::{HashMap, HashSet};

/// Everything that was read, from the tools or from files.
#[derive(Default)]
pub struct Evidence {
    pub topology: Topology,
    pub earlier: Option<Topology>,
    /// None, one, or two with the earlier first.
    pub readings: Vec<CounterReading>,
    pub log: Option<IbdiagnetLog>,
    pub seconds: Option<f64>,
    pub scan: Option<Scan>,
    /// The two ends of `--path`, as the user named them.
    pub path: Option<[String; 2]>,
    /// ibtracert's output, there and back.
    pub traces: Vec<String>,
    /// hcaaudit ran the tools itself, so each of them should have reached every node.
    pub is_survey: bool,
    /// Tools that failed.
    pub failures: Vec<String>,
}

impl Evidence {
    /// Whichever of a topology, counters and ibdiagnet's log one text holds.
    pub fn in_text(text: &str) -> Result<Evidence> {
        let reading = subnet::parse_counters(text).ok();
        let reading = reading.filter(|own| own.is_sweep || !own.ports.is_empty());
        let log = IbdiagnetLog::parse(text);
        let topology = match subnet::parse_topology(text) {
            Err(error) if reading.is_none() && log.is_none() => return Err(error),
            topology => topology.unwrap_or_default(),
        };
        let readings = Vec::from_iter(reading);
        let mut evidence = Evidence { topology, readings, ..Evidence::default() };
        log.into_iter().for_each(|log| evidence.add_log(log));
        Ok(evidence)
    }
}

#[derive(Serialize)]
pub struct FabricReport {
    #[serde(flatten)]
    pub report: Report,
    pub switches: usize,
    pub adapters: usize,
    pub links: usize,
    /// How many links run at each width and speed.
    pub modes: Vec<(String, usize)>,
    pub counter_readings: usize,
    pub routes: Vec<Route>,
    /// What a reader might wrongly take to have been checked.
    pub notices: Vec<String>,
}

pub fn judge(evidence: &Evidence, rules: &RuleSet, strict: bool) -> Result<FabricReport> {
    let topology = &evidence.topology;
    let mut gaps = [&evidence.failures[..], &topology.gaps].concat();
    gaps.extend(evidence.readings.iter().flat_map(|reading| reading.gaps.clone()));
    gaps.extend(ports::unequal_sweeps(evidence));
    gaps.extend(ports::short_sweep(evidence));
    let exits = path::follow(evidence, &mut gaps)?;
    let linked = topology.ports();
    let on_path: HashSet<_> =
        exits.iter().flatten().filter_map(|exit| Some(linked.get(&exit.key())?.2.key())).collect();
    // With --path, the report is about the route and the other cables of its two hosts.
    let is_wanted = |link: &subnet::FabricLink| {
        evidence.path.as_ref().is_none_or(|names| {
            let is_named =
                |end: &subnet::End| names.iter().any(|name| path::is_named(topology, *end, name));
            on_path.contains(&link.key()) || link.ends.iter().any(is_named)
        })
    };

    let mut judge = Judge::new(rules);
    let mut apply = |scope: Scope, subject: Subject, hosts: Vec<&str>| {
        judge.host_names =
            hosts.into_iter().map(|host| Some(host.to_owned())).chain([None]).collect();
        rules.in_scope(scope).for_each(|rule| judge.apply(rule, &[subject]));
    };
    let history = history::compare(evidence, &mut gaps);
    let usual = subnet::usual_rates(topology);
    let present = topology.links.iter().zip(usual).map(|(link, usual)| LinkView {
        topology,
        link,
        usual,
        earlier: history.rates.get(&link.key()).copied(),
        has_vanished: false,
        moved: None,
    });
    let lost = history.vanished_links.iter().filter(|view| view.moved.is_none());
    let with_lost_link: HashSet<u64> =
        lost.flat_map(|view| view.link.ends.map(|end| end.guid)).collect();
    for view in present.chain(history.vanished_links).filter(|view| is_wanted(view.link)) {
        apply(Scope::FabricLink, Subject::FabricLink(&view), view.topology.hosts_of(view.link));
    }
    let places = history::places(topology);
    // The uplinks that a cut topology lacks may only be beyond the cut.
    let uplinks = if topology.is_cut_short { HashMap::new() } else { subnet::uplinks(topology) };
    let present =
        topology.nodes.iter().zip(places).zip(0..).map(|((node, place), index)| NodeView {
            node,
            place,
            uplinks: uplinks.get(&index).copied(),
            has_lost_link: with_lost_link.contains(&node.guid),
            has_vanished: false,
        });
    for view in present.chain(history.vanished_nodes).filter(|_| evidence.path.is_none()) {
        apply(
            Scope::FabricNode,
            Subject::FabricNode(&view),
            view.node.host().into_iter().collect(),
        );
    }
    let cables = subnet::rail_cables(topology);
    for swap in subnet::swaps(cables.iter()) {
        let host = swap.0[0].cable.host.as_str();
        if evidence.path.as_ref().is_none_or(|names| names.iter().any(|name| name == host)) {
            apply(Scope::FabricSwap, Subject::FabricSwap(&swap), vec![host]);
        }
    }
    let log = evidence.log.as_ref().filter(|_| evidence.path.is_none());
    for message in log.iter().flat_map(|log| &log.messages) {
        let ends = message.ends().into_iter().flatten();
        let hosts = ends.filter_map(|label| label.split('/').next()).collect();
        apply(Scope::FabricMessage, Subject::FabricMessage(message), hosts);
    }
    let ports = ports::views(evidence, &on_path);
    for view in ports.iter().filter(|view| evidence.path.is_none() || view.is_on_path) {
        apply(
            Scope::FabricPort,
            Subject::FabricPort(view),
            view.hosts.iter().map(String::as_str).collect(),
        );
    }
    evidence
        .scan
        .iter()
        .for_each(|scan| apply(Scope::FabricScan, Subject::FabricScan(scan), Vec::new()));

    let mut outcome = judge.finish(Scope::is_in_fabric);
    if rules.in_scope(Scope::FabricPort).next().is_some() {
        outcome.passed += ports::without_errors(evidence);
    }
    if rules.in_scope(Scope::FabricMessage).next().is_some() {
        outcome.passed += log.map_or(0, |log| log.clean_stages);
    }
    let routes = exits.iter().map(|exits| Route::new(topology, exits, &ports, &outcome)).collect();
    let modes =
        crate::values::group_by(topology.links.iter().filter_map(|link| link.rate), |rate| {
            (rate.width, rate.speed)
        });
    let mut modes: Vec<_> =
        modes.iter().filter_map(|rates| Some((rates.first()?.to_string(), rates.len()))).collect();
    modes.order_by_key(|(_, links)| std::cmp::Reverse(*links));
    let notices = [path::other_rails(evidence), ports::notices(evidence, &ports)].concat();
    gaps.dedup();
    let switches = topology.nodes.iter().filter(|node| node.is_switch).count();
    Ok(FabricReport {
        report: Report::new(outcome, gaps.into_iter().map(Gap::whole).collect(), strict),
        switches,
        adapters: topology.nodes.len() - switches,
        links: topology.links.len(),
        modes,
        counter_readings: evidence.readings.len(),
        routes,
        notices,
    })
}
