//! Finds the trees and the files in a stream, which may be an archive of a folder.

use super::{
    Claim, Gathered, Origin,
    attached::{NO_TEXT, is_picture},
    past_limit,
    sifter::Sifter,
};
use crate::input::archive::{self, Archive, Keep};
use crate::input::tree::{FileKind, Tree};
use crate::input::{self, Root, Stream};
use crate::snapshot::HEADER_MARK;
use crate::sources::numbering::Kept;
use crate::sources::saved::Layout;
use crate::sources::trace::Whole;
use crate::sources::{Wanted, declared_files, saved, sieve, trees};
use crate::values::{Error, Result, limits, text};
use std::cell::Cell;
use std::collections::BTreeSet;

/// Ansible's fetch keeps a file's whole path below the folder of its host.
pub const DEEPEST_FETCHED: usize = 12;

fn is_hidden(path: &str) -> bool {
    path.split('/').any(|name| name.starts_with('.'))
}

/// What the first pass over an archive keeps. Most of a sosreport must never be held in memory.
fn kept_at_once<'a>(path: &str, sifter: &'a Sifter) -> Option<Keep<'a>> {
    let wanted = sifter.wanted;
    match () {
        () if saved::is_saved_log(path) => Some(sifter.as_syslog(path)),
        () if saved::may_be_output(path) => Some(sifter.as_text(path)),
        () if trees::is_read(path) => Some(Keep::UpTo(limits::SYSFS_FILE)),
        () if saved::may_be_hosts_own(path) && declared_files::may_read(path, wanted) => {
            Some(Keep::UpTo(limits::SYSFS_FILE))
        }
        () if saved::may_be_hosts_own(path) || is_hidden(path) => None,
        () => Some(sifter.as_text(path)),
    }
}

/// With a final slash. The many folders below `sys` and `proc` count as those two.
fn folder_of(path: &str) -> Option<&str> {
    let mut ends = path.match_indices('/').filter_map(|(at, _)| path.get(..=at));
    let is_kernels = |folder: &&str| matches!(folder.rsplit('/').nth(1), Some("sys" | "proc"));
    ends.clone().find(is_kernels).or(ends.next_back()).filter(|_| !is_hidden(path))
}

/// A tree that an archive holds.
struct Found {
    /// With a final slash, unless it is the archive's own top.
    top: String,
    layout: Layout,
    /// The number of its snapshot.
    snapshot: usize,
}

impl Gathered {
    pub fn add_stream(
        &mut self,
        file: &str,
        reader: Stream,
        origin: Origin,
        wanted: &Wanted,
    ) -> Result<()> {
        let (start, reader) = input::peek(reader, 4)?;
        if input::zip::is_zip(&start) {
            return self.add_zip(file, reader, wanted);
        }
        let (start, reader) =
            input::peek(input::decoded(input::unpacked(Box::new(reader))?), 4096)?;
        if !input::is_tar(&start) {
            if input::mail::start_in(&start).is_some() {
                return self.add_mail(reader, wanted);
            }
            let (start, mut reader) = input::peek(reader, if self.is_case { 16 << 10 } else { 0 })?;
            // The sieve would take the lines of a fleet's snapshots for repeats.
            if self.is_case
                && !self.is_in_tree
                && text::decode(&start).contains(&format!(": {HEADER_MARK}"))
            {
                let bytes = limits::ARCHIVE_KEPT.read_all(reader)?;
                if wanted.proof {
                    self.trace.open(&Kept::whole(text::decode(&bytes).into_owned()), None);
                }
                return self.add_framed(file, bytes);
            }
            let claim = self.claim_on(file, &text::decode(&start));
            if claim == Some(Claim::Sole) {
                let whole = Kept::whole(text::decode(&limits::TEXT.read_all(reader)?).into_owned());
                self.open(&whole, Some(Whole::Pairs), wanted);
                return self.add_claimed(file, whole.text, Claim::Sole);
            }
            let mut kept = sieve::read(&mut reader, &wanted.signatures)?;
            claim.into_iter().try_for_each(|own| self.add_claimed(file, kept.text.clone(), own))?;
            if is_picture(&kept.text) {
                kept = Kept::whole(NO_TEXT.to_owned());
            }
            self.open(&kept, claim.map(|_| Whole::Pairs), wanted);
            return self.add_text(file, &kept.text);
        }
        let (mut unread, sifter) = (BTreeSet::new(), Sifter::new(wanted));
        let archive = archive::read(
            reader,
            |path| kept_at_once(path, &sifter),
            |passed_over| {
                unread.extend(folder_of(passed_over).map(String::from));
            },
        )?;
        self.trace.note_sifted(sifter.sifted.into_inner());
        let trees = self.add_archived(archive, wanted, DEEPEST_FETCHED)?;
        for Found { top, layout, .. } in &trees {
            // What a report has in such a folder, the program that made it has put there.
            let is_added = |inside: &str| *layout == Layout::Host && layout.is_added(inside);
            unread.retain(|folder| folder.strip_prefix(top).is_none_or(is_added));
        }
        match self.add_passed_over(&unread, &trees, origin, wanted) {
            // A tree is still judged if the files around it are too much.
            Err(error) if !trees.is_empty() && matches!(error.cause(), Error::Limit(_)) => {
                self.leave_unread(error.to_string());
                Ok(())
            }
            added => added,
        }
    }

