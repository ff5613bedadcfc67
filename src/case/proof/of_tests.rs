//! The proof of a finding about a benchmark, tests between pairs of hosts, or the fabric.

use super::{Prover, Shown};
use crate::audit::Finding;
use crate::bench::{self, RunView};
use crate::case::{Case, subnet};
use crate::fabric;
use crate::facts::{FactSource, Subject, names};
use crate::sources::trace::{Line, Passages, Span, Whole, words};
use crate::sources::{GivenText, looks_like_host};
use crate::values::Order;
use std::collections::BTreeSet;

/// A test between all pairs of hosts may have thousands.
const MOST_FILES: usize = 64;
/// Each trial assembles the fabric anew, which takes too long for a larger one.
const LARGEST_FABRIC_BYTES: usize = 32 << 10;
/// Of that, only so many lines are tried from each that names the finding's node.
const NODE_LINES: usize = 72;
/// So many bytes are searched for a name for the cost of reading one.
const SEARCHED_BYTES: usize = 64;

/// These lines as the texts that they are from.
fn texts(passages: &Passages, chosen: &[usize]) -> Vec<GivenText> {
    let mut lines = Vec::from_iter(chosen.iter().filter_map(|&own| passages.lines.get(own)));
    lines.order_by_key(|line| line.order());
    let text = |own: &[&Line]| {
        let file = passages.trace.texts.get(own.first()?.cleaned)?.file.clone();
        Some(GivenText {
            file,
            host: None,
            text: own.iter().flat_map(|own| [own.text, "\n"]).collect(),
        })
    };
    lines.chunk_by(|one, other| one.cleaned == other.cleaned).filter_map(text).collect()
}

/// How many of a finding's values the likeliest run in these lines has.
fn agreement(finding: &Finding, passages: &Passages, chosen: &[usize]) -> Option<usize> {
    let runs = texts(passages, chosen).into_iter().flat_map(|own| bench::parse(&own.text));
    let runs = Vec::from_iter(runs.flatten());
    let agreeing = |run| {
        let view = RunView::new(run, &runs);
        let value = |name| serde_json::to_value(Subject::Benchmark(&view).get(name).ok()?).ok();
        finding.evidence.iter().filter(|(name, own)| value(name).as_ref() == Some(own)).count()
    };
    runs.iter().map(agreeing).max()
}

