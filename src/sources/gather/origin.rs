//! Where a stream comes from.

use crate::input::Stream;
use crate::values::Result;

/// Where a stream can be read a second time.
#[derive(Clone, Copy)]
pub enum Origin<'a> {
    /// This opens it again.
    File(&'a dyn Fn() -> Result<Stream<'static>>),
    Memory(&'a [u8]),
    Pipe,
}
