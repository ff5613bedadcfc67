//! The adapters of a report: one entry for each card, or for each set of like cards.

use super::page::{Page, WIDTH};
use crate::audit::overview::{Adapter, HopSummary, PortSummary};
use crate::facts::names;
use crate::values::{Order, Value, group_by, text::count};

/// A card's functions, lowest first.
pub type Card<'a> = Vec<&'a Adapter>;
/// A line under an entry: a label, text and a figure.
pub type Row = (String, String, String);

fn labelled(adapter: &Adapter, facts: &[(&str, &str)], separator: &str) -> String {
    let known = facts
        .iter()
        .filter_map(|(label, name)| Some(format!("{label}{}", adapter.facts.get(name)?)));
    known.collect::<Vec<_>>().join(separator)
}

fn identity(adapter: &Adapter) -> String {
    labelled(
        adapter,
        &[
            ("", names::PCI_MODEL),
            ("board ", names::HCA_BOARD_ID),
            ("firmware ", names::HCA_FIRMWARE),
        ],
        "  ",
    )
}

fn settings(adapter: &Adapter) -> String {
    let sizes = [
        ("MaxPayload ", names::PCIE_MAX_PAYLOAD),
        ("MaxReadReq ", names::PCIE_MAX_READ_REQUEST),
        ("PCI-X read bytes ", names::PCIX_READ_BYTES),
        ("driver ", names::DRIVER),
    ];
    let parts = [Some(labelled(adapter, &sizes, ", ")), adapter.tuning.clone()];
    parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ")
}

fn locality(adapter: &Adapter) -> String {
    match adapter.facts.get(names::NUMA_NODE).and_then(Value::as_number) {
        Some(0.0..) => labelled(
            adapter,
            &[("NUMA node ", names::NUMA_NODE), ("CPUs ", names::NUMA_CPUS)],
            ", ",
        ),
        _ => String::new(),
    }
}

/// `mlx5_0, mlx5_1  0000:03:00.0/.1`
fn name(card: &Card) -> String {
    let is_named =
        |adapter: &&&Adapter| adapter.device.is_none_or(|address| address.short() != adapter.name);
    let names: Vec<&str> =
        card.iter().filter(is_named).map(|adapter| adapter.name.as_str()).collect();
    let mut addresses = card.iter().filter_map(|adapter| adapter.device);
    let first = addresses.next().map(|address| address.to_string());
    let place = first
        .map(|first| addresses.fold(first, |place, next| format!("{place}/.{}", next.function)));
    let parts = [Some(names.join(", ")).filter(|names| !names.is_empty()), place];
    parts.into_iter().flatten().collect::<Vec<_>>().join("  ")
}

fn interface<'a>(adapter: &'a Adapter, port: &'a PortSummary) -> Option<&'a str> {
    adapter.bond.as_deref().or(port.interface.as_deref())
}

/// Ports in the same state are one row. It names them, unless every function has that port.
fn port_rows(functions: &[&Adapter], is_one_card: bool) -> Vec<Row> {
    let ports =
        functions.iter().flat_map(|&adapter| adapter.ports.iter().map(move |port| (adapter, port)));
    let key = |(_, port): &(&Adapter, &PortSummary)| {
        (port.number, port.state.clone(), port.gbps.as_ref().map(Value::to_string))
    };
    let mut alike = group_by(ports, key);
    alike.order_by_key(|ports| std::cmp::Reverse(ports.len()));
    alike.order_by_key(|ports| ports.first().map(|(_, port)| port.number));
    let row = |ports: &Vec<(&Adapter, &PortSummary)>| {
        let (_, port) = ports.first()?;
        let names: Vec<&str> = ports.iter().map(|(adapter, _)| adapter.name.as_str()).collect();
        let whose = match ports.len() {
            all if all == functions.len() => String::new(),
            many if many > 3 && 2 * many > functions.len() => format!(" ({many} of them)"),
            _ => format!(" ({})", names.join(", ")),
        };
        let interfaces: Vec<&str> =
            ports.iter().filter_map(|(adapter, port)| interface(adapter, port)).collect();
        let whose = match interfaces.is_empty() || (ports.len() > 3 && !is_one_card) {
            true => whose,
            false => format!("{whose}, on {}", interfaces.join(", ")),
        };
        let rate =
            port.gbps.as_ref().and_then(Value::as_number).map(|gbps| format!("{gbps:.1} Gb/s"));
        Some((
            format!("port {}", port.number),
            format!("{}{whose}", port.state),
            rate.unwrap_or_default(),
        ))
    };
    alike.iter().filter_map(row).collect()
}

fn bus_rows(adapter: &Adapter, with_addresses: bool) -> Vec<Row> {
    let ceiling = adapter.facts.get(names::PATH_CEILING_GBPS).and_then(Value::as_number);
    let figure = ceiling.map_or(String::new(), |gbps| format!("{gbps:.1} Gb/s at most"));
    if !with_addresses {
        let states: Vec<&str> = adapter.hops.iter().map(|hop| hop.state.as_str()).collect();
        return match states.split_last() {
            None => Vec::new(),
            Some((slot, [])) => vec![("bus".to_owned(), (*slot).to_owned(), figure)],
            Some((slot, above)) => vec![(
                "bus".to_owned(),
                format!("{slot}; above its switch {}", above.join(", ")),
                figure,
            )],
        };
    }
    let labels = std::iter::once("bus").chain(std::iter::repeat(""));
    let row = |(hop, label): (&HopSummary, &str)| {
        let ends =
            hop.upper.as_ref().map_or(String::new(), |upper| format!("{upper} → {}  ", hop.lower));
        (
            label.to_owned(),
            format!("{ends}{}", hop.state),
            if hop.is_narrowest { figure.clone() } else { String::new() },
        )
    };
    adapter.hops.iter().zip(labels).map(row).collect()
}

