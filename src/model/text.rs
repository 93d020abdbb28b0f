//! Text that remembers who wrote each piece of it.

use std::fmt;
use std::ops::{Deref, Range};
use std::sync::Arc;

use super::field::Field;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Origin {
    #[default]
    Module,
    Eks,
    /// A design's field, and how many lines into its value.
    Field(Field, usize),
    /// A file, and a line counted from 1.
    File(Arc<str>, usize),
}

impl Origin {
    pub fn field(dotted: &str) -> Self {
        Field::of(dotted).into()
    }

    pub fn is_user(&self) -> bool {
        matches!(self, Self::Field(..) | Self::File(..))
    }

    fn lines_later(&self, lines: usize) -> Self {
        match self {
            Self::Field(field, line) => Self::Field(field.clone(), line + lines),
            Self::File(path, line) => Self::File(path.clone(), line + lines),
            other => other.clone(),
        }
    }
}

impl From<Field> for Origin {
    fn from(field: Field) -> Self {
        Self::Field(field, 0)
    }
}

/// A value that is not text, with the place that gave it.
#[derive(Clone, Debug, PartialEq)]
pub struct Given<T> {
    pub value: T,
    pub origin: Origin,
}

#[derive(Clone, Debug, Default)]
pub struct Text {
    string: String,
    /// Where each piece ends, in order.
    pieces: Vec<(usize, Origin)>,
}

impl Text {
    pub fn new(string: impl Into<String>, origin: impl Into<Origin>) -> Self {
        let string = string.into();
        Self { pieces: vec![(string.len(), origin.into())], string }
    }

    /// Text whose lines stand one under another in their source.
    pub fn block(string: &str, first: impl Into<Origin>) -> Self {
        let first = first.into();
        let mut text = Self::new("", first.clone());
        for (index, line) in string.split_inclusive('\n').enumerate() {
            text.push(line, &first.lines_later(index));
        }
        text
    }

    pub fn push(&mut self, string: &str, origin: &Origin) {
        self.string.push_str(string);
        match self.pieces.last_mut() {
            Some((end, last)) if last == origin => *end = self.string.len(),
            _ if string.is_empty() => {}
            _ => self.pieces.push((self.string.len(), origin.clone())),
        }
    }

    pub fn append(&mut self, other: &Text) {
        other.pieces_in(0..other.len()).for_each(|(piece, origin)| self.push(piece, origin));
    }

    pub fn slice(&self, range: Range<usize>) -> Text {
        let mut text = Text::default();
        self.pieces_in(range).for_each(|(piece, origin)| text.push(piece, origin));
        text
    }

    /// Rewrites each piece, as quoting does, and keeps its origin.
    pub fn map(&self, change: impl Fn(&str) -> String) -> Text {
        let mut text = Text::new("", self.origin());
        self.pieces_in(0..self.len()).for_each(|(piece, origin)| text.push(&change(piece), origin));
        text
    }

    pub fn join<'a>(items: impl IntoIterator<Item = &'a Text>, separator: &str) -> Text {
        let mut text = Text::default();
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                text.push(separator, &item.origin());
            }
            text.append(item);
        }
        text
    }

    pub fn with_final_newline(mut self) -> Text {
        if let Some((end, _)) =
            self.pieces.last_mut().filter(|_| !self.string.is_empty() && !self.string.ends_with('\n'))
        {
            self.string.push('\n');
            *end += 1;
        }
        self
    }

    pub fn as_str(&self) -> &str {
        &self.string
    }

    /// Where the text starts.
    pub fn origin(&self) -> Origin {
        self.pieces.first().map(|(_, origin)| origin.clone()).unwrap_or_default()
    }

    pub fn pieces_in(&self, range: Range<usize>) -> impl Iterator<Item = (&str, &Origin)> {
        let first = self.pieces.partition_point(|(end, _)| *end <= range.start);
        let mut start = range.start;
        self.pieces[first..].iter().map_while(move |(end, origin)| {
            let piece = (start < range.end).then(|| &self.string[start..range.end.min(*end)])?;
            start = *end;
            Some((piece, origin))
        })
    }

    /// Who is answerable for a stretch: the piece that holds `needle`, else the user's longest piece.
    pub fn origin_in(&self, range: Range<usize>, needle: &str) -> Origin {
        let pieces = self.pieces_in(range).filter(|(piece, _)| !piece.is_empty());
        let rank = |(piece, origin): &(&str, &Origin)| {
            let holds = !needle.is_empty() && piece.contains(needle);
            (holds, origin.is_user() && !piece.trim().is_empty(), piece.len())
        };
        pieces.max_by_key(rank).map(|(_, origin)| origin.clone()).unwrap_or_default()
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.string
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        self.string == other.string
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.string)
    }
}

/// Builds text in one author's name, around pieces that keep their own origins.
pub struct Writer {
    text: Text,
    author: Origin,
}

impl Writer {
    pub fn new(author: impl Into<Origin>) -> Self {
        Self { text: Text::default(), author: author.into() }
    }

    pub fn put(&mut self, string: &str) -> &mut Self {
        self.text.push(string, &self.author);
        self
    }

    pub fn text(&mut self, text: &Text) -> &mut Self {
        self.text.append(text);
        self
    }

    pub fn finish(&mut self) -> Text {
        std::mem::take(&mut self.text)
    }
}

/// Turns byte offsets into line numbers, counted from 1, and back.
#[derive(Clone, Debug)]
pub struct Lines {
    starts: Vec<usize>,
    length: usize,
}

impl Lines {
    pub fn of(text: &str) -> Self {
        let starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { starts, length: text.len() }
    }

    pub fn line_at(&self, offset: usize) -> usize {
        self.starts.partition_point(|start| *start <= offset)
    }

    pub fn range(&self, line: usize) -> Range<usize> {
        let start_of = |index: usize| self.starts.get(index).copied().unwrap_or(self.length);
        start_of(line.saturating_sub(1))..start_of(line)
    }
}
