//! Does once, at build time, what would otherwise cost every start of the program.

#[allow(dead_code, reason = "the build only checks the entries")]
#[path = "../src/file_facts/declaration.rs"]
mod declaration;
mod file_facts;
#[allow(dead_code, reason = "only the program unpacks")]
#[path = "../src/rules/packed.rs"]
mod packed;
#[allow(dead_code, reason = "the build only checks the entries")]
#[path = "../src/file_facts/path.rs"]
mod path;
#[path = "../src/signatures/pattern.rs"]
mod pattern;
mod pci_names;
mod rules;
#[allow(dead_code, reason = "the build only sorts the rules by their scope")]
#[path = "../src/facts/scope.rs"]
mod scope;
mod signatures;
mod tables;
#[path = "../src/rules/yaml.rs"]
mod yaml;

use std::{env, error::Error, path::PathBuf};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    println!("cargo::rerun-if-changed=rules");
    pci_names::pack(&out)?;
    rules::parse(&out)
}
