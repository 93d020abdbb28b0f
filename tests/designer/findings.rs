use crate::driver::Designer;
use crate::support::Sandbox;

const MIXED: &str = "extends = \"general\"\n[node]\ninstance_types = [\"t3.large\", \"m4.large\"]\n";

#[test]
fn a_finding_marks_its_field_and_line_and_leads_to_them() {
    let sandbox = Sandbox::new();
    sandbox.write("web.toml", "extends = \"general\"\n[kubelet]\nargs = [\"--no-such-flag=1\"]\n");
    let mut designer = Designer::open(&sandbox, &["web.toml"]);
    designer.sees("✗ 5 Kubelet").keys("!").sees("you✗▌").sees("at web.toml:3");
    designer.keys("<enter>").sees("┃✗ · --no-such-flag=1");
    let (column, row) = designer.keys("<up>").sees("Kubelet flags").place_of("--no-such-flag=1");
    assert_eq!(designer.screen().cell(row as u16, column as u16).unwrap().fgcolor(), vt100::Color::Idx(1));
}

#[test]
fn a_fix_shows_its_change_first_and_can_be_undone() {
    let sandbox = Sandbox::new();
    sandbox.write("web.toml", MIXED);
    let mut designer = Designer::open(&sandbox, &["web.toml"]);
    designer.sees("Max pods ~20").keys("f").sees("-instance_types = [\"t3.large\", \"m4.large\"]");
    designer.keys("<enter>").sees("Max pods ~35").sees("No findings").keys("u").sees("Max pods ~20");
}

#[test]
fn the_rule_is_explained() {
    let sandbox = Sandbox::new();
    sandbox.write("web.toml", MIXED);
    let summary = sandbox.run(&["rules", "max-pods-lowest-type"]).stdout;
    let opening: String = summary.lines().rfind(|line| line.len() > 40).unwrap().chars().take(30).collect();
    Designer::open(&sandbox, &["web.toml"])
        .keys("x")
        .sees("┏ max-pods-lowest-type")
        .keys("<pagedown><pagedown><pagedown>")
        .sees(&opening);
}
