//! Reads any number of inputs into a snapshot of one host, or of each host of a case.

mod attached;
mod beside;
mod claims;
mod folders;
mod heaps;
mod named;
mod origin;
mod owners;
mod several;
mod sifter;
mod traced;

pub use beside::read_around_snapshot;
pub use claims::{Claim, Claimant, Claimed};
pub use folders::DEEPEST_FETCHED;
pub use named::is_telling;
pub use origin::Origin;
pub use owners::looks_like_host;
pub use several::{GivenText, Sorted};

use super::trace::{Span, Trace};
use super::unwrap::prepare;
use super::{Piece, cut::Cut};
use super::{REGISTRY, Wanted, rdma_sysfs, saved, trees};
use crate::input::{Root, framing::Framing};
use crate::snapshot::coverage::{INPUTS, UNRECOGNISED};
use crate::snapshot::{self, Coverage, DETAIL, JOB, PCI, RDMA, SYSTEM, Snapshot};
use crate::values::{Error, Order, Result, hostlist::short_name, limits, text};
use named::Named;
use std::{collections::BTreeSet, io::Read};

/// A paste of a whole shell session has hundreds.
const MOST_UNRECOGNISED: usize = 12;
const MOST_UNREAD: usize = 4;

const EXPECTED: &str = "expected the output of lspci, ibstat or ibv_devinfo, a sysfs tree or a tar \
                        archive of one, a sosreport or an hcaaudit snapshot";
/// The shell prints each command above its output, which tells the outputs apart.
pub const COLLECT_ALL: &str = "sudo sh -xc 'uname -a; ibv_devinfo -v; ibdev2netdev -v; lspci -nnvvv; \
                           nvidia-smi topo -m; dmesg' >node.txt 2>&1";

#[derive(Clone)]
struct Text {
    /// Without its directory. It may name the command.
    file: String,
    /// The last folder of its path. It may name the host.
    folder: String,
    cleaned: String,
    label: Option<String>,
    /// A report saved it, so nobody expects it to be read.
    is_incidental: bool,
    /// The number of the named input that it is from.
    input: Option<usize>,
    /// That of the last snapshot before it, beside which an incidental text was saved.
    snapshot: Option<usize>,
    /// Where each cleaned line stood in its file. Empty unless proof is wanted.
    spans: Vec<Option<Span>>,
}

/// The inputs that have been read so far.
#[derive(Default)]
pub struct Gathered {
    /// The inputs may be of several hosts.
    is_case: bool,
    claimant: Option<Claimant>,
    claimed: Vec<Claimed>,
    snapshots: Vec<Snapshot>,
    /// The file or folder that each of them is from.
    snapshot_places: Vec<String>,
    /// The folder that is being added.
    folder: String,
    framed: Vec<(String, Vec<u8>)>,
    texts: Vec<Text>,
    text_bytes: usize,
    files: usize,
    /// These count apart, so that a host's many logs leave room for the other inputs.
    files_in_trees: usize,
    archives_open: usize,
    mails_open: usize,
    named: Vec<Named>,
    /// The files that are being added lie inside a tree.
    is_in_tree: bool,
    /// What was left unread, and why.
    unread: Vec<String>,
    /// Why the input is refused if nothing else in it shows an adapter.
    trouble: Option<Error>,
    trace: Trace,
}

/// The hosts of one NCCL job are judged together, whichever tool gathered their logs.
fn framing_of_many(text: &str) -> Option<Framing> {
    const START_BYTES: usize = 16 << 10;
    if text.starts_with(snapshot::HEADER_MARK) {
        return None;
    }
    let start = text::decode(text.as_bytes().get(..START_BYTES).unwrap_or(text.as_bytes()));
    let framing = Framing::of(&start, |_| false)?;
    let is_job_log = text.contains(" NCCL ") && !Snapshot::is_in(text);
    (!is_job_log && framing.needs_sorting(text)).then_some(framing)
}

fn past_limit(error: Error, path: &str) -> Error {
    error.about(format!("{path} and the files after it were not read"))
}

impl Gathered {
    pub fn count_file(&mut self) -> Result<()> {
        let files = if self.is_in_tree { &mut self.files_in_trees } else { &mut self.files };
        *files += 1;
        limits::INPUT_FILES.check(*files)
    }

    /// Whether the file at this path in a tree is within the limits on all such files together.
    pub fn check_room_for(&self, path: &str) -> Result<()> {
        (limits::INPUT_FILES.check(self.files_in_trees + 1))
            .and(limits::ARCHIVE_KEPT.check(self.text_bytes))
            .map_err(|error| past_limit(error, path))
    }

