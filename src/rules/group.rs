//! The group's own inputs: hardware, versions, sizes and the API's limits.

use serde_json::Value as Json;

use super::formats::bottlerocket;
use super::{Context, Fix, Hit, Rule, designs, terraform};
use crate::design::Edit;
use crate::facts::instances;
use crate::model::field::Field;
use crate::model::group::Module;
use crate::model::observation::Fault;
use crate::model::observation::Severity::{Error, Note, Warning};
use crate::model::platform::{Accelerator, AmiType, Platform};
use crate::model::text::{Origin, Text};
use crate::model::{opaque, words};

const CREATE_NODEGROUP: &str = "The EKS API, CreateNodegroup";

pub const RULES: &[Rule] = &[
    Rule {
        id: "launch-template-conflict",
        severity: Error,
        summary: "The API forbids the combination, such as remote access with a launch template",
        explanation: "With a launch template, SSH keys belong in the template, and Spot belongs in capacity_type. The module sends the other forms on, and the API refuses them.",
        examples: terraform("remote_access = { ec2_ssh_key = \"ops\" }", "key_name = \"ops\""),
        source: "The EKS user guide on launch templates",
        check: template_conflict,
    },
    Rule {
        id: "architecture-mismatch",
        severity: Error,
        summary: "The instance type and the AMI type differ in architecture",
        explanation: "An image boots on one architecture, and a group has one image. With an AMI id, the AMI type may only name the format, so this is a warning.",
        examples: designs(
            "node.instance_types = ['m7g.large']",
            "node.instance_types = ['m7g.large']\nnode.ami_type = 'AL2023_ARM_64_STANDARD'",
        ),
        source: CREATE_NODEGROUP,
        check: architecture,
    },
    Rule {
        id: "accelerator-mismatch",
        severity: Warning,
        summary: "A GPU or Neuron type lacks its AMI, or the reverse",
        explanation: "The standard images have no drivers, so the node joins with no GPUs to offer. An accelerated image on a plain type only costs disk and boot time.",
        examples: designs(
            "node.instance_types = ['g5.xlarge']",
            "node.instance_types = ['g5.xlarge']\nnode.ami_type = 'AL2023_x86_64_NVIDIA'",
        ),
        source: "The EKS user guide on accelerated AMIs",
        check: accelerator,
    },
    Rule {
        id: "instance-type-unknown",
        severity: Warning,
        summary: "An instance type is not in the table, so what depends on it is unknown",
        explanation: "The type is misspelt, or newer than this nodeplan. `nodeplan instance-types` adds new types with no rebuild.",
        examples: designs("node.instance_types = ['m5.larg']", "node.instance_types = ['m5.large']"),
        source: "The EC2 API, DescribeInstanceTypes",
        check: |cx| {
            cx.group
                .instance_types
                .iter()
                .filter(|name| instances::find(name).is_none() && !opaque::contains(name))
                .map(unknown_type)
                .collect()
        },
    },
    Rule {
        id: "version-unsupported",
        severity: Error,
        summary: "There is no such AMI for this Kubernetes version",
        explanation: "AL2 images end at 1.32, and Windows Server 2025 starts at 1.35. With an image of your own, this is a warning.",
        examples: designs(
            "node.ami_type = 'AL2_x86_64'\ncluster.version = '1.33'",
            "node.ami_type = 'AL2_x86_64'\ncluster.version = '1.32'",
        ),
        source: "The EKS user guide on AMI deprecation and Kubernetes versions",
        check: version,
    },
    Rule {
        id: "ami-type-unsupported",
        severity: Error,
        summary: "The Terraform module cannot render this AMI type",
        explanation: "The API has Bottlerocket images with both NVIDIA drivers and FIPS, but v21.19 of the module has no template for them, so `terraform plan` fails.",
        examples: terraform(
            "ami_type = \"BOTTLEROCKET_x86_64_NVIDIA_FIPS\"",
            "ami_type = \"BOTTLEROCKET_x86_64_FIPS\"",
        ),
        source: "terraform-aws-eks, modules/_user_data",
        check: |cx| {
            let unrenderable = cx
                .group
                .ami_type
                .iter()
                .filter(|given| given.value.is_fips() && given.value.is_accelerated() && !cx.is_user_data());
            let hit = |ami_type| {
                Hit::new(format!(
                    "The module has no template for {ami_type}, so `terraform plan` fails. Use `export --to aws-cli`, or another type."
                ))
            };
            unrenderable
                .map(|given| {
                    hit(given.value).from(given.origin.clone()).at_most(if cx.document().is_some() {
                        Note
                    } else {
                        Error
                    })
                })
                .collect()
        },
    },
    Rule {
        id: "platform-end-of-life",
        severity: Note,
        summary: "AL2 gets no more releases",
        explanation: "EKS stopped publishing AL2 images on 2025-11-26. `nodeplan migrate` carries a group to AL2023 or Bottlerocket, and shows what changes.",
        examples: designs("node.ami_type = 'AL2_x86_64'", "node.ami_type = 'AL2023_x86_64_STANDARD'"),
        source: "The EKS user guide on AMI deprecation",
        check: |cx| {
            let hit = Hit::new(
                "AL2 has had no release since 2025-11-26. Move off it with `nodeplan migrate --to AL2023_x86_64_STANDARD`.",
            );
            (cx.around.platform == Platform::Al2).then(|| hit.from(ami_origin(cx))).into_iter().collect()
        },
    },
    Rule {
        id: "scaling-invalid",
        severity: Error,
        summary: "The sizes are not min ≤ desired ≤ max",
        explanation: "The module's defaults are 1, 1 and 3, so raising min_size alone puts it above desired_size.",
        examples: designs("node.min_size = 2", "node.min_size = 2\nnode.desired_size = 2"),
        source: CREATE_NODEGROUP,
        check: scaling,
    },
    Rule {
        id: "api-limit",
        severity: Error,
        summary: "A name, count or length is past the API's limit",
        explanation: "A group's name is up to 63 letters, digits, - and _. It takes 20 instance types, 50 taints and 50 tags. A key over 63 characters is a warning, since that limit is not confirmed.",
        examples: designs("name = 'web servers'", "name = 'web-servers'"),
        source: CREATE_NODEGROUP,
        check: api_limits,
    },
    Rule {
        id: "data-volume",
        severity: Warning,
        summary: "Bottlerocket's OS volume is enlarged in place of its data volume",
        explanation: "On Bottlerocket /dev/xvda holds only the OS. Images and pod data are on /dev/xvdb, which stays at its default size.",
        examples: terraform(
            "ami_type              = \"BOTTLEROCKET_x86_64\"\nblock_device_mappings = { os = { device_name = \"/dev/xvda\", ebs = { volume_size = 120 } } }",
            "ami_type              = \"BOTTLEROCKET_x86_64\"\nblock_device_mappings = { data = { device_name = \"/dev/xvdb\", ebs = { volume_size = 120 } } }",
        ),
        source: "Bottlerocket's documentation on volumes",
        check: data_volume,
    },
    Rule {
        id: "region-mismatch",
        severity: Error,
        summary: "settings.aws.region differs from the endpoint's",
        explanation: "Bottlerocket signs its token for the cluster with this region. It finds the region by itself, so the setting is best left out.",
        examples: designs(
            concat!(
                "cluster.endpoint = 'https://example.gr7.us-west-2.eks.amazonaws.com'\n",
                bottlerocket!("[settings.aws]\nregion = 'eu-north-1'")
            ),
            concat!(
                "cluster.endpoint = 'https://example.gr7.us-west-2.eks.amazonaws.com'\n",
                bottlerocket!("[settings.aws]\nregion = 'us-west-2'")
            ),
        ),
        source: "Bottlerocket's settings reference",
        check: |cx| cx.observed(Fault::RegionDiffers),
    },
    Rule {
        id: "allow-unknown",
        severity: Warning,
        summary: "`allow` names no rule",
        explanation: "A misspelt id silences nothing.",
        examples: designs("allow = ['max-pods-caped']", "allow = ['max-pods-capped']"),
        source: "docs/rules.md",
        check: |cx| {
            let hit = |(index, id): (usize, &String)| {
                let (meant, field) =
                    (words::closest(id, super::all().map(|rule| rule.id)), Field::of("allow").index(index));
                let fix =
                    meant.map(|meant| Fix::safe(format!("write {meant}"), [Edit::Set(field.clone(), meant.into())]));
                Hit::new(format!("There is no rule `{id}` to allow.{}", words::did_you_mean(meant)))
                    .from(cx.document().map_or(Origin::Module, |_| field.into()))
                    .fixed(fix)
            };
            cx.group.allow.iter().enumerate().filter(|(_, id)| super::find(id).is_none()).map(hit).collect()
        },
    },
];

