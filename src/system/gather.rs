//! Hands the live host, or the files and folders that the user names, to the sources.

use super::{deadline::Guarded, directory::Directory, files, kernel::RunningKernel};
use crate::input::Root;
use crate::snapshot::Snapshot;
use crate::sources::{self, DEEPEST_FETCHED, Gathered, Layout, Origin, Sorted, Wanted};
use crate::values::{Result, limits};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Under the five seconds that NHC allows a command.
pub const LIVE_TIMEOUT: Duration = Duration::from_secs(4);

/// People leave a zip file where they unpacked it.
fn is_unzipped(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("zip"))
        && path.with_extension("").is_dir()
}

/// A running host's own sysfs, as a container sees it. Its other folders may hold a whole cluster's files.
fn is_mounted_host(top: &Path) -> bool {
    let device = |path: &Path| path.metadata().ok().map(|found| found.dev());
    device(&top.join("sys")).is_some_and(|own| Some(own) != device(top))
}

/// Adds what someone has put into a tree. Its links may point anywhere, so none is followed.
fn add_inside(gathered: &mut Gathered, top: &Path, folder: &str, wanted: &Wanted) -> Result<()> {
    let depth = folder.matches('/').count();
    limits::FOLDER_DEPTH.check(depth)?;
    let layout = Layout::of(|name| top.join(name).exists());
    for entry in files::visible_entries(&top.join(folder))? {
        let path = format!("{folder}{}", entry.file_name().unwrap_or_default().display());
        if entry.is_symlink() {
            continue;
        } else if entry.is_dir() && layout.is_added(&format!("{path}/")) {
            gathered.count_file()?;
            add_inside(gathered, top, &format!("{path}/"), wanted)?;
        } else if entry.is_file() && layout.is_added(&path) && !is_unzipped(&entry) {
            gathered.check_room_for(&path)?;
            gathered.add_in_tree(|own| {
                add_path(own, &entry, wanted, depth).map_err(|error| error.about(&path))
            });
        }
    }
    Ok(())
}

/// Whether a link leads to a folder that is read anyway.
fn stays_within(link: &Path, depth: usize) -> bool {
    let given = link.ancestors().nth(depth + 1).and_then(|given| given.canonicalize().ok());
    link.canonicalize().ok().zip(given).is_some_and(|(target, given)| target.starts_with(given))
}

fn add_path(gathered: &mut Gathered, path: &Path, wanted: &Wanted, depth: usize) -> Result<()> {
    gathered.at(files::label(path), |own| add_file_or_folder(own, path, wanted, depth))
}

fn add_file_or_folder(
    gathered: &mut Gathered,
    path: &Path,
    wanted: &Wanted,
    depth: usize,
) -> Result<()> {
    gathered.count_file()?;
    limits::FOLDER_DEPTH.check(depth)?;
    if !path.is_dir() {
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        let is_stored = path != Path::new("-") && path.is_file();
        let open_again = || files::open(path);
        let origin = if is_stored { Origin::File(&open_again) } else { Origin::Pipe };
        return gathered.add_stream(&file, files::open(path)?, origin, wanted);
    }
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    gathered.in_folder(&name, |own| add_folder(own, path, wanted, depth))
}

