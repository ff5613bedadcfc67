//! The only file that knows YAML. Scalars stay text, so `2.10`, `N` and `0x15b3` mean what was typed.
//! The build script compiles it too, so it imports nothing from this crate.

use granit_parser::{Event, Parser};
use std::collections::HashMap;

const MOST_DEPTH: usize = 32;
/// What aliases may add to a document, in bytes, so that a small file cannot grow huge.
const ALIAS_BUDGET: usize = 4 << 20;
const NODE_BYTES: usize = 64;

#[derive(Clone)]
pub struct Node {
    pub line: usize,
    pub content: Content,
    /// For a scalar over several lines, the number of words on each line after the first.
    later_lines: Vec<usize>,
}

#[derive(Clone)]
pub enum Content {
    Text(String),
    List(Vec<Node>),
    /// Keys and values in turn.
    Map(Vec<Node>),
}

impl Node {
    pub fn new(line: usize, content: Content) -> Node {
        Node { line, content, later_lines: Vec::new() }
    }

    /// The line of a word that has `words_left` words from itself to the scalar's end.
    #[allow(dead_code, reason = "the build script reports no errors in conditions")]
    pub fn line_of_word(&self, mut words_left: usize) -> usize {
        words_left = words_left.max(1);
        for (position, &words) in self.later_lines.iter().enumerate().rev() {
            if words_left <= words {
                return self.line + position + 1;
            }
            words_left -= words;
        }
        self.line
    }

    /// Its size in bytes and its depth.
    fn measure(&self) -> (usize, usize) {
        match &self.content {
            Content::Text(text) => (NODE_BYTES + text.len(), 0),
            Content::List(items) | Content::Map(items) => items
                .iter()
                .map(Node::measure)
                .fold((NODE_BYTES, 1), |all, item| (all.0 + item.0, all.1.max(item.1 + 1))),
        }
    }
}

fn is_hard_space(c: char) -> bool {
    c.is_whitespace() && !c.is_ascii() && !matches!(c, '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// A web page or a mail has made hard spaces of those that YAML needs, before a key or after it.
fn has_hard_layout(line: &str) -> bool {
    let rest = line.trim_start_matches(|c: char| c.is_whitespace() || c == '-');
    let after_key = rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    line.strip_suffix(rest).is_some_and(|margin| margin.contains(is_hard_space))
        || after_key.strip_prefix(':').is_some_and(|value| value.starts_with(is_hard_space))
}

/// The documents of a file, or the line and words of its first error.
pub fn parse(text: &str) -> Result<Vec<Node>, (usize, String)> {
    match text.lines().any(has_hard_layout) {
        true => parse_plain(&text.replace(is_hard_space, " ")),
        false => parse_plain(text),
    }
}

fn parse_plain(text: &str) -> Result<Vec<Node>, (usize, String)> {
    let (mut documents, mut open) = (Vec::new(), Vec::<(Node, usize)>::new());
    let (mut anchors, mut alias_bytes) = (HashMap::<usize, Node>::new(), 0);
    let lines: Vec<&str> = text.lines().collect();
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|error| {
            (error.marker().line(), format!("not valid YAML: {}", error.info()))
        })?;
        let line = span.start.line();
        let node = |content: Content| Node { line, content, later_lines: Vec::new() };
        let mut copy = |original: &Node, depth: usize| {
            let (bytes, own_depth) = original.measure();
            alias_bytes += bytes;
            match alias_bytes <= ALIAS_BUDGET && depth + own_depth <= MOST_DEPTH {
                true => Ok(original.clone()),
                false => Err((
                    line,
                    "YAML aliases expand past the limit of 4 MiB or 32 levels".to_owned(),
                )),
            }
        };
        let (finished, anchor) = match event {
            Event::Scalar { value, anchor_id, .. } => {
                let words_on = |number: usize| {
                    let whole = lines.get(number - 1).copied().unwrap_or_default();
                    let length =
                        if number == span.end.line() { span.end.col() } else { usize::MAX };
                    whole.chars().take(length).collect::<String>().split_whitespace().count()
                };
                let later_lines = (line + 1..=span.end.line()).map(words_on).collect();
                (Node { later_lines, ..node(Content::Text(value.into_owned())) }, anchor_id)
            }
            Event::Alias { anchor_id, .. } => {
                let original = anchors
                    .get(&anchor_id)
                    .ok_or((line, "this alias refers to itself".to_owned()))?;
                (copy(original, open.len())?, 0)
            }
            Event::SequenceStart { .. } | Event::MappingStart { .. }
                if open.len() == MOST_DEPTH =>
            {
                return Err((line, format!("past the limit of {MOST_DEPTH} levels of YAML")));
            }
            Event::SequenceStart { anchor_id, .. } => {
                open.push((node(Content::List(Vec::new())), anchor_id));
                continue;
            }
            Event::MappingStart { anchor_id, .. } => {
                open.push((node(Content::Map(Vec::new())), anchor_id));
                continue;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => match open.pop() {
                Some(collection) => collection,
                None => continue,
            },
            _ => continue,
        };
        if anchor != 0 {
            let kept = copy(&finished, 0)?;
            anchors.insert(anchor, kept);
        }
        match open.last_mut().map(|(parent, _)| &mut parent.content) {
            Some(Content::List(items) | Content::Map(items)) => items.push(finished),
            _ => documents.push(finished),
        }
    }
    Ok(documents)
}
