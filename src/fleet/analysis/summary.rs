//! The little that is kept of each host.

use super::parts::CardsAndPorts;
use crate::audit::{Finding, Gap, Outcome, Report, Status, Visit, WaiverNotice, provenance};
use crate::facts::names;
use crate::facts::{Fact, Inventory, Kind, Listing, Role, Scope};
use crate::host::{Function, Host};
use crate::subnet::{Cable, RailCable};
use crate::values::{Order, Reading, Value};
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// Not a fact of the host's own: `--fabric` adds it, as a clue.
pub const LEAF_SWITCH: &str = "fabric.leaf_switch";

/// A fact's distinct values over a host, or over its adapters of one board. `None` is absent.
pub type Values = Vec<Option<Value>>;
pub type Settings = BTreeMap<Cow<'static, str>, Values>;

/// What is behind an `Arc` may be [shared](super::Shared) with other hosts.
pub struct HostSummary {
    pub name: String,
    pub status: Status,
    pub taken: Option<String>,
    /// The labels of the parts that its findings are about.
    pub visits: Vec<Visit>,
    pub findings: Vec<Arc<Finding>>,
    pub waived: Vec<Arc<Finding>>,
    /// The origins of the waivers that cover the waived findings.
    pub used_waivers: Arc<BTreeSet<String>>,
    pub idle_waivers: Arc<Vec<WaiverNotice>>,
    pub incomplete: Vec<Gap>,
    pub skipped_rules: Arc<BTreeSet<String>>,
    pub host: Arc<Settings>,
    /// By board_id, or by PCI ID where the input has none.
    pub boards: BTreeMap<String, Arc<Settings>>,
    /// By PCI ID.
    pub gpus: BTreeMap<String, Arc<Settings>>,
    /// The switch ports that it is cabled to, from `--fabric`.
    pub cables: Vec<Cable>,
    /// The same from LLDP.
    pub neighbours: Vec<RailCable>,
    pub parts: CardsAndPorts,
}

fn is_kept(fact: &Fact) -> bool {
    (fact.kind == Kind::Setting && !fact.has(Role::Redundant))
        || fact.has(Role::Context)
        || fact.has(Role::Compared)
}

/// What is unknown is left out, so that it is neither odd nor usual.
fn add(settings: &mut Settings, listing: Listing) {
    for (fact, reading) in listing {
        let value = match reading {
            Reading::Known(value) => Some(value),
            // A port that is down has no rate, and a card with no driver no firmware version.
            Reading::Absent
                if fact.fact.scope() != Scope::Port && !fact.fact.has(Role::NeedsDevice) =>
            {
                None
            }
            _ => continue,
        };
        let name = if fact.name == fact.fact.name {
            Cow::Borrowed(fact.fact.name)
        } else {
            fact.name.into()
        };
        insert(settings, name, value);
    }
}

pub fn insert(settings: &mut Settings, name: Cow<'static, str>, value: Option<Value>) {
    let values = settings.entry(name).or_insert_with(|| Vec::with_capacity(1));
    if !values.contains(&value) {
        values.push(value);
        values.order_by_key(|value| value.as_ref().map(Value::to_string));
    }
}

/// The first of a fact's values.
pub fn first<'a>(settings: &'a Settings, fact: &str) -> Option<&'a Value> {
    settings.get(fact)?.first()?.as_ref()
}

impl HostSummary {
    pub fn new(name: &str, host: &Host, report: Report) -> HostSummary {
        let inventory = Inventory::to_compare(host, is_kept);
        let (mut of_host, mut boards) = (Settings::new(), BTreeMap::<String, Arc<Settings>>::new());
        let mut gpus = BTreeMap::new();
        add(&mut of_host, inventory.host);
        for item in inventory.functions.into_iter().filter(|item| !item.is_virtual) {
            let settings = if item.is_gpu { &mut gpus } else { &mut boards }
                .entry(item.board_id.clone().or_else(|| item.pci_id()).unwrap_or_default())
                .or_default();
            // The slot's own speed and width are the function's pcie.link_speed and pcie.link_width.
            let links = item.links.into_iter().enumerate().map(|(hop, mut listing)| {
                listing.retain(|(fact, _)| {
                    hop > 0 || !fact.fact.roles.iter().any(|role| matches!(role, Role::Repeats(_)))
                });
                listing
            });
            let ports = item.ports.into_iter().map(|(_, listing)| listing);
            [item.facts]
                .into_iter()
                .chain(links)
                .chain(ports)
                .for_each(|listing| add(Arc::make_mut(settings), listing));
        }
        let mut summary = HostSummary {
            name: name.to_owned(),
            status: report.status,
            taken: provenance::taken(host),
            visits: Vec::new(),
            findings: Vec::new(),
            used_waivers: Arc::default(),
            waived: Vec::new(),
            idle_waivers: Arc::default(),
            incomplete: report.incomplete,
            skipped_rules: Arc::default(),
            host: Arc::new(of_host),
            boards,
            gpus,
            cables: Vec::new(),
            neighbours: rail_cables(name, host),
            parts: CardsAndPorts::of(host),
        };
        summary.add(report.outcome);
        summary
    }

