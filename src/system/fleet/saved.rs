//! Reads a fleet from files: one input for each host, or the saved output of a tool that reaches many.

use crate::fleet::transport::bookkeeping::{
    self, JOURNAL_FILE, MISSING_HOSTS_FILE, REPORT_START_BYTES, host_name,
};
use crate::fleet::transport::transcript::{self, Place};
use crate::fleet::{Absence, Digest, Gathered, Missing};
use crate::input;
use crate::sources::Wanted;
use crate::system::{files, gather, protected};
use crate::values::{Error, Result, limits, parallel};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs::File, io};

pub fn is_directory_of_hosts(path: &Path) -> bool {
    path.is_dir() && !files::is_tree(path)
}

pub struct Listed {
    pub path: PathBuf,
    place: Place,
}

/// `None` for a report that was written into a folder of hosts, or is being written there now.
fn open_in_folder(path: &Path) -> Result<Option<impl io::Read + use<>>> {
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    let (start, whole) = input::peek(file, REPORT_START_BYTES as u64)?;
    let is_ours = || protected::is_behind(io::stdout(), &metadata);
    if bookkeeping::is_report(&start) || (start.is_empty() && is_ours()) {
        return Ok(None);
    }
    protected::add(Ok(metadata));
    Ok(Some(whole))
}

pub fn is_report(path: &Path) -> bool {
    path.is_file() && open_in_folder(path).is_ok_and(|file| file.is_none())
}

fn read_one<T: Send>(input: &Listed, wanted: &Wanted, digest: Digest<T>) -> Result<Gathered<T>> {
    let (path, host) = (&input.path, host_name(&input.path));
    let lost = |error: Error| Ok(vec![Err(Missing::unreadable(&host, error))]);
    let read = match (path.metadata(), input.place) {
        (Ok(kind), _) if kind.is_dir() => {
            let digested = gather::read_path(path, wanted).and_then(|own| digest(&host, &own));
            digested.map_or_else(lost, |digested| Ok(vec![Ok(digested)]))
        }
        (_, Place::Alone) => files::open(path)
            .map_or_else(lost, |file| transcript::read(&host, input.place, file, wanted, digest)),
        // Opening a FIFO would wait for a writer.
        (Ok(kind), _) if !kind.is_file() => {
            Ok(vec![Err(Missing::new(&host, Absence::Unreadable, files::NOT_A_FILE))])
        }
        _ => match open_in_folder(path) {
            Ok(Some(file)) => transcript::read(&host, input.place, Box::new(file), wanted, digest),
            Ok(None) => Ok(Vec::new()),
            Err(error) => lost(error),
        },
    };
    read.map_err(|error| error.about(files::label(path)))
}

/// The hosts of a folder that have no snapshot from its last run. `stored` names those with a file.
pub fn missing_in(directory: &Path, stored: impl FnOnce() -> Vec<String>) -> Result<Vec<Missing>> {
    let read = |name: &str| {
        let path = directory.join(name);
        path.exists().then(|| files::read_stored(&path, limits::TEXT)).transpose()
    };
    bookkeeping::missing_by(read, stored).map_err(|error| error.about(directory.display()))
}

/// The inputs that the paths hold, and the hosts that were saved as missing.
pub fn list(paths: &[PathBuf]) -> Result<(Vec<Listed>, Vec<Missing>)> {
    let (mut inputs, mut missing) = (Vec::new(), Vec::<Missing>::new());
    for path in paths {
        if path != Path::new("-") {
            path.metadata().map_err(|error| Error::from(error).about(path.display()))?;
        }
        if is_directory_of_hosts(path) {
            let mut entries = files::visible_entries(path)?;
            entries
                .retain(|own| !own.ends_with(MISSING_HOSTS_FILE) && !own.ends_with(JOURNAL_FILE));
            let stored = || entries.iter().filter(|own| !is_report(own)).map(|own| host_name(own));
            missing.extend(missing_in(path, || stored().collect())?);
            inputs
                .extend(entries.into_iter().map(|path| Listed { path, place: Place::AmongHosts }));
        } else if path.ends_with(MISSING_HOSTS_FILE) {
            let listed = bookkeeping::parse_missing(&files::read_text(path, limits::TEXT)?);
            missing.extend(listed.map_err(|error| error.about(path.display()))?);
        } else {
            inputs.push(Listed { path: path.clone(), place: Place::Alone });
        }
    }
    // What an earlier run left of a host that is now missing says nothing about it today.
    let absent: HashSet<&str> = missing.iter().map(|missing| missing.host.as_str()).collect();
    inputs.retain(|input| !absent.contains(host_name(&input.path).as_str()));
    limits::HOSTS.check(inputs.len() + missing.len())?;
    Ok((inputs, missing))
}

pub fn read<T: Send>(paths: &[PathBuf], wanted: &Wanted, digest: Digest<T>) -> Result<Gathered<T>> {
    let (inputs, missing) = list(paths)?;
    let read: Vec<Gathered<T>> =
        parallel::try_map(&inputs, |input| read_one(input, wanted, digest))?;
    let gathered: Gathered<T> =
        read.into_iter().flatten().chain(missing.into_iter().map(Err)).collect();
    limits::HOSTS.check(gathered.len())?;
    if gathered.is_empty() {
        let expected = "expected snapshots, a directory of them, or the output of pdsh, clush, srun, \
                        Ansible or kubectl logs";
        return Err(format!("no host was found; {expected}").into());
    }
    Ok(gathered)
}
