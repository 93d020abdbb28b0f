//! Words: quoting, expansions and splitting.

use brush_parser::ParserOptions;
use brush_parser::word::{
    self, BraceExpressionMember, BraceExpressionOrText, Parameter, ParameterExpr, ParameterTestType, SpecialParameter,
    SubstringMatchKind, WordPiece, WordPieceWithSource,
};

use super::{Status, Stop, Walker, condition, pattern, printf};
use crate::model::{limits, opaque};

const MOST_BRACE_WORDS: usize = 10_000;

enum Chunk {
    /// Written without quotes.
    Bare(String),
    Quoted(String),
    /// The result of an expansion without quotes, which is split.
    Loose(String),
    /// Between two elements of `$@`.
    Gap,
}

type Expanded<T> = Result<T, Stop>;

impl Walker<'_> {
    /// A command's word, as the arguments that it becomes.
    pub(super) fn expand_fields(&mut self, word: &str) -> Expanded<Vec<String>> {
        let separators = self.variable("IFS").unwrap_or(" \t\n").to_string();
        let mut fields = Vec::new();
        for word in braces(word).ok_or(Stop::Limit)? {
            fields.extend(split(self.chunks(&word, false)?, &separators));
        }
        self.spend(fields.len() / 8)?;
        Ok(fields)
    }

    /// A word that is not split, such as the value of an assignment.
    pub(super) fn expand_whole(&mut self, word: &str) -> Expanded<String> {
        self.expand_escaping(word, str::to_string)
    }

    pub(super) fn expand_pattern(&mut self, word: &str) -> Expanded<String> {
        self.expand_escaping(word, pattern::escape)
    }

    pub(super) fn expand_escaping(&mut self, word: &str, escape: fn(&str) -> String) -> Expanded<String> {
        Ok(joined(self.chunks(word, false)?, escape))
    }

    /// The body of a here-document, where quotes are plain characters.
    pub(super) fn expand_document(&mut self, text: &str) -> Expanded<String> {
        if !text.contains(['$', '`', '\\']) {
            return Ok(text.into());
        }
        let Ok(pieces) = word::parse_heredoc(text, &ParserOptions::default()) else {
            return Ok(self.unknown("here-document"));
        };
        let mut chunks = Vec::new();
        self.add_pieces(&pieces, true, &mut chunks)?;
        Ok(joined(chunks, str::to_string))
    }

    fn chunks(&mut self, word: &str, is_quoted: bool) -> Expanded<Vec<Chunk>> {
        if !word.contains(['$', '`', '\\', '\'', '"', '~']) {
            return Ok(vec![if is_quoted { Chunk::Quoted(word.into()) } else { Chunk::Bare(word.into()) }]);
        }
        let mut chunks = Vec::new();
        match word::parse(word, &ParserOptions::default()) {
            Ok(pieces) => self.add_pieces(&pieces, is_quoted, &mut chunks)?,
            Err(_) => chunks.push(Chunk::Quoted(self.unknown("expansion"))),
        }
        Ok(chunks)
    }

    fn add_pieces(&mut self, pieces: &[WordPieceWithSource], is_quoted: bool, chunks: &mut Vec<Chunk>) -> Expanded<()> {
        let result = |text: String| if is_quoted { Chunk::Quoted(text) } else { Chunk::Loose(text) };
        let mut size = 0;
        for piece in pieces {
            let before = chunks.len();
            match &piece.piece {
                WordPiece::Text(text) if is_quoted => chunks.push(Chunk::Quoted(text.replace("\\\n", ""))),
                WordPiece::Text(text) => chunks.push(Chunk::Bare(text.clone())),
                WordPiece::SingleQuotedText(text) => chunks.push(Chunk::Quoted(text.clone())),
                WordPiece::AnsiCQuotedText(text) => chunks.push(Chunk::Quoted(printf::unescape(text))),
                WordPiece::EscapeSequence(text) => chunks.push(Chunk::Quoted(text[1..].replace('\n', ""))),
                WordPiece::TildeExpansion(_) => chunks.push(Chunk::Quoted("/root".into())),
                WordPiece::DoubleQuotedSequence(inner) | WordPiece::GettextDoubleQuotedSequence(inner)
                    if inner.is_empty() =>
                {
                    chunks.push(Chunk::Quoted(String::new()));
                }
                WordPiece::DoubleQuotedSequence(inner) | WordPiece::GettextDoubleQuotedSequence(inner) => {
                    self.add_pieces(inner, true, chunks)?
                }
                WordPiece::CommandSubstitution(source) | WordPiece::BackquotedCommandSubstitution(source) => {
                    chunks.push(result(self.substitute(source)?))
                }
                WordPiece::ArithmeticExpression(expression) => {
                    let number = self.arithmetic(&expression.value)?;
                    chunks.push(result(number.map_or_else(|| self.unknown("arithmetic"), |number| number.to_string())));
                }
                WordPiece::ParameterExpansion(expression) => chunks.extend(self.parameter(expression, is_quoted)?),
            }
            size += chunks[before..]
                .iter()
                .map(|chunk| if let Chunk::Quoted(text) | Chunk::Loose(text) = chunk { text.len() + 1 } else { 1 })
                .sum::<usize>();
            if size > limits::VALUE_BYTES {
                return Err(Stop::Limit);
            }
        }
        self.spend(size / 256)
    }

    fn substitute(&mut self, source: &str) -> Expanded<String> {
        let source = source.trim_start().strip_prefix('<').map_or_else(|| source.into(), |path| format!("cat {path}"));
        let (flow, output) = self.capture(|walker| {
            walker.subshell(|walker| {
                walker.state.process.options.errexit = false;
                walker.run_text(&source)
            })
        });
        self.substituted = flow?;
        Ok(output.trim_end_matches('\n').into())
    }

    /// A variable, including those that the shell or cloud-init always sets.
    pub(super) fn named(&self, name: &str) -> Option<String> {
        self.variable(name).map(String::from).or_else(|| match name {
            "EUID" | "UID" => Some("0".into()),
            "PWD" => Some(self.path(".")),
            "PATH" | "SHELL" | "HOSTNAME" | "BASH_SOURCE" | "BASH_VERSION" | "OSTYPE" | "HOSTTYPE" | "PPID"
            | "LINENO" => Some(opaque::stand_in(name)),
            "RANDOM" | "SECONDS" | "HOME" | "USER" | "LANG" | "PIPESTATUS" | "FUNCNAME" | "INSTANCE_ID" | "_" => {
                Some(self.unknown(name))
            }
            _ => None,
        })
    }

    /// None if the parameter is not set.
    fn values(&mut self, parameter: &Parameter, is_indirect: bool) -> Expanded<Option<Vec<String>>> {
        let process = &self.state.process;
        let elements =
            |name: &str| process.variables.get(name).map(|variable| variable.values.to_vec()).unwrap_or_default();
        let (all, is_joined) = match parameter {
            Parameter::Special(SpecialParameter::AllPositionalParameters { concatenate }) => {
                (process.arguments.clone(), *concatenate)
            }
            Parameter::NamedWithAllIndices { name, concatenate } => (elements(name), *concatenate),
            _ => {
                let value = self.single(parameter)?;
                let value = if is_indirect {
                    value.and_then(|name| if opaque::contains(&name) { Some(name) } else { self.named(&name) })
                } else {
                    value
                };
                return Ok(value.map(|value| vec![value]));
            }
        };
        let separator: String = self.variable("IFS").unwrap_or(" ").chars().take(1).collect();
        Ok(Some(if is_joined { vec![all.join(&separator)] } else { all }))
    }

    fn single(&mut self, parameter: &Parameter) -> Expanded<Option<String>> {
        let process = &self.state.process;
        Ok(match parameter {
            Parameter::Named(name) => self.named(name),
            Parameter::Positional(position @ 1..) => process.arguments.get(*position as usize - 1).cloned(),
            Parameter::Special(SpecialParameter::PositionalParameterCount) => Some(process.arguments.len().to_string()),
            Parameter::Special(SpecialParameter::LastExitStatus) => Some(match process.status {
                Some(Status::Code(code)) => code.to_string(),
                None | Some(Status::Assumed) => "0".into(),
                Some(Status::Unknown) => self.unknown("exit-status"),
            }),
            Parameter::NamedWithIndex { name, index } => {
                let values =
                    process.variables.get(name.as_str()).map(|variable| variable.values.clone()).unwrap_or_default();
                let is_vague = values.iter().any(|value| opaque::has_unknown(value));
                match self.arithmetic(index)?.and_then(|index| usize::try_from(index).ok()).filter(|_| !is_vague) {
                    Some(index) => values.get(index).cloned(),
                    None => Some(self.unknown(name)),
                }
            }
            _ => Some(opaque::stand_in("shell-parameter")),
        })
    }

    fn required(&mut self, parameter: &Parameter, is_indirect: bool) -> Expanded<Vec<String>> {
        match self.values(parameter, is_indirect)? {
            None if self.state.process.options.nounset => {
                self.fail(self.line, format!("{parameter} is not set, and `set -u` ends the script"))
            }
            values => Ok(values.unwrap_or_else(|| vec![String::new()])),
        }
    }

    fn parameter(&mut self, expression: &ParameterExpr, is_quoted: bool) -> Expanded<Vec<Chunk>> {
        use ParameterExpr::*;
        let values = match expression {
            Parameter { parameter, indirect } => self.required(parameter, *indirect)?,
            UseDefaultValues { parameter, indirect, test_type, default_value: word }
            | AssignDefaultValues { parameter, indirect, test_type, default_value: word }
            | IndicateErrorIfNullOrUnset { parameter, indirect, test_type, error_message: word }
            | UseAlternativeValue { parameter, indirect, test_type, alternative_value: word } => {
                let values = self.values(parameter, *indirect)?.filter(|values| !values.is_empty());
                let is_missing = match &values {
                    Some(values) if matches!(test_type, ParameterTestType::UnsetOrNull) => {
                        condition::is_empty(&values.join(" "))
                    }
                    _ => Some(values.is_none()),
                };
                let word = word.as_deref().unwrap_or_default();
                match (expression, is_missing) {
                    (UseDefaultValues { .. }, Some(true)) | (UseAlternativeValue { .. }, Some(false)) => {
                        return self.operand(word, is_quoted);
                    }
                    (UseAlternativeValue { .. }, Some(true)) => vec![String::new()],
                    (AssignDefaultValues { parameter: word::Parameter::Named(name), .. }, Some(true)) => {
                        let value = joined(self.operand(word, is_quoted)?, str::to_string);
                        self.assign(name, value.clone());
                        vec![value]
                    }
                    (_, Some(true)) => {
                        return self.fail(self.line, format!("{parameter} is not set, and the script requires it"));
                    }
                    _ => values.unwrap_or_default(),
                }
            }
            ParameterLength { parameter, indirect } => {
                let values = self.required(parameter, *indirect)?;
                let is_list =
                    matches!(parameter, word::Parameter::NamedWithAllIndices { .. } | word::Parameter::Special(_));
                let length = if is_list { values.len() } else { values.concat().chars().count() };
                vec![if opaque::contains(&values.concat()) {
                    opaque::derived(&values.concat())
                } else {
                    length.to_string()
                }]
            }
            _ => self.rewritten(expression)?,
        };
        let chunk = |value| [Chunk::Gap, if is_quoted { Chunk::Quoted(value) } else { Chunk::Loose(value) }];
        Ok(values.into_iter().flat_map(chunk).skip(1).collect())
    }

    /// The word after `:-` and its kin.
    fn operand(&mut self, word: &str, is_quoted: bool) -> Expanded<Vec<Chunk>> {
        let word = if is_quoted && !word.contains('"') { format!("\"{word}\"") } else { word.into() };
        let loosen = |chunk| if let Chunk::Bare(text) = chunk { Chunk::Loose(text) } else { chunk };
        Ok(self.chunks(&word, is_quoted)?.into_iter().map(loosen).collect())
    }

    /// The expansions that compute a new string from the value.
    fn rewritten(&mut self, expression: &ParameterExpr) -> Expanded<Vec<String>> {
        use ParameterExpr::*;
        type Rewrite = Box<dyn Fn(&str) -> Option<String>>;
        let (parameter, indirect, rewrite): (_, _, Rewrite) = match expression {
            RemoveSmallestPrefixPattern { parameter, indirect, pattern }
            | RemoveLargestPrefixPattern { parameter, indirect, pattern }
            | RemoveSmallestSuffixPattern { parameter, indirect, pattern }
            | RemoveLargestSuffixPattern { parameter, indirect, pattern } => {
                let pattern = self.expand_pattern(pattern.as_deref().unwrap_or_default())?;
                let is_prefix =
                    matches!(expression, RemoveSmallestPrefixPattern { .. } | RemoveLargestPrefixPattern { .. });
                let from_start =
                    matches!(expression, RemoveSmallestPrefixPattern { .. } | RemoveLargestSuffixPattern { .. });
                (parameter, indirect, Box::new(move |value| trimmed(value, &pattern, is_prefix, from_start)))
            }
            ReplaceSubstring { parameter, indirect, pattern, replacement, match_kind } => {
                let pattern = self.expand_pattern(pattern)?;
                let replacement = self.expand_whole(replacement.as_deref().unwrap_or_default())?;
                let (before, after, limit) = match match_kind {
                    SubstringMatchKind::Prefix => ("^", "", 1),
                    SubstringMatchKind::Suffix => ("", "$", 1),
                    SubstringMatchKind::FirstOccurrence => ("", "", 1),
                    SubstringMatchKind::Anywhere => ("", "", 0),
                };
                let regex = pattern::to_regex(&pattern).filter(|_| !opaque::contains(&pattern));
                let regex = regex.and_then(|regex| pattern::compile(&format!("{before}{regex}{after}")));
                let replace = move |value: &str| match regex.as_ref()? {
                    regex if regex.as_str().is_empty() => Some(value.into()),
                    regex if regex.find_iter(value).count() * replacement.len() > limits::VALUE_BYTES => None,
                    regex => Some(regex.replacen(value, limit, regex::NoExpand(&replacement)).into()),
                };
                (parameter, indirect, Box::new(replace))
            }
            Substring {
                parameter: parameter @ (word::Parameter::Named(_) | word::Parameter::Positional(_)),
                indirect,
                offset,
                length,
            } => {
                let offset = self.arithmetic(&offset.value)?;
                let length = length.as_ref().map_or(Ok(Some(i64::MAX)), |length| self.arithmetic(&length.value))?;
                (parameter, indirect, Box::new(move |value| substring(value, offset?, length?)))
            }
            UppercasePattern { parameter, indirect, pattern: None } => {
                (parameter, indirect, Box::new(|value| Some(value.to_uppercase())))
            }
            LowercasePattern { parameter, indirect, pattern: None } => {
                (parameter, indirect, Box::new(|value| Some(value.to_lowercase())))
            }
            _ => return Ok(vec![self.unknown("expansion")]),
        };
        let values = self.required(parameter, *indirect)?;
        self.spend(values.iter().map(|value| value.len() / 16).sum())?;
        let each = |value: &String| {
            if opaque::contains(value) {
                opaque::derived(value)
            } else {
                rewrite(value).unwrap_or_else(|| self.unknown("expansion"))
            }
        };
        Ok(values.iter().map(each).collect())
    }
}

