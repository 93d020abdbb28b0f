//! The pipeline, from any of its three ways in to nodes and findings.

mod fixing;
mod subject;

pub use fixing::{apply_fix, apply_safe_fixes};
pub use subject::{Locator, Overrides, Source, Subject, UserData};

use crate::boot::{self, Answer, Author, Doubt, Effective, Knowledge, Node, Step, Surroundings};
use crate::facts::pods::KUBELET_DEFAULT;
use crate::merge::{self, Merged};
use crate::model::error::{Error, Result};
use crate::model::group::{Group, Kind};
use crate::model::observation::Severity;
use crate::model::platform::{Platform, Version};
use crate::model::text::{Lines, Text};
use crate::render;
use crate::rules::{self, Finding, Input};

pub struct Plan {
    pub group: Group,
    pub around: Surroundings,
    /// What `render` prints.
    pub launch_template: Text,
    /// What the instance receives. The lines of steps and findings count in this.
    pub merged: Text,
    /// One for each instance type, and never none.
    pub nodes: Vec<Node>,
    pub effective: Option<Effective>,
    /// The gravest first.
    pub findings: Vec<Finding>,
}

impl Plan {
    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }
}

pub fn plan(subject: &Subject, overrides: &Overrides) -> Result<Plan> {
    let group = subject.group(overrides);
    let mut observations = group.left_out.clone();
    let (launch_template, input) = match &subject.source {
        Source::UserData(user_data) => {
            (user_data.text.clone(), Input::UserData { size: user_data.size, had_mark: user_data.had_mark })
        }
        source => {
            let mut rendered = render::render(&group)?;
            observations.append(&mut rendered.observations);
            (
                rendered.text,
                if let Source::Design { document, .. } = source { Input::Design(document) } else { Input::Terraform },
            )
        }
    };
    let around = surroundings(&group, &launch_template, input).map_err(|error| error.in_file(&subject.file))?;
    let mut merged = match input {
        Input::UserData { .. } if group.kind == Kind::SelfManaged => {
            Merged { text: launch_template.clone(), ..Merged::default() }
        }
        _ => merge::merge(&launch_template, &group, around.platform),
    };
    let mut boot = match (&group.doubt, &merged.refusal) {
        (Some(doubt), _) => boot::without_boot(&around, &Answer::unknown(&Doubt::missing(&doubt.value))),
        (_, Some(refusal)) => {
            let step = Step::new(crate::model::words::first_sentence(refusal));
            boot::without_boot(&around, &Answer::new(Knowledge::Modelled(false), vec![step]))
        }
        _ => boot::boot(&merged.text, &around),
    };
    if let Some(reason) = merged.pods_reason.as_ref().filter(|_| boot.effective.is_some()) {
        boot.nodes.iter_mut().for_each(|node| explain_managed_pods(node, reason, around.platform));
    }
    observations.append(&mut merged.observations);
    observations.append(&mut boot.observations);
    let context = rules::Context {
        input,
        group: &group,
        around: &around,
        launch_template: &launch_template,
        merged: &merged.text,
        lines: Lines::of(&merged.text),
        nodes: &boot.nodes,
        observations: &observations,
    };
    let findings = rules::check(&context, &overrides.allow);
    Ok(Plan {
        group,
        around,
        launch_template,
        merged: merged.text,
        nodes: boot.nodes,
        effective: boot.effective,
        findings,
    })
}

/// The boot reads only EKS's figure. How EKS chose it is known to the merge.
fn explain_managed_pods(node: &mut Node, reason: &str, platform: Platform) {
    let answer = &mut node.max_pods;
    answer.steps.insert(0, Step::new(reason));
    let is_past_cap = answer.setter.0 == Author::User && answer.value().is_some_and(|pods| *pods > KUBELET_DEFAULT);
    if is_past_cap && platform == Platform::Al2023 {
        let caveat = "AWS's guide ranks EKS's capped figure first; the order of the merge says that yours wins";
        answer.steps.insert(1, Step::new(caveat));
    }
}

fn surroundings(group: &Group, user_data: &str, input: Input) -> Result<Surroundings> {
    let ami_type = group.ami_type.as_ref().map(|given| given.value);
    let version = group.cluster.version.as_ref().map(|given| given.value);
    let is_left_to_eks = matches!(input, Input::Terraform) && ami_type.is_none() && group.eks_bootstraps();
    let platform = match ami_type.and_then(|ami_type| ami_type.platform()) {
        None if is_left_to_eks => {
            Some(if version.is_some_and(|version| version < Version(30)) { Platform::Al2 } else { Platform::Al2023 })
        }
        None => {
            group.format.or_else(|| boot::platform_of(user_data)).or(group.doubt.as_ref().map(|_| Platform::Al2023))
        }
        named => named,
    };
    let cause = match input {
        Input::UserData { .. } if user_data.trim().is_empty() => {
            "it is empty; to see what boots with no user data, give --ami-type"
        }
        Input::UserData { .. } => "nothing in this text tells its platform; give --ami-type",
        _ => {
            "the AMI type is CUSTOM, and no template's text tells the platform; name the AMI type that the image is built on"
        }
    };
    Ok(Surroundings {
        platform: platform.ok_or_else(|| Error::new(cause))?,
        ami_type,
        release: group.ami_release.clone(),
        is_own_image: group.launched_ami_id().is_some() || matches!(input, Input::UserData { .. }),
        version,
        instance_types: group.instance_types.iter().map(|name| name.to_string()).collect(),
        service_cidr: group.cluster.service_range(),
        vpc_cidrs: group.cluster.vpc_ranges(),
        cni: group.cluster.cni_doubt.is_none().then(|| group.cluster.effective_cni()),
    })
}
