//! The user's settings file.

use std::path::PathBuf;

use serde::Deserialize;

use super::files;
use crate::model::error::{Error, Result};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// Folders of a team's presets.
    pub preset_folders: Vec<PathBuf>,
}

impl Settings {
    pub fn load() -> Result<Self> {
        let Some(path) = files::config_folder().map(|folder| folder.join("settings.toml")).filter(|path| path.exists())
        else {
            return Ok(Self::default());
        };
        toml::from_str(&files::read_text(&path)?)
            .map_err(|error| Error::new(error.message()).in_file(files::shown(&path)))
    }
}
