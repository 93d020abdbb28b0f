//! One instance of a module block.

use super::inputs::Inputs;
use super::release::{self, Entry, Release};
use super::scope::{ModuleBlock, Scope};
use crate::model::error::Result;
use crate::syntax::hcl::{Data, Frame, Value};

const META_ARGUMENTS: [&str; 6] = ["source", "version", "count", "for_each", "providers", "depends_on"];
const MOST_INSTANCES: usize = 1000;

pub struct Call<'a> {
    pub scope: &'a Scope<'a>,
    pub block: &'a ModuleBlock<'a>,
    pub entry: Entry,
    pub release: Release,
    /// `each` or `count`.
    bindings: Vec<(String, Value)>,
}

/// An attribute's value, unless it is absent or null.
pub fn attribute(
    scope: &Scope,
    block: &ModuleBlock,
    name: &str,
    bindings: &[(String, Value)],
) -> Result<Option<Value>> {
    let Some((source, expression)) = block.attributes.get(name) else { return Ok(None) };
    let value = scope.evaluator.eval(expression, &Frame { bindings: bindings.to_vec(), ..Frame::of(source) })?;
    Ok((!value.is_null()).then(|| Value { origin: block.origin_of(name), ..value }))
}

impl<'a> Call<'a> {
    /// None for another module, or for one that is switched off. An unknown number of instances counts as one.
    pub fn instances(scope: &'a Scope<'a>, block: &'a ModuleBlock<'a>) -> Result<Vec<Self>> {
        let Some((entry, release)) = release::identify(block, scope.read_file) else { return Ok(Vec::new()) };
        let known = |name| {
            Ok::<_, crate::model::error::Error>(
                attribute(scope, block, name, &[])?.filter(|value| value.blur().is_none()),
            )
        };
        let bound = |name: &str, fields: Vec<(&str, Value)>| {
            let fields = fields.into_iter().map(|(key, value)| (key.to_string(), value));
            vec![(name.to_string(), Value::map(fields, &block.origin_of(name)))]
        };
        let all: Vec<_> = if let Some(each) = known("for_each")? {
            each.pairs()?.into_iter().map(|(key, value)| bound("each", vec![("key", key), ("value", value)])).collect()
        } else if let Some(count) = known("count")? {
            let index = |index: usize| Value::new(Data::Number(index as f64), &count.origin);
            (0..(count.number()? as usize).min(MOST_INSTANCES + 1))
                .map(|it| bound("count", vec![("index", index(it))]))
                .collect()
        } else {
            vec![Vec::new()]
        };
        if all.len() > MOST_INSTANCES {
            let cause = format!("this module has more instances than the limit of {MOST_INSTANCES}");
            return Err(Value::new(Data::Null, &block.origin_of("")).error(cause));
        }
        let mut calls = Vec::new();
        for bindings in all {
            let call = Self { scope, block, entry, release, bindings };
            let switch = call.get(if release.major == 17 { "create_eks" } else { "create" })?;
            if switch.is_none_or(|create| create.truth() != Ok(false)) {
                calls.push(call);
            }
        }
        Ok(calls)
    }

    pub fn get(&self, name: &str) -> Result<Option<Value>> {
        attribute(self.scope, self.block, name, &self.bindings)
    }

    /// A cluster input, by its name in v21.
    pub fn cluster_input(&self, name: &str) -> Result<Option<Value>> {
        self.get(&self.release.cluster_input(name))
    }

    /// A sub-module's arguments, less those that describe the cluster.
    pub fn as_inputs(&self) -> Result<Inputs> {
        let mut inputs = Inputs::empty(self.block.origin_of(""));
        let is_own = |name: &&&str| !META_ARGUMENTS.contains(name) && !name.starts_with("cluster_");
        for name in self.block.attributes.keys().filter(is_own) {
            inputs.values.extend(self.get(name)?.map(|value| (name.to_string(), value)));
        }
        Ok(inputs)
    }
}
