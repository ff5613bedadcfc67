//! One search for hundreds of fixed words.

use aho_corasick::{AhoCorasick, AhoCorasickKind};

/// Most runs see only a few lines, so building the search costs more than using it. It is built for
/// this many bytes of each word, and the rest is compared where those are found.
const SEARCHED_BYTES: usize = 6;

#[derive(Debug)]
pub struct Marks {
    words: Vec<Vec<u8>>,
    starts: Option<AhoCorasick>,
}

impl Marks {
    pub fn new(words: Vec<Vec<u8>>) -> Marks {
        let starts = words.iter().map(|word| word.get(..SEARCHED_BYTES).unwrap_or(word));
        let mut builder = AhoCorasick::builder();
        builder.kind(Some(AhoCorasickKind::NoncontiguousNFA)).prefilter(false).dense_depth(1);
        Marks { starts: builder.build(starts).ok(), words }
    }

    /// Where each word begins in the text, with the word's number. They may overlap.
    pub fn in_text(&self, text: &[u8]) -> impl Iterator<Item = (usize, usize)> {
        let found = self.starts.iter().flat_map(move |starts| starts.find_overlapping_iter(text));
        found.map(|start| (start.start(), start.pattern().as_usize())).filter(|&(at, number)| {
            self.words
                .get(number)
                .zip(text.get(at..))
                .is_some_and(|(word, rest)| rest.starts_with(word))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::values::seeded())]
        #[test]
        fn it_finds_each_word_wherever_it_is(
            words in prop::collection::vec("a{0,7}[ab]{1,3}", 1..8),
            text in "(a{0,9}b){0,4}",
        ) {
            let marks = Marks::new(words.iter().map(|word| word.clone().into()).collect());
            let mut found = Vec::from_iter(marks.in_text(text.as_bytes()));
            found.sort();
            let all = (0..text.len()).flat_map(|at| (0..words.len()).map(move |number| (at, number)));
            let expected = all.filter(|&(at, number)| text[at..].starts_with(&words[number]));
            prop_assert_eq!(found, Vec::from_iter(expected));
        }
    }
}
