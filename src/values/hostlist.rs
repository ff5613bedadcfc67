//! Host lists in pdsh's notation, such as `n[0300-0336]`.

use super::Order;
use super::{Result, limits, text};
use std::collections::BTreeMap;

/// pdsh refuses a longer range.
const LONGEST_RANGE: u64 = 16_384;
/// pdsh does not treat a longer run of digits as a number.
const MOST_DIGITS: usize = 7;
const LONGEST_NAME: usize = 255;

/// Splits a name around its last run of digits.
fn split(host: &str) -> (&str, &str, &str) {
    let end = host.trim_end_matches(|c: char| !c.is_ascii_digit()).len();
    let (head, suffix) = host.split_at(end);
    let (prefix, digits) = head.split_at(head.trim_end_matches(|c: char| c.is_ascii_digit()).len());
    if digits.is_empty() || digits.len() > MOST_DIGITS {
        (host, "", "")
    } else {
        (prefix, digits, suffix)
    }
}

/// Orders `n9` before `n10`.
pub fn sort_key(host: &str) -> (&str, &str, usize, &str) {
    let (prefix, digits, suffix) = split(host);
    (prefix, suffix, digits.len(), digits)
}

pub fn fold<S: AsRef<str>>(hosts: &[S]) -> String {
    let mut families: BTreeMap<(&str, &str, bool), Vec<&str>> = BTreeMap::new();
    for host in hosts {
        let (prefix, digits, suffix) = split(host.as_ref());
        families.entry((prefix, suffix, digits.is_empty())).or_default().push(digits);
    }
    let folded = families.into_iter().map(|((prefix, suffix, _), mut numbers)| {
        numbers.order_by_key(|digits| (digits.len(), *digits));
        numbers.dedup();
        match numbers[..] {
            [only] => format!("{prefix}{only}{suffix}"),
            _ => format!("{prefix}[{}]{suffix}", ranges(&numbers)),
        }
    });
    folded.collect::<Vec<_>>().join(",")
}

/// A range takes its zero padding from its first number.
fn ranges(numbers: &[&str]) -> String {
    let mut ranges: Vec<(&str, &str, u64)> = Vec::new();
    for &digits in numbers {
        let continues = |first: &str, length: u64| {
            let next = first.parse::<u64>().unwrap_or(0) + length;
            length < LONGEST_RANGE && format!("{next:00$}", first.len()) == digits
        };
        match ranges.last_mut() {
            Some((first, last, length)) if continues(first, *length) => {
                (*last, *length) = (digits, *length + 1);
            }
            _ => ranges.push((digits, digits, 1)),
        }
    }
    let spell = |&(first, last, length): &(&str, &str, u64)| match length {
        1 => first.to_owned(),
        _ => format!("{first}-{last}"),
    };
    ranges.iter().map(spell).collect::<Vec<_>>().join(",")
}

/// A range takes its width from its first number.
#[derive(Clone, Copy)]
struct Range {
    low: u32,
    high: u32,
    width: usize,
}

/// One item of a list, such as `r[1-4]n[01-16]-ib`: a text, and then ranges with the text after them.
pub struct Pattern {
    prefix: String,
    rest: Vec<(Vec<Range>, String)>,
}

pub fn patterns(list: &str) -> impl Iterator<Item = Result<Pattern>> {
    let mut in_brackets = false;
    let items = list.split(move |c: char| {
        in_brackets = c == '[' || (in_brackets && c != ']');
        !in_brackets && (c == ',' || c.is_whitespace())
    });
    items.filter(|item| !item.is_empty()).map(|item| {
        let invalid = || format!("{item} is not a host list such as n[01-16,20]").into();
        Pattern::parse(item).ok_or_else(invalid)
    })
}

pub fn expand(list: &str) -> Result<Vec<String>> {
    let mut hosts = Vec::new();
    for pattern in patterns(list) {
        hosts.extend(pattern?.expand()?);
        limits::HOSTS.check(hosts.len())?;
    }
    Ok(hosts)
}

impl Range {
    fn parse(text: &str) -> Option<Range> {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        let (low, high) = (first.parse().ok()?, last.parse().ok()?);
        (low <= high).then_some(Range { low, high, width: first.len() })
    }

    fn spells(&self, digits: &[u8]) -> bool {
        let is_padded_right =
            digits.len() == self.width || (digits.len() > self.width && !digits.starts_with(b"0"));
        let number = str::from_utf8(digits).ok().and_then(|digits| digits.parse().ok());
        is_padded_right && number.is_some_and(|number| (self.low..=self.high).contains(&number))
    }
}

/// The places in a name up to which the parts of a pattern so far can match.
type Reached = Vec<usize>;

fn past_text(text: &str, name: &[u8], mut reached: Reached) -> Reached {
    for wanted in text.bytes() {
        match (wanted, reached.first()) {
            (_, None) => break,
            (b'*', Some(&first)) => reached = (first..=name.len()).collect(),
            _ => reached.retain_mut(|at| {
                *at += 1;
                name.get(*at - 1)
                    .is_some_and(|own| wanted == b'?' || wanted.eq_ignore_ascii_case(own))
            }),
        }
    }
    reached
}

