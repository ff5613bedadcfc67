//! Where the ranks of a run were, and how `NCCL_TESTS_SPLIT` divided them.

use crate::values::text::{after, hex, word_after};
use crate::values::{Order, hostlist};
use std::collections::{BTreeMap, BTreeSet};

/// How a rank's number decides its group. The groups run side by side, and the table is of one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Split {
    And(u32),
    Or(u32),
    Modulo(u32),
    Divide(u32),
}

impl Split {
    /// From a command or a script that sets the variable.
    pub fn set_by(line: &str) -> Option<Split> {
        let number = |text: &str| {
            let text = text.trim_start_matches(['"', '\'', ' ']);
            text.split(|c: char| !c.is_ascii_alphanumeric()).next().map(str::to_owned)
        };
        if let Some(mask) = after(line, "NCCL_TESTS_SPLIT_MASK=") {
            return Some(Split::And(hex(&number(mask)?)?));
        }
        let value =
            after(line, "NCCL_TESTS_SPLIT=")?.trim_start_matches(['"', '\'']).to_lowercase();
        let operand = |names: [&str; 2]| {
            let digits = number(names.iter().find_map(|name| value.strip_prefix(name))?)?;
            match digits.split_at_checked(2) {
                Some(("0x", _)) => hex(&digits),
                Some(("0b", bits)) => u32::from_str_radix(bits, 2).ok(),
                _ => digits.parse().ok(),
            }
        };
        (operand(["and", "&"]).map(Split::And).or(operand(["or", "|"]).map(Split::Or)))
            .or(operand(["mod", "%"]).map(Split::Modulo))
            .or(operand(["div", "/"]).map(Split::Divide))
    }

    pub fn joins_rank_zero(self, rank: u32) -> bool {
        match self {
            Split::And(mask) => rank & mask == 0,
            Split::Or(mask) => rank | mask == mask,
            Split::Modulo(step) => rank.is_multiple_of(step),
            Split::Divide(size) => rank < size,
        }
    }
}

/// The group of rank 0, which prints the table.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Layout {
    pub ranks: u32,
    pub nodes: u32,
    /// On the node that has the fewest of them, which sets the pace.
    pub per_node: u32,
    /// The ranks of all groups on that node, which share its rails.
    pub sharing: u32,
}

#[derive(PartialEq)]
struct Rank<'a> {
    group: Option<&'a str>,
    process: Option<&'a str>,
    host: &'a str,
}

#[derive(Default)]
pub struct Ranks<'a> {
    by_number: BTreeMap<u32, Rank<'a>>,
    /// Two processes have the same rank, so each of them runs a test of its own.
    pub are_separate: bool,
}

/// `#  Rank  0 Group  0 Pid 4000 on node00 device  0 [0000:14:00] NVIDIA H100`
fn listed(line: &str) -> Option<(u32, Rank<'_>)> {
    let rest = after(line, "Rank ")?.split_once(" device ")?.0;
    let (group, process) = (word_after(rest, " Group "), word_after(rest, " Pid "));
    let host = after(rest, " on ")?.trim();
    let number = rest.split_whitespace().next()?.parse().ok()?;
    (!host.contains(' ')).then_some((number, Rank { group, process, host }))
}

impl<'a> Ranks<'a> {
    pub fn is_listing(line: &str) -> bool {
        listed(line).is_some()
    }

    pub fn add(&mut self, line: &'a str) {
        if let Some((number, rank)) = listed(line) {
            self.are_separate |= self.by_number.get(&number).is_some_and(|known| *known != rank);
            self.by_number.insert(number, rank);
        }
    }

    pub fn hosts(&self) -> Vec<String> {
        let hosts: BTreeSet<&str> = self.by_number.values().map(|rank| rank.host).collect();
        let mut hosts: Vec<&str> = hosts.into_iter().collect();
        hosts.order_by_key(|host| hostlist::sort_key(host));
        hosts.into_iter().map(String::from).collect()
    }

    /// `None` if the list has gaps. `split` counts only where the lines name no group, as RCCL's.
    pub fn layout(&self, split: Option<Split>) -> Option<Layout> {
        let (first, (last, _)) = (self.by_number.get(&0)?, self.by_number.last_key_value()?);
        let mut nodes = BTreeMap::<&str, (u32, u32)>::new();
        for (&number, rank) in &self.by_number {
            let is_member = match first.group {
                Some(_) => rank.group == first.group,
                None => split.is_none_or(|split| split.joins_rank_zero(number)),
            };
            let (members, all) = nodes.entry(rank.host).or_default();
            (*members, *all) = (*members + u32::from(is_member), *all + 1);
        }
        nodes.retain(|_, (members, _)| *members > 0);
        let (per_node, sharing) = *nodes.values().min()?;
        let ranks = nodes.values().map(|(members, _)| members).sum();
        let layout = Layout { ranks, nodes: nodes.len().try_into().ok()?, per_node, sharing };
        (*last as usize == self.by_number.len() - 1).then_some(layout)
    }
}
