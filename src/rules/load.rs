//! Builds a rule from its YAML.

use super::case::Case;
use super::condition::{Clause, Condition};
use super::drain::Draining;
use super::fields::{Fields, Problems, one_of, text, whole_number};
use super::rule::{Advice, Explains, Grade, Rule, Variant};
use super::syntax::{self, Sight};
use super::{Severity, log::Log, signature};
use super::{built_in, built_in::BuiltIn, keys, template::Template, yaml::Node};
use crate::facts::{FactRef, Scope, Writable};
use std::sync::LazyLock;

const RULE_KEYS: &[&str] = &[
    "id",
    "summary",
    "edition",
    "scope",
    "severity",
    "match",
    "log",
    "recovered_by",
    "last_resort",
    "also_if",
    "fail_if",
    "unless",
    "not_for",
    "note_if",
    "warning_if",
    "skip_if",
    "skip_reason",
    "drain",
    "drain_unless",
    "drain_edition",
    "message",
    "why",
    "cost",
    "fix",
    "grade",
    "set",
    "modprobe",
    "bios",
    "asks",
    "variants",
    "advice_from",
    "evidence",
    "yields_to",
    "one_of",
    "explains",
    "sources",
    "tests",
];
const VARIANT_KEYS: [&str; 11] =
    ["match", "when", "message", "why", "cost", "fix", "grade", "set", "modprobe", "bios", "asks"];
const GRADES: [(&str, Grade); 4] = [
    ("live", Grade::Live),
    ("reload", Grade::Reload),
    ("reboot", Grade::Reboot),
    ("hardware", Grade::Hardware),
];

/// An id ends up in metric labels and drain reasons.
fn id(text: &str) -> Result<String, String> {
    let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    match is_plain && text.len() <= 80 {
        true => Ok(text.to_owned()),
        false => Err(format!("the id {text} must be up to 80 letters, digits, dots, - and _")),
    }
}

fn clause(fields: &Fields, key: &str, sight: Sight) -> Option<Clause> {
    let (node, source) = (fields.node(key)?, fields.optional(key, text)?);
    match syntax::parse(&source, sight) {
        Ok(condition) => Some(Clause { condition, source }),
        Err(error) => fields.problems.add(node.line_of_word(error.words_left), error.message),
    }
}

fn explains(text: &str) -> Result<Explains, String> {
    match (text, text.parse::<f64>()) {
        ("bus", _) => Ok(Explains::Bus),
        ("gpu", _) => Ok(Explains::Gpu),
        ("collective", _) => Ok(Explains::Collective),
        ("mpi", _) => Ok(Explains::Mpi),
        ("port", _) => Ok(Explains::Port),
        (_, Ok(share)) if (0.0..1.0).contains(&share) => Ok(Explains::DownTo(share)),
        _ => Err(
            "explains takes bus, port, gpu, collective, mpi or a share of the ceiling such as 0.3"
                .to_owned(),
        ),
    }
}

fn bios_setting(name: &str) -> Result<String, String> {
    match crate::bios::is_setting(name) {
        true => Ok(name.to_owned()),
        false => {
            Err(format!("{name} is not the common name of a BIOS setting, such as acs or aspm"))
        }
    }
}

fn advice(fields: &Fields, sight: Sight) -> Advice {
    let template = |text: &str| Template::parse(text, sight);
    let set = fields.node("set").and_then(|node| {
        let settings = fields.problems.fields(node, &Writable::ALL.map(Writable::fact));
        Writable::ALL
            .into_iter()
            .find_map(|each| Some((each, settings.optional(each.fact(), template)?)))
    });
    Advice {
        why: fields.optional("why", template),
        cost: fields.optional("cost", template),
        fix: fields.optional("fix", template),
        grade: fields.optional("grade", one_of(&GRADES)),
        modprobe: fields.optional("modprobe", text),
        bios: fields.node("bios").map(|_| fields.each("bios", bios_setting)),
        asks: fields.node("asks").map(|_| fields.each("asks", template)),
        set,
    }
}

fn variant(problems: &Problems, node: &Node, sight: Sight) -> Variant {
    let fields = problems.fields(node, &VARIANT_KEYS);
    let when = clause(&fields, "when", sight).map(|when| (when.condition, when.source));
    let (conditions, words): (Vec<_>, Vec<_>) =
        keys::compile(&fields, sight.scope).into_iter().chain(when).unzip();
    Variant {
        applies: Condition::All(conditions),
        wording: words.join("; "),
        is_usual: false,
        message: fields.optional("message", |text| Template::parse(text, sight)),
        advice: advice(&fields, sight),
    }
}

/// The variants of the built-in rule that `advice_from` names, without their messages.
fn borrowed_variants(fields: &Fields, scope: Scope) -> Vec<Variant> {
    let find = |id: &str| built_in::node(id).ok_or(format!("{id} is no built-in rule"));
    let Some(lender) = fields.optional("advice_from", find) else { return Vec::new() };
    let problems = Problems::built_in("");
    let variants = rule(&problems, &lender, true).filter(|lender| lender.scope == scope);
    let Some(Rule { variants, .. }) = variants else {
        let message = "advice_from names a rule of another scope";
        return fields.problems.add(fields.line, message).unwrap_or_default();
    };
    variants.into_iter().map(|variant| Variant { message: None, ..variant }).collect()
}

