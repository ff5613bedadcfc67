//! Turns what each host printed, and how its command ended, into a judged host or a missing one.

use super::complaints::{Complaints, diagnose};
use crate::fleet::{Absence, Digest, Gathered, Missing};
use crate::snapshot::Snapshot;
use crate::sources;
use crate::values::{Error, Order, Result, limits, parallel, text::is_binary};
use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// A shell or a transport says why it failed within the first lines.
const MOST_OWN_WORDS: usize = 50;
/// A snapshot waits for what its host may print next until this much has come in behind it.
const SHORT_WAIT_BYTES: usize = 2 << 20;
/// The same, once some host is known to print more.
const LONG_WAIT_BYTES: usize = 1 << 30;
const TOO_LATE: &str =
    "its output goes on long after its snapshot; print the snapshot last, or give each host a file";

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Ending {
    /// The transport's complaints and the host's own words must tell.
    #[default]
    Untold,
    Succeeded,
    Failed(Absence, String),
}

/// One command's output. It has several hosts where a tool has folded equal ones.
#[derive(Debug, Default)]
pub struct Reply {
    pub hosts: Vec<String>,
    pub text: String,
    pub ending: Ending,
}

/// All replies of one host. They are read together.
struct Heard<T> {
    snapshot: Option<std::result::Result<T, Missing>>,
    /// Those that have not been read with a snapshot, each with its place in the input.
    texts: Vec<(usize, Arc<str>, Ending)>,
}

impl<T> Default for Heard<T> {
    fn default() -> Heard<T> {
        Heard { snapshot: None, texts: Vec::new() }
    }
}

/// Why a part of what a host printed could not be kept, if that is so.
fn lost(host: &str, texts: &[(usize, Arc<str>, Ending)]) -> Option<Missing> {
    texts.iter().find_map(|(.., ending)| match ending {
        Ending::Failed(Absence::Unreadable, why) => {
            Some(Missing::new(host, Absence::Unreadable, why))
        }
        _ => None,
    })
}

fn is_evidence(text: &str) -> bool {
    sources::read_text(text).is_ok()
}

/// The replies with a snapshot that have not been judged, oldest first.
#[derive(Default)]
struct Waiting {
    replies: VecDeque<Reply>,
    bytes: usize,
    most_bytes: usize,
}

pub struct Replies<'a, T> {
    digest: Digest<'a, T>,
    hosts: Mutex<HashMap<String, Box<Heard<T>>>>,
    waiting: Mutex<Waiting>,
}

impl<'a, T: Send> Replies<'a, T> {
    pub fn new(digest: Digest<'a, T>) -> Self {
        let replies = Replies::of_snapshots_alone(digest);
        replies.waiting().most_bytes = SHORT_WAIT_BYTES;
        replies
    }

    /// For a command that is known to print nothing after its snapshot.
    pub fn of_snapshots_alone(digest: Digest<'a, T>) -> Self {
        Replies { digest, hosts: Mutex::default(), waiting: Mutex::default() }
    }

    /// Some host has printed further evidence after its snapshot, so the others will too.
    pub fn expect_more(&self) {
        self.waiting().most_bytes = LONG_WAIT_BYTES;
    }

