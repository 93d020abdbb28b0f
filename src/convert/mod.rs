//! A group in another form: exported, imported, migrated or compared.

use crate::design::Document;
use crate::model::error::{Error, Result};
use crate::model::group::Template;
use crate::model::platform::AmiType;
use crate::plan::{Overrides, Plan, Subject};

pub struct Export {
    pub text: String,
    /// The template file that has to go with it.
    pub template: Option<Template>,
}

/// A design made from something else.
pub struct Converted {
    pub document: Document,
    /// What could not be carried over, a sentence each.
    pub left_behind: Vec<String>,
}

pub struct Comparison {
    /// A line for each way in which the nodes differ.
    pub nodes: Vec<String>,
    /// A unified diff of the launch templates' user data; empty if they are the same.
    pub user_data: String,
}

pub fn to_terraform(_plan: &Plan) -> Export {
    Export { text: String::new(), template: None }
}

pub fn import(_subject: &Subject, _overrides: &Overrides) -> Result<Converted> {
    Err(Error::new("import is not built yet"))
}

pub fn migrate(_subject: &Subject, _overrides: &Overrides, _to: AmiType) -> Result<Converted> {
    Err(Error::new("migrate is not built yet"))
}

pub fn compare(_before: &Plan, _after: &Plan) -> Comparison {
    Comparison { nodes: Vec::new(), user_data: String::new() }
}
