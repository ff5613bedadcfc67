//! Finds rules by a line of a log or by a few words, and shows a line for each signature.

use super::{Rule, RuleSet};
use crate::input::paste::without_time_stamp;
use crate::signatures::{Role, Signatures, Stream};
use crate::values::text::pasted_lines;

/// The ids of the rules whose patterns match a line as it was pasted.
fn matching(line: &str, signatures: &Signatures) -> Vec<String> {
    let line = without_time_stamp(line.trim(), |_| false).trim();
    let hits = [Stream::Job, Stream::Kernel].map(|stream| signatures.hits(stream, line));
    hits.into_iter().flatten().filter(|hit| hit.role == Role::Sign).map(|hit| hit.rule).collect()
}

impl Rule {
    fn case_lines(&self) -> impl Iterator<Item = &str> {
        let own = self.worded();
        let telling = own.cases.iter().filter(|case| case.expected != "pass" || own.is_harmless());
        telling.flat_map(|case| &case.lines).map(String::as_str)
    }

    /// A line of its cases that it matches, without the time and the process before it.
    pub fn sample_line(&self, signatures: &Signatures) -> Option<&str> {
        let matched = self.case_lines().find(|line| matching(line, signatures).contains(&self.id));
        let line = without_time_stamp(matched.or(self.case_lines().next())?, |_| false).trim();
        let start = ["NCCL WARN", "NCCL INFO", "UCX  "].iter().find_map(|mark| line.find(mark));
        line.get(start.unwrap_or(0)..)
    }

    fn has_words(&self, words: &str) -> bool {
        let own = self.worded();
        let patterns = own.log.iter().flat_map(|log| &log.patterns).map(|each| &*each.source);
        let texts = [&*own.id, &*own.summary, &*own.message.source].into_iter().chain(patterns);
        let text = Vec::from_iter(texts.chain(self.case_lines())).join(" ").to_lowercase();
        words.split_whitespace().all(|word| text.contains(&word.to_lowercase()))
    }
}

impl RuleSet {
    /// The rules that match one of these lines, or else those that hold all of these words.
    pub fn search(&self, text: &str) -> Vec<&Rule> {
        let ids =
            Vec::from_iter(pasted_lines(text).flat_map(|line| matching(line, &self.signatures)));
        let is_found = |rule: &&Rule| {
            if ids.is_empty() { rule.has_words(text) } else { ids.contains(&rule.id) }
        };
        self.all().filter(is_found).collect()
    }
}
