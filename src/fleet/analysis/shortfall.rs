//! The cards and active ports that most hosts of a product have, and one lacks or runs slower.
//!
//! Hosts are compared by numbers and rates, since a lost card renames and renumbers the others.
//! Addresses then only find the name of what is missing.

use super::parts::{CardOrPort, CardsAndPorts};
use super::{HostSummary, node_types};
use crate::audit::{Finding, Judge};
use crate::facts::{Scope, Shortfall, Subject, names};
use crate::rules::{Rule, RuleSet};
use crate::values;
use crate::values::{Address, Order, group_by};

/// One measure of every host that shows it, lowest first.
struct Spread(Vec<f64>);

impl Spread {
    fn of(values: impl Iterator<Item = f64>) -> Spread {
        let mut values: Vec<f64> = values.collect();
        values.order_by(f64::total_cmp);
        Spread(values)
    }

    /// What more than half of the hosts reach.
    fn usual(&self) -> f64 {
        values::usual(&self.0).unwrap_or(0.0)
    }

    fn count_into(&self, own: f64, shortfall: Shortfall) -> Shortfall {
        let better_hosts = self.0.len() - self.0.partition_point(|&value| value <= own);
        Shortfall { hosts: self.0.len(), better_hosts, ..shortfall }
    }
}

/// The hosts of one product, and one of them that has all that is usual.
struct Product<'a> {
    cards: Spread,
    rates: Vec<Spread>,
    model: &'a CardsAndPorts,
}

