//! A test case inside a rule.

use super::fields::{Problems, one_of, text};
use super::syntax::{Sight, fact_in};
use super::yaml::Node;
use crate::values::{Reading, Value};

const OUTCOMES: [(&str, &str); 5] = [
    ("fail", "fail"),
    ("warning", "warning"),
    ("note", "note"),
    ("pass", "pass"),
    ("skip", "skip"),
];

pub struct Case {
    pub line: usize,
    pub expected: &'static str,
    pub(super) facts: Vec<(String, Reading<Value>)>,
    /// Raw lines, which are read as a paste is.
    pub(super) lines: Vec<String>,
    /// Words that the message, why, cost or fix must hold.
    pub(super) says: Option<String>,
}

impl Case {
    pub fn load(problems: &Problems, node: &Node, sight: Sight) -> Option<Case> {
        let fields = problems.fields(node, &["name", "log", "facts", "expect", "says"]);
        let given = fields.node("facts").map(|facts| problems.mapping(facts));
        let facts = given.iter().flat_map(|given| given.pairs()).filter_map(|(name, value)| {
            let reading = problems.parse(value, |text| match (fact_in(sight, name)?, text) {
                (_, "absent") => Ok(Reading::Absent),
                (_, "unknown") => Ok(Reading::NOT_RECORDED),
                (fact, text) => fact.value(text).map(Reading::Known),
            });
            Some((name.to_owned(), reading?))
        });
        let facts = facts.collect();
        let expected = fields.required("expect", one_of(&OUTCOMES))?;
        Some(Case {
            line: node.line,
            expected,
            facts,
            lines: fields.each("log", text),
            says: fields.optional("says", text),
        })
    }
}