    fn add_snapshot(&mut self, file: &str, snapshot: Snapshot) {
        let input = self.named.last().map_or("", |named| &named.name);
        let place = [file, &self.folder, input].into_iter().find(|name| !name.is_empty());
        self.snapshot_places.push(place.unwrap_or_default().to_owned());
        self.snapshots.push(snapshot);
        self.named.last_mut().into_iter().for_each(|named| named.is_understood = true);
    }

    /// Says what was left unread, which makes an audit incomplete.
    pub fn leave_unread(&mut self, what: String) {
        self.unread.push(what);
    }

    pub fn add_tree(&mut self, root: &Root, wanted: &Wanted) -> Result<()> {
        let outputs = if root.is_live { Vec::new() } else { saved::outputs(root, wanted) };
        let snapshot = trees::collect(root, wanted, &mut self.trouble)?;
        if wanted.proof {
            self.trace.store_tree(root, &snapshot);
        }
        self.add_snapshot("", snapshot);
        for output in outputs {
            match output {
                Ok((file, path, kept)) => {
                    let path = format!("{}{}", root.top(), path.trim_start_matches("./"));
                    self.inside(&path, |own| own.open(&kept, None, wanted));
                    self.add_output(&file, &kept.text, true)?
                }
                Err(error) => self.leave_unread(error.to_string()),
            }
        }
        Ok(())
    }

    /// Runs `add` on files that lie inside a tree. One that is refused does not cost the tree.
    pub fn add_in_tree(&mut self, add: impl FnOnce(&mut Gathered) -> Result<()>) {
        let was_in_tree = std::mem::replace(&mut self.is_in_tree, true);
        let refusal = add(self).err();
        self.unread.extend(refusal.map(|error| error.to_string()));
        self.is_in_tree = was_in_tree;
    }

    fn add_text(&mut self, file: &str, text: &str) -> Result<()> {
        let has_second = || text.contains(&format!("\n{}", snapshot::HEADER_MARK));
        if self.is_case && text.starts_with(snapshot::HEADER_MARK) && has_second() {
            let mut each = text.split(snapshot::HEADER_MARK).skip(1);
            return each
                .try_for_each(|own| self.add_of_one("", &[snapshot::HEADER_MARK, own].concat()));
        }
        match self.add_of_one(file, text) {
            Err(error @ (Error::ManyHosts | Error::Framed(_)))
                if self.is_case && !self.is_in_tree =>
            {
                self.add_of_many(file, text, &error)
            }
            added => added,
        }
    }

    fn add_of_one(&mut self, file: &str, text: &str) -> Result<()> {
        let starts =
            |mark: &str| text::pasted_lines(text).take(20).any(|line| line.starts_with(mark));
        if text.contains(&format!(": {}", snapshot::HEADER_MARK)) {
            return Err(Error::ManyHosts);
        } else if let Some(framing) = framing_of_many(text) {
            return Err(Error::Framed(framing.printed_by()));
        } else if Snapshot::is_in(text) || starts("{\"in\":") || starts("{\"hca") {
            let snapshot = snapshot::parse(text)?;
            self.trace.store_saved(&snapshot);
            self.add_snapshot(file, snapshot);
            return self.add_beside_snapshot(&snapshot::text_beside(text));
        } else if starts("# Archive created by ttar") {
            return Err(
                "a ttar text archive is not an input; unpack it and give the directory".into()
            );
        }
        self.add_output(file, text, self.is_in_tree)
    }

    fn add_output(&mut self, file: &str, text: &str, is_incidental: bool) -> Result<()> {
        self.add_rows(file, text, is_incidental, None)
    }

    /// `rows` are those of its file that the text was made of, unless it is all of them.
    fn add_rows(
        &mut self,
        file: &str,
        text: &str,
        is_incidental: bool,
        rows: Option<&[usize]>,
    ) -> Result<()> {
        self.text_bytes += text.len();
        limits::ARCHIVE_KEPT.check(self.text_bytes)?;
        let (cleaned, label) = prepare(&super::bios_settings::without_unlisted_files(text))?;
        let cleaned = super::bios_settings::without_dumps(cleaned);
        if let Some(own) = self.named.last_mut() {
            own.is_understood |= named::is_quiet_log(text);
        }
        let input = self.named.len().checked_sub(1);
        let (folder, snapshot) = (self.folder.clone(), self.snapshots.len().checked_sub(1));
        self.texts.push(Text {
            file: file.to_owned(),
            folder,
            spans: self.trace.spans(&cleaned, rows),
            cleaned,
            label,
            is_incidental,
            input,
            snapshot,
        });
        Ok(())
    }

