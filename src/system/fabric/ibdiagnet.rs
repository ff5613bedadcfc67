//! Finds ibdiagnet's files in a folder or an archive.

use crate::fabric::ibdiagnet::{Dump, DumpFile};
use crate::input::archive::{self, Keep};
use crate::input::{self, is_tar, zip};
use crate::sources::read_paste;
use crate::system::files;
use crate::values::{Error, Result, limits};
use std::io::Read;
use std::path::Path;

/// An unpacked archive may start at `var/tmp/ibdiagnet2`.
const MOST_LEVELS: usize = 4;

fn add_folder(dump: &mut Dump, top: &Path, folder: &Path, levels: usize) -> Result<()> {
    let entries = files::visible_entries(folder)?;
    let had_none = dump.is_empty();
    for entry in entries.iter().filter(|entry| entry.is_file()) {
        let path = entry.strip_prefix(top).unwrap_or(entry).to_string_lossy();
        if let Some(file) = DumpFile::at(&path) {
            dump.add(file, &path, files::open(entry).and_then(read_paste))?;
        }
    }
    // Earlier runs may be kept below the latest.
    if levels > 0 && had_none == dump.is_empty() {
        let mut below = entries.iter().filter(|entry| entry.is_dir() && !entry.is_symlink());
        below.try_for_each(|entry| add_folder(dump, top, entry, levels - 1))?;
    }
    Ok(())
}

pub fn in_folder(folder: &Path) -> Result<Dump> {
    let mut dump = Dump::default();
    add_folder(&mut dump, folder, folder, MOST_LEVELS).map(|()| dump)
}

fn in_archive(reader: impl Read) -> Result<Dump> {
    let wanted = |path: &str| DumpFile::at(path).map(|_| Keep::UpTo(limits::TEXT));
    let mut dump = Dump::default();
    for (path, bytes) in archive::read(reader, wanted, |_| ())?.into_files() {
        if let Some(file) = DumpFile::at(&path) {
            let text = limits::TEXT.check(bytes.len()).and_then(|()| read_paste(Box::new(&*bytes)));
            dump.add(file, &path, text)?;
        }
    }
    match dump.is_empty() {
        true => Err(Error::from("this archive holds none of ibdiagnet's files")),
        false => Ok(dump),
    }
}

pub enum Saved {
    Dump(Dump),
    Text(String),
}

/// The file is opened once, so that it may be a pipe.
pub fn open(path: &Path) -> Result<Saved> {
    let (start, reader) = input::peek(files::open(path)?, 4)?;
    if zip::is_zip(&start) {
        let (bytes, mut lost) = (limits::ZIP_OR_MAIL.read_all(reader)?, None);
        let keep = |_: &str, member: &mut dyn Read| {
            let mut bytes = Vec::new();
            member.take(limits::TEXT.most + 1).read_to_end(&mut bytes)?;
            Ok(bytes)
        };
        let tar = zip::as_tar(&bytes, keep, |error| lost = Some(error))?;
        return lost.map_or_else(|| in_archive(&tar[..]).map(Saved::Dump), Err);
    }
    let (start, reader) = input::peek(input::unpacked(Box::new(reader))?, 512)?;
    if is_tar(&start) {
        in_archive(reader).map(Saved::Dump)
    } else {
        read_paste(Box::new(reader)).map(Saved::Text)
    }
}
