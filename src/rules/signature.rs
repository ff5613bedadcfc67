//! The verdict of a rule that has a `log` on the lines that it matches.

use super::condition::Condition;
use super::rule::{Advice, Variant};
use super::syntax::{self, Sight};
use super::{Rule, Severity, Template, Verdict};
use crate::facts::{FactRef, FactSource, Scope, WithLines, names};
use crate::host::{DAY_HOURS, Lines, ReadAt, Said};
use crate::signatures::{Hit, Role, Signature, Stream};

fn stream(scope: Scope) -> Stream {
    if scope == Scope::Job { Stream::Job } else { Stream::Kernel }
}

fn is_about_age(condition: &Condition) -> bool {
    let is_age = |fact: &&FactRef| matches!(&*fact.name, names::LOG_OVER | names::LOG_HOURS);
    condition.facts().iter().any(is_age)
}

/// Puts the usual words for what is history behind the rule's own words for it, and before the rest.
pub fn add_history_variants(variants: &mut Vec<Variant>, sight: Sight) {
    let variant = |when: String, why: &str, cost: &str| {
        let text = |text: &str| Template::parse(text, sight).ok();
        let fix = text("Watch whether it comes back.");
        Some(Variant {
            applies: syntax::parse(&when, sight).ok()?,
            wording: when,
            is_usual: true,
            message: None,
            advice: Advice {
                why: text(why),
                cost: text(cost),
                fix,
                asks: Some(Vec::new()),
                ..Advice::default()
            },
        })
    };
    variants.retain(|each| !each.is_usual);
    let (own, others): (Vec<_>, Vec<_>) =
        variants.drain(..).partition(|each| is_about_age(&each.applies));
    variants.extend(own);
    variants.extend(variant(
        names::LOG_OVER.to_owned(),
        "The log shows a recovery or a reboot since then, so this is history.",
        "Nothing now.",
    ));
    variants.extend(variant(
        format!("{} > {DAY_HOURS}", names::LOG_HOURS),
        "The last of these lines is {log.hours} hours old, so this is history.",
        "Nothing that the log shows now.",
    ));
    variants.extend(others);
}

impl Rule {
    pub(super) fn signatures(&self) -> impl Iterator<Item = Signature> {
        self.log.iter().flat_map(move |log| {
            let role = if log.is_last_resort { Role::LastResort } else { Role::Sign };
            [(role, &log.patterns), (Role::Recovery, &log.recoveries)].into_iter().flat_map(
                move |(role, list)| {
                    let patterns = list.iter().enumerate();
                    patterns.map(move |(rank, each)| {
                        Signature::new(&self.id, stream(self.scope), role, rank, each)
                    })
                },
            )
        })
    }

    pub fn is_harmless(&self) -> bool {
        self.log.as_ref().is_some_and(|log| log.is_harmless) && !self.is_overridden
    }

    /// Whether it may fire where no line matches it.
    pub fn needs_no_line(&self) -> bool {
        self.log.as_ref().is_none_or(|log| log.also_if.is_some())
    }

    fn verdict_on(&self, facts: &WithLines) -> Verdict {
        let own = self.worded();
        let judges_age = [&own.note_if, &own.warning_if]
            .into_iter()
            .flatten()
            .any(|clause| is_about_age(&clause.condition));
        match own.verdict_by(own.fail_if.as_ref(), self.severity, facts) {
            Verdict::Fail(_)
                if !judges_age && facts.lines.as_ref().is_some_and(Lines::is_history) =>
            {
                Verdict::Fail(Severity::Note)
            }
            verdict => verdict,
        }
    }

    /// The gravest verdict on any of the lines that it matches, with the facts of that line.
    pub fn verdict_on_lines<'a>(
        &self,
        subject: &'a dyn FactSource,
        said: &'a [Said],
        read_at: ReadAt,
    ) -> (Verdict, WithLines<'a>) {
        let is_its = |line: &Said, hit: &Hit| {
            hit.rule == self.id
                && (hit.role != Role::LastResort || !(line.is_known() || line.line.is_routine))
        };
        let lines = Lines::of(said, read_at, is_its).filter(|_| !self.is_harmless());
        let verdicts = lines.iter().flat_map(Lines::each).map(|lines| {
            let facts = WithLines { subject, lines: Some(lines) };
            (self.verdict_on(&facts), facts)
        });
        let bare = WithLines { subject, lines: None };
        let also_if = self.log.as_ref().and_then(|log| log.also_if.as_ref());
        let without_line = match also_if {
            Some(clause) if clause.condition.holds(&bare) => {
                self.worded().verdict_by(Some(clause), self.severity, &bare)
            }
            Some(clause) => self.verdict_by(Some(clause), self.severity, &bare),
            None => Verdict::NotApplicable,
        };
        let all = verdicts.chain([(without_line, bare)]);
        let graver =
            all.reduce(|one, other| if other.0.gravity() > one.0.gravity() { other } else { one });
        graver.unwrap_or((Verdict::NotApplicable, WithLines { subject, lines: None }))
    }
}
