//! Mails and zip files, and what a member of any archive may cost.

use super::{Gathered, Origin};
use crate::input::{mail, zip};
use crate::sources::recognise::starts_output;
use crate::sources::timed_lines::starts_as_log;
use crate::sources::{Wanted, gather::sifter::Sifter, numbering::Kept};
use crate::values::{Error, Result, limits};
use std::io::Read;

/// Stands for a file that holds none.
pub const NO_TEXT: &str = "\u{fffd}";

/// A picture or a document. A text in another encoding has no NUL, and a log with a hole is valid.
pub fn is_picture(text: &str) -> bool {
    text.contains('\0') && text.matches('\u{fffd}').count() * 20 > text.len()
}

impl Gathered {
    /// Names a member that could not be read, and goes on. The limits on the whole input still hold.
    pub(super) fn spare_the_rest(&mut self, added: Result<()>) -> Result<()> {
        let Err(error) = added else { return Ok(()) };
        limits::INPUT_FILES.check(self.files)?;
        limits::ARCHIVE_KEPT.check(self.text_bytes)?;
        match error.cause() {
            Error::Io(_) | Error::CutShort(_) | Error::Limit(_) | Error::Invalid(_) => {
                self.leave_unread(error.to_string());
                Ok(())
            }
            _ => Err(error),
        }
    }

    pub(super) fn add_zip(&mut self, file: &str, reader: impl Read, wanted: &Wanted) -> Result<()> {
        let bytes = limits::ZIP_OR_MAIL.read_all(reader)?;
        // Office's documents are zip files too, of parts that mean nothing alone.
        if bytes.get(30..).is_some_and(|name| name.starts_with(b"[Content_Types].xml")) {
            self.open(&Kept::whole(NO_TEXT.to_owned()), None, wanted);
            return self.add_text(file, NO_TEXT);
        }
        let sifter = Sifter::new(wanted);
        let keep = |path: &str, member: &mut dyn Read| sifter.whole_or_sifted(path, member);
        let tar = zip::as_tar(&bytes, keep, |error| self.leave_unread(error.to_string()))?;
        drop(bytes);
        self.trace.note_sifted(sifter.sifted.take());
        match tar.iter().any(|&byte| byte != 0) {
            true => self.add_stream(file, Box::new(&*tar), Origin::Memory(&tar), wanted),
            false => Ok(()),
        }
    }

    pub(super) fn add_mail(&mut self, reader: impl Read, wanted: &Wanted) -> Result<()> {
        limits::NESTED_MAILS.check(self.mails_open + 1)?;
        let starts_line = |line: &str| starts_as_log(line) || starts_output(line.trim());
        let parts = mail::parts(&limits::ZIP_OR_MAIL.read_all(reader)?, starts_line)?;
        self.mails_open += 1;
        let added = parts.into_iter().try_for_each(|mail::Part { name, content, is_subject }| {
            self.count_file()?;
            let unnamed = if is_subject { "subject" } else { "text" };
            let added = content.and_then(|bytes| {
                self.inside(if name.is_empty() { unnamed } else { &name }, |own| {
                    own.add_stream(&name, Box::new(&*bytes), Origin::Memory(&bytes), wanted)
                })
            });
            let name = if name.is_empty() { "the mail's text" } else { &name };
            self.spare_the_rest(added.map_err(|error| error.about(name)))
        });
        self.mails_open -= 1;
        added
    }
}
