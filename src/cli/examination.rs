//! The audit, for every command that delivers its verdict somewhere.

use super::input::Input;
use super::policy::{Policy, Threshold};
use crate::audit::{self, FailOn, Report};
use crate::case::{Case, Inquiry};
use crate::host::{Host, Moment};
use crate::rules::RuleSet;
use crate::sources::{Sorted, Wanted};
use crate::system::gather::{LIVE_TIMEOUT, Outcome};
use crate::values::Result;
use crate::{render, snapshot::Snapshot, system::history};
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// Two runs that meet by chance need this long, even if a read that hung has used up the time.
const SHORTEST_LOCK_WAIT: Duration = Duration::from_millis(200);

#[derive(clap::Args)]
#[group(skip)]
pub struct Examination {
    #[command(flatten)]
    pub input: Input,
    #[command(flatten)]
    pub threshold: Threshold,
    /// Count any skipped rule as incomplete
    #[arg(long)]
    strict: bool,
    /// Record the host in this folder and judge it against its past there; this reads the counters once
    #[arg(long, value_name = "DIR")]
    pub history: Option<PathBuf>,
}

/// What only some outputs need.
#[derive(Clone, Copy, Default)]
pub struct Extras {
    pub picture: bool,
    /// The cards' part and serial numbers, which are slow to read.
    pub labels: bool,
    /// Each finding's file and lines.
    pub proof: bool,
}

pub struct Examined {
    pub snapshot: Snapshot,
    pub case: Case,
    pub fail_on: FailOn,
    pub moment: Moment,
}

impl Examination {
    /// What is left of `--timeout` for the history's lock.
    fn patience(&self, started: Instant) -> Duration {
        let options = &self.input.options;
        let usual = if self.input.is_live() { LIVE_TIMEOUT } else { history::LONGEST_WAIT };
        let allowed = options.timeout.unwrap_or(usual) + options.counters.unwrap_or_default();
        allowed.saturating_sub(started.elapsed()).max(SHORTEST_LOCK_WAIT)
    }

    fn rules_and_input<T: Outcome>(
        &self,
        policy: &Policy,
        extras: Extras,
    ) -> Result<(RuleSet, Wanted, T)> {
        let options = &self.input.options;
        let mut wanted =
            Wanted { labels: extras.labels, proof: extras.proof, ..options.wanted(policy) };
        wanted.counters = wanted.counters.or(self.history.as_ref().map(|_| Duration::ZERO));
        // Reading comes first, as it protects the inputs from `-o` even if a rule file is broken.
        let read = options.read_as(&self.input.paths, &wanted);
        Ok((policy.load()?, wanted, read?))
    }

    fn audit(&self, host: &mut Host, rules: &RuleSet, started: Instant) -> Report {
        match &self.history {
            Some(folder) => {
                history::audit(folder, host, rules, self.strict, self.patience(started))
            }
            None => audit::audit(host, rules, None, self.strict),
        }
    }

    /// For a health check, which is of one host.
    pub fn run(&self, policy: &Policy, extras: Extras) -> Result<Examined> {
        let started = Instant::now();
        let (rules, _, snapshot): (_, _, Snapshot) = self.rules_and_input(policy, extras)?;
        let mut host =
            Host::new(&snapshot, &self.input.options.selection())?.with_facts(&rules.facts);
        let fail_on = self.threshold.resolve(&rules)?;
        let report = self.audit(&mut host, &rules, started);
        let (case, moment) =
            (Case::of_host(&host, report, &rules, extras.picture), Moment::of(&host));
        Ok(Examined { snapshot, case, fail_on, moment })
    }

    /// Whatever the input holds.
    pub fn case(&self, policy: &Policy, extras: Extras) -> Result<(Case, FailOn)> {
        let started = Instant::now();
        let (rules, wanted, sorted): (_, _, Sorted) = self.rules_and_input(policy, extras)?;
        if self.history.is_some() && (sorted.hosts.len() != 1 || !sorted.framed.is_empty()) {
            return Err("--history follows one host, and this input is not of one".into());
        }
        let fail_on = self.threshold.resolve(&rules)?;
        let with_history = |host: &mut Host| self.audit(host, &rules, started);
        let inquiry = Inquiry {
            rules: &rules,
            wanted: &wanted,
            selection: self.input.options.selection(),
            strict: self.strict,
            with_picture: extras.picture,
            own_audit: if self.history.is_some() { Some(&with_history) } else { None },
        };
        Ok((inquiry.judge(sorted)?, fail_on))
    }
}

impl Examined {
    pub fn metrics(&self) -> String {
        render::monitoring::prometheus::of_case(&self.case)
    }
}
