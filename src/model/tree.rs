//! YAML, TOML and JSON as one tree, each value with the line that set it.

use std::fmt;

use indexmap::IndexMap;
use serde_json::Value as Json;

use super::opaque;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tree {
    /// None where the AMI supplies the value.
    pub line: Option<usize>,
    pub value: Value,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(String),
    List(Vec<Tree>),
    Map(IndexMap<String, Tree>),
}

impl Tree {
    pub fn new(value: Value, line: Option<usize>) -> Self {
        Self { line, value }
    }

    pub fn from_json(json: &Json, line: Option<usize>) -> Self {
        let value = match json {
            Json::Null => Value::Null,
            Json::Bool(flag) => Value::Bool(*flag),
            Json::Number(number) => number.as_i64().map_or(Value::Float(number.as_f64().unwrap_or(0.0)), Value::Int),
            Json::String(text) => Value::Str(text.clone()),
            Json::Array(items) => Value::List(items.iter().map(|item| Self::from_json(item, line)).collect()),
            Json::Object(map) => {
                Value::Map(map.iter().map(|(key, item)| (key.clone(), Self::from_json(item, line))).collect())
            }
        };
        Self { line, value }
    }

    pub fn to_json(&self) -> Json {
        match &self.value {
            Value::Null => Json::Null,
            Value::Bool(flag) => (*flag).into(),
            Value::Int(number) => (*number).into(),
            Value::Float(number) => (*number).into(),
            Value::Str(text) => text.as_str().into(),
            Value::List(items) => items.iter().map(Self::to_json).collect(),
            Value::Map(map) => map.iter().map(|(key, item)| (key.clone(), item.to_json())).collect(),
        }
    }

    pub fn get(&self, key: &str) -> Option<&Tree> {
        match &self.value {
            Value::Map(map) => map.get(key).filter(|tree| tree.value != Value::Null),
            _ => None,
        }
    }

    pub fn at(&self, dotted: &str) -> Option<&Tree> {
        dotted.split('.').try_fold(self, Self::get)
    }

    /// The entry at a path, made along the way where it is missing.
    pub fn entry<'a>(&mut self, path: impl IntoIterator<Item = &'a str>) -> &mut Tree {
        path.into_iter().fold(self, |tree, key| tree.make_map().entry(key.into()).or_default())
    }

    pub fn make_map(&mut self) -> &mut IndexMap<String, Tree> {
        if !self.is_map() {
            self.value = Value::Map(IndexMap::new());
        }
        match &mut self.value {
            Value::Map(map) => map,
            _ => unreachable!("just made a map"),
        }
    }

    pub fn is_map(&self) -> bool {
        matches!(self.value, Value::Map(_))
    }

    pub fn entries(&self) -> impl Iterator<Item = (&str, &Tree)> {
        let map = if let Value::Map(map) = &self.value { Some(map) } else { None };
        map.into_iter().flatten().map(|(key, tree)| (key.as_str(), tree))
    }

    /// A list's items, or a lone value as one item.
    pub fn items(&self) -> &[Tree] {
        match &self.value {
            Value::List(items) => items,
            Value::Null => &[],
            _ => std::slice::from_ref(self),
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Value::Str(text) = &self.value { Some(text) } else { None }
    }

    pub fn as_int(&self) -> Option<i64> {
        if let Value::Int(number) = self.value { Some(number) } else { None }
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Value::Bool(flag) = self.value { Some(flag) } else { None }
    }

    /// A value that is not known may turn out to have any type.
    pub fn is_opaque(&self) -> bool {
        self.as_str().is_some_and(opaque::is_whole)
    }

    pub fn type_name(&self) -> &'static str {
        match self.value {
            Value::Null => "nothing",
            Value::Bool(_) => "a boolean",
            Value::Int(_) => "an integer",
            Value::Float(_) => "a decimal number",
            Value::Str(_) => "a string",
            Value::List(_) => "a list",
            Value::Map(_) => "a map",
        }
    }

    /// Lays `later` over this tree: maps merge and all else is replaced. `lost` hears of each value that changes.
    pub fn overlay(&mut self, later: &Tree, path: &str, lost: &mut impl FnMut(&str, &Tree, &Tree)) {
        if let (Value::Map(map), true) = (&mut self.value, later.is_map()) {
            for (key, tree) in later.entries() {
                let path = if path.is_empty() { key.into() } else { format!("{path}.{key}") };
                map.entry(key.into()).or_default().overlay(tree, &path, lost);
            }
            self.line = later.line.or(self.line);
        } else {
            if self.value != Value::Null && self.to_json() != later.to_json() {
                lost(path, self, later);
            }
            *self = later.clone();
        }
    }

    pub fn renumber(&mut self, line_of: &impl Fn(usize) -> Option<usize>) {
        self.line = self.line.and_then(line_of);
        match &mut self.value {
            Value::List(items) => items.iter_mut().for_each(|item| item.renumber(line_of)),
            Value::Map(map) => map.values_mut().for_each(|item| item.renumber(line_of)),
            _ => {}
        }
    }
}

/// For messages: strings are bare, and collections are joined with commas.
impl fmt::Display for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.value {
            Value::Str(text) => f.write_str(text),
            Value::List(items) => f.write_str(&super::words::list(items)),
            Value::Map(map) => f.write_str(&super::words::list(map.iter().map(|(key, item)| format!("{key}={item}")))),
            _ => write!(f, "{}", self.to_json()),
        }
    }
}
