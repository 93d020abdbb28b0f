//! Rules: each holds its id, severity, explanation, examples and check in one place.

mod bootstrap;
mod context;
mod formats;
mod group;
mod hit;
mod kubelet;
mod network;
mod pods;
mod remedy;

use std::collections::{HashMap, HashSet};

pub use context::{Context, Input};

use hit::Hit;

use crate::design::Edit;
use crate::model::observation::Severity;
use crate::model::text::{Origin, Text};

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

const fn designs(bad: &'static str, good: &'static str) -> Examples {
    Examples { language: Language::Design, bad, good }
}

const fn terraform(bad: &'static str, good: &'static str) -> Examples {
    Examples { language: Language::Terraform, bad, good }
}

/// Each group of rules, under its heading.
pub static SECTIONS: [(&str, &[Rule]); 6] = [
    ("Network", network::RULES),
    ("Pods", pods::RULES),
    ("Bootstrap", bootstrap::RULES),
    ("Formats", formats::RULES),
    ("Kubelet", kubelet::RULES),
    ("Group", group::RULES),
];

pub fn all() -> impl Iterator<Item = &'static Rule> {
    SECTIONS.iter().flat_map(|(_, rules)| *rules)
}

pub fn find(id: &str) -> Option<&'static Rule> {
    all().find(|rule| rule.id == id)
}

pub fn check(context: &Context, also_allowed: &[String]) -> Vec<Finding> {
    let mut hits: Vec<(&Rule, Hit)> =
        all().flat_map(|rule| (rule.check)(context).into_iter().map(move |hit| (rule, hit))).collect();
    // A bad input is reported where it stands, and not again for what it does to the boot.
    let is_error = |(rule, hit): &(&Rule, Hit)| rule.severity.min(hit.at_most) == Severity::Error;
    let bad_inputs: HashSet<Origin> = hits
        .iter()
        .filter(|it| is_error(it) && it.1.merged_line.is_none())
        .filter_map(|(_, hit)| hit.origin.clone())
        .collect();
    hits.retain(|(_, hit)| {
        hit.merged_line.is_none()
            || !hit
                .origin
                .as_ref()
                .is_some_and(|origin| matches!(origin, Origin::Field(..)) && bad_inputs.contains(origin))
    });
    let mut seen = HashSet::new();
    let is_allowed = |rule: &Rule| context.group.allow.iter().chain(also_allowed).any(|id| id == rule.id);
    hits.retain(|(rule, hit)| !is_allowed(rule) && seen.insert((rule.id, hit.message.clone(), hit.origin.clone())));
    let unplaced = hits.iter().filter(|(_, hit)| hit.merged_line.is_none()).filter_map(|(_, hit)| hit.origin.as_ref());
    let first_lines = if unplaced.count() == 0 { HashMap::new() } else { first_lines(context.merged) };
    let finding = |(rule, hit): (&'static Rule, Hit)| Finding {
        rule,
        severity: rule.severity.min(hit.at_most),
        message: hit.message,
        merged_line: hit.merged_line.or_else(|| first_lines.get(hit.origin.as_ref()?).copied()),
        origin: hit.origin,
        fix: hit.fix.filter(|_| context.document().is_some()),
    };
    let mut findings: Vec<Finding> = hits.into_iter().map(finding).collect();
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    findings
}

/// The line of the merged text on which each origin first shows.
fn first_lines(merged: &Text) -> HashMap<&Origin, usize> {
    let (mut lines, mut line) = (HashMap::new(), 1);
    for (piece, origin) in merged.pieces_in(0..merged.len()) {
        lines.entry(origin).or_insert(line);
        line += piece.matches('\n').count();
    }
    lines
}
