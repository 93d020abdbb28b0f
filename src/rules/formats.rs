//! MIME, NodeConfig and Bottlerocket's TOML.

use super::{Context, Fix, Hit, Input, Rule, designs};
use crate::design::Edit;
use crate::model::limits::USER_DATA_BYTES;
use crate::model::observation::Fault;
use crate::model::observation::Severity::{Error, Warning};
use crate::model::opaque;
use crate::model::text::{Lines, Origin};

macro_rules! node_config {
    ($spec:literal) => {
        concat!(
            "[[user_data.cloudinit_pre_nodeadm]]\ncontent_type = 'application/node.eks.aws'\ncontent = '''\n",
            "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec:\n",
            $spec,
            "\n'''"
        )
    };
}

macro_rules! bottlerocket {
    ($settings:literal) => {
        concat!("node.ami_type = 'BOTTLEROCKET_x86_64'\nuser_data.bootstrap_extra_args = '''\n", $settings, "\n'''")
    };
}
pub(super) use bottlerocket;

const BOTTLEROCKET_MODEL: &str = "bottlerocket-settings-sdk, the settings models";

pub const RULES: &[Rule] = &[
    Rule {
        id: "user-data-format",
        severity: Error,
        summary: "The format is wrong for the platform, or for EKS's merge",
        explanation: "EKS merges only MIME multipart on Amazon Linux, TOML on Bottlerocket and PowerShell on Windows. The \
            module's own AL2 bootstrap is a bare script, so it needs an AMI id. Untagged PowerShell, and a byte order mark, are warnings.",
        examples: designs(
            "node.ami_type = 'AL2_x86_64'\nuser_data.enable_bootstrap_user_data = true",
            "node.ami_type = 'AL2_x86_64'",
        ),
        source: "The EKS user guide on launch templates",
        check: wrong_format,
    },
    Rule {
        id: "user-data-too-large",
        severity: Error,
        summary: "The user data is over 16,384 bytes",
        explanation: "EC2's limit counts the bytes before base64. Whether EKS's additions count is not confirmed, so passing \
            the limit only after the merge is a warning.",
        examples: designs(
            "[[user_data.cloudinit_pre_nodeadm]]\ncontent = '''\n#!/bin/bash\n# … 17 KB of script …\n'''",
            "[[user_data.cloudinit_pre_nodeadm]]\ncontent = '''\n#!/bin/bash\naws s3 cp s3://example/agent.rpm /tmp/\n'''",
        ),
        source: "The EC2 user guide on user data",
        check: too_large,
    },
    Rule {
        id: "secret-in-user-data",
        severity: Warning,
        summary: "A private key, an AWS key or a password is in the user data",
        explanation: "User data is not encrypted. Whoever can describe the launch template, or reach the instance's metadata, can read it.",
        examples: designs(
            "user_data.env.DB_PASSWORD = 'correct-horse'",
            "user_data.env.DB_PASSWORD_FILE = '/run/secrets/db'",
        ),
        source: "The EC2 user guide on user data",
        check: secrets,
    },
    Rule {
        id: "mime-invalid",
        severity: Error,
        summary: "This platform's reader refuses the MIME",
        explanation: "nodeadm needs a blank line after each part's headers, and a closing boundary. cloud-init forgives both, \
            so MIME that worked on AL2 can stop AL2023. Neither reads indented headers.",
        examples: designs(
            "[[user_data.cloudinit_pre_nodeadm]]\ncontent = '''\n#!/bin/bash\n--MIMEBOUNDARY\ndate\n'''",
            "[[user_data.cloudinit_pre_nodeadm]]\ncontent = '''\n#!/bin/bash\ndate\n'''",
        ),
        source: "amazon-eks-ami, nodeadm's configprovider",
        check: |cx| cx.observed(Fault::BadMime),
    },
    Rule {
        id: "mime-part-ignored",
        severity: Warning,
        summary: "A NodeConfig is untyped, nested, a second document, or before the first boundary",
        explanation: "nodeadm reads the first document of each top-level part typed application/node.eks.aws, and skips all else with no message.",
        examples: designs(
            "[[user_data.cloudinit_pre_nodeadm]]\ncontent = '''\napiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec:\n  kubelet: {flags: [--v=4]}\n'''",
            node_config!("  kubelet: {flags: [--v=4]}"),
        ),
        source: "amazon-eks-ami, nodeadm's configprovider",
        check: |cx| cx.observed(Fault::PartIgnored),
    },
    Rule {
        id: "nodeconfig-invalid",
        severity: Error,
        summary: "A NodeConfig has bad YAML, type, kind or apiVersion, or lacks a required field",
        explanation: "One bad NodeConfig stops nodeadm, even when EKS's own is fine. After the merge, the cluster's name, endpoint, CA and CIDR must all be there.",
        examples: designs(node_config!("  kubelet: {flags: --v=4}"), node_config!("  kubelet: {flags: [--v=4]}")),
        source: "amazon-eks-ami, nodeadm's API types and validation",
        check: |cx| cx.observed(Fault::BadNodeConfig),
    },
    Rule {
        id: "nodeconfig-unknown-field",
        severity: Warning,
        summary: "nodeadm drops a key",
        explanation: "Keys are case-sensitive, and an unknown one is dropped with all that is under it. The node joins without the setting.",
        examples: designs(
            node_config!("  Kubelet: {config: {maxPods: 10}}"),
            node_config!("  kubelet: {config: {maxPods: 10}}"),
        ),
        source: "amazon-eks-ami, nodeadm's API types",
        check: |cx| cx.observed(Fault::NodeConfigKeyDropped),
    },
    Rule {
        id: "max-pods-expression",
        severity: Warning,
        summary: "maxPodsExpression fails, so the default is used",
        explanation: "The expression is CEL over default_enis, ips_per_eni and max_pods. On an error, or a result under 1, nodeadm logs a warning and uses the ENI formula.",
        examples: designs(
            node_config!("  kubelet: {maxPodsExpression: enis * 2}"),
            node_config!("  kubelet: {maxPodsExpression: default_enis * 2}"),
        ),
        source: "amazon-eks-ami, nodeadm's eni_max_pods.go",
        check: |cx| cx.observed(Fault::BadExpression),
    },
    Rule {
        id: "toml-invalid",
        severity: Error,
        summary: "The text is not TOML 1.0, or a table or key is repeated",
        explanation: "The module's own bootstrap opens [settings.kubernetes] and appends bootstrap_extra_args as text, so a \
            snippet that opens the table again is fatal. Bottlerocket does not read TOML 1.1.",
        examples: designs(
            concat!("node.kind = 'self-managed'\n", bottlerocket!("[settings.kubernetes]\nregistry-qps = 12")),
            concat!("node.kind = 'self-managed'\n", bottlerocket!("registry-qps = 12")),
        ),
        source: "bottlerocket-core-kit, early-boot-config",
        check: |cx| cx.observed(Fault::BadToml),
    },
    Rule {
        id: "toml-eks-unsupported",
        severity: Warning,
        summary: "Valid TOML that EKS's merge is documented to refuse",
        explanation: "EKS's parser is documented not to take quoted keys in table headers, quotes inside keys, escaped quotes in values, or lists of mixed types.",
        examples: designs(
            bottlerocket!("[settings.\"kernel\"]\nlockdown = 'integrity'"),
            bottlerocket!("[settings.kernel]\nlockdown = 'integrity'"),
        ),
        source: "The EKS user guide on launch templates",
        check: |cx| cx.observed(Fault::TomlUnsupported),
    },
    Rule {
        id: "setting-unknown",
        severity: Error,
        summary: "Bottlerocket has no such setting",
        explanation: "Settings are applied all or nothing, so one unknown key stops the boot. If nothing similar exists, the key may be newer than our table, and this is a warning.",
        examples: designs(
            bottlerocket!("[settings.kubernetes]\nmax-pod = 10"),
            bottlerocket!("[settings.kubernetes]\nmax-pods = 10"),
        ),
        source: BOTTLEROCKET_MODEL,
        check: |cx| cx.observed(Fault::SettingUnknown),
    },
    Rule {
        id: "setting-type",
        severity: Error,
        summary: "A Bottlerocket setting has the wrong type",
        explanation: "Bottlerocket converts nothing. An integer in quotes, or a sysctl value or label without them, stops the boot. EKS passes it through unchecked.",
        examples: designs(
            bottlerocket!("[settings.kubernetes]\nmax-pods = \"10\""),
            bottlerocket!("[settings.kubernetes]\nmax-pods = 10"),
        ),
        source: BOTTLEROCKET_MODEL,
        check: |cx| cx.observed(Fault::SettingType),
    },
    Rule {
        id: "setting-value",
        severity: Error,
        summary: "A Bottlerocket setting has the wrong format, or is outside its set",
        explanation: "Each setting's value is checked before any is applied. A taint needs a colon even when it has no value.",
        examples: designs(
            bottlerocket!("[settings.kubernetes.node-taints]\nquiet = 'NoSchedule'"),
            bottlerocket!("[settings.kubernetes.node-taints]\nquiet = ':NoSchedule'"),
        ),
        source: BOTTLEROCKET_MODEL,
        check: |cx| cx.observed(Fault::SettingValue),
    },
];

