//! The shape of a curve of bandwidth against message size.

use super::Point;
use crate::values::Order;

/// Below this size, protocol switches make every curve uneven.
const SMALLEST_TELLING_BYTES: u64 = 4096;
/// A valley starts this far below the best so far, and ends on getting back to the second share.
const VALLEY_SHARE: f64 = 0.85;
const RECOVERED_SHARE: f64 = 0.95;

/// A stretch that falls below the best before it and then recovers.
#[derive(Clone, Copy)]
pub struct Valley {
    pub bytes: u64,
    pub lost_percent: f64,
}

#[derive(Default)]
pub struct Shape {
    pub valleys: Vec<Valley>,
    /// Points that stand at more than twice both of their neighbours.
    pub spikes: usize,
    /// A fall that lasts to the largest size, with the size at which it starts.
    pub final_fall: Option<Valley>,
}

impl Shape {
    pub fn of(points: &[Point]) -> Shape {
        let mut curve: Vec<(u64, f64)> =
            points.iter().filter_map(|point| Some((point.bytes?, point.gbps))).collect();
        curve.order_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
        curve.dedup_by_key(|(bytes, _)| *bytes);
        let is_spike = |three: &&[(u64, f64)]| matches!(three, [before, at, after] if at.0 >= SMALLEST_TELLING_BYTES && at.1 > 2.0 * before.1.max(after.1));
        let mut shape =
            Shape { spikes: curve.windows(3).filter(is_spike).count(), ..Shape::default() };

        let (mut best, mut open) = (0.0_f64, None::<Valley>);
        for &(bytes, gbps) in &curve {
            let lost_percent = (100.0 * (1.0 - gbps / best)).round();
            if bytes >= SMALLEST_TELLING_BYTES && gbps < best * VALLEY_SHARE {
                let valley = open.get_or_insert(Valley { bytes, lost_percent });
                valley.lost_percent = valley.lost_percent.max(lost_percent);
            } else if gbps >= best * RECOVERED_SHARE {
                shape.valleys.extend(open.take());
            }
            best = best.max(gbps);
        }
        let last_loss = curve.last().map_or(0.0, |(_, gbps)| (100.0 * (1.0 - gbps / best)).round());
        shape.final_fall = open.map(|valley| Valley { lost_percent: last_loss, ..valley });
        shape
    }

    pub fn deepest_valley(&self) -> Option<Valley> {
        self.valleys.iter().copied().max_by(|a, b| a.lost_percent.total_cmp(&b.lost_percent))
    }
}
