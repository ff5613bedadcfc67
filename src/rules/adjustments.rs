//! What a site and the command line change in the rules.

use super::policy::Override;
use super::{Drain, Rule, Severity};

#[derive(Default)]
pub struct Adjustments {
    pub overrides: Vec<Override>,
    pub pinned_edition: Option<u32>,
    pub only: Vec<String>,
    pub skip: Vec<String>,
}

impl Adjustments {
    /// The last word comes first.
    fn overrides_of(&self, id: &str) -> impl Iterator<Item = &Override> {
        self.overrides.iter().rev().filter(move |change| change.rule == id)
    }

    pub fn is_enabled(&self, id: &str) -> bool {
        let is_chosen = match self.only.is_empty() {
            true => self.overrides_of(id).find_map(|change| change.severity) != Some(None),
            false => self.only.iter().any(|own| own == id),
        };
        is_chosen && !self.skip.iter().any(|own| own == id)
    }

    /// Applies the site's edition and its last word on the rule's severity and on its draining.
    pub fn apply(&self, rule: &mut Rule) {
        let is_later = |edition: Option<u32>| {
            edition.zip(self.pinned_edition).is_some_and(|(own, pinned)| own > pinned)
        };
        let severity = self.overrides_of(&rule.id).find_map(|change| change.severity);
        let drain = self.overrides_of(&rule.id).find_map(|change| change.drain);
        let written = rule.severity;
        let is_asked_for = severity.is_some() || drain.is_some_and(|own| own != Drain::Never);
        if is_later(rule.edition) && !is_asked_for {
            (rule.severity, rule.is_held_back) = (Severity::Note, true);
        }
        if let Some(severity) = severity {
            (rule.severity, rule.is_overridden) = (severity.unwrap_or(written), true);
        }
        if rule.severity < written || is_later(rule.draining.edition) {
            rule.draining.when = rule.draining.when_lowered();
        }
        rule.draining.when = drain.or(rule.draining.when);
        rule.is_enabled = self.is_enabled(&rule.id);
    }
}