    /// All texts are read together, so it does not matter how they were split into files.
    fn read_texts(&mut self, whole: &mut Snapshot, wanted: &Wanted) -> Result<()> {
        let (mut cut, mut snapshot, mut hosts) =
            (Cut::new(&wanted.signatures), Snapshot::default(), Vec::new());
        for Text { file, cleaned, label, is_incidental, .. } in &self.texts {
            let earlier = cut.unrecognised.len();
            // A file's name does not make its bytes a command's output, such as a quiet log.
            let start = String::from_iter(cleaned.chars().take(4096));
            let has_piece = cut.add(if text::is_binary(&start) { "" } else { file }, cleaned);
            if *is_incidental {
                cut.unrecognised.truncate(earlier);
            } else if !has_piece && cut.unrecognised.len() == earlier && !cleaned.is_empty() {
                cut.unrecognised.push(file);
            }
            hosts.extend(label.as_deref().map(|name| ("the label", name)));
        }
        let has_paste = self.texts.iter().any(|text| !text.is_incidental);
        for (source, pieces) in cut
            .pieces
            .iter_mut()
            .filter_map(|(&index, pieces)| Some((REGISTRY.get(index)?, pieces)))
        {
            let Some(output) = &source.output else { continue };
            let prompts = pieces.iter().filter_map(|piece| piece.command?.host);
            hosts.extend(
                prompts
                    .filter(|_| source.judged_by.is_none() && source.log.is_none())
                    .map(|name| ("a prompt on", name)),
            );
            whole.check_names(&hosts)?;
            let mut telling = BTreeSet::new();
            for piece in pieces.iter() {
                let input = self.texts.get(piece.place.0 - 1).and_then(|text| text.input);
                telling.extend(
                    input.filter(|input| {
                        !telling.contains(input) && named::is_telling(piece, output)
                    }),
                );
            }
            Piece::pool(pieces);
            let read = (output.read)(pieces, &mut snapshot);
            for input in telling.into_iter().filter(|_| !matches!(read, Ok(Coverage::NeverTried))) {
                self.named.get_mut(input).into_iter().for_each(|named| named.is_understood = true);
            }
            // The brackets above JSON go to whichever source the command or the file is named after.
            let is_bracket = |line: &&str| ["[", "{", "[ {"].contains(line);
            let has_only_brackets = pieces
                .iter()
                .all(|each| !each.lines.is_empty() && each.lines.iter().all(is_bracket));
            match read {
                Ok(Coverage::NeverTried) if source.overhears.is_some() => {}
                Ok(Coverage::NeverTried) if has_paste && !has_only_brackets => {
                    cut.unrecognised.push(source.name)
                }
                Ok(coverage) => snapshot.cover(source.name, coverage),
                Err(Error::Unusable(why)) => {
                    snapshot.add_gap(source.name, &why);
                    self.trouble = Some(Error::Unusable(why));
                }
                Err(error) => return Err(error),
            }
        }
        cut.unrecognised.retain(|name| !name.is_empty() && name.len() <= 60);
        cut.unrecognised.sort_unstable();
        cut.unrecognised.dedup();
        for name in cut.unrecognised.iter().take(MOST_UNRECOGNISED) {
            snapshot.section_mut(UNRECOGNISED).set_text(name, "yes");
        }
        if cut.unrecognised.len() > MOST_UNRECOGNISED {
            // Its brackets sort it behind the names.
            let more = format!("{{{} more}}", cut.unrecognised.len() - MOST_UNRECOGNISED);
            snapshot.section_mut(UNRECOGNISED).set_text(&more, "yes");
        }
        let logged =
            Vec::from_iter(snapshot.sections_under(JOB).map(|(name, _)| format!("{JOB}{name}")));
        if !logged.is_empty()
            && self.texts.iter().any(|text| super::benchmark::spans_hosts(&text.cleaned))
        {
            logged.iter().for_each(|host| snapshot.section_mut(host).set_text("many_nodes", "yes"));
        }
        whole.absorb(snapshot)?;
        // A prompt is enough to tell which of a job's hosts this is.
        let is_of_job = |name: &&str| {
            whole
                .sections_under(snapshot::JOB)
                .any(|(own, _)| short_name(own).is_some() && short_name(own) == short_name(name))
        };
        if let Some(name) = hosts.iter().map(|(_, name)| *name).find(is_of_job) {
            whole.section_mut(SYSTEM).fill("hostname", Some(name));
        }
        whole.check_names(&hosts)
    }

