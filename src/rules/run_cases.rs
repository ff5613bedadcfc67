//! Runs the test cases of a rule.

use super::{Rule, Severity, Verdict, case::Case};
use crate::facts::{FactRef, FactSource, Scope, Subject, Type};
use crate::host::{Host, Job, Path, ReadAt, Said, Selection};
use crate::signatures::Signatures;
use crate::snapshot::Snapshot;
use crate::sources::{self, Wanted};
use crate::values::{Order, Reading, Value};

/// A verdict, with the message, why, cost and fix that go with it.
type Outcome = (Verdict, Vec<String>);

/// What a case's lines show, under the facts that the case gives.
struct Given<'a>(&'a Case, Subject<'a>);

fn finding(rule: &Rule, facts: &dyn FactSource) -> Vec<String> {
    let explanation = rule.explanation(facts).into_iter().flatten();
    [rule.message_for(facts).render(facts)].into_iter().chain(explanation).collect()
}

impl FactSource for Given<'_> {
    fn read(&self, fact: &FactRef) -> Reading<Value> {
        let given = self.0.facts.iter().find(|(name, _)| *name == fact.name);
        given.map_or_else(|| self.1.read(fact), |(_, reading)| reading.clone())
    }
}

impl Case {
    fn snapshot(&self, signatures: &Signatures) -> Option<Snapshot> {
        let wanted = Wanted { signatures: signatures.clone(), ..Wanted::default() };
        sources::read_stream((self.lines.join("\n") + "\n").as_bytes(), &wanted).ok()
    }

    /// The rule's gravest verdict on the devices or the job's hosts that its lines show.
    fn judge(&self, rule: &Rule, snapshot: &Snapshot, signatures: &Signatures) -> Option<Outcome> {
        let host = Host::new(snapshot, &Selection::default()).ok()?;
        let judge = |subject: Subject, said: &[Said]| {
            let (given, said) = (Given(self, subject), Said::with_site_hits(said, signatures));
            let (verdict, facts) = rule.verdict_on_lines(&given, &said, ReadAt::of(&host));
            (verdict, finding(rule, &facts))
        };
        let (job, paths) =
            (Job::of(&host), Vec::from_iter(host.devices().map(|each| Path::of(&host, each))));
        let mut outcomes: Vec<Outcome> = match rule.scope {
            Scope::Job => job
                .hosts
                .iter()
                .map(|own| judge(Subject::Job(&host, &job, own), &own.said))
                .collect(),
            _ => paths
                .iter()
                .map(|path| judge(Subject::Function(&host, path), &path.function.details.said))
                .collect(),
        };
        outcomes.order_by_key(|(verdict, _)| std::cmp::Reverse(verdict.gravity()));
        outcomes.into_iter().next()
    }

    fn outcome(&self, rule: &Rule, signatures: &Signatures) -> Outcome {
        if !self.lines.is_empty() {
            let read = self.snapshot(signatures);
            return read
                .and_then(|snapshot| self.judge(rule, &snapshot, signatures))
                .unwrap_or((Verdict::NotApplicable, Vec::new()));
        } else if rule.log.is_none() {
            return (rule.verdict(self), finding(rule, self));
        }
        let (verdict, facts) = rule.verdict_on_lines(self, &[], ReadAt::default());
        (verdict, finding(rule, &facts))
    }

    /// What went wrong, if anything did.
    pub fn run(&self, rule: &Rule, signatures: &Signatures) -> Result<(), String> {
        let (verdict, said) = self.outcome(rule, signatures);
        let is_expected = match (&verdict, self.expected) {
            (Verdict::Fail(severity), "fail") => *severity == rule.severity,
            (Verdict::Fail(severity), "warning") => {
                *severity == rule.severity.min(Severity::Warning)
            }
            (Verdict::Fail(Severity::Note), "note") => true,
            (Verdict::Pass | Verdict::NotApplicable, "pass") | (Verdict::Skip(_), "skip") => true,
            _ => false,
        };
        if !is_expected {
            let outcome = match verdict {
                Verdict::Fail(severity) => format!("fired as {}", severity.name()),
                Verdict::Skip(why) => format!("was skipped ({why})"),
                Verdict::Pass | Verdict::NotApplicable => "passed".to_owned(),
            };
            return Err(format!("expected {}, but the rule {outcome}", self.expected));
        }
        match &self.says {
            Some(words) if !said.iter().any(|text| text.contains(words)) => {
                Err(format!("\"{words}\" is not in: {}", said.join(" ")))
            }
            _ => Ok(()),
        }
    }
}

impl FactSource for Case {
    /// What a case leaves out is unknown, except for flags, which never are.
    fn read(&self, fact: &FactRef) -> Reading<Value> {
        match self.facts.iter().find(|(name, _)| *name == fact.name) {
            Some((_, reading)) => reading.clone(),
            None if fact.fact.value_type == Type::Flag => Reading::Known(Value::Bool(false)),
            None => Reading::NOT_RECORDED,
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::{Choice, RuleSet};
    use crate::signatures::Signatures;

    #[test]
    fn redaction_changes_no_verdict_of_a_built_in_signature() {
        let rules = RuleSet::load(&[], &Choice { for_listing: true, ..Choice::default() }).unwrap();
        let (mut tried, mut changed) = (0, Vec::new());
        for (rule, case) in
            rules.all().flat_map(|rule| rule.cases.iter().map(move |case| (rule, case)))
        {
            let Some(whole) = case.snapshot(Signatures::BUILT_IN) else { continue };
            let verdict = |snapshot| {
                case.judge(rule, snapshot, Signatures::BUILT_IN)
                    .map(|(verdict, _)| verdict.gravity().1)
            };
            let redacted = crate::sources::redact(&whole);
            tried += 1;
            changed.extend(
                (verdict(&whole) != verdict(&redacted))
                    .then(|| format!("{}:{}", rule.id, case.line)),
            );
        }
        assert!(tried > 500);
        assert_eq!(changed, [""; 0]);
    }

    #[test]
    fn the_findings_of_every_built_in_rule() {
        let set = RuleSet::load(&[], &Choice { for_listing: true, ..Choice::default() }).unwrap();
        let mut rules = Vec::from_iter(set.all());
        // The catalogue's wording is held by its own cases.
        rules.retain(|rule| !rule.origin.starts_with("rules/logs/"));
        rules.sort_by_key(|rule| &rule.id);
        let mut page = String::new();
        for rule in &rules {
            let firing = rule
                .cases
                .iter()
                .filter(|case| matches!(case.expected, "fail" | "warning" | "note"));
            for case in firing {
                page += &format!(
                    "{}: {}\n\n",
                    rule.id,
                    case.outcome(rule, Signatures::BUILT_IN).1.join("\n  ")
                );
            }
        }
        insta::with_settings!({
            omit_expression => true,
            prepend_module_to_snapshot => false,
            snapshot_path => "../../tests/cli/snapshots",
        }, { insta::assert_snapshot!("rule-findings", page) });
    }
}
