//! The lines that open and close the report of a case, for every format that has sentences.

use crate::audit::{Finding, Symptom};
use crate::case::{Case, FabricSummary, Verdict};
use crate::perf::Standing;
use crate::values::{Order, Value, hostlist, text::count};

/// More hosts than this are counted, and not named.
const MOST_NAMED_HOSTS: usize = 4;
const MOST_RESULTS: usize = 6;

/// In the unit that its benchmark prints.
fn rate(verdict: &Verdict, gbps: f64) -> String {
    let (figure, unit) = if verdict.bus_bandwidth { (gbps / 8.0, "GB/s") } else { (gbps, "Gb/s") };
    format!("{} {unit}", Value::from(if figure >= 100.0 { figure.round() } else { figure }))
}

fn result(verdict: &Verdict) -> String {
    let place = match (&verdict.peer, verdict.hosts.len()) {
        (Some(peer), _) => format!(" with {peer}"),
        (None, 0) => String::new(),
        (None, nodes) => format!(" on {}", count(nodes, "node")),
    };
    let figure = match verdict.measured_gbps {
        _ if verdict.failed => "the run failed".to_owned(),
        Some(gbps) => rate(verdict, gbps),
        None => "no bandwidth".to_owned(),
    };
    let ceiling = verdict.ceiling_gbps.zip(verdict.limited_by.as_ref());
    let ceiling =
        ceiling.map(|(gbps, limit)| format!(", where {limit} allows {}", rate(verdict, gbps)));
    let standing = match (verdict.verdict, &verdict.set_aside) {
        (Some(Standing::AtCeiling), _) => ". That is normal.".to_owned(),
        (_, Some(why)) => format!("; {why}"),
        _ => String::new(),
    };
    format!("{}{place}: {figure}{}{standing}", verdict.test, ceiling.unwrap_or_default())
}

fn fabric(fabric: &FabricSummary) -> String {
    let counters = match fabric.counter_readings {
        0 => "counters not read",
        1 => "counters read once",
        _ => "counters read twice",
    };
    match fabric.links {
        0 => format!("Fabric: no topology, {counters}"),
        links => format!(
            "Fabric: {}, {}, {}, {counters}",
            count(fabric.switches, "switch"),
            count(fabric.adapters, "adapter"),
            count(links, "link")
        ),
    }
}

/// What the case is about: its results, its hosts and its fabric.
pub fn opening(case: &Case) -> Vec<String> {
    let mut results: Vec<&Verdict> = case.results.iter().collect();
    results.order_by_key(|own| own.set_aside.is_some() || own.verdict == Some(Standing::AtCeiling));
    let mut lines: Vec<String> = results.into_iter().map(result).collect();
    lines.dedup();
    if lines.len() > MOST_RESULTS {
        let more = lines.split_off(MOST_RESULTS).len();
        lines.push(format!("... and {more} more; --format json lists them all"));
    }
    if let Some(pairs) = &case.pairs {
        lines.push(format!("Pair tests: {}", pairs.report.headline()));
        lines.extend(pairs.report.test_lines(false));
    }
    let names: Vec<&String> = case.hosts.iter().map(|host| &host.name).collect();
    let list = match names.len() {
        ..=MOST_NAMED_HOSTS => Vec::from_iter(names.iter().map(|name| name.as_str())).join(", "),
        _ => hostlist::fold(&names),
    };
    lines.extend(
        (!names.is_empty()).then(|| format!("{} judged: {list}", count(names.len(), "host"))),
    );
    lines.extend(case.fabric.as_ref().map(fabric));
    lines
}

/// A finding's message, which says so if it explains the complaint.
pub fn message(finding: &Finding) -> String {
    let ending = match finding.accounts_for {
        Some(Symptom::Result) => ", which explains the result",
        Some(Symptom::Failure) => ", which explains the job's failure",
        None => "",
    };
    finding.message.replace('\n', " ") + ending
}

/// `None` where the list of a healthy host's hardware says as much.
pub fn sound(case: &Case) -> Option<String> {
    let sound = &case.sound;
    let findings = &case.report.outcome.findings;
    let has_bad_port = findings.iter().any(|own| own.is_problem() && own.port.is_some());
    let ports = sound.port_gbps.filter(|_| sound.ports > 0).map(|gbps| {
        let which = match (sound.ports, sound.all_ports) {
            (1, 1) => "the port is".to_owned(),
            (2, 2) => "both ports are".to_owned(),
            (own, all) if own == all => format!("all {all} ports are"),
            // The others may be slower or uncabled on purpose, as a storage card's are.
            (1, _) if !has_bad_port => "1 port is".to_owned(),
            (own, _) if !has_bad_port => format!("{own} ports are"),
            (1, all) => format!("1 of {all} ports is"),
            (own, all) => format!("{own} of {all} ports are"),
        };
        format!("{which} active at {} Gb/s", Value::from(gbps))
    });
    let others = [
        (sound.pcie_links, "no adapter's PCIe link is degraded"),
        (sound.gpudirect, "GPUDirect is on"),
    ];
    let others = others.into_iter().filter(|(is_so, _)| *is_so).map(|(_, words)| words.to_owned());
    let mut parts: Vec<String> = ports.into_iter().chain(others).collect();
    let is_wanted = !case.results.is_empty()
        || !case.hosts.is_empty()
        || findings.iter().any(Finding::is_problem);
    let last = parts.pop().filter(|_| is_wanted)?;
    Some(match parts.is_empty() {
        true => format!("Sound: {last}."),
        false => format!("Sound: {}, and {last}.", parts.join(", ")),
    })
}
