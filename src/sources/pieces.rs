//! Cuts a paste into pieces, each of them the output of one source.

use super::unwrap::prepare;
use super::{Output, REGISTRY, Source, sieve};
use crate::input::paste::FENCE;
use crate::input::{self, command::Command};
use crate::signatures::Signatures;
use crate::snapshot::detail::device_name;
use crate::values::{Error, Order, Result};
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Piece<'a> {
    /// Trimmed, and none empty. Prose may follow the output.
    pub lines: Vec<&'a str>,
    /// The command above it, if that is this source's.
    pub command: Option<Command<'a>>,
    /// The text stops in the middle of its last line.
    pub may_be_cut: bool,
    /// The number of its text, and its own among that text's pieces.
    pub place: (usize, usize),
    /// What a log keeps beside the lines that it knows by itself.
    pub signatures: &'a Signatures,
}

impl<'a> Piece<'a> {
    fn content(&self) -> impl Ord {
        (&self.lines, self.command, self.may_be_cut)
    }

    /// Pieces with the same content are one, wherever they stood.
    pub fn pool(pieces: &mut Vec<Piece>) {
        pieces.order_by(|one, other| one.content().cmp(&other.content()));
        pieces.dedup_by(|one, other| one.content() == other.content());
    }

    /// The device that its command names, as a snapshot spells it.
    pub fn device(&self) -> Option<String> {
        device_name(self.command?.device()?)
    }

    /// The same for one of several outputs under one command. Only a loop or a pipe may hide calls.
    pub fn device_of(&self, output: usize) -> Option<String> {
        let command = self.command?;
        match command.devices().get(output) {
            Some(own) if output > 0 || command.device().is_none() => device_name((*own)?),
            _ if output == 0 || command.is_filtered || command.arguments.ends_with("done") => {
                self.device()
            }
            _ => None,
        }
    }

    pub fn is_filtered(&self) -> bool {
        self.command.is_some_and(|command| command.is_filtered)
    }

    /// Whether it was asked for every device, and not for one by name.
    pub fn lists_all(&self) -> bool {
        let names_device = |command: Command| {
            command
                .arguments
                .contains(|c: char| c.is_ascii_digit() && !command.arguments.contains("2>"))
        };
        !self.is_filtered() && !self.command.is_some_and(names_device)
    }

    /// Each line with its label and the value behind the first colon. A last line that stops in a
    /// number is left out, since "Rate: 10" may have been cut from "Rate: 100".
    pub fn whole_fields(&self) -> impl Iterator<Item = (&'a str, &'a str, &'a str)> {
        let stops_in_number = self
            .lines
            .last()
            .is_some_and(|line| line.ends_with(|c: char| c.is_ascii_digit() || c == '.'));
        let whole = self.lines.len() - usize::from(self.may_be_cut && stops_in_number);
        self.lines.iter().take(whole).map(|&line| {
            let (label, value) = line.split_once(':').unwrap_or((line, ""));
            (line, label.trim(), value.trim())
        })
    }
}

#[derive(Default)]
pub struct Cut<'a> {
    /// By the source's place in the registry.
    pub pieces: BTreeMap<usize, Vec<Piece<'a>>>,
    /// The programs whose output no source took.
    pub unrecognised: Vec<&'a str>,
    signatures: &'a Signatures,
    texts: usize,
}

fn outputs() -> impl Iterator<Item = (usize, &'static Output)> {
    REGISTRY.iter().enumerate().filter_map(|(index, source)| Some((index, source.output.as_ref()?)))
}

fn claimant(line: &str, next: Option<&str>) -> Option<usize> {
    outputs().find(|(_, output)| (output.claims)(line, next)).map(|(index, _)| index)
}

fn prints(source: usize, command: &Command) -> bool {
    outputs().any(|(index, output)| index == source && output.programs.contains(&command.program))
}

fn source_of(program: &str) -> Option<usize> {
    outputs().find(|(_, output)| output.programs.contains(&program)).map(|(index, _)| index)
}

pub fn starts_output(line: &str) -> bool {
    claimant(line, None).is_some()
}

/// The source that a line can only be from.
pub fn source_of_line(line: &str) -> Option<&'static Source> {
    REGISTRY.get(claimant(line, None)?).copied()
}

/// The command on a line, if a source reads its output.
pub fn known_command(line: &str) -> Option<Command<'_>> {
    let is_known = |program: &str| source_of(program).is_some();
    Command::in_line(line, is_known).filter(|command| is_known(command.program))
}

fn named_command(file: &str) -> Option<Command<'_>> {
    Command::in_file_name(file, outputs().flat_map(|(_, output)| output.programs).copied())
}

pub fn is_named_after_command(file: &str) -> bool {
    named_command(file).is_some()
}

/// A heading, a list's item or a price starts as a prompt does, and a word follows in place of a program.
fn is_prose(line: &str, typed: &Command) -> bool {
    let name = typed.program;
    let is_word = name.trim_end_matches([':', ',', '.', '?', '!']).chars().all(char::is_alphabetic);
    let is_tool =
        ["ib", "ls", "ml", "mst", "nv", "rdma", "ucx"].iter().any(|start| name.starts_with(start));
    let mut words = typed.arguments.split_whitespace();
    let is_sentence = words.clone().count() > 2 || line.starts_with(['#', '+', '%']);
    let has_option = words.any(|word| word.len() > 1 && word.starts_with(['-', '/']));
    source_of(name).is_none()
        && (name.starts_with(|c: char| !c.is_ascii_alphabetic() && c != '.')
            || is_word
                && typed.host.is_none()
                && typed.path == name
                && is_sentence
                && !is_tool
                && !has_option)
}

