//! Parses the built-in rule files for `src/rules/built_in.rs`.

use crate::Result;
use crate::packed::pack;
use crate::scope::Scope;
use crate::signatures::Signatures;
use crate::yaml::{self, Content, Node};
use std::fs;
use std::path::{Path, PathBuf};

/// An audit needs these only for a rule that fires.
const WORDING_KEYS: [&str; 17] = [
    "note_if",
    "warning_if",
    "bios",
    "summary",
    "message",
    "why",
    "cost",
    "fix",
    "grade",
    "set",
    "modprobe",
    "variants",
    "explains",
    "sources",
    "tests",
    "asks",
    "advice_from",
];
/// Of a signature with `also_if`, it needs only these until that holds or a line matches.
const SIGNATURE_KEYS: [&str; 9] = [
    "id",
    "scope",
    "severity",
    "edition",
    "log",
    "also_if",
    "drain",
    "drain_unless",
    "drain_edition",
];

pub fn text(node: &Node) -> &str {
    if let Content::Text(text) = &node.content { text } else { "" }
}

pub fn pairs(node: &Node) -> &[[Node; 2]] {
    if let Content::Map(items) = &node.content { items.as_chunks().0 } else { &[] }
}

pub fn field<'n>(node: &'n Node, name: &str) -> Option<&'n Node> {
    pairs(node).iter().find(|[key, _]| text(key) == name).map(|[_, value]| value)
}

/// The rule without what only its finding needs.
fn conditions(rule: &Node) -> Node {
    let is_needed = |key: &str| match field(rule, "log") {
        Some(_) if key == "not_for" => {
            field(rule, key).is_some_and(|own| !text(own).contains("log."))
        }
        Some(_) => SIGNATURE_KEYS.contains(&key),
        None => !WORDING_KEYS.contains(&key),
    };
    let mut kept: Vec<[Node; 2]> =
        pairs(rule).iter().filter(|[key, _]| is_needed(text(key))).cloned().collect();
    // The patterns are built in already, and would only be checked again.
    for [_, patterns] in kept.iter_mut().filter(|[key, _]| text(key) == "log") {
        patterns.content = Content::Text("built in".to_owned());
    }
    Node::new(rule.line, Content::Map(kept.concat()))
}

fn entry(file: &str, rule: &Node) -> Result<String> {
    let [id, scope] = ["id", "scope"].map(|key| field(rule, key).map_or("", text));
    let (_, scope) = Scope::NAMES.iter().find(|(name, _)| *name == scope).ok_or("unknown scope")?;
    let needs_no_line = field(rule, "log").is_none() || field(rule, "also_if").is_some();
    let whole = pack(rule);
    let conditions = (needs_no_line && scope.is_audited()).then(|| pack(&conditions(rule)));
    Ok(format!(
        "BuiltIn {{ id: {id:?}, file: {file:?}, scope: Scope::{scope:?}, needs_no_line: {needs_no_line}, whole: {whole:?}, conditions: {conditions:?} }},\n"
    ))
}

fn yaml_files(folder: &str) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        paths.push(entry?.path());
    }
    paths.retain(|path| {
        let name = path.file_name().and_then(|name| name.to_str());
        name.is_some_and(|name| name.ends_with(".yaml") && !name.starts_with('.'))
    });
    paths.sort();
    Ok(paths)
}

/// Every YAML file in these folders is built in. They apply in the order of their names.
pub fn parse(out: &Path) -> Result<()> {
    let (mut source, mut signatures) = (String::from("&[\n"), Signatures::default());
    let (mut facts, mut ids) = (String::from("&[\n"), Vec::new());
    let mut tables = crate::tables::Tables::default();
    for path in [yaml_files("rules")?, yaml_files("rules/logs")?].concat() {
        let name = path.display().to_string().replace('\\', "/");
        let documents = yaml::parse(&fs::read_to_string(&path)?)
            .map_err(|(line, message)| format!("{}:{line}: {message}", path.display()))?;
        for [key, value] in documents.iter().flat_map(pairs) {
            let rules = match (text(key), &value.content) {
                ("rules", Content::List(rules)) => rules,
                ("facts", Content::List(entries)) => {
                    for node in entries {
                        let located = |error| format!("{name}:{}: {error}", node.line);
                        facts += &crate::file_facts::entry(node).map_err(located)?;
                    }
                    continue;
                }
                (table, _) if tables.add(table, value) => continue,
                _ => return Err(format!("{name}:{}: expected facts or rules", key.line).into()),
            };
            for rule in rules {
                let located = |error| format!("{name}:{}: {error}", rule.line);
                source += &entry(&name, rule).map_err(located)?;
                ids.push((field(rule, "id").map_or("", text).to_owned(), ids.len()));
                signatures.add(rule).map_err(located)?;
            }
        }
    }
    ids.sort();
    let by_id = Vec::from_iter(ids.iter().map(|(_, number)| number));
    fs::write(out.join("rules_by_id.rs"), format!("&{by_id:?}"))?;
    signatures.write(out)?;
    tables.write(out)?;
    fs::write(out.join("file_facts.rs"), facts + "]")?;
    Ok(fs::write(out.join("rules.rs"), source + "]")?)
}
