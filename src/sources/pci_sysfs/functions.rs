//! Collects PCI functions. Config reads are slow and can wake a device, so only adapters, GPUs,
//! their bridges and the neighbours that a rule needs are read.

use super::locate::{Place, Places, ancestors};
use super::{
    AER_FILES, AFFINITY_FILES, ENDPOINT_FILES, IDENTITY_FILES, LINK_FILES, POWER_FILES, config,
};
use crate::input::Root;
use crate::pci::{self, Registers, ids};
use crate::snapshot::{Entry, SYSTEM, Snapshot};
use crate::sources::Collection;
use crate::values::{Address, Reading, text};
use std::collections::{BTreeMap, BTreeSet};

struct Collector<'a> {
    root: &'a Root,
    places: &'a Places,
    snapshot: &'a mut Snapshot,
    /// The functions whose registers have been read.
    registers: BTreeMap<Address, Registers>,
}

pub enum Access {
    Granted,
    /// An adapter's config space stops after its header, as it does without root.
    Denied,
}

pub fn collect(collection: &mut Collection) -> Access {
    let Collection { root, wanted, snapshot, places, rdma_devices, endpoints, management, .. } =
        collection;
    let places = &*places;
    let mut collector = Collector { root, places, snapshot, registers: BTreeMap::new() };
    // A flat tree shows its topology only in the bridges' registers.
    let is_flat = places.values().any(|place| place.parent.is_unknown());
    let with_rdma: BTreeSet<Address> = rdma_devices.iter().filter_map(|d| d.function).collect();
    let of_interface = |name: &String| {
        Address::parse(
            root.resolve(&format!("sys/class/net/{name}/device")).ok()?.0.rsplit('/').next()?,
        )
    };
    let named: Vec<Address> = wanted.names.iter().filter_map(of_interface).collect();
    let (mut audited, mut gpus) = (BTreeSet::new(), Vec::new());
    for (&address, place) in places {
        let identity = collector.identify(place);
        if ids::adapter_family(&identity).is_some()
            || pci::gpus::is_gaudi(&identity)
            || with_rdma.contains(&address)
            || wanted.devices.contains(&address)
            || named.contains(&address)
            || !identity.class.is_known()
        {
            audited.insert(address);
        } else if pci::gpus::is_gpu(&identity) || ids::is_data_direct(&identity) {
            gpus.push(address);
        } else if pci::gpus::is_nvswitch(&identity) {
            collector.read_outline(address);
        }
    }
    for &address in places.keys() {
        if wanted.all_devices || is_flat || audited.contains(&address) {
            collector.read_path(address);
            endpoints.extend(collector.read_endpoint(address));
        }
    }
    collector.read_neighbours(&audited);
    gpus.into_iter().for_each(|gpu| collector.read_gpu(gpu));
    collector.read_slots();
    collector.settle_drivers();
    collector.snapshot.section_mut(SYSTEM).fill("pci_functions", Some(&places.len().to_string()));

    let mut adapters = audited.iter().filter_map(|address| collector.registers.get(address));
    let is_denied =
        adapters.any(|read| read.all_ones.get() == Some(false) && read.port_type.is_unknown());
    let mut on_bus: BTreeMap<(u32, u8), usize> = BTreeMap::new();
    audited.iter().for_each(|a| *on_bus.entry((a.domain, a.bus)).or_default() += 1);
    audited.retain(|address| {
        let functions = on_bus.get(&(address.domain, address.bus)).copied().unwrap_or(0);
        let files = collector.snapshot.function_mut(*address);
        let by_file = files.text("current_link_width").parse(|lanes| lanes.parse().ok());
        let identity = places.get(address).map(|place| collector.identify(place));
        let read = collector.registers.get(address).cloned().unwrap_or_default();
        let registers = read.or(Registers { link_width: by_file, ..identity.unwrap_or_default() });
        ids::may_be_management_card(&registers, functions)
    });
    *management = audited;
    if is_denied { Access::Denied } else { Access::Granted }
}

