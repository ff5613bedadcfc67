//! What is kept of the inputs so that a finding can name its lines: each file as it was given, and
//! where each cleaned line stood in it. None of it is kept unless [`Wanted::proof`](super::Wanted) asks.

mod align;
mod parts;
mod passages;

pub use passages::{Line, Passages, words};

use super::numbering::{Kept, Numbering};
use crate::input::Root;
use crate::snapshot::{HEADER_MARK, PCI, RDMA, Snapshot};
use crate::values::{
    proof::{self, Proof},
    text,
};
use std::collections::HashMap;
use std::ops::Range;

/// Rows of one of the originals, counted from 0.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    pub original: usize,
    pub first: usize,
    pub last: usize,
}

/// What reads a file as a whole, where no source does.
#[derive(Clone, Copy, PartialEq)]
pub enum Whole {
    /// The results of tests between pairs of hosts.
    Pairs,
    /// The output of a tool that reaches many hosts.
    Fleet,
}

/// A text as it was given, once decoded and sifted.
pub struct Original {
    pub file: String,
    text: String,
    rows: Vec<Range<usize>>,
    numbering: Numbering,
    pub whole: Option<Whole>,
}

/// A text, or one host's part of it, as the sources got it.
#[derive(Clone)]
pub struct Cleaned {
    pub file: String,
    pub text: String,
    /// One for each of its lines.
    pub spans: Vec<Option<Span>>,
    /// Its place among the owners. Without one, it counts for every host.
    pub owner: Option<usize>,
}

pub enum Place {
    /// Its own path, and that of each device's folder or of the kernel's log in it.
    Tree(String, HashMap<String, String>),
    Rows(Span),
}

/// A tree or a saved snapshot.
pub struct Stored {
    pub snapshot: Snapshot,
    pub place: Place,
    pub owner: Option<usize>,
}

#[derive(Default)]
pub struct Trace {
    pub originals: Vec<Original>,
    pub texts: Vec<Cleaned>,
    pub stored: Vec<Stored>,
    /// The hosts of a case of several. One without a name is an output that could be of any.
    pub owners: Vec<Option<String>>,
    /// The path of what is being added.
    pub(super) path: String,
    /// The original that is being added.
    open: Option<usize>,
    /// For the members of archives, which are sifted before they are added.
    sifted: HashMap<String, Numbering>,
    names: HashMap<String, usize>,
}

/// Stands for the kernel's log among a tree's folders.
pub const KERNEL_RING: &str = "dev/kmsg";

impl Original {
    pub fn row(&self, row: usize) -> &str {
        self.rows.get(row).and_then(|range| self.text.get(range.clone())).unwrap_or_default()
    }

    pub fn rows(&self) -> impl Iterator<Item = &str> {
        (0..self.rows.len()).map(|row| self.row(row))
    }
}

fn rows_of(text: &str) -> Vec<Range<usize>> {
    let mut next = 0;
    let range = |row: &str| {
        let start = next;
        next += row.len();
        start..start + row.trim_end_matches(['\n', '\r']).len()
    };
    text::rows(text).map(range).collect()
}

impl Trace {
    /// The path of something inside what is being added.
    pub(super) fn below(&self, inner: &str) -> String {
        match inner.trim_start_matches("./").trim_end_matches('/') {
            "" => self.path.clone(),
            inner if self.path.is_empty() => inner.to_owned(),
            inner => format!("{}/{inner}", self.path.trim_end_matches('/')),
        }
    }

    pub(super) fn note_sifted(&mut self, members: Vec<(String, Numbering)>) {
        for (member, later) in members {
            let own = self.sifted.entry(self.below(&member)).or_default();
            *own = std::mem::take(own).then(later);
        }
    }

    /// The texts and snapshots that are added from now on are of this one.
    pub(super) fn open(&mut self, kept: &Kept, whole: Option<Whole>) {
        let earlier = self.sifted.remove(&self.path).unwrap_or_default();
        let times = self.names.entry(self.path.clone()).and_modify(|own| *own += 1).or_insert(1);
        self.open = Some(self.originals.len());
        self.originals.push(Original {
            file: if *times > 1 { format!("{} ({times})", self.path) } else { self.path.clone() },
            rows: rows_of(&kept.text),
            text: kept.text.clone(),
            numbering: earlier.then(kept.numbering.clone()),
            whole,
        });
    }

