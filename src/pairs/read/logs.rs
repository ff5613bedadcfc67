//! The logs of nccl-tests, perftest and the other benchmarks. Only nccl-tests names its hosts, so
//! the others' pairs come from a command line, the addresses that the two sides print, or the name.

use super::{complaint::complaint, names};
use crate::bench::{self, TestKind};
use crate::pairs::Test;
use crate::pairs::results::{End, Outcome, Results, Run};
use crate::values::Order;
use crate::values::text::{after, count, pasted_lines, word_after};
use std::collections::{BTreeSet, HashMap};

const NO_PAIR: &str = "nothing says which two hosts ran it; name the file CLIENT_SERVER.log";

/// One run, until all files are read and its pair and its test can be told.
#[derive(Default)]
struct Entry {
    source: String,
    test: Test,
    gbps: Option<f64>,
    error: Option<String>,
    has_failed: bool,
    /// It may lack its largest messages.
    is_unfinished: bool,
    is_garbled: bool,
    is_server: bool,
    /// The host that printed it, and the other one.
    hosts: [Option<String>; 2],
    named: Vec<String>,
    device: Option<String>,
    gpu: Option<u32>,
    /// The local and the remote LID or GID.
    addresses: [Option<String>; 2],
}

#[derive(Default)]
pub struct Logs {
    entries: Vec<Entry>,
    /// Files that are named after a pair, and hold no run.
    silent: Vec<Entry>,
}

pub fn holds_runs(text: &str) -> bool {
    let signs = ["BW Test", "#bytes", " nGpus ", "Collective test starting", "BW_average", "# OSU"];
    signs.iter().any(|sign| text.contains(sign))
        || (text.contains("busbw") && text.contains("algbw") && text.contains("#  "))
}

/// Cuts before each command, each server's greeting, and each further title.
fn sections(text: &str) -> Vec<Vec<&str>> {
    let (mut sections, mut open, mut has_title) = (Vec::new(), Vec::new(), false);
    for line in pasted_lines(text) {
        let is_title = line.ends_with("BW Test");
        let starts =
            is_title || line.contains("Waiting for client") || names::in_command(line).is_some();
        if starts && has_title {
            sections.push(std::mem::take(&mut open));
            has_title = false;
        }
        has_title |= is_title;
        open.push(line);
    }
    sections.push(open);
    sections
}

fn address(lines: &[&str], start: &str) -> Option<String> {
    let at = lines.iter().position(|line| line.starts_with(start))?;
    let gid = lines.get(at + 1).and_then(|line| after(line, "GID:"));
    let lid = || word_after(lines.get(at)?, "LID").filter(|lid| *lid != "0000");
    gid.or_else(lid).map(|address| address.trim().to_owned())
}

impl Entry {
    fn new(source: &str, run: &bench::Run) -> Entry {
        let layout = run.collective.and_then(|collective| collective.layout);
        let test = Test {
            program: if run.test == "table" { String::new() } else { run.test.clone() },
            gpus: layout.map(|layout| layout.sharing),
            bytes: run.largest().and_then(|point| point.bytes),
            streams: run.streams.and_then(|it| it.try_into().ok()).filter(|&streams| streams > 1),
            is_bidirectional: run.is_bidirectional,
            uses_gpu_memory: run.gpu.is_some(),
            lacks_unit: false,
        };
        Entry {
            source: source.to_owned(),
            test,
            gbps: run.best().map(|best| best.gbps),
            error: run.failure.as_ref().and_then(|failure| failure.error.clone()),
            has_failed: run.is_aborted || run.failure.is_some(),
            is_unfinished: run.collective.is_some_and(|it| !it.has_ended || it.unread_rows > 0),
            is_garbled: run.collective.is_some_and(|it| it.unread_rows > 0),
            hosts: [0, 1].map(|at| run.hosts.get(at).filter(|_| run.hosts.len() == 2).cloned()),
            device: run.device.clone(),
            gpu: run.gpu.and_then(|gpu| gpu.number.try_into().ok()),
            ..Entry::default()
        }
    }

    fn own_host(&self) -> Option<&String> {
        self.hosts[0].as_ref().or(self.named.first().filter(|_| self.named.len() == 1))
    }

