//! An HCL evaluator in which a value may be unknown, and text keeps the line that it came from.

mod encode;
mod eval;
mod functions;
mod nesting;
mod template;
mod traversal;
mod types;
mod value;
pub mod write;

use std::ops::Range;
use std::sync::Arc;

pub use eval::{Evaluator, Frame, ReadFile};
use hcl_edit::structure::Body;
use nesting::Inside;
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

    /// Terraform lets an object repeat a key, and the last one wins, but the parser refuses that. So a repeated
    /// key is put in parentheses, which makes it another expression with the same value, on the same line.
    pub fn body(&mut self) -> Result<Body> {
        for _ in 0..nesting::BRACKETS {
            let error = match nesting::too_deep(&self.text, Inside::Code)
                .is_none()
                .then(|| hcl_edit::parser::parse_body(&self.text))
            {
                Some(Ok(body)) => return Ok(body),
                Some(Err(error)) => error,
                None => break,
            };
            let start = error.location().offset();
            let key = self
                .text
                .get(start..)
                .and_then(written_key)
                .filter(|_| error.message().contains("redefined object key"));
            let Some(key) = key else { break };
            let wrapped = if key.starts_with(['"', '(']) { format!("({key})") } else { format!("(\"{key}\")") };
            *self = Self::new(&self.path, [&self.text[..start], &wrapped, &self.text[start + key.len()..]].concat());
        }
        self.parsed(Inside::Code, hcl_edit::parser::parse_body)
    }

    pub fn expression(&self) -> Result<hcl_edit::expr::Expression> {
        self.parsed(Inside::Code, hcl_edit::parser::parse_expr)
    }

    fn parsed<T>(
        &self,
        start: Inside,
        parse: fn(&str) -> std::result::Result<T, hcl_edit::parser::Error>,
    ) -> Result<T> {
        let located = |cause: String, line| Error::new(cause).in_file(&self.path).at_line(line);
        if let Some(line) = nesting::too_deep(&self.text, start).map(|at| self.lines.line_at(at)) {
            let (brackets, operators) = (nesting::BRACKETS, nesting::OPERATORS);
            return Err(located(
                format!("this nests deeper than the limit of {brackets} brackets or {operators} operators"),
                line,
            ));
        }
        parse(&self.text)
            .map_err(|error| located(format!("not valid HCL: {}", error.message()), error.location().line()))
    }

    fn line(&self, span: Option<Range<usize>>) -> usize {
        span.map_or(1, |span| self.lines.line_at(span.start))
    }

    pub fn origin(&self, span: Option<Range<usize>>) -> Origin {
        Origin::File(self.path.clone(), self.line(span))
    }
}

/// The object key that `text` starts with.
fn written_key(text: &str) -> Option<&str> {
    let is_outside_quotes = |(end, _): &(usize, &str)| text[..*end].matches('"').count().is_multiple_of(2);
    text.lines().next()?.match_indices(['=', ':']).find(is_outside_quotes).map(|(end, _)| text[..end].trim_end())
}
