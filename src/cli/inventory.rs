//! `hcaaudit inventory`

use super::{input::Input, output, policy::Policy};
use crate::audit::Status;
use crate::fleet::{Absence, Missing};
use crate::inventory::{ListedPart, PartList};
use crate::snapshot::{SYSTEM, Snapshot};
use crate::sources::Wanted;
use crate::system::{files, fleet::saved};
use crate::values::{Order, Result, hostlist};
use crate::{host::Host, input, render};
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Csv,
}

#[derive(clap::Args)]
#[command(mut_arg("paths", |paths| paths.help("Anything about one host, or what `fleet` reads of many [default: this host]")))]
pub struct Arguments {
    #[command(flatten)]
    input: Input,
    /// How to print the list
    #[arg(long, default_value = "text", ignore_case = true)]
    format: Format,
    /// Replace this file atomically instead of printing
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Hide the names of hosts and renamed devices, the slots' labels, and all part and serial numbers
    #[arg(long)]
    redact: bool,
}

/// Whether a folder holds a snapshot or a tree for each host, and not the outputs of one.
fn holds_hosts(path: &Path) -> bool {
    let is_host = |entry: &PathBuf| {
        files::is_tree(entry)
            || (entry.is_file()
                && files::open(entry).is_ok_and(|file| {
                    input::peek(file, 64).is_ok_and(|(start, _)| {
                        start.starts_with(crate::snapshot::HEADER_MARK.as_bytes())
                    })
                }))
    };
    saved::is_directory_of_hosts(path)
        && files::visible_entries(path)
            .is_ok_and(|entries| entries.iter().filter(|entry| is_host(entry)).nth(1).is_some())
}

fn list(arguments: &Arguments, policy: &Policy) -> Result<PartList> {
    let Input { paths, options } = &arguments.input;
    let wanted = Wanted { labels: true, ..options.wanted(policy) };
    let parts_of = |name: &str, snapshot: &Snapshot| {
        let parts = ListedPart::all_of(&Host::new(snapshot, &options.selection())?, name);
        if parts.is_empty() { Err("this input shows no adapter or GPU".into()) } else { Ok(parts) }
    };
    // Standard input can be read only once, and may be about one host or many.
    let mut copy = None;
    let mut paths = paths.clone();
    for path in paths.iter_mut().filter(|path| *path == Path::new("-")) {
        let file = copy.insert(tempfile::NamedTempFile::with_prefix("standard-input")?);
        std::io::copy(&mut files::open(path)?, file)?;
        *path = file.path().to_owned();
    }
    let as_one =
        (!paths.iter().any(|path| holds_hosts(path))).then(|| options.read(&paths, &wanted));
    let gathered = match as_one {
        Some(Ok(snapshot)) => {
            let name = snapshot.section(SYSTEM).text("hostname").ok().unwrap_or_default();
            return Ok(PartList { parts: parts_of(name, &snapshot)?, missing: Vec::new() });
        }
        Some(Err(error)) if paths.is_empty() => return Err(error),
        Some(Err(error)) => {
            let is_fleet = |hosts: &Vec<std::result::Result<_, Missing>>| {
                hosts.iter().any(|host| {
                    host.as_ref().err().is_none_or(|gone| {
                        !matches!(gone.reason, Absence::Unreadable | Absence::Silent)
                    })
                })
            };
            saved::read(&paths, &wanted, &parts_of).ok().filter(is_fleet).ok_or(error)?
        }
        None => saved::read(&paths, &wanted, &parts_of)?,
    };
    let mut list = PartList { parts: Vec::new(), missing: Vec::new() };
    gathered.into_iter().for_each(|host| {
        host.map_or_else(|gone| list.missing.push(gone), |parts| list.parts.extend(parts))
    });
    list.parts
        .order_by(|one, other| hostlist::sort_key(&one.host).cmp(&hostlist::sort_key(&other.host)));
    list.missing
        .order_by(|one, other| hostlist::sort_key(&one.host).cmp(&hostlist::sort_key(&other.host)));
    Ok(list)
}

pub fn run(arguments: &Arguments, policy: &Policy) -> Result<Status> {
    let mut list = list(arguments, policy)?;
    if arguments.redact {
        list.redact();
    }
    let text = match arguments.format {
        Format::Text => render::text::inventory::render(&list),
        Format::Json => render::json(&list),
        Format::Csv => render::csv::inventory::render(&list),
    };
    output::deliver(&text, arguments.output.as_deref())?;
    Ok(if list.missing.is_empty() { Status::Ok } else { Status::Incomplete })
}
