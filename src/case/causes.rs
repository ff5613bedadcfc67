//! Puts first what explains the complaint, and the errors of a job under the fault that caused them.

use super::Members;
use super::hosts::is_same;
use crate::audit::{Consequence, Finding, Outcome, Symptom};
use crate::facts::{Scope, names};
use crate::rules::{ANY, Grade, RuleSet, Severity};
use crate::snapshot::JOB;
use crate::values::Order;
use std::cmp::Reverse;

const MOST_CONSEQUENCES: usize = 4;

fn suspect(finding: &Finding) -> Option<&str> {
    finding.evidence.get(names::JOB_SUSPECT)?.as_str().filter(|_| finding.is_problem())
}

/// An error that a fault on any of the job's hosts may have caused.
fn is_symptom(finding: &Finding, rules: &RuleSet) -> bool {
    let follows_any = || {
        rules
            .find(&finding.rule)
            .is_ok_and(|rule| rule.worded().yields_to.iter().any(|id| id == ANY))
    };
    finding.scope == Scope::Job
        && finding.is_problem()
        && (suspect(finding).is_some()
            || finding.evidence.get(names::JOB_ERROR).is_some_and(|kind| kind != "queue")
            || follows_any())
}

/// A part that has failed, and not one that is only slow.
fn is_breakdown(finding: &Finding) -> bool {
    finding.severity == Severity::Error
        && finding.scope != Scope::Job
        && !finding.scope.is_in_fabric()
        && finding.link.is_none()
        && (finding.scope == Scope::Device || finding.grade == Some(Grade::Hardware))
}

/// The adapter that a job's error names.
fn adapter(symptom: &Finding) -> Option<&str> {
    let place = symptom.evidence.get("job.error_place")?.as_str()?;
    place.strip_prefix(" on ")?.split([' ', ':']).next()
}

/// The place of the one finding that accounts for the job's errors.
fn cause(
    findings: &[Finding],
    symptoms: &[&Finding],
    members: &Members,
    rules: &RuleSet,
) -> Option<usize> {
    let blamed = symptoms.iter().find_map(|own| suspect(own));
    let only = match (&members.names[..], &members.audited[..]) {
        ([name], [audited]) => Some((*name, audited)),
        _ => None,
    };
    let is_in_job = |finding: &Finding| {
        let host = finding.host.as_deref().or(only.map(|(name, _)| name)).unwrap_or_default();
        let mut logged =
            members.audited.iter().flat_map(|own| own.host.snapshot.sections_under(JOB));
        match blamed {
            Some(blamed) => is_same(host, blamed),
            None if only
                .is_some_and(|(_, own)| own.host.snapshot.sections_under(JOB).count() == 1) =>
            {
                true
            }
            None => logged.any(|(name, _)| is_same(name, host) && !name.is_empty()),
        }
    };
    let adapters: Vec<&str> = symptoms.iter().filter_map(|own| adapter(own)).collect();
    let is_on_the_way = |own: &Finding| {
        adapters.is_empty()
            || adapters.contains(&&*own.name)
            || own.scope == Scope::Gpu
            || own.name.is_empty()
    };
    // A port that is down or flaps is only a warning, until a job has failed on it.
    let is_named_and_broken = |own: &Finding| {
        own.is_problem()
            && own.grade == Some(Grade::Hardware)
            && own.link.is_none()
            && own.lowered_gbps.is_none()
            && adapters.contains(&&*own.name)
    };
    let of_suspect = |own: &Finding| {
        own.scope == Scope::Job
            && own.severity == Severity::Error
            && !is_symptom(own, rules)
            && blamed.is_some_and(|blamed| is_same(&own.name, blamed))
    };
    (findings.iter().position(|own| is_breakdown(own) && is_in_job(own) && is_on_the_way(own)))
        .or_else(|| findings.iter().position(|own| is_named_and_broken(own) && is_in_job(own)))
        .or_else(|| findings.iter().position(of_suspect))
        .or_else(|| findings.iter().position(|own| suspect(own).is_some()))
}

pub fn lead_with_them(outcome: &mut Outcome, members: &Members, rules: &RuleSet) {
    let findings = &mut outcome.findings;
    let symptoms: Vec<&Finding> = findings.iter().filter(|own| is_symptom(own, rules)).collect();
    if let Some(at) =
        (!symptoms.is_empty()).then(|| cause(findings, &symptoms, members, rules)).flatten()
    {
        let mut cause = findings.remove(at);
        match suspect(&cause).map(String::from) {
            Some(name) => cause.host = Some(name),
            None => cause.accounts_for = Some(Symptom::Failure),
        }
        for effect in findings.extract_if(.., |own| is_symptom(own, rules)) {
            cause.severity = cause.severity.max(effect.severity);
            outcome.superseded.push((effect.rule.clone(), effect.identity()));
            let is_new = cause.consequences.iter().all(|own| own.rule != effect.rule);
            if is_new && cause.consequences.len() < MOST_CONSEQUENCES {
                cause.consequences.push(Consequence::from(effect));
            }
        }
        findings.insert(0, cause);
    }
    // A job's own error is the failure, and does not explain it.
    for finding in findings
        .iter_mut()
        .filter(|own| own.accounts_for == Some(Symptom::Failure) && is_symptom(own, rules))
    {
        finding.accounts_for = None;
    }
    findings.order_by_key(|own| (own.accounts_for.is_none(), Reverse(own.severity)));
}
