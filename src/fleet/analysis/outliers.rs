//! Settings on which a few hosts differ from others of the same product and board.

use super::correlate::{Clues, Explanation};
use super::summary::{HostSummary, LEAF_SWITCH, Settings, Values, first};
use crate::facts::names;
use crate::facts::{FactRef, Role, Scope, roles_of};
use crate::values::{Order, Value, group_by, hostlist::sort_key};
use serde::Serialize;
use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

#[derive(Serialize)]
pub struct Outlier {
    pub fact: String,
    /// `None` where the hosts lack the thing altogether.
    pub value: Option<Value>,
    pub usual: Option<Value>,
    pub hosts: Vec<String>,
    pub usual_hosts: usize,
    /// As many hosts have this value as have the "usual" one.
    pub split: bool,
    /// The rules whose findings already report it on all of these hosts.
    pub reported_by: Vec<String>,
    pub product: Option<String>,
    pub board: Option<String>,
    pub explained_by: Vec<Explanation>,
    /// The values that no usual host has. A host has several if its adapters differ.
    #[serde(skip)]
    pub odd_values: Values,
    /// The reverse comparison, for when the hosts with the usual value are the ones with a finding.
    #[serde(skip)]
    pub faulty_majority: Option<Box<Outlier>>,
}

fn as_one(values: &Values) -> Option<Value> {
    match &values[..] {
        [only] => only.clone(),
        several => {
            let spell =
                |value: &Option<Value>| value.as_ref().map_or("none".to_owned(), Value::to_string);
            Some(several.iter().map(spell).collect::<Vec<_>>().join(" and ").into())
        }
    }
}

/// The facts that a finding about `fact` would have in its evidence.
fn is_about(evidence: &str, fact: &str) -> bool {
    let leads_to_it = |role: &Role| matches!(role, Role::Repeats(other) | Role::AccountsFor(other) if *other == fact);
    evidence == fact || roles_of(evidence).iter().any(leads_to_it)
}

/// That of the BIOS, the kernel or the drivers, which explains other oddities and needs no clue itself.
fn is_version(fact: &str) -> bool {
    [Role::Context, Role::Compared].iter().all(|role| roles_of(fact).contains(role))
}

/// Leaves out an odd version that is already the clue to something else on all of its hosts, and
/// the drivers' version where their kind differs.
pub fn drop_versions_told(outliers: &mut Vec<Outlier>, of_findings: &[&Vec<Explanation>]) {
    outliers
        .iter_mut()
        .filter(|own| is_version(&own.fact))
        .for_each(|own| own.explained_by.clear());
    let is_told = |odd: &Outlier| {
        let clues = of_findings.iter().copied();
        let mut clues = clues.chain(outliers.iter().map(|other| &other.explained_by)).flatten();
        let has_other_kind =
            |other: &Outlier| other.fact == names::STACK_KIND && other.hosts == odd.hosts;
        (odd.fact == names::STACK_VERSION && outliers.iter().any(has_other_kind))
            || clues.any(|clue| {
                clue.fact == odd.fact
                    && Some(&clue.value) == odd.value.as_ref()
                    && clue.odd_with == odd.hosts.len()
            })
    };
    let told = Vec::from_iter(outliers.iter().map(|odd| is_version(&odd.fact) && is_told(odd)));
    let mut told = told.into_iter();
    outliers.retain(|_| told.next() != Some(true));
}

fn unusual(values: &Values, usual: &Values) -> Values {
    values.iter().filter(|value| !usual.contains(value)).cloned().collect()
}

/// Hosts that agree on a fact.
type HostsWithValue<'a> = [(&'a HostSummary, &'a Values)];

/// Those hosts, with what is worked out once however many other groups they are compared with.
struct Side<'a> {
    hosts: &'a HostsWithValue<'a>,
    clues: Clues<'a>,
    /// The rules whose findings report the fact on every one of them.
    reported_by: BTreeSet<&'a String>,
}

impl<'a> Side<'a> {
    fn new(fact: &str, hosts: &'a HostsWithValue<'a>) -> Side<'a> {
        let reporting = |host: &'a HostSummary| -> BTreeSet<&'a String> {
            // A finding has versions in its evidence only as its circumstances.
            let findings = host.findings.iter().chain(&host.waived).filter(|_| !is_version(fact));
            let about = findings.filter(|own| own.evidence.keys().any(|name| is_about(name, fact)));
            about.map(|finding| &finding.rule).collect()
        };
        let mut each = hosts.iter().map(|(host, _)| reporting(host));
        let mut reported_by = each.next().unwrap_or_default();
        while let Some(own) = each.next().filter(|_| !reported_by.is_empty()) {
            reported_by.retain(|rule| own.contains(rule));
        }
        Side { hosts, clues: Clues::of(hosts.iter().map(|(host, _)| *host)), reported_by }
    }
}

