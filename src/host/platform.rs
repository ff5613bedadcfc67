//! Which platform a host is, and how its GPUs and rails stand against that.

use super::{Function, Host, Path, Port};
use crate::platforms::{Chosen, Platform, Platforms};
use crate::snapshot::{Coverage, coverage};
use crate::values::{Order, Reading, known, text::glob};
use std::sync::Arc;

pub struct Fit {
    pub platform: Arc<Platform>,
    /// The host only has its GPUs, and is held to nothing.
    pub is_guess: bool,
}

/// A port where the platform has a rail. A card without an RDMA device has no port to show.
pub struct Rail<'h> {
    pub function: &'h Function<'h>,
    pub port: Option<&'h Port<'h>>,
}

impl Rail<'_> {
    pub fn has_link(&self) -> Reading<bool> {
        Reading::or_unknown(self.port, "a rail has no RDMA port in this input")
            .and_then(|port| port.has_link())
    }

    pub fn is_active(&self) -> Reading<bool> {
        Reading::or_unknown(self.port, "a rail has no RDMA port in this input")
            .and_then(Port::is_active)
    }

    /// Absent unless it is active.
    pub fn gbps(&self) -> Reading<f64> {
        Reading::or_unknown(self.port, "a rail has no RDMA port in this input")
            .and_then(|port| port.gbps())
    }
}

fn has_id(function: &Function, patterns: &[String]) -> Reading<bool> {
    let registers = &function.registers;
    let device = registers.device.clone().or(registers.like_device.clone());
    let id = registers.vendor.get().zip(device.get()).map(|(v, d)| format!("{v:04x}:{d:04x}"));
    match id {
        _ if patterns.is_empty() => Reading::Known(true),
        Some(id) => Reading::Known(patterns.iter().any(|pattern| glob(pattern, &id))),
        None => Reading::unknown("the input does not show every PCI ID"),
    }
}

impl<'h> Host<'h> {
    fn cloud(&self) -> Option<&str> {
        match (self.system.text("sys_vendor").ok(), self.system.text("product_name").ok()) {
            (Some("Amazon EC2"), _) => Some("aws"),
            (_, Some("Google Compute Engine")) => Some("google"),
            _ => self.system.text("cloud").ok(),
        }
    }

