//! The HCL evaluator: Terraform's results, its limits, and no crash on anything.

use crate::support::Run;
use crate::{managed, sandbox_with};

/// Each expression with what `jsonencode` of it gives in Terraform.
pub fn recorded() -> Vec<(String, &'static str)> {
    let expressions = include_str!("fixtures/expressions.txt").lines().map(|line| line.replace('⏎', "\n"));
    let (expressions, values): (Vec<_>, Vec<_>) =
        (expressions.collect(), include_str!("fixtures/values.txt").lines().collect());
    assert_eq!(expressions.len(), values.len());
    expressions.into_iter().zip(values).collect()
}

/// Bottlerocket's user data is its one input, so rendering prints the value.
fn evaluate(expression: &str, rest: &str) -> Run {
    let inputs = format!("ami_type = \"BOTTLEROCKET_x86_64\"\nbootstrap_extra_args = jsonencode({expression})");
    sandbox_with("main.tf", &(managed("~> 21.0", &inputs) + rest)).run(&["render", "main.tf"])
}

#[test]
fn expressions_give_terraforms_values() {
    for (expression, value) in recorded() {
        assert_eq!(evaluate(&expression, "").stdout, value, "{expression}");
    }
}

#[test]
fn a_declared_type_fills_in_optional_attributes() {
    let variable = "variable \"v\" {\n type = map(object({ a = optional(number, 1), b = string }))\n default = { x = { b = 2, c = 3 } }\n}\n";
    assert_eq!(evaluate("var.v", variable).stdout, r#"{"x":{"a":1,"b":"2"}}"#);
}

#[test]
fn what_depends_on_an_unknown_is_unknown() {
    let stdout =
        evaluate("[\"a-${var.x}\", upper(var.x), var.x ? 1 : 1, length([var.x]), false && var.x, md5(\"a\")]", "")
            .stdout;
    assert_eq!(stdout, r#"["a-‹var.x›","‹~var.x›",1,1,false,"‹~md5›"]"#);
}

#[test]
fn runaway_code_stops_at_a_limit() {
    let chain = |step: &dyn Fn(usize) -> String, length: usize| {
        format!(
            "locals {{\nl0 = \"ab\"\n{}}}\n",
            (1..=length).map(|n| format!("l{n} = {}\n", step(n - 1))).collect::<String>()
        )
    };
    let nested = |open: &str, close: &str| format!("{}1{}", open.repeat(50_000), close.repeat(50_000));
    let loops = "[for a in range(999) : length([for b in range(999) : length([for c in range(999) : 1])])]";
    let cases = [
        ("local.l60".into(), chain(&|n| format!("\"${{local.l{n}}}${{local.l{n}}}\""), 60)),
        ("try(local.l60, 1)".into(), chain(&|n| format!("[local.l{n}, local.l{n}]"), 60)),
        ("local.l5000".into(), chain(&|n| format!("local.l{n}"), 5000)),
        (nested("(", ")"), String::new()),
        (nested("[", "]"), String::new()),
        (nested("!", ""), String::new()),
        (nested("true ? 1 :\n", ""), String::new()),
        (nested("1 +\n", ""), String::new()),
        (nested("\"${", "}\""), String::new()),
        (nested("[\")]\", ", "]"), String::new()),
        (nested("[ # ]\n", "]"), String::new()),
        (format!("\"{}\"", nested("%{ if true }", "%{ endif }")), String::new()),
        (loops.into(), String::new()),
    ];
    for (expression, rest) in cases {
        let run = evaluate(&expression, &rest);
        assert!(
            run.status == 2 && run.stderr.contains("main.tf:") && run.stderr.contains("limit"),
            "{:.40}: {}",
            expression,
            run.stderr
        );
    }
    assert!(evaluate("local.a", "locals {\na = local.b\nb = local.a\n}\n").stderr.contains("refers to itself"));
}

#[test]
fn mutated_expressions_never_crash() {
    const PIECES: [&str; 16] = [
        "var.x", "null", "-1", "1e308", "\"\"", "\"é%\"", "[]", "{}", "true", "[null]", "...", "(", "${", "\n", ",",
        "[*]",
    ];
    let (mut random, recorded) = (fastrand::Rng::with_seed(5), recorded());
    let rounds = 200 * std::env::var("NODEPLAN_ROUNDS").map_or(1, |times| times.parse::<usize>().unwrap());
    let mut evaluated = 0;
    for _ in 0..rounds {
        let (seed, _) = &recorded[random.usize(..recorded.len())];
        let mut words: Vec<String> = seed.split_inclusive([' ', '(', '[']).map(String::from).collect();
        let (at, piece) = (random.usize(..words.len()), PIECES[random.usize(..PIECES.len())]);
        let kept = words[at].find([',', ')', ']']).map_or(" ", |end| &words[at][end..]);
        words[at] = format!("{piece}{kept}");
        let run = evaluate(&words.concat(), "");
        assert!([0, 2].contains(&run.status), "{}: {}", words.concat(), run.stderr);
        evaluated += usize::from(run.status == 0);
    }
    assert!(evaluated > rounds / 10);
}
