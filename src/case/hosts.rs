//! Joins the hosts of a case to its job, and compares them as a fleet's are.

use super::{CaseHost, Found, Members};
use crate::audit::{Finding, Gap, Outcome, Report, Status, overview::Overview};
use crate::facts::Scope;
use crate::fleet::Missing;
use crate::fleet::analysis::{FleetReport, HostSummary, Outlier};
use crate::fleet::transport::bookkeeping::{self, host_name};
use crate::fleet::transport::transcript::{self, Place};
use crate::perf::Audited;
use crate::rules::RuleSet;
use crate::snapshot::{ADDRESSES, Coverage, JOB, SYSTEM, Section, Snapshot};
use crate::sources::{GivenText, REGISTRY, Sorted, Wanted, domain_hosts};
use crate::values::hostlist::{self, short_name};
use crate::values::{Order, Result, Topic, text::word_after};
use std::collections::{HashMap, HashSet};
use std::{net::IpAddr, path::Path};

/// A host is judged beside the whole job's log, while hosts times logged hosts stay below this.
const MOST_JOINS: usize = 4096;

pub fn is_same(one: &str, other: &str) -> bool {
    one == other || short_name(one).is_some_and(|own| Some(own) == short_name(other))
}

/// The addresses in the output of `ip address`, `ifconfig`, `show_gids` and `ibv_devinfo -v`.
fn addresses(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| {
        let is_listing =
            line.starts_with("GID[") || line.contains(":0000:") || line.contains(" UP ");
        let of_interface = ["inet ", "inet6 "]
            .iter()
            .find_map(|mark| word_after(line, mark).filter(|_| line.starts_with(mark)));
        let listed = if is_listing { line } else { "" }.split([' ', '\t', ',']);
        let words = listed.chain(of_interface).filter_map(|word| word.split('/').next());
        words.filter(|word| {
            word.parse::<IpAddr>().is_ok_and(|own| !own.is_loopback() && !own.is_unspecified())
        })
    })
}

fn add_addresses(snapshot: &mut Snapshot, texts: &[GivenText]) {
    if snapshot.sections_under(JOB).nth(1).is_none() {
        return;
    }
    for (host, text) in texts.iter().filter_map(|own| Some((own.host.as_deref()?, &own.text))) {
        let logged =
            snapshot.sections_under(JOB).map(|(name, _)| name).find(|name| is_same(name, host));
        let host = logged.unwrap_or(host).to_owned();
        let known = snapshot.section(ADDRESSES).text(&host).ok().map(String::from);
        let all = Vec::from_iter(known.as_deref().into_iter().chain(addresses(text))).join(" ");
        snapshot.section_mut(ADDRESSES).set_text(&host, all);
    }
}

/// Reads the output of the tools that reach many hosts, and gives the hosts that it lacks.
fn unframe(sorted: &mut Sorted, wanted: &Wanted) -> Result<Vec<Missing>> {
    let digest = |name: &str, snapshot: &Snapshot| -> Result<(String, Snapshot)> {
        Ok((name.to_owned(), snapshot.clone()))
    };
    let note = |name: &str| {
        Ok(sorted.texts.iter().find(|own| own.file == name).map(|own| own.text.clone()))
    };
    let mut missing = bookkeeping::missing_by(note, Vec::new)?;
    // What an earlier run left of a host that is now missing says nothing about it today.
    sorted.hosts.retain(|(name, _)| missing.iter().all(|gone| !is_same(&gone.host, name)));
    for (file, bytes) in std::mem::take(&mut sorted.framed) {
        let hosts = transcript::read(
            &host_name(Path::new(&file)),
            Place::Alone,
            Box::new(&*bytes),
            wanted,
            &digest,
        );
        let earlier = sorted.hosts.len();
        for host in hosts.map_err(|error| error.about(&file))? {
            let Ok((name, snapshot)) = host.map_err(|gone| missing.push(gone)) else { continue };
            let same = sorted.hosts.iter_mut().take(earlier).find(|(own, _)| is_same(own, &name));
            let joined = same.and_then(|(_, own)| {
                let mut both = snapshot.clone();
                both.absorb(own.clone())
                    .and_then(|()| both.check_identities())
                    .ok()
                    .map(|()| *own = both)
            });
            sorted.hosts.extend(joined.is_none().then_some((name, snapshot)));
        }
    }
    Ok(missing)
}

/// NCCL's topology file alone may hold all the hosts of an NVLink domain.
fn split_domain(sorted: &mut Sorted) -> Result<()> {
    let [(_, only)] = &sorted.hosts[..] else { return Ok(()) };
    let sources = REGISTRY.iter().filter(|own| only.coverage(own.name) != Coverage::NeverTried);
    if sources.count() == 1 {
        let hosts = domain_hosts(only)?.into_iter();
        let hosts = Vec::from_iter(hosts.map(|(hash, own)| (format!("host {hash}"), own)));
        if !hosts.is_empty() {
            sorted.hosts = hosts;
        }
    }
    Ok(())
}

