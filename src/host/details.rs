//! Gives what logs and tools say about a device to its function, whichever name they use for it.

use super::rdma::address_in_name;
use super::{Details, Function, Host, Said, events};
use crate::pci::families::{self, Family, Quirk};
use crate::pci::{Registers, gpus, ids};
use crate::signatures::Stream;
use crate::snapshot::complaint::{LINE, THIS_HOST};
use crate::snapshot::detail::UNNAMED;
use crate::snapshot::{Coverage, DETAIL, EMPTY, EXCERPT, Section, Snapshot, coverage::PCI_SYSFS};
use crate::values::text::hex;
use crate::values::{Address, Order, Reading};
use std::collections::HashMap;

fn registers(section: &Section) -> Option<Registers> {
    serde_json::from_str(section.text("registers").ok()?).ok()
}

fn address_of(name: &str, section: &Section) -> Option<Address> {
    Address::parse(name).or_else(|| Address::parse(section.text("address").ok()?))
}

/// The family of a device that is surely an RDMA adapter.
fn family(section: &Section) -> Option<&'static Family> {
    let by_tool = section.text("family").ok().and_then(families::named);
    let by_driver = || {
        let family = families::of_driver(section.text("driver").ok()?);
        family.filter(|family| !family.has(Quirk::SharedDriver))
    };
    by_tool.or_else(by_driver).or_else(|| ids::adapter_family(&registers(section)?))
}

fn is_gpu(section: &Section) -> bool {
    matches!(section.text("driver").ok(), Some("nvidia" | "amdgpu"))
        || registers(section).is_some_and(|own| gpus::is_gpu(&own))
}

/// Whether a section holds more than a virtual function's start-up leaves in a log.
fn says_something(section: &Section) -> bool {
    let is_telling =
        |key: &str| !["driver", "log/listed", "log/name"].contains(&key) && !key.starts_with(LINE);
    section.keys_under("").any(is_telling) || complains(section)
}

fn kernel_lines(section: &Section) -> Vec<Said> {
    Said::all_in(section, Stream::Kernel, None)
}

fn complains(section: &Section) -> bool {
    kernel_lines(section).iter().any(|said| !said.line.is_routine || said.signs().next().is_some())
}

/// Whether an adapter that is not among these functions does not exist.
fn shows_tree(snapshot: &Snapshot, functions: &[Function]) -> bool {
    snapshot.coverage(PCI_SYSFS) > Coverage::NeverTried
        || functions.iter().any(|each| ids::is_bridge(&each.registers))
}

/// Adds the adapters that only a log or a tool shows, and keeps the functions in address order.
pub fn add_adapters<'a>(snapshot: &'a Snapshot, functions: &mut Vec<Function<'a>>) {
    if snapshot.sections_under(DETAIL).next().is_none() || shows_tree(snapshot, functions) {
        return;
    }
    for (name, section) in
        snapshot.sections_under(DETAIL).filter(|(_, section)| says_something(section))
    {
        let Some((address, family)) = address_of(name, section).zip(family(section)) else {
            continue;
        };
        let mut function = Function::blank(Some(address));
        let known = registers(section).map(|own| Registers {
            vendor: own.vendor,
            device: own.device,
            class: own.class,
            ..Registers::default()
        });
        function.registers = Registers::unreadable("the adapter's registers are not in this input")
            .or(known.unwrap_or_default());
        (function.family, function.is_virtual) =
            (Some(family), ids::is_virtual_function_id(&function.registers));
        function.has_failed_probe = events::has_failed_probe(&kernel_lines(section));
        functions.push(function);
    }
    // The sort is stable, so a function that was listed stays.
    functions.order_by_key(|function| function.address);
    functions.dedup_by_key(|function| function.address);
}

