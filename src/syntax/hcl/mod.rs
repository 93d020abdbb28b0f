//! An HCL evaluator in which a value may be unknown, and text keeps the line that it came from.

mod encode;
mod eval;
mod functions;
mod template;
mod types;
mod value;
pub mod write;

use std::ops::Range;
use std::sync::Arc;

pub use eval::{Evaluator, Frame, ReadFile};
use hcl_edit::structure::Body;
pub use value::{Data, Value};

use crate::model::error::{Error, Result};
use crate::model::text::{Lines, Origin};

pub struct Source {
    pub path: Arc<str>,
    pub text: String,
    lines: Lines,
}

impl Source {
    pub fn new(path: &str, text: String) -> Self {
        Self { path: path.into(), lines: Lines::of(&text), text }
    }

    pub fn body(&self) -> Result<Body> {
        hcl_edit::parser::parse_body(&self.text).map_err(|error| self.syntax_error(&error))
    }

    pub fn expression(&self) -> Result<hcl_edit::expr::Expression> {
        hcl_edit::parser::parse_expr(&self.text).map_err(|error| self.syntax_error(&error))
    }

    fn syntax_error(&self, error: &hcl_edit::parser::Error) -> Error {
        Error::new(format!("not valid HCL: {}", error.message())).in_file(&self.path).at_line(error.location().line())
    }

    fn line(&self, span: Option<Range<usize>>) -> usize {
        span.map_or(1, |span| self.lines.line_at(span.start))
    }

    pub fn origin(&self, span: Option<Range<usize>>) -> Origin {
        Origin::File(self.path.clone(), self.line(span))
    }
}
