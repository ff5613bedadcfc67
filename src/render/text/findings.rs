//! Findings, skips and waivers as text, for every command that has them.

use super::page::{Page, colour};
use crate::audit::{Finding, Folded, Gap, Outcome, Provenance, Skipped, Visit, WaiverNotice, fold};
use crate::host::Labels;
use crate::rules::Severity;
use crate::values::text::{count, printable};
use crate::values::{
    group_by, hostlist,
    proof::{Proof, joined},
};
use anstyle::AnsiColor as Color;

fn heading(page: &mut Page, finding: &Finding) {
    let tag = format!("{}[{}]", finding.severity.name(), finding.rule);
    let message = format!(": {}", super::answer::message(finding));
    page.heading(&tag, colour(finding.severity), &message);
}

fn advice(page: &mut Page, finding: &Finding, fix: &str) {
    let texts =
        [("why", finding.why.as_deref()), ("cost", finding.cost.as_deref()), ("fix", Some(fix))];
    for (label, text) in texts {
        page.field(label, text.unwrap_or_default());
    }
}

/// A line for each fault, with the other devices that have it.
pub fn briefly(page: &mut Page, findings: &[Finding]) {
    for Folded { first, others, .. } in fold(findings) {
        heading(page, first);
        page.field("also", &printable(&others.join(", ")));
    }
}

pub fn one(page: &mut Page, finding: &Finding, in_full: bool) {
    heading(page, finding);
    if in_full {
        advice(page, finding, &finding.fix);
    }
}

/// `slot 5 · card MCX75310AAS-NEAT, serial MT2304X · chassis 7Q1`
pub fn part_words(labels: &Labels) -> String {
    let numbered = |noun: &str, part: &Option<String>, serial: &Option<String>| {
        let words: Vec<String> = part
            .iter()
            .cloned()
            .chain(serial.iter().map(|serial| format!("serial {serial}")))
            .collect();
        (!words.is_empty()).then(|| format!("{noun} {}", words.join(", ")))
    };
    let words = [
        labels.slot_words(),
        numbered("card", &labels.part_number, &labels.serial_number),
        numbered("cable", &labels.cable_part_number, &labels.cable_serial_number),
        numbered("chassis", &None, &labels.chassis_serial_number),
    ];
    printable(&words.into_iter().flatten().collect::<Vec<_>>().join(" · ")).into_owned()
}

/// `n7 mlx5_0 port 1 · slot 5 · card MCX75310AAS-NEAT, serial MT2304X · to leaf2 port 1`
pub fn visit_words(visit: &Visit) -> String {
    let who = format!("{} {}", visit.host, visit.adapter).trim().to_owned();
    let far = visit.switch_port.as_ref().map(|port| format!("to {port}"));
    let words = [who, part_words(&visit.labels)].into_iter().chain(far);
    Vec::from_iter(words.filter(|own| !own.is_empty())).join(" · ")
}

pub fn provenance(own: &Provenance) -> String {
    let host = own.hostname.as_ref().map(|name| format!("Host {name}. "));
    let read =
        own.taken.as_ref().map(|time| format!("Read at {} UTC. ", super::history::minute(time)));
    let made = format!("Audited on {} by hcaaudit {}.", own.audited, own.hcaaudit_version);
    String::from_iter(host.into_iter().chain(read).chain([made]))
}

/// Serial numbers differ on every host, so only the slot is given unless `is_verbose`.
pub fn parts(folded: &Folded, is_verbose: bool) -> String {
    let named =
        |(name, labels): &(&str, &Labels)| format!("{}: {}", printable(name), part_words(labels));
    match (folded.first.part.as_deref(), is_verbose) {
        (_, true) if folded.parts.len() > 1 => {
            Vec::from_iter(folded.parts.iter().map(named)).join("\n")
        }
        (Some(labels), true) => part_words(labels),
        (labels, _) => {
            printable(&labels.and_then(Labels::slot_words).unwrap_or_default()).into_owned()
        }
    }
}

/// `ticket.txt:12-14, 31`, with a line for each file. `wrap` is given the words for each proof.
pub fn places(folded: &Folded, wrap: impl Fn(&Proof, String) -> String) -> Vec<String> {
    const MOST_FILES: usize = 8;
    const MOST_RANGES: usize = 12;
    let cut = |mut all: Vec<String>, most: usize| {
        let more = all.drain(most.min(all.len())..).count();
        all.extend((more > 0).then(|| format!("and {more} more")));
        all
    };
    let in_file = |own: Vec<&Proof>| {
        let whole = Proof { first: None, last: None, ..(*own.first()?).clone() };
        let file = printable(&whole.file);
        let ranges = joined(own.iter().filter_map(|own| own.first.zip(own.last)).collect());
        let spell = |(at, (first, last)): (usize, (usize, usize))| {
            let name = if at == 0 { format!("{file}:") } else { String::new() };
            let end = if first == last { String::new() } else { format!("-{last}") };
            let proof = Proof { first: Some(first), last: Some(last), ..whole.clone() };
            wrap(&proof, format!("{name}{first}{end}"))
        };
        let ranges = cut(ranges.into_iter().enumerate().map(spell).collect(), MOST_RANGES);
        Some(if ranges.is_empty() { wrap(&whole, file.to_string()) } else { ranges.join(", ") })
    };
    let all = folded.all.iter().flat_map(|finding| finding.proof.iter().flatten());
    let files = group_by(all, |own| &own.file).into_iter().filter_map(in_file);
    cut(files.collect(), MOST_FILES)
}

