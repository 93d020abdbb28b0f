//! Turns a stage's remedy into edits of the design that the faulty text came from.

use serde_json::Value as Json;

use super::Fix;
use crate::design::{Document, Edit};
use crate::model::field::{Field, Key};
use crate::model::observation::Remedy;
use crate::model::text::Lines;
use crate::model::words::excerpt;

/// `line` counts from 0 within the field's value.
pub fn fix(remedy: &Remedy, document: &Document, field: &Field, line: usize) -> Option<Fix> {
    let value = document.get(field)?;
    let text = value.as_str().unwrap_or_default();
    let range = Lines::of(text).range(line + 1);
    let (before, written, after) = (&text[..range.start], &text[range.clone()], &text[range.end..]);
    let set = |text: String| Edit::Set(field.clone(), text.into());
    Some(match remedy {
        Remedy::Replace { from, to } => {
            let edit = match replaced(&text[range.start..], from, to) {
                Some(rest) => set(format!("{before}{rest}")),
                None if field.keys().last() == Some(&Key::Name(from.clone())) => {
                    Edit::Rename(field.clone(), to.clone())
                }
                None if from.parse::<Json>().is_ok_and(|written| written == *value) => {
                    Edit::Set(field.clone(), to.parse::<Json>().ok()?)
                }
                None => return None,
            };
            let title = if from.trim_end() == to {
                "remove the final newline".into()
            } else {
                format!("write `{}` for `{}`", excerpt(to), excerpt(from))
            };
            Fix::safe(title, [edit])
        }
        Remedy::Prepend(start) => Fix::safe(format!("start with {}", start.trim()), [set(format!("{start}{text}"))]),
        Remedy::ContentType(kind) => {
            Fix::safe(format!("type the part {kind}"), [Edit::Set(field.sibling("content_type"), (*kind).into())])
        }
        Remedy::JoinTable => {
            Fix::safe(format!("drop the repeated {}", written.trim()), [set(joined_table(before, written, after))])
        }
        Remedy::MoveToEnv { name, value } => {
            let words = crate::syntax::shell::word_ranges(written).len();
            let is_alone = words == 1 + usize::from(written.starts_with("export "))
                && !written.starts_with([' ', '\t'])
                && !after.contains(name.as_str());
            let env = Edit::Set(Field::of("user_data.env").key(name), value.as_str().into());
            (!crate::model::opaque::contains(value)).then_some(())?;
            Fix::safe(
                format!("move {name} to [user_data.env]"),
                [env].into_iter().chain(is_alone.then(|| set(format!("{before}{after}")))).collect::<Vec<_>>(),
            )
        }
    })
}

/// Replaces the first `from` that is not the tail of a longer word, in either kind of quotes.
fn replaced(text: &str, from: &str, to: &str) -> Option<String> {
    let place = |from: &str| {
        let starts_word = |at: &usize| !text[..*at].ends_with(|c: char| c.is_alphanumeric() || "_-".contains(c));
        let at = text.match_indices(from).map(|(at, _)| at).find(starts_word)?;
        Some(format!("{}{to}{}", &text[..at], &text[at + from.len()..]))
    };
    place(from).or_else(|| place(&from.replace('"', "'")))
}

/// Moves the keys under a repeated header up under the first. With none in the text, that one is the module's.
fn joined_table(before: &str, header: &str, after: &str) -> String {
    let is_header =
        |line: &str| line.trim_start().starts_with("[settings") || line.trim_start().starts_with("[[settings");
    let section_length =
        |text: &str| text.split_inclusive('\n').take_while(|line| !is_header(line)).map(str::len).sum::<usize>();
    let (keys, rest) = after.split_at(section_length(after));
    let first = before.find(header.trim()).map_or(0, |at| at + before[at..].find('\n').map_or(0, |end| end + 1));
    let (head, tail) = before.split_at(first + section_length(&before[first..]));
    format!("{head}{keys}{}{tail}{rest}", if keys.is_empty() || keys.ends_with('\n') { "" } else { "\n" })
}
