//! A test's pairs as a grid that stays small: suspects keep a row each, and the rest share bands.

use super::analysis::{Analysis, Judged};
use super::matrix::quantile;
use super::results::Outcome;
use super::verdict::Standing;
use crate::values::{Order, group_by, hostlist};
use std::collections::{BTreeMap, HashMap};

const MOST_BANDS: usize = 48;
const MOST_SINGLED_OUT: usize = 32;
const MOST_MAPS: usize = 12;

pub struct HeatMap {
    pub test: String,
    /// The folded hosts of each row and column, and whether that is one suspect or unresolved host.
    pub bands: Vec<(String, bool)>,
    /// By sender and receiver, the share of the usual figure, which is 0 for a failure. For two
    /// hosts it is that of their slowest rail, and for bands the median of their pairs of hosts.
    pub cells: BTreeMap<[usize; 2], f32>,
    pub slow_below: f32,
}

fn map(analysis: &Analysis, judged: &Judged) -> Option<HeatMap> {
    let (verdict, ends) = (&judged.verdict, &analysis.results.ends);
    let (scale, own) = (verdict.scale?, &verdict.matrix.ends);
    let name = |end: usize| ends[own[end]].host.as_str();
    let mut hosts = group_by(0..own.len(), |&end| name(end));
    hosts.order_by_key(|it| {
        (analysis.site.leaf(&ends[own[it[0]]]), hostlist::sort_key(name(it[0])))
    });
    let concern = |host: usize| {
        let each = hosts[host].iter().map(|&end| match verdict.standings[end] {
            Standing::Suspect(_) => 0,
            Standing::Unresolved(_) => 1,
            _ => 2,
        });
        each.min().unwrap_or(2)
    };
    let mut order: Vec<usize> = (0..hosts.len()).collect();
    order.order_by_key(|&host| concern(host));
    let singled_out = order.iter().take(MOST_SINGLED_OUT).filter(|&&it| concern(it) < 2).count();
    let (first, rest) = order.split_at_mut(singled_out);
    rest.sort_unstable();
    let width = rest.len().div_ceil(MOST_BANDS).max(1);
    let bands: Vec<&[usize]> = first.chunks(1).chain(rest.chunks(width)).collect();

    let mut places = vec![(0, 0); own.len()];
    for (band, members) in bands.iter().enumerate() {
        for &host in *members {
            hosts[host].iter().for_each(|&end| places[end] = (band, host));
        }
    }
    let mut shares = HashMap::<[usize; 2], Vec<([u32; 2], f32)>>::new();
    for (link, side) in verdict.matrix.links.iter().flat_map(|link| [(link, 0), (link, 1)]) {
        let share = match link.ways[side] {
            Some(Outcome::Gbps(gbps)) => gbps / scale.usual,
            Some(Outcome::Failed) => 0.0,
            _ => continue,
        };
        let [from, to] = [side, 1 - side].map(|side| places[link.ends[side]]);
        shares.entry([from.0, to.0]).or_default().push(([from.1 as u32, to.1 as u32], share));
    }
    let cell = |(place, mut pairs): ([usize; 2], Vec<([u32; 2], f32)>)| {
        pairs.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        pairs.dedup_by_key(|pair| pair.0);
        Some((place, quantile(&mut Vec::from_iter(pairs.iter().map(|pair| pair.1)), 0.5)?))
    };
    let label = |(band, members): (usize, &&[usize])| {
        let names = Vec::from_iter(members.iter().map(|&host| name(hosts[host][0])));
        (hostlist::fold(&names), band < singled_out)
    };
    Some(HeatMap {
        test: judged.name(),
        bands: bands.iter().enumerate().map(label).collect(),
        cells: shares.into_iter().filter_map(cell).collect(),
        slow_below: scale.slow_below / scale.usual,
    })
}

/// Those of the tests with a suspect come first.
pub fn maps(analysis: &Analysis) -> Vec<HeatMap> {
    let mut tests: Vec<&Judged> = analysis.judged.iter().collect();
    tests.order_by_key(|test| !test.standings().any(|(_, it)| matches!(it, Standing::Suspect(_))));
    tests.into_iter().filter_map(|judged| map(analysis, judged)).take(MOST_MAPS).collect()
}
