//! A planned group as a design, apart from what its user data says.

use serde_json::{Map, Value as Json, json};

use super::details;
use super::terraform::present;
use crate::design::{Document, FORMAT, item_of};
use crate::facts::{instances, module_inputs};
use crate::model::error::Result;
use crate::model::group::{Cluster, Group, Kind, Part, UserDataInputs};
use crate::model::kube::Effect;
use crate::model::opaque;
use crate::model::platform::{AmiType, Architecture};
use crate::model::text::Text;
use crate::plan::{Overrides, Plan, Source, Subject};

/// The group's AMI type, or the one of its platform that fits its instances.
pub fn ami_type(plan: &Plan) -> AmiType {
    let usual = plan.around.platform.usual_ami_type();
    let architecture = plan.group.instance_types.first().and_then(|name| instances::find(name)?.architecture);

    let fitting = usual.sibling(architecture.filter(|_| plan.around.is_own_image).unwrap_or(Architecture::X86), None);
    plan.around.ami_type.or(fitting).unwrap_or(usual)
}

pub fn part(part: &Part) -> Json {
    let (content_type, filename, merge_type) =
        (part.content_type.as_deref(), part.filename.as_deref(), part.merge_type.as_deref());
    present(json!({"content_type": content_type, "filename": filename, "merge_type": merge_type, "content": part.content.as_str()})).into()
}

/// The user-data inputs that are text, under the names that the module and a design share.
pub fn text_inputs(inputs: &UserDataInputs) -> Map<String, Json> {
    let text = |text: &Text| (!text.is_empty()).then(|| text.to_string());
    let dns: Vec<_> = inputs.additional_dns.iter().map(Text::as_str).collect();
    present(json!({
        "pre_bootstrap_user_data": text(&inputs.pre_bootstrap),
        "bootstrap_extra_args": text(&inputs.extra_args),
        "post_bootstrap_user_data": text(&inputs.post_bootstrap),
        "additional_cluster_dns_ips": (!dns.is_empty()).then_some(dns),
    }))
}

/// The design, and what it has no place for.
pub fn outline(subject: &Subject, overrides: &Overrides, plan: &Plan) -> Result<(Document, Vec<String>)> {
    let (mut group, mut left_behind) = (plan.group.clone(), Vec::new());
    if matches!(subject.source, Source::UserData(_)) {
        details::fill(&mut group, plan);
        let assumed = group.instance_types.first().filter(|_| overrides.instance_types.is_empty());
        left_behind.extend(assumed.map(|name| {
            format!("User data does not name its instance type, so {name} is assumed. Give --instance-type.")
        }));
    }
    let cni = group.cluster.cni;
    let node = node(&group, plan, &mut left_behind);
    let is_usual = group.kind == Kind::SelfManaged || group.user_data.enable_bootstrap == group.ami_id.is_some();
    let values = json!({
        "format": FORMAT,
        "name": group.name.as_str(),
        "allow": (!group.allow.is_empty()).then_some(&group.allow),
        "cluster": cluster(&group.cluster),
        "cni": {"prefix_delegation": cni.prefix_delegation.then_some(true), "custom_networking": cni.custom_networking.then_some(true), "max_enis": cni.max_enis},
        "node": node,
        "user_data": {"enable_bootstrap_user_data": (!is_usual).then_some(group.user_data.enable_bootstrap)},
    });
    left_behind.extend(
        group.cluster.cni_doubt.iter().map(|doubt| format!("The CNI's settings are left at their defaults: {doubt}.")),
    );
    if group.cluster.is_ipv6 && opaque::contains(&group.cluster.service_cidr) {
        left_behind.push("The cluster is IPv6, which a design tells by cluster.service_cidr. Set that to the range that EKS assigned.".into());
    }
    let toml = toml_edit::DocumentMut::from(item_of(&values, 0).into_table().unwrap_or_default());
    Ok((Document::parse(&format!("{}.toml", opaque::filled(&group.name)), toml.to_string())?, left_behind))
}

