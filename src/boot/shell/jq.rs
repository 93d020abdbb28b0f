//! The part of jq that edits a config: paths, assignments, `del`, `+`, `*` and `//`. Anything else gives None.

use std::collections::HashMap;

use serde_json::{Map, Value as Json, json};

use crate::model::{limits, opaque};

pub struct Call<'a> {
    filter: &'a str,
    pub files: Vec<&'a String>,
    variables: HashMap<&'a str, Json>,
    letters: String,
}

enum Filter {
    /// Keys from the input down.
    Path(Vec<Json>),
    Constant(Json),
    Array(Vec<Filter>),
    Object(Vec<(String, Filter)>),
    Binary(&'static str, Box<Filter>, Box<Filter>),
    Call(String, Option<Box<Filter>>),
}

/// The loosest first.
const OPERATORS: [&[&str]; 5] = [&["|"], &["//"], &["|=", "+=", "*=", "="], &["+"], &["*"]];

impl<'a> Call<'a> {
    pub fn parse(arguments: &'a [String]) -> Option<Self> {
        let (mut operands, mut variables, mut letters) = (Vec::new(), HashMap::new(), String::new());
        let mut words = arguments.iter();
        while let Some(word) = words.next() {
            match word.as_str() {
                "--arg" | "--argjson" => {
                    let (name, value) = (words.next()?, words.next()?);
                    let is_text = word == "--arg" || opaque::is_whole(value);
                    variables
                        .insert(name.as_str(), if is_text { json!(value) } else { serde_json::from_str(value).ok()? });
                }
                "--raw-output" | "--slurp" | "--null-input" | "--compact-output" => letters += &word[2..3],
                option if option.len() > 1 && option.starts_with('-') => letters += &option[1..],
                _ => operands.push(word),
            }
        }
        let (filter, files) = operands.split_first().filter(|_| letters.chars().all(|c| "rsncM".contains(c)))?;
        Some(Self { filter, files: files.to_vec(), variables, letters })
    }

    pub fn apply(&self, input: &str) -> Option<String> {
        let mut parser = Parser { rest: self.filter, variables: &self.variables, terms: 0 };
        let filter = parser.expression(0).filter(|_| parser.rest.trim().is_empty())?;
        let documents: Vec<Json> =
            serde_json::Deserializer::from_str(input).into_iter().collect::<Result<_, _>>().ok()?;
        let inputs = match () {
            () if self.letters.contains('n') => vec![Json::Null],
            () if self.letters.contains('s') => vec![documents.into()],
            () => documents,
        };
        let print = |output: Json| match output {
            Json::String(text) if self.letters.contains('r') || opaque::is_whole(&text) => text + "\n",
            _ if self.letters.contains('c') => format!("{output}\n"),
            _ => format!("{output:#}\n"),
        };
        inputs.iter().map(|input| filter.run(input).map(print)).collect()
    }
}

impl Filter {
    fn run(&self, input: &Json) -> Option<Json> {
        Some(match self {
            Self::Constant(value) => value.clone(),
            Self::Path(keys) => keys
                .iter()
                .try_fold(input, |value, key| match (value, key) {
                    (Json::Object(_) | Json::Null, Json::String(key)) => Some(&value[key]),
                    (Json::Array(_) | Json::Null, _) => Some(&value[key.as_u64()? as usize]),
                    _ => None,
                })?
                .clone(),
            Self::Array(items) => items.iter().map(|item| item.run(input)).collect::<Option<_>>()?,
            Self::Object(entries) => {
                entries.iter().map(|(key, item)| Some((key.clone(), item.run(input)?))).collect::<Option<_>>()?
            }
            Self::Call(name, argument) => match (name.as_str(), argument, input) {
                ("del", Some(path), _) => path.with(input, None)?,
                (_, _, Json::String(text)) if opaque::is_whole(text) => input.clone(),
                ("split", Some(separator), Json::String(text)) => text.split(separator.run(input)?.as_str()?).collect(),
                ("tonumber", None, Json::String(text)) => Json::Number(text.parse().ok()?),
                _ => return None,
            },
            Self::Binary(operator, left, right) => match *operator {
                "|" => {
                    right.run(&left.run(input).filter(|value| value.to_string().len() <= limits::VALUE_BYTES / 16)?)?
                }
                "//" => {
                    left.run(input).filter(|value| !value.is_null() && *value != false).or_else(|| right.run(input))?
                }
                "=" => left.with(input, Some(right.run(input)?))?,
                "|=" => left.with(input, Some(right.run(&left.run(input)?)?))?,
                "+=" | "*=" => {
                    left.with(input, Some(combine(left.run(input)?, right.run(input)?, *operator == "*=")?))?
                }
                _ => combine(left.run(input)?, right.run(input)?, *operator == "*")?,
            },
        })
    }

