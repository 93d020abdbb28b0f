//! `# nodeplan: key = value` comments, which say what the module has no input for.

use hcl_edit::Span;

use super::call::Call;
use super::inputs::Inputs;
use crate::model::error::{Error, Result};
use crate::model::group::Group;
use crate::model::text::{Origin, Text};
use crate::model::words;
use crate::syntax::hcl::{Frame, Source, Value};

const KEYS: [&str; 5] = ["service_cidr", "vpc_cidrs", "ami_release", "has_untainted_nodes", "allow"];

/// A comment inside a group speaks for that group, and one elsewhere in the block for all of them.
pub fn apply(call: &Call, groups: &mut [(Inputs, Group)]) -> Result<()> {
    let (source, mut offset) = (call.block.source, call.block.span.start);
    let collections =
        call.release.collections().iter().filter_map(|collection| call.block.attributes.get(collection.name));
    let spans: Vec<_> = collections.filter_map(|(_, expression)| expression.span()).collect();
    for line in source.text.get(call.block.span.clone()).unwrap_or_default().split_inclusive('\n') {
        let at = offset;
        offset += line.len();
        let Some(note) = line.trim().strip_prefix('#').and_then(|rest| rest.trim_start().strip_prefix("nodeplan:"))
        else {
            continue;
        };
        let Origin::File(file, number) = source.origin(Some(at..at)) else { continue };
        let start = |inputs: &Inputs| match &inputs.origin {
            Origin::File(own, start) if *own == file && *start < number => Some(*start),
            _ => None,
        };
        let is_inside = spans.iter().any(|span| span.contains(&at));
        let owner = groups.iter().filter_map(|(inputs, _)| start(inputs)).max().filter(|_| is_inside);
        for (_, group) in groups.iter_mut().filter(|(inputs, _)| owner.is_none() || start(inputs) == owner) {
            let located = |error: Error| {
                Error::new(format!("in this nodeplan comment, {}", error.cause)).in_file(&file).at_line(number)
            };
            set(call, note, &Origin::File(file.clone(), number), group).map_err(located)?;
        }
    }
    Ok(())
}

fn set(call: &Call, note: &str, origin: &Origin, group: &mut Group) -> Result<()> {
    let (key, written) = note.split_once('=').ok_or_else(|| Error::new("write `key = value`"))?;
    let source = Source::new("", written.trim().into());
    let value = call.scope.evaluator.eval(&source.expression()?, &Frame::of(&source))?;
    let text = |value: &Value| Ok::<_, Error>(Text::new(value.text()?.as_str(), origin.clone()));
    let texts = || value.items()?.iter().map(text).collect::<Result<Vec<_>>>();
    match key.trim() {
        "service_cidr" => group.cluster.service_cidr = text(&value)?,
        "vpc_cidrs" => group.cluster.vpc_cidrs = texts()?,
        "ami_release" => group.ami_release = Some(text(&value)?.parse().map_err(Error::new)?),
        "has_untainted_nodes" => group.cluster.has_untainted_nodes = value.truth()?,
        "allow" => group.allow.extend(texts()?.iter().map(Text::to_string)),
        other => return Err(Error::new(format!("`{other}` is no key. Use one of: {}", words::list(KEYS)))),
    }
    Ok(())
}
