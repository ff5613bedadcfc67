//! What each source says about one RDMA device. The best source that knows a value gives it.

use crate::snapshot::adapter::{Field, parse_guid};
use crate::snapshot::{EMPTY, Entry, RDMA, Section, Snapshot, coverage::RDMA_SYSFS};
use crate::sources;
use crate::values::port_state::{PHYSICAL_STATES, by_code, physical_state};
use crate::values::{LinkLayer, Order, PortRate, Reading, State, version};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Copy)]
pub struct Account<'a> {
    pub source: &'a str,
    section: &'a Section,
}

/// Best first.
#[derive(Default)]
pub struct Accounts<'a>(Vec<Account<'a>>);

impl<'a> Account<'a> {
    fn is_sysfs(&self) -> bool {
        self.source == RDMA_SYSFS
    }

    fn field(&self, field: Field) -> Reading<&'a str> {
        let (in_text, in_sysfs) = field.keys();
        self.section.text(if self.is_sysfs() { in_sysfs } else { in_text })
    }

    fn of_port(&self, number: u32, name: &str) -> Reading<&'a str> {
        self.section.text(&format!("ports/{number}/{name}"))
    }

    fn state(&self, port: u32) -> Reading<State> {
        let parse = |text| {
            if self.is_sysfs() { by_code(text, &State::BY_CODE) } else { State::parse(text) }
        };
        self.of_port(port, "state").required().parse(parse)
    }

    fn physical_state(&self, port: u32) -> Reading<&'static str> {
        match self.is_sysfs() {
            true => self
                .of_port(port, "phys_state")
                .required()
                .parse(|text| by_code(text, &PHYSICAL_STATES)),
            false => self.of_port(port, "physical_state").parse(physical_state),
        }
    }

    fn link_layer(&self, port: u32) -> Reading<LinkLayer> {
        match self.section.entry(&format!("ports/{port}/link_layer")) {
            // Kernels older than RoCE have no such file.
            None | Some(Entry::Absent) if self.is_sysfs() => Reading::Known(LinkLayer::InfiniBand),
            _ => self.of_port(port, "link_layer").parse(LinkLayer::parse),
        }
    }

    fn rate(&self, port: u32) -> Reading<PortRate> {
        self.of_port(port, "rate").required().parse(PortRate::parse)
    }
}

impl<'a> Accounts<'a> {
    /// By the name of the device.
    pub fn of_all(snapshot: &'a Snapshot) -> BTreeMap<&'a str, Accounts<'a>> {
        let mut devices: BTreeMap<&str, Accounts> = BTreeMap::new();
        let in_sysfs = snapshot.sections_under(RDMA).map(|(name, files)| (name, RDMA_SYSFS, files));
        for (name, source, section) in in_sysfs.chain(snapshot.descriptions()) {
            devices.entry(name).or_default().0.push(Account { source, section });
        }
        devices
            .values_mut()
            .for_each(|each| each.0.order_by_key(|account| sources::rank(account.source)));
        devices
    }