    /// The input with this path set, or with None, deleted.
    fn with(&self, input: &Json, value: Option<Json>) -> Option<Json> {
        let Self::Path(keys) = self else { return None };
        let Some((last, parents)) = keys.split_last() else { return value };
        let mut output = input.clone();
        let parent = parents
            .iter()
            .try_fold(&mut output, |inner, key| Some(object(inner)?.entry(key.as_str()?).or_insert(Json::Null)))?;
        match value {
            Some(value) => object(parent)?.insert(last.as_str()?.into(), value),
            None => object(parent)?.shift_remove(last.as_str()?),
        };
        Some(output)
    }
}

fn object(value: &mut Json) -> Option<&mut Map<String, Json>> {
    if value.is_null() {
        *value = json!({});
    }
    value.as_object_mut()
}

fn combine(left: Json, right: Json, multiplies: bool) -> Option<Json> {
    Some(match (left, right) {
        (Json::Object(mut left), Json::Object(right)) => {
            for (key, value) in right {
                let inner =
                    left.get(&key).filter(|inner| multiplies && inner.is_object() && value.is_object()).cloned();
                left.insert(key, if let Some(inner) = inner { combine(inner, value, true)? } else { value });
            }
            left.into()
        }
        (Json::Number(a), Json::Number(b)) => {
            if multiplies { a.as_i64()?.checked_mul(b.as_i64()?) } else { a.as_i64()?.checked_add(b.as_i64()?) }?.into()
        }
        _ if multiplies => return None,
        (Json::Null, only) | (only, Json::Null) => only,
        (Json::Array(left), Json::Array(right)) => [left, right].concat().into(),
        (Json::String(left), Json::String(right)) => (left + &right).into(),
        _ => return None,
    })
}

struct Parser<'a> {
    rest: &'a str,
    variables: &'a HashMap<&'a str, Json>,
    terms: usize,
}

impl<'a> Parser<'a> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    fn name(&mut self) -> &'a str {
        self.take(self.rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(self.rest.len()))
    }

    fn string(&mut self) -> Option<String> {
        let mut stream = serde_json::Deserializer::from_str(self.rest).into_iter::<String>();
        let text = stream.next()?.ok()?;
        self.take(stream.byte_offset());
        Some(text)
    }

    fn expression(&mut self, level: usize) -> Option<Filter> {
        let Some(operators) = OPERATORS.get(level) else { return self.term() };
        let mut left = self.expression(level + 1)?;
        while let Some(operator) = operators
            .iter()
            .find(|operator| !self.rest.trim_start().starts_with(&format!("{operator}=")) && self.eat(operator))
        {
            left = Filter::Binary(operator, Box::new(left), Box::new(self.expression(level + 1)?));
        }
        Some(left)
    }

    fn enclosed(&mut self, close: &str) -> Option<Filter> {
        self.expression(0).filter(|_| self.eat(close))
    }

    fn separated<T>(&mut self, close: &str, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            (items.is_empty() || self.eat(",")).then_some(())?;
            self.rest = self.rest.trim_start();
            items.push(item(self)?);
        }
        Some(items)
    }

    fn term(&mut self) -> Option<Filter> {
        self.terms += 1;
        self.rest = self.rest.trim_start();
        Some(match self.rest.chars().next().filter(|_| self.terms <= 4 * limits::NESTING)? {
            '.' => self.path()?,
            '"' => Filter::Constant(self.string()?.into()),
            '‹' => Filter::Constant(self.take(opaque::spans(self.rest).next()?.end).into()),
            '$' if self.eat("$") => Filter::Constant(self.variables.get(self.name())?.clone()),
            '(' if self.eat("(") => self.enclosed(")")?,
            '[' if self.eat("[") => Filter::Array(self.separated("]", |parser| parser.expression(0))?),
            '{' if self.eat("{") => Filter::Object(self.separated("}", |parser| {
                let key = if parser.rest.starts_with('"') { parser.string()? } else { parser.name().into() };
                Some((key, parser.eat(":").then(|| parser.expression(1))??))
            })?),
            '0'..='9' | '-' => {
                let length =
                    self.rest.find(|c: char| !c.is_ascii_digit() && !".-".contains(c)).unwrap_or(self.rest.len());
                Filter::Constant(Json::Number(self.take(length).parse().ok()?))
            }
            _ => match self.name() {
                name @ ("true" | "false" | "null") => Filter::Constant(name.parse().ok()?),
                name => {
                    Filter::Call(name.into(), if self.eat("(") { Some(Box::new(self.enclosed(")")?)) } else { None })
                }
            },
        })
    }

    fn path(&mut self) -> Option<Filter> {
        let mut keys = Vec::new();
        while keys.len() < limits::NESTING && self.rest.starts_with(['.', '[']) {
            match (self.take(1), self.rest.chars().next()) {
                ("[", _) => keys.push(self.enclosed("]")?.run(&Json::Null)?),
                (_, Some('"')) => keys.push(self.string()?.into()),
                _ => keys.extend(Some(self.name()).filter(|name| !name.is_empty()).map(Json::from)),
            }
        }
        Some(Filter::Path(keys))
    }
}
