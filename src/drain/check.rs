//! What one audit shows, as far as it bears on taking the node out of service.

use crate::audit::{FailOn, Finding, Gap, NO_ADAPTER, Report};
use crate::host::Moment;
use crate::rules::{Drain, Severity};
use crate::snapshot::TIMED_OUT;
use crate::values::Order;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;

/// Stands where a rule's id would, since a read that hangs gives no finding.
const READ_HANGS: &str = "read-hangs";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Fault {
    pub rule: String,
    pub message: String,
    pub fix: String,
    pub is_error: bool,
    /// The PCI address, or empty.
    pub device: String,
}

pub(super) struct Cause {
    pub fault: Fault,
    pub drain: Drain,
    /// The same from one check to the next, though another rule may come to name the fault.
    pub place: String,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Sight {
    Whole,
    /// The host was read, and has no adapter.
    NoAdapter,
    Partial,
    /// There was no audit, as when the site's rules do not load.
    #[default]
    None,
}

#[derive(Default)]
pub struct Check {
    pub moment: Moment,
    /// A saved input need not show that time has passed since the last check.
    pub is_live: bool,
    pub(super) sight: Sight,
    /// The most urgent first.
    pub(super) causes: Vec<Cause>,
    /// The rules that could not be judged, each with its device.
    pub(super) skipped: Vec<(String, String)>,
}

impl Fault {
    pub fn of(finding: &Finding) -> Fault {
        Fault {
            rule: finding.rule.clone(),
            message: finding.message.clone(),
            fix: finding.fix.clone(),
            is_error: finding.severity == Severity::Error,
            device: finding.device.map(|address| address.to_string()).unwrap_or_default(),
        }
    }
}

/// `--fail-on` chooses which findings count, and their rules still say how soon.
fn urgency(finding: &Finding, chosen: Option<&FailOn>) -> Drain {
    match (chosen, finding.drain) {
        _ if finding.is_excused => Drain::Never,
        (None, stated) => stated.unwrap_or(Drain::usual_for(finding.severity)),
        (Some(chosen), _) if !chosen.covers(finding) => Drain::Never,
        (Some(chosen), Some(Drain::Never)) if !chosen.names(&finding.rule) => Drain::Never,
        (Some(_), None | Some(Drain::Never)) => Drain::AfterBoot,
        (Some(_), Some(stated)) => stated,
    }
}

fn hung_read(gap: &Gap) -> Cause {
    let fault = Fault {
        rule: READ_HANGS.to_owned(),
        message: format!("{} {}", gap.name, gap.describe()),
        fix: "Read the kernel log for a reset or a firmware error of the device.".to_owned(),
        is_error: true,
        device: String::new(),
    };
    // One read that hangs takes the time of others, so the device may differ between checks.
    Cause { fault, drain: Drain::Confirmed, place: READ_HANGS.to_owned() }
}

impl Check {
    /// `gave_reads_time` is false where `--timeout` is so short that a sound device may miss it.
    pub fn of(report: &Report, chosen: Option<&FailOn>, gave_reads_time: bool) -> Check {
        let outcome = &report.outcome;
        // A finding that is excused must not shelter the one that gave way to it.
        let has_excuse = outcome.findings.iter().any(|each| each.is_excused && each.is_problem());
        let sheltered = outcome.superseded_drains.iter().filter(|_| has_excuse);
        let cause = |finding: &Finding| Cause {
            fault: Fault::of(finding),
            drain: urgency(finding, chosen),
            place: format!(
                "{} {}",
                finding.device.map_or(finding.name.clone(), |address| address.to_string()),
                finding.port.unwrap_or(0)
            ),
        };
        let hung =
            report.incomplete.iter().find(|gap| gave_reads_time && gap.reason.contains(TIMED_OUT));
        let mut causes = Vec::from_iter(outcome.findings.iter().chain(sheltered).map(cause));
        causes.extend(hung.map(hung_read));
        causes.retain(|cause| cause.drain != Drain::Never);
        causes.order_by_key(|cause| Reverse(cause.drain));
        let skipped = outcome.skipped.iter().map(|skip| {
            (skip.rule.clone(), skip.device.map(|address| address.to_string()).unwrap_or_default())
        });
        Check {
            sight: match report.incomplete.as_slice() {
                [] => Sight::Whole,
                [only] if only.reason == NO_ADAPTER => Sight::NoAdapter,
                _ => Sight::Partial,
            },
            causes,
            skipped: skipped.collect(),
            ..Check::default()
        }
    }

    /// Whether it would show this fault if the node still had it.
    pub(super) fn has_judged(&self, fault: &Fault) -> bool {
        !self.skipped.iter().any(|(rule, device)| {
            *rule == fault.rule && (device.is_empty() || *device == fault.device)
        })
    }
}
