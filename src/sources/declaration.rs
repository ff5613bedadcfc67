//! What a source says about itself. The archive filter, the collector script, the manual's table
//! and the advice on what to run next all come from this.

use super::{Collection, Piece, Reads, gist::Gist};
use crate::signatures::Signatures;
use crate::snapshot::{Coverage, Snapshot, redact::Allowed};
use crate::values::{Result, Topic};

pub struct Source {
    /// As reports and snapshots name it.
    pub name: &'static str,
    /// What it tells, for the manual.
    pub gives: &'static str,
    pub files: Option<Files>,
    pub output: Option<Output>,
    /// Its output is a log, whose lines stand alone among others and may fill gigabytes.
    pub log: Option<Log>,
    /// Whether it wants a line, given the one before it. Such a line may stand in any other output, and
    /// still goes where it would have gone.
    pub overhears: Option<fn(&str, &str) -> bool>,
    pub queries: &'static [Query],
    /// What a report may lack that it supplies, and the command to run for that.
    pub advice: Option<(Topic, &'static str)>,
    /// The hcaaudit command that judges it, if the audit does not.
    pub judged_by: Option<&'static str>,
    /// The entries that `capture --redact` keeps.
    pub allowed: &'static [Allowed],
}

impl Source {
    pub const BLANK: Source = Source {
        name: "",
        gives: "",
        files: None,
        output: None,
        log: None,
        overhears: None,
        queries: &[],
        advice: None,
        judged_by: None,
        allowed: &[],
    };
}

/// Evidence in the files of a host, a tree or an archive.
pub struct Files {
    /// Where they are, for the manual.
    pub place: &'static str,
    pub reads: &'static [Reads],
    pub collect: fn(&mut Collection) -> Result<Coverage>,
}

/// Evidence that a program prints.
pub struct Output {
    /// The command, for the manual.
    pub usual: &'static str,
    /// The programs that print it, and the starts of the names under which reports save it.
    pub programs: &'static [&'static str],
    /// Whether a line, with the one after it, can only be from this output.
    pub claims: fn(&str, Option<&str>) -> bool,
    /// Reads all the pieces of this output. `NeverTried` says that they held nothing of use.
    pub read: fn(&[Piece], &mut Snapshot) -> Result<Coverage>,
}

pub struct Log {
    /// Each line that is read without a signature holds one of these words.
    pub marks: &'static [&'static str],
    /// What a line of a long text says, or `None` if it is not this log's. The flag is false where
    /// no signature can match the line.
    pub gist: fn(&[u8], bool, &Signatures) -> Option<Gist>,
    /// Whether a signature makes a line this log's, beside being any other source's.
    pub is_matched: Option<fn(&str, &Signatures) -> bool>,
    /// Whether a line without a mark is this log's all the same, and so no other output.
    pub is_noise: fn(&[u8]) -> bool,
    /// The times before its lines are not taken off.
    pub keeps_times: bool,
    /// Where a sosreport has it among the lines of other programs.
    pub saved_at: &'static [&'static str],
}

/// A command that `--tools` may run. It changes no setting and resets no counter.
pub struct Query {
    /// The first of these that is installed runs.
    pub programs: &'static [&'static str],
    /// `DEVICE` stands for the interface or the PCI address.
    pub arguments: &'static str,
    pub each: Each,
    pub when: When,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Each {
    Host,
    HostWithNvidiaGpu,
    EthernetInterface,
    Mlx5Card,
    /// Each physical function.
    Mlx5Function,
}

#[derive(Clone, Copy, PartialEq)]
pub enum When {
    Always,
    /// With `--counters`, and twice if that has an interval.
    Counting,
    /// Only with `--tools=vendor`, because it writes config space to talk to the card.
    Vendor,
}

impl Query {
    pub const fn plain(
        programs: &'static [&'static str],
        arguments: &'static str,
        each: Each,
    ) -> Query {
        Query { programs, arguments, each, when: When::Always }
    }

    pub const fn vendor(
        programs: &'static [&'static str],
        arguments: &'static str,
        each: Each,
    ) -> Query {
        Query { programs, arguments, each, when: When::Vendor }
    }
}
