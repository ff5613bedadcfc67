//! A port's likes, and a function's: the others of the host that should be in the same state.

use super::model::Model;
use super::{Card, Function, FunctionLikes, Host, Port, PortLikes};
use crate::pci::Registers;
use crate::snapshot::adapter::Field;
use crate::values::usual_beside_weakest;
use crate::values::{LinkLayer, Order, Reading, group_by};

/// With fewer like cards, having no cable on any of them is ordinary.
const FEWEST_RAILS: usize = 4;

/// The largest set of like cards on which most cards have no link.
#[derive(Clone, Debug, Default)]
pub struct Rails {
    pub cards: usize,
    pub without_link: Vec<String>,
}

/// One cabled port. The halves of a Socket Direct card each show it.
struct Member<'h> {
    function: usize,
    port: &'h Port<'h>,
    /// Model, link layer, position on the card, port number, and whether the port is a bond.
    kind: (Model, Option<LinkLayer>, u8, u32, bool),
    is_repeat: bool,
    /// Nothing shows which card the device is on, so its position there is a guess.
    is_unplaced: bool,
}

impl Host<'_> {
    /// Management functions, virtual functions and cards given to a guest have no likes.
    pub(super) fn comparable_cards(&self) -> impl Iterator<Item = (usize, &Card)> {
        self.cards.iter().enumerate().filter(|(_, card)| {
            let is_own =
                |f: &Function| f.family.is_some() && !f.is_virtual && !f.is_passed_through();
            !card.is_management(self) && self.functions_of(card).all(is_own)
        })
    }

    /// Each function of a card with its position there.
    fn positions<'s>(
        &'s self,
        card: &'s Card,
    ) -> impl Iterator<Item = (usize, &'s Function<'s>, u8)> {
        card.functions.iter().zip(0..=u8::MAX).filter_map(|(&index, order)| {
            let function = self.function(index)?;
            Some((index, function, function.address.map_or(order, |address| address.function)))
        })
    }
}

fn members<'h>(host: &'h Host<'h>) -> Vec<Member<'h>> {
    let mut members = Vec::new();
    for (number, card) in host.comparable_cards() {
        let Some(model) = host.model_of(card) else { continue };
        // A spare may still have its factory's link layer.
        let original_port = card.spare_for.and_then(|_| {
            host.functions_of(host.original_of(card)).flat_map(Function::ports).next()
        });
        for (index, function, position) in host.positions(card) {
            let guid =
                function.rdma.as_ref().and_then(|rdma| rdma.identity(Field::SystemGuid).ok());
            members.extend(function.ports().map(|port| {
                Member {
                    function: index,
                    port,
                    kind: (
                        model.clone(),
                        original_port
                            .filter(|_| port.has_link() == Reading::Known(false))
                            .unwrap_or(port)
                            .link_layer
                            .get(),
                        position,
                        port.number,
                        function.bond.is_some(),
                    ),
                    is_repeat: card.halves.first().is_some_and(|&first| first != number),
                    is_unplaced: function.address.is_none() && guid.is_none(),
                }
            }));
        }
    }
    members
}

fn compare_ports(group: &[Member]) -> Vec<(usize, u32, Reading<PortLikes>)> {
    let counted = || group.iter().filter(|member| !member.is_repeat).map(|member| member.port);
    let is_active = |port: &Port| port.is_active() == Reading::Known(true);
    let (total, active) = (counted().count(), counted().filter(|port| is_active(port)).count());
    let has_link = |port: &Port| port.has_link() == Reading::Known(true);
    let linked = counted().filter(|port| has_link(port)).count();
    let mut rates: Vec<f64> = counted().filter_map(|port| port.gbps().ok()).collect();
    rates.order_by(f64::total_cmp);
    let may_be_second_ports = (total == 2 * active || total == 2 * linked)
        && group.iter().any(|member| member.is_unplaced);
    let compare = |member: &Member| {
        let own_rate = member.port.gbps().ok();
        let rated = rates.len().saturating_sub(usize::from(own_rate.is_some()));
        let faster = own_rate.map_or(0, |own| rates.len() - rates.partition_point(|&r| r <= own));
        let likes = PortLikes {
            total: total.saturating_sub(1),
            active: active.saturating_sub(usize::from(is_active(member.port))),
            linked: linked.saturating_sub(usize::from(has_link(member.port))),
            rated,
            faster,
            usual_gbps: usual_beside_weakest(&rates).filter(|_| rated > 0),
        };
        let likes = match likes.total {
            0 => Reading::Absent,
            _ if may_be_second_ports && !is_active(member.port) => {
                Reading::unknown("the input does not show which ports are the second of their card")
            }
            _ => Reading::Known(likes),
        };
        (member.function, member.port.number, likes)
    };
    group.iter().map(compare).collect()
}