fn add_folder(gathered: &mut Gathered, path: &Path, wanted: &Wanted, depth: usize) -> Result<()> {
    let directory = Directory(path.to_owned());
    let root = match wanted.timeout {
        Some(timeout) => Root::find(Guarded::new(directory, timeout)),
        None => Root::find(directory),
    };
    let mut entries = Vec::new();
    if let Some(root) = root {
        gathered.add_tree(&root, wanted)?;
        let top = path.join(root.top());
        if !is_mounted_host(&top) {
            gathered.add_in_tree(|own| add_inside(own, &top, "", wanted));
        }
        for above in Path::new(root.top()).ancestors().skip(1) {
            entries.extend(files::visible_entries(&path.join(above))?);
        }
        entries.retain(|entry| entry.is_file());
    } else {
        entries = files::visible_entries(path)?;
        if entries.is_empty() {
            // The path of a fetched file may lead through a hidden folder.
            entries.extend(files::entries(path)?.into_iter().filter(|entry| entry.is_dir()));
        }
    }
    for entry in entries {
        let name = entry.file_name().unwrap_or_default().display();
        if entry.is_dir() && entry.is_symlink() {
            if !stays_within(&entry, depth) {
                gathered.leave_unread(format!("{name} is a link to a folder; name it as an input"));
            }
        // A FIFO or a device is never opened.
        } else if entry.is_dir() || (entry.is_file() && !is_unzipped(&entry)) {
            add_path(gathered, &entry, wanted, depth + 1).map_err(|error| error.about(name))?;
        }
    }
    Ok(())
}

/// Without a path this reads the live host.
pub fn read(paths: &[PathBuf], wanted: &Wanted) -> Result<Snapshot> {
    read_beside(paths, wanted, String::new)
}

/// How much an input may hold, and what is made of it: one host's snapshot, or a case's evidence.
pub trait Outcome: Sized {
    fn begin() -> Gathered;
    fn end(gathered: Gathered, wanted: &Wanted) -> Result<Self>;
    fn snapshots(&mut self) -> Vec<&mut Snapshot>;
}

impl Outcome for Snapshot {
    fn begin() -> Gathered {
        Gathered::default()
    }

    fn end(gathered: Gathered, wanted: &Wanted) -> Result<Snapshot> {
        gathered.finish(wanted)
    }

    fn snapshots(&mut self) -> Vec<&mut Snapshot> {
        vec![self]
    }
}

impl Outcome for Sorted {
    fn begin() -> Gathered {
        Gathered::for_case(crate::pairs::claim)
    }

    fn end(gathered: Gathered, wanted: &Wanted) -> Result<Sorted> {
        gathered.sort(wanted)
    }

    fn snapshots(&mut self) -> Vec<&mut Snapshot> {
        self.hosts.iter_mut().map(|(_, snapshot)| snapshot).collect()
    }
}

/// `transcript` gives commands with their output, once the live host has been read.
pub fn read_beside<T: Outcome>(
    paths: &[PathBuf],
    wanted: &Wanted,
    transcript: impl FnOnce() -> String,
) -> Result<T> {
    let mut gathered = T::begin();
    if paths.is_empty() || paths.iter().any(|path| files::is_live(path)) {
        let tree = Guarded::new(Directory("/".into()), wanted.timeout.unwrap_or(LIVE_TIMEOUT));
        let root = Root::live(Box::new(tree), &RunningKernel);
        gathered.at("/".to_owned(), |own| own.add_tree(&root, wanted))?;
        gathered.add_transcript(transcript(), wanted)?;
    }
    for path in paths.iter().filter(|path| !files::is_live(path)) {
        gathered.begin_input(files::label(path.file_name().map_or(path, Path::new)));
        add_path(&mut gathered, path, wanted, 0)
            .map_err(|error| error.about(files::label(path)))?;
    }
    T::end(gathered, wanted).map_err(|error| match paths {
        [only] => error.about(files::label(only)),
        _ => error,
    })
}

/// Like [`read`] for the folder of one host of a fleet, with errors that do not name it.
pub fn read_path(path: &Path, wanted: &Wanted) -> Result<Snapshot> {
    let mut gathered = Gathered::default();
    // Looking for a tree at each level costs more than reading a fetched snapshot.
    let only = files::only_file_below(path, DEEPEST_FETCHED);
    add_path(&mut gathered, only.as_deref().unwrap_or(path), wanted, 0)?;
    gathered.finish(wanted)
}

/// The cleaned text of a file that a person saved or pasted.
pub fn read_paste(path: &Path) -> Result<String> {
    files::open(path).and_then(sources::read_paste).map_err(|error| error.about(files::label(path)))
}
