//! Small values that every other layer shares.

mod address;
pub mod date;
mod distance;
mod error;
mod gid;
mod group;
pub mod hostlist;
mod identity;
pub mod limits;
mod order;
pub mod parallel;
pub mod port_state;
pub mod proof;
mod reading;
mod speed;
mod stamp;
pub mod text;
mod topic;
mod usual;
mod value;
pub mod version;

pub use address::Address;
pub use distance::Distance;
pub use error::{Error, Result};
pub use gid::{Gid, GidEntry, GidTable};
pub use group::group_by;
pub use identity::Identity;
pub use order::Order;
pub use port_state::{LinkLayer, State};
pub use reading::Reading;
pub(crate) use reading::known;
pub use speed::PortRate;
pub use stamp::Stamp;
pub use topic::Topic;
pub use usual::{usual, usual_beside_weakest};
pub use value::Value;

/// Settings that make a property test quick and the same on every run.
#[cfg(test)]
pub fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(2007);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
