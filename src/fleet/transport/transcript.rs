//! Tells which tool printed a stream, and reads its hosts.

use super::complaints::Complaints;
use super::labelled::Sorter;
use super::lines::Lines;
use super::replies::Replies;
use super::{ansible, archived, callback, folded, prefixed};
use crate::fleet::{Digest, Gathered, Missing};
use crate::input;
use crate::input::framing::{Framing, split_hosts};
use crate::snapshot::HEADER_MARK;
use crate::sources::{self, Wanted};
use crate::values::{Result, limits, text};
use std::io::{self, Read};

const START_BYTES: usize = 64 << 10;
/// Room for a warning from each of the most hosts, before the first of them prints anything.
const LONG_START_BYTES: usize = 16 << 20;
/// Room for the output of a first host whose heading was cut off.
const LONGEST_HEADLESS_BYTES: u64 = 8 << 20;

/// Reads on while the start holds nothing but complaints, or may be a host's without its heading.
fn recognise(start: &mut Vec<u8>, rest: &mut impl Read, place: Place) -> Result<Option<Framing>> {
    if start.starts_with(HEADER_MARK.as_bytes()) || input::is_tar(start) {
        return Ok(None);
    }
    loop {
        let text = text::decode(start);
        if let Some(framing) = Framing::of(&text, sources::starts_output) {
            return Ok(Some(framing));
        }
        let of_failures = Framing::of_failures(&text);
        let is_labelled = text::pasted_lines(&text).take(3).all(|line| split_hosts(line).is_some());
        let more = (start.len() * 3).min(LONG_START_BYTES.saturating_sub(start.len()));
        if !is_labelled && of_failures.is_none() && place == Place::Alone {
            rest.take(LONGEST_HEADLESS_BYTES).read_to_end(start)?;
            return Ok(Framing::of_headings(&text::decode(start)));
        } else if !(is_labelled || of_failures.is_some())
            || rest.take(more as u64).read_to_end(start)? == 0
        {
            return Ok(of_failures);
        }
    }
}

fn read_framed<T: Send>(
    framing: Framing,
    name: &str,
    start: &str,
    reader: impl Read + Send,
    digest: Digest<T>,
) -> Result<Gathered<T>> {
    let replies = Replies::new(digest);
    let none = |()| Complaints::default();
    let mut lines = Lines::new(io::BufReader::with_capacity(1 << 16, reader), start);
    let (complaints, interruption) = match framing {
        Framing::Labels => {
            let mut sorter = Sorter::default();
            (sorter.sort(&mut lines, &replies).map(|()| sorter.complaints), lines.interruption)
        }
        Framing::Ranks => (prefixed::read_ranks(&mut lines, &replies), lines.interruption),
        Framing::Pods => (prefixed::read_pods(&mut lines, &replies), lines.interruption),
        Framing::Folded => (folded::read(&mut lines, &replies), lines.interruption),
        Framing::AnsibleAdHoc => (ansible::read_ad_hoc(&mut lines, &replies), lines.interruption),
        Framing::AnsibleCallback => (callback::read(lines.into_reader(), &replies).map(none), None),
        Framing::AnsibleResult => match limits::TEXT.read_all(lines.into_reader()) {
            Ok(json) => {
                let reply = ansible::saved_result(name.to_owned(), &text::decode(&json));
                (replies.add(0, reply).map(none), None)
            }
            Err(error) => return Ok(vec![Err(Missing::unreadable(name, &error))]),
        },
    };
    let mut complaints = complaints?;
    interruption.inspect(|(tool, words)| complaints.add_interruption(tool, words));
    replies.finish(&complaints, None)
}

/// Whether an archive may be one of many hosts. In a folder of hosts, each is one host's.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Alone,
    AmongHosts,
}