impl Collector<'_> {
    /// From the kernel's cached files, which cost no bus access.
    fn identify(&self, place: &Place) -> Registers {
        let number = |name: &str| -> Reading<u32> {
            let path = place.directory.as_ref().map(|directory| [directory, name].join("/"));
            let value = path.and_then(|path| text::hex(&self.root.text(&path)?));
            value.map_or(Reading::NOT_RECORDED, Reading::Known)
        };
        let mut identity =
            Registers { class: number("class").map(|c| (c >> 8) as u16), ..Registers::default() };
        let is_in_slot = place.parent.is_known() && !ids::is_bridge(&identity);
        if identity.class.get().is_some_and(|class| is_in_slot || ids::is_class_of_interest(class))
        {
            identity.vendor = number("vendor").map(|id| id as u16);
            identity.device = number("device").map(|id| id as u16);
            if !identity.vendor.is_known() || !identity.device.is_known() {
                // Only config space can tell what this is.
                identity.class = Reading::NOT_RECORDED;
            }
        }
        identity
    }

    fn read_files(&mut self, address: Address, names: &[&str]) {
        if let Some(directory) = self.places.get(&address).and_then(|p| p.directory.as_ref()) {
            let section = self.snapshot.function_mut(address);
            names.iter().for_each(|name| {
                section.set(name, self.root.entry(&format!("{directory}/{name}")))
            });
        }
    }

    /// What the function is and where it sits.
    fn read_outline(&mut self, address: Address) {
        let Some(place) = self.places.get(&address) else { return };
        let section = self.snapshot.function_mut(address);
        if section.entry("listed").is_some() {
            return;
        }
        section.set_text("listed", "yes");
        match place.parent {
            Reading::Known(parent) => section.set_text("parent", parent.to_string()),
            Reading::Absent => section.set("parent", Entry::Absent),
            Reading::Unknown(_) => {}
        }
        if let Some(directory) = &place.directory {
            section.set("driver", self.root.link_name(directory, "driver"));
            section.set("physfn", self.root.link_name(directory, "physfn"));
        }
        self.read_files(address, &IDENTITY_FILES);
    }

    fn read_registers(&mut self, address: Address) {
        let Some(place) = self.places.get(&address) else { return };
        if self.registers.contains_key(&address) {
            return;
        }
        self.read_outline(address);
        // Before config space, since reading that wakes the device.
        self.read_files(address, &POWER_FILES);
        let registers = config::read(self.root, place, self.snapshot.function_mut(address));
        if registers.link_width.is_unknown() || registers.max_link_width.is_unknown() {
            self.read_files(address, &LINK_FILES);
        }
        self.read_files(address, &AER_FILES);
        self.registers.insert(address, registers);
    }

    fn read_path(&mut self, address: Address) {
        self.read_registers(address);
        ancestors(self.places, address).for_each(|bridge| self.read_registers(bridge));
    }

    /// Gives the address back unless it is a bridge's.
    fn read_endpoint(&mut self, address: Address) -> Option<Address> {
        let directory = self.places.get(&address)?.directory.as_ref()?;
        if self.registers.get(&address).is_some_and(ids::is_bridge) {
            return None;
        }
        self.read_files(address, &ENDPOINT_FILES);
        let (root, section) = (self.root, self.snapshot.function_mut(address));

        if !section.text("physfn").is_known() {
            let affinity = |irq: &String| {
                let mut lists =
                    AFFINITY_FILES.iter().filter_map(|f| root.text(&format!("proc/irq/{irq}/{f}")));
                lists.find(|list| !list.is_empty())
            };
            let irqs = root.list(&format!("{directory}/msi_irqs"));
            let lists: Option<BTreeSet<String>> = irqs.iter().map(affinity).collect();
            let cpus = lists.filter(|lists| !lists.is_empty()).map(|l| Vec::from_iter(l).join(","));
            section.set(
                "interrupt_cpus",
                cpus.map(Entry::Text).or_else(|| root.missing("msi_irqs/1")),
            );
        }
        Some(address)
    }

    /// Everything under a root port whose adapter has MaxPayload 128.
    fn read_neighbours(&mut self, audited: &BTreeSet<Address>) {
        let places = self.places;
        let top = |address: Address| ancestors(places, address).last();
        let has_small_payload = |address: &&Address| {
            let registers = self.registers.get(address);
            registers
                .is_some_and(|r| r.max_payload.get() == Some(128) && r.link_width.get() != Some(0))
        };
        let small: BTreeSet<Address> =
            audited.iter().filter(has_small_payload).filter_map(|&a| top(a)).collect();
        for &address in places.keys() {
            if top(address).is_some_and(|top| small.contains(&top)) {
                self.read_registers(address);
            }
        }
    }

    /// A GPU that is powered down is left asleep.
    fn read_gpu(&mut self, address: Address) {
        if self.registers.contains_key(&address) {
            return;
        }
        self.read_outline(address);
        self.read_files(address, &POWER_FILES);
        self.read_files(address, &ENDPOINT_FILES);
        match self.snapshot.function_mut(address).text("power/runtime_status") {
            Reading::Known("suspended") => {
                ancestors(self.places, address).for_each(|bridge| self.read_outline(bridge))
            }
            _ => self.read_path(address),
        }
    }

    fn read_slots(&mut self) {
        let root = self.root;
        for slot in root.list("sys/bus/pci/slots") {
            let device =
                root.text(&format!("sys/bus/pci/slots/{slot}/address")).unwrap_or_default();
            let functions =
                (0..8).filter_map(|function| Address::parse(&format!("{device}.{function}")));
            for address in functions.filter(|address| self.registers.contains_key(address)) {
                self.snapshot.function_mut(address).set_text("slot", &slot);
            }
        }
    }

    /// No driver link means no driver only in a capture that records such links.
    fn settle_drivers(&mut self) {
        let has_link = |place: &Place| {
            let link = place.directory.as_ref().and_then(|d| self.root.link_name(d, "driver"));
            matches!(link, Some(Entry::Text(_)))
        };
        if self.root.is_complete() || self.places.values().any(has_link) {
            for (&address, place) in self.places {
                let name = format!("{}{address}", crate::snapshot::PCI);
                let section = self.snapshot.section(&name);
                let is_undecided =
                    section.entry("listed").is_some() && section.entry("driver").is_none();
                if is_undecided && place.directory.is_some() {
                    self.snapshot.section_mut(&name).set("driver", Entry::Absent);
                }
            }
        }
    }
}
