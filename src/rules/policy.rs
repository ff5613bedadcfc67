//! What a site says about rules: changed severities and waivers.

use super::fields::{Problems, one_of, text};
use super::{Drain, Severity, yaml::Node};
use crate::values::hostlist::{self, Pattern};
use crate::values::{Identity, date, text::glob};
use chrono::NaiveDate;

pub struct Override {
    pub rule: String,
    /// `None` leaves it as it is, and `Some(None)` switches the rule off.
    pub severity: Option<Option<Severity>>,
    pub drain: Option<Drain>,
    pub origin: String,
}

pub struct Waiver {
    pub rule: String,
    pub reason: String,
    /// The last day on which it holds.
    pub expires: Option<NaiveDate>,
    pub origin: String,
    hosts: Vec<Pattern>,
    devices: Vec<Identity>,
    board_ids: Vec<String>,
}

fn origin(problems: &Problems, node: &Node) -> String {
    format!("{}:{}", problems.file, node.line)
}

impl Override {
    pub fn load(problems: &Problems, node: &Node) -> Option<Override> {
        let fields = problems.fields(node, &["rule", "severity", "drain", "reason"]);
        let mut choices = Severity::NAMES.map(|(name, severity)| (name, Some(severity))).to_vec();
        choices.push(("off", None));
        let rule = fields.required("rule", text);
        if fields.node("severity").is_none() && fields.node("drain").is_none() {
            return problems
                .add(fields.line, "severity is missing; an override needs that or drain");
        }
        Some(Override {
            rule: rule?,
            severity: fields.optional("severity", one_of(&choices)),
            drain: fields.optional("drain", one_of(&Drain::NAMES)),
            origin: origin(problems, fields.node("rule")?),
        })
    }
}

impl Waiver {
    pub fn load(problems: &Problems, node: &Node) -> Option<Waiver> {
        let fields =
            problems.fields(node, &["rule", "hosts", "device", "board_id", "reason", "expires"]);
        let hosts = fields.each("hosts", |list| {
            hostlist::patterns(list)
                .map(|each| each.map_err(|e| e.to_string()))
                .collect::<Result<Vec<_>, _>>()
        });
        let devices = fields.each("device", Identity::parse);
        let board_ids = fields.each("board_id", text);
        let expires = fields.optional("expires", date::from_user);
        let (rule, reason) = (fields.required("rule", text), fields.required("reason", text));
        if ["hosts", "device", "board_id"].iter().all(|key| fields.items(key).is_empty()) {
            return problems.add(
                node.line,
                "a waiver needs hosts, device or board_id; hosts: \"*\" is every host",
            );
        }
        let (hosts, origin) =
            (hosts.into_iter().flatten().collect(), origin(problems, fields.node("rule")?));
        Some(Waiver { rule: rule?, reason: reason?, expires, origin, hosts, devices, board_ids })
    }

    /// A name also matches without its domain. A host of unknown name matches only `*`.
    pub fn covers_host(&self, name: Option<&str>) -> bool {
        let name = name.unwrap_or_default();
        let short = name.split_once('.').map(|(short, _domain)| short);
        let covers =
            |hosts: &Pattern| hosts.matches(name) || short.is_some_and(|own| hosts.matches(own));
        self.hosts.is_empty() || self.hosts.iter().any(covers)
    }

    pub fn covers_device(&self, identities: &[Identity], board_id: Option<&str>) -> bool {
        let is_board = |pattern: &String| board_id.is_some_and(|id| glob(pattern, id));
        (self.devices.is_empty() || self.devices.iter().any(|device| identities.contains(device)))
            && (self.board_ids.is_empty() || self.board_ids.iter().any(is_board))
    }

    pub fn has_expired(&self, today: NaiveDate) -> bool {
        self.expires.is_some_and(|last_day| today > last_day)
    }
}