fn cluster(cluster: &Cluster) -> Json {
    let absent = Cluster::default();
    let given = |text: &Text, placeholder: &Text| (text != placeholder && !text.is_empty()).then(|| text.to_string());
    let vpc_cidrs: Vec<_> = cluster.vpc_cidrs.iter().map(Text::as_str).collect();
    json!({
        "name": given(&cluster.name, &absent.name),
        "version": cluster.version.as_ref().map(|version| version.value.to_string()),
        "endpoint": given(&cluster.endpoint, &absent.endpoint),
        "certificate_authority": given(&cluster.certificate_authority, &absent.certificate_authority),
        "service_cidr": given(&cluster.service_cidr, &absent.service_cidr),
        "vpc_cidrs": (!vpc_cidrs.is_empty()).then_some(vpc_cidrs),
        "has_untainted_nodes": cluster.has_untainted_nodes.then_some(true),
    })
}

fn node(group: &Group, plan: &Plan, left_behind: &mut Vec<String>) -> Json {
    let mut inputs: Map<String, Json> =
        group.inputs.iter().map(|(name, input)| (name.clone(), input.value.clone())).collect();
    inputs.retain(|name, value| {
        let is_current = module_inputs::majors(name, group.kind).contains(&21);
        if !is_current {
            left_behind.push(format!(
                "`{name}` is left out: a {} group has no such input in v21 of the module.",
                group.kind.name()
            ));
        }
        is_current && !(name == "create_launch_template" || name == "use_name_prefix" && *value == false)
    });
    let mut take = |name: &str, fits: &dyn Fn(&Json) -> bool| {
        inputs.get(name).is_some_and(fits).then(|| inputs.shift_remove(name)).flatten()
    };
    let is_size = |value: &Json| value.as_u64().is_some_and(|size| i32::try_from(size).is_ok());
    let is_only = |key: &'static str| {
        move |value: &Json| value.as_object().is_some_and(|map| map.len() == 1) && value[key].is_string()
    };
    let device = plan.around.platform.data_device();
    let size_alone = |mappings: &Json| {
        let (_, only) = mappings.as_object().filter(|map| map.len() == 1)?.iter().next()?;
        let size = &only["ebs"]["volume_size"];
        (is_size(size) && *only == json!({"device_name": device, "ebs": {"volume_size": size}})).then(|| size.clone())
    };
    let (disk_size, ssh_key) = if group.has_launch_template {
        (
            take("block_device_mappings", &|it| size_alone(it).is_some()).and_then(|it| size_alone(&it)),
            take("key_name", &Json::is_string),
        )
    } else {
        (
            take("disk_size", &is_size),
            take("remote_access", &is_only("ec2_ssh_key")).map(|access| access["ec2_ssh_key"].clone()),
        )
    };
    let taints: Vec<String> =
        group.taints.iter().map(|taint| taint.value.spelled(Effect::for_kubelet).to_string()).collect();
    let types: Vec<&str> = group.instance_types.iter().map(Text::as_str).collect();
    let mut node = json!({
        "kind": (group.kind == Kind::SelfManaged).then_some("self-managed"),
        "ami_type": ami_type(plan).name(),
        "ami_id": group.ami_id.as_deref(),
        "ami_release": group.ami_release.as_ref().map(ToString::to_string),
        "instance_types": (!types.is_empty()).then_some(types),
        "capacity_type": take("capacity_type", &|it| ["ON_DEMAND", "SPOT", "CAPACITY_BLOCK"].iter().any(|known| it == known)),
        "min_size": take("min_size", &is_size),
        "desired_size": take("desired_size", &is_size),
        "max_size": take("max_size", &is_size),
        "launch_template": (!group.has_launch_template).then_some(false),
        "disk_size": disk_size,
        "ssh_key": ssh_key,
        "taints": (!taints.is_empty()).then_some(taints),
        "labels": group.labels.iter().map(|label| (label.key.as_str(), label.value.as_str())).collect::<Json>(),
    });
    node["module_inputs"] = inputs.into();
    node
}
