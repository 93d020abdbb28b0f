//! Runs a file of cases. Each is a line `== name => expectation; expectation`, then its user data.
//!
//! An expectation is `field value`, where `?` is unknown, or `finds RULE`, `lacks RULE`, `stops` or `unknown`.
//! A field that a case does not name has to keep its value in [`PLAIN`].

use serde_json::Value as Json;

use crate::support::{Sandbox, findings};

const PLAIN: [(&str, &str); 5] =
    [("kubelet_starts", "true"), ("cluster_dns", "172.20.0.10"), ("max_pods", "29"), ("labels", ""), ("taints", "")];
const SURROUNDINGS: &str =
    "--instance-type m5.large --kubernetes-version 1.32 --service-cidr 172.20.0.0/16 --vpc-cidr 10.0.0.0/16";

/// Expanded in this order, so an entry may use later ones.
const SHORTHAND: [(&str, &str); 12] = [
    ("@EKS", "@SCRIPT\n@FLAGS '--max-pods=29' --dns-cluster-ip 172.20.0.10 --use-max-pods false\n@END"),
    ("@FLAGS", "@BOOT --kubelet-extra-args"),
    ("@BOOT", "/etc/eks/bootstrap.sh demo --b64-cluster-ca YQ== --apiserver-endpoint https://api.example"),
    ("@SCRIPT", "--B\nContent-Type: text/x-shellscript\n\n#!/bin/bash"),
    ("@MIME", "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=\"B\"\n"),
    ("@END", "--B--"),
    ("@NODE", "--B\nContent-Type: application/node.eks.aws\n"),
    ("@CLUSTER", "@SPEC\n  cluster: {name: a, apiServerEndpoint: b, certificateAuthority: YQ==, cidr: 172.20.0.0/16}"),
    ("@SPEC", "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec:"),
    (
        "@KUBERNETES",
        "[settings.kubernetes]\ncluster-name = \"a\"\napi-server = \"https://a.example\"\ncluster-certificate = \"YQ==\"",
    ),
    ("@START", "& \"$env:ProgramFiles\\Amazon\\EKS\\Start-EKSBootstrap.ps1\" -EKSClusterName demo"),
    ("@CR", "\r"),
];

pub fn spelt_out(short: &str) -> String {
    SHORTHAND.iter().fold(short.into(), |text: String, (name, long)| text.replace(name, long))
}

pub fn shown(value: &Json) -> String {
    let mut items: Vec<String> = match value {
        Json::Null => return "?".into(),
        Json::String(text) => return text.clone(),
        Json::Array(items) => items.iter().map(shown).collect(),
        Json::Object(map) => map.iter().map(|(key, value)| format!("{key}={}", shown(value))).collect(),
        other => return other.to_string(),
    };
    items.sort();
    items.join(",")
}

pub fn explain(ami_type: &str, user_data: &str) -> Json {
    let arguments: Vec<&str> =
        ["user-data", "--ami-type", ami_type].into_iter().chain(SURROUNDINGS.split(' ')).collect();
    Sandbox::new().write("user-data", user_data).explain(&arguments)
}

fn misses(group: &Json, expectations: &str) -> Vec<String> {
    let (mut wanted, mut misses) = (PLAIN.to_vec(), Vec::new());
    let found = findings(group);
    for expectation in expectations.split(';').map(str::trim).filter(|it| *it != "plain") {
        match expectation.split_once(' ').unwrap_or((expectation, "")) {
            ("stops", _) => wanted = vec![("kubelet_starts", "false")],
            ("unknown", _) => wanted.iter_mut().for_each(|(_, value)| *value = "?"),
            (verb @ ("finds" | "lacks"), rule) => {
                let is_found = found.iter().any(|finding| finding.ends_with(rule));
                misses.extend((is_found != (verb == "finds")).then(|| format!("{expectation}, but got {found:?}")));
            }
            (field, value) => {
                wanted.retain(|(name, _)| *name != field);
                wanted.push((field, value));
            }
        }
    }
    let differs = |(field, value): (&str, &str)| {
        let answer = &group["nodes"][0][field];
        let (given, why) = (shown(&answer["value"]), answer["because"].as_array().unwrap().last());
        (given != value).then(|| format!("{field} is {given}, not {value}: {}", why.map(shown).unwrap_or_default()))
    };
    misses.extend(wanted.into_iter().find_map(differs));
    misses
}

pub fn check(ami_type: &str, cases: &str) {
    let mut failures = Vec::new();
    for case in cases.strip_prefix("== ").unwrap().split("\n== ") {
        let (heading, user_data) = case.split_once('\n').unwrap();
        let (name, expectations) = heading.split_once(" => ").unwrap();
        let group = explain(ami_type, &(spelt_out(user_data) + "\n"));
        failures.extend(misses(&group, expectations).into_iter().map(|miss| format!("{name}: {miss}")));
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}
