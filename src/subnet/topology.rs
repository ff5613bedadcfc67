//! The nodes of a subnet and the links between them.

use super::{Rate, Speed};
use crate::values::Order;
use std::collections::HashMap;

#[derive(Clone, Debug, Default)]
pub struct FabricNode {
    pub is_switch: bool,
    /// Set by the node itself, so it is only ever shown as text.
    pub description: String,
    pub guid: u64,
    pub device_id: Option<u16>,
    /// Other nodes have the same description, so it does not tell which this is.
    pub is_anonymous: bool,
}

/// One end of a link.
#[derive(Clone, Copy, Debug, Default)]
pub struct End {
    pub node: usize,
    pub port: u8,
    pub lid: u16,
    /// The port's GUID on an adapter, the node's on a switch: what every format agrees on.
    pub guid: u64,
}

#[derive(Clone, Debug)]
pub struct FabricLink {
    pub ends: [End; 2],
    pub rate: Option<Rate>,
    pub remarks: Remarks,
}

/// What only iblinkinfo says of a link.
#[derive(Clone, Copy, Debug, Default)]
pub struct Remarks {
    /// Its state is Active, and not Initialize or Armed.
    pub is_active: Option<bool>,
    /// What both ends support, where that is more than the link runs at.
    pub possible_width: Option<u32>,
    pub possible_speed: Option<Speed>,
}

#[derive(Default)]
pub struct Topology {
    pub nodes: Vec<FabricNode>,
    pub links: Vec<FabricLink>,
    /// Why it is not the whole subnet.
    pub gaps: Vec<String>,
    /// One of the gaps is that part of the output is missing.
    pub is_cut_short: bool,
}

impl FabricNode {
    /// An adapter's description starts with its host's name.
    pub fn host(&self) -> Option<&str> {
        self.description.split_whitespace().next().filter(|_| !self.is_switch)
    }

    pub fn name(&self) -> String {
        match self.is_anonymous || self.description.is_empty() {
            true => format!("{} {:#018x}", self.description, self.guid).trim().to_owned(),
            false => self.description.clone(),
        }
    }

    pub fn is_host(&self, name: &str) -> bool {
        let short = |name: &str| name.split('.').next().unwrap_or_default().to_lowercase();
        self.host().is_some_and(|host| short(host) == short(name))
    }
}

impl End {
    pub fn key(&self) -> (u64, u8) {
        (self.guid, self.port)
    }
}

impl FabricLink {
    /// The same whichever end the link was seen from.
    pub fn key(&self) -> [(u64, u8); 2] {
        let mut keys = self.ends.map(|end| end.key());
        keys.sort_unstable();
        keys
    }

    /// From each end: that end, and the far one.
    pub fn directions(&self) -> [(End, End); 2] {
        let [a, b] = self.ends;
        [(a, b), (b, a)]
    }
}

impl Topology {
    pub fn node(&self, end: End) -> Option<&FabricNode> {
        self.nodes.get(end.node)
    }

    pub fn end_name(&self, end: End) -> String {
        format!("{} port {}", self.node(end).map(FabricNode::name).unwrap_or_default(), end.port)
    }

    /// Both ends, so that someone can find the cable. The adapter comes first.
    pub fn link_name(&self, link: &FabricLink) -> String {
        let mut ends = link.ends;
        ends.order_by_key(|&end| self.node(end).map(|node| (node.is_switch, &node.description)));
        ends.map(|end| self.end_name(end)).join(" <-> ")
    }

    pub fn hosts_of(&self, link: &FabricLink) -> Vec<&str> {
        link.ends.iter().filter_map(|&end| self.node(end)?.host()).collect()
    }

    /// Each linked port, by GUID and number, with the far end and the link.
    pub fn ports(&self) -> HashMap<(u64, u8), (End, End, &FabricLink)> {
        let directions = self
            .links
            .iter()
            .flat_map(|link| link.directions().map(|(near, far)| (near, far, link)));
        directions.map(|port| (port.0.key(), port)).collect()
    }
}
