//! Each original in the parts that it was read as.

use super::{Line, Passages, Place, Span, Whole};
use crate::bench;
use crate::snapshot::coverage::{BENCHMARK, FABRIC_TOOLS};
use crate::sources::complaints::shortened;
use crate::sources::recognise::starts_output;
use crate::sources::{REGISTRY, gather::is_telling};
use crate::values::proof::{Input, Part};

const SENTENCE_WORDS: usize = 4;

/// A piece runs on until another begins, and so holds what its sender wrote below it.
fn is_sentence(line: &str) -> bool {
    let is_plain = |word: &&str| {
        word.trim_end_matches([',', '.', '?', '!']).chars().all(|c| c.is_alphabetic() || c == '\'')
    };
    let words = || line.split(' ');
    let is_greeting = line.ends_with([',', '!']) && words().all(|word| is_plain(&word));
    let is_wordy = words().take(2).all(|word| is_plain(&word) && !word.is_empty())
        && words().filter(is_plain).count() >= SENTENCE_WORDS;
    (is_greeting || is_wordy) && !starts_output(line)
}

type Labels = Vec<Vec<Option<&'static str>>>;

fn label(labels: &mut Labels, span: Option<Span>, name: &'static str) {
    let rows = span.and_then(|own| labels.get_mut(own.original)?.get_mut(own.first..=own.last));
    rows.into_iter().flatten().for_each(|row| *row = row.or(Some(name)));
}

impl Passages<'_> {
    fn follows_blank(&self, line: &Line) -> bool {
        let above = line.span.and_then(|span| {
            Some(self.trace.originals.get(span.original)?.row(span.first.checked_sub(1)?))
        });
        above.is_some_and(|row| row.trim_matches(['>', ' ', '\t']).is_empty())
    }

    fn label_pieces(&self, labels: &mut Labels) {
        for lines in self.lines.chunk_by(|one, other| one.piece == other.piece) {
            let piece = lines.first().and_then(|line| self.pieces.get(line.piece?));
            let Some((source, piece, prompt)) = piece else { continue };
            let Some(source) = REGISTRY.get(*source) else { continue };
            if source.output.as_ref().is_some_and(|output| is_telling(piece, output)) {
                let mut is_prose = false;
                for line in lines.iter().filter(|line| line.span.is_some()) {
                    if self.follows_blank(line) || starts_output(line.text) {
                        is_prose = source.log.is_none() && is_sentence(line.text);
                    }
                    label(labels, line.span.filter(|_| !is_prose), source.name);
                }
                label(labels, *prompt, source.name);
            }
        }
    }

    /// Benchmarks and the fabric's tools are judged by their whole texts, which start before their pieces.
    fn label_whole_texts(&self, labels: &mut Labels, has_results: bool) {
        for lines in self.lines.chunk_by(|one, other| one.cleaned == other.cleaned) {
            let text = lines.first().and_then(|line| self.trace.texts.get(line.cleaned));
            let is_result = has_results && text.is_some_and(|own| bench::parse(&own.text).is_ok());
            let is_fabric =
                lines.iter().any(|line| line.source.is_some_and(|own| own.name == FABRIC_TOOLS));
            for line in lines.iter().filter(|line| line.piece.is_none()) {
                if is_result && line.text.starts_with(|c: char| c == '#' || c.is_ascii_digit()) {
                    label(labels, line.span, BENCHMARK);
                } else if is_fabric && line.text.starts_with("CA: ") {
                    label(labels, line.span, FABRIC_TOOLS);
                }
            }
        }
    }

    /// `has_pairs` says that the texts which may be results of pair tests were read as that.
    pub fn inputs(&self, has_results: bool, has_pairs: bool) -> Vec<Input> {
        let originals = &self.trace.originals;
        let mut labels: Labels = originals.iter().map(|own| vec![None; own.rows.len()]).collect();
        for stored in &self.trace.stored {
            if let Place::Rows(span) = stored.place {
                label(&mut labels, Some(span), "snapshot");
            }
        }
        self.label_pieces(&mut labels);
        self.label_whole_texts(&mut labels, has_results);
        let mut inputs = Vec::new();
        for (original, labels) in originals.iter().zip(labels) {
            let whole = match original.whole {
                Some(Whole::Fleet) => Some("fleet"),
                Some(Whole::Pairs) if has_pairs => Some("pairs"),
                _ => None,
            };
            let mut parts = Vec::<Part>::new();
            for ((row, text), read_as) in original.rows().enumerate().zip(labels) {
                let Some(number) = original.numbering.number(row) else { break };
                // Blank lines and rules stay with what is above them.
                let is_blank = !text.contains(char::is_alphanumeric);
                let (read_as, text) = (read_as.or(whole), shortened(text).to_owned());
                match parts.last_mut().filter(|open| open.first + open.text.len() == number) {
                    Some(open) if is_blank || open.read_as == read_as => open.text.push(text),
                    _ => parts.push(Part { first: number, read_as, text: vec![text] }),
                }
            }
            let lines = original.numbering.lines.unwrap_or(original.rows.len());
            inputs.push(Input { file: original.file.clone(), lines, parts });
        }
        inputs
    }
}
