//! The document of Ansible's JSON callback, cut into each host's result as it streams in.
//!
//! The whole can be hundreds of megabytes, and one parser for it would keep to one core. So this
//! follows only the nesting, and serde_json reads each result.

use super::ansible;
use super::lines::{Printed, damaged};
use super::replies::{Ending, Replies, Reply};
use crate::values::{Error, Result, text::pasted_lines};
use std::io::BufRead;

/// Longer than any key that matters, with a host's name in escapes.
const LONGEST_KEY: usize = 2048;

#[derive(Default)]
struct Cutter {
    /// The objects that are open. Outside all of them there may be warnings, which are not JSON.
    depth: usize,
    is_in_string: bool,
    is_escaped: bool,
    /// The last string outside a result, as it is spelled. Before an object, that is its key.
    key: Vec<u8>,
    /// The depth inside an open object whose key is `hosts`.
    hosts_depth: Option<usize>,
    open: Option<(String, Printed)>,
}

impl Cutter {
    /// The length of the string's part that starts `bytes`, with its closing quote if that is there.
    fn pass_string(&mut self, bytes: &[u8]) -> usize {
        let mut at = usize::from(std::mem::take(&mut self.is_escaped));
        while let Some(&byte) = bytes.get(at) {
            at += if byte == b'\\' { 2 } else { 1 };
            // No string holds a line's end, so a lost quote costs one line and not all that follows.
            if byte == b'"' || byte == b'\n' {
                self.is_in_string = false;
                return at;
            }
        }
        self.is_escaped = at > bytes.len();
        bytes.len()
    }

    /// Reads up to the end of a result. Returns how many bytes that took, and the result.
    fn feed(&mut self, bytes: &[u8]) -> (usize, Option<(String, Printed)>) {
        let (mut at, mut kept_from, mut is_whole) = (0, 0, false);
        while let Some(rest) = bytes.get(at..).filter(|rest| !rest.is_empty() && !is_whole) {
            if self.is_in_string {
                let length = self.pass_string(rest);
                if self.open.is_none() && self.key.len() < LONGEST_KEY {
                    self.key.extend(rest.iter().take(length));
                }
                at += length;
                continue;
            }
            let Some(next) = memchr::memchr3(b'"', b'{', b'}', rest) else {
                at = bytes.len();
                break;
            };
            match rest.get(next) {
                Some(b'"') if self.depth > 0 => {
                    self.is_in_string = true;
                    self.key.clear();
                    self.key.push(b'"');
                }
                Some(b'{') => {
                    if self.hosts_depth == Some(self.depth) {
                        let spelled = || String::from_utf8_lossy(&self.key).replace('"', "");
                        let host = serde_json::from_slice(&self.key).unwrap_or_else(|_| spelled());
                        (self.open, kept_from) = (Some((host, Printed::default())), at + next);
                    } else if self.hosts_depth.is_none() && self.key == b"\"hosts\"" {
                        self.hosts_depth = Some(self.depth + 1);
                    }
                    self.depth += 1;
                }
                Some(b'}') => {
                    self.depth = self.depth.saturating_sub(1);
                    is_whole = self.hosts_depth == Some(self.depth);
                    self.hosts_depth = self.hosts_depth.filter(|&depth| depth <= self.depth);
                    self.key.clear();
                }
                _ => {}
            }
            at += next + 1;
        }
        if let Some((_, json)) = &mut self.open {
            json.push(bytes.get(kept_from..at).unwrap_or_default());
        }
        (at, self.open.take_if(|_| is_whole))
    }
}

fn decode((host, json): (String, Printed)) -> Reply {
    match json.into_reply(vec![host.clone()]) {
        Reply { text, ending: Ending::Untold, .. }
            if text.starts_with("{\n>") || text.starts_with("{\r\n>") =>
        {
            ansible::result(host, String::from_iter(pasted_lines(&text)).as_bytes(), None)
        }
        Reply { text, ending: Ending::Untold, .. } => ansible::result(host, text.as_bytes(), None),
        past_limit => past_limit,
    }
}

pub fn read<T: Send>(mut reader: impl BufRead + Send, replies: &Replies<T>) -> Result<()> {
    let (mut cutter, mut outcome) = (Cutter::default(), Ok(()));
    let results = std::iter::from_fn(|| {
        loop {
            let bytes = reader.fill_buf().map_err(|error| outcome = Err(damaged(error))).ok()?;
            let (length, result) = cutter.feed(Some(bytes).filter(|bytes| !bytes.is_empty())?);
            reader.consume(length);
            if result.is_some() {
                return result;
            }
        }
    });
    replies.take(results, decode)?;
    match cutter.depth {
        0 => outcome,
        _ => Err(Error::CutShort("Ansible's JSON is cut short, so hosts may be lost".to_owned())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use serde_json::json;

    proptest! {
        #![proptest_config(crate::values::seeded())]
        #[test]
        fn cuts_where_a_json_parser_would_however_the_bytes_arrive(
            hosts in prop::collection::btree_map("[a-z\"{}\\\\é]{1,6}|hosts", "[a{}\"\\\\\n:]{0,30}", 0..6),
            chunk in 1..40usize,
        ) {
            let results = hosts.iter().map(|(host, text)| (host.clone(), json!({"hosts": {"x": {}}, "stdout": text})));
            let results = serde_json::Map::from_iter(results);
            let document = json!({"plays": [{"tasks": [{"hosts": results, "task": {}}]}], "stats": {}});
            let text = format!("[WARNING]: a \" and a }}\n{document:#}");
            let (mut cutter, mut found) = (Cutter::default(), Vec::new());
            for mut bytes in text.as_bytes().chunks(chunk) {
                while !bytes.is_empty() {
                    let (length, result) = cutter.feed(bytes);
                    found.extend(result.map(decode).map(|reply| (reply.hosts[0].clone(), reply.text)));
                    bytes = &bytes[length..];
                }
            }
            prop_assert_eq!(found, Vec::from_iter(hosts.into_iter().map(|(host, text)| (host, text + "\n"))));
            prop_assert_eq!(cutter.depth, 0);
        }
    }
}
