//! Every node's snapshot, through the user's own kubectl.

use crate::drain::Fault;
use crate::fleet::{Absence, Digest, Gathered, Missing};
use crate::kubernetes::{DOMAIN, Record};
use crate::snapshot::{SYSTEM, Snapshot};
use crate::system::{
    clock,
    program::{self, Stopped},
};
use crate::values::{Order, Result, date, limits, parallel};
use serde::Deserialize;
use serde_json::Value;
use std::{collections::HashMap, process::Command, time::Duration};

const PATIENCE: Duration = Duration::from_secs(300);
const POD_LABEL: &str = "app.kubernetes.io/name=hcaaudit";
/// One audit may be late or lost without making its node missing.
const INTERVALS_UNTIL_STALE: u64 = 3;
const SECONDS_UNTIL_STALE_WITHOUT_INTERVAL: u64 = 3600;

const NODE_COLUMNS: [&str; 3] = [
    ".metadata.name",
    ".status.nodeInfo.bootID",
    r#".status.conditions[?(@.type=="Ready")].status"#,
];
const POD_COLUMNS: [&str; 4] = [
    ".spec.nodeName",
    ".metadata.name",
    ".status.phase",
    ".status.containerStatuses[*].state.waiting.reason",
];

pub struct Query<'a> {
    pub context: Option<&'a str>,
    /// Where the pods are.
    pub namespace: Option<&'a str>,
    /// Which nodes are expected.
    pub selector: Option<&'a str>,
    pub max_age: Option<Duration>,
}

struct Node {
    name: String,
    boot_id: String,
    is_ready: bool,
}

struct Pod {
    name: String,
    /// Why it does not run.
    trouble: Option<String>,
}

#[derive(Deserialize)]
struct List {
    items: Vec<Value>,
}

