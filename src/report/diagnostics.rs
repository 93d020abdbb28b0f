//! Findings for people and for CI: compiler style, GitHub annotations and SARIF.

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};
use serde_json::{Value as Json, json};

use crate::model::error::Error;
use crate::model::observation::Severity;
use crate::model::words::printable;
use crate::plan::{Locator, Plan, Source, Subject};
use crate::rules::{self, Finding, Safety};

/// The id under which CI formats report input that cannot be used.
const UNUSABLE: &str = "unusable-input";

pub struct Diagnostic {
    pub rule: &'static str,
    pub severity: Severity,
    pub message: String,
    pub file: String,
    pub line: Option<usize>,
    /// The title of a fix that `nodeplan fix` applies.
    pub safe_fix: Option<String>,
}

impl Diagnostic {
    pub fn new(finding: &Finding, plan: &Plan, subject: &Subject, locator: &Locator) -> Self {
        let is_terraform = matches!(subject.source, Source::Terraform(_));
        let origin = finding.origin.clone().or_else(|| is_terraform.then(|| plan.group.name.origin()));
        let location = origin.and_then(|origin| locator.locate(&origin));
        Self {
            rule: finding.rule.id,
            severity: finding.severity,
            message: if is_terraform {
                format!("{}: {}", plan.group.name, finding.message)
            } else {
                finding.message.clone()
            },
            line: location.as_ref().map(|location| location.line),
            file: location.map_or_else(|| subject.file.clone(), |location| location.file),
            safe_fix: finding.fix.as_ref().filter(|fix| fix.safety == Safety::Safe).map(|fix| fix.title.clone()),
        }
    }

    pub fn of_error(error: &Error) -> Self {
        let (message, file) = (error.cause.clone(), error.file.clone().unwrap_or_default());
        Self { rule: UNUSABLE, severity: Severity::Error, message, file, line: error.line, safe_fix: None }
    }

    pub fn line(&self) -> String {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        format!("{}[{}] {}{line}: {}", self.severity.name(), self.rule, self.file, self.message)
    }

    /// `written` is the text of the diagnostic's line.
    pub fn annotated(&self, written: Option<&str>, in_colour: bool) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let (message, file) = (printable(&self.message), printable(&self.file));
        // Quoting this line would copy the secret into a CI log.
        let written = written.filter(|_| self.rule != "secret-in-user-data").map(|line| printable(line.trim_end()));
        let title = level.primary_title(&message).id(self.rule);
        let mut group = match (self.line, &written) {
            (Some(line), Some(written)) => {
                let span = AnnotationKind::Primary.span(written.len() - written.trim_start().len()..written.len());
                title.element(Snippet::source(written).line_start(line).path(&file).annotation(span))
            }
            (Some(line), None) => title.element(Origin::path(&file).line(line)),
            (None, _) => title.element(Origin::path(&file)),
        };
        if let Some(fix) = &self.safe_fix {
            group = group.element(Level::HELP.message(format!("`nodeplan fix` can {}", printable(fix))));
        }
        if in_colour { Renderer::styled() } else { Renderer::plain() }.render(&[group]) + "\n\n"
    }
}

pub fn github(diagnostic: &Diagnostic) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let file = data(&diagnostic.file).replace(':', "%3A").replace(',', "%2C");
    let level = if diagnostic.severity == Severity::Note { "notice" } else { diagnostic.severity.name() };
    let line = diagnostic.line.map(|line| format!(",line={line}")).unwrap_or_default();
    format!("::{level} file={file}{line},title={}::{}\n", diagnostic.rule, data(&diagnostic.message))
}

pub fn sarif<'a>(diagnostics: impl Iterator<Item = &'a Diagnostic>) -> Json {
    let rule = |rule: &rules::Rule| {
        json!({
            "id": rule.id,
            "shortDescription": {"text": rule.summary},
            "fullDescription": {"text": rule.explanation},
            "defaultConfiguration": {"level": rule.severity},
        })
    };
    let result = |diagnostic: &Diagnostic| {
        let encode = |byte: u8| {
            if byte.is_ascii_alphanumeric() || b"/._-".contains(&byte) {
                char::from(byte).into()
            } else {
                format!("%{byte:02X}")
            }
        };
        let uri: String = diagnostic.file.replace('\\', "/").bytes().map(encode).collect();
        let place =
            json!({"artifactLocation": {"uri": uri}, "region": {"startLine": diagnostic.line.unwrap_or(1).max(1)}});
        json!({"ruleId": diagnostic.rule, "level": diagnostic.severity, "message": {"text": diagnostic.message}, "locations": [{"physicalLocation": place}]})
    };
    let driver = json!({"name": "nodeplan", "version": env!("CARGO_PKG_VERSION"), "rules": rules::all().map(rule).collect::<Json>()});
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": diagnostics.map(result).collect::<Json>()}],
    })
}
