//! The one root that every read goes through. Symlinks, absolute ones too, stay inside it.

use super::tree::{FileKind, Tree};
use super::{Endings, live::Kernel};
use crate::snapshot::Entry;
use crate::values::limits::{self, Limit};
use crate::values::{Address, text};
use foldhash::HashSet;
use std::{borrow::Cow, cell::RefCell, io, time::Duration};

/// How many single top directories a capture may sit under.
const MOST_TOP_DIRECTORIES: usize = 6;
const TOP_NAMES: [&str; 4] = ["sys", "proc", "sos_commands", "commands_txt_output"];

/// The collector writes this file. It lists the endings of the paths that it looked for.
pub const MANIFEST: &str = "hcaaudit-tried";

/// The first collector left an empty file of this name instead, and looked for the paths below.
const FIRST_MARK: &str = "hcaaudit-complete";
const FIRST_MANIFEST: &str = "ADDR/class ADDR/vendor ADDR/device ADDR/revision ADDR/driver \
    ADDR/power_state power/runtime_status ADDR/numa_node ADDR/local_cpulist iommu_group/type \
    ADDR/current_link_speed ADDR/current_link_width ADDR/max_link_speed ADDR/max_link_width \
    ADDR/aer_dev_correctable ADDR/aer_dev_nonfatal ADDR/aer_dev_fatal msi_irqs/* net/*/mtu \
    net/*/mode net/*/dev_port net/*/address class/infiniband board_id fw_ver hca_type node_guid \
    sys_image_guid ports/*/state ports/*/phys_state ports/*/rate ports/*/link_layer \
    module/*/version module/*/taint node/online proc/cmdline proc/*/comm kernel/osrelease \
    kernel/hostname kernel/arch openmpi-mca-params.conf";

pub struct Root {
    tree: Box<dyn Tree>,
    /// Where the capture starts in the tree, with a final slash.
    top: String,
    /// Which directory of the host that is, with a final slash.
    mounted_at: &'static str,
    /// What the collector looked for, if it made this capture on the host itself.
    tried: Option<Endings>,
    pub is_live: bool,
    /// Only the live host has one.
    pub kernel: Option<&'static dyn Kernel>,
    real_directories: RefCell<HashSet<String>>,
    limit_passed: RefCell<Option<String>>,
}

/// Whether a directory of this name may be part of what [`recognise`] knows.
pub fn may_be_in_tree(name: &str) -> bool {
    TOP_NAMES.contains(&name)
        || ["bus", "class", "ports"].contains(&name)
        || Address::parse(name).is_some()
}

/// Which directory of a host has these entries.
fn recognise(tree: &dyn Tree, top: &str, names: &[String]) -> Option<&'static str> {
    let exists =
        |path: &str| tree.node(&format!("{top}{path}")).is_ok_and(|n| n != FileKind::Missing);
    if names.iter().any(|name| TOP_NAMES.contains(&name.as_str())) {
        Some("")
    } else if exists("bus/pci") || exists("class/infiniband") {
        Some("sys/")
    } else if names.iter().any(|name| Address::parse(name).is_some()) {
        Some("sys/bus/pci/devices/")
    } else if names.iter().take(64).any(|name| exists(&format!("{name}/ports"))) {
        Some("sys/class/infiniband/")
    } else {
        None
    }
}

/// Where a capture starts, and which directory of the host that is.
fn locate(tree: &dyn Tree) -> Option<(String, &'static str)> {
    let mut top = String::new();
    for _ in 0..=MOST_TOP_DIRECTORIES {
        let mut names = tree.list(top.trim_end_matches('/')).ok()?;
        if let Some(mounted_at) = recognise(tree, &top, &names) {
            return Some((top, mounted_at));
        }
        names.retain(|name| {
            tree.node(&format!("{top}{name}")).is_ok_and(|n| n == FileKind::Directory)
        });
        let [only] = &names[..] else { break };
        top = format!("{top}{only}/");
    }
    None
}

pub fn describe(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::PermissionDenied => "permission denied; sudo would read it".to_owned(),
        io::ErrorKind::TimedOut => crate::snapshot::TIMED_OUT.to_owned(),
        _ => error.to_string(),
    }
}

