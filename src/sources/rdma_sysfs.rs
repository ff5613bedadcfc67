//! Collects RDMA devices and their ports, the traffic counters of ports that are down and, on
//! request, every port's error counters.

use super::collection::RdmaDirectory;
use super::kernel::namespaces::is_elsewhere;
use super::pci_sysfs::{Places, locate};
use super::{Collection, Files, Reads, Source};
use crate::input::Root;
use crate::snapshot::redact::{Keep::*, forms};
use crate::snapshot::{
    ADAPTER, CounterKind, Coverage, ERROR_COUNTERS, Entry, RDMA, SYSTEM, Snapshot, coverage,
};
use crate::values::{Address, Result, text};
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

const CLASS: &str = "sys/class/infiniband";
const RDMA_FILES: [&str; 6] =
    ["board_id", "fw_ver", "hca_type", "node_guid", "node_type", "sys_image_guid"];
const PORT_FILES: [&str; 4] = ["state", "phys_state", "rate", "link_layer"];
const USAGE_COUNTERS: [&str; 5] =
    ["port_xmit_data", "port_rcv_data", "port_xmit_packets", "port_rcv_packets", "link_downed"];

const IS_DOWN: &str = r#"enter sys/class/infiniband
# Reading the counters of a GPU board's management functions floods the kernel log.
may_count() {
    grep -qs '^1:' "$dir/../state" || return 1
    [ "$(cat "$dir/../../../device/device" 2>/dev/null)" = 0x1021 ] || return 0
    lanes=$(cat "$dir/../../../device/current_link_width" 2>/dev/null)
    [ "${lanes:-2}" != 2 ]
}"#;

const KEEP_EMPTY: &str = r#"for each in sys/bus/pci/devices/*/infiniband; do enter "$each"; done"#;

pub const SOURCE: Source = Source {
    name: coverage::RDMA_SYSFS,
    gives: "RDMA devices with their firmware, ports, rates and counters",
    files: Some(Files {
        place: "`/sys/class/infiniband`",
        reads: &[
            Reads::Scripted { endings: &["class/infiniband", "infiniband/*"], shell: IS_DOWN },
            Reads::Each {
                directories: "sys/class/infiniband/*",
                ending: "*",
                names: &RDMA_FILES,
                only_if: "",
            },
            Reads::Each {
                directories: "sys/class/infiniband/*",
                ending: "*",
                names: &["device"],
                only_if: "",
            },
            Reads::Each {
                directories: "sys/class/infiniband/*/ports/*",
                ending: "ports/*",
                names: &PORT_FILES,
                only_if: "",
            },
            Reads::Each {
                directories: "sys/class/infiniband/*/ports/*/counters",
                ending: "ports/*/counters",
                names: &USAGE_COUNTERS,
                only_if: "may_count",
            },
            Reads::Scripted { endings: &["ADDR/infiniband"], shell: KEEP_EMPTY },
            Reads::Elsewhere(&["ports/*/counters/*", "ports/*/hw_counters/*", "device/uevent"]),
        ],
        collect,
    }),
    allowed: &[
        (RDMA, "function", forms::ADDRESS),
        (RDMA, "software", forms::YES_OR_NO),
        (SYSTEM, "rdma_elsewhere", forms::YES_OR_NO),
        (SYSTEM, "counter_seconds", Line(r"\d{1,5}(\.\d{1,9})?")),
        (RDMA, "node_guid|sys_image_guid", Guid),
        (RDMA, "board_id", forms::BOARD),
        (RDMA, "fw_ver", forms::FIRMWARE),
        (RDMA, "hca_type", forms::CHIP),
        (RDMA, "node_type", Line(r"\d: (CA|switch|router|RNIC|usNIC|usNIC UDP|unspecified)")),
        (RDMA, r"ports/\d{1,4}/(listed|counted|counted_twice)", forms::YES_OR_NO),
        (RDMA, r"ports/\d{1,4}/(state|phys_state)", Start(r"\d:")),
        (RDMA, r"ports/\d{1,4}/link_layer", forms::LINK_LAYER),
        (RDMA, r"ports/\d{1,4}/rate", forms::RATE),
        (
            RDMA,
            r"ports/\d{1,4}/(usage|counters|counters_later)/(symbol_error|link_error_recovery|link_downed|VL15_dropped|port_xmit_discards|port_(xmit|rcv)_(data|packets|constraint_errors)|(port_rcv|port_rcv_remote_physical|port_rcv_switch_relay|local_link_integrity|excessive_buffer_overrun)_errors)",
            forms::COUNTER,
        ),
    ],
    ..Source::BLANK
};