fn ami_origin(cx: &Context) -> Origin {
    cx.group.ami_type.as_ref().map_or_else(|| cx.group.name.origin(), |given| given.origin.clone())
}

fn choosing(ami_type: AmiType) -> (String, [Edit; 1]) {
    (format!("use {ami_type}"), [Edit::set("node.ami_type", ami_type.name())])
}

fn template_conflict(cx: &Context) -> Vec<Hit> {
    let conflict = |name: &str, applies: fn(&Json) -> bool, advice: &str| {
        let input = cx
            .group
            .input(name)
            .filter(|input| applies(&input.value) && cx.calls_api() && cx.group.has_launch_template)?;
        Some(
            Hit::new(format!("The API refuses `{name}` in a group with a launch template. {advice}."))
                .from(input.origin.clone()),
        )
    };
    let is_set = |value: &Json| value.as_object().is_some_and(|map| !map.is_empty());
    let access = conflict("remote_access", is_set, "Use key_name, or turn the custom launch template off");
    let market = conflict(
        "instance_market_options",
        |value| value["market_type"] == "spot",
        "Set capacity_type to SPOT instead",
    );
    access.into_iter().chain(market).collect()
}

fn architecture(cx: &Context) -> Vec<Hit> {
    let Some((ami_type, wanted)) = cx.around.ami_type.and_then(|ami_type| Some((ami_type, ami_type.architecture()?)))
    else {
        return Vec::new();
    };
    let others: Vec<_> = cx
        .instances()
        .filter_map(|(name, instance)| Some((name, instance.architecture.filter(|own| *own != wanted)?)))
        .collect();
    let Some((first, own)) = others.first() else {
        let a1 = cx.instances().filter(|(name, _)| name.starts_with("a1.") && cx.around.platform == Platform::Al2023);
        return a1
            .map(|(name, _)| {
                Hit::new(format!("AL2023 does not run on {name}. Use a later Graviton type.")).from(name.origin())
            })
            .collect();
    };
    let accelerator =
        [Accelerator::Nvidia, Accelerator::Neuron].into_iter().find(|accelerator| ami_type.drives(*accelerator));
    let sibling = ami_type.sibling(*own, accelerator).filter(|_| others.len() == cx.instances().count());
    let advice =
        sibling.map_or_else(|| format!("Keep only {wanted} types in this group"), |sibling| format!("Use {sibling}"));
    let message = format!(
        "{ami_type} is for {wanted}, so it cannot boot on the {own} of {}. {advice}.",
        words::list(others.iter().map(|(name, _)| name))
    );
    let severity = if cx.group.launched_ami_id().is_some() { Warning } else { Error };
    vec![
        Hit::new(message)
            .from(first.origin())
            .at_most(severity)
            .fixed(sibling.map(choosing).map(|(title, edits)| Fix::safe(title, edits))),
    ]
}

