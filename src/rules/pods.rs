//! Pod limits, addresses and reserved memory.

use super::{Context, Fix, Hit, Rule, designs};
use crate::boot::{Author, Node};
use crate::design::{Edit, MaxPods};
use crate::facts::instances::{Hypervisor, InstanceType};
use crate::facts::pods;
use crate::model::observation::Severity::{Error, Note, Warning};
use crate::model::platform::Platform;
use crate::model::text::{Origin, Text};
use crate::model::{kube, words};

pub const RULES: &[Rule] = &[
    Rule {
        id: "max-pods-lowest-type",
        severity: Warning,
        summary: "A small instance type lowers the limit of the others",
        explanation: "A managed group has one launch template, so EKS gives every node the lowest max-pods among the group's types.",
        examples: designs(
            "node.instance_types = ['t3.large', 'm4.large']",
            "node.instance_types = ['t3.large', 't3a.large']",
        ),
        source: "The EKS user guide on creating a managed node group",
        check: lowest_type,
    },
    Rule {
        id: "max-pods-capped",
        severity: Note,
        summary: "EKS's cap of 110 or 250 applies",
        explanation: "EKS caps its figure at 110, or at 250 above 30 vCPUs. The same type gets the uncapped figure in a self-managed group.",
        examples: designs("node.instance_types = ['m5.4xlarge']", "node.instance_types = ['m5.xlarge']"),
        source: "amazon-eks-ami, max-pods-calculator.sh",
        check: capped,
    },
    Rule {
        id: "max-pods-exceeds-addresses",
        severity: Warning,
        summary: "More pods are allowed than the CNI can address",
        explanation: "The scheduler fills a node up to max-pods. Pods past the CNI's addresses stay in ContainerCreating. \
            For Windows's default this is a note, since Windows advertises its addresses as a resource.",
        examples: designs(
            "node.instance_types = ['m5.large']\nkubelet.max_pods = 110",
            "node.instance_types = ['m5.large']\nkubelet.max_pods = 110\ncni.prefix_delegation = true",
        ),
        source: "amazon-vpc-cni-k8s, and the EKS user guide on choosing an instance type",
        check: exceeds_addresses,
    },
    Rule {
        id: "prefix-delegation-unused",
        severity: Warning,
        summary: "Prefix delegation is on, but the limit stays at the ENI formula",
        explanation: "The AMIs know nothing of the CNI's settings. Where EKS adds no bootstrap, the limit has to be raised by hand.",
        examples: designs(
            "node.kind = 'self-managed'\ncni.prefix_delegation = true",
            "node.kind = 'self-managed'\ncni.prefix_delegation = true\nkubelet.max_pods = 'auto'",
        ),
        source: "amazon-eks-ami, bootstrap.sh and nodeadm",
        check: prefixes_unused,
    },
    Rule {
        id: "prefix-delegation-unsupported",
        severity: Warning,
        summary: "Prefix delegation is on, with a type that cannot use it",
        explanation: "Prefixes need Nitro or bare metal. On other types the CNI falls back to single addresses.",
        examples: designs(
            "cni.prefix_delegation = true\nnode.instance_types = ['m4.large']",
            "cni.prefix_delegation = true\nnode.instance_types = ['m5.large']",
        ),
        source: "amazon-vpc-cni-k8s, ipamd",
        check: |cx| {
            let xen = cx.instances().filter(|(_, instance)| {
                cx.group.cluster.cni.prefix_delegation && instance.hypervisor == Some(Hypervisor::Xen)
            });
            let message = |name| format!("{name} is not a Nitro type, so it gets no prefixes. Use a Nitro type.");
            xen.map(|(name, _)| Hit::new(message(name)).from(name.origin()).fixed(dropping(cx, &[name]))).collect()
        },
    },
    Rule {
        id: "reserved-memory-mismatch",
        severity: Warning,
        summary: "Reserved memory does not match the pod limit, or takes over half the node",
        explanation: "The AMIs reserve 11 MiB a pod and 255 MiB more. Amazon Linux counts its own figure, whatever the limit is, \
            so a full node starves its kubelet. Bottlerocket counts the limit, so a high one eats a small node. If EKS \
            raised the limit, this is a note.",
        examples: designs(
            "cni.prefix_delegation = true\nkubelet.max_pods = 110",
            "cni.prefix_delegation = true\nkubelet.max_pods = 110\nkubelet.config.kubeReserved.memory = '1465Mi'",
        ),
        source: "amazon-eks-ami, bootstrap.sh and nodeadm; bottlerocket-core-kit, schnauzer",
        check: reserved_memory,
    },
];

