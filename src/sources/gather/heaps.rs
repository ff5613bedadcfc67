//! Reads the inputs of several hosts, host by host.

use super::owners::{self, is_job_line, key, looks_like_host};
use super::several::{Sorted, given};
use super::{Gathered, Text};
use crate::snapshot::adapter::{Field, parse_guid};
use crate::snapshot::coverage::INPUTS;
use crate::snapshot::{
    ADAPTER, Coverage, DETAIL, ENV, JOB, MATRIX, MODULE, PCI, RDMA, SYSTEM, Snapshot,
};
use crate::sources::trace::Trace;
use crate::sources::{REGISTRY, Wanted};
use crate::sources::{recognise::is_named_after_command, sieve::may_be_read};
use crate::values::hostlist::{short_name, sort_key};
use crate::values::{Error, Order, Result, group_by};
use std::collections::{HashMap, HashSet};

/// The outputs without a host that are told apart by their GUIDs.
const MOST_UNNAMED_OUTPUTS: usize = 2000;

/// What is known to be of one host.
#[derive(Default)]
struct Heap {
    name: String,
    snapshots: Vec<Snapshot>,
    texts: Vec<Text>,
    /// The number of its snapshot among those of the input.
    stored: Option<usize>,
}

fn shows_host(snapshot: &Snapshot) -> bool {
    [PCI, RDMA, ADAPTER, DETAIL, MATRIX, MODULE]
        .iter()
        .any(|kind| snapshot.sections_under(kind).next().is_some())
        || snapshot
            .section(SYSTEM)
            .keys_under("")
            .any(|key| !["hostname", "redacted"].contains(&key))
}

fn is_of_job_alone(snapshot: &Snapshot) -> bool {
    snapshot.sections_under(JOB).next().is_some()
        && snapshot.section(SYSTEM).entry("hostname").is_none()
}

fn guids(snapshot: &Snapshot) -> HashSet<u64> {
    let described = snapshot.descriptions().map(|(.., section)| section);
    let sections = snapshot.sections_under(RDMA).map(|(_, section)| section).chain(described);
    let found =
        sections.filter_map(|section| parse_guid(section.text(Field::NodeGuid.keys().0).ok()?));
    found.filter(|&guid| guid != 0).collect()
}

fn read(snapshots: &[Snapshot], texts: &[Text], wanted: &Wanted) -> Result<Snapshot> {
    let mut own =
        Gathered { snapshots: snapshots.to_vec(), texts: texts.to_vec(), ..Gathered::default() };
    let mut snapshot = own.assemble(wanted)?;
    own.trouble.iter().for_each(|trouble| snapshot.add_gap(INPUTS, &trouble.to_string()));
    Ok(snapshot)
}

fn stem(file: &str) -> &str {
    file.split('.').next().unwrap_or_default()
}

impl Text {
    /// `rows` are the places of those lines in this text.
    fn with(&self, cleaned: String, rows: impl IntoIterator<Item = usize>) -> Text {
        Text {
            cleaned,
            spans: rows.into_iter().map_while(|row| self.spans.get(row).copied()).collect(),
            label: None,
            input: None,
            file: self.file.clone(),
            folder: self.folder.clone(),
            ..*self
        }
    }

    /// The host that its folder or its file is named after, as in `gpu017/` or `ibstat-gpu017.txt`.
    fn host_in_path(&self) -> Option<&str> {
        let stem = stem(&self.file);
        let programs =
            || REGISTRY.iter().filter_map(|own| own.output.as_ref()).flat_map(|own| own.programs);
        let without = |program: &&str| stem.strip_prefix(*program).or(stem.strip_suffix(*program));
        let rest = programs().filter_map(without).min_by_key(|rest| rest.len()).unwrap_or(stem);
        let in_file =
            rest.split('_').map(|word| word.trim_matches('-')).chain(self.file.split('.').skip(1));
        in_file.chain([&*self.folder]).find(|word| looks_like_host(word))
    }
}

