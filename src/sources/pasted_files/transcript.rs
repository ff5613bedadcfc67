//! Rewrites what `cat`, `head`, `sysctl` and loops printed as the lines of `grep .`, which name their files.

use super::lines::{self, is_kernels, is_long, may_hold};
use super::{PROGRAM, claims};
use crate::input::command::{Command, split_prompt};
use crate::input::paste::FENCE;
use crate::input::script::{self, Part, Step, absolute, mark, sysctl_path};
use crate::sources::recognise::{known_command, starts_output};

/// No host has more devices of a kind, virtual functions aside.
const MOST_MATCHES: usize = 64;
const LONGEST_COMMAND: usize = 2000;
const READERS: [&str; 9] = ["cat", "cd", "for", "grep", "head", "tail", "sudo", "sysctl", "more"];
const SYSCTL_KEYS: [&str; 5] = ["kernel.", "vm.", "net.core.", "net.ipv4.", "net.ipv6."];

/// A file's path and one line of it.
type Found = (String, String);

/// The prompt of a line, and what was typed.
fn typed_in(line: &str) -> Option<(&str, &str)> {
    let bare = || {
        let typed = line.trim_start_matches(['#', ' ']);
        let (program, rest) = typed.split_once(' ')?;
        let is_command = line.starts_with('#') || program == "sysctl" || rest.contains('/');
        (READERS.contains(&program) && is_command).then_some(("$ ", typed))
    };
    split_prompt(line).or_else(bare)
}

/// The directory that a prompt shows: `n1:/sys/class#`, or only its name as in `[root@n1 mlx5_0]#`.
fn shown_directory(prompt: &str, known: &str) -> Option<String> {
    let place = prompt.trim_end_matches(['#', '$', '%', ' ', ']']);
    match place.rsplit(' ').next()? {
        _ if place.contains(":/") => Some(place.get(place.find(":/")? + 1..)?.to_owned()),
        name if known.ends_with(name) => None,
        "infiniband" => Some("/sys/class/infiniband".to_owned()),
        name => name.starts_with("mlx").then(|| format!("/sys/class/infiniband/{name}")),
    }
}

/// Fits a printed line to what was to be printed. `names` gains those that the marks stand for.
fn fit(parts: &[Part], line: &str, names: &mut [Option<String>]) -> Option<Vec<Found>> {
    enum Hole<'a> {
        Name(usize),
        File(&'a str),
    }
    // Each hole, with the text that follows it.
    let (mut holes, mut start) = (Vec::<(Hole, String)>::new(), String::new());
    for part in parts {
        match part {
            Part::File(path) => holes.push((Hole::File(path), String::new())),
            Part::Text(text) => text.chars().for_each(|c| {
                match ((0..names.len()).find(|&number| mark(number) == c), holes.last_mut()) {
                    (Some(number), _) => holes.push((Hole::Name(number), String::new())),
                    (None, Some((_, after))) => after.push(c),
                    (None, None) => start.push(c),
                }
            }),
        }
    }
    let (mut rest, mut found) = (line.strip_prefix(start.trim())?.trim_start(), Vec::new());
    for (number, (hole, after)) in holes.iter().enumerate() {
        let (own, later) = match after.trim() {
            end if number + 1 == holes.len() => (rest.strip_suffix(end)?, ""),
            "" => rest.split_once(char::is_whitespace)?,
            between => rest.split_once(between)?,
        };
        rest = later.trim_start();
        match (hole, own.trim()) {
            (Hole::Name(_), name) if name.contains([' ', '/']) || name.is_empty() => return None,
            (Hole::Name(number), name) => *names.get_mut(*number)? = Some(name.to_owned()),
            (Hole::File(_), error) if error.starts_with("cat: ") => {}
            (Hole::File(path), value) => {
                found.push(((*path).to_owned(), may_hold(path, value).then(|| value.to_owned())?));
            }
        }
    }
    rest.is_empty().then_some(found)
}

