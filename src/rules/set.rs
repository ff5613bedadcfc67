//! The built-in rules and a site's files, put together.

use super::adjustments::Adjustments;
use super::fields::{Problems, whole_number};
use super::platforms::declared_platforms;
use super::policy::{Override, Waiver};
use super::{Rule, built_in, declared_facts, load, yaml, yaml::Node};
use crate::facts::Scope;
use crate::file_facts::FileFact;
use crate::platforms::Platforms;
use crate::signatures::Signatures;
use crate::values::text::did_you_mean;
use crate::values::{Error, Result};
use chrono::NaiveDate;
use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

/// In `yields_to`, any other error of the same device or job.
pub const ANY: &str = "any";
const FORMAT_VERSION: u32 = 1;

/// What one run asks for.
#[derive(Default)]
pub struct Choice {
    pub only: Vec<String>,
    pub skip: Vec<String>,
    /// The name of the platform to hold every host against.
    pub platform: Option<String>,
    pub today: NaiveDate,
    /// Loads and checks each built-in rule at once, with its wording and its cases.
    pub for_listing: bool,
}

/// A rule's number is its place among the built-in rules, followed by the site's.
#[derive(Default)]
pub struct RuleSet {
    /// Each is loaded when it is first needed. Loading all would take longer than an audit.
    built_in: Vec<OnceLock<Option<Box<Rule>>>>,
    of_site: Vec<Rule>,
    /// Those that the site's files declare.
    pub facts: Vec<Arc<FileFact>>,
    pub waivers: Vec<Waiver>,
    pub platforms: Platforms,
    pub today: NaiveDate,
    pub signatures: Signatures,
    /// The numbers of the enabled rules that need no line of a log.
    by_scope: HashMap<Scope, Vec<usize>>,
    site_numbers: HashMap<String, usize>,
    adjustments: Adjustments,
}

impl RuleSet {
    /// `site_files` are names with their text. Every problem is reported, not only the first.
    pub fn load(site_files: &[(String, String)], choice: &Choice) -> Result<RuleSet> {
        let (facts, mut errors) = declared_facts(site_files);
        // A fact that did not load would make each use of it a second error.
        if !errors.is_empty() {
            return Err(Error::Many(errors));
        }
        let (only, skip) = (choice.only.clone(), choice.skip.clone());
        let mut set = RuleSet {
            built_in: built_in::ALL.iter().map(|_| OnceLock::new()).collect(),
            facts,
            platforms: declared_platforms(site_files, choice.platform.as_deref())?,
            today: choice.today,
            adjustments: Adjustments { only, skip, ..Adjustments::default() },
            ..RuleSet::default()
        };
        errors.extend(site_files.iter().flat_map(|(name, text)| set.add_file(name, text)));
        for (number, rule) in (built_in::ALL.len()..).zip(&mut set.of_site) {
            rule.edition = None;
            set.adjustments.apply(rule);
            set.site_numbers.entry(rule.id.clone()).or_insert(number);
        }
        if choice.for_listing {
            errors.extend(set.load_all_built_in());
        }
        errors.extend(set.check_references());
        if !errors.is_empty() {
            return Err(Error::Many(errors));
        }
        set.signatures =
            Signatures::with_site(set.of_site.iter().flat_map(Rule::signatures).collect());
        let built_in = built_in::ALL.iter().map(|rule| (rule.id, rule.scope, rule.needs_no_line));
        let of_site = set.of_site.iter().map(|rule| (&*rule.id, rule.scope, rule.needs_no_line()));
        for (number, (id, scope, needs_no_line)) in built_in.chain(of_site).enumerate() {
            if needs_no_line && set.adjustments.is_enabled(id) {
                set.by_scope.entry(scope).or_default().push(number);
            }
        }
        Ok(set)
    }

    fn adjusted(&self, mut rule: Rule) -> Box<Rule> {
        self.adjustments.apply(&mut rule);
        Box::new(rule)
    }

    fn load_all_built_in(&self) -> Vec<String> {
        let mut errors = Vec::new();
        for (source, place) in built_in::ALL.iter().zip(&self.built_in) {
            let rule = load::whole(source).map_err(|messages| errors.extend(messages));
            place.get_or_init(|| rule.ok().map(|rule| self.adjusted(rule)));
        }
        errors
    }

    fn get(&self, number: usize) -> Option<&Rule> {
        match self.built_in.get(number).zip(built_in::ALL.get(number)) {
            Some((place, source)) => {
                place.get_or_init(|| Some(self.adjusted(load::for_use(source)?))).as_deref()
            }
            None => self.of_site.get(number.checked_sub(self.built_in.len())?),
        }
    }

    fn ids(&self) -> impl Iterator<Item = &str> {
        built_in::ALL.iter().map(|rule| rule.id).chain(self.of_site.iter().map(|rule| &*rule.id))
    }

    fn number(&self, id: &str) -> Option<usize> {
        built_in::number(id).or_else(|| self.site_numbers.get(id).copied())
    }

    fn add_file(&mut self, name: &str, text: &str) -> Vec<String> {
        match yaml::parse(text) {
            _ if text.trim().is_empty() => {
                vec![format!("{name}:1: the file is empty; expected rules, overrides or waivers")]
            }
            Ok(documents) => self.add_documents(name, &documents),
            Err((line, message)) => vec![format!("{name}:{line}: {message}")],
        }
    }

