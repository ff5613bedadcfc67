//! The hosts' summaries folded into one report.

use super::outliers::{self, Outlier};
use super::{FindingGroup, HostSummary, context, node_types, shortfall, swapped_rails};
use crate::audit::{FailOn, Finding, Provenance, Since, Status, WaiverNotice};
use crate::fleet::{Gathered, Missing};
use crate::rules::RuleSet;
use crate::values::{Order, Result, group_by, hostlist};
use serde::Serialize;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

#[derive(Serialize)]
pub struct Incomplete {
    pub host: String,
    pub reason: String,
}

/// Hosts on which the same rules could not run.
#[derive(Serialize)]
pub struct Skips {
    pub rules: BTreeSet<String>,
    pub hosts: Vec<String>,
}

#[derive(Serialize)]
pub struct FleetReport {
    #[serde(flatten)]
    pub provenance: Provenance,
    pub status: Status,
    /// The hosts of each status, and the missing ones.
    pub counts: BTreeMap<&'static str, usize>,
    pub findings: Vec<FindingGroup>,
    pub missing: Vec<Missing>,
    pub incomplete: Vec<Incomplete>,
    pub outliers: Vec<Outlier>,
    pub skipped: Vec<Skips>,
    pub waived: Vec<FindingGroup>,
    pub idle_waivers: Vec<WaiverNotice>,
    pub interrupted: bool,
    #[serde(skip)]
    pub hosts: Vec<HostSummary>,
}

/// The sentences that every one of the fixes has. A command for one address must not go to all hosts.
fn common_fix(mut fixes: Vec<&str>) -> String {
    fixes.sort_unstable();
    fixes.dedup();
    match fixes[..] {
        [only] => only.to_owned(),
        _ => {
            let sentences = fixes.first().into_iter().flat_map(|fix| fix.split_inclusive(". "));
            let common: String =
                sentences.take_while(|own| fixes.iter().all(|fix| fix.contains(own))).collect();
            format!(
                "{common}The details differ by host or adapter: run `hcaaudit fix` on each, or see `fleet --format csv`."
            )
        }
    }
}

/// Keeps a group's one message from sending everyone to the same card.
fn other_adapters<'a>(findings: impl Iterator<Item = &'a Finding>) -> String {
    const MOST_NAMED: usize = 8;
    let names: BTreeSet<&str> = findings.map(|finding| finding.name.as_str()).collect();
    let shown = Vec::from_iter(names.iter().copied().take(MOST_NAMED)).join(", ");
    match names.len() {
        0 | 1 => String::new(),
        ..=MOST_NAMED => format!(" (adapters concerned: {shown})"),
        _ => format!(" (adapters concerned: {shown} and more)"),
    }
}

/// Groups hosts by their skipped rules. An incomplete host is listed as incomplete instead.
fn skipped(hosts: &[HostSummary]) -> Vec<Skips> {
    let with_skips =
        hosts.iter().filter(|host| host.incomplete.is_empty() && !host.skipped_rules.is_empty());
    let fold = |alike: Vec<&HostSummary>| {
        let hosts = alike.iter().map(|host| host.name.clone()).collect();
        Some(Skips { rules: BTreeSet::clone(&alike.first()?.skipped_rules), hosts })
    };
    group_by(with_skips, |host| &host.skipped_rules).into_iter().filter_map(fold).collect()
}

/// Groups findings by rule and value, worst and most widespread first.
pub fn group<'a>(findings: impl Iterator<Item = (&'a str, &'a Finding)>) -> Vec<FindingGroup> {
    let groups =
        group_by(findings, |(_, finding)| (&finding.rule, finding.severity, &finding.signature));
    let mut groups: Vec<FindingGroup> = (groups.iter())
        .filter_map(|group| {
            let (_, first) = group.first()?;
            let mut hosts: Vec<String> = group.iter().map(|(host, _)| (*host).to_owned()).collect();
            hosts.dedup();
            Some(FindingGroup {
                rule: first.rule.clone(),
                severity: first.severity,
                hosts,
                message: first.message.clone() + &other_adapters(group.iter().map(|(_, f)| *f)),
                fix: common_fix(group.iter().map(|(_, finding)| finding.fix.as_str()).collect()),
                since: first.since.clone().filter(|since| {
                    let agrees = |other: &Since| other.words == since.words;
                    group.iter().all(|(_, finding)| finding.since.as_deref().is_some_and(agrees))
                }),
                why: first.why.clone().unwrap_or_default(),
                cost: first.cost.clone().unwrap_or_default(),
                signature: first.signature.clone(),
                visits: Vec::new(),
                explained_by: Vec::new(),
                switch_ports: BTreeMap::new(),
            })
        })
        .collect();
    groups.order_by_key(|group| Reverse((group.severity, group.hosts.len())));
    groups
}

