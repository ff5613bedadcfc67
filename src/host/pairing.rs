//! Finds the PCI function of each RDMA device. sysfs says which it is; most tools do not.

use super::accounts::Accounts;
use super::{Disagreement, Function, Rdma, Selection};
use crate::pci::families::{self, OTHER, Quirk};
use crate::snapshot::adapter::{Field, parse_guid};
use crate::snapshot::{Snapshot, coverage::RDMA_SYSFS};
use crate::values::{Address, Order, group_by, hostlist};
use std::collections::HashMap;

/// Every RDMA device that the snapshot shows, and what its sources disagree on.
pub fn devices<'a>(snapshot: &'a Snapshot, disagreements: &mut Vec<Disagreement>) -> Vec<Rdma<'a>> {
    let mut devices = Vec::new();
    for (name, accounts) in Accounts::of_all(snapshot) {
        let is_verbs = families::of_device_name(name).is_none_or(|own| !own.has(Quirk::NoVerbs));
        if is_verbs && accounts.sysfs().is_none() && snapshot.coverage(RDMA_SYSFS).is_whole() {
            let words = format!("{name} is in {} and not in {RDMA_SYSFS}", accounts.best_source());
            disagreements.push(Disagreement::about(name, words));
            continue;
        }
        disagreements.extend(accounts.disagreements(name));
        devices.push(Rdma::new(name, accounts));
    }
    devices.retain(|device| !device.is_for_subnet_management());
    // Tools list mlx5_10 before mlx5_2.
    devices.order_by_key(|device| hostlist::sort_key(device.name));
    devices
}

/// The functions by what a tool's text may show of them.
#[derive(Default)]
struct Clues<'a> {
    by_interface: HashMap<&'a str, usize>,
    by_guid: HashMap<u64, usize>,
}

impl<'a> Clues<'a> {
    fn of(functions: &[Function<'a>]) -> Clues<'a> {
        let mut clues = Clues::default();
        for (index, function) in
            functions.iter().enumerate().filter(|(_, each)| each.family.is_some())
        {
            clues
                .by_interface
                .extend(function.interfaces().map(|interface| (interface.name, index)));
            // The serial number is the GUID of the card's first function, in either order of bytes.
            let serial = function.files.text("serial").ok().and_then(parse_guid);
            let offset = function.address.map_or(0, |address| address.function.into());
            for first in serial.into_iter().flat_map(|serial| [serial, serial.swap_bytes()]) {
                clues.by_guid.insert(first.wrapping_add(offset), index);
            }
        }
        clues
    }

    fn find(&self, device: &Rdma) -> Option<usize> {
        let names = device.ports.iter().filter_map(|port| port.interface_name.get());
        let guid = device.identity(Field::NodeGuid).ok().and_then(parse_guid);
        let by_interface = names.filter_map(|name| self.by_interface.get(name)).next();
        by_interface.or_else(|| self.by_guid.get(&guid?)).copied()
    }
}

/// Whether a function that has no RDMA device yet may be this one's.
fn may_own(function: &Function, device: &Function) -> bool {
    let id = |each: &Function| each.registers.device.get().or(each.registers.like_device.get());
    // One name in lspci's list may stand for several IDs, so only an exact ID can rule it out.
    let is_other_chip =
        function.registers.device.get().zip(id(device)).is_some_and(|(own, other)| own != other);
    let is_same_family = function.family == device.family || device.family == Some(&OTHER);
    function.family.is_some()
        && function.rdma.is_none()
        && function.address.is_some()
        && is_same_family
        && !is_other_chip
        && !function.is_passed_through()
        && !function.has_failed_probe
        && (id(device).is_none() || function.is_virtual == device.is_virtual)
}

/// With one card of a kind there is no choice. With several, nothing is guessed: the order of
/// their names is not always that of their addresses.
fn pair_the_rest<'a>(
    functions: &mut Vec<Function<'a>>,
    loose: Vec<Function<'a>>,
    kernel: Option<&str>,
) {
    let mut left = Vec::new();
    for kind in group_by(loose, |device| (device.family, device.registers.like_device.get())) {
        let is_owner = |index: &usize| {
            functions.get(*index).zip(kind.first()).is_some_and(|(f, device)| may_own(f, device))
        };
        let owners: Vec<usize> = (0..functions.len()).filter(is_owner).collect();
        let buses =
            group_by(&owners, |&&index| functions.get(index)?.address.map(|a| (a.domain, a.bus)));
        let cards =
            group_by(&kind, |device| device.rdma.as_ref()?.identity(Field::SystemGuid).ok());
        if buses.len() == 1
            && cards.len() == 1
            && owners.len() >= kind.len()
            && (owners.len() == kind.len()
                || kind.iter().all(|device| device.name().contains("bond")))
        {
            for (index, rdma) in
                owners.into_iter().zip(kind.into_iter().filter_map(|device| device.rdma))
            {
                functions
                    .get_mut(index)
                    .into_iter()
                    .zip([rdma])
                    .for_each(|(owner, rdma)| owner.attach(rdma, kernel));
            }
        } else {
            let is_listed_too = owners.len() >= kind.len();
            left.extend(kind.into_iter().map(|device| Function { is_listed_too, ..device }));
        }
    }
    functions.extend(left);
}

/// NCCL's file shows only a card's first function, and the others are like it.
fn later_function<'a>(
    address: Address,
    index: &HashMap<Address, usize>,
    functions: &[Function<'a>],
) -> Option<Function<'a>> {
    let first = functions.get(*index.get(&Address { function: 0, ..address })?)?;
    first.files.entry("switch").filter(|_| first.lacks_pci_listing())?;
    Some(Function::new(address, first.files))
}

/// Gives each device to its function. One whose function is not in the input becomes a function.
pub fn attach<'a>(
    devices: Vec<Rdma<'a>>,
    index: &HashMap<Address, usize>,
    functions: &mut Vec<Function<'a>>,
    selection: &Selection,
    kernel: Option<&str>,
) {
    let needs_clues = devices.iter().any(|device| device.accounts.sysfs().is_none());
    let clues = if needs_clues { Clues::of(functions) } else { Clues::default() };
    let mut loose = Vec::new();
    for device in devices {
        let address = device.address();
        let position =
            address.map_or_else(|| clues.find(&device), |address| index.get(&address).copied());
        match position.and_then(|position| functions.get_mut(position)) {
            Some(function) => function.attach(device, kernel),
            None if !device.is_hardware() && !selection.all_devices => {}
            None if address.is_none() && device.is_hardware() => {
                loose.push(Function::without_pci(None, device, kernel))
            }
            None => {
                let function = match address.and_then(|at| later_function(at, index, functions)) {
                    Some(mut function) => {
                        function.attach(device, kernel);
                        function
                    }
                    None => Function::without_pci(address, device, kernel),
                };
                functions.push(function);
            }
        }
    }
    pair_the_rest(functions, loose, kernel);
}
