//! A line of a log as a snapshot keeps it, with its repeats folded into it.

use super::{Entry, Section};
use crate::signatures::Hit;
use crate::values::{Order, Stamp};
use serde::{Deserialize, Serialize};
use std::ops::Not;

/// Starts the key of each, in the section of its device or of its job's host.
pub const LINE: &str = "line/";
/// The number of lines that a section had no room for.
pub const LEFT_OUT: &str = "lines_left_out";
/// The device of the kernel's lines that name none.
pub const THIS_HOST: &str = "this host";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Complaint {
    /// Without its time. Empty in a redacted snapshot.
    pub text: String,
    pub count: usize,
    /// Those within a day of the last.
    pub recent: usize,
    /// The most that there were within any day.
    pub most: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first: Option<Stamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last: Option<Stamp>,
    /// The places of the first and the last among the lines of their log, once that is in order.
    pub places: (usize, usize),
    /// Times since boot can be compared only where this is the same.
    pub boot: usize,
    /// The log shows a later boot.
    #[serde(skip_serializing_if = "Not::not")]
    pub is_over: bool,
    /// Neither its words, its level nor its time suggest trouble.
    #[serde(skip_serializing_if = "Not::not")]
    pub is_routine: bool,
    /// What the built-in signatures find in it, where its text cannot tell. There are none for a
    /// line that the lines around it have settled, such as a link that went down during bring-up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hits: Option<Vec<Hit>>,
}

impl Complaint {
    /// Lines with the same one are of one clock and one boot.
    pub fn timeline(&self) -> (Option<u8>, usize) {
        (self.last.map(Stamp::scale), self.boot)
    }

    /// Whether the kernel's times prove that its last line came after the other's last.
    pub fn follows(&self, other: &Complaint) -> bool {
        let Some((own, earlier)) = self.last.zip(other.last) else { return false };
        let is_later_in_same_second = own == earlier && self.places.1 > other.places.1;
        self.boot == other.boot && (own.follows(earlier) || is_later_in_same_second)
    }

    /// Of two logs that tell the same, as dmesg and the journal do, the graver account counts.
    fn outweighs(&self, other: &Complaint) -> bool {
        let weight = |each: &Complaint| (!each.is_over, each.last.map(Stamp::seconds), each.count);
        weight(self) > weight(other)
    }

    /// The same line of the same clock gets the same key in any snapshot, so that a merge finds it.
    fn key(&self) -> String {
        let identity = format!("{:?} {:?} {}", self.timeline(), self.hits, self.text);
        let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        format!("{LINE}{:016x}", identity.bytes().fold(0xcbf2_9ce4_8422_2325, step))
    }

    pub(super) fn stored(entry: &Entry) -> Option<Complaint> {
        let Entry::Text(json) = entry else { return None };
        serde_json::from_str(json).ok()
    }
}

impl Section {
    pub fn add_complaint(&mut self, complaint: &Complaint) {
        self.put_complaint(&complaint.key(), complaint);
    }

    pub(super) fn put_complaint(&mut self, key: &str, complaint: &Complaint) {
        let earlier = self.entry(key).and_then(Complaint::stored);
        if earlier.is_none_or(|earlier| complaint.outweighs(&earlier)) {
            self.set(key, serde_json::to_string(complaint).ok().map(Entry::Text));
        }
    }

    /// In the order in which they first came.
    pub fn complaints(&self) -> Vec<Complaint> {
        let entries = self.0.range(LINE.to_owned()..).take_while(|(key, _)| key.starts_with(LINE));
        let mut all: Vec<Complaint> =
            entries.filter_map(|(_, entry)| Complaint::stored(entry)).collect();
        all.order_by_key(|complaint| complaint.places);
        all
    }

    pub fn lines_left_out(&self) -> usize {
        self.text(LEFT_OUT).ok().and_then(|count| count.parse().ok()).unwrap_or(0)
    }
}
