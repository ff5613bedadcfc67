//! Many hosts. `transport` gathers their snapshots, and `analysis` finds what the odd ones share.

pub mod analysis;
mod missing;
pub mod transport;

pub use missing::{Absence, Missing};

use crate::{snapshot::Snapshot, values};

/// What a caller makes of one host's snapshot. It runs on all cores, and the snapshot is then dropped.
pub type Digest<'a, T> = &'a (dyn Fn(&str, &Snapshot) -> values::Result<T> + Sync);

pub type Gathered<T> = Vec<Result<T, Missing>>;
