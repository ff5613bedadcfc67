//! Whether a host's configuration explains a benchmark result.

mod collective;
mod end;
mod failure;
mod published;
mod rails;
mod standing;
mod verdict;

pub use end::TestEnd;
pub use standing::Standing;
pub use verdict::Judged;

use crate::audit::{Finding, Judge, Report, Status};
use crate::bench::{Run, RunView};
use crate::facts::{Scope, Subject};
use crate::host::Host;
use crate::rules::{Explains, RuleSet, Severity};
use crate::values::{Distance, group_by};
use serde::Serialize;
use std::cmp::Reverse;

/// A host at one end of the test, with its audit.
pub struct Audited<'h> {
    pub host: Host<'h>,
    pub report: Report,
    /// The adapter that the user chose, by address or name.
    pub device: Option<String>,
    pub is_peer: bool,
}

impl Audited<'_> {
    fn place(&self) -> &'static str {
        if self.is_peer { "on the peer, " } else { "" }
    }

    /// The job's settings that slow this kind of test, as the warnings that they are beside a low result.
    fn suspect_settings(&self, kind: Explains) -> Vec<Finding> {
        let own = self.report.outcome.findings.iter().filter(|each| each.explains == Some(kind));
        let raised = |each: &Finding| Finding {
            severity: each.severity.max(Severity::Warning),
            ..self.placed(each)
        };
        own.map(raised).collect()
    }

    /// The finding, saying at which end it is.
    fn placed(&self, finding: &Finding) -> Finding {
        Finding { message: format!("{}{}", self.place(), finding.message), ..finding.clone() }
    }
}

/// One file, or one typed figure.
pub struct JudgedFile {
    pub source: String,
    /// That of the run that decides, with the findings of all.
    pub best: Judged,
    pub runs: Vec<Judged>,
}

#[derive(Serialize)]
pub struct PerfReport {
    /// Of several results, the one with the gravest status.
    #[serde(flatten)]
    pub gravest: Judged,
    /// The runs of all results.
    pub runs: Vec<Judged>,
    #[serde(skip)]
    pub results: Vec<JudgedFile>,
}

fn shape_findings(
    run: &Run,
    file: &[Run],
    distance: Option<Distance>,
    rules: &RuleSet,
) -> Vec<Finding> {
    let (view, mut judge) = (RunView { distance, ..RunView::new(run, file) }, Judge::new(rules));
    judge.host_names = vec![None];
    let in_scope = rules.in_scope(Scope::Benchmark);
    in_scope.for_each(|rule| judge.apply(rule, &[Subject::Benchmark(&view)]));
    judge.finish(|_| false).findings
}

/// Each adapter that a file names, and each collective, gets a verdict of its own.
fn judge_file<'h>(
    source: &str,
    file: &[Run],
    hosts: &[&'h Audited<'h>],
    rules: &RuleSet,
) -> Vec<JudgedFile> {
    let by_adapter = group_by(file.iter().cloned(), |run| {
        (
            run.device.clone(),
            run.gpu.map(|gpu| gpu.number),
            run.collective.map(|_| run.test.clone()),
        )
    });
    let judge = |runs: &Vec<Run>| {
        let first = runs.first()?;
        let gpu = first.gpu.map(|gpu| format!("GPU {}", gpu.number));
        let parts = first.device.clone().into_iter().chain(gpu).filter(|_| by_adapter.len() > 1);
        let label = parts.fold(source.to_owned(), |label, part| format!("{label}, {part}"));
        judge_runs(&label, runs, hosts, rules)
    };
    let mut outcomes: Vec<JudgedFile> = by_adapter.iter().filter_map(judge).collect();
    if outcomes.iter().any(|outcome| outcome.best.is_aside) && outcomes.len() > 1 {
        // A latency test on another adapter must not make the whole file "nothing to judge".
        outcomes = Vec::from_iter(judge_runs(source, file, hosts, rules));
    }
    outcomes
}

