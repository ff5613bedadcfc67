//! Readings of a device's own counters, from any tool, and the growth between two of them.

use super::Piece;
use crate::snapshot::redact::{Allowed, forms};
use crate::snapshot::{CounterKind, DETAIL, Snapshot};
use crate::values::{Order, group_by};
use std::collections::BTreeMap;

/// Only the names of [`CounterKind`] are ever stored.
pub const ALLOWED: Allowed = (DETAIL, r"(counters|later)/[A-Za-z0-9_.]{1,40}", forms::COUNTER);

pub const AMBIGUOUS: &str = "two sets of counters may be of one port or of two; put each under its own command, as in `$ ethtool -S eth0`";

pub struct CounterReading<'a> {
    device: Option<String>,
    /// The number of its text, of its piece, and its own.
    place: (usize, usize, usize),
    values: BTreeMap<&'a str, u64>,
}

#[derive(Default)]
pub struct CounterReadings<'a>(Vec<CounterReading<'a>>);

impl<'a> CounterReadings<'a> {
    /// A counter that comes again starts a further reading of its device.
    pub fn add(
        &mut self,
        piece: &Piece,
        device: Option<String>,
        name: &'a str,
        value: &str,
    ) -> Option<()> {
        let value = CounterKind::of(name).and(value.parse().ok())?;
        let goes_on = |last: &CounterReading| {
            last.device == device
                && (last.place.0, last.place.1) == piece.place
                && !last.values.contains_key(name)
        };
        if !self.0.last().is_some_and(goes_on) {
            self.0.push(CounterReading {
                device,
                place: (piece.place.0, piece.place.1, self.0.len()),
                values: BTreeMap::new(),
            });
        }
        self.0.last_mut()?.values.insert(name, value);
        Some(())
    }

    /// Says whether there was any.
    pub fn store(mut self, source: &str, snapshot: &mut Snapshot) -> bool {
        self.0.order_by_key(|reading| reading.place);
        for mut readings in group_by(&self.0, |reading| reading.device.clone()) {
            // Files have no order, and counters only rise.
            if readings.first().map(|first| first.place.0)
                != readings.last().map(|last| last.place.0)
            {
                readings.order_by_key(|reading| {
                    reading.values.values().map(|&value| u128::from(value)).sum::<u128>()
                });
            }
            let named = readings.first().and_then(|first| first.device.clone());
            let is_ambiguous = named.is_none() && readings.len() > 1;
            if is_ambiguous {
                snapshot.add_gap(source, AMBIGUOUS);
            }
            let device = named.unwrap_or_else(|| snapshot.next_unnamed());
            let entries = snapshot.detail_mut(&device);
            for (name, value) in readings.iter().flat_map(|reading| &reading.values) {
                let first = format!("counters/{name}");
                match entries.entry(&first) {
                    None => entries.set_text(&first, value.to_string()),
                    Some(_) if is_ambiguous => {}
                    Some(_) => entries.set_text(&format!("later/{name}"), value.to_string()),
                }
            }
        }
        !self.0.is_empty()
    }
}
