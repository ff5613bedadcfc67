//! The output of `srun --label` and of `kubectl logs --prefix`. Their labels are a task's number or
//! a pod's name, so a host is named after what it printed wherever that tells.

use super::complaints::Complaints;
use super::lines::{Lines, Printed, as_text};
use super::replies::{Ending, Replies, Reply};
use crate::fleet::Absence;
use crate::input::prefixes::parse_task;
use crate::input::prefixes::split_pod;
use crate::snapshot::{self, HEADER_MARK};
use crate::sources::starts_output;
use crate::values::hostlist::{self, is_host_name};
use crate::values::{Result, limits, text};
use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};

/// slurmstepd cuts a longer line into pieces of this size, and srun labels each.
const SLURM_PIECE_BYTES: usize = 1024;
const NO_HEADER: &str = "its log starts within a snapshot; give kubectl logs --tail=-1";

fn system_entry<'a>(printed: &'a str, key: &str) -> Option<&'a str> {
    let record = format!("{{\"in\":\"system\",\"key\":\"{key}\",\"text\":\"");
    text::after(printed, &record)?.split('"').next()
}

/// From a snapshot, or from the line of `uname -a`.
fn own_name(printed: &str) -> Option<&str> {
    let in_uname = || {
        printed.lines().find_map(|line| {
            let mut words = line.strip_prefix("Linux ")?.split(' ');
            words.next().filter(|_| words.nth(1).is_some_and(|build| build.starts_with('#')))
        })
    };
    system_entry(printed, "hostname").or_else(in_uname).filter(|name| is_host_name(name))
}

/// The same for two readings of one node, unless its hardware's state changed between them.
fn fingerprint(printed: &str) -> u64 {
    let is_fleeting = |line: &&str| {
        line.starts_with("{\"in\":\"system\"")
            || line.contains("counters")
            || line.contains("/usage/")
    };
    let mut hasher = DefaultHasher::new();
    system_entry(printed, "boot_id").hash(&mut hasher);
    printed.lines().filter(|line| !is_fleeting(line)).for_each(|line| line.hash(&mut hasher));
    hasher.finish()
}

/// The names given so far, each with its host's fingerprint.
#[derive(Default)]
struct Names(HashMap<String, u64>);

impl Names {
    /// Two tasks on one node are one host, so the second gets no name. Two nodes that call
    /// themselves the same stay apart, and so do two readings that differ.
    /// `node` is what the transport calls it.
    fn give(&mut self, label: &str, node: Option<&str>, printed: Printed) -> (String, Reply) {
        let mut reply = printed.into_reply(Vec::new());
        let own = fingerprint(&reply.text);
        let name = own_name(&reply.text).or(node).unwrap_or(label);
        let name = match self.0.get(name) {
            Some(&earlier) if earlier == own => return (name.to_owned(), Reply::default()),
            Some(_) if name != label => format!("{name}-{label}"),
            _ => name.to_owned(),
        };
        self.0.insert(name.clone(), own);
        reply.hosts.push(name.clone());
        (name, reply)
    }
}

fn is_end_record(line: &[u8]) -> bool {
    line.starts_with(b"{\"end\"") && snapshot::announced_entries(&as_text(line)).is_some()
}

/// A task's number, after that of its component in a heterogeneous job.
type Rank = (Option<u32>, u32);

fn split_rank(line: &[u8]) -> Option<(Rank, &[u8])> {
    let (label, rest) = line.split_at_checked(line.iter().position(|&byte| byte == b':')?)?;
    let rank = parse_task(str::from_utf8(label).ok()?)?;
    let own = rest.strip_prefix(b": ").or(rest.strip_prefix(b":").filter(|own| own.is_empty()))?;
    limits::HOSTS.check(rank.1).ok().map(|()| (rank, own))
}

fn task_name(rank: Rank) -> String {
    match rank {
        (Some(component), rank) => format!("task-P{component}-{rank}"),
        (None, rank) => format!("task-{rank}"),
    }
}

#[derive(Default)]
struct Task {
    printed: Printed,
    /// Its host, once its snapshot is whole. What it prints from then on is added to that.
    finished_as: Option<String>,
    /// Its node, and how it ended, as srun has told.
    failure: Option<(String, String)>,
}

#[derive(Default)]
struct Step {
    tasks: BTreeMap<Rank, Task>,
    has_later_evidence: bool,
    names: Names,
    /// What srun said of whole nodes.
    nodes: Vec<(String, String)>,
    unexplained: Option<String>,
    complaints: Complaints,
}

