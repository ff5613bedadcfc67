//! One function for each parser. Each drives its input on to a rendered report.

use crate::audit::{self, baseline};
use crate::facts::Inventory;
use crate::fleet::analysis::{FleetReport, HostSummary};
use crate::fleet::transport::transcript::{self, Place};
use crate::host::{Host, Selection};
use crate::rules::{Choice, RuleSet};
use crate::snapshot::{self, Entry, Snapshot};
use crate::values::{hostlist, text::decode};
use crate::{bench, fabric, pci, perf, render, sources, subnet};
use std::sync::LazyLock;

static RULES: LazyLock<RuleSet> =
    LazyLock::new(|| RuleSet::load(&[], &Choice::default()).unwrap_or_default());

fn report_on(snapshot: Snapshot, rules: &RuleSet) {
    if let Ok(host) = Host::new(&snapshot, &Selection { all_devices: true, ..Selection::default() })
    {
        let report = audit::audit(&host, rules, None, false);
        render::shell::fix::live(&report);
        render::text::audit::render(&crate::case::Case::of_host(&host, report, rules, false), true);
        baseline::expectations(&Inventory::of(&host, true, |_| true));
    }
    let redacted = sources::redact(&snapshot);
    assert!(snapshot::parse(&snapshot::write(&redacted)).is_ok());
}

pub fn config(bytes: &[u8]) {
    let (mut snapshot, mut config) = (Snapshot::default(), pci::ConfigSpace::default());
    config.insert(0, bytes);
    snapshot.section_mut("pci/0000:02:00.0").set("config", Entry::Config(config));
    report_on(snapshot, &RULES);
}

/// lspci text, snapshots and archives.
pub fn input(bytes: &[u8]) {
    if let Ok(snapshot) = sources::read_stream(bytes, &sources::Wanted::default()) {
        report_on(snapshot, &RULES);
    }
}

/// One command's output, which the first byte chooses. Its prompt hands the parser every line.
/// `FUZZ_SOURCE` keeps a run to the source of that name.
pub fn output(bytes: &[u8]) {
    let only = std::env::var("FUZZ_SOURCE").ok();
    let chosen = sources::REGISTRY
        .iter()
        .filter(|source| only.as_deref().is_none_or(|name| name == source.name));
    let outputs: Vec<_> = chosen.filter_map(|source| source.output.as_ref()).collect();
    let Some((&choice, text)) = bytes.split_first() else { return };
    let command =
        outputs.get(usize::from(choice) % outputs.len()).map_or("", |output| output.usual);
    if let Ok(snapshot) = sources::read_text(&format!("$ {command}\n{}", decode(text))) {
        report_on(snapshot, &RULES);
    }
}

pub fn vpd(bytes: &[u8]) {
    pci::vpd::fields(|at, length| Some(bytes.iter().skip(at).take(length).copied().collect()));
}

/// The files of a history, with a zero byte between them.
pub fn history(bytes: &[u8]) {
    static SNAPSHOT: LazyLock<Snapshot> = LazyLock::new(|| {
        snapshot::parse(include_str!("../fixtures/formats/snapshot-2.jsonl")).unwrap()
    });
    let folder = tempfile::tempdir().unwrap();
    let names = ["memory.json", "events.jsonl", "counters.jsonl"].into_iter();
    for (name, content) in
        names.zip(bytes.split(|&byte| byte == 0)).chain([("hcaaudit-history", &b"1"[..])])
    {
        std::fs::write(folder.path().join(name), content).unwrap();
    }
    crate::system::history::audit(
        folder.path(),
        &mut Host::new(&SNAPSHOT, &Selection::default()).unwrap(),
        &RULES,
        false,
        std::time::Duration::ZERO,
    );
    if let Ok(timeline) = crate::system::history::timeline(folder.path(), None) {
        render::text::history::render(&timeline);
        render::html::history::render(&timeline);
    }
}

pub fn rules(bytes: &[u8]) {
    let files = [("fuzz.yaml".to_owned(), decode(bytes).into_owned())];
    if let Ok(set) = RuleSet::load(&files, &Choice::default()) {
        for rule in set.all().filter(|rule| rule.edition.is_none()) {
            rule.cases.iter().for_each(|case| drop(case.run(rule, &set.signatures)));
            render::text::rules::explain(rule);
        }
    }
}

/// The output of pdsh, clush, dshbak, srun, kubectl and Ansible.
pub fn labelled(bytes: &[u8]) {
    let digest = |name: &str, snapshot: &Snapshot| {
        let host = Host::new(snapshot, &Selection::default())?;
        Ok(HostSummary::new(name, &host, audit::audit(&host, &RULES, Some(name), false)))
    };
    if let Ok(gathered) =
        transcript::read("n1", Place::Alone, Box::new(bytes), &sources::Wanted::default(), &digest)
    {
        FleetReport::new(gathered, &RULES, false)
            .iter()
            .for_each(|fleet| drop(render::text::fleet::render(fleet, true)));
    }
}

pub fn hosts(bytes: &[u8]) {
    hostlist::expand(&decode(bytes)).iter().for_each(|hosts| drop(hostlist::fold(hosts)));
}

/// Topologies, counters and traces.
pub fn subnet(bytes: &[u8]) {
    let text = decode(bytes);
    let evidence = fabric::Evidence {
        topology: subnet::parse_topology(&text).unwrap_or_default(),
        earlier: text.get(..text.len() / 2).and_then(|half| subnet::parse_topology(half).ok()),
        readings: subnet::parse_counters(&text).into_iter().collect(),
        path: (bytes.len() % 2 == 0).then(|| ["n1", "n2"].map(String::from)),
        traces: vec![text.to_string()],
        ..fabric::Evidence::default()
    };
    fabric::judge(&evidence, &RULES, false)
        .iter()
        .for_each(|report| drop(render::text::fabric::render(report)));
}

pub fn benchmark(bytes: &[u8]) {
    let text = decode(bytes);
    let runs = bench::parse(&text).ok().or_else(|| Some(vec![bench::typed_figure(&text)?.ok()?]));
    if let Some(report) = runs.and_then(|runs| perf::judge(&[(String::new(), runs)], &[], &RULES)) {
        render::text::perf::render(&report);
        render::svg::perf::render(&report);
    }
}
