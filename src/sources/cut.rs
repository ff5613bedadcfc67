//! Cuts a paste into pieces, each of them the output of one source.

use super::recognise::{claimant, matching_log, named_command, overhearing, prints, source_of};
use super::{Piece, REGISTRY};
use crate::input::{command::Command, paste::FENCE};
use crate::signatures::Signatures;
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Cut<'a> {
    /// By the source's place in the registry.
    pub pieces: BTreeMap<usize, Vec<Piece<'a>>>,
    /// The programs whose output no source took.
    pub unrecognised: Vec<&'a str>,
    signatures: &'a Signatures,
    texts: usize,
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
