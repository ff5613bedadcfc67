//! Takes off a paste what terminals, mail, trackers and loggers have put around a tool's output.

use super::characters::as_typed;
use super::prefixes::{in_container_log, split_process};
use crate::values::text::pasted_lines;
use regex_lite::Regex;
use std::{borrow::Cow, sync::LazyLock};

/// Every kind of markup around a block of code becomes this, on a line of its own.
pub const FENCE: &str = "```";

static MARKUP: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let tags = r"\{(code|noformat)(:[^}]{0,60})?\}|</?(pre|code)( [^>]{0,80})?>|\[/?(code|CODE)\]";
    Regex::new(&format!("```+([a-z-]{{1,16}}$)?|^~~~+[a-z]*$|{tags}")).ok()
});

/// A date or a time as loggers put it before each line, with syslog's host and program.
static TIME_STAMP: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let day = r"\d{4}[-/]\d\d[-/]\d\d[T _]|\d\d?[./]\d\d?[./]\d{2,4},? |([A-Z][a-z]{2} )?[A-Z][a-z]{2} +\d\d? ";
    let time = r"\d\d:\d\d:\d\d([.,]\d+)?(Z| UTC| ?[+-]\d\d:?\d\d)?( \d{4})?";
    let syslog = r" \S+ [\w./-]+\[\d+\]:";
    Regex::new(&format!(
        r"^(\[({day})?{time}\]:?|({day})?{time}({syslog}|:| [|-])?(\s|$)|\[ *\d+\.\d{{3,}}\])"
    ))
    .ok()
});

pub fn without_styles(line: &str) -> Cow<'_, str> {
    let mut line = Cow::Borrowed(line);
    if line.contains('\x1b') {
        line = anstream::adapter::strip_str(&line).to_string().into();
    }
    if !line.is_ascii() {
        line = as_typed(&line).into();
    }
    line
}

pub fn without_time_stamp(line: &str, keeps_time: impl Fn(&str) -> bool) -> &str {
    // Most lines cannot hold one, and the pattern is slow beside this test.
    let start = line.as_bytes().get(..26).unwrap_or(line.as_bytes());
    let has_clock = start.windows(4).any(|four| matches!(four, [b':', b'0'..=b'5', _, b':']));
    let in_brackets = line.strip_prefix('[').and_then(|rest| rest.split(']').next());
    let may_have_one = has_clock || in_brackets.is_some_and(|inside| inside.contains(['.', ':']));
    let pattern = (may_have_one && !keeps_time(line)).then(|| TIME_STAMP.as_ref()).flatten();
    let stamp = pattern.and_then(|pattern| pattern.find(line));
    stamp.and_then(|stamp| line.get(stamp.end()..)).unwrap_or(line)
}

/// Docker stores each line of a container's output as JSON.
fn in_docker_log(line: &str) -> Option<String> {
    let entry: serde_json::Value =
        serde_json::from_str(Some(line).filter(|line| line.starts_with("{\"log\":"))?).ok()?;
    Some(entry.get("log")?.as_str()?.to_owned())
}

/// The innermost process that a line's prefixes name, and the line without them and their times.
fn without_prefixes<'a>(line: &'a str, keeps_time: &impl Fn(&str) -> bool) -> (&'a str, &'a str) {
    const MOST_PREFIXES: usize = 8;
    let (mut process, mut line) = ("", line);
    for _ in 0..MOST_PREFIXES {
        line = pasted_lines(line).next().unwrap_or_default();
        let named = split_process(line);
        process = named.map_or(process, |(name, _)| name);
        // A time before a process's name is the logger's, whatever line follows.
        let stamped_process = || {
            let rest = line.contains("]:").then(|| without_time_stamp(line, |_| false))?;
            split_process(rest).map(|_| rest)
        };
        let rest = (named.map(|(_, rest)| rest))
            .or_else(|| in_container_log(line).map(|(text, _)| text))
            .or_else(stamped_process)
            .unwrap_or_else(|| without_time_stamp(line, keeps_time));
        if std::mem::replace(&mut line, rest).len() == rest.len() {
            break;
        }
    }
    (process, line)
}

/// Passes on each of a text's lines, trimmed and not empty, after the process that printed it.
/// A line for which `keeps_time` holds keeps its time stamp.
pub fn each_line(text: &str, keeps_time: impl Fn(&str) -> bool, mut take: impl FnMut(&str, &str)) {
    let mut lines = text.split(['\n', '\r']);
    while let Some(line) = lines.next() {
        let mut whole = in_docker_log(line).map_or(Cow::Borrowed(line), Cow::Owned);
        let mut goes_on = in_container_log(line).is_some_and(|(_, goes_on)| goes_on);
        while goes_on
            && let Some((more, is_partial)) = lines.clone().next().and_then(in_container_log)
        {
            whole.to_mut().push_str(more);
            goes_on = is_partial;
            lines.next();
        }
        let plain = without_styles(&whole);
        let (process, line) = without_prefixes(&plain, &keeps_time);
        let mut keep = |line: &str| pasted_lines(line).for_each(|line| take(process, line));
        let may_be_marked = line.contains(['`', '~', '{'])
            || line.contains("pre>")
            || line.contains("code")
            || line.contains("CODE]")
            || line.contains("<pre");
        match may_be_marked.then(|| MARKUP.as_ref()).flatten() {
            Some(markup) => {
                for (number, part) in markup.split(line).enumerate() {
                    keep(if number > 0 { FENCE } else { "" });
                    keep(part.trim().trim_matches('`'));
                }
            }
            None => keep(line),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    fn clean(text: &str) -> String {
        let mut lines = Vec::new();
        super::each_line(text, |_| false, |_, line| lines.push(line.to_owned()));
        lines.join("\n")
    }

    #[test]
    fn takes_off_time_stamps_and_leaves_what_only_looks_like_one() {
        for stamp in [
            "[2026-03-01 10:00:01.123] ",
            "2026-03-01T10:00:01.123456Z ",
            "Mar  1 10:00:01 ",
            "Mar 01 10:00:01 n1 prolog[81]: ",
            "[Sun Mar  1 10:00:01 2026] ",
            "10:00:01 ",
            "[  12.345678] ",
        ] {
            assert_eq!(clean(&format!("{stamp}\tRate: 100")), "Rate: 100", "{stamp}");
        }
        for line in
            ["00:02.0 PCI bridge: x", "10: 00 00", "0002:c903:00aa:0060", "[0000:00]-+-00.0"]
        {
            assert_eq!(clean(line), line);
        }
    }

    #[test]
    fn puts_markup_on_its_own_line() {
        for marked in ["```text\nRate: 4```", "{code:bash}Rate: 4{code}", "<pre>Rate: 4</pre>"] {
            assert_eq!(clean(marked), "```\nRate: 4\n```");
        }
        assert_eq!(clean("\x1b[1mRate:\x1b(B\x1b[m\u{a0}4"), "Rate: 4");
    }

    proptest! {
        #![proptest_config(crate::values::seeded())]
        #[test]
        fn leaves_no_escape_and_no_margin(text in "(\\PC|[\x1b\n\r\t `>{}\\[:0-9]){0,60}") {
            let cleaned = clean(&text);
            prop_assert!(!cleaned.contains('\x1b'));
            prop_assert!(cleaned.lines().all(|line| !line.is_empty() && line == line.trim()));
        }
    }
}
