//! The part of a rule that is about lines of a log.

use super::condition::Clause;
use super::fields::{Fields, one_of};
use crate::facts::Scope;
use crate::signatures::Pattern;

/// The keys that mean something only beside `log`.
const KEYS: [&str; 4] = ["recovered_by", "also_if", "last_resort", "advice_from"];

#[derive(Default)]
pub struct Log {
    pub patterns: Vec<Pattern>,
    pub recoveries: Vec<Pattern>,
    /// Where this holds, the rule fires without a line.
    pub also_if: Option<Clause>,
    /// It takes only the lines that no other rule knows.
    pub is_last_resort: bool,
    /// It explains its lines, and says nothing.
    pub is_harmless: bool,
}

impl Log {
    pub fn load(fields: &Fields, scope: Scope) -> Option<Log> {
        let Some(node) = fields.node("log") else {
            let (key, node) = KEYS.iter().find_map(|key| Some((key, fields.node(key)?)))?;
            return fields.problems.add(node.line, format!("{key} needs a log pattern beside it"));
        };
        if !matches!(scope, Scope::Device | Scope::Job) {
            let message = "log needs scope: device, for the kernel's log, or scope: job";
            fields.problems.add::<()>(node.line, message);
        }
        let flags = [("true", true), ("false", false)];
        Some(Log {
            patterns: fields.each("log", Pattern::parse),
            recoveries: fields.each("recovered_by", Pattern::parse),
            is_last_resort: fields.optional("last_resort", one_of(&flags)).unwrap_or(false),
            ..Log::default()
        })
    }

    pub fn groups(&self) -> Vec<String> {
        self.patterns.iter().flat_map(|pattern| pattern.groups.clone()).collect()
    }
}
