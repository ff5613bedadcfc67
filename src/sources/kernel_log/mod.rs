//! The kernel's log. Only the lines about adapters, GPUs and the PCI bus, and those that a rule
//! matches, are kept.

mod lines;
mod messages;
mod order;
mod tracker;

use super::complaints::{Keeper, likeness};
use super::gist::{self, Counted, Gist};
use super::{Collection, Files, Log, Output, Piece, Reads, Source};
use crate::signatures::{Role, Signatures, Stream};
use crate::snapshot::complaint::THIS_HOST;
use crate::snapshot::redact::{Keep, forms};
use crate::snapshot::{Coverage, DETAIL, SYSTEM, Snapshot, coverage};
use crate::values::text::after;
use crate::values::{Error, Result, Stamp, Topic, limits};
use lines::Line;
use std::borrow::Cow;
use tracker::Tracker;

pub const SOURCE: Source = Source {
    name: coverage::KERNEL_LOG,
    gives: "what adapters, GPUs and their bridges complained of, and each link's bandwidth at boot",
    files: Some(Files {
        place: "`/dev/kmsg`",
        reads: &[Reads::Scripted { endings: &[RING], shell: SHELL }],
        collect,
    }),
    output: Some(Output {
        usual: "sudo dmesg",
        programs: &["dmesg", "journalctl"],
        claims: |line, _| claims(line),
        read,
    }),
    log: Some(Log {
        marks: messages::MARKS,
        gist,
        is_noise: lines::starts_as_log,
        is_matched: Some(is_matched),
        keeps_times: true,
        saved_at: &[
            "var/log/messages",
            "var/log/kern.log",
            "var/log/syslog",
            "sos_commands/logs/journalctl_--no-pager_--boot",
        ],
    }),
    advice: Some((Topic::KernelLog, "sudo dmesg")),
    allowed: &[
        (DETAIL, "log/listed", forms::YES_OR_NO),
        (DETAIL, "log/buses", Keep::Line("[0-9a-f]{2}(-[0-9a-f]{2})?")),
    ],
    ..Source::BLANK
};

const RING: &str = "dev/kmsg";
const SHELL: &str = r#"mkdir -p "$out/dev"
if [ -n "$root" ]; then
    dir=dev && copy kmsg
elif dd if=/dev/kmsg iflag=nonblock bs=8192 >"$out/log" 2>/dev/null
    # The device still gives what `dmesg -C` has hidden. Reading it always ends in an error.
    [ -s "$out/log" ] || dmesg >"$out/log" 2>/dev/null
then
    # The end of a long log is kept, within the limit for one file.
    tail -c 1000000 "$out/log" >"$out/dev/kmsg"
fi
rm -f "$out/log""#;

const FIRMWARE_FIRST: &str = "[Hardware Error]:";
const NOT_UNDERSTOOD: &str = "the kernel's log is in a form that is not understood";
const NVIDIA: &str = "NVRM: ";

/// Whether it is kept whatever the rules are. Other tools start lines with a device's name too.
fn is_read(line: &Line, has_prefix: bool) -> bool {
    let has_speaker = || {
        let origin = messages::origin(line);
        (origin.is_on_data_path || origin.is_of_bus) && (has_prefix || origin.driver.is_some())
    };
    // Without a time before it, a banner is /proc/version.
    (line.is_banner() && has_prefix)
        || line.text.contains(FIRMWARE_FIRST)
        || line.text.starts_with(NVIDIA)
        || (has_prefix && gist::left_out(line.text).is_some())
        || messages::says(line).is_some()
        || has_speaker()
}

fn is_matched(line: &str, signatures: &Signatures) -> bool {
    !signatures.telling_hits(Stream::Kernel, Line::parse(line).text).is_empty()
}

fn claims(whole: &str) -> bool {
    let (line, has_prefix) = Line::with_prefix(whole);
    line.is_marked || is_read(&line, has_prefix)
}

/// How much is understood of a line: the rules that match it, and whether it sets a device's state.
pub fn meaning(whole: &str) -> (usize, bool) {
    let line = Line::parse(whole);
    (
        Signatures::BUILT_IN.telling_hits(Stream::Kernel, line.text).len(),
        messages::says(&line).is_some(),
    )
}

fn gist(bytes: &[u8], _: bool, signatures: &Signatures) -> Option<Gist> {
    let text = String::from_utf8_lossy(bytes);
    let of_text = |whole: &str| {
        let (line, has_prefix) = Line::with_prefix(whole);
        let hits = signatures.telling_hits(Stream::Kernel, line.text);
        (is_read(&line, has_prefix) || !hits.is_empty()).then(|| Counted {
            likeness: likeness(&messages::origin(&line).device, line.text, &hits),
            is_essential: !hits.is_empty() || line.is_banner() || messages::says(&line).is_some(),
        })
    };
    let counted = of_text(text.trim());
    (counted.is_some() || lines::starts_as_log(bytes)).then(|| Gist { counted, ..Gist::default() })
}