impl Step {
    /// Takes `n2: task 1: Exited with exit code 3`, or `Node failure on n2` and its likes.
    fn add_error(&mut self, error: &str) {
        let about_tasks = error.split_once(": task").and_then(|(nodes, rest)| {
            let (ranks, words) = rest.trim_start_matches(['s', ' ']).split_once(": ")?;
            Some((
                hostlist::expand(nodes).ok()?,
                hostlist::expand(&format!("[{ranks}]")).ok()?,
                words,
            ))
        });
        let about_node = ["Node failure on ", " failed on node "]
            .into_iter()
            .find_map(|marker| text::word_after(error, marker))
            .and_then(|nodes| hostlist::expand(nodes.trim_end_matches(':')).ok());
        if let Some((nodes, ranks, words)) = about_tasks {
            let words = match words.strip_prefix("Exited") {
                Some(status) => format!("exited{status}"),
                None => format!("killed by signal: {words}"),
            };
            for (rank, node) in ranks.iter().zip(nodes.iter().cycle()) {
                let failure = Some((node.clone(), words.clone()));
                rank.parse()
                    .ok()
                    .inspect(|&rank| self.tasks.entry((None, rank)).or_default().failure = failure);
            }
        } else if let Some(nodes) = about_node {
            self.nodes
                .extend(nodes.into_iter().map(|node| (node, format!("could not start: {error}"))));
        } else {
            self.unexplained.get_or_insert_with(|| error.to_owned());
        }
    }

    fn add_line(&mut self, line: &[u8]) -> Option<Reply> {
        if let Some(error) = line.strip_prefix(b"srun: error: ") {
            self.add_error(&as_text(error));
            return None;
        }
        let Some((rank, own)) = split_rank(line) else {
            self.complaints.add_stray(&as_text(line));
            return None;
        };
        let task = self.tasks.entry(rank).or_default();
        if own.starts_with(HEADER_MARK.as_bytes()) {
            task.finished_as = None;
        }
        match own.len() {
            SLURM_PIECE_BYTES => task.printed.push(own),
            _ => task.printed.push_line(own),
        }
        if task.finished_as.is_some() {
            self.has_later_evidence = self.has_later_evidence || starts_output(&as_text(own));
            return None;
        }
        let whole = is_end_record(own).then(|| std::mem::take(&mut task.printed))?;
        let (name, reply) = self.names.give(&task_name(rank), None, whole);
        task.finished_as = Some(name);
        Some(reply)
    }

    fn check_size(&self) -> Result<()> {
        limits::HOSTS.check(self.tasks.len() + self.nodes.len())
    }

    /// A gap in the numbers is a task too. srun's errors do not say which component they are about.
    fn add_silent_tasks(&mut self) {
        let lasts = BTreeMap::from_iter(self.tasks.keys().copied());
        let is_heterogeneous = lasts.keys().any(Option::is_some);
        let numbered = lasts.into_iter().filter(|(part, _)| part.is_some() == is_heterogeneous);
        let ranks = numbered.flat_map(|(part, last)| (0..last).map(move |rank| (part, rank)));
        for rank in ranks.take(limits::HOSTS.most as usize + 1) {
            self.tasks.entry(rank).or_default();
        }
    }

    /// The tasks that gave no whole snapshot, and what the others printed after theirs.
    fn rest(mut self, complaints: &mut Complaints) -> Vec<Reply> {
        self.nodes.iter().for_each(|(node, words)| complaints.note(node, words));
        if self.nodes.is_empty() {
            self.add_silent_tasks();
        }
        let reply = |(rank, Task { printed, failure, finished_as })| {
            if let Some(host) = finished_as {
                return printed.into_reply(vec![host]);
            }
            let node = failure.as_ref().map(|(node, _)| node.as_str());
            let (_, reply) = self.names.give(&task_name(rank), node, printed);
            let told = reply.hosts.first().zip(failure.as_ref());
            told.inspect(|(host, (_, words))| complaints.note(host, words));
            reply
        };
        let is_open = |task: &Task| task.finished_as.is_none() || !task.printed.is_empty();
        self.tasks.into_iter().filter(|(_, task)| is_open(task)).map(reply).collect()
    }
}

