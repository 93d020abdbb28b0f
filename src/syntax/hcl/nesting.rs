//! A bound on nesting, checked before the parser, which recurses without one.

use crate::model::limits;

/// Generous, because brackets and signs inside strings and comments count too.
pub const BRACKETS: usize = 2 * limits::NESTING;
pub const OPERATORS: usize = 16 * limits::NESTING;

/// The first line that nests too deeply.
pub fn too_deep(text: &str) -> Option<usize> {
    // For each open bracket: what it is, and the operators seen before it.
    let mut open: Vec<(u8, usize)> = Vec::new();
    let (mut operators, mut directives) = (0, 0usize);
    for (line, number) in text.split_inclusive('\n').zip(1..) {
        let is_comment = line.trim_start().starts_with('#') && !line.contains('{');
        for (at, byte) in line.bytes().enumerate().filter(|_| !is_comment) {
            let outer = open.last().map_or(0, |(_, before)| *before);
            match byte {
                b'(' | b'[' | b'{' => open.push((byte, operators)),
                b')' | b']' | b'}' => operators = open.pop().map_or(operators, |(_, before)| before),
                b',' => operators = outer,
                b'\n'
                    if open.last().is_none_or(|(bracket, _)| *bracket == b'{')
                        && !line.trim_end().ends_with(is_operator) =>
                {
                    operators = outer
                }
                b'%' if line[at..].starts_with("%{") => {
                    let word = line[at + 2..].trim_start_matches(['~', ' ', '\t']);
                    directives += usize::from(!word.starts_with('e'));
                    directives = directives.saturating_sub(usize::from(word.starts_with("end")));
                }
                _ => operators += usize::from(is_operator(byte.into())),
            }
            if open.len() + directives > BRACKETS || operators > OPERATORS {
                return Some(number);
            }
        }
    }
    None
}

fn is_operator(c: char) -> bool {
    "?!+-*/%&|<>=".contains(c)
}
