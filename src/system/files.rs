//! Opens and lists the files that the user names.

use super::{directory::Directory, protected};
use crate::input::{Root, Stream, may_be_in_tree};
use crate::values::{Error, Result, limits, text};
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

/// `/` and `/sys` are the live host.
pub fn is_live(path: &Path) -> bool {
    path.canonicalize().is_ok_and(|path| path == Path::new("/") || path == Path::new("/sys"))
}

/// Whether a directory is one host's tree, and not a directory of many hosts.
pub fn is_tree(path: &Path) -> bool {
    Root::is_at_top(&Directory(path.to_owned()))
}

/// The entries of a directory, in order of name.
pub fn entries(directory: &Path) -> Result<Vec<PathBuf>> {
    let entries = std::fs::read_dir(directory)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> =
        entries.map_err(|error| Error::from(error).about(directory.display()))?;
    paths.sort();
    Ok(paths)
}

pub fn visible_entries(directory: &Path) -> Result<Vec<PathBuf>> {
    let is_hidden = |path: &Path| {
        path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    };
    Ok(entries(directory)?.into_iter().filter(|path| !is_hidden(path)).collect())
}

/// The one file at the end of a row of folders that hold nothing else, and are no tree.
pub fn only_file_below(directory: &Path, levels: usize) -> Option<PathBuf> {
    let mut entries = std::fs::read_dir(directory).ok()?;
    let only = entries.next()?.ok().filter(|_| entries.next().is_none())?;
    match only.file_type().ok()? {
        _ if may_be_in_tree(only.file_name().to_str()?) => None,
        kind if kind.is_dir() => only_file_below(&only.path(), levels.checked_sub(1)?),
        kind => kind.is_file().then(|| only.path()),
    }
}

pub fn label(path: &Path) -> String {
    if path == Path::new("-") { "standard input".to_owned() } else { path.display().to_string() }
}

/// A file, or standard input for `-`. From then on, `-o` refuses to replace it.
pub fn open(path: &Path) -> Result<Stream<'static>> {
    protected::add_path(path);
    Ok(if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(path)?) })
}

/// A file exactly as it was written, such as a rule file.
pub fn read_text(path: &Path, limit: limits::Limit) -> Result<String> {
    let bytes = open(path).and_then(|file| limit.read_all(file));
    Ok(text::decode(&bytes.map_err(|error| error.about(label(path)))?).into_owned())
}

pub const NOT_A_FILE: &str = "it is not a regular file";

/// Like [`read_text`] for a file that was found in a folder, where a FIFO would block for ever.
pub fn read_stored(path: &Path, limit: limits::Limit) -> Result<String> {
    match path.metadata().is_ok_and(|kind| !kind.is_file()) {
        true => Err(Error::from(NOT_A_FILE).about(label(path))),
        false => read_text(path, limit),
    }
}
