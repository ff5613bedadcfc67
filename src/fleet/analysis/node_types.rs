//! Which hosts and cards are alike, and so can be compared.

use super::summary::{HostSummary, Settings, first, insert};
use crate::facts::names;
use crate::values::{Order, group_by};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// Hosts of one product with the same boards. One that only lacks a card joins the larger
/// group that has it, so that the missing card shows.
pub fn node_types(hosts: &[HostSummary]) -> Vec<Vec<&HostSummary>> {
    let boards = |host: &'_ HostSummary| host.boards.keys().cloned().collect::<BTreeSet<String>>();
    let mut groups = group_by(hosts, |host| (host.product(), boards(host)));
    groups
        .order_by_key(|group| Reverse((group.len(), group.first().map(|host| host.boards.len()))));
    let mut types: Vec<Vec<&HostSummary>> = Vec::new();
    for group in groups {
        let is_within = |larger: &&mut Vec<&HostSummary>| {
            larger
                .first()
                .zip(group.first())
                .is_some_and(|(a, b)| a.product() == b.product() && boards(b).is_subset(&boards(a)))
        };
        match types.iter_mut().find(is_within) {
            Some(larger) => larger.extend(group),
            None => types.push(group),
        }
    }
    types
}

/// A card shows its board_id only while its driver works. Without one, it counts as the board with
/// its PCI ID that like hosts have, so that the hosts which lost a driver keep their peers.
pub fn place_unknown_boards(hosts: &mut [HostSummary]) {
    let pci_id = |settings: &Settings| first(settings, names::PCI_ID).map(ToString::to_string);
    let is_unknown =
        |(key, settings): &(&String, &Arc<Settings>)| pci_id(settings).as_ref() == Some(key);
    if !hosts.iter().flat_map(|host| &host.boards).any(|board| is_unknown(&board)) {
        return;
    }
    let known = |host: &HostSummary| -> BTreeSet<String> {
        host.boards.iter().filter(|board| !is_unknown(board)).map(|(id, _)| id.clone()).collect()
    };
    let (mut with_pci_id, mut with_boards) =
        (BTreeMap::<_, BTreeSet<String>>::new(), BTreeMap::new());
    for host in hosts.iter() {
        for (board, settings) in host.boards.iter().filter(|board| !is_unknown(board)) {
            with_pci_id
                .entry((host.product(), pci_id(settings)))
                .or_default()
                .insert(board.clone());
        }
        *with_boards.entry((host.product(), known(host))).or_insert(0) +=
            usize::from(!host.boards.iter().any(|board| is_unknown(&board)));
    }
    for host in hosts.iter_mut().filter(|host| host.boards.iter().any(|board| is_unknown(&board))) {
        let (product, own) = (host.product(), known(host));
        let like_hosts = |board: &String| {
            let boards = own.iter().chain([board]).cloned().collect();
            with_boards.get(&(product.clone(), boards)).copied().unwrap_or(0)
        };
        for (key, settings) in std::mem::take(&mut host.boards) {
            let boards = with_pci_id.get(&(product.clone(), Some(key.clone())));
            let fits =
                |board: &&String| boards.is_some_and(|all| all.len() == 1) || like_hosts(board) > 0;
            let board =
                boards.into_iter().flatten().filter(fits).max_by_key(|board| like_hosts(board));
            let merge = |merged: &mut Arc<Settings>| {
                for (name, values) in settings.iter() {
                    let merged = Arc::make_mut(merged);
                    values.iter().for_each(|value| insert(merged, name.clone(), value.clone()));
                }
            };
            let place = host.boards.entry(board.cloned().unwrap_or(key));
            place.and_modify(merge).or_insert(settings);
        }
    }
}
