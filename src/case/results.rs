//! The benchmarks of a case, against the hosts in it.

use super::hosts::is_same;
use super::{Found, Members};
use crate::audit::{Finding, Gap, Judge, Symptom};
use crate::bench::{self, Run, RunView};
use crate::facts::{Scope, Subject, names};
use crate::perf::{self, Audited, Judged, Standing};
use crate::rules::{Rule, RuleSet};
use crate::sources::Sorted;
use crate::values::{Topic, group_by};
use serde::Serialize;

/// From this share of its ceiling on, only what has lowered the ceiling explains a collective.
const FILLED_SHARE: f64 = 0.75;

#[derive(Serialize)]
pub struct Verdict {
    pub test: String,
    pub hosts: Vec<String>,
    pub peer: Option<String>,
    pub failed: bool,
    pub measured_gbps: Option<f64>,
    pub ceiling_gbps: Option<f64>,
    pub limited_by: Option<String>,
    /// Both figures are then bus bandwidths, which their readers know in GB/s.
    pub bus_bandwidth: bool,
    pub verdict: Option<Standing>,
    /// Why it says nothing about the network's bandwidth.
    pub set_aside: Option<String>,
    /// For the plot.
    #[serde(skip)]
    pub runs: Vec<Judged>,
}

/// The hosts that ran it, by their place among the members. `owner` is the host of its prompt.
fn ends(run: &Run, owner: Option<&str>, members: &Members) -> Vec<usize> {
    let all = || 0..members.names.len();
    let is_end = |name: &str| {
        run.hosts
            .iter()
            .map(String::as_str)
            .chain(owner)
            .chain(run.peer.as_deref())
            .any(|own| is_same(own, name))
    };
    let named: Vec<usize> =
        all().filter(|&at| members.names.get(at).is_some_and(|name| is_end(name))).collect();
    // Two hosts beside a test between two are its ends, and a collective has no better measure.
    let takes_all = match run.collective {
        Some(_) => named.is_empty(),
        None => members.names.len() <= 2,
    };
    if takes_all { all().collect() } else { named }
}

fn explains(cause: &Finding, judged: &Judged) -> bool {
    let share = judged.measured_gbps.zip(judged.ceiling_gbps).map(|(own, ceiling)| own / ceiling);
    let lowers_ceiling = cause.port.is_some()
        || cause.lowered_gbps.is_some()
        || cause.evidence.contains_key(names::JOB_RAILS);
    let is_filled = judged.bus_bandwidth && share.is_some_and(|share| share >= FILLED_SHARE);
    (cause.explains.is_some() || judged.failed) && (lowers_ceiling || !is_filled)
}

fn mark_causes(judged: &Judged, hosts: &[&str], found: &mut Found) {
    let symptom = if judged.failed { Symptom::Failure } else { Symptom::Result };
    for finding in &mut found.outcome.findings {
        let is_it = |cause: &Finding| {
            (&cause.rule, &cause.name, &cause.location, &cause.signature)
                == (&finding.rule, &finding.name, &finding.location, &finding.signature)
        };
        let is_there = finding.scope == Scope::Job
            || finding.host.as_deref().is_none_or(|own| hosts.contains(&own));
        let cause = judged.findings.iter().find(|cause| is_it(cause) && cause.is_problem());
        if let Some(cause) = cause.filter(|_| is_there) {
            // A setting with a fair use was only a note until the result showed its harm.
            finding.severity = finding.severity.max(cause.severity);
            if explains(cause, judged) {
                finding.accounts_for = Some(symptom);
            }
        }
    }
}

