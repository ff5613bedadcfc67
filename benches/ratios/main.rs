//! Speed and memory, each as a ratio to a yardstick that is measured in the same run.
//! `docs/performance.md` gives the method and the figures.
#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    reason = "a panic ends the benchmark"
)]

#[path = "../../tests/support/mod.rs"]
mod support;

mod fabric;
mod fleet;
mod history;
mod host;
mod install;
mod logs;
mod measure;
mod page;
mod pairs;

fn main() {
    let chosen: Vec<String> =
        std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    for (name, part) in [
        ("host", host::one_host as fn()),
        ("history", history::year),
        ("fleet", fleet::fleet),
        ("servers", fleet::gpu_servers),
        ("formats", fleet::formats),
        ("growth", fleet::growth),
        ("fabric", fabric::fabric),
        ("pairs", pairs::growth),
        ("simulation", pairs::simulation),
        ("log", logs::job_log),
        ("page", page::job_log),
        ("dmesg", logs::kernel_log),
        ("floods", logs::growth),
        ("earlier", host::against_earlier_release),
        ("install", install::against_release),
    ] {
        if chosen.is_empty() || chosen.iter().any(|word| word == name) {
            part();
        }
    }
}
