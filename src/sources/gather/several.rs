//! Sorts the inputs of a case by their hosts. Most are about one, and are then read as a whole.

use super::owners::{self, Stretch, key, looks_like_host};
use super::{Gathered, Text};
use crate::snapshot::coverage::{BENCHMARK, FABRIC_TOOLS};
use crate::snapshot::{Coverage, HEADER_MARK, SYSTEM, Snapshot};
use crate::sources::Wanted;
use crate::sources::trace::{Trace, Whole};
use crate::values::{Error, Result, group_by, limits};
use std::collections::HashSet;

/// A bare table of numbers has no line that a source could claim, and is never longer than this.
const LONGEST_TABLE_BYTES: usize = 64 << 10;

/// A cleaned text of the input, or the part of one that is of one host.
pub struct GivenText {
    pub file: String,
    pub host: Option<String>,
    pub text: String,
}

/// All the evidence of a case.
#[derive(Default)]
pub struct Sorted {
    /// Each with its name, which may be empty for the only one.
    pub hosts: Vec<(String, Snapshot)>,
    /// Beside several hosts: the job's log, and whatever else is of no one host.
    pub common: Snapshot,
    /// The outputs that could be of any of the hosts.
    pub unplaced: Vec<Snapshot>,
    /// What a tool that reaches many hosts printed around their outputs, with its file's name.
    pub framed: Vec<(String, Vec<u8>)>,
    pub texts: Vec<GivenText>,
    pub claimed: Vec<super::Claimed>,
    /// The file or folder of the first snapshot, which may have to stand for its host's name.
    pub first_place: Option<String>,
    pub has_results: bool,
    pub has_fabric: bool,
    pub trace: Trace,
}

impl Gathered {
    /// Takes inputs about any number of hosts. [`Gathered::sort`] ends it.
    pub fn for_case(claimant: super::Claimant) -> Gathered {
        Gathered { is_case: true, claimant: Some(claimant), ..Gathered::default() }
    }

    /// Runs `add` on what lies in a folder, whose name may be a host's.
    pub fn in_folder<T>(&mut self, name: &str, add: impl FnOnce(&mut Gathered) -> T) -> T {
        let outer = std::mem::replace(&mut self.folder, name.to_owned());
        let added = add(self);
        self.folder = outer;
        added
    }

    pub(super) fn add_framed(&mut self, file: &str, bytes: Vec<u8>) -> Result<()> {
        self.trace.read_whole(Whole::Fleet);
        self.text_bytes += bytes.len();
        self.framed.push((file.to_owned(), bytes));
        self.named.last_mut().into_iter().for_each(|named| named.is_understood = true);
        limits::ARCHIVE_KEPT.check(self.text_bytes)
    }

    /// The output of a parallel shell, which may stand in a ticket among other things.
    pub(super) fn add_of_many(&mut self, file: &str, text: &str, error: &Error) -> Result<()> {
        let is_plain = matches!(error, Error::ManyHosts) && !text.contains(HEADER_MARK);
        let Some(parts) = is_plain.then(|| owners::by_label(text)).flatten() else {
            return self.add_framed(file, text.into());
        };
        for Stretch { host, text, rows } in parts {
            let is_complaint = |line: &&str| {
                line.starts_with("pdsh@")
                    || line.starts_with("clush: ")
                    || line.starts_with("srun: error")
            };
            self.unread.extend(text.lines().filter(is_complaint).map(String::from));
            let own = text.split_inclusive('\n').filter(|line| !is_complaint(line));
            self.add_rows(file, &String::from_iter(own), false, Some(&rows))?;
            self.texts.last_mut().into_iter().for_each(|own| own.label.clone_from(&host));
        }
        Ok(())
    }

    /// The texts that a person gave, cut where their host changes.
    pub(super) fn stretches(&self, with_captions: bool) -> Vec<(&Text, Stretch)> {
        let given = self.texts.iter().filter(|text| !text.is_incidental);
        given
            .flat_map(|text| {
                let parts = owners::stretches(&text.cleaned, text.label.as_deref(), with_captions);
                parts.into_iter().map(move |part| (text, part))
            })
            .collect()
    }