    fn is_whole(&self) -> bool {
        self.gbps.is_some() && !self.has_failed && !self.is_unfinished
    }
}

/// Each test of a whole run with the number of those, the most first.
fn known_tests(entries: &[Entry]) -> Vec<Test> {
    let tests = |is_wanted: fn(&Entry) -> bool| {
        let wanted = entries.iter().filter(|entry| is_wanted(entry));
        crate::values::group_by(wanted.map(|entry| &entry.test), |&test| test)
    };
    let (mut whole, mut others) = (tests(Entry::is_whole), tests(|entry| entry.gbps.is_some()));
    whole.order_by_key(|same| std::cmp::Reverse(same.len()));
    // Where no log has its closing lines, the longest ones are taken to be whole.
    others.order_by_key(|same| std::cmp::Reverse(same[0].bytes));
    whole.iter().chain(&others).map(|same| same[0].clone()).collect()
}

/// The test of which a failed or cut run was part, as far as it shows.
fn test_of<'t>(entry: &'t Entry, known: &'t [Test]) -> &'t Test {
    let own = &entry.test;
    let fits = |test: &&Test| {
        (["", "nccl-tests"].contains(&own.program.as_str()) || own.program == test.program)
            && own.gpus.is_none_or(|gpus| test.gpus == Some(gpus))
            && (own.program.is_empty() || own.is_bidirectional == test.is_bidirectional)
    };
    known.iter().find(fits).filter(|_| !entry.is_whole()).unwrap_or(own)
}

type Owners<'e> = HashMap<&'e str, BTreeSet<(&'e str, Option<&'e str>)>>;

/// The ends of a run with its client first, and whether only the file's name gives that order.
fn ends(entry: &Entry, owners: &Owners) -> Option<([End; 2], bool)> {
    let device = entry.device.as_deref();
    // Rails that are subnets of their own repeat the same LIDs.
    let by_address = || {
        let all = owners.get(entry.addresses[1].as_deref()?)?;
        let mut fitting = all.iter().filter(|owner| all.len() == 1 || owner.1 == device);
        fitting.next().filter(|_| fitting.next().is_none())
    };
    let [own, other] = match (entry.own_host(), by_address(), &entry.hosts[1], &entry.named[..]) {
        (Some(own), Some(&(host, far)), ..) => [End::new(own, device), End::new(host, far)],
        (Some(own), _, Some(other), _) => [own, other].map(|host| End::new(host, device)),
        (_, _, Some(server), [a, b]) if server == a || server == b => {
            [if server == a { b } else { a }, server].map(|host| End::new(host, device))
        }
        (.., [a, b]) => return Some(([a, b].map(|host| End::new(host, device)), true)),
        _ => return None,
    };
    Some((if entry.is_server { [other, own] } else { [own, other] }, false))
}

impl Logs {
    /// `label` is the host that printed the text, where a parallel shell says so.
    pub fn read(&mut self, name: &str, label: Option<&str>, text: &str, results: &mut Results) {
        let named = || if label.is_some() { Vec::new() } else { names::in_path(name) };
        for lines in sections(text) {
            let text = lines.join("\n");
            let mut runs = bench::parse(&text).unwrap_or_default();
            let command = lines.iter().rev().find_map(|line| names::in_command(line));
            // A command after the last result, such as the next prompt, is no run.
            if runs.is_empty() && (holds_runs(&text) || complaint(&text).is_some()) {
                runs.push(bench::Run::default());
            }
            for run in &runs {
                let hosts = run.hosts.len();
                if run.kind != TestKind::Bandwidth {
                    results.not_read(name, "it measures no bandwidth");
                    continue;
                } else if hosts > 2 || (hosts == 1 && !run.points.is_empty()) {
                    results.not_read(
                        name,
                        format!("it ran on {}, not on a pair", count(hosts, "host")),
                    );
                    continue;
                }
                let named = if hosts == 2 { Vec::new() } else { named() };
                let mut entry = Entry { named, ..Entry::new(name, run) };
                if run.collective.is_none() {
                    let (own, server) = command.unwrap_or_default();
                    entry.hosts = [label.or(own), server].map(|host| host.map(String::from));
                    entry.is_server = server.is_none() && text.contains("Waiting for client");
                    entry.addresses =
                        ["local address", "remote address"].map(|it| address(&lines, it));
                    entry.device = entry.device.or(names::device_in(name).map(String::from));
                }
                if entry.gbps.is_none() && entry.error.is_none() {
                    entry.error = complaint(&text).map(String::from);
                    // perftest prints its row last, so without an error the text may just be cut.
                    entry.is_garbled |= run.collective.is_none() && entry.error.is_none();
                }
                self.entries.push(entry);
            }
        }
    }

