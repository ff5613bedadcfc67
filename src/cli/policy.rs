//! The arguments that choose the rules, and the reading of a site's files.

use crate::audit::FailOn;
use crate::facts;
use crate::file_facts::{FileFact, FilePath};
use crate::platforms::Platforms;
use crate::rules::{self, Choice, RuleSet};
use crate::signatures::Signatures;
use crate::system::{clock, files, protected};
use crate::values::{Error, Result, limits};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

const SITE_DIRECTORY: &str = "/etc/hcaaudit/rules.d";

#[derive(clap::Args)]
#[command(next_help_heading = "Rules")]
#[group(skip)]
pub struct Policy {
    /// Add a site's rules and waivers, from a YAML file or a directory of them
    #[arg(long = "rules", global = true, value_name = "PATH")]
    rule_paths: Vec<PathBuf>,
    /// Leave out /etc/hcaaudit/rules.d
    #[arg(long, global = true)]
    no_site_rules: bool,
    /// Run only these rules
    #[arg(long, global = true, value_name = "RULE", value_delimiter = ',')]
    only: Vec<String>,
    /// Leave these rules out
    #[arg(long, global = true, value_name = "RULE", value_delimiter = ',')]
    skip: Vec<String>,
    /// Hold each host against this platform, such as dgx-h100, or against none [default: the one that
    /// the host says it is]
    #[arg(long, global = true, value_name = "NAME")]
    platform: Option<String>,
    /// Each file's name and text. They are read once, since one may be standard input.
    #[arg(skip)]
    files: OnceLock<std::result::Result<Vec<(String, String)>, String>>,
}

#[derive(clap::Args)]
#[group(skip)]
pub struct Threshold {
    /// What makes the exit status non-zero: warning, or error with any rule ids, as in
    /// error,rail-down. An incomplete audit always does [default: warning; for a health check, the
    /// rules that drain]
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    fail_on: Vec<String>,
}

impl Threshold {
    pub fn resolve(&self, rules: &RuleSet) -> Result<FailOn> {
        let usual = ["warning".to_owned()];
        FailOn::parse(if self.is_given() { &self.fail_on } else { &usual }, rules)
    }

    pub fn is_given(&self) -> bool {
        !self.fail_on.is_empty()
    }
}

fn rule_files(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let is_yaml = |path: &PathBuf| {
        path.extension().is_some_and(|ending| {
            ending.eq_ignore_ascii_case("yaml") || ending.eq_ignore_ascii_case("yml")
        })
    };
    let files: Vec<PathBuf> = files::visible_entries(path)?.into_iter().filter(is_yaml).collect();
    files.iter().for_each(|file| protected::add_path(file));
    // A FIFO would block for ever. Named by itself, it is a pipe that someone writes to.
    match files.iter().find(|file| file.metadata().is_ok_and(|kind| !kind.is_file())) {
        Some(odd) => Err(Error::from(files::NOT_A_FILE).about(odd.display())),
        None => Ok(files),
    }
}

impl Policy {
    pub fn load(&self) -> Result<RuleSet> {
        self.load_with(&[], Choice::default())
    }

    /// The modules whose parameters the site's rules name. Loading the rules reports any error.
    pub fn modules(&self) -> Vec<String> {
        let texts = self.files(&[]).into_iter().flatten().map(|(_, text)| text);
        texts.flat_map(|text| facts::modules_named(text)).map(String::from).collect()
    }

    /// The facts that the site's files declare.
    pub fn facts(&self) -> Result<Vec<Arc<FileFact>>> {
        let (facts, errors) = rules::declared_facts(self.files(&[]).map_or(&[], Vec::as_slice));
        if errors.is_empty() { Ok(facts) } else { Err(Error::Many(errors)) }
    }

    /// The files of those facts. Loading the rules reports any error.
    pub fn fact_files(&self) -> Vec<FilePath> {
        self.facts().unwrap_or_default().iter().map(|fact| fact.path.clone()).collect()
    }

    pub fn platforms(&self) -> Result<Platforms> {
        rules::declared_platforms(
            self.files(&[]).map_or(&[], Vec::as_slice),
            self.platform.as_deref(),
        )
    }

    /// The site's signatures, whose lines a log must keep. Loading the rules reports any error.
    pub fn signatures(&self) -> Signatures {
        let mut texts = self.files(&[]).into_iter().flatten();
        let may_have_any = texts.any(|(_, text)| text.to_lowercase().contains("log"));
        let rules = may_have_any.then(|| self.load().ok()).flatten();
        rules.map(|rules| rules.signatures).unwrap_or_default()
    }

    fn files(&self, more: &[PathBuf]) -> Result<&Vec<(String, String)>> {
        let read =
            self.files.get_or_init(|| self.read_files(more).map_err(|error| error.to_string()));
        read.as_ref().map_err(|error| error.as_str().into())
    }

    fn read_files(&self, more: &[PathBuf]) -> Result<Vec<(String, String)>> {
        // The failure of one file is written to the output, which must not be another of them.
        self.rule_paths.iter().chain(more).for_each(|path| protected::add_path(path));
        let site = Path::new(SITE_DIRECTORY);
        // A directory that cannot be looked at is an error, since it may hold rules.
        let has_site = !self.no_site_rules
            && site.try_exists().map_err(|e| Error::from(e).about(SITE_DIRECTORY))?;
        let mut paths = if has_site { rule_files(site)? } else { Vec::new() };
        for path in self.rule_paths.iter().chain(more) {
            let found = rule_files(path)?;
            if found.is_empty() {
                return Err(format!("{}: no .yaml file in this directory", path.display()).into());
            }
            paths.extend(found);
        }
        let mut seen = std::collections::HashSet::new();
        paths.retain(|path| seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())));
        let read =
            |path: &PathBuf| Ok((files::label(path), files::read_text(path, limits::RULE_FILE)?));
        paths.iter().map(read).collect()
    }

    pub fn load_for_listing(&self, more: &[PathBuf]) -> Result<RuleSet> {
        self.load_with(more, Choice { for_listing: true, ..Choice::default() })
    }

    fn load_with(&self, more: &[PathBuf], choice: Choice) -> Result<RuleSet> {
        let today = clock::today();
        RuleSet::load(
            self.files(more)?,
            &Choice {
                only: self.only.clone(),
                skip: self.skip.clone(),
                platform: self.platform.clone(),
                today,
                ..choice
            },
        )
    }
}
