//! Reads a text of any length. Of the logs in it, it keeps the lines that say something new and
//! counts the repeats. Of a long job's own output, it keeps what some source can read.

use super::gist::{Counted, LEFT_OUT};
use super::numbering::{Kept, Numbering};
use super::recognise::{is_overheard, known_command, matching_log, starts_output};
use super::shapes::{Kind, Shapes, blur};
use super::{Log, unwrap::prepare};
use crate::input;
use crate::signatures::Signatures;
use crate::values::{Error, Result, limits};
use foldhash::{HashMap, HashSet, fast::FixedState};
use memchr::{memchr_iter, memrchr};
use std::{collections::VecDeque, hash::BuildHasher, io::Read};

/// A shorter text is kept whole.
const SHORT_BYTES: usize = 4 << 20;
/// So much of the other lines beside a log is kept without a look at them.
const UNSEEN_BYTES: usize = 64 << 10;
const CHUNK_BYTES: usize = 128 << 10;
/// No command prints more lines than this between two by which it is known.
const LINES_OF_AN_OUTPUT: usize = 2000;
/// Of lines that are alike, this many are kept from the start and as many from the end.
const KEPT_REPEATS: usize = 16;
const MOST_REMEMBERED_LINES: usize = 100_000;

/// A line that is held back, since a later one may take its place.
struct Held {
    /// Where it belongs in what is kept, and its number among the held lines.
    place: (usize, usize),
    line: Vec<u8>,
    number: usize,
}

#[derive(Default)]
struct Repeats {
    count: usize,
    latest: VecDeque<Held>,
}

struct Sieve<'a> {
    signatures: &'a Signatures,
    shapes: Shapes<'a>,
    kept: Vec<u8>,
    /// The number in the file of each kept line, and of the one that is being looked at.
    numbers: Vec<usize>,
    number: usize,
    said: HashSet<u64>,
    /// The lines of logs that have been seen to the letter, since most come again and again.
    remembered: HashMap<u64, Option<Counted>>,
    repeats: HashMap<u64, Repeats>,
    held: usize,
    held_bytes: usize,
    unknown_kinds: u64,
    /// Whether the lines that there was no room for are the kernel's, and their number.
    left_out: (bool, usize),
    has_log: bool,
    other_bytes: usize,
    /// How many more lines may belong to the command output that began last.
    open_lines: usize,
}

/// Whether a line, once it is unwrapped, starts an output or is a prompt or a log's.
pub fn may_be_read(line: &str, signatures: &Signatures) -> bool {
    let is_read = |line: &str| {
        starts_output(line)
            || known_command(line).is_some()
            || is_overheard(line)
            || matching_log(line, signatures).is_some()
    };
    prepare(line).map_or(true, |(text, _)| text.lines().any(is_read))
}

/// Valid text, as nearly all is, is checked faster this way and is not copied.
fn as_text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes)
        .unwrap_or_else(|bad| String::from_utf8_lossy(bad.as_bytes()).into_owned())
}

