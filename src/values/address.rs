//! A PCI address.

use std::{fmt, str::FromStr};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address {
    /// 32 bits, because Intel VMD domains start at 0x10000.
    pub domain: u32,
    pub bus: u8,
    pub device: u8,
    pub function: u8,
}

impl Address {
    /// Reads `0000:02:00.0` or `02:00.0`.
    pub fn parse(text: &str) -> Option<Address> {
        let hex = |digits: &str, lengths: std::ops::RangeInclusive<usize>| {
            let valid =
                lengths.contains(&digits.len()) && digits.bytes().all(|b| b.is_ascii_hexdigit());
            u32::from_str_radix(digits, 16).ok().filter(|_| valid)
        };
        // Every name in a tree and many words of a log are tried, so the fixed end is looked at first.
        let [.., b':', _, _, b'.', _] = text.as_bytes() else { return None };
        let (rest, end) = text.split_at_checked(text.len() - 5)?;
        let (device, function) = (end.get(1..3)?, end.get(4..)?);
        let (domain, bus) = rest.split_once(':').unwrap_or(("0000", rest));
        Some(Address {
            domain: hex(domain, 4..=8)?,
            bus: hex(bus, 2..=2)? as u8,
            device: hex(device, 2..=2).filter(|&n| n < 32)? as u8,
            function: hex(function, 1..=1).filter(|&n| n < 8)? as u8,
        })
    }

    /// Without the domain where that is 0, as lspci prints it.
    pub fn short(self) -> String {
        let full = self.to_string();
        full.strip_prefix("0000:").unwrap_or(&full).to_owned()
    }
}

impl FromStr for Address {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Address, Self::Err> {
        Address::parse(text.trim()).ok_or("expected a PCI address such as 0000:02:00.0 or 02:00.0")
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:04x}:{:02x}:{:02x}.{}", self.domain, self.bus, self.device, self.function)
    }
}

impl serde::Serialize for Address {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> serde::Deserialize<'de> for Address {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Address, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn rejects_what_only_looks_like_an_address() {
        for text in ["12:30:45.1", "02:20.0", "02:00.8", "+2:00.0", "0000:02:00.0:", ""] {
            assert_eq!(Address::parse(text), None, "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::values::seeded())]
        #[test]
        fn reads_back_what_it_prints(domain: u32, bus: u8, device in 0..32u8, function in 0..8u8) {
            let address = Address { domain, bus, device, function };
            prop_assert_eq!(Address::parse(&address.to_string()), Some(address));
            prop_assert_eq!(Address::parse(&address.short().to_uppercase()), Some(address));
        }
    }
}
