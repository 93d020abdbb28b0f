//! The order of the stages, and who may touch the world.

use std::path::{Path, PathBuf};

/// Each may import only those before it.
const ORDER: [&str; 16] = [
    "model",
    "facts",
    "syntax",
    "design",
    "lower",
    "terraform",
    "render",
    "merge",
    "boot",
    "rules",
    "plan",
    "report",
    "convert",
    "store",
    "tui",
    "cli",
];

fn sources(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] }).collect()
}

/// Each file of a folder with its text, less the tests.
fn code_of(folder: &str) -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let is_code = |path: &PathBuf| {
        path.extension().is_some_and(|it| it == "rs")
            && !path.strip_prefix(&root).unwrap().to_string_lossy().contains("tests")
    };
    let read = |path: PathBuf| {
        let text = std::fs::read_to_string(&path).unwrap();
        (path, text.split("#[cfg(test)]\nmod tests {").next().unwrap().to_string())
    };
    sources(&root.join(folder)).into_iter().filter(is_code).map(read).collect()
}

fn forbid(folders: &[&str], marks: &[&str]) {
    for (path, code) in folders.iter().flat_map(|folder| code_of(folder)) {
        for mark in marks {
            assert!(!code.contains(mark), "{} uses {mark}", path.display());
        }
    }
}

#[test]
fn every_folder_has_a_place_in_the_order() {
    let entries = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("src")).unwrap().map(Result::unwrap);
    for folder in entries.filter(|entry| entry.path().is_dir()) {
        assert!(ORDER.contains(&folder.file_name().to_str().unwrap()), "{folder:?}");
    }
}

#[test]
fn no_stage_imports_a_later_one() {
    for (position, stage) in ORDER.iter().enumerate() {
        for (path, code) in code_of(stage) {
            for import in code.split("crate::").skip(1) {
                let names = import
                    .strip_prefix('{')
                    .map_or(import.split([':', ';']).next().unwrap(), |list| list.split('}').next().unwrap());
                let later = names.split(',').map(str::trim).find(|name| ORDER[position + 1..].contains(name));
                assert_eq!(later, None, "{}", path.display());
            }
        }
    }
}

#[test]
fn the_boot_never_sees_the_form() {
    forbid(
        &["boot"],
        &["crate::design", "crate::lower", "crate::terraform", "crate::render", "crate::merge", "group::Group"],
    );
}

#[test]
fn only_the_designer_and_the_command_line_know_the_terminal() {
    forbid(&ORDER[..14], &["ratatui", "crossterm", "println!", "print!(", "io::stdout", "io::stderr", "IsTerminal"]);
}

#[test]
fn the_stages_do_no_io() {
    forbid(&ORDER[..13], &["std::fs", "std::env", "std::process", "io::stdin", "std::net::Tcp"]);
}
