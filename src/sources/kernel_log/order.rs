//! Puts a kernel log's lines in the order of their times. The order of a paste proves nothing: its
//! end may stand before its start, `journalctl -r` runs backwards, and an earlier boot may follow.

use super::lines::Line;
use crate::values::{Order, Stamp};
use std::collections::{BTreeMap, HashSet};

/// Lines of one clock, and of one boot if that clock starts at each.
pub struct Timeline<'a> {
    pub boot: usize,
    pub lines: Vec<Line<'a>>,
}

fn sort(lines: &mut [Line]) {
    let Some(first) = lines.iter().find_map(|line| line.stamp) else { return };
    let since_first = |line: &Line| line.stamp.map_or(0, |own| (own.since(first) * 1e6) as i64);
    // Lines of the same second then stay in the order in which they were written.
    if !lines.is_sorted_by_key(since_first) && lines.iter().rev().is_sorted_by_key(since_first) {
        lines.reverse();
    }
    lines.order_by_key(since_first);
}

pub fn timelines<'a>(lines: impl Iterator<Item = Line<'a>>) -> Vec<Timeline<'a>> {
    let mut by_clock = BTreeMap::<(Option<u8>, usize), Vec<Line>>::new();
    let (mut boot, mut previous, mut seen) = (0, None, HashSet::new());
    let mut has_uptimes = false;
    for mut line in lines {
        line.stamp = line.stamp.or(previous.filter(|_| line.is_relative));
        previous = line.stamp;
        let is_uptime = matches!(line.stamp, Some(Stamp::Uptime(_)));
        boot += usize::from(is_uptime && has_uptimes && line.is_banner());
        has_uptimes |= is_uptime;
        // A paste may show one line twice, under two greps.
        if line.uptime.is_none_or(|uptime| seen.insert((uptime.to_bits(), line.text)))
            || line.is_banner()
        {
            let clock = (line.stamp.map(Stamp::scale), if is_uptime { boot } else { 0 });
            by_clock.entry(clock).or_default().push(line);
        }
    }
    by_clock.values_mut().for_each(|lines| sort(lines));
    by_clock.into_iter().map(|((_, boot), lines)| Timeline { boot, lines }).collect()
}