    fn waiting(&self) -> MutexGuard<'_, Waiting> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn hosts(&self) -> MutexGuard<'_, HashMap<String, Box<Heard<T>>>> {
        self.hosts.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Judges each snapshot soon after it arrives, on all cores, so that few are in memory at once.
    pub fn take<P: Send>(
        &self,
        pieces: impl Iterator<Item = P> + Send,
        decode: impl Fn(P) -> Reply + Sync,
    ) -> Result<()> {
        let decode = &decode;
        parallel::run_as_they_come(&mut pieces.enumerate().map(
            |(place, piece)| -> parallel::Task { Box::new(move || self.add(place, decode(piece))) },
        ))
    }

    fn update(&self, host: String, change: impl FnOnce(&mut Heard<T>)) -> Result<()> {
        let mut hosts = self.hosts();
        change(hosts.entry(host).or_default());
        limits::HOSTS.check(hosts.len())
    }

    pub fn add(&self, place: usize, reply: Reply) -> Result<()> {
        if !Snapshot::is_in(&reply.text) {
            let (text, ending) = (Arc::<str>::from(reply.text), reply.ending);
            let keep =
                |heard: &mut Heard<T>| heard.texts.push((place, text.clone(), ending.clone()));
            return reply.hosts.into_iter().try_for_each(|host| self.update(host, keep));
        }
        let (mut waiting, mut due) = (self.waiting(), Vec::new());
        waiting.bytes += reply.text.len();
        waiting.replies.push_back(reply);
        while waiting.bytes > waiting.most_bytes
            && let Some(oldest) = waiting.replies.pop_front()
        {
            waiting.bytes -= oldest.text.len();
            due.push(oldest);
        }
        drop(waiting);
        due.into_iter().try_for_each(|reply| self.judge(reply))
    }

    /// Reads a snapshot together with all else that its host has printed so far.
    fn judge(&self, Reply { hosts, text, ending }: Reply) -> Result<()> {
        let alone = sources::read_around_snapshot(&text, "");
        let judge = |host: String| {
            let mut others = Vec::new();
            self.update(host.clone(), |heard| others = std::mem::take(&mut heard.texts))?;
            others.order_by_key(|(place, ..)| *place);
            let beside: String = others.iter().map(|(_, text, _)| &**text).collect();
            let joined =
                (!beside.is_empty()).then(|| sources::read_around_snapshot(&text, &beside));
            let judged = match (joined.as_ref().unwrap_or(&alone), &ending, lost(&host, &others)) {
                (Ok(_), _, Some(lost)) => Err(lost),
                (Ok(snapshot), ..) => (self.digest)(&host, snapshot)
                    .map_err(|error| Missing::unreadable(&host, &error)),
                (Err(_), Ending::Failed(reason @ Absence::TimedOut, detail), _) => {
                    Err(Missing::new(&host, *reason, detail))
                }
                (Err(error), ..) => Err(Missing::unreadable(&host, error)),
            };
            let twice = "the output holds two snapshots of it";
            self.update(host.clone(), |heard| {
                heard.snapshot = Some(match heard.snapshot {
                    Some(_) => Err(Missing::new(&host, Absence::Unreadable, twice)),
                    None => judged,
                });
            })
        };
        parallel::try_map(hosts, judge).map(drop)
    }

    /// A host that is only complained of is missing too. `cut_off` says why the run ended early.
    pub fn finish(self, complaints: &Complaints, cut_off: Option<Absence>) -> Result<Gathered<T>> {
        let waiting = std::mem::take(&mut self.waiting().replies);
        parallel::try_map(waiting, |reply| self.judge(reply))?;
        let mut hosts = std::mem::take(&mut *self.hosts());
        for host in complaints.hosts() {
            hosts.entry(host.clone()).or_default();
        }
        limits::HOSTS.check(hosts.len())?;
        let settle = |(host, heard): (String, Box<Heard<T>>)| {
            let said = complaints.about(&host);
            match heard.snapshot {
                Some(Err(cut @ Missing { reason: Absence::CutShort, .. })) => {
                    let late = diagnose(&host, &said).filter(|m| m.reason == Absence::TimedOut);
                    Err(late.or(cut_off.map(|why| Missing::new(&host, why, ""))).unwrap_or(cut))
                }
                Some(Ok(_)) if heard.texts.iter().any(|(_, text, _)| is_evidence(text)) => {
                    Err(Missing::new(&host, Absence::Unreadable, TOO_LATE))
                }
                Some(judged) => lost(&host, &heard.texts).map_or(judged, Err),
                None => self.settle_texts(&host, heard.texts, said, cut_off),
            }
        };
        Ok(parallel::map(hosts, settle))
    }

    /// Text has no end record, so it is whole only if its command was.
    fn settle_texts(
        &self,
        host: &str,
        mut texts: Vec<(usize, Arc<str>, Ending)>,
        said: Vec<&str>,
        cut_off: Option<Absence>,
    ) -> std::result::Result<T, Missing> {
        texts.order_by_key(|(place, ..)| *place);
        // With 2>&1, the words of the shell and of ssh are among the host's own lines.
        let untold = texts.iter().filter(|(.., ending)| *ending == Ending::Untold);
        let own =
            untold.flat_map(|(_, text, _)| text.lines()).filter(|line| !line.starts_with('{'));
        let of_transport = diagnose(host, &said);
        let said: Vec<&str> = said.into_iter().chain(own.take(MOST_OWN_WORDS)).collect();
        let told = texts.iter().find_map(|(.., ending)| match ending {
            Ending::Failed(reason, detail) => Some(Missing::new(host, *reason, detail)),
            _ => None,
        });
        let failure = match diagnose(host, &said) {
            Some(late) if late.reason == Absence::TimedOut => Some(late),
            other => told.or(other),
        };
        let whole: String = texts.iter().map(|(_, text, _)| &**text).collect();
        match (sources::read_text(&whole), failure, cut_off) {
            (Ok(snapshot), None, None) => {
                (self.digest)(host, &snapshot).map_err(|error| Missing::unreadable(host, &error))
            }
            (_, Some(late @ Missing { reason: Absence::TimedOut, .. }), _) => Err(late),
            (Err(_), Some(failure), _) if !whole.contains("{\"in\":") => Err(failure),
            (.., Some(why)) => Err(Missing::new(host, why, "")),
            (Ok(_), Some(failure), _) => {
                // Its own last line may be no more than output.
                let cause = of_transport.unwrap_or(failure).detail;
                let detail = format!("its command failed after some output: {cause}");
                Err(Missing::new(host, Absence::CutShort, detail))
            }
            (Err(_), None, _) if is_binary(&whole) => {
                Err(Missing::new(host, Absence::Unreadable, "its output is not text"))
            }
            (Err(error), ..)
                if matches!(error, Error::TwoHosts(_) | Error::Limit(_) | Error::Unusable(_))
                    || whole.contains("{\"") =>
            {
                Err(Missing::unreadable(host, &error))
            }
            (Err(_), ..) => {
                let words = said
                    .last()
                    .copied()
                    .or(whole.lines().next_back())
                    .filter(|words| !is_binary(words));
                Err(Missing::new(host, Absence::Silent, words.unwrap_or_default()))
            }
        }
    }
}
