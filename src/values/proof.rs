//! Where in the input a finding comes from, and the input as it was read.

use serde::Serialize;

/// Lines in a row, numbered from 1 as in the user's file. A tree's file or folder has no numbers.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Proof {
    /// A member of an archive or a mail is `outer/inner`.
    pub file: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last: Option<usize>,
}

/// These ranges of lines in order, with those that touch or overlap made one.
pub fn joined(mut ranges: Vec<(usize, usize)>) -> Vec<(usize, usize)> {
    ranges.sort_unstable();
    ranges.dedup_by(|(first, last), (_, end)| {
        let touches = *first <= *end + 1;
        *end = if touches { *last.max(end) } else { *end };
        touches
    });
    ranges
}

/// One text of the input. The lines between two parts were left out of a long log.
#[derive(Clone, Debug, Serialize)]
pub struct Input {
    pub file: String,
    pub lines: usize,
    pub parts: Vec<Part>,
}

/// Lines in a row that one source read, or that none did.
#[derive(Clone, Debug, Serialize)]
pub struct Part {
    pub first: usize,
    pub read_as: Option<&'static str>,
    pub text: Vec<String>,
}
