//! The kept lines of a device or of a job's host, and those among them that one rule is about.

use super::Host;
use crate::signatures::{Hit, Role, Signatures, Stream};
use crate::snapshot::Section;
use crate::snapshot::complaint::Complaint;
use crate::values::text::{count, number};
use crate::values::{Address, Order, Stamp, date, group_by};
use std::borrow::Cow;

/// What is older than this is history.
pub const DAY_HOURS: f64 = 24.0;
const LINES_BEFORE: usize = 8;
/// The lines of one failure come within this many seconds of each other.
const BURST_SECONDS: f64 = 60.0;
/// Or, where they have no times, within this many lines.
const BURST_LINES: usize = 40;

/// A kept line, with what the signatures find in it.
#[derive(Clone)]
pub struct Said {
    pub line: Complaint,
    pub stream: Stream,
    /// The bridge above the device, if the line is of that.
    pub bridge: Option<Address>,
    pub hits: Vec<Hit>,
}

/// When a host was read, by its clock and by its uptime.
#[derive(Clone, Copy, Default)]
pub struct ReadAt(Option<i64>, Option<f64>);

#[derive(Clone, Copy)]
struct Matched<'a> {
    said: &'a Said,
    hit: &'a Hit,
    is_over: bool,
}

/// The lines that a rule matches. Where some are current, those that are history are left out.
#[derive(Clone)]
pub struct Lines<'a> {
    all: &'a [Said],
    /// The one that speaks for them.
    chosen: Matched<'a>,
    matched: Vec<Matched<'a>>,
    read_at: ReadAt,
}

impl ReadAt {
    pub fn of(host: &Host) -> ReadAt {
        let taken = host.system.text("taken").ok().and_then(|time| date::moment(time).ok());
        ReadAt(taken, host.system.text("uptime").ok().and_then(number))
    }

    fn hours_since(self, stamp: Option<Stamp>) -> Option<f64> {
        Some((stamp?.age(self.0, self.1)? / 360.0).round() / 10.0)
    }
}

impl Said {
    pub fn all_in(section: &Section, stream: Stream, bridge: Option<Address>) -> Vec<Said> {
        let said = |line: Complaint| {
            let found = || Signatures::BUILT_IN.hits(stream, &line.text);
            Said { hits: line.hits.clone().unwrap_or_else(found), line, stream, bridge }
        };
        section.complaints().into_iter().map(said).collect()
    }

    pub fn with_site_hits<'a>(all: &'a [Said], signatures: &Signatures) -> Cow<'a, [Said]> {
        let mut all = Cow::Borrowed(all);
        if signatures.has_any_of_site() {
            for each in all.to_mut() {
                each.hits.extend(signatures.site_hits(each.stream, &each.line.text));
            }
        }
        all
    }

    pub fn signs(&self) -> impl Iterator<Item = &Hit> {
        self.hits.iter().filter(|hit| hit.role == Role::Sign)
    }

    pub fn is_known(&self) -> bool {
        self.hits.iter().any(|hit| hit.role != Role::LastResort)
    }

    /// A job's lines stand in the order in which they were written.
    fn follows(&self, other: &Said) -> bool {
        match self.stream {
            Stream::Kernel => self.line.follows(&other.line),
            Stream::Job => self.line.places.1 > other.line.places.1,
        }
    }

    /// Whether the two may be lines of one failure.
    pub fn is_near(&self, other: &Said) -> bool {
        match self.line.last.zip(other.line.last) {
            _ if self.line.timeline() != other.line.timeline() => false,
            Some((own, other)) => own.since(other).abs() < BURST_SECONDS,
            None => self.line.places.1.abs_diff(other.line.places.1) < BURST_LINES,
        }
    }

    /// A recovery counts for the lines that have the same values in its groups.
    fn recovers(&self, earlier: &Said, sign: &Hit) -> bool {
        let is_its = |hit: &Hit| {
            (hit.role, &hit.rule) == (Role::Recovery, &sign.rule)
                && hit.groups.iter().all(|(name, value)| sign.groups.get(name) == Some(value))
        };
        self.follows(earlier) && self.hits.iter().any(is_its)
    }
}

/// Leaves out those that are not wanted, unless that would be all.
fn prefer<'a>(matched: &mut Vec<Matched<'a>>, is_wanted: impl Fn(&Matched<'a>) -> bool) {
    if matched.iter().any(&is_wanted) {
        matched.retain(is_wanted);
    }
}

impl<'a> Lines<'a> {
    pub fn of(
        all: &'a [Said],
        read_at: ReadAt,
        is_its: impl Fn(&Said, &Hit) -> bool,
    ) -> Option<Self> {
        let hits = all.iter().filter_map(|said| {
            Some((
                said,
                said.hits.iter().find(|hit| hit.role != Role::Recovery && is_its(said, hit))?,
            ))
        });
        let is_recovery = |said: &&Said| said.hits.iter().any(|hit| hit.role == Role::Recovery);
        let with_end = |(said, hit): (&'a Said, &'a Hit)| {
            let is_recovered =
                || all.iter().filter(is_recovery).any(|later| later.recovers(said, hit));
            Matched { said, hit, is_over: said.line.is_over || is_recovered() }
        };
        let mut matched: Vec<Matched> = hits.map(with_end).collect();
        prefer(&mut matched, |each| !each.is_over);
        prefer(&mut matched, |each| {
            read_at.hours_since(each.said.line.last).is_none_or(|hours| hours <= DAY_HOURS)
        });
        let lasts: Vec<&Complaint> = matched.iter().map(|each| &each.said.line).collect();
        matched.retain(|each| {
            let own = &each.said.line;
            let times = lasts.iter().filter(|other| other.timeline() == own.timeline());
            let mut times = times.filter_map(|other| other.last.zip(own.last));
            !times.any(|(later, own)| later.since(own) > DAY_HOURS * 3600.0)
        });
        // A job's first error causes the others. A device's last one is the one that it has now.
        if all.first()?.stream == Stream::Kernel {
            matched
                .order_by_key(|each| (each.hit.rank, std::cmp::Reverse(each.said.line.places.1)));
        }
        Some(Lines { all, chosen: *matched.first()?, matched, read_at })
    }

