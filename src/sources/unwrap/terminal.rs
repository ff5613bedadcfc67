//! Joins the lines that a terminal has cut at its last column, often in the middle of a word.

use crate::sources::recognise::{known_command, starts_output};
use crate::sources::timed_lines::starts_as_log;
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

const WIDTHS: RangeInclusive<usize> = 60..=300;
const USUAL_WIDTHS: [usize; 4] = [80, 100, 120, 132];
/// A fabric's dump has tens of thousands of equally long lines, and these tell as much as all.
const MOST_TRIED_LINES: usize = 1000;

/// Without its line end and mail's quoting, but with its spaces.
fn on_screen(line: &str) -> &str {
    let mut line = line.strip_suffix('\r').unwrap_or(line);
    while let Some(rest) = line.strip_prefix("> ") {
        line = rest;
    }
    line
}

fn columns(line: &str) -> usize {
    line.chars().fold(0, |column, c| if c == '\t' { column / 8 * 8 + 8 } else { column + 1 })
}

/// Whether a line may be the rest of the one above it.
fn is_tail(line: &str, width: usize) -> bool {
    let is_table_row = line.starts_with("  ") && columns(line) == width;
    !line.trim().is_empty()
        && columns(line) <= width
        && !is_table_row
        && !line.starts_with(['\t', '`'])
        && !line.starts_with("$ ")
        && !starts_as_log(line)
        && !starts_output(line.trim())
        && known_command(line).is_none()
}

fn open_brackets(text: &str) -> isize {
    text.matches(['(', '[']).count() as isize - text.matches([')', ']']).count() as isize
}

/// Tables and like lines are equally long too, so a width counts only with proof. `full` holds
/// each line of that width, with the one below it.
fn is_proven(width: usize, full: &[(&str, &str)]) -> bool {
    let (mut in_logs, mut in_words) = (BTreeSet::new(), BTreeSet::new());
    for &(head, tail) in full.iter().filter(|(_, tail)| is_tail(tail, width)) {
        let is_known = |gap: &str| starts_output([head, gap, tail].concat().trim());
        let closes = open_brackets(head) > 0 && open_brackets(head) + open_brackets(tail) == 0;
        let is_mended = match starts_output(head.trim()) {
            true => closes,
            false => is_known("") && !is_known(" "),
        };
        if is_mended {
            return true;
        } else if starts_as_log(head) && !tail.starts_with(char::is_uppercase) {
            in_logs.insert(head.rsplit(' ').next());
        } else if head.starts_with([' ', '\t']) && !tail.starts_with([' ', '#', '-', '=', '+', '|'])
        {
            in_words.insert(tail);
        }
    }
    let distinct = BTreeSet::from_iter(full.iter().map(|(head, _)| head)).len();
    in_logs.len() > usize::from(!USUAL_WIDTHS.contains(&width))
        || (in_words.len() >= 3 && in_words.len() * 3 >= distinct)
}

/// No output is wider than its terminal, though the prose around it may be.
fn width_of(text: &str) -> Option<usize> {
    let mut by_width = BTreeMap::<usize, Vec<(&str, &str)>>::new();
    let mut lines = text.split('\n').map(on_screen).peekable();
    while let Some(line) = lines.find(|line| line.len() >= 40) {
        let below = lines.peek().copied().unwrap_or_default();
        by_width.entry(columns(line)).or_default().push((line, below));
    }
    for (&width, full) in by_width.range(WIDTHS.start()..).rev() {
        if WIDTHS.contains(&width) && is_proven(width, full.get(..MOST_TRIED_LINES).unwrap_or(full))
        {
            return Some(width);
        } else if full.iter().any(|(line, _)| starts_as_log(line) || starts_output(line.trim())) {
            break;
        }
    }
    None
}

pub fn rejoined(text: &str) -> Cow<'_, str> {
    let Some(width) = width_of(text) else { return text.into() };
    let (mut whole, mut is_full) = (String::with_capacity(text.len()), false);
    for line in text.split('\n').map(on_screen) {
        if is_full && is_tail(line, width) {
            whole.pop();
        }
        whole.extend([line, "\n"]);
        is_full = columns(line) == width;
    }
    whole.pop();
    whole.into()
}
