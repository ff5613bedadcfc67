//! Streams a tar archive, keeping in memory only the files that collection may read.

use super::tree::{FileKind, Tree};
use crate::values::limits::{self, Limit};
use crate::values::{Error, Result};
use std::io::{self, Read};
use std::{cell::Cell, collections::BTreeMap};
use tar::EntryType;

/// The tar library reads a long name whole, so the bytes between two entries are capped.
const MOST_HEADER_BYTES: u64 = 1 << 20;
/// A pipe holds this much, and most of a large archive is only passed over.
const READ_BYTES: usize = 64 << 10;
/// Roughly what the map spends on an entry besides its bytes.
const ENTRY_OVERHEAD: usize = 128;

/// Directories are implied by the paths below them.
#[derive(Default)]
pub struct Archive(BTreeMap<String, (FileKind, Vec<u8>)>);

struct Metered<'a> {
    reader: io::BufReader<&'a mut dyn Read>,
    allowance: &'a Cell<u64>,
}

impl Read for Metered<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.reader.read(buffer)?;
        let left = self.allowance.get().checked_sub(length as u64);
        self.allowance.set(left.ok_or_else(|| io::Error::other("an entry's header is too long"))?);
        Ok(length)
    }
}

fn normalise(path: &[u8]) -> String {
    let path = String::from_utf8_lossy(path);
    path.split('/').filter(|part| !matches!(*part, "" | ".")).collect::<Vec<_>>().join("/")
}

fn is_regular(kind: EntryType) -> bool {
    matches!(kind, EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse)
}

/// How much of a wanted file is kept.
pub enum Keep<'a> {
    /// One byte more than this, so that a reader sees that it is past the limit.
    UpTo(Limit),
    Sifted(Box<Sift<'a>>),
}

pub type Sift<'a> = dyn Fn(&mut dyn Read) -> Result<Vec<u8>> + 'a;

/// `wanted` gives the limit on the size of a path's content, or `None` to leave the path out.
/// `passed_over` learns of each regular file that is left out.
pub fn read<'a>(
    mut reader: impl Read,
    wanted: impl Fn(&str) -> Option<Keep<'a>>,
    mut passed_over: impl FnMut(&str),
) -> Result<Archive> {
    let (mut archive, mut kept) = (Archive::default(), 0);
    walk(&mut reader, &mut |path, entry| {
        let Some(keep) = wanted(&path).filter(|_| !path.is_empty()) else {
            if is_regular(entry.header().entry_type()) {
                passed_over(&path);
            }
            return Ok(());
        };
        let (node, bytes) = archive.content(keep, entry)?;
        let target = if let FileKind::Link(target) = &node { target.len() } else { 0 };
        // A later entry of the same path takes the earlier one's place.
        kept += bytes.len()
            + target
            + if archive.0.contains_key(&path) { 0 } else { path.len() + ENTRY_OVERHEAD };
        archive.0.insert(path, (node, bytes));
        limits::ARCHIVE_KEPT.check(kept)
    })?;
    Ok(archive)
}

/// Passes on everything but directories, and keeps nothing. Only a regular file has content.
pub fn each_file(
    mut reader: impl Read,
    limit: Limit,
    mut take: impl FnMut(&str, Vec<u8>) -> Result<()>,
) -> Result<()> {
    walk(&mut reader, &mut |path, entry| match Archive::default()
        .content(Keep::UpTo(limit), entry)?
    {
        _ if entry.header().entry_type().is_pax_global_extensions() => Ok(()),
        (FileKind::Directory, _) => Ok(()),
        (_, bytes) => take(&path, bytes),
    })
}

type Entry<'a, 'm> = tar::Entry<'a, Metered<'m>>;
type Visit<'v> = &'v mut dyn FnMut(String, &mut Entry) -> Result<()>;

fn walk(reader: &mut dyn Read, visit: Visit) -> Result<()> {
    visit_entries(reader, visit).map_err(|error| match error {
        Error::Io(error) => {
            Error::CutShort(format!("the archive is damaged or cut short ({error})"))
        }
        other => other,
    })
}

