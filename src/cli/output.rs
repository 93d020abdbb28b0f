//! Standard output and standard error.

use std::io::{ErrorKind, IsTerminal, Write};

use crate::model::error::Result;
use crate::model::words::printable;

/// Prints text for people. Control characters from a file are shown, not obeyed.
pub fn show(text: &str) -> Result<()> {
    write(&printable(text))
}

/// Prints data: these bytes and nothing more, unless a terminal would obey some of them.
pub fn emit(data: &str) -> Result<()> {
    if std::io::stdout().is_terminal() { show(data) } else { write(data) }
}

/// A reader that has closed the pipe wants no more, which is no error.
fn write(text: &str) -> Result<()> {
    let mut stdout = std::io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// Writes a line to standard error.
pub fn tell(message: &str) {
    let _ = writeln!(std::io::stderr(), "{}", printable(message));
}
