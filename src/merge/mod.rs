//! What EKS adds to a managed group's user data. Its code is closed, so all of this is a model.

mod amazon_linux;
mod bottlerocket;
mod windows;

use crate::facts::instances;
use crate::model::group::{Group, Kind, Label, Module};
use crate::model::kube::{self, Effect};
use crate::model::observation::{Fault, Observation};
use crate::model::platform::Platform;
use crate::model::text::{Origin, Text, Writer};
use crate::model::{limits, opaque, words};

#[derive(Default)]
pub struct Merged {
    pub text: Text,
    pub observations: Vec<Observation>,
    /// Why EKS would refuse the group. The text is then the user's, unmerged.
    pub refusal: Option<String>,
    /// How EKS chose its max-pods.
    pub pods_reason: Option<String>,
}

/// What EKS tells the node, on every platform.
struct Injected<'a> {
    group: &'a Group,
    dns: Text,
    max_pods: Text,
    labels: Vec<Label>,
}

pub fn merge(user_data: &Text, group: &Group, platform: Platform) -> Merged {
    let mut merged = Merged { text: user_data.clone(), refusal: api_refusal(user_data, group), ..Merged::default() };
    if !group.eks_bootstraps() {
        return merged;
    }
    let (max_pods, reason) = max_pods(group);
    let dns = Text::new(group.cluster.dns_address(), group.cluster.service_cidr.origin());
    let injected = Injected { group, dns, max_pods, labels: labels(group) };
    let result = match platform {
        Platform::Al2 | Platform::Al2023 => {
            amazon_linux::merge(user_data, &injected, platform, &mut merged.observations)
        }
        Platform::Bottlerocket => bottlerocket::merge(user_data, &injected, &mut merged.observations),
        Platform::Windows => windows::merge(user_data, &injected, &mut merged.observations),
    };
    match result {
        Ok(text) => merged.text = text,
        Err(observation) => {
            merged.refusal.get_or_insert_with(|| observation.message.clone());
            merged.observations.push(*observation);
        }
    }
    merged.pods_reason = Some(reason).filter(|_| platform != Platform::Windows);
    merged
}

/// The rules give the details of each of these.
fn api_refusal(user_data: &Text, group: &Group) -> Option<String> {
    if user_data.len() > limits::USER_DATA_BYTES {
        return Some(format!("EC2 refuses user data of {} bytes.", user_data.len()));
    }
    let label = group
        .labels
        .iter()
        .find(|label| group.label_fault(label).is_some())
        .map(|label| format!("label `{}`", label.key));
    let taint = || {
        group
            .taints
            .iter()
            .find(|taint| taint.value.fault(Effect::for_api).is_some())
            .map(|taint| format!("taint `{}`", taint.value))
    };
    let refused = label.or_else(taint).filter(|_| group.kind == Kind::Managed);
    refused.map(|refused| format!("The EKS API refuses the {refused}."))
}

fn max_pods(group: &Group) -> (Text, String) {
    let cni = group.cluster.effective_cni();
    let origin = group.instance_types.first().map(Text::origin).unwrap_or_default();
    let unknown = |reason: String| (Text::new(opaque::stand_in("max-pods"), origin.clone()), reason);
    if let Some(doubt) = &group.cluster.cni_doubt {
        return unknown(format!("EKS's figure follows the CNI's settings, and {doubt}"));
    }
    let mut figures = Vec::new();
    for name in &group.instance_types {
        match instances::find(name)
            .and_then(|instance| Some((instance.managed_pods(cni)?, instance.calculated_pods(cni)?)))
        {
            Some((pods, uncapped)) => figures.push((name, pods, uncapped)),
            None => {
                return unknown(format!("EKS's figure depends on {name}, which the instance table does not describe"));
            }
        }
    }
    let Some((lowest, pods, _)) = figures.iter().min_by_key(|(_, pods, _)| *pods) else {
        return unknown("no instance type is given".into());
    };
    let describe = |(index, (name, pods, uncapped)): (usize, &(&Text, u32, u32))| {
        let cap = if pods < uncapped { format!(" (capped from {uncapped})") } else { String::new() };
        format!("{name}{} {pods}{cap}", if index == 0 { " allows" } else { "" })
    };
    let prefixes = if cni.prefix_delegation { "with prefixes, " } else { "" };
    let verdict = if figures.len() > 1 { "takes the lowest" } else { "passes that on" };
    let reason = format!("{prefixes}{}; EKS {verdict}", words::list(figures.iter().enumerate().map(describe)));
    (Text::new(pods.to_string(), lowest.origin()), reason)
}

fn labels(group: &Group) -> Vec<Label> {
    let has_suffix = group.input("use_name_prefix").is_some_and(|input| input.value == true);
    let dash = if group.module == Module::V17 { "" } else { "-" };
    let name = match kube::pair_fault("name", &group.name) {
        None if has_suffix => format!("{}{dash}{}", group.name, opaque::stand_in("suffix")),
        None if !group.name.is_empty() => group.name.to_string(),
        _ => opaque::stand_in("group-name"),
    };
    let mut own = vec![
        ("nodegroup", name),
        ("nodegroup-image", opaque::stand_in("ami-id")),
        ("capacityType", group.capacity_type().into()),
    ];
    if group.has_launch_template {
        own.push(("sourceLaunchTemplateId", opaque::stand_in("template-id")));
        own.push(("sourceLaunchTemplateVersion", opaque::stand_in("template-version")));
    }
    let label = |(key, value)| Label { key: format!("eks.amazonaws.com/{key}"), value, origin: Origin::Eks };
    own.into_iter()
        .map(label)
        .chain(group.labels.iter().filter(|label| group.label_fault(label).is_none()).cloned())
        .collect()
}

impl Injected<'_> {
    /// The flags for labels and taints.
    fn flags(&self) -> Vec<Text> {
        let lists = [
            ("--node-labels=", self.labels.iter().map(Label::pair).collect()),
            ("--register-with-taints=", self.group.taint_texts()),
        ];
        let flag = |(name, values): (&str, Vec<Text>)| {
            (!values.is_empty()).then(|| Writer::new(Origin::Eks).put(name).text(&Text::join(&values, ",")).finish())
        };
        lists.into_iter().filter_map(flag).collect()
    }
}

type Refusable = Result<Text, Box<Observation>>;

fn wrong_format(user_data: &Text, wanted: &str) -> Box<Observation> {
    let start = words::excerpt(user_data);
    let message = format!(
        "EKS merges only {wanted} here, so it refuses user data that starts `{start}`. Use that format, or set an AMI id so that nothing is merged."
    );
    Box::new(Fault::WrongFormat.seen(message).from(user_data.origin()))
}
