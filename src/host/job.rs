//! The hosts of a job as its log shows them, each beside the others and beside this host's rails.

use super::job_choice::{Choice, variable};
use super::{Function, Host, Port, Said};
use crate::signatures::Stream;
use crate::snapshot::{ADDRESSES, JOB, Section};
use crate::values::usual_beside_weakest;
use crate::values::{LinkLayer, Order, Reading, group_by, hostlist};

/// A port that NCCL took.
#[derive(Clone, Copy)]
pub struct JobPort<'a> {
    pub device: &'a str,
    pub link_layer: &'a str,
    pub megabits: Option<u32>,
}

pub struct JobHost<'a> {
    /// Empty where the lines have lost their prefix.
    pub name: &'a str,
    pub entries: &'a Section,
    /// Without the odd ones.
    pub rails: Vec<JobPort<'a>>,
    /// The slow or unlike ports among them.
    pub odd_ports: Vec<JobPort<'a>>,
    /// The log is of this host too, so these are the rails that it has and NCCL did not take.
    pub idle_rails: Vec<String>,
    pub is_this_host: bool,
    /// The host that the input shows, unless its name says that it is another.
    pub(super) evidence: Option<&'a Host<'a>>,
    /// That of all the ports that NCCL took, or else of all this host's active ports.
    pub link_layer: Option<LinkLayer>,
    /// What its programs and libraries complained of.
    pub said: Vec<Said>,
    /// The job's first transport error was here.
    pub has_first_error: bool,
    /// It is the first of several hosts whose errors name this peer.
    pub suspect: Option<Suspect>,
}

pub struct Suspect {
    /// Its name where the input gives that, or else its address.
    pub name: String,
    /// As the first error has it.
    pub address: String,
    pub blamed_by: Vec<String>,
}

pub struct Job<'a> {
    pub hosts: Vec<JobHost<'a>>,
    /// The number of rails that at least half of the hosts use.
    pub usual_rails: usize,
    /// Nothing shows that any of it crossed the network.
    pub has_one_node: bool,
    /// Something shows that it has a second node. An excerpt may show neither.
    pub has_many_nodes: bool,
    /// Some host has a transport error or a failed registration.
    pub has_failed: bool,
    pub later_error_hosts: usize,
    pub(super) has_first_error: bool,
    /// Some host failed in a way that a wrong GID explains.
    pub could_not_connect: bool,
}

fn ports(entries: &Section) -> Vec<JobPort<'_>> {
    let port = |item| {
        let (device, rest) = str::split_once(item, ':')?;
        let mut parts = rest.split('/').skip(1);
        Some(JobPort {
            device,
            link_layer: parts.next()?,
            megabits: parts.next().and_then(|n| n.parse().ok()),
        })
    };
    entries.text("ports").ok().unwrap_or_default().split(' ').filter_map(port).collect()
}

/// The active ports that `NCCL_IB_HCA` chooses, for a job whose log does not list them.
fn chosen_ports<'a>(entries: &'a Section, host: &'a Host<'a>) -> Vec<JobPort<'a>> {
    let Some(list) = variable(entries, Some(host), "NCCL_IB_HCA").ok() else { return Vec::new() };
    let choice = Choice::new("NCCL_IB_HCA", list);
    let taken = |(function, port): (&Function<'a>, &Port<'a>)| {
        let device = function.rdma.as_ref()?.name;
        let link_layer = if port.link_layer.get()? == LinkLayer::Ethernet { "RoCE" } else { "IB" };
        (port.is_active().ok()? && choice.takes(device, Some(port.number))).then_some(JobPort {
            device,
            link_layer,
            megabits: None,
        })
    };
    host.ports().filter_map(taken).collect()
}