    pub fn sysfs(&self) -> Option<&'a Section> {
        self.0.iter().find(|account| account.is_sysfs()).map(|account| account.section)
    }

    /// The entries of the best source that has the ports' counters, or else of the best.
    pub fn counters(&self) -> &'a Section {
        let has_any =
            |own: &&Account| own.section.keys_under("ports/").any(|key| key.contains("/counters/"));
        self.0.iter().find(has_any).map_or(self.files(), |account| account.section)
    }

    /// The entries of the best source.
    pub fn files(&self) -> &'a Section {
        self.0.first().map_or(&EMPTY, |account| account.section)
    }

    pub fn best_source(&self) -> &'a str {
        self.0.first().map_or("", |account| account.source)
    }

    /// The value from the best source that knows it, or else a source's reason for not knowing.
    fn best<T>(&self, read: impl Fn(&Account<'a>) -> Reading<T>) -> Reading<T> {
        let is_silent =
            |reading: &Reading<T>| reading.reason() == Reading::<T>::NOT_RECORDED.reason();
        let readings = self.0.iter().map(read).filter(|reading| !is_silent(reading));
        readings.reduce(Reading::or).unwrap_or(Reading::NOT_RECORDED)
    }

    pub fn field(&self, field: Field) -> Reading<&'a str> {
        self.best(|account| account.field(field))
    }

    /// The ports that any source shows, and those that a cut paste counts but does not reach.
    pub fn port_numbers(&self) -> BTreeSet<u32> {
        let keys = self.0.iter().flat_map(|account| account.section.keys_under("ports/"));
        let mut numbers: BTreeSet<u32> =
            keys.filter_map(|key| key.strip_suffix("/listed")?.parse().ok()).collect();
        let announced =
            self.field(Field::PortCount).ok().and_then(|count| count.parse::<u8>().ok());
        numbers.extend(1..=announced.filter(|_| self.sysfs().is_none()).map_or(0, u32::from));
        numbers
    }

    pub fn state(&self, port: u32) -> Reading<State> {
        self.best(|account| account.state(port))
    }

    /// Uses only the sources that agree on the port's state, since the others were read at another time.
    fn at_that_time<T>(&self, port: u32, read: impl Fn(&Account<'a>) -> Reading<T>) -> Reading<T> {
        let state = self.state(port).ok();
        self.best(|account| match account.state(port).ok() {
            Some(own) if Some(own) != state => Reading::NOT_RECORDED,
            _ => read(account),
        })
    }

    pub fn physical_state(&self, port: u32) -> Reading<&'static str> {
        self.at_that_time(port, |account| account.physical_state(port))
    }

    pub fn link_layer(&self, port: u32) -> Reading<LinkLayer> {
        self.best(|account| account.link_layer(port))
    }

    pub fn rate(&self, port: u32) -> Reading<PortRate> {
        let rate = self.at_that_time(port, |account| account.rate(port));
        match self.link_layer(port) {
            Reading::Known(LinkLayer::InfiniBand) => rate.map(PortRate::with_likely_lanes),
            _ => rate,
        }
    }

    /// Whether a source tried to read the rate and failed, as opposed to leaving it out.
    pub fn has_unreadable_rate(&self, port: u32) -> bool {
        let has_entry = |account: &Account| {
            account
                .section
                .entry(&format!("ports/{port}/rate"))
                .is_some_and(|entry| *entry != Entry::Absent)
        };
        !self.rate(port).is_known() && self.0.iter().any(has_entry)
    }

    pub fn interface(&self, port: u32) -> Reading<&'a str> {
        self.best(|account| account.of_port(port, "interface"))
    }

    pub fn has_guid(&self, port: u32) -> Reading<bool> {
        let guid =
            self.best(|account| account.of_port(port, "guid")).or(self.field(Field::NodeGuid));
        guid.required().map(|guid| parse_guid(guid).map_or(guid != "0", |guid| guid != 0))
    }

    /// The first source that contradicts the best one, in words.
    fn dispute<T>(
        &self,
        what: &str,
        read: impl Fn(&Account<'a>) -> Option<T>,
        agree: impl Fn(&T, &T) -> bool,
    ) -> Option<String>
    where
        T: std::fmt::Display,
    {
        let mut values = self.0.iter().filter_map(|account| Some((account.source, read(account)?)));
        let (better, kept) = values.next()?;
        let (weaker, other) = values.find(|(_, other)| !agree(&kept, other))?;
        Some(format!("{what} is {kept} in {better} and {other} in {weaker}"))
    }

    pub fn disagreements(&self, name: &str) -> Vec<Disagreement> {
        if self.0.len() < 2 {
            return Vec::new();
        }
        let is_same = |one: &&str, other: &&str| {
            version::compare(one, other).is_none_or(|order| order.is_eq())
        };
        let firmware = self.dispute(
            &format!("the firmware of {name}"),
            |account| account.field(Field::Firmware).ok(),
            is_same,
        );
        let of_port = |port: u32| {
            let state = |account: &Account| account.state(port).ok().map(State::name);
            let rate = |account: &Account| {
                let rate = account
                    .rate(port)
                    .ok()
                    .filter(|_| account.state(port) == Reading::Known(State::Active));
                rate.map(|rate| format!("at {} Gb/s", rate.nominal_gbps.floor()))
            };
            let what = format!("{name} port {port}");
            let words = self
                .dispute(&what, state, PartialEq::eq)
                .or_else(|| self.dispute(&what, rate, PartialEq::eq))?;
            Some(Disagreement::about(what, words))
        };
        firmware
            .map(Disagreement::harmless)
            .into_iter()
            .chain(self.port_numbers().into_iter().filter_map(of_port))
            .collect()
    }
}

pub struct Disagreement {
    /// Both values, the one that counts first.
    pub words: String,
    /// What cannot be called healthy, since the other reading may be the newer one and show a fault.
    pub doubted: Option<String>,
}

impl Disagreement {
    pub fn harmless(words: String) -> Disagreement {
        Disagreement { words, doubted: None }
    }

    pub fn about(doubted: impl Into<String>, words: String) -> Disagreement {
        Disagreement { words, doubted: Some(doubted.into()) }
    }
}
