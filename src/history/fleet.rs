//! The histories of many hosts in one folder, and what they have in common.

use super::timeline::{Timeline, change_lines, problem_lines};
use crate::values::usual_beside_weakest;

use crate::values::{Order, Result, date, group_by, parallel};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

/// What the same hosts went through on one day.
#[derive(Serialize)]
pub struct SharedEvent {
    pub day: String,
    pub hosts: Vec<String>,
    pub changes: Vec<String>,
    /// Rule ids.
    pub brought: Vec<String>,
    pub cured: Vec<String>,
}

/// Hosts that have failed as often, and by the same rules.
#[derive(Serialize)]
pub struct Failures {
    pub hosts: Vec<String>,
    /// The runs that brought an error or a warning.
    pub times: usize,
    pub rules: BTreeSet<String>,
    pub is_failing_now: bool,
}

/// Hosts whose history does not show how they are today.
#[derive(Serialize)]
pub struct Unsure {
    pub hosts: Vec<String>,
    pub why: String,
}

#[derive(Serialize)]
pub struct FleetTimeline {
    pub hosts: usize,
    pub events: Vec<SharedEvent>,
    pub failed_repeatedly: Vec<Failures>,
    pub failed_once: Vec<Failures>,
    pub unsure: Vec<Unsure>,
    pub problems: Vec<String>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Line {
    Change(String),
    Brought(String),
    Cured(String),
}

/// The little that is kept of each host's timeline.
#[derive(Default)]
struct Digest {
    name: String,
    /// Each with its day.
    lines: Vec<(String, Line)>,
    failures: usize,
    rules: BTreeSet<String>,
    is_failing_now: bool,
    last_run: Option<i64>,
    was_incomplete: bool,
    problems: Vec<String>,
}

fn day_of(moment: &str) -> &str {
    moment.split('T').next().unwrap_or_default()
}

fn digest(name: &str, timeline: Timeline) -> Digest {
    let mut digest = Digest {
        name: name.to_owned(),
        is_failing_now: !timeline.open_findings.is_empty(),
        last_run: Some(timeline.last_run_seconds),
        was_incomplete: timeline.last_run_incomplete.is_some(),
        problems: timeline.problems,
        ..Digest::default()
    };
    for event in &timeline.events {
        let rules =
            |problems| problem_lines(problems).into_iter().map(|(first, _)| first.rule.clone());
        // Serial numbers would keep hosts apart that had the same repair.
        let changes: Vec<_> = event.changes.iter().map(super::Change::without_serials).collect();
        let lines = (change_lines(&changes).into_iter().map(Line::Change))
            .chain(rules(&event.brought).map(Line::Brought))
            .chain(rules(&event.cured).map(Line::Cured));
        let day = day_of(&event.time);
        digest.lines.extend(lines.map(|line| (day.to_owned(), line)));
        digest.failures += usize::from(!event.brought.is_empty());
        digest.rules.extend(rules(&event.brought));
    }
    digest
}

fn shared_events(digests: &[Digest]) -> Vec<SharedEvent> {
    let mut days: BTreeMap<&str, Vec<(&Line, &str)>> = BTreeMap::new();
    for host in digests {
        host.lines
            .iter()
            .for_each(|(day, line)| days.entry(day).or_default().push((line, &host.name)));
    }
    let mut events = Vec::new();
    for (day, lines) in days {
        let with_hosts = group_by(lines, |(line, _)| *line).into_iter().filter_map(|alike| {
            let mut hosts: Vec<String> = alike.iter().map(|(_, host)| (*host).to_owned()).collect();
            hosts.dedup();
            Some((hosts, alike.first()?.0))
        });
        for together in group_by(with_hosts, |(hosts, _)| hosts.clone()) {
            let hosts = together.first().map(|(hosts, _)| hosts.clone()).unwrap_or_default();
            let mut event = SharedEvent {
                day: day.to_owned(),
                hosts,
                changes: Vec::new(),
                brought: Vec::new(),
                cured: Vec::new(),
            };
            for (_, line) in together {
                match line.clone() {
                    Line::Change(words) => event.changes.push(words),
                    Line::Brought(rule) => event.brought.push(rule),
                    Line::Cured(rule) => event.cured.push(rule),
                }
            }
            events.push(event);
        }
    }
    events
}

/// A host that cannot be reached is not recorded, so it falls behind the others.
fn unsure(digests: &[Digest]) -> Vec<Unsure> {
    const MOST_SECONDS_BEHIND: i64 = 3600;
    // The median, since one host's clock may be far ahead.
    let mut times: Vec<i64> = digests.iter().filter_map(|host| host.last_run).collect();
    times.sort();
    let usual = usual_beside_weakest(&times).unwrap_or(0);
    let why = |host: &Digest| match host.last_run? {
        time if usual.saturating_sub(time) > MOST_SECONDS_BEHIND => {
            Some(format!("last recorded on {}", day_of(&date::spell_moment(time))))
        }
        _ => host.was_incomplete.then(|| "the last run was incomplete".to_owned()),
    };
    let hosts = digests.iter().filter_map(|host| Some((why(host)?, host.name.clone())));
    let fold = |alike: Vec<(String, String)>| {
        let why = alike.first()?.0.clone();
        Some(Unsure { hosts: alike.into_iter().map(|(_, name)| name).collect(), why })
    };
    group_by(hosts, |(why, _)| why.clone()).into_iter().filter_map(fold).collect()
}

impl FleetTimeline {
    /// `read` gives the timeline at a host's place. Few are in memory at once.
    pub fn read<P: Sync>(
        hosts: &[(String, P)],
        read: impl Fn(&P) -> Result<Timeline> + Sync,
    ) -> FleetTimeline {
        let read = |(name, place): &(String, P)| match read(place) {
            Ok(timeline) => digest(name, timeline),
            Err(error) => Digest { problems: vec![error.to_string()], ..Digest::default() },
        };
        let digests: Vec<Digest> = parallel::map(hosts, read);
        let failed = digests.iter().filter(|host| host.failures > 0);
        let fold = |alike: Vec<&Digest>| {
            let Digest { failures, rules, is_failing_now, .. } = alike.first()?;
            let hosts = alike.iter().map(|host| host.name.clone()).collect();
            Some(Failures {
                hosts,
                times: *failures,
                rules: rules.clone(),
                is_failing_now: *is_failing_now,
            })
        };
        let groups = group_by(failed, |host| (host.failures, &host.rules, host.is_failing_now));
        let mut failures: Vec<Failures> = groups.into_iter().filter_map(fold).collect();
        failures.order_by_key(|group| std::cmp::Reverse((group.times, group.is_failing_now)));
        let (failed_repeatedly, failed_once) =
            failures.into_iter().partition(|group| group.times > 1);
        FleetTimeline {
            hosts: hosts.len(),
            events: shared_events(&digests),
            failed_repeatedly,
            failed_once,
            unsure: unsure(&digests),
            problems: digests.into_iter().flat_map(|host| host.problems).collect(),
        }
    }
}
