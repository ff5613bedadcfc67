//! A directory on a disk, as a tree.

use crate::input::tree::{FileKind, Tree};
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::Duration;

pub struct Directory(pub PathBuf);

impl Directory {
    /// Like `join`, in one allocation, since an audit makes thousands of these.
    fn path_of(&self, path: &str) -> PathBuf {
        let mut whole = PathBuf::with_capacity(self.0.as_os_str().len() + path.len() + 1);
        whole.extend([&self.0, Path::new(path)]);
        whole
    }
}

impl Tree for Directory {
    fn node(&self, path: &str) -> io::Result<FileKind> {
        use io::ErrorKind::{NotADirectory, NotFound};
        let path = self.path_of(path);
        let found = match fs::symlink_metadata(&path) {
            Err(error) if matches!(error.kind(), NotFound | NotADirectory) => {
                return Ok(FileKind::Missing);
            }
            other => other?,
        };
        let kind = found.file_type();
        // Every read looks at its file first.
        if self.0 != Path::new("/") {
            super::protected::add(Ok(found));
        }
        Ok(match kind {
            _ if kind.is_dir() => FileKind::Directory,
            _ if kind.is_file() => FileKind::File,
            _ if kind.is_symlink() => FileKind::Link(fs::read_link(path)?.to_string_lossy().into()),
            _ => FileKind::Special,
        })
    }

    fn list(&self, path: &str) -> io::Result<Vec<String>> {
        let entries = fs::read_dir(self.path_of(path))?;
        entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into())).collect()
    }

    fn read(&self, path: &str, offset: u64, most: u64) -> io::Result<Vec<u8>> {
        let mut file = File::open(self.path_of(path))?;
        if offset > 0 {
            file.seek(SeekFrom::Start(offset))?;
        }
        let mut bytes = Vec::with_capacity(most.min(4096) as usize);
        file.take(most).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn subdirectories(&self, path: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path_of(path)).into_iter().flatten().flatten();
        let directories = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        directories.filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }

    fn wait(&self, time: Duration) -> bool {
        std::thread::sleep(time);
        true
    }
}
