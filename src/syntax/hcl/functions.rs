//! Terraform's functions. One that we lack gives an unknown value.

use std::collections::{BTreeMap, HashSet};

use ipnet::IpNet;

use super::{Data, Evaluator, Source, Value, encode};
use crate::model::error::{Error, Result};
use crate::model::limits;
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

    fn on_strings(&self, call: &Call) -> Result<Option<Value>> {
        let kept = |keep: &dyn Fn(&str) -> &str| -> Result<Value> {
            let text = call.text(0)?;
            let part = keep(&text);
            let start = text.find(part).unwrap_or(0);
            Ok(Value::of_text(text.slice(start..start + part.len())))
        };
        Ok(Some(match call.name {
            "tostring" if call.at(0)?.is_null() => call.at(0)?.clone(),
            "tostring" => Value::of_text(call.text(0)?),
            "lower" => Value::of_text(call.text(0)?.map(str::to_lowercase)),
            "upper" => Value::of_text(call.text(0)?.map(str::to_uppercase)),
            "trimspace" => kept(&|text| text.trim())?,
            "chomp" => kept(&|text| text.trim_end_matches(['\r', '\n']))?,
            "trim" | "trimprefix" | "trimsuffix" => {
                let cut = call.text(1)?;
                kept(&|text| match call.name {
                    "trim" => text.trim_matches(|c| cut.contains(c)),
                    "trimprefix" => text.strip_prefix(cut.as_str()).unwrap_or(text),
                    _ => text.strip_suffix(cut.as_str()).unwrap_or(text),
                })?
            }
            "startswith" => call.made(Data::Bool(call.text(0)?.starts_with(call.text(1)?.as_str()))),
            "endswith" => call.made(Data::Bool(call.text(0)?.ends_with(call.text(1)?.as_str()))),
            "strcontains" => call.made(Data::Bool(call.text(0)?.contains(call.text(1)?.as_str()))),
            "split" => call.list(call.text(1)?.split(call.text(0)?.as_str()).map(|part| call.string(part))),
            "substr" => {
                let (text, offset, length) = (call.text(0)?, call.at(1)?.number()?, call.at(2)?.number()?);
                let skipped = if offset < 0.0 { text.chars().count() as f64 + offset } else { offset };
                let length = if length < 0.0 { usize::MAX } else { length as usize };
                call.string(text.chars().skip(skipped as usize).take(length).collect::<String>())
            }
            "indent" => {
                let (spaces, text) = (call.size(0)?, call.text(1)?);
                self.within_size(spaces.saturating_mul(text.matches('\n').count() + 1))?;
                Value::of_text(text.map(|piece| piece.replace('\n', &format!("\n{}", " ".repeat(spaces)))))
            }
            "join" => {
                let lists = call.arguments.iter().skip(1).map(Value::items).collect::<Result<Vec<_>>>()?;
                let items = lists.into_iter().flatten().map(Value::text).collect::<Result<Vec<_>>>()?;
                self.within_size(items.len() * call.text(0)?.len())?;
                Value::of_text(Text::join(&items, &call.text(0)?))
            }
            "replace" => {
                let (text, from, to) = (call.text(0)?, call.text(1)?, call.text(2)?);
                let is_regex = from.len() > 1 && from.starts_with('/') && from.ends_with('/');
                let pattern = if is_regex { from[1..from.len() - 1].into() } else { regex::escape(&from) };
                let pattern = regex::Regex::new(&pattern).map_err(|error| call.failure(error))?;
                self.within_size(pattern.find_iter(&text).count() * to.len() + to.matches('$').count() * text.len())?;
                call.string(pattern.replace_all(&text, if is_regex { to.to_string() } else { to.replace('$', "$$") }))
            }
            "regexall" | "regex" => {
                let (pattern, text) =
                    (regex::Regex::new(&call.text(0)?).map_err(|error| call.failure(error))?, call.text(1)?);
                if pattern.capture_names().flatten().next().is_some() {
                    return Ok(None);
                }
                let mut matches = pattern.captures_iter(&text).map(|groups| match groups.len() {
                    1 => call.string(&groups[0]),
                    _ => call
                        .list(groups.iter().skip(1).map(|group| call.string(group.map_or("", |group| group.as_str())))),
                });
                if call.name == "regexall" {
                    call.list(matches)
                } else {
                    matches.next().ok_or_else(|| call.failure("no match"))?
                }
            }
            "format" => {
                return encode::format(&call.text(0)?, &call.arguments[1..]).map(|text| text.map(Value::of_text));
            }
            "formatlist" => {
                let (pattern, lists) = (call.text(0)?, &call.arguments[1..]);
                let rows = lists.iter().filter_map(|list| list.items().ok()).map(<[Value]>::len).min().unwrap_or(1);
                self.within_size(
                    rows * (pattern.len()
                        + lists.iter().filter(|cell| cell.items().is_err()).map(|cell| cell.weight).sum::<usize>()),
                )?;
                let row = |index: usize| {
                    let cells = lists.iter().map(|list| list.items().map_or(list, |items| &items[index]).clone());
                    encode::format(&pattern, &cells.collect::<Vec<_>>())
                };
                let texts = (0..rows).map(row).collect::<Result<Option<Vec<_>>>>()?;
                return Ok(texts.map(|texts| call.list(texts.into_iter().map(Value::of_text))));
            }
            _ => return Ok(None),
        }))
    }

    fn on_collections(&self, call: &Call) -> Result<Option<Value>> {
        let items = || call.at(0)?.items();
        let is_blank = |value: &Value| value.is_null() || value.text().is_ok_and(|text| text.is_empty());
        Ok(Some(match call.name {
            "tolist" => Value { is_set: false, ..call.at(0)?.clone() },
            "tomap" | "sensitive" | "nonsensitive" => call.at(0)?.clone(),
            "merge" => {
                let mut merged = BTreeMap::new();
                for map in call.arguments.iter().filter(|map| !map.is_null()) {
                    merged.extend(map.entries()?.clone());
                }
                Value::map(merged, call.origin)
            }
            "concat" => call.list(call.arguments.iter().map(Value::items).collect::<Result<Vec<_>>>()?.concat()),
            "lookup" => {
                let key = call.text(1)?;
                let found = call.at(0)?.entries()?.get(key.as_str()).or(call.arguments.get(2));
                found.cloned().ok_or_else(|| call.failure(format!("no key `{key}`")))?
            }
            "length" => call.made(Data::Number(match &call.at(0)?.data {
                Data::Text(text) => text.chars().count(),
                _ => call.at(0)?.pairs()?.len(),
            } as f64)),
            "element" => {
                let (items, index) = (items()?, call.at(1)?.number()? as i64);
                index
                    .checked_rem_euclid(items.len() as i64)
                    .map(|index| items[index as usize].clone())
                    .ok_or_else(|| call.failure("the list is empty"))?
            }
            "one" => items()?.first().cloned().unwrap_or_else(|| call.made(Data::Null)),
            "slice" => call
                .list(items()?.get(call.size(1)?..call.size(2)?).ok_or_else(|| call.failure("out of range"))?.to_vec()),
            "keys" => call.list(call.at(0)?.pairs()?.into_iter().map(|(key, _)| key)),
            "values" => call.list(call.at(0)?.entries()?.values().cloned()),
            "zipmap" => {
                let keys = items()?.iter().map(|key| Ok(key.text()?.to_string())).collect::<Result<Vec<_>>>()?;
                Value::map(keys.into_iter().zip(call.at(1)?.items()?.to_vec()), call.origin)
            }
            "flatten" => call.list(flattened(items()?)),
            "compact" => call.list(items()?.iter().filter(|item| !is_blank(item)).cloned()),
            "reverse" => call.list(items()?.iter().rev().cloned()),
            "distinct" | "toset" | "sort" => {
                let (mut items, mut seen) = (items()?.to_vec(), HashSet::new());
                items.retain(|item| call.name == "sort" || seen.insert(item.to_json().to_string()));
                if call.name != "distinct" {
                    items.sort_by_cached_key(|item| item.text().map(|text| text.to_string()).ok());
                }
                Value { is_set: call.name == "toset", ..call.list(items) }
            }
            "contains" => {
                let wanted = call.at(1)?.to_json();
                call.made(Data::Bool(items()?.iter().any(|item| item.to_json() == wanted)))
            }
            "alltrue" => call.made(Data::Bool(items()?.iter().all(|item| item.truth() == Ok(true)))),
            "anytrue" => call.made(Data::Bool(items()?.iter().any(|item| item.truth() == Ok(true)))),
            "coalesce" | "coalescelist" => {
                let is_empty =
                    |value: &Value| is_blank(value) || call.name == "coalescelist" && value.children().next().is_none();
                call.arguments
                    .iter()
                    .find(|value| !is_empty(value))
                    .cloned()
                    .ok_or_else(|| call.failure("every argument is empty"))?
            }
            _ => return Ok(None),
        }))
    }

    fn on_numbers(&self, call: &Call) -> Result<Option<Value>> {
        let numbers = || call.arguments.iter().map(Value::number).collect::<Result<Vec<_>>>();
        Ok(Some(call.made(match call.name {
            "tonumber" | "tobool" if call.at(0)?.is_null() => Data::Null,
            "tonumber" => Data::Number(call.at(0)?.number()?),
            "tobool" => Data::Bool(call.at(0)?.truth()?),
            "floor" => Data::Number(call.at(0)?.number()?.floor()),
            "ceil" => Data::Number(call.at(0)?.number()?.ceil()),
            "abs" => Data::Number(call.at(0)?.number()?.abs()),
            "min" => Data::Number(numbers()?.into_iter().fold(call.at(0)?.number()?, f64::min)),
            "max" => Data::Number(numbers()?.into_iter().fold(call.at(0)?.number()?, f64::max)),
            "range" => {
                let (start, end, step) = match numbers()?[..] {
                    [end] => (0.0, end, 1f64.copysign(end)),
                    [start, end] => (start, end, 1f64.copysign(end - start)),
                    [start, end, step] => (start, end, step),
                    _ => return Err(call.failure("it takes one to three numbers")),
                };
                let count = ((end - start) / step).ceil() as usize;
                if count > 1024 {
                    return Err(call.failure("more than Terraform's limit of 1024 values"));
                }
                call.list((0..count).map(|index| call.made(Data::Number(start + index as f64 * step)))).data
            }
            "cidrhost" | "cidrsubnet" => {
                let cidr: IpNet = call.text(0)?.parse().map_err(|error| call.failure(error))?;
                let is_host = call.name == "cidrhost";
                let new_bits =
                    if is_host { cidr.max_prefix_len() - cidr.prefix_len() } else { call.size(1)?.min(128) as u8 };
                let index = call.size(if is_host { 1 } else { 2 })?;
                let subnets = cidr.trunc().subnets(cidr.prefix_len().saturating_add(new_bits));
                let subnet =
                    subnets.ok().filter(|_| index < limits::YAML_NODES).and_then(|mut subnets| subnets.nth(index));
                let Some(subnet) = subnet.filter(|_| call.at(1).and_then(Value::number).is_ok_and(|n| n >= 0.0)) else {
                    return Ok(None);
                };
                call.string(if is_host { subnet.addr().to_string() } else { subnet.to_string() }).data
            }
            _ => return Ok(None),
        })))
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

fn flattened(items: &[Value]) -> Vec<Value> {
    items.iter().flat_map(|item| item.items().map_or_else(|_| vec![item.clone()], flattened)).collect()
}
