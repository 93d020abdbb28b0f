use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use crate::support::{Sandbox, findings};
use crate::with_design;

const SCRIPT: &str = "#!/bin/bash\n/etc/eks/bootstrap.sh demo --kubelet-extra-args '--max-pods=21' --b64-cluster-ca Q0E= --apiserver-endpoint https://example\n";

#[test]
fn the_diagnosis_has_the_result_first_and_then_what_lost_to_what() {
    let sandbox =
        with_design("node.instance_types = ['t3.large', 'm4.large']\nkubelet.cluster_dns = ['169.254.20.10']");
    insta::assert_snapshot!(sandbox.run(&["explain", "web.toml"]).stdout);
}

#[test]
fn a_failed_boot_shows_its_cause_and_no_values() {
    let sandbox = with_design("node.labels.'node-role.kubernetes.io/batch' = 'yes'");
    insta::assert_snapshot!(sandbox.run(&["explain", "web.toml"]).stdout);
    let node = &sandbox.explain(&["web.toml"])["nodes"][0];
    assert_eq!(
        node["max_pods"],
        json!({"value": null, "certainty": "unknown", "because": ["the kubelet does not start"]})
    );
}

#[test]
fn user_data_is_taken_plain_packed_or_wrapped_from_a_file_or_standard_input() {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(SCRIPT.as_bytes()).unwrap();
    let gzip = encoder.finish().unwrap();
    let wrapped = BASE64_STANDARD.encode(SCRIPT).as_bytes().chunks(76).collect::<Vec<_>>().join(&b"\r\n"[..]);
    let quoted = format!("\"{}\"\n", BASE64_STANDARD.encode(&gzip));
    for form in [SCRIPT.as_bytes(), SCRIPT.replace('\n', "\r\n").as_bytes(), &gzip, &wrapped, quoted.as_bytes()] {
        let sandbox = Sandbox::new();
        assert_eq!(sandbox.write("data", form).explain(&["data"])["nodes"][0]["max_pods"]["value"], 21);
        assert!(sandbox.feed(&["explain", "-"], form).stdout.contains("Max pods  21"));
    }
}

#[test]
fn what_is_not_given_is_unknown_or_said_to_be_assumed() {
    let sandbox = Sandbox::new();
    let group = sandbox.write("data", SCRIPT).explain(&["data"]);
    assert_eq!(group["nodes"][0]["cluster_dns"]["certainty"], "unknown");
    assert_eq!(group["nodes"][0]["kube_reserved"]["certainty"], "unknown");
    assert!(group["assumed"].as_array().unwrap().contains(&json!("Kubernetes 1.32")));
    let group = sandbox.explain(&[
        "data",
        "--vpc-cidr",
        "10.0.0.0/16",
        "--service-cidr",
        "10.100.0.0/16",
        "--instance-type",
        "m5.large",
    ]);
    assert_eq!(findings(&group), ["error dns-mismatch", "note platform-end-of-life"]);
}

#[test]
fn managed_merges_first_and_makes_the_answers_modelled() {
    let sandbox = Sandbox::new();
    sandbox.write("data", "[settings.kubernetes]\nregistry-qps = 9\n");
    assert_eq!(findings(&sandbox.explain(&["data"])), ["error bootstrap-missing"]);
    let pods = &sandbox.explain(&["data", "--managed", "--instance-type", "m5.4xlarge"])["nodes"][0]["max_pods"];
    assert_eq!((&pods["value"], &pods["certainty"]), (&json!(110), &json!("modelled")));
}

#[test]
fn a_byte_order_mark_is_named_and_text_of_no_platform_is_refused() {
    let sandbox = Sandbox::new();
    let group = sandbox.write("data", format!("\u{feff}{SCRIPT}")).explain(&["data"]);
    assert_eq!(group["nodes"][0]["max_pods"]["value"], 21);
    assert!(group["findings"][0]["message"].as_str().unwrap().contains("byte order mark"));
    let run = sandbox.feed(&["explain", "-"], "#!/bin/sh\ndate\n");
    assert_eq!(run.status, 2);
    assert!(run.stderr.contains("give --ami-type"), "{}", run.stderr);
}

#[test]
fn options_override_a_designs_surroundings() {
    let group = with_design("kubelet.max_pods = 'auto'").explain(&[
        "web.toml",
        "--instance-type",
        "m5.large",
        "--prefix-delegation",
        "--service-cidr",
        "10.100.0.0/16",
    ]);
    assert_eq!(group["nodes"][0]["max_pods"]["value"], 110);
    assert_eq!(group["nodes"][0]["cluster_dns"]["value"], json!(["10.100.0.10"]));
}

#[test]
fn control_characters_from_a_file_never_reach_the_terminal() {
    let sandbox = with_design(
        "name = \"a\\u001b[2J\"\nnode.instance_types = [\"\\u001b]0;x\\u0007\"]\nnode.labels.\"\\u009b1m\" = 'b'",
    );
    for arguments in [
        &["explain", "web.toml"][..],
        &["check", "web.toml"],
        &["check", "--format", "github", "web.toml"],
        &["render", "web.toml"],
    ] {
        let run = sandbox.run(arguments);
        let shown = run.stdout + &run.stderr;
        assert!(shown.contains('␛') && !shown.contains(|c: char| c.is_control() && c != '\n'), "{shown:?}");
    }
}

#[test]
fn without_a_terminal_the_designer_points_to_the_commands() {
    let run = Sandbox::new().run(&[]);
    assert_eq!(run.status, 2);
    assert!(run.stderr.contains("needs a terminal") && run.stderr.contains("nodeplan explain"), "{}", run.stderr);
}

#[test]
fn damage_from_copying_or_saving_is_named() {
    let damaged = [
        ("data", format!("```bash\n{SCRIPT}```\n"), "Markdown fence"),
        ("data", SCRIPT.replace('\n', "\r"), "carriage return"),
        ("data", String::new(), "it is empty"),
        ("data", SCRIPT.replace("'--max", "'–max"), "typographic dash"),
        ("data", "[settings.kubernetes]\nmax-pods =\u{a0}9\n".into(), "no-break space"),
        ("web.toml", "name = “web”".into(), "typographic quote"),
    ];
    for (file, text, cause) in damaged {
        let run = Sandbox::new().write(file, text).run(&["explain", file]);
        assert!(run.stdout.contains(cause) || run.stderr.contains(cause), "{cause}: {run:?}");
    }
}
