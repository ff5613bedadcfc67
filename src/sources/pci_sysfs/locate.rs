//! Finds the PCI functions of a tree, and which bridge each is under.

use crate::input::{Root, describe};
use crate::values::{Address, Reading, Result, limits};
use foldhash::HashMap;
use std::collections::BTreeMap;

#[derive(Clone, Debug, Default)]
pub struct Place {
    /// Its sysfs directory, without symlinks.
    pub directory: Option<String>,
    /// Its config space under `proc/bus/pci`.
    pub proc_file: Option<String>,
    /// Absent on a root bus; unknown where the tree is flat.
    pub parent: Reading<Address>,
}

pub type Places = BTreeMap<Address, Place>;

/// Adds the function that a real path ends in, and the bridges above it.
pub fn add(places: &mut Places, mut directory: &str) -> Option<Address> {
    let mut lowest = None;
    while let Some((above, name)) = directory.rsplit_once('/') {
        let Some(address) = Address::parse(name) else { break };
        lowest.get_or_insert(address);
        let above_name = above.rsplit('/').next().unwrap_or_default();
        // A root bus is named after the domain and the bus of its functions.
        let is_root_bus =
            || above_name.strip_prefix("pci") == name.rsplit_once(':').map(|(bus, _)| bus);
        let parent = match Address::parse(above_name) {
            Some(parent) => Reading::Known(parent),
            None if is_root_bus() => Reading::Absent,
            None => Reading::NOT_RECORDED,
        };
        let place = places.entry(address).or_default();
        if place.directory.is_some() {
            break;
        }
        (place.directory, place.parent) = (Some(directory.to_owned()), parent);
        directory = above;
    }
    lowest
}

fn walk(root: &Root, directory: &str, places: &mut Places) -> Result<()> {
    for name in root.list(directory) {
        let path = format!("{directory}/{name}");
        let is_real = || root.resolve(&path).is_ok_and(|(real, _)| real == path);
        if (name.starts_with("pci") || Address::parse(&name).is_some()) && is_real() {
            add(places, &path);
            limits::FUNCTIONS.check(places.len())?;
            // No PCI tree is deeper than its 256 buses.
            if path.matches('/').count() < 256 {
                walk(root, &path, places)?;
            }
        }
    }
    Ok(())
}

pub fn functions(root: &Root) -> Result<Places> {
    const DEVICES: &str = "sys/bus/pci/devices";
    let mut places = Places::new();
    let names = root.try_list(DEVICES).map_err(|e| format!("{DEVICES}: {}", describe(&e)))?;
    limits::FUNCTIONS.check(names.len())?;
    // Most functions are on a root bus, where a listing finds them without reading their links.
    // A copy that followed the links has its own directories, and those come first.
    let buses = root.list("sys/devices").into_iter().filter(|name| name.starts_with("pci"));
    let surveyed: HashMap<String, String> = (buses.map(|bus| format!("sys/devices/{bus}")))
        .chain([DEVICES.to_owned()])
        .flat_map(|directory| root.survey(&directory))
        .filter_map(|path| Some((path.rsplit_once('/')?.1.to_owned(), path)))
        .collect();
    for name in &names {
        let Some(address) = Address::parse(name) else { continue };
        let by_link = || root.resolve(&format!("{DEVICES}/{name}")).map(|(real, _)| real).ok();
        let real = surveyed.get(name).cloned().or_else(by_link);
        if real.as_deref().and_then(|real| add(&mut places, real)) != Some(address) {
            places.entry(address).or_default().directory = real;
        }
    }
    if names.is_empty() {
        walk(root, "sys/devices", &mut places)?;
    }
    if !root.is_complete() || places.is_empty() {
        for bus in root.list("proc/bus/pci") {
            for name in root.list(&format!("proc/bus/pci/{bus}")) {
                if let Some(address) = Address::parse(&format!("{bus}:{name}")) {
                    let file = format!("proc/bus/pci/{bus}/{name}");
                    places.entry(address).or_default().proc_file = Some(file);
                }
            }
        }
    }
    limits::FUNCTIONS.check(places.len())?;
    Ok(places)
}

/// The bridges above a function, nearest first.
pub fn ancestors(places: &Places, address: Address) -> impl Iterator<Item = Address> {
    let parent = |address: &Address| places.get(address)?.parent.get();
    std::iter::successors(parent(&address), parent).take(256)
}

/// Whether the tree names functions and holds none of them, as a copy of `sys/bus` alone does.
pub fn only_dangle(root: &Root, places: &Places) -> bool {
    let is_present = |place: &Place| {
        place.proc_file.is_some() || place.directory.as_ref().is_some_and(|d| root.is_directory(d))
    };
    !places.is_empty() && !places.values().any(is_present)
}