/// The functions by their addresses, RDMA names and interfaces.
fn by_name(snapshot: &Snapshot, functions: &[Function]) -> HashMap<String, usize> {
    let mut names = HashMap::new();
    for (function, index) in functions.iter().zip(0..) {
        let own = function
            .address
            .map(|address| address.to_string())
            .into_iter()
            .chain(function.rdma.as_ref().map(|rdma| rdma.name.to_owned()));
        names.extend(
            own.chain(function.interface_name().map(String::from)).map(|name| (name, index)),
        );
    }
    for (name, section) in snapshot.sections_under(DETAIL) {
        let place =
            address_of(name, section).or(address_in_name(name)).map(|address| address.to_string());
        let Some(&index) = names.get(name).or(place.and_then(|address| names.get(&address))) else {
            continue;
        };
        for alias in [Some(name), section.text("interface").ok(), section.text("log/name").ok()]
            .into_iter()
            .flatten()
        {
            names.entry(alias.to_owned()).or_insert(index);
        }
    }
    names
}

impl<'a> Host<'a> {
    /// The one adapter, or else GPU, that a bridge's events are reported on, to give one finding.
    fn below(&self, bridge: Address, section: &Section) -> Option<usize> {
        let buses = section
            .text("log/buses")
            .ok()
            .map(|buses| buses.split_once('-').unwrap_or((buses, buses)));
        let buses = buses.and_then(|(first, last)| Some(hex::<u8>(first)?..=hex(last)?));
        let is_below = |function: &Function| {
            let is_on_its_buses = function
                .address
                .zip(buses.as_ref())
                .is_some_and(|(at, buses)| at.domain == bridge.domain && buses.contains(&at.bus));
            is_on_its_buses
                || self.bridges_above(function).any(|above| above.address == Some(bridge))
        };
        let first = |is_wanted: fn(&Function) -> bool| {
            self.functions.iter().position(|each| is_wanted(each) && is_below(each))
        };
        first(|each| each.family.is_some())
            .or_else(|| first(|each| each.is_gpu()))
            .or_else(|| first(|each| each.is_audited))
            .or_else(|| self.failing_with(bridge, section).filter(|_| buses.is_none()))
    }

    /// Where nothing shows a bridge's buses, the next adapter is below it if both failed at once.
    fn failing_with(&self, bridge: Address, section: &Section) -> Option<usize> {
        let is_behind = |each: &Function| {
            each.address.is_some_and(|at| at.domain == bridge.domain && at.bus > bridge.bus)
        };
        let index = self.functions.iter().position(is_behind)?;
        let next = self
            .function(index)
            .filter(|next| next.family.is_some() && next.parent.is_unknown())?;
        let own = kernel_lines(self.snapshot.section(&format!("{DETAIL}{}", next.address?)));
        let is_with =
            |line: &Said| own.iter().any(|said| !said.line.is_routine && said.is_near(line));
        kernel_lines(section).iter().any(is_with).then_some(index)
    }

