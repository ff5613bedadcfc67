//! A condition over facts, and its truth.

use crate::facts::{FactRef, FactSource, Type};
use crate::values::{Reading, Value, text, version};
use std::cmp::Ordering;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Operator {
    /// Longer spellings come first.
    pub const SPELLINGS: [(&str, Operator); 7] = [
        ("==", Operator::Equal),
        ("!=", Operator::NotEqual),
        ("<=", Operator::LessOrEqual),
        (">=", Operator::GreaterOrEqual),
        ("<", Operator::Less),
        (">", Operator::Greater),
        ("=", Operator::Equal),
    ];

    pub fn needs_order(self) -> bool {
        !matches!(self, Operator::Equal | Operator::NotEqual)
    }

    fn accepts(self, order: Ordering) -> bool {
        match self {
            Operator::Equal => order.is_eq(),
            Operator::NotEqual => order.is_ne(),
            Operator::Less => order.is_lt(),
            Operator::LessOrEqual => order.is_le(),
            Operator::Greater => order.is_gt(),
            Operator::GreaterOrEqual => order.is_ge(),
        }
    }
}

pub enum Operand {
    Fact(FactRef),
    Literal(Value),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Presence {
    Known,
    Absent,
    Unknown,
}

pub enum Condition {
    All(Vec<Condition>),
    Any(Vec<Condition>),
    Not(Box<Condition>),
    Compare(FactRef, Operator, Operand),
    Matches(FactRef, String),
    Is(FactRef, Presence),
}

/// A condition with the words that it was parsed from.
pub struct Clause {
    pub condition: Condition,
    pub source: String,
}

/// Why a rule could not be applied.
#[derive(Clone, Debug, PartialEq)]
pub struct Skip {
    /// The fact that is unknown, unless the rule itself gives the cause.
    pub fact: Option<FactRef>,
    pub cause: String,
}

impl Skip {
    pub fn because(cause: impl Into<String>) -> Skip {
        Skip { fact: None, cause: cause.into() }
    }
}

impl std::fmt::Display for Skip {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.fact {
            Some(fact) => write!(f, "{} is unknown: {}", fact.name, self.cause),
            None => self.cause.fmt(f),
        }
    }
}

#[derive(Debug, PartialEq)]
pub enum Truth {
    Known(bool),
    /// The question does not arise, so neither `x < 8` nor `not x >= 8` holds for a device that
    /// has no `x`.
    Absent,
    Unknown(Skip),
}

fn unknown(fact: &FactRef, cause: impl Into<String>) -> Truth {
    Truth::Unknown(Skip { fact: Some(fact.clone()), cause: cause.into() })
}

fn test(fact: &FactRef, reading: Reading<Value>, holds: impl FnOnce(Value) -> Truth) -> Truth {
    match reading {
        Reading::Known(value) => holds(value),
        Reading::Absent => Truth::Absent,
        Reading::Unknown(cause) => unknown(fact, cause),
    }
}

/// Tests each item of a list, or any other value whole.
fn any_text(value: &Value, holds: impl Fn(&str) -> bool) -> bool {
    match value {
        Value::List(items) => items.iter().any(|item| holds(item)),
        other => holds(&other.to_string()),
    }
}

fn compare(fact: &FactRef, left: &Value, operator: Operator, right: &Value) -> Truth {
    let order = match (fact.fact.value_type, left, right) {
        (Type::Version | Type::Date, Value::Text(a), Value::Text(b)) => version::compare(a, b),
        (Type::Number(_) | Type::Parameter | Type::Time, a, b) => {
            a.as_number().zip(b.as_number()).map(|(a, b)| a.total_cmp(&b))
        }
        _ => None,
    };
    match order {
        Some(order) => Truth::Known(operator.accepts(order)),
        None if operator.needs_order() => {
            unknown(fact, format!("{left} cannot be ordered against {right}"))
        }
        None => {
            let is_equal = any_text(left, |own| own.eq_ignore_ascii_case(&right.to_string()));
            Truth::Known(is_equal == (operator == Operator::Equal))
        }
    }
}

impl Condition {
    pub fn truth(&self, source: &dyn FactSource) -> Truth {
        match self {
            Condition::All(parts) => Condition::combine(parts, source, false),
            Condition::Any(parts) => Condition::combine(parts, source, true),
            Condition::Not(inner) => match inner.truth(source) {
                Truth::Known(truth) => Truth::Known(!truth),
                other => other,
            },
            Condition::Compare(fact, operator, Operand::Literal(right)) => {
                test(fact, source.read(fact), |left| compare(fact, &left, *operator, right))
            }
            Condition::Compare(fact, operator, Operand::Fact(other)) => match source.read(other) {
                Reading::Absent => Truth::Absent,
                right => test(fact, source.read(fact), |left| {
                    test(other, right, |right| compare(fact, &left, *operator, &right))
                }),
            },
            Condition::Matches(fact, pattern) => test(fact, source.read(fact), |value| {
                Truth::Known(any_text(&value, |own| text::glob(pattern, own)))
            }),
            Condition::Is(fact, state) => match (source.read(fact), state) {
                // What cannot be read may or may not exist.
                (Reading::Unknown(cause), Presence::Absent) => unknown(fact, cause),
                (reading, Presence::Absent) => Truth::Known(reading.is_absent()),
                (reading, Presence::Known) => Truth::Known(reading.is_known()),
                (reading, Presence::Unknown) => Truth::Known(reading.is_unknown()),
            },
        }
    }

    /// `decisive` is the value that settles the whole: false for `and`, true for `or`.
    fn combine(parts: &[Condition], source: &dyn FactSource, decisive: bool) -> Truth {
        let (mut unknown, mut any_absent, mut any_known) = (None, false, false);
        for part in parts {
            match part.truth(source) {
                Truth::Known(truth) if truth == decisive => return Truth::Known(decisive),
                Truth::Known(_) => any_known = true,
                Truth::Absent => any_absent = true,
                Truth::Unknown(why) => unknown = unknown.or(Some(why)),
            }
        }
        match unknown {
            // `and` can never hold with an absent part, whatever the unknown ones are.
            _ if any_absent && !decisive => Truth::Absent,
            Some(why) => Truth::Unknown(why),
            None if any_absent && !any_known => Truth::Absent,
            None => Truth::Known(!decisive),
        }
    }

    pub fn holds(&self, source: &dyn FactSource) -> bool {
        self.truth(source) == Truth::Known(true)
    }

    pub fn facts(&self) -> Vec<&FactRef> {
        match self {
            Condition::All(parts) | Condition::Any(parts) => {
                parts.iter().flat_map(Condition::facts).collect()
            }
            Condition::Not(inner) => inner.facts(),
            Condition::Compare(fact, _, Operand::Fact(other)) => vec![fact, other],
            Condition::Compare(fact, ..) | Condition::Matches(fact, _) | Condition::Is(fact, _) => {
                vec![fact]
            }
        }
    }
}