pub fn since(finding: &Finding) -> String {
    finding.since.as_ref().map_or(String::new(), |since| printable(&since.words).into_owned())
}

/// Errors and warnings in full; notes in one line each, unless `is_verbose`.
pub fn list<'a>(
    page: &mut Page,
    findings: impl IntoIterator<Item = &'a Finding>,
    is_verbose: bool,
) {
    let mut previous_was_brief = false;
    for folded in fold(findings) {
        let Folded { first, others, fix, .. } = &folded;
        let in_full = is_verbose || first.is_problem();
        if in_full || !previous_was_brief {
            page.gap();
        }
        previous_was_brief = !in_full;
        heading(page, first);
        page.field("also", &printable(&others.join(", ")));
        if in_full {
            let messages = first.consequences.iter().map(|each| each.message.replace('\n', " "));
            page.field("then", &Vec::from_iter(messages).join("\n"));
            if is_verbose {
                page.field("at", &places(&folded, |_, words| words).join("\n"));
            }
            page.field("since", &since(first));
            page.field("part", &parts(&folded, is_verbose));
            advice(page, first, fix);
        }
    }
    page.gap();
}

/// Each thing that could not be read, behind the names of all that lack it.
pub fn gap_lines(gaps: &[Gap]) -> Vec<String> {
    let mut lines = Vec::new();
    for group in group_by(gaps, |gap| gap.describe()) {
        let names: Vec<&str> =
            group.iter().map(|gap| gap.name.as_str()).filter(|n| !n.is_empty()).collect();
        let who = match names.len() {
            0 => String::new(),
            number if number <= 4 || names.iter().any(|name| name.contains(':')) => {
                format!("{}: ", names.join(", "))
            }
            _ => format!("{}: ", hostlist::fold(&names)),
        };
        let what = group.first().map(|gap| gap.describe()).unwrap_or_default();
        lines.push(format!("{who}{what}"));
    }
    lines
}

pub fn gaps(page: &mut Page, gaps: &[Gap]) {
    page.gap();
    for line in gap_lines(gaps) {
        page.heading("incomplete", Color::Magenta, &format!(": {line}"));
    }
    page.gap();
}

/// Each reason, without the name of the fact, with the rules that it kept from running.
pub fn skip_reasons(skipped: &[Skipped]) -> Vec<(String, String)> {
    let cause = |skip: &Skipped| skip.reason.cause.clone();
    let describe = |group: Vec<&Skipped>| {
        let mut rules: Vec<&str> = group.iter().map(|skip| skip.rule.as_str()).collect();
        rules.sort_unstable();
        rules.dedup();
        Some((cause(group.first()?), rules.join(", ")))
    };
    group_by(skipped, |skip| cause(skip)).into_iter().filter_map(describe).collect()
}

pub fn idle_waiver(notice: &WaiverNotice) -> String {
    let state = match notice.expires.as_ref().filter(|_| notice.state == "expired") {
        Some(date) => format!("expired on {date}"),
        None if notice.rule_skipped => "is unused, but its rule was skipped".to_owned(),
        None => "is unused".to_owned(),
    };
    format!("the waiver of {} at {} {state}", notice.rule, notice.origin)
}

/// The waived findings, and the waivers that did nothing.
pub fn waivers(page: &mut Page, outcome: &Outcome) {
    page.gap();
    for waived in &outcome.waived {
        let until =
            waived.expires.as_ref().map_or(String::new(), |date| format!(" (until {date})"));
        let tag = format!("waived[{}]", waived.finding.rule);
        page.heading(&tag, Color::Green, &format!(": {}", waived.finding.message));
        page.hanging("        ", &format!("{}{until}", waived.reason));
    }
    outcome.idle_waivers.iter().for_each(|notice| page.line(idle_waiver(notice)));
    page.gap();
}

pub fn skips(page: &mut Page, outcome: &Outcome) {
    for (reason, rules) in skip_reasons(&outcome.skipped) {
        page.line(format!("skipped ({reason}): {rules}"));
    }
    page.gap();
}

/// `1 error, 2 notes`
pub fn tally(severities: impl Iterator<Item = Severity> + Clone) -> Vec<String> {
    let counts = Severity::NAMES
        .map(|(name, wanted)| (severities.clone().filter(|&s| s == wanted).count(), name));
    counts
        .into_iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, name)| count(number, name))
        .collect()
}

/// `1 error, 30 checks passed, 2 skipped.`
pub fn totals(outcome: &Outcome, is_incomplete: bool) -> String {
    let mut parts = tally(outcome.findings.iter().map(|finding| finding.severity));
    parts.extend((!outcome.waived.is_empty()).then(|| format!("{} waived", outcome.waived.len())));
    parts.push(format!("{} passed", count(outcome.passed, "check")));
    parts.extend(
        (!outcome.skipped.is_empty()).then(|| format!("{} skipped", outcome.skipped.len())),
    );
    let has_problem = outcome.findings.iter().any(|finding| finding.severity > Severity::Note);
    parts.extend((is_incomplete && has_problem).then(|| "and not all could be read".to_owned()));
    parts.join(", ") + "."
}

/// The last line of a report.
pub fn summary(outcome: &Outcome, is_incomplete: bool) -> String {
    let verdict = match (is_incomplete, outcome.findings.iter().any(Finding::is_problem)) {
        (_, true) => "",
        (true, false) => "Incomplete: ",
        (false, false) => "OK: ",
    };
    let more =
        outcome.findings.first().map(|first| format!(" More: hcaaudit explain {}", first.rule));
    format!("{verdict}{}{}", totals(outcome, is_incomplete), more.unwrap_or_default())
}
