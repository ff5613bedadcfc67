//! The audit as a function of bytes, for a program that has no files to name, such as a web page.

use crate::case::{self, Case, Inquiry};
use crate::host::Selection;
use crate::rules::{Choice, RuleSet};
use crate::sources::{self, Gathered, Origin, Sorted, Wanted};
use crate::values::{Error, date, limits, text};
use crate::{facts, render, snapshot};
use std::io::Read;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
/// The shell line that collects the most telling outputs of a host into `node.txt`.
pub const COLLECTING_LINE: &str = sources::COLLECT_ALL;

/// A file's name, and what it holds. That may be compressed, an archive or a mail.
pub type Input<'a> = (&'a str, Content<'a>);

#[derive(Clone, Copy)]
pub enum Content<'a> {
    Bytes(&'a [u8]),
    /// Opens the file at its start, so that a long log is never held whole. An archive may be opened twice.
    Stream(&'a dyn Fn() -> Box<dyn Read + Send>),
}

/// The built-in rules with a site's own, on one day.
pub struct Auditor {
    rule_files: Vec<(String, String)>,
    choice: Choice,
    rules: RuleSet,
}

/// A finished audit, which can be rendered as the command prints it.
pub struct Audit(Case);

/// Why there is no audit, in the words that the command prints before it exits with 3.
#[derive(Debug, thiserror::Error)]
#[error("{}", text::printable(&.error.to_string()))]
pub struct Refusal {
    error: Error,
    /// The place of the input that could not be read, if the fault lies with one alone.
    pub input: Option<usize>,
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Refusal {
        Refusal { error, input: None }
    }
}

/// Audits what `inputs` say, as `hcaaudit INPUT... --rules FILE...` does.
///
/// Each input is a file's name and its bytes, which may be compressed or a tar archive. Each rule
/// file is a name and its YAML. `today`, such as `2027-03-31`, decides which waivers have expired.
///
/// ```
/// let ticket = include_bytes!("../fixtures/ticket.txt");
/// let audit = hcaaudit::audit(&[("ticket.txt", ticket)], &[], "2027-03-31")?;
/// println!("{}", audit.text(false));
/// # Ok::<(), hcaaudit::Refusal>(())
/// ```
pub fn audit(
    inputs: &[(&str, &[u8])],
    rule_files: &[(&str, &str)],
    today: &str,
) -> Result<Audit, Refusal> {
    let rule_files = rule_files.iter().map(|&(name, text)| (name, Content::Bytes(text.as_bytes())));
    let inputs = inputs.iter().map(|&(name, bytes)| (name, Content::Bytes(bytes)));
    Auditor::new(&Vec::from_iter(rule_files), today)?.audit(&Vec::from_iter(inputs))
}

impl<'a> Content<'a> {
    fn open(self) -> Box<dyn Read + Send + 'a> {
        match self {
            Content::Bytes(bytes) => Box::new(bytes),
            Content::Stream(open) => open(),
        }
    }
}

fn add(gathered: &mut Gathered, (name, content): Input, wanted: &Wanted) -> Result<(), Error> {
    let mut names = name.rsplit('/');
    let [file, folder] = [names.next(), names.next()].map(Option::unwrap_or_default);
    gathered.begin_input(text::printable(file).into_owned());
    gathered.count_file()?;
    gathered.in_folder(folder, |own| match content {
        Content::Bytes(bytes) => {
            own.add_stream(file, Box::new(bytes), Origin::Memory(bytes), wanted)
        }
        Content::Stream(open) => own.add_stream(file, open(), Origin::File(&|| Ok(open())), wanted),
    })
}

fn gather(inputs: &[Input], wanted: &Wanted) -> Result<Sorted, Refusal> {
    let mut gathered = Gathered::for_case(crate::pairs::claim);
    for (place, &input) in inputs.iter().enumerate() {
        let refusal = |error: Error| Refusal { error: error.about(input.0), input: Some(place) };
        gathered.at(input.0.to_owned(), |own| add(own, input, wanted)).map_err(refusal)?;
    }
    gathered.sort(wanted).map_err(|error| match inputs {
        [(only, _)] => Refusal { error: error.about(only), input: Some(0) },
        _ => error.into(),
    })
}