fn wrong_format(cx: &Context) -> Vec<Hit> {
    let is_needless = cx.group.eks_bootstraps() && cx.group.user_data.enable_bootstrap;
    let refused = cx.observed(Fault::WrongFormat).into_iter().map(|hit| match cx.document().filter(|_| is_needless) {
        Some(_) => hit
            .from(Origin::field("user_data.enable_bootstrap_user_data"))
            .fixed(Fix::safe("leave the bootstrap to EKS", [Edit::set("user_data.enable_bootstrap_user_data", false)])),
        None => hit.from(cx.group.name.origin()),
    });
    let script = cx
        .document()
        .map(|document| document.design.user_data.pre_bootstrap_user_data.trim_end())
        .filter(|script| !script.is_empty());
    let wrapped = |script| {
        Fix::safe(
            "add the <powershell> tags",
            [Edit::set("user_data.pre_bootstrap_user_data", format!("<powershell>\n{script}\n</powershell>\n"))],
        )
    };
    let untagged = cx.observed(Fault::Untagged).into_iter().map(|hit| hit.fixed(script.map(wrapped)));
    let marked = matches!(cx.input, Input::UserData { had_mark: true, .. }).then(|| {
        let message = "This file starts with a byte order mark (BOM), which is left out here. If the launch template has it too, the node may not recognise the format. Save it as UTF-8 without a BOM.";
        Hit::new(message).from(cx.launch_template.origin()).at_most(Warning)
    });
    refused.chain(untagged).chain(marked).collect()
}

