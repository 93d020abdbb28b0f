//! YAML as Kubernetes' Go decoder reads it: YAML 1.1 scalars, and the last of duplicate keys wins.

use std::collections::HashMap;

use indexmap::IndexMap;
use saphyr_parser::{Event, Parser, ScalarStyle, Span};

use super::SyntaxError;
use crate::model::limits;
use crate::model::tree::{Tree, Value};

pub struct Documents {
    pub first: Tree,
    /// Where a second document with content starts.
    pub second_line: Option<usize>,
}

pub fn parse(text: &str) -> Result<Documents, SyntaxError> {
    let mut reader = Reader { events: Parser::new_from_str(text), anchors: HashMap::new(), nodes: 0 };
    let first = reader.document()?.unwrap_or_default();
    let second = reader.document().ok().flatten().filter(|tree| tree.value != Value::Null);
    Ok(Documents { first, second_line: second.and_then(|tree| tree.line) })
}

struct Reader<'a, I: Iterator<Item = Result<(Event<'a>, Span), saphyr_parser::ScanError>>> {
    events: I,
    /// Each anchored tree, with its number of nodes.
    anchors: HashMap<usize, (Tree, usize)>,
    nodes: usize,
}

impl<'a, I: Iterator<Item = Result<(Event<'a>, Span), saphyr_parser::ScanError>>> Reader<'a, I> {
    fn next(&mut self) -> Result<(Event<'a>, usize), SyntaxError> {
        match self.events.next() {
            Some(Ok((event, span))) => Ok((event, span.start.line())),
            Some(Err(error)) => Err(SyntaxError::new(error.marker().line(), error.info())),
            None => Ok((Event::StreamEnd, 0)),
        }
    }

    fn document(&mut self) -> Result<Option<Tree>, SyntaxError> {
        loop {
            match self.next()?.0 {
                Event::DocumentStart(_) => return self.node(0),
                Event::StreamEnd => return Ok(None),
                _ => {}
            }
        }
    }

    /// The next node, or None at the end of a collection.
    fn node(&mut self, depth: usize) -> Result<Option<Tree>, SyntaxError> {
        let (event, line) = self.next()?;
        let nodes_before = self.nodes;
        self.spend(1, line)?;
        if depth > limits::NESTING {
            return Err(SyntaxError::new(line, format!("nested deeper than the limit of {}", limits::NESTING)));
        }
        let (value, anchor) = match event {
            Event::Scalar(text, ScalarStyle::Plain, anchor, None) => (plain_scalar(&text), anchor),
            Event::Scalar(text, _, anchor, Some(tag)) if tag.suffix != "str" => (plain_scalar(&text), anchor),
            Event::Scalar(text, _, anchor, _) => (Value::Str(text.into()), anchor),
            Event::Alias(anchor) => {
                self.spend(self.anchors.get(&anchor).map_or(0, |(_, nodes)| *nodes), line)?;
                return Ok(Some(self.anchors.get(&anchor).map(|(tree, _)| tree.clone()).unwrap_or_default()));
            }
            Event::SequenceStart(anchor, _) => {
                let items = std::iter::from_fn(|| self.node(depth + 1).transpose());
                (Value::List(items.collect::<Result<_, _>>()?), anchor)
            }
            Event::MappingStart(anchor, _) => (Value::Map(self.mapping(depth + 1)?), anchor),
            _ => return Ok(None),
        };
        // A long string counts as many nodes, or aliases of it would cost memory for free.
        self.spend(if let Value::Str(text) = &value { text.len() / 64 } else { 0 }, line)?;
        let tree = Tree::new(value, Some(line));
        if anchor > 0 {
            self.anchors.insert(anchor, (tree.clone(), self.nodes - nodes_before));
        }
        Ok(Some(tree))
    }

    fn mapping(&mut self, depth: usize) -> Result<IndexMap<String, Tree>, SyntaxError> {
        let mut map = IndexMap::new();
        while let Some(key) = self.node(depth)? {
            let value = self.node(depth)?.unwrap_or_default();
            if key.as_str() == Some("<<") {
                for (name, inherited) in value.items().iter().flat_map(Tree::entries) {
                    map.entry(name.into()).or_insert_with(|| inherited.clone());
                }
            } else {
                map.insert(key.to_string(), Tree { line: key.line, ..value });
            }
        }
        Ok(map)
    }

    fn spend(&mut self, nodes: usize, line: usize) -> Result<(), SyntaxError> {
        self.nodes += nodes;
        if self.nodes > limits::YAML_NODES {
            return Err(SyntaxError::new(line, format!("it expands past the limit of {} values", limits::YAML_NODES)));
        }
        Ok(())
    }
}

pub fn plain_scalar(text: &str) -> Value {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => Value::Bool(true),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => Value::Bool(false),
        _ => number(text).unwrap_or_else(|| Value::Str(text.into())),
    }
}

fn number(text: &str) -> Option<Value> {
    text.trim_start_matches(['-', '+', '.']).chars().next().filter(char::is_ascii_digit)?;
    let digits = text.replace('_', "");
    let in_base = |(prefix, base): (&str, u32)| i64::from_str_radix(digits.strip_prefix(prefix)?, base).ok();
    let integer = [("0x", 16), ("0o", 8), ("0b", 2), ("0", 8), ("", 10)].into_iter().find_map(in_base);
    integer.map(Value::Int).or_else(|| digits.parse().ok().map(Value::Float))
}
