//! One group, with the defaults of the release that is called.

use indexmap::IndexMap;
use serde_json::{Value as Json, json};

use super::call::Call;
use super::inputs::Inputs;
use super::release::{Entry, NEWEST_MAJOR};
use super::{cluster, ignored, user_data};
use crate::facts::module_inputs;
use crate::model::error::Result;
use crate::model::group::{Cluster, Group, Kind, Label, Module};
use crate::model::kube::Taint;
use crate::model::platform::{AmiType, Platform};
use crate::model::text::{Given, Origin, Text};
use crate::syntax::hcl::{Data, Value};

/// Inputs that are read into other fields, and that a design has no use for.
const ABSORBED: [&str; 6] =
    ["create", "platform", "kubernetes_version", "cluster_version", "bootstrap_env", "kubelet_extra_args"];

/// None for a group that is switched off.
pub fn read(call: &Call, kind: Kind, key: Text, given: &Inputs, cluster: Cluster) -> Result<Option<Group>> {
    if !given.switch("create", true)? {
        return Ok(None);
    }
    let (inputs, left_out) = ignored::sift(call, kind, given);
    let mut group = Group {
        key: Some(key.to_string()),
        name: inputs.text("name")?.unwrap_or_else(|| match call.release.era() {
            Module::V17 => Text::new(format!("{}-{key}", cluster.name), key.origin()),
            _ => key,
        }),
        module: call.release.era(),
        kind,
        cluster,
        ami_id: inputs.text("ami_id")?,
        instance_types: instance_types(kind, &inputs)?,
        labels: labels(&inputs)?,
        taints: inputs.members("taints")?.iter().map(taint).collect::<Result<_>>()?,
        inputs: other_inputs(call, kind, &inputs),
        doubt: inputs.doubt.clone(),
        left_out,
        ..Group::default()
    };
    if call.release.major > NEWEST_MAJOR {
        let cause = format!("this release of the module is newer than v{NEWEST_MAJOR}, the last that nodeplan knows");
        doubt(&mut group, Some(Given { value: cause, origin: call.block.origin_of("version") }));
    }
    if let Some(version) = inputs.get(&call.release.cluster_input("kubernetes_version")) {
        group.cluster.version = cluster::version_in(version)?.or(group.cluster.version);
    }
    launch_template(call, &inputs, &mut group)?;
    image(call, &inputs, &mut group)?;
    user_data::read(call, &inputs, &mut group)?;
    Ok(Some(group))
}

/// The first doubt stands.
pub fn doubt(group: &mut Group, doubt: Option<Given<String>>) {
    group.doubt = group.doubt.take().or(doubt);
}

fn instance_types(kind: Kind, inputs: &Inputs) -> Result<Vec<Text>> {
    let mut types = inputs.members("instance_types")?;
    if kind == Kind::SelfManaged {
        let unknown = |value: &Value| Value::new(Data::Unknown("instance-type".into()), &value.origin);
        let policy = inputs
            .get("mixed_instances_policy")
            .filter(|_| inputs.switch("use_mixed_instances_policy", false) == Ok(true));
        let overrides = policy.and_then(|policy| policy.get("launch_template").unwrap_or(policy).get("override"));
        let items = overrides.into_iter().flat_map(Value::children);
        types = items.map(|item| item.get("instance_type").cloned().unwrap_or_else(|| unknown(item))).collect();
        let open = [policy, overrides].into_iter().flatten().find(|value| value.is_unknown());
        types.extend(
            open.or(inputs.get("instance_requirements").filter(|it| it.children().next().is_some())).map(unknown),
        );
        if types.is_empty() {
            types.extend(inputs.get("instance_type").cloned());
        }
    }
    let mut names = types.iter().map(Value::text).collect::<Result<Vec<_>>>()?;
    names.retain(|name| !name.is_empty());
    if names.is_empty() {
        let stand_in = inputs.doubt.as_ref().map(|_| crate::model::opaque::stand_in("instance-type"));
        names.push(Text::new(stand_in.as_deref().unwrap_or(kind.default_instance_type()), inputs.origin.clone()));
    }
    Ok(names)
}

fn labels(inputs: &Inputs) -> Result<Vec<Label>> {
    let label = |key: &str, value: &str, origin: &Origin| Label {
        key: key.into(),
        value: value.into(),
        origin: origin.clone(),
    };
    match inputs.get("labels") {
        None => Ok(Vec::new()),
        Some(unknown) if unknown.is_unknown() => Ok(vec![label(&unknown.text()?, "", &unknown.origin)]),
        Some(map) => {
            let entries = map.entries()?.iter().filter(|(_, value)| !value.is_null());
            entries.map(|(key, value)| Ok(label(key, &value.text()?, &value.origin))).collect()
        }
    }
}

fn taint(value: &Value) -> Result<Given<Taint>> {
    let part = |name| {
        Ok::<_, crate::model::error::Error>(
            value.get(name).map(Value::text).transpose()?.unwrap_or_default().to_string(),
        )
    };
    let key = if value.is_unknown() { value.text()?.to_string() } else { value.entries().and_then(|_| part("key"))? };
    let origin = value.get("effect").unwrap_or(value).origin.clone();
    Ok(Given { value: Taint { key, value: part("value")?, effect: part("effect")? }, origin })
}

