//! Terraform's functions. One that we lack gives an unknown value.

mod collections;
mod numbers;
mod strings;

use super::{Data, Evaluator, Source, Value, encode};
use crate::model::error::{Error, Result};
use crate::model::text::{Origin, Text};
use crate::syntax::{encoding, yaml};

/// These place an unknown string in their result without looking at it.
const CARRY_TEXT: [&str; 13] = [
    "join",
    "format",
    "formatlist",
    "jsonencode",
    "yamlencode",
    "templatefile",
    "indent",
    "chomp",
    "trimspace",
    "tostring",
    "sensitive",
    "nonsensitive",
    "coalesce",
];
/// These need to know only the shape of their collections.
const CARRY_ITEMS: [&str; 17] = [
    "merge",
    "concat",
    "lookup",
    "length",
    "element",
    "keys",
    "values",
    "flatten",
    "tolist",
    "tomap",
    "toset",
    "zipmap",
    "coalescelist",
    "slice",
    "one",
    "compact",
    "distinct",
];

struct Call<'a> {
    name: &'a str,
    arguments: &'a [Value],
    origin: &'a Origin,
}

impl Call<'_> {
    fn at(&self, index: usize) -> Result<&Value> {
        self.arguments.get(index).ok_or_else(|| Error::new(format!("`{}` needs more arguments", self.name)))
    }

    fn text(&self, index: usize) -> Result<Text> {
        self.at(index)?.text()
    }

    fn size(&self, index: usize) -> Result<usize> {
        Ok(self.at(index)?.number()? as usize)
    }

    fn made(&self, data: Data) -> Value {
        Value::new(data, self.origin)
    }

    fn string(&self, text: impl Into<String>) -> Value {
        Value::string(text, self.origin)
    }

    fn list(&self, items: impl IntoIterator<Item = Value>) -> Value {
        Value::list(items, self.origin)
    }

    fn failure(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(format!("`{}`: {cause}", self.name))
    }

    /// The unknown that makes the whole result unknown, if there is one.
    fn spoiler(&self) -> Option<Value> {
        let unknown = |value: &Value| value.blur().filter(|_| value.is_unknown());
        match self.name {
            "join" => self.arguments.iter().skip(1).find_map(unknown),
            "templatefile" => self.arguments.first()?.blur().or_else(|| unknown(self.arguments.get(1)?)),
            "formatlist" => self.arguments.iter().find_map(unknown),
            "lookup" => self.arguments.iter().take(2).find_map(Value::blur),
            "flatten" => self.arguments.iter().flat_map(|list| list.children().chain([list])).find_map(unknown),
            name if CARRY_TEXT.contains(&name) => None,
            name if CARRY_ITEMS.contains(&name) => self.arguments.iter().find_map(Value::blur),
            _ => self.arguments.iter().find_map(Value::deep_blur),
        }
    }
}

impl Evaluator<'_> {
    pub(super) fn function(&self, name: &str, arguments: &[Value], origin: &Origin) -> Result<Value> {
        let call = Call { name, arguments, origin };
        if let Some(unknown) = call.spoiler() {
            return Ok(unknown);
        }
        for family in [Self::on_strings, Self::on_collections, Self::on_numbers, Self::on_documents] {
            if let Some(value) = family(self, &call)? {
                return Ok(value);
            }
        }
        Ok(call.made(Data::Unknown(format!("~{name}"))))
    }

    fn on_documents(&self, call: &Call) -> Result<Option<Value>> {
        Ok(Some(match call.name {
            "jsonencode" => call.string(encode::json(call.at(0)?)),
            "yamlencode" => Value::of_text(encode::yaml(call.at(0)?)),
            "jsondecode" => Value::from_json(
                &serde_json::from_str(&call.text(0)?).map_err(|error| call.failure(error))?,
                call.origin,
            ),
            "yamldecode" => {
                let documents = yaml::parse(&call.text(0)?).map_err(|error| call.failure(error.cause))?;
                Value::from_json(&documents.first.to_json(), call.origin)
            }
            "base64encode" => call.string(encoding::to_base64(call.text(0)?.as_str())),
            "base64decode" if call.text(0)?.is_empty() => call.string(""),
            "base64decode" => return Ok(encoding::unpack(&call.text(0)?).map(|text| call.string(text))),
            "abspath" | "pathexpand" => call.at(0)?.clone(),
            "file" | "filebase64" | "templatefile" => {
                // The file may be made by a step that runs before Terraform, so its absence is no error.
                let Ok((path, text)) = (self.read_file)(&call.text(0)?) else { return Ok(None) };
                self.spend(text.len() / 16 + 100)?;
                match call.name {
                    "file" => Value::of_text(Text::block(&text, Origin::File(path.into(), 1))),
                    "filebase64" => call.string(encoding::to_base64(text)),
                    _ => {
                        let bindings = call.at(1)?.entries()?.clone().into_iter().collect();
                        Value::of_text(self.template_file(&Source::new(&path, text), bindings)?)
                    }
                }
            }
            _ => return Ok(None),
        }))
    }
}