fn trimmed(value: &str, pattern: &str, is_prefix: bool, from_start: bool) -> Option<String> {
    let regex = pattern::compile(&format!("^{}$", pattern::to_regex(pattern)?))
        .filter(|_| value.len() < 4096 && !opaque::contains(pattern))?;
    let mut cuts = value.char_indices().map(|(at, _)| at).chain([value.len()]);
    let fits = |cut: &usize| regex.is_match(if is_prefix { &value[..*cut] } else { &value[*cut..] });
    let cut = if from_start { cuts.find(fits) } else { cuts.rfind(fits) };
    Some(cut.map_or(value, |cut| if is_prefix { &value[cut..] } else { &value[..cut] }).into())
}

fn substring(value: &str, offset: i64, length: i64) -> Option<String> {
    let size = value.chars().count() as i64;
    let start = if offset < 0 { size + offset } else { offset };
    let length = if length < 0 { (size + length).checked_sub(start)? } else { length };
    Some(value.chars().skip(usize::try_from(start).unwrap_or(usize::MAX)).take(length.try_into().ok()?).collect())
}

fn joined(chunks: Vec<Chunk>, escape: fn(&str) -> String) -> String {
    let text = |chunk| match chunk {
        Chunk::Bare(text) | Chunk::Loose(text) => text,
        Chunk::Quoted(text) => escape(&text),
        Chunk::Gap => " ".into(),
    };
    chunks.into_iter().map(text).collect()
}

