//! Applies fixes, and keeps only those that work.

use super::{Overrides, Plan, Source, Subject, plan};
use crate::model::observation::Severity;
use crate::rules::{Finding, Safety};

pub struct Applied {
    pub subject: Subject,
    pub plan: Plan,
}

/// The design after the finding's fix. None unless that removes the finding and adds no error.
pub fn apply_fix(subject: &Subject, before: &Plan, finding: &Finding, overrides: &Overrides) -> Option<Applied> {
    let Source::Design { document, template } = &subject.source else { return None };
    let subject = Subject::of_design(document.edited(&finding.fix.as_ref()?.edits).ok()?, template.clone());
    let after = plan(&subject, overrides).ok()?;
    let times = |plan: &Plan, id: &str, least: Severity| {
        plan.findings.iter().filter(|other| other.rule.id == id && other.severity >= least).count()
    };
    let is_gone = times(&after, finding.rule.id, finding.severity) < times(before, finding.rule.id, finding.severity)
        || after.findings.iter().all(|other| other.message != finding.message) && finding.severity == Severity::Error;
    // A boot that got no further before hid the errors after it, so those are not the fix's doing.
    let was_hidden = |other: &Finding| {
        before.nodes[0].fails() && finding.severity == Severity::Error && other.origin != finding.origin
    };
    let adds_error = |other: &Finding| {
        times(&after, other.rule.id, Severity::Error) > times(before, other.rule.id, Severity::Error)
            && !was_hidden(other)
    };
    (is_gone && !after.findings.iter().any(adds_error)).then_some(Applied { subject, plan: after })
}

/// Applies safe fixes until none is left, and gives the title of each.
pub fn apply_safe_fixes(subject: Subject, plan: Plan, overrides: &Overrides) -> (Applied, Vec<String>) {
    const MOST_FIXES: usize = 200;
    let (mut current, mut titles) = (Applied { subject, plan }, Vec::new());
    while titles.len() < MOST_FIXES {
        let attempt = |finding: &Finding| {
            let fix = finding.fix.as_ref().filter(|fix| fix.safety == Safety::Safe)?;
            Some((
                apply_fix(&current.subject, &current.plan, finding, overrides)?,
                format!("{}: {}", finding.rule.id, fix.title),
            ))
        };
        let Some((next, title)) = current.plan.findings.iter().find_map(attempt) else { break };
        current = next;
        titles.push(title);
    }
    (current, titles)
}
