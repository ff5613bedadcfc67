//! Where a weaker source contradicts the one that counts.

use super::{Disagreement, Function};
use crate::snapshot::{
    ADAPTER, Coverage, DETAIL, DISPUTED, Entry, GIVEN_TWICE, Listed, PCI, SYSTEM, Snapshot,
    bears_on_health, coverage::PCI_SYSFS,
};

/// Config bytes count before lspci's words for them, and those before the kernel's link files.
fn in_registers(function: &Function) -> Option<String> {
    let (kept, address) = (&function.registers, function.short_address());
    let text = Listed::of(function.files)?.registers;
    if kept.all_ones.get() == Some(false) && text.all_ones.get() == Some(true) {
        return Some(format!("{address} responds in config space, and not in lspci's text"));
    }
    let in_config = kept.first_difference(&text).map(|(what, kept, other)| {
        format!("the {what} of {address} is {kept} in config space and {other} in lspci's text")
    });
    in_config.or_else(|| {
        let files = super::function::from_files(function.files);
        let (what, kept, other) = kept.first_difference(&files).filter(|_| !function.is_virtual)?;
        Some(format!("the {what} of {address} is {kept} in its registers and {other} in sysfs"))
    })
}

/// Only the width is compared, since an idle GPU changes its speed.
fn in_gpu_link(gpu: &Function) -> Option<String> {
    let (kept, told) =
        (gpu.registers.link_width.get()?, gpu.files.told_registers()?.link_width.get()?);
    (gpu.is_gpu() && kept != told).then(|| {
        format!(
            "the link of GPU {} is x{kept} in its registers and x{told} in another tool's output",
            gpu.short_address()
        )
    })
}

/// The driver may have failed on a GPU that is on the bus.
fn in_gpu_count(snapshot: &Snapshot, functions: &[Function]) -> Option<String> {
    let attached: usize = snapshot.section(SYSTEM).text("attached_gpus").ok()?.parse().ok()?;
    let listed = functions.iter().filter(|each| each.is_own_nvidia_gpu()).count();
    (listed > attached).then(|| {
        format!("the PCI functions hold {listed} GPUs, and nvidia-smi has {attached} attached")
    })
}

/// What `ip`, `ethtool` or `mlxlink` showed of a link that another source shows too.
pub fn in_link(function: &Function) -> Option<Disagreement> {
    let told = |key: &str| function.details.text(key).ok();
    let of_interface = function.interface_on(None).ok().and_then(|interface| {
        let has_link = interface.has_link().map(|has_link| if has_link { "yes" } else { "no" });
        let speed = interface.file("speed").ok().filter(|_| interface.gbps().is_some());
        let pairs = [
            ("carrier", has_link, told("link/up"), true),
            ("speed", speed, told("link/speed"), true),
            ("MTU", interface.file("mtu").ok(), told("link/mtu"), false),
        ];
        pairs.into_iter().find_map(|(what, kept, other, may_be_fault)| {
            let (kept, other) = kept.zip(other).filter(|(kept, other)| kept != other)?;
            let name = interface.name;
            Some(Disagreement {
                words: format!(
                    "the {what} of {name} is {kept} in sysfs and {other} in a tool's output"
                ),
                doubted: may_be_fault.then(|| name.to_owned()),
            })
        })
    });
    let of_cable = || {
        let has_one_link = function.ports().count() == 1 && function.bond.is_none();
        let state = told("cable/state").filter(|state| !super::cable::is_up(state))?;
        let name = function.name();
        (has_one_link && function.has_link() == Some(true)).then(|| {
            Disagreement::about(&name, format!("{name} has a link, and is {state} in mlxlink"))
        })
    };
    of_cable().or(of_interface)
}

/// The entries that two inputs give different values, or one tool at two times.
fn in_sections(snapshot: &Snapshot) -> Vec<Disagreement> {
    let mut found = Vec::new();
    for (name, section) in snapshot.sections() {
        let described = || Some(name.strip_prefix(ADAPTER)?.split_once('/')?.0);
        let owner = name.strip_prefix(PCI).or(name.strip_prefix(DETAIL)).or_else(described);
        let title = |key: &str| {
            let what = key.replacen("ports/", "port/", 1).replace(['_', '/'], " ");
            format!("the {what}{}", owner.map_or(String::new(), |owner| format!(" of {owner}")))
        };
        for key in section.keys_under(DISPUTED) {
            let [kept, other] = [key, &format!("{DISPUTED}{key}")]
                .map(|key| section.text(key).ok().unwrap_or_default());
            found.push(Disagreement {
                words: format!("{} is \"{kept}\", and another input says \"{other}\"", title(key)),
                doubted: bears_on_health(key).then(|| title(key)),
            });
        }
        let is_given_twice = |(key, entry): &(&str, &Entry)| {
            matches!(entry, Entry::Error(why) if why == GIVEN_TWICE) && bears_on_health(key)
        };
        // One entry stands for the others, which changed with it.
        found.extend(section.entries().filter(is_given_twice).last().map(|(key, _)| {
            Disagreement::about(
                title(key),
                format!("{} is shown twice, with different values", title(key)),
            )
        }));
    }
    found
}

/// An adapter that lspci once listed and a whole sysfs does not have is gone, so it is not audited.
pub fn in_entries(snapshot: &Snapshot, functions: &mut [Function]) -> Vec<Disagreement> {
    let mut found = in_sections(snapshot);
    let listed_twice = |function: &Function| {
        let words = match (function.short_address(), function.registers.all_ones.get()) {
            (address, Some(true)) => {
                format!("{address} does not respond in one listing, and does in another")
            }
            (address, _) => format!("the fuller listing of {address} differs from the briefer one"),
        };
        function.files.entry("lspci_disputed").map(|_| words)
    };
    found.extend(functions.iter().filter_map(|function| {
        let words = in_registers(function)
            .or_else(|| listed_twice(function))
            .or_else(|| in_gpu_link(function))?;
        Some(Disagreement::about(function.short_address(), words))
    }));
    let counted = in_gpu_count(snapshot, functions);
    found.extend(counted.map(|words| Disagreement::about("the number of GPUs", words)));
    let has_whole_sysfs = snapshot.coverage(PCI_SYSFS) == Coverage::Read;
    for function in
        functions.iter_mut().filter(|each| has_whole_sysfs && each.files.entry("listed").is_none())
    {
        if function.family.take().is_some() {
            let address = function.short_address();
            found.push(Disagreement {
                words: format!("{address} is in lspci and not in {PCI_SYSFS}"),
                // Virtual functions come and go.
                doubted: (!function.is_virtual).then_some(address),
            });
        }
    }
    found
}
