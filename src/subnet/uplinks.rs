//! Each leaf's links up to the spines, beside those of the leaves like it.

use super::{FabricNode, Topology};
use crate::values::{Order, group_by};
use std::collections::HashMap;

/// Fewer leaves than this set no standard.
const FEWEST_LIKES: usize = 3;
/// A spine may carry a few management hosts. A leaf has one for at most this many other links.
const MOST_LINKS_PER_HOST: usize = 3;

#[derive(Clone, Copy, Default)]
pub struct Leaf {
    pub hosts: usize,
    pub uplinks: usize,
    pub gbps: f64,
}

#[derive(Clone, Copy)]
pub struct Uplinks {
    pub own: Leaf,
    /// What more than half of its likes reach, in each measure.
    pub usual: Leaf,
}

/// A switch shows its own SHARP engine as an adapter.
fn is_host(node: &FabricNode) -> bool {
    !node.is_switch && !node.description.contains("Aggregation Node")
}

fn usual<T: Copy + Default + PartialOrd>(values: impl Iterator<Item = T>) -> T {
    let mut values: Vec<T> = values.collect();
    values.order_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
    values.get(values.len().saturating_sub(1) / 2).copied().unwrap_or_default()
}

/// Numbers the groups of switches that these links join.
fn pods(neighbours: &HashMap<usize, Vec<usize>>) -> HashMap<usize, usize> {
    let mut pods = HashMap::new();
    for &first in neighbours.keys() {
        let mut open = vec![first];
        while let Some(node) = open.pop() {
            pods.entry(node).or_insert_with(|| {
                open.extend(neighbours.get(&node).into_iter().flatten());
                first
            });
        }
    }
    pods
}

/// By the leaf's index. Its likes are of its model, and hang from the same spines.
pub fn uplinks(topology: &Topology) -> HashMap<usize, Uplinks> {
    let (mut hosts, mut trunks) = (HashMap::<usize, usize>::new(), HashMap::<usize, Vec<_>>::new());
    for link in &topology.links {
        for (near, far) in link.directions() {
            match topology.node(near).zip(topology.node(far)) {
                Some((own, other)) if own.is_switch && other.is_switch => {
                    trunks.entry(near.node).or_default().push((far.node, link.rate));
                }
                Some((own, other)) if own.is_switch && is_host(other) => {
                    *hosts.entry(near.node).or_default() += 1;
                }
                _ => {}
            }
        }
    }
    hosts
        .retain(|node, hosts| *hosts * MOST_LINKS_PER_HOST >= trunks.get(node).map_or(0, Vec::len));

    let (mut leaves, mut neighbours) = (HashMap::<usize, Leaf>::new(), HashMap::<_, Vec<_>>::new());
    for (&node, &own_hosts) in &hosts {
        let upward = trunks.get(&node).into_iter().flatten();
        for &(spine, rate) in upward.filter(|(far, _)| !hosts.contains_key(far)) {
            let leaf = leaves.entry(node).or_insert(Leaf { hosts: own_hosts, ..Leaf::default() });
            leaf.uplinks += 1;
            leaf.gbps += rate.map_or(0.0, |rate| rate.gbps());
            neighbours.entry(node).or_default().push(spine);
            neighbours.entry(spine).or_default().push(node);
        }
    }
    let pods = pods(&neighbours);
    let likes = group_by(leaves, |(index, _)| {
        let model = topology.nodes.get(*index).map(|node| node.device_id.ok_or(node.guid >> 40));
        (pods.get(index).copied(), model)
    });
    let mut found = HashMap::new();
    for likes in likes.iter().filter(|likes| likes.len() >= FEWEST_LIKES) {
        let usual = Leaf {
            hosts: usual(likes.iter().map(|(_, leaf)| leaf.hosts)),
            uplinks: usual(likes.iter().map(|(_, leaf)| leaf.uplinks)),
            gbps: usual(likes.iter().map(|(_, leaf)| leaf.gbps)),
        };
        found.extend(likes.iter().map(|&(index, own)| (index, Uplinks { own, usual })));
    }
    found
}
