//! Whose each part of a text is, by its prompts, labels and captions.

use crate::input::command::Command;
use crate::input::framing::{is_rule, without_colour};
use crate::input::paste::FENCE;
use crate::input::prefixes::{Label, split_label};
use crate::sources::recognise::{is_overheard, known_command, source_of_line};
use crate::sources::timed_lines::starts_as_log;
use crate::values::hostlist::{is_host_name, short_name};
use crate::values::{Order, group_by, text, text::pasted_lines};
use std::collections::HashSet;

/// Numbered words that name a device, a file or an attempt.
const NO_HOSTS: &str = "mlx mthca hfi qib efa bnxt irdma rxe siw ib eth en eno ens enp bond roce \
    rocep ibp ibs port rail nic hca pcie gen x cx connectx mt h a b run try test part log out file \
    slurm job rank day step dmesg lspci ibstat cuda v rhel ubuntu";
const LONGEST_CAPTION_WORDS: usize = 10;

/// Lines in a row, and the host that they are of.
#[derive(Default)]
pub struct Stretch {
    pub host: Option<String>,
    pub text: String,
    /// The place of each in the whole text.
    pub rows: Vec<usize>,
}

/// Equal for the names of one host.
pub fn key(name: &str) -> String {
    short_name(name).unwrap_or(name.to_owned())
}

/// Such as `gpu017` or `dgx-a-12`, and not `mlx5_0`.
pub fn looks_like_host(word: &str) -> bool {
    let letters = word.split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
    is_host_name(word)
        && !letters.is_empty()
        && word.contains(char::is_numeric)
        && !word.contains([':', '_'])
        && !NO_HOSTS.split(' ').any(|other| other.eq_ignore_ascii_case(letters))
}

/// A job's lines name their own hosts, wherever they were printed.
pub fn is_job_line(line: &str) -> bool {
    line.contains("NCCL ")
        && source_of_line(line).and_then(|own| own.log.as_ref()).is_some_and(|log| !log.keeps_times)
}

pub fn starts_host_output(line: &str) -> bool {
    source_of_line(line).is_some_and(|own| own.judged_by.is_none()) && !is_job_line(line)
}

/// `Some(None)` for a prompt that does not say whose output follows.
fn prompted(line: &str) -> Option<Option<&str>> {
    let is_bare = ["$ ", "% ", "+ "].iter().any(|prompt| line.starts_with(prompt));
    if !is_bare && !line.contains('@') && !line.contains("ssh ") {
        return None;
    }
    let known = known_command(line);
    let command = known.or_else(|| Command::in_line(line, |_| false))?;
    // A saved file may be of any host, but one of the kernel's is of this one.
    let is_kernels = ["/sys/", "/proc/", "/etc/", "/var/"].iter().any(|top| line.contains(top));
    let shows_file = known.is_none() && command.program.contains('.') && !is_kernels;
    Some(command.host.filter(|host| !shows_file && short_name(host).is_some()))
}

/// The host that syslog or `uname -a` names.
fn self_named(line: &str) -> Option<&str> {
    let by_uname =
        || line.strip_prefix("Linux ").filter(|_| line.contains(" #"))?.split(' ').next();
    let by_syslog =
        || line.split_once(" kernel: ")?.0.rsplit(' ').next().filter(|_| starts_as_log(line));
    let name = if line.starts_with("Linux ") { by_uname() } else { by_syslog() };
    name.filter(|name| *name != "version" && is_host_name(name) && short_name(name).is_some())
}

/// The one host that a short line above an output names, as in `=== gpu017 ===` or `On node B:`.
fn captioned<'a>(line: &'a str, below: &[&str]) -> Option<String> {
    let words = line.split(|c: char| c.is_whitespace() || "=*#`:,()<>\"'".contains(c));
    let words: Vec<&'a str> =
        words.map(|word| word.trim_matches(['-', '.'])).filter(|word| !word.is_empty()).collect();
    let is_marked =
        words.len() == 1 || line.ends_with([':', '*', '=', '-']) || line.starts_with('#');
    let is_filler = |next: &&&str| **next == FENCE || is_rule(next);
    let next = below.iter().find(|next| !is_filler(next))?;
    if !is_marked
        || words.len() > LONGEST_CAPTION_WORDS
        || source_of_line(line).is_some()
        || !(starts_host_output(next) || known_command(next).is_some())
    {
        return None;
    }
    let named: Vec<&str> = words
        .iter()
        .copied()
        .filter(|word| looks_like_host(&word.replace(['[', ']'], "")))
        .collect();
    let is_noun = |word: &str| ["node", "host", "server"].contains(&&*word.to_lowercase());
    match (&named[..], &words[..]) {
        ([only], _) => Some((*only).to_owned()),
        ([], [.., noun, mark]) if is_noun(noun) && mark.len() <= 2 => {
            Some(format!("{noun} {mark}"))
        }
        ([], [.., end]) if ["server", "client"].contains(&&*end.to_lowercase()) => {
            Some(end.to_lowercase())
        }
        _ => None,
    }
}

