//! The file names and line numbers of grep and `cat -n`.

use crate::input::paste::{without_styles, without_time_stamp};
use crate::input::prefixes::{Label, Place, split_label, split_process};
use crate::sources::recognise::{is_overheard, known_command, starts_output};
use crate::sources::timed_lines::keeps_time;
use crate::values::text::pasted_lines;
use std::borrow::Cow;

/// grep puts this between two groups of context.
const BETWEEN_GROUPS: &str = "--";

fn is_known(line: &str) -> bool {
    let line = without_time_stamp(line.trim_start(), keeps_time).trim_start();
    starts_output(line) || known_command(line).is_some() || is_overheard(line)
}

/// The place before a line, if a source knows the line only without it.
fn proven_place(line: &str) -> Option<(Place<'_>, &str)> {
    let mut guesses = Place::guesses(line).peekable();
    guesses.peek()?;
    // A host's name may hold dashes and numbers too.
    if let Some((Label::Host(name) | Label::Service(name), _)) = split_label(line)
        && !name.contains(':')
    {
        return None;
    }
    // A syslog's line is known whatever stands before it, but its time is not.
    let is_timed = keeps_time(line);
    // A job's complaint is known whatever stands before it too, but no program numbers it as `cat -n` does.
    let is_numbered = line.trim_start_matches(char::is_numeric).starts_with('\t');
    // A path before `$` passes for a prompt, but no shell's has a colon there.
    let is_whole = !is_timed && !is_numbered && !line.contains(":$ ") && is_known(line);
    if (is_timed && without_time_stamp(line, |_| false) != line) || is_whole {
        return None;
    }
    guesses.find(|(_, rest)| {
        let inner = split_process(rest).map(|(_, inner)| inner);
        let inner = inner.or_else(|| split_label(rest).map(|(_, inner)| inner));
        is_known(rest) || inner.is_some_and(is_known)
    })
}

/// `None` if no line has one. One proven place shows the form of those above and below it.
pub fn without_places(text: &str) -> Option<String> {
    let styled = || text.split(['\n', '\r']).map(without_styles);
    styled().find(|line| pasted_lines(line).any(|line| proven_place(line).is_some()))?;
    let plain: Vec<Cow<str>> = styled().collect();
    let (mut kept, mut settled, mut open) = (Vec::<&str>::new(), 0, None::<Place>);
    for line in plain.iter().flat_map(|line| pasted_lines(line)) {
        if line == BETWEEN_GROUPS {
            continue;
        }
        let next = open.and_then(|place| place.neighbour(line, true));
        let found = next.or_else(|| proven_place(line));
        open = found.map(|(place, _)| place);
        let Some((mut place, rest)) = found else {
            kept.push(line);
            continue;
        };
        for above in kept.iter_mut().skip(settled).rev() {
            let Some((earlier, own)) = place.neighbour(above, false) else { break };
            (place, *above) = (earlier, own);
        }
        // NCCL's `host:pid:thread` has the shape of a place.
        kept.push(if line.contains(" NCCL ") { line } else { rest });
        settled = kept.len();
    }
    kept.extend(text.ends_with(['\n', '\r']).then_some(""));
    Some(kept.join("\n"))
}
