//! Rules and site policy: loading them from YAML, and what a rule says about a set of facts.

mod adjustments;
mod built_in;
mod case;
mod condition;
mod declared;
mod drain;
mod fields;
mod keys;
mod load;
mod log;
mod packed;
mod platforms;
mod policy;
mod rule;
mod run_cases;
mod search;
mod set;
mod severity;
mod signature;
mod syntax;
mod template;
mod yaml;

pub use condition::Skip;
pub use declared::declared_facts;
pub use drain::Drain;
pub use platforms::declared_platforms;
pub use policy::Waiver;
pub use rule::{Advice, Explains, Grade, Rule, Verdict};
pub use set::{ANY, Choice, RuleSet};
pub use severity::Severity;
pub use syntax::quote;
pub use template::Template;