fn split(chunks: Vec<Chunk>, separators: &str) -> Vec<String> {
    let (mut fields, mut field, mut after_space) = (Vec::new(), None::<String>, false);
    for chunk in chunks {
        match chunk {
            Chunk::Bare(text) | Chunk::Quoted(text) => field.get_or_insert_default().push_str(&text),
            Chunk::Gap => fields.extend(field.take()),
            Chunk::Loose(text) => {
                for c in text.chars() {
                    let is_space = c.is_whitespace();
                    match (separators.contains(c), field.take()) {
                        (false, so_far) => field.insert(so_far.unwrap_or_default()).push(c),
                        (true, Some(done)) => {
                            fields.push(done);
                            after_space = is_space;
                        }
                        (true, None) if !is_space && !std::mem::take(&mut after_space) => fields.push(String::new()),
                        (true, None) => {}
                    }
                }
            }
        }
    }
    fields.extend(field);
    fields
}

/// The words that `{a,b}` and `{1..3}` stand for. None if they are too many.
fn braces(word: &str) -> Option<Vec<String>> {
    let may_expand = word.match_indices('{').any(|(at, _)| !word[..at].ends_with('$'))
        && (word.contains(',') || word.contains(".."));
    let is_plain = !word.contains(['\'', '"', '`', '(']) && word.matches('{').count() <= limits::SHELL_BRACKETS * 2;
    match (may_expand && is_plain).then(|| word::parse_brace_expansions(word, &ParserOptions::default())) {
        Some(Ok(Some(pieces))) => alternatives(&pieces),
        _ => Some(vec![word.into()]),
    }
}

