//! `hcaaudit kubernetes`, and the options with which `fleet` reads a cluster.

use super::examination::{Examination, Examined, Extras};
use super::health::{self, Checked, Checker};
use super::{complain, input::seconds, output, policy::Policy};
use crate::audit::Status;
use crate::drain::Standing;
use crate::fleet::{Digest, Gathered, analysis::HostSummary};
use crate::kubernetes::{Node, Record, Verdict, add_own_faults, pacing};
use crate::render::{self, monitoring::prometheus};
use crate::rules::RuleSet;
use crate::system::clock;
use crate::system::kubernetes::{
    client::{Client, chance},
    kubectl::Query,
    scrape::Metrics,
};
use crate::values::{Error, Result};
use signal_hook::consts::{SIGINT, SIGTERM};
use std::time::{Duration, Instant};
use std::{env, net::SocketAddr, path::PathBuf};

/// Names its state file, and labels its metric.
const CONSUMER: &str = "kubernetes";

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    examination: Examination,
    /// This node's name in the cluster
    #[arg(long, env = "NODE_NAME", hide_env_values = true, value_name = "NAME", value_parser = node_name)]
    node: String,
    /// Keep running, and audit this often [default: audit once]
    #[arg(long, value_name = "SECONDS", value_parser = interval)]
    interval: Option<Duration>,
    /// Keep new pods off the node while it has a problem
    #[arg(long)]
    taint: bool,
    /// Set no condition and record no event, as where node-problem-detector does
    #[arg(long)]
    no_condition: bool,
    /// Replace this file with the metrics after each audit, for node_exporter
    #[arg(long, value_name = "FILE")]
    metrics_file: Option<PathBuf>,
    /// Serve the metrics at /metrics on this address, such as 192.0.2.7:9743
    #[arg(long, value_name = "ADDRESS", requires = "interval", value_parser = address)]
    listen: Option<SocketAddr>,
    /// The API server [default: the one that Kubernetes names to a pod]
    #[arg(long, value_name = "URL", value_parser = https_url)]
    server: Option<String>,
    /// The folder with the service account's `token` and the server's `ca.crt`
    #[arg(
        long,
        value_name = "DIR",
        default_value = "/var/run/secrets/kubernetes.io/serviceaccount"
    )]
    service_account: PathBuf,
    #[command(flatten)]
    health: health::Options,
}

/// The name becomes part of a URL.
fn node_name(text: &str) -> std::result::Result<String, &'static str> {
    let is_letter = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_name = text.len() <= 253
        && text.starts_with(is_letter)
        && text.chars().all(|c| is_letter(c) || c == '-' || c == '.');
    is_name.then(|| text.to_owned()).ok_or("expected a name as `kubectl get nodes` prints it")
}

fn interval(text: &str) -> std::result::Result<Duration, &'static str> {
    seconds(text).ok().filter(|time| time.as_secs() > 0).ok_or("expected seconds, from 1 to 86400")
}

/// Kubernetes gives a pod's IPv6 address without brackets, and the chart adds the port to it.
fn address(text: &str) -> std::result::Result<SocketAddr, &'static str> {
    let parts = text.rsplit_once(':').and_then(|(host, port)| {
        Some(SocketAddr::new(host.trim_matches(['[', ']']).parse().ok()?, port.parse().ok()?))
    });
    parts.ok_or("expected an IP address and a port, such as 192.0.2.7:9743")
}

fn https_url(text: &str) -> std::result::Result<String, &'static str> {
    text.starts_with("https://").then(|| text.to_owned()).ok_or("expected https://HOST:PORT")
}

fn server_of_pod() -> Result<String> {
    match (env::var("KUBERNETES_SERVICE_HOST"), env::var("KUBERNETES_SERVICE_PORT")) {
        (Ok(host), Ok(port)) if host.contains(':') => Ok(format!("https://[{host}]:{port}")),
        (Ok(host), Ok(port)) => Ok(format!("https://{host}:{port}")),
        _ => Err("this is not a Kubernetes pod; give --server and --service-account".into()),
    }
}

