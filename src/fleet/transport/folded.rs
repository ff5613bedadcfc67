//! The output of dshbak and `clush -b`: a list of hosts between two rules, and then what they printed.

use super::complaints::{Complaints, is_from_transport, is_program_speaking};
use super::headless::Headless;
use super::lines::{Lines, Printed};
use super::replies::{Replies, Reply};
use crate::input::framing::{folded_hosts, is_rule};
use crate::values::{Result, hostlist};
use std::collections::VecDeque;

const MOST_HELD_LINES: usize = 10_000;

#[derive(Default)]
enum Block {
    /// Above the first heading, clush passes on the hosts' standard error.
    #[default]
    Preamble,
    /// What dshbak made of pdsh's own words.
    Transport,
    /// What it made of another program's, such as ssh's warnings.
    Stray,
    Hosts(Vec<String>, Printed),
}

#[derive(Default)]
struct Unfolder {
    block: Block,
    /// A rule, or a rule and a line, that may yet turn out to be a heading.
    held: Vec<String>,
    /// That of the first heading's rules. A host's banner may have rules of its own.
    rule_length: Option<usize>,
    complaints: Complaints,
    headless: Headless,
    /// The preamble's last lines. In a host's output, `State: Down` is no word of the host State.
    preamble: VecDeque<String>,
}

impl Unfolder {
    fn add_to_block(&mut self, line: &str) {
        match &mut self.block {
            _ if is_from_transport(line) => self.complaints.add(line),
            Block::Preamble => {
                self.headless.add(line);
                self.preamble.push_back(line.to_owned());
                if self.preamble.len() > MOST_HELD_LINES {
                    let oldest = self.preamble.pop_front().filter(|_| !self.headless.is_output);
                    oldest.inspect(|line| self.complaints.add(line));
                }
            }
            Block::Transport => self.complaints.add_from_transport(line),
            Block::Stray => self.complaints.add_stray(line),
            Block::Hosts(..) if line.starts_with("Warning: Permanently added") => {}
            Block::Hosts(_, printed) => {
                self.headless.compare(line);
                printed.push_line(line.as_bytes());
            }
        }
    }

    fn release_held(&mut self) {
        std::mem::take(&mut self.held).iter().for_each(|line| self.add_to_block(line));
    }

    fn begin(&mut self, block: Block) -> Option<Reply> {
        match std::mem::replace(&mut self.block, block) {
            Block::Hosts(hosts, printed) => Some(printed.into_reply(hosts)),
            _ => None,
        }
    }

    /// Yields a block once the next one begins.
    fn add_line(&mut self, line: &str) -> Result<Option<Reply>> {
        let list = match &self.held[..] {
            [above, hosts]
                if above == line && self.rule_length.is_none_or(|own| own == line.len()) =>
            {
                folded_hosts(hosts)
            }
            _ => None,
        };
        if let Some(list) = list {
            let block = match list {
                _ if list.starts_with("pdsh@") => Block::Transport,
                _ if is_program_speaking(list) => Block::Stray,
                _ => Block::Hosts(hostlist::expand_labels(list)?, Printed::default()),
            };
            self.held.clear();
            self.rule_length = Some(line.len());
            return Ok(self.begin(block));
        } else if self.held.len() == 2 || is_rule(line) {
            self.release_held();
        }
        match is_rule(line) || !self.held.is_empty() {
            true => self.held.push(line.to_owned()),
            false => self.add_to_block(line),
        }
        Ok(None)
    }
}

pub fn read<T: Send>(lines: &mut Lines, replies: &Replies<T>) -> Result<Complaints> {
    let (mut unfolder, mut refusal) = (Unfolder::default(), Ok(()));
    let blocks = std::iter::from_fn(|| {
        while let Some(line) = lines.next_text() {
            let ended = if line.is_empty() { Ok(None) } else { unfolder.add_line(&line) };
            if let Some(reply) = ended.map_err(|error| refusal = Err(error)).ok()? {
                return Some(reply);
            }
        }
        unfolder.release_held();
        unfolder.begin(Block::Stray)
    });
    replies.take(blocks, |reply| reply)?;
    match unfolder.headless.is_output {
        true => unfolder.complaints.add_headless_host(),
        false => unfolder.preamble.iter().for_each(|line| unfolder.complaints.add(line)),
    }
    refusal.and(lines.finish()).map(|()| unfolder.complaints)
}
