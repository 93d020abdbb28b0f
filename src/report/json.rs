//! The JSON of `explain` and `check`. Its field names are a contract.

use serde::Serialize;
use serde_json::{Value as Json, json};

use super::Diagnostic;
use crate::boot::{Answer, Node};
use crate::model::text::Origin;
use crate::plan::{Plan, Subject};
use crate::rules::{Finding, Safety};

fn answer<T, V: Serialize>(answer: &Answer<T>, value: impl Fn(&T) -> V) -> Json {
    let because: Vec<String> = answer.because().map(ToString::to_string).collect();
    json!({"value": answer.value().map(value), "certainty": answer.certainty(), "because": because})
}

fn node(node: &Node) -> Json {
    json!({
        "instance_type": node.instance_type,
        "kubelet_starts": answer(&node.kubelet_starts, Clone::clone),
        "cluster_dns": answer(&node.cluster_dns, Clone::clone),
        "max_pods": answer(&node.max_pods, Clone::clone),
        "pod_addresses": answer(&node.pod_addresses, Clone::clone),
        "labels": answer(&node.labels, Clone::clone),
        "taints": answer(&node.taints, |taints| taints.iter().map(ToString::to_string).collect::<Vec<_>>()),
        "kube_reserved": answer(&node.kube_reserved, Clone::clone),
        "system_reserved": answer(&node.system_reserved, Clone::clone),
        "eviction_hard": answer(&node.eviction_hard, Clone::clone),
    })
}

pub fn group(plan: &Plan, subject: &Subject) -> Json {
    let locator = subject.locator();
    let finding = |finding: &Finding| {
        let diagnostic = Diagnostic::new(finding, plan, subject, &locator);
        json!({
            "rule": finding.rule.id,
            "severity": finding.severity,
            "message": finding.message,
            "field": if let Some(Origin::Field(field, _)) = &finding.origin { Some(field.to_string()) } else { None },
            "file": diagnostic.file,
            "line": diagnostic.line,
            "merged_line": finding.merged_line,
            "fix": finding.fix.as_ref().map(|fix| &fix.title),
            "fix_is_safe": finding.fix.as_ref().map(|fix| fix.safety == Safety::Safe),
        })
    };
    json!({
        "name": plan.group.name.as_str(),
        "file": subject.file,
        "platform": plan.around.platform.to_string(),
        "assumed": super::explain::assumptions(plan, subject),
        "nodes": plan.nodes.iter().map(node).collect::<Json>(),
        "findings": plan.findings.iter().map(finding).collect::<Json>(),
    })
}