    /// Those in which some signature has this group.
    pub fn with_group(all: &'a [Said], read_at: ReadAt, group: &str) -> Option<Self> {
        Lines::of(all, read_at, |_, hit| hit.groups.contains_key(group))
    }

    /// These lines once with each of them as the one that speaks, the most telling first.
    pub fn each(&self) -> impl Iterator<Item = Lines<'a>> {
        self.matched.iter().map(|&chosen| Lines { chosen, ..self.clone() })
    }

    pub fn said(&self) -> &'a Said {
        self.chosen.said
    }

    /// A message of several lines has its parts in several patterns, which then add up.
    pub fn group(&self, name: &str) -> Option<&'a str> {
        let is_part = |each: &&Matched| {
            each.hit.rank != self.chosen.hit.rank && each.said.is_near(self.chosen.said)
        };
        let mut parts = [&self.chosen].into_iter().chain(self.matched.iter().filter(is_part));
        parts.find_map(|each| each.hit.groups.get(name)).map(String::as_str)
    }

    /// A group of the line that speaks, and of no other.
    pub fn own_group(&self, name: &str) -> Option<&'a str> {
        self.chosen.hit.groups.get(name).map(String::as_str)
    }

    /// Two clocks may tell of the same lines, so the fuller one counts.
    fn total(&self, part: fn(&Complaint) -> usize) -> usize {
        let lines = self.matched.iter().map(|each| &each.said.line);
        let totals = group_by(lines, |line| line.timeline()).into_iter();
        totals
            .map(|lines| lines.into_iter().map(part).fold(0, usize::saturating_add))
            .max()
            .unwrap_or(0)
    }

    /// Those within a day of the last.
    pub fn recent(&self) -> usize {
        self.total(|line| line.recent)
    }

    /// The most within any day.
    pub fn most(&self) -> usize {
        self.total(|line| line.most)
    }

    pub fn is_over(&self) -> bool {
        self.chosen.is_over
    }

    fn stamps(&self, end: fn(&Complaint) -> Option<Stamp>) -> impl Iterator<Item = Stamp> {
        let lines = self.matched.iter().map(|each| &each.said.line);
        lines.filter(|line| line.timeline() == self.said().line.timeline()).filter_map(end)
    }

    pub fn first(&self) -> Option<Stamp> {
        self.stamps(|line| line.first)
            .reduce(|one, other| if one.follows(other) { other } else { one })
    }

    pub fn last(&self) -> Option<Stamp> {
        self.stamps(|line| line.last)
            .reduce(|one, other| if other.follows(one) { other } else { one })
    }

    /// From the last of them until the host was read.
    pub fn hours_ago(&self) -> Option<f64> {
        self.read_at.hours_since(self.last())
    }

    pub fn is_history(&self) -> bool {
        self.is_over() || self.hours_ago().is_some_and(|hours| hours > DAY_HOURS)
    }

    /// False only where the times show that the host was read afterwards.
    pub fn may_be_after_reading(&self) -> bool {
        let ReadAt(taken, uptime) = self.read_at;
        self.last()
            .is_none_or(|last| last.is_after(taken, uptime) || last.age(taken, uptime).is_none())
    }

    /// The other lines of the same device or host.
    pub fn others(&self) -> impl Iterator<Item = &'a Complaint> {
        let own = self.said();
        self.all.iter().filter(move |said| !std::ptr::eq(*said, own)).map(|said| &said.line)
    }

    pub fn before(&self) -> Vec<&'a Complaint> {
        let own = &self.said().line;
        let mut earlier: Vec<&Complaint> =
            self.others().filter(|line| line.places.0 < own.places.1).collect();
        earlier.order_by_key(|line| line.places.1.min(own.places.1));
        earlier.split_off(earlier.len().saturating_sub(LINES_BEFORE))
    }

    fn times(&self, noun: &str) -> String {
        let times =
            match (self.first().map(|at| at.to_string()), self.last().map(|at| at.to_string())) {
                (Some(first), Some(last)) if first != last => format!(", from {first} to {last}"),
                (_, last) => last.map_or(String::new(), |last| format!(", at {last}")),
            };
        count(self.total(|line| line.count), noun) + &times
    }

    fn at_bridge(&self) -> String {
        self.said().bridge.map_or(String::new(), |bridge| format!(" at bridge {}", bridge.short()))
    }

    /// `3 lines, from 412 s after boot to 980 s after boot`
    pub fn summary(&self) -> String {
        self.times("line") + &self.at_bridge()
    }

    /// `Bus stuck (3 lines, from 412 s after boot to 980 s after boot)`
    pub fn summary_with(&self, group: &str) -> String {
        match self
            .group(group)
            .map(|words| words.trim_end_matches(':'))
            .filter(|words| !words.is_empty())
        {
            Some(reason) => format!("{reason}{} ({})", self.at_bridge(), self.times("line")),
            None => self.times("time") + &self.at_bridge(),
        }
    }
}
