//! The patterns of the rules that have a `log`, and which of them a line matches. Sources use them
//! to keep the right lines, and the audit to judge those lines.

mod marks;
mod pattern;

pub use marks::Marks;
pub use pattern::Pattern;

use regex::bytes::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, OnceLock};

/// Which log a line is of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stream {
    Kernel,
    /// What a job's programs and libraries print.
    Job,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// A pattern of a rule's `log`.
    #[default]
    Sign,
    /// A pattern of its `recovered_by`.
    Recovery,
    /// A pattern of a rule that takes only the lines which no other rule knows.
    LastResort,
}

/// One pattern's match in one line.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Hit {
    pub rule: String,
    pub role: Role,
    /// The pattern's place in its rule's list.
    pub rank: usize,
    pub groups: BTreeMap<String, String>,
}

#[derive(Debug)]
pub struct Signature {
    rule: Cow<'static, str>,
    stream: Stream,
    role: Role,
    rank: usize,
    source: Cow<'static, str>,
    marks: Vec<Cow<'static, str>>,
    /// A long text is searched for its lines. A driver's harmless ones are kept in any case.
    keeps_lines: bool,
    /// Compiled when a line first holds one of its marks.
    regex: OnceLock<Option<Regex>>,
}

/// The signatures of one log, behind one search for all their marks.
#[derive(Debug)]
struct Index {
    marks: Marks,
    /// The signature of each mark.
    owners: Vec<usize>,
    unmarked: Vec<usize>,
}

#[derive(Debug, Default)]
struct Set {
    signatures: Vec<Signature>,
    indexes: [OnceLock<Index>; 2],
}

/// The built-in signatures, and those of a site.
#[derive(Clone, Debug, Default)]
pub struct Signatures(Option<Arc<Set>>);

type Row = (&'static str, Stream, Role, usize, &'static str, &'static [&'static str], bool);

static BUILT_IN: LazyLock<Set> = LazyLock::new(|| {
    const ROWS: &[Row] = include!(concat!(env!("OUT_DIR"), "/signatures.rs"));
    let signature = |&(rule, stream, role, rank, source, marks, keeps_lines): &Row| Signature {
        rule: rule.into(),
        stream,
        role,
        rank,
        source: source.into(),
        marks: marks.iter().map(|&mark| mark.into()).collect(),
        keeps_lines,
        regex: OnceLock::new(),
    };
    Set { signatures: ROWS.iter().map(signature).collect(), ..Set::default() }
});

/// Whether the built-in signatures or their conditions spell this word, which is then no secret.
pub fn is_known_word(word: &str) -> bool {
    const WORDS: &[&str] = include!(concat!(env!("OUT_DIR"), "/words.rs"));
    WORDS.binary_search(&word).is_ok()
}

impl Signature {
    pub fn new(rule: &str, stream: Stream, role: Role, rank: usize, pattern: &Pattern) -> Self {
        Signature {
            rule: rule.to_owned().into(),
            stream,
            role,
            rank,
            source: pattern.source.clone().into(),
            marks: pattern.marks.iter().map(|mark| mark.clone().into()).collect(),
            keeps_lines: role != Role::LastResort,
            regex: OnceLock::new(),
        }
    }

    fn hit(&self, line: &str) -> Option<Hit> {
        let compile = || RegexBuilder::new(&self.source).unicode(false).build().ok();
        let regex = self.regex.get_or_init(compile).as_ref()?;
        let found = regex.captures(line.as_bytes())?;
        let group = |name: &str| {
            let text = String::from_utf8_lossy(found.name(name)?.as_bytes());
            Some((name.to_owned(), text.trim().to_owned()))
        };
        Some(Hit {
            rule: self.rule.to_string(),
            role: self.role,
            rank: self.rank,
            groups: regex.capture_names().flatten().filter_map(group).collect(),
        })
    }
}

impl Set {
    fn of(&self, stream: Stream) -> impl Iterator<Item = (usize, &Signature)> {
        self.signatures.iter().enumerate().filter(move |(_, each)| each.stream == stream)
    }