impl Gathered {
    /// A heap for each snapshot, with what was saved beside it. Two readings of a host stay apart.
    fn heaps_of_snapshots(&mut self) -> Vec<Heap> {
        let hostname = |own: &Snapshot| {
            own.section(SYSTEM)
                .text("hostname")
                .ok()
                .and_then(|name| short_name(name).map(|_| name.to_owned()))
        };
        let names: Vec<Option<String>> = self.snapshots.iter().map(hostname).collect();
        let repeated: HashSet<&String> = group_by(names.iter().flatten(), |name| *name)
            .into_iter()
            .filter_map(|same| same.get(1).copied())
            .collect();
        let mut heaps = Vec::new();
        for (number, (snapshot, name)) in
            std::mem::take(&mut self.snapshots).into_iter().zip(&names).enumerate()
        {
            let place = self.snapshot_places.get(number).cloned().unwrap_or_default();
            let name = name.clone().filter(|name| !repeated.contains(name)).unwrap_or(place);
            heaps.push(Heap {
                name,
                snapshots: vec![snapshot],
                texts: Vec::new(),
                stored: Some(number),
            });
        }
        for text in self.texts.iter().filter(|text| text.is_incidental) {
            let heap = text.snapshot.and_then(|number| heaps.get_mut(number));
            heap.into_iter().for_each(|heap| heap.texts.push(text.with(text.cleaned.clone(), 0..)));
        }
        heaps
    }

    pub(super) fn of_several(&mut self, wanted: &Wanted) -> Result<Sorted> {
        let mut heaps = self.heaps_of_snapshots();
        let mut places: HashMap<String, usize> =
            heaps.iter().map(|heap| key(&heap.name)).zip(0..).collect();
        let (parts, mut common, mut unnamed) = (self.stretches(true), Vec::new(), Vec::new());
        for (text, part) in &parts {
            let lines = part.text.split_inclusive('\n').zip(part.rows.iter().copied());
            let (of_job, own): (Vec<_>, Vec<_>) =
                lines.partition(|(line, _)| is_job_line(line.trim_end()));
            let joined = |lines: Vec<(&str, usize)>| {
                let (cleaned, rows): (String, Vec<usize>) = lines.into_iter().unzip();
                text.with(cleaned, rows)
            };
            common.extend((!of_job.is_empty()).then(|| joined(of_job)));
            let own = joined(own);
            let Some(name) = part.host.as_deref().or(text.host_in_path()) else {
                unnamed.push(own);
                continue;
            };
            let place = *places.entry(key(name)).or_insert(heaps.len());
            match heaps.get_mut(place) {
                Some(heap) => heap.texts.push(own),
                None => {
                    heaps.push(Heap { name: name.to_owned(), texts: vec![own], ..Heap::default() })
                }
            }
        }
        let mut sorted = Sorted { texts: given(parts), ..Sorted::default() };
        let (mut unread, mut jobs) = (self.unread.clone(), Vec::new());
        for heap in heaps {
            let is_labelled =
                || self.texts.iter().any(|text| text.label.as_ref() == Some(&heap.name));
            // A script on a login node holds for the whole job, but `pdsh env` shows each host's own.
            let has_own_variables =
                |own: &Snapshot| own.section(JOB).keys_under(ENV).next().is_some() && is_labelled();
            match read(&heap.snapshots, &heap.texts, wanted) {
                Ok(snapshot) if shows_host(&snapshot) || has_own_variables(&snapshot) => {
                    let owner = self.trace.add_owner(Some(&heap.name), heap.stored);
                    self.trace.add_texts(&heap.texts, owner);
                    sorted.hosts.push((heap.name, snapshot));
                }
                Ok(snapshot) => {
                    if is_labelled()
                        && REGISTRY
                            .iter()
                            .all(|own| snapshot.coverage(own.name) == Coverage::NeverTried)
                    {
                        unread.push(format!("nothing that {} printed was understood", heap.name));
                    }
                    common.extend(heap.texts);
                    jobs.extend(heap.snapshots.into_iter().filter(is_of_job_alone));
                }
                // The name was a relay's, or another host's output follows without a prompt.
                Err(Error::TwoHosts(_)) => {
                    if heap.stored.is_some() {
                        self.trace.add_owner(Some(&heap.name), heap.stored);
                    }
                    sorted
                        .hosts
                        .extend(heap.snapshots.into_iter().map(|own| (heap.name.clone(), own)));
                    unnamed.extend(heap.texts);
                }
                Err(error) => return Err(error.about(heap.name)),
            }
        }
        common.extend(place_unnamed(&unnamed, &mut sorted, &mut self.trace, wanted)?);
        self.trace.add_texts(&common, None);
        sorted.common = read(&jobs, &common, wanted)?;
        // These were read host by host, so only the texts show which input gave nothing.
        for text in &self.texts {
            let is_read = || text.cleaned.lines().any(|line| may_be_read(line, &wanted.signatures));
            let input = text.input.and_then(|number| self.named.get_mut(number));
            input
                .into_iter()
                .for_each(|input| input.is_understood = input.is_understood || is_read());
        }
        self.unread = unread;
        self.tell_unread(&mut sorted.common);
        sorted.hosts.order_by(|(a, _), (b, _)| sort_key(a).cmp(&sort_key(b)));
        Ok(sorted)
    }
}

