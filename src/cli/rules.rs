//! `hcaaudit rules` and `hcaaudit explain`

use super::{TextOrJson, output, policy::Policy};
use crate::audit::Status;
use crate::render::{self, text::rules::as_json};
use crate::rules::RuleSet;
use crate::values::Result;
use crate::values::text::{count, printable};
use serde_json::json;
use std::path::PathBuf;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Action {
    List,
    Test,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// List the rules, or run the test cases inside them
    #[arg(default_value = "list")]
    action: Action,
    /// More rule files, as with --rules
    #[arg(value_name = "PATH")]
    files: Vec<PathBuf>,
    /// List only the rules that match this line of a log, or that hold these words
    #[arg(long, value_name = "WORDS", num_args = 1..)]
    search: Vec<String>,
    /// How to print the result
    #[arg(long, default_value = "text", ignore_case = true)]
    format: TextOrJson,
}

#[derive(clap::Args)]
pub struct ExplainArguments {
    /// A rule id, as `hcaaudit rules` lists them
    rule: String,
    /// How to print the rule
    #[arg(long, default_value = "text", ignore_case = true)]
    format: TextOrJson,
}

pub fn run(arguments: &Arguments, policy: &Policy) -> Result<Status> {
    let set = policy.load_for_listing(&arguments.files)?;
    let words = arguments.search.join(" ");
    let rules = if words.is_empty() { set.all().collect() } else { set.search(&words) };
    if rules.is_empty() {
        return Err(
            "no rule has all of these words; try fewer, or give the whole log to `hcaaudit FILE`"
                .into(),
        );
    }
    output::print(&match (arguments.action, arguments.format) {
        (Action::Test, format) => return test(&set, format),
        (Action::List, TextOrJson::Text) if !words.is_empty() => {
            render::text::rules::found(&rules, &set.signatures)
        }
        (Action::List, TextOrJson::Text) => render::text::rules::list(&rules),
        (Action::List, TextOrJson::Json) => {
            render::json(&json!({"rules": rules.into_iter().map(as_json).collect::<Vec<_>>()}))
        }
    })?;
    Ok(Status::Ok)
}

fn test(set: &RuleSet, format: TextOrJson) -> Result<Status> {
    let cases = || set.enabled().flat_map(|rule| rule.cases.iter().map(move |case| (rule, case)));
    let failures: Vec<_> = cases()
        .filter_map(|(rule, case)| Some((rule, case.line, case.run(rule, &set.signatures).err()?)))
        .collect();
    let passed = cases().count() - failures.len();
    let untested: Vec<&String> =
        set.enabled().filter(|rule| rule.cases.is_empty()).map(|rule| &rule.id).collect();
    // Only a built-in rule has an edition.
    let of_site = cases().filter(|(rule, _)| rule.edition.is_none()).count();
    let share = if of_site == 0 || of_site == cases().count() {
        String::new()
    } else {
        format!(" The site's rules have {}.", count(of_site, "case"))
    };
    let status = if failures.is_empty() { Status::Ok } else { Status::Error };
    let place = |origin: &str, line: usize| {
        format!("{}:{line}", origin.rsplit_once(':').map_or(origin, |p| p.0))
    };
    output::print(&match format {
        TextOrJson::Text => {
            let lines = failures.iter().map(|(rule, line, problem)| {
                format!(
                    "{}\n",
                    printable(&format!("{}: {}: {problem}", place(&rule.origin, *line), rule.id))
                )
            });
            format!(
                "{}{} passed, {} failed.{share}\n",
                lines
                    .chain(untested.iter().map(|id| format!("{id} has no cases.\n")))
                    .collect::<String>(),
                count(passed, "case"),
                failures.len()
            )
        }
        TextOrJson::Json => {
            let failed = failures.iter().map(|(rule, line, problem)| {
                json!({"rule": rule.id, "origin": place(&rule.origin, *line), "problem": problem})
            });
            render::json(
                &json!({"status": status, "passed": passed, "failed": failed.collect::<Vec<_>>(), "untested": untested}),
            )
        }
    })?;
    Ok(status)
}

pub fn explain(arguments: &ExplainArguments, policy: &Policy) -> Result<Status> {
    let set = policy.load_for_listing(&[])?;
    let rule = set
        .find(&arguments.rule)
        .map_err(|error| format!("{error} (a site's rule needs its --rules)"))?;
    output::print(&match arguments.format {
        TextOrJson::Text => render::text::rules::explain(rule),
        TextOrJson::Json => render::json(&as_json(rule)),
    })?;
    Ok(Status::Ok)
}
