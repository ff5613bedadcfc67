//! The ports that a host's processes took, and which of them its channels go through.

use crate::snapshot::Section;
use crate::snapshot::adapter::devices_in_nccl_name;
use crate::values::text::word_after;
use crate::values::{Order, hostlist};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Listed<'a> {
    /// NCCL's number. Up to 2.23, the ports of a fused device share one.
    number: usize,
    device: &'a str,
    port: u8,
    link_layer: &'a str,
}

#[derive(Default)]
pub struct Ports<'a> {
    /// Each distinct list, and how many processes printed it.
    lists: BTreeMap<Vec<Listed<'a>>, usize>,
    /// The members of each device, by its number. From 2.24, fused ones follow those of the list.
    members: BTreeMap<usize, Vec<&'a str>>,
    megabits: BTreeMap<&'a str, u32>,
    /// The numbers of the devices that channels go through.
    carrying: BTreeSet<usize>,
    without_gpudirect: BTreeSet<&'a str>,
}

/// `mlx5_0:1/IB`, `mlx5_0_dma:1/IB/SHARP`, or with a rail and a plane, `mlx5_0:1:0:1/RoCE`
fn listed(number: usize, word: &str) -> Option<Listed<'_>> {
    let (mut parts, mut place) = (word.split('/').skip(1), word.split('/').next()?.split(':'));
    let [device] = devices_in_nccl_name(place.next()?)[..] else { return None };
    let port = place.next()?.parse().ok()?;
    let link_layer = parts.next().filter(|layer| ["IB", "RoCE"].contains(layer))?;
    Some(Listed { number, device, port, link_layer })
}

/// `[0]mlx5_0:1/IB [1]={[2] mlx5_2:1/RoCE, [3] mlx5_3:1/RoCE} [RO]; `
///
/// NCCL counts from 0 without a gap, so any other list was torn or shortened.
fn list(text: &str) -> Option<Vec<Listed<'_>>> {
    let (mut ports, mut devices, mut is_fused) = (Vec::new(), 0, false);
    for part in text.split('[').skip(1).filter(|part| !part.starts_with("RO]")) {
        let (own, rest) = part.split_once(']')?;
        if !is_fused {
            own.parse().ok().filter(|own: &usize| *own == devices)?;
            devices += 1;
        }
        if rest.starts_with("={") {
            is_fused = true;
            continue;
        }
        ports.push(listed(devices - 1, rest.trim_start().split([' ', ',', ';', '}']).next()?)?);
        is_fused &= !rest.contains('}');
    }
    Some(ports)
}

pub fn joined<'a>(names: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let mut names = Vec::from_iter(names);
    names.order_by_key(|name| hostlist::sort_key(name));
    names.dedup();
    (!names.is_empty()).then(|| names.join(" "))
}

impl<'a> Ports<'a> {
    pub fn is_empty(&self) -> bool {
        self.lists.is_empty()
    }

    pub fn add_list(&mut self, text: &'a str) {
        if let Some(list) = list(text).filter(|list| !list.is_empty()) {
            *self.lists.entry(list).or_default() += 1;
        }
    }

    pub fn add_channel(&mut self, device: usize) {
        self.carrying.insert(device);
    }

    /// `17 'mlx5_0+mlx5_1'`, from the line that says whether the device can use GPUDirect.
    pub fn add_support(&mut self, text: &'a str, has_gpudirect: bool) -> Option<()> {
        let (number, rest) = text.split_once(" '")?;
        let members = devices_in_nccl_name(rest.split_once('\'')?.0);
        self.without_gpudirect.extend(members.iter().filter(|_| !has_gpudirect));
        self.members.entry(number.parse().ok()?).or_insert(members);
        Some(())
    }

    /// `[0] mlx5_0:uverbs0:1/IB speed=400000 ...` or `[17] name=mlx5_0+mlx5_1 speed=400000 ...`
    pub fn add_speed(&mut self, text: &'a str) -> Option<()> {
        let (number, rest) = text.split_once('[')?.1.split_once("] ")?;
        let speed: u32 = rest.split_once(" speed=")?.1.split_once(' ')?.0.parse().ok()?;
        let made = word_after(rest, "name=");
        let members = devices_in_nccl_name(made.or(rest.split(':').next())?);
        // A fused device has the sum of its members' speeds.
        if let [device] = members[..] {
            let known = self.megabits.entry(device).or_default();
            *known = speed.max(*known);
        }
        self.members.extend(made.and(number.parse().ok()).map(|number| (number, members)));
        Some(())
    }

    /// A tear within one name leaves a list that is in order, but unlike that of the other processes.
    fn whole_lists(&self) -> impl Iterator<Item = &Vec<Listed<'a>>> {
        let usual = self.lists.iter().max_by_key(|(_, times)| **times);
        let is_torn = move |list: &Vec<Listed>, times: usize| {
            usual.is_some_and(|(usual, usual_times)| {
                let unlike = list.iter().zip(usual).filter(|(own, usual)| own != usual).count();
                times == 1 && *usual_times > 1 && list.len() > 1 && unlike == 1
            })
        };
        self.lists.iter().filter(move |(list, times)| !is_torn(list, **times)).map(|(list, _)| list)
    }

    pub fn store(&self, entries: &mut Section) {
        let mut ports: Vec<&Listed> = self.whole_lists().flatten().collect();
        let taken: BTreeSet<&str> = ports.iter().map(|port| port.device).collect();
        let is_taken = |name: &&str| taken.is_empty() || taken.contains(name);
        let listed_devices = ports.iter().map(|port| port.number + 1).max().unwrap_or(0);
        let plain = ports.iter().filter(|port| self.carrying.contains(&port.number));
        let fused = || self.carrying.range(listed_devices..).map(|number| self.members.get(number));
        let members = fused().flatten().flatten().copied().filter(is_taken);
        let carrying = joined(plain.map(|port| port.device).chain(members));
        entries.fill("carrying", carrying.as_deref());
        let unnamed = fused().filter(|members| members.is_none() && !taken.is_empty()).count();
        entries.fill("carrying_fused", (unnamed > 0).then(|| unnamed.to_string()).as_deref());
        let disabled = joined(self.without_gpudirect.iter().copied().filter(is_taken));
        entries.fill("gdr_disabled", disabled.as_deref());

        ports.order_by_key(|port| (hostlist::sort_key(port.device), port.port));
        ports.dedup_by_key(|port| (port.device, port.port));
        let spell = |Listed { device, port, link_layer, .. }: &Listed| {
            let speed = self.megabits.get(device).map(|speed| format!("/{speed}"));
            format!("{device}:{port}/{link_layer}{}", speed.unwrap_or_default())
        };
        let spelled = ports.into_iter().map(spell).collect::<Vec<_>>().join(" ");
        entries.fill("ports", Some(&*spelled).filter(|text| !text.is_empty()));
    }
}
