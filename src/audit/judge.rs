//! Applies rules to subjects, keeping one finding for one cause and honouring waivers.

use super::causes::{self, Raised};
use super::finding::{self, Finding, Skipped, Waived, WaiverNotice};
use crate::facts::names;
use crate::facts::{FactSource, Scope, Subject};
use crate::host::{ReadAt, Said};
use crate::rules::{Rule, RuleSet, Severity, Skip, Verdict, Waiver};
use crate::values::{Address, Identity, Order};
use serde::Serialize;
use std::collections::{HashMap, HashSet};
use std::{cell::OnceCell, cmp::Reverse, ptr};

#[derive(Clone, Default, Serialize)]
pub struct Outcome {
    /// Worst first.
    pub findings: Vec<Finding>,
    pub skipped: Vec<Skipped>,
    pub waived: Vec<Waived>,
    pub idle_waivers: Vec<WaiverNotice>,
    pub passed: usize,
    /// The rule and device of findings that gave way to the finding of their cause.
    #[serde(skip)]
    pub superseded: Vec<(String, Identity)>,
    /// Those of them that say how soon they drain a node, and that no waiver covers.
    #[serde(skip)]
    pub superseded_drains: Vec<Finding>,
}

impl Outcome {
    /// The waived ones too.
    pub fn all_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().chain(self.waived.iter().map(|waived| &waived.finding))
    }

    fn supersede(&mut self, finding: Finding, waiver: Option<&Waiver>) {
        self.superseded.push((finding.rule.clone(), finding.identity()));
        if finding.drain.is_some() && waiver.is_none() {
            self.superseded_drains.push(finding);
        }
    }
}

