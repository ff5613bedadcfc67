//! A tool's output line by line, and one host's share of it, both within bounds.

use super::asides::{interrupted_tool, without_progress_meter};
use super::replies::{Ending, Reply};
use crate::fleet::Absence;
use crate::input::framing::{with_plain_spaces, without_colour};
use crate::values::{Error, Result, limits};
use std::borrow::Cow;
use std::io::{self, BufRead, Read};

pub fn damaged(error: io::Error) -> Error {
    Error::CutShort(format!("the output is damaged or cut short ({error})"))
}

pub struct Lines<'a> {
    reader: Box<dyn BufRead + Send + 'a>,
    end: u8,
    line: Vec<u8>,
    error: Option<io::Error>,
    /// The tool that said so, with its words.
    pub interruption: Option<(&'static str, String)>,
}

impl<'a> Lines<'a> {
    /// A carriage return ends lines only if `start` has no line feed. Elsewhere it is part of what a
    /// host printed, and what follows it is no label.
    pub fn new(reader: impl BufRead + Send + 'a, start: &str) -> Lines<'a> {
        let end = if start.contains('\r') && !start.contains('\n') { b'\r' } else { b'\n' };
        Lines { reader: Box::new(reader), end, line: Vec::new(), error: None, interruption: None }
    }

    pub fn into_reader(self) -> impl BufRead + Send {
        self.reader
    }

    fn read(&mut self) -> io::Result<usize> {
        self.line.clear();
        let mut within = self.reader.by_ref().take(limits::TEXT.most + 1);
        let length = within.read_until(self.end, &mut self.line)?;
        if limits::TEXT.check(length).is_err() && self.line.last() != Some(&self.end) {
            self.reader.skip_until(self.end)?;
        }
        if let Some(rest) = without_progress_meter(&self.line) {
            self.line = rest;
        }
        if !self.line.is_ascii()
            && let Some(plain) = str::from_utf8(&self.line).ok().and_then(with_plain_spaces)
        {
            self.line = plain.into_bytes();
        }
        if let Some(tool) = interrupted_tool(&self.line) {
            self.interruption = Some((tool, as_text(&self.line).into_owned()));
            self.line.clear();
        }
        Ok(length)
    }

    /// The next line, without its end, its indentation or mail's quoting.
    pub fn next_bytes(&mut self) -> Option<&[u8]> {
        self.read().map_err(|error| self.error = Some(error)).ok().filter(|&length| length > 0)?;
        let line = self.line.strip_suffix(b"\n").unwrap_or(&self.line);
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        let margin = line.iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b'>')).count();
        line.get(margin..)
    }

    pub fn next_text(&mut self) -> Option<Cow<'_, str>> {
        self.next_bytes().map(as_text)
    }

    /// The hosts behind a read that failed are unknown, so nothing can be said of the fleet.
    pub fn finish(&mut self) -> Result<()> {
        self.error.take().map_or(Ok(()), |error| Err(damaged(error)))
    }
}

pub fn as_text(line: &[u8]) -> Cow<'_, str> {
    let is_margin = |c: char| c == '\u{feff}' || c.is_whitespace();
    match str::from_utf8(line) {
        Ok(line) => without_colour(line.trim_matches(is_margin)),
        Err(_) => without_colour(String::from_utf8_lossy(line).trim()).into_owned().into(),
    }
}

pub fn past_limit(most: u64) -> Ending {
    let detail = format!("past the limit of {} MiB from one host", most >> 20);
    Ending::Failed(Absence::Unreadable, detail)
}

/// What one host has printed so far. Past the limit, nothing of it is kept.
#[derive(Default)]
pub struct Printed {
    bytes: Vec<u8>,
    is_past_limit: bool,
}

impl Printed {
    pub fn push(&mut self, bytes: &[u8]) {
        self.is_past_limit |= limits::TEXT.check(self.bytes.len() + bytes.len()).is_err();
        match self.is_past_limit {
            true => self.bytes = Vec::new(),
            false => self.bytes.extend(bytes),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty() && !self.is_past_limit
    }

    pub fn push_line(&mut self, line: &[u8]) {
        self.push(line);
        self.push(b"\n");
    }

    pub fn into_reply(self, hosts: Vec<String>) -> Reply {
        let text = String::from_utf8(self.bytes)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
        let ending =
            if self.is_past_limit { past_limit(limits::TEXT.most) } else { Ending::Untold };
        Reply { hosts, text, ending }
    }
}