/// Sorts by name, and refuses a host that was given twice.
pub fn separate<T>(
    gathered: Gathered<T>,
    name: impl Fn(&T) -> &str,
) -> Result<(Vec<T>, Vec<Missing>)> {
    let (mut hosts, mut missing) = (Vec::new(), Vec::new());
    gathered
        .into_iter()
        .for_each(|host| host.map_or_else(|gone| missing.push(gone), |found| hosts.push(found)));
    hosts.order_by(|a, b| hostlist::sort_key(name(a)).cmp(&hostlist::sort_key(name(b))));
    missing.order_by(|a, b| hostlist::sort_key(&a.host).cmp(&hostlist::sort_key(&b.host)));
    let mut seen = HashSet::new();
    let mut names = hosts.iter().map(name).chain(missing.iter().map(|gone| gone.host.as_str()));
    match names.find(|name| !seen.insert(*name)) {
        Some(twice) => Err(format!("the host {twice} is in the input twice").into()),
        None => Ok((hosts, missing)),
    }
}

/// The waivers that no host used, each once.
fn idle_waivers(hosts: &[HostSummary]) -> Vec<WaiverNotice> {
    let used: HashSet<&String> = hosts.iter().flat_map(|host| host.used_waivers.iter()).collect();
    let mut seen = HashSet::new();
    let lists = hosts.iter().map(|host| &host.idle_waivers);
    let notices = lists.filter(|list| seen.insert(Arc::as_ptr(list))).flat_map(|list| list.iter());
    let merge = |same: Vec<&WaiverNotice>| {
        let rule_skipped = same.iter().any(|notice| notice.rule_skipped);
        Some(WaiverNotice { rule_skipped, ..(*same.first()?).clone() })
    };
    let idle = notices.filter(|notice| !used.contains(&notice.origin));
    group_by(idle, |notice| &notice.origin).into_iter().filter_map(merge).collect()
}

impl FleetReport {
    pub fn status_under(&self, fail_on: &FailOn) -> Status {
        let is_incomplete =
            self.interrupted || !self.missing.is_empty() || !self.incomplete.is_empty();
        let findings = self.hosts.iter().flat_map(|host| &host.findings);
        fail_on.status(findings.map(Arc::as_ref), is_incomplete)
    }

    pub fn new(
        gathered: Gathered<HostSummary>,
        rules: &RuleSet,
        interrupted: bool,
    ) -> Result<FleetReport> {
        let (mut hosts, missing) = separate(gathered, |host| &host.name)?;
        node_types::place_unknown_boards(&mut hosts);
        shortfall::compare(&mut hosts, rules);
        swapped_rails::compare(&mut hosts, rules);
        let group_all =
            |list: fn(&HostSummary) -> &Vec<Arc<Finding>>| {
                group(hosts.iter().flat_map(|host| {
                    list(host).iter().map(|finding| (host.name.as_str(), &**finding))
                }))
            };
        let (mut findings, waived) =
            (group_all(|host| &host.findings), group_all(|host| &host.waived));
        let node_types = node_types::node_types(&hosts);
        context::add(&mut findings, &node_types);
        super::visits::add(&mut findings, &hosts);
        let mut outliers = outliers::find(&hosts, &node_types);
        let clues = Vec::from_iter(findings.iter().map(|group| &group.explained_by));
        outliers::drop_versions_told(&mut outliers, &clues);

        let incomplete: Vec<Incomplete> = (hosts.iter())
            .filter_map(|host| {
                Some(Incomplete {
                    host: host.name.clone(),
                    reason: host.incomplete.first()?.describe(),
                })
            })
            .collect();

        let with = |status: Status| {
            (status.name(), hosts.iter().filter(|host| host.status == status).count())
        };
        let counts = [Status::Ok, Status::Warning, Status::Error, Status::Incomplete].map(with);
        let is_incomplete = interrupted || !missing.is_empty() || !incomplete.is_empty();
        let taken = hosts.iter().filter_map(|host| host.taken.as_ref()).max().cloned();
        Ok(FleetReport {
            provenance: Provenance::new(None, taken, rules.today),
            status: Status::of(findings.iter().map(|finding| finding.severity), is_incomplete),
            counts: counts.into_iter().chain([("missing", missing.len())]).collect(),
            outliers,
            skipped: skipped(&hosts),
            findings,
            missing,
            incomplete,
            waived,
            idle_waivers: idle_waivers(&hosts),
            interrupted,
            hosts,
        })
    }
}