/// A job's script names no host, and holds for each of them.
fn share_settings(sorted: &mut Sorted) {
    let is_script =
        |(name, own): (&str, &Section)| name.is_empty() && own.entry("listed").is_none();
    let has_only_script = sorted.common.sections_under(JOB).map(is_script).eq([true]);
    if !has_only_script || sorted.hosts.is_empty() {
        return;
    }
    let settings = std::mem::take(sorted.common.section_mut(JOB));
    for (name, snapshot) in &mut sorted.hosts {
        if snapshot.sections_under(JOB).next().is_none() {
            *snapshot.section_mut(&format!("{JOB}{name}")) = settings.clone();
        }
    }
}

/// Makes each host's snapshot whole, and its name its own. Gives the hosts that are missing.
pub fn prepare(sorted: &mut Sorted, wanted: &Wanted) -> Result<Vec<Missing>> {
    let missing = unframe(sorted, wanted)?;
    split_domain(sorted)?;
    add_addresses(&mut sorted.common, &sorted.texts);
    if let ([(_, only)], [], []) = (&mut sorted.hosts[..], &sorted.unplaced[..], &missing[..]) {
        only.absorb(std::mem::take(&mut sorted.common))?;
        add_addresses(only, &sorted.texts);
        return Ok(missing);
    }
    sorted.hosts.order_by(|(a, _), (b, _)| hostlist::sort_key(a).cmp(&hostlist::sort_key(b)));
    share_settings(sorted);
    let logged: Vec<_> = sorted.common.sections_under(JOB).collect();
    let is_small = logged.len() * sorted.hosts.len() <= MOST_JOINS;
    let mut seen = HashMap::<String, usize>::new();
    for (name, snapshot) in &mut sorted.hosts {
        if name.is_empty() {
            *name = sorted.first_place.clone().unwrap_or("host".to_owned());
        }
        *name = host_name(Path::new(name.as_str()));
        // A job's script is for all of its hosts. NCCL's lines without a prefix are of one of them.
        let script =
            logged.iter().find(|(own, entries)| own.is_empty() && entries.entry("ports").is_none());
        if let Some((_, script)) =
            script.filter(|_| is_small && snapshot.sections_under(JOB).next().is_none())
        {
            *snapshot.section_mut(JOB) = (*script).clone();
        }
        let times = seen.entry(name.clone()).and_modify(|times| *times += 1).or_insert(1);
        if *times > 1 {
            *name = format!("{name} ({times})");
        } else if is_small && logged.iter().any(|(own, _)| is_same(own, name)) {
            snapshot.section_mut(SYSTEM).set_text("hostname", name.clone());
            for (own, entries) in logged.iter().filter(|(own, _)| !own.is_empty()) {
                *snapshot.section_mut(&format!("{JOB}{own}")) = (*entries).clone();
            }
            *snapshot.section_mut(ADDRESSES) = sorted.common.section(ADDRESSES).clone();
        }
    }
    Ok(missing)
}

/// The finding as one of this host. A job's names its host by itself.
pub fn placed(finding: &Finding, host: &str) -> Finding {
    let is_named = finding.scope == Scope::Job && is_same(&finding.name, host);
    let message =
        if is_named { finding.message.clone() } else { format!("{host}: {}", finding.message) };
    Finding { host: Some(host.to_owned()), message, ..finding.clone() }
}

fn is_logged(audited: &Audited, name: &str) -> bool {
    audited.host.snapshot.sections_under(JOB).any(|(own, _)| own == name)
}

/// A host's audit has seen the whole job's log, and speaks only for its own part of it.
fn own_outcome(audited: &Audited, host: &str, common: &Outcome) -> Outcome {
    let is_own = |finding: &Finding| {
        finding.scope != Scope::Job
            || is_same(&finding.name, host)
            || !(is_joined(audited, host) && is_logged(audited, &finding.name)
                || common.all_findings().any(|own| own.message == finding.message))
    };
    let mut outcome = audited.report.outcome.clone();
    outcome.findings =
        outcome.findings.iter().filter(|own| is_own(own)).map(|own| placed(own, host)).collect();
    outcome.waived.retain(|waived| is_own(&waived.finding));
    outcome.waived.iter_mut().for_each(|waived| waived.finding = placed(&waived.finding, host));
    outcome
}

fn is_joined(audited: &Audited, name: &str) -> bool {
    audited.host.snapshot.sections_under(JOB).any(|(own, _)| is_same(own, name))
}

