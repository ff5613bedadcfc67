//! Keeps what counts of the long members of an archive.

use crate::input::{self, archive::Keep};
use crate::sources::numbering::{Kept, Numbering};
use crate::sources::{Wanted, saved, sieve};
use crate::values::{Result, limits, text};
use std::{cell::RefCell, io::Read};

/// Sifts the members of one archive, and notes the numbers that their kept lines had.
pub struct Sifter<'a> {
    pub wanted: &'a Wanted,
    pub sifted: RefCell<Vec<(String, Numbering)>>,
}

impl<'a> Sifter<'a> {
    pub fn new(wanted: &'a Wanted) -> Sifter<'a> {
        Sifter { wanted, sifted: RefCell::default() }
    }

    fn noted(&self, path: &str, kept: Kept) -> Vec<u8> {
        self.sifted
            .borrow_mut()
            .extend(self.wanted.proof.then(|| (path.to_owned(), kept.numbering)));
        kept.text.into_bytes()
    }

    /// A text past the limit may be a log, of which little counts.
    pub fn whole_or_sifted(&self, path: &str, file: &mut dyn Read) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        file.take(limits::TEXT.most + 1).read_to_end(&mut bytes)?;
        let is_packed = || input::is_tar(&bytes) || text::is_binary(&text::decode(&bytes[..4096]));
        if limits::TEXT.check(bytes.len()).is_ok() || is_packed() {
            return Ok(bytes);
        }
        let mut text = input::decoded(bytes.as_slice().chain(file));
        Ok(self.noted(path, sieve::read(&mut text, &self.wanted.signatures)?))
    }

    pub fn as_text(&self, path: &str) -> Keep<'_> {
        let path = path.to_owned();
        Keep::Sifted(Box::new(move |file| self.whole_or_sifted(&path, file)))
    }

    pub fn as_syslog(&self, path: &str) -> Keep<'_> {
        let path = path.to_owned();
        Keep::Sifted(Box::new(move |log| {
            Ok(self.noted(&path, saved::kernel_lines(log, self.wanted)?))
        }))
    }
}
