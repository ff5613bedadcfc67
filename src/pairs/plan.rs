//! The first rounds. In a round, each host has at most one partner.

use super::results::End;
use super::{Site, Test};
use crate::values::{Order, Result, group_by, hostlist, limits};
use serde::Serialize;
use std::collections::HashSet;

/// Two hosts, and the rails on which they meet. Ends without a device stand for all rails.
#[derive(Serialize)]
pub struct Meeting {
    pub rails: Vec<[End; 2]>,
}

#[derive(Serialize)]
pub struct Stage {
    pub test: Test,
    pub rounds: Vec<Vec<Meeting>>,
}

#[derive(Default, Serialize)]
pub struct Plan {
    pub stages: Vec<Stage>,
    /// Its results belong beside those that it follows up.
    pub is_follow_up: bool,
    pub remarks: Vec<String>,
}

pub struct Request {
    pub hosts: Vec<String>,
    /// Empty for the rails that the fleet shows, or that the script finds.
    pub devices: Vec<String>,
    pub test: Test,
    pub rounds: usize,
}

/// Whether a name is one plain word to every shell, and no option to any program.
pub fn is_plain(name: &str) -> bool {
    hostlist::is_host_name(&name.replace('_', "-"))
}

/// Round `round` of the circle method, in which everyone meets everyone once.
fn circle(hosts: &[usize], round: usize) -> Vec<[usize; 2]> {
    let turning = (hosts.len().max(1) - 1) | 1;
    let across =
        (1..=turning / 2).map(|i| [(round + i) % turning, (round + turning - i) % turning]);
    let seats = [[round % turning, turning]].into_iter().chain(across);
    seats.filter_map(|[a, b]| Some([*hosts.get(a)?, *hosts.get(b)?])).collect()
}

/// First within each leaf, which tests the hosts alone, and then across, which adds the uplinks.
fn by_leaves(leaves: &[Vec<usize>], rounds: usize) -> Vec<Vec<[usize; 2]>> {
    let (mut within, mut left_over) = (Vec::new(), Vec::new());
    for leaf in leaves {
        within.extend(leaf.chunks_exact(2).map(|two| [two[0], two[1]]));
        left_over.extend(leaf.chunks_exact(2).remainder());
    }
    within.extend(circle(&left_over, 0));
    let (mut order, widest) = (leaves.concat(), leaves.iter().map(Vec::len).max().unwrap_or(1));
    let half = order.len() / 2;
    let sorted = |[a, b]: [usize; 2]| [a.min(b), a.max(b)];
    let mut met: HashSet<[usize; 2]> = within.iter().copied().map(sorted).collect();
    let mut all = vec![within];
    for round in 0..rounds - 1 {
        // Each round moves on by a leaf, so that a leaf meets several others.
        let shift = round * widest + round * widest / half;
        let across = (0..half).map(|at| [order[at], order[half + (at + shift) % half]]);
        all.push(across.filter(|&pair| met.insert(sorted(pair))).collect());
        let sitting_out = order.len() % 2;
        order.rotate_right(sitting_out);
    }
    all
}

fn rails(host: &str, request: &Request, site: &Site) -> Vec<End> {
    let known = site.hardware(host).into_iter().flat_map(|hardware| &hardware.rails);
    let known = known.map(|rail| End { host: host.to_owned(), ..rail.end.clone() });
    let known: Vec<End> = known.filter(|end| end.device.as_deref().is_some_and(is_plain)).collect();
    let chosen = |device: &String| {
        let own = known.iter().find(|end| end.device.as_ref() == Some(device));
        own.cloned().unwrap_or(End::new(host, Some(device)))
    };
    match () {
        () if request.test.is_collective() => Vec::new(),
        () if request.devices.is_empty() => known,
        () => request.devices.iter().map(chosen).collect(),
    }
}

/// Like hosts meet rail by rail, whatever the names. Where one has lost a rail, the other's names
/// count, so that the loss shows as failed runs.
fn meeting(hosts: [&str; 2], [ours, theirs]: [&[End]; 2]) -> Meeting {
    let on = |host: &str, own: &[End], wanted: &End| {
        let found = own.iter().find(|end| end.device == wanted.device);
        found.cloned().unwrap_or(End::new(host, wanted.device.as_deref()))
    };
    let rails = match ours.len().cmp(&theirs.len()) {
        _ if ours.is_empty() && theirs.is_empty() => vec![hosts.map(|host| End::new(host, None))],
        std::cmp::Ordering::Equal => {
            ours.iter().zip(theirs).map(|(a, b)| [a.clone(), b.clone()]).collect()
        }
        order => (if order.is_gt() { ours } else { theirs }.iter())
            .map(|wanted| [on(hosts[0], ours, wanted), on(hosts[1], theirs, wanted)])
            .collect(),
    };
    Meeting { rails }
}

pub fn first(mut request: Request, site: &Site) -> Result<Plan> {
    request.hosts.order_by(|a, b| hostlist::sort_key(a).cmp(&hostlist::sort_key(b)));
    request.hosts.dedup();
    let hosts = &request.hosts;
    if let Some(odd) = hosts.iter().chain(&request.devices).find(|name| !is_plain(name)) {
        return Err(format!("{odd} is not the name of a host or a device").into());
    } else if hosts.len() < 2 {
        return Err("a pair needs two hosts, and it takes three to tell which is slow".into());
    }
    let all_rounds = (hosts.len() - 1) | 1;
    let rounds = request.rounds.clamp(1, all_rounds);
    let rails: Vec<Vec<End>> = hosts.iter().map(|host| rails(host, &request, site)).collect();
    limits::PLANNED_PAIRS
        .check(rounds * rails.iter().map(|it| it.len().max(1)).sum::<usize>() / 2)?;

    let leaves = group_by(0..hosts.len(), |&host| site.leaf(&End::new(&hosts[host], None)));
    let pairs = match leaves.len() > 1 && rounds < all_rounds {
        true => by_leaves(&leaves, rounds),
        false => (0..rounds).map(|round| circle(&leaves.concat(), round)).collect(),
    };
    let meet = |pair: &[usize; 2]| {
        meeting(pair.map(|host| hosts[host].as_str()), pair.map(|host| rails[host].as_slice()))
    };
    let rounds = pairs.iter().filter(|round| !round.is_empty());
    let rounds = rounds.map(|round| round.iter().map(meet).collect()).collect();
    let uses_gpu_memory = rails.iter().flatten().all(|rail| rail.gpu.is_some())
        && rails.iter().all(|own| !own.is_empty());
    let test = Test { uses_gpu_memory, ..request.test.clone() };
    Ok(Plan { stages: vec![Stage { test, rounds }], ..Plan::default() })
}
