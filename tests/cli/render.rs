use base64::prelude::{BASE64_STANDARD, Engine};

use crate::support::Sandbox;
use crate::with_design;

const AMI_TYPES: [&str; 4] =
    ["AL2_x86_64", "AL2023_x86_64_STANDARD", "BOTTLEROCKET_x86_64", "WINDOWS_CORE_2022_x86_64"];
const WISHES: &str = "node.taints = ['dedicated=web:NO_SCHEDULE']\nnode.labels.role = 'web'\nkubelet.max_pods = 12\n\
    kubelet.cluster_dns = ['169.254.20.10']\nkubelet.config.podPidsLimit = 4096\nuser_data.env.HTTPS_PROXY = 'http://proxy.example:3128'";

#[test]
fn each_platform_as_the_instance_receives_it() {
    for ami_type in AMI_TYPES {
        let merged = |kind| {
            let run = with_design(&format!("node.kind = '{kind}'\nnode.ami_type = '{ami_type}'\n{WISHES}"))
                .run(&["render", "--merged", "web.toml"]);
            format!("===== {kind}\n{}", run.stdout.replace('\r', ""))
        };
        insta::assert_snapshot!(ami_type, merged("managed") + &merged("self-managed"));
    }
}

#[test]
fn a_managed_group_that_asks_for_nothing_prints_nothing_and_says_why() {
    for ami_type in AMI_TYPES {
        let run = with_design(&format!("node.ami_type = '{ami_type}'")).run(&["render", "web.toml"]);
        assert_eq!((run.status, run.stdout.as_str()), (0, ""));
        assert!(run.stderr.contains("no user data of its own"), "{}", run.stderr);
    }
}

#[test]
fn mime_has_the_providers_line_endings_and_base64_is_of_the_same_bytes() {
    let sandbox = with_design("node.kind = 'self-managed'");
    let plain = sandbox.run(&["render", "web.toml"]).stdout;
    assert!(plain.starts_with(
        "Content-Type: multipart/mixed; boundary=\"MIMEBOUNDARY\"\nMIME-Version: 1.0\r\n\r\n--MIMEBOUNDARY\r\n"
    ));
    assert_eq!(
        BASE64_STANDARD.decode(sandbox.run(&["render", "--base64", "web.toml"]).stdout).unwrap(),
        plain.as_bytes()
    );
}

#[test]
fn parts_are_ordered_by_their_index_as_a_string() {
    let parts: Vec<String> = (0..11).map(|index| format!("{{ content = \"#!/bin/sh\\necho {index}\" }}")).collect();
    let text = with_design(&format!("user_data.cloudinit_pre_nodeadm = [{}]", parts.join(", ")))
        .run(&["render", "web.toml"])
        .stdout;
    let order: Vec<&str> = text.lines().filter_map(|line| line.strip_prefix("echo ")).collect();
    assert_eq!(order[..4], ["0", "1", "10", "2"]);
}

#[test]
fn placeholders_are_marked_and_announced() {
    let run = Sandbox::new().run(&["render", "custom-ami"]);
    assert!(run.stdout.contains("apiServerEndpoint: ‹endpoint›"));
    assert!(run.stderr.contains("not ready for a launch template"), "{}", run.stderr);
}

#[test]
fn a_template_replaces_the_modules_and_its_errors_have_a_line() {
    let sandbox = with_design(
        "node.ami_type = 'AL2_x86_64'\nnode.kind = 'self-managed'\nuser_data.user_data_template_path = 'own.tpl'",
    );
    sandbox.write(
        "own.tpl",
        "%{ if enable_bootstrap_user_data ~}\n#!/bin/sh\n%{ endif ~}\necho ${cluster_name} $${HOME}\n",
    );
    assert_eq!(sandbox.run(&["render", "web.toml"]).stdout, "#!/bin/sh\necho demo ${HOME}\n");
    let run = sandbox.write("own.tpl", "#!/bin/sh\necho ${cluster_nme}\n").run(&["render", "web.toml"]);
    assert_eq!(run.status, 2);
    assert!(run.stderr.contains("own.tpl:2") && run.stderr.contains("Did you mean `cluster_name`?"), "{}", run.stderr);
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = Sandbox::new().command(&["rules", "--markdown"]).stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), output.stderr.as_slice()), (Some(0), &b""[..]));
}