/// Finds the RDMA devices, adding their PCI functions to `places`.
pub fn locate(root: &Root, places: &mut Places) -> Vec<RdmaDirectory> {
    let mut directories: BTreeMap<String, String> = root
        .list(CLASS)
        .into_iter()
        .map(|name| (name.clone(), format!("{CLASS}/{name}")))
        .collect();
    if directories.is_empty() && !root.is_directory(CLASS) && !root.is_complete() {
        for directory in places.values().filter_map(|place| place.directory.as_ref()) {
            for name in root.list(&format!("{directory}/infiniband")) {
                directories.insert(name.clone(), format!("{directory}/infiniband/{name}"));
            }
        }
    }
    let mut devices = Vec::new();
    for (name, path) in directories {
        let Ok((directory, _)) = root.resolve(&path) else { continue };
        let parent = match root.link_name(&directory, "device") {
            Some(Entry::Text(_)) => root.resolve(&format!("{directory}/device")).ok().map(|r| r.0),
            _ => directory.rsplit_once("/infiniband/").map(|(parent, _)| parent.to_owned()),
        };
        let parent = parent.filter(|parent| parent != "sys/class");
        let function = match &parent {
            Some(parent) => locate::add(places, parent),
            None => copied_parent(root, &directory),
        };
        let is_software = function.is_none() && parent.is_some();
        devices.push(RdmaDirectory { name, directory, function, is_software });
    }
    devices
}

/// `cp -L` turns the `device` link into a directory, which still says where it was.
fn copied_parent(root: &Root, directory: &str) -> Option<Address> {
    let uevent = root.text(&format!("{directory}/device/uevent"))?;
    Address::parse(text::word_after(&uevent, "PCI_SLOT_NAME=")?)
}

/// In exclusive mode a device shows in one network namespace only, so a pod may hold one that
/// seems to be missing. Lending out virtual functions is ordinary, and hides no cable.
fn note_hidden_devices(collection: &mut Collection) -> bool {
    let Collection { root, snapshot, places, endpoints, rdma_devices, .. } = collection;
    let listed: BTreeSet<Address> = rdma_devices.iter().filter_map(|each| each.function).collect();
    let is_hidden = |address: &&Address| {
        let directory = places.get(address).and_then(|place| place.directory.as_ref());
        !snapshot.function_mut(**address).text("physfn").is_known()
            && directory.is_some_and(|directory| is_elsewhere(root, directory, "infiniband"))
    };
    let hidden: Vec<String> =
        endpoints.difference(&listed).filter(is_hidden).map(Address::to_string).collect();
    let what = match &hidden[..] {
        [] => return false,
        [only] => format!("the RDMA device of {only} is"),
        [first, rest @ ..] => format!("the RDMA devices of {first} and {} more are", rest.len()),
    };
    snapshot.add_gap(coverage::RDMA_SYSFS, &format!("{what} in another network namespace"));
    snapshot.section_mut(SYSTEM).set_text("rdma_elsewhere", "yes");
    true
}