/// Makes one line of each message that takes several. NVIDIA's driver breaks its sentences, and
/// firmware gives an error's severity some lines before its device.
fn joined<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<Cow<'a, str>> {
    let (mut whole, mut severity, mut is_open) = (Vec::<Cow<str>>::new(), "", false);
    for line in lines {
        let own = after(line, NVIDIA);
        let goes_on =
            own.filter(|rest| is_open && !["Xid", "GPU "].iter().any(|s| rest.starts_with(s)));
        is_open = own.is_some_and(|rest| {
            !rest.ends_with(['.', '!']) && (goes_on.is_some() || rest.starts_with("The NVIDIA"))
        });
        let report = after(line, FIRMWARE_FIRST).unwrap_or_default();
        severity = after(report, "event severity: ").unwrap_or(severity);
        match (goes_on, whole.last_mut()) {
            (Some(rest), Some(start)) => start.to_mut().extend([" ", rest]),
            _ if report.contains(" device_id: ") => {
                whole.push(format!("{line} severity={severity}").into())
            }
            _ if own.is_some() => whole.push(line.replace("\\x0aNVRM: ", " ").into()),
            _ => whole.push(line.into()),
        }
    }
    whole
}

/// The latest boot by each kind of clock.
fn last_boots<'a>(lines: impl Iterator<Item = &'a Line<'a>>) -> Vec<Stamp> {
    let mut latest: Vec<Stamp> = Vec::new();
    for stamp in lines.filter(|line| line.is_banner()).filter_map(|line| line.stamp) {
        latest.retain(|earlier| !stamp.follows(*earlier));
        latest.extend(latest.iter().all(|each| each.scale() != stamp.scale()).then_some(stamp));
    }
    latest
}

/// Each log is followed by itself, since two of them may tell the same.
fn add_logs(
    logs: &[Vec<Cow<str>>],
    signatures: &Signatures,
    snapshot: &mut Snapshot,
) -> Result<()> {
    let timelines = |log| order::timelines(<[Cow<str>]>::iter(log).map(|line| Line::parse(line)));
    let logs: Vec<_> = logs.iter().map(|log| timelines(log)).collect();
    let boots = last_boots(logs.iter().flatten().flat_map(|timeline| &timeline.lines));
    for log in &logs {
        let (tracker, mut keeper) = (Tracker::of(log, &boots, signatures), Keeper::default());
        limits::FUNCTIONS.check(tracker.len())?;
        if let [one, other, ..] = Vec::from_iter(&tracker.hosts)[..] {
            return Err(Error::Unusable(format!(
                "this log holds the lines of several hosts, such as {one} and {other}; give those of one"
            )));
        }
        snapshot.section_mut(SYSTEM).fill("hostname", tracker.hosts.first().copied());
        let lines = log.iter().flat_map(|timeline| &timeline.lines);
        let left_out = lines.filter_map(|line| gist::left_out(line.text)).sum();
        keeper.leave_out(&format!("{DETAIL}{THIS_HOST}"), left_out);
        tracker.store(&mut keeper, snapshot);
        keeper.store(snapshot);
    }
    Ok(())
}

fn read(pieces: &[Piece], snapshot: &mut Snapshot) -> Result<Coverage> {
    let logs: Vec<_> = pieces.iter().map(|piece| joined(piece.lines.iter().copied())).collect();
    let signatures = pieces.first().map_or(Signatures::BUILT_IN, |piece| piece.signatures);
    add_logs(&logs, signatures, snapshot)?;
    // A rule that is not anchored may know one line in a strange wrapping, and miss the next.
    let is_wrapped = |line: &str| !claims(line) && after(line, "] ").is_some_and(claims);
    if pieces.iter().flat_map(|piece| &piece.lines).any(|line| is_wrapped(line)) {
        snapshot.add_gap(SOURCE.name, NOT_UNDERSTOOD);
    }
    let is_denied =
        |piece: &Piece| piece.lines.iter().any(|line| line.contains("read kernel buffer failed"));
    if pieces.iter().all(is_denied) {
        Ok(Coverage::Denied)
    } else {
        coverage_of(pieces, signatures)
    }
}

/// A prompt may stand above anything, so only a line that is understood shows that a log was read.
fn coverage_of(pieces: &[Piece], signatures: &Signatures) -> Result<Coverage> {
    let names_device = |line| Line::parse(line).speaker().is_some_and(|own| own.address.is_some());
    let mut lines = pieces.iter().flat_map(|piece| piece.lines.iter().copied());
    let is_fault = |line| {
        let hits = signatures.hits(Stream::Kernel, Line::parse(line).text);
        hits.iter().any(|hit| hit.role == Role::Sign)
    };
    let is_message = |line: &str| {
        line.contains("0000:") && messages::MARKS.iter().any(|mark| line.contains(mark))
    };
    if lines.clone().any(|line| claims(line) || names_device(line) || is_fault(line)) {
        Ok(Coverage::Read)
    } else if lines.any(is_message) {
        Err(Error::Unusable(NOT_UNDERSTOOD.to_owned()))
    } else {
        Ok(Coverage::NeverTried)
    }
}

fn collect(collection: &mut Collection) -> Result<Coverage> {
    let (root, signatures) = (collection.root, &collection.wanted.signatures);
    let text = match root.kernel {
        Some(kernel) => kernel.messages().map(Some),
        None => root.read_text(RING, limits::TEXT),
    };
    match text {
        Ok(Some(text)) => {
            let is_kept = |line: &&str| {
                messages::MARKS.iter().any(|mark| line.contains(mark))
                    || is_matched(line, signatures)
            };
            add_logs(&[joined(text.lines().filter(is_kept))], signatures, &mut collection.snapshot)
                .map(|()| Coverage::Read)
        }
        Ok(None) if !root.has_tried(RING) => Ok(Coverage::NeverTried),
        _ => Ok(Coverage::Denied),
    }
}
