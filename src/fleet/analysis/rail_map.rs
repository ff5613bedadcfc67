//! The state of each rail of each host, for a picture of the whole fleet.

use super::{FleetReport, HostSummary};
use crate::audit::{Finding, Status};
use crate::facts::Scope;
use crate::rules::Severity;
use crate::values::{Order, group_by, hostlist::sort_key};

const MOST_RAILS: usize = 18;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum RailState {
    Ok,
    /// The port is down, and no rule reports that.
    Idle,
    NotThere,
    Incomplete,
    Missing,
    Warning,
    Error,
}

pub struct MappedHost<'a> {
    pub name: &'a str,
    pub status: &'static str,
    pub rules: Vec<&'a str>,
    /// One for each row.
    pub states: Vec<RailState>,
}

pub struct RailMap<'a> {
    /// The host as a whole, then the adapters by name, then the GPUs together if there are any.
    pub rows: Vec<String>,
    pub hosts: Vec<MappedHost<'a>>,
}

/// Each adapter's name, and whether it may be active.
fn adapters(host: &HostSummary) -> Vec<(&str, bool)> {
    match host.parts.ports.as_ref().filter(|ports| !ports.is_empty()) {
        Some(ports) => ports.iter().map(|port| (port.adapter.as_str(), port.gbps > 0.0)).collect(),
        None => host.parts.cards.iter().map(|card| (card.adapter.as_str(), true)).collect(),
    }
}

fn fault(host: &HostSummary, is_about: impl Fn(&Finding) -> bool) -> Option<RailState> {
    let problems = host.findings.iter().filter(|finding| finding.is_problem() && is_about(finding));
    let gravest = problems.map(|finding| finding.severity).max()?;
    Some(if gravest == Severity::Error { RailState::Error } else { RailState::Warning })
}

fn states(host: &HostSummary, rails: &[&str], has_gpus: bool) -> Vec<RailState> {
    let own = adapters(host);
    let of_rail = |&rail: &&str| {
        let is_active =
            own.iter().filter(|(name, _)| *name == rail).map(|(_, is_active)| *is_active).max();
        let is_about = |finding: &Finding| {
            finding.name == rail
                || finding.shared_with.iter().any(|name| name == rail)
                || (finding.is_about_all_ports && is_active == Some(false))
        };
        fault(host, is_about).unwrap_or(match is_active {
            None => RailState::NotThere,
            _ if host.incomplete.iter().any(|gap| gap.name == rail) => RailState::Incomplete,
            Some(true) => RailState::Ok,
            Some(false) => RailState::Idle,
        })
    };
    let whole = fault(host, |_| true).unwrap_or(if host.status == Status::Ok {
        RailState::Ok
    } else {
        RailState::Incomplete
    });
    let gpus = fault(host, |finding| finding.scope == Scope::Gpu)
        .unwrap_or(if host.gpus.is_empty() { RailState::NotThere } else { RailState::Ok });
    [whole].into_iter().chain(rails.iter().map(of_rail)).chain(has_gpus.then_some(gpus)).collect()
}

pub fn rail_map(report: &FleetReport) -> RailMap<'_> {
    let mut names =
        group_by(report.hosts.iter().flat_map(adapters).map(|(name, _)| name), |name| *name);
    names.order_by_key(|same| std::cmp::Reverse(same.len()));
    let mut rails: Vec<&str> =
        names.iter().take(MOST_RAILS).filter_map(|same| same.first().copied()).collect();
    rails.order_by_key(|name| sort_key(name));
    let has_gpus = report.hosts.iter().any(|host| !host.gpus.is_empty());
    let rows: Vec<String> = ["host"]
        .into_iter()
        .chain(rails.iter().copied())
        .chain(has_gpus.then_some("GPUs"))
        .map(String::from)
        .collect();
    let judged = report.hosts.iter().map(|host| {
        let mut rules: Vec<&str> =
            host.findings.iter().map(|finding| finding.rule.as_str()).collect();
        rules.dedup();
        MappedHost {
            name: &host.name,
            status: host.status.name(),
            rules,
            states: states(host, &rails, has_gpus),
        }
    });
    let missing = report.missing.iter().map(|gone| MappedHost {
        name: &gone.host,
        status: "missing",
        rules: Vec::new(),
        states: vec![RailState::Missing; rows.len()],
    });
    let mut hosts: Vec<MappedHost> = judged.chain(missing).collect();
    hosts.order_by_key(|host| sort_key(host.name));
    RailMap { rows, hosts }
}