pub fn read_ranks<T: Send>(lines: &mut Lines, replies: &Replies<T>) -> Result<Complaints> {
    let mut step = Step::default();
    let whole = std::iter::from_fn(|| {
        while step.check_size().is_ok() {
            if let Some(reply) = step.add_line(lines.next_bytes()?) {
                if step.has_later_evidence {
                    replies.expect_more();
                }
                return Some(reply);
            }
        }
        None
    });
    replies.take(whole, |reply| reply)?;
    step.check_size().and(lines.finish())?;
    if let Some(error) =
        step.unexplained.take().filter(|_| step.tasks.len() + step.nodes.len() == 0)
    {
        return Err(format!("srun ran nothing: {error}").into());
    }
    let mut complaints = std::mem::take(&mut step.complaints);
    replies.take(step.rest(&mut complaints).into_iter(), |reply| reply)?;
    Ok(complaints)
}

#[derive(Default)]
struct Pod {
    printed: Printed,
    has_header: bool,
    has_end: bool,
    /// What it has printed since its last snapshot, which goes with the next.
    between: Printed,
    finished_as: Option<String>,
}

#[derive(Default)]
struct Logs {
    pods: BTreeMap<String, Pod>,
    /// The pod of the last line.
    current: String,
    has_later_evidence: bool,
    names: Names,
    complaints: Complaints,
}

impl Logs {
    /// kubectl stops at an error, so one that names no pod is listed under kubectl's own name.
    fn add_error(&mut self, line: &str) {
        let quoted = text::after(line, "pod \"").and_then(|rest| rest.split('"').next());
        let in_address = || text::after(line, "/containerLogs/")?.split('/').nth(1);
        let pod = quoted.or_else(in_address).filter(|pod| is_host_name(pod));
        self.complaints.note(pod.unwrap_or("kubectl"), &format!("could not start: {line}"));
    }

    /// A pod may log a snapshot again and again, so its last is known only when its lines end.
    fn leave_current(&mut self) -> Option<Reply> {
        let pod = self.pods.get_mut(&self.current).filter(|pod| pod.has_header && pod.has_end)?;
        let (name, reply) = self.names.give(&self.current, None, std::mem::take(pod).printed);
        pod.finished_as = Some(name);
        Some(reply)
    }

    fn add_line(&mut self, line: &str) -> Option<Reply> {
        let Some((name, own)) = split_pod(line) else {
            if line.starts_with("Error from server") || line.starts_with("error: ") {
                self.add_error(line);
            }
            self.complaints.add_stray(line);
            return None;
        };
        let mut left = None;
        if name != self.current {
            left = self.leave_current();
            name.clone_into(&mut self.current);
            self.pods.entry(name.to_owned()).or_default();
        }
        // --timestamps puts one word before each line.
        let is_stamped = own.starts_with(|c: char| c.is_ascii_digit());
        let stamp_end = own.find("Z {\"").filter(|&at| is_stamped && at < 32);
        let own = stamp_end.and_then(|at| own.get(at + 2..)).unwrap_or(own);
        let pod = self.pods.get_mut(name)?;
        if own.starts_with(HEADER_MARK) {
            let printed = std::mem::take(&mut pod.between);
            *pod = Pod { printed, has_header: true, ..Pod::default() };
        }
        pod.printed.push_line(own.as_bytes());
        if is_end_record(own.as_bytes()) {
            (pod.has_end, pod.between) = (true, Printed::default());
        } else if !own.starts_with("{\"") {
            pod.between.push_line(own.as_bytes());
        }
        self.has_later_evidence =
            self.has_later_evidence || (pod.finished_as.is_some() && starts_output(own));
        left
    }
}

pub fn read_pods<T: Send>(lines: &mut Lines, replies: &Replies<T>) -> Result<Complaints> {
    let mut logs = Logs::default();
    let whole = std::iter::from_fn(|| {
        while limits::HOSTS.check(logs.pods.len()).is_ok() {
            if let Some(reply) = logs.add_line(&lines.next_text()?) {
                if logs.has_later_evidence {
                    replies.expect_more();
                }
                return Some(reply);
            }
        }
        None
    });
    replies.take(whole, |reply| reply)?;
    limits::HOSTS.check(logs.pods.len()).and(lines.finish())?;
    let Logs { pods, mut names, complaints, .. } = logs;
    let rest = pods.into_iter().filter(|(_, pod)| !pod.printed.is_empty()).map(|(name, pod)| {
        if let Some(host) = pod.finished_as {
            return pod.printed.into_reply(vec![host]);
        }
        let (_, mut reply) = names.give(&name, None, pod.printed);
        if pod.has_end && !pod.has_header {
            reply.text.clear();
            reply.ending = Ending::Failed(Absence::CutShort, NO_HEADER.to_owned());
        }
        reply
    });
    replies.take(rest, |reply| reply)?;
    Ok(complaints)
}
