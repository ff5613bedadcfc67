//! YAML nodes in a form that loads in a fraction of the time. The build script packs the built-in
//! rules with this, so it imports only the nodes.
//!
//! A node is `LINE KIND SIZE `, followed by a text of that many bytes or by that many nodes.

use super::yaml::{Content, Node};

#[allow(dead_code, reason = "only the build script packs")]
pub fn pack(node: &Node) -> String {
    let of_all = |items: &[Node]| String::from_iter(items.iter().map(pack));
    let (kind, size, rest) = match &node.content {
        Content::Text(text) => ("t", text.len(), text.clone()),
        Content::List(items) => ("l", items.len(), of_all(items)),
        Content::Map(items) => ("m", items.len(), of_all(items)),
    };
    format!("{} {kind} {size} {rest}", node.line)
}

fn take_word<'t>(packed: &mut &'t str) -> Option<&'t str> {
    let (word, rest) = packed.split_at_checked(packed.bytes().position(|byte| byte == b' ')?)?;
    *packed = rest.get(1..)?;
    Some(word)
}

/// Takes one node off the start.
pub fn unpack(packed: &mut &str) -> Option<Node> {
    let (line, kind, size) = (take_word(packed)?, take_word(packed)?, take_word(packed)?);
    let size = size.parse().ok()?;
    let content = if kind == "t" {
        let text;
        (text, *packed) = packed.split_at_checked(size)?;
        Content::Text(text.to_owned())
    } else {
        let mut items = Vec::with_capacity(size);
        for _ in 0..size {
            items.push(unpack(packed)?);
        }
        if kind == "l" { Content::List(items) } else { Content::Map(items) }
    };
    Some(Node::new(line.parse().ok()?, content))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_document_comes_back_whole() {
        let documents =
            crate::rules::yaml::parse("a b: [é 1, '', {c: []}]\nd: \"2 t 1\\0\"").unwrap();
        let packed = pack(&documents[0]);
        assert_eq!(
            packed,
            "1 m 4 1 t 3 a b1 l 3 1 t 4 é 11 t 0 1 m 2 1 t 1 c1 l 0 2 t 1 d2 t 6 2 t 1\0"
        );
        assert_eq!(pack(&unpack(&mut &*packed).unwrap()), packed);
    }
}
