//! The outputs of commands that a sosreport or NVIDIA's sysinfo-snapshot has saved as files.

use super::numbering::{Kept, Numbering};
use super::{Log, REGISTRY, Wanted, sieve, trees};
use crate::input::{self, Root, command::Command};
use crate::values::{Address, Error, Result};
use memchr::memmem::Finder;
use std::io::{self, BufRead, BufReader, Read};
use std::sync::LazyLock;

/// What a host has at its top, or a report in place of it. Nobody adds files there.
const HOST_FOLDERS: [&str; 13] = [
    "sys", "proc", "dev", "etc", "usr", "lib", "lib64", "bin", "sbin", "boot", "run", "var", "snap",
];
const REPORT_FOLDERS: [&str; 5] =
    ["sos_commands", "commands_txt_output", "sos_logs", "sos_reports", "sos_strings"];
const SYSFS_FOLDERS: [&str; 8] =
    ["bus", "class", "devices", "module", "kernel", "firmware", "fs", "ports"];

/// What kind of tree it is, which tells its own files from those that someone has put into it.
#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    Sosreport,
    SysinfoSnapshot,
    /// It starts at a host's root.
    Host,
    /// It starts within sysfs.
    Part,
}

impl Layout {
    /// `has` says whether the tree has an entry at its top.
    pub fn of(has: impl Fn(&str) -> bool) -> Layout {
        match () {
            () if has("sos_commands") => Layout::Sosreport,
            () if has("commands_txt_output") => Layout::SysinfoSnapshot,
            () if has("sys") || has("proc") => Layout::Host,
            () => Layout::Part,
        }
    }

    /// Whether a path from the tree's top is read as a further input. A folder's ends in a slash.
    pub fn is_added(self, path: &str) -> bool {
        let is_further = match (path.split_once('/'), self) {
            _ if path.split('/').any(|name| name.starts_with('.')) => false,
            (None, _) if is_named_after_program(path) => false,
            (None, Layout::SysinfoSnapshot) => !path.starts_with("sysinfo-snapshot"),
            (None, _) => true,
            (Some(_), Layout::SysinfoSnapshot | Layout::Part) => false,
            (Some(("var", below)), Layout::Host) => below.is_empty() || below.starts_with("log/"),
            (Some((top, _)), _) => !HOST_FOLDERS.contains(&top) && !REPORT_FOLDERS.contains(&top),
        };
        is_further && !trees::is_read(path) && !is_saved_log(path)
    }
}

/// Whether a path of an archive may turn out to be a tree's own file.
pub fn may_be_hosts_own(path: &str) -> bool {
    let known = [&HOST_FOLDERS[..], &REPORT_FOLDERS, &SYSFS_FOLDERS];
    let is_known = |name: &str| known.iter().any(|names| names.contains(&name));
    path.rsplit('/').skip(1).any(|name| is_known(name) || Address::parse(name).is_some())
}

/// The outputs that only another command judges are left where they are.
fn is_named_after_program(name: &str) -> bool {
    let own = REGISTRY.iter().filter(|source| source.judged_by.is_none());
    let programs =
        own.filter_map(|source| source.output.as_ref()).flat_map(|output| output.programs);
    // Of the many saved journals, one is read, as a log.
    Command::in_file_name(name, programs.copied())
        .is_some_and(|command| command.program != "journalctl")
}

fn saved_logs() -> impl Iterator<Item = (&'static str, &'static Log)> {
    super::logs().flat_map(|log| log.saved_at.iter().map(move |path| (*path, log)))
}

static KERNEL: LazyLock<Finder> = LazyLock::new(|| Finder::new(" kernel: "));

/// The lines of the kernel in a syslog.
struct KernelLines<R> {
    syslog: R,
    line: io::Cursor<Vec<u8>>,
    /// How many lines have been read, and the numbers of the kernel's if those are wanted.
    lines: usize,
    numbering: Option<Numbering>,
}