    /// A device that is none of the functions is judged by itself, unless it is off the data path.
    fn unmatched_device(
        &self,
        name: &'a str,
        section: &'a Section,
        shows_tree: bool,
    ) -> Option<Function<'a>> {
        let is_on_path = family(section).is_some() || is_gpu(section);
        let driver = section
            .text("driver")
            .ok()
            .filter(|driver| *driver != "pcieport" && families::of_driver(driver).is_none());
        let is_from_log = Address::parse(name).is_some() && section.entry("log/listed").is_some();
        let is_other = driver.is_some()
            || (is_from_log && shows_tree)
            || (section.entry("log/buses").is_some() && !self.cards.is_empty());
        // Virtual functions come and go, and share their card's bus.
        let shares_bus = |at: Address| {
            self.cards
                .iter()
                .filter_map(|card| card.lowest(self)?.address)
                .any(|own| (own.domain, own.bus) == (at.domain, at.bus) && at.bus != 0)
        };
        // A site's rule may match a line that no built-in one does.
        let has_anything = says_something(section) || section.keys_under(LINE).next().is_some();
        let was_virtual = is_from_log && shows_tree && Address::parse(name).is_some_and(shares_bus);
        (has_anything && !was_virtual && (is_on_path || !is_other)).then(|| {
            let mut function = Function::blank(Address::parse(name));
            function.registers = function.registers.or(registers(section).unwrap_or_default());
            function.details = Details {
                sections: vec![(name, section)],
                said: kernel_lines(section),
                is_unplaced: is_from_log && !is_on_path,
                ..Details::default()
            };
            function
        })
    }

    /// A log calls a device by its address and by its RDMA name. One of each are the same device.
    fn only_pair_in_log(&self, names: &HashMap<String, usize>) -> Option<(String, usize)> {
        let logged = self
            .snapshot
            .sections_under(DETAIL)
            .filter(|(_, own)| own.entry("log/listed").is_some());
        let is_loose = |name: &&str| {
            *name != THIS_HOST && Address::parse(name).is_none() && !names.contains_key(*name)
        };
        let loose: Vec<&str> = logged.map(|(name, _)| name).filter(is_loose).collect();
        let adapters = self.functions.iter().zip(0..).filter(|(each, _)| each.family.is_some());
        match (&loose[..], &Vec::from_iter(adapters)[..]) {
            ([name], [(only, index)]) if only.rdma.is_none() => Some(((*name).to_owned(), *index)),
            _ => None,
        }
    }

    pub(super) fn attach_details(&mut self) {
        if self.snapshot.sections_under(DETAIL).next().is_none() {
            return;
        }
        let (mut names, shows_tree) =
            (by_name(self.snapshot, &self.functions), shows_tree(self.snapshot, &self.functions));
        let adapters: Vec<usize> = self
            .functions
            .iter()
            .zip(0..)
            .filter(|(each, _)| each.family.is_some())
            .map(|(_, index)| index)
            .collect();
        // A log may show one adapter of many.
        let is_listed = |index: &usize| {
            self.function(*index)
                .is_some_and(|each| each.rdma.is_some() || !each.lacks_pci_listing())
        };
        let adapters = if adapters.iter().all(is_listed) { adapters } else { Vec::new() };
        if let ([only], false) =
            (&adapters[..], self.snapshot.section(&format!("{DETAIL}{UNNAMED}2")) != &EMPTY)
        {
            names.insert(format!("{UNNAMED}1"), *only);
        }
        names.extend(self.only_pair_in_log(&names));
        for (name, section) in self.snapshot.sections_under(DETAIL) {
            let own = names.get(name).copied().filter(|&index| {
                self.function(index).is_some_and(|each| each.is_audited || each.is_gpu())
            });
            let is_bridge = own.is_none() && family(section).is_none() && !is_gpu(section);
            let below = Address::parse(name)
                .filter(|_| is_bridge)
                .and_then(|bridge| self.below(bridge, section));
            match (own.or(below).and_then(|index| self.functions.get_mut(index)), own) {
                (Some(function), Some(_)) => function.add_details(name, section),
                (Some(function), None) => {
                    function.details.said.extend(Said::all_in(
                        section,
                        Stream::Kernel,
                        Address::parse(name),
                    ));
                }
                (None, _) if names.contains_key(name) => {}
                (None, _) => {
                    self.unmatched_devices.extend(self.unmatched_device(name, section, shows_tree))
                }
            }
        }
    }
}

impl<'a> Function<'a> {
    /// A link as it was at boot never overrules one that was read.
    fn add_details(&mut self, name: &'a str, section: &'a Section) {
        self.details.sections.push((name, section));
        self.details.said.extend(kernel_lines(section));
        let lacks_link = self.registers.link_width.is_unknown()
            && self.registers.all_ones != Reading::Known(true);
        // A file that was read through the device's own link needs no address to be its own.
        let is_placed = self.address.is_some() || section.entry(EXCERPT).is_some();
        let is_adapter = self.family.is_some() && !self.is_virtual;
        if let Some(told) = registers(section).filter(|_| lacks_link && is_adapter && is_placed) {
            self.details.gave_link = told.link_width.is_known();
            self.registers = std::mem::take(&mut self.registers).or(told);
        }
    }
}
