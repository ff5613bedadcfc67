//! The stored form: JSON Lines, with a header and an end record that counts the lines between.

use super::{Entry, PCI, Snapshot, migrate};
use crate::pci::ConfigSpace;
use crate::values::text::{ended_lines, hex, pasted_lines, printable_json};
use crate::values::{Error, Result, limits};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

const VERSION: u64 = 3;
pub const HEADER_MARK: &str = "{\"hcaaudit_snapshot\":";
const HEADER_KEY: &str = "\"hcaaudit_snapshot\":";
const END_MARK: &str = "{\"end\":";
/// JSON may spell one character in six bytes, and a line must stay under 32 KiB for pdsh.
const CHARS_PER_LINE: usize = 4000;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Line<'a> {
    #[serde(rename = "in", borrow)]
    section: Cow<'a, str>,
    #[serde(borrow)]
    key: Cow<'a, str>,
    /// Lines with the same key continue one text.
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    at: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hex: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    absent: bool,
}

fn lines_of<'a>(section: &'a str, key: &'a str, entry: &Entry) -> Vec<Line<'a>> {
    let line = || Line { section: section.into(), key: key.into(), ..Line::default() };
    match entry {
        Entry::Absent => vec![Line { absent: true, ..line() }],
        Entry::Error(error) => vec![Line { error: Some(error.clone()), ..line() }],
        Entry::Text(text) if text.len() <= CHARS_PER_LINE => {
            vec![Line { text: Some(text.clone()), ..line() }]
        }
        Entry::Text(text) => {
            let chars: Vec<char> = text.chars().collect();
            let pieces = chars.chunks(CHARS_PER_LINE).map(String::from_iter);
            pieces.map(|piece| Line { text: Some(piece), ..line() }).collect()
        }
        Entry::Config(config) => {
            let spell = |bytes: Vec<u8>| bytes.iter().map(|byte| format!("{byte:02x}")).collect();
            let ranges = config.ranges().into_iter();
            ranges
                .map(|(at, bytes)| Line { at: Some(at), hex: Some(spell(bytes)), ..line() })
                .collect()
        }
    }
}

pub fn write(snapshot: &Snapshot) -> String {
    let tool = env!("CARGO_PKG_VERSION");
    let mut out = format!("{HEADER_MARK}{VERSION},\"written_by\":\"{tool}\"}}\n");
    let mut count = 0;
    for (name, section) in &snapshot.sections {
        for line in section.0.iter().flat_map(|(key, entry)| lines_of(name, key, entry)) {
            out += &serde_json::to_string(&line).unwrap_or_default();
            out.push('\n');
            count += 1;
        }
    }
    out += &format!("{END_MARK}{count}}}\n");
    // pdsh cuts a line at this word and takes the rest for an exit status.
    printable_json(out.replace("XXRETCODE:", "XXRETCODE\\u003a"))
}

fn number_after(line: &str, mark: &str) -> Option<u64> {
    line.split_once(mark)?.1.split_once([',', '}'])?.0.trim().parse().ok()
}

/// The number of entries that an end record announces; `None` for any other line.
pub fn announced_entries(line: &str) -> Option<u64> {
    line.starts_with(END_MARK).then(|| number_after(line, END_MARK))?
}

fn cut_short(detail: &str) -> Error {
    Error::CutShort(format!("the snapshot is cut short{detail}"))
}

impl Snapshot {
    /// Whether a text holds a snapshot's header, however its JSON is laid out.
    pub fn is_in(text: &str) -> bool {
        text.contains(HEADER_KEY)
    }
}

/// The records of a snapshot that jq or an editor has indented, each on one line again, and the
/// text before and after them.
fn compacted(text: &str) -> Option<(String, [&str; 2])> {
    let (before, rest) = text.split_at(text.get(..text.find(HEADER_KEY)?)?.rfind('{')?);
    let (mut lines, mut end) = (String::new(), 0);
    let mut records = serde_json::Deserializer::from_str(rest).into_iter();
    while let Some(Ok(serde_json::Value::Object(mut record))) = records.next() {
        // The header's mark is its first key.
        record.sort_keys();
        lines += &format!("{}\n", serde_json::Value::Object(record));
        end = records.byte_offset();
    }
    Some((lines, [before, rest.get(end..)?]))
}

/// What a text holds beside its snapshot, such as a login banner or another command's output.
pub fn text_beside(text: &str) -> String {
    let Some((before, rest)) = text.split_once(HEADER_MARK) else {
        return compacted(text).map(|(_, around)| around.join("\n")).unwrap_or_default();
    };
    let (mut beside, mut lines) = (before.to_owned(), ended_lines(rest).skip(1));
    for line in lines.by_ref() {
        let own = line.trim_start_matches(|c: char| c == '>' || c.is_whitespace());
        if own.starts_with(END_MARK) {
            break;
        } else if !own.is_empty() && !own.starts_with('{') {
            beside.push_str(line);
        }
    }
    beside.extend(lines);
    beside
}