/// The value that more than half of them have, if two at least do.
pub(super) fn majority<T: Copy + Eq + std::hash::Hash>(values: &[T]) -> Option<T> {
    let commonest = group_by(values.iter().copied(), |&v| v).into_iter().max_by_key(Vec::len)?;
    commonest
        .first()
        .copied()
        .filter(|_| commonest.len() >= 2 && 2 * commonest.len() > values.len())
}

fn agreed<T: Copy + Eq + std::hash::Hash>(
    group: &[(usize, &Function)],
    read: impl Fn(&Registers) -> Option<T>,
) -> Option<T> {
    majority(&Vec::from_iter(group.iter().filter_map(|(_, each)| read(&each.registers))))
}

/// A card that has lost its RDMA device shows no board_id, so its PCI identity counts.
fn pci_kind(function: &Function, card: &Card) -> Option<(String, Option<u16>, usize)> {
    Some((function.id().ok()?, function.registers.class.get(), card.functions.len()))
}

fn compare_functions(host: &Host) -> Vec<(usize, FunctionLikes)> {
    let all = || {
        host.comparable_cards().flat_map(|(_, card)| {
            host.positions(card).filter_map(move |(index, function, position)| {
                Some(((index, function), card, (pci_kind(function, card)?, position)))
            })
        })
    };
    let mut compared = Vec::new();
    for same_chip in group_by(all(), |(_, _, kind)| kind.clone()) {
        let with_rdma = same_chip.iter().filter(|((_, each), ..)| each.rdma.is_some()).count();
        let total = same_chip.len() - 1;
        for same_board in group_by(same_chip, |(_, card, _)| host.model_of(card)) {
            let group: Vec<(usize, &Function)> =
                same_board.iter().map(|(each, ..)| *each).collect();
            let settings = FunctionLikes {
                total,
                with_rdma,
                max_payload: agreed(&group, |registers| registers.max_payload.get()),
                max_read_request: agreed(&group, |registers| registers.max_read_request.get()),
                relaxed_ordering: agreed(&group, |registers| registers.relaxed_ordering.get()),
            };
            compared.extend(group.iter().map(|&(index, function)| {
                let with_rdma = with_rdma - usize::from(function.rdma.is_some());
                (index, FunctionLikes { with_rdma, ..settings })
            }));
        }
    }
    compared
}

fn dark_rails(host: &Host) -> Option<Rails> {
    let is_dark = |card: &Card| {
        let mut ports = host.functions_of(card).flat_map(Function::ports).peekable();
        // An Ethernet card without an RDMA device may be serving TCP alone.
        let is_for_rdma = card.lowest(host).is_some_and(|lowest| {
            lowest.registers.class == Reading::Known(0x0207) && lowest.driver().is_known()
        });
        (ports.peek().is_some() || (is_for_rdma && host.without_rdma::<()>().is_absent()))
            && ports.all(|port| port.has_link() == Reading::Known(false))
    };
    let whole =
        host.comparable_cards().filter(|(number, card)| card.halves.first() == Some(number));
    let kinds = group_by(whole.map(|(_, card)| card), |card| {
        host.model_of(card).ok_or(card.functions.clone())
    });
    let rails = kinds.into_iter().filter(|cards| cards.len() >= FEWEST_RAILS).map(|cards| Rails {
        cards: cards.len(),
        without_link: (cards.iter().filter(|card| is_dark(card)))
            .filter_map(|card| Some(card.lowest(host)?.name()))
            .collect(),
    });
    rails.filter(|rails| 2 * rails.without_link.len() > rails.cards).max_by_key(|rails| rails.cards)
}

pub fn compare(host: &mut Host) {
    let groups = group_by(members(host), |member| member.kind.clone());
    let ports: Vec<_> = groups.iter().flat_map(|group| compare_ports(group)).collect();
    let functions = compare_functions(host);
    host.dark_rails = dark_rails(host).filter(|_| host.lists_all_ports());
    for (index, number, likes) in ports {
        let rdma = host.functions.get_mut(index).and_then(|function| function.rdma.as_mut());
        if let Some(port) = rdma.and_then(|rdma| rdma.ports.iter_mut().find(|p| p.number == number))
        {
            port.likes = likes;
        }
    }
    for (index, likes) in functions {
        host.functions.get_mut(index).into_iter().for_each(|function| function.likes = Some(likes));
    }
}