fn dropping(cx: &Context, dropped: &[&Text]) -> Option<Fix> {
    let kept: Vec<&str> =
        cx.group.instance_types.iter().filter(|name| !dropped.contains(name)).map(Text::as_str).collect();
    (!kept.is_empty())
        .then(|| Fix::offered(format!("drop {}", words::list(dropped)), [Edit::set("node.instance_types", kept)]))
}

fn at_limit(cx: &Context, node: &Node, pods: u32, message: String) -> Hit {
    let types = cx.group.instance_types.first().map(Text::origin).unwrap_or_default();
    cx.hit_on(node.max_pods.setter.1, &pods.to_string(), message).from(types)
}

/// Whether one figure was worked out for all the group's types.
fn is_shared_figure(cx: &Context) -> bool {
    let is_auto = cx.document().is_some_and(|document| document.design.kubelet.max_pods == Some(MaxPods::Auto));
    is_auto || cx.group.eks_bootstraps() && cx.nodes[0].max_pods.setter.0 == Author::Eks
}

fn lowest_type(cx: &Context) -> Vec<Hit> {
    let (Some((_, _, limit)), true) =
        (cx.limits().next(), is_shared_figure(cx) && cx.around.platform != Platform::Windows)
    else {
        return Vec::new();
    };
    let cni = cx.group.cluster.effective_cni();
    let figures: Vec<(&Text, u32)> =
        cx.instances().filter_map(|(name, instance)| Some((name, instance.managed_pods(cni)?))).collect();
    let lowest: Vec<&Text> = figures.iter().filter(|(_, pods)| *pods == limit).map(|(name, _)| *name).collect();
    let (Some((best, most)), Some(first)) =
        (figures.iter().rev().filter(|(_, pods)| *pods > limit).max_by_key(|(_, pods)| *pods), lowest.first())
    else {
        return Vec::new();
    };
    let message = format!(
        "{best} could run {most} pods, but gets {limit} because of {}. Keep types with the same limit together.",
        words::list(&lowest)
    );
    vec![Hit::new(message).from(first.origin()).fixed(dropping(cx, &lowest))]
}

fn capped(cx: &Context) -> Vec<Hit> {
    let cni = cx.group.cluster.effective_cni();
    let is_cut = |(node, instance, limit): (&Node, InstanceType, u32)| {
        let uncapped =
            instance.calculated_pods(cni).filter(|pods| *pods > limit && instance.managed_pods(cni) == Some(limit))?;
        Some(at_limit(
            cx,
            node,
            limit,
            format!(
                "{} has addresses for {uncapped} pods, and EKS caps it at {limit}. Set max-pods yourself to go higher.",
                instance.name
            ),
        ))
    };
    cx.limits().filter(|(node, ..)| node.max_pods.setter.0 == Author::Eks).find_map(is_cut).into_iter().collect()
}