/// Captions count only `with_captions`, since most of them name no host.
pub fn stretches(text: &str, host: Option<&str>, with_captions: bool) -> Vec<Stretch> {
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let trimmed: Vec<&str> = lines.iter().map(|line| line.trim_end()).collect();
    let (mut all, mut open) =
        (Vec::new(), Stretch { host: host.map(String::from), ..Stretch::default() });
    // A bare prompt goes on with a caption's host, and ends a named prompt's.
    let mut is_prompted = false;
    for (at, (whole, line)) in lines.iter().zip(&trimmed).enumerate() {
        let caption = || captioned(line, trimmed.get(at + 1..)?);
        let next = match prompted(line) {
            Some(Some(name)) => {
                is_prompted = true;
                Some(Some(name.to_owned()))
            }
            Some(None) => std::mem::take(&mut is_prompted).then(|| host.map(String::from)),
            None => {
                let told =
                    self_named(line).filter(|_| !is_prompted && host.is_none()).map(String::from);
                let named = told.or_else(|| with_captions.then(caption).flatten());
                is_prompted &= named.is_none();
                named.map(Some)
            }
        };
        if let Some(host) = next.filter(|next| *next != open.host) {
            all.push(std::mem::replace(&mut open, Stretch { host, ..Stretch::default() }));
        }
        open.text.push_str(whole);
        open.rows.push(at);
    }
    all.push(open);
    all.retain(|stretch| !stretch.text.is_empty());
    all
}

/// Cuts where another program's output begins, or the same program's begins again.
pub fn outputs(text: &str) -> Vec<String> {
    let (mut all, mut open, mut source, mut headings) =
        (Vec::new(), String::new(), None, HashSet::new());
    let mut is_asked = false;
    for whole in text.split_inclusive('\n') {
        let line = whole.trim_end();
        let own = source_of_line(line).map(|own| (own.name, own.log.is_some()));
        let is_command = own.is_none() && known_command(line).is_some();
        // A device's heading is the first line that its source knows.
        let is_heading = line.starts_with("CA")
            || line.starts_with("hca_id")
            || line.starts_with("Infiniband device");
        let is_new = match own {
            Some((name, is_log)) => {
                let is_other = source.replace(name) != Some(name);
                let is_again = !is_log
                    && (is_heading
                        || is_other
                        || name == "lspci" && line.starts_with(char::is_numeric))
                    && !headings.insert(line);
                (is_other || is_again) && !std::mem::take(&mut is_asked)
            }
            None => is_command,
        };
        if is_new {
            all.push(std::mem::take(&mut open));
            headings = HashSet::from([line]);
        }
        if is_command {
            (is_asked, source) = (true, None);
        }
        open.push_str(whole);
    }
    all.push(open);
    all.retain(|own| !own.is_empty());
    all
}

/// The lines of each label of a parallel shell, and last those without one. `None` if there are
/// not two such labels.
pub fn by_label(text: &str) -> Option<Vec<Stretch>> {
    let rows = text::rows(text).enumerate();
    let rows =
        rows.flat_map(|(row, own)| pasted_lines(own).map(move |own| (row, without_colour(own))));
    let (rows, lines): (Vec<usize>, Vec<_>) = rows.unzip();
    let (mut proven, mut is_asked) = (HashSet::new(), false);
    let name = |label: Label| match label {
        Label::Host(name) | Label::Service(name) => name.to_owned(),
        Label::Task(number) => format!("task {}", number.trim()),
    };
    for line in &lines {
        match split_label(line).filter(|_| source_of_line(line).is_none()) {
            Some((label, rest)) => {
                let (name, rest) = (name(label), rest.trim());
                let is_output = source_of_line(rest).is_some() && !is_job_line(rest);
                let is_answer = (is_asked || is_overheard(rest)) && looks_like_host(&name);
                proven.extend((is_output || is_answer).then_some(name));
            }
            None if line.starts_with("pdsh@") => {}
            None => {
                is_asked = known_command(line).is_some()
                    && (line.contains("pdsh ") || line.contains("clush "))
            }
        }
    }
    // A host on which the command failed has only the look of its name.
    let stems: HashSet<String> =
        proven.iter().map(|name| name.replace(char::is_numeric, "")).collect();
    let (mut command, mut told, mut parts) = ((0, ""), HashSet::new(), Vec::new());
    for (row, line) in rows.into_iter().zip(&lines) {
        let labelled = split_label(line).map(|(label, rest)| (name(label), rest));
        let is_host = |name: &str| {
            proven.contains(name)
                || name.contains(char::is_numeric)
                    && stems.contains(&name.replace(char::is_numeric, ""))
        };
        match labelled.filter(|(name, _)| is_host(name) && source_of_line(line).is_none()) {
            Some((_, rest)) if is_job_line(rest.trim()) => parts.push((None, (row, rest))),
            Some((name, rest)) => {
                let is_first = !command.1.is_empty() && told.insert((name.clone(), command.1));
                parts.extend(is_first.then(|| (Some(name.clone()), command)));
                parts.push((Some(name), (row, rest)));
            }
            None if known_command(line).is_some_and(|own| own.host.is_none()) => {
                command = (row, line);
                let is_fanned_out =
                    ["pdsh ", "clush ", "srun "].iter().any(|tool| line.contains(tool));
                parts.extend((!is_fanned_out).then_some((None, command)));
            }
            None => parts.push((None, (row, line))),
        }
    }
    let mut groups = group_by(parts, |(name, _)| name.clone());
    groups.order_by_key(|group| group.first().is_some_and(|(name, _)| name.is_none()));
    let join = |group: Vec<(Option<String>, (usize, &str))>| Stretch {
        host: group.first().and_then(|(name, _)| name.clone()),
        text: group.iter().flat_map(|(_, (_, line))| [*line, "\n"]).collect(),
        rows: group.iter().map(|(_, (row, _))| *row).collect(),
    };
    (proven.len() > 1).then(|| groups.into_iter().map(join).collect())
}