fn accelerator(cx: &Context) -> Vec<Hit> {
    let is_stock = cx.group.launched_ami_id().is_none() && cx.around.platform != Platform::Windows;
    let Some((ami_type, architecture)) =
        cx.around.ami_type.filter(|_| is_stock).and_then(|ami_type| Some((ami_type, ami_type.architecture()?)))
    else {
        return Vec::new();
    };
    let undriven = cx
        .instances()
        .find_map(|(name, instance)| Some((name, instance.accelerator.filter(|own| !ami_type.drives(*own))?)));
    if let Some((name, own)) = undriven {
        let (sibling, device) = (
            ami_type.sibling(architecture, Some(own)),
            if own == Accelerator::Nvidia { "NVIDIA GPUs" } else { "Neuron devices" },
        );
        // Bottlerocket's standard image has the Neuron driver.
        let Some(sibling) = sibling else { return Vec::new() };
        let (title, edits) = choosing(sibling);
        return vec![
            Hit::new(format!(
                "{ami_type} has no drivers for the {device} of {name}, so pods cannot use them. Use {sibling}."
            ))
            .from(name.origin())
            .fixed(Fix::safe(title, edits)),
        ];
    }
    let plain = cx.instances().find(|(_, instance)| {
        instance.accelerator.is_none() && instance.architecture.is_some() && ami_type.is_accelerated()
    });
    let fix = ami_type
        .sibling(architecture, None)
        .filter(|_| cx.instances().all(|(_, instance)| instance.accelerator.is_none()))
        .map(choosing);
    let hit = |name: &Text| {
        Hit::new(format!(
            "{name} has no accelerator for the drivers of {ami_type}. Choose an accelerated type, or the standard AMI."
        ))
        .from(name.origin())
    };
    plain.map(|(name, _)| hit(name).fixed(fix.map(|(title, edits)| Fix::offered(title, edits)))).into_iter().collect()
}

