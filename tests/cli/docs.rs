//! The generated docs are current.

use crate::support::Sandbox;

#[test]
fn the_rules_manual_and_the_schema_are_what_the_binary_prints() {
    let generated = [
        ("rules --markdown", "rules.md", include_str!("../../docs/rules.md")),
        ("schema", "design.schema.json", include_str!("../../docs/design.schema.json")),
    ];
    for (command, file, saved) in generated {
        let printed = Sandbox::new().run(&command.split(' ').collect::<Vec<_>>()).stdout;
        assert!(printed == saved, "run: cargo run -- {command} > docs/{file}");
    }
}
