//! The stated limits on input, each with the words that name it.

pub use super::error::Limit;
use super::{Error, Result};
use std::io::Read;

const MIB: u64 = 1 << 20;

pub const RULE_FILE: Limit = Limit { most: MIB, name: "1 MiB for a rule file" };
pub const SITE_FACTS: Limit = Limit { most: 256, name: "256 facts in a site's rule files" };
pub const DECLARED_FILE: Limit = Limit { most: 4096, name: "4 KiB for the file of a fact" };
pub const CONDITION_DEPTH: Limit = Limit { most: 32, name: "32 levels of depth in a condition" };
pub const SYSFS_FILE: Limit = Limit { most: MIB, name: "1 MiB for one sysfs file" };
pub const TEXT: Limit = Limit { most: 64 * MIB, name: "64 MiB for a text input" };
pub const TOOL_OUTPUT: Limit = Limit { most: 4 * MIB, name: "4 MiB from one tool" };
pub const FUNCTIONS: Limit = Limit { most: 65_536, name: "65,536 PCI functions" };
pub const SYMLINK_HOPS: Limit = Limit { most: 40, name: "40 symlink hops" };
pub const ARCHIVE_BYTES: Limit = Limit { most: 16 << 30, name: "16 GiB unpacked for an archive" };
pub const ARCHIVE_ENTRIES: Limit =
    Limit { most: 2_000_000, name: "2 million entries in an archive" };
pub const ARCHIVE_KEPT: Limit =
    Limit { most: 256 * MIB, name: "256 MiB of files that hcaaudit reads in one archive" };
pub const NESTED_ARCHIVES: Limit = Limit { most: 2, name: "one archive inside another" };
pub const NESTED_MAILS: Limit = Limit { most: 8, name: "8 mails inside each other" };
pub const ZIP_OR_MAIL: Limit = Limit { most: 256 * MIB, name: "256 MiB for a zip file or a mail" };
pub const FOLDER_DEPTH: Limit = Limit { most: 64, name: "64 levels of folders" };
pub const INPUT_FILES: Limit = Limit { most: 10_000, name: "10,000 files about one host" };
pub const RDMA_PORTS: Limit = Limit { most: 65_536, name: "65,536 RDMA ports in a text" };
pub const UNKNOWN_LINES: Limit =
    Limit { most: 100, name: "100 kinds of line that no rule knows, for one device or host" };
pub const UNKNOWN_LINES_IN_ALL: Limit =
    Limit { most: 10_000, name: "10,000 kinds of line that no rule knows, in one log" };
pub const HOSTS: Limit = Limit { most: 100_000, name: "100,000 hosts" };
pub const PLANNED_PAIRS: Limit = Limit { most: 1_000_000, name: "a million pairs in a plan" };
pub const API_ANSWER: Limit = Limit { most: 8 * MIB, name: "8 MiB for an API server's answer" };
pub const KUBECTL_OUTPUT: Limit = Limit { most: 1 << 30, name: "1 GiB from kubectl" };

impl Limit {
    pub fn check(self, amount: impl TryInto<u64>) -> Result<()> {
        match amount.try_into() {
            Ok(amount) if amount <= self.most => Ok(()),
            _ => Err(Error::Limit(self)),
        }
    }

    pub fn read_all(self, mut reader: impl Read) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        (&mut reader as &mut dyn Read).take(self.most + 1).read_to_end(&mut bytes)?;
        self.check(bytes.len())?;
        Ok(bytes)
    }
}
