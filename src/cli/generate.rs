//! `hcaaudit generate`: the documents that come from the program's own definitions.

use super::{Cli, output, policy::Policy};
use crate::rules::{Choice, Rule, RuleSet};
use crate::values::Result;
use crate::{audit::Status, render};
use clap::CommandFactory;
use clap_complete::Shell;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Document {
    Man,
    Bash,
    Zsh,
    Fish,
    FactsPage,
    RulesPage,
    MessagesPage,
    SourcesPage,
    CollectScript,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// What to print
    document: Document,
}

/// One page, with a section for each command.
fn man_page(out: &mut Vec<u8>) -> std::io::Result<()> {
    let mut command = Cli::command().disable_help_subcommand(true);
    command.build();
    let page = clap_mangen::Man::new(command.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    page.render_options_section(out)?;
    for subcommand in command.get_subcommands() {
        let mut options = Vec::new();
        clap_mangen::Man::new(subcommand.clone()).render_options_section(&mut options)?;
        let about = subcommand.get_about().map(ToString::to_string).unwrap_or_default();
        let title = format!(".SH \"HCAAUDIT {}\"\n{about}.", subcommand.get_name().to_uppercase());
        out.extend(String::from_utf8_lossy(&options).replace(".SH OPTIONS", &title).bytes());
    }
    page.render_extra_section(out)
}

fn of_built_in_rules(page: fn(&[&Rule]) -> String) -> Result<Vec<u8>> {
    let set = RuleSet::load(&[], &Choice { for_listing: true, ..Choice::default() })?;
    Ok(page(&Vec::from_iter(set.all())).into())
}

pub fn run(arguments: &Arguments, policy: &Policy) -> Result<Status> {
    let mut out = Vec::new();
    let mut complete =
        |shell: Shell| clap_complete::generate(shell, &mut Cli::command(), "hcaaudit", &mut out);
    match arguments.document {
        Document::Bash => complete(Shell::Bash),
        Document::Zsh => complete(Shell::Zsh),
        Document::Fish => complete(Shell::Fish),
        Document::Man => man_page(&mut out)?,
        Document::FactsPage => out = render::text::facts::reference().into(),
        Document::SourcesPage => out = render::text::sources::reference().into(),
        Document::CollectScript => {
            policy.facts()?;
            out = render::shell::collector::render(&policy.fact_files()).into()
        }
        Document::MessagesPage => out = of_built_in_rules(render::text::rules::messages)?,
        Document::RulesPage => out = of_built_in_rules(render::text::rules::reference)?,
    }
    output::print(&String::from_utf8_lossy(&out))?;
    Ok(Status::Ok)
}
