//! The rule set: as a list, one rule in full, and the reference page.

use super::page::{Page, colour};
use crate::facts::Scope;
use crate::rules::{Advice, Drain, Rule, Template};
use crate::signatures::Signatures;
use crate::values::group_by;
use serde_json::{Value as Json, json};

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn advice_rows(advice: &Advice) -> Vec<(&'static str, String)> {
    advice_as(advice, |text| text.source.clone())
}

pub fn advice_as(advice: &Advice, spell: fn(&Template) -> String) -> Vec<(&'static str, String)> {
    let texts = [("why", &advice.why), ("cost", &advice.cost), ("fix", &advice.fix)];
    let texts = texts.into_iter().filter_map(|(label, text)| Some((label, spell(text.as_ref()?))));
    texts.chain(advice.grade.map(|grade| ("takes", grade.describe().to_owned()))).collect()
}

fn condition_rows(rule: &Rule) -> Vec<(&'static str, String)> {
    let clauses = [
        ("match", rule.keys.as_ref()),
        ("fail_if", rule.fail_if.as_ref()),
        ("also_if", rule.log.as_ref().and_then(|log| log.also_if.as_ref())),
        ("unless", rule.unless.as_ref()),
        ("not_for", rule.not_for.as_ref()),
        ("warning_if", rule.warning_if.as_ref()),
        ("note_if", rule.note_if.as_ref()),
        ("skip_if", rule.skip_if.as_ref().map(|(clause, _)| clause)),
        ("drain_unless", rule.draining.unless.as_ref()),
    ];
    clauses
        .into_iter()
        .filter_map(|(label, clause)| Some((label, one_line(&clause?.source))))
        .collect()
}

fn drain(rule: &Rule) -> &'static str {
    match rule.drain() {
        Drain::Now => "A health check drains the node at once.",
        Drain::AfterBoot => "A health check drains the node at once, except just after a boot.",
        Drain::Confirmed => "A health check drains the node if the next check still shows it.",
        Drain::Never => "A health check does not drain the node for it.",
    }
}

/// A signature's patterns, which keep their spaces.
fn pattern_rows(rule: &Rule) -> Vec<(&'static str, &str)> {
    let lists =
        rule.log.iter().flat_map(|log| [("log", &log.patterns), ("recovered_by", &log.recoveries)]);
    lists
        .flat_map(|(label, list)| list.iter().map(move |pattern| (label, &*pattern.source)))
        .collect()
}

pub fn severity(rule: &Rule) -> &'static str {
    match rule.is_enabled {
        true if rule.is_harmless() => "harmless",
        true => rule.severity.name(),
        false => "off",
    }
}

pub fn as_json(rule: &Rule) -> Json {
    let object = |rows: Vec<(&str, String)>| {
        rows.into_iter().map(|(k, v)| (k.to_owned(), json!(v))).collect::<Vec<_>>()
    };
    let variants = rule.variants.iter().filter(|variant| !variant.is_usual).map(|variant| {
        let rows =
            [("when", one_line(&variant.wording))].into_iter().chain(advice_rows(&variant.advice));
        object(rows.collect()).into_iter().collect::<Json>()
    });
    let mut described = json!({
        "id": rule.id, "summary": rule.summary, "severity": rule.severity, "enabled": rule.is_enabled,
        "scope": rule.scope.name(), "edition": rule.edition, "origin": rule.origin,
        "drain": rule.drain().name(),
        "message": rule.message.source, "variants": variants.collect::<Json>(), "sources": rule.sources,
        "cases": rule.cases.iter().map(|case| case.expected).collect::<Vec<_>>(),
    });
    if let Some(fields) = described.as_object_mut() {
        fields.extend(object([condition_rows(rule), advice_rows(&rule.advice)].concat()));
        for rows in group_by(pattern_rows(rule), |(label, _)| *label) {
            let patterns: Json = rows.iter().map(|(_, pattern)| *pattern).collect();
            fields.extend(rows.first().map(|(label, _)| ((*label).to_owned(), patterns)));
        }
        fields.extend(rule.is_harmless().then(|| ("harmless".to_owned(), true.into())));
    }
    described
}

pub fn list(rules: &[&Rule]) -> String {
    let mut page = Page::default();
    for rule in rules {
        page.hanging(&format!("{:<31} {:<7} ", rule.id, severity(rule)), &rule.summary);
    }
    page.finish()
}

pub fn found(rules: &[&Rule], signatures: &Signatures) -> String {
    let mut page = Page::default();
    for rule in rules {
        page.hanging(&format!("{:<31} {:<7} ", rule.id, severity(rule)), &rule.worded().summary);
        rule.sample_line(signatures).iter().for_each(|line| page.hanging("    as in: ", line));
    }
    page.gap();
    page.line("`hcaaudit explain RULE` gives the causes and the fix.");
    page.finish()
}

