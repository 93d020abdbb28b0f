//! What a design asks for is joined with what its author wrote by hand.

use serde_json::{Value as Json, json};

use crate::support::findings;
use crate::with_design;

fn node_of(design: &str) -> Json {
    let group = with_design(design).explain(&["web.toml"]);
    assert!(findings(&group).iter().all(|finding| finding.starts_with("note")), "{design}: {:#}", group["findings"]);
    group["nodes"][0].clone()
}

#[test]
fn flags_join_the_users_own_however_those_are_quoted() {
    let own = [
        ("AL2_x86_64", "--use-max-pods false --kubelet-extra-args '--node-labels=own=1'"),
        ("AL2_x86_64", "--kubelet-extra-args \"--node-labels=own=1\" --local-disks raid0"),
        ("AL2_x86_64", "--kubelet-extra-args \\\n  --node-labels=own=1"),
        ("WINDOWS_CORE_2022_x86_64", "-KubeletExtraArgs '--node-labels=own=1'"),
        ("WINDOWS_CORE_2022_x86_64", "-kubeletextraargs \"--node-labels=own=1\" -ServiceCIDR 172.20.0.0/16"),
        ("BOTTLEROCKET_x86_64", "node-labels.own = '1'"),
        ("BOTTLEROCKET_x86_64", "node-labels = { own = '1' }\n[settings.kernel]\nlockdown = 'none'"),
        (
            "BOTTLEROCKET_x86_64",
            "[settings.kernel]\nlockdown = 'none'\n\n# Ours\n[settings.kubernetes.node-labels]\nown = '1'",
        ),
    ];
    for (ami_type, text) in own {
        let node = node_of(&format!(
            "node.kind = 'self-managed'\nnode.ami_type = '{ami_type}'\nnode.labels.role = 'web'\nkubelet.max_pods = 8\nuser_data.bootstrap_extra_args = {}",
            json!(text)
        ));
        assert_eq!(
            (&node["labels"]["value"], &node["max_pods"]["value"]),
            (&json!({"own": "1", "role": "web"}), &json!(8)),
            "{text}"
        );
    }
}

#[test]
fn a_reservation_merges_with_the_amis_on_every_linux() {
    for ami_type in ["AL2_x86_64", "AL2023_x86_64_STANDARD", "BOTTLEROCKET_x86_64"] {
        for kind in ["managed", "self-managed"] {
            let node = node_of(&format!(
                "node.kind = '{kind}'\nnode.ami_type = '{ami_type}'\nkubelet.config.kubeReserved.memory = '1Gi'"
            ));
            assert_eq!(
                node["kube_reserved"]["value"],
                json!({"cpu": "70m", "ephemeral-storage": "1Gi", "memory": "1Gi"}),
                "{ami_type} {kind}"
            );
        }
    }
}

#[test]
fn what_a_platform_cannot_do_is_a_finding_at_its_field() {
    let designs = [
        ("WINDOWS_CORE_2022_x86_64", "kubelet.max_pods = 8", "kubelet.max_pods"),
        ("WINDOWS_CORE_2022_x86_64", "node.local_disks = 'raid0'", "node.local_disks"),
        ("BOTTLEROCKET_x86_64", "kubelet.args = ['--pods-per-core=4']", "kubelet.args[0]"),
        ("BOTTLEROCKET_x86_64", "user_data.env.TEAM = 'web'", "user_data.env.TEAM"),
        ("AL2_x86_64", "node.launch_template = false\nkubelet.args = ['--v=4']", "kubelet.args[0]"),
        ("AL2023_x86_64_STANDARD", "node.module_inputs.labels = { a = 'b' }", "node.module_inputs.labels"),
    ];
    for (ami_type, wish, field) in designs {
        let finding =
            &with_design(&format!("node.ami_type = '{ami_type}'\n{wish}")).explain(&["web.toml"])["findings"][0];
        assert_eq!(
            (finding["rule"].as_str(), finding["field"].as_str()),
            (Some("input-ignored"), Some(field)),
            "{wish}"
        );
    }
}
