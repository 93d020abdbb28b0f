//! How two groups' nodes, and their user data, differ.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use serde_json::Value as Json;

use super::Comparison;
use crate::boot::{Amounts, Answer, Node};
use crate::facts::kubelet;
use crate::model::words;
use crate::plan::Plan;

const UNKNOWN: &str = "unknown";

/// The config fields that a node's own values already show.
const SHOWN_FIELDS: [&str; 6] =
    ["clusterDNS", "maxPods", "registerWithTaints", "kubeReserved", "systemReserved", "evictionHard"];

/// One of a node's values by its parts; a plain value is one part with no name. None if it is not known.
type Parts = Option<Amounts>;

pub fn compare(before: &Plan, after: &Plan) -> Comparison {
    let (old, new) = (before.launch_template.as_str(), after.launch_template.as_str());
    let lines = similar::TextDiff::configure().timeout(std::time::Duration::from_secs(1)).diff_lines(old, new);
    let user_data = if old == new { String::new() } else { lines.unified_diff().header("before", "after").to_string() };
    let mut nodes = node_changes(before, after);
    nodes.extend(setting_changes(before, after));
    Comparison { nodes, user_data }
}

/// The values that are known on neither side, so that nothing says they are the same.
pub fn unknowns(before: &Plan, after: &Plan) -> Vec<&'static str> {
    let unknown = |plan: &Plan, name: &str| plan.nodes.iter().any(|node| node.doubts().any(|(own, _)| own == name));
    let names: indexmap::IndexSet<&str> =
        before.nodes.iter().filter(|node| !node.fails()).flat_map(Node::doubts).map(|(name, _)| name).collect();
    names.into_iter().filter(|name| unknown(after, name)).collect()
}

fn values(node: &Node) -> [(&'static str, Parts); 9] {
    fn plain<T>(answer: &Answer<T>, show: impl Fn(&T) -> String) -> Parts {
        answer.value().map(|value| Amounts::from([(String::new(), show(value))]))
    }
    let taints =
        node.taints.value().map(|taints| taints.iter().map(|taint| (taint.to_string(), "set".into())).collect());
    [
        ("kubelet starts", plain(&node.kubelet_starts, |starts| if *starts { "yes" } else { "no" }.into())),
        ("DNS", plain(&node.cluster_dns, |addresses| words::list(addresses))),
        ("max pods", plain(&node.max_pods, u32::to_string)),
        ("pod addresses", plain(&node.pod_addresses, u32::to_string)),
        ("label", node.labels.value().cloned()),
        ("taint", taints),
        ("kube-reserved", node.kube_reserved.value().cloned()),
        ("system-reserved", node.system_reserved.value().cloned()),
        ("eviction-hard", node.eviction_hard.value().cloned()),
    ]
}

fn changes(name: &str, old: &Parts, new: &Parts) -> Vec<String> {
    let show = |parts: &Parts, key: &str| match parts {
        None => UNKNOWN.to_string(),
        Some(parts) => parts.get(key).map_or("none", |value| if value.is_empty() { "\"\"" } else { value }).into(),
    };
    let mut keys: BTreeSet<&str> = old.iter().chain(new).flat_map(Amounts::keys).map(String::as_str).collect();
    keys.extend(keys.is_empty().then_some(""));
    let change = |key: &str| {
        let (old, new) = (show(old, key), show(new, key));
        (old != new).then(|| format!("{}: {old} → {new}", format!("{name} {key}").trim()))
    };
    keys.into_iter().filter_map(change).collect()
}

fn node_changes(before: &Plan, after: &Plan) -> Vec<String> {
    let types = |plan: &Plan| {
        plan.nodes.iter().map(|node| node.instance_type.clone().unwrap_or(UNKNOWN.into())).collect::<Vec<_>>()
    };
    let mut lines = Vec::new();
    if BTreeSet::from_iter(types(before)) != BTreeSet::from_iter(types(after)) {
        lines.push(format!("instance types: {} → {}", words::list(types(before)), words::list(types(after))));
    }
    let twin = |old: &Node| after.nodes.iter().find(|new| new.instance_type == old.instance_type);
    let mut pairs: Vec<(&Node, &Node)> = before.nodes.iter().filter_map(|old| Some((old, twin(old)?))).collect();
    if pairs.is_empty() {
        pairs.extend(before.nodes.first().zip(after.nodes.first()));
    }
    let mut affected = IndexMap::<String, Vec<&str>>::new();
    for (old, new) in &pairs {
        // Of a node that does not start, or of which nothing is known, only that is worth saying.
        let is_blank = |node: &Node| node.kubelet_starts.value() != Some(&true) && node.labels.value().is_none();
        let compared = if is_blank(old) || is_blank(new) { 1 } else { usize::MAX };
        for ((name, a), (_, b)) in values(old).iter().zip(&values(new)).take(compared) {
            changes(name, a, b).into_iter().for_each(|line| {
                affected.entry(line).or_default().push(old.instance_type.as_deref().unwrap_or(UNKNOWN))
            });
        }
    }
    let located = |(line, types): (String, Vec<&str>)| {
        if types.len() == pairs.len() { line } else { format!("{line} (on {})", words::list(types)) }
    };
    lines.extend(affected.into_iter().map(located));
    lines
}

/// The kubelet's other settings. Platforms differ in many defaults, so only those that either side chose count.
fn setting_changes(before: &Plan, after: &Plan) -> Vec<String> {
    let (Some(old), Some(new)) = (&before.effective, &after.effective) else { return Vec::new() };
    let parts = |value: &Json| -> Parts {
        let show = |value: &Json| value.as_str().map_or_else(|| value.to_string(), String::from);
        Some(match value {
            Json::Null => Amounts::new(),
            Json::Object(map) => map.iter().map(|(key, item)| (key.clone(), show(item))).collect(),
            _ => Amounts::from([(String::new(), show(value))]),
        })
    };
    let fields: BTreeSet<&String> =
        old.chosen.iter().chain(&new.chosen).filter(|name| !SHOWN_FIELDS.contains(&name.as_str())).collect();
    let of_field =
        |name: &String| changes(&format!("kubelet {name}"), &parts(&old.config[name]), &parts(&new.config[name]));
    let flags = |flags: &[String]| -> Parts {
        let pair = |argument: &String| {
            let (name, value) = kubelet::split_argument(argument);
            let is_only_a_flag = name != "node-labels" && kubelet::flag(name).is_none_or(|flag| flag.field.is_none());
            is_only_a_flag.then(|| (format!("--{name}"), value.unwrap_or("set").to_string()))
        };
        Some(super::lift::whole_flags(flags).iter().filter_map(pair).collect::<BTreeMap<_, _>>())
    };
    fields
        .into_iter()
        .flat_map(of_field)
        .chain(changes("kubelet flag", &flags(&old.flags), &flags(&new.flags)))
        .collect()
}
