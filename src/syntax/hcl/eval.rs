//! Expressions.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap};

use hcl_edit::Span;
use hcl_edit::expr::{BinaryOp, BinaryOperator, Conditional, Expression, ForExpr, FuncCall, ObjectKey, UnaryOperator};

use super::template::Quoting;
use super::{Data, Source, Value};
use crate::model::error::{Error, Result};
use crate::model::limits;
use crate::model::text::Origin;

/// Gives the shown path and the text of a file that an expression names.
pub type ReadFile<'a> = &'a dyn Fn(&str) -> Result<(String, String)>;

/// Expressions within expressions, counting those reached through locals and templates.
const DEPTH: usize = 8 * limits::NESTING;

pub struct Evaluator<'a> {
    pub variables: HashMap<String, Value>,
    pub locals: HashMap<String, (&'a Source, &'a Expression)>,
    pub(super) read_file: ReadFile<'a>,
    /// None while a local is being worked out.
    known_locals: RefCell<HashMap<String, Option<Value>>>,
    steps: Cell<usize>,
    depth: Cell<usize>,
    passed_limit: OnceCell<String>,
}

/// Where an expression stands, and the names bound there.
#[derive(Clone)]
pub struct Frame<'a> {
    pub source: &'a Source,
    pub bindings: Vec<(String, Value)>,
    /// A template file sees only its bindings.
    pub is_template: bool,
}

impl<'a> Frame<'a> {
    pub fn of(source: &'a Source) -> Self {
        Self { source, bindings: Vec::new(), is_template: false }
    }

    pub(super) fn in_loop(&self, key_name: Option<&str>, value_name: &str, (key, value): (Value, Value)) -> Self {
        let mut frame = self.clone();
        frame.bindings.extend(key_name.map(|name| (name.into(), key)));
        frame.bindings.push((value_name.into(), value));
        frame
    }

    pub(super) fn binding(&self, name: &str) -> Option<&Value> {
        self.bindings.iter().rev().find(|(bound, _)| bound == name).map(|(_, value)| value)
    }
}

impl<'a> Evaluator<'a> {
    pub fn new(read_file: ReadFile<'a>) -> Self {
        let (variables, locals, known_locals, passed_limit) = Default::default();
        Self { variables, locals, read_file, known_locals, passed_limit, steps: Cell::new(0), depth: Cell::new(0) }
    }

    pub fn eval(&self, expression: &Expression, frame: &Frame) -> Result<Value> {
        self.depth.set(self.depth.get() + 1);
        let result = self.spend(1).and_then(|()| self.compute(expression, frame));
        self.depth.set(self.depth.get() - 1);
        let result = result.and_then(|value| self.within_size(value.weight).map(|()| value));
        result.map_err(|error| error.in_file(&frame.source.path).at_line(frame.source.line(expression.span())))
    }

    pub(super) fn spend(&self, steps: usize) -> Result<()> {
        self.steps.set(self.steps.get().saturating_add(steps));
        if self.depth.get() > DEPTH {
            return Err(self.give_up(format!("this nests deeper than the limit of {DEPTH}")));
        }
        if self.steps.get() > limits::HCL_STEPS {
            let steps = || format!("this takes more than the limit of {} steps", limits::HCL_STEPS);
            return Err(Error::new(self.passed_limit.get_or_init(steps)));
        }
        Ok(())
    }

    pub(super) fn within_size(&self, bytes: usize) -> Result<()> {
        if bytes > limits::VALUE_BYTES {
            return Err(self.give_up("this value grows past the limit of 1 MiB".into()));
        }
        Ok(())
    }

    /// Uses up the steps, so that `try` cannot hide a limit.
    fn give_up(&self, cause: String) -> Error {
        self.steps.set(usize::MAX);
        Error::new(self.passed_limit.get_or_init(|| cause))
    }