fn past_ranges(ranges: &[Range], name: &[u8], reached: &Reached) -> Reached {
    let ends = reached.iter().flat_map(|&start| {
        let digits = name.iter().skip(start).take_while(|byte| byte.is_ascii_digit()).count();
        (start + 1..=start + digits).filter(move |&end| {
            name.get(start..end).is_some_and(|own| ranges.iter().any(|range| range.spells(own)))
        })
    });
    let mut ends: Reached = ends.collect();
    ends.sort_unstable();
    ends.dedup();
    ends
}

impl Pattern {
    fn parse(item: &str) -> Option<Pattern> {
        let mut pieces = item.split('[');
        let prefix = pieces.next()?.to_owned();
        let part = |piece: &str| {
            let (ranges, suffix) = piece.split_once(']')?;
            let ranges = ranges.split(',').map(|range| Range::parse(range.trim()));
            Some((ranges.collect::<Option<Vec<Range>>>()?, suffix.to_owned()))
        };
        let rest: Vec<_> = pieces.map(part).collect::<Option<_>>()?;
        let widest = |ranges: &[Range]| ranges.iter().map(|range| range.width).max().unwrap_or(0);
        let length: usize = rest.iter().map(|(ranges, suffix)| widest(ranges) + suffix.len()).sum();
        (rest.is_empty() || prefix.len() + length <= LONGEST_NAME)
            .then_some(Pattern { prefix, rest })
    }

    fn expand(self) -> Result<Vec<String>> {
        let mut hosts = vec![self.prefix];
        for (ranges, suffix) in &self.rest {
            let mut longer = Vec::new();
            for &Range { low, high, width } in ranges {
                let added = (u64::from(high - low) + 1) * hosts.len() as u64;
                limits::HOSTS.check(added + longer.len() as u64)?;
                for host in &hosts {
                    longer.extend((low..=high).map(|n| format!("{host}{n:0width$}{suffix}")));
                }
            }
            hosts = longer;
        }
        Ok(hosts)
    }

    /// Whether its expansion has the name, where `*` and `?` are wildcards and case does not matter.
    pub fn matches(&self, name: &str) -> bool {
        if self.rest.is_empty() || name.len() > LONGEST_NAME {
            return self.rest.is_empty() && text::glob(&self.prefix, name);
        }
        let name = name.as_bytes();
        let start = past_text(&self.prefix, name, vec![0]);
        let reached = self.rest.iter().fold(start, |reached, (ranges, suffix)| {
            past_text(suffix, name, past_ranges(ranges, name, &reached))
        });
        reached.contains(&name.len())
    }
}

/// clush labels a host as it was asked for, which may be `user@host`. `pdsh@host` is pdsh itself.
pub fn without_user(label: &str) -> &str {
    match label.split_once('@') {
        Some((user, host)) if user != "pdsh" && is_host_name(user) && !user.contains(':') => host,
        _ => label,
    }
}

/// The hosts of a list that clush printed.
pub fn expand_labels(list: &str) -> Result<Vec<String>> {
    Ok(expand(list)?.iter().map(|label| without_user(label).to_owned()).collect())
}

/// Without its domain, in lower case. `None` for a name that any host may have.
pub fn short_name(host: &str) -> Option<String> {
    let name = host.split('.').next()?.to_lowercase();
    // A container's prompt shows its id, on whichever host it runs.
    let is_container = name.len() == 12 && name.chars().all(|c| c.is_ascii_hexdigit());
    let is_stand_in = ["localhost", "redacted", "host", "hostname", ""].contains(&name.as_str());
    (!is_container && !is_stand_in && name.starts_with(char::is_alphabetic)).then_some(name)
}

pub fn is_host_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.len() <= LONGEST_NAME
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-:".contains(c))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn keeps_padding_apart() {
        assert_eq!(fold(&["n9", "n10", "n011", "login"]), "login,n[9-10,011]");
        assert_eq!(fold(&["n0999-ib", "n1000-ib", "n0301-ib"]), "n[0301,0999-1000]-ib");
    }

    #[test]
    fn stops_at_the_host_limit() {
        assert_eq!(expand("n[1-100000]").unwrap().len(), 100_000);
        assert!(expand("n[1-100001]").unwrap_err().to_string().contains("100,000 hosts"));
        assert!(expand("r[1-4000]n[1-4000000000]").is_err());
    }

    proptest! {
        #![proptest_config(crate::values::seeded())]
        #[test]
        fn a_pattern_matches_what_its_expansion_would(
            list in "[nN1*?]{0,2}(\\[(0|1|00|09|8)(-(9|12|101))?(,[012])?\\][n1*?]{0,2}){1,2}",
            names in prop::collection::vec("n?[01]{0,1}[0189]{1,2}n?[019]{0,2}", 20),
        ) {
            let (hosts, pattern) = (expand(&list).unwrap(), patterns(&list).next().unwrap().unwrap());
            for name in names.iter().chain(hosts.iter().take(3)) {
                let expected = hosts.iter().any(|host| text::glob(host, name));
                prop_assert_eq!(pattern.matches(name), expected, "{} on {}", list, name);
            }
        }

        #[test]
        fn expands_to_what_was_folded(
            hosts in prop::collection::btree_set("(n|r[12]n)[019]{0,3}(-ib)?", 1..40)
        ) {
            let hosts: Vec<String> = hosts.into_iter().collect();
            let mut expanded = expand(&fold(&hosts)).unwrap();
            expanded.sort();
            prop_assert_eq!(expanded, hosts);
        }
    }
}
