//! nodeadm's `maxPodsExpression`.

use cel::{Context, Program, Value};

use crate::facts::instances::InstanceType;
use crate::model::{limits, words};

const VARIABLES: [&str; 3] = ["default_enis", "ips_per_eni", "max_pods"];
/// The functions of Go's CEL that can take part in a sum of three integers.
const CONVERSIONS: [&str; 4] = ["int", "uint", "double", "dyn"];

/// The pods, or why nodeadm falls back to its formula. None for an expression that we do not follow.
pub fn evaluate(expression: &str, instance: &InstanceType) -> Option<Result<u32, String>> {
    if expression.len() > limits::EXPRESSION_BYTES
        || expression.matches(['(', '?', '+', '-', '*', '/', '%', '!', '.']).count() > limits::NESTING / 2
        // Go's CEL refuses to compare numbers of different types, and ours does not.
|| expression.contains('?') && (expression.contains('.') || expression.contains("double") || expression.contains("uint")) || expression.contains(['[', '{', '"', '\''])
    {
        return None;
    }
    let Ok(program) = Program::compile(expression) else { return Some(Err("it does not parse".into())) };
    // Go's CEL checks every name before it runs, even in a branch that is not taken.
    let references = program.references();
    let is_known_function = |name: &&str| CONVERSIONS.contains(name) || !name.starts_with(char::is_alphabetic);
    let stray = references
        .variables()
        .into_iter()
        .filter(|name| !VARIABLES.contains(name))
        .chain(references.functions().into_iter().filter(|name| !is_known_function(name)))
        .min();
    if let Some(name) = stray {
        return Some(Err(format!("it has no `{name}`, only {}", words::list(VARIABLES))));
    }
    let mut context = Context::default();
    for (name, value) in VARIABLES.into_iter().zip([instance.enis, instance.addresses_per_eni, instance.eni_pods()]) {
        context.add_variable_from_value(name, i64::from(value));
    }
    let pods = match program.execute(&context) {
        Ok(Value::Int(pods)) => pods,
        Ok(Value::UInt(pods)) => pods.try_into().unwrap_or(i64::MAX),
        Ok(Value::Float(pods)) => pods as i64,
        Ok(_) => return Some(Err("its result is not a number".into())),
        Err(error) => return Some(Err(error.to_string())),
    };
    Some(
        i32::try_from(pods)
            .ok()
            .filter(|pods| *pods > 0)
            .map(i32::unsigned_abs)
            .ok_or_else(|| format!("it gives {pods}")),
    )
}
