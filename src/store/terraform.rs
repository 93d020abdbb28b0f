//! Reads the files of a Terraform configuration.

use std::path::{Path, PathBuf};

use crate::model::error::{Error, Result};
use crate::plan::Subject;

/// `--var` and `--var-file`.
#[derive(Clone, Debug, Default)]
pub struct Variables {
    /// Each as `name=value`.
    pub values: Vec<String>,
    pub files: Vec<PathBuf>,
}

/// The node groups of a `.tf` file, or of a folder. None is no error here.
pub fn load(path: &Path, _variables: &Variables) -> Result<Vec<Subject>> {
    Err(Error::new("Terraform is not read yet").in_file(path.display()))
}

pub fn of_text(name: &str, _text: &str, _variables: &Variables) -> Result<Vec<Subject>> {
    Err(Error::new("Terraform is not read yet").in_file(name))
}
