//! A log's line that is quoted inside a sentence.

use crate::signatures::{Signatures, Stream};
use crate::sources::recognise::source_of_line;
use crate::sources::timed_lines::starts_as_log;
use crate::sources::{kernel_log, nccl_log};
use crate::values::Address;

const LONGEST_SENTENCE: usize = 2000;
/// No log's own prefix has these words.
const PROSE: &str = "i we it is was see saw says said shows show showed get gets got has have had prints \
                     printed logs logged reports reported the this with and in of only keeps";

fn is_prose(text: &str) -> bool {
    let is_common = |word: &str| PROSE.split(' ').any(|own| own.eq_ignore_ascii_case(word));
    let words = || text.split_whitespace().map(|word| word.trim_end_matches([',', ':']));
    words().take(2).all(|word| word.chars().all(|c| c.is_alphabetic() || c == '\''))
        && words().any(is_common)
}

fn meaning(line: &str) -> usize {
    let is_logs = source_of_line(line).is_some_and(|source| source.log.is_some());
    let of_job = Signatures::BUILT_IN.telling_hits(Stream::Job, line).len();
    usize::from(is_logs) + kernel_log::meaning(line).0 + of_job
}

/// Each way to take a part of a line for a quotation: what stands before it, itself, and the rest.
fn quotations(line: &str) -> impl Iterator<Item = (&str, &str, &str)> {
    let in_marks = ['`', '"', '\''].into_iter().filter_map(move |mark| {
        let opens =
            |&(at, _): &(usize, &str)| line.get(..at).is_some_and(|own| own.ends_with([' ', '(']));
        let (before, rest) = line.split_at(line.match_indices(mark).find(opens)?.0);
        let rest = rest.get(1..)?;
        // A message may hold an apostrophe, and cleaning has taken a backtick off the line's end.
        let closes = |&(at, _): &(usize, &str)| {
            rest.get(at + 1..)
                .is_some_and(|own| !own.starts_with(|c: char| c.is_alphanumeric() || c == mark))
        };
        let end = rest.match_indices(mark).find(closes).map_or(rest.len(), |(at, _)| at);
        Some((before, rest.get(..end)?, rest.get(end + 1..).unwrap_or_default()))
    });
    // Without marks, a kernel's line shows by its time, or by a driver and an address.
    let unmarked = line.match_indices(' ').filter_map(move |(at, _)| {
        let (before, rest) = (line.get(..at)?, line.get(at + 1..)?);
        let address =
            rest.split(' ').nth(1).and_then(|word| Address::parse(word.trim_end_matches(':')));
        (starts_as_log(rest) || address.is_some()).then_some((before, rest, ""))
    });
    in_marks.chain(unmarked.take(1))
}

fn quoted_in(line: &str) -> Option<(&str, &str, &str)> {
    if !line.starts_with(char::is_alphabetic)
        || line.len() > LONGEST_SENTENCE
        || starts_as_log(line)
    {
        return None;
    }
    quotations(line).find(|(before, own, _)| {
        is_prose(before)
            && !nccl_log::has_level(before)
            && meaning(before) == 0
            && meaning(own) >= meaning(line).max(1)
    })
}

/// A cleaned text in which each such line stands alone.
pub fn with_quotations_apart(text: String) -> String {
    const LONGEST_TICKET: usize = 256 << 10;
    if text.len() > LONGEST_TICKET || !text.lines().any(|line| quoted_in(line).is_some()) {
        return text;
    }
    let mut whole = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let mut rest = line;
        while let Some((before, own, after)) = quoted_in(rest.trim_end()) {
            whole.extend([before.trim(), "\n", own.trim(), "\n"]);
            rest = after.trim_start_matches(|c: char| !c.is_alphabetic());
        }
        let is_whole = rest.len() == line.len();
        whole.extend([rest, if is_whole || rest.is_empty() { "" } else { "\n" }]);
    }
    whole
}
