//! Reads YAML nodes as the fields that a rule file has, gathering every error with its line.

use super::yaml::{Content, Node};
use crate::file_facts::FileFact;
use crate::values::{Order, text::did_you_mean};
use std::{borrow::Cow, cell::RefCell, sync::Arc};

pub struct Problems<'a> {
    pub file: &'a str,
    pub is_built_in: bool,
    /// The site's own facts, which the file's rules may name.
    pub declared: &'a [Arc<FileFact>],
    found: RefCell<Vec<(usize, String)>>,
}

pub struct Fields<'a> {
    pub problems: &'a Problems<'a>,
    pub line: usize,
    pairs: Vec<(&'a str, &'a Node)>,
}

/// `key:` with nothing after it.
fn is_empty(node: &Node) -> bool {
    matches!(&node.content, Content::Text(text) if matches!(text.trim(), "" | "~"))
}

impl<'a> Problems<'a> {
    pub fn new(file: &'a str) -> Problems<'a> {
        Problems { file, is_built_in: false, declared: &[], found: RefCell::default() }
    }

    pub fn built_in(file: &'a str) -> Problems<'a> {
        Problems { is_built_in: true, ..Problems::new(file) }
    }

    pub fn of_site(file: &'a str, declared: &'a [Arc<FileFact>]) -> Problems<'a> {
        Problems { declared, ..Problems::new(file) }
    }

    pub fn add<T>(&self, line: usize, message: impl Into<String>) -> Option<T> {
        self.found.borrow_mut().push((line, message.into()));
        None
    }

    pub fn check<T>(&self, line: usize, result: Result<T, String>) -> Option<T> {
        result.map_or_else(|message| self.add(line, message), Some)
    }

    pub fn into_messages(self) -> Vec<String> {
        let mut found = self.found.into_inner();
        found.order_by_key(|(line, _)| *line);
        found
            .into_iter()
            .map(|(line, message)| format!("{}:{line}: {message}", self.file))
            .collect()
    }

    pub fn parse<T>(
        &self,
        node: &Node,
        parse: impl FnOnce(&str) -> Result<T, String>,
    ) -> Option<T> {
        match &node.content {
            Content::Text(text) => self.check(node.line, parse(text.trim())),
            _ => self.add(
                node.line,
                "expected one value; put quotes around text that starts with { or [",
            ),
        }
    }

    /// A mapping with any keys.
    pub fn mapping(&'a self, node: &'a Node) -> Fields<'a> {
        let mut fields = Fields { problems: self, line: node.line, pairs: Vec::new() };
        let items = match &node.content {
            Content::Map(items) => &items[..],
            _ if is_empty(node) => &[],
            _ => self.add(node.line, "expected `key: value` lines").unwrap_or_default(),
        };
        let mut seen = std::collections::BTreeSet::new();
        let lowered = |name: &'a str| match name.contains(char::is_uppercase) {
            true => Cow::Owned(name.to_lowercase()),
            false => Cow::Borrowed(name),
        };
        for [key, value] in items.as_chunks().0 {
            match &key.content {
                Content::Text(name) if seen.insert(lowered(name)) => {
                    fields.pairs.push((name, value))
                }
                Content::Text(name) => {
                    self.add(key.line, format!("{name} is given twice")).unwrap_or(())
                }
                _ => self.add(key.line, "a key must be plain text").unwrap_or(()),
            }
        }
        fields
    }

    /// A mapping with only the `allowed` keys.
    pub fn fields(&'a self, node: &'a Node, allowed: &[&str]) -> Fields<'a> {
        if let Content::Map(items) = &node.content {
            for (key, shown) in items.iter().step_by(2).zip(0..) {
                if let Content::Text(name) = &key.content
                    && !allowed.iter().any(|known| known.eq_ignore_ascii_case(name))
                    && shown < 100
                {
                    let hint = Some(did_you_mean(name, allowed)).filter(|hint| !hint.is_empty());
                    let hint = hint.unwrap_or_else(|| format!("; expected {}", allowed.join(", ")));
                    self.add::<()>(key.line, format!("unknown key {name}{hint}"));
                }
            }
        }
        self.mapping(node)
    }
}

impl<'a> Fields<'a> {
    pub fn pairs(&self) -> impl Iterator<Item = (&'a str, &'a Node)> {
        self.pairs.iter().copied()
    }

    pub fn node(&self, key: &str) -> Option<&'a Node> {
        let found = self.pairs().find(|(name, _)| name.eq_ignore_ascii_case(key));
        found.map(|(_, node)| node).filter(|node| !is_empty(node))
    }

    pub fn optional<T>(
        &self,
        key: &str,
        parse: impl FnOnce(&str) -> Result<T, String>,
    ) -> Option<T> {
        self.problems.parse(self.node(key)?, parse)
    }

    pub fn required<T>(
        &self,
        key: &str,
        parse: impl FnOnce(&str) -> Result<T, String>,
    ) -> Option<T> {
        match self.node(key) {
            Some(node) => self.problems.parse(node, parse),
            None => self.problems.add(self.line, format!("{key} is missing")),
        }
    }

    /// One value or a list of them.
    pub fn items(&self, key: &str) -> &'a [Node] {
        match self.node(key) {
            Some(Node { content: Content::List(items), .. }) => items,
            Some(node) => std::slice::from_ref(node),
            None => &[],
        }
    }

    pub fn each<T>(&self, key: &str, parse: impl Fn(&str) -> Result<T, String>) -> Vec<T> {
        self.items(key).iter().filter_map(|node| self.problems.parse(node, &parse)).collect()
    }
}

pub fn text(text: &str) -> Result<String, String> {
    Ok(text.to_owned())
}

pub fn whole_number(text: &str) -> Result<u32, String> {
    text.parse().map_err(|_| format!("{text} is not a whole number"))
}

pub fn one_of<T: Copy>(choices: &[(&str, T)]) -> impl Fn(&str) -> Result<T, String> {
    move |text| {
        let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
        found.map(|(_, choice)| *choice).ok_or_else(|| {
            let names: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
            format!("{text} is not one of {}{}", names.join(", "), did_you_mean(text, &names))
        })
    }
}