impl Query<'_> {
    fn get(&self, kind: &str, options: &[String]) -> Result<String> {
        let mut kubectl = Command::new("kubectl");
        kubectl.args(["get", kind]).args(options);
        kubectl.args(self.context.map(|context| format!("--context={context}")));
        match program::run(&mut kubectl, PATIENCE, limits::KUBECTL_OUTPUT) {
            Ok(finished) if finished.status == Some(0) => Ok(finished.output),
            Ok(finished) => {
                let why = finished.complaints.trim().lines().last().unwrap_or("it gave no reason");
                Err(format!("kubectl could not list the {kind}: {why}").into())
            }
            Err(Stopped::NotStarted(error)) => {
                Err(format!("--kubernetes needs kubectl on the PATH: {error}").into())
            }
            Err(stopped) => Err(format!("kubectl {stopped}").into()),
        }
    }

    /// Whole nodes and pods are large, so kubectl picks the columns.
    fn table<const N: usize>(
        &self,
        kind: &str,
        columns: [&str; N],
        options: &[String],
    ) -> Result<Vec<[String; N]>> {
        let row = columns.map(|column| format!("{{{column}}}")).join(r#"{"\t"}"#);
        let output = format!(r#"--output=jsonpath={{range .items[*]}}{row}{{"\n"}}{{end}}"#);
        let cells = |line: &str| {
            let mut cells = line.split('\t');
            std::array::from_fn(|_| cells.next().unwrap_or_default().to_owned())
        };
        let text = self.get(kind, &[options, &[output]].concat())?;
        Ok(text.lines().filter(|line| line.contains('\t')).map(cells).collect())
    }

    fn nodes(&self) -> Result<Vec<Node>> {
        let selector = Vec::from_iter(self.selector.map(|own| format!("--selector={own}")));
        let rows = self.table("nodes", NODE_COLUMNS, &selector)?;
        limits::HOSTS.check(rows.len())?;
        if rows.is_empty() {
            let which = self.selector.map(|own| format!(" that matches {own}")).unwrap_or_default();
            return Err(format!("the cluster has no node{which}").into());
        }
        let node = |[name, boot_id, ready]: [String; 3]| Node {
            name,
            boot_id,
            is_ready: !matches!(ready.as_str(), "False" | "Unknown"),
        };
        Ok(rows.into_iter().map(node).collect())
    }

    /// By node. During an upgrade a node may have two, and then one that runs counts.
    fn pods(&self) -> Result<HashMap<String, Pod>> {
        let place = self.namespace.map(|own| format!("--namespace={own}"));
        let options =
            [place.unwrap_or("--all-namespaces".to_owned()), format!("--selector={POD_LABEL}")];
        let pod = |[node, name, phase, waiting]: [String; 4]| {
            let trouble = [waiting, phase].into_iter().find(|word| !word.is_empty());
            (node, Pod { name, trouble: trouble.filter(|word| word != "Running") })
        };
        let mut pods =
            Vec::from_iter(self.table("pods", POD_COLUMNS, &options)?.into_iter().map(pod));
        pods.order_by_key(|(_, pod)| pod.trouble.is_none());
        Ok(pods.into_iter().collect())
    }

    /// By node, each still unread, so that a garbled one costs only its node.
    fn records(&self) -> Result<HashMap<String, Value>> {
        let text = self.get(&format!("nodeaudits.{DOMAIN}"), &["--output=json".to_owned()])?;
        let list: List = serde_json::from_str(&text)
            .map_err(|error| format!("kubectl's list of the audits cannot be read: {error}"))?;
        let named = |mut item: Value| {
            let name = item["metadata"]["name"].as_str()?.to_owned();
            Some((name, item.get_mut("report")?.take()))
        };
        Ok(list.items.into_iter().filter_map(named).collect())
    }

    fn current_snapshot(
        &self,
        node: &Node,
        pod: Option<&Pod>,
        record: Option<&Value>,
        now: i64,
    ) -> std::result::Result<(Snapshot, Vec<Fault>), Missing> {
        let gone = |reason: Absence, detail: String| match node.is_ready {
            true => Missing::new(&node.name, reason, detail),
            false => Missing::new(
                &node.name,
                Absence::Unreachable,
                format!("the node is not ready; {detail}"),
            ),
        };
        let unreadable = |error| Missing::unreadable(&node.name, error);
        let pod =
            pod.ok_or_else(|| gone(Absence::NotInstalled, "it has no hcaaudit pod".into()))?;
        if let Some(trouble) = &pod.trouble {
            return Err(gone(
                Absence::Failed,
                format!("its pod {} is not running: {trouble}", pod.name),
            ));
        }
        let record = record.ok_or_else(|| {
            gone(
                Absence::Silent,
                format!("its pod {} has stored no snapshot; see its log", pod.name),
            )
        })?;
        let record =
            Record::deserialize(record).map_err(|error| unreadable(error.to_string().into()))?;
        let audited = date::moment(&record.audited).map_err(|error| unreadable(error.into()))?;
        let usual = record.interval_seconds.map(|each| each.saturating_mul(INTERVALS_UNTIL_STALE));
        let most = self.max_age.map(|age| age.as_secs()).or(usual);
        if now.abs_diff(audited) > most.unwrap_or(SECONDS_UNTIL_STALE_WITHOUT_INTERVAL) {
            let when = if audited < now { "stale" } else { "dated in the future" };
            return Err(gone(
                Absence::Silent,
                format!("its snapshot is {when}: {}", record.audited),
            ));
        }
        let snapshot =
            record.snapshot().ok_or_else(|| gone(Absence::Failed, record.message.clone()))?;
        let snapshot = snapshot.map_err(unreadable)?;
        let boot_id = snapshot.section(SYSTEM).text("boot_id").ok();
        if boot_id.is_some_and(|own| !node.boot_id.is_empty() && own != node.boot_id) {
            return Err(gone(
                Absence::Silent,
                "its snapshot is stale: the node has rebooted since".into(),
            ));
        }
        Ok((snapshot, record.faults()))
    }

    /// `amend` gets each digest with the faults that its node has found itself.
    pub fn gather<T: Send>(
        &self,
        digest: Digest<T>,
        amend: impl Fn(&mut T, Vec<Fault>) + Sync,
    ) -> Result<Gathered<T>> {
        let (nodes, pods) = (self.nodes()?, self.pods()?);
        if pods.is_empty() {
            let place =
                self.namespace.map_or("cluster".to_owned(), |own| format!("namespace {own}"));
            return Err(
                format!("the {place} has no hcaaudit pod; the Helm chart installs them").into()
            );
        }
        let (records, now) = (self.records()?, clock::now());
        let judge = |node: &Node| {
            let (snapshot, faults) =
                self.current_snapshot(node, pods.get(&node.name), records.get(&node.name), now)?;
            let mut digested = digest(&node.name, &snapshot)
                .map_err(|error| Missing::unreadable(&node.name, error))?;
            amend(&mut digested, faults);
            Ok(digested)
        };
        Ok(parallel::map(&nodes, judge))
    }
}
