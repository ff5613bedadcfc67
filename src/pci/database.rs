//! Lookups in the PCI ID database, which `build/pci_names.rs` packs.

/// A device's vendor, id, and its name's length and start in `NAMES`.
type Row = [u8; 10];

/// In order of vendor and id.
static ROWS: &[Row] = include_bytes!(concat!(env!("OUT_DIR"), "/pci_devices")).as_chunks().0;
static NAMES: &str = include_str!(concat!(env!("OUT_DIR"), "/pci_names"));
static CLASSES: &[(u16, &str)] = include!(concat!(env!("OUT_DIR"), "/pci_classes.rs"));

fn ids(&[a, b, c, d, ..]: &Row) -> (u16, u16) {
    (u16::from_le_bytes([a, b]), u16::from_le_bytes([c, d]))
}

fn name(&[.., a, b, c, d, e, f]: &Row) -> &'static str {
    let (length, start) = (u16::from_le_bytes([a, b]), u32::from_le_bytes([c, d, e, f]));
    NAMES.get(start as usize..).and_then(|rest| rest.get(..length.into())).unwrap_or_default()
}

/// Each one's id and name.
pub fn devices_of(vendor: u16) -> impl Iterator<Item = (u16, &'static str)> {
    let first = ROWS.partition_point(|row| ids(row).0 < vendor);
    let rows = ROWS.iter().skip(first).take_while(move |row| ids(row).0 == vendor);
    rows.map(|row| (ids(row).1, name(row)))
}

pub fn device_name(vendor: u16, id: u16) -> Option<&'static str> {
    ROWS.get(ROWS.binary_search_by_key(&(vendor, id), ids).ok()?).map(name)
}

pub fn class_named(name: &str) -> Option<u16> {
    CLASSES.iter().find(|(_, known)| known.eq_ignore_ascii_case(name)).map(|&(code, _)| code)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_device_keeps_its_name_and_vendor() {
        for vendor in pci_ids::Vendors::iter() {
            assert_eq!(devices_of(vendor.id()).count(), vendor.devices().count());
            for device in vendor.devices() {
                assert_eq!(device_name(vendor.id(), device.id()), Some(device.name()));
            }
        }
        assert_eq!(device_name(0x15b3, 0x1003), Some("MT27500 Family [ConnectX-3]"));
    }

    #[test]
    fn unlisted_ids_have_no_name() {
        assert_eq!(device_name(0x15b3, 0xfffe), None);
        assert_eq!(device_name(0xffff, 0xffff), None);
        assert_eq!(devices_of(0).count(), 0);
    }

    #[test]
    fn classes_are_found_in_any_letter_case() {
        assert_eq!(class_named("pci BRIDGE"), Some(0x0604));
        assert_eq!(class_named("Infiniband controller"), Some(0x0207));
        assert_eq!(class_named("no such class"), None);
    }
}