    /// A run that never started leaves an empty file, or one with the launcher's error.
    pub fn read_without_runs(&mut self, name: &str, text: &str) -> bool {
        let (named, error) = (names::in_path(name), complaint(text).map(String::from));
        let is_run = named.len() == 2 && text.len() < 1 << 16;
        if is_run {
            let is_garbled = error.is_none() && !text.trim().is_empty();
            let (source, device) = (name.to_owned(), names::device_in(name).map(String::from));
            self.silent.push(Entry {
                source,
                named,
                device,
                error,
                is_garbled,
                ..Entry::default()
            });
        }
        is_run
    }

    pub fn finish(self, results: &mut Results) {
        let known = known_tests(&self.entries);
        let mut owners = Owners::new();
        for entry in &self.entries {
            if let Some((address, host)) = entry.addresses[0].as_deref().zip(entry.own_host()) {
                owners.entry(address).or_default().insert((host, entry.device.as_deref()));
            }
        }
        let devices = BTreeSet::from_iter(self.entries.iter().filter_map(|it| it.device.as_ref()));
        let only_device = devices.first().filter(|_| devices.len() == 1).map(|&it| it.clone());
        for entry in &self.entries {
            add(entry, ends(entry, &owners), only_device.as_ref(), &known, results);
        }
        // An empty file beside a result is only its standard error.
        let answered: BTreeSet<_> = self.entries.iter().map(|entry| stem(&entry.source)).collect();
        let hosts: BTreeSet<String> = results.hosts().into_iter().map(String::from).collect();
        for entry in self.silent.iter().filter(|entry| !answered.contains(stem(&entry.source))) {
            let is_of_these = entry.named.iter().any(|host| hosts.contains(host));
            match ends(entry, &owners).filter(|_| is_of_these) {
                None if self.entries.is_empty() => {}
                None => results.not_read(&entry.source, "it holds no result"),
                found => add(entry, found, only_device.as_ref(), &known, results),
            }
        }
    }
}

fn stem(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

fn add(
    entry: &Entry,
    found: Option<([End; 2], bool)>,
    only_device: Option<&String>,
    known: &[Test],
    results: &mut Results,
) {
    let Some((pair, is_order_assumed)) = found else {
        return results.not_read(&entry.source, NO_PAIR);
    };
    let test = test_of(entry, known);
    let outcome = match entry.gbps {
        _ if entry.has_failed => Outcome::Failed,
        Some(gbps) if entry.test.bytes == test.bytes && !entry.is_garbled => Outcome::of(gbps),
        None if !entry.is_garbled => Outcome::Failed,
        _ => Outcome::Unread,
    };
    let is_directed = test.gpus.is_none() && !test.is_collective() && !test.is_bidirectional;
    let device = |end: &End| end.device.clone().or(only_device.filter(|_| is_directed).cloned());
    let mut ends = pair.each_ref().map(|end| results.end(&end.host, device(end).as_deref()));
    let own = &mut results.ends[ends[usize::from(entry.is_server)]];
    own.gpu = own.gpu.or(entry.gpu);
    if outcome == Outcome::Unread {
        results.not_read(&entry.source, "it is cut or garbled");
    } else if let Some(error) = &entry.error {
        results.add_error(ends, error);
    }
    if test.program == "ib_read_bw" {
        ends.reverse();
    }
    results.is_direction_assumed |= is_order_assumed && is_directed;
    let series = results.series_of(test);
    results.add(series, Run { ends, is_directed, outcome });
}