impl<'a> Product<'a> {
    fn of(hosts: &[&'a CardsAndPorts]) -> Option<Product<'a>> {
        let cards = Spread::of(hosts.iter().map(|host| host.cards.len() as f64));
        let at_rank = |rank| Spread::of(hosts.iter().filter_map(|host| host.rate(rank)));
        let rates: Vec<Spread> = (0..).map(at_rank).take_while(|each| each.usual() > 0.0).collect();
        let completeness = |host: &&&CardsAndPorts| {
            let reached =
                rates.iter().zip(0..).filter(|(each, rank)| host.rate(*rank) == Some(each.usual()));
            reached.count() + usize::from(host.cards.len() as f64 == cards.usual())
        };
        let model = hosts.iter().rev().max_by_key(completeness)?;
        Some(Product { cards, rates, model })
    }

    fn missing_cards(&self, own: &CardsAndPorts) -> Vec<Shortfall> {
        let lacking = (self.cards.usual() as usize).saturating_sub(own.cards.len());
        let gone =
            self.model.cards.iter().filter(|usual| !own.cards.iter().any(|card| card.is_at(usual)));
        let describe = |card: &CardOrPort| {
            let is_its = |port: &&CardOrPort| port.adapter == card.adapter && port.gbps > 0.0;
            let shortfall = match self.model.ports.iter().flatten().find(is_its) {
                Some(port) => port.shortfall("missing with its card".to_owned(), port.state()),
                None => card.shortfall("missing".to_owned(), "present".to_owned()),
            };
            self.cards
                .count_into(own.cards.len() as f64, Shortfall { lacks_card: true, ..shortfall })
        };
        gone.take(lacking).map(describe).collect()
    }

    fn slow_ports(&self, own: &CardsAndPorts) -> Vec<Shortfall> {
        let mut ranks =
            self.rates.iter().zip(0..).filter_map(|(each, rank)| Some((each, own.rate(rank)?)));
        let Some((spread, rate)) = ranks.find(|(each, rate)| *rate < each.usual()) else {
            return Vec::new();
        };
        let ports = own.ports.as_deref().unwrap_or_default();
        // Where the ports are in other places, those that match by rate alone are not to blame.
        let is_in_place = |usual: &CardOrPort| {
            ports.iter().any(|port| port.is_at(usual) && port.gbps >= usual.gbps)
        };
        let usual = || self.model.ports.iter().flatten().filter(|usual| usual.gbps > 0.0);
        let mut spare: Vec<f64> = (ports.iter())
            .filter(|port| !usual().any(|usual| usual.is_at(port) && port.gbps >= usual.gbps))
            .map(|port| port.gbps)
            .collect();
        let mut shortfalls = Vec::new();
        for usual in usual().filter(|usual| !is_in_place(usual)) {
            let there = ports.iter().find(|port| port.is_at(usual));
            match (spare.iter().position(|&gbps| gbps == usual.gbps), there) {
                (Some(position), None) => drop(spare.remove(position)),
                (_, Some(port)) => shortfalls.push(port.shortfall(port.state(), usual.state())),
                (None, None) => {
                    shortfalls.push(usual.shortfall("missing".to_owned(), usual.state()))
                }
            }
        }
        shortfalls.into_iter().map(|shortfall| spread.count_into(rate, shortfall)).collect()
    }

    fn shortfalls(&self, own: &CardsAndPorts) -> Vec<Shortfall> {
        let cards = self.missing_cards(own);
        // A missing card takes its ports with it.
        let is_told = |port: &Shortfall| {
            let bus = |at: Option<Address>| at.map(|at| (at.domain, at.bus));
            cards.iter().any(|card| {
                card.adapter == port.adapter
                    || (card.address.is_some() && bus(card.address) == bus(port.address))
            })
        };
        let mut ports = self.slow_ports(own);
        ports.retain(|port| !is_told(port));
        cards.into_iter().chain(ports).collect()
    }
}

/// The host's own audit has already named the cause.
fn is_explained(rule: &Rule, shortfall: &Shortfall, host: &HostSummary) -> bool {
    let is_about = |finding: &Finding| match finding.device.zip(shortfall.address) {
        _ if finding.evidence.contains_key(names::PLATFORM_RAILS_MISSING) => shortfall.lacks_card,
        _ if finding.name.is_empty() => !shortfall.lacks_card || host.parts.cards.is_empty(),
        Some((own, other)) => (own.domain, own.bus) == (other.domain, other.bus),
        None => finding.name == shortfall.adapter,
    };
    let mut causes =
        host.findings.iter().filter(|finding| finding.is_problem()).chain(&host.waived);
    causes.any(|finding| rule.yields_to.contains(&finding.rule) && is_about(finding))
}

fn judge(host: &mut HostSummary, shortfalls: &[Shortfall], rules: &RuleSet) {
    let mut judge = Judge::new(rules);
    judge.host_names = vec![Some(host.name.clone())];
    for rule in rules.in_scope(Scope::Fleet) {
        let open = shortfalls.iter().filter(|shortfall| !is_explained(rule, shortfall, host));
        open.for_each(|shortfall| judge.apply(rule, &[Subject::Fleet(shortfall)]));
    }
    host.add_later(judge.finish(|scope| scope == Scope::Fleet));
}

/// Gives each host the findings of the rules with scope `fleet`.
pub fn compare(hosts: &mut [HostSummary], rules: &RuleSet) {
    // Without a product's name, only the boards tell which hosts are meant to be alike.
    let node_types = node_types::node_types(hosts).into_iter().zip(0..);
    let products = group_by(node_types, |(alike, number)| {
        alike.first().and_then(|host| host.product()).ok_or(*number)
    });
    let mut found = std::collections::HashMap::new();
    for types in &products {
        let alike = || types.iter().flat_map(|(hosts, _)| hosts);
        let Some(product) = Product::of(&Vec::from_iter(alike().map(|host| &host.parts))) else {
            continue;
        };
        let shortfalls = alike().map(|host| (host, product.shortfalls(&host.parts)));
        found.extend(
            shortfalls
                .filter(|(_, own)| !own.is_empty())
                .map(|(host, own)| (host.name.clone(), own)),
        );
    }
    for host in hosts {
        if let Some(shortfalls) = found.get(&host.name) {
            judge(host, shortfalls, rules);
        }
    }
}
