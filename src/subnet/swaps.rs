//! Two rails of one host that are on each other's leaves.
//!
//! Names alone are too noisy: spare ports, management hosts and default descriptions make many
//! leaves impure. Only a cable that has changed places with another of its host is told.

use super::{End, Topology};
use crate::values::Order;
use std::collections::HashMap;

/// A host's cable to a switch, from a topology or from LLDP.
#[derive(Clone)]
pub struct RailCable {
    pub host: String,
    /// As the host calls it.
    pub adapter: String,
    /// The same on each host for the adapters of one rail.
    pub rail: String,
    /// Tells switches apart, which their names may not.
    pub leaf: String,
    pub switch: String,
    pub port: String,
}

/// A cable on a leaf where more than half of the cables are of another rail.
#[derive(Clone, Copy)]
pub struct Misplaced<'a> {
    pub cable: &'a RailCable,
    /// How many of the leaf's cables are of that other rail, and how many it has in all.
    pub agreeing: usize,
    pub all: usize,
}

pub struct Swap<'a>(pub [Misplaced<'a>; 2]);

impl RailCable {
    pub fn place(&self) -> String {
        format!("{} port {}", self.switch, self.port)
    }
}

/// NVIDIA's driver writes `HCA-1` where rdma-ndd writes `mlx5_0`, and one fabric may have both.
fn rail_of(device: &str) -> String {
    let number = device.strip_prefix("HCA-").and_then(|n| n.parse::<u32>().ok()?.checked_sub(1));
    number.map_or_else(|| device.to_owned(), |number| format!("mlx5_{number}"))
}

/// The cables of the adapters that announce their host and their own name.
pub fn rail_cables(topology: &Topology) -> Vec<RailCable> {
    let cable = |(near, far): (End, End)| {
        let adapter = topology.node(near).filter(|node| !node.is_switch && !node.is_anonymous)?;
        let switch = topology.node(far).filter(|node| node.is_switch)?;
        let [host, device] = adapter.description.split_whitespace().collect::<Vec<_>>()[..] else {
            return None;
        };
        (!host.starts_with("localhost")).then(|| RailCable {
            host: host.to_owned(),
            adapter: format!("{device} port {}", near.port),
            rail: format!("{} {}", rail_of(device), near.port),
            leaf: switch.guid.to_string(),
            switch: switch.name(),
            port: far.port.to_string(),
        })
    };
    topology.links.iter().flat_map(|link| link.directions()).filter_map(cable).collect()
}

pub fn swaps<'a>(cables: impl Iterator<Item = &'a RailCable> + Clone) -> Vec<Swap<'a>> {
    let mut on_leaves = HashMap::<&str, HashMap<&str, usize>>::new();
    for cable in cables.clone() {
        *on_leaves.entry(&cable.leaf).or_default().entry(&cable.rail).or_default() += 1;
    }
    let majorities: HashMap<&str, (&str, usize, usize)> = (on_leaves.iter())
        .filter_map(|(&leaf, rails)| {
            let all = rails.values().sum();
            let (&rail, &agreeing) = rails.iter().find(|(_, cables)| **cables * 2 > all)?;
            Some((leaf, (rail, agreeing, all)))
        })
        .collect();

    let (mut waiting, mut swaps) = (HashMap::<[&str; 3], Misplaced>::new(), Vec::new());
    for cable in cables {
        let majority = majorities.get(cable.leaf.as_str());
        let Some(&(usual, agreeing, all)) = majority.filter(|(usual, ..)| *usual != cable.rail)
        else {
            continue;
        };
        let (own, host, rail) = (Misplaced { cable, agreeing, all }, &*cable.host, &*cable.rail);
        if let Some(other) = waiting.remove(&[host, usual, rail]) {
            let mut pair = [own, other];
            pair.order_by_key(|each| &each.cable.adapter);
            swaps.push(Swap(pair));
        } else {
            waiting.insert([host, rail, usual], own);
        }
    }
    swaps
}
