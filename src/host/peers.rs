//! GPUs and the switch ports that their traffic with an adapter crosses.

use super::{Card, Function, Host};
use crate::pci::ids;
use crate::values::{Order, Reading, known};
use std::ptr;

impl<'h> Host<'h> {
    /// The GPUs under the same root port, and so behind the same switch.
    pub fn gpus_beside(&self, function: &Function) -> Vec<&Function<'h>> {
        let is_beside = |gpu: &&Function| gpu.is_gpu() && gpu.parent != function.parent;
        self.tree_of(function).filter(is_beside).collect()
    }

    /// Whether a GPU is under the adapter's own switch, so that their traffic avoids the slot.
    pub fn has_gpu_on_card(&self, function: &Function) -> bool {
        let is_on_card = |bridge: &&Function| ids::is_bridge_on_card(&bridge.registers);
        self.bridges_above(function).take_while(is_on_card).last().is_some_and(|upstream| {
            let is_under = |gpu: &Function| self.bridges_above(gpu).any(|b| ptr::eq(b, upstream));
            self.gpus_beside(function).into_iter().any(is_under)
        })
    }

    /// Whether the card, one of its virtual functions or a GPU beside it is given to a guest.
    pub fn passes_through(&self, card: &Card) -> bool {
        let own =
            card.functions.iter().chain(&card.virtual_functions).filter_map(|&f| self.function(f));
        let gpus = self.functions_of(card).take(1).flat_map(|function| self.gpus_beside(function));
        own.chain(gpus).any(Function::is_passed_through)
    }

    /// The bridges above each of two functions that are not above both, nearest first.
    pub fn branches(&self, one: &Function, other: &Function) -> [Vec<&Function<'h>>; 2] {
        let [mut ours, mut theirs] =
            [one, other].map(|each| self.bridges_above(each).collect::<Vec<_>>());
        while ours.last().zip(theirs.last()).is_some_and(|(a, b)| ptr::eq(*a, *b)) {
            ours.pop();
            theirs.pop();
        }
        [ours, theirs]
    }

    /// The ports between a function and the GPUs beside it that have an ACS redirect bit set.
    pub fn redirecting_ports(&self, function: &Function) -> Reading<Vec<&Function<'h>>> {
        self.redirecting_between(function, &self.gpus_beside(function))
    }

    pub fn redirecting_between(
        &self,
        function: &Function,
        gpus: &[&Function],
    ) -> Reading<Vec<&Function<'h>>> {
        let mut between: Vec<&Function> =
            gpus.iter().flat_map(|gpu| self.branches(function, gpu).concat()).collect();
        between.order_by_key(|port| port.address);
        between.dedup_by_key(|port| port.address);
        let redirects =
            |port: &&Function| port.registers.acs_redirect.get().is_some_and(|bits| bits != 0);
        if !between.iter().any(redirects) {
            // Finding none means something only if every port could be read.
            known!(
                between
                    .iter()
                    .map(|port| port.registers.acs_redirect.clone())
                    .collect::<Reading<Vec<_>>>()
            );
        }
        between.retain(redirects);
        Reading::Known(between)
    }

    /// Whether the card is one that reaches its GPU through a Data Direct function. Only Vital
    /// Product Data pairs the two, so every card that can have one counts.
    pub fn has_data_direct_for(&self, function: &Function) -> bool {
        self.has_data_direct && ids::can_have_data_direct(&function.registers)
    }
}