/// The log that a signature gives a line to.
fn matching_log(line: &str, signatures: &Signatures) -> Option<usize> {
    let is_matched = |source: &&Source| {
        source
            .log
            .as_ref()
            .and_then(|log| log.is_matched)
            .is_some_and(|test| test(line, signatures))
    };
    REGISTRY.iter().position(is_matched)
}

fn overhearing(line: &str, before: &str) -> Option<usize> {
    REGISTRY.iter().position(|source| source.overhears.is_some_and(|wants| wants(line, before)))
}

/// Whether a source takes the line wherever it stands, as it does a job's variable.
pub fn is_overheard(line: &str) -> bool {
    overhearing(line, "").is_some()
}

/// Whether a line, once it is unwrapped, starts an output or is a prompt or a log's.
pub fn may_be_read(line: &str, signatures: &Signatures) -> bool {
    let is_read = |line: &str| {
        starts_output(line)
            || known_command(line).is_some()
            || is_overheard(line)
            || matching_log(line, signatures).is_some()
    };
    prepare(line).map_or(true, |(text, _)| text.lines().any(is_read))
}

impl<'a> Cut<'a> {
    pub fn new(signatures: &'a Signatures) -> Cut<'a> {
        Cut { signatures, ..Cut::default() }
    }

    /// Adds the pieces of a cleaned text, and says whether it had any.
    pub fn add(&mut self, file: &'a str, text: &'a str) -> bool {
        // `command` waits for its output, and `open` is the source whose last piece takes lines.
        let (mut command, mut open) = (named_command(file), None::<usize>);
        self.texts += 1;
        let (mut is_answered, mut has_piece) = (false, false);
        let (mut lines, mut logs) = (text.lines().peekable(), BTreeMap::<usize, Piece>::new());
        let mut before = "";
        while let Some(line) = lines.next() {
            if let Some(source) = overhearing(line, std::mem::replace(&mut before, line)) {
                logs.entry(source).or_default().lines.push(line);
                (command, has_piece) =
                    (command.filter(|own| source_of(own.program).is_some()), true);
            }
            let claimed = claimant(line, lines.peek().copied());
            let typed = || Command::in_line(line, |program| source_of(program).is_some());
            let own_log = claimed
                .filter(|&index| REGISTRY.get(index).is_some_and(|source| source.log.is_some()));
            let matched = own_log.is_none().then(|| matching_log(line, self.signatures)).flatten();
            // An output keeps the error that ends it, though a log gets that line too.
            let is_in_output = claimed.or(open).is_some_and(|source| Some(source) != matched);
            if let Some(log) = matched.filter(|_| is_in_output) {
                logs.entry(log).or_default().lines.push(line);
            }
            if line == FENCE {
                open = None;
            } else if let Some(log) = own_log.or(matched.filter(|_| !is_in_output)) {
                // A log's line interrupts other output without ending it.
                logs.entry(log).or_default().lines.push(line);
                (command, has_piece) =
                    (command.filter(|own| source_of(own.program).is_some()), true);
            } else if let Some(typed) = claimed.is_none().then(typed).flatten() {
                self.unrecognised.extend(command.filter(|_| is_answered).map(|c| c.program));
                // `cat ibstat.txt` stands for the command that the file is named after.
                let saved = named_command(typed.program)
                    .filter(|named| named.program != typed.program && typed.program.contains('.'));
                command = saved
                    .map(|named| Command { host: None, is_filtered: typed.is_filtered, ..named })
                    .or(Some(typed).filter(|typed| !is_prose(line, typed)));
                (open, is_answered) = (None, false);
            } else if let Some(source) =
                claimed.or(open).or(command.and_then(|c| source_of(c.program)))
            {
                let pieces = self.pieces.entry(source).or_default();
                if open.replace(source) != Some(source) {
                    let command = command.take().filter(|command| prints(source, command));
                    pieces.push(Piece {
                        command,
                        signatures: self.signatures,
                        place: (self.texts, pieces.len()),
                        ..Piece::default()
                    });
                }
                if let Some(piece) = pieces.last_mut() {
                    piece.lines.push(line);
                    piece.may_be_cut = lines.peek().is_none() && !text.ends_with('\n');
                }
                has_piece = true;
            } else {
                is_answered = true;
            }
        }
        self.unrecognised.extend(command.filter(|_| is_answered).map(|c| c.program));
        for (log, mut piece) in logs {
            piece.place = (self.texts, 0);
            piece.signatures = self.signatures;
            piece.may_be_cut = piece.lines.last().is_some_and(|line| text.ends_with(line));
            self.pieces.entry(log).or_default().push(piece);
        }
        has_piece
    }
}

/// What a person saved or pasted, for the commands that have parsers of their own.
pub fn read_paste(reader: input::Stream) -> Result<String> {
    let kept = sieve::read(&mut input::decoded(input::unpacked(reader)?), Signatures::BUILT_IN)?;
    match prepare(&kept.text) {
        Err(Error::ManyHosts) => {
            Err("the lines here carry the labels of several hosts; give the output of one".into())
        }
        prepared => prepared.map(|(text, _)| text),
    }
}