fn contrast(fact: &str, board: Option<&str>, odd: &Side, others: &Side) -> Option<Outlier> {
    let (&(first, values), &(_, usual)) = odd.hosts.first().zip(others.hosts.first())?;
    let odd_values = unusual(values, usual);
    Some(Outlier {
        fact: fact.to_owned(),
        value: as_one(if odd_values.is_empty() { values } else { &odd_values }),
        usual: as_one(usual),
        hosts: odd.hosts.iter().map(|(host, _)| host.name.clone()).collect(),
        usual_hosts: others.hosts.len(),
        split: odd.hosts.len() == others.hosts.len(),
        reported_by: odd.reported_by.difference(&others.reported_by).copied().cloned().collect(),
        product: first.product(),
        board: board.map(String::from),
        explained_by: odd.clues.against(&others.clues, fact),
        odd_values,
        faulty_majority: None,
    })
}

/// One group for each odd value, on however many of a host's adapters it is.
fn odd_groups<'a>(
    fact: &str,
    minorities: &[Vec<(&'a HostSummary, &'a Values)>],
    majority: &HostsWithValue,
) -> Vec<Vec<(&'a HostSummary, &'a Values)>> {
    let Some(&(_, usual)) = majority.first() else { return Vec::new() };
    // A missing card or port takes its values along, so those are not reported as well.
    let is_of_port = FactRef::find(fact).is_some_and(|found| found.fact.scope() == Scope::Port);
    let parts = if is_of_port { names::HOST_ACTIVE_PORTS } else { names::HOST_CARDS };
    let count = |host: &HostSummary| first(&host.host, parts)?.as_number();
    let fewest = majority.iter().filter_map(|(host, _)| count(host)).reduce(f64::min);
    let is_odd = |(host, values): &(&HostSummary, &Values)| {
        let lacks_parts = count(host).zip(fewest).is_some_and(|(own, fewest)| own < fewest);
        !lacks_parts || !unusual(values, usual).is_empty()
    };
    let mut hosts: Vec<_> = minorities.iter().flatten().copied().filter(is_odd).collect();
    hosts.order_by(|(a, _), (b, _)| sort_key(&a.name).cmp(&sort_key(&b.name)));
    group_by(hosts, |(_, values)| match unusual(values, usual) {
        odd if odd.is_empty() => format!("{values:?}"),
        odd => format!("{odd:?}"),
    })
}

fn compare(peers: &[(&HostSummary, &Arc<Settings>)], board: Option<&str>) -> Vec<Outlier> {
    let mut seen = HashSet::new();
    let all = peers.iter().map(|(_, settings)| *settings);
    let distinct: Vec<_> = all.filter(|settings| seen.insert(Arc::as_ptr(settings))).collect();
    let facts: BTreeSet<&str> =
        distinct.iter().flat_map(|settings| settings.keys()).map(|f| &**f).collect();
    let mut outliers = Vec::new();
    for fact in facts.into_iter().filter(|fact| {
        (is_version(fact) || !roles_of(fact).contains(&Role::Context)) && *fact != LEAF_SWITCH
    }) {
        let mut values = distinct.iter().filter_map(|settings| settings.get(fact));
        if values.next().is_none_or(|first| values.all(|other| other == first)) {
            continue;
        }
        let known = peers.iter().filter_map(|(host, settings)| Some((*host, settings.get(fact)?)));
        let mut groups = group_by(known, |(_, values)| format!("{values:?}"));
        // In an even split, the side with the better status counts as the usual one.
        groups.order_by_key(|group| {
            (Reverse(group.len()), group.iter().map(|(host, _)| host.status).min())
        });
        let Some((majority, minorities)) = groups.split_first() else { continue };
        // A value that is different on every host is an identity, whatever its name.
        if majority.len() == 1 && groups.len() > 2 {
            continue;
        }
        let usual = Side::new(fact, majority);
        for group in &odd_groups(fact, minorities, majority) {
            let odd = Side::new(fact, group);
            outliers.extend(contrast(fact, board, &odd, &usual).map(|mut outlier| {
                if outlier.reported_by.is_empty() && !usual.reported_by.is_subset(&odd.reported_by)
                {
                    outlier.faulty_majority = contrast(fact, board, &usual, &odd).map(Box::new);
                }
                outlier
            }));
        }
    }
    outliers
}

pub fn find(hosts: &[HostSummary], node_types: &[Vec<&HostSummary>]) -> Vec<Outlier> {
    let mut outliers = Vec::new();
    for node_type in node_types {
        let peers: Vec<_> = node_type.iter().map(|&host| (host, &host.host)).collect();
        outliers.extend(compare(&peers, None));
    }
    // A missing card takes its ports with it.
    let lack_cards: Vec<Vec<String>> =
        outliers.iter().filter(|o| o.fact == names::HOST_CARDS).map(|o| o.hosts.clone()).collect();
    outliers.retain(|o| o.fact != names::HOST_ACTIVE_PORTS || !lack_cards.contains(&o.hosts));
    let cards = hosts.iter().flat_map(|host| {
        host.boards.iter().chain(&host.gpus).map(move |(board, settings)| (board, host, settings))
    });
    for alike in group_by(cards, |(board, host, _)| (*board, host.product())) {
        let peers: Vec<_> = alike.iter().map(|&(_, host, settings)| (host, settings)).collect();
        outliers.extend(compare(&peers, alike.first().map(|(board, ..)| board.as_str())));
    }
    outliers.order_by_key(|outlier| (outlier.reported_by.is_empty(), Reverse(outlier.hosts.len())));
    outliers
}
