//! What a job's libraries and programs print about trouble, apart from NCCL's own log.

use super::complaints::{Heard, Keeper, likeness, repeats, shortened};
use super::gist::{self, Counted, Gist};
use super::{Log, Output, Piece, Source, nccl_log};
use crate::signatures::{Signatures, Stream};
use crate::snapshot::{Coverage, JOB, Snapshot};
use crate::values::hostlist::is_host_name;
use crate::values::{Result, limits};

pub const SOURCE: Source = Source {
    name: "job-errors",
    gives: "the errors of UCX, libfabric, MPI, the verbs libraries and the programs that use them",
    output: Some(Output {
        usual: "the job's output",
        programs: &[],
        claims: |line, _| is_complaint(line),
        read,
    }),
    log: Some(Log {
        marks: &[
            "UCX ",
            "libibverbs: ",
            "librdmacm: ",
            "libfabric:",
            "NVSHMEM ",
            "ibwarn: ",
            "ibpanic: ",
            VERBS_CALL,
        ],
        gist,
        is_noise: |_| false,
        is_matched: Some(|line, signatures| !signatures.telling_hits(Stream::Job, line).is_empty()),
        keeps_times: false,
        saved_at: &[],
    }),
    ..Source::BLANK
};

/// How each library marks a line about trouble. Such a line is kept even if no rule knows it.
const COMPLAINTS: &[&str] = &[
    "UCX  ERROR",
    "UCX  WARN",
    "UCX  FATAL",
    // A web page makes one space of two.
    "UCX ERROR",
    "libibverbs: ",
    "librdmacm: ",
    "<warn>",
    "NVSHMEM WARN",
    "NVSHMEM ERROR",
    "ibwarn: [",
    "ibpanic: [",
];
const VERBS_CALL: &str = "ibv_";
/// NCCL's own lines come first, since the others usually repeat them.
const AFTER_NCCL: usize = 1 << 30;

/// Any program may say `ibv_post_send() failed`. Its source code, in quotes, is no complaint.
fn names_failed_call(line: &str) -> bool {
    line.split_once(VERBS_CALL).is_some_and(|(before, call)| {
        let after =
            call.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_():".contains(c));
        after.starts_with(" failed") && !before.contains(['"', '`']) && !before.contains("NCCL")
    })
}

fn is_complaint(line: &str) -> bool {
    let has =
        |mark: &&str| line.contains(mark) && (*mark != "<warn>" || line.contains("libfabric:"));
    COMPLAINTS.iter().any(has)
        || names_failed_call(line)
        || (gist::left_out(line).is_some() && !line.starts_with('<'))
}

/// `[HOST:PID]` as Open MPI prints it, or UCX's `[HOST:PID:THREAD]`.
fn in_brackets(start: &str) -> Option<(&str, &str)> {
    let (inside, rest) = start.strip_prefix('[')?.split_once(']')?;
    let (name, process) = inside.split_once(':')?;
    let is_process = process.bytes().all(|byte| byte.is_ascii_digit() || b": ".contains(&byte));
    (is_process && is_host_name(name) && name.contains(char::is_alphabetic))
        .then_some((name, rest.trim_start()))
}

/// `node07: `, as nccl-tests and pdsh print it. A library's or a device's name may stand there too.
fn label(line: &str) -> Option<&str> {
    const NOT_HOSTS: [&str; 8] = ["mlx", "hfi", "psm", "ib", "efa", "bnxt", "rxe", "rank"];
    let (name, _) = line.split_once(": ")?;
    let is_numbered = name.starts_with(char::is_alphabetic) && name.contains(char::is_numeric);
    let is_other = name.contains('_')
        || name.ends_with(".py")
        || NOT_HOSTS.iter().any(|start| name.to_lowercase().starts_with(start));
    Some(name).filter(|name| is_numbered && !is_other && is_host_name(name))
}

/// A line's host, and the line without what stands before the host's name.
fn host_and_text(line: &str) -> (&str, &str) {
    const LONGEST_PREFIX: usize = 200;
    let starts = line.match_indices('[').take_while(|(at, _)| *at < LONGEST_PREFIX);
    let named = starts.filter_map(|(at, _)| line.get(at..)).find_map(in_brackets);
    named.unwrap_or_else(|| (label(line).unwrap_or_else(|| nccl_log::host_before(line)), line))
}

fn gist(bytes: &[u8], may_match: bool, signatures: &Signatures) -> Option<Gist> {
    let line = String::from_utf8_lossy(bytes);
    let (host, text) = host_and_text(line.trim());
    let hits = if may_match { signatures.telling_hits(Stream::Job, text) } else { Vec::new() };
    let counted = Counted { likeness: likeness(host, text, &hits), is_essential: !hits.is_empty() };
    (counted.is_essential || is_complaint(text))
        .then(|| Gist { counted: Some(counted), ..Gist::default() })
}

fn read(pieces: &[Piece], snapshot: &mut Snapshot) -> Result<Coverage> {
    let lines =
        || pieces.iter().flat_map(|piece| piece.lines.iter().map(move |line| (piece, *line)));
    let mut hosts: std::collections::BTreeSet<String> =
        snapshot.sections_under(JOB).map(|(name, _)| name.to_owned()).collect();
    hosts.extend(lines().map(|(_, line)| host_and_text(line).0.to_owned()));
    hosts.remove("");
    limits::HOSTS.check(hosts.len())?;
    let only_host = hosts.first().filter(|_| hosts.len() == 1).map_or("", String::as_str);
    let mut keeper = Keeper::default();
    for ((piece, line), place) in lines().zip(AFTER_NCCL..) {
        let (line, times) = repeats(line);
        let (host, text) = host_and_text(line);
        let owner = format!("{JOB}{}", if host.is_empty() { only_host } else { host });
        snapshot.section_mut(&owner).set_text("listed", "yes");
        match gist::left_out(text) {
            Some(lines) => keeper.leave_out(&owner, lines),
            None => {
                let hits = piece.signatures.telling_hits(Stream::Job, shortened(text));
                keeper.add(Heard {
                    owner,
                    text: text.to_owned(),
                    times,
                    place,
                    hits,
                    ..Heard::default()
                });
            }
        }
    }
    keeper.store(snapshot);
    Ok(Coverage::Read)
}
