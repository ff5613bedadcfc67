//! Where a fleet's folder keeps each host's history.

use super::disk;
use crate::history::folder::MEMORY;
use crate::system::files;
use crate::values::{Error, Order, Result, hostlist};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// A fleet's history has a folder for each host in here.
pub const HOSTS: &str = "hosts";

/// The folder of `fleet --history`.
pub struct FleetFolder {
    pub path: PathBuf,
    /// How long to wait for another run's lock.
    pub(super) patience: Duration,
    /// The folders that it had at the start, by their names without a domain.
    by_short_name: HashMap<String, Vec<String>>,
}

fn short(name: &str) -> String {
    name.split('.').next().unwrap_or_default().to_lowercase()
}

/// A name from a file or a label may hold anything, and must stay one plain file name.
fn file_name(host: &str) -> String {
    let is_plain = |at: usize, c: char| c.is_alphanumeric() || (at > 0 && "._-:".contains(c));
    let spell = |(at, c): (usize, char)| {
        if is_plain(at, c) { c.to_string() } else { format!("%{:02x}", u32::from(c)) }
    };
    if host.is_empty() { "%".to_owned() } else { host.char_indices().map(spell).collect() }
}

impl FleetFolder {
    /// Makes it, before any host is asked.
    pub fn prepare(path: &Path, timeout: Option<Duration>) -> Result<FleetFolder> {
        let patience = timeout.unwrap_or(disk::LONGEST_WAIT);
        if disk::create(path, patience)?.has(MEMORY) {
            let path = path.display();
            return Err(format!(
                "{path} is the history of one host; give a fleet a folder of its own"
            )
            .into());
        }
        std::fs::create_dir_all(path.join(HOSTS))
            .map_err(|error| Error::from(error).about(path.display()))?;
        let mut by_short_name = HashMap::<_, Vec<_>>::new();
        for (name, _) in hosts_in(path)?.unwrap_or_default() {
            by_short_name.entry(short(&name)).or_default().push(name);
        }
        Ok(FleetFolder { path: path.to_owned(), patience, by_short_name })
    }

    /// One tool gives a host's name with its domain, and another without.
    pub fn of_host(&self, host: &str) -> PathBuf {
        let own = file_name(host);
        let is_same = |other: &str| {
            other.eq_ignore_ascii_case(&own) || other.contains('.') != own.contains('.')
        };
        let name = match self.by_short_name.get(&short(&own)).map(Vec::as_slice) {
            Some([only]) if is_same(only) => only,
            _ => &own,
        };
        self.path.join(HOSTS).join(name)
    }
}

/// The hosts of a fleet's history with their folders; `None` for the history of one host.
pub fn hosts_in(path: &Path) -> Result<Option<Vec<(String, PathBuf)>>> {
    if !disk::open(path)?.has(HOSTS) {
        return Ok(None);
    }
    let named = |folder: PathBuf| {
        (folder.file_name().unwrap_or_default().to_string_lossy().into_owned(), folder)
    };
    let mut hosts: Vec<_> =
        files::visible_entries(&path.join(HOSTS))?.into_iter().map(named).collect();
    hosts.order_by(|(one, _), (other, _)| hostlist::sort_key(one).cmp(&hostlist::sort_key(other)));
    Ok(Some(hosts))
}
