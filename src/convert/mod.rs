//! A group in another form: exported, imported, migrated or compared.

mod aws;
mod compare;
mod details;
mod import;
mod lift;
mod migrate;
mod outline;
mod residue;
mod script;
mod terraform;

pub use aws::to_aws;
pub use compare::{compare, unknowns};
pub use import::{import, source_plan};
pub use migrate::migrate;
pub use terraform::to_terraform;

use crate::design::Document;
use crate::model::error::Result;
use crate::model::group::{Template, TemplateKind};
use crate::plan::{Overrides, Plan, Subject, plan};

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

/// Plans a design that was made from `source`, whose template it may still name.
pub fn replan(document: &Document, source: &Plan, overrides: &Overrides) -> Result<Plan> {
    let is_named = document.design.user_data.user_data_template_path.is_some();
    let template =
        source.group.user_data.template.clone().filter(|template| is_named && template.kind == TemplateKind::Users);
    let same_platform = document.design.node.ami_type.and_then(|it| it.platform()) == Some(source.around.platform);
    let ami_release = overrides.ami_release.clone().filter(|_| same_platform);
    plan(
        &Subject::of_design(document.clone(), template),
        &Overrides { ami_type: None, ami_release, ..overrides.clone() },
    )
}
