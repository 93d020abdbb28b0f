//! The kubelet's flags, config, labels and taints.

use super::{Context, Fix, Hit, Rule, designs, terraform};
use crate::design::Edit;
use crate::model::kube::{Effect, Taint};
use crate::model::observation::Fault;
use crate::model::observation::Severity::{Error, Warning};
use crate::model::platform::Platform;
use crate::model::text::{Given, Origin};
use crate::model::words;

const TOLERATED_BY_COREDNS: [&str; 2] = ["CriticalAddonsOnly", "node-role.kubernetes.io/control-plane"];

pub const RULES: &[Rule] = &[
    Rule {
        id: "kubelet-flag-unknown",
        severity: Error,
        summary: "This version has no such flag",
        explanation: "The kubelet exits on a flag that it does not know, and flags are removed over time, so user data that worked can fail after an upgrade.",
        examples: designs("kubelet.args = ['--max-pod=10']", "kubelet.args = ['--max-pods=10']"),
        source: "The kubelet's --help, for 1.25 and 1.29 to 1.34",
        check: |cx| cx.observed(Fault::FlagUnknown),
    },
    Rule {
        id: "kubelet-value",
        severity: Error,
        summary: "A flag or config value has the wrong type or range, or contradicts another",
        explanation: "The kubelet checks its settings together with the defaults, so one value can clash with another that nobody wrote.",
        examples: designs(
            "kubelet.args = ['--image-gc-high-threshold=70']",
            "kubelet.args = ['--image-gc-high-threshold=70', '--image-gc-low-threshold=60']",
        ),
        source: "Kubernetes, pkg/kubelet/apis/config/validation",
        check: |cx| cx.observed(Fault::KubeletValue),
    },
    Rule {
        id: "kubelet-config-unknown",
        severity: Warning,
        summary: "The kubelet ignores a config field",
        explanation: "Config fields are camelCase and case-sensitive, and often differ from the flag's name. The kubelet starts without an unknown one.",
        examples: designs("kubelet.config.podPidLimit = 4096", "kubelet.config.podPidsLimit = 4096"),
        source: "Kubernetes 1.36, the KubeletConfiguration type",
        check: |cx| cx.observed(Fault::ConfigKeyIgnored),
    },
    Rule {
        id: "label-invalid",
        severity: Error,
        summary: "A label has a bad key or value, or an empty value is sent to the API",
        explanation: "A name or value is up to 63 letters, digits, `.`, `_` and `-`. Kubernetes allows an empty value, but the EKS API does not.",
        examples: designs("node.labels.team = 'data science'", "node.labels.team = 'data-science'"),
        source: "Kubernetes' label syntax; the EKS API, CreateNodegroup",
        check: |cx| {
            let hit = |label| {
                Some(
                    Hit::new(format!("The label is refused: {}. Correct it.", cx.group.label_fault(label)?))
                        .from(label.origin.clone()),
                )
            };
            cx.group.labels.iter().filter_map(hit).chain(cx.observed(Fault::BadLabel)).collect()
        },
    },
    Rule {
        id: "label-restricted",
        severity: Error,
        summary: "The kubelet refuses the label's prefix",
        explanation: "Under kubernetes.io and k8s.io a node may give itself only a few labels, and those under node.kubernetes.io \
            and kubelet.kubernetes.io. The API accepts node-role.kubernetes.io, and then the kubelet exits.",
        examples: designs(
            "[node.labels]\n'node-role.kubernetes.io/batch' = 'yes'",
            "[node.labels]\n'node.kubernetes.io/batch' = 'yes'",
        ),
        source: "Kubernetes, k8s.io/kubelet/pkg/apis/well_known_labels.go",
        check: |cx| cx.observed(Fault::RestrictedLabel).into_iter().map(renamed).collect(),
    },
    Rule {
        id: "label-reserved",
        severity: Warning,
        summary: "The API reportedly refuses the label's prefix",
        explanation: "Users report that CreateNodegroup refuses kubernetes.io/, k8s.io/ and eks.amazonaws.com/. The API's model does not say so.",
        examples: designs(
            "[node.labels]\n'eks.amazonaws.com/team' = 'web'",
            "[node.labels]\n'example.com/team' = 'web'",
        ),
        source: "aws/containers-roadmap, reports on managed node group labels",
        check: |cx| {
            let is_reserved = |key: &str| {
                cx.calls_api()
                    && ["kubernetes.io/", "k8s.io/", "eks.amazonaws.com/"].iter().any(|prefix| key.starts_with(prefix))
            };
            let message = |key| format!("The EKS API reportedly refuses the label `{key}`. Use a prefix of your own.");
            cx.group
                .labels
                .iter()
                .filter(|label| is_reserved(&label.key))
                .map(|label| Hit::new(message(&label.key)).from(label.origin.clone()))
                .collect()
        },
    },
    Rule {
        id: "taint-invalid",
        severity: Error,
        summary: "A taint has a bad key, value or effect, or the wrong spelling for where it stands",
        explanation: "The API spells effects as NO_SCHEDULE, and the kubelet as NoSchedule. Each refuses the other's. A design takes either.",
        examples: designs("node.taints = ['dedicated=gpu:NoSchedul']", "node.taints = ['dedicated=gpu:NoSchedule']"),
        source: "Kubernetes' taint syntax; the EKS API, CreateNodegroup",
        check: |cx| {
            cx.group
                .taints
                .iter()
                .filter_map(|taint| bad_taint(taint, cx))
                .chain(cx.observed(Fault::BadTaint))
                .collect()
        },
    },
    Rule {
        id: "taints-block-coredns",
        severity: Warning,
        summary: "CoreDNS does not tolerate a taint, and no untainted group is known",
        explanation: "If every node has such a taint, CoreDNS stays Pending and its add-on never becomes active. Set has_untainted_nodes if another group can run it.",
        examples: designs(
            "node.taints = ['dedicated=gpu:NoSchedule']",
            "node.taints = ['dedicated=gpu:NoSchedule']\ncluster.has_untainted_nodes = true",
        ),
        source: "The tolerations of EKS's CoreDNS add-on",
        check: blocks_coredns,
    },
    Rule {
        id: "taints-late",
        severity: Warning,
        summary: "API taints with an AMI id, so the node joins untainted",
        explanation: "With an AMI id EKS writes no user data, and taints the node some seconds after it joins. Pods can land in \
            between. A design repeats its taints in the user data for this reason.",
        examples: terraform(
            "ami_id                     = \"ami-0123456789abcdef0\"\nenable_bootstrap_user_data = true\ntaints                     = { gpu = { key = \"gpu\", effect = \"NO_SCHEDULE\" } }",
            "taints = { gpu = { key = \"gpu\", effect = \"NO_SCHEDULE\" } }",
        ),
        source: "The EKS user guide on launch templates",
        check: taints_late,
    },
];