fn unknown_type(name: &Text) -> Hit {
    let meant = words::closest(name, instances::names());
    let advice = meant
        .map_or_else(|| " If it is new, add it with `nodeplan instance-types`.".into(), |_| words::did_you_mean(meant));
    let fix = match (name.origin(), meant) {
        // A new type is often one letter away from an old one, so this is only offered.
        (Origin::Field(field, _), Some(meant)) => {
            Some(Fix::offered(format!("use {meant}"), [Edit::Set(field, meant.into())]))
        }
        _ => None,
    };
    Hit::new(format!("`{name}` is not in the instance table, so its pods and reservations are unknown.{advice}"))
        .from(name.origin())
        .fixed(fix)
}

fn version(cx: &Context) -> Vec<Hit> {
    let Some(version) = cx.around.version else { return Vec::new() };
    let ami_type = cx.around.ami_type.unwrap_or(cx.around.platform.usual_ami_type());
    let bound = match ami_type.versions() {
        (Some(first), _) if version < first => format!("they start at {first}"),
        (_, Some(last)) if version > last => format!("they end at {last}"),
        _ => return Vec::new(),
    };
    let hit =
        Hit::new(format!("There is no {ami_type} image for Kubernetes {version}; {bound}. Choose another AMI type."));
    vec![hit.from(ami_origin(cx)).at_most(if cx.group.launched_ami_id().is_some() { Warning } else { Error })]
}

fn scaling(cx: &Context) -> Vec<Hit> {
    let [Some(min), Some(desired), Some(max)] = cx.group.sizes() else { return Vec::new() };
    if 0 <= min && min <= desired && desired <= max && (max >= 1 || !cx.calls_api()) {
        return Vec::new();
    }
    let origin = ["desired_size", "min_size", "max_size"]
        .into_iter()
        .find_map(|name| cx.group.input(name))
        .map(|input| input.origin.clone());
    let fix = (0 <= min && min <= max && max >= 1).then(|| desired.clamp(min, max)).map(|size| {
        let (title, edits) = (format!("set desired_size to {size}"), [Edit::set("node.desired_size", size)]);
        if cx.group.input("desired_size").is_none() { Fix::safe(title, edits) } else { Fix::offered(title, edits) }
    });
    let message = format!(
        "The API refuses min {min}, desired {desired} and max {max}. Make them 0 ≤ min ≤ desired ≤ max, with max at least 1."
    );
    vec![Hit::new(message).from(origin.unwrap_or_default()).fixed(fix)]
}