/// What lasts from one audit to the next.
struct Reporter<'a> {
    arguments: &'a Arguments,
    server: String,
    checker: Checker<'a>,
    scraped: Option<Metrics>,
    /// The last verdict in the log, with what then ailed the history.
    printed: Option<(Verdict, Option<Vec<String>>)>,
    /// The audits in a row whose verdict the API server did not take.
    failures: u32,
    /// After such a failure, the server gets no request before this time.
    retry_at: Option<Instant>,
}

impl Reporter<'_> {
    fn publish_metrics(&self, checked: &Checked) -> Result<()> {
        let text =
            checked.examined.as_ref().map_or_else(|_| prometheus::failure(), Examined::metrics)
                + &prometheus::health(CONSUMER, checked.decision.code());
        self.scraped.iter().for_each(|scraped| scraped.replace(text.clone()));
        self.arguments.metrics_file.iter().try_for_each(|file| output::deliver(&text, Some(file)))
    }

    /// A process that remembers nothing could never count enough clean checks to clear a node.
    fn standing(&self, node: &Node) -> Option<Standing> {
        match self.arguments {
            _ if !self.checker.remembers() => None,
            Arguments { taint: true, .. } => Some(node.standing_by_taint()),
            Arguments { no_condition: false, .. } => node.standing_by_condition(),
            _ => None,
        }
    }

    /// Each write is tried, whatever became of the one before it.
    fn tell_cluster(
        &self,
        node: &Node,
        verdict: &Verdict,
        examined: Option<&Examined>,
    ) -> Vec<Result<()>> {
        let (Arguments { interval, taint, no_condition, .. }, now) = (self.arguments, clock::now());
        let condition = (!no_condition)
            .then(|| node.set_condition(verdict, now).and_then(|()| node.announce(verdict, now)));
        let taint = taint.then(|| node.set_taint(verdict));
        let findings = examined.map_or(&[][..], |each| &each.case.report.outcome.findings);
        let snapshot = examined.map(|each| &each.snapshot);
        let record = Record::new(verdict, findings, snapshot, *interval, now);
        let stored = record.and_then(|record| record.store(node));
        [condition, taint, Some(stored)].into_iter().flatten().collect()
    }

    fn plan_retry(&mut self, has_failed: bool, asked: Option<Duration>) {
        self.failures = if has_failed { self.failures.saturating_add(1) } else { 0 };
        let wait = has_failed.then(|| pacing::after_failures(self.failures, asked, chance()));
        if let Some(wait) = wait.filter(|_| self.arguments.interval.is_some()) {
            complain(format!("the next try at the API server is in {} seconds", wait.as_secs()));
        }
        self.retry_at = wait.map(|wait| Instant::now() + wait);
    }

    /// The pod's log gets the whole report, but only when the verdict has changed.
    fn print(&mut self, verdict: Verdict, examined: Result<Examined>) -> Result<()> {
        let history =
            examined.as_ref().ok().and_then(|each| each.case.report.history_problems.clone());
        let news = Some((verdict, history));
        if self.printed == news {
            return Ok(());
        }
        self.printed = news;
        match examined {
            Ok(Examined { case, .. }) => output::print(&render::text::audit::render(&case, false)),
            Err(error) => {
                complain(error);
                Ok(())
            }
        }
    }

    /// An error says that the verdict has not reached every place that it should.
    fn audit(&mut self, policy: &Policy) -> Result<Status> {
        let Arguments { node, service_account, .. } = self.arguments;
        let is_due = self.retry_at.is_none_or(|time| time <= Instant::now());
        let mut outcomes = Vec::new();
        let client = is_due.then(|| Client::open(&self.server, service_account));
        let client = client.and_then(|opened| opened.map_err(|e| outcomes.push(Err(e))).ok());
        let node = client.as_ref().map(|client| Node::fetch(client, node));
        let node = node.and_then(|fetched| fetched.map_err(|e| outcomes.push(Err(e))).ok());
        // The snapshot stands in for `capture`, so it holds what `fleet` needs to name a part.
        let extras = Extras { labels: true, ..Extras::default() };
        let standing = node.as_ref().and_then(|node| self.standing(node));
        let checked = self.checker.run(policy, extras, standing);
        let verdict = Verdict::of(&checked.decision, &checked.line);
        let (status, published) = (verdict.status, self.publish_metrics(&checked));
        let examined = checked.examined.as_ref().ok();
        outcomes.extend(node.iter().flat_map(|node| self.tell_cluster(node, &verdict, examined)));
        if is_due {
            let asked = client.as_ref().and_then(|client| client.asked_to_wait.get());
            self.plan_retry(outcomes.iter().any(Result::is_err), asked);
        }
        outcomes.extend([published, self.print(verdict, checked.examined)]);
        let failures: Vec<String> =
            outcomes.into_iter().filter_map(Result::err).map(|error| error.to_string()).collect();
        if failures.is_empty() { Ok(status) } else { Err(Error::Many(failures)) }
    }
}