    /// Why an input from which no source could take anything is of no use.
    fn refusal(&self, snapshot: &Snapshot) -> Error {
        let found =
            REGISTRY.iter().filter(|source| snapshot.coverage(source.name) != Coverage::NeverTried);
        let pointer = found.filter_map(|source| Some((source.gives, source.judged_by?))).next();
        // A bare table of numbers, as NetPIPE writes it, has no line that a source could claim.
        let is_result = |text: &Text| crate::bench::parse(&text.cleaned).is_ok();
        match pointer
            .or_else(|| self.texts.iter().any(is_result).then_some(("a benchmark result", "perf")))
        {
            Some((what, command)) => {
                format!("this is {what}; `hcaaudit {command}` reads it").into()
            }
            None if self.texts.is_empty() => {
                format!("no sys or proc directory here, and no saved output; {EXPECTED}").into()
            }
            None if self.texts.iter().all(|text| text.cleaned.is_empty()) => {
                Error::Empty(format!("the input is empty; {EXPECTED}"))
            }
            None if self.is_case => format!(
                "no PCI device or RDMA port found in this text, and no log or result; to collect them, run on that host: {COLLECT_ALL}"
            )
            .into(),
            None => format!("no PCI device or RDMA port found in this text; {EXPECTED}").into(),
        }
    }

    /// All the inputs as one host's, whether or not they show anything.
    fn assemble(&mut self, wanted: &Wanted) -> Result<Snapshot> {
        let has_many = self.snapshots.len() > 1 || !self.texts.is_empty();
        if self.snapshots.len() > 1 {
            // The newest counts for most, in whichever order they were given.
            let taken =
                |snapshot: &Snapshot| snapshot.section(SYSTEM).text("taken").ok().map(String::from);
            self.snapshots
                .order_by_key(|each| std::cmp::Reverse((taken(each), snapshot::write(each))));
        }
        let mut whole = Snapshot::default();
        std::mem::take(&mut self.snapshots).into_iter().try_for_each(|each| whole.absorb(each))?;
        if has_many {
            self.read_texts(&mut whole, wanted)?;
            whole.check_identities()?;
        }
        limits::FUNCTIONS.check(whole.sections_under(DETAIL).count())?;
        self.tell_unread(&mut whole);
        wanted.counters.inspect(|&interval| rdma_sysfs::expect_counters(&mut whole, interval));
        Ok(whole)
    }

    fn tell_unread(&self, whole: &mut Snapshot) {
        let unread = Vec::from_iter(self.unread.iter().cloned().chain(self.unused_inputs()));
        if let Some(first) = unread.chunks(MOST_UNREAD).next() {
            let more = Some(unread.len() - first.len()).filter(|&more| more > 0);
            let more = more.map(|more| format!("; and {more} more")).unwrap_or_default();
            whole.add_gap(INPUTS, &(first.join("; ") + &more));
        }
    }

    /// Why the inputs are of no use as a host's, if that is so.
    fn refusal_of(&mut self, whole: &Snapshot) -> Option<Error> {
        let has_tree = !self.snapshot_places.is_empty();
        let has_device =
            whole.sections_under(PCI).chain(whole.sections_under(RDMA)).next().is_some()
                || whole.descriptions().next().is_some();
        let has_job = whole.sections_under(snapshot::JOB).next().is_some();
        let mut own = REGISTRY.iter().filter(|source| source.judged_by.is_none());
        let has_log = whole.sections_under(DETAIL).next().is_some();
        let left = self.unread.first().filter(|_| !has_tree && !has_log).cloned();
        match self.trouble.take().or(left.map(Error::from)) {
            Some(trouble) if !has_device && !has_job => Some(trouble),
            _ => (!has_tree
                && own.all(|source| whole.coverage(source.name) == Coverage::NeverTried))
            .then(|| self.refusal(whole)),
        }
    }

    pub fn finish(mut self, wanted: &Wanted) -> Result<Snapshot> {
        let whole = self.assemble(wanted)?;
        self.refusal_of(&whole).map_or(Ok(whole), Err)
    }
}

pub fn read_stream(reader: impl Read + Send, wanted: &Wanted) -> Result<Snapshot> {
    let mut gathered = Gathered::default();
    gathered.add_stream("", Box::new(reader), Origin::Pipe, wanted)?;
    gathered.finish(wanted)
}

pub fn read_texts<'a>(texts: impl IntoIterator<Item = &'a str>) -> Result<Snapshot> {
    let mut gathered = Gathered::default();
    texts.into_iter().try_for_each(|text| gathered.add_text("", text))?;
    gathered.finish(&Wanted::default())
}

pub fn read_text(text: &str) -> Result<Snapshot> {
    read_texts([text])
}