/// A group must not hide behind a fact. Only the built-in rules give lines a kind of event.
fn check_groups(fields: &Fields, groups: &[String]) {
    let is_taken = |group: &&String| FactRef::find(&format!("log.{group}")).is_some();
    let taken = groups.iter().find(is_taken).filter(|_| !fields.problems.is_built_in);
    if let Some((group, node)) = taken.zip(fields.node("log")) {
        fields.problems.add::<()>(
            node.line,
            format!("log.{group} is a fact already; give the group another name"),
        );
    }
}

/// A rule that is not `is_worded` needs no message.
pub fn rule(problems: &Problems, node: &Node, is_worded: bool) -> Option<Rule> {
    let fields = problems.fields(node, RULE_KEYS);
    let id = fields.required("id", id);
    let has_log = fields.node("log").is_some();
    let severities = Severity::NAMES.iter().map(|&(name, severity)| (name, Some(severity)));
    let severities = Vec::from_iter(severities.chain(has_log.then_some(("harmless", None))));
    let severity = fields.required("severity", one_of(&severities));
    let scope = fields.required("scope", one_of(Scope::NAMES))?;
    let log = Log::load(&fields, scope);
    let groups = log.as_ref().map(Log::groups);
    check_groups(&fields, groups.as_deref().unwrap_or_default());
    // A pattern that did not load would make each use of its groups a second error.
    if log.as_ref().is_some_and(|log| log.patterns.len() < fields.items("log").len()) {
        return None;
    }
    let sight = Sight { scope, groups: groups.as_deref(), declared: problems.declared };
    let without_lines = Sight { groups: None, ..sight };
    let is_harmless = severity == Some(None);
    let also_if = clause(&fields, "also_if", without_lines);
    let log = log.map(|log| Box::new(Log { also_if, is_harmless, ..log }));
    let fail_if = match has_log && fields.node("fail_if").is_none() {
        true => Some(None),
        false => fields
            .required("fail_if", text)
            .and_then(|_| clause(&fields, "fail_if", sight))
            .map(Some),
    };
    let message = match (is_worded, is_harmless) {
        (false, _) => Some(Template::default()),
        (true, true) => fields
            .optional("message", |text| Template::parse(text, sight))
            .or(Template::parse("{log.line}", sight).ok()),
        (true, false) => fields.required("message", |text| Template::parse(text, sight)),
    };
    let keys =
        keys::compile(&fields, scope).map(|(condition, source)| Clause { condition, source });
    let unless = clause(&fields, "unless", sight);
    let not_for = clause(&fields, "not_for", sight);
    let note_if = clause(&fields, "note_if", sight);
    let warning_if = clause(&fields, "warning_if", sight);
    let skip_if = clause(&fields, "skip_if", sight);
    let skip_if = skip_if.and_then(|clause| Some((clause, fields.required("skip_reason", text)?)));
    let draining = Draining::load(&fields, scope, clause(&fields, "drain_unless", without_lines));
    let advice = advice(&fields, sight);
    let mut variants: Vec<Variant> =
        fields.items("variants").iter().map(|node| variant(problems, node, sight)).collect();
    variants.extend(borrowed_variants(&fields, scope));
    if has_log && is_worded && !is_harmless {
        signature::add_history_variants(&mut variants, sight);
    }
    let listed = fields.each("evidence", |name| syntax::fact_in(sight, name));
    let cases =
        fields.items("tests").iter().filter_map(|node| Case::load(problems, node, sight)).collect();
    let (fail_if, message): (Option<Clause>, _) = (fail_if?, message?);

    let also_if = log.iter().flat_map(|log| &log.also_if);
    let conditions =
        fail_if.iter().chain(also_if).chain(&keys).flat_map(|clause| clause.condition.facts());
    let mut evidence: Vec<FactRef> = Vec::new();
    for fact in conditions.chain(message.facts()).chain(&listed) {
        if !evidence.iter().any(|known| known.name == fact.name) {
            evidence.push(fact.clone());
        }
    }
    Some(Rule {
        summary: fields.optional("summary", text).unwrap_or_else(|| message.source.clone()),
        log,
        edition: fields.optional("edition", whole_number),
        origin: format!("{}:{}", problems.file, node.line),
        keys,
        fail_if,
        unless,
        not_for,
        note_if,
        warning_if,
        skip_if,
        draining,
        message,
        advice,
        variants,
        evidence,
        yields_to: fields.each("yields_to", text),
        one_of: fields.optional("one_of", text),
        explains: fields.optional("explains", explains),
        sources: fields.each("sources", text),
        cases,
        ..Rule::blank(&id?, scope, severity?.unwrap_or(Severity::Note))
    })
}

fn of_built_in(source: &BuiltIn, node: Option<Node>, is_worded: bool) -> Result<Rule, Vec<String>> {
    let problems = Problems::built_in(source.file);
    let rule = node.and_then(|node| rule(&problems, &node, is_worded));
    let messages = problems.into_messages();
    rule.filter(|_| messages.is_empty()).ok_or(messages)
}

pub fn whole(source: &BuiltIn) -> Result<Rule, Vec<String>> {
    of_built_in(source, source.whole(), true)
}

/// Few of the rules that are tried on every host fire, so their wording waits until one does.
pub fn for_use(source: &'static BuiltIn) -> Option<Rule> {
    let Some(conditions) = source.conditions() else { return whole(source).ok() };
    let rule = of_built_in(source, Some(conditions), false).ok()?;
    Some(Rule { whole: Some(LazyLock::new(Box::new(|| whole(source).ok().map(Box::new)))), ..rule })
}