impl Root {
    pub fn live(tree: Box<dyn Tree>, kernel: &'static dyn Kernel) -> Root {
        Root { is_live: true, kernel: Some(kernel), ..Root::over(tree) }
    }

    fn over(tree: Box<dyn Tree>) -> Root {
        Root {
            tree,
            top: String::new(),
            mounted_at: "",
            tried: None,
            is_live: false,
            kernel: None,
            real_directories: RefCell::default(),
            limit_passed: RefCell::default(),
        }
    }

    pub fn is_at_top(tree: &dyn Tree) -> bool {
        tree.list("").is_ok_and(|names| recognise(tree, "", &names).is_some())
    }

    /// Finds a capture at the top of `tree`, or under its only directory.
    pub fn find(tree: impl Tree + 'static) -> Option<Root> {
        let (top, mounted_at) = locate(&tree)?;
        let mut root = Root { top, mounted_at, ..Root::over(Box::new(tree)) };
        let manifest = root.text(MANIFEST);
        let first = root.text(FIRST_MARK).map(|_| FIRST_MANIFEST.to_owned());
        root.tried = manifest.or(first).map(|list| list.split_whitespace().collect());
        Some(root)
    }

    /// Where [`Root::find`] would find the capture.
    pub fn top_in(tree: &dyn Tree) -> Option<String> {
        locate(tree).map(|(top, _)| top)
    }

    pub fn top(&self) -> &str {
        &self.top
    }

    /// It is the live host, or what the collector made of one, and not a copy of some parts.
    pub fn is_complete(&self) -> bool {
        self.is_live || self.tried.is_some()
    }

    /// Whether this path would be here if the host had it.
    pub fn has_tried(&self, path: &str) -> bool {
        self.is_live || self.tried.as_ref().is_some_and(|tried| tried.matches(path))
    }

    fn in_tree(&self, path: &str) -> Option<String> {
        let is_top = self.mounted_at.strip_suffix('/') == Some(path);
        let mut inside =
            [self.top.as_str(), if is_top { "" } else { path.strip_prefix(self.mounted_at)? }]
                .concat();
        inside.truncate(inside.trim_end_matches('/').len());
        Some(inside)
    }

    fn node(&self, path: &str) -> io::Result<FileKind> {
        if self.real_directories.borrow().contains(path) {
            return Ok(FileKind::Directory);
        }
        let node = match self.in_tree(path) {
            Some(inside) if !inside.is_empty() => self.tree.node(&inside)?,
            _ if self.mounted_at.starts_with(&format!("{path}/")) => FileKind::Directory,
            _ => FileKind::Missing,
        };
        if node == FileKind::Directory {
            self.real_directories.borrow_mut().insert(path.to_owned());
        }
        Ok(node)
    }

    fn past(&self, limit: Limit, path: &str) -> io::Error {
        self.limit_passed.borrow_mut().get_or_insert(format!("{path} is {limit}"));
        io::Error::other(limit.to_string())
    }

    /// The first file that was left unread because of a limit.
    pub fn limit_passed(&self) -> Option<String> {
        self.limit_passed.take()
    }

    /// The path without symlinks. A dangling link still gives the path that it names.
    pub fn resolve(&self, path: &str) -> io::Result<(String, FileKind)> {
        // Most files are in a directory that has been resolved before.
        let is_real =
            |(directory, _): &(&str, &str)| self.real_directories.borrow().contains(*directory);
        let (start, rest) = path.rsplit_once('/').filter(is_real).unwrap_or(("", path));
        let mut pending: Vec<Cow<str>> = rest.rsplit('/').map(Cow::from).collect();
        let (mut real, mut node, mut hops) =
            (String::with_capacity(path.len()) + start, FileKind::Directory, 0);
        while let Some(part) = pending.pop() {
            let parent_length = real.len();
            match &*part {
                "" | "." => continue,
                ".." => real.truncate(real.rfind('/').unwrap_or(0)),
                _ if real.is_empty() => real += &part,
                _ => real = real + "/" + &part,
            }
            node = if real.is_empty() { FileKind::Directory } else { self.node(&real)? };
            if let FileKind::Link(target) = &node {
                hops += 1;
                if hops > limits::SYMLINK_HOPS.most {
                    return Err(self.past(limits::SYMLINK_HOPS, path));
                }
                real.truncate(if target.starts_with('/') { 0 } else { parent_length });
                pending.extend(target.rsplit('/').map(|part| part.to_owned().into()));
                node = FileKind::Directory;
            }
        }
        Ok((real, node))
    }

