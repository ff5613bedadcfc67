//! Parses a condition and checks its facts and types.

use super::condition::{Condition, Operand, Operator, Presence};
use super::fields::one_of;
use crate::facts::{FactRef, SITE_PREFIX, Scope, Type, catalogue};
use crate::file_facts::{self, FileFact};
use crate::values::{Value, limits, text::did_you_mean};
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
enum Token<'t> {
    Word(&'t str),
    Quoted(String),
    Operator(Operator),
    Mark(char),
}

#[derive(Debug)]
pub struct SyntaxError {
    pub message: String,
    /// How many words there are from the faulty one to the end of the condition.
    pub words_left: usize,
}

/// `rests` receives the text from each token onward, that of a faulty token included.
fn tokens<'t>(mut text: &'t str, rests: &mut Vec<&'t str>) -> Result<Vec<Token<'t>>, String> {
    let mut tokens = Vec::with_capacity(16);
    loop {
        text = text.trim_start();
        rests.push(text);
        let Some(first) = text.chars().next() else { return Ok(tokens) };
        let mut spellings = Operator::SPELLINGS.iter().filter(|_| !first.is_alphanumeric());
        let operator = spellings.find(|(spelling, _)| text.starts_with(spelling));
        let (token, length) = match (first, operator) {
            (_, Some((spelling, operator))) => (Token::Operator(*operator), spelling.len()),
            ('(' | ')' | '[' | ']' | ',', _) => (Token::Mark(first), 1),
            ('"', _) => {
                let mut stream = serde_json::Deserializer::from_str(text).into_iter::<String>();
                let quoted = stream
                    .next()
                    .and_then(Result::ok)
                    .ok_or("a \" is not closed, or holds a bad \\ escape")?;
                (Token::Quoted(quoted), stream.byte_offset())
            }
            ('\'', _) => {
                let quoted = text
                    .split('\'')
                    .nth(1)
                    .filter(|q| q.len() + 1 < text.len())
                    .ok_or("a ' is not closed")?;
                (Token::Quoted(quoted.to_owned()), quoted.len() + 2)
            }
            _ => {
                let is_word = |c: char| {
                    c.is_alphanumeric()
                        || matches!(c, '_' | '.' | ':' | '*' | '?' | '+' | '-' | '/')
                };
                let word = text.split(|c| !is_word(c)).next().unwrap_or_default();
                if word.is_empty() {
                    return Err(format!(
                        "unexpected {first}; conditions are joined with and, or and not"
                    ));
                }
                (Token::Word(word), word.len())
            }
        };
        tokens.push(token);
        text = text.get(length..).unwrap_or_default();
    }
}

/// The facts that a rule can name: those of its scope, and of its `log` if it has one.
#[derive(Clone, Copy)]
pub struct Sight<'a> {
    pub scope: Scope,
    pub groups: Option<&'a [String]>,
    pub declared: &'a [Arc<FileFact>],
}

impl From<Scope> for Sight<'_> {
    fn from(scope: Scope) -> Self {
        Sight { scope, groups: None, declared: &[] }
    }
}

/// A fact that a rule can see.
pub fn fact_in<'a>(sight: impl Into<Sight<'a>>, name: &str) -> Result<FactRef, String> {
    let Sight { scope, groups, declared } = sight.into();
    let group = name.strip_prefix("log.").zip(groups).filter(|_| FactRef::find(name).is_none());
    let fact = match group {
        Some((group, known)) if known.iter().any(|own| own == group) => {
            return Ok(FactRef::group(name));
        }
        Some((group, known)) => {
            let hint = did_you_mean(group, known);
            return Err(format!("{name} is unknown: no pattern has a group (?<{group}>...){hint}"));
        }
        None if name.starts_with(SITE_PREFIX) => {
            let found = declared.iter().find(|fact| fact.name == name);
            FactRef::from(found.ok_or_else(|| {
                let hint = did_you_mean(name, declared.iter().map(|fact| &fact.name));
                format!("unknown fact {name}, which no rule file declares under `facts`{hint}")
            })?)
        }
        None => FactRef::parse(name)?,
    };
    match fact.fact.scope() {
        Scope::Line if groups.is_some() => Ok(fact),
        Scope::Line => Err(format!("{name} needs a log pattern in its rule")),
        own if scope.sees(own) => Ok(fact),
        own => Err(format!(
            "{name} needs scope: {}, and this rule has scope: {}",
            own.name(),
            scope.name()
        )),
    }
}

struct Parser<'a> {
    tokens: std::iter::Peekable<std::vec::IntoIter<Token<'a>>>,
    sight: Sight<'a>,
    /// The error is about the next token, and not about the one just taken.
    blames_next: bool,
}

