//! The lines of the traced texts, each with its piece, so that any choice of them can be read again.

use super::{Span, Trace};
use crate::signatures::Signatures;
use crate::snapshot::{Coverage, Snapshot};
use crate::sources::cut::Cut;
use crate::sources::{Piece, REGISTRY, Source};
use crate::values::Address;
use std::collections::{BTreeMap, HashSet};

/// An output names its device among the first words of a heading, as `Infiniband device 'mlx5_0'` does.
const HEADING_WORDS: usize = 3;

pub struct Line<'t> {
    pub text: &'t str,
    pub span: Option<Span>,
    /// Its text's place in the trace.
    pub cleaned: usize,
    /// A line that two sources read is listed for each.
    pub piece: Option<usize>,
    pub source: Option<&'static Source>,
    /// The line that says whose this one is. Without it, it would pass for the device's before.
    pub heading: Option<usize>,
    /// The prompt above it, if only that names its device.
    pub prompt: Option<Span>,
    /// The devices and hosts that it is about.
    pub names: Vec<String>,
}

pub struct Passages<'t> {
    pub trace: &'t Trace,
    pub lines: Vec<Line<'t>>,
    /// Each with its source's place in the registry, and the prompt above it.
    pub(super) pieces: Vec<(usize, Piece<'t>, Option<Span>)>,
}

/// The words of a line that could be names, with each PCI address in full.
pub fn words(line: &str) -> impl Iterator<Item = String> {
    let tokens = line.split(|c: char| !c.is_ascii_alphanumeric() && !"_-.:".contains(c));
    let trimmed = tokens.map(|token| token.trim_matches(['.', ':', '-']));
    trimmed.flat_map(|token| {
        let bare = token.strip_prefix("PCI:").unwrap_or(token);
        // NVIDIA's driver leaves out the function.
        let without_function = || Address::parse(&format!("{bare}.0")).filter(|_| bare.len() > 9);
        let address = bare.contains(':').then(|| Address::parse(bare).or_else(without_function));
        let address = address.flatten().map(|address| address.to_string());
        let parts = if address.is_some() { "" } else { token }.split(':');
        parts.filter(|part| !part.is_empty()).map(String::from).chain(address)
    })
}

impl Line<'_> {
    /// Sorts lines as they stand in their texts.
    pub fn order(&self) -> (usize, *const u8) {
        (self.cleaned, self.text.as_ptr())
    }
}

impl<'t> Passages<'t> {
    /// `known` holds the names of the devices and of a job's hosts.
    pub fn of(trace: &'t Trace, signatures: &'t Signatures, known: &HashSet<String>) -> Self {
        let mut all = Passages { trace, lines: Vec::new(), pieces: Vec::new() };
        for (number, own) in trace.texts.iter().enumerate() {
            let mut cut = Cut::new(signatures);
            cut.add(&own.file, &own.text);
            let lines = Vec::from_iter(own.text.lines());
            // A piece's lines are slices of the text, so their addresses give their places.
            let place_of = |part: &str| {
                let after = lines.partition_point(|line| line.as_ptr() <= part.as_ptr());
                let is_inside = own.text.as_bytes().as_ptr_range().contains(&part.as_ptr());
                after.checked_sub(1).filter(|_| is_inside)
            };
            let span_at = |place: Option<usize>| *own.spans.get(place?)?;
            let mut unread = BTreeMap::from_iter(lines.iter().enumerate());
            let plain = |text: &'t str| Line {
                text,
                span: span_at(place_of(text)),
                cleaned: number,
                piece: None,
                source: None,
                heading: None,
                prompt: None,
                names: Vec::new(),
            };
            for (source, pieces) in cut.pieces {
                for piece in pieces {
                    for place in piece.lines.iter().filter_map(|line| place_of(line)) {
                        unread.remove(&place);
                    }
                    let prompt = span_at(piece.command.and_then(|own| place_of(own.program)));
                    all.add_piece(source, piece, prompt, known, plain);
                }
            }
            all.lines.extend(unread.into_values().map(|line| plain(line)));
        }
        all
    }

    fn add_piece(
        &mut self,
        rank: usize,
        piece: Piece<'t>,
        prompt: Option<Span>,
        known: &HashSet<String>,
        plain: impl Fn(&'t str) -> Line<'t>,
    ) {
        let source = REGISTRY.get(rank).copied();
        let stands_alone = source.is_some_and(|own| own.log.is_some() || own.overhears.is_some());
        let (mut heading, mut names) = (None, Vec::from_iter(piece.device()));
        for &text in &piece.lines {
            let mut first_words = text.split_whitespace().take(HEADING_WORDS).flat_map(words);
            if stands_alone {
                names = words(text).filter(|word| known.contains(word)).collect();
            } else if let Some(name) = first_words.find(|word| known.contains(word)) {
                (heading, names) = (Some(self.lines.len()), vec![name]);
            } else if text.starts_with('/') {
                // A file's path says all about whose it is.
                (heading, names) = (None, Vec::new());
            }
            self.lines.push(Line {
                piece: Some(self.pieces.len()),
                source,
                heading,
                prompt: prompt.filter(|_| heading.is_none() && !stands_alone && !names.is_empty()),
                names: names.clone(),
                ..plain(text)
            });
        }
        self.pieces.push((rank, piece, prompt));
    }

    /// What the sources make of these lines alone. They must be in order.
    pub fn read(&self, chosen: &[usize]) -> Option<Snapshot> {
        let lines = Vec::from_iter(chosen.iter().filter_map(|&line| self.lines.get(line)));
        let mut by_source = BTreeMap::<usize, Vec<Piece>>::new();
        for own in lines.chunk_by(|one, other| one.piece == other.piece) {
            let Some((source, whole, _)) = own.first()?.piece.and_then(|at| self.pieces.get(at))
            else {
                continue;
            };
            let lines = Vec::from_iter(own.iter().map(|line| line.text));
            let may_be_cut = whole.may_be_cut && lines.last() == whole.lines.last();
            by_source.entry(*source).or_default().push(Piece { lines, may_be_cut, ..*whole });
        }
        let mut snapshot = Snapshot::default();
        for (source, mut pieces) in by_source {
            let source = REGISTRY.get(source)?;
            Piece::pool(&mut pieces);
            let read = (source.output.as_ref()?.read)(&pieces, &mut snapshot);
            snapshot.cover(source.name, read.unwrap_or(Coverage::NeverTried));
        }
        Some(snapshot)
    }
}