pub struct Judge<'r> {
    rules: &'r RuleSet,
    /// The names that a waiver's `hosts` is matched against.
    pub host_names: Vec<Option<String>>,
    /// It passes over every rule but this one.
    pub only: Option<&'r str>,
    raised: Vec<Raised<'r>>,
    /// The findings on links, which several cards may share.
    on_links: HashMap<(&'r str, Option<Address>), usize>,
    /// The finding that holds each `one_of` group on each subject.
    holders: HashMap<(&'r str, String), usize>,
    /// The waivers of findings that gave way in such a group. They are not unused.
    outranked: HashSet<&'r String>,
    outcome: Outcome,
}

/// Names a subject so that the halves of a Socket Direct card, which show one port, agree.
fn physical_place(subject: &Subject) -> String {
    let card = subject.host().zip(subject.function()).and_then(|(host, function)| {
        let card = host.card_of(function)?;
        let is_it = |&index: &usize| host.function(index).is_some_and(|f| ptr::eq(f, function));
        let mut functions = card.functions.iter().chain(&card.virtual_functions);
        Some((card.halves.first().copied(), functions.position(is_it)))
    });
    format!("{card:?} {}", finding::location(subject))
}

impl<'r> Judge<'r> {
    pub fn new(rules: &'r RuleSet) -> Judge<'r> {
        Judge {
            rules,
            host_names: Vec::new(),
            only: None,
            raised: Vec::new(),
            on_links: HashMap::new(),
            holders: HashMap::new(),
            outranked: HashSet::new(),
            outcome: Outcome::default(),
        }
    }

    fn passes_over(&self, rule: &Rule) -> bool {
        self.only.is_some_and(|id| id != rule.id)
    }

    /// One check: the first of the `subjects` that fails gives its finding.
    pub fn apply(&mut self, rule: &'r Rule, subjects: &[Subject]) {
        if self.passes_over(rule) {
            return;
        }
        let (mut skip, mut passed) = (None, false);
        for subject in subjects {
            match rule.verdict(subject) {
                Verdict::Fail(severity) => {
                    return self.raise(
                        rule,
                        Finding::new(rule, severity, subject, subject),
                        subject,
                    );
                }
                Verdict::Skip(reason) => skip = skip.or(Some((subject, reason))),
                Verdict::Pass => passed = true,
                Verdict::NotApplicable => {}
            }
        }
        match skip {
            Some((subject, reason)) => self.skip(rule, subject, reason),
            None => self.outcome.passed += usize::from(passed),
        }
    }

    /// One check of a rule that has a `log`. Says whether it found a problem.
    pub fn apply_to_lines(
        &mut self,
        rule: &'r Rule,
        subject: &Subject,
        said: &[Said],
        read_at: ReadAt,
    ) -> bool {
        if self.passes_over(rule) {
            return false;
        }
        match rule.verdict_on_lines(subject, said, read_at) {
            (Verdict::Fail(severity), facts) => {
                self.raise(rule, Finding::new(rule, severity, subject, &facts), subject);
                return severity > Severity::Note;
            }
            (Verdict::Skip(reason), _) => self.skip(rule, subject, reason),
            (Verdict::Pass, facts) if facts.lines.is_none() => self.pass(),
            _ => {}
        }
        false
    }

    pub fn pass(&mut self) {
        self.outcome.passed += 1;
    }

    pub fn skip(&mut self, rule: &Rule, subject: &Subject, reason: Skip) {
        let device = finding::device(rule, subject);
        let name = subject.function().map(|function| function.name()).unwrap_or_default();
        self.outcome.skipped.push(Skipped {
            rule: rule.id.clone(),
            device,
            name,
            is_held_back: rule.is_held_back,
            reason,
        });
    }

    fn raise(&mut self, rule: &'r Rule, finding: Finding, subject: &Subject) {
        if let Subject::Link(_, _, hop) = subject {
            let position =
                *self.on_links.entry((&rule.id, hop.lower.address)).or_insert(self.raised.len());
            if let Some(earlier) = self.raised.get_mut(position) {
                earlier.finding.shared_with.push(finding.name);
                return earlier.finding.affects.extend(finding.affects);
            }
        }
        let own = [finding.identity(), Identity::Name(finding.name.to_lowercase())];
        let identities: Vec<Identity> = own
            .into_iter()
            .chain(finding.interface.as_ref().map(|name| Identity::Name(name.to_lowercase())))
            .chain(finding.affects.clone())
            .collect();
        let board_id = match subject {
            Subject::Fleet(shortfall) => shortfall.board_id.clone(),
            _ => subject.get(names::HCA_BOARD_ID).ok().map(|id| id.to_string()),
        };
        let waiver = self.rules.waivers.iter().find(|waiver| {
            waiver.rule == rule.id
                && !waiver.has_expired(self.rules.today)
                && self.host_names.iter().any(|name| waiver.covers_host(name.as_deref()))
                && waiver.covers_device(&identities, board_id.as_deref())
        });
        let place = match (finding.affects.first(), subject.host()) {
            (Some(card), _) => card.clone(),
            (None, Some(_)) => Identity::Name(finding.name.clone()),
            (None, None) => Identity::Name(finding.location.clone()),
        };
        let raised = Raised { rule, finding, place, waiver };
        let Some(group) = &rule.one_of else { return self.raised.push(raised) };
        let position =
            *self.holders.entry((group, physical_place(subject))).or_insert(self.raised.len());
        match self.raised.get_mut(position) {
            None => self.raised.push(raised),
            Some(holder) => {
                let loser = match raised.finding.severity > holder.finding.severity {
                    true => std::mem::replace(holder, raised),
                    false => raised,
                };
                self.outranked.extend(loser.waiver.map(|waiver| &waiver.origin));
                self.outcome.supersede(loser.finding, loser.waiver);
            }
        }
    }

    /// `was_applied` tells which scopes this run covered, and so which waivers could have been used.
    pub fn finish(mut self, was_applied: impl Fn(Scope) -> bool) -> Outcome {
        let mut outcome = self.outcome;
        let gives_way = causes::fold(&mut self.raised);
        let mut used = self.outranked;
        for (Raised { finding, waiver, .. }, gives_way) in self.raised.into_iter().zip(gives_way) {
            used.extend(waiver.map(|waiver| &waiver.origin));
            match waiver {
                _ if gives_way => {
                    outcome.supersede(finding, waiver);
                }
                Some(waiver) => {
                    let (reason, expires) =
                        (waiver.reason.clone(), waiver.expires.map(|d| d.to_string()));
                    outcome.waived.push(Waived {
                        finding,
                        reason,
                        origin: waiver.origin.clone(),
                        expires,
                    });
                }
                None => outcome.findings.push(finding),
            }
        }
        outcome.findings.order_by_key(|finding| Reverse(finding.severity));
        let mut seen = HashSet::new();
        outcome.skipped.retain(|skip| {
            seen.insert((
                skip.rule.clone(),
                Identity::of(skip.device, &skip.name),
                skip.reason.to_string(),
            ))
        });

        let skipped: OnceCell<HashSet<&String>> = OnceCell::new();
        let skipped = || skipped.get_or_init(|| outcome.skipped.iter().map(|s| &s.rule).collect());
        for waiver in &self.rules.waivers {
            let rule = self.rules.find(&waiver.rule);
            // A waiver for other hosts is not idle just because this one does not need it.
            if rule.is_ok_and(|rule| rule.is_enabled && was_applied(rule.scope))
                && self.host_names.iter().any(|name| waiver.covers_host(name.as_deref()))
                && !used.contains(&waiver.origin)
            {
                outcome.idle_waivers.push(WaiverNotice {
                    rule: waiver.rule.clone(),
                    origin: waiver.origin.clone(),
                    state: if waiver.has_expired(self.rules.today) { "expired" } else { "unused" },
                    rule_skipped: skipped().contains(&waiver.rule),
                    expires: waiver.expires.map(|date| date.to_string()),
                });
            }
        }
        outcome
    }
}
