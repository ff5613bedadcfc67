//! Finds a fact by name, and reads a typed value for it.

use super::names;
use super::{
    BIOS_SETTING, FIRMWARE_SETTING, Fact, GROUP, OF_VARIABLES, PARAMETER, Type, catalogue,
};
use crate::file_facts::{self, FileFact};
use crate::host::BIOS_FACT_PREFIX;
use crate::values::text::{did_you_mean, number};
use crate::values::{Value, date};
use foldhash::HashMap;
use std::sync::{Arc, LazyLock};

/// Whole numbers all. Any other parameter of any module may be named too.
const KNOWN_PARAMETERS: [&str; 13] = [
    "param.ib_mthca.tune_pci",
    "param.ib_mthca.msi_x",
    "param.ib_mthca.num_mtt",
    "param.ib_mthca.log_mtts_per_seg",
    "param.mlx4_core.msi_x",
    "param.mlx4_core.log_num_mtt",
    "param.mlx4_core.log_mtts_per_seg",
    "param.mlx5_core.prof_sel",
    "param.ib_qib.pcie_caps",
    "param.hfi1.pcie_caps",
    "param.hfi1.pcie_target",
    "param.hfi1.aspm",
    "param.ib_sdp.recv_poll",
];

/// Real parameters that are a slip of the finger away from those above.
const NEAR_MISSES: [&str; 5] = ["msi", "num_mpt", "num_mcg", "log_num_mpt", "log_num_mac"];

static BY_NAME: LazyLock<HashMap<&str, &Fact>> =
    LazyLock::new(|| catalogue().map(|fact| (fact.name, fact)).collect());

#[derive(Clone)]
pub struct FactRef {
    pub name: String,
    pub fact: &'static Fact,
    /// Its entry in a rule file, if that is where it is declared.
    pub file: Option<Arc<FileFact>>,
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

fn is_bios_name(text: &str) -> bool {
    is_word(text) && crate::bios::find(text).is_some()
}

fn of_variable(name: &str) -> Option<&'static Fact> {
    let (family, _) = name.split_once('.').filter(|(_, variable)| is_word(variable))?;
    OF_VARIABLES.iter().find(|fact| fact.name.strip_suffix(".NAME") == Some(family))
}

/// The modules whose parameters a rule file or an option names.
pub fn modules_named(text: &str) -> impl Iterator<Item = &str> {
    text.split("param.")
        .skip(1)
        .filter_map(|rest| Some(rest.split_once('.')?.0))
        .filter(|module| is_word(module))
}

impl FactRef {
    pub fn find(name: &str) -> Option<FactRef> {
        let fact = match name.strip_prefix("param.").and_then(|rest| rest.split_once('.')) {
            Some((module, parameter)) => {
                (is_word(module) && is_word(parameter)).then_some(&PARAMETER)?
            }
            None if name.strip_prefix(BIOS_FACT_PREFIX).is_some_and(is_bios_name) => &BIOS_SETTING,
            None if name.strip_prefix("setting.").is_some_and(is_word) => &FIRMWARE_SETTING,
            None => match BY_NAME.get(name).copied().or_else(|| of_variable(name)) {
                Some(fact) => fact,
                None => {
                    let declared = file_facts::BUILT_IN.iter().find(|fact| fact.name == name);
                    return declared.map(FactRef::from);
                }
            },
        };
        Some(FactRef { name: name.to_owned(), fact, file: None })
    }

    /// For a named group of a rule's pattern.
    pub fn group(name: &str) -> FactRef {
        FactRef { name: name.to_owned(), fact: &GROUP, file: None }
    }

    /// For a name that a person typed.
    pub fn parse(name: &str) -> Result<FactRef, String> {
        let is_misspelt = || {
            !KNOWN_PARAMETERS.contains(&name)
                && !NEAR_MISSES.iter().any(|real| name.rsplit('.').next() == Some(real))
                && KNOWN_PARAMETERS
                    .iter()
                    .filter(|known| known.len().abs_diff(name.len()) <= 1)
                    .any(|known| strsim::osa_distance(known, name) == 1)
        };
        let found = FactRef::find(name).filter(|found| !found.is_parameter() || !is_misspelt());
        found.ok_or_else(|| {
            let known = catalogue().map(|fact| fact.name).chain(KNOWN_PARAMETERS);
            let names = known.chain(file_facts::BUILT_IN.iter().map(|fact| fact.name.as_str()));
            format!("unknown fact {name}{}", did_you_mean(name, names))
        })
    }

    pub fn is_parameter(&self) -> bool {
        self.fact.value_type == Type::Parameter
    }

    /// A value of this fact's type, from what a person typed.
    pub fn value(&self, text: &str) -> Result<Value, String> {
        let wrong = |expected: &str| format!("{} is {expected}, and \"{text}\" is not", self.name);
        let is_partial_date = || {
            let lengths: Vec<usize> = text.split('-').map(str::len).collect();
            matches!(lengths[..], [4] | [4, 2]) && !text.contains(char::is_alphabetic)
        };
        match self.fact.value_type {
            Type::Number(_) => number(text).map(Value::Number).ok_or_else(|| wrong("a number")),
            Type::Bool | Type::Flag => match text.to_lowercase().as_str() {
                "true" | "yes" => Ok(Value::Bool(true)),
                "false" | "no" => Ok(Value::Bool(false)),
                _ => Err(wrong("true or false")),
            },
            Type::Time => Ok(Value::Time(date::moment(text)?)),
            Type::Date if !is_partial_date() => Ok(date::from_user(text)?.to_string().into()),
            Type::Parameter
                if KNOWN_PARAMETERS.contains(&&*self.name) && number(text).is_none() =>
            {
                Err(wrong("a number"))
            }
            Type::Version if !text.contains(char::is_alphanumeric) => Err(wrong("a version")),
            Type::Version
                if self.name == names::KERNEL_RELEASE && !text.starts_with(char::is_numeric) =>
            {
                Err(wrong("a version such as 5.14.0-427.el9"))
            }
            _ => Ok(text.into()),
        }
    }
}

impl From<&'static Fact> for FactRef {
    fn from(fact: &'static Fact) -> FactRef {
        FactRef { name: fact.name.to_owned(), fact, file: None }
    }
}

impl PartialEq for FactRef {
    fn eq(&self, other: &FactRef) -> bool {
        self.name == other.name
    }
}

impl std::fmt::Debug for FactRef {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.name.fmt(f)
    }
}
