//! Which of the links that are gone were only plugged in elsewhere.

use crate::subnet::{End, FabricLink, Move, Topology};
use crate::values::Order;
use std::collections::{HashMap, HashSet};

/// The links that the earlier topology lacks. Each explains at most one that is gone.
pub struct NewLinks<'a> {
    earlier: &'a Topology,
    now: &'a Topology,
    by_port: HashMap<(u64, u8), (End, &'a FabricLink)>,
    by_nodes: HashMap<[u64; 2], Vec<&'a FabricLink>>,
    taken: HashSet<[(u64, u8); 2]>,
}

fn guid(topology: &Topology, end: End) -> u64 {
    topology.node(end).map_or(0, |node| node.guid)
}

fn is_switch(topology: &Topology, end: End) -> bool {
    topology.node(end).is_some_and(|node| node.is_switch)
}

impl<'a> NewLinks<'a> {
    pub fn new(earlier: &'a Topology, now: &'a Topology) -> NewLinks<'a> {
        let old: HashSet<_> = earlier.links.iter().map(FabricLink::key).collect();
        let (mut by_port, mut by_nodes) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
        for link in now.links.iter().filter(|link| !old.contains(&link.key())) {
            for (near, far) in link.directions() {
                by_port.insert(near.key(), (far, link));
                by_nodes.entry([guid(now, near), guid(now, far)]).or_default().push(link);
            }
        }
        NewLinks { earlier, now, by_port, by_nodes, taken: HashSet::new() }
    }

    /// A host's cable is followed from the host, since another host may now have its switch port.
    fn with_one_end(&self, gone: &FabricLink) -> Option<(Move, &'a FabricLink)> {
        let (earlier, now) = (self.earlier, self.now);
        let mut directions = gone.directions();
        directions.order_by_key(|&(stays, _)| is_switch(earlier, stays));
        directions.into_iter().find_map(|(stays, from)| {
            let &(to, link) = self.by_port.get(&stays.key())?;
            let is_same_cable = !is_switch(earlier, stays)
                || guid(earlier, from) == guid(now, to)
                || (is_switch(earlier, from) && is_switch(now, to));
            (is_same_cable && !self.taken.contains(&link.key())).then(|| {
                let cable = format!("the cable of {}", earlier.end_name(stays));
                (Move { cable, from: earlier.end_name(from), to: now.end_name(to) }, link)
            })
        })
    }

    fn with_both_ends(&self, gone: &FabricLink) -> Option<(Move, &'a FabricLink)> {
        let alike = self.by_nodes.get(&gone.ends.map(|end| guid(self.earlier, end)))?;
        let link = *alike.iter().find(|link| !self.taken.contains(&link.key()))?;
        let (from, to) = (self.earlier.link_name(gone), self.now.link_name(link));
        Some((Move { cable: "a cable".to_owned(), from, to }, link))
    }

    /// Where each of these went, with the link that it is now.
    pub fn follow(mut self, gone: &[&FabricLink]) -> Vec<Option<(Move, &'a FabricLink)>> {
        let mut moves: Vec<_> = gone.iter().map(|_| None).collect();
        // An end that stayed is the better proof, so those choose first.
        for search in [Self::with_one_end, Self::with_both_ends] {
            for (found, link) in moves.iter_mut().zip(gone).filter(|(found, _)| found.is_none()) {
                *found = search(&self, link);
                self.taken.extend(found.as_ref().map(|(_, new)| new.key()));
            }
        }
        moves
    }
}
