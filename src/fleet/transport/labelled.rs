//! Sorts the interleaved `host: line` output of pdsh or clush back into each host's text.

use super::complaints::{Complaints, is_from_transport, is_program_speaking};
use super::lines::{Lines, past_limit};
use super::replies::{Ending, Replies, Reply};
use super::run_together::{RunTogether, Stream, Streams};
use crate::input::framing::split_hosts;
use crate::snapshot::HEADER_MARK;
use crate::sources::starts_output;
use crate::values::hostlist::{self, is_host_name};
use crate::values::{Result, limits};
use std::collections::{HashSet, VecDeque};

/// Dozens of hosts may flood a live run at once, and their output has no end.
const MOST_LIVE_BYTES: u64 = 16 << 20;
const LONGEST_NAME: usize = 255;
/// A short line with a long list of hosts must not fill the memory.
const MOST_UNFOLDED_BYTES: usize = 1 << 30;
const LINE_OVERHEAD: usize = 128;

#[derive(Default)]
pub struct Sorter<'a> {
    /// In a live run, no other label is a host's.
    asked: Option<HashSet<&'a str>>,
    streams: Streams,
    finished: HashSet<String>,
    /// What the finished hosts have printed after their snapshots.
    later: Streams,
    has_later_evidence: bool,
    /// The hosts that have printed something other than text.
    garbled: HashSet<String>,
    run_together: RunTogether,
    pub complaints: Complaints,
    position: u64,
    unfolded_bytes: usize,
    ready: VecDeque<Reply>,
}

fn reply(host: &str, text: String, ending: Ending) -> Reply {
    Reply { hosts: vec![host.to_owned()], text, ending }
}

impl<'a> Sorter<'a> {
    pub fn of_only(asked: &'a [String]) -> Sorter<'a> {
        Sorter { asked: Some(asked.iter().map(String::as_str).collect()), ..Sorter::default() }
    }

    fn most_bytes(&self) -> u64 {
        if self.asked.is_some() { MOST_LIVE_BYTES } else { limits::TEXT.most }
    }

    fn is_known(&self, label: &str) -> bool {
        match &self.asked {
            Some(asked) => asked.contains(label),
            None => self.streams.contains_key(label) || self.finished.contains(label),
        }
    }

    fn is_label(&self, label: &str) -> bool {
        self.is_known(label)
            || (self.asked.is_none() && is_host_name(label) && !is_program_speaking(label))
    }

    /// `clush -bL` prints a line once for all the hosts that have it in the same place.
    fn add_for_each(&mut self, list: &str, line: &str) {
        for host in hostlist::expand_labels(list).unwrap_or_default() {
            self.unfolded_bytes += line.len() + LINE_OVERHEAD;
            if self.is_label(&host) && self.check_size().is_ok() {
                self.add_own(&host, line);
            }
        }
    }

    /// pdsh drops the end of a line that holds a zero byte, so the next line follows on it.
    fn split_at_next_label<'l>(&self, text: &'l str) -> Option<(&'l str, &'l str)> {
        let start = text.match_indices(": ").find_map(|(end, _)| {
            let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"._-".contains(byte);
            let name = text.get(..end)?.bytes().rev().take(LONGEST_NAME).take_while(is_in_name);
            (end - name.count()..end)
                .find(|&at| text.get(at..end).is_some_and(|n| self.is_known(n)))
        })?;
        text.split_at_checked(start)
    }

    fn add_line(&mut self, line: &str) {
        let mut next = Some(line);
        while let Some(line) = next.take() {
            self.position += 1;
            let Some((host, mut own)) = split_hosts(line)
                .filter(|(label, _)| !is_from_transport(line) && self.is_label(label))
            else {
                match split_hosts(line) {
                    _ if self.asked.is_some() => {}
                    Some((list, own)) if list.contains(['[', ',']) => {
                        return self.add_for_each(list, own);
                    }
                    _ => self.complaints.add(line),
                }
                self.run_together.split_off(self.position, "", line);
                return;
            };
            if own.contains(|c: char| c == '\u{fffd}' || (c < ' ' && !"\t\r\x1b".contains(c))) {
                self.garbled.insert(host.to_owned());
            }
            if self.garbled.contains(host)
                && let Some((before, after)) = self.split_at_next_label(own)
            {
                (own, next) = (before, Some(after));
            }
            self.add_own(host, own);
        }
    }

    fn add_own(&mut self, host: &str, line: &str) {
        if self.finished.contains(host) {
            if line.starts_with(HEADER_MARK) {
                self.ready.push_back(reply(host, line.to_owned(), Ending::Untold));
            }
            let (own, most) =
                (self.run_together.split_off(self.position, "", line), self.most_bytes());
            if !own.starts_with("{\"") {
                self.has_later_evidence = self.has_later_evidence || starts_output(own.trim());
                let stream = self.later.entry(host.to_owned());
                stream.or_insert_with(|| Stream::within(most)).push(self.position, own);
            }
            return;
        } else if !self.streams.contains_key(host) {
            self.streams.insert(host.to_owned(), Stream::within(self.most_bytes()));
        }
        let Some(stream) = self.streams.get_mut(host).filter(|own| !own.is_past_limit) else {
            return;
        };
        if !stream.is_ended_by(line) {
            let own = self.run_together.split_off(self.position, host, line);
            if !own.starts_with("Warning: Permanently added") {
                stream.push(self.position, own);
            }
            return;
        }
        stream.push(self.position, line);
        self.finished.insert(host.to_owned());
        let whole = self.streams.remove(host).map(Stream::text);
        self.ready.extend(whole.map(|text| reply(host, text, Ending::Untold)));
    }

