//! Joins the lines of a job's log that a mailer has folded at a space.

use crate::input::command::split_prompt;
use crate::signatures::{Signatures, Stream};
use crate::sources::nccl_log::{has_level, host_before};
use crate::sources::recognise::{known_command, source_of_line, starts_output};
use crate::sources::timed_lines::starts_as_log;
use std::borrow::Cow;

const LONGEST_MAIL: usize = 256 << 10;
/// Mailers fold between these columns.
const NARROWEST: usize = 68;
const WIDEST: usize = 80;
const MOST_PARTS: usize = 12;

fn is_jobs(line: &str) -> bool {
    let log = source_of_line(line).and_then(|source| source.log.as_ref());
    log.is_some_and(|log| !log.keeps_times)
        || !Signatures::BUILT_IN.telling_hits(Stream::Job, line).is_empty()
}

/// Without mail's quoting, but with its indentation.
fn unquoted(line: &str) -> &str {
    let inside = line.trim_start_matches(['>', ' ']);
    if line.starts_with('>') { inside } else { line }.trim_end()
}

/// Whether the first word of `next` did not fit on `line`, and starts nothing by itself.
fn goes_on(line: &str, next: &str) -> bool {
    let tail = unquoted(next);
    let word = tail.split(' ').next().unwrap_or_default();
    let width = line.trim_end().len();
    // The break may fall between a host's prefix and its message.
    let is_only_prefix = !host_before(unquoted(line)).is_empty() && !has_level(line);
    (1..=WIDEST).contains(&width)
        && width + 1 + word.len() > NARROWEST
        && !word.is_empty()
        && !tail.starts_with(['#', '$', '`', '\t'])
        && (host_before(tail).is_empty() || !word.contains(|c: char| c.is_ascii_digit()))
        && !starts_as_log(tail)
        && split_prompt(tail).is_none()
        && known_command(tail).is_none()
        && (is_only_prefix || !(starts_output(tail) || is_jobs(tail)))
}

pub fn rejoined(text: &str) -> Cow<'_, str> {
    // One long line shows that nothing was folded.
    let is_long = |line: &str| {
        line.len() > WIDEST
            && line.trim_end().get(..WIDEST).is_some_and(|start| start.contains(' '))
            && is_jobs(line)
    };
    if text.len() > LONGEST_MAIL || text.lines().any(is_long) {
        return text.into();
    }
    let (lines, mut whole, mut at) = (Vec::from_iter(text.split('\n')), Vec::new(), 0);
    while let Some(rest @ [line, ..]) = lines.get(at..) {
        let head = unquoted(line);
        let may_start = !head.starts_with([' ', '\t']) && !starts_as_log(head);
        let pairs = rest.windows(2).take(if may_start { MOST_PARTS } else { 0 });
        let parts =
            1 + pairs.take_while(|two| matches!(two, [one, next] if goes_on(one, next))).count();
        let joined = Vec::from_iter(rest.iter().take(parts).map(|part| unquoted(part))).join(" ");
        let is_folded = parts > 1 && is_jobs(&joined) && (is_jobs(head) || !starts_output(head));
        whole.push(if is_folded { joined } else { (*line).to_owned() });
        at += if is_folded { parts } else { 1 };
    }
    whole.join("\n").into()
}
