//! Readers and writers of the languages that user data is made of. None of them knows EKS.

pub mod encoding;
pub mod hcl;
pub mod mime;
pub mod powershell;
pub mod quote;
pub mod shell;
pub mod toml;
pub mod yaml;

/// Text that does not parse. The line counts from 1 within that text.
#[derive(Clone, Debug, PartialEq)]
pub struct SyntaxError {
    pub line: usize,
    pub cause: String,
}

impl SyntaxError {
    /// Whether we gave up on text that may well be valid.
    pub fn is_past_limit(&self) -> bool {
        self.cause.contains("limit")
    }

    fn new(line: usize, cause: impl ToString) -> Self {
        Self { line, cause: cause.to_string() }
    }
}
