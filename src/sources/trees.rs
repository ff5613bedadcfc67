//! Runs the sources that read files over the live host, a tree or an archive.

use super::kernel::namespaces::Namespaces;
use super::pci_sysfs::Places;
use super::{Collection, REGISTRY, Reads, Wanted, declared_files};
use crate::input::{Endings, MANIFEST, Root};
use crate::snapshot::{Snapshot, coverage::LIMITS};
use crate::values::{Error, Result};
use std::{collections::BTreeSet, sync::LazyLock};

/// Whether any source may read this path of an archive.
pub fn is_read(path: &str) -> bool {
    static ENDINGS: LazyLock<Endings> = LazyLock::new(|| {
        let reads = REGISTRY
            .iter()
            .filter_map(|source| source.files.as_ref())
            .flat_map(|files| files.reads);
        reads
            .flat_map(Reads::endings)
            .chain([MANIFEST, declared_files::MANIFEST, "hcaaudit-complete"].map(String::from))
            .collect()
    });
    ENDINGS.matches(path)
}

/// An input that one source cannot make sense of costs only that source. Its error goes to `trouble`.
pub fn collect(root: &Root, wanted: &Wanted, trouble: &mut Option<Error>) -> Result<Snapshot> {
    let mut collection = Collection {
        root,
        wanted,
        namespaces: Namespaces::of(root),
        snapshot: Snapshot::default(),
        places: Places::new(),
        rdma_devices: Vec::new(),
        endpoints: BTreeSet::new(),
        management: BTreeSet::new(),
    };
    for source in REGISTRY {
        match source.files.as_ref().map(|files| (files.collect)(&mut collection)) {
            Some(Ok(coverage)) => collection.snapshot.cover(source.name, coverage),
            Some(Err(error @ Error::Unusable(_))) => *trouble = Some(error),
            Some(Err(error)) => return Err(error),
            None => {}
        }
    }
    declared_files::collect(&mut collection);
    root.limit_passed().inspect(|passed| collection.snapshot.add_gap(LIMITS, passed));
    Ok(collection.snapshot)
}