impl Prover<'_> {
    pub(super) fn of_run(&mut self, finding: &Finding) -> Shown {
        let (passages, lines) = (self.passages, &self.index.of_runs);
        let has_time = self.search.spend(self.search.bytes(lines));
        let best = has_time.then(|| agreement(finding, passages, lines)).flatten();
        let agrees = |own: &[usize]| agreement(finding, passages, own) >= best;
        let needed = best.and_then(|_| self.search.narrow(lines, &[], &agrees));
        needed.map_or_else(|| self.files_of(lines), |own| self.show(own))
    }

    /// Where the lines stand among the fabric's that name the most of a finding's nodes and ports.
    fn naming_place(&mut self, finding: &Finding) -> Option<Vec<usize>> {
        let lines = &self.index.of_fabric;
        self.search.spend(self.search.bytes(lines) / SEARCHED_BYTES).then_some(())?;
        let text =
            |at: usize| lines.get(at).and_then(|&own| self.line(own)).map_or("", |own| own.text);
        let ends = finding.location.split(" <-> ").filter(|end| !end.is_empty());
        let (nodes, ports): (Vec<&str>, Vec<Option<&str>>) = ends
            .map(|end| end.rsplit_once(" port ").map_or((end, None), |(a, b)| (a, Some(b))))
            .unzip();
        let naming =
            |node: &&str| Vec::from_iter((0..lines.len()).filter(|&at| names_node(text(at), node)));
        let mut places =
            nodes.iter().map(naming).filter(|own| !own.is_empty()).min_by_key(Vec::len)?;
        // A heading may name the node in place of the port's own line.
        for name in nodes.iter().copied().chain(ports.into_iter().flatten()) {
            let fewer =
                Vec::from_iter(places.iter().copied().filter(|&at| names_node(text(at), name)));
            places = if fewer.is_empty() { places } else { fewer };
        }
        Some(places)
    }

    pub(super) fn of_fabric(&mut self, finding: &Finding) -> Shown {
        let (passages, rules, lines) = (self.passages, self.inquiry.rules, &self.index.of_fabric);
        let is_it = |own: &Finding| {
            (&own.rule, &own.location, &own.signature)
                == (&finding.rule, &finding.location, &finding.signature)
        };
        let follows = |chosen: &[usize]| {
            let evidence = subnet::evidence(&texts(passages, chosen));
            let judged = evidence.and_then(|own| fabric::judge(&own, rules, false));
            judged.is_ok_and(|own| own.report.outcome.all_findings().any(is_it))
        };
        let places = self.naming_place(finding);
        let from_each = |length: usize| {
            let all = BTreeSet::from_iter(places.iter().flatten().flat_map(|&at| at..at + length));
            Vec::from_iter(all.into_iter().filter_map(|at| lines.get(at).copied()))
        };
        let (near, named) = (from_each(NODE_LINES), places.as_ref().map(|_| from_each(1)));
        let open =
            [lines, &near].into_iter().find(|own| self.search.bytes(own) <= LARGEST_FABRIC_BYTES);
        let needed = open.and_then(|own| self.search.find(own, &[], &follows));
        needed.or(named).map_or_else(|| self.files_of(lines), |own| self.show(own))
    }

    /// The results that name the culprit, each up to the next that names a host. `None` for any other finding.
    pub(super) fn of_pairs(&mut self, finding: &Finding, case: &Case) -> Option<Shown> {
        let told = [names::PAIRS_CULPRIT, names::PAIRS_DOUBT].map(|own| finding.evidence.get(own));
        let told = told.into_iter().flatten().find_map(|own| own.as_str())?;
        let conclusions = case.pairs.as_ref()?.report.conclusions();
        let host = conclusions.into_iter().find(|own| own.message == told)?.host;
        let names_host = |text: &str| {
            let host = host.as_deref().filter(|own| text.contains(own));
            host.is_some_and(|host| names_whole(text, host))
        };
        let (trace, mut shown) = (self.passages.trace, Shown::default());
        let results =
            trace.originals.iter().zip(0..).filter(|(own, _)| own.whole == Some(Whole::Pairs));
        for (own, original) in results.clone() {
            let is_its_file = own.file.rsplit('/').next().is_some_and(names_host);
            let mut is_open = false;
            for (row, text) in own.rows().enumerate().take_while(|_| self.search.spend(1)) {
                is_open =
                    names_host(text) || is_open && !words(text).any(|own| looks_like_host(&own));
                shown.spans.extend((is_open || is_its_file).then_some(Span {
                    original,
                    first: row,
                    last: row,
                }));
            }
        }
        if shown.spans.is_empty() {
            shown
                .files
                .extend(results.take(MOST_FILES).filter_map(|(_, own)| trace.whole_file(own)));
        }
        Some(shown)
    }
}

/// Nodes that share a description are told apart by their GUIDs.
fn names_node(text: &str, node: &str) -> bool {
    match node.rsplit(' ').next().and_then(|word| word.strip_prefix("0x")) {
        Some(guid) => text.contains(guid.trim_start_matches('0')),
        None => names_whole(text, node),
    }
}

/// `n1` is not named by `n12`.
fn names_whole(text: &str, name: &str) -> bool {
    text.match_indices(name).any(|(at, _)| {
        let (before, after) = (text.get(..at), text.get(at + name.len()..));
        before.is_some_and(|own| !own.ends_with(char::is_alphanumeric))
            && after.is_some_and(|own| !own.starts_with(char::is_alphanumeric))
    })
}