pub fn explain(rule: &Rule) -> String {
    let mut page = Page::default();
    page.heading(
        &format!("{}[{}]", severity(rule), rule.id),
        colour(rule.severity),
        &format!(": {}", rule.summary),
    );
    page.gap();
    advice_as(&rule.advice, Template::in_words)
        .iter()
        .for_each(|(label, text)| page.field(label, text));
    page.field("drain", drain(rule));
    page.gap();
    let subject = match rule.scope {
        Scope::History => "part in the host's history".to_owned(),
        scope => scope.name().replace('_', " "),
    };
    page.line(format!("Checked for each {subject}, from {}:", rule.origin));
    pattern_rows(rule)
        .iter()
        .for_each(|(label, text)| page.hanging(&format!("  {label:<7} "), text));
    condition_rows(rule)
        .iter()
        .for_each(|(label, text)| page.hanging(&format!("  {label:<7} "), text));
    for variant in rule.variants.iter().filter(|variant| !variant.is_usual) {
        page.gap();
        page.line(format!("When {}:", one_line(&variant.wording)));
        variant.message.iter().for_each(|message| page.field("says", &message.in_words()));
        advice_as(&variant.advice, Template::in_words)
            .iter()
            .for_each(|(label, text)| page.field(label, text));
    }
    page.gap();
    for (source, label) in
        rule.sources.iter().zip(std::iter::once("Sources").chain(std::iter::repeat("")))
    {
        page.hanging(&format!("{label:<8}"), source);
    }
    page.finish()
}

/// The name of its file in `rules/logs`.
fn program(rule: &Rule) -> Option<&str> {
    rule.origin.strip_prefix("rules/logs/")?.split('.').next()
}

fn sample(rule: &Rule) -> Option<String> {
    Some(format!("`{}`", one_line(rule.sample_line(Signatures::BUILT_IN)?).replace('`', "'")))
}

pub fn messages(rules: &[&Rule]) -> String {
    let mut out = String::from(
        "# Known messages\n\nGenerated by `hcaaudit generate messages-page`; edit `rules/logs/` instead.\n\
         Each rule is shown with one of the lines that it matches. `hcaaudit rules --search 'LINE'` finds\n\
         the rule for any line, and `hcaaudit explain RULE` gives its causes, its fix and its sources.\n\
         [The other rules](rules.md) include the commonest errors of NCCL and of the kernel.\n",
    );
    for own in group_by(rules.iter().filter(|rule| program(rule).is_some()), |rule| program(rule)) {
        let name = own.first().and_then(|rule| program(rule)).unwrap_or_default();
        out +=
            &format!("\n## {name}\n\n| Rule | Severity | Meaning | A line |\n|---|---|---|---|\n");
        for rule in own {
            let line = sample(rule).unwrap_or_default().replace('|', "\\|");
            out += &format!(
                "| `{}` | {} | {} | {line} |\n",
                rule.id,
                severity(rule),
                rule.worded().summary
            );
        }
    }
    out
}

pub fn reference(all: &[&Rule]) -> String {
    let rules = || all.iter().filter(|rule| program(rule).is_none());
    let mut out = String::from(
        "# Built-in rules\n\nGenerated by `hcaaudit generate rules-page`; edit `rules/` instead.\n\
         `hcaaudit explain RULE` adds the variants for particular kernels, BIOSes and drivers.\n\
         [Terms](tickets.md#terms) explains rails, likes and management functions.\n\
         [Known messages](messages.md) lists the rules for each program's log.\n\n\
         | Rule | Severity | Edition | Fires when |\n|---|---|---|---|\n",
    );
    for rule @ Rule { id, edition, summary, .. } in rules() {
        out += &format!(
            "| [`{id}`](#{id}) | {} | {} | {summary} |\n",
            severity(rule),
            edition.unwrap_or(0)
        );
    }
    for rule in rules() {
        out += &format!("\n## {}\n\n- scope: `{}`\n", rule.id, rule.scope.name());
        if rule.drain() != Drain::Never {
            out += &format!("- drain: `{}`\n", rule.drain().name());
        }
        sample(rule).iter().for_each(|line| out += &format!("- log, as in: {line}\n"));
        condition_rows(rule)
            .iter()
            .for_each(|(label, text)| out += &format!("- {label}: `{text}`\n"));
        advice_rows(&rule.advice)
            .iter()
            .for_each(|(label, text)| out += &format!("- {label}: {}\n", one_line(text)));
        out += &format!("- sources: {}\n", rule.sources.join(" ; "));
    }
    out
}
