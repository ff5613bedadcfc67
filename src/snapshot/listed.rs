//! What lspci said of one function: as its text or, in a redacted snapshot, as its meaning alone.

use super::Section;
use crate::pci::{self, Registers, names};
use crate::values::{Order, Reading};

pub struct Listed {
    pub registers: Registers,
    /// The vendor and device, as the heading words them.
    pub description: Option<String>,
}

/// Before a source's name, the key of the registers that it showed. It ranks below lspci.
pub(super) const TOLD: &str = "registers/";

impl Section {
    /// For a tool that shows some of a function's registers in words of its own.
    pub fn set_registers(&mut self, source: &str, registers: &Registers) {
        let key = format!("{TOLD}{source}");
        let earlier = self.text(&key).ok().and_then(|json| serde_json::from_str(json).ok());
        // Of two readings the narrower one counts. They differ anyway once a GPU falls idle.
        let mut both: Vec<Registers> = earlier.into_iter().chain([registers.clone()]).collect();
        both.order_by_key(|each| (each.link_width.get().unwrap_or(u32::MAX), each.stored()));
        self.set_text(&key, both.into_iter().reduce(Registers::or).unwrap_or_default().stored());
    }

    pub fn told_registers(&self) -> Option<Registers> {
        let stored =
            self.keys_under(TOLD).filter_map(|source| self.text(&format!("{TOLD}{source}")).ok());
        stored.filter_map(|json| serde_json::from_str(json).ok()).reduce(Registers::or)
    }
}

impl Listed {
    pub fn of(files: &Section) -> Option<Listed> {
        if let Some(lines) = files.text("lspci").ok() {
            let is_whole = files.text("lspci_whole") == Reading::Known("yes");
            let registers = pci::decode_text(lines, is_whole);
            return Some(Listed { registers, description: names::described(lines) });
        }
        if let Some(stored) = files.text("lspci_registers").ok() {
            let description = files.text("lspci_name").ok().map(String::from);
            return Some(Listed { registers: serde_json::from_str(stored).ok()?, description });
        }
        let heading = files.text("lspci_tree").ok()?;
        let description = names::described(heading).filter(|name| !name.is_empty());
        Some(Listed { registers: pci::decode_text(heading, false), description })
    }

    /// Whether two listings of one function differ in what the audit judges.
    pub fn contradicts(&self, other: &Listed) -> bool {
        let is_dead = |each: &Listed| each.registers.all_ones.get() == Some(true);
        is_dead(self) != is_dead(other)
            || self.registers.first_difference(&other.registers).is_some()
    }

    pub fn without_free_text(self) -> Listed {
        let vendor = self.registers.vendor.get();
        Listed {
            description: self.description.map(|words| names::published_words(vendor, &words)),
            registers: self.registers.with_reasons(pci::known_reason),
        }
    }

    pub fn store(&self, files: &mut Section) {
        files.set_text(
            "lspci_registers",
            serde_json::to_string(&self.registers).unwrap_or_default(),
        );
        files.fill("lspci_name", self.description.as_deref());
    }
}
