//! Text as people save and paste it, and text made safe to show.

use std::borrow::Cow;

/// Honours a byte-order mark, and replaces what is not valid.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// The parts of a text up to and with each line feed or carriage return.
pub fn ended_lines(text: &str) -> impl Iterator<Item = &str> {
    let ends = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).map(|at| at + 1);
    let mut start = 0;
    ends.chain([text.len()])
        .filter_map(move |end| text.get(std::mem::replace(&mut start, end)..end))
}

/// The lines of a paste, without line ends, indentation, mail quoting or blank lines.
pub fn pasted_lines(text: &str) -> impl Iterator<Item = &str> {
    let is_margin = |c: char| c == '>' || c == '\u{feff}' || c.is_whitespace();
    ended_lines(text)
        .map(move |line| line.trim_start_matches(is_margin).trim_end())
        .filter(|line| !line.is_empty())
}

/// The lines as an editor counts them, with their ends. A progress bar that returns to its start is one.
pub fn rows(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive(if text.contains('\n') { '\n' } else { '\r' })
}

/// A finite decimal number, or a hexadecimal one that starts with `0x`.
pub fn number(text: &str) -> Option<f64> {
    match text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")) {
        Some(digits) => u64::from_str_radix(digits, 16).ok().map(|n| n as f64),
        None => text.parse().ok().filter(|n: &f64| n.is_finite()),
    }
}

/// Hexadecimal digits, with or without `0x`.
pub fn hex<T: TryFrom<u64>>(text: &str) -> Option<T> {
    let digits = text.strip_prefix("0x").unwrap_or(text);
    u64::from_str_radix(digits, 16).ok()?.try_into().ok()
}

/// `split_once`, for a marker that most lines lack: `contains` rules those out several times faster.
pub fn around<'a>(text: &'a str, marker: &str) -> Option<(&'a str, &'a str)> {
    text.contains(marker).then(|| text.split_once(marker))?
}

/// What follows the first `marker`.
pub fn after<'a>(text: &'a str, marker: &str) -> Option<&'a str> {
    around(text, marker).map(|(_, rest)| rest)
}

/// The word that follows the first `marker`, without its punctuation.
pub fn word_after<'a>(text: &'a str, marker: &str) -> Option<&'a str> {
    after(text, marker)?.trim_start().split([' ', '\t', '\n', ',', ';']).next()
}

/// A colour code or a stray byte of another encoding does not make text binary.
pub fn is_binary(text: &str) -> bool {
    let is_odd = |c: &char| *c == '\u{fffd}' || (c.is_control() && !"\t\n\r\x1b".contains(*c));
    text.chars().filter(is_odd).count() * 20 > text.len()
}

/// Control characters, and those that break lines or reorder text on screen.
pub fn is_unsafe_to_show(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// One line that a terminal shows as it is.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unsafe_to_show) {
        return Cow::Borrowed(text);
    }
    let escape = |c: char| match is_unsafe_to_show(c) {
        true => c.escape_default().to_string(),
        false => c.to_string(),
    };
    Cow::Owned(text.chars().map(escape).collect())
}

/// Finishes JSON text: serde_json escapes only the ASCII control characters.
pub fn printable_json(json: String) -> String {
    let needs_escape = |c: char| c != '\n' && is_unsafe_to_show(c);
    if !json.contains(needs_escape) {
        return json;
    }
    let escape = |c: char| match needs_escape(c) {
        true => format!("\\u{:04x}", u32::from(c)),
        false => c.to_string(),
    };
    json.chars().map(escape).collect()
}

/// `1 error`, `2 errors`.
pub fn count(number: usize, noun: &str) -> String {
    let ending = match noun {
        _ if number == 1 => "",
        _ if noun.ends_with("ch") => "es",
        _ => "s",
    };
    format!("{number} {noun}{ending}")
}

/// `*` and `?` are wildcards, and letter case does not matter.
pub fn glob(pattern: &str, text: &str) -> bool {
    match pattern.contains(['*', '?']) {
        true => wildmatch::WildMatch::new_case_insensitive(pattern).matches(text),
        false => pattern.eq_ignore_ascii_case(text),
    }
}

/// The closest of the `choices`, worded to end an error message; empty if none is close.
pub fn did_you_mean<S: AsRef<str>>(typed: &str, choices: impl IntoIterator<Item = S>) -> String {
    let typed: String = typed.chars().take(80).flat_map(char::to_lowercase).collect();
    let closeness = |choice: &S| {
        let choice = choice.as_ref();
        let is_part = typed.len() > 3 && choice.contains(&typed);
        strsim::normalized_damerau_levenshtein(&typed, choice).max(if is_part { 0.6 } else { 0.0 })
    };
    choices
        .into_iter()
        .map(|choice| (closeness(&choice), choice))
        .filter(|(score, _)| *score >= 0.5)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map_or(String::new(), |(_, choice)| format!("; did you mean {}?", choice.as_ref()))
}