fn link_layer<'a>(taken: &[JobPort], own: Option<&'a Host<'a>>) -> Option<LinkLayer> {
    let of_taken = |port: &JobPort| match port.link_layer {
        "IB" => Some(LinkLayer::InfiniBand),
        "RoCE" => Some(LinkLayer::Ethernet),
        _ => None,
    };
    let mut layers: Vec<Option<LinkLayer>> = taken.iter().map(of_taken).collect();
    if layers.is_empty() {
        let ports = own?.data_functions().flat_map(|function| function.ports());
        let working = ports.filter(|port| port.is_active() != Reading::Known(false));
        layers = working.map(|port| port.link_layer.get()).collect();
    }
    layers.dedup();
    if let [only] = layers[..] { only } else { None }
}

fn short_name(name: &str) -> String {
    name.split('.').next().unwrap_or_default().to_lowercase()
}

impl<'a> JobHost<'a> {
    fn new(name: &'a str, entries: &'a Section, own: Option<&'a Host<'a>>) -> JobHost<'a> {
        let mut all = ports(entries);
        if let Some(host) = own.filter(|_| all.is_empty() && entries.entry("network").is_none()) {
            all = chosen_ports(entries, host);
        }
        let function = |device: &str| {
            own?.functions
                .iter()
                .find(|each| each.rdma.as_ref().is_some_and(|rdma| rdma.name == device))
        };
        for port in &mut all {
            let gbps = function(port.device)
                .and_then(|each| each.ports().filter_map(|port| port.gbps().ok()).reduce(f64::max));
            port.megabits = gbps.map(|gbps| (gbps * 1000.0) as u32).or(port.megabits);
        }
        let own_rails = own.map(Host::rails).unwrap_or_default();
        let kinds = group_by(all.iter().copied(), |port| (port.link_layer, port.megabits));
        let total = |kind: &&Vec<JobPort>| {
            kind.iter().map(|port| u64::from(port.megabits.unwrap_or(1))).sum::<u64>()
        };
        let main = kinds.iter().rev().max_by_key(total).and_then(|kind| kind.first());
        // A rail that has fallen to a lower rate is still a rail, and has its own finding.
        let is_odd = |port: &JobPort| {
            let is_slower = |main: &JobPort| {
                port.megabits.zip(main.megabits).is_some_and(|(own, main)| own < main)
            };
            main.is_some_and(|main| port.link_layer != main.link_layer || is_slower(main))
                && !own_rails.iter().any(|rail| rail.name() == port.device)
        };
        let (odd_ports, rails): (Vec<JobPort>, Vec<JobPort>) =
            all.iter().partition(|port| is_odd(port));
        let is_active = |rail: &&&super::Function| {
            rail.ports().any(|port| port.is_active() == Reading::Known(true))
        };
        let mut idle_rails: Vec<String> =
            own_rails.iter().filter(is_active).map(|rail| rail.name()).collect();
        idle_rails.retain(|name| !all.is_empty() && !all.iter().any(|port| port.device == name));
        let (is_this_host, link_layer) = (own.is_some(), link_layer(&all, own));
        let said = Said::all_in(entries, Stream::Job, None);
        JobHost {
            name,
            entries,
            rails,
            odd_ports,
            idle_rails,
            is_this_host,
            evidence: own,
            link_layer,
            said,
            has_first_error: false,
            suspect: None,
        }
    }

    pub fn title(&self) -> &'a str {
        if self.name.is_empty() { "the job" } else { self.name }
    }

    pub fn has(&self, key: &str) -> bool {
        self.entries.entry(key).is_some()
    }

    fn count(&self, key: &str) -> usize {
        self.entries.text(key).ok().and_then(|number| number.parse().ok()).unwrap_or(0)
    }

    pub fn uses_sockets(&self) -> bool {
        self.has("sockets")
            || self.has("socket_channel")
            || self.entries.text("network") == Reading::Known("Socket")
    }

    /// One channel with GPUDirect shows that it works. Far pairs go without it by design.
    pub fn uses_gpudirect(&self) -> Reading<bool> {
        match () {
            () if self.uses_sockets() => Reading::Absent,
            () if self.has("gdr_channel")
                || self.has("gdr_enabled") && !self.has("plain_channel") =>
            {
                Reading::Known(true)
            }
            () if self.has("plain_channel") || self.has("gdr_disabled") => Reading::Known(false),
            () => Reading::Absent,
        }
    }

    /// The rails that carry all channels, if four or more GPUs crowd on each while others are idle.
    pub fn crowded_rails(&self) -> Vec<JobPort<'a>> {
        let gpus = self.count("networked_gpus");
        let used: Vec<JobPort> =
            self.rails.iter().filter(|port| self.may_carry(port)).copied().collect();
        if used.len() < self.rails.len() && 4 * used.len() <= gpus { used } else { Vec::new() }
    }

    /// Whether a channel goes through the port. Without channel lines any port may be in use.
    pub fn may_carry(&self, port: &JobPort) -> bool {
        let (named, fused) = (self.entries.text("carrying").ok(), self.count("carrying_fused"));
        // The log may not say which ports a fused device has. It has at least two, and NCCL prefers
        // the rails, so another port is in use only where the rails are too few.
        let is_rail = self.rails.iter().any(|rail| rail.device == port.device);
        let may_be_fused = fused > 0 && (is_rail || fused > self.rails.len() / 2);
        may_be_fused
            || named.map_or(fused == 0, |names| names.split(' ').any(|name| name == port.device))
    }
}