    /// Whether the names alone show two hosts. A login node, on which a job was started, is none.
    fn names_several(&self, parts: &[(&Text, Stretch)]) -> bool {
        let is_of_host = |part: &Stretch| part.text.lines().any(owners::starts_host_output);
        let named = parts.iter().filter(|(_, part)| part.host.is_some() && is_of_host(part));
        let names: HashSet<String> =
            named.filter_map(|(_, part)| part.host.as_deref().map(key)).collect();
        let in_folders =
            parts.iter().map(|(text, _)| *text).filter(|text| looks_like_host(&text.folder));
        let has_twin = |same: &Vec<&Text>| {
            same.windows(2).any(|two| matches!(two, [a, b] if a.folder != b.folder))
        };
        names.len() > 1 || group_by(in_folders, |text| &text.file).iter().any(has_twin)
    }

    pub fn sort(mut self, wanted: &Wanted) -> Result<Sorted> {
        let framed = std::mem::take(&mut self.framed);
        let parts = self.stretches(false);
        let is_several = !framed.is_empty() || self.names_several(&parts);
        let texts = given(parts);
        // Only what may turn out to be of two hosts is copied.
        let may_be_several = self.snapshots.len() > 1 || !texts.is_empty();
        let kept = may_be_several.then(|| self.snapshots.clone());
        let whole = (!is_several).then(|| self.assemble(wanted));
        let mut sorted = match (whole, kept) {
            (Some(Ok(whole)), _) => {
                self.trace.add_texts(&self.texts, None);
                self.of_one(whole, texts)?
            }
            (Some(Err(error)), kept)
                if kept
                    .as_ref()
                    .is_none_or(|kept| kept.len() < 2 && !matches!(error, Error::TwoHosts(_))) =>
            {
                return Err(error);
            }
            (_, kept) => {
                self.snapshots = kept.unwrap_or(std::mem::take(&mut self.snapshots));
                self.of_several(wanted)?
            }
        };
        let all = || sorted.hosts.iter().map(|(_, own)| own).chain([&sorted.common]);
        let has = |source: &str| all().any(|own| own.coverage(source) != Coverage::NeverTried);
        let is_table = |own: &GivenText| {
            own.text.len() < LONGEST_TABLE_BYTES && crate::bench::parse(&own.text).is_ok()
        };
        (sorted.has_results, sorted.has_fabric) =
            (has(BENCHMARK) || sorted.texts.iter().any(is_table), has(FABRIC_TOOLS));
        sorted.has_results |= self.has_sure_claim();
        sorted.claimed = std::mem::take(&mut self.claimed);
        if sorted.has_results || sorted.has_fabric {
            let inside = self.texts.into_iter().filter(|text| text.is_incidental);
            sorted.texts.extend(inside.map(|own| GivenText {
                file: own.file,
                host: None,
                text: own.cleaned,
            }));
        }
        (sorted.framed, sorted.trace) = (framed, self.trace);
        sorted.first_place = self.snapshot_places.first().cloned();
        Ok(sorted)
    }

    fn of_one(&mut self, whole: Snapshot, texts: Vec<GivenText>) -> Result<Sorted> {
        let is_judged =
            [BENCHMARK, FABRIC_TOOLS].iter().any(|own| whole.coverage(own) != Coverage::NeverTried);
        let is_result = |own: &GivenText| crate::bench::parse(&own.text).is_ok();
        match self.refusal_of(&whole) {
            Some(_) if is_judged || self.has_sure_claim() || texts.iter().any(is_result) => {
                Ok(Sorted { common: whole, texts, ..Sorted::default() })
            }
            Some(refusal) => Err(refusal),
            None => {
                let is_of_host =
                    |own: &&GivenText| own.text.lines().any(owners::starts_host_output);
                let prompted =
                    || texts.iter().filter(|own| own.host.is_some()).find(is_of_host)?.host.clone();
                let name =
                    whole.section(SYSTEM).text("hostname").ok().map(String::from).or_else(prompted);
                Ok(Sorted {
                    hosts: vec![(name.unwrap_or_default(), whole)],
                    texts,
                    ..Sorted::default()
                })
            }
        }
    }
}

pub(super) fn given(parts: Vec<(&Text, Stretch)>) -> Vec<GivenText> {
    let given = |(text, part): (&Text, Stretch)| GivenText {
        file: text.file.clone(),
        host: part.host,
        text: part.text,
    };
    parts.into_iter().map(given).collect()
}
