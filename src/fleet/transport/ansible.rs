//! Ansible's results: one as JSON, and many as the `ansible` command prints them.

use super::complaints::{Complaints, diagnose};
use super::headless::Headless;
use super::lines::{Lines, Printed};
use super::replies::{Ending, Replies, Reply};
use crate::fleet::Absence;
use crate::input::framing::split_ansible_heading;
use crate::snapshot::HEADER_MARK;
use crate::values::{Result, text};
use serde::Deserialize;
use serde_json::Value;

/// Ansible's whole message for a command that failed.
const NON_ZERO: &str = "non-zero return code";

#[derive(Default, Deserialize)]
#[serde(default)]
struct TaskResult {
    stdout: Option<String>,
    stderr: Option<String>,
    module_stderr: Option<String>,
    msg: Value,
    rc: Option<i64>,
    failed: Option<bool>,
    unreachable: bool,
    /// One for each item of a loop. Other modules put other things here.
    results: Value,
}

fn failure<'a>(status: Option<i64>, said: impl DoubleEndedIterator<Item = &'a str>) -> Ending {
    let said = said.map(|line| line.trim().trim_end_matches(NON_ZERO));
    let mut said: Vec<&str> = said.filter(|line| !line.is_empty()).rev().take(10).collect();
    said.reverse();
    let last = said.last().copied().unwrap_or("the task failed");
    if ["Timeout (", "expected time frame", "Timed out"].iter().any(|sign| last.contains(sign)) {
        return Ending::Failed(Absence::TimedOut, last.to_owned());
    }
    let exited = status.map(|status| format!("exited with exit code {status}"));
    said.extend(exited.as_deref());
    match diagnose("", &said) {
        // The host was reached, whatever its command's words and status suggest.
        Some(found) if found.reason != Absence::Unreachable => {
            Ending::Failed(found.reason, found.detail)
        }
        _ => Ending::Failed(Absence::Failed, last.to_owned()),
    }
}

impl TaskResult {
    fn ending(&self) -> Ending {
        let message = self.msg.as_str().unwrap_or_default();
        // A file of --tree does not say "failed".
        let has_failed = self.failed.unwrap_or(match self.rc {
            Some(status) => status != 0,
            None => false,
        });
        let errors = [&self.stderr, &self.module_stderr].into_iter().flatten();
        match (self.unreachable, has_failed) {
            (true, _) => Ending::Failed(Absence::Unreachable, message.to_owned()),
            (_, true) => failure(self.rc, errors.flat_map(|e| e.lines()).chain(message.lines())),
            _ => Ending::Succeeded,
        }
    }

    /// Ansible takes the last line's end off.
    fn printed(self) -> String {
        let items = self.results.as_array().into_iter().flatten();
        let of_items = items.filter_map(|item| item.get("stdout")?.as_str());
        let mut text = self.stdout.map(|text| text + "\n").unwrap_or_default();
        text.extend(of_items.flat_map(|text| [text, "\n"]));
        text
    }
}

/// Whatever follows the object is left alone. `has_failed` is what the text around it says.
pub fn result(host: String, json: &[u8], has_failed: Option<bool>) -> Reply {
    let hosts = vec![host];
    match TaskResult::deserialize(&mut serde_json::Deserializer::from_slice(json)) {
        Ok(mut result) => {
            result.failed = result.failed.or(has_failed);
            Reply { hosts, ending: result.ending(), text: result.printed() }
        }
        Err(error) => {
            let reason = if error.is_eof() { Absence::CutShort } else { Absence::Unreadable };
            let ending = Ending::Failed(reason, format!("Ansible's result is damaged: {error}"));
            Reply { hosts, text: String::new(), ending }
        }
    }
}

/// A file of `--tree`. There, only a message with no output shows that a task never ran.
pub fn saved_result(host: String, json: &str) -> Reply {
    let never_ran = json.contains("\"msg\":") && !json.contains("\"rc\":");
    let object = json.find('{').and_then(|start| json.get(start..)).unwrap_or(json);
    result(host, object.as_bytes(), never_ran.then_some(true))
}

/// `ansible -o` spells a line's end as JSON does, so in a snapshot only those between records count.
fn unfold_one_line(rest: &str) -> String {
    let printed = text::after(rest, "(stdout) ").unwrap_or_default();
    let printed = printed.rsplit_once(" (stderr) ").map_or(printed, |(own, _)| own);
    let unfold = |text: &str| text.replace("\\r", "").replace("\\n", "\n") + "\n";
    let Some(start) = printed.find(HEADER_MARK) else { return unfold(printed) };
    let (before, rest) = printed.split_at(start);
    let (records, end) = rest.split_once("}\\n{\"end\":").unwrap_or((rest, ""));
    let records = records.replace("}\\n{\"in\":", "}\n{\"in\":");
    match end {
        "" => unfold(before) + &records,
        _ => format!("{}{records}}}\n{{\"end\":{}", unfold(before), unfold(end)),
    }
}

/// One host's heading from its status on, and the lines below it.
struct Section {
    host: String,
    heading: String,
    below: Printed,
}

impl Section {
    fn into_reply(self) -> Reply {
        let Section { host, heading, below } = self;
        let mut reply = below.into_reply(vec![host.clone()]);
        let (status, rest) = heading.split_once(' ').unwrap_or((&heading, ""));
        let has_failed = status.starts_with("FAILED");
        if reply.ending != Ending::Untold {
            return reply;
        } else if let Some(start) = rest.strip_prefix("=> ") {
            return result(host, [start, &reply.text].concat().as_bytes(), Some(has_failed));
        } else if !rest.ends_with(">>") {
            reply.text = unfold_one_line(rest);
        }
        let exit_status = text::word_after(rest, "rc=").and_then(|number| number.parse().ok());
        reply.ending = match status {
            "UNREACHABLE!:" => Ending::Failed(Absence::Unreachable, rest.to_owned()),
            "SKIPPED" => Ending::Failed(Absence::Silent, "Ansible skipped it".to_owned()),
            _ if has_failed => {
                let said = reply.text.lines().chain(text::after(rest, "(stderr) "));
                failure(exit_status.filter(|&status| status > 0), said)
            }
            _ => Ending::Succeeded,
        };
        reply
    }
}

/// Ansible's own words between two results.
fn is_aside(line: &str) -> bool {
    let starts = ["[WARNING]: ", "[DEPRECATION WARNING]: ", "[ERROR]: ", "An exception occurred"];
    starts.iter().any(|start| line.starts_with(start))
}

pub fn read_ad_hoc<T: Send>(lines: &mut Lines, replies: &Replies<T>) -> Result<Complaints> {
    let (mut open, mut complaints) = (None::<Section>, Complaints::default());
    let mut headless = Headless::default();
    let sections = std::iter::from_fn(|| {
        while let Some(line) = lines.next_text() {
            if let Some((host, heading)) = split_ansible_heading(&line) {
                let (host, heading) = (host.to_owned(), heading.to_owned());
                if let Some(ended) =
                    open.replace(Section { host, heading, below: Printed::default() })
                {
                    return Some(ended);
                }
            } else if let Some(section) = open.as_mut().filter(|_| !is_aside(&line)) {
                headless.compare(&line);
                section.below.push_line(line.as_bytes());
            } else {
                if !is_aside(&line) {
                    headless.add(&line);
                }
                complaints.add_stray(&line);
            }
        }
        open.take()
    });
    replies.take(sections, Section::into_reply)?;
    if headless.is_output {
        complaints.add_headless_host();
    }
    lines.finish().map(|()| complaints)
}
