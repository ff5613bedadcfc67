//! The GPUs and a job's hosts in a report, each set of likes in one entry.

use super::page::Page;
use crate::audit::overview::{Gpu, LoggedHost};
use crate::facts::names;
use crate::values::{Distance, Order, Value, group_by, hostlist, text::count};

/// `Gen5 x16`, or `7 Gen5 x16, 1 Gen5 x4 (53:00.0)` where they differ.
fn tally(gpus: &[&Gpu], words: impl Fn(&Gpu) -> Option<String>) -> Option<String> {
    let mut groups = group_by(
        gpus.iter().filter_map(|gpu| Some((words(gpu)?, gpu.name.as_str()))),
        |(words, _)| words.clone(),
    );
    groups.order_by_key(|group| std::cmp::Reverse(group.len()));
    let spell = |group: &Vec<(String, &str)>| {
        let (words, _) = group.first()?;
        let names: Vec<&str> = group.iter().map(|(_, name)| *name).collect();
        Some(match group.len() {
            all if all == gpus.len() => words.clone(),
            1..=3 => format!("{words} ({})", names.join(", ")),
            many => format!("{words} ({many} of them)"),
        })
    };
    (!groups.is_empty()).then(|| groups.iter().filter_map(spell).collect::<Vec<_>>().join("; "))
}

/// It does not give the present speed, so that an idle host and a busy one have the same report.
fn bus(gpus: &[&Gpu]) -> Option<String> {
    Some(format!(
        "{} when busy; an idle GPU lowers its speed",
        tally(gpus, |gpu| gpu.link.clone())?
    ))
}

fn nearness(gpu: &Gpu) -> Option<String> {
    Some(match gpu.nearest_adapter? {
        near if near.is_near() => format!("an adapter under its switch, {}", near.name()),
        Distance::Sys => "no adapter on its socket, SYS".to_owned(),
        far => format!("an adapter across the CPU, {}", far.name()),
    })
}

/// Each entry's heading, and its rows.
pub fn entries(gpus: &[Gpu]) -> Vec<(String, Vec<(&'static str, String)>)> {
    let model = |gpu: &Gpu| gpu.facts.get(names::PCI_MODEL).map(Value::to_string);
    let entry = |alike: Vec<&Gpu>| {
        let first = alike.first()?;
        let heading = match (model(first), alike.len()) {
            (model, 1) => format!(
                "{}{}  {}",
                if first.device.is_some() { "GPU " } else { "" },
                first.name,
                model.unwrap_or_default()
            ),
            (Some(model), many) => format!("{many} × GPU  {model}"),
            (None, many) => format!("{many} × GPU"),
        };
        let rows = [("bus", bus(&alike)), ("reach", tally(&alike, nearness))];
        Some((heading, rows.into_iter().filter_map(|(label, text)| Some((label, text?))).collect()))
    };
    group_by(gpus, |gpu| model(gpu)).into_iter().filter_map(entry).collect()
}

pub fn list(page: &mut Page, gpus: &[Gpu]) {
    page.gap();
    for (heading, rows) in entries(gpus) {
        page.line(heading);
        rows.iter().for_each(|(label, text)| page.hanging(&format!("  {label:<7} "), text));
    }
}

/// The hosts that did the same, commonest first, with what that is.
pub fn job_groups(hosts: &[LoggedHost]) -> Vec<(String, String)> {
    let words = |host: &LoggedHost| {
        let parts = [
            host.network.as_ref().map(|network| format!("network {network}")),
            (!host.adapters.is_empty()).then(|| count(host.adapters.len(), "adapter")),
            host.gpudirect.map(|is_on| if is_on { "GPUDirect" } else { "no GPUDirect" }.to_owned()),
        ];
        Some(parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
            .filter(|words| !words.is_empty())
    };
    // Without NCCL's lines there is nothing to say of any.
    let is_told = hosts.iter().any(|host| words(host).is_some());
    let mut groups = group_by(hosts.iter().filter(|_| is_told), |host| words(host));
    groups.order_by_key(|group| std::cmp::Reverse(group.len()));
    let spell = |group: &Vec<&LoggedHost>| {
        let names: Vec<&str> = group.iter().map(|host| host.host.as_str()).collect();
        Some((
            hostlist::fold(&names),
            words(group.first()?).unwrap_or("the log does not show its network".to_owned()),
        ))
    };
    groups.iter().filter_map(spell).collect()
}

pub fn job(page: &mut Page, hosts: &[LoggedHost]) {
    if !job_groups(hosts).is_empty() {
        page.gap();
        page.line(format!("A job's log of {}", count(hosts.len(), "host")));
        job_groups(hosts)
            .iter()
            .for_each(|(names, words)| page.hanging("  ", &format!("{names}: {words}")));
    }
}
