//! The time of a first `cargo install`.

use crate::measure::ratio;
use crate::support::{Scratch, in_project, shell};
use std::time::Instant;

const RELEASE: &str = "57827b3";

/// Each is built once, from nothing but downloaded sources, since that takes minutes.
pub fn against_release() {
    let (scratch, project) = (Scratch::new(), in_project(""));
    let earlier = scratch.path("earlier");
    let unpack = r#"mkdir "$3" && git -C "$1" archive "$2" | tar -x -C "$3""#;
    shell(unpack, &[&project, RELEASE, &earlier]).exits(0);
    let seconds = |source: &str| {
        let (fetch, fresh) = (r#"cd "$1" && cargo fetch --locked"#, Scratch::new());
        shell(fetch, &[source]).exits(0);
        let install = r#"cargo install --locked --path "$1" --root "$2" --target-dir "$2/target""#;
        let start = Instant::now();
        shell(install, &[source, fresh.dir()]).exits(0);
        start.elapsed().as_secs_f64()
    };
    ratio(
        &format!("cargo install / that of {RELEASE}"),
        [seconds(&project), seconds(&earlier)],
        0.5,
    );
}
