//! What the checks look at.

use super::{Hit, remedy};
use crate::boot::{Node, Surroundings};
use crate::design::Document;
use crate::facts::instances::{self, InstanceType};
use crate::model::group::{Group, Kind};
use crate::model::observation::{Fault, Observation, Severity, Spot};
use crate::model::text::{Lines, Origin, Text};
use crate::model::words;

#[derive(Clone, Copy)]
pub enum Input<'a> {
    Design(&'a Document),
    Terraform,
    UserData { size: usize, had_mark: bool },
}

pub struct Context<'a> {
    pub input: Input<'a>,
    pub group: &'a Group,
    pub around: &'a Surroundings,
    pub launch_template: &'a Text,
    pub merged: &'a Text,
    /// Of the merged text.
    pub lines: Lines,
    pub nodes: &'a [Node],
    pub observations: &'a [Observation],
}

impl<'a> Context<'a> {
    pub(super) fn document(&self) -> Option<&'a Document> {
        if let Input::Design(document) = self.input { Some(document) } else { None }
    }

    pub(super) fn is_user_data(&self) -> bool {
        matches!(self.input, Input::UserData { .. })
    }

    /// Whether the group's inputs go to the EKS API.
    pub(super) fn calls_api(&self) -> bool {
        self.group.kind == Kind::Managed && !self.is_user_data()
    }

    /// Raw user data does not tell what else the cluster has, so a finding that assumes it is a note.
    pub(super) fn unless_assumed(&self, is_given: bool) -> Severity {
        if self.is_user_data() && !is_given { Severity::Note } else { Severity::Error }
    }

    /// The instance types that the table describes, each with its name as written.
    pub(super) fn instances(&self) -> impl Iterator<Item = (&'a Text, InstanceType)> + use<'a> {
        self.group.instance_types.iter().filter_map(|name| Some((name, instances::find(name)?)))
    }

    /// The nodes with a known type and max-pods.
    pub(super) fn limits(&self) -> impl Iterator<Item = (&'a Node, InstanceType, u32)> + use<'a> {
        let limit =
            |node: &'a Node| Some((node, instances::find(node.instance_type.as_deref()?)?, *node.max_pods.value()?));
        self.nodes.iter().filter_map(limit)
    }

    /// A hit on a line of the merged text.
    pub(super) fn hit_on(&self, line: Option<usize>, needle: &str, message: String) -> Hit {
        let origin = line.map(|line| self.merged.origin_in(self.lines.range(line), needle));
        Hit { merged_line: line, ..Hit::new(message) }.from(origin.unwrap_or_default())
    }

    pub(super) fn hit_of(&self, observation: &Observation) -> Hit {
        // A message quotes the faulty text where no line of the merged text has it.
        let written =
            observation.line().map_or(observation.message.as_str(), |line| &self.merged[self.lines.range(line)]);
        let message = observation.message.clone() + &words::lookalike(written);
        let mut hit = match &observation.spot {
            Spot::Nowhere => Hit::new(message),
            Spot::Line(line, needle) => self.hit_on(Some(*line), needle, message),
            Spot::Source(origin) => Hit::new(message).from(origin.clone()),
        };
        if let (Some(document), Some(Origin::Field(field, line)), Some(remedy)) =
            (self.document(), &hit.origin, &observation.remedy)
        {
            hit.fix = remedy::fix(remedy, document, field, *line);
        }
        hit.at_most(observation.at_most)
    }

    pub(super) fn observed(&self, fault: Fault) -> Vec<Hit> {
        self.observations
            .iter()
            .filter(|observation| observation.fault == fault)
            .map(|observation| self.hit_of(observation))
            .collect()
    }
}