/// Reads the output as if each pattern had so many matches. Also gives the number of lines used.
fn fit_all(steps: &[Step], output: &[&str], matches: usize) -> Option<(Vec<Found>, usize)> {
    let (mut found, mut used) = (Vec::new(), 0);
    for step in steps {
        for round in 1..=if step.patterns.is_empty() { 1 } else { matches } {
            let (mut names, mut own) = (vec![None; step.patterns.len()], Vec::new());
            for parts in &step.lines {
                own.extend(fit(parts, output.get(used)?, &mut names)?);
                used += 1;
            }
            for (mut path, value) in own {
                for (number, (name, pattern)) in names.iter().zip(&step.patterns).enumerate() {
                    let unnamed = || format!("{pattern}#{round}#{matches}");
                    path = path.replace(mark(number), &name.clone().unwrap_or_else(unnamed));
                }
                found.push((path, value));
            }
        }
    }
    Some((found, used))
}

/// What the first lines of an output hold, where only the command shows their files.
fn by_position(steps: &[Step], output: &[&str]) -> Option<(Vec<Found>, usize)> {
    let parts = Vec::from_iter(steps.iter().flat_map(|step| step.lines.iter().flatten()));
    let files = Vec::from_iter(parts.iter().filter_map(|part| match part {
        Part::File(path) => Some(path.as_str()),
        Part::Text(_) => None,
    }));
    let is_repeated = steps.iter().any(|step| !step.patterns.is_empty());
    match files[..] {
        _ if !files.iter().all(|path| is_kernels(path)) => None,
        [only] if is_long(only) && parts.len() == 1 && !is_repeated => {
            let own =
                output.iter().take_while(|line| !starts_output(line) || only.ends_with("/modules"));
            let found = Vec::from_iter(own.map(|line| (only.to_owned(), (*line).to_owned())));
            let used = found.len();
            Some((found, used))
        }
        _ if files.iter().any(|path| is_long(path)) => None,
        _ => {
            let most = if is_repeated { output.len().min(MOST_MATCHES) } else { 1 };
            let (found, used) = (1..=most).rev().find_map(|n| fit_all(steps, output, n))?;
            // With a line to spare, nothing shows which of them is which file's.
            let has_spare = output.get(used).is_some_and(|next| {
                next.starts_with(char::is_numeric) && !starts_output(next) && may_hold("", next)
            });
            (!has_spare).then_some((found, used))
        }
    }
}

/// Rewrites the lines that name their own file, or stand below its name.
fn by_name(output: &[&str], directory: &str, takes_sysctl: bool) -> Vec<String> {
    let (mut rewritten, mut heading) = (Vec::new(), None::<String>);
    let located = |path: &str| {
        let is_of_port = path.trim_start_matches("./").split('/').nth(1) == Some("ports");
        let base =
            if directory.is_empty() && is_of_port { "/sys/class/infiniband" } else { directory };
        absolute(base, path).filter(|path| is_kernels(path))
    };
    for &line in output.iter().filter(|line| !line.starts_with("::::::::")) {
        let titled = line.strip_prefix("==> ").and_then(|rest| rest.strip_suffix(" <=="));
        let is_path =
            is_kernels(line) && lines::split(line).is_none_or(|(_, rest)| rest.is_empty());
        if let Some(path) = titled.or(is_path.then(|| line.trim_end_matches(':'))).and_then(located)
        {
            heading = Some(path);
            rewritten.push(line.to_owned());
            continue;
        }
        let of_sysctl = || {
            let (key, value) = line.split_once(" = ").filter(|(key, _)| !key.contains(' '))?;
            (takes_sysctl && SYSCTL_KEYS.iter().any(|start| key.starts_with(start)))
                .then(|| (sysctl_path(key), value))
        };
        let of_grep = || {
            let (path, value) = lines::split(line).filter(|(path, _)| !path.starts_with('/'))?;
            let has_colon = line.get(path.len()..)?.starts_with(':');
            Some((located(path).filter(|_| has_colon && !starts_output(line))?, value))
        };
        let below = heading.take().map(|path| (path, line));
        let is_held = |(path, value): &(String, &str)| may_hold(path, value);
        let found = below.filter(is_held).or_else(of_sysctl).or_else(of_grep).filter(is_held);
        heading = found
            .as_ref()
            .filter(|(path, value)| is_long(path) && *value == line)
            .map(|own| own.0.clone());
        rewritten.push(found.map_or(line.to_owned(), |(path, value)| format!("{path}:{value}")));
    }
    rewritten
}

