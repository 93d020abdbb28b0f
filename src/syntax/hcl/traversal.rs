//! References, attributes, indexes and splats.

use hcl_edit::expr::{Expression, Traversal, TraversalOperator};

use super::{Data, Evaluator, Frame, Value};
use crate::model::error::{Error, Result};
use crate::model::text::{Origin, Text};

impl Evaluator<'_> {
    pub(super) fn traversal(&self, traversal: &Traversal, frame: &Frame, origin: &Origin) -> Result<Value> {
        let operators: Vec<&TraversalOperator> = traversal.operators.iter().map(|operator| operator.value()).collect();
        if let (Expression::Variable(root), [TraversalOperator::GetAttr(name), rest @ ..]) =
            (&traversal.expr, &*operators)
            && frame.binding(root.as_str()).is_none()
            && !frame.is_template
        {
            let unknown = || Value::new(Data::Unknown(format!("{}.{}", root.as_str(), name.as_str())), origin);
            let start = match root.as_str() {
                "var" => self.variables.get(name.as_str()).cloned().unwrap_or_else(unknown),
                "local" => self.local(name.as_str())?.unwrap_or_else(unknown),
                "terraform" => {
                    self.variables.get(&format!("terraform.{}", name.as_str())).cloned().unwrap_or_else(unknown)
                }
                "path" => Value::string(".", origin),
                _ => unknown(),
            };
            return self.follow(start, rest, frame);
        }
        self.follow(self.eval(&traversal.expr, frame)?, &operators, frame)
    }

    fn follow(&self, mut value: Value, operators: &[&TraversalOperator], frame: &Frame) -> Result<Value> {
        for (position, operator) in operators.iter().enumerate() {
            let key = match operator {
                TraversalOperator::GetAttr(name) => Value::string(name.as_str(), &value.origin),
                TraversalOperator::LegacyIndex(index) => Value::string(index.value().to_string(), &value.origin),
                TraversalOperator::Index(index) => self.eval(index, frame)?,
                TraversalOperator::AttrSplat(_) | TraversalOperator::FullSplat(_) => {
                    let items = match &value.data {
                        Data::Unknown(_) => return Ok(value.blur().unwrap_or(value)),
                        Data::List(items) => items.to_vec(),
                        Data::Null => Vec::new(),
                        _ => vec![value.clone()],
                    };
                    // After `.*`, an index applies to the list and not to each item.
                    let rest = &operators[position + 1..];
                    let ends = |next: &&TraversalOperator| {
                        matches!((operator, next), (TraversalOperator::AttrSplat(_), TraversalOperator::Index(_)))
                    };
                    let (each, whole) = rest.split_at(rest.iter().position(ends).unwrap_or(rest.len()));
                    let items = items.into_iter().map(|item| self.follow(item, each, frame));
                    return self.follow(Value::list(items.collect::<Result<Vec<_>>>()?, &value.origin), whole, frame);
                }
            };
            value = match key.blur() {
                Some(unknown) => unknown,
                None => element(&value, &key.text()?)?,
            };
        }
        Ok(value)
    }
}

fn element(collection: &Value, key: &Text) -> Result<Value> {
    let found = match &collection.data {
        Data::Unknown(name) => Some(Value::new(Data::Unknown(format!("{name}.{key}")), &collection.origin)),
        Data::Map(map) => map.get(key.as_str()).cloned(),
        Data::List(items) => key.parse().ok().and_then(|index: usize| items.get(index).cloned()),
        _ => None,
    };
    found.ok_or_else(|| Error::new(format!("this value has no element `{key}`")))
}
