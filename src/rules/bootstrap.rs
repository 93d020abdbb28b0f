//! Scripts, the bootstrap call, and inputs that reach nothing.

use serde_json::json;

use super::{Context, Fix, Hit, Rule, designs};
use crate::design::Edit;
use crate::model::field::Field;
use crate::model::group::{Kind, Module, UserDataInput};
use crate::model::observation::Fault;
use crate::model::observation::Severity::{Error, Note, Warning};
use crate::model::platform::Platform;
use crate::model::text::Origin;

macro_rules! al2 {
    (self_managed, $rest:literal) => {
        concat!("node.kind = 'self-managed'\n", al2!($rest))
    };
    ($rest:literal) => {
        concat!("node.ami_type = 'AL2_x86_64'\n", $rest)
    };
}

pub const RULES: &[Rule] = &[
    Rule {
        id: "bootstrap-missing",
        severity: Error,
        summary: "Nothing starts the kubelet",
        explanation: "With an AMI id EKS adds no bootstrap, and the module adds none to a managed group unless \
            enable_bootstrap_user_data is on. The instance runs, and the group fails after about twenty minutes.",
        examples: designs(
            "node.ami_id = 'ami-0123456789abcdef0'\nuser_data.enable_bootstrap_user_data = false",
            "node.ami_id = 'ami-0123456789abcdef0'",
        ),
        source: "The EKS user guide on launch templates",
        check: bootstrap_missing,
    },
    Rule {
        id: "bootstrap-fails",
        severity: Error,
        summary: "The script stops before or inside the bootstrap",
        explanation: "The module's script runs with `set -e`, so one failing command ends it. bootstrap.sh itself exits on a \
            runtime other than containerd, on a missing cluster name, and on an IP family that does not fit its CIDR.",
        examples: designs(
            al2!(self_managed, "user_data.bootstrap_extra_args = '--container-runtime dockerd'"),
            al2!(self_managed, "user_data.bootstrap_extra_args = '--container-runtime containerd'"),
        ),
        source: "amazon-eks-ami, bootstrap.sh",
        check: |cx| cx.observed(Fault::BootstrapFails),
    },
    Rule {
        id: "bootstrap-twice",
        severity: Error,
        summary: "The user's call comes on top of EKS's",
        explanation: "A managed group with no AMI id gets a call from EKS. A second one races with it, and the node may \
            register without the group's labels. A manual `nodeadm init`, and a second call on Windows, are warnings.",
        examples: designs(
            al2!("user_data.pre_bootstrap_user_data = '/etc/eks/bootstrap.sh demo'"),
            al2!("kubelet.args = ['--v=4']"),
        ),
        source: "The EKS user guide on launch templates",
        check: |cx| cx.observed(Fault::BootstrapTwice),
    },
    Rule {
        id: "bootstrap-script-removed",
        severity: Error,
        summary: "bootstrap.sh is called or patched on AL2023",
        explanation: "AL2023 is set up by nodeadm from a NodeConfig. Its bootstrap.sh only prints an error, so a script \
            brought over from AL2 sets nothing. `nodeplan migrate` carries the settings across.",
        examples: designs(
            "[[user_data.cloudinit_pre_nodeadm]]\ncontent = '''\n#!/bin/bash\n/etc/eks/bootstrap.sh demo --kubelet-extra-args --v=4\n'''",
            "kubelet.args = ['--v=4']",
        ),
        source: "amazon-eks-ami, the AL2023 template",
        check: |cx| cx.observed(Fault::BootstrapRemoved),
    },
    Rule {
        id: "bootstrap-arg-ignored",
        severity: Warning,
        summary: "The AMI release does not read an option, or it is written --a=b",
        explanation: "bootstrap.sh drops, with no message, every word that is not one of its options followed by a space. \
            It is a note where only an older release than the one assumed would change the result.",
        examples: designs(
            al2!(self_managed, "user_data.bootstrap_extra_args = '--use-max-pods=false'"),
            al2!(self_managed, "user_data.bootstrap_extra_args = '--use-max-pods false'"),
        ),
        source: "amazon-eks-ami, bootstrap.sh",
        check: |cx| {
            // Where the module wrote the option, what the user can change is the release.
            let release = cx.document().map_or_else(|| cx.group.name.origin(), |_| Origin::field("node.ami_release"));
            cx.observed(Fault::ArgumentIgnored).into_iter().map(|hit| hit.from(release.clone())).collect()
        },
    },
    Rule {
        id: "bootstrap-call-split",
        severity: Error,
        summary: "A newline cuts the call, or a script runs into the next line",
        explanation: "The module pastes its inputs in as text. A heredoc ends with a newline, which is right for a script \
            and wrong for bootstrap_extra_args, since that stands in the middle of the call.",
        examples: designs(
            al2!(self_managed, "user_data.bootstrap_extra_args = '''\n--use-max-pods false\n'''"),
            al2!(self_managed, "user_data.bootstrap_extra_args = '--use-max-pods false'"),
        ),
        source: "terraform-aws-eks, templates/",
        // The first is the cause. The boot meets the same cut again.
        check: |cx| cx.observed(Fault::CallSplit).into_iter().take(1).collect(),
    },
    Rule {
        id: "env-not-exported",
        severity: Warning,
        summary: "A bootstrap variable never reaches the script",
        explanation: "bootstrap.sh is a process of its own, and sees only exported variables. Each MIME part is a process \
            too, so in a managed group even an exported variable is gone before EKS's part runs.",
        examples: designs(
            al2!(self_managed, "user_data.pre_bootstrap_user_data = 'DNS_CLUSTER_IP=169.254.20.10'"),
            al2!(self_managed, "user_data.pre_bootstrap_user_data = 'export DNS_CLUSTER_IP=169.254.20.10'"),
        ),
        source: "amazon-eks-ami, bootstrap.sh; cloud-init's handling of parts",
        check: |cx| cx.observed(Fault::NotExported),
    },
    Rule {
        id: "setting-overridden",
        severity: Warning,
        summary: "A value that the user set loses to another",
        explanation: "An option of bootstrap.sh beats its variable, a kubelet flag beats the config, a later NodeConfig \
            beats an earlier one, and a later --register-with-taints replaces all earlier taints. `nodeplan explain` shows the chain.",
        examples: designs("kubelet.max_pods = 10\nkubelet.args = ['--max-pods=12']", "kubelet.max_pods = 10"),
        source: "amazon-eks-ami; the kubelet's flag precedence",
        check: |cx| cx.observed(Fault::Overridden),
    },
    Rule {
        id: "patch-no-match",
        severity: Warning,
        summary: "An edit of bootstrap.sh matches nothing",
        explanation: "sed succeeds when its pattern matches no line, so a patch with a slip in it changes nothing and says nothing.",
        examples: designs(
            al2!(
                "user_data.pre_bootstrap_user_data = '''\nsed -i '/^EXTRA_KUBELET_ARGS=/a KUBELET_EXTRA_ARGS+=\" --v=4\"' /etc/eks/bootstrap.sh\n'''"
            ),
            al2!(
                "user_data.pre_bootstrap_user_data = '''\nsed -i '/^KUBELET_EXTRA_ARGS=/a KUBELET_EXTRA_ARGS+=\" --v=4\"' /etc/eks/bootstrap.sh\n'''"
            ),
        ),
        source: "amazon-eks-ami, bootstrap.sh",
        check: |cx| cx.observed(Fault::PatchMissed),
    },
    Rule {
        id: "script-syntax",
        severity: Error,
        summary: "A script does not parse",
        explanation: "Bash runs the commands before a syntax error, and none after it. PowerShell runs none at all.",
        examples: designs(
            al2!("user_data.pre_bootstrap_user_data = 'if true; then date'"),
            al2!("user_data.pre_bootstrap_user_data = 'if true; then date; fi'"),
        ),
        source: "The bash manual",
        check: |cx| cx.observed(Fault::ScriptSyntax),
    },
    Rule {
        id: "script-no-shebang",
        severity: Warning,
        summary: "cloud-init will not run a script",
        explanation: "cloud-init runs untyped text only if it starts with `#!`. AL2 runs a part typed text/x-shellscript \
            without one; upstream cloud-init does not, and AL2023 is assumed to follow it.",
        examples: designs(
            "[[user_data.cloudinit_pre_nodeadm]]\ncontent = 'date'",
            "[[user_data.cloudinit_pre_nodeadm]]\ncontent = '''\n#!/bin/bash\ndate\n'''",
        ),
        source: "cloud-init's user data formats",
        check: |cx| cx.observed(Fault::NoShebang),
    },
    Rule {
        id: "script-not-followed",
        severity: Note,
        summary: "Something that we cannot follow makes a value unknown",
        explanation: "nodeplan runs nothing. A downloaded script, a command's output or a condition on the machine's state \
            leaves unknown the values that it can reach. The script may well be right.",
        examples: designs(
            al2!("user_data.pre_bootstrap_user_data = 'curl -s https://example.com/setup | bash'"),
            al2!("user_data.pre_bootstrap_user_data = 'yum install -y htop'"),
        ),
        source: "docs/model.md",
        check: |cx| cx.observed(Fault::NotFollowed),
    },
    Rule {
        id: "proxy-too-late",
        severity: Warning,
        summary: "A script sets a proxy after nodeadm needs it",
        explanation: "nodeadm reads the user data and calls AWS before cloud-init runs any script. A proxy has to be in the NodeConfig.",
        examples: designs(
            "[[user_data.cloudinit_pre_nodeadm]]\ncontent = '''\n#!/bin/bash\necho HTTPS_PROXY=http://proxy.example:3128 >> /etc/environment\n'''",
            "user_data.env.HTTPS_PROXY = 'http://proxy.example:3128'",
        ),
        source: "amazon-eks-ami, nodeadm's systemd units",
        check: |cx| cx.observed(Fault::ProxyLate),
    },
    Rule {
        id: "input-ignored",
        severity: Warning,
        summary: "An input does nothing for this platform, kind or launch template",
        explanation: "The module takes every input for every group, and drops those that do not apply with no message. \
            Scripts for AL2 vanish on AL2023, disk_size vanishes with a launch template, and user data vanishes without one.",
        examples: designs(
            "user_data.pre_bootstrap_user_data = 'date'",
            "[[user_data.cloudinit_pre_nodeadm]]\ncontent = '''\n#!/bin/bash\ndate\n'''",
        ),
        source: "terraform-aws-eks, modules/_user_data and modules/eks-managed-node-group",
        check: |cx| {
            [unread_user_data(cx), cx.observed(Fault::InputIgnored), unread_inputs(cx)].into_iter().flatten().collect()
        },
    },
];

