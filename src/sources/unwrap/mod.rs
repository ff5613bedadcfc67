//! Takes off a text whatever its lines are wrapped in, layer by layer, so that every source sees
//! them as their program printed them. A layer that is in doubt comes off only where that
//! uncovers a line which a source knows.

mod folded;
mod grep;
mod labels;
mod quotes;
mod terminal;

use super::pasted_files::with_paths;
use super::recognise::source_of_line;
use super::timed_lines::{keeps_time, unwrapped};
use crate::input::characters::unescaped;
use crate::input::html::without_markup;
use crate::input::paste::{self, FENCE};
use crate::values::{Result, group_by};

/// As in a grep of a pdsh run's output, which was itself a grep of srun's.
const MOST_LAYERS: usize = 4;

/// One trimmed line for each of the text's own, and no empty one.
fn clean(text: &str) -> String {
    let (mut cleaned, mut printed) = (String::with_capacity(text.len()), Vec::new());
    // The first process that printed a command's output, and whether another did too.
    let (mut first, mut is_mixed) = (None::<String>, false);
    paste::each_line(text, keeps_time, |process, line| {
        cleaned.extend([line, "\n"]);
        let is_new = !process.is_empty() && !is_mixed && first.as_deref() != Some(process);
        if is_new && source_of_line(line).is_some_and(|source| source.log.is_none()) {
            is_mixed = first.replace(process.to_owned()).is_some();
        }
    });
    if is_mixed {
        // Processes print at the same time, and one's line must not end up in another's output.
        paste::each_line(text, keeps_time, |process, line| {
            printed.push((process.to_owned(), line.to_owned()));
        });
        cleaned.clear();
        for own in group_by(printed.iter(), |(process, _)| process.clone()) {
            cleaned.extend(own.iter().flat_map(|(_, line)| [line, "\n"]).chain([FENCE, "\n"]));
        }
    } else if !text.ends_with(['\n', '\r']) {
        // A text that stops in the middle of a line may have been cut there.
        cleaned.pop();
    }
    cleaned
}

/// A text as sources read it, with the host whose label stood before its lines.
pub fn prepare(text: &str) -> Result<(String, Option<String>)> {
    let (text, host) = without_layers(text)?;
    Ok((with_paths(quotes::with_quotations_apart(text)), host))
}

fn without_layers(text: &str) -> Result<(String, Option<String>)> {
    let text = without_markup(text);
    let text = unescaped(&text);
    let text = terminal::rejoined(&text);
    let text = folded::rejoined(&text);
    let (mut text, mut host) = (unwrapped(&text).into_owned(), None);
    for _ in 0..MOST_LAYERS {
        // grep's numbers go first, since `12:53:00.0` would pass for a time.
        text = clean(&grep::without_places(&text).unwrap_or(text));
        if let Some((inner, label)) = labels::without_labels(&text)? {
            (text, host) = (inner, host.or(label));
        } else if let Some(inner) = grep::without_places(&text) {
            text = inner;
        } else {
            return Ok((text, host));
        }
    }
    Ok((clean(&text), host))
}
