//! What a set of odd hosts shares that the others lack. A correlation, and never proof of a cause.

use super::summary::{HostSummary, LEAF_SWITCH, Settings};
use crate::facts::{Role, roles_of};
use crate::values::{Order, Value, group_by};
use serde::Serialize;
use std::{collections::BTreeMap, sync::Arc};

/// At least this share of the odd hosts must have the value,
const SHARED_BY: f64 = 0.8;
/// at most this share of the others may,
const RARE_AMONG_OTHERS: f64 = 0.25;
/// and chance alone must give that overlap less often than this.
const CHANCE: f64 = 0.01;
/// A value that no other host has counts from this many odd ones: there may be two bad versions.
const EXCLUSIVE_FROM: usize = 3;

#[derive(Clone, Serialize)]
pub struct Explanation {
    pub fact: String,
    pub value: Value,
    pub odd_with: usize,
    pub odd_total: usize,
    pub others_with: usize,
    /// The other hosts on which the fact is known.
    pub others_total: usize,
}

#[derive(Default)]
struct Tally<'a> {
    known: usize,
    values: BTreeMap<String, (&'a Value, usize)>,
}

/// How many of some hosts have each value of each fact that may be a clue.
pub struct Clues<'a> {
    hosts: usize,
    by_fact: BTreeMap<&'a str, Tally<'a>>,
}

fn settings_of(host: &HostSummary) -> impl Iterator<Item = &Arc<Settings>> {
    std::iter::once(&host.host).chain(host.boards.values())
}

impl<'a> Clues<'a> {
    pub fn of(hosts: impl IntoIterator<Item = &'a HostSummary>) -> Clues<'a> {
        let mut clues = Clues { hosts: 0, by_fact: BTreeMap::new() };
        let shared = |host: &&HostSummary| Vec::from_iter(settings_of(host).map(Arc::as_ptr));
        for alike in group_by(hosts, shared) {
            alike.first().inspect(|host| clues.add(host, alike.len()));
        }
        clues
    }

    fn add(&mut self, host: &'a HostSummary, times: usize) {
        self.hosts += times;
        let mut own: BTreeMap<&str, Vec<&Value>> = BTreeMap::new();
        for (fact, values) in (settings_of(host).flat_map(|settings| settings.iter()))
            .filter(|(fact, _)| *fact == LEAF_SWITCH || roles_of(fact).contains(&Role::Clue))
        {
            let seen = own.entry(fact).or_default();
            let new: Vec<&Value> =
                values.iter().flatten().filter(|value| !seen.contains(value)).collect();
            seen.extend(new);
        }
        for (fact, values) in own {
            let tally = self.by_fact.entry(fact).or_default();
            tally.known += times;
            for value in values {
                tally.values.entry(value.to_string()).or_insert((value, 0)).1 += times;
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.hosts == 0
    }

    /// `about` is the fact that makes these hosts odd, which cannot explain itself.
    pub fn against(&self, others: &Clues, about: &str) -> Vec<Explanation> {
        let mut found = Vec::new();
        for (&fact, among_odd) in self.by_fact.iter().filter(|(fact, _)| **fact != about) {
            let Some(elsewhere) = others.by_fact.get(fact) else { continue };
            found.extend(among_odd.values.iter().map(|(spelled, &(value, odd_with))| {
                Explanation {
                    fact: fact.to_owned(),
                    value: value.clone(),
                    odd_with,
                    odd_total: self.hosts,
                    others_with: elsewhere.values.get(spelled).map_or(0, |(_, hosts)| *hosts),
                    others_total: elsewhere.known,
                }
            }));
        }
        telling(found)
    }
}

impl Explanation {
    fn stands_out(&self) -> bool {
        let odd_share = self.odd_with as f64 / self.odd_total as f64;
        let other_share = self.others_with as f64 / self.others_total as f64;
        let is_shared = odd_share >= SHARED_BY
            || (self.others_with == 0 && self.odd_with >= EXCLUSIVE_FROM && odd_share >= 0.25);
        is_shared
            && other_share <= RARE_AMONG_OTHERS
            && other_share.powf(self.odd_with as f64) <= CHANCE
    }
}

/// Those that are worth naming, best first.
fn telling(mut found: Vec<Explanation>) -> Vec<Explanation> {
    found.retain(Explanation::stands_out);
    // A single host is always under some switch.
    found
        .retain(|explanation| explanation.fact != "fabric.leaf_switch" || explanation.odd_with > 1);
    // A BIOS's date adds something only where its version says nothing, as on HPE servers.
    let facts: Vec<String> = found.iter().map(|explanation| explanation.fact.clone()).collect();
    let is_implied = |role: &Role| matches!(role, Role::ImpliedBy(other) if facts.iter().any(|fact| fact == other));
    found.retain(|explanation| !roles_of(&explanation.fact).iter().any(is_implied));
    found.order_by_key(|explanation| {
        (explanation.odd_total - explanation.odd_with) + explanation.others_with
    });
    found
}