/// Any input, compressed or not. `name` is its host's, unless it turns out to name its own.
pub fn read<T: Send>(
    name: &str,
    place: Place,
    reader: input::Stream,
    wanted: &Wanted,
    digest: Digest<T>,
) -> Result<Gathered<T>> {
    let opened = input::unpacked(reader).map(input::decoded).and_then(|mut rest| {
        let mut start = Vec::with_capacity(START_BYTES / 4);
        rest.by_ref().take(START_BYTES as u64).read_to_end(&mut start)?;
        Ok((recognise(&mut start, &mut rest, place)?, start, rest))
    });
    let snapshot = match opened {
        Ok((Some(framing), start, rest)) => {
            let whole = io::Cursor::new(&start).chain(rest);
            return read_framed(framing, name, &text::decode(&start), whole, digest);
        }
        Ok((None, start, rest)) if place == Place::Alone && archived::holds_hosts(&start) => {
            let read_file = |host: &str, bytes: &[u8]| {
                read(host, Place::AmongHosts, Box::new(bytes), wanted, digest)
            };
            return archived::read(io::Cursor::new(start).chain(rest), &read_file);
        }
        Ok((None, start, rest)) => sources::read_stream(io::Cursor::new(start).chain(rest), wanted),
        Err(error) => Err(error),
    };
    let digested = snapshot.and_then(|snapshot| digest(name, &snapshot));
    Ok(vec![digested.map_err(|error| Missing::unreadable(name, &error))])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::snapshot::{self, Snapshot};
    use proptest::prelude::*;
    use serde_json::json;

    fn read_bytes(bytes: &[u8]) -> Result<Gathered<(String, Snapshot)>> {
        let digest = |host: &str, snapshot: &Snapshot| Ok((host.to_owned(), snapshot.clone()));
        read("file", Place::Alone, Box::new(bytes), &Wanted::default(), &digest)
    }

    fn snapshot_of(host: &str, value: &str) -> Snapshot {
        let mut snapshot = Snapshot::default();
        snapshot.section_mut("system").set_text("hostname", host);
        snapshot.section_mut("system").set_text("cmdline", value);
        snapshot
    }

    /// One host's part of each format that is made of lines.
    fn framed(number: usize, host: &str, text: &str) -> [Vec<u8>; 8] {
        let prefixed = |prefix: String| text.lines().map(|l| format!("{prefix}{l}\n")).collect();
        let pieces = text.split_inclusive('\n').flat_map(|line| line.as_bytes().chunks(1024));
        let ranked = pieces.flat_map(|piece| {
            let end: &[u8] = if piece.ends_with(b"\n") { b"" } else { b"\n" };
            [format!("{number:2}: ").as_bytes(), piece, end].concat()
        });
        let result = json!({"changed": true, "rc": 0, "stdout": text.trim_end()});
        [
            String::into_bytes(prefixed(format!("{host}: "))),
            ranked.collect(),
            String::into_bytes(prefixed(format!("[pod/audit-{number}/main] "))),
            format!("{0}\n{host}\n{0}\n{text}", "-".repeat(16)).into(),
            format!("{host} | CHANGED | rc=0 >>\n{text}").into(),
            format!(
                "{host} | CHANGED | rc=0 | (stdout) {}\n",
                text.trim_end().replace('\n', "\\n")
            )
            .into(),
            format!("{host} | SUCCESS => {result:#}\n").into(),
            format!("{}\n", json!({"_event": "v2_runner_on_ok", "hosts": {host: result}})).into(),
        ]
    }

    fn outputs(values: &[String]) -> Vec<Vec<u8>> {
        let hosts = values.iter().enumerate().map(|(number, value)| {
            let host = format!("n{number}");
            framed(number, &host, &snapshot::write(&snapshot_of(&host, value)))
        });
        let hosts: Vec<_> = hosts.collect();
        (0..8).map(|format| hosts.iter().flat_map(|own| own[format].clone()).collect()).collect()
    }

    const VALUE: &str = "(\\PC|\n|n1: |\\{\"end\":1\\}|-{16}| \\| CHANGED|é{400,700}){0,8}";

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, ..crate::values::seeded() })]
        #[test]
        fn every_format_gives_back_each_snapshot(values in prop::collection::vec(VALUE, 1..5)) {
            for output in outputs(&values) {
                let gathered = read_bytes(&output).unwrap();
                prop_assert_eq!(gathered.len(), values.len());
                for (number, value) in values.iter().enumerate() {
                    let host = format!("n{number}");
                    let expected = Ok((host.clone(), snapshot_of(&host, value)));
                    prop_assert!(gathered.contains(&expected), "{}", text::decode(&output));
                }
            }
        }

        #[test]
        fn a_cut_output_gives_no_snapshot_that_was_not_in_it(
            values in prop::collection::vec(VALUE, 2..4),
            cut: prop::sample::Index,
            noise in prop::collection::vec(any::<u8>(), 0..20),
        ) {
            for output in outputs(&values) {
                let output = [&output[..cut.index(output.len())], b"\n", &noise].concat();
                for (host, snapshot) in read_bytes(&output).into_iter().flatten().flatten() {
                    prop_assert!(values.iter().any(|value| snapshot == snapshot_of(&host, value)));
                }
            }
        }
    }
}