    fn index(&self, stream: Stream) -> &Index {
        let [kernel, job] = &self.indexes;
        (if stream == Stream::Kernel { kernel } else { job }).get_or_init(|| {
            let marked = self.of(stream).flat_map(|(number, signature)| {
                signature.marks.iter().map(move |mark| (number, mark.as_bytes().to_vec()))
            });
            let (owners, marks): (Vec<usize>, Vec<Vec<u8>>) = marked.unzip();
            let unmarked = self.of(stream).filter(|(_, signature)| signature.marks.is_empty());
            Index {
                marks: Marks::new(marks),
                owners,
                unmarked: unmarked.map(|(number, _)| number).collect(),
            }
        })
    }

    fn hits(&self, stream: Stream, line: &str) -> Vec<Hit> {
        let index = self.index(stream);
        let marked =
            index.marks.in_text(line.as_bytes()).filter_map(|(_, mark)| index.owners.get(mark));
        let mut candidates: Vec<usize> = marked.chain(&index.unmarked).copied().collect();
        candidates.sort_unstable();
        candidates.dedup();
        let candidates = candidates.iter().filter_map(|&number| self.signatures.get(number));
        let mut hits: Vec<Hit> = candidates.filter_map(|each| each.hit(line)).collect();
        // A rule's first pattern speaks for it.
        hits.dedup_by(|later, first| (&later.rule, later.role) == (&first.rule, first.role));
        hits
    }
}

impl Signatures {
    pub const BUILT_IN: &Signatures = &Signatures(None);

    pub fn with_site(signatures: Vec<Signature>) -> Signatures {
        let has_any = !signatures.is_empty();
        Signatures(has_any.then(|| Arc::new(Set { signatures, ..Set::default() })))
    }

    pub fn has_any_of_site(&self) -> bool {
        self.0.is_some()
    }

    fn sets(&self) -> impl Iterator<Item = &Set> {
        [&*BUILT_IN].into_iter().chain(self.0.as_deref())
    }

    pub fn hits(&self, stream: Stream, line: &str) -> Vec<Hit> {
        self.sets().flat_map(|set| set.hits(stream, line)).collect()
    }

    pub fn site_hits(&self, stream: Stream, line: &str) -> Vec<Hit> {
        self.0.as_ref().map_or(Vec::new(), |site| site.hits(stream, line))
    }

    /// The hits that make a line worth keeping, whoever wrote it.
    pub fn telling_hits(&self, stream: Stream, line: &str) -> Vec<Hit> {
        let mut hits = self.hits(stream, line);
        hits.retain(|hit| hit.role != Role::LastResort);
        hits
    }

    /// The words to look for in a long text; `None` if a line without any may match.
    pub fn marks(&self) -> Option<Vec<&str>> {
        let all = self.sets().flat_map(|set| &set.signatures);
        let telling: Vec<&Signature> = all.filter(|each| each.keeps_lines).collect();
        let are_marked = telling.iter().all(|each| !each.marks.is_empty());
        are_marked.then(|| telling.iter().flat_map(|each| &each.marks).map(|m| &**m).collect())
    }
}

impl Default for &Signatures {
    fn default() -> Self {
        Signatures::BUILT_IN
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn every_built_in_pattern_compiles_and_has_marks() {
        for each in &BUILT_IN.signatures {
            RegexBuilder::new(&each.source).unicode(false).build().unwrap();
            assert!(!each.marks.is_empty() || each.role == Role::LastResort, "{}", each.source);
        }
    }

    proptest! {
        #![proptest_config(crate::values::seeded())]
        #[test]
        fn the_marks_never_hide_a_match(
            source in r"((aab|abb|bab)[?*+]?|\((aaa|bbb|a)\|(aba|b)\)[?+]?|\.){1,3}",
            line in "[ab]{0,12}",
        ) {
            let Ok(pattern) = Pattern::parse(&source) else { return Ok(()) };
            let signature = Signature::new("x", Stream::Job, Role::Sign, 0, &pattern);
            let hits = Signatures::with_site(vec![signature]).site_hits(Stream::Job, &line);
            let plain = RegexBuilder::new(&source).unicode(false).build().unwrap();
            prop_assert_eq!(!hits.is_empty(), plain.is_match(line.as_bytes()));
        }
    }
}
