//! The cards and ports of one host, as far as a comparison with other hosts needs them.

use crate::facts::Shortfall;
use crate::host::{Function, Host};
use crate::snapshot::adapter::Field;
use crate::values::{Address, Order, Reading, Value};

/// A card, or one port with its data rate, which is 0 unless the port is active.
#[derive(Clone)]
pub struct CardOrPort {
    pub adapter: String,
    pub address: Option<Address>,
    pub board_id: Option<String>,
    pub port: Option<u32>,
    pub gbps: f64,
}

pub struct CardsAndPorts {
    pub cards: Vec<CardOrPort>,
    /// Fastest first. `None` unless every port's state and rate could be read.
    pub ports: Option<Vec<CardOrPort>>,
}

impl CardOrPort {
    fn new(function: &Function, port: Option<u32>, gbps: f64) -> CardOrPort {
        let board_id = function.rdma.as_ref().and_then(|rdma| rdma.identity(Field::Board).ok());
        let (adapter, board_id) = (function.name(), board_id.map(String::from));
        CardOrPort { adapter, address: function.address, board_id, port, gbps }
    }

    pub fn is_at(&self, other: &CardOrPort) -> bool {
        let is_there = match self.address.zip(other.address) {
            Some((own, others)) => own == others,
            None => self.adapter == other.adapter,
        };
        is_there && self.port == other.port
    }

    pub fn state(&self) -> String {
        match self.gbps {
            0.0 => "not active".to_owned(),
            gbps => format!("active at {} Gb/s", Value::from(gbps)),
        }
    }

    pub fn shortfall(&self, state: String, usual_state: String) -> Shortfall {
        let CardOrPort { adapter, address, board_id, port, .. } = self.clone();
        let (lacks_card, hosts, better_hosts) = (false, 0, 0);
        Shortfall {
            adapter,
            address,
            board_id,
            port,
            lacks_card,
            state,
            usual_state,
            hosts,
            better_hosts,
        }
    }
}

impl CardsAndPorts {
    pub fn of(host: &Host) -> CardsAndPorts {
        let cards = host.cards.iter().filter_map(|card| card.lowest(host));
        let cards = cards.filter(|lowest| lowest.family.is_some());
        let ports = host.ports().map(|(function, port)| match port.gbps() {
            Reading::Unknown(_) => None,
            gbps => Some(CardOrPort::new(function, Some(port.number), gbps.ok().unwrap_or(0.0))),
        });
        let is_listed = host.lists_all_ports()
            && (host.ports().next().is_some() || host.without_rdma::<()>().is_absent());
        let mut ports = ports.collect::<Option<Vec<CardOrPort>>>().filter(|_| is_listed);
        ports.iter_mut().for_each(|ports| ports.order_by(|a, b| b.gbps.total_cmp(&a.gbps)));
        CardsAndPorts {
            cards: cards.map(|lowest| CardOrPort::new(lowest, None, 0.0)).collect(),
            ports,
        }
    }

    /// The rate of the port at this rank, where 0 is the fastest.
    pub fn rate(&self, rank: usize) -> Option<f64> {
        Some(self.ports.as_ref()?.get(rank).map_or(0.0, |port| port.gbps))
    }
}
