//! The inputs that the user named. Each was given for a reason, so one from which nothing could
//! be read may hold the very fault.

use super::{Gathered, Text};
use crate::snapshot::{Coverage, Snapshot};
use crate::sources::recognise::starts_output;
use crate::sources::timed_lines::starts_as_log;
use crate::sources::{Output, Piece};
use crate::values::text::pasted_lines;

pub struct Named {
    pub name: String,
    pub is_understood: bool,
}

/// A kernel's log may have nothing to say about any device that is audited.
pub fn is_quiet_log(text: &str) -> bool {
    const ENOUGH_LINES: usize = 40;
    let lines = Vec::from_iter(pasted_lines(text).take(ENOUGH_LINES));
    let stamped = lines.iter().filter(|line| line.starts_with('[') && starts_as_log(line));
    stamped.count() * 2 > lines.len()
}

/// A piece that only a prompt or a file's name gave to its source may hold anything.
pub fn is_telling(piece: &Piece, output: &Output) -> bool {
    let alone = || (output.read)(std::slice::from_ref(piece), &mut Snapshot::default());
    piece.lines.iter().any(|line| starts_output(line))
        || !matches!(alone(), Ok(Coverage::NeverTried))
}

impl Gathered {
    /// All that is added from now on belongs to this input.
    pub fn begin_input(&mut self, name: String) {
        self.named.push(Named { name, is_understood: false });
    }

    /// Says of each input that gave nothing why that is.
    pub(super) fn unused_inputs(&self) -> impl Iterator<Item = String> {
        let unused = self.named.iter().enumerate().filter(|(_, named)| !named.is_understood);
        unused.filter_map(|(number, Named { name, .. })| {
            let own = || self.texts.iter().filter(move |text| text.input == Some(number));
            // A bare table of numbers is for `perf`.
            let is_result = |text: &Text| crate::bench::parse(&text.cleaned).is_ok();
            match own().all(|text| text.cleaned.is_empty()) {
                true => Some(format!("{name} is empty")),
                false if own().any(is_result) => None,
                false => Some(format!("nothing in {name} was understood")),
            }
        })
    }
}