fn api_limits(cx: &Context) -> Vec<Hit> {
    let (group, mut hits) = (cx.group, Vec::new());
    for (what, name, most) in [("cluster", &group.cluster.name, 100), ("group", &group.name, 63)]
        .into_iter()
        .take(1 + usize::from(cx.calls_api()))
    {
        let filled = opaque::filled(name);
        if filled.len() > most
            || filled.starts_with(['-', '_'])
            || !filled.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
        {
            let message = format!(
                "The API refuses the {what} name `{}`. Use up to {most} letters, digits, - and _, with a letter or digit first.",
                words::excerpt(name)
            );
            hits.push(Hit::new(message).from(name.origin()));
        }
    }
    if !cx.calls_api() {
        return hits;
    }
    let tags = group
        .input("tags")
        .map(|tags| (tags.value.as_object().map_or(0, |map| map.len()), tags.origin.clone()))
        .unwrap_or_default();
    let counts = [
        (
            "instance types",
            20,
            (group.instance_types.len(), group.instance_types.last().map(Text::origin).unwrap_or_default()),
        ),
        ("taints", 50, (group.taints.len(), group.taints.last().map(|taint| taint.origin.clone()).unwrap_or_default())),
        ("tags", 50, tags),
    ];
    for (what, most, (count, origin)) in counts.into_iter().filter(|(_, most, (count, _))| count > most) {
        hits.push(
            Hit::new(format!("The API takes {most} {what}, and this group has {count}. Remove some.")).from(origin),
        );
    }
    let keys = group
        .labels
        .iter()
        .map(|label| (&label.key, &label.origin))
        .chain(group.taints.iter().map(|taint| (&taint.value.key, &taint.origin)));
    for (key, origin) in keys.filter(|(key, _)| key.contains('/') && opaque::filled(key).len() > 63) {
        hits.push(
            Hit::new(format!(
                "The API's model allows keys of 63 characters, and `{key}` has {}. Shorten it.",
                key.len()
            ))
            .from(origin.clone())
            .at_most(Warning),
        );
    }
    hits
}

fn data_volume(cx: &Context) -> Vec<Hit> {
    /// Bottlerocket's own OS volumes are 2 or 4 GiB.
    const ROOMY_OS_VOLUME: u64 = 10;
    let applies =
        cx.around.platform == Platform::Bottlerocket && cx.group.has_launch_template && cx.group.module > Module::V17;
    let Some(input) = cx.group.input("block_device_mappings").filter(|_| applies) else { return Vec::new() };
    let mappings: Vec<&Json> = input
        .value
        .as_object()
        .into_iter()
        .flat_map(|map| map.values())
        .chain(input.value.as_array().into_iter().flatten())
        .collect();
    let size = |device: &str| {
        mappings
            .iter()
            .find(|mapping| mapping["device_name"] == device)
            .map(|mapping| &mapping["ebs"]["volume_size"])
            .filter(|size| !size.is_null())
    };
    let data = Platform::Bottlerocket.data_device();
    let enlarged =
        size("/dev/xvda").and_then(Json::as_u64).filter(|gib| *gib > ROOMY_OS_VOLUME && size(data).is_none());
    let hit = |gib| {
        Hit::new(format!(
            "/dev/xvda gets {gib} GiB, but on Bottlerocket it holds only the OS, so pods get none of it. Enlarge {data}."
        ))
    };
    enlarged.map(|gib| hit(gib).from(input.origin.clone())).into_iter().collect()
}