impl Sieve<'_> {
    fn keep(&mut self, line: &[u8]) {
        self.kept.extend(line);
        // A very long line comes in parts.
        self.numbers.extend(line.ends_with(b"\n").then_some(self.number));
    }

    fn keep_other(&mut self, line: &[u8], blurred: &[u8]) {
        if self.has_log && self.other_bytes >= UNSEEN_BYTES {
            let is_telling = || may_be_read(&String::from_utf8_lossy(line), self.signatures);
            match self.shapes.is_telling(blurred, is_telling) {
                true => self.open_lines = LINES_OF_AN_OUTPUT,
                false if self.open_lines == 0 => return,
                false => self.open_lines -= 1,
            }
        } else {
            self.open_lines = LINES_OF_AN_OUTPUT;
        }
        self.other_bytes += line.len();
        self.keep(line);
    }

    fn count(&mut self, line: &[u8], Counted { likeness, is_essential }: Counted) {
        if !is_essential && !self.repeats.contains_key(&likeness) {
            if self.unknown_kinds >= limits::UNKNOWN_LINES_IN_ALL.most {
                let is_kernels = super::logs().any(|log| (log.is_noise)(line));
                return self.left_out = (is_kernels, self.left_out.1 + 1);
            }
            self.unknown_kinds += 1;
        }
        let repeats = self.repeats.entry(likeness).or_default();
        repeats.count += 1;
        if repeats.count <= KEPT_REPEATS {
            return self.keep(line);
        }
        if repeats.latest.len() == KEPT_REPEATS {
            self.held_bytes -= repeats.latest.pop_front().map_or(0, |held| held.line.len());
        }
        (self.held, self.held_bytes) = (self.held + 1, self.held_bytes + line.len());
        let (place, number) = ((self.kept.len(), self.held), self.number);
        repeats.latest.push_back(Held { place, line: line.to_vec(), number });
    }

    /// Says whether the line is a log's.
    fn keep_marked(&mut self, line: &[u8], logs: &[&Log], may_match: bool) -> bool {
        let letters = FixedState::default().hash_one(line);
        let counted = match self.remembered.get(&letters) {
            Some(counted) => *counted,
            None => {
                let mut gists =
                    logs.iter().filter_map(|log| (log.gist)(line, may_match, self.signatures));
                let Some(mut gist) = gists.next() else { return false };
                // A line of syslog is of no use as the kernel's, and may still be a job's.
                if may_match && gist.counted.is_none() {
                    gist.counted = gists.find_map(|other| other.counted);
                }
                let new = gist.once.into_iter().filter(|&said| self.said.insert(said)).count();
                if self.remembered.len() == MOST_REMEMBERED_LINES {
                    self.remembered.clear();
                }
                self.remembered.insert(letters, gist.counted);
                if new > 0 {
                    self.keep(line);
                    return true;
                }
                gist.counted
            }
        };
        counted.inspect(|&counted| self.count(line, counted));
        true
    }

    /// `lines` ends with a whole line.
    fn add(&mut self, lines: &[u8], blurred: &mut Vec<u8>) -> Result<()> {
        blur(lines, blurred);
        let (mut start, logs) = (0, Vec::from_iter(super::logs()));
        for end in memchr_iter(b'\n', lines).map(|end| end + 1).chain([lines.len()]) {
            let range = std::mem::replace(&mut start, end)..end;
            let Some((line, shape)) = lines.get(range.clone()).zip(blurred.get(range)) else {
                continue;
            };
            match self.shapes.kind(line, shape) {
                Kind::Marked { may_match } if self.keep_marked(line, &logs, may_match) => {
                    self.has_log = true;
                }
                // One such line is kept, so that the report can name the log.
                Kind::Noise if std::mem::replace(&mut self.has_log, true) => {}
                Kind::Stored => self.keep(line),
                _ => self.keep_other(line, shape),
            }
            self.number += usize::from(line.ends_with(b"\n"));
        }
        limits::TEXT.check(self.kept.len() + self.held_bytes)
    }

    fn finish(mut self, is_last_line_whole: bool) -> Kept {
        let mut all = Vec::new();
        for Repeats { count, mut latest } in self.repeats.into_values() {
            let passed_over = count.saturating_sub(2 * KEPT_REPEATS);
            if let Some(Held { line, .. }) = latest.front_mut().filter(|_| passed_over > 0) {
                line.truncate(line.trim_ascii_end().len());
                line.extend(format!(" [repeated {}x]\n", passed_over + 1).bytes());
            }
            all.extend(latest);
        }
        all.sort_unstable_by_key(|held| held.place);
        let (mut whole, mut done) = (Vec::with_capacity(self.kept.len() + self.held_bytes), 0);
        for Held { place: (at, _), line, number } in all {
            self.numbers.extend(line.ends_with(b"\n").then_some(number));
            whole.extend(self.kept.get(std::mem::replace(&mut done, at)..at).unwrap_or_default());
            whole.extend(line);
        }
        whole.extend(self.kept.get(done..).unwrap_or_default());
        self.numbers.extend(whole.last().is_some_and(|&end| end != b'\n').then_some(self.number));
        self.numbers.sort_unstable();
        let mut numbering = Numbering::default();
        numbering.lines = Some(self.number - usize::from(is_last_line_whole));
        self.numbers.into_iter().for_each(|number| numbering.push(number));
        if let (is_kernels, lines @ 1..) = self.left_out {
            whole.extend(
                format!("\n{}{LEFT_OUT}{lines}\n", if is_kernels { "<4>" } else { "" }).bytes(),
            );
        }
        Kept { text: as_text(whole), numbering }
    }
}

pub fn read(reader: &mut dyn Read, signatures: &Signatures) -> Result<Kept> {
    let mut start = Vec::new();
    reader.take(SHORT_BYTES as u64).read_to_end(&mut start)?;
    if start.len() < SHORT_BYTES {
        return Ok(Kept::whole(as_text(start)));
    }
    let mut sieve = Sieve {
        signatures,
        shapes: Shapes::new(signatures),
        kept: Vec::new(),
        numbers: Vec::new(),
        number: 1,
        said: HashSet::default(),
        remembered: HashMap::default(),
        repeats: HashMap::default(),
        held: 0,
        held_bytes: 0,
        unknown_kinds: 0,
        left_out: (false, 0),
        has_log: false,
        other_bytes: 0,
        open_lines: 0,
    };
    let (mut reader, mut pending, mut blurred) =
        (start.as_slice().chain(reader), Vec::new(), Vec::new());
    let mut is_last_line_whole = true;
    loop {
        let is_at_end = reader.by_ref().take(CHUNK_BYTES as u64).read_to_end(&mut pending)? == 0;
        is_last_line_whole = pending.last().map_or(is_last_line_whole, |&end| end == b'\n');
        let whole =
            memrchr(b'\n', &pending).filter(|_| !is_at_end).map_or(pending.len(), |end| end + 1);
        sieve.add(pending.get(..whole).unwrap_or_default(), &mut blurred)?;
        pending.drain(..whole);
        if is_at_end {
            return Ok(sieve.finish(is_last_line_whole));
        }
    }
}

/// What a person saved or pasted, for the commands that have parsers of their own.
pub fn read_paste(reader: input::Stream) -> Result<String> {
    let kept = read(&mut input::decoded(input::unpacked(reader)?), Signatures::BUILT_IN)?;
    match prepare(&kept.text) {
        Err(Error::ManyHosts) => {
            Err("the lines here carry the labels of several hosts; give the output of one".into())
        }
        prepared => prepared.map(|(text, _)| text),
    }
}
