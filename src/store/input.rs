//! Turns what the user names into node groups: a design, a preset, Terraform or user data.

use std::path::Path;

use super::files;
use super::presets::Library;
use super::terraform::{self, Variables};
use crate::boot;
use crate::model::error::{Error, Result};
use crate::model::platform::Platform;
use crate::plan::{Source, Subject, UserData};

pub const STDIN: &str = "<stdin>";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Design,
    Terraform,
    UserData,
}

#[derive(Clone, Debug, Default)]
pub struct Loader {
    pub library: Library,
    pub variables: Variables,
}

/// What the text is, by its own marks. None if it has none of ours.
pub fn format_of(text: &str) -> Option<Format> {
    const TABLES: [&str; 5] = ["cluster", "cni", "node", "kubelet", "user_data"];
    let lines = || text.lines().map(|line| line.replace([' ', '\t'], ""));
    let first = lines().find(|line| !line.is_empty() && !line.starts_with('#')).unwrap_or_default();
    let is_script = text.trim_start().starts_with("#!");
    let is_block = |line: &str| {
        ["module", "variable", "locals", "resource", "terraform", "provider", "data"]
            .iter()
            .any(|word| line.strip_prefix(word).is_some_and(|rest| rest.starts_with(['"', '{'])))
    };
    let may_be_toml = !is_script
        && !first.starts_with("[settings")
        && (first.starts_with('[') || first.split_once('=').is_some_and(|(key, _)| !key.contains(':')));
    let is_ours = |line: String| {
        TABLES.iter().any(|table| {
            line.trim_start_matches('[').strip_prefix(table).is_some_and(|rest| rest.starts_with(['.', ']']))
        }) || line.starts_with("extends=")
            || line.starts_with("format=") && line[7..].starts_with(char::is_numeric)
    };
    if may_be_toml && lines().any(is_ours) {
        Some(Format::Design)
    } else if !is_script && lines().any(|line| is_block(&line) && line.ends_with('{')) {
        Some(Format::Terraform)
    } else {
        boot::is_user_data(text).then_some(Format::UserData)
    }
}

impl Loader {
    /// `input` is a file, a folder of Terraform, a preset's name, or `-` for standard input.
    pub fn load(&self, input: &str) -> Result<Vec<Subject>> {
        let path = Path::new(input);
        if input == "-" {
            return self.of_bytes(STDIN, &files::read_all(std::io::stdin(), STDIN)?);
        }
        let preset = || self.library.paths_of(input).into_iter().next().filter(|_| !input.contains(['/', '\\']));
        match (path.exists(), path.is_dir()) {
            (true, false) if path.extension().is_none_or(|extension| !extension.eq_ignore_ascii_case("tf")) => {
                self.of_bytes(&files::shown(path), &files::read_bytes(path)?)
            }
            (true, is_folder) => {
                terraform::load(path, &self.variables).or_else(|error| match preset().filter(|_| is_folder) {
                    Some(preset) => Ok(vec![self.library.open(&preset)?]),
                    None => Err(error),
                })
            }
            (false, _) => {
                let missing = || {
                    Error::new(format!("there is no such file or preset.{}", self.library.suggestion(input)))
                        .in_file(input)
                };
                Ok(vec![self.library.open(&preset().ok_or_else(missing)?)?])
            }
        }
    }

    /// Reads content that is already in hand, such as a paste. `name` is its file, or what to call it.
    pub fn of_bytes(&self, name: &str, bytes: &[u8]) -> Result<Vec<Subject>> {
        let user_data = UserData::decode(name, bytes)?;
        let text = user_data.text.as_str();
        if text.trim_start().starts_with("```") {
            return Err(Error::new("it starts with a Markdown fence; remove the ``` lines").in_file(name).at_line(1));
        }
        if text.trim_end().contains('\r') && !text.trim_end().contains('\n') {
            return Err(Error::new("its lines end in a bare carriage return; save it with LF line endings")
                .in_file(name)
                .at_line(1));
        }
        // A `.toml` with no mark of either kind is a design, so that a slip in it gets a design's error.
        let is_toml =
            name.to_ascii_lowercase().ends_with(".toml") && boot::platform_of(text) != Some(Platform::Bottlerocket);
        match format_of(text) {
            Some(Format::Terraform) if !is_toml => terraform::of_text(name, text, &self.variables),
            format if is_toml || format == Some(Format::Design) => {
                Ok(vec![self.library.subject(self.library.document(name, text.into())?)?])
            }
            _ => Ok(vec![Subject { file: name.into(), source: Source::UserData(user_data) }]),
        }
    }
}