fn visit_entries(reader: &mut dyn Read, visit: Visit) -> Result<()> {
    let allowance = Cell::new(MOST_HEADER_BYTES);
    let mut tar = tar::Archive::new(Metered {
        reader: io::BufReader::with_capacity(READ_BYTES, reader),
        allowance: &allowance,
    });
    let mut unpacked = 0u64;
    for (index, entry) in tar.entries()?.enumerate() {
        let mut entry = entry?;
        unpacked = unpacked.saturating_add(entry.size());
        limits::ARCHIVE_BYTES.check(unpacked)?;
        limits::ARCHIVE_ENTRIES.check(index + 1)?;
        allowance.set(entry.size() + MOST_HEADER_BYTES);
        visit(normalise(&entry.path_bytes()), &mut entry)?;
        io::copy(&mut entry, &mut io::sink())?;
        allowance.set(MOST_HEADER_BYTES);
    }
    // A whole archive has a second block of zeros after the one that ended the entries.
    let mut rest = tar.into_inner();
    rest.read_exact(&mut [0; 512])?;
    // A compressed stream's checksum comes after all of that, and is checked only if it is read.
    allowance.set(limits::ARCHIVE_BYTES.most - unpacked);
    io::copy(&mut rest, &mut io::sink())?;
    Ok(())
}

impl Archive {
    /// Moves these paths into an archive of their own.
    pub fn split_off(&mut self, is_moved: impl Fn(&str) -> bool) -> Archive {
        let (moved, rest) =
            std::mem::take(&mut self.0).into_iter().partition(|(path, _)| is_moved(path));
        self.0 = rest;
        Archive(moved)
    }

    /// Moves each directory at the top into an archive of its own.
    pub fn take_subfolders(&mut self) -> Vec<(String, Archive)> {
        let mut subfolders = BTreeMap::<String, Archive>::new();
        for (path, entry) in std::mem::take(&mut self.0) {
            let (archive, path) = match path.split_once('/') {
                Some((name, rest)) => (subfolders.entry(name.into()).or_default(), rest.into()),
                None => (&mut *self, path),
            };
            archive.0.insert(path, entry);
        }
        subfolders.into_iter().collect()
    }

    pub fn has_visible_entry(&self) -> bool {
        self.0.keys().any(|path| !path.starts_with('.'))
    }

    /// The paths and contents of the regular files that were kept.
    pub fn into_files(self) -> impl Iterator<Item = (String, Vec<u8>)> {
        let files = self.0.into_iter().filter(|(_, (kind, _))| *kind == FileKind::File);
        files.map(|(path, (_, bytes))| (path, bytes))
    }

    fn content(&self, keep: Keep, entry: &mut Entry) -> Result<(FileKind, Vec<u8>)> {
        let target = entry.link_name_bytes().unwrap_or_default().into_owned();
        let node = match entry.header().entry_type() {
            EntryType::Directory => FileKind::Directory,
            EntryType::Symlink => FileKind::Link(String::from_utf8_lossy(&target).into()),
            EntryType::Link => {
                let original = self.0.get(&normalise(&target)).cloned();
                return Ok(original.unwrap_or((FileKind::Missing, Vec::new())));
            }
            kind if is_regular(kind) => FileKind::File,
            _ => FileKind::Special,
        };
        let mut bytes = Vec::new();
        match keep {
            Keep::UpTo(limit) => drop(entry.take(limit.most + 1).read_to_end(&mut bytes)?),
            Keep::Sifted(sift) => bytes = sift(entry)?,
        }
        bytes.shrink_to_fit();
        Ok((node, bytes))
    }

    fn below(&self, path: &str) -> impl Iterator<Item = &str> {
        let prefix = if path.is_empty() { String::new() } else { format!("{path}/") };
        self.0.range(prefix.clone()..).map_while(move |(path, _)| path.strip_prefix(&prefix))
    }
}

impl Tree for Archive {
    fn node(&self, path: &str) -> io::Result<FileKind> {
        Ok(match self.0.get(path) {
            Some((node, _)) => node.clone(),
            None if self.below(path).next().is_some() => FileKind::Directory,
            None => FileKind::Missing,
        })
    }

    fn list(&self, path: &str) -> io::Result<Vec<String>> {
        let mut names: Vec<&str> =
            self.below(path).filter_map(|rest| rest.split('/').next()).collect();
        names.sort_unstable();
        names.dedup();
        Ok(names.into_iter().map(String::from).collect())
    }

    fn read(&self, path: &str, offset: u64, most: u64) -> io::Result<Vec<u8>> {
        let (_, bytes) = self.0.get(path).ok_or(io::ErrorKind::NotFound)?;
        let rest = bytes.get(offset as usize..).unwrap_or_default();
        Ok(rest.get(..most as usize).unwrap_or(rest).to_vec())
    }
}