impl Auditor {
    /// `today`, such as `2027-03-31`, decides which waivers have expired.
    pub fn new(rule_files: &[Input], today: &str) -> Result<Auditor, Refusal> {
        let read = |&(name, content): &Input| {
            let bytes =
                limits::RULE_FILE.read_all(content.open()).map_err(|own| own.about(name))?;
            Ok((name.to_owned(), text::decode(&bytes).into_owned()))
        };
        let rule_files = rule_files.iter().map(read).collect::<Result<Vec<_>, Error>>()?;
        let today = date::from_user(today).map_err(Error::from)?;
        let choice = Choice { today, ..Choice::default() };
        Ok(Auditor { rules: RuleSet::load(&rule_files, &choice)?, rule_files, choice })
    }

    fn wanted(&self) -> Wanted {
        let modules = self.rule_files.iter().flat_map(|(_, text)| facts::modules_named(text));
        Wanted {
            modules: modules.map(String::from).collect(),
            files: self.rules.facts.iter().map(|fact| fact.path.clone()).collect(),
            signatures: self.rules.signatures.clone(),
            labels: true,
            ..Wanted::default()
        }
    }

    /// As `hcaaudit INPUT...` does.
    pub fn audit(&self, inputs: &[Input]) -> Result<Audit, Refusal> {
        self.examine(inputs, &|_| {})
    }

    /// The same, but `answer` gets [`Audit::html_fragment`] as soon as only the findings' lines are missing.
    pub fn audit_in_steps(
        &self,
        inputs: &[Input],
        answer: &dyn Fn(&str),
    ) -> Result<Audit, Refusal> {
        self.examine(inputs, &|case| answer(&render::html::audit::fragment(case)))
    }

    fn examine(&self, inputs: &[Input], answer: &dyn Fn(&Case)) -> Result<Audit, Refusal> {
        let wanted = Wanted { proof: true, ..self.wanted() };
        let inquiry = Inquiry {
            rules: &self.rules,
            wanted: &wanted,
            selection: Selection::default(),
            strict: false,
            with_picture: true,
            own_audit: None,
        };
        Ok(Audit(inquiry.judge_in_steps(gather(inputs, &wanted)?, answer)?))
    }

    /// What `hcaaudit capture --redact INPUT...` prints. The snapshots of several hosts follow each other.
    pub fn redacted_snapshot(&self, inputs: &[Input]) -> Result<String, Refusal> {
        let wanted = Wanted { all_devices: true, ..self.wanted() };
        let redacted = case::redacted(gather(inputs, &wanted)?, &wanted)?;
        Ok(redacted.iter().map(snapshot::write).collect())
    }

    /// The rules that `hcaaudit rules --search WORDS` finds, with their advice, as a fragment of HTML.
    pub fn search(self, words: &str) -> Result<String, Refusal> {
        let rules = RuleSet::load(&self.rule_files, &Choice { for_listing: true, ..self.choice })?;
        Ok(render::html::rules::found(&rules.search(words), &rules.signatures))
    }
}

impl Audit {
    /// 0 is OK, 1 a warning, 2 an error, and 3 an incomplete audit.
    pub fn exit_status(&self) -> u8 {
        self.0.report.status.code()
    }

    pub fn text(&self, verbose: bool) -> String {
        render::text::audit::render(&self.0, verbose)
    }

    pub fn json(&self) -> String {
        render::json(&self.0)
    }

    /// Each text of the input, in the parts that it was read as, with the lines that `proof` names.
    pub fn inputs_json(&self) -> String {
        serde_json::to_string(&self.0.inputs).unwrap_or_default()
    }

    /// A reply for a ticket.
    pub fn markdown(&self) -> String {
        render::markdown::audit::render(&self.0, false)
    }

    /// A whole page, with no outside resource.
    pub fn html(&self) -> String {
        render::html::audit::render(&self.0)
    }

    /// The report of that page, for a page that has its style sheet.
    pub fn html_fragment(&self) -> String {
        render::html::audit::fragment(&self.0)
    }
}
