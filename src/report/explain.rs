//! The diagnosis that `explain` prints: the result first, then the steps behind each value.

use std::fmt::Write;

use super::Diagnostic;
use super::table::{indented, table};
use crate::boot::{Amounts, Answer, Node, Step};
use crate::model::group::Kind;
use crate::model::{kube, words};
use crate::plan::{Plan, Source, Subject};

pub struct Headline {
    pub name: &'static str,
    pub value: String,
    pub certainty: &'static str,
    /// The step that decided it.
    pub reason: String,
}

struct Shown<'a> {
    value: String,
    certainty: &'static str,
    steps: Vec<&'a Step>,
}

fn shown<T>(answer: &Answer<T>, show: impl Fn(&T) -> String) -> Shown<'_> {
    let value = answer
        .value()
        .map_or("unknown".into(), |value| Some(show(value)).filter(|text| !text.is_empty()).unwrap_or("none".into()));
    Shown { value, certainty: answer.certainty(), steps: answer.because().collect() }
}

fn own_labels_first(labels: &Amounts) -> String {
    let mut labels: Vec<_> = labels.iter().collect();
    labels.sort_by_key(|(key, _)| kube::is_eks_label(key));
    words::pairs(labels)
}

type Reader = fn(&Node) -> Shown;

const HEADLINES: usize = 5;
const VALUES: [(&str, Reader); 8] = [
    ("Kubelet", |node| shown(&node.kubelet_starts, |starts| if *starts { "starts" } else { "does not start" }.into())),
    ("DNS", |node| shown(&node.cluster_dns, |addresses| words::list(addresses))),
    ("Max pods", |node| shown(&node.max_pods, u32::to_string)),
    ("Labels", |node| shown(&node.labels, own_labels_first)),
    ("Taints", |node| shown(&node.taints, |taints| words::list(taints))),
    ("Addresses", |node| shown(&node.pod_addresses, u32::to_string)),
    ("Reserved", |node| shown(&node.kube_reserved, |amounts| words::pairs(amounts))),
    ("Eviction", |node| shown(&node.eviction_hard, |amounts| words::pairs(amounts))),
];

/// The value of each node, with the types that share it where they differ.
fn across<'a>(plan: &'a Plan, read: Reader) -> Vec<(Shown<'a>, Vec<&'a str>)> {
    let mut kinds: Vec<(Shown, Vec<&str>)> = Vec::new();
    for node in &plan.nodes {
        let (own, name) = (read(node), node.instance_type.as_deref().unwrap_or_default());
        match kinds.iter_mut().find(|(other, _)| other.value == own.value) {
            Some((_, names)) => names.push(name),
            None => kinds.push((own, vec![name])),
        }
    }
    kinds
}

fn summary(kinds: &[(Shown, Vec<&str>)]) -> String {
    match kinds {
        [(only, _)] => only.value.clone(),
        _ => kinds
            .iter()
            .map(|(shown, names)| format!("{} on {}", shown.value, words::list(names)))
            .collect::<Vec<_>>()
            .join("; "),
    }
}

pub fn headline(plan: &Plan) -> Vec<Headline> {
    let headline = |(name, read): &(&'static str, Reader)| {
        let kinds = across(plan, *read);
        let first = &kinds[0].0;
        // For a figure that EKS only passes on, how it chose the figure says more.
        let is_eks_figure = *name == "Max pods"
            && plan.nodes[0].max_pods.setter.0 == crate::boot::Author::Eks
            && plan.group.eks_bootstraps();
        let is_derived = *name == "DNS" && plan.nodes[0].cluster_dns.setter.0 != crate::boot::Author::User;
        let step = if (is_eks_figure || is_derived) && first.certainty != "unknown" {
            first.steps.first()
        } else {
            first.steps.last()
        };
        Headline {
            name,
            value: summary(&kinds),
            certainty: first.certainty,
            reason: step.map(|step| step.text.clone()).unwrap_or_default(),
        }
    };
    VALUES[..HEADLINES].iter().map(headline).collect()
}

/// A failed boot leaves only its own chain worth showing.
fn values(plan: &Plan) -> &'static [(&'static str, Reader)] {
    let is_settled = plan.nodes.iter().all(|node| node.cluster_dns.steps.is_empty());
    if is_settled { &VALUES[..1] } else { &VALUES }
}

pub fn chains(plan: &Plan) -> String {
    let mut out = String::new();
    for (position, (name, read)) in values(plan).iter().enumerate() {
        let kinds = across(plan, *read);
        // The table by type has the others.
        for (shown, names) in kinds.iter().take(if position < HEADLINES { usize::MAX } else { 1 }) {
            let on = if kinds.len() > 1 { format!(" on {}", words::list(names)) } else { String::new() };
            let value = if *name == "Labels" && shown.value.len() > 60 {
                words::count(shown.value.split(", ").count(), "label")
            } else {
                shown.value.clone()
            };
            let certainty =
                if shown.certainty == "unknown" { String::new() } else { format!(" ({})", shown.certainty) };
            let _ = writeln!(out, "{name}: {value}{on}{certainty}");
            shown.steps.iter().for_each(|step| out += &format!("  {step}\n"));
        }
    }
    out
}

