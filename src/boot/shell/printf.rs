//! The text that `echo` and `printf` make.

/// Backslash escapes, as `$'…'`, `echo -e` and `printf` read them.
pub fn unescape(text: &str) -> String {
    let (mut out, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('\\') {
        out += before;
        let code = |skip: usize, radix: u32, most: usize| {
            let length = after[skip..].chars().take(most).take_while(|c| c.is_digit(radix)).count();
            Some((char::from_u32(u32::from_str_radix(&after[skip..skip + length], radix).ok()?)?, skip + length))
        };
        let (c, length) = match after.chars().next() {
            Some('n') => ('\n', 1),
            Some('t') => ('\t', 1),
            Some('r') => ('\r', 1),
            Some('e') => ('\x1b', 1),
            Some(c @ ('\\' | '\'' | '"')) => (c, 1),
            Some('x') => code(1, 16, 2).unwrap_or(('\\', 0)),
            Some('0'..='7') => code(0, 8, 3).unwrap_or(('\\', 0)),
            _ => ('\\', 0),
        };
        out.push(c);
        rest = &after[length..];
    }
    out + rest
}

pub fn echo(arguments: &[String]) -> String {
    let is_option =
        |word: &&String| word.len() > 1 && word.starts_with('-') && word[1..].chars().all(|c| "neE".contains(c));
    let (options, words) = arguments.split_at(arguments.iter().take_while(is_option).count());
    let (options, text) = (options.concat(), words.join(" "));
    // Unlike printf, echo keeps the backslash before a quote.
    let text =
        if options.contains('e') { unescape(&text.replace("\\\"", "\\\\\"").replace("\\'", "\\\\'")) } else { text };
    if options.contains('n') { text } else { text + "\n" }
}

/// None for a conversion that we do not model.
pub fn printf(format: &str, arguments: &[String]) -> Option<String> {
    let (mut out, mut arguments) = (String::new(), arguments.iter().peekable());
    loop {
        let (mut rest, mut converts) = (format, false);
        while let Some((before, after)) = rest.split_once('%') {
            out += &unescape(before);
            let conversion = after.chars().next()?;
            let argument = if conversion == '%' { "%" } else { arguments.next().map_or("", String::as_str) };
            converts |= conversion != '%';
            out += &match conversion {
                's' | '%' => argument.into(),
                'b' => unescape(argument),
                'd' if crate::model::opaque::contains(argument) => argument.into(),
                'd' => if argument.is_empty() { 0 } else { argument.parse::<i64>().ok()? }.to_string(),
                _ => return None,
            };
            rest = &after[1..];
        }
        out += &unescape(rest);
        if !converts || arguments.peek().is_none() || out.len() > crate::model::limits::VALUE_BYTES {
            return Some(out);
        }
    }
}
