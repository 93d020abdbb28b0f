//! Inputs that the module takes and never writes into the user data.

use crate::model::group::{Group, Kind, Module, Part, UserDataInput as Input};
use crate::model::observation::{Fault, Observation};
use crate::model::platform::Platform;
use crate::model::text::{Origin, Text};

pub fn inputs(group: &Group) -> Vec<Observation> {
    let inputs = &group.user_data;
    let text = |text: &Text| (!text.trim().is_empty()).then(|| text.origin());
    let parts = |parts: &[Part]| parts.first().map(|part| part.content.origin());
    let given = [
        (Input::PreBootstrap, text(&inputs.pre_bootstrap)),
        (Input::PostBootstrap, text(&inputs.post_bootstrap)),
        (Input::ExtraArgs, text(&inputs.extra_args)),
        (Input::AdditionalDns, inputs.additional_dns.first().map(Text::origin)),
        (Input::PreNodeadm, parts(&inputs.pre_nodeadm)),
        (Input::PostNodeadm, parts(&inputs.post_nodeadm)),
        (Input::Template, inputs.template.as_ref().map(|template| Origin::File(template.path.as_str().into(), 1))),
        (Input::V17KubeletArgs, text(&inputs.kubelet_args)),
        (Input::V17Environment, inputs.bootstrap_env.first().map(|(_, value)| value.origin())),
    ];
    let observe = |(input, origin): (Input, Option<Origin>)| {
        let origin = origin?;
        let name = if let Origin::Field(field, _) = &origin {
            field.whole_list().to_string()
        } else {
            input.name(group.module).into()
        };
        Some(
            Fault::InputUnread(input)
                .seen(format!("`{name}` reaches nothing: {}.", why_unread(input, group)?))
                .from(origin),
        )
    };
    given.into_iter().filter_map(observe).collect()
}

fn why_unread(input: Input, group: &Group) -> Option<String> {
    use Platform::*;
    let inputs = &group.user_data;
    match (group.has_launch_template, group.module) {
        (false, Module::V17) => return Some("it needs `create_launch_template = true`".into()),
        (false, _) => {
            return Some("with the custom launch template turned off, the group gets no user data. Turn it on".into());
        }
        (true, Module::V17) => return None,
        _ => {}
    }
    let template = inputs.template.as_ref();
    let is_template_used = group.format != Some(Al2023) || inputs.enable_bootstrap || inputs.pre_nodeadm.is_empty();
    let (platforms, needs_bootstrap): (&[Platform], bool) = match input {
        Input::Template => {
            return (!is_template_used).then(|| "beside cloud-init parts, it needs enable_bootstrap_user_data".into());
        }
        Input::AdditionalDns if group.kind == Kind::Managed => {
            return Some("the module passes it on for self-managed groups only".into());
        }
        Input::PreNodeadm => (&[Al2023], false),
        Input::PostNodeadm => (&[Al2023], true),
        _ if template.is_some() && is_template_used => {
            let template = template?;
            let variable = if input == Input::AdditionalDns { "cluster_dns_ips" } else { input.name(group.module) };
            return (!template.source.contains(variable))
                .then(|| format!("the template {} never uses `{variable}`", template.path));
        }
        Input::PreBootstrap => (&[Al2, Windows], group.module < Module::V20 && group.format == Some(Windows)),
        Input::PostBootstrap => (&[Al2, Windows], true),
        Input::ExtraArgs => (&[Al2, Windows, Bottlerocket], group.format != Some(Bottlerocket)),
        Input::AdditionalDns => (&[Bottlerocket], true),
        Input::V17KubeletArgs | Input::V17Environment => (&[], false),
    };
    match group.format {
        Some(platform) if platforms.contains(&platform) => (needs_bootstrap && !inputs.enable_bootstrap)
            .then(|| "the module reads it only when it writes the bootstrap itself, which takes an AMI id and enable_bootstrap_user_data".into()),
        Some(Al2023) => Some("the module does not read it on AL2023. Use a cloudinit_pre_nodeadm part".into()),
        Some(platform) => Some(format!("the module does not read it on {platform}")),
        None => Some("with a CUSTOM AMI type, only a template makes user data".into()),
    }
}