fn launch_template(call: &Call, inputs: &Inputs, group: &mut Group) -> Result<()> {
    let creates = inputs.switch("create_launch_template", true)?;
    group.has_launch_template = match (group.kind, call.release.major) {
        (Kind::SelfManaged, _) => true,
        (_, 17) => creates || inputs.text("launch_template_id")?.is_some(),
        // The root module passes the group's key as the name, unless the name is set to "".
        (_, 18) if call.entry == Entry::Root && inputs.get("launch_template_name").is_none() => true,
        (_, 18) => creates || inputs.text("launch_template_name")?.is_some(),
        _ => inputs.switch("use_custom_launch_template", true)?,
    };
    doubt(
        group,
        inputs.doubt_about("use_custom_launch_template").or_else(|| inputs.doubt_about("create_launch_template")),
    );
    if group.has_launch_template && !creates {
        let place = inputs.get("launch_template_id").or(inputs.get("create_launch_template"));
        let origin = place.map_or(&inputs.origin, |value| &value.origin).clone();
        let cause = "the launch template is made outside the module, so its image and user data are not known";
        doubt(group, Some(Given { value: cause.into(), origin }));
    }
    Ok(())
}

/// The AMI type, the release, and the format that the module writes.
fn image(call: &Call, inputs: &Inputs, group: &mut Group) -> Result<()> {
    let is_v21 = group.module == Module::V21;
    doubt(group, inputs.doubt_about("ami_type").or_else(|| inputs.doubt_about("platform")));
    // A reference is an id, but what is computed from one may be empty, and then EKS bootstraps.
    if group.kind == Kind::Managed && group.ami_id.as_ref().is_some_and(|id| id.starts_with("‹~")) {
        doubt(group, inputs.doubt_about("ami_id"));
    }
    let written = inputs.get("ami_type").filter(|value| value.blur().is_none() && value.to_json() != "");
    let parsed = |value: &Value| {
        let ami_type: AmiType = value.text()?.parse().map_err(|cause| value.error(cause))?;
        Ok::<_, crate::model::error::Error>(Given { value: ami_type, origin: value.origin.clone() })
    };
    let written = written.map(parsed).transpose()?;
    let default = match group.kind {
        _ if is_v21 => Some(Platform::Al2023),
        Kind::SelfManaged => Some(Platform::Al2),
        Kind::Managed => None,
    };
    let default = default.map(|platform| Given { value: platform.usual_ami_type(), origin: inputs.origin.clone() });
    let chosen =
        written.clone().or(default).filter(|_| inputs.doubt.is_none() && inputs.doubt_about("ami_type").is_none());
    let by_type =
        chosen.as_ref().and_then(|given| given.value.platform()).filter(|_| call.release.format_follows_ami_type());
    let by_platform = match inputs.text("platform")?.as_deref() {
        Some("bottlerocket") => Platform::Bottlerocket,
        Some("windows") => Platform::Windows,
        Some("al2023") => Platform::Al2023,
        _ => Platform::Al2,
    };
    group.format = by_type.or((!is_v21).then_some(by_platform));
    if let Some(platform) =
        inputs.get("platform").filter(|_| group.format != Some(by_platform) && by_platform != Platform::Al2)
    {
        group.left_out.push(ignored::platform_loses(platform, by_type.unwrap_or(by_platform)));
    }
    // With an id, a default says nothing of the image, and neither does a type that chooses no format.
    let describes_image =
        group.launched_ami_id().is_none() || written.is_some() && call.release.format_follows_ami_type();
    group.ami_type = chosen.filter(|_| describes_image);
    if !inputs.switch("use_latest_ami_release_version", is_v21)? && group.launched_ami_id().is_none() {
        group.ami_release = inputs.text("ami_release_version")?.and_then(|release| release.parse().ok());
    }
    Ok(())
}

/// Under v21's names and in v21's shapes.
fn other_inputs(call: &Call, kind: Kind, inputs: &Inputs) -> IndexMap<String, Given<Json>> {
    let mut kept = IndexMap::new();
    let is_kept = |name: &str| !module_inputs::WITH_OWN_FIELD.contains(&name) && !ABSORBED.contains(&name);
    for (name, value) in inputs.values.iter().filter(|(name, _)| is_kept(name)) {
        let json = match (name.as_str(), without_nulls(value.to_json())) {
            (_, json) if json == "" || json == json!({}) && call.release.major < 21 => continue,
            ("min_size" | "desired_size" | "max_size" | "disk_size", json) => {
                json.as_str().and_then(|text| text.parse::<i64>().ok()).map_or(json, Json::from)
            }
            ("use_name_prefix" | "use_latest_ami_release_version", json) => value.truth().map_or(json, Json::from),
            ("block_device_mappings", Json::Array(items)) => {
                items.into_iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect()
            }
            ("mixed_instances_policy", Json::Object(mut policy)) => {
                if let Some(overrides) = policy.shift_remove("override") {
                    policy.insert("launch_template".into(), json!({"override": overrides}));
                }
                policy.into()
            }
            (_, json) => json,
        };
        kept.insert(name.clone(), Given { value: json, origin: value.origin.clone() });
    }
    let mut default = |name: &str, value: Json| {
        kept.entry(name.into()).or_insert(Given { value, origin: inputs.origin.clone() });
    };
    default("use_name_prefix", true.into());
    if call.release.major < 21 && kind == Kind::SelfManaged {
        default("min_size", 0.into());
    }
    if call.release.major < 21 && inputs.get("ami_release_version").is_some_and(|release| release.to_json() != "") {
        default("use_latest_ami_release_version", false.into());
    }
    kept
}

fn without_nulls(json: Json) -> Json {
    match json {
        Json::Object(map) => {
            map.into_iter().filter(|(_, item)| !item.is_null()).map(|(key, item)| (key, without_nulls(item))).collect()
        }
        Json::Array(items) => items.into_iter().filter(|item| !item.is_null()).map(without_nulls).collect(),
        scalar => scalar,
    }
}