/// The runs that were slower than another on the same path which sent larger messages or used more
/// streams. Those are steps of a sweep, and say nothing against the path.
fn outgrown(file: &[Run]) -> Vec<usize> {
    let streams =
        file.iter().enumerate().filter(|(_, run)| run.collective.is_none() && !run.is_aborted);
    let paths = group_by(streams, |&(_, run)| {
        (&run.test, &run.device, run.gpu.map(|gpu| gpu.number), &run.peer, run.is_bidirectional)
    });
    let speed = |run: &Run| run.best().map(|point| point.gbps.to_bits());
    let size = |run: &Run| run.largest().and_then(|point| point.bytes);
    let mut found = Vec::new();
    for path in paths {
        let Some(&(_, fastest)) = path.iter().max_by_key(|(_, run)| speed(run)) else { continue };
        let is_step = |run: &Run| size(run) < size(fastest) || run.streams < fastest.streams;
        found.extend(path.iter().filter(|(_, run)| is_step(run)).map(|(index, _)| index));
    }
    found
}

fn judge_runs<'h>(
    source: &str,
    file: &[Run],
    hosts: &[&'h Audited<'h>],
    rules: &RuleSet,
) -> Option<JudgedFile> {
    let judge = |run: &Run| {
        if let Some(collective) = run.collective {
            return Judged::of_collective(source, run, collective::weigh(run, collective, hosts));
        }
        let ends: Vec<_> = hosts.iter().map(|host| TestEnd::of(host, run)).collect();
        let distance = ends.iter().flatten().find_map(|end| end.gpu_distance);
        Judged::new(source, run, &ends, shape_findings(run, file, distance, rules))
    };
    let mut runs: Vec<Judged> =
        file.iter().map(|run| published::hold(judge(run), run, hosts)).collect();
    for index in outgrown(file) {
        runs.get_mut(index).into_iter().for_each(|run| run.is_aside = true);
    }
    // The runs of a file are often with different peers, so a fast one must not hide a slow one.
    let rank = |(run, _): &(&Judged, usize)| {
        let speed = run.measured_gbps.map(f64::to_bits);
        let fault = Some((run.status, run.failed, Reverse(speed)));
        (!run.is_aside, fault.filter(|_| !run.is_aside && run.status != Status::Ok), speed)
    };
    let (best, number) = runs.iter().zip(1..runs.len() + 1).rev().max_by_key(rank)?;
    let mut best = best.clone();
    if runs.iter().any(|run| !run.is_aside && run.status != best.status) {
        let end = if best.reason.ends_with('.') { "" } else { "." };
        best.reason += &format!("{end} This is the worst of {} runs, number {number}.", runs.len());
    }
    for finding in
        runs.iter().flat_map(|run| &run.findings).filter(|finding| finding.name.is_empty())
    {
        if !best.findings.iter().any(|known| known.message == finding.message) {
            best.findings.push(finding.clone());
        }
    }
    Some(JudgedFile { source: source.to_owned(), best, runs })
}

/// Whether the results are all of collectives in which this host, such as a login node, can have had
/// no part. Its adapters then say nothing about their ceiling.
pub fn ran_elsewhere(results: &[(String, Vec<Run>)], host: &Host) -> bool {
    let short = |name: &str| name.split('.').next().map(str::to_lowercase);
    let own = host.system.text("hostname").ok().and_then(short);
    let is_foreign =
        |run: &Run| run.collective.is_some() && run.hosts.iter().all(|name| short(name) != own);
    host.gpus.is_empty() && results.iter().flat_map(|(_, runs)| runs).all(is_foreign)
}

/// `None` if there is no run at all.
pub fn judge<'h>(
    results: &[(String, Vec<Run>)],
    hosts: &[&'h Audited<'h>],
    rules: &RuleSet,
) -> Option<PerfReport> {
    let results: Vec<JudgedFile> =
        results.iter().flat_map(|(source, file)| judge_file(source, file, hosts, rules)).collect();
    let gravest: Option<Status> = results.iter().map(|result| result.best.status).max();
    let gravest = results.iter().find(|result| Some(result.best.status) == gravest)?.best.clone();
    Some(PerfReport {
        gravest,
        runs: results.iter().flat_map(|result| result.runs.clone()).collect(),
        results,
    })
}
