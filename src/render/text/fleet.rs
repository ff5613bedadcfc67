//! A fleet, and a fleet's changes, as text.

use super::page::{Page, colour};
use super::{diff, findings};
use crate::facts::names;
use crate::fleet::Missing;
use crate::fleet::analysis::rollout::{ChangeGroup, Rollout};
use crate::fleet::analysis::{Explanation, FindingGroup, FleetReport, Incomplete, Outlier, Skips};
use crate::rules::Severity;
use crate::values::hostlist::fold;
use crate::values::{Order, Value, group_by, text::count, text::printable};
use anstyle::AnsiColor as Color;
use std::collections::HashSet;

/// The parts or switch ports of one finding that are listed without `--verbose`.
const MOST_ROWS: usize = 12;
/// The groups into which the hosts that are missing for one reason are split.
const MOST_DETAILS: usize = 5;

pub fn correlation(explanation: &Explanation) -> String {
    let Explanation { fact, value, odd_with, odd_total, others_with, others_total } = explanation;
    let odd = match (odd_with, odd_total) {
        (1, 1) => "this host has".to_owned(),
        _ if odd_with == odd_total => format!("all {odd_total} of them have"),
        _ => format!("{odd_with} of these {odd_total} have"),
    };
    let others = if *others_with == 0 { "none".to_owned() } else { others_with.to_string() };
    format!("correlation: {odd} {fact} {value}, against {others} of the other {others_total}")
}

pub fn outlier_sentence(outlier: &Outlier) -> String {
    let spell = |value: &Option<Value>| value.as_ref().map_or("none".to_owned(), Value::to_string);
    let kind: Vec<&str> =
        [&outlier.product, &outlier.board].into_iter().flatten().map(String::as_str).collect();
    let kind = if kind.is_empty() { String::new() } else { format!(" ({})", kind.join(", ")) };
    let (odd, usual) =
        (count(outlier.hosts.len(), "host"), count(outlier.usual_hosts, "identical host"));
    let fault = outlier.faulty_majority.as_ref().map_or(String::new(), |majority| {
        format!("; the majority is the side with {}", majority.reported_by.join(", "))
    });
    if outlier.fact == names::P2P_REDIRECT_PORTS
        && outlier.value.is_some() != outlier.usual.is_some()
    {
        let (own, other) = if outlier.value.is_some() { ("on", "off") } else { ("off", "on") };
        return format!("ACS is {own} on {odd}, and {other} on {usual}{kind}{fault}");
    }
    format!(
        "{} is {} on {odd}, and {} on {usual}{kind}{fault}",
        outlier.fact,
        spell(&outlier.value),
        spell(&outlier.usual)
    )
}

pub fn skipped_rules(skips: &Skips) -> String {
    Vec::from_iter(skips.rules.iter().map(String::as_str)).join(", ")
}

pub fn totals(report: &FleetReport) -> String {
    let order = [
        ("error", "with errors"),
        ("warning", "with warnings"),
        ("incomplete", "incomplete"),
        ("missing", "missing"),
        ("ok", "ok"),
    ];
    let counts = order
        .iter()
        .filter_map(|(key, words)| Some((report.counts.get(key).filter(|&&n| n > 0)?, words)));
    let parts: Vec<String> = counts.map(|(hosts, words)| format!("{hosts} {words}")).collect();
    let ending = if report.interrupted {
        " The run was interrupted, so this report is incomplete."
    } else {
        ""
    };
    format!("{}: {}.{ending}", count(report.counts.values().sum(), "host"), parts.join(", "))
}

/// Hosts share an example only if their details differ in nothing but their names and numbers.
/// The flag marks the group that takes all the rarer details.
fn by_detail(missing: Vec<&Missing>) -> Vec<(Vec<&Missing>, bool)> {
    let pattern = |gone: &&Missing| {
        let words = gone.detail.split(|c: char| !c.is_alphanumeric() && !"._-".contains(c));
        String::from_iter(words.filter(|word| *word != gone.host)).replace(char::is_numeric, "")
    };
    let mut groups = group_by(missing, pattern);
    groups.order_by_key(|group| std::cmp::Reverse(group.len()));
    let rest = (groups.len() > MOST_DETAILS).then(|| groups.split_off(MOST_DETAILS - 1).concat());
    groups.into_iter().map(|group| (group, false)).chain(rest.map(|rest| (rest, true))).collect()
}

/// The hosts that were not judged in full: a word, the reason, and their names.
pub fn unjudged(
    missing: &[Missing],
    incomplete: &[Incomplete],
) -> Vec<(&'static str, String, Vec<String>)> {
    let by_reason = group_by(missing, |gone| &gone.reason).into_iter();
    let missing = by_reason.flat_map(by_detail).filter_map(|(group, is_mixed)| {
        let Missing { host, reason, detail } = group.first()?;
        let example = match (is_mixed, detail.is_empty()) {
            (true, _) => ", each in its own way; --format csv has the details".to_owned(),
            (_, true) => String::new(),
            _ => format!(" ({host}: {detail})"),
        };
        Some((
            "missing",
            format!("{reason}{example}"),
            group.iter().map(|gone| gone.host.clone()).collect(),
        ))
    });
    let incomplete = group_by(incomplete, |host| &host.reason).into_iter().filter_map(|group| {
        Some((
            "incomplete",
            group.first()?.reason.clone(),
            group.iter().map(|each| each.host.clone()).collect(),
        ))
    });
    missing.chain(incomplete).collect()
}

fn unjudged_hosts(page: &mut Page, missing: &[Missing], incomplete: &[Incomplete]) {
    for (word, reason, hosts) in unjudged(missing, incomplete) {
        page.gap();
        page.heading(word, Color::Magenta, &format!(": {}, {reason}", count(hosts.len(), "host")));
        page.hosts(&fold(&hosts));
    }
}