pub fn parse<'a>(text: &str, sight: impl Into<Sight<'a>>) -> Result<Condition, SyntaxError> {
    let located = |message: String, rest: Option<&&str>| SyntaxError {
        message,
        words_left: rest.map_or(0, |rest| rest.split_whitespace().count()),
    };
    let mut rests = Vec::with_capacity(16);
    let tokens = tokens(text, &mut rests).map_err(|message| located(message, rests.last()))?;
    let total = tokens.len();
    let mut parser =
        Parser { tokens: tokens.into_iter().peekable(), sight: sight.into(), blames_next: false };
    let condition = parser.any(0).and_then(|condition| match parser.tokens.peek() {
        None => Ok(condition),
        Some(_) => {
            Err(parser.expected("and, or, or the end of the condition (there is no arithmetic)"))
        }
    });
    let faulty = (total - parser.tokens.len()).saturating_sub(usize::from(!parser.blames_next));
    condition.map_err(|message| located(message, rests.get(faulty)))
}

fn joined(parts: Vec<Condition>, join: fn(Vec<Condition>) -> Condition) -> Condition {
    <[Condition; 1]>::try_from(parts).map_or_else(join, |[only]| only)
}

impl Parser<'_> {
    fn expected(&mut self, what: &str) -> String {
        self.blames_next = true;
        let found = match self.tokens.peek() {
            None => "the end".to_owned(),
            Some(Token::Word(text)) => (*text).to_owned(),
            Some(Token::Quoted(text)) => text.clone(),
            Some(Token::Mark(mark)) => mark.to_string(),
            Some(Token::Operator(_)) => "a comparison".to_owned(),
        };
        format!("expected {what}, and found {found}")
    }

    fn keyword(&mut self, keyword: &str) -> bool {
        let is_it = |token: &Token| matches!(token, Token::Word(word) if word.eq_ignore_ascii_case(keyword));
        self.tokens.next_if(is_it).is_some()
    }

    fn mark(&mut self, mark: char) -> bool {
        self.tokens.next_if_eq(&Token::Mark(mark)).is_some()
    }

    fn any(&mut self, depth: u64) -> Result<Condition, String> {
        let mut alternatives = Vec::new();
        while alternatives.is_empty() || self.keyword("or") {
            let mut parts = vec![self.term(depth)?];
            while self.keyword("and") {
                parts.push(self.term(depth)?);
            }
            alternatives.push(joined(parts, Condition::All));
        }
        Ok(joined(alternatives, Condition::Any))
    }

    fn term(&mut self, depth: u64) -> Result<Condition, String> {
        limits::CONDITION_DEPTH.check(depth).map_err(|error| error.to_string())?;
        if self.keyword("not") {
            return Ok(Condition::Not(Box::new(self.term(depth + 1)?)));
        }
        if self.mark('(') {
            let inner = self.any(depth + 1)?;
            return if self.mark(')') { Ok(inner) } else { Err(self.expected(")")) };
        }
        let Some(Token::Word(name)) = self.tokens.next_if(|token| matches!(token, Token::Word(_)))
        else {
            return Err(self.expected("a fact"));
        };
        let fact = fact_in(self.sight, name)?;
        if let Some(Token::Operator(operator)) =
            self.tokens.next_if(|t| matches!(t, Token::Operator(_)))
        {
            return self.comparison(fact, operator);
        }
        let has_is = self.keyword("is");
        let is_negated = self.keyword("not");
        let test = if has_is {
            let states = [
                ("known", Presence::Known),
                ("absent", Presence::Absent),
                ("unknown", Presence::Unknown),
            ];
            Condition::Is(fact, one_of(&states)(&self.text()?)?)
        } else if self.keyword("in") {
            let equals = |text: String| {
                Ok(Condition::Compare(
                    fact.clone(),
                    Operator::Equal,
                    Operand::Literal(fact.value(&text)?),
                ))
            };
            Condition::Any(self.list()?.into_iter().map(equals).collect::<Result<_, String>>()?)
        } else if self.keyword("matches") {
            if matches!(fact.fact.value_type, Type::Number(_) | Type::Bool | Type::Flag) {
                return Err(format!("{name} is not text, so it cannot be matched with a pattern"));
            }
            Condition::Any(
                self.list()?.into_iter().map(|p| Condition::Matches(fact.clone(), p)).collect(),
            )
        } else if matches!(fact.fact.value_type, Type::Bool | Type::Flag) && !is_negated {
            Condition::Compare(fact, Operator::Equal, Operand::Literal(Value::Bool(true)))
        } else {
            return Err(
                self.expected(&format!("==, !=, <, <=, >, >=, in, matches or is after {name}"))
            );
        };
        Ok(if is_negated { Condition::Not(Box::new(test)) } else { test })
    }

    fn comparison(&mut self, fact: FactRef, operator: Operator) -> Result<Condition, String> {
        let value_type = fact.fact.value_type;
        if operator.needs_order()
            && matches!(
                value_type,
                Type::Text | Type::Places | Type::List | Type::Bool | Type::Flag
            )
        {
            return Err(format!("{} has no order; compare it with ==, != or matches", fact.name));
        }
        // A bare word in a fact's namespace is a fact, misspelt or not.
        let names_fact = |word: &str| {
            let namespace = word.split_inclusive('.').next().filter(|start| start.ends_with('.'));
            namespace.filter(|start| start.starts_with(char::is_alphabetic)).is_some_and(|start| {
                ["param.", SITE_PREFIX].contains(&start)
                    || catalogue().any(|fact| {
                        fact.name.starts_with(start) || fact.name == start.trim_end_matches('.')
                    })
                    || file_facts::BUILT_IN.iter().any(|fact| fact.name == word)
            })
        };
        let is_fact = matches!(self.tokens.peek(), Some(Token::Word(word)) if names_fact(word));
        let text = self.text()?;
        if !is_fact {
            let literal = Operand::Literal(fact.value(&text)?);
            return Ok(Condition::Compare(fact, operator, literal));
        }
        let other = fact_in(self.sight, &text)?;
        let family = |value_type: Type| match value_type {
            Type::Number(_) | Type::Parameter => Type::Number(""),
            Type::Flag => Type::Bool,
            Type::Places => Type::Text,
            other => other,
        };
        if family(value_type) != family(other.fact.value_type) {
            return Err(format!("{} and {text} have different types", fact.name));
        }
        Ok(Condition::Compare(fact, operator, Operand::Fact(other)))
    }

    fn text(&mut self) -> Result<String, String> {
        match self.tokens.next_if(|token| matches!(token, Token::Word(_) | Token::Quoted(_))) {
            Some(Token::Word(text)) => Ok(text.to_owned()),
            Some(Token::Quoted(text)) => Ok(text),
            _ => Err(self.expected("a value")),
        }
    }

    /// `[a, b]`, or one value.
    fn list(&mut self) -> Result<Vec<String>, String> {
        let is_list = self.mark('[');
        let mut items = vec![self.text()?];
        while is_list && self.mark(',') {
            items.push(self.text()?);
        }
        if !is_list || self.mark(']') { Ok(items) } else { Err(self.expected(", or ]")) }
    }
}

