//! The files of one host's history. A file is replaced whole, or grows by whole lines.

use crate::input;
use crate::snapshot::{self, Snapshot};
use crate::values::{Result, limits, text};
use flate2::{Compression, write::GzEncoder};
use serde::{Serialize, de::DeserializeOwned};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

pub const SNAPSHOTS: &str = "snapshots";
pub const MEMORY: &str = "memory.json";
pub const EVENTS: &str = "events.jsonl";
pub const COUNTERS: &str = "counters.jsonl";
/// The last reading from a different host, which `--accept` can start a new history with.
pub const OTHER_HOST: &str = "other-host.jsonl.gz";
/// Where the files are kept. No other run can use them for as long as this lives.
pub trait Storage {
    /// `None` if there is no such file.
    fn length(&self, name: &str) -> Option<u64>;
    fn open(&self, name: &str) -> Result<Box<dyn Read + Send>>;
    fn list(&self, folder: &str) -> Vec<String>;
    fn make_folder(&self, name: &str) -> Result<()>;
    fn replace(&self, name: &str, bytes: &[u8], is_durable: bool) -> Result<()>;
    fn append(&self, name: &str, line: &str) -> Result<()>;
    fn remove(&self, name: &str) -> Result<()>;
}

pub struct Folder {
    pub path: PathBuf,
    storage: Box<dyn Storage>,
}

pub fn snapshot_name(number: u64) -> String {
    format!("{SNAPSHOTS}/{number:08}.jsonl.gz")
}

impl Folder {
    pub fn new(path: &Path, storage: impl Storage + 'static) -> Folder {
        Folder { path: path.to_owned(), storage: Box::new(storage) }
    }

    /// In whole blocks, as it takes up the disk.
    pub fn size(&self, name: &str) -> u64 {
        self.storage.length(name).unwrap_or(0).next_multiple_of(4096)
    }

    pub fn has(&self, name: &str) -> bool {
        self.storage.length(name).is_some()
    }

    fn file(&self, name: &str) -> Result<Box<dyn Read + Send>> {
        self.storage.open(name)
    }

    /// Oldest first. The clock has no say in that order.
    pub fn snapshot_numbers(&self) -> Vec<u64> {
        let names = self.storage.list(SNAPSHOTS);
        let number = |name: &String| name.strip_suffix(".jsonl.gz")?.parse::<u32>().ok();
        let mut numbers: Vec<u64> = names.iter().filter_map(number).map(u64::from).collect();
        numbers.sort_unstable();
        numbers
    }

    pub fn read_snapshot(&self, name: &str) -> Result<Snapshot> {
        snapshot::parse(&text::decode(
            &limits::TEXT.read_all(input::unpacked(Box::new(self.file(name)?))?)?,
        ))
    }

    pub fn read_json<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        Ok(serde_json::from_slice(&limits::TEXT.read_all(self.file(name)?)?)
            .map_err(|error| error.to_string())?)
    }

    /// Each line that is damaged is named in `problems`.
    pub fn read_lines<T: DeserializeOwned>(
        &self,
        name: &str,
        problems: &mut Vec<String>,
    ) -> Vec<T> {
        let bytes = match self.file(name).and_then(|file| limits::TEXT.read_all(file)) {
            Err(error) if self.has(name) => {
                problems.push(self.damaged(name, error));
                Vec::new()
            }
            read => read.unwrap_or_default(),
        };
        let text = text::decode(&bytes);
        let lines = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
        let parse = |(line, number): (&str, usize)| {
            serde_json::from_str(line)
                .inspect_err(|_| problems.push(self.damaged(name, format!("line {number}"))))
                .ok()
        };
        lines.filter_map(parse).collect()
    }

    pub fn damaged(&self, name: &str, detail: impl ToString) -> String {
        format!(
            "{} is damaged, and was skipped ({})",
            self.path.join(name).display(),
            detail.to_string()
        )
    }

    /// `is_durable` waits for the disk. A file that can be rebuilt does not need that.
    pub fn replace(&self, name: &str, bytes: &[u8], is_durable: bool) -> Result<()> {
        self.storage.replace(name, bytes, is_durable)
    }

    pub fn write_snapshot(&self, name: &str, snapshot: &Snapshot) -> Result<()> {
        self.storage.make_folder(SNAPSHOTS)?;
        let mut packed = GzEncoder::new(Vec::new(), Compression::default());
        packed.write_all(snapshot::write(snapshot).as_bytes())?;
        self.replace(name, &packed.finish()?, true)
    }

    pub fn append(&self, name: &str, item: &impl Serialize) -> Result<()> {
        self.storage.append(name, &line_of(item))
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        if self.has(name) { self.storage.remove(name) } else { Ok(()) }
    }
}

pub fn line_of(item: &impl Serialize) -> String {
    text::printable_json(serde_json::to_string(item).unwrap_or_default()) + "\n"
}