/// A label, and a row for each part that needs hands, or else for each host's switch ports.
pub fn places(group: &FindingGroup) -> (&'static str, Vec<String>) {
    let cable = |(host, ports): (&String, &Vec<String>)| format!("{host} to {}", ports.join(", "));
    match group.visits.is_empty() {
        true => ("cable", group.switch_ports.iter().map(cable).collect()),
        false => ("part", group.visits.iter().map(findings::visit_words).collect()),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Detail {
    Brief,
    WithFix,
    All,
}

impl Detail {
    fn of(group: &FindingGroup, is_verbose: bool) -> Detail {
        match group.severity {
            _ if is_verbose => Detail::All,
            Severity::Note => Detail::Brief,
            _ => Detail::WithFix,
        }
    }
}

fn group(page: &mut Page, word: &str, group: &FindingGroup, detail: Detail) {
    page.gap();
    let text = format!(" on {}: {}", count(group.hosts.len(), "host"), group.message);
    page.heading(&format!("{word}[{}]", group.rule), colour(group.severity), &text);
    page.hosts(&fold(&group.hosts));
    group.since.iter().for_each(|since| page.field("since", &printable(&since.words)));
    group
        .explained_by
        .iter()
        .for_each(|explanation| page.hanging("  clue  ", &correlation(explanation)));
    let (label, rows) = places(group);
    let most = if detail == Detail::All { rows.len() } else { MOST_ROWS };
    rows.iter().take(most).for_each(|row| page.whole_line(&format!("  {label:<5} {row}")));
    if rows.len() > most {
        page.field(label, "... --format csv lists the rest");
    }
    if detail == Detail::All {
        page.field("why", &group.why);
        page.field("cost", &group.cost);
    }
    if detail != Detail::Brief {
        page.field("fix", &group.fix);
    }
}

pub fn render(report: &FleetReport, is_verbose: bool) -> String {
    let mut page = Page::default();
    page.line(totals(report));
    let (problems, notes): (Vec<_>, Vec<_>) =
        report.findings.iter().partition(|g| g.severity > Severity::Note);
    problems.iter().for_each(|each| {
        group(&mut page, each.severity.name(), each, Detail::of(each, is_verbose))
    });
    unjudged_hosts(&mut page, &report.missing, &report.incomplete);
    for outlier in &report.outliers {
        page.gap();
        let tag = if outlier.split { "note[even split]" } else { "note[outlier]" };
        if outlier.reported_by.is_empty() {
            page.heading(tag, Color::Cyan, &format!(": {}", outlier_sentence(outlier)));
            page.hosts(&fold(&outlier.hosts));
            outlier
                .explained_by
                .iter()
                .for_each(|explanation| page.hanging("  clue  ", &correlation(explanation)));
        } else {
            let tag = if outlier.split { "even split" } else { "outlier" };
            page.heading(
                tag,
                Color::Cyan,
                &format!(": {}; see {}", outlier_sentence(outlier), outlier.reported_by.join(", ")),
            );
        }
    }
    notes.iter().for_each(|each| group(&mut page, "note", each, Detail::of(each, is_verbose)));
    report.waived.iter().for_each(|each| group(&mut page, "waived", each, Detail::Brief));
    for skips in &report.skipped {
        page.gap();
        let hosts = count(skips.hosts.len(), "host");
        page.heading("skipped", Color::Cyan, &format!(" on {hosts}: {}", skipped_rules(skips)));
        page.hosts(&fold(&skips.hosts));
    }
    page.gap();
    report.idle_waivers.iter().for_each(|notice| page.line(findings::idle_waiver(notice)));
    page.finish()
}

pub fn rollout(rollout: &Rollout) -> String {
    let mut page = Page::default();
    let hosts_of = |groups: &[FindingGroup]| {
        let problems = groups.iter().filter(|group| group.severity > Severity::Note);
        problems.flat_map(|group| &group.hosts).collect::<HashSet<_>>().len()
    };
    page.line(format!(
        "{} compared: {} regressed, {} repaired, {} missing, {} incomplete.",
        count(rollout.compared, "host"),
        hosts_of(&rollout.new_findings),
        hosts_of(&rollout.fixed_findings),
        rollout.missing.len(),
        rollout.incomplete.len()
    ));
    rollout.new_findings.iter().for_each(|each| {
        group(&mut page, &format!("new {}", each.severity.name()), each, Detail::of(each, false))
    });
    unjudged_hosts(&mut page, &rollout.missing, &rollout.incomplete);
    rollout.fixed_findings.iter().for_each(|each| group(&mut page, "fixed", each, Detail::Brief));
    rollout
        .unverified_findings
        .iter()
        .for_each(|each| group(&mut page, "not checked again", each, Detail::Brief));
    let incomplete: HashSet<&String> = rollout.incomplete.iter().map(|each| &each.host).collect();
    let is_told = |each: &&ChangeGroup| {
        each.change.unreadable.is_some() && each.hosts.iter().all(|host| incomplete.contains(host))
    };
    let changes = rollout.changes.iter().filter(|each| !is_told(each)).map(|each| {
        let text = format!("{} {}", each.change.place, diff::describe(&each.change));
        (text.trim_start().to_owned(), &each.hosts)
    });
    let added = (!rollout.new_hosts.is_empty())
        .then(|| ("not in the earlier reading".to_owned(), &rollout.new_hosts));
    for (text, hosts) in changes.chain(added) {
        page.gap();
        page.line(format!("{text} on {}", count(hosts.len(), "host")));
        page.hosts(&fold(hosts));
    }
    page.finish()
}