impl<'a> Job<'a> {
    pub fn of(host: &'a Host<'a>) -> Job<'a> {
        let logged: Vec<(&str, &Section)> = host.snapshot.sections_under(JOB).collect();
        let own_name = host.system.text("hostname").ok().map(short_name);
        // A container has a name of its own, so a log of one host is taken to be of this one.
        let is_named = |name: &str| Some(short_name(name)) == own_name;
        // Where all hosts were told to take the same adapters, it does not matter which this is.
        let choice =
            |entries: &'a Section| entries.text("chosen").ok().zip(entries.text("ports").ok());
        let mut choices =
            logged.iter().filter(|(name, _)| !name.is_empty()).map(|&(_, entries)| choice(entries));
        let is_any = own_name.is_none()
            && choices
                .next()
                .flatten()
                .is_some_and(|first| choices.all(|other| other == Some(first)));
        let is_own = |name: &str| logged.len() == 1 || is_any || is_named(name);
        let mut hosts: Vec<JobHost> = logged
            .iter()
            .map(|&(name, entries)| {
                let evidence = Some(host).filter(|_| is_own(name) || own_name.is_none());
                JobHost {
                    evidence,
                    ..JobHost::new(name, entries, evidence.filter(|_| is_own(name)))
                }
            })
            .collect();
        hosts.order_by_key(|each| hostlist::sort_key(each.name));
        let mut counts: Vec<usize> =
            hosts.iter().map(|each| each.rails.len()).filter(|&count| count > 0).collect();
        counts.sort_unstable();
        let any = |key: &str| hosts.iter().any(|each| each.has(key));
        let crosses_network =
            ["socket_channel", "gdr_channel", "plain_channel", "many_nodes"].into_iter().any(any);
        let has_one_node = !crosses_network
            && (any("one_node")
                || (hosts.len() == 1
                    && any("local_channel")
                    && any("complete")
                    && !any("many_ranks")));
        let named = hosts.iter().filter(|each| !each.name.is_empty()).count();
        let has_many_nodes = !has_one_node && (crosses_network || named > 1 || any("many_ranks"));
        let usual_rails = usual_beside_weakest(&counts).unwrap_or(0);
        let mut job = Job {
            could_not_connect: hosts.iter().any(JobHost::could_not_connect),
            has_first_error: false,
            hosts,
            usual_rails,
            has_one_node,
            has_many_nodes,
            has_failed: false,
            later_error_hosts: 0,
        };
        job.find_first_error();
        job.find_suspect(host.snapshot.section(ADDRESSES));
        job
    }
}
