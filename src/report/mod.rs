//! Plans as text and JSON. It knows no terminal.

mod diagnostics;
mod explain;
mod json;
mod max_pods;
mod rules;
mod table;

pub use diagnostics::{Diagnostic, github, sarif};
pub use explain::{Headline, chains, effective, explanation, headline, type_table};
pub use json::group;
pub use max_pods::max_pods;
pub use rules::{manual, rule, rule_list};
pub use table::table;
