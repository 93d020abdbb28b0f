//! Rendering: the launch template's user data, byte for byte as the Terraform module writes it.

mod al2;
mod al2023;
mod bottlerocket;
mod multipart;
mod unread;
mod windows;

use crate::model::error::{Error, Result};
use crate::model::group::{Group, Kind, Module, Template, TemplateKind};
use crate::model::observation::{Fault, Observation};
use crate::model::platform::Platform;
use crate::model::text::{Origin, Text, Writer};
use crate::model::words;
use crate::syntax::hcl::{Data, Evaluator, Source, Value};

pub struct Rendered {
    pub text: Text,
    pub observations: Vec<Observation>,
}

pub fn render(group: &Group) -> Result<Rendered> {
    let custom = group.user_data.template.as_ref().map(|template| custom(template, group)).transpose()?;
    let text = match group.format {
        _ if !group.has_launch_template => Text::default(),
        _ if group.module == Module::V17 => al2::render_v17(group),
        Some(Platform::Al2023) => al2023::render(group, custom),
        Some(Platform::Al2) => custom.unwrap_or_else(|| al2::render(group)),
        Some(Platform::Bottlerocket) => custom.unwrap_or_else(|| bottlerocket::render(group)),
        Some(Platform::Windows) => custom.unwrap_or_else(|| windows::render(group)),
        None => custom.unwrap_or_default(),
    };
    Ok(Rendered { text, observations: unread::inputs(group).into_iter().chain(seams(group)).collect() })
}

fn custom(template: &Template, group: &Group) -> Result<Text> {
    let (cluster, inputs) = (&group.cluster, &group.user_data);
    let family = Text::new(cluster.ip_family(), Origin::Module);
    let exported_cidr = inputs.exported_cidr.clone().unwrap_or_default();
    let mut texts = vec![
        ("cluster_name", cluster.name.clone()),
        ("cluster_endpoint", cluster.endpoint.clone()),
        ("cluster_auth_base64", cluster.certificate_authority.clone()),
        ("bootstrap_extra_args", inputs.extra_args.clone()),
        ("pre_bootstrap_user_data", inputs.pre_bootstrap.clone()),
        ("post_bootstrap_user_data", inputs.post_bootstrap.clone()),
    ];
    if group.module == Module::V20 {
        // Its earlier releases have this in place of `cluster_dns_ips`.
        texts.push(("cluster_dns_ip", Text::new(cluster.dns_address(), cluster.service_cidr.origin())));
    }
    if group.module < Module::V20 {
        texts.push(("cluster_service_ipv4_cidr", exported_cidr));
    }
    texts.extend([
        ("cluster_service_cidr", cluster.service_cidr.clone()),
        ("cluster_ip_family", family),
        ("cluster_dns_ips", dns_list(group)),
    ]);
    let mut bindings: Vec<_> = texts.into_iter().map(|(name, text)| (name.to_string(), Value::of_text(text))).collect();
    bindings
        .push(("enable_bootstrap_user_data".into(), Value::new(Data::Bool(inputs.enable_bootstrap), &Origin::Module)));
    let no_files = |_: &str| Err(Error::new("a template may not read other files"));
    let text =
        Evaluator::new(&no_files).template_file(&Source::new(&template.path, template.source.clone()), bindings)?;
    if template.kind == TemplateKind::Users {
        return Ok(text);
    }
    let mut ours = Text::default();
    for (piece, origin) in text.pieces_in(0..text.len()) {
        ours.push(piece, if matches!(origin, Origin::File(..)) { &Origin::Module } else { origin });
    }
    Ok(ours)
}

/// The module's `cluster_dns_ips`: a TOML list, as text.
fn dns_list(group: &Group) -> Text {
    let first = Text::new(group.cluster.dns_address(), group.cluster.service_cidr.origin());
    let additional = group.user_data.additional_dns.iter().filter(|_| group.kind == Kind::SelfManaged);
    let addresses = Text::join([&first].into_iter().chain(additional), "\", \"");
    Writer::new(Origin::Module).put("[\"").text(&addresses).put("\"]").finish()
}

/// The module pastes inputs in as text, so their ends can break the lines around them.
fn seams(group: &Group) -> Vec<Observation> {
    let inputs = &group.user_data;
    let has_call = matches!(group.format, Some(Platform::Al2 | Platform::Windows)) && inputs.enable_bootstrap;
    if !has_call || inputs.template.is_some() || !group.has_launch_template || group.module == Module::V17 {
        return Vec::new();
    }
    let mut observations = Vec::new();
    let (script, options) = (&inputs.pre_bootstrap, &inputs.extra_args);
    let last_line = script.rsplit('\n').next().unwrap_or_default();
    if !last_line.trim().is_empty()
        && !last_line.trim_end().ends_with(';')
        && !crate::model::opaque::is_whole(last_line)
    {
        let message = format!(
            "pre_bootstrap_user_data has no final newline, so `{}` runs into the module's next line. End it with a newline, as a heredoc does.",
            words::excerpt(last_line)
        );
        observations.push(Fault::CallSplit.seen(message).from(script.origin_in(script.len() - 1..script.len(), "")));
    }
    let continuation = if group.format == Some(Platform::Al2) { "\\" } else { "`" };
    let lines = options.trim_end_matches([' ', '\t']).strip_suffix('\n');
    let is_harmless = group.format == Some(Platform::Windows) && options.trim().is_empty();
    if let Some(lines) = lines.filter(|lines| !lines.ends_with(continuation) && !is_harmless) {
        let message =
            "bootstrap_extra_args ends with a newline, which cuts the bootstrap call in two. Remove the newline.";
        let ending = &options[lines.trim_end().len()..];
        let last = lines.trim_end().rsplit('\n').next().unwrap_or_default();
        let origin = options.origin_in(lines.trim_end().len().saturating_sub(1)..lines.len(), "");
        observations
            .push(Fault::CallSplit.seen(message).from(origin).replacing(&format!("{last}{ending}"), Some(last)));
    }
    observations
}
