//! The rules of `rules/`, as `build/rules.rs` has parsed them.

use super::{packed::unpack, yaml::Node};
use crate::facts::Scope;

pub struct BuiltIn {
    pub id: &'static str,
    pub file: &'static str,
    pub scope: Scope,
    /// It may fire where no line matches it.
    pub needs_no_line: bool,
    whole: &'static str,
    /// The keys that decide whether it fires, if it is tried on every host.
    conditions: Option<&'static str>,
}

pub static ALL: &[BuiltIn] = include!(concat!(env!("OUT_DIR"), "/rules.rs"));
/// The places in [`ALL`], in the order of the ids.
static BY_ID: &[usize] = include!(concat!(env!("OUT_DIR"), "/rules_by_id.rs"));

impl BuiltIn {
    pub fn whole(&self) -> Option<Node> {
        unpack(&mut &*self.whole)
    }

    pub fn conditions(&self) -> Option<Node> {
        unpack(&mut self.conditions?)
    }
}

/// The place in [`ALL`] of the rule with this id.
pub fn number(id: &str) -> Option<usize> {
    let id_of = |&number: &usize| ALL.get(number).map(|rule| rule.id);
    BY_ID.get(BY_ID.binary_search_by_key(&Some(id), id_of).ok()?).copied()
}

/// The YAML of the built-in rule with this id.
pub fn node(id: &str) -> Option<Node> {
    ALL.get(number(id)?)?.whole()
}