fn collect(collection: &mut Collection) -> Result<Coverage> {
    let has_hidden = note_hidden_devices(collection);
    let Collection { root, wanted, namespaces, snapshot, rdma_devices, management, .. } =
        collection;
    let devices = &*rdma_devices;
    let is_whole = !has_hidden && (root.has_tried(CLASS) || root.is_directory(CLASS));
    let coverage = Coverage::of(has_hidden || !devices.is_empty(), is_whole);
    // Another network namespace gets a copy of each device, without its counters.
    let read_counter = |path: String| {
        root.entry(&path).filter(|entry| !namespaces.has_own_network || *entry != Entry::Absent)
    };
    let (mut counted_ports, mut usage_ports) = (Vec::new(), Vec::new());
    for RdmaDirectory { name, directory, function, is_software } in devices {
        let is_virtual = function
            .is_some_and(|address| snapshot.function_mut(address).text("physfn").is_known());
        let section = snapshot.section_mut(&format!("{RDMA}{name}"));
        section.set("function", function.map(|address| Entry::Text(address.to_string())));
        if *is_software {
            section.set_text("software", "yes");
            if !wanted.all_devices {
                continue;
            }
        }
        for file in RDMA_FILES {
            section.set(file, root.entry(&format!("{directory}/{file}")));
        }
        let numbers = root.list(&format!("{directory}/ports"));
        // Representors and a host's own virtual functions are down whenever they are unused.
        let has_cables = numbers.len() <= 2 && !is_virtual;
        for number in numbers {
            let port = format!("ports/{number}");
            section.set_text(&format!("{port}/listed"), "yes");
            for file in PORT_FILES {
                section.set(
                    &format!("{port}/{file}"),
                    root.entry(&format!("{directory}/{port}/{file}")),
                );
            }
            if !function.is_some_and(|address| management.contains(&address)) {
                let state = section.text(&format!("{port}/state")).ok();
                let is_down = state.is_some_and(|state| state.starts_with("1:"));
                // A history notes which active ports are in use, to tell a lost one from a spare.
                if has_cables && (is_down || wanted.counters.is_some()) {
                    usage_ports.push((name, directory, port.clone()));
                }
                counted_ports.push((name, directory, port));
            }
        }
    }
    for (name, directory, port) in usage_ports {
        let section = snapshot.section_mut(&format!("{RDMA}{name}"));
        for counter in USAGE_COUNTERS {
            let entry = read_counter(format!("{directory}/{port}/counters/{counter}"));
            section.set(&format!("{port}/usage/{counter}"), entry);
        }
    }

    let Some(interval) = wanted.counters else { return Ok(coverage) };
    let sample = |key: &str, own_key: &str, snapshot: &mut Snapshot| {
        for (name, directory, port) in &counted_ports {
            let section = snapshot.section_mut(&format!("{RDMA}{name}"));
            section.set_text(&format!("{port}/counted"), "yes");
            if !interval.is_zero() {
                section.set_text(&format!("{port}/counted_twice"), "yes");
            }
            for (counter, _) in ERROR_COUNTERS {
                let entry = read_counter(format!("{directory}/{port}/counters/{counter}"));
                section.set(&format!("{port}/{key}/{counter}"), entry);
            }
            let own = format!("{directory}/{port}/hw_counters");
            for counter in root.list(&own).iter().filter(|name| CounterKind::of(name).is_some()) {
                snapshot.detail_mut(name).fill(
                    &format!("{own_key}/{counter}"),
                    root.text(&format!("{own}/{counter}")).as_deref(),
                );
            }
        }
    };
    sample("counters", "counters", snapshot);
    if !interval.is_zero() && !counted_ports.is_empty() && root.wait(interval) {
        sample("counters_later", "later", snapshot);
        snapshot
            .section_mut(SYSTEM)
            .set_text("counter_seconds", interval.as_secs_f64().to_string());
    }
    Ok(coverage)
}

/// Marks the counters as asked for in a snapshot that has none, so that their rules are skipped.
pub fn expect_counters(snapshot: &mut Snapshot, interval: Duration) {
    for mark in ["counted", "counted_twice"].iter().take(if interval.is_zero() { 1 } else { 2 }) {
        let mut ports = Vec::new();
        let devices = snapshot
            .sections()
            .filter(|(name, _)| name.starts_with(RDMA) || name.starts_with(ADAPTER));
        for (name, files) in devices {
            let numbers = files.keys_under("ports/").filter_map(|key| key.strip_suffix("/listed"));
            ports.extend(numbers.map(|n| (name.to_owned(), format!("ports/{n}/{mark}"))));
        }
        if !ports.iter().any(|(name, key)| snapshot.section(name).entry(key).is_some()) {
            ports.iter().for_each(|(name, key)| snapshot.section_mut(name).set_text(key, "yes"));
        }
    }
}