pub fn run(arguments: &Arguments, policy: &Policy) -> Result<Status> {
    arguments.examination.input.refuse_to_replace(arguments.metrics_file.as_deref())?;
    let mut reporter = Reporter {
        arguments,
        server: arguments.server.clone().map_or_else(server_of_pod, Ok)?,
        scraped: arguments.listen.map(Metrics::serve).transpose()?,
        checker: Checker::new(
            &arguments.examination,
            &arguments.health,
            CONSUMER,
            arguments.interval.is_some(),
        ),
        printed: None,
        failures: 0,
        retry_at: None,
    };
    let Some(interval) = arguments.interval else { return reporter.audit(policy) };
    // The first process of a container gets only the signals that it handles.
    for signal in [SIGTERM, SIGINT] {
        signal_hook::flag::register_conditional_shutdown(
            signal,
            0,
            crate::system::interrupts::is_idle(),
        )?;
    }
    loop {
        reporter.audit(policy).map_err(complain).ok();
        // The audits and the metrics go on while the API server is left alone.
        let usual = pacing::between_audits(interval, chance());
        let retry = reporter.retry_at.map(|time| time.saturating_duration_since(Instant::now()));
        std::thread::sleep(retry.map_or(usual, |retry| retry.min(usual)));
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Through kubectl")]
#[group(skip)]
pub struct ClusterArguments {
    /// Read the snapshots that the Helm chart's pods have stored
    #[arg(long, conflicts_with_all = ["paths", "pdsh", "tools", "counters"])]
    kubernetes: bool,
    /// Expect only the nodes with these labels, such as nvidia.com/gpu.present=true
    #[arg(long, value_name = "LABELS", requires = "kubernetes")]
    selector: Option<String>,
    /// The pods' namespace [default: any]
    #[arg(short = 'n', long, value_name = "NAME", requires = "kubernetes")]
    namespace: Option<String>,
    /// The kubeconfig context [default: the current one]
    #[arg(long, value_name = "NAME", requires = "kubernetes")]
    context: Option<String>,
    /// Count a node with an older snapshot as missing [default: three of its pod's intervals]
    #[arg(long, value_name = "SECONDS", value_parser = interval, requires = "kubernetes")]
    max_age: Option<Duration>,
}

impl ClusterArguments {
    pub fn is_chosen(&self) -> bool {
        self.kubernetes
    }

    pub fn gather(
        &self,
        digest: Digest<HostSummary>,
        rules: &RuleSet,
    ) -> Result<Gathered<HostSummary>> {
        let query = Query {
            context: self.context.as_deref(),
            namespace: self.namespace.as_deref(),
            selector: self.selector.as_deref(),
            max_age: self.max_age,
        };
        query.gather(digest, |summary, faults| add_own_faults(summary, faults, rules))
    }
}
