//! Reading design files: mistakes, inheritance, presets and templates.

use serde_json::json;

use crate::support::{Sandbox, findings};
use crate::with_design;

fn refusal(sandbox: &Sandbox, file: &str) -> String {
    let run = sandbox.run(&["explain", file]);
    assert_eq!((run.status, run.stdout.as_str()), (2, ""), "{}", run.stderr);
    run.stderr
}

#[test]
fn a_malformed_design_gets_its_line_and_cause() {
    let designs = [
        "format = 1\n[node]\ninstance_type = ['m5.large']",
        "[node]\nkind = 'Managed'",
        "[node]\nami_type = 'al2023_x86_64_standard'",
        "[cluster]\n\nversion = 1.30",
        "[cluster]\nversion = 'latest'",
        "[node]\ninstance_types = 'm5.large'",
        "[node.labels]\nspot = true",
        "[kubelet]\nmax_pods = '110'",
        "name = 'web\n",
        "[node]\nmin_size = 1\n[node]\n",
        "format = 2\n[future]\nkey = 1",
        "extends = 'genral'",
        "extends = '../nowhere.toml'",
        "unset = ['labels.team']",
    ];
    let messages = designs.map(|design| refusal(Sandbox::new().write("web.toml", design), "web.toml"));
    insta::assert_snapshot!(messages.concat());
}

#[test]
fn a_file_as_windows_saves_it_gives_the_clean_result() {
    let sandbox = with_design(
        "node.kind = 'self-managed'\nnode.ami_type = 'AL2_x86_64'\nuser_data.pre_bootstrap_user_data = '''\nexport A=1\necho $A\n'''",
    );
    let (clean, expected) = (sandbox.read("web.toml"), sandbox.run(&["render", "web.toml"]).stdout);
    let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [format!("\u{feff}{}", clean.replace('\n', "\r\n")).into_bytes(), utf16] {
        assert_eq!(sandbox.write("web.toml", saved).run(&["render", "web.toml"]).stdout, expected);
    }
    assert!(
        refusal(sandbox.write("web.toml", b"name = 'web'\n# Z\xfcrich"), "web.toml")
            .contains("web.toml:2: this is not UTF-8")
    );
}

#[test]
fn tables_merge_lists_replace_and_unset_drops() {
    let sandbox = Sandbox::new();
    sandbox.write(".nodeplan/base.toml", "[node]\nkind = 'self-managed'\ntaints = ['a:NoExecute']\n[node.labels]\nteam = 'x'\n'example.com/tier' = '1'\nkept = 'yes'");
    sandbox.write("groups/web.toml", "extends = 'base'\nunset = ['node.labels.example.com/tier']\n[node]\ntaints = ['b:NoSchedule']\nlabels.team = 'y'");
    let node = &sandbox.explain(&["groups/web.toml"])["nodes"][0];
    assert_eq!(node["labels"]["value"], json!({"kept": "yes", "team": "y"}));
    assert_eq!(node["taints"]["value"], json!(["b:NoSchedule"]));
}

#[test]
fn a_finding_about_an_inherited_value_points_into_the_parent() {
    let sandbox = Sandbox::new();
    sandbox
        .write("base.toml", "\n\n[node]\ninstance_types = [\n  'm5.large',\n  'm5.larg',\n]")
        .write("web.toml", "extends = './base.toml'");
    let finding = &sandbox.explain(&["web.toml"])["findings"][0];
    assert!(finding["file"].as_str().unwrap().ends_with("base.toml"));
    assert_eq!((&finding["line"], &finding["field"]), (&json!(6), &json!("node.instance_types[1]")));
}

#[test]
fn cycles_and_long_chains_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", "extends = 'b'").write("b.toml", "extends = 'a.toml'");
    assert!(refusal(&sandbox, "a.toml").contains("cycle: a.toml → b.toml → a.toml"));
    for link in 0..40 {
        sandbox.write(&format!("link{link}.toml"), format!("extends = 'link{}'", link + 1));
    }
    assert!(refusal(&sandbox, "link0.toml").contains("longer than the limit of 16"));
}

