//! One rule, and its verdict on a set of facts.

use super::{
    Severity,
    case::Case,
    condition::{Clause, Condition, Skip, Truth},
    drain::{Drain, Draining},
    log::Log,
    template::Template,
};
use crate::facts::{FactRef, FactSource, Scope, Writable};
use serde::Serialize;
use std::sync::LazyLock;

/// What a fix takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Grade {
    Live,
    Reload,
    Reboot,
    Hardware,
}

impl Grade {
    pub fn describe(self) -> &'static str {
        match self {
            Grade::Live => "live",
            Grade::Reload => "driver reload",
            Grade::Reboot => "reboot",
            Grade::Hardware => "hands on hardware",
        }
    }
}

/// How a finding accounts for a slow benchmark.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Explains {
    /// It lowers the bus's ceiling.
    Bus,
    /// It lowers the port's rate.
    Port,
    /// It slows or stops traffic from GPU memory, and no other.
    Gpu,
    /// It is a job's setting with a fair use, which shows its harm in a slow collective.
    Collective,
    /// The same for a slow test of MPI.
    Mpi,
    /// It can leave as little as this share of the ceiling.
    DownTo(f64),
}

#[derive(Default)]
pub struct Advice {
    pub why: Option<Template>,
    pub cost: Option<Template>,
    pub fix: Option<Template>,
    pub grade: Option<Grade>,
    /// The setting that a live fix changes, and its new value.
    pub set: Option<(Writable, Template)>,
    /// The common names of the BIOS settings that the fix names, where the input has them.
    pub bios: Option<Vec<String>>,
    /// A line for `/etc/modprobe.d`.
    pub modprobe: Option<String>,
    /// The commands whose output would confirm the cause, or tell several apart.
    pub asks: Option<Vec<Template>>,
}

pub struct Variant {
    pub applies: Condition,
    /// `applies` as the rule file put it.
    pub wording: String,
    /// Every signature has it.
    pub is_usual: bool,
    pub message: Option<Template>,
    pub advice: Advice,
}

type Deferred<T> = LazyLock<T, Box<dyn FnOnce() -> T + Send>>;

pub struct Rule {
    pub id: String,
    pub summary: String,
    pub scope: Scope,
    pub severity: Severity,
    pub is_enabled: bool,
    /// It is of a later edition than the site has opted into.
    pub is_held_back: bool,
    /// The site has chosen its severity.
    pub is_overridden: bool,
    /// Only built-in rules have one.
    pub edition: Option<u32>,
    /// File and line.
    pub origin: String,
    pub keys: Option<Clause>,
    pub log: Option<Box<Log>>,
    /// A signature needs none.
    pub fail_if: Option<Clause>,
    pub unless: Option<Clause>,
    /// The hardware that the rule is not about.
    pub not_for: Option<Clause>,
    pub note_if: Option<Clause>,
    /// Where it holds, an error is only a warning.
    pub warning_if: Option<Clause>,
    pub skip_if: Option<(Clause, String)>,
    pub draining: Draining,
    pub message: Template,
    pub advice: Advice,
    pub variants: Vec<Variant>,
    /// The facts of the conditions and the message, and any others that the rule lists.
    pub evidence: Vec<FactRef>,
    /// Rules whose finding is the cause of this one's.
    pub yields_to: Vec<String>,
    /// Of the rules that share this name, one subject gets only the gravest finding.
    pub one_of: Option<String>,
    pub explains: Option<Explains>,
    pub sources: Vec<String>,
    pub cases: Vec<Case>,
    /// The whole of a rule that was loaded with its conditions alone.
    pub(super) whole: Option<Deferred<Option<Box<Rule>>>>,
}

#[derive(Debug, PartialEq)]
pub enum Verdict {
    Fail(Severity),
    Pass,
    /// The rule is about other hardware.
    NotApplicable,
    Skip(Skip),
}

impl Verdict {
    /// Of several verdicts of one rule, the greatest counts.
    pub fn gravity(&self) -> (u8, Option<Severity>) {
        match self {
            Verdict::Fail(severity) => (3, Some(*severity)),
            Verdict::Skip(_) => (2, None),
            Verdict::Pass => (1, None),
            Verdict::NotApplicable => (0, None),
        }
    }
}

