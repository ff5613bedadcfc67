//! The names of hosts, tasks and services before a text's lines.

use crate::input::paste::without_time_stamp;
use crate::input::prefixes::{Label, Place, split_label, split_process};
use crate::sources::Source;
use crate::sources::gather::looks_like_host;
use crate::sources::recognise::{is_overheard, known_command, source_of_line, starts_output};
use crate::sources::timed_lines::keeps_time;
use crate::values::{Error, Result};
use std::collections::BTreeMap;

/// The hosts of one job are judged together, so their labels do not make a fleet.
fn is_job_log(source: &Source) -> bool {
    source.log.as_ref().is_some_and(|log| !log.keeps_times)
}

/// The source of what stands behind a label, through the prefixes that may follow it.
fn source_behind(rest: &str) -> Option<&'static Source> {
    let rest = without_time_stamp(rest.trim_start(), keeps_time).trim_start();
    let rest = split_process(rest).map_or(rest, |(_, inner)| inner.trim_start());
    forms(rest).find_map(source_of_line)
}

/// Output that no source knows by itself, such as a bare number, is proven by its command.
fn goes_with_command(label: Label, rest: &str, above: &str) -> bool {
    let rest = rest.trim_start();
    let has_prompt = rest.contains(['$', '#']) || rest.starts_with("+ ");
    let was_asked = |host: &str| {
        (above.contains("pdsh ") || above.contains("clush ") || above.contains("ulimit "))
            && host.contains(char::is_numeric)
            && known_command(above).is_some()
    };
    (has_prompt && forms(rest).any(|typed| known_command(typed).is_some()))
        || matches!(label, Label::Host(host) if was_asked(host))
}

/// What follows a label: as it is, without a task's number, and without grep's place.
fn forms(rest: &str) -> impl Iterator<Item = &str> {
    let behind_task = split_label(rest).filter(|(label, _)| matches!(label, Label::Task(_)));
    let inner = Place::guesses(rest).map(|(_, inner)| inner);
    [rest].into_iter().chain(behind_task.map(|(_, inner)| inner)).chain(inner).map(str::trim_start)
}

/// A key of YAML may stand before a job's variable too, and has no digit.
fn hides_variable(line: &str, label: Label, rest: &str) -> bool {
    !matches!(label, Label::Host(name) if !name.contains(char::is_numeric))
        && forms(rest.trim_start()).any(is_overheard)
        && !is_overheard(line)
}

/// The text without them, and the one host that they name. `None` if it has none.
pub fn without_labels(text: &str) -> Result<Option<(String, Option<String>)>> {
    let (mut labels, mut has_job_labels) = (BTreeMap::<Label, usize>::new(), false);
    let (mut above, is_of_job) = ("", text.contains("NCCL "));
    for line in text.lines() {
        let above = std::mem::replace(&mut above, line);
        let Some((label, rest)) = split_label(line) else { continue };
        if labels.contains_key(&label) || starts_output(line) {
            continue;
        }
        let is_proven = match source_behind(rest) {
            Some(source) if is_job_log(source) => {
                has_job_labels = true;
                false
            }
            // The readers of benchmarks know a task's number.
            Some(source) => source.judged_by.is_none() || !matches!(label, Label::Task(_)),
            None if hides_variable(line, label, rest) => {
                has_job_labels = true;
                !is_of_job && matches!(label, Label::Host(name) if looks_like_host(name))
            }
            None => !is_of_job && goes_with_command(label, rest, above),
        };
        labels.extend(is_proven.then_some((label, 0)));
    }
    if labels.is_empty() && !has_job_labels {
        return Ok(None);
    }
    for (label, _) in text.lines().filter_map(split_label) {
        labels.get_mut(&label).into_iter().for_each(|lines| *lines += 1);
    }
    // A label on one line among plain output is only a caption.
    let has_bare_output = text.lines().any(starts_output);
    let mut hosts = labels.iter().filter(|(_, lines)| **lines > 1 || !has_bare_output);
    let host = match hosts.next() {
        Some((Label::Host(name), 2..)) => Some((*name).to_owned()),
        _ => None,
    };
    if hosts.next().is_some() {
        return Err(Error::ManyHosts);
    }
    let unlabelled = |line| match split_label(line) {
        Some((label, rest)) if labels.contains_key(&label) => rest,
        Some((_, rest)) if !starts_output(line) && source_behind(rest).is_some_and(is_job_log) => {
            rest
        }
        Some((label, rest)) if hides_variable(line, label, rest) => rest,
        _ => line,
    };
    Ok(Some((Vec::from_iter(text.split('\n').map(unlabelled)).join("\n"), host)))
}