fn alternatives(pieces: &[BraceExpressionOrText]) -> Option<Vec<String>> {
    pieces.iter().try_fold(vec![String::new()], |starts, piece| {
        let endings = match piece {
            BraceExpressionOrText::Text(text) => vec![text.clone()],
            BraceExpressionOrText::Expr(members) => members.iter().map(member).collect::<Option<Vec<_>>>()?.concat(),
        };
        let product =
            || starts.iter().flat_map(|start| endings.iter().map(move |ending| format!("{start}{ending}"))).collect();
        (starts.len() * endings.len() <= MOST_BRACE_WORDS).then(product)
    })
}

fn member(member: &BraceExpressionMember) -> Option<Vec<String>> {
    let sequence = |start: i64, end: i64, increment: i64| {
        let offsets = (0..=start.abs_diff(end)).step_by(increment.unsigned_abs().max(1) as usize);
        let numbers =
            offsets.map(move |offset| if start <= end { start + offset as i64 } else { start - offset as i64 });
        (start.abs_diff(end) <= MOST_BRACE_WORDS as u64).then_some(numbers)
    };
    Some(match *member {
        BraceExpressionMember::Child(ref pieces) => alternatives(pieces)?,
        BraceExpressionMember::NumberSequence { start, end, increment } => {
            sequence(start, end, increment)?.map(|number| number.to_string()).collect()
        }
        BraceExpressionMember::CharSequence { start, end, increment } => sequence(start as i64, end as i64, increment)?
            .filter_map(|code| char::from_u32(code as u32))
            .map(String::from)
            .collect(),
    })
}
