//! Runs the examples that each rule shows its users.

use serde_json::Value as Json;

use crate::support::Sandbox;

pub struct Example {
    pub rule: String,
    pub is_design: bool,
    pub bad: String,
    pub good: String,
}

pub fn examples() -> Vec<Example> {
    let example = |section: &str| {
        let blocks: Vec<(&str, &str)> =
            section.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap()).collect();
        let bad = blocks[0]
            .1
            .replace("# … 17 KB of script …\n", &"echo a line that is here only for its length\n".repeat(390));
        Example {
            rule: section.split('`').next().unwrap().into(),
            is_design: blocks[0].0 == "toml",
            bad,
            good: blocks[1].1.into(),
        }
    };
    Sandbox::new().run(&["rules", "--markdown"]).stdout.split("\n### `").skip(1).map(example).collect()
}

fn findings_of(text: &str, is_design: bool) -> Vec<Json> {
    let module = "module \"eks\" {\n  source = \"terraform-aws-modules/eks/aws\"\n  version = \"~> 21.0\"\n  eks_managed_node_groups = {\n    web = {\n";
    let (file, text) = if is_design {
        ("web.toml", text.to_string())
    } else {
        ("main.tf", format!("{module}{text}    }}\n  }}\n}}\n"))
    };
    Sandbox::new().write(file, text).explain(&[file])["findings"].as_array().unwrap().clone()
}

#[test]
fn each_bad_example_fires_its_rule_and_each_good_one_does_not() {
    let mut messages = String::new();
    for Example { rule, is_design, bad, good } in examples() {
        let fired = findings_of(&bad, is_design);
        let finding = fired
            .iter()
            .find(|finding| finding["rule"] == rule)
            .unwrap_or_else(|| panic!("{rule} did not fire: {fired:#?}"));
        messages += &format!("{rule}, line {}\n    {}\n", finding["line"], finding["message"].as_str().unwrap());
        let errors: Vec<&Json> =
            fired.iter().filter(|other| other["severity"] == "error" && other["rule"] != rule).collect();
        assert!(errors.is_empty(), "{rule} sets off a cascade: {errors:#?}");
        let quiet = findings_of(&good, is_design);
        assert!(
            quiet.iter().all(|finding| finding["rule"] != rule && finding["severity"] != "error"),
            "{rule}: {quiet:#?}"
        );
    }
    insta::assert_snapshot!(messages);
}

#[test]
fn a_rule_is_explained_by_id_and_a_slip_gets_a_suggestion() {
    let sandbox = Sandbox::new();
    insta::assert_snapshot!(sandbox.run(&["rules", "setting-type"]).stdout);
    let run = sandbox.run(&["rules", "dns-mismach"]);
    assert_eq!(run.status, 2);
    assert!(run.stderr.contains("Did you mean `dns-mismatch`?"), "{}", run.stderr);
}
