//! What the sources and the sieve tell each other about the lines of a long text.

use crate::values::text;

pub const LEFT_OUT: &str = "lines that hcaaudit left out: ";

/// What one line of a log says.
#[derive(Default)]
pub struct Gist {
    /// For each message whose repeats add nothing, a number that those share.
    pub once: Vec<u64>,
    pub counted: Option<Counted>,
}

/// A line whose repeats are counted.
#[derive(Clone, Copy)]
pub struct Counted {
    pub likeness: u64,
    /// It is kept however many others there are.
    pub is_essential: bool,
}

/// The number of lines that this line of the sieve's stands for.
pub fn left_out(line: &str) -> Option<usize> {
    text::after(line, LEFT_OUT)?.parse::<u32>().ok().map(|lines| lines as usize)
}