    fn add_archived(
        &mut self,
        mut folder: Archive,
        wanted: &Wanted,
        levels: usize,
    ) -> Result<Vec<Found>> {
        let mut tops = Vec::new();
        if let Some(top) = Root::top_in(&folder) {
            let has = |name: &str| {
                folder.node(&format!("{top}{name}")).is_ok_and(|kind| kind != FileKind::Missing)
            };
            let layout = Layout::of(has);
            let beside = folder.split_off(|path| !path.starts_with(&top));
            let added = folder.split_off(|path| {
                path.strip_prefix(&top).is_some_and(|inside| layout.is_added(inside))
            });
            Root::find(folder).iter().try_for_each(|root| self.add_tree(root, wanted))?;
            tops.push(Found { top, layout, snapshot: self.snapshots.len().saturating_sub(1) });
            self.add_in_tree(|own| own.add_members(added, wanted));
            folder = beside;
        }
        let subfolders = if levels > 0 { folder.take_subfolders() } else { Vec::new() };
        let has_visible =
            folder.has_visible_entry() || subfolders.iter().any(|(name, _)| !name.starts_with('.'));
        self.add_members(folder, wanted)?;
        for (name, subfolder) in subfolders {
            if !(has_visible && name.starts_with('.')) {
                let below = self.in_folder(&name, |own| {
                    own.inside(&name, |own| {
                        own.add_archived(subfolder, wanted, levels.saturating_sub(1))
                    })
                })?;
                let moved = |tree: Found| Found { top: format!("{name}/{}", tree.top), ..tree };
                tops.extend(below.into_iter().map(moved));
            }
        }
        Ok(tops)
    }

    /// Only an archive's end shows which folders belong to no tree, so those take a second pass.
    fn add_passed_over(
        &mut self,
        folders: &BTreeSet<String>,
        trees: &[Found],
        origin: Origin,
        wanted: &Wanted,
    ) -> Result<()> {
        let again = match (folders.first(), origin) {
            (None, _) => return Ok(()),
            (_, Origin::File(open)) => input::unpacked(open()?)?,
            (_, Origin::Memory(bytes)) => input::unpacked(Box::new(bytes))?,
            (Some(folder), Origin::Pipe) => {
                self.leave_unread(format!(
                    "the files in {folder} of the archive were not read; unpack it and give the folder"
                ));
                return Ok(());
            }
        };
        let (sifter, kept, mut dropped) = (Sifter::new(wanted), [Cell::new(0), Cell::new(0)], None);
        let is_due = |path: &str| {
            folder_of(path).is_some_and(|own| folders.contains(own))
                && kept_at_once(path, &sifter).is_none()
        };
        let keep = |path: &str| {
            if !is_due(path) {
                return None;
            }
            let [outside, inside] = &kept;
            let count =
                if trees.iter().any(|own| path.starts_with(&own.top)) { inside } else { outside };
            count.set(count.get() + 1);
            // Files past the limit would only fill memory.
            limits::INPUT_FILES.check(count.get()).is_ok().then(|| sifter.as_text(path))
        };
        let mut archive = archive::read(again, keep, |path| {
            if dropped.is_none() && is_due(path) {
                dropped = Some(past_limit(Error::Limit(limits::INPUT_FILES), path));
            }
        })?;
        self.trace.note_sifted(sifter.sifted.take());
        for tree in trees {
            let (logs, earlier) =
                (archive.split_off(|path| path.starts_with(&tree.top)), self.texts.len());
            self.add_in_tree(|own| own.add_members(logs, wanted));
            self.texts.iter_mut().skip(earlier).for_each(|own| own.snapshot = Some(tree.snapshot));
        }
        self.add_members(archive, wanted)?;
        dropped.map_or(Ok(()), Err)
    }

    fn add_members(&mut self, folder: Archive, wanted: &Wanted) -> Result<()> {
        for (path, bytes) in folder.into_files() {
            let name = path.rsplit('/').next().unwrap_or_default();
            let add = |own: &mut Gathered| {
                own.inside(&path, |own| own.add_member(name, &bytes, wanted))
                    .map_err(|error| error.about(name))
            };
            match self.is_in_tree {
                _ if name.starts_with('.') => {}
                true => {
                    self.check_room_for(&path)?;
                    self.add_in_tree(add);
                }
                false => {
                    let added = add(self);
                    self.spare_the_rest(added)?;
                }
            }
        }
        Ok(())
    }

    /// A file of an archived folder. It may be an archive itself, such as a sosreport.
    fn add_member(&mut self, name: &str, bytes: &[u8], wanted: &Wanted) -> Result<()> {
        self.count_file()?;
        limits::TEXT.check(bytes.len())?;
        self.archives_open += 1;
        let added = (limits::NESTED_ARCHIVES.check(self.archives_open))
            .and_then(|()| self.add_stream(name, Box::new(bytes), Origin::Memory(bytes), wanted));
        self.archives_open -= 1;
        added
    }
}