/// One command with its output. The text may start with an output that has no command.
fn rewrite(command: Option<&str>, output: &[&str], directory: &mut String) -> Vec<String> {
    let (prompt, typed) = command.and_then(typed_in).unwrap_or_default();
    *directory = shown_directory(prompt, directory).unwrap_or_else(|| directory.clone());
    let remote = typed.trim_start().strip_prefix("ssh ").and_then(|rest| {
        let host = Command::in_line(command?, |_| false)?.host?;
        Some((host, rest.split_once(host)?.1.trim().trim_matches(['"', '\''])))
    });
    let steps = match remote {
        _ if typed.len() > LONGEST_COMMAND => None,
        Some((_, typed)) => script::steps(typed, &mut String::new()),
        None => script::steps(typed, directory),
    };
    // Another source knows that file by its name.
    let is_taken = command.and_then(known_command).is_some()
        && steps.as_ref().is_none_or(|steps| steps.len() < 2);
    let is_reader = |word: &str| ["grep", "head", "tail"].contains(&word);
    let base = if typed.split_whitespace().any(is_reader) { directory.as_str() } else { "" };
    let mut lines = by_name(output, base, typed.trim().is_empty() || typed.contains("sysctl "));
    let fences = output.iter().take_while(|line| **line == FENCE).count();
    let own = output.get(fences..).and_then(|rest| rest.split(|line| *line == FENCE).next());
    let placed = (steps.filter(|_| !is_taken).zip(own))
        .and_then(|(steps, own)| by_position(&steps, own))
        .filter(|(found, _)| !found.is_empty());
    if let Some((found, used)) = placed {
        lines = Vec::from_iter(found.iter().map(|(path, value)| format!("{path}:{value}")));
        lines.extend(by_name(output.get(fences + used..).unwrap_or_default(), "", false));
    }
    let is_ours = !is_taken && lines.iter().take(4).any(|line| claims(line));
    let through = remote.map(|(host, _)| format!("ssh {host} ")).unwrap_or_default();
    let renamed = |line: &str| match is_ours && !prompt.is_empty() {
        true => format!("{} {through}{PROGRAM}", prompt.trim_end()),
        false => line.to_owned(),
    };
    command.map(renamed).into_iter().chain(lines).collect()
}

/// A cleaned text in which each line of a file follows its path. The prompts stay, since they name the host.
pub fn with_paths(text: String) -> String {
    const SIGNS: [&str; 5] = ["/sys", "/proc/", "sysctl ", "ports/", "]# "];
    let has_key = || text.contains(" = ") && SYSCTL_KEYS.iter().any(|key| text.contains(key));
    if !SIGNS.iter().any(|sign| text.contains(sign)) && !has_key() {
        return text;
    }
    let lines = Vec::from_iter(text.lines());
    let is_command = |line: &str| typed_in(line).is_some() || known_command(line).is_some();
    let (mut whole, mut directory) = (Vec::new(), String::new());
    for block in lines
        .chunk_by(|_, next| !is_command(next) || (next.starts_with("cat ") && next.contains('$')))
    {
        let Some((first, rest)) = block.split_first() else { continue };
        // A loop may be typed on several lines.
        let is_open = typed_in(first)
            .is_some_and(|(_, typed)| typed.contains("for ") && !typed.contains("done"));
        let end = rest.iter().take(12).position(|line| line.ends_with("done")).filter(|_| is_open);
        let (more, output) = rest.split_at(end.map_or(0, |end| end + 1));
        let command = Vec::from_iter([first].into_iter().chain(more).copied()).join("; ");
        whole.extend(match is_command(first) {
            true => rewrite(Some(&command), output, &mut directory),
            false => rewrite(None, block, &mut directory),
        });
    }
    whole.extend(text.ends_with('\n').then(String::new));
    whole.join("\n")
}