fn renamed(hit: Hit) -> Hit {
    let Some(Origin::Field(field, _)) = hit.origin.clone() else { return hit };
    let path = field.to_string();
    let name = path
        .strip_prefix("node.labels.")
        .and_then(|key| key.rsplit('/').next())
        .map(|name| format!("node.kubernetes.io/{name}"));
    hit.fixed(name.map(|name| Fix::offered(format!("rename it {name}"), [Edit::Rename(field, name)])))
}

fn bad_taint(Given { value: taint, origin }: &Given<Taint>, cx: &Context) -> Option<Hit> {
    let spelling = if cx.document().is_some() { Effect::for_kubelet } else { Effect::for_api };
    let fault = if cx.document().is_some() { taint.spelled(spelling) } else { taint.clone() }.fault(spelling)?;
    let meant = Effect::closest(&taint.effect).map(spelling).filter(|_| fault.starts_with("the effect"));
    let fix = match (origin, meant) {
        (Origin::Field(field, _), Some(effect)) => Some(Fix::safe(
            format!("write {effect}"),
            [Edit::Set(field.clone(), Taint { effect: effect.into(), ..taint.clone() }.to_string().into())],
        )),
        _ => None,
    };
    Some(
        Hit::new(format!("The taint is refused: {fault}.{}", words::did_you_mean(meant)))
            .from(origin.clone())
            .fixed(fix),
    )
}

fn blocks_coredns(cx: &Context) -> Vec<Hit> {
    let answer = &cx.nodes[0].taints;
    let blocks = |taint: &&Taint| {
        taint.effect != Effect::PreferNoSchedule.for_kubelet() && !TOLERATED_BY_COREDNS.contains(&taint.key.as_str())
    };
    // An agent's start-up taint is removed once it is ready, and CoreDNS does not run on Windows anyway.
    let is_lasting =
        |taint: &&Taint| !taint.key.ends_with("agent-not-ready") && cx.around.platform != Platform::Windows;
    let taints: Vec<&Taint> = answer.value().into_iter().flatten().filter(blocks).filter(is_lasting).collect();
    let Some(first) = taints.first().filter(|_| !cx.group.cluster.has_untainted_nodes) else { return Vec::new() };
    let message = format!(
        "CoreDNS does not tolerate {}, so with only this group the cluster has no DNS. Add an untainted group, or say that there is one.",
        words::list(&taints)
    );
    let fix = Fix::offered("say that another group can run CoreDNS", [Edit::set("cluster.has_untainted_nodes", true)]);
    vec![cx.hit_on(answer.setter.1, &first.key, message).at_most(cx.unless_assumed(false)).fixed(fix)]
}

fn taints_late(cx: &Context) -> Vec<Hit> {
    let Some(registered) = cx.nodes[0].taints.value().filter(|_| cx.calls_api() && !cx.group.eks_bootstraps()) else {
        return Vec::new();
    };
    let late: Vec<_> =
        cx.group.taint_texts().into_iter().filter(|taint| !registered.contains(&Taint::parse(taint))).collect();
    let message = format!(
        "With an AMI id the node joins without {}, which EKS adds later, so pods can land first. Repeat the taints in the user data.",
        words::list(&late)
    );
    late.first().map(|first| Hit::new(message).from(first.origin())).into_iter().collect()
}