pub fn type_table(plan: &Plan) -> String {
    let or_unknown = |value: Option<String>| value.unwrap_or("?".into());
    let row = |node: &Node| {
        let reserved =
            |name: &str| node.kube_reserved.value().map(|amounts| amounts.get(name).cloned().unwrap_or("0".into()));
        let left = node.allocatable();
        let cells = [
            node.instance_type.clone(),
            node.max_pods.value().map(u32::to_string),
            node.pod_addresses.value().map(u32::to_string),
            reserved("cpu").zip(reserved("memory")).map(|(cpu, memory)| format!("{cpu} {memory}")),
            left.map(|(cpu, memory)| format!("{cpu}m ≤{memory}Mi")),
        ];
        cells.map(or_unknown).to_vec()
    };
    let header = ["Type", "Pods", "Addresses", "Reserved", "Allocatable"].map(String::from).to_vec();
    table(&[header].into_iter().chain(plan.nodes.iter().map(row)).collect::<Vec<_>>())
}

pub fn effective(plan: &Plan) -> String {
    let Some(effective) = &plan.effective else {
        return "The boot does not get as far as the kubelet's config.\n".into();
    };
    let flags = if effective.flags.is_empty() { "none\n".into() } else { effective.flags.join("\n") };
    let on = plan.nodes[0].instance_type.as_ref().map(|name| format!(" on {name}")).unwrap_or_default();
    let fields = effective
        .config
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(name, _)| !["kind", "apiVersion"].contains(&name.as_str()));
    let config: String = fields.map(|(name, value)| format!("{name}: {value}\n")).collect();
    format!(
        "Kubelet flags from the user data\n{}\nKubelet config{on}, flags applied\n{}",
        indented(&flags, "  "),
        indented(&config, "  ")
    )
}

pub(super) fn assumptions(plan: &Plan, subject: &Subject) -> Vec<String> {
    let (around, is_raw) = (&plan.around, matches!(subject.source, Source::UserData(_)));
    let is_amazon_linux = around.platform.to_string().starts_with("AL2");
    let assumed = [
        (is_raw && around.ami_type.is_none(), format!("{}, told from the text", around.platform)),
        (around.version.is_none(), format!("Kubernetes {}", around.assumed_version())),
        (around.release.is_none() && is_amazon_linux, "the newest AMI release".into()),
        (is_raw && around.cni == Some(Default::default()), "the CNI's default settings".into()),
        (
            is_raw && plan.group.kind == Kind::SelfManaged,
            "that the instance received this text (else pass --managed)".into(),
        ),
    ];
    assumed.into_iter().filter(|(is_assumed, _)| *is_assumed).map(|(_, what)| what).collect()
}

pub fn explanation(plan: &Plan, subject: &Subject) -> String {
    let is_raw = matches!(subject.source, Source::UserData(_));
    let kind = if is_raw { "user data" } else { plan.group.kind.name() };
    let mut out = format!("{}: {}, {kind}\n\n", plan.group.name, plan.around.platform);
    let mut rows = Vec::new();
    for (name, read) in values(plan).iter().take(HEADLINES) {
        let value = summary(&across(plan, *read));
        let lines = if *name == "Labels" { value.split(", ").collect() } else { vec![value.as_str()] };
        rows.extend(
            lines
                .iter()
                .enumerate()
                .map(|(index, line)| vec![if index == 0 { name } else { "" }.to_string(), line.to_string()]),
        );
    }
    out += &indented(&table(&rows), "  ");
    let locator = subject.locator();
    if !plan.findings.is_empty() {
        let lines: String = plan
            .findings
            .iter()
            .map(|finding| Diagnostic::new(finding, plan, subject, &locator).line() + "\n")
            .collect();
        let _ = write!(out, "\nFindings\n{}", indented(&lines, "  "));
    }
    let counted_in =
        if is_raw && plan.group.kind == Kind::SelfManaged { "" } else { " (lines count in `render --merged`)" };
    let _ = write!(out, "\nWhy{counted_in}\n{}", indented(&chains(plan), "  "));
    if plan.effective.is_some() && plan.nodes[0].instance_type.is_some() {
        let _ = write!(out, "\n{}", indented(&type_table(plan), "  "));
    }
    let assumed = assumptions(plan, subject);
    if !assumed.is_empty() {
        let _ = writeln!(out, "\nAssumed: {}.", assumed.join("; "));
    }
    out
}
