//! The hosts that a log really has. Processes write to one file in blocks that end within a line,
//! so a host's name may gain the end of another text, or lose its own start.

use super::lines::Message;
use crate::values::{Order, Result, limits};
use std::collections::{BTreeMap, BTreeSet};

/// A name that shares only some letters with its process's host is taken for that host if the host
/// has this many times its lines.
const RARE: usize = 8;

#[derive(Default)]
struct Name<'a> {
    lines: usize,
    /// Those in which it did not run into another message.
    own_lines: usize,
    processes: BTreeSet<&'a str>,
}

pub struct Hosts<'a> {
    /// The host behind each name. `None` for a remnant that fits several.
    by_name: BTreeMap<&'a str, Option<&'a str>>,
    real: Vec<&'a str>,
}

fn endings(name: &str) -> impl Iterator<Item = &str> {
    name.char_indices().skip(1).filter_map(|(at, _)| name.get(at..))
}

fn common_end<'a>(name: &'a str, other: &str) -> &'a str {
    let same = name.bytes().rev().zip(other.bytes().rev()).take_while(|(a, b)| a == b).count();
    name.get(name.len() - same..).unwrap_or_default()
}

#[derive(Default)]
struct Real<'a, 'n> {
    hosts: BTreeMap<&'a str, &'n Name<'a>>,
    /// Up to two hosts that have a process of this id. Containers number theirs alike.
    by_process: BTreeMap<&'a str, Vec<&'a str>>,
}

impl<'a, 'n> Real<'a, 'n> {
    /// The host whose whole name ends this one.
    fn lengthened(&self, name: &'a str, seen: &Name) -> Option<&'a str> {
        endings(name).find(|ending| {
            self.hosts.get(ending).is_some_and(|host| {
                let is_its_process = seen.processes.is_subset(&host.processes);
                seen.own_lines == 0
                    || seen.lines == 1 && (host.lines > 1 || is_its_process)
                    || is_its_process && 2 * seen.lines <= host.lines
            })
        })
    }

    /// The hosts of its processes, if this is a rare name that is made of parts of real ones.
    fn shortened(&self, name: &'a str, seen: &Name<'a>) -> Option<Vec<&'a str>> {
        let next = self.hosts.range(name..).next();
        let is_start = next.is_some_and(|(host, _)| host.starts_with(name));
        let mut hosts = BTreeSet::new();
        for process in &seen.processes {
            let owners = self.by_process.get(process)?;
            let fits = |owner: &&str| {
                let end = common_end(name, owner);
                let is_spliced = owners.len() == 1 && seen.lines <= 2 * seen.processes.len();
                self.hosts.get(owner).is_some_and(|host| host.lines >= RARE * seen.lines)
                    && (end == name || is_spliced && (is_start || !end.is_empty()))
            };
            hosts.extend(owners.iter().any(fits).then_some(owners)?);
        }
        Some(hosts.into_iter().collect())
    }

    fn add(&mut self, name: &'a str, seen: &'n Name<'a>) {
        self.hosts.insert(name, seen);
        for process in &seen.processes {
            let owners = self.by_process.entry(process).or_default();
            owners.extend((owners.len() < 2).then_some(name));
        }
    }
}

impl<'a> Hosts<'a> {
    pub fn of(messages: impl Iterator<Item = Message<'a>>) -> Result<Hosts<'a>> {
        let mut names = BTreeMap::<&str, Name>::new();
        for message in messages.filter(|message| !message.host.is_empty()) {
            let name = names.entry(message.host).or_default();
            name.lines += 1;
            name.own_lines += usize::from(!message.is_glued);
            name.processes.insert(message.process);
        }
        let mut commonest_first = Vec::from_iter(&names);
        commonest_first
            .order_by_key(|(name, seen)| (std::cmp::Reverse(seen.own_lines), name.len()));
        let (mut real, mut by_name) = (Real::default(), BTreeMap::new());
        for (&name, seen) in commonest_first {
            let host = match (real.lengthened(name, seen), real.shortened(name, seen).as_deref()) {
                (Some(host), _) | (None, Some(&[host])) => Some(host),
                (None, Some(_)) => None,
                (None, None) if seen.own_lines == 0 => None,
                (None, None) => {
                    real.add(name, seen);
                    Some(name)
                }
            };
            by_name.insert(name, host);
        }
        limits::HOSTS.check(real.hosts.len())?;
        Ok(Hosts { by_name, real: real.hosts.into_keys().collect() })
    }

    /// A message of no known host is a loose end, unless the log has one host or it is a warning.
    pub fn behind(&self, message: &Message) -> Option<&'a str> {
        let named = self.by_name.get(message.host).copied().flatten();
        named.or(match self.real[..] {
            [] => Some(""),
            [only] if message.host.is_empty() => Some(only),
            _ => message.is_warning.then_some(""),
        })
    }
}