    fn check_size(&self) -> Result<()> {
        if self.unfolded_bytes > MOST_UNFOLDED_BYTES {
            return Err("past the limit of 1 GiB for unfolded lines; run clush without -L".into());
        }
        limits::HOSTS.check(self.streams.len() + self.finished.len())
    }

    /// A snapshot is passed on as soon as it is whole, and all other text at the end.
    pub fn sort<T: Send>(&mut self, lines: &mut Lines, replies: &Replies<T>) -> Result<()> {
        let whole = std::iter::from_fn(|| {
            while self.ready.is_empty() && self.check_size().is_ok() {
                self.add_line(&lines.next_text()?);
            }
            if self.has_later_evidence {
                replies.expect_more();
            }
            self.ready.pop_front()
        });
        replies.take(whole, |reply| reply)?;
        self.check_size()?;
        lines.finish()?;
        let (most, mut streams) = (self.most_bytes(), std::mem::take(&mut self.streams));
        // A host's every line may have landed behind another's.
        let unheard = self.asked.iter().flatten().filter(|host| !self.finished.contains(**host));
        for host in unheard {
            streams.entry((*host).to_owned()).or_insert_with(|| Stream::within(most));
        }
        std::mem::take(&mut self.run_together).restore(&mut streams);
        replies.take(
            streams.into_iter().chain(std::mem::take(&mut self.later)),
            |(host, stream)| {
                let ending = if stream.is_past_limit { past_limit(most) } else { Ending::Untold };
                reply(&host, stream.text(), ending)
            },
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fleet::Gathered;
    use crate::snapshot::{self, Snapshot};
    use proptest::prelude::*;

    fn snapshot_of(entries: usize) -> Snapshot {
        let mut snapshot = Snapshot::default();
        (0..entries)
            .for_each(|key| snapshot.section_mut("system").set_text(&key.to_string(), "a: 12"));
        snapshot
    }

    /// pdsh's writes for one host, last first. An unfinished line takes two.
    fn writes(host: &str, text: &str) -> Vec<String> {
        let of_line = |line: &str| match line.ends_with('\n') {
            true => vec![format!("{host}: {line}")],
            false => vec![line.to_owned(), format!("{host}: ")],
        };
        text.split_inclusive('\n').rev().flat_map(of_line).collect()
    }

    fn interleave(mut hosts: Vec<Vec<String>>, turns: &[usize]) -> String {
        let mut output: String = turns.iter().filter_map(|&turn| hosts[turn].pop()).collect();
        output.extend(hosts.into_iter().flat_map(|rest| rest.into_iter().rev()));
        output
    }

    fn sort(output: &str, asked: &[&str]) -> Gathered<(String, Snapshot)> {
        let asked: Vec<String> = asked.iter().map(|host| (*host).to_owned()).collect();
        let digest = |host: &str, snapshot: &Snapshot| Ok((host.to_owned(), snapshot.clone()));
        let replies = Replies::new(&digest);
        Sorter::of_only(&asked).sort(&mut Lines::new(output.as_bytes(), ""), &replies).unwrap();
        replies.finish(&Complaints::of_only(&asked), None).unwrap()
    }

    proptest! {
        #![proptest_config(crate::values::seeded())]
        /// n2 stops mid-line, and n3 to n5 lack only their last newline.
        #[test]
        fn a_cut_host_costs_only_itself(turns in prop::collection::vec(0..5usize, 60), cut in 1..100usize) {
            let whole = |entries: usize| snapshot::write(&snapshot_of(entries));
            // A whole record behind another host's label cannot be told from that host's own.
            prop_assume!(!whole(3)[..cut].ends_with('}'));
            let hosts = vec![
                writes("n12", &whole(3)),
                writes("n2", &whole(3)[..cut]),
                writes("n3", whole(3).trim_end()),
                writes("n4", whole(3).trim_end()),
                writes("n5", whole(4).trim_end()),
            ];
            let output = interleave(hosts, &turns);
            let gathered = sort(&output, &["n2", "n3", "n4", "n5", "n12"]);
            prop_assert_eq!(gathered.len(), 5, "{}", output);
            for (host, entries) in [("n12", 3), ("n3", 3), ("n4", 3), ("n5", 4)] {
                prop_assert!(gathered.contains(&Ok((host.to_owned(), snapshot_of(entries)))), "{}\n{}", host, output);
            }
            prop_assert!(gathered.iter().any(|host| host.as_ref().is_err_and(|m| m.host == "n2")));
        }

        /// Some of n1's lines have lost their end, as pdsh prints those that hold a zero byte.
        #[test]
        fn garbage_costs_only_its_host(
            garbage in prop::collection::vec("\u{fffd}[a-z0-9\r\x01: {\"]{0,12}\n?", 1..20),
            turns in prop::collection::vec(0..3usize, 40),
        ) {
            let whole = snapshot::write(&snapshot_of(5));
            let garbage = garbage.iter().map(|line| format!("n1: {line}")).collect();
            let output = interleave(vec![garbage, writes("n2", &whole), writes("n12", &whole)], &turns);
            let gathered = sort(&output, &["n1", "n2", "n12"]);
            prop_assert_eq!(gathered.len(), 3);
            for host in ["n2", "n12"] {
                prop_assert!(gathered.contains(&Ok((host.to_owned(), snapshot_of(5)))), "{:?}", output);
            }
        }
    }
}
