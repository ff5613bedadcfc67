//! How grave a finding is.

use serde::Serialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    #[default]
    Note,
    Warning,
    Error,
}

impl Severity {
    pub const NAMES: [(&str, Severity); 3] =
        [("error", Severity::Error), ("warning", Severity::Warning), ("note", Severity::Note)];

    pub fn name(self) -> &'static str {
        Severity::NAMES.iter().find(|(_, own)| *own == self).map_or("", |(name, _)| name)
    }
}