fn too_large(cx: &Context) -> Vec<Hit> {
    let size = if let Input::UserData { size, .. } = cx.input { size } else { cx.launch_template.len() };
    let advice = "Move large scripts into the image, or download them.";
    let hit = match (size > USER_DATA_BYTES, cx.group.eks_bootstraps() && cx.merged.len() > USER_DATA_BYTES) {
        (true, _) => {
            Hit::new(format!("The user data is {size} bytes, and EC2 refuses more than {USER_DATA_BYTES}. {advice}"))
        }
        (_, true) => Hit::new(format!(
            "With EKS's additions the user data is about {} bytes, past EC2's {USER_DATA_BYTES}. {advice}",
            cx.merged.len()
        ))
        .at_most(Warning),
        _ => return Vec::new(),
    };
    vec![hit.from(cx.launch_template.origin_in(0..cx.launch_template.len(), ""))]
}

fn secrets(cx: &Context) -> Vec<Hit> {
    let text = cx.launch_template;
    let lower = text.to_ascii_lowercase();
    if !["private key", "akia", "asia", "secret", "password", "@"].iter().any(|mark| lower.contains(mark)) {
        return Vec::new();
    }
    let lines = Lines::of(text);
    let hit = |(line, number): (&str, usize)| {
        let message = format!(
            "This line holds {}, which anyone who can read the launch template can see. Fetch it at boot from a secret store.",
            secret_in(line)?
        );
        Some(Hit::new(message).from(text.origin_in(lines.range(number), "")))
    };
    text.lines().zip(1..).filter_map(hit).collect()
}

fn secret_in(line: &str) -> Option<&'static str> {
    let is_key_id =
        |word: &str| word.len() == 20 && ["AKIA", "ASIA"].contains(&&word[..4]) && !word.contains(char::is_lowercase);
    let lower = line.to_ascii_lowercase();
    let is_given = |name: &str| {
        let value = lower
            .split_once(name)
            .and_then(|(_, rest)| rest.trim_start_matches(['"', '\'', ' ']).strip_prefix(['=', ':', ',']));
        let value = value
            .map(|value| value.trim_start_matches(['"', '\'', ' ']))
            .and_then(|value| value.split(['"', '\'', ' ']).next());
        value.is_some_and(|value| value.len() >= 6 && !value.contains(['$', '`', '{', '<']) && !opaque::contains(value))
    };
    let has_url_password = line.split("://").skip(1).any(|rest| {
        rest.split(['/', ' '])
            .next()
            .and_then(|host| host.split_once('@'))
            .is_some_and(|(user, _)| user.contains(':') && !user.contains(['$', '‹']))
    });
    match () {
        () if line.contains("-----BEGIN") && line.contains("PRIVATE KEY") => Some("a private key"),
        () if line.split(|c: char| !c.is_ascii_alphanumeric()).any(is_key_id) || is_given("secret_access_key") => {
            Some("an AWS key")
        }
        () if !line.trim_start().starts_with('#') && (is_given("password") || has_url_password) => Some("a password"),
        () => None,
    }
}
