//! The cluster around a group: its version, its ranges and the CNI's settings.

use serde_json::Value as Json;

use super::call::{Call, attribute};
use super::inputs::doubt_about;
use super::release::{self, Entry};
use crate::model::error::Result;
use crate::model::group::{Cluster, Cni};
use crate::model::opaque;
use crate::model::platform::Version;
use crate::model::text::{Given, Text};
use crate::syntax::hcl::Value;
use crate::syntax::yaml;

pub fn read(call: &Call) -> Result<Cluster> {
    let mut cluster = if call.entry == Entry::Root { of_root(call)? } else { of_sub_module(call)? };
    if let Some(version) = call.cluster_input("kubernetes_version")? {
        cluster.version = version_in(&version)?.or(cluster.version);
    }
    Ok(cluster)
}

pub fn version_in(value: &Value) -> Result<Option<Given<Version>>> {
    let text = value.text()?;
    if value.blur().is_some() || text.is_empty() {
        return Ok(None);
    }
    let version = text.parse().map_err(|cause| value.error(cause))?;
    Ok(Some(Given { value: version, origin: value.origin.clone() }))
}

fn filled(value: Option<Value>) -> Result<Option<Text>> {
    let text = |value: Value| value.text().map(|text| Text::new(text.as_str(), value.origin));
    Ok(value.map(text).transpose()?.filter(|text: &Text| !text.is_empty()))
}

fn of_root(call: &Call) -> Result<Cluster> {
    let mut cluster = Cluster::default();
    cluster.name = filled(call.cluster_input("name")?)?.unwrap_or(cluster.name);
    cluster.is_ipv6 = filled(call.cluster_input("ip_family")?)?.is_some_and(|family| family.as_str() == "ipv6");
    let cidr = call.cluster_input(if cluster.is_ipv6 { "service_ipv6_cidr" } else { "service_ipv4_cidr" })?;
    cluster.service_cidr = filled(cidr)?.unwrap_or(cluster.service_cidr);
    cluster.vpc_cidrs = vpc_cidrs(call);
    match cni(call)? {
        Ok(cni) => cluster.cni = cni,
        Err(doubt) => cluster.cni_doubt = Some(doubt),
    }
    // The family decides both the service range and whether the CNI uses prefixes.
    if let Some(doubt) = call.cluster_input("ip_family")?.and_then(|family| doubt_about("the IP family", &family)) {
        (cluster.service_cidr, cluster.cni_doubt) = (Cluster::default().service_cidr, Some(doubt.value));
    }
    let is_filled = |value: Value| value.is_unknown() || value.children().next().is_some();
    let is_on =
        |value: Value| value.is_unknown() || value.get("enabled").is_some_and(|enabled| enabled.truth() != Ok(false));
    let is_group = |block| matches!(release::identify(block, call.scope.read_file), Some((Entry::Group(_), _)));
    let has_tolerations =
        |addons: Value| addons.get("coredns").is_some_and(|addon| addon.to_json().to_string().contains("tolerations"));
    // These two say nothing else of a node, so a fault in them is not ours to report.
    cluster.has_untainted_nodes = call.get("fargate_profiles").map_or(true, |profiles| profiles.is_some_and(is_filled))
        || call.cluster_input("compute_config").map_or(true, |config| config.is_some_and(is_on))
        || call.scope.modules.iter().any(is_group)
        || call.cluster_input("addons")?.is_some_and(has_tolerations);
    Ok(cluster)
}

/// A sub-module is told of its cluster, often through the outputs of a root module beside it.
fn of_sub_module(call: &Call) -> Result<Cluster> {
    let name = call.get("cluster_name")?;
    let root = match name.as_ref().and_then(|name| call.scope.module_behind(name)) {
        Some((block, _)) => Call::instances(call.scope, block)?,
        None => Vec::new(),
    };
    let mut cluster = match &root[..] {
        [root] if root.entry == Entry::Root => read(root)?,
        _ => Cluster::default(),
    };
    let written = |value: Option<Value>| {
        filled(value.filter(|value| root.is_empty() || call.scope.module_behind(value).is_none()))
    };
    cluster.name = written(name)?.unwrap_or(cluster.name);
    let cidr = written(call.get("cluster_service_ipv4_cidr")?)?.or(written(call.get("cluster_service_cidr")?)?);
    cluster.service_cidr = cidr.unwrap_or(cluster.service_cidr);
    cluster.is_ipv6 |= cluster.service_cidr.contains(':')
        || written(call.get("cluster_ip_family")?)?.is_some_and(|family| family.as_str() == "ipv6");
    Ok(cluster)
}

/// The ranges of the VPC module that the cluster refers to. Some of them would mislead, so it is all or none.
fn vpc_cidrs(call: &Call) -> Vec<Text> {
    let of_module = |input: &str| {
        let (block, _) = call.scope.module_behind(&call.get(input).ok()??)?;
        block.literal("source").filter(|source| source.contains("terraform-aws-modules") && source.contains("vpc"))?;
        let get = |name| attribute(call.scope, block, name, &[]).ok();
        let mut ranges = vec![get("cidr")??];
        if let Some(secondary) = get("secondary_cidr_blocks")? {
            ranges.extend_from_slice(secondary.items().ok()?);
        }
        ranges.into_iter().map(|range| range.text().ok().filter(|text| !opaque::contains(text))).collect()
    };
    ["vpc_id", "subnet_ids", "subnets"].into_iter().find_map(of_module).unwrap_or_default()
}

/// The settings of the `vpc-cni` add-on, or why they are not known.
fn cni(call: &Call) -> Result<std::result::Result<Cni, String>> {
    const WHAT: &str = "the vpc-cni add-on";
    let Some(addons) = call.cluster_input("addons")? else { return Ok(Ok(Cni::default())) };
    let is_cni = |addon: &&Value| addon.get("name").is_some_and(|name| name.to_json() == "vpc-cni");
    let addon = addons.get("vpc-cni").or_else(|| addons.children().find(is_cni));
    let values = addon.and_then(|addon| addon.get("configuration_values"));
    let unknown = [Some(&addons), addon, values].into_iter().flatten().find(|value| value.is_unknown());
    if let Some(doubt) = unknown.and_then(|value| doubt_about(WHAT, value)) {
        return Ok(Err(doubt.value));
    }
    let Some(values) = values else { return Ok(Ok(Cni::default())) };
    let text = values.text()?;
    let parsed = serde_json::from_str(&text).ok().or_else(|| Some(yaml::parse(&text).ok()?.first.to_json()));
    let Some(settings): Option<Json> = parsed else {
        return Ok(Err(format!("the values of {WHAT} are neither JSON nor YAML")));
    };
    let plain = |value: &Json| value.as_str().map_or_else(|| value.to_string(), String::from);
    let env = &settings["env"];
    let [prefixes, custom, enis] =
        ["ENABLE_PREFIX_DELEGATION", "AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG", "MAX_ENI"].map(|name| plain(&env[name]));
    let deciding = [&prefixes, &custom, &enis, env.as_str().unwrap_or_default(), settings.as_str().unwrap_or_default()];
    if let Some(doubt) = deciding.into_iter().find_map(|text| doubt_about(WHAT, &Value::string(text, &values.origin))) {
        return Ok(Err(doubt.value));
    }
    let is_on = |text: &str| text.eq_ignore_ascii_case("true");
    Ok(Ok(Cni {
        prefix_delegation: is_on(&prefixes),
        custom_networking: is_on(&custom),
        max_enis: enis.parse().ok().filter(|enis| *enis > 0),
    }))
}
