//! Sorts the lines of a long text by their shape: the line with its digits blurred. A search for
//! hundreds of words is slow, but a log has few shapes. Each is searched once, for the places where
//! a line of that shape may have one of the words.

use crate::signatures::{Marks, Signatures};
use foldhash::{HashMap, fast::FixedState};
use std::hash::{BuildHasher, Hasher};

const MOST_SHAPES: usize = 100_000;
/// A line with more such places is taken to have the words.
const MOST_PLACES: usize = 16;
/// A snapshot quotes logs, and none of its lines may be lost.
const STORED: [&str; 3] = ["{\"in\":", "{\"end\":", "{\"hcaaudit_snapshot\":"];

/// In rising order of what decides.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Other,
    /// It is a log's, and of no use.
    Noise,
    /// It may be a log's line that is read.
    Marked {
        may_match: bool,
    },
    Stored,
}

struct Shape {
    /// That of a line which has none of the words.
    plain: Kind,
    /// Each with the number of its word.
    places: Box<[(usize, usize)]>,
}

pub struct Shapes<'a> {
    /// Each with the kind of a line that has it.
    words: Vec<(&'a str, Kind)>,
    blurred_words: Marks,
    /// Some signature has no words, and is tried on every line.
    may_any_match: bool,
    known: HashMap<u64, Shape>,
    telling: HashMap<u64, bool>,
}

/// Makes a zero of each hexadecimal digit, in words too.
pub fn blur(text: &[u8], blurred: &mut Vec<u8>) {
    let is_digit = |byte: u8| (byte.wrapping_sub(b'0') < 10) | (byte.wrapping_sub(b'a') < 6);
    blurred.clear();
    blurred.extend(text.iter().map(|&byte| if is_digit(byte) { b'0' } else { byte }));
}

fn hash(shape: &[u8]) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    hasher.write(shape);
    hasher.finish()
}

fn remember<T>(known: &mut HashMap<u64, T>, hash: u64, found: T) {
    if known.len() == MOST_SHAPES {
        known.clear();
    }
    known.insert(hash, found);
}

impl Shape {
    /// `words` are those that its places count.
    fn kind_of(&self, line: &[u8], words: &[(&str, Kind)]) -> Kind {
        let mut kind = self.plain;
        for &(start, number) in &self.places {
            let Some(&(word, own)) = words.get(number) else { continue };
            // Most differ within a few bytes, for which a call of memcmp costs too much.
            if (start..).zip(word.as_bytes()).all(|(at, byte)| line.get(at) == Some(byte)) {
                kind = kind.max(own);
            }
        }
        kind
    }
}

impl<'a> Shapes<'a> {
    pub fn new(signatures: &'a Signatures) -> Shapes<'a> {
        let of_signatures = signatures.marks();
        let mut words = Vec::from(STORED.map(|word| (word, Kind::Stored)));
        let of_logs = super::logs().flat_map(|log| log.marks.iter().copied());
        words.extend(of_logs.map(|word| (word, Kind::Marked { may_match: false })));
        words.extend(
            of_signatures.iter().flatten().map(|&word| (word, Kind::Marked { may_match: true })),
        );
        let shape = |(word, _): &(&str, Kind)| {
            let mut shape = Vec::new();
            blur(word.as_bytes(), &mut shape);
            shape
        };
        Shapes {
            blurred_words: Marks::new(words.iter().map(shape).collect()),
            words,
            may_any_match: of_signatures.is_none(),
            known: HashMap::default(),
            telling: HashMap::default(),
        }
    }

    fn search(&self, line: &[u8], shape: &[u8]) -> Shape {
        let mut places = Vec::from_iter(self.blurred_words.in_text(shape));
        let plain = match () {
            () if self.may_any_match => Kind::Marked { may_match: true },
            () if super::logs().any(|log| (log.is_noise)(line)) => Kind::Noise,
            () => Kind::Other,
        };
        let further = places.drain(places.len().min(MOST_PLACES)..);
        let further = further.filter_map(|(_, number)| Some(self.words.get(number)?.1));
        Shape { plain: further.fold(plain, Kind::max), places: places.into() }
    }

    pub fn kind(&mut self, line: &[u8], shape: &[u8]) -> Kind {
        let hash = hash(shape);
        if let Some(known) = self.known.get(&hash) {
            return known.kind_of(line, &self.words);
        }
        let found = self.search(line, shape);
        let kind = found.kind_of(line, &self.words);
        remember(&mut self.known, hash, found);
        kind
    }

    /// Asks only about the first line of each shape.
    pub fn is_telling(&mut self, shape: &[u8], ask: impl FnOnce() -> bool) -> bool {
        let hash = hash(shape);
        self.telling.get(&hash).copied().unwrap_or_else(|| {
            let is_telling = ask();
            remember(&mut self.telling, hash, is_telling);
            is_telling
        })
    }
}
