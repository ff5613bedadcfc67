//! The counters of a device's driver and firmware, by what they prove.

use super::Function;
use super::counters::{Counts, growth};
use crate::snapshot::CounterKind;
use crate::values::{Order, Reading};

pub struct Count<'a> {
    pub name: &'a str,
    pub value: u64,
}

impl<'a> Function<'a> {
    pub(super) fn reading(&self, prefix: &str) -> impl Iterator<Item = Count<'a>> {
        self.details
            .under(prefix)
            .into_iter()
            .filter_map(|(name, text)| Some(Count { name, value: text.parse().ok()? }))
    }

    /// The counters of these kinds that are not zero, each at its highest. Absent if none was read.
    pub fn totals(&self, kinds: &[CounterKind]) -> Reading<Vec<Count<'a>>> {
        let later = self.details.under("later/");
        let latest = |count: Count<'a>| Count {
            value: later
                .get(count.name)
                .and_then(|text| text.parse().ok())
                .unwrap_or(0)
                .max(count.value),
            ..count
        };
        of_kinds(self.reading("counters/").map(latest), kinds)
    }

    /// Those that grew between two readings, or else since the last run.
    /// One that was reset meanwhile did not.
    pub fn growth(&self, kind: CounterKind) -> Reading<Vec<Count<'a>>> {
        let by_name = |prefix: &str| {
            Counts::from_iter(
                self.reading(prefix).map(|count| (count.name.to_owned(), count.value)),
            )
        };
        let gained = |gains: &Counts| {
            let gain = |count: Count<'a>| Some(Count { value: *gains.get(count.name)?, ..count });
            of_kinds(self.reading("counters/").filter_map(gain), &[kind])
        };
        match gained(&growth(&by_name("counters/"), &by_name("later/"))) {
            Reading::Absent => self.growth_since_last_run().map_or(Reading::Absent, gained),
            within_run => within_run,
        }
    }
}

/// The largest first.
fn of_kinds<'a>(
    counts: impl Iterator<Item = Count<'a>>,
    kinds: &[CounterKind],
) -> Reading<Vec<Count<'a>>> {
    let mut counts: Vec<Count> = counts
        .filter(|count| CounterKind::of(count.name).is_some_and(|kind| kinds.contains(&kind)))
        .collect();
    let was_read = !counts.is_empty();
    counts.retain(|count| count.value > 0);
    counts.order_by_key(|count| std::cmp::Reverse(count.value));
    Reading::or_absent(was_read.then_some(counts))
}