    pub fn add(&mut self, outcome: Outcome) {
        let visits = outcome.findings.iter().filter_map(|finding| Visit::of(&self.name, finding));
        self.visits.extend(visits.filter(Visit::is_labelled));
        self.findings.extend(outcome.findings.into_iter().map(slim));
        Arc::make_mut(&mut self.used_waivers)
            .extend(outcome.waived.iter().map(|waived| waived.origin.clone()));
        self.waived.extend(outcome.waived.into_iter().map(|waived| slim(waived.finding)));
        Arc::make_mut(&mut self.idle_waivers).extend(outcome.idle_waivers);
        Arc::make_mut(&mut self.skipped_rules)
            .extend(outcome.skipped.into_iter().map(|skip| skip.rule));
    }

    /// Adds what a comparison with the other hosts has found.
    pub fn add_later(&mut self, outcome: Outcome) {
        self.add(outcome);
        self.findings.order_by_key(|finding| std::cmp::Reverse(finding.severity));
        let severities = self.findings.iter().map(|finding| finding.severity);
        self.status = Status::of(severities, !self.incomplete.is_empty());
    }

    pub fn add_cables(&mut self, cables: Vec<Cable>) {
        let switches: BTreeSet<&str> = cables.iter().map(|cable| cable.switch.as_str()).collect();
        if !switches.is_empty() {
            let values = switches.into_iter().map(|switch| Some(switch.into())).collect();
            Arc::make_mut(&mut self.host).insert(LEAF_SWITCH.into(), values);
        }
        self.cables = cables;
    }

    /// The switch ports of the findings' adapters, or all of the host's if the topology does not tell.
    pub fn switch_ports<'a>(
        &self,
        findings: impl Iterator<Item = &'a Arc<Finding>>,
    ) -> Vec<String> {
        let names: Vec<&String> =
            findings.flat_map(|f| f.shared_with.iter().chain([&f.name])).collect();
        let is_own =
            |cable: &&Cable| cable.device.as_ref().is_some_and(|name| names.contains(&name));
        let is_told = self.cables.iter().any(|cable| is_own(&cable));
        let cables = self.cables.iter().filter(|cable| !is_told || is_own(cable));
        let heard = self.neighbours.iter().filter(|cable| names.contains(&&cable.adapter));
        let heard: Vec<String> = heard.map(RailCable::place).collect();
        let listed = cables.map(|cable| format!("{} port {}", cable.switch, cable.port));
        if heard.is_empty() { listed.collect() } else { heard }
    }

    pub fn product(&self) -> Option<String> {
        first(&self.host, names::SYSTEM_PRODUCT).map(Value::to_string)
    }
}

/// Keeps the names of the evidence, which tie a finding to an outlier, and drops what no report shows.
fn slim(mut finding: Finding) -> Arc<Finding> {
    finding.evidence.values_mut().for_each(|value| *value = serde_json::Value::Null);
    (finding.pattern, finding.particulars, finding.part, finding.switch_port) = Default::default();
    Arc::new(finding)
}

/// A rail goes by its PCI address where that is known, since names depend on the order of probing.
fn rail_cables(name: &str, host: &Host) -> Vec<RailCable> {
    let cable = |function: &Function| {
        let (switch, told) = (function.switch_name()?, |key| function.details.text(key).ok());
        Some(RailCable {
            host: name.to_owned(),
            adapter: function.name(),
            rail: function.address.map_or_else(|| function.name(), |address| address.to_string()),
            leaf: told("switch/chassis").unwrap_or(switch).to_owned(),
            switch: switch.to_owned(),
            port: told("switch/port")?.to_owned(),
        })
    };
    let functions = host.functions.iter().chain(&host.unmatched_devices);
    functions.filter(|each| !each.is_virtual).filter_map(cable).collect()
}
