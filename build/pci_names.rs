//! Packs the PCI ID database for `src/pci/database.rs`. As the pci-ids crate holds it, it has some
//! 43,000 pointers that the loader must relocate at every start, and as Rust source it takes seconds
//! to compile. Rows of bytes with offsets into one string cost neither.

use crate::Result;
use pci_ids::{Classes, Device, Vendor, Vendors};
use std::{fmt::Write, fs, path::Path};

pub fn pack(out: &Path) -> Result<()> {
    let mut devices: Vec<&Device> = Vendors::iter().flat_map(Vendor::devices).collect();
    devices.sort_by_key(|device| device.as_vid_pid());

    let (mut names, mut rows) = (String::new(), Vec::new());
    for device in devices {
        let (vendor, id) = device.as_vid_pid();
        rows.extend([vendor, id, device.name().len().try_into()?].map(u16::to_le_bytes).concat());
        rows.extend(u32::try_from(names.len())?.to_le_bytes());
        names.push_str(device.name());
    }
    fs::write(out.join("pci_devices"), rows)?;
    fs::write(out.join("pci_names"), names)?;

    let mut source = String::from("&[\n");
    for class in Classes::iter() {
        for subclass in class.subclasses() {
            let code = u16::from_be_bytes([class.id(), subclass.id()]);
            writeln!(source, "({code}, {:?}),", subclass.name())?;
        }
    }
    Ok(fs::write(out.join("pci_classes.rs"), source + "]")?)
}
