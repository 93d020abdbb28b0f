//! Exports say what the design says.

use serde_json::{Value as Json, json};

use crate::support::Sandbox;
use crate::{awkward, designs, nodes, sandbox_with, toml_string};

#[test]
fn every_export_explains_and_renders_as_its_design_does() {
    for design in designs() {
        let sandbox = Sandbox::new();
        assert_eq!(sandbox.run(&["export", &design, "--to", "terraform", "--out", "out"]).status, 0);
        assert_eq!(nodes(&sandbox.explain(&["out"])), nodes(&sandbox.explain(&[&design])), "{design}");
        assert!(sandbox.run(&["diff", &design, "out"]).stdout.starts_with("The nodes are the same."), "{design}");
    }
}

/// A design with awkward text wherever a user can put it.
pub fn awkward_design(random: &mut fastrand::Rng) -> (String, Vec<String>) {
    let texts: Vec<String> = (0..8).map(|_| awkward(random)).collect();
    let mut word = || toml_string(&format!("a{}a", awkward(random)));
    let (name, key, label, taint) = (word(), word(), word(), word());
    let [argument, variable] =
        [(); 2].map(|()| toml_string(&format!("--a={}a", awkward(random).replace(['\n', '\t', '\u{1b}'], ""))));
    let parts: String = texts
        .iter()
        .map(|text| format!("[[user_data.cloudinit_pre_nodeadm]]\ncontent = {}\n", toml_string(text)))
        .collect();
    let design = format!(
        "name = {name}\n[cluster]\nname = \"demo\"\n[node]\ntaints = [{taint}]\nlabels = {{ {key} = {label} }}\n\
         [kubelet]\nargs = [{argument}]\n[user_data.env]\nA = {variable}\n{parts}"
    );
    (design, texts)
}

#[test]
fn any_text_comes_back_from_the_export_unchanged() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..60 {
        let sandbox = sandbox_with("web.toml", &awkward_design(&mut random).0);
        let export = sandbox.run(&["export", "web.toml"]).stdout;
        sandbox.write("main.tf", &export);
        // The requests hold the name, the labels, the taints and the user data.
        let [from_design, from_export] =
            ["web.toml", "main.tf"].map(|input| sandbox.run(&["export", input, "--to", "aws-cli"]));
        assert_eq!(
            (from_export.status, from_export.stdout),
            (0, from_design.stdout),
            "{export}\n{}",
            from_export.stderr
        );
    }
}

#[test]
fn a_template_is_named_and_written_but_never_over_other_content() {
    let design = "[node]\nkind = \"self-managed\"\nami_type = \"BOTTLEROCKET_x86_64\"\n[kubelet]\ncluster_dns = [\"169.254.20.10\"]\n";
    let sandbox = sandbox_with("web.toml", design);
    let run = sandbox.run(&["export", "web.toml"]);
    assert!(
        run.stdout.contains("\"${path.module}/bottlerocket-own-dns.tpl\"") && run.stderr.contains("--out DIR"),
        "{run:?}"
    );
    sandbox.write("out/main.tf", "mine");
    assert_eq!(sandbox.run(&["export", "web.toml", "--out", "out"]).status, 2);
    assert_eq!(
        (sandbox.read("out/main.tf"), sandbox.path().join("out/bottlerocket-own-dns.tpl").exists()),
        ("mine".into(), false)
    );
}

#[test]
fn a_self_managed_group_keeps_its_types_and_its_market() {
    let design =
        "[node]\nkind = \"self-managed\"\ncapacity_type = \"SPOT\"\ninstance_types = [\"m5.large\", \"t3.large\"]\n";
    let sandbox = sandbox_with("web.toml", design);
    sandbox.run(&["export", "web.toml", "--out", "out"]);
    assert!(sandbox.read("out/main.tf").contains("on_demand_percentage_above_base_capacity = 0"));
    assert_eq!(nodes(&sandbox.explain(&["out"])), nodes(&sandbox.explain(&["web.toml"])));
}

#[test]
fn the_requests_hold_the_user_data_and_name_what_they_lack() {
    let design = "[node]\nami_id = \"ami-1\"\ndisk_size = 50\ntaints = [\"a=b:NoSchedule\"]\n[node.module_inputs]\niam_role_name = \"x\"\n";
    let sandbox = sandbox_with("web.toml", design);
    let run = sandbox.run(&["export", "web.toml", "--to", "aws-cli"]);
    let requests: Json = serde_json::from_str(&run.stdout).unwrap();
    let (data, group) = (&requests["create-launch-template"]["LaunchTemplateData"], &requests["create-nodegroup"]);
    assert_eq!(data["UserData"], sandbox.run(&["render", "web.toml", "--base64"]).stdout.trim());
    assert_eq!(data["BlockDeviceMappings"], json!([{"DeviceName": "/dev/xvda", "Ebs": {"VolumeSize": 50}}]));
    assert_eq!((&group["amiType"], &group["taints"][0]["effect"]), (&Json::Null, &json!("NO_SCHEDULE")));
    for remark in ["‹subnet-id›", "‹node-role-arn›", "in no request: iam_role_name", "user data holds a placeholder"]
    {
        assert!(run.stderr.contains(remark), "{remark}: {}", run.stderr);
    }
}
