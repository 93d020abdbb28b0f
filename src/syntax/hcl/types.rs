//! A variable's type constraint, as far as it changes the value: `optional` attributes and conversions.

use hcl_edit::expr::{Expression, ObjectKey};

use super::{Data, Evaluator, Frame, Value};
use crate::model::error::Result;

impl Evaluator<'_> {
    pub fn conform(&self, value: Value, constraint: &Expression, frame: &Frame) -> Result<Value> {
        let origin = value.origin.clone();
        let call = constraint.as_func_call();
        let name = call.map(|call| call.name.name.as_str()).or(constraint.as_variable().map(|name| name.as_str()));
        let inner = call.and_then(|call| call.args.get(0));
        if let (Some("optional"), Some(inner), Some(call)) = (name, inner, call) {
            let default = call.args.get(1).filter(|_| value.is_null());
            return self.conform(default.map_or(Ok(value), |default| self.eval(default, frame))?, inner, frame);
        }
        Ok(match (name, inner, &value.data) {
            (Some("string"), _, Data::Bool(_) | Data::Number(_)) => Value::of_text(value.text()?),
            (Some("number"), _, Data::Text(_)) if value.blur().is_none() => {
                Value::new(Data::Number(value.number()?), &origin)
            }
            (Some("bool"), _, Data::Text(_)) if value.blur().is_none() => {
                Value::new(Data::Bool(value.truth()?), &origin)
            }
            (Some(kind @ ("list" | "set")), Some(inner), Data::List(items)) => {
                let items = items.iter().map(|item| self.conform(item.clone(), inner, frame));
                let list = Value::list(items.collect::<Result<Vec<_>>>()?, &origin);
                if kind == "set" { self.function("toset", &[list], &origin)? } else { list }
            }
            (Some("map"), Some(inner), Data::Map(map)) => {
                let entries =
                    map.iter().map(|(key, item)| Ok((key.clone(), self.conform(item.clone(), inner, frame)?)));
                Value::map(entries.collect::<Result<Vec<_>>>()?, &origin)
            }
            (Some("object"), Some(Expression::Object(attributes)), Data::Map(map)) => {
                let mut entries = Vec::new();
                for (key, attribute) in attributes.iter() {
                    let key = match key {
                        ObjectKey::Ident(name) => name.as_str(),
                        ObjectKey::Expression(name) => name.as_str().unwrap_or_default(),
                    };
                    let given = map.get(key).cloned().unwrap_or_else(|| Value::new(Data::Null, &origin));
                    entries.push((key.to_string(), self.conform(given, attribute.expr(), frame)?));
                }
                Value::map(entries, &origin)
            }
            _ => value,
        })
    }
}