    fn compute(&self, expression: &Expression, frame: &Frame) -> Result<Value> {
        let origin = frame.source.origin(expression.span());
        let plain = |data| Ok(Value::new(data, &origin));
        match expression {
            Expression::Null(_) => plain(Data::Null),
            Expression::Bool(flag) => plain(Data::Bool(*flag.value())),
            Expression::Number(number) => plain(Data::Number(number.value().as_f64().unwrap_or(0.0))),
            Expression::String(text) => Ok(Value::string(text.value(), &origin)),
            Expression::Array(items) => {
                Ok(Value::list(items.iter().map(|item| self.eval(item, frame)).collect::<Result<Vec<_>>>()?, &origin))
            }
            Expression::Object(object) => {
                let mut map = BTreeMap::new();
                for (key, item) in object.iter() {
                    let key = match key {
                        ObjectKey::Ident(name) => name.as_str().into(),
                        ObjectKey::Expression(key) => self.eval(key, frame)?.text()?.to_string(),
                    };
                    // A finding about an input points at the input, not at the local behind it.
                    let value = self.eval(item.expr(), frame)?;
                    map.insert(key, Value { origin: frame.source.origin(item.expr().span()), ..value });
                }
                Ok(Value::map(map, &origin))
            }
            Expression::StringTemplate(template) => {
                match template.as_single_element().and_then(|e| e.as_interpolation()) {
                    Some(interpolation) => self.eval(&interpolation.expr, frame),
                    None => self.template(template, Quoting::Quoted, frame, &origin),
                }
            }
            Expression::HeredocTemplate(heredoc) => {
                let written = expression.span().and_then(|span| frame.source.text.get(span)).unwrap_or_default();
                let quoting = if written.starts_with("<<-") { Quoting::Indented } else { Quoting::Raw };
                self.template(&heredoc.template, quoting, frame, &origin)
            }
            Expression::Parenthesis(inner) => self.eval(inner.inner(), frame),
            Expression::Variable(name) => match frame.binding(name.as_str()) {
                Some(value) => Ok(value.clone()),
                None if frame.is_template => {
                    let names = frame.bindings.iter().map(|(name, _)| name.as_str());
                    let hint = crate::model::words::did_you_mean(crate::model::words::closest(name.as_str(), names));
                    let name = name.as_str();
                    Err(Error::new(format!(
                        "the template has no variable `{name}`; write `$${{` for a plain `${{`.{hint}"
                    )))
                }
                None => plain(Data::Unknown(name.as_str().into())),
            },
            Expression::Conditional(conditional) => self.conditional(conditional, frame),
            Expression::FuncCall(call) => self.call(call, frame, &origin),
            Expression::Traversal(traversal) => self.traversal(traversal, frame, &origin),
            Expression::UnaryOp(operation) => {
                let value = self.eval(&operation.expr, frame)?;
                match (value.blur(), operation.operator.value()) {
                    (Some(unknown), _) => Ok(unknown),
                    (None, UnaryOperator::Neg) => plain(Data::Number(0.0 - value.number()?)),
                    (None, UnaryOperator::Not) => plain(Data::Bool(!value.truth()?)),
                }
            }
            Expression::BinaryOp(operation) => self.binary(operation, frame).map(|data| Value::new(data, &origin)),
            Expression::ForExpr(comprehension) => self.comprehension(comprehension, frame, &origin),
        }
    }

    fn conditional(&self, conditional: &Conditional, frame: &Frame) -> Result<Value> {
        let condition = self.eval(&conditional.cond_expr, frame)?;
        let Some(unknown) = condition.blur() else {
            let mut branches = [&conditional.false_expr, &conditional.true_expr];
            branches.rotate_left(usize::from(condition.truth()?));
            let value = self.eval(branches[0], frame)?;
            // The two branches share one type.
            let is_text = matches!(value.data, Data::Bool(_) | Data::Number(_)) && branches[1].as_str().is_some();
            return if is_text { value.text().map(Value::of_text) } else { Ok(value) };
        };
        Ok(match (self.eval(&conditional.true_expr, frame), self.eval(&conditional.false_expr, frame)) {
            (Ok(a), Ok(b)) => common(&a, &b, &unknown),
            _ => unknown,
        })
    }

    fn binary(&self, operation: &BinaryOp, frame: &Frame) -> Result<Data> {
        use BinaryOperator::*;
        let operator = *operation.operator.value();
        let left = self.eval(&operation.lhs_expr, frame)?;
        let decides = |value: &Value| matches!((operator, value.truth()), (And, Ok(false)) | (Or, Ok(true)));
        if decides(&left) {
            return Ok(Data::Bool(operator == Or));
        }
        let right = self.eval(&operation.rhs_expr, frame)?;
        if decides(&right) {
            return Ok(Data::Bool(operator == Or));
        }
        if matches!(operator, Eq | NotEq)
            && (left.is_null() || right.is_null())
            && !left.is_unknown()
            && !right.is_unknown()
        {
            return Ok(Data::Bool((left.is_null() == right.is_null()) == (operator == Eq)));
        }
        if let Some(unknown) = left.deep_blur().or_else(|| right.deep_blur()) {
            return Ok(unknown.data);
        }
        Ok(match operator {
            And | Or => Data::Bool(left.truth().and(right.truth())?),
            Eq | NotEq => Data::Bool((left.to_json() == right.to_json()) == (operator == Eq)),
            Less => Data::Bool(left.number()? < right.number()?),
            LessEq => Data::Bool(left.number()? <= right.number()?),
            Greater => Data::Bool(left.number()? > right.number()?),
            GreaterEq => Data::Bool(left.number()? >= right.number()?),
            Plus => decimal(left.number()? + right.number()?),
            Minus => decimal(left.number()? - right.number()?),
            Mul => decimal(left.number()? * right.number()?),
            Div | Mod if right.number()? == 0.0 => return Err(Error::new("this divides by zero")),
            Div => Data::Number(left.number()? / right.number()?),
            Mod => Data::Number(left.number()? % right.number()?),
        })
    }