/// Everything but the ports.
fn card_rows(card: &Card, with_addresses: bool) -> Vec<Row> {
    let Some(lowest) = card.first() else { return Vec::new() };
    let mut rows = bus_rows(lowest, with_addresses);
    let mut add = |label: &str, text: String| {
        rows.extend((!text.is_empty()).then(|| (label.to_owned(), text, String::new())))
    };
    for adapter in card.iter().filter(|_| with_addresses) {
        let cable = adapter.switch_port.as_ref().map(|port| format!("{} to {port}", adapter.name));
        add("cable", cable.unwrap_or_default());
    }
    let setups = group_by(card.iter().enumerate(), |(_, adapter)| settings(adapter));
    for (position, adapter) in setups.iter().filter_map(|alike| alike.first()) {
        let whose = match setups.len() {
            1 => String::new(),
            _ if with_addresses => format!(" ({})", adapter.name),
            _ => format!(" (function {position})"),
        };
        add(
            "setup",
            Some(settings(adapter))
                .filter(|text| !text.is_empty())
                .map_or(String::new(), |text| text + &whose),
        );
    }
    if lowest.is_listed_too {
        add(
            "bus",
            "among the PCI functions above; `ibdev2netdev -v` shows which is which".to_owned(),
        );
    }
    add("near", if with_addresses { locality(lowest) } else { String::new() });
    add(
        "SR-IOV",
        match lowest.virtual_functions {
            _ if lowest.is_virtual => {
                "a virtual function; its PCIe settings are not observable here".to_owned()
            }
            0 => String::new(),
            number => format!("{} on this card", count(number, "virtual function")),
        },
    );
    rows
}

/// The cards, in sets that differ only in their places and their ports' states.
pub fn kinds(adapters: &[Adapter]) -> Vec<Vec<Card<'_>>> {
    let cards = group_by(adapters, |adapter| adapter.card);
    group_by(cards, |card| {
        (card.first().map(|lowest| identity(lowest)), card.len(), card_rows(card, false))
    })
}

/// An entry's heading, and its rows.
pub fn entry(kind: &[Card]) -> Option<(String, Vec<Row>)> {
    let (first, mut rows) = (kind.first()?, Vec::new());
    let what = identity(first.first()?);
    let heading = match kind.len() {
        1 => format!("{}  {what}", name(first)),
        many => format!("{many} × {}", if what.is_empty() { "RDMA device" } else { &what }),
    };
    for near in group_by(kind, |card| card.first().map(|lowest| locality(lowest)))
        .iter()
        .filter(|_| kind.len() > 1)
    {
        let brief = |card: &&Card| {
            let words = name(card).replace(", ", "+").replace("  ", " ");
            let place = words.strip_prefix("0000:").unwrap_or(&words).replace(" 0000:", " ");
            let interfaces = card
                .iter()
                .flat_map(|adapter| &adapter.ports)
                .filter_map(|port| port.interface.as_deref());
            interfaces.fold(place, |words, interface| format!("{words} {interface}"))
        };
        let node =
            near.first().and_then(|card| card.first()?.facts.get(names::NUMA_NODE)?.as_number());
        let place = node
            .filter(|&node| node >= 0.0)
            .map_or(String::new(), |node| format!(" (NUMA node {node})"));
        rows.push((
            "at".to_owned(),
            near.iter().map(brief).collect::<Vec<_>>().join(", ") + &place,
            String::new(),
        ));
    }
    rows.extend(
        port_rows(&kind.concat(), kind.len() == 1)
            .into_iter()
            .chain(card_rows(first, kind.len() == 1)),
    );
    Some((heading, rows))
}

/// With `most_lines`, entries that would take more lose the rows about places and settings.
pub fn list(page: &mut Page, kinds: &[Vec<Card>], most_lines: Option<usize>) {
    let entries: Vec<(String, Vec<Row>)> = kinds.iter().filter_map(|kind| entry(kind)).collect();
    let height = |(heading, rows): &(String, Vec<Row>)| {
        let texts = rows
            .iter()
            .map(|(_, text, _)| text.chars().count() + 10)
            .chain([heading.chars().count()]);
        1 + texts.map(|length| length.div_ceil(WIDTH)).sum::<usize>()
    };
    let is_brief = most_lines.is_some_and(|most| entries.iter().map(height).sum::<usize>() > most);
    page.gap();
    for (heading, rows) in entries {
        if !is_brief {
            page.gap();
        }
        let heading =
            match heading.split_once("  board ").filter(|_| heading.chars().count() > WIDTH) {
                Some((start, rest)) if is_brief => format!(
                    "{start}{}",
                    rest.find("  firmware").and_then(|at| rest.get(at..)).unwrap_or_default()
                ),
                _ => heading,
            };
        page.line(heading);
        for (label, text, figure) in rows.iter().filter(|(label, ..)| {
            !is_brief || label.starts_with("port") || label == "bus" || label.is_empty()
        }) {
            page.hanging(&format!("  {label:<7} "), &format!("{text:<47} {figure}"));
        }
    }
}