    /// The real subdirectories, from one listing. Each would otherwise cost a system call.
    pub fn survey(&self, path: &str) -> Vec<String> {
        let Ok((real, FileKind::Directory)) = self.resolve(path) else { return Vec::new() };
        let names = self.in_tree(&real).into_iter().flat_map(|at| self.tree.subdirectories(&at));
        let paths: Vec<String> = names.map(|name| [&*real, &name].join("/")).collect();
        self.real_directories.borrow_mut().extend(paths.clone());
        paths
    }

    /// Where in the tree a path of the host is, if it is there.
    pub fn place_of(&self, path: &str) -> Option<String> {
        self.resolve(path).ok().filter(|(_, node)| *node != FileKind::Missing)?;
        self.in_tree(path)
    }

    pub fn is_directory(&self, path: &str) -> bool {
        self.resolve(path).is_ok_and(|(_, node)| node == FileKind::Directory)
    }

    /// Sorted names; none if the directory is missing.
    pub fn try_list(&self, path: &str) -> io::Result<Vec<String>> {
        let (real, node) = self.resolve(path)?;
        let mut names = match self.in_tree(&real) {
            Some(inside) if node == FileKind::Directory => self.tree.list(&inside)?,
            _ => Vec::new(),
        };
        names.sort_unstable();
        Ok(names)
    }

    pub fn list(&self, path: &str) -> Vec<String> {
        self.try_list(path).unwrap_or_default()
    }

    /// A handle for [`Root::read_at`]; `None` if the file is missing.
    pub fn file(&self, path: &str) -> io::Result<Option<String>> {
        match self.resolve(path)? {
            (real, FileKind::File) => Ok(self.in_tree(&real)),
            (_, FileKind::Missing) => Ok(None),
            _ => Err(io::Error::other("not a regular file")),
        }
    }

    pub fn read_at(&self, file: &str, offset: u64, most: u64) -> io::Result<Vec<u8>> {
        self.tree.read(file, offset, most)
    }

    /// With its last newline, which shows that an output is whole.
    pub fn read_verbatim(&self, path: &str, limit: Limit) -> io::Result<Option<String>> {
        let Some(file) = self.file(path)? else { return Ok(None) };
        let bytes = self.read_at(&file, 0, limit.most + 1)?;
        limit.check(bytes.len()).map_err(|_| self.past(limit, path))?;
        Ok(Some(text::decode(&bytes).into_owned()))
    }

    pub fn read_text(&self, path: &str, limit: Limit) -> io::Result<Option<String>> {
        let is_padding = |c: char| c == '\0' || c.is_whitespace();
        Ok(self.read_verbatim(path, limit)?.map(|text| text.trim_matches(is_padding).to_owned()))
    }

    /// What to record for a file that is not there.
    pub fn missing(&self, path: &str) -> Option<Entry> {
        self.has_tried(path).then_some(Entry::Absent)
    }

    pub fn entry(&self, path: &str) -> Option<Entry> {
        match self.read_text(path, limits::SYSFS_FILE) {
            Ok(Some(text)) => Some(Entry::Text(text)),
            Ok(None) => self.missing(path),
            Err(error) => Some(Entry::Error(describe(&error))),
        }
    }

    /// For a file whose read errors do not matter.
    pub fn text(&self, path: &str) -> Option<String> {
        self.read_text(path, limits::SYSFS_FILE).ok().flatten()
    }

    /// The last part of a symlink's target, even if the link dangles. `directory` must be real.
    pub fn link_name(&self, directory: &str, name: &str) -> Option<Entry> {
        match self.node(&format!("{directory}/{name}")) {
            Ok(FileKind::Link(target)) => {
                target.trim_end_matches('/').rsplit('/').next().map(|last| Entry::Text(last.into()))
            }
            Ok(FileKind::Missing) => None,
            Ok(_) => Some(Entry::Error("not a symlink in this input".to_owned())),
            Err(error) => Some(Entry::Error(describe(&error))),
        }
    }

    pub fn wait(&self, time: Duration) -> bool {
        self.tree.wait(time)
    }
}
