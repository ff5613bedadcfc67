//! Follows each finding from the run that first had it to the run that cleared it.

use super::event::{Change, ChangeKind, Event, Problem};
use super::part::{TrackedDevice, title};
use super::reading::{ABSENT, HostReading};
use crate::audit::{Finding, Outcome, Since, Skipped};
use crate::facts::{FactRef, Kind, Scope, names};
use crate::rules::RuleSet;
use crate::values::{Identity, Order, date};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// More would bury the finding. The timeline has them all.
const MOST_CHANGES: usize = 3;

#[derive(Serialize, Deserialize)]
struct Open {
    problem: Problem,
    is_problem: bool,
    /// The id of its part; 0 for the host.
    part: u64,
    port: Option<u32>,
    snapshot: u64,
    /// `None` if it may be older than the run that first had it.
    began: Option<i64>,
    changes: Vec<String>,
    tools: BTreeSet<String>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct OpenFindings {
    open: BTreeMap<String, Open>,
    /// The tools that the last run had, and the rules that it skipped.
    tools: BTreeSet<String>,
    skipped: BTreeSet<String>,
}

/// What the run that is being recorded knows.
pub struct Run<'a> {
    pub parts: &'a [TrackedDevice],
    /// For each tracked device, its position in the reading.
    pub found: &'a [Option<usize>],
    pub reading: &'a HostReading,
    pub rules: &'a RuleSet,
    pub time: i64,
}

impl Run<'_> {
    /// A card that is there may have taken the name or the address of one that is gone.
    fn part_of(&self, finding: &Finding) -> Option<&TrackedDevice> {
        let is_about_gone =
            finding.scope == Scope::History && finding.location.starts_with(&finding.name);
        let is_it = |part: &&TrackedDevice| {
            Identity::of(part.marks.address, &part.marks.name) == finding.identity()
        };
        self.parts.iter().filter(is_it).find(|part| part.is_gone == is_about_gone)
    }

    /// Whether this run could have found it again. A port that is down has none of its faults.
    fn has_judged(&self, open: &Open, outcome: &Outcome) -> bool {
        let rule = &open.problem.rule;
        let part = self.parts.iter().zip(self.found).find(|(part, _)| part.id == open.part);
        let is_its = |on: &Identity| {
            part.is_none_or(|(part, _)| *on == Identity::of(part.marks.address, &part.marks.name))
        };
        let is_in_sight = |position: &Option<usize>| {
            let read = position.and_then(|at| self.reading.parts.get(at));
            read.is_some_and(|read| open.port.is_none_or(|port| read.active_ports.contains(&port)))
        };
        let is_skipped = |skip: &Skipped| {
            skip.rule == *rule
                && (skip.name.is_empty() || is_its(&Identity::of(skip.device, &skip.name)))
        };
        self.reading.tools.is_superset(&open.tools)
            && !self.reading.parts.is_empty()
            && self.rules.find(rule).ok().is_none_or(|rule| rule.is_enabled)
            && part.is_none_or(|(_, position)| is_in_sight(position))
            && !outcome.skipped.iter().any(is_skipped)
            && !outcome.superseded.iter().any(|(other, on)| other == rule && is_its(on))
    }

    fn key(&self, finding: &Finding) -> String {
        let part = self.part_of(finding).map_or(finding.name.clone(), |part| part.id.to_string());
        format!("{} {part} {} {}", finding.rule, finding.location, finding.is_problem())
    }
}

/// The changes that may have caused a finding: those of the host, and what was done to its own card.
fn circumstances(changes: &[Change], part: Option<&TrackedDevice>) -> Vec<String> {
    let own = part.map(|part| title(&part.marks));
    let is_cause = |change: &&Change| match change.kind {
        // Facts that vanished with a device are effects of its loss, and not causes.
        ChangeKind::Fact if change.new == ABSENT && part.is_some_and(|part| part.is_gone) => false,
        ChangeKind::Fact => {
            change.name.is_empty()
                || (change.fact == names::HCA_FIRMWARE && Some(&change.name) == own.as_ref())
        }
        ChangeKind::Replaced | ChangeKind::Cable | ChangeKind::Back => {
            Some(&change.name) == own.as_ref()
        }
        _ => false,
    };
    let causes: Vec<&Change> = changes.iter().filter(is_cause).collect();
    let boot = changes.iter().find(|change| change.kind == ChangeKind::Boot && causes.is_empty());
    causes.into_iter().chain(boot).map(|change| change.words(&change.name)).collect()
}

