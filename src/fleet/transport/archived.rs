//! A tar archive of a folder from `--save` or from Ansible's `--tree`.

use super::bookkeeping::{self, JOURNAL_FILE, MISSING_HOSTS_FILE, host_name};
use crate::fleet::Gathered;
use crate::input::{self, archive, framing::Framing};
use crate::snapshot::HEADER_MARK;
use crate::values::{Result, limits, parallel, text};
use std::collections::{HashMap, HashSet};
use std::{io::Read, path::Path};

/// Files are judged this many bytes at a time, on all cores.
const BATCH_BYTES: usize = 2 << 20;

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}

fn is_bookkeeping(name: &str) -> bool {
    [MISSING_HOSTS_FILE, JOURNAL_FILE].contains(&name)
}

/// An archive cannot be read twice, so its first file decides. A snapshot with a text's ending is
/// part of one host's outputs.
pub fn holds_hosts(start: &[u8]) -> bool {
    let mut archive = tar::Archive::new(start);
    let entries = archive.entries().into_iter().flatten().map_while(|entry| entry.ok());
    let mut files = entries.filter(|entry| entry.header().entry_type().is_file());
    let first = files.find_map(|entry| {
        let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let (content, _) = input::peek(entry, 512).ok()?;
        (!file_name(&path).starts_with('.')).then_some((path, content))
    });
    first.filter(|_| input::is_tar(start)).is_some_and(|(path, content)| {
        let is_text = [".txt", ".log", ".out"].iter().any(|ending| path.ends_with(ending));
        is_bookkeeping(file_name(&path))
            || bookkeeping::is_report(&content)
            || (content.starts_with(HEADER_MARK.as_bytes()) && !is_text)
            || Framing::of(&text::decode(&content), |_| false) == Some(Framing::AnsibleResult)
    })
}

/// Gives the hosts in one file of an archive, by that file's host name and bytes.
type ReadFile<'a, T> = dyn Fn(&str, &[u8]) -> Result<Gathered<T>> + Sync + 'a;

pub fn read<T: Send>(reader: impl Read, read_file: &ReadFile<T>) -> Result<Gathered<T>> {
    let (mut gathered, mut stored, mut notes) = (Vec::new(), Vec::new(), HashMap::new());
    let (mut batch, mut batch_bytes) = (Vec::<(String, Vec<u8>)>::new(), 0);
    let mut judge = |batch: Vec<(String, Vec<u8>)>| -> Result<()> {
        let read =
            |(host, bytes): (String, Vec<u8>)| read_file(&host, &bytes).map(|hosts| (host, hosts));
        gathered.extend(parallel::try_map(batch, read)?);
        limits::HOSTS.check(gathered.len())
    };
    let mut folder = None;
    archive::each_file(reader, limits::TEXT, |path, bytes| {
        let name = file_name(path);
        if name.starts_with('.') || bookkeeping::is_report(&bytes) {
            return Ok(());
        }
        let own_folder = path.strip_suffix(name).unwrap_or_default();
        if folder.get_or_insert_with(|| own_folder.to_owned()) != own_folder {
            return Err("this archive has hosts in several folders; unpack it and give one".into());
        } else if is_bookkeeping(name) {
            notes.insert(name.to_owned(), text::decode(&bytes).into_owned());
            return Ok(());
        }
        stored.push(host_name(Path::new(name)));
        batch_bytes += bytes.len();
        batch.push((host_name(Path::new(name)), bytes));
        if batch_bytes >= BATCH_BYTES {
            batch_bytes = 0;
            judge(std::mem::take(&mut batch))?;
        }
        Ok(())
    })?;
    judge(batch)?;
    let missing = bookkeeping::missing_by(|name| Ok(notes.get(name).cloned()), || stored)?;
    // What an earlier run left of a host that is now missing says nothing about it today.
    let absent: HashSet<&String> = missing.iter().map(|gone| &gone.host).collect();
    gathered.retain(|(host, _)| !absent.contains(host));
    Ok(gathered
        .into_iter()
        .flat_map(|(_, hosts)| hosts)
        .chain(missing.into_iter().map(Err))
        .collect())
}
