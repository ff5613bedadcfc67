//! What the rails of a node carry for the ranks that ran on it. NCCL gives each GPU its share of the
//! adapters nearest to it, and uses the ports of one card as a single device.

use super::{Audited, TestEnd};
use crate::host::{Function, Host, Job, Path};
use crate::pci::bandwidth;
use crate::values::{Order, group_by};

/// The GPUs of a node, where nothing shows how many there are.
pub const USUAL_GPUS: usize = 8;
/// The largest payload that a GPU takes.
const GPU_PAYLOAD: u32 = 256;

pub struct Rails {
    /// What each rail in use carries, in Gb/s, fastest first.
    rates: Vec<f64>,
    /// With those that are down or that the job left out.
    installed: usize,
    per_card: usize,
    /// The GPUs that share them.
    gpus: usize,
    /// What one GPU's own link carries.
    gpu_gbps: Option<f64>,
}

/// Some of a node's rails together.
#[derive(Clone, Copy)]
pub struct Bundle {
    pub rails: usize,
    pub gbps: f64,
    /// The links of the GPUs carry less than these rails.
    pub is_held_by_gpus: bool,
}

fn is_near<'h>(host: &'h Host<'h>, gpu: &Function<'h>, rail: &Function) -> bool {
    let name = rail.name();
    host.reaches(gpu).iter().any(|reach| reach.name == name && reach.is_near())
}

/// `beside` counts the rails in use on its card, which share one link.
fn rate<'h>(audited: &'h Audited<'h>, rail: &'h Function<'h>, beside: usize) -> Option<f64> {
    let host = &audited.host;
    let bus = match host.gpu_functions().find(|gpu| is_near(host, gpu, rail)) {
        Some(gpu) => host.ceiling_between(gpu, rail),
        None => TestEnd::new(audited, rail).single.bus,
    };
    let bus = bus.ok().filter(|_| !host.has_data_direct_for(rail));
    // Each half of a Socket Direct card shows the same ports.
    let halves = host.card_of(rail).map_or(1, |card| card.halves.len().max(1));
    let ports = rail.ports().filter_map(|port| port.gbps().ok()).reduce(|a, b| a + b)?;
    let ports = ports / halves as f64;
    Some(bus.map_or(ports, |bus| ports.min(bus / beside as f64)))
}

pub fn is_grace(host: &Host) -> bool {
    host.gpu_functions().any(|gpu| host.is_on_grace(gpu))
}

impl Rails {
    /// `None` if the input shows no rail's rate. A job's log may show that it left some out.
    pub fn of<'h>(audited: &'h Audited<'h>) -> Option<Rails> {
        let (host, job) = (&audited.host, Job::of(&audited.host));
        let own = job.hosts.iter().find(|each| each.is_this_host && !each.rails.is_empty());
        let used = own.map(|own| {
            Some(own.crowded_rails())
                .filter(|crowded| !crowded.is_empty())
                .unwrap_or(own.rails.clone())
        });
        let is_used = |rail: &&Function| {
            used.as_ref().is_none_or(|used| used.iter().any(|port| port.device == rail.name()))
                && rail.ports().any(|port| port.gbps().is_known())
        };
        let all = host.rails();
        let cards = group_by(all.iter().copied(), |rail| rail.card);
        let mut rates = Vec::new();
        for card in &cards {
            let working: Vec<&Function> = card.iter().copied().filter(is_used).collect();
            rates.extend(working.iter().filter_map(|rail| rate(audited, rail, working.len())));
        }
        let mut per_card = cards.iter().map(Vec::len).min().unwrap_or(1);
        if rates.is_empty() {
            let logged = job.hosts.first().into_iter().flat_map(|own| &own.rails);
            rates = logged.filter_map(|port| Some(f64::from(port.megabits?) / 1000.0)).collect();
            per_card = 1;
        }
        rates.order_by(|a, b| b.total_cmp(a));
        let installed = all.len().max(rates.len());

        // A container or a batch job may show only some of the GPUs, beside all of the adapters.
        let first = host.gpu_functions().next();
        let near =
            first.map_or(0, |gpu| all.iter().filter(|rail| is_near(host, gpu, rail)).count());
        let least_gpus = match installed.checked_div(near) {
            Some(gpus) => gpus,
            None if is_grace(host) => 1,
            None => (installed / per_card).min(USUAL_GPUS),
        };
        let has_data_direct = all.iter().any(|rail| host.has_data_direct_for(rail));
        let gpu_gbps = first
            .filter(|_| near > 1 && !host.is_guest && !has_data_direct && !is_grace(host))
            .and_then(|gpu| {
                Path::of(host, gpu).hops.into_iter().find(|hop| std::ptr::eq(hop.lower, gpu))
            })
            .and_then(|hop| hop.best().ok())
            .map(|link| bandwidth::write(link, GPU_PAYLOAD));
        let gpus = host.gpus.len().max(least_gpus).max(1);
        (!rates.is_empty()).then_some(Rails { rates, installed, per_card, gpus, gpu_gbps })
    }

    /// The rails that these ranks have. Where GPUs outnumber the cards, that depends on which GPUs
    /// they took, so it is the fewest rails that carry `measured` Gb/s.
    pub fn for_ranks(&self, ranks: usize, measured: f64) -> Bundle {
        let gpus = self.gpus.max(ranks);
        let least = match self.installed / gpus {
            0 => (ranks * self.installed).div_ceil(gpus),
            each => ranks * each,
        };
        let least = least.next_multiple_of(self.per_card);
        let most = least.max(ranks * self.per_card);
        let bundle = |rails: usize| {
            let rails = rails.min(self.rates.len());
            let sum: f64 = self.rates.iter().take(rails).sum();
            let of_gpus = self.gpu_gbps.map(|gbps| gbps * ranks as f64).filter(|&gbps| gbps < sum);
            Bundle { rails, gbps: of_gpus.unwrap_or(sum), is_held_by_gpus: of_gpus.is_some() }
        };
        let mut choices = (least..most).step_by(self.per_card).map(bundle);
        choices.find(|bundle| bundle.gbps >= measured).unwrap_or(bundle(most))
    }
}