    /// A guest's GPUs may be virtual functions.
    pub fn own_gpus(&self) -> impl Iterator<Item = &Function<'h>> {
        self.functions.iter().filter(|each| each.is_gpu() && (self.is_guest || !each.is_virtual))
    }

    fn recognise(&self, platforms: &Platforms, name: Option<&str>) -> Option<Fit> {
        let fit = |platform: &Arc<Platform>, is_guess| Fit { platform: platform.clone(), is_guess };
        match &platforms.chosen {
            Chosen::None => return None,
            Chosen::This(platform) => return Some(fit(platform, false)),
            Chosen::ByTheHost => {}
        }
        let product =
            self.supplied.text("system.product").or(self.system.text("product_name")).ok();
        let name = name.or(self.system.text("hostname").ok());
        if let Some(named) = platforms.all().find(|each| each.is_named_by(product, name)) {
            return Some(fit(named, false));
        }
        // The adapters are what is in question, so only the GPUs may tell.
        let (gpus, cloud) = (self.own_gpus().count(), self.cloud());
        let resembles = |each: &&Arc<Platform>| {
            (each.cloud, each.gpus) == (cloud, gpus)
                && gpus > 0
                && !each.gpu_ids.is_empty()
                && self.own_gpus().all(|gpu| has_id(gpu, &each.gpu_ids).get() == Some(true))
        };
        platforms.all().find(resembles).map(|platform| fit(platform, true))
    }

    /// Finds its platform, once. `name` is the host's, where the caller knows it better.
    pub fn place_among(&self, platforms: &Platforms, name: Option<&str>) {
        self.fit.get_or_init(|| self.recognise(platforms, name));
    }

    pub fn fit(&self) -> Option<&Fit> {
        self.fit.get()?.as_ref()
    }

    /// The platform that it is held against.
    pub fn platform(&self) -> Option<&Platform> {
        self.fit().filter(|fit| !fit.is_guess).map(|fit| &*fit.platform)
    }

    fn is_all_its_own(&self, platform: &Platform) -> Reading<()> {
        let is_apart =
            ["container", "rdma_elsewhere"].iter().any(|key| self.system.entry(key).is_some());
        match self.is_guest && !platform.is_guest {
            true => {
                Reading::unknown("a virtual machine may have been given only a part of its host")
            }
            false if is_apart => Reading::unknown("a container may hold only a part of the host"),
            false => Reading::Known(()),
        }
    }

    /// Whether what the input does not list is missing from the host. A paste may have been cut or
    /// filtered, so it counts only if it `has_other_parts`: all rails for the GPUs, and the reverse.
    fn shows_all_parts(&self, platform: &Platform, has_other_parts: bool) -> Reading<()> {
        let of = |source| self.snapshot.coverage(source);
        let mut parts = self.functions.iter().filter(|each| each.is_gpu() || each.family.is_some());
        let is_whole = match of(coverage::PCI_SYSFS) {
            Coverage::Read => true,
            Coverage::Denied if of(coverage::RDMA_SYSFS).is_whole() => true,
            sysfs => {
                of(coverage::LSPCI) == Coverage::Read
                    && (has_other_parts || sysfs != Coverage::NeverTried)
                    && self.port_beyond_listing().is_none()
                    && self.functions.iter().all(|f| f.files.text("lspci_whole").ok() != Some("no"))
                    && parts.all(|each| each.address.is_none() || each.parent.is_known())
            }
        };
        known!(self.is_all_its_own(platform));
        match () {
            () if !is_whole
                || self.snapshot.gaps().any(|(source, _)| source == coverage::LIMITS) =>
            {
                Reading::unknown("the input shows only a part of the PCI tree")
            }
            () => self.unless_unidentified(()),
        }
    }

    /// As many as the platform has, at most. Of more such ports, the fastest are the rails.
    pub fn rails_of(&'h self, platform: &Platform) -> Vec<Rail<'h>> {
        let mut rails = Vec::new();
        for (number, card) in self.cards.iter().enumerate() {
            let ports = self.functions_of(card).flat_map(Function::ports).count();
            let is_of_kind = !card.is_management(self)
                && card.halves.first().is_none_or(|&first| first == number)
                && platform
                    .rail_card_ports
                    .is_none_or(|own| own == ports.max(card.functions.len()));
            let is_rail = |function: &&Function| {
                is_of_kind
                    && function.family.is_some()
                    && !(function.address.is_none() && function.is_listed_too)
                    && has_id(function, &platform.rail_ids).get() == Some(true)
            };
            for function in self.functions_of(card).filter(is_rail) {
                let none = function.ports().next().is_none().then_some(None);
                rails.extend(
                    function.ports().map(Some).chain(none).map(|port| Rail { function, port }),
                );
            }
        }
        rails.retain(|rail| {
            let layer = rail.port.and_then(|port| port.link_layer.get());
            layer.zip(platform.rail_link_layer).is_none_or(|(own, expected)| own == expected)
        });
        let rank = |rail: &Rail| {
            (rail.has_link().get() == Some(true), rail.gbps().get().map(|gbps| gbps as u64))
        };
        rails.order_by_key(|rail| std::cmp::Reverse(rank(rail)));
        rails.truncate(platform.rails);
        rails
    }

    pub fn missing_gpus(&'h self, platform: &Platform) -> Reading<usize> {
        let missing = platform.gpus.saturating_sub(self.own_gpus().count());
        if missing > 0 {
            let has_rails = platform.rails > 0 && self.rails_of(platform).len() == platform.rails;
            known!(self.shows_all_parts(platform, has_rails));
        }
        Reading::Known(missing)
    }

    pub fn missing_rails(&'h self, platform: &Platform) -> Reading<usize> {
        let missing = platform.rails - self.rails_of(platform).len();
        if missing > 0 {
            let has_gpus = platform.gpus > 0 && self.own_gpus().count() >= platform.gpus;
            known!(self.shows_all_parts(platform, has_gpus));
            known!(
                self.data_functions()
                    .map(|each| has_id(each, &platform.rail_ids))
                    .collect::<Reading<Vec<_>>>()
            );
        }
        Reading::Known(missing)
    }

    /// The rails of which `is_faulty` holds. Where some may be out of sight, a storage port that is
    /// in sight could be taken for one.
    pub fn faulty_rails(
        &'h self,
        platform: &Platform,
        is_faulty: impl Fn(&Rail<'h>) -> Reading<bool>,
    ) -> Reading<Vec<Rail<'h>>> {
        let (mut faulty, mut doubt) = (Vec::new(), None);
        for rail in self.rails_of(platform) {
            match is_faulty(&rail) {
                Reading::Known(true) => faulty.push(rail),
                Reading::Unknown(why) => doubt = Some(why),
                _ => {}
            }
        }
        known!(self.is_all_its_own(platform));
        known!(self.missing_rails(platform));
        match doubt.filter(|_| faulty.is_empty()) {
            Some(why) => Reading::Unknown(why),
            None if !faulty.is_empty()
                && faulty.iter().any(|rail| rail.function.address.is_none())
                && !self.lists_all_ports() =>
            {
                Reading::unknown("the input shows only some of the RDMA devices")
            }
            None => Reading::Known(faulty),
        }
    }

    pub fn slow_rails(&'h self, platform: &Platform) -> Reading<Vec<Rail<'h>>> {
        let expected = known!(Reading::or_absent(platform.rail_gbps));
        self.faulty_rails(platform, |rail| {
            // An order says 56 Gb/s for FDR, which carries 54.5.
            let rate =
                rail.port.filter(|port| !port.is_ethernet()).and_then(|port| port.rate().ok());
            rail.gbps().map(|gbps| rate.map_or(gbps, |rate| rate.nominal_gbps.max(gbps)) < expected)
        })
    }

    pub fn narrow_rails(&'h self, platform: &Platform) -> Reading<Vec<Rail<'h>>> {
        let expected = known!(Reading::or_absent(platform.rail_link));
        self.faulty_rails(platform, |rail| {
            self.rail_link(rail)
                .map(|link| link.speed < expected.speed || link.width < expected.width)
        })
    }

    /// The link of the slot that a rail's card sits in.
    pub fn rail_link(&'h self, rail: &Rail<'h>) -> Reading<crate::pci::Link> {
        match self.is_guest || rail.function.is_virtual || rail.function.is_suspended() {
            true => Reading::unknown(
                "a virtual machine or a powered-down device does not show the real link",
            ),
            false => Path::of(self, rail.function).slot().and_then(|slot| slot.link()),
        }
    }

    pub fn other_gpus(&self, platform: &Platform) -> Reading<Vec<&Function<'h>>> {
        let other = |gpu| {
            has_id(gpu, &platform.gpu_ids).and_then(|is| Reading::or_absent((!is).then_some(gpu)))
        };
        self.own_gpus().map(other).collect()
    }
}