impl<R: BufRead> Read for KernelLines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // The kernel's own lines are far shorter.
        const LONGEST_LINE: u64 = 64 << 10;
        while self.line.fill_buf()?.is_empty() {
            self.line.set_position(0);
            let line = self.line.get_mut();
            line.clear();
            if self.syslog.by_ref().take(LONGEST_LINE).read_until(b'\n', line)? == 0 {
                break;
            }
            let is_end = line.ends_with(b"\n") || (line.len() as u64) < LONGEST_LINE;
            self.lines += usize::from(is_end);
            if KERNEL.find(line).is_none() {
                line.clear();
            } else if let Some(numbering) = self.numbering.as_mut().filter(|_| is_end) {
                numbering.push(self.lines);
            }
        }
        self.line.read(buffer)
    }
}

/// What counts of a syslog of any length.
pub fn kernel_lines(syslog: &mut dyn Read, wanted: &Wanted) -> Result<Kept> {
    let syslog = BufReader::with_capacity(64 << 10, input::decoded(syslog));
    let numbering = wanted.proof.then(Numbering::default);
    let mut own = KernelLines { syslog, line: io::Cursor::default(), lines: 0, numbering };
    let kept = sieve::read(&mut own, &wanted.signatures)?;
    let mut numbering = own.numbering.unwrap_or_default();
    numbering.lines = Some(own.lines);
    Ok(Kept { text: kept.text, numbering: numbering.then(kept.numbering) })
}

pub fn is_saved_log(path: &str) -> bool {
    saved_logs().any(|(own, _)| path.ends_with(own))
}

/// Whether an archive's path may be such a file, or one of a plain folder of saved outputs.
pub fn may_be_output(path: &str) -> bool {
    let (depth, name) = (path.matches('/').count(), path.rsplit('/').next().unwrap_or_default());
    let is_in_report = path.contains("sos_commands/") || path.contains("commands_txt_output/");
    depth <= 1 || ((depth <= 3 || is_in_report) && is_named_after_program(name))
}

/// A file of a tree, from its start to its end.
struct Streamed<'a> {
    root: &'a Root,
    file: String,
    offset: u64,
}

impl Read for Streamed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes = self.root.read_at(&self.file, self.offset, buffer.len() as u64)?;
        self.offset += bytes.len() as u64;
        bytes.as_slice().read(buffer)
    }
}

/// `None` if there is no such file.
fn read_saved(
    root: &Root,
    path: &str,
    read: impl FnOnce(BufReader<Streamed>) -> Result<Kept>,
) -> Option<Result<Kept>> {
    let text = match root.file(path) {
        Ok(file) => {
            read(BufReader::with_capacity(256 << 10, Streamed { root, file: file?, offset: 0 }))
        }
        Err(error) if error.kind() == io::ErrorKind::Other => return None,
        Err(error) => Err(error.into()),
    };
    Some(text.map_err(|error: Error| error.about(path.trim_start_matches("./"))))
}

/// The name that may tell its command, the path and the text of each, or why it could not be read.
pub fn outputs(root: &Root, wanted: &Wanted) -> Vec<Result<(String, String, Kept)>> {
    let plugins = root.list("sos_commands").into_iter().map(|name| format!("sos_commands/{name}"));
    let mut outputs = Vec::new();
    for directory in plugins.chain([".", "commands_txt_output"].map(String::from)) {
        for name in root.list(&directory).into_iter().filter(|name| is_named_after_program(name)) {
            let path = format!("{directory}/{name}");
            let text = read_saved(root, &path, |file| {
                sieve::read(&mut input::decoded(file), &wanted.signatures)
            });
            outputs.extend(text.map(|text| Ok((name, path, text?))));
        }
    }
    for (path, _) in saved_logs() {
        let text = read_saved(root, path, |mut file| kernel_lines(&mut file, wanted));
        outputs.extend(text.map(|text| Ok((String::new(), path.to_owned(), text?))));
    }
    outputs
}
