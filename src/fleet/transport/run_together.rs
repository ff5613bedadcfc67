//! Records that pdsh ran together, and the way back to their hosts.
//!
//! When a host's output ends without a newline, pdsh writes that last line's label and then its
//! text, apart and with no line end. Other hosts' lines land behind either.

use crate::snapshot::{self, HEADER_MARK};
use crate::values::{Order, group_by};
use std::{collections::BTreeMap, ops::Range};

/// Neither can occur inside a JSON string, where the quote would be escaped.
const GLUED_RECORD: &str = ": {\"";
/// A host that floods the output with such lines must not fill the memory.
const MOST_GLUED_BYTES: usize = 16 << 20;
const END_RECORD: &str = "{\"end\":";

/// One host's output so far. Past its limit, nothing of it is kept.
pub struct Stream {
    buffer: String,
    /// Each line's place in the whole output, so that a stray one can be put back, and in the buffer.
    lines: Vec<(u64, Range<u32>)>,
    records: u64,
    most_bytes: u64,
    pub is_past_limit: bool,
}

pub type Streams = BTreeMap<String, Stream>;

fn part<'a>(buffer: &'a str, range: &Range<u32>) -> &'a str {
    buffer.get(range.start as usize..range.end as usize).unwrap_or_default()
}

impl Stream {
    pub fn within(most_bytes: u64) -> Stream {
        let (buffer, lines) = Default::default();
        Stream { buffer, lines, records: 0, most_bytes, is_past_limit: false }
    }

    pub fn push(&mut self, position: u64, line: &str) {
        let (start, end) = (self.buffer.len(), self.buffer.len() + line.len());
        if self.is_past_limit || (end + size_of_val(&self.lines[..])) as u64 > self.most_bytes {
            *self = Stream { is_past_limit: true, ..Stream::within(0) };
            return;
        }
        self.records += u64::from(is_record(line));
        self.buffer.push_str(line);
        self.lines.push((position, start as u32..end as u32));
    }

    /// An end record that shares its line may be another host's.
    pub fn is_ended_by(&self, line: &str) -> bool {
        snapshot::announced_entries(line).is_some_and(|n| Some(n) == self.records.checked_sub(1))
            && !is_fragment(line)
    }

    pub fn text(mut self) -> String {
        self.lines.order_by_key(|(position, _)| *position);
        self.lines.iter().flat_map(|(_, range)| [part(&self.buffer, range), "\n"]).collect()
    }
}

/// A record that followed something unfinished. Its label is the end of `before`.
struct Glued {
    position: u64,
    owner: String,
    before: String,
    record: String,
}

#[derive(Default)]
pub struct RunTogether {
    glued: Vec<Glued>,
    glued_bytes: usize,
    /// The end records that completed no host, counted by the entries that they announce.
    ends: BTreeMap<u64, usize>,
}

fn is_record(line: &str) -> bool {
    line.starts_with("{\"in\":") || (line.len() > HEADER_MARK.len() && line.contains(HEADER_MARK))
}

/// The unfinished last line of this host, or of another.
fn is_fragment(line: &str) -> bool {
    line.starts_with('{') && serde_json::from_str::<serde::de::IgnoredAny>(line).is_err()
}

impl RunTogether {
    /// Keeps what is glued to a line's `text`, and returns the part that is its `owner`'s.
    pub fn split_off<'a>(&mut self, position: u64, owner: &str, text: &'a str) -> &'a str {
        let is_plain =
            !text.get(1..).unwrap_or(text).contains('{') && !text.starts_with(END_RECORD);
        if is_plain || self.glued_bytes > MOST_GLUED_BYTES {
            return text;
        }
        let ends = text.match_indices(END_RECORD).filter_map(|(at, _)| text.get(at..));
        for entries in ends.filter_map(snapshot::announced_entries) {
            *self.ends.entry(entries).or_default() += 1;
            self.glued_bytes += size_of::<(u64, usize)>();
        }
        let pieces: Vec<&str> = text.split(GLUED_RECORD).collect();
        for (index, pair) in pieces.windows(2).enumerate() {
            if let [before, record] = pair {
                let owner = if index == 0 { owner } else { "" }.to_owned();
                let (before, record) = ((*before).to_owned(), format!("{{\"{record}"));
                self.glued_bytes += size_of::<Glued>() + before.len() + record.len();
                self.glued.push(Glued { position, owner, before, record });
            }
        }
        pieces.first().copied().unwrap_or_default()
    }

    pub fn restore(self, streams: &mut Streams) {
        let detached: Vec<_> = self.glued.into_iter().map(|glued| glued.detach(streams)).collect();
        for (host, position, record) in detached {
            streams.get_mut(&host).into_iter().for_each(|stream| stream.push(position, &record));
        }
        let with_entries = |stream: &Stream| {
            let lines = stream.lines.iter().map(|(_, range)| part(&stream.buffer, range));
            let whole = lines.filter(|line| is_record(line) && !is_fragment(line));
            (whole.count() as u64).checked_sub(1)
        };
        let open = streams.values_mut().filter_map(|stream| Some((with_entries(stream)?, stream)));
        for alike in group_by(open, |(entries, _)| *entries) {
            let hosts = alike.len();
            // With fewer ends than hosts, one of these was cut, and nothing tells which.
            let has_end = |entries: &u64| self.ends.get(entries).is_some_and(|&ends| ends >= hosts);
            for (entries, stream) in alike.into_iter().filter(|(entries, _)| has_end(entries)) {
                let is_kept = |line: &str| !line.starts_with(END_RECORD) && !is_fragment(line);
                stream.lines.retain(|(_, range)| is_kept(part(&stream.buffer, range)));
                stream.push(u64::MAX, &format!("{END_RECORD}{entries}}}"));
            }
        }
    }
}

impl Glued {
    /// Finds the unfinished host whose name ends the text before the record, and takes that name off.
    fn detach(self, streams: &mut Streams) -> (String, u64, String) {
        let Glued { position, owner, before, record } = self;
        let start = before.len().saturating_sub(255);
        let mut endings = (start..before.len()).filter_map(|at| before.get(at..));
        let host = endings.find(|name| streams.contains_key(*name)).unwrap_or(&owner);
        if let Some(Stream { buffer, lines, .. }) =
            streams.get_mut(&owner).filter(|_| host != owner)
            && let Ok(index) = lines.binary_search_by_key(&position, |(at, _)| *at)
            && let Some((_, range)) = lines.get_mut(index)
            && part(buffer, range).ends_with(host)
        {
            range.end -= host.len() as u32;
        }
        (host.to_owned(), position, record)
    }
}
