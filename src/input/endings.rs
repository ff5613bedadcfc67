//! Patterns for the ends of paths. A capture's top directory may have any name and depth.

use crate::values::Address;
use foldhash::HashMap;

/// In a pattern, `ADDR` stands for a PCI address, and a final `*` in a name for any rest of it.
#[derive(Default)]
pub struct Endings {
    by_name: HashMap<String, Vec<String>>,
    with_open_name: Vec<String>,
}

fn fits(pattern: &str, path: &str) -> bool {
    let mut names = path.rsplit('/');
    pattern.rsplit('/').all(|wanted| {
        names.next().is_some_and(|name| match wanted.strip_suffix('*') {
            Some(start) => name.starts_with(start),
            None if wanted == "ADDR" => Address::parse(name).is_some(),
            None => name == wanted,
        })
    })
}

impl Endings {
    pub fn matches(&self, path: &str) -> bool {
        let named = path.rsplit('/').next().and_then(|name| self.by_name.get(name));
        named.into_iter().flatten().chain(&self.with_open_name).any(|pattern| fits(pattern, path))
    }
}

impl<S: Into<String>> FromIterator<S> for Endings {
    fn from_iter<I: IntoIterator<Item = S>>(patterns: I) -> Endings {
        let mut endings = Endings::default();
        for pattern in patterns.into_iter().map(Into::<String>::into) {
            match pattern.rsplit('/').next().filter(|name| *name != "ADDR" && !name.ends_with('*'))
            {
                Some(name) => endings.by_name.entry(name.to_owned()).or_default().push(pattern),
                None => endings.with_open_name.push(pattern),
            }
        }
        endings
    }
}