    fn add_documents(&mut self, name: &str, documents: &[Node]) -> Vec<String> {
        let declared = self.facts.clone();
        let problems = Problems::of_site(name, &declared);
        for document in documents {
            let fields = problems.fields(
                document,
                &["version", "edition", "facts", "platforms", "rules", "overrides", "waivers"],
            );
            if fields
                .optional("version", whole_number)
                .is_some_and(|version| version > FORMAT_VERSION)
            {
                return vec![format!("{name}: written for a newer release; upgrade hcaaudit")];
            }
            let edition = |text: &str| match whole_number(text)? {
                0 => Err("there is no edition 0; the first is 1".to_owned()),
                edition => Ok(edition),
            };
            let Adjustments { overrides, pinned_edition, .. } = &mut self.adjustments;
            *pinned_edition = fields.optional("edition", edition).or(*pinned_edition);
            let items = |key: &str| fields.items(key).iter();
            self.of_site
                .extend(items("rules").filter_map(|node| load::rule(&problems, node, true)));
            overrides.extend(items("overrides").filter_map(|node| Override::load(&problems, node)));
            self.waivers.extend(items("waivers").filter_map(|node| Waiver::load(&problems, node)));
        }
        problems.into_messages()
    }

    /// Of the built-in rules, only those that are loaded are checked.
    fn check_references(&self) -> Vec<String> {
        let built_in = self.built_in.iter().map(|place| place.get().and_then(Option::as_deref));
        let all = built_in.chain(self.of_site.iter().map(Some)).enumerate();
        let loaded = Vec::from_iter(all.filter_map(|(number, rule)| Some((number, rule?))));
        let mut errors = Vec::new();
        for (number, Rule { origin, id, .. }) in &loaded {
            let other = self.number(id).filter(|other| other != number);
            if let Some(Rule { origin: first, .. }) = other.and_then(|other| self.get(other)) {
                errors.push(format!("{origin}: the id {id} is taken by {first}; `overrides` changes a rule's severity"));
            }
        }
        let Adjustments { overrides, only, skip, .. } = &self.adjustments;
        let references = (overrides.iter().map(|change| (change.origin.as_str(), &change.rule)))
            .chain(self.waivers.iter().map(|waiver| (waiver.origin.as_str(), &waiver.rule)))
            .chain(loaded.iter().flat_map(|(_, rule)| {
                rule.yields_to.iter().filter(|id| *id != ANY).map(|id| (rule.origin.as_str(), id))
            }))
            .chain(only.iter().map(|id| ("--only", id)))
            .chain(skip.iter().map(|id| ("--skip", id)));
        let unknown = references.filter(|(_, id)| self.number(id).is_none()).take(20);
        errors.extend(unknown.map(|(origin, id)| format!("{origin}: {}", self.unknown_rule(id))));
        errors
    }

    fn unknown_rule(&self, id: &str) -> String {
        format!("unknown rule {id}{}", did_you_mean(id, self.ids()))
    }

    pub fn find(&self, id: &str) -> Result<&Rule> {
        let number =
            self.number(id).or_else(|| self.ids().position(|own| own.eq_ignore_ascii_case(id)));
        number.and_then(|number| self.get(number)).ok_or_else(|| self.unknown_rule(id).into())
    }

    /// Whether the site has not pinned an earlier edition.
    pub fn has_edition(&self, edition: u32) -> bool {
        self.adjustments.pinned_edition.is_none_or(|pinned| pinned >= edition)
    }

    /// The enabled rules of a scope, without those that fire only on a line.
    pub fn in_scope(&self, scope: Scope) -> impl Iterator<Item = &Rule> {
        self.by_scope.get(&scope).into_iter().flatten().filter_map(|&number| self.get(number))
    }

    /// Those with these ids that are enabled and fire only on a line, in their order.
    pub fn signatures_among<'i>(&self, ids: impl Iterator<Item = &'i str>) -> Vec<&Rule> {
        let mut numbers = Vec::from_iter(ids.filter_map(|id| self.number(id)));
        numbers.sort_unstable();
        numbers.dedup();
        let rules = numbers.into_iter().filter_map(|number| self.get(number));
        rules.filter(|rule| rule.is_enabled && !rule.needs_no_line()).collect()
    }

    /// The built-in rules and then the site's, enabled or not.
    pub fn all(&self) -> impl Iterator<Item = &Rule> {
        (0..self.built_in.len() + self.of_site.len()).filter_map(|number| self.get(number))
    }

    pub fn enabled(&self) -> impl Iterator<Item = &Rule> {
        let enabled = self.ids().enumerate().filter(|(_, id)| self.adjustments.is_enabled(id));
        enabled.filter_map(|(number, _)| self.get(number))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A rule that failed to load on demand would be left out without a word.
    #[test]
    fn every_built_in_rule_loads_on_demand_as_it_does_for_a_listing() {
        let load = |for_listing| RuleSet::load(&[], &Choice { for_listing, ..Choice::default() });
        let outline = |rule: &Rule| {
            let conditions = [&rule.keys, &rule.unless, &rule.draining.unless]
                .map(|clause| clause.as_ref().map(|clause| clause.source.clone()));
            let message = rule.worded().message.source.clone();
            (
                rule.id.clone(),
                rule.severity,
                rule.drain(),
                rule.needs_no_line(),
                conditions,
                message,
            )
        };
        let (on_demand, listed) = (load(false).unwrap(), load(true).unwrap());
        assert_eq!(on_demand.all().count(), built_in::ALL.len());
        for ((rule, whole), source) in on_demand.all().zip(listed.all()).zip(built_in::ALL) {
            assert_eq!(outline(rule), outline(whole));
            assert_eq!((source.scope, source.needs_no_line), (whole.scope, whole.needs_no_line()));
        }
    }
}
