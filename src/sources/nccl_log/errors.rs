//! The messages of NCCL's that rules judge: every warning, and the INFO lines that a rule matches.

use super::lines::{self, Message};
use crate::bench;
use crate::input::paste::without_time_stamp;
use crate::signatures::{Signatures, Stream};
use crate::snapshot::JOB;
use crate::sources::complaints::{Heard, likeness, repeats, shortened};
use crate::sources::gist::{Counted, Gist};
use crate::values::Stamp;
use foldhash::fast::FixedState;
use memchr::memmem::Finder;
use std::{hash::BuildHasher, sync::LazyLock};

pub fn heard(host: &str, message: &Message, signatures: &Signatures) -> Option<Heard> {
    let (text, times) = repeats(message.text.trim_end());
    let text = format!(
        "{}NCCL {} {text}",
        message.origin,
        if message.is_warning { "WARN" } else { "INFO" }
    );
    let hits = signatures.telling_hits(Stream::Job, shortened(&text));
    (message.is_warning || !hits.is_empty()).then(|| Heard {
        owner: format!("{JOB}{host}"),
        text,
        times,
        hits,
        ..Heard::default()
    })
}

/// The time that NCCL or a launcher has put before a line.
pub fn stamp(line: &str) -> Option<Stamp> {
    let rest = without_time_stamp(line, |_| false);
    let stamp = Stamp::parse(line.get(..line.len() - rest.len())?.trim_end_matches([' ', ':']))?;
    (!matches!(stamp, Stamp::Uptime(_))).then_some(stamp)
}

pub fn gist(line: &[u8], may_match: bool, signatures: &Signatures) -> Option<Gist> {
    static MARK: LazyLock<Finder> = LazyLock::new(|| Finder::new("NCCL "));
    let (mut gist, mut has_info, mut has_other) = (Gist::default(), false, false);
    for (before, message) in MARK.find_iter(line).filter_map(|at| line.split_at_checked(at)) {
        if bench::is_own_line(before, message) {
            has_info = true;
            gist.once.push(FixedState::default().hash_one(line));
        }
        let (before, message) = lines::near(before, message);
        match message.strip_prefix(b"NCCL INFO ") {
            Some(text) => {
                has_info = true;
                gist.once.extend(lines::gist(before, text));
            }
            None => has_other = true,
        }
    }
    // Nearly every line of a long log is one plain INFO message.
    if has_info && !has_other && !may_match {
        return Some(gist);
    }
    let line = String::from_utf8_lossy(line);
    let messages = lines::messages(line.trim_end());
    let count = |message: &Message| {
        let Heard { owner, text, hits, .. } = heard(message.host, message, signatures)?;
        Some(Counted { likeness: likeness(&owner, &text, &hits), is_essential: !hits.is_empty() })
    };
    match &messages[..] {
        [] if !has_info => return None,
        [only] if only.is_warning || has_info => gist.counted = count(only),
        [quoted] => gist.once.push(likeness("", quoted.text, &[])),
        // A count behind the line would go to its last message alone.
        several => gist.once.extend(several.iter().filter_map(count).map(|each| each.likeness)),
    }
    Some(gist)
}
