//! Rules: each holds its id, severity, explanation, examples and check in one place.

mod context;

use std::collections::HashSet;

pub use context::{Context, Input};

use crate::design::Edit;
use crate::model::observation::Severity;
use crate::model::text::Origin;

pub struct Rule {
    pub id: &'static str,
    /// The gravest that its findings can be.
    pub severity: Severity,
    pub summary: &'static str,
    pub explanation: &'static str,
    pub examples: Examples,
    pub source: &'static str,
    check: fn(&Context) -> Vec<Hit>,
}

pub struct Examples {
    pub language: Language,
    /// Fires the rule.
    pub bad: &'static str,
    /// Does not.
    pub good: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    Design,
    /// The inputs of one managed group in the module.
    Terraform,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Safety {
    /// It keeps what the user asked for, so `nodeplan fix` applies it.
    Safe,
    /// It changes what the user asked for, so only the designer offers it.
    Offered,
}

#[derive(Clone, Debug)]
pub struct Fix {
    pub title: String,
    pub safety: Safety,
    pub edits: Vec<Edit>,
}

#[derive(Clone)]
pub struct Finding {
    pub rule: &'static Rule,
    pub severity: Severity,
    /// The effect, then the remedy.
    pub message: String,
    /// What to edit.
    pub origin: Option<Origin>,
    pub merged_line: Option<usize>,
    /// Only a design has fixes.
    pub fix: Option<Fix>,
}

/// What a check found, before it has its rule.
struct Hit {
    message: String,
    at_most: Severity,
    origin: Option<Origin>,
    merged_line: Option<usize>,
    fix: Option<Fix>,
}

/// Each group of rules, under its heading.
pub static SECTIONS: [(&str, &[Rule]); 0] = [];

pub fn all() -> impl Iterator<Item = &'static Rule> {
    SECTIONS.iter().flat_map(|(_, rules)| *rules)
}

pub fn find(id: &str) -> Option<&'static Rule> {
    all().find(|rule| rule.id == id)
}

pub fn check(context: &Context, also_allowed: &[String]) -> Vec<Finding> {
    let is_design = matches!(context.input, Input::Design(_));
    let mut findings = Vec::new();
    for rule in all().filter(|rule| !context.group.allow.iter().chain(also_allowed).any(|id| id == rule.id)) {
        let finding = |Hit { message, at_most, origin, merged_line, fix }| Finding {
            rule,
            severity: rule.severity.min(at_most),
            message,
            origin,
            merged_line,
            fix: fix.filter(|_| is_design),
        };
        findings.extend((rule.check)(context).into_iter().map(finding));
    }
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    let mut seen = HashSet::new();
    findings.retain(|finding| seen.insert((finding.rule.id, finding.message.clone(), finding.origin.clone())));
    findings
}