fn bootstrap_missing(cx: &Context) -> Vec<Hit> {
    let inputs = &cx.group.user_data;
    let can_enable = !inputs.enable_bootstrap && inputs.template.is_none();
    let fix = || {
        can_enable.then(|| {
            Fix::safe("let the module write the bootstrap", [Edit::set("user_data.enable_bootstrap_user_data", true)])
        })
    };
    let origin = cx.group.ami_id.as_ref().unwrap_or(&cx.group.name).origin();
    cx.observed(Fault::BootstrapMissing).into_iter().map(|hit| hit.from(origin.clone()).fixed(fix())).collect()
}

fn unread_user_data(cx: &Context) -> Vec<Hit> {
    let unread = cx.observations.iter().filter_map(|observation| {
        if let Fault::InputUnread(input) = observation.fault { Some((input, observation)) } else { None }
    });
    unread.map(|(input, observation)| cx.hit_of(observation).fixed(rescue(cx, input))).collect()
}

/// Moves an input to where this platform reads it.
fn rescue(cx: &Context, input: UserDataInput) -> Option<Fix> {
    let document = cx.document()?;
    if !cx.group.has_launch_template {
        return Some(Fix::offered("turn the launch template on", [Edit::set("node.launch_template", true)]));
    }
    let (from, given) = (Field::of("user_data").key(input.name(Module::V21)), &document.design.user_data);
    let parts = match (cx.around.platform, input) {
        (Platform::Al2023, UserDataInput::PreBootstrap | UserDataInput::PostBootstrap) => {
            let script = document.get(&from)?.as_str().filter(|script| !script.contains("bootstrap.sh"))?;
            let shebang = if script.starts_with("#!") { "" } else { "#!/bin/bash\n" };
            vec![
                json!({"content_type": "text/x-shellscript", "content": format!("{shebang}{}\n", script.trim_end_matches('\n'))}),
            ]
        }
        (Platform::Al2023, UserDataInput::PostNodeadm) => document.get(&from)?.as_array()?.clone(),
        _ => return None,
    };
    let list = Field::of("user_data.cloudinit_pre_nodeadm");
    let added = parts
        .into_iter()
        .zip(given.cloudinit_pre_nodeadm.len()..)
        .map(|(part, index)| Edit::Set(list.index(index), part));
    Some(Fix::safe("move it into a cloudinit_pre_nodeadm part", added.chain([Edit::Remove(from)]).collect::<Vec<_>>()))
}

