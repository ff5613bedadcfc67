//! Reads an lspci heading, and recovers the IDs from its names where it has none.

use super::database;
use super::{Registers, ids};
use crate::values::Reading;
use crate::values::text::{after, hex, word_after};
use std::collections::HashSet;

/// Vendors are renamed more often than devices, so a heading is matched by its first words.
const VENDORS: [(&str, u16); 19] = [
    ("Mellanox", 0x15b3),
    ("Topspin", 0x1867),
    ("QLogic", 0x1077),
    ("PathScale", 0x1fc1),
    ("Intel", 0x8086),
    ("Cornelis", 0x434e),
    ("Broadcom / LSI", 0x1000),
    ("Broadcom", 0x14e4),
    ("Chelsio", 0x1425),
    ("MYRICOM", 0x14c1),
    ("Amazon", 0x1d0f),
    ("NVIDIA", 0x10de),
    ("Advanced Micro Devices, Inc. [AMD/ATI]", 0x1002),
    ("Advanced Micro Devices", 0x1022),
    ("Texas Instruments", 0x104c),
    ("Loongson", 0x0014),
    ("Renesas", 0x1912),
    ("Red Hat, Inc. QEMU", 0x1b36),
    ("VMware", 0x15ad),
];

pub const NAMES_ONLY: &str = "this lspci text has names only; lspci -nn adds the IDs";

/// How the body of a device starts, and so where a wrapped heading ends.
const BODY_STARTS: [&str; 7] =
    ["!!!", "Memory at", "I/O ", "Region ", "Expansion ", "MaxPayload", "```"];

const FIRST_IN_BODY: [&str; 5] =
    ["Subsystem:", "Control:", "Flags:", "Physical Slot:", "DeviceName:"];

fn heading(lines: &str) -> String {
    let mut lines = lines.lines();
    let first = lines.next().unwrap_or_default();
    let is_body = |line: &&str| {
        line.contains(": ")
            || line.contains(":\t")
            || BODY_STARTS.iter().any(|s| line.starts_with(s))
    };
    let is_closed = first.ends_with(')') && first.contains("(rev ");
    let mut wrapped: Vec<&str> = lines
        .clone()
        .take(if is_closed { 0 } else { 2 })
        .take_while(|line| !is_body(line))
        .collect();
    // In a bare list, prose may follow. A wrapped heading ends in a bracket, an ID or its body.
    let starts_body = |line: &str| FIRST_IN_BODY.iter().any(|start| line.starts_with(start));
    let ends_heading = |line: &&str| {
        line.ends_with([')', ']']) || line.rsplit([' ', ':']).next().and_then(four_digits).is_some()
    };
    if !lines.nth(wrapped.len()).is_some_and(starts_body) {
        wrapped.truncate(wrapped.iter().rposition(ends_heading).map_or(0, |last| last + 1));
    }
    let words = std::iter::once(first).chain(wrapped).flat_map(str::split_whitespace);
    words.collect::<Vec<_>>().join(" ")
}

/// The vendor and device as a heading words them, without revision and programming interface.
pub fn described(lines: &str) -> Option<String> {
    let heading = heading(lines);
    let name = after(&heading, ": ")?;
    [" (rev ", " (prog-if "]
        .iter()
        .try_fold(name, |name, end| name.split(end).next())
        .map(String::from)
}

/// A description up to its first word that is not in the public list of the vendor's devices.
pub fn published_words(vendor: Option<u16>, description: &str) -> String {
    const COMMON: &str = "Technologies Corporation Corp. Inc. Inc and subsidiaries Networks \
                          Communications Amazon.com, Device Virtual Function RDMA";
    let devices = vendor.into_iter().flat_map(database::devices_of).map(|(_, name)| name);
    let names = devices.chain(VENDORS.map(|(name, _)| name)).chain([COMMON]);
    let published: HashSet<&str> = names.flat_map(str::split_whitespace).collect();
    let mut previous = "";
    let kept = description.split_whitespace().take_while(|&word| {
        let is_id =
            std::mem::replace(&mut previous, word) == "Device" && four_digits(word).is_some();
        is_id
            || published.contains(word)
            || printed_ids(word).is_some_and(|ids| Some(ids.0) == vendor)
    });
    kept.collect::<Vec<_>>().join(" ")
}

fn four_digits(text: &str) -> Option<u16> {
    hex(text).filter(|_| text.len() == 4)
}

fn class(name: &str) -> Option<u16> {
    let last_word = name.rsplit(' ').next()?;
    four_digits(last_word.trim_matches(['[', ']'])).or_else(|| database::class_named(name))
}

/// From `-n` or `-nn`.
fn printed_ids(description: &str) -> Option<(u16, u16)> {
    description.split(' ').rev().find_map(|word| {
        let (vendor, device) = word.trim_matches(['[', ']']).split_once(':')?;
        four_digits(vendor).zip(four_digits(device))
    })
}

/// The vendor's devices whose name, the longest that fits, ends the description.
fn devices_by_name(vendor: u16, description: &str) -> Vec<u16> {
    if let Some(id) = word_after(description, " Device ").and_then(four_digits) {
        return vec![id];
    }
    let fits = |(_, name): &(u16, &str)| {
        description.strip_suffix(name).is_some_and(|rest| rest.ends_with(' '))
    };
    let named: Vec<(u16, &str)> = database::devices_of(vendor).filter(fits).collect();
    let length = named.iter().map(|(_, name)| name.len()).max();
    let longest = named.iter().filter(|(_, name)| Some(name.len()) == length);
    longest.map(|(id, _)| *id).collect()
}

/// The IDs, class and revision that a device's heading gives away.
pub fn identify(lines: &str) -> Registers {
    let heading = heading(lines);
    let description = described(lines).unwrap_or_default();
    let printed = printed_ids(&description);
    let starts_with = |name: &str| {
        description.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name))
    };
    let named_vendor = || VENDORS.iter().find(|(name, _)| starts_with(name)).map(|&(_, id)| id);
    let vendor = printed.map(|ids| ids.0).or_else(named_vendor);
    let devices = match printed {
        Some((_, device)) => vec![device],
        None => vendor.map_or(Vec::new(), |vendor| devices_by_name(vendor, &description)),
    };
    let device = devices.first().copied().filter(|_| devices.len() == 1);
    let like_device = vendor.and_then(|vendor| ids::representative(vendor, &devices));
    let why = NAMES_ONLY;
    let revision = after(&heading, "(rev ").and_then(|rest| hex(rest.split_once(')')?.0));
    Registers {
        vendor: Reading::or_unknown(vendor, why),
        device: Reading::or_unknown(device, why),
        like_device: Reading::or_unknown(like_device, why),
        class: Reading::or_unknown(heading.split_once(": ").and_then(|(name, _)| class(name)), why),
        revision: revision.map_or(Reading::NOT_RECORDED, Reading::Known),
        ..Registers::default()
    }
}
