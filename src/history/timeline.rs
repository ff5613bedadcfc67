//! One host's history, read back in order.

use super::counters::Sample;
use super::event::{Change, Event, Problem};
use super::folder::{COUNTERS, EVENTS, Folder, OTHER_HOST, snapshot_name};
use super::recorder::Recorder;
use crate::values::{Order, date, group_by, hostlist};
use serde::Serialize;
use std::collections::HashSet;

#[derive(Serialize)]
pub struct Point {
    pub time: String,
    #[serde(skip)]
    pub seconds: i64,
    /// 0 while it is down; null if that was not read.
    pub gbps: Option<f64>,
    /// What its error counters have gained since the history began.
    pub errors: u64,
}

/// Each point holds until the next.
#[derive(Serialize)]
pub struct PortSeries {
    pub port: String,
    /// Two runs have read its counters. Otherwise `errors` says nothing.
    pub errors_counted: bool,
    pub points: Vec<Point>,
}

#[derive(Serialize)]
pub struct Timeline {
    pub host: String,
    pub last_run: String,
    #[serde(skip)]
    pub last_run_seconds: i64,
    /// Why that run was incomplete; null if it was not.
    pub last_run_incomplete: Option<String>,
    pub events: Vec<Event>,
    /// The errors and warnings that no run has cleared.
    pub open_findings: Vec<Problem>,
    pub ports: Vec<PortSeries>,
    /// What is wrong with the folder.
    pub problems: Vec<String>,
}

/// `mlx5_[0-7]`, or a plain list for addresses, which a range would garble.
fn folded_names<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let mut names: Vec<&str> = names.collect();
    names.order_by_key(|name| (name.len(), *name));
    names.dedup();
    if names.len() <= 2 || names.iter().any(|name| name.contains([':', ' '])) {
        names.join(", ")
    } else {
        hostlist::fold(&names)
    }
}

/// A clause for each change, with the adapters that changed alike in one.
pub fn change_lines(changes: &[Change]) -> Vec<String> {
    let line = |alike: Vec<&Change>| {
        Some(alike.first()?.words(&folded_names(alike.iter().map(|change| &*change.name))))
    };
    group_by(changes, |change| (change.words("-"), change.name.is_empty()))
        .into_iter()
        .filter_map(line)
        .collect()
}

/// Each rule, with the names of its adapters.
pub fn rules_with_names(problems: &[Problem]) -> Vec<(&str, String)> {
    let groups = group_by(problems, |problem| &problem.rule).into_iter();
    groups
        .filter_map(|alike| {
            Some((&*alike.first()?.rule, folded_names(alike.iter().map(|problem| &*problem.name))))
        })
        .collect()
}

/// The first problem of each rule, with the names of the others.
pub fn problem_lines(problems: &[Problem]) -> Vec<(&Problem, String)> {
    let line =
        |alike: Vec<&'_ Problem>| folded_names(alike.iter().skip(1).map(|problem| &*problem.name));
    let groups = group_by(problems, |problem| (&problem.rule, &problem.severity)).into_iter();
    groups.filter_map(|alike| Some((*alike.first()?, line(alike)))).collect()
}

fn port_series(recorder: &Recorder, samples: &[Sample], since: i64) -> Vec<PortSeries> {
    let mut all = Vec::new();
    for part in &recorder.memory.parts {
        for number in part.ports.keys() {
            let (key, mut points, mut latest) =
                (format!("{}/{number}", part.id), Vec::<Point>::new(), since);
            for (time, &(gbps, errors)) in
                samples.iter().filter_map(|sample| Some((sample.time, sample.ports.get(&key)?)))
            {
                if time <= since {
                    points.retain(|point| point.seconds > since);
                }
                latest = latest.max(time);
                if points.last().is_none_or(|last| (last.gbps, last.errors) != (gbps, errors)) {
                    points.push(Point {
                        time: date::spell_moment(latest),
                        seconds: latest,
                        gbps,
                        errors,
                    });
                }
            }
            all.push(PortSeries {
                port: format!("{} port {number}", part.marks.name),
                errors_counted: part.tally.errors.contains_key(number),
                points,
            });
        }
    }
    all.order_by(|one, other| (one.port.len(), &one.port).cmp(&(other.port.len(), &other.port)));
    all
}

impl Timeline {
    /// It begins with the first event at or after `since`, and keeps all later ones whatever their times.
    pub fn read(folder: Folder, since: Option<i64>) -> Timeline {
        let mut recorder = Recorder::load(folder);
        let (mut problems, folder) = (std::mem::take(&mut recorder.problems), &recorder.folder);
        let mut events: Vec<Event> = folder.read_lines(EVENTS, &mut problems);
        let samples: Vec<Sample> = folder.read_lines(COUNTERS, &mut problems);
        events.extend(recorder.recovered.iter().filter(|event| !event.is_empty()).cloned());
        // Recovering a killed run's snapshot repeats its event, so duplicates are dropped.
        let mut told = HashSet::new();
        events.retain(|event| !event.has_snapshot || told.insert(event.snapshot));
        events.order_by_key(|event| (event.snapshot, !event.has_snapshot));
        let is_early = |event: &Event| {
            since.is_some_and(|since| date::moment(&event.time).is_ok_and(|time| time < since))
        };

        let damaged = folder
            .snapshot_numbers()
            .into_iter()
            .map(snapshot_name)
            .filter_map(|name| Some(folder.damaged(&name, folder.read_snapshot(&name).err()?)));
        problems.extend(damaged);
        problems.extend(folder.has(OTHER_HOST).then(|| {
            format!("the last run was on another host, and was not recorded in {}; --accept begins anew with that host", folder.path.display())
        }));
        let mut named = HashSet::new();
        problems.retain(|problem| named.insert(problem.clone()));
        let memory = &recorder.memory;
        Timeline {
            host: memory.name.clone().unwrap_or_default(),
            last_run: date::spell_moment(memory.time),
            last_run_seconds: memory.time,
            last_run_incomplete: memory.gap.clone(),
            events: events.into_iter().skip_while(is_early).collect(),
            open_findings: memory.findings.problems(),
            ports: port_series(&recorder, &samples, since.unwrap_or(i64::MIN)),
            problems,
        }
    }
}
