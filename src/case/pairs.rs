//! The results of pair tests in a case, joined to its hosts and its fabric.

use super::{Found, Members, subnet};
use crate::audit::{Gap, Judge};
use crate::bench::{Run, RunView};
use crate::facts::{Scope, Subject, names};
use crate::pairs::{self, Analysis, PairsReport, Site, heat::HeatMap};
use crate::rules::{Rule, RuleSet};
use crate::sources::Sorted;
use serde::Serialize;

const MOST_GAPS: usize = 8;

pub struct Pairs {
    pub report: PairsReport,
    pub maps: Vec<HeatMap>,
}

/// `suspects` stands where `hcaaudit pairs` has it, and the rest of that report below `pairs`.
impl Serialize for Pairs {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeMap;
        let mut map = serializer.serialize_map(Some(2))?;
        map.serialize_entry("suspects", &self.report.suspects)?;
        map.serialize_entry("pairs", &self.report)?;
        map.end()
    }
}

fn apply_rules(report: &PairsReport, rules: &RuleSet, found: &mut Found) {
    let is_its = |rule: &&Rule| {
        let facts = rule.deciding_facts();
        facts.iter().any(|fact| [names::PAIRS_CULPRIT, names::PAIRS_DOUBT].contains(&&*fact.name))
    };
    let (mut judge, run) = (Judge::new(rules), Run::default());
    for conclusion in report.conclusions() {
        judge.host_names = vec![conclusion.host.clone()];
        let view = RunView { of_pairs: Some(&conclusion), ..RunView::new(&run, &[]) };
        let in_scope = rules.in_scope(Scope::Benchmark).filter(is_its);
        in_scope.for_each(|rule| judge.apply(rule, &[Subject::Benchmark(&view)]));
    }
    let mut outcome = judge.finish(|_| false);
    outcome.passed = report.tests.len();
    found.add(outcome);
    let mut gaps = report.gaps();
    if gaps.len() > MOST_GAPS {
        let more = gaps.split_off(MOST_GAPS).len();
        gaps.push(format!("and {more} more results could not be judged in full"));
    }
    found.gaps.extend(gaps.into_iter().map(Gap::whole));
}

/// `None` unless the input holds such results.
pub fn judge(
    sorted: &Sorted,
    members: &Members,
    rules: &RuleSet,
    with_picture: bool,
    found: &mut Found,
) -> Option<Pairs> {
    let results = pairs::among(&sorted.claimed)?;
    let fabric = sorted.has_fabric.then(|| subnet::evidence(&sorted.texts).ok()).flatten();
    let mut site = Site::of_fabric(&fabric.unwrap_or_default());
    for (name, audited) in members.names.iter().zip(&members.audited) {
        site.add(site.examine(name, &audited.host, &audited.report));
    }
    let analysis = Analysis::new(&results, &site);
    let report = analysis.report();
    apply_rules(&report, rules, found);
    let maps = if with_picture { pairs::heat::maps(&analysis) } else { Vec::new() };
    Some(Pairs { report, maps })
}
