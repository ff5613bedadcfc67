//! Whether a rule's finding takes a node out of service.

use super::fields::{Fields, one_of, whole_number};
use super::{Severity, condition::Clause};
use crate::facts::Scope;

/// How soon a finding takes its node out of service, in rising order of urgency.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Drain {
    Never,
    /// When the next check still shows it.
    Confirmed,
    /// At the first check after the host has had time to come up.
    AfterBoot,
    Now,
}

impl Drain {
    pub const NAMES: [(&str, Drain); 4] = [
        ("now", Drain::Now),
        ("after-boot", Drain::AfterBoot),
        ("confirmed", Drain::Confirmed),
        ("never", Drain::Never),
    ];

    pub fn name(self) -> &'static str {
        Drain::NAMES.iter().find(|(_, own)| *own == self).map_or("", |(name, _)| name)
    }

    /// What holds for a rule that does not say.
    pub fn usual_for(severity: Severity) -> Drain {
        if severity == Severity::Error { Drain::AfterBoot } else { Drain::Never }
    }
}

/// What one rule says about draining.
pub struct Draining {
    /// `None` leaves it to the severity.
    pub when: Option<Drain>,
    /// Where it holds, the finding drains nothing.
    pub unless: Option<Clause>,
    /// The edition from which the rule drains, if that is later than its own.
    pub edition: Option<u32>,
}

impl Draining {
    pub(super) fn load(fields: &Fields, scope: Scope, unless: Option<Clause>) -> Draining {
        // Any user's job can cause a message, and must not be able to drain a node with it.
        let is_message = scope == Scope::Job || fields.node("log").is_some();
        let stated = fields.optional("drain", one_of(&Drain::NAMES));
        Draining {
            when: stated.or(is_message.then_some(Drain::Never)),
            unless,
            edition: fields.optional("drain_edition", whole_number),
        }
    }

    /// What is left of `when` for a finding that is less severe than its rule was written to be.
    pub fn when_lowered(&self) -> Option<Drain> {
        self.when.filter(|when| *when == Drain::Never)
    }
}
