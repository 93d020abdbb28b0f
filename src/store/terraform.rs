//! Reads the files of a Terraform configuration.

use std::path::{Path, PathBuf};

use super::files;
use crate::model::error::{Error, Result};
use crate::plan::{self, Subject};
use crate::syntax::hcl::Source;
use crate::terraform::{self, Configuration, Found};

/// `--var` and `--var-file`.
#[derive(Clone, Debug, Default)]
pub struct Variables {
    /// Each as `name=value`.
    pub values: Vec<String>,
    pub files: Vec<PathBuf>,
}

/// The node groups of a `.tf` file, or of a folder. None is no error here.
pub fn load(path: &Path, variables: &Variables) -> Result<Vec<Subject>> {
    let only = Some(path).filter(|path| !path.is_dir());
    let folder = only.map_or(path, files::folder_of);
    let entries = std::fs::read_dir(folder).map_err(|error| Error::new(error).in_file(files::shown(folder)))?;
    let mut names: Vec<String> = entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok()).collect();
    // Terraform skips hidden files, which is what editors' lock files are.
    names.retain(|name| !name.starts_with(['.', '#']) && !folder.join(name).is_dir());
    names.sort();
    let mut configuration = Configuration::default();
    let is_sibling = |name: &&String| only.is_none_or(|file| file.file_name().is_none_or(|own| own != name.as_str()));
    for name in names.iter().filter(|name| name.ends_with(".tf")).filter(is_sibling) {
        match source(&folder.join(name)) {
            Err(_) if only.is_some() => {}
            read => configuration.sources.push(read?),
        }
    }
    // The named file comes last, so that its own definitions win.
    configuration.sources.extend(only.map(source).transpose()?);
    if configuration.sources.is_empty() {
        return Ok(Vec::new());
    }
    let usual = names.iter().filter(|name| name.trim_end_matches(".json") == "terraform.tfvars");
    let automatic = names.iter().filter(|name| name.trim_end_matches(".json").ends_with(".auto.tfvars"));
    configuration.variable_files = usual.chain(automatic).map(|name| source(&folder.join(name))).collect();
    let wanted = only.map(files::shown);
    subjects(configuration, folder, variables, &|file| wanted.as_ref().is_none_or(|wanted| wanted == file))
}

pub fn of_text(name: &str, text: &str, variables: &Variables) -> Result<Vec<Subject>> {
    let configuration = Configuration { sources: vec![source_of(name, text)], ..Configuration::default() };
    subjects(configuration, files::folder_of(Path::new(name)), variables, &|_| true)
}

fn source(path: &Path) -> Result<Source> {
    Ok(source_of(&files::shown(path), &files::read_text(path)?))
}

/// A file saved with CRLF must not change the scripts in it.
fn source_of(name: &str, text: &str) -> Source {
    Source::new(name, text.replace("\r\n", "\n"))
}

fn subjects(
    mut configuration: Configuration,
    folder: &Path,
    variables: &Variables,
    is_wanted: &dyn Fn(&str) -> bool,
) -> Result<Vec<Subject>> {
    for file in &variables.files {
        configuration.variable_files.push(Ok(source(file)?));
    }
    configuration.assignments.clone_from(&variables.values);
    let bounds = bounds(folder);
    let read_file = |name: &str| {
        let path: PathBuf = folder.join(name).components().collect();
        let real = path.canonicalize().map_err(|error| Error::new(error).in_file(files::shown(&path)))?;
        if !bounds.iter().any(|bound| real.starts_with(bound)) {
            return Err(Error::new("it is outside the repository and the current folder").in_file(files::shown(&path)));
        }
        Ok((files::shown(&path), files::read_text(&path)?))
    };
    let subject =
        |found: Found| Subject { file: found.file.to_string(), source: plan::Source::Terraform(Box::new(found.group)) };
    Ok(terraform::groups(configuration, &read_file, is_wanted)?.into_iter().map(subject).collect())
}

/// Where code may read files. Someone else's Terraform must not print your keys into a log.
fn bounds(folder: &Path) -> Vec<PathBuf> {
    let own = folder.canonicalize().ok();
    let repository = own.as_deref().and_then(files::repository_of).map(PathBuf::from);
    let current =
        Path::new(".").canonicalize().ok().filter(|current| own.as_ref().is_some_and(|own| own.starts_with(current)));
    [repository, current, own].into_iter().flatten().collect()
}
