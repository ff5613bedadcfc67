//! Tells which source a line, a command or a file's name belongs to. A source is its place in the registry.

use super::{Output, REGISTRY, Source};
use crate::input::command::Command;
use crate::signatures::Signatures;

fn outputs() -> impl Iterator<Item = (usize, &'static Output)> {
    REGISTRY.iter().enumerate().filter_map(|(index, source)| Some((index, source.output.as_ref()?)))
}

pub fn claimant(line: &str, next: Option<&str>) -> Option<usize> {
    outputs().find(|(_, output)| (output.claims)(line, next)).map(|(index, _)| index)
}

pub fn prints(source: usize, command: &Command) -> bool {
    outputs().any(|(index, output)| index == source && output.programs.contains(&command.program))
}

pub fn source_of(program: &str) -> Option<usize> {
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

pub fn named_command(file: &str) -> Option<Command<'_>> {
    Command::in_file_name(file, outputs().flat_map(|(_, output)| output.programs).copied())
}

pub fn is_named_after_command(file: &str) -> bool {
    named_command(file).is_some()
}

/// The log that a signature gives a line to.
pub fn matching_log(line: &str, signatures: &Signatures) -> Option<usize> {
    let is_matched = |source: &&Source| {
        source
            .log
            .as_ref()
            .and_then(|log| log.is_matched)
            .is_some_and(|test| test(line, signatures))
    };
    REGISTRY.iter().position(is_matched)
}

pub fn overhearing(line: &str, before: &str) -> Option<usize> {
    REGISTRY.iter().position(|source| source.overhears.is_some_and(|wants| wants(line, before)))
}

/// Whether a source takes the line wherever it stands, as it does a job's variable.
pub fn is_overheard(line: &str) -> bool {
    overhearing(line, "").is_some()
}