/// Applies the rules that are about the verdict. `perf` has applied those about the curve.
fn apply_rules(run: &Run, judged: &Judged, rules: &RuleSet, found: &mut Found) -> bool {
    let is_unexplained = judged.verdict == Some(Standing::Unexplained);
    let view = RunView { is_unexplained, ..RunView::new(run, &[]) };
    let is_its = |rule: &&Rule| {
        let facts = rule.deciding_facts();
        facts
            .iter()
            .any(|fact| [names::RUN_SEPARATE, names::RUN_UNEXPLAINED].contains(&&*fact.name))
    };
    let mut judge = Judge::new(rules);
    judge.host_names = vec![None];
    let in_scope = rules.in_scope(Scope::Benchmark).filter(is_its);
    in_scope.for_each(|rule| judge.apply(rule, &[Subject::Benchmark(&view)]));
    let mut outcome = judge.finish(|_| false);
    let has_spoken = outcome.findings.iter().any(Finding::is_problem) || !outcome.waived.is_empty();
    let of_curve = judged.findings.iter().filter(|own| own.scope == Scope::Benchmark);
    outcome.findings.extend(
        of_curve
            .filter(|own| outcome.findings.iter().all(|told| told.rule != own.rule))
            .cloned()
            .collect::<Vec<_>>(),
    );
    outcome
        .findings
        .retain(|own| found.outcome.findings.iter().all(|told| told.message != own.message));
    outcome.passed = usize::from(judged.verdict == Some(Standing::AtCeiling));
    found.add(outcome);
    has_spoken
}

/// Why a result that should have been judged was not.
fn gap(judged: &Judged, has_ports: bool, found: &Found) -> Option<Gap> {
    let reason = match judged.verdict {
        _ if judged.is_aside || judged.failed && found.has_problem() => return None,
        Some(Standing::AtCeiling) if judged.status == crate::audit::Status::Ok => return None,
        Some(Standing::Explained) => return None,
        Some(Standing::Unexplained) => "it is too low, and nothing in this input accounts for that",
        None if !has_ports
            && judged.measured_gbps.is_some()
            && judged.ceiling_gbps.is_none()
            && !judged.failed =>
        {
            "no ceiling is known, since this input shows no port's rate on the hosts that ran it"
        }
        _ => judged.reason.trim_end_matches('.'),
    };
    let topic = (!has_ports).then_some(Topic::Ports);
    Some(Gap { name: judged.test.clone(), topic, ..Gap::whole(reason) })
}

pub fn judge(
    sorted: &Sorted,
    members: &Members,
    rules: &RuleSet,
    found: &mut Found,
) -> Vec<Verdict> {
    let mut verdicts = Vec::new();
    for text in sorted.texts.iter().filter(|_| sorted.has_results) {
        let runs = bench::parse(&text.text).unwrap_or_default();
        for runs in group_by(runs, |run| ends(run, text.host.as_deref(), members)) {
            let ends = runs
                .first()
                .map(|run| ends(run, text.host.as_deref(), members))
                .unwrap_or_default();
            let names: Vec<&str> =
                ends.iter().filter_map(|&at| members.names.get(at).copied()).collect();
            let hosts: Vec<&Audited> =
                ends.iter().filter_map(|&at| members.audited.get(at)).collect();
            let has_ports = hosts.iter().any(|own| own.host.ports().next().is_some());
            let file = [(text.file.clone(), runs)];
            let [(_, runs)] = &file;
            for result in
                perf::judge(&file, &hosts, rules).map(|report| report.results).unwrap_or_default()
            {
                let judged = result.best;
                if judged.verdict == Some(Standing::Explained) {
                    mark_causes(&judged, &names, found);
                }
                let run = runs.iter().find(|run| run.test == judged.test);
                if !run.is_some_and(|run| apply_rules(run, &judged, rules, found)) {
                    let gap = gap(&judged, has_ports, found);
                    found.gaps.extend(gap);
                }
                verdicts.push(Verdict {
                    set_aside: judged.is_aside.then_some(judged.reason),
                    test: judged.test,
                    hosts: judged.hosts,
                    peer: judged.peer,
                    failed: judged.failed,
                    measured_gbps: judged.measured_gbps,
                    ceiling_gbps: judged.ceiling_gbps,
                    limited_by: judged.limited_by,
                    bus_bandwidth: judged.bus_bandwidth,
                    verdict: judged.verdict,
                    runs: result.runs,
                });
            }
        }
    }
    verdicts
}
