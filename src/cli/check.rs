//! `check`: findings for many files, in a fixed order.

use std::collections::HashMap;
use std::io::IsTerminal;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use serde_json::{Value as Json, json};

use super::{STACK_BYTES, Session, Status, output};
use crate::model::error::{Error, Result};
use crate::model::observation::Severity;
use crate::model::words;
use crate::plan::{self, Source, Subject};
use crate::report::{self, Diagnostic};
use crate::store::presets::Library;
use crate::store::walk::{self, Target};

/// Fewer files than this are done before a progress line could be read.
const MANY: usize = 200;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Github,
    Sarif,
}

#[derive(clap::Args)]
pub struct Check {
    /// Files, folders or presets
    #[arg(default_value = ".")]
    inputs: Vec<String>,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

/// What one target gave. Plans are dropped at once, so that memory does not grow with their number.
#[derive(Default)]
struct Checked {
    groups: usize,
    diagnostics: Vec<Diagnostic>,
    errors: Vec<Error>,
    text: String,
    json: Vec<Json>,
}

pub fn run(options: &Check, session: &Session) -> Result<Status> {
    let targets: Vec<Target> = options.inputs.iter().flat_map(|input| walk::targets(input)).collect();
    let done = AtomicUsize::new(0);
    let shows_progress = targets.len() >= MANY && std::io::stderr().is_terminal();
    let check = |target: &Target| {
        let number = done.fetch_add(1, Ordering::Relaxed);
        if shows_progress && number.is_multiple_of(MANY) {
            output::progress(&format!("checking {number} of {}", targets.len()));
        }
        check_target(target, options.format, session)
    };
    let results: Vec<Checked> = match targets.as_slice() {
        [only] => vec![check(only)],
        _ => rayon::ThreadPoolBuilder::new()
            .stack_size(STACK_BYTES)
            .build()
            .map_err(Error::new)?
            .install(|| targets.par_iter().map(check).collect()),
    };
    if shows_progress {
        output::progress("");
    }
    report(&results, options)
}

fn check_target(target: &Target, format: Format, session: &Session) -> Checked {
    let mut checked = Checked::default();
    let subjects = target.load(&session.loader).unwrap_or_else(|error| {
        checked.errors.push(error);
        Vec::new()
    });
    for subject in subjects.iter().filter(|subject| session.is_chosen(subject)) {
        let plan = match plan::plan(subject, &session.overrides) {
            Ok(plan) => plan,
            Err(error) => {
                checked.errors.push(error);
                continue;
            }
        };
        checked.groups += 1;
        let (locator, mut sources) = (subject.locator(), HashMap::new());
        for finding in &plan.findings {
            let diagnostic = Diagnostic::new(finding, &plan, subject, &locator);
            if format == Format::Text {
                let source =
                    sources.entry(diagnostic.file.clone()).or_insert_with(|| source_of(&diagnostic.file, subject));
                let written = diagnostic.line.and_then(|line| source.get(line.checked_sub(1)?));
                checked.text += &diagnostic.annotated(written.map(String::as_str), output::has_colour());
            }
            checked.diagnostics.push(diagnostic);
        }
        checked.json.extend((format == Format::Json).then(|| report::group(&plan, subject)));
    }
    checked.diagnostics.extend(checked.errors.iter().map(Diagnostic::of_error));
    checked
}

fn source_of(file: &str, subject: &Subject) -> Vec<String> {
    let in_hand = match &subject.source {
        Source::UserData(user_data) => Some(user_data.text.to_string()),
        Source::Design { document, .. } => {
            document.layers().find(|layer| layer.path == file).map(|layer| layer.text.clone())
        }
        Source::Terraform(_) => None,
    };
    in_hand.or_else(|| Library::read(file).ok()).unwrap_or_default().lines().map(String::from).collect()
}

fn report(results: &[Checked], options: &Check) -> Result<Status> {
    let diagnostics = || results.iter().flat_map(|checked| &checked.diagnostics);
    let errors: Vec<&Error> = results.iter().flat_map(|checked| &checked.errors).collect();
    match options.format {
        Format::Text => output::write(&results.iter().map(|checked| checked.text.as_str()).collect::<String>())?,
        Format::Github => output::show(&diagnostics().map(report::github).collect::<String>())?,
        Format::Sarif => output::emit(&format!("{:#}\n", report::sarif(diagnostics())))?,
        Format::Json => {
            let groups: Vec<&Json> = results.iter().flat_map(|checked| &checked.json).collect();
            let errors: Json = errors
                .iter()
                .map(|error| json!({"file": error.file, "line": error.line, "message": error.cause}))
                .collect();
            output::emit(&format!("{:#}\n", json!({"groups": groups, "errors": errors})))?;
        }
    }
    errors.iter().for_each(|error| output::tell(&format!("error: {error}")));
    let [grave, warnings, notes] = [Severity::Error, Severity::Warning, Severity::Note]
        .map(|severity| diagnostics().filter(|it| it.severity == severity).count());
    let counts =
        [(grave - errors.len(), "error"), (warnings, "warning"), (notes, "note"), (errors.len(), "unusable input")];
    let counts =
        counts.iter().take(3 + usize::from(!errors.is_empty())).map(|(number, noun)| words::count(*number, noun));
    output::tell(&format!(
        "Checked {}: {}.",
        words::count(results.iter().map(|checked| checked.groups).sum(), "group"),
        words::list(counts)
    ));
    Ok(match () {
        () if !errors.is_empty() => Status::Unusable,
        () if grave > 0 || options.strict && warnings > 0 => Status::Found,
        () => Status::Fine,
    })
}
