//! Finds, in a folder, the files that are ours.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::input::{Format, Loader, format_of};
use super::presets::PROJECT_FOLDER;
use super::{files, terraform};
use crate::boot;
use crate::model::error::{Error, Result};
use crate::plan::Subject;

/// Endings that user data is saved under. Templates are left out, since they are not user data yet.
const USER_DATA_ENDINGS: [&str; 8] = ["txt", "sh", "mime", "yaml", "yml", "ps1", "b64", "gz"];

pub enum Target {
    /// The user named it, so it has to be ours.
    Named(String),
    Found(PathBuf),
    TerraformFolder(PathBuf),
    Unreadable(Error),
}

/// In the order of their paths. Ignored and hidden files are skipped, except for a project's presets.
pub fn targets(input: &str) -> Vec<Target> {
    if !Path::new(input).is_dir() {
        return vec![Target::Named(input.into())];
    }
    let is_shown = |entry: &ignore::DirEntry| {
        entry.depth() == 0
            || entry.file_name() == PROJECT_FOLDER
            || !entry.file_name().to_string_lossy().starts_with('.')
    };
    let mut walker = ignore::WalkBuilder::new(input);
    walker.hidden(false).require_git(false).filter_entry(is_shown).sort_by_file_name(Ord::cmp);
    let mut folders = HashSet::new();
    let target = |entry: std::result::Result<ignore::DirEntry, ignore::Error>| {
        let path = match entry {
            Ok(entry) => entry.file_type().filter(|kind| !kind.is_dir()).map(|_| entry.into_path())?,
            Err(error) => return Some(Target::Unreadable(Error::new(error).in_file(input))),
        };
        match path.extension()?.to_string_lossy().to_lowercase().as_str() {
            "tf" => Some(files::folder_of(&path).to_path_buf())
                .filter(|folder| folders.insert(folder.clone()))
                .map(Target::TerraformFolder),
            "toml" => Some(Target::Found(path)),
            ending => {
                (USER_DATA_ENDINGS.contains(&ending) && is_named_as_user_data(&path)).then_some(Target::Found(path))
            }
        }
    };
    walker.build().filter_map(target).collect()
}

/// Any script may mention the bootstrap, so only its name says that a file is meant as user data.
fn is_named_as_user_data(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| name.to_string_lossy().to_lowercase().replace(['-', '_'], "").contains("userdata"))
}

impl Target {
    pub fn load(&self, loader: &Loader) -> Result<Vec<Subject>> {
        match self {
            Self::Named(input) => loader.load(input),
            Self::TerraformFolder(folder) => terraform::load(folder, &loader.variables),
            Self::Unreadable(error) => Err(error.clone()),
            Self::Found(path) if path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml")) => {
                let text = files::read_text(path)?;
                let is_preset = files::folder_of(path).ends_with(PROJECT_FOLDER);
                match format_of(&text) {
                    Some(Format::UserData) if is_named_as_user_data(path) => found_user_data(path, loader),
                    format if is_preset || format == Some(Format::Design) => {
                        Ok(vec![loader.library.subject(loader.library.document(&files::shown(path), text)?)?])
                    }
                    _ => Ok(Vec::new()),
                }
            }
            Self::Found(path) => found_user_data(path, loader),
        }
    }
}

/// A fragment, a template or another service's user data would only raise false alarms, so a file must name a cluster itself.
fn found_user_data(path: &Path, loader: &Loader) -> Result<Vec<Subject>> {
    let bytes = if path.is_file() { files::read_bytes(path)? } else { Vec::new() };
    let is_whole = |text: &str| {
        let names_cluster = ["/etc/eks/bootstrap.sh ", "apiServerEndpoint", "api-server", "-EKSClusterName"]
            .iter()
            .any(|mark| text.contains(mark));
        names_cluster
            && boot::platform_of(text).is_some()
            && !text.contains("%{")
            && !text.contains("{{")
            && !text.contains("${cluster")
    };
    let is_ours = crate::plan::UserData::decode("", &bytes).is_ok_and(|user_data| is_whole(&user_data.text));
    if is_ours { loader.of_bytes(&files::shown(path), &bytes) } else { Ok(Vec::new()) }
}
