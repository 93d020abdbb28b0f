//! The designer.

use crate::model::error::{Error, Result};
use crate::plan::{Overrides, Subject};
use crate::store::input::Loader;
use crate::store::settings::Settings;

/// Opens the designer: on a working default with no subjects, and on a group picker with several.
pub fn run(_subjects: Vec<Subject>, _overrides: Overrides, _loader: Loader, _settings: Settings) -> Result<()> {
    Err(Error::new("the designer is not built yet"))
}

/// Copies text for a command that is about to exit, and says which way it went.
pub fn copy_and_report(_text: &str) -> Result<String> {
    Err(Error::new("the clipboard is not built yet"))
}
