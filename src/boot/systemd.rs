//! How systemd turns unit files into the kubelet's arguments.

use indexmap::IndexMap;

use super::launch::Word;
use super::node::Doubt;
use super::shell::{Files, Record};

const DROP_INS: &str = "/etc/systemd/system/kubelet.service.d";

/// Splits at white space, respecting and removing quotes. None if a quote is left open.
pub fn split(text: &str) -> Option<Vec<String>> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        match (c, quote) {
            ('\\', _) => word.get_or_insert_default().extend(chars.next()),
            (_, Some(open)) if c == open => quote = None,
            ('"' | '\'', None) => {
                quote = Some(c);
                word.get_or_insert_default();
            }
            (_, None) if c.is_ascii_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(c),
        }
    }
    words.extend(word);
    quote.is_none().then_some(words)
}

/// The arguments in `value`, each credited to the first place where the user data gave it.
pub fn arguments(value: &Word, records: &[Record]) -> Result<Vec<Word>, Doubt> {
    let words = split(&value.text)
        .ok_or_else(|| Doubt::not_followed(value.line, "a quote in the kubelet's flags is never closed"))?;
    let unquoted: Vec<(String, usize)> = records
        .iter()
        .filter(|record| record.value.contains('-'))
        .map(|record| (record.value.replace('"', ""), record.line))
        .collect();
    let holds = |value: &str, word: &str| {
        value.match_indices(word).any(|(at, _)| value[at + word.len()..].chars().next().is_none_or(char::is_whitespace))
    };
    let credit = |text: String| {
        let line = unquoted.iter().find(|(value, _)| holds(value, &text)).map(|(_, line)| *line);
        Word { line: line.or(value.line), text }
    };
    Ok(words.into_iter().map(credit).collect())
}

/// The variables that the kubelet's drop-ins set.
pub fn environment(files: &Files) -> Result<IndexMap<String, Word>, Doubt> {
    if let Some(unit) = files.get("/etc/systemd/system/kubelet.service") {
        return Err(Doubt::not_followed(unit.line(0), "the script replaces the kubelet's service"));
    }
    let mut variables = IndexMap::new();
    for (_, file) in files.under(DROP_INS).filter(|(path, _)| path.ends_with(".conf")) {
        if file.is_unknown() {
            return Err(Doubt::about(&file.content, file.line(0)));
        }
        let mut lines = file.numbered_lines();
        while let Some((first, line)) = lines.next() {
            let mut text = first.to_string();
            while let Some((next, _)) = text.ends_with('\\').then(|| lines.next()).flatten() {
                text = format!("{} {next}", &text[..text.len() - 1]);
            }
            match text.split_once('=').map(|(key, value)| (key.trim(), value)) {
                Some(("ExecStart", _)) => {
                    return Err(Doubt::not_followed(line, "a drop-in replaces the kubelet's command"));
                }
                Some(("EnvironmentFile", path)) => {
                    let file = files.get(path.trim().trim_start_matches('-'));
                    variables.extend(file.into_iter().flat_map(|file| environment_file(file)));
                }
                Some(("Environment", value)) => {
                    // Older systemd reads a quote that ends mid-word differently.
                    let inner = value.trim().strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
                    let assignments = split(value).filter(|_| !inner.is_some_and(|inner| inner.contains('\'')));
                    let broken = || {
                        Doubt::not_followed(
                            line,
                            "a quote or line break in the kubelet's flags breaks its systemd unit",
                        )
                    };
                    for (name, text) in
                        assignments.ok_or_else(broken)?.iter().filter_map(|assignment| assignment.split_once('='))
                    {
                        variables.insert(name.into(), Word { text: text.into(), line });
                    }
                }
                _ => {}
            }
        }
    }
    Ok(variables)
}

pub fn environment_file(file: &super::shell::File) -> IndexMap<String, Word> {
    let variable = |(text, line): (&str, Option<usize>)| {
        let (name, value) = text.trim().split_once('=')?;
        let unquoted = ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote));
        Some((name.to_string(), Word { text: unquoted.unwrap_or(value).into(), line }))
    };
    file.numbered_lines().filter_map(variable).collect()
}
