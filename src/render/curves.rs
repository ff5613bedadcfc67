//! The curves that both plots draw.

use crate::perf::Judged;
use crate::values::{Order, group_by};

pub struct Curve {
    pub label: String,
    /// Message size and Gb/s, by size. A figure with no size has size 0.
    pub points: Vec<(u64, f64)>,
    pub ceiling: Option<f64>,
}

/// Runs of one size each, as a script makes them, join into one curve for each test.
pub fn curves(runs: &[Judged]) -> Vec<Curve> {
    let runs = runs.iter().enumerate().filter(|(_, run)| !run.points.is_empty());
    let groups = group_by(runs, |(index, run)| {
        (&run.test, &run.peer, &run.hosts, (run.points.len() > 1).then_some(*index))
    });
    let curve = |group: &Vec<(usize, &Judged)>| {
        let (_, first) = group.first()?;
        let all = group.iter().flat_map(|(_, run)| &run.points);
        let mut points: Vec<(u64, f64)> =
            all.map(|point| (point.bytes.unwrap_or(0), point.gbps)).collect();
        points.order_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
        points.dedup_by_key(|(bytes, _)| *bytes);
        Some(Curve { label: first.test.clone(), points, ceiling: first.ceiling_gbps })
    };
    groups.iter().filter_map(curve).collect()
}

/// `64`, `4K`, `8M`
pub fn size_label(bytes: u64) -> String {
    match bytes {
        0 => String::new(),
        _ if bytes.is_multiple_of(1 << 20) => format!("{}M", bytes >> 20),
        _ if bytes.is_multiple_of(1 << 10) => format!("{}K", bytes >> 10),
        _ => bytes.to_string(),
    }
}