    fn comprehension(&self, comprehension: &ForExpr, frame: &Frame, origin: &Origin) -> Result<Value> {
        let intro = &comprehension.intro;
        let collection = self.eval(&intro.collection_expr, frame)?;
        if let Some(unknown) = collection.blur() {
            return Ok(unknown);
        }
        let (mut items, mut groups, mut weight) = (Vec::new(), BTreeMap::<String, Vec<Value>>::new(), 0);
        for pair in collection.pairs()? {
            let frame = frame.in_loop(intro.key_var.as_ref().map(|name| name.as_str()), intro.value_var.as_str(), pair);
            if let Some(filter) = &comprehension.cond {
                let keep = self.eval(&filter.expr, &frame)?;
                match keep.blur() {
                    Some(unknown) => return Ok(unknown),
                    None if !keep.truth()? => continue,
                    None => {}
                }
            }
            let value = self.eval(&comprehension.value_expr, &frame)?;
            weight += value.weight;
            self.within_size(weight)?;
            match &comprehension.key_expr {
                Some(key) => groups.entry(self.eval(key, &frame)?.text()?.to_string()).or_default().push(value),
                None => items.push(value),
            }
        }
        let entry = |(key, mut values): (String, Vec<Value>)| {
            (key, if comprehension.grouping { Value::list(values, origin) } else { values.swap_remove(0) })
        };
        Ok(if comprehension.key_expr.is_some() {
            Value::map(groups.into_iter().map(entry), origin)
        } else {
            Value::list(items, origin)
        })
    }

    fn call(&self, call: &FuncCall, frame: &Frame, origin: &Origin) -> Result<Value> {
        let name = call.name.name.as_str();
        if matches!(name, "try" | "can") {
            let first = call.args.iter().map(|argument| self.eval(argument, frame)).find_map(Result::ok);
            self.spend(0)?;
            return match (name, first) {
                ("try", first) => first.ok_or_else(|| Error::new("every argument of `try` fails")),
                (_, Some(value)) if value.is_unknown() => Ok(value.blur().unwrap_or(value)),
                (_, first) => Ok(Value::new(Data::Bool(first.is_some()), origin)),
            };
        }
        let mut arguments = call.args.iter().map(|argument| self.eval(argument, frame)).collect::<Result<Vec<_>>>()?;
        if let Some(last) = arguments.pop_if(|last| call.args.expand_final() && !last.is_unknown()) {
            arguments.extend_from_slice(last.items()?);
        }
        self.spend(arguments.iter().map(|argument| argument.weight / 64).sum())?;
        self.function(name, &arguments, origin)
    }

    pub(super) fn local(&self, name: &str) -> Result<Option<Value>> {
        let Some((source, expression)) = self.locals.get(name) else { return Ok(None) };
        if let Some(known) = self.known_locals.borrow().get(name) {
            return known.clone().map(Some).ok_or_else(|| Error::new(format!("local.{name} refers to itself")));
        }
        self.known_locals.borrow_mut().insert(name.into(), None);
        let value = self.eval(expression, &Frame::of(source));
        self.known_locals.borrow_mut().remove(name);
        let value = value?;
        self.known_locals.borrow_mut().insert(name.into(), Some(value.clone()));
        Ok(Some(value))
    }
}

/// Terraform's numbers are wide enough that 0.1 + 0.2 is 0.3.
fn decimal(number: f64) -> Data {
    let rounded = format!("{number:.14e}").parse().ok().filter(|_| number.fract() != 0.0);
    Data::Number(rounded.unwrap_or(number))
}

/// What two possible values agree on, with `unknown` wherever they differ.
fn common(a: &Value, b: &Value, unknown: &Value) -> Value {
    match (&a.data, &b.data) {
        _ if a.to_json() == b.to_json() => a.clone(),
        (Data::Map(left), Data::Map(right)) if left.keys().eq(right.keys()) => {
            let entries = left.iter().zip(right.values()).map(|((key, a), b)| (key.clone(), common(a, b, unknown)));
            Value::map(entries, &a.origin)
        }
        _ => unknown.clone(),
    }
}