/// Whatever surrounds the snapshot is left to [`text_beside`].
pub fn parse(text: &str) -> Result<Snapshot> {
    match text.contains(HEADER_MARK) {
        true => parse_lines(text),
        false if text.trim_start().starts_with('[') && Snapshot::is_in(text) => Err(
            "the snapshot's records are in a JSON list; `jq -c '.[]'` puts one on each line again"
                .into(),
        ),
        false => parse_lines(&compacted(text).unwrap_or_default().0),
    }
}

fn parse_lines(text: &str) -> Result<Snapshot> {
    let mut lines = pasted_lines(text).skip_while(|line| !line.contains(HEADER_MARK));
    let version = lines.next().and_then(|header| number_after(header, HEADER_MARK));
    match version {
        Some(1..=VERSION) => {}
        Some(version) if version > VERSION => {
            return Err(format!(
                "the snapshot is from a newer release (format {version}; this one reads up to \
                 {VERSION}); upgrade hcaaudit"
            )
            .into());
        }
        _ => return Err(cut_short(": its header is missing or damaged")),
    }
    let mut snapshot = Snapshot::default();
    let mut count = 0;
    while let Some(line) = lines.next() {
        if let Some(announced) = announced_entries(line) {
            if announced != count {
                let counts = format!("it has {count} of its {announced} entries");
                return Err(cut_short(&format!(" or damaged: {counts}")));
            }
            if lines.any(|line| line.contains(HEADER_MARK)) {
                return Err(
                    "there are several snapshots here; `hcaaudit fleet` reads many hosts".into()
                );
            }
            limits::FUNCTIONS.check(snapshot.sections_under(PCI).count())?;
            if version == Some(1) {
                migrate::from_format_1(&mut snapshot);
            }
            if version <= Some(2) {
                migrate::from_format_2(&mut snapshot);
            }
            return Ok(snapshot);
        }
        // A line that does not parse is not counted, which the end record then shows.
        if serde_json::from_str(line).is_ok_and(|line| add(&mut snapshot, line).is_some()) {
            count += 1;
        }
    }
    Err(cut_short(": its end record is missing"))
}

fn add(snapshot: &mut Snapshot, line: Line) -> Option<()> {
    if line.section.is_empty() {
        return None;
    }
    let section = snapshot.section_mut(&line.section);
    let entry = match (section.0.remove(&*line.key), line.text, line.hex, line.error) {
        (Some(Entry::Text(start)), Some(more), ..) => Entry::Text(start + &more),
        (_, Some(text), ..) => Entry::Text(text),
        (earlier, _, Some(digits), _) => {
            let pairs = (0..digits.len()).step_by(2).map(|at| hex(digits.get(at..at + 2)?));
            let mut config = match earlier {
                Some(Entry::Config(config)) => config,
                _ => ConfigSpace::default(),
            };
            config.insert(line.at?, &pairs.collect::<Option<Vec<u8>>>()?);
            Entry::Config(config)
        }
        (.., Some(error)) => Entry::Error(error),
        _ => line.absent.then_some(Entry::Absent)?,
    };
    section.0.insert(line.key.into_owned(), entry);
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn sample(text: String, bytes: &[u8]) -> Snapshot {
        let mut snapshot = Snapshot::default();
        let mut config = ConfigSpace::default();
        config.insert(0x60, bytes);
        let section = snapshot.section_mut("pci/0000:02:00.0");
        section.set("config", Entry::Config(config));
        section.set("driver", Entry::Absent);
        section.set("numa_node", Entry::Error(text.chars().take(9).collect()));
        section.set_text("lspci", text);
        snapshot
    }

    #[test]
    fn survives_pdsh() {
        let snapshot = sample("XXRETCODE:3".to_owned() + &"\u{1}".repeat(100_000), &[1; 4000]);
        let text = write(&snapshot);
        assert!(text.lines().all(|line| line.len() < 32 * 1024 && !line.contains("XXRETCODE:")));
        assert_eq!(parse(&text).unwrap(), snapshot);
    }

    proptest! {
        #![proptest_config(crate::values::seeded())]
        #[test]
        fn reads_back_whole_or_not_at_all(
            text: String,
            bytes in prop::collection::vec(any::<u8>(), 4..64),
            lost in 0..6usize,
        ) {
            let snapshot = sample(text, &bytes);
            let written = write(&snapshot);
            prop_assert_eq!(parse(&written).unwrap(), snapshot);
            let indented = written.lines().map(|line| {
                let mut record: serde_json::Value = serde_json::from_str(line).unwrap();
                record.sort_all_objects();
                format!("{record:#}\n")
            });
            prop_assert_eq!(parse(&indented.collect::<String>()).unwrap(), parse(&written).unwrap());
            let mut lines: Vec<&str> = written.lines().collect();
            lines.remove(lost);
            prop_assert!(parse(&lines.join("\n")).is_err());
        }
    }
}
