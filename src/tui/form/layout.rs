//! Which key of the design file is edited where, and how.

#[derive(Clone, Copy, PartialEq)]
pub enum Control {
    Text,
    Cidr,
    /// A whole number, or a word that the key allows in its place.
    Number,
    /// It is off unless the design says otherwise.
    Switch,
    /// Its default is not simply off, so it can be on, off or left out.
    Tristate,
    Pick,
    Script,
    /// A map's `key=text`.
    Pair,
    /// A map's `key = value`, in TOML.
    Setting,
    /// A cloud-init part: a script, and rows for its headers.
    Part,
}

pub struct Spec {
    pub key: &'static str,
    pub label: &'static str,
    pub control: Control,
    /// It is a list or a map, and the control is that of its entries.
    pub is_many: bool,
    /// Shown while nothing is typed.
    pub example: &'static str,
}

pub struct Section {
    pub title: &'static str,
    pub specs: &'static [Spec],
}

const fn one(key: &'static str, label: &'static str, control: Control, example: &'static str) -> Spec {
    Spec { key, label, control, is_many: false, example }
}

const fn many(key: &'static str, label: &'static str, control: Control, example: &'static str) -> Spec {
    Spec { is_many: true, ..one(key, label, control, example) }
}

use Control::{Cidr, Number, Pair, Part, Pick, Script, Setting, Switch, Text, Tristate};

pub const PART_HEADERS: [(&str, &str, Control); 3] =
    [("content_type", "Type", Pick), ("filename", "File name", Text), ("merge_type", "Merge type", Text)];

pub static SECTIONS: [Section; 8] = [
    Section {
        title: "Platform",
        specs: &[
            one("node.ami_type", "AMI type", Pick, ""),
            many("node.instance_types", "Instances", Pick, ""),
            one("node.kind", "Kind", Pick, ""),
            one("cluster.version", "Kubernetes", Pick, ""),
            one("node.ami_id", "AMI id", Text, "ami-…"),
            one("node.ami_release", "AMI release", Text, "v20251112"),
        ],
    },
    Section {
        title: "Network",
        specs: &[
            one("cluster.service_cidr", "Service CIDR", Cidr, "172.20.0.0/16"),
            many("cluster.vpc_cidrs", "VPC CIDRs", Cidr, "10.0.0.0/16"),
            one("cni.prefix_delegation", "Prefix mode", Switch, ""),
            one("cni.custom_networking", "Custom network", Switch, ""),
            one("cni.max_enis", "Max ENIs", Number, ""),
            one("cluster.name", "Cluster name", Text, ""),
            one("cluster.endpoint", "Endpoint", Text, "https://…"),
            one("cluster.certificate_authority", "Cluster CA", Text, "LS0t…"),
        ],
    },
    Section { title: "Labels", specs: &[many("node.labels", "Labels", Pair, "key=value")] },
    Section {
        title: "Taints",
        specs: &[
            many("node.taints", "Taints", Text, "key=value:NoSchedule"),
            one("cluster.has_untainted_nodes", "Other nodes", Switch, ""),
        ],
    },
    Section {
        title: "Kubelet",
        specs: &[
            one("kubelet.max_pods", "Max pods", Number, "110, or auto"),
            many("kubelet.args", "Flags", Text, "--flag=value"),
            many("kubelet.config", "Config", Setting, "field = value"),
            many("kubelet.cluster_dns", "Cluster DNS", Text, "169.254.20.10"),
        ],
    },
    Section {
        title: "Scripts",
        specs: &[
            many("user_data.cloudinit_pre_nodeadm", "Pre-nodeadm", Part, ""),
            many("user_data.cloudinit_post_nodeadm", "Post-nodeadm", Part, ""),
            one("user_data.pre_bootstrap_user_data", "Pre-bootstrap", Script, ""),
            one("user_data.post_bootstrap_user_data", "Post-bootstrap", Script, ""),
            one("user_data.bootstrap_extra_args", "Extra args", Script, ""),
            many("user_data.env", "Environment", Pair, "NAME=value"),
            one("user_data.enable_bootstrap_user_data", "Own bootstrap", Tristate, ""),
            many("user_data.additional_cluster_dns_ips", "More DNS", Text, ""),
            one("user_data.user_data_template_path", "Template", Text, "custom.tpl"),
        ],
    },
    Section {
        title: "Capacity",
        specs: &[
            one("node.capacity_type", "Bought as", Pick, ""),
            one("node.min_size", "Min size", Number, ""),
            one("node.desired_size", "Desired size", Number, ""),
            one("node.max_size", "Max size", Number, ""),
            one("node.disk_size", "Disk GiB", Number, ""),
            one("node.local_disks", "Local disks", Pick, ""),
            one("node.ssh_key", "SSH key", Text, ""),
            one("node.launch_template", "Launch templ.", Tristate, ""),
            many("node.module_inputs", "Module inputs", Setting, "input = value"),
        ],
    },
    Section {
        title: "Preset",
        specs: &[
            one("name", "Name", Text, ""),
            one("description", "Description", Text, ""),
            one("extends", "Extends", Pick, ""),
            many("unset", "Unset", Text, "node.labels.team"),
            many("allow", "Allowed rules", Pick, ""),
        ],
    },
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_key_of_the_design_file_has_a_place() {
        let schema = crate::design::schema();
        let names =
            |table: &serde_json::Value| table["properties"].as_object().unwrap().keys().cloned().collect::<Vec<_>>();
        let keys_of = |name: String| match schema["properties"][&name].to_string().split("#/definitions/").nth(1) {
            Some(rest) => names(&schema["definitions"][rest.split('"').next().unwrap()])
                .iter()
                .map(|key| format!("{name}.{key}"))
                .collect(),
            None => vec![name],
        };
        let mut keys: Vec<String> = names(&schema).into_iter().flat_map(keys_of).collect();
        keys.retain(|key| SECTIONS.iter().flat_map(|section| section.specs).all(|spec| spec.key != key));
        assert_eq!(keys, ["format"]);
    }
}
