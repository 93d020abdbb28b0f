//! What the checks look at.

use crate::boot::{Node, Surroundings};
use crate::design::Design;
use crate::model::group::Group;
use crate::model::observation::Observation;
use crate::model::text::Text;

#[derive(Clone, Copy)]
pub enum Input<'a> {
    Design(&'a Design),
    Terraform,
    UserData { size: usize, had_mark: bool },
}

pub struct Context<'a> {
    pub input: Input<'a>,
    pub group: &'a Group,
    pub around: &'a Surroundings,
    pub launch_template: &'a Text,
    pub merged: &'a Text,
    pub nodes: &'a [Node],
    pub observations: &'a [Observation],
}
