//! Hosts whose rails are on each other's leaves, by what LLDP shows on all of them.

use super::HostSummary;
use crate::audit::{Judge, Outcome};
use crate::facts::{Scope, Subject};
use crate::rules::RuleSet;
use crate::subnet::{self, Swap};
use crate::values::group_by;
use std::collections::HashMap;

fn judge(swap: &Swap, rules: &RuleSet) -> Outcome {
    let [first, second] = swap.0.map(|each| each.cable);
    let mut judge = Judge::new(rules);
    judge.host_names = vec![Some(first.host.clone())];
    for rule in rules.in_scope(Scope::FabricSwap) {
        judge.apply(rule, &[Subject::FabricSwap(swap)]);
    }
    let mut outcome = judge.finish(|_| false);
    for finding in &mut outcome.findings {
        (finding.name, finding.shared_with) = (first.adapter.clone(), vec![second.adapter.clone()]);
    }
    outcome
}

pub fn compare(hosts: &mut [HostSummary], rules: &RuleSet) {
    let mut outcomes = HashMap::<String, Vec<Outcome>>::new();
    // Another product has its rails at other addresses.
    let heard = hosts.iter().filter(|host| !host.neighbours.is_empty());
    for alike in group_by(heard, |host| host.product()) {
        for swap in subnet::swaps(alike.iter().flat_map(|host| &host.neighbours)) {
            outcomes.entry(swap.0[0].cable.host.clone()).or_default().push(judge(&swap, rules));
        }
    }
    for host in hosts {
        outcomes.remove(&host.name).into_iter().flatten().for_each(|own| host.add_later(own));
    }
}
