//! Finds the lines that prove each finding, by trial: those that its rule cannot do without. No rule
//! and no source says where its values stand, so a new one needs nothing here.

mod of_host;
mod of_tests;
mod search;

use super::{Case, Inquiry};
use crate::audit::Finding;
use crate::facts::Scope;
use crate::fleet::transport::bookkeeping::host_name;
use crate::host::Host;
use crate::snapshot::JOB;
use crate::snapshot::coverage::{BENCHMARK, FABRIC_TOOLS};
use crate::sources::Sorted;
use crate::sources::trace::{Line, Passages, Span};
use crate::values::{Order, proof::Proof};
use search::Search;
use std::collections::{HashMap, HashSet};
use std::path::Path;

/// The bytes that the trials of a case may read, and those of one finding. Past that, a proof is wider.
const CASE_BYTES: usize = 6 << 20;
const FINDING_BYTES: usize = 3 << 19;

/// What shows a finding.
#[derive(Default)]
struct Shown {
    spans: Vec<Span>,
    /// Files and folders whose lines cannot be told.
    files: Vec<Proof>,
}

struct Prover<'a> {
    inquiry: &'a Inquiry<'a>,
    passages: &'a Passages<'a>,
    /// The hosts of the case by their names. What is of no one host has none.
    hosts: &'a [(Option<&'a str>, &'a Host<'a>)],
    is_several: bool,
    job_hosts: &'a HashSet<String>,
    index: &'a Index<'a>,
    search: Search<'a>,
}

/// A case may have thousands of findings, so none of them looks through all lines.
#[derive(Default)]
struct Index<'a> {
    /// The lines that a host's sources read, by their owners.
    by_owner: HashMap<Option<usize>, Vec<usize>>,
    by_name: HashMap<(Option<usize>, &'a str), Vec<usize>>,
    /// Those that a benchmark or a fabric's tool may have printed, in the order of their texts.
    of_runs: Vec<usize>,
    of_fabric: Vec<usize>,
    /// The owners by the names that the case has given them.
    owners: HashMap<String, Vec<usize>>,
}

impl<'a> Index<'a> {
    fn of(passages: &'a Passages) -> Index<'a> {
        let mut index = Index::default();
        for (number, line) in passages.lines.iter().enumerate() {
            let may_be = |source: &str| line.source.is_none_or(|own| own.name == source);
            index.of_runs.extend(may_be(BENCHMARK).then_some(number));
            index.of_fabric.extend(may_be(FABRIC_TOOLS).then_some(number));
            if line.source.is_some_and(|own| own.judged_by.is_none()) {
                let owner = passages.trace.texts.get(line.cleaned).and_then(|text| text.owner);
                index.by_owner.entry(owner).or_default().push(number);
                for name in &line.names {
                    index.by_name.entry((owner, name)).or_default().push(number);
                }
            }
        }
        for lines in [&mut index.of_runs, &mut index.of_fabric] {
            lines.order_by_key(|&own| passages.lines.get(own).map(Line::order));
        }
        for (name, owner) in passages.trace.owners.iter().zip(0..) {
            let name = name.as_ref().map(|own| host_name(Path::new(own)));
            name.into_iter().for_each(|name| index.owners.entry(name).or_default().push(owner));
        }
        index
    }
}

impl<'a> Prover<'a> {
    fn line(&self, line: usize) -> Option<&'a Line<'a>> {
        self.passages.lines.get(line)
    }

    fn show(&self, lines: impl IntoIterator<Item = usize>) -> Shown {
        let lines = self.search.with_headings(lines).into_iter().filter_map(|own| self.line(own));
        let spans = lines.flat_map(|line| [line.prompt, line.span]).flatten().collect();
        Shown { spans, files: Vec::new() }
    }

    /// The files in which a source has read any of these lines.
    fn files_of(&self, lines: &[usize]) -> Shown {
        let spans =
            lines.iter().filter_map(|&own| self.line(own).filter(|own| own.source.is_some())?.span);
        let mut originals = Vec::from_iter(spans.map(|span| span.original));
        originals.dedup();
        let files = originals.into_iter().filter_map(|own| self.passages.trace.whole_file(own));
        Shown { spans: Vec::new(), files: files.collect() }
    }

    fn shown(&mut self, finding: &Finding, case: &Case) -> Shown {
        let later = self.search.allowance.saturating_sub(FINDING_BYTES);
        self.search.allowance -= later;
        let shown = match finding.scope {
            Scope::Benchmark => {
                self.of_pairs(finding, case).unwrap_or_else(|| self.of_run(finding))
            }
            scope if scope.is_in_fabric() => self.of_fabric(finding),
            _ => self.of_host(finding),
        };
        self.search.allowance += later;
        shown
    }

    /// With that of what follows from it.
    fn proof(&mut self, finding: &Finding, case: &Case) -> Vec<Proof> {
        let (mut shown, mut pending) = (Shown::default(), vec![finding.clone()]);
        while let Some(own) = pending.pop() {
            let more = self.shown(&own, case);
            shown.spans.extend(more.spans);
            shown.files.extend(more.files);
            pending.extend(own.consequences.into_iter().map(|effect| Finding {
                host: effect.finding.host.or(own.host.clone()),
                ..*effect.finding
            }));
        }
        let mut proof = self.passages.trace.cite(shown.spans);
        let mut told: HashSet<String> = proof.iter().map(|own| own.file.clone()).collect();
        proof.extend(shown.files.into_iter().filter(|own| told.insert(own.file.clone())));
        proof
    }
}

/// Gives the case its inputs, and each of its findings a proof.
pub fn add(case: &mut Case, sorted: &Sorted, hosts: &[(Option<&str>, &Host)], inquiry: &Inquiry) {
    let logged = hosts.iter().flat_map(|(_, host)| host.snapshot.sections_under(JOB));
    let job_hosts: HashSet<String> = logged.map(|(name, _)| name.to_owned()).collect();
    let functions =
        hosts.iter().flat_map(|(_, host)| host.functions.iter().chain(&host.unmatched_devices));
    let known = functions.flat_map(of_host::names_of).chain(job_hosts.clone()).collect();
    let passages = Passages::of(&sorted.trace, &inquiry.wanted.signatures, &known);
    let index = Index::of(&passages);
    let mut prover = Prover {
        inquiry,
        passages: &passages,
        hosts,
        index: &index,
        is_several: hosts.len() > 1,
        job_hosts: &job_hosts,
        search: Search { lines: &passages.lines, allowance: CASE_BYTES, surcharge: 0 },
    };
    let all = case.report.outcome.all_findings();
    let proofs = Vec::from_iter(all.map(|finding| prover.proof(finding, case)));
    let outcome = &mut case.report.outcome;
    let all =
        outcome.findings.iter_mut().chain(outcome.waived.iter_mut().map(|own| &mut own.finding));
    all.zip(proofs).for_each(|(finding, proof)| finding.proof = Some(proof));
    case.inputs = passages.inputs(sorted.has_results, case.pairs.is_some());
}
