use serde_json::{Value as Json, json};

use crate::support::Sandbox;

const WARNING: &str = "[node]\ninstance_types = ['t3.large', 'm4.large']\n";
const ERROR: &str = "[node]\ninstance_types = ['m7g.large']\n";

fn repository() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write("groups/arm.toml", ERROR)
        .write(".nodeplan/mixed.toml", WARNING)
        .write("groups/a broken.toml", "format = 1\nnme = 'x'");
    sandbox.write("user-data.sh", "#!/bin/bash\n/etc/eks/bootstrap.sh demo --use-max-pods=false\n");
    sandbox
        .write("Cargo.toml", "[package]\nname = 'other'")
        .write("deploy.sh", "#!/bin/sh\n/etc/eks/bootstrap.sh \n")
        .write("ec2-user-data.sh", "#!/bin/sh\ndate");
    sandbox.write(".gitignore", "build/\n").write("build/copy.toml", ERROR).write(".terraform/modules/x.toml", ERROR);
    sandbox
}

#[test]
fn a_folder_is_walked_in_order_past_what_is_ignored_not_ours_or_unreadable() {
    let run = repository().run(&["check", "."]);
    assert_eq!(run.status, 2);
    insta::assert_snapshot!(run.stdout + &run.stderr);
}

#[test]
fn exit_status_follows_severity_strictness_and_what_is_allowed() {
    let sandbox = Sandbox::new();
    sandbox
        .write("warning.toml", WARNING)
        .write("error.toml", ERROR)
        .write("allowed.toml", format!("allow = ['max-pods-lowest-type']\n{WARNING}"));
    let calls: [(&[&str], i32); 8] = [
        (&["warning.toml"], 0),
        (&["--strict", "warning.toml"], 1),
        (&["warning.toml", "error.toml"], 1),
        (&["--strict", "allowed.toml"], 0),
        (&["--allow", "architecture-mismatch", "error.toml"], 0),
        (&["--allow", "no-such-rule", "error.toml"], 2),
        (&["missing.toml", "warning.toml"], 2),
        (&["--format", "sarif", "error.toml"], 1),
    ];
    for (arguments, status) in calls {
        assert_eq!(sandbox.run(&[&["check"], arguments].concat()).status, status, "{arguments:?}");
    }
}

#[test]
fn json_lists_groups_and_unusable_files() {
    let report: Json = serde_json::from_str(&repository().run(&["check", "--format", "json"]).stdout).unwrap();
    let files: Vec<&Json> = report["groups"].as_array().unwrap().iter().map(|group| &group["file"]).collect();
    assert_eq!(files, [".nodeplan/mixed.toml", "groups/arm.toml", "user-data.sh"]);
    assert_eq!(
        report["errors"],
        json!([{"file": "groups/a broken.toml", "line": 2, "message": "unknown key `nme`. Did you mean `name`?"}])
    );
}

#[test]
fn github_gets_an_annotation_for_each_finding() {
    insta::assert_snapshot!(repository().run(&["check", "--format", "github"]).stdout);
}

#[test]
fn a_secret_is_not_quoted_into_the_log() {
    let sandbox = Sandbox::new();
    let run = sandbox
        .write("web.toml", "[user_data.env]\nHTTPS_PROXY = 'http://user:hunter22@proxy.example'")
        .run(&["check", "web.toml"]);
    assert!(run.stdout.contains("secret-in-user-data") && !run.stdout.contains("hunter22"), "{}", run.stdout);
}

fn validate(schema: &str, document: &str, sandbox: &Sandbox) -> bool {
    let program =
        "import json, sys, jsonschema; jsonschema.validate(json.load(open(sys.argv[2])), json.load(open(sys.argv[1])))";
    let mut python = std::process::Command::new("python3");
    python.args(["-c", program, schema, document]).current_dir(sandbox.path()).output().unwrap().status.success()
}

#[test]
#[ignore = "needs Python's jsonschema, and SARIF_SCHEMA set to the schema's path"]
fn sarif_validates_against_its_schema() {
    let (sandbox, schema) = (repository(), std::env::var("SARIF_SCHEMA").unwrap());
    let sarif = sandbox.run(&["check", "--format", "sarif"]).stdout;
    assert!(sarif.contains("groups/a%20broken.toml"));
    assert!(validate(&schema, "out.json", sandbox.write("out.json", &sarif)));
    assert!(!validate(&schema, "out.json", sandbox.write("out.json", sarif.replace("\"warning\"", "\"grave\""))));
}

#[test]
#[ignore = "needs Python's jsonschema"]
fn the_design_schema_takes_every_key_and_refuses_a_slip() {
    let sandbox = Sandbox::new();
    let design = toml::from_str::<Json>(include_str!("../fixtures/format-1.toml")).unwrap().to_string();
    sandbox.write("schema.json", sandbox.run(&["schema"]).stdout);
    assert!(validate("schema.json", "design.json", sandbox.write("design.json", &design)));
    assert!(!validate("schema.json", "design.json", sandbox.write("design.json", design.replace("ssh_key", "key"))));
}