fn exceeds_addresses(cx: &Context) -> Vec<Hit> {
    let short = cx.limits().filter_map(|(node, instance, limit)| {
        Some((node, instance, limit, *node.pod_addresses.value().filter(|addresses| **addresses < limit)?))
    });
    let Some((node, instance, limit, addresses)) = short.min_by_key(|(.., addresses)| *addresses) else {
        return Vec::new();
    };
    let cni = cx.group.cluster.cni;
    let is_windows_default = cx.around.platform == Platform::Windows && node.max_pods.setter.0 == Author::Ami;
    let advice = if cni.prefix_delegation { "Lower max-pods" } else { "Lower max-pods, or turn on prefix delegation" };
    let message = match is_windows_default {
        true => format!(
            "Windows allows {limit} pods, but {} has addresses for {addresses}, which is the real limit.",
            instance.name
        ),
        false => format!(
            "{} allows {limit} pods, but the CNI can address {addresses}, so the rest never start. {advice}.",
            instance.name
        ),
    };
    let edits = [Edit::set("kubelet.max_pods", "auto")];
    let fix = if node.max_pods.setter.0 == Author::Ami {
        Fix::safe("set max_pods to auto", edits)
    } else {
        Fix::offered("set max_pods to auto", edits)
    };
    let can_fix = !is_windows_default
        && (node.max_pods.setter.0 == Author::Ami
            || cx.document().is_some_and(|document| document.design.kubelet.max_pods.is_some()));
    let severity =
        if is_windows_default { Note } else { cx.unless_assumed(cni.prefix_delegation || cni.custom_networking) };
    vec![at_limit(cx, node, limit, message).at_most(severity).fixed(can_fix.then_some(fix))]
}

fn prefixes_unused(cx: &Context) -> Vec<Hit> {
    let cni = cx.group.cluster.cni;
    let hit = |(node, instance, limit): (&Node, InstanceType, u32)| {
        let is_formula =
            limit == instance.eni_pods() && node.max_pods.setter.0 != Author::User && !cx.group.eks_bootstraps();
        let possible = instance.managed_pods(cni).filter(|possible| is_formula && *possible > limit)?;
        let message = format!(
            "With prefixes {} could run {possible} pods, but its limit stays at the ENI formula's {limit}. Set max-pods.",
            instance.name
        );
        let origin = cx.document().map_or(Origin::Module, |_| Origin::field("cni.prefix_delegation"));
        Some(
            Hit::new(message)
                .from(origin)
                .from(cx.group.name.origin())
                .fixed(Fix::safe("set max_pods to auto", [Edit::set("kubelet.max_pods", "auto")])),
        )
    };
    cx.limits()
        .filter(|_| cni.prefix_delegation && cx.around.platform != Platform::Windows)
        .find_map(hit)
        .into_iter()
        .collect()
}

fn reserved_memory(cx: &Context) -> Vec<Hit> {
    let hit = |(node, instance, limit): (&Node, InstanceType, u32)| {
        let reserved = (kube::quantity(node.kube_reserved.value()?.get("memory")?)? / f64::from(1 << 20)) as u64;
        let (needed, memory) = (pods::reserved_mib(limit), u64::from(instance.memory_mib?));
        if reserved * 2 > memory {
            let message = format!(
                "The kubelet reserves {reserved} of the {memory} MiB of {}, which leaves pods under half. Lower max-pods or the reservation, or use a larger type.",
                instance.name
            );
            return Some(
                cx.hit_on(node.kube_reserved.setter.1.or(node.max_pods.setter.1), "", message)
                    .from(cx.group.instance_types.first()?.origin()),
            );
        }
        (limit > instance.eni_pods() && reserved < needed && node.kube_reserved.setter.0 != Author::User)
            .then_some(())?;
        let message = format!(
            "{} allows {limit} pods, but reserves {reserved} MiB, enough for {}. Reserve {needed}Mi of memory.",
            instance.name,
            reserved.saturating_sub(255) / 11
        );
        let fix = Fix::safe(
            format!("reserve {needed}Mi"),
            [Edit::set("kubelet.config.kubeReserved.memory", format!("{needed}Mi"))],
        );
        let fits =
            cx.instances().all(|(_, instance)| instance.memory_mib.is_some_and(|memory| needed * 2 <= memory.into()));
        let is_users = node.max_pods.setter.0 == Author::User;
        Some(
            at_limit(cx, node, limit, message)
                .at_most(if is_users { Error } else { Note })
                .fixed((fits && is_users).then_some(fix)),
        )
    };
    cx.limits().find_map(hit).into_iter().collect()
}