/// Any text as one scalar. A JSON string is also a YAML string, and a string in a condition.
pub fn quote(text: &str) -> String {
    crate::values::text::printable_json(serde_json::Value::from(text).to_string())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::facts::FactSource;
    use crate::rules::condition::Truth::{self, Absent, Known, Unknown};
    use crate::values::Reading;
    use proptest::prelude::*;

    struct Card;

    impl FactSource for Card {
        fn read(&self, fact: &FactRef) -> Reading<Value> {
            match fact.name.as_str() {
                "pcie.max_payload" => Reading::Known(256u32.into()),
                "driver" => Reading::Known("hfi1".into()),
                "param.hfi1.pcie_caps" => Reading::Known("81".into()),
                "pcix.read_bytes" => Reading::Absent,
                _ => Reading::NOT_RECORDED,
            }
        }
    }

    fn truth(text: &str) -> Truth {
        parse(text, Scope::Function).unwrap().truth(&Card)
    }

    #[test]
    fn unknown_decides_nothing_unless_the_rest_does() {
        assert_eq!(truth("pcie.link_width < 8 and pcie.max_payload == 128"), Known(false));
        assert_eq!(truth("pcie.link_width < 8 or pcie.max_payload in [128, 256]"), Known(true));
        assert!(matches!(truth("not (pcie.link_width < 8 and driver matches 'hfi*')"), Unknown(_)));
        assert!(matches!(truth("hca.board_id is absent"), Unknown(_)));
    }

    #[test]
    fn absent_is_not_turned_into_true_by_not() {
        assert_eq!(truth("not pcix.read_bytes >= 1024"), Absent);
        assert_eq!(truth("pcix.read_bytes != 1024 and pcie.link_width < 8"), Absent);
    }

    #[test]
    fn parameters_compare_as_numbers() {
        assert_eq!(truth("param.hfi1.pcie_caps == 0x51"), Known(true));
    }

    proptest! {
        #![proptest_config(crate::values::seeded())]
        #[test]
        fn and_binds_tighter_than_or(terms in prop::collection::vec(any::<(bool, bool, bool)>(), 1..8)) {
            let (mut text, mut groups) = (String::new(), vec![true]);
            for (index, &(holds, negated, starts_group)) in terms.iter().enumerate() {
                if index > 0 {
                    text += if starts_group { " or " } else { " and " };
                    groups.extend(starts_group.then_some(true));
                }
                text += if negated { "not " } else { "" };
                text += if holds { "pcie.max_payload >= 256" } else { "(driver != \"hfi1\")" };
                *groups.last_mut().unwrap() &= holds != negated;
            }
            prop_assert_eq!(truth(&text), Known(groups.contains(&true)));
        }

        #[test]
        fn any_text_can_be_quoted(text: String) {
            let quoted = crate::rules::quote(&text);
            prop_assert_eq!(tokens(&quoted, &mut Vec::new()), Ok(vec![Token::Quoted(text)]));
        }
    }
}