impl Rule {
    /// A rule with no conditions and no words.
    pub(super) fn blank(id: &str, scope: Scope, severity: Severity) -> Rule {
        Rule {
            id: id.to_owned(),
            summary: String::new(),
            scope,
            severity,
            is_enabled: true,
            is_held_back: false,
            is_overridden: false,
            edition: None,
            origin: String::new(),
            keys: None,
            log: None,
            fail_if: None,
            unless: None,
            not_for: None,
            note_if: None,
            warning_if: None,
            skip_if: None,
            draining: Draining { when: Some(Drain::Never), unless: None, edition: None },
            message: Template::default(),
            advice: Advice::default(),
            variants: Vec::new(),
            evidence: Vec::new(),
            yields_to: Vec::new(),
            one_of: None,
            explains: None,
            sources: Vec::new(),
            cases: Vec::new(),
            whole: None,
        }
    }

    /// This rule with its message and advice. What the site has changed in it may not be there.
    pub fn worded(&self) -> &Rule {
        self.whole.as_ref().and_then(|whole| whole.as_deref()).unwrap_or(self)
    }

    pub fn drain(&self) -> Drain {
        self.draining.when.unwrap_or(Drain::usual_for(self.severity))
    }

    /// The facts that decide whether it fails.
    pub fn deciding_facts(&self) -> Vec<&FactRef> {
        self.fail_if.iter().flat_map(|clause| clause.condition.facts()).collect()
    }

    pub fn verdict(&self, source: &dyn FactSource) -> Verdict {
        self.verdict_by(self.fail_if.as_ref(), self.severity, source)
    }

    pub(super) fn verdict_by(
        &self,
        fails: Option<&Clause>,
        severity: Severity,
        source: &dyn FactSource,
    ) -> Verdict {
        let holds =
            |clause: &Option<Clause>| clause.as_ref().is_some_and(|c| c.condition.holds(source));
        match self.keys.as_ref().map(|keys| keys.condition.truth(source)) {
            _ if holds(&self.not_for) => return Verdict::NotApplicable,
            None | Some(Truth::Known(true)) => {}
            Some(Truth::Unknown(why)) => return Verdict::Skip(why),
            Some(_) => return Verdict::NotApplicable,
        }
        let skip = self.skip_if.as_ref().filter(|(clause, _)| clause.condition.holds(source));
        match (fails.map_or(Truth::Known(true), |clause| clause.condition.truth(source)), skip) {
            (Truth::Absent, _) => Verdict::NotApplicable,
            (_, Some((_, reason))) => Verdict::Skip(Skip::because(reason)),
            (Truth::Known(false), _) => Verdict::Pass,
            _ if holds(&self.unless) => Verdict::Pass,
            (Truth::Unknown(why), _) => Verdict::Skip(why),
            _ if holds(&self.worded().note_if) => Verdict::Fail(Severity::Note),
            _ if holds(&self.worded().warning_if) => Verdict::Fail(severity.min(Severity::Warning)),
            _ => Verdict::Fail(severity),
        }
    }

    pub fn message_for(&self, source: &dyn FactSource) -> &Template {
        let mut worded =
            self.variants.iter().filter_map(|variant| Some((variant, variant.message.as_ref()?)));
        worded
            .find(|(variant, _)| variant.applies.holds(source))
            .map_or(&self.message, |(_, message)| message)
    }

    /// The variants that apply, then the rule's own advice. Each field comes from the first to have it.
    pub fn advice_for(&self, source: &dyn FactSource) -> Vec<&Advice> {
        let variants = self.variants.iter().filter(|variant| variant.applies.holds(source));
        variants.map(|variant| &variant.advice).chain([&self.advice]).collect()
    }

    /// The finding's why, cost and fix, before their facts are filled in.
    pub fn explanation_templates(&self, source: &dyn FactSource) -> [Option<&Template>; 3] {
        let advice = self.advice_for(source);
        let fields: [fn(&Advice) -> &Option<Template>; 3] = [|a| &a.why, |a| &a.cost, |a| &a.fix];
        fields.map(|field| advice.iter().find_map(|advice| field(advice).as_ref()))
    }

    pub fn explanation(&self, source: &dyn FactSource) -> [Option<String>; 3] {
        self.explanation_templates(source).map(|text| text.map(|text| text.render(source)))
    }
}
