use serde_json::json;

use crate::support::{Sandbox, findings};

#[test]
fn max_pods_shows_managed_and_self_managed_side_by_side() {
    let sandbox = Sandbox::new();
    let table = |options: &[&str]| {
        sandbox.run(&[&["max-pods", "t3.medium", "m4.large", "m5.4xlarge", "m5.8xlarge"], options].concat()).stdout
    };
    insta::assert_snapshot!(
        [table(&[]), table(&["--custom-networking"]), table(&["--prefix-delegation"]), table(&["--max-eni", "1"])]
            .join("\n")
    );
    let run = sandbox.run(&["max-pods", "M5.Large"]);
    assert_eq!(run.status, 2);
    assert!(run.stderr.contains("Did you mean `m5.large`?"), "{}", run.stderr);
}

fn described(name: &str) -> String {
    let cards = json!([{"NetworkCardIndex": 0, "MaximumNetworkInterfaces": 4}, {"NetworkCardIndex": 1, "MaximumNetworkInterfaces": 60}]);
    let instance = json!({
        "InstanceType": name, "Hypervisor": "nitro", "BareMetal": false,
        "ProcessorInfo": {"SupportedArchitectures": ["arm64"]}, "VCpuInfo": {"DefaultVCpus": 4}, "MemoryInfo": {"SizeInMiB": 16384},
        "GpuInfo": {"Gpus": [{"Manufacturer": "NVIDIA", "Count": 2}]},
        "NetworkInfo": {"MaximumNetworkInterfaces": 64, "DefaultNetworkCardIndex": 0, "NetworkCards": cards, "Ipv4AddressesPerInterface": 15},
    });
    json!({"InstanceTypes": [instance]}).to_string()
}

#[test]
fn a_user_adds_a_new_type_with_no_rebuild() {
    let sandbox = Sandbox::new();
    sandbox.write("web.toml", "[node]\nami_type = 'AL2023_ARM_64_NVIDIA'\ninstance_types = ['zz99.huge']");
    assert_eq!(findings(&sandbox.explain(&["web.toml"])), ["warning instance-type-unknown"]);
    for name in ["zz99.huge", "zz99.other"] {
        assert!(sandbox.feed(&["instance-types", "-"], described(name)).stdout.starts_with("Added 1 instance type"));
    }
    let group = sandbox.explain(&["web.toml"]);
    assert_eq!((findings(&group).len(), &group["nodes"][0]["max_pods"]["value"]), (0, &json!(58)));
    assert_eq!(sandbox.feed(&["instance-types", "-"], "{}").status, 2);
}

#[test]
fn a_maintainer_regenerates_the_table_and_loses_no_row() {
    let table = Sandbox::new().feed(&["instance-types", "--print-table", "-"], described("zz99.huge")).stdout;
    assert_eq!(
        table,
        format!(
            "{}zz99.huge,arm64,4,16384,nitro,false,nvidia,2,4,15\n",
            include_str!("../../assets/instance-types.csv")
        )
    );
}

#[test]
fn completions_and_the_man_page_name_the_commands() {
    for arguments in [
        &["completions", "bash"][..],
        &["completions", "zsh"],
        &["completions", "fish"],
        &["completions", "powershell"],
        &["man"],
    ] {
        let text = Sandbox::new().run(arguments).stdout;
        assert!(text.contains("explain") && text.contains("migrate"), "{arguments:?}");
    }
}
