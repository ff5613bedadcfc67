//! One output of one source, out of a paste.

use crate::input::command::Command;
use crate::signatures::Signatures;
use crate::snapshot::detail::device_name;
use crate::values::Order;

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