/// Adds each host's findings, and those that only the comparison shows.
pub fn compare(
    members: &Members,
    common: &Outcome,
    missing: Vec<Missing>,
    rules: &RuleSet,
    found: &mut Found,
) -> Result<(Vec<CaseHost>, Vec<Outlier>)> {
    let mut summaries = Vec::new();
    for (name, audited) in members.names.iter().zip(&members.audited) {
        let outcome = own_outcome(audited, name, common);
        let report = Report::new(outcome.clone(), audited.report.incomplete.clone(), false);
        let mut told = HashSet::new();
        for gap in &report.incomplete {
            // Registers are missing for all of a host's adapters alike.
            let adapter = if gap.topic == Some(Topic::Registers) { "" } else { &gap.name };
            let name = format!("{name} {adapter}").trim_end().to_owned();
            found.gaps.extend(
                told.insert((name.clone(), gap.describe())).then(|| Gap { name, ..gap.clone() }),
            );
        }
        summaries.push(Ok(HostSummary::new(name, &audited.host, report)));
        found.add(outcome);
    }
    for Missing { host, reason, detail } in missing {
        let detail = if detail.is_empty() { detail } else { format!(" ({detail})") };
        found.gaps.push(Gap { name: host, ..Gap::whole(format!("missing, {reason}{detail}")) });
    }
    let fleet = FleetReport::new(summaries, rules, false)?;
    let audits: HashMap<&str, &Audited> =
        members.names.iter().copied().zip(&members.audited).collect();
    let mut hosts = Vec::new();
    for summary in &fleet.hosts {
        for finding in summary.findings.iter().filter(|own| own.scope == Scope::Fleet) {
            let pattern = finding.signature.clone();
            found.outcome.findings.push(Finding { pattern, ..placed(finding, &summary.name) });
        }
        hosts.extend(audits.get(&*summary.name).map(|audited| CaseHost {
            name: summary.name.clone(),
            status: summary.status,
            incomplete: summary.incomplete.clone(),
            overview: Overview { job: Vec::new(), ..Overview::of(&audited.host) },
            sockets: Vec::new(),
        }));
    }
    Ok((hosts, fleet.outliers))
}

/// Gives a picture to the first few hosts that have a fault.
pub fn add_pictures<'h>(hosts: &mut [CaseHost], members: &'h Members<'h>) {
    const MOST_PICTURES: usize = 8;
    let has_fault = |own: &&mut CaseHost| matches!(own.status, Status::Warning | Status::Error);
    for host in hosts.iter_mut().filter(has_fault).take(MOST_PICTURES) {
        let mut all = members.names.iter().zip(&members.audited);
        if let Some((_, own)) = all.find(|(name, _)| **name == host.name) {
            host.sockets = crate::topo::components(&own.host, &own.report.outcome.findings);
        }
    }
}

/// Adds the findings of the job's other hosts, and of the outputs that could be of any host.
pub fn add_rest(members: &Members, common: &Audited, unplaced: &[Audited], found: &mut Found) {
    let joined: Vec<&str> = members
        .names
        .iter()
        .zip(&members.audited)
        .filter(|(name, own)| is_joined(own, name))
        .map(|(name, _)| *name)
        .collect();
    let is_told = |finding: &Finding| {
        finding.scope == Scope::Job && joined.iter().any(|name| is_same(name, &finding.name))
    };
    let mut outcome = common.report.outcome.clone();
    outcome.findings.retain(|finding| !is_told(finding));
    outcome.waived.retain(|waived| !is_told(&waived.finding));
    for finding in outcome.findings.iter_mut().filter(|own| is_logged(common, &own.name)) {
        finding.host = Some(finding.name.clone()).filter(|name| !name.is_empty());
    }
    // It has no adapters, and is not meant to have any.
    outcome.skipped.clear();
    if common.host.snapshot.sections_under(JOB).next().is_none() {
        outcome.passed = 0;
    }
    found.add(outcome);
    found.gaps.extend(common.host.snapshot.gaps().map(|(_, what)| Gap::whole(what)));

    let hosts = hostlist::fold(&members.names);
    for audited in unplaced {
        let what = crate::audit::Evidence::recognised_in(&audited.host).join(" and ");
        let mut outcome = audited.report.outcome.clone();
        outcome.skipped.clear();
        for finding in &mut outcome.findings {
            finding.message = format!("in the {what} that names no host: {}", finding.message);
        }
        found.add(outcome);
        let of = if hosts.is_empty() { "any host".to_owned() } else { format!("any of {hosts}") };
        let gap = Gap::whole(format!(
            "an output of {what} could be of {of}, so it was judged by itself; put its prompt above it"
        ));
        let is_new = found.gaps.iter().all(|own| own.reason != gap.reason);
        found.gaps.extend(is_new.then_some(gap));
    }
}
