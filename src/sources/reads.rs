//! The files of a host that a source reads.

pub enum Reads {
    /// These files, from the root.
    Paths(&'static [&'static str]),
    /// These files and links, in each directory that a shell pattern matches.
    Each {
        directories: &'static str,
        /// How the real path of such a directory ends, as an [`Endings`](crate::input::Endings) pattern.
        ending: &'static str,
        names: &'static [&'static str],
        /// A shell condition on `$dir`, or nothing.
        only_if: &'static str,
    },
    /// The paths with these endings, which these lines of shell collect.
    Scripted { endings: &'static [&'static str], shell: &'static str },
    /// Paths that other tools' captures have, and that the collector has no need of.
    Elsewhere(&'static [&'static str]),
}

impl Reads {
    /// The endings of the paths that it reads.
    pub fn endings(&self) -> Vec<String> {
        match self {
            Reads::Each { ending, names, .. } => {
                names.iter().map(|name| format!("{ending}/{name}")).collect()
            }
            // A capture may start at `sys`.
            Reads::Paths(paths) => {
                paths.iter().map(|path| path.trim_start_matches("sys/").to_owned()).collect()
            }
            Reads::Scripted { endings, .. } | Reads::Elsewhere(endings) => {
                endings.iter().map(|ending| (*ending).to_owned()).collect()
            }
        }
    }
}
