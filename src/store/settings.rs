//! The user's settings file.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::files;
use crate::model::error::{Error, Result};
use crate::model::text::Lines;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Folders of a team's presets.
    pub preset_folders: Vec<PathBuf>,
    pub theme: Option<String>,
    /// The keys of each action that is bound anew.
    pub keys: IndexMap<String, Vec<String>>,
}

impl Settings {
    pub fn path() -> Option<PathBuf> {
        files::config_folder().map(|folder| folder.join("settings.toml"))
    }

    pub fn load() -> Result<Self> {
        let Some(path) = Self::path().filter(|path| path.exists()) else { return Ok(Self::default()) };
        let mut settings: Self = parse(&files::shown(&path), &files::read_text(&path)?)?;
        for folder in &mut settings.preset_folders {
            *folder = files::folder_of(&path).join(with_home(folder));
        }
        Ok(settings)
    }

    /// Writes this one key, and leaves the rest of the file as it is.
    pub fn keep_theme(name: &str) -> Result<()> {
        let path =
            Self::path().ok_or_else(|| Error::new("there is no folder for settings; set NODEPLAN_CONFIG_DIR"))?;
        let text = if path.exists() { files::read_text(&path)? } else { String::new() };
        let mut toml: toml_edit::DocumentMut =
            text.parse().map_err(|error| Error::new(error).in_file(files::shown(&path)))?;
        let mut value = toml_edit::Value::from(name);
        if let Some(old) = toml.get("theme").and_then(toml_edit::Item::as_value) {
            *value.decor_mut() = old.decor().clone();
        }
        toml["theme"] = value.into();
        files::write_atomically(&path, &toml.to_string())
    }
}

/// Reads TOML, with the file and line of any error.
pub fn parse<T: DeserializeOwned>(file: &str, text: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        let line = error.span().map_or(1, |span| Lines::of(text).line_at(span.start));
        Error::new(error.message().replace("a sequence", "a list in [ ]")).in_file(file).at_line(line)
    })
}

/// Expands a leading `~`, as a shell would have.
pub fn with_home(path: &Path) -> PathBuf {
    path.strip_prefix("~").ok().zip(std::env::home_dir()).map_or_else(|| path.into(), |(rest, home)| home.join(rest))
}