#[test]
fn nearer_presets_shadow_farther_ones_and_a_broken_one_hides_no_other() {
    let sandbox = Sandbox::new();
    sandbox.write(".nodeplan/general.toml", "description = 'Ours'\nextends = 'general'\nnode.labels.team = 'a'");
    sandbox.write("team/broken.toml", "[nod]").write("config/presets/mine.toml", "description = 'Mine'");
    let output = sandbox.command(&["presets"]).env("NODEPLAN_PRESETS", "team").output().unwrap();
    let listed = String::from_utf8(output.stdout).unwrap();
    let row = |name: &str| {
        listed.lines().find(|line| line.starts_with(name)).unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
    };
    assert_eq!(row("general"), "general project Ours (shadows bundled:general)");
    assert_eq!(row("broken"), "broken team broken: team/broken.toml:1: unknown key `nod`. Did you mean `node`?");
    assert_eq!(row("mine"), "mine user Mine");
    let labels = &sandbox.explain(&["general"])["nodes"][0]["labels"]["value"];
    assert_eq!((&labels["team"], &labels["role"]), (&json!("a"), &json!("general")));
}

#[test]
fn every_bundled_preset_passes_a_strict_check() {
    let sandbox = Sandbox::new();
    let listed = sandbox.run(&["presets"]).stdout;
    let names: Vec<&str> = listed.lines().filter_map(|line| line.split(' ').next()).collect();
    assert_eq!(names.len(), std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/presets")).unwrap().count());
    let run = sandbox.run(&[&["check", "--strict"], names.as_slice()].concat());
    assert_eq!(run.status, 0, "{}", run.stdout);
    for name in names {
        assert_eq!(sandbox.explain(&[name])["nodes"][0]["kubelet_starts"]["value"], true, "{name}");
    }
}

#[test]
fn a_template_outside_the_designs_folder_needs_trust() {
    let sandbox = Sandbox::new();
    sandbox
        .write("secret.txt", "#!/bin/sh\n")
        .write("theirs/web.toml", "node.ami_type = 'AL2_x86_64'\nuser_data.user_data_template_path = '../secret.txt'");
    assert!(refusal(&sandbox, "theirs/web.toml").contains("theirs/web.toml:2: the template"));
    assert_eq!(sandbox.run(&["render", "--trust-templates", "theirs/web.toml"]).stdout, "#!/bin/sh\n");
    assert_eq!(sandbox.write(".git/HEAD", "").run(&["render", "theirs/web.toml"]).stdout, "#!/bin/sh\n");
}

#[cfg(unix)]
#[test]
fn a_fifo_a_device_or_a_link_out_is_no_template() {
    let sandbox = with_design("user_data.user_data_template_path = 'own.tpl'");
    let template = sandbox.path().join("own.tpl");
    assert!(std::process::Command::new("mkfifo").arg(&template).status().unwrap().success());
    assert!(refusal(&sandbox, "web.toml").contains("not a regular file"));
    std::fs::remove_file(&template).unwrap();
    std::os::unix::fs::symlink("/dev/zero", &template).unwrap();
    assert!(refusal(&sandbox, "web.toml").contains("outside this design's folder"));
    assert!(sandbox.run(&["render", "--trust-templates", "web.toml"]).stderr.contains("not a regular file"));
}

#[test]
fn huge_and_deeply_nested_designs_are_refused() {
    let sandbox = Sandbox::new();
    assert!(refusal(sandbox.write("web.toml", "#".repeat(5 << 20)), "web.toml").contains("limit of 4 MiB"));
    let nested = format!("[kubelet.config]\na = {}{}", "[".repeat(50_000), "]".repeat(50_000));
    assert!(refusal(sandbox.write("web.toml", nested), "web.toml").contains("web.toml:2"));
}

#[test]
fn every_key_of_format_1_still_opens_whole() {
    let sandbox = Sandbox::new();
    sandbox
        .write("web.toml", include_str!("../fixtures/format-1.toml"))
        .write("own.tpl", "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\n");
    let group = sandbox.explain(&["web.toml"]);
    assert!(findings(&group).contains(&"warning input-ignored".into()));
    insta::assert_snapshot!(sandbox.run(&["render", "web.toml"]).stdout.replace('\r', ""));
}