fn unread_inputs(cx: &Context) -> Vec<Hit> {
    let group = cx.group;
    let is_pin_used =
        group.input("use_latest_ami_release_version").map_or(group.module < Module::V21, |latest| latest.value != true);
    let no_template = "without the custom launch template. Turn it on";
    let why = |name: &str| match name {
        _ if group.module == Module::V17 => None,
        "disk_size" if group.has_launch_template => {
            Some("with a launch template. Set the volume's size in block_device_mappings")
        }
        "remote_access" if group.kind == Kind::SelfManaged => Some("for a self-managed group. Use key_name"),
        "ami_release_version" if group.ami_id.is_some() => Some("beside ami_id. Remove one of them"),
        "ami_release_version" if !is_pin_used => {
            Some("while use_latest_ami_release_version is true. Set that to false")
        }
        "key_name" | "block_device_mappings" | "metadata_options" | "vpc_security_group_ids" | "network_interfaces"
            if !group.has_launch_template =>
        {
            Some(no_template)
        }
        _ => None,
    };
    let hit = |name: &str, why: &str, origin: Origin| Hit::new(format!("`{name}` does nothing {why}.")).from(origin);
    let given =
        group.inputs.iter().filter(|(_, input)| ![json!(null), json!({}), json!([]), json!("")].contains(&input.value));
    let ami_id =
        group.ami_id.iter().filter(|_| !group.has_launch_template).map(|id| hit("ami_id", no_template, id.origin()));
    given.filter_map(|(name, input)| Some(hit(name, why(name)?, input.origin.clone()))).chain(ami_id).collect()
}