/// Gives each output to the host with its GUIDs, or to a new one. Returns the texts of no host.
fn place_unnamed(
    texts: &[Text],
    sorted: &mut Sorted,
    trace: &mut Trace,
    wanted: &Wanted,
) -> Result<Vec<Text>> {
    let (mut common, mut outputs) = (Vec::new(), Vec::new());
    for text in texts {
        // A file of its own is of one host, unless it shows two.
        let is_own_file =
            texts.iter().filter(|other| other.file == text.file).count() == 1 && texts.len() > 1;
        match is_own_file.then(|| read(&[], std::slice::from_ref(text), wanted).ok()).flatten() {
            Some(snapshot) => outputs.push((text.clone(), snapshot, true)),
            None => {
                let mut rows = 0..;
                for output in owners::outputs(&text.cleaned) {
                    let lines = output.lines().count();
                    let output = text.with(output, Vec::from_iter(rows.by_ref().take(lines)));
                    let snapshot = read(&[], std::slice::from_ref(&output), wanted)?;
                    outputs.push((output, snapshot, false));
                }
            }
        }
        if outputs.len() > MOST_UNNAMED_OUTPUTS {
            return Err(format!(
                "this input has over {MOST_UNNAMED_OUTPUTS} outputs that name no host"
            )
            .into());
        }
    }
    let mut known: Vec<HashSet<u64>> = sorted.hosts.iter().map(|(_, own)| guids(own)).collect();
    let named = sorted.hosts.len();
    for (text, snapshot, is_file) in outputs {
        let own = guids(&snapshot);
        let same = known.iter().position(|other| !other.is_disjoint(&own));
        let has_devices = snapshot.sections_under(PCI).next().is_some();
        let is_named_by_file =
            is_file && !text.file.is_empty() && !is_named_after_command(&text.file);
        if !shows_host(&snapshot) {
            common.push(text);
            continue;
        }
        let owner = if let Some((name, host)) = same.and_then(|at| sorted.hosts.get_mut(at)) {
            host.absorb(snapshot)?;
            trace.owners.iter().position(|own| own.as_ref() == Some(name))
        } else if (!own.is_empty() && known.iter().take(named).all(|other| !other.is_empty()))
            || (has_devices && is_named_by_file)
        {
            let name = match is_named_by_file {
                true => stem(&text.file).to_owned(),
                false => format!("host {}", sorted.hosts.len() + 1),
            };
            known.push(own);
            sorted.hosts.push((name.clone(), snapshot));
            trace.add_owner(Some(&name), None)
        } else {
            sorted.unplaced.push(snapshot);
            trace.add_owner(None, None)
        };
        trace.add_texts(&[text], owner);
    }
    Ok(common)
}