fn since(began: i64, changes: &[String], now: i64) -> Since {
    let mut told: Vec<String> = changes.iter().take(MOST_CHANGES).cloned().collect();
    told.extend((changes.len() > MOST_CHANGES).then(|| "more changed".to_owned()));
    let when =
        if told.is_empty() { String::new() } else { format!(", when {}", told.join(" and ")) };
    Since {
        time: date::spell_moment(began),
        changes: changes.to_vec(),
        words: date::spell_day(began, now) + &when,
    }
}

/// Without a change in the host, any other new finding comes from new rules or options.
fn rests_on_counters(finding: &Finding) -> bool {
    finding
        .evidence
        .keys()
        .filter_map(|name| FactRef::find(name))
        .any(|found| found.fact.kind == Kind::Counter)
}

impl OpenFindings {
    /// Dates the findings, and adds to `event` those that are new and those that are cured.
    pub fn update(&mut self, run: &Run, outcome: &mut Outcome, event: &mut Event) {
        let is_first = event.changes.iter().any(|change| change.kind == ChangeKind::Began);
        let mut raised =
            BTreeSet::from_iter(outcome.waived.iter().map(|waived| run.key(&waived.finding)));
        for finding in &mut outcome.findings {
            let (key, part) = (run.key(finding), run.part_of(finding));
            let problem = Problem {
                rule: finding.rule.clone(),
                severity: finding.severity.name().to_owned(),
                name: finding.title(),
                message: finding.message.clone(),
            };
            let open = self.open.entry(key.clone()).or_insert_with(|| {
                let was_judged = !is_first
                    && self.tools.is_superset(&run.reading.tools)
                    && !self.skipped.contains(&finding.rule);
                let has_cause = !event.changes.is_empty()
                    || rests_on_counters(finding)
                    || finding.scope == Scope::History;
                event.brought.extend(finding.is_problem().then(|| problem.clone()));
                Open {
                    problem: Problem::default(),
                    is_problem: finding.is_problem(),
                    part: part.map_or(0, |part| part.id),
                    port: finding.port,
                    snapshot: event.snapshot,
                    began: (was_judged && has_cause).then_some(run.time),
                    changes: circumstances(&event.changes, part),
                    tools: run.reading.tools.clone(),
                }
            });
            open.problem = problem;
            finding.since = open.began.map(|began| Box::new(since(began, &open.changes, run.time)));
            raised.insert(key);
        }
        self.open.retain(|key, open| {
            let stays = raised.contains(key) || !run.has_judged(open, outcome);
            event.cured.extend((!stays && open.is_problem).then(|| open.problem.clone()));
            stays
        });
        self.tools = run.reading.tools.clone();
        self.skipped = outcome.skipped.iter().map(|skip| skip.rule.clone()).collect();
    }

    /// Closes the findings of these rules, and gives those that were errors or warnings.
    pub fn close(&mut self, is_closed: impl Fn(&str) -> bool) -> Vec<Problem> {
        let (closed, open): (BTreeMap<_, _>, _) = std::mem::take(&mut self.open)
            .into_iter()
            .partition(|(_, open)| is_closed(&open.problem.rule));
        self.open = open;
        closed.into_values().filter(|open| open.is_problem).map(|open| open.problem).collect()
    }

    pub fn problems(&self) -> Vec<Problem> {
        let open = self.open.values().filter(|open| open.is_problem);
        let mut problems: Vec<Problem> = open.map(|open| open.problem.clone()).collect();
        problems.order_by(|one, other| {
            (&one.severity, &one.rule, &one.name).cmp(&(&other.severity, &other.rule, &other.name))
        });
        problems
    }

    pub fn snapshots(&self) -> impl Iterator<Item = u64> {
        self.open.values().map(|open| open.snapshot)
    }
}