    pub(super) fn read_whole(&mut self, whole: Whole) {
        self.originals.last_mut().into_iter().for_each(|own| own.whole = Some(whole));
    }

    /// Where each line of `cleaned` stood in the open original, or in these rows of it.
    pub(super) fn spans(&self, cleaned: &str, rows: Option<&[usize]>) -> Vec<Option<Span>> {
        let Some((number, original)) = self.open.zip(self.originals.last()) else {
            return Vec::new();
        };
        let rows = rows.map_or_else(|| Vec::from_iter(0..original.rows.len()), Vec::from);
        let rows = Vec::from_iter(rows.into_iter().map(|row| (row, original.row(row))));
        let span = |(first, last)| Span { original: number, first, last };
        align::rows_of_lines(cleaned, &rows).into_iter().map(|own| own.map(span)).collect()
    }

    pub(super) fn store_tree(&mut self, root: &Root, snapshot: &Snapshot) {
        let folders = [(PCI, "sys/bus/pci/devices"), (RDMA, "sys/class/infiniband")];
        let devices = folders.into_iter().flat_map(|(kind, folder)| {
            snapshot.sections_under(kind).map(move |(name, _)| (name, format!("{folder}/{name}")))
        });
        let paths = devices.chain([(KERNEL_RING, KERNEL_RING.to_owned())]);
        let found = |(name, path): (&str, String)| {
            Some((name.to_owned(), self.below(&root.place_of(&path)?)))
        };
        let place = Place::Tree(self.below(root.top()), paths.filter_map(found).collect());
        self.stored.push(Stored { snapshot: snapshot.clone(), place, owner: None });
    }

    /// The next snapshot of the open original, which may hold several.
    pub(super) fn store_saved(&mut self, snapshot: &Snapshot) {
        let Some((original, own)) = self.open.zip(self.originals.last()) else { return };
        let mut rows = match self.stored.last().map(|last| &last.place) {
            Some(Place::Rows(span)) if span.original == original => span.last + 1..own.rows.len(),
            _ => 0..own.rows.len(),
        };
        let mut headers = rows.clone().filter(|&row| own.row(row).contains(HEADER_MARK));
        (rows.start, rows.end) =
            (headers.next().unwrap_or(rows.start), headers.next().unwrap_or(rows.end));
        let last = rows.clone().rfind(|&row| own.row(row).contains('}')).unwrap_or(rows.start);
        let place = Place::Rows(Span { original, first: rows.start, last });
        self.stored.push(Stored { snapshot: snapshot.clone(), place, owner: None });
    }

    /// A new owner, with the number of the snapshot that it has.
    pub(super) fn add_owner(&mut self, name: Option<&str>, stored: Option<usize>) -> Option<usize> {
        let owner = Some(self.owners.len());
        self.owners.push(name.map(String::from));
        stored
            .and_then(|own| self.stored.get_mut(own))
            .into_iter()
            .for_each(|own| own.owner = owner);
        owner
    }

    pub fn whole_file(&self, original: usize) -> Option<Proof> {
        Some(Proof { file: self.originals.get(original)?.file.clone(), first: None, last: None })
    }

    /// In the order of the input, with neighbours joined. What was left out of a long log is never named.
    pub fn cite(&self, mut spans: Vec<Span>) -> Vec<Proof> {
        spans.sort_unstable();
        let mut all = Vec::new();
        for of_file in spans.chunk_by(|one, next| one.original == next.original) {
            let original = of_file.first().and_then(|span| self.originals.get(span.original));
            let Some(own) = original else { continue };
            let rows = of_file.iter().flat_map(|span| span.first..=span.last);
            let numbers = rows.filter_map(|row| own.numbering.number(row));
            let ranges = proof::joined(numbers.map(|number| (number, number)).collect());
            all.extend(ranges.into_iter().map(|(first, last)| Proof {
                file: own.file.clone(),
                first: Some(first),
                last: Some(last),
            }));
        }
        all
    }
}
