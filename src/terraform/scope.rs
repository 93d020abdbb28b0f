//! What a folder declares: variables with their values, locals, and module blocks.

use hcl_edit::Span;
use hcl_edit::expr::Expression;
use hcl_edit::structure::{Block, Body};
use indexmap::IndexMap;

use crate::model::error::{Error, Result};
use crate::model::text::Origin;
use crate::syntax::hcl::{Evaluator, Frame, ReadFile, Source, Value};

/// No variable, but `--var` gives it too.
pub const WORKSPACE: &str = "terraform.workspace";

type Attributes<'a> = IndexMap<&'a str, (&'a Source, &'a Expression)>;

pub struct ModuleBlock<'a> {
    pub name: &'a str,
    pub source: &'a Source,
    pub span: std::ops::Range<usize>,
    pub attributes: Attributes<'a>,
}

pub struct Scope<'a> {
    pub evaluator: Evaluator<'a>,
    pub read_file: ReadFile<'a>,
    pub modules: Vec<ModuleBlock<'a>>,
    declared: IndexMap<&'a str, Attributes<'a>>,
}

fn attributes<'a>(source: &'a Source, block: &'a Block) -> Attributes<'a> {
    block.body.attributes().map(|attribute| (attribute.key.as_str(), (source, &attribute.value))).collect()
}

fn is_override(source: &Source) -> bool {
    source.path.rsplit(['/', '\\', '_']).next() == Some("override.tf")
}

impl<'a> Scope<'a> {
    pub fn new(files: &'a [(&'a Source, Body)], read_file: ReadFile<'a>) -> Self {
        let mut scope =
            Self { evaluator: Evaluator::new(read_file), read_file, modules: Vec::new(), declared: IndexMap::new() };

        let (overrides, plain): (Vec<_>, Vec<_>) = files.iter().partition(|(source, _)| is_override(source));
        for (source, body) in plain.into_iter().chain(overrides) {
            for block in body.blocks() {
                let attributes = attributes(source, block);
                match (block.ident.as_str(), block.labels.first().map(|label| label.as_str())) {
                    ("locals", _) => {
                        scope.evaluator.locals.extend(attributes.into_iter().map(|(name, at)| (name.into(), at)))
                    }
                    ("variable", Some(name)) => scope.declared.entry(name).or_default().extend(attributes),
                    ("module", Some(name)) => {
                        match scope.modules.iter_mut().find(|module| module.name == name && is_override(source)) {
                            Some(module) => module.attributes.extend(attributes),
                            None => scope.modules.push(ModuleBlock {
                                name,
                                source,
                                span: block.span().unwrap_or_default(),
                                attributes,
                            }),
                        }
                    }
                    _ => {}
                }
            }
        }
        scope
    }

    /// Gives each variable its value, and returns the assigned names that no block declares.
    pub fn assign(&mut self, files: Vec<Result<Source>>, assignments: &[String]) -> Result<Vec<String>> {
        let (declared, mut undeclared) = (&self.declared, Vec::new());
        let mut given = IndexMap::new();
        for file in files {
            given.extend(self.values_in(file?)?);
        }
        for assignment in assignments {
            let (name, text) = assignment
                .split_once('=')
                .ok_or_else(|| Error::new(format!("`--var {assignment}` must be NAME=VALUE")))?;
            match declared.get(name) {
                Some(declaration) => drop(given.insert(name.into(), self.argument(name, text, declaration)?)),
                None if name == WORKSPACE => {
                    drop(self.evaluator.variables.insert(name.into(), Value::string(text, &Origin::Module)))
                }
                None => undeclared.push(name.into()),
            }
        }
        for (name, declaration) in declared {
            let written = |key: &str| {
                declaration.get(key).map(|(source, it)| self.evaluator.eval(it, &Frame::of(source))).transpose()
            };
            let refuses_null = written("nullable")?.is_some_and(|nullable| nullable.truth() == Ok(false));
            let own = given.swap_remove(*name).filter(|value| !(refuses_null && value.is_null()));
            let Some(mut value) = own.or(written("default")?) else { continue };
            if let Some((source, constraint)) = declaration.get("type") {
                value = self.evaluator.conform(value, constraint, &Frame::of(source))?;
            }
            self.evaluator.variables.insert(name.to_string(), value);
        }
        Ok(undeclared)
    }

    fn values_in(&self, mut file: Source) -> Result<Vec<(String, Value)>> {
        if file.path.ends_with(".json") {
            let located = |error: serde_json::Error| Error::new(format!("not valid JSON: {error}")).in_file(&file.path);
            let json = serde_json::from_str(&file.text).map_err(located)?;
            return Ok(Value::from_json(&json, &file.origin(None)).entries()?.clone().into_iter().collect());
        }
        let body = file.body()?;
        let frame = Frame::of(&file);
        body.attributes().map(|it| Ok((it.key.as_str().into(), self.evaluator.eval(&it.value, &frame)?))).collect()
    }

    /// As in Terraform, the text is an expression only for a variable declared with a complex type.
    fn argument(&self, name: &str, text: &str, declaration: &Attributes) -> Result<Value> {
        let is_complex = match declaration.get("type") {
            Some((_, constraint)) => {
                constraint.as_variable().is_none_or(|name| !["string", "number", "bool"].contains(&name.as_str()))
            }
            None => declaration.get("default").is_some_and(|(_, default)| default.is_array() || default.is_object()),
        };
        if !is_complex {
            return Ok(Value::string(text, &Origin::Module));
        }
        let source = Source::new(&format!("--var {name}"), text.into());
        let value = self.evaluator.eval(&source.expression()?, &Frame::of(&source))?;
        Ok(Value::from_json(&value.to_json(), &Origin::Module))
    }

    /// The module block whose output this unknown value is, and the output's name.
    pub fn module_behind(&self, value: &Value) -> Option<(&ModuleBlock<'a>, String)> {
        let text = value.text().ok()?;
        let reference = crate::model::opaque::name(crate::model::opaque::first(&text)?).trim_start_matches('~');
        let (name, output) = reference.strip_prefix("module.")?.split_once('.')?;
        Some((self.modules.iter().find(|module| module.name == name)?, output.trim_start_matches("0.").into()))
    }
}

impl ModuleBlock<'_> {
    /// An attribute that Terraform wants written out, such as `source`.
    pub fn literal(&self, name: &str) -> Option<&str> {
        self.attributes.get(name)?.1.as_str()
    }

    pub fn has(&self, name: &str) -> bool {
        self.attributes.contains_key(name)
    }

    pub fn origin_of(&self, name: &str) -> Origin {
        match self.attributes.get(name) {
            Some((source, expression)) => source.origin(expression.span()),
            None => self.source.origin(Some(self.span.clone())),
        }
    }
}
