//! Grammars of harmless input. `<name>` stands for one of that rule's alternatives.

use fastrand::Rng;

pub type Grammar = &'static [(&'static str, &'static [&'static str])];

/// Past this depth a rule takes its first alternative, which never recurses.
const DEEPEST: usize = 7;

pub fn generate(grammar: Grammar, rule: &str, rng: &mut Rng) -> String {
    expand(grammar, &format!("<{rule}>"), rng, 0)
}

fn expand(grammar: Grammar, template: &str, rng: &mut Rng, depth: usize) -> String {
    let (mut out, mut rest) = (String::new(), template);
    while let Some((before, after)) = rest.split_once('<') {
        out += before;
        let name = after.split_once('>').map_or("", |(name, _)| name);
        if let Some((_, alternatives)) = grammar.iter().find(|(rule, _)| *rule == name) {
            let choice = if depth > DEEPEST { 0 } else { rng.usize(..alternatives.len()) };
            out += &expand(grammar, alternatives[choice], rng, depth + 1);
            rest = &after[name.len() + 1..];
        } else {
            out.push('<');
            rest = after;
        }
    }
    out + rest
}

/// Scripts that touch only `f1` and `f2`, and call only `./bootstrap` and the tools that write files.
#[rustfmt::skip]
pub const SCRIPTS: Grammar = &[
    ("script", &["#!/bin/bash\nA=<word>\n<start>\nf() { :; }\n: > f1\n: > f2\n<line>\n<line>\n<line>\n<call>\n<line>\n<line>\n<call>\n"]),
    ("start", &["B='x  y' C=", "export B=b C='c d'", "B=1; C=2; set -e", "set -- p 'q r'", "L=(a 'b c')"]),
    ("var", &["A", "B", "C"]),
    ("file", &["f1", "f2"]),
    ("bare", &["a", "b", "x-1", "--k=v,w", "a.b/c", "\\ ", "\\\"", "\\$A", "1", "a:b"]),
    ("word", &["<bare>", "<piece>", "<piece>", "<piece><piece>"]),
    ("piece", &["<bare>", "<value>", "<value>", "\"<quoted>\"", "\"<quoted><quoted>\"", "'a  $B \"c\"'", "''", "\"\"", "$'a\\tb'"]),
    ("quoted", &["a b", "<value>", "<value>", " ", "\\\"", "'", "\\$", "\\a", "\\\\", "\\\n"]),
    ("value", &[
        "${<var>}", "${<var>}", "$<var>-", "${<var>:-<default>}", "${<var>-<default>}", "${<var>:+<default>}",
        "${<var>:=<default>}", "${A#*-}", "${A%.*}", "${A//a/z}", "${A:1:2}", "${#A}", "${A^^}", "$1", "$#", "$@", "$*",
        "${L[@]}", "${L[1]}", "$?", "$(echo <word>)", "`echo b c`", "$(cat <file>)", "$((1 + 2 * 3))",
    ]),
    ("default", &["d", "", "d e", "\"d  e\"", "$B", "'d'", "${C:-z}"]),
    ("call", &["./bootstrap <word> <word>", "<var>=<word> ./bootstrap <word>", "./bootstrap \\\n  <word> \"$A\" $B", "env <var>=<word> ./bootstrap"]),
    ("test", &[
        "true", "false", "[ -z \"$<var>\" ]", "[ -n \"${<var>:-}\" ]", "[ \"$<var>\" = a ]", "[[ $<var> == a* ]]",
        "[[ $A != \"$B\" && -n $C ]]", "! [ \"$A\" = b ]", "[ -s <file> ]", "grep -q A <file>", "[ $# -gt 1 ]", "f", "[[ $A =~ ^[a-b] ]]",
    ]),
    ("simple", &[
        "<var>=<word>", "<var>=<word>", "<var>+=<word>", "export <var>=<word>", "export <var>", "export -n <var>", "unset <var>",
        "declare -x <var>=<word>", "export <var>=<word> <var>=<word>", "<var>=<word> <var>=<word>", "L+=(<word>)",
        "set -a", "set +a", "set -e", "set +e", "set -u", "set -o pipefail", "shift", "<call>", "<test>", "f <word> <word>",
        "<var>=<word> f", "echo \"<var>='<bare>'\" >> <file>", "echo 'export <var>=\"$A e\"' > <file>",
        "printf '%s=%s\\n' <var> p <var> q >> <file>", "echo -e '<var>=e\\n<var>=f' | tee -a <file> > /dev/null",
        "source ./<file>", ". ./<file>", "bash ./<file>", "eval '<var>=$B'", "<var>=$(false)", "false | true",
        "read -r <var> <var> <<< <word>", "IFS=, read -ra L <<< \"$A,<bare>\"", "trap './bootstrap $A' EXIT", "trap 'C=t' ERR",
        "<var>=$(echo \"$A,b c\" | <filter>)", "while read -r <var>; do B+=$C; done < <file>",
    ]),
    ("line", &[
        "<simple>", "<simple>", "<simple>", "<simple>", "<simple>; <simple>", "<test> && <simple>", "<test> || <simple>",
        "<test> && <simple> || <simple>", "<test> || exit <status>", "( <simple>; <simple> )", "{ <simple>; <simple>; }",
        "if <test>; then\n<line>\nfi", "if <test>; then\n<line>\nelif <test>; then\n<line>\nelse\n<line>\nfi",
        "case <word> in\na|b) <simple> ;;\n*-*) <simple> ;;\n*) <simple> ;;\nesac",
        "for <var> in <word> <word>; do\n<line>\n<leave>\n<simple>\ndone",
        "f() {\n<inner>\n<inner>\n./bootstrap \"$@\"\n<inner>\n}",
        "cat > <file> <<EOF\n<var>=\"$(echo h)<late>\"\nexport <var>\nEOF",
        "F=<file>; cat <<EOF | tee \"${F}\" > $(echo /dev/null)\n<var>=t\nEOF",
        "cat <<'EOF' >> <file>\n<var>=\"$<var> \\$x\"\nEOF",
        "tee <file> > /dev/null <<-\"EOF\"\n\t<var>=$B\n\tEOF",
    ]),
    ("filter", &[
        "cut -d, -f2", "cut -d ' ' -f 1,3-", "tr a-z A-Z", "tr -d '[:space:]'", "awk '{print $2}'", "awk -F, '{ print $1 }'",
        "head -n1", "tail -1", "wc -l", "grep -n b", "grep -v z", "sed 's/b/&&/'",
    ]),
    ("late", &["\\$A", "\\${B:-k} l", " m\\\nn", "${#A}"]),
    ("leave", &[":", "<test> && break", "<test> && continue"]),
    ("inner", &["<var>=$1", "local <var>=<word>", "local <var>=", "export <var>=<word>", "[ -n \"$A\" ] && return <status>", "false"]),
    ("status", &["0", "1"]),
];

#[rustfmt::skip]
pub const SED_EDITS: Grammar = &[
    ("edit", &["<command>", "<command>", "<closed>;<command>", "<command>\n<command>", "<address>{<closed>;<closed>}"]),
    ("command", &["<closed>", "<address>a <text>", "<address>i <text>", "<address>c <text>", "<address>a\\\n<text>", "<address> i\\<text>", "<address>a<text>"]),
    ("closed", &["s/<regex>/<new>/<flags>", "<address>s/<regex>/<new>/<flags>", "s|<regex>|<new>|<flags>", "s,a\\,b,<new>,", "<address>d", "<address>p", "/<regex>/s//<new>/"]),
    ("address", &["2", "1", "$", "/<regex>/", "/<regex>/", "2,4", "/<regex>/,/<regex>/", "3,/<regex>/", "/<regex>/,2", "/<regex>/!", "\\#<regex>#", "0,/<regex>/"]),
    ("regex", &["ARGS", "<atom>", "^<atom>", "<atom><atom>", "<atom>$", "\\(<atom>\\)<atom>", "(<atom>)", "<atom>\\|<atom>"]),
    ("atom", &["ARGS", "ARGS=", "set -o", ".*", "$2", "\\$2", "[A-Z_]*", "[^=]\\+", " *", "\\s", "\"", "${ARGS:-}", "a,b", "s+", "[[:space:]]", "x\\?", "o\\{2\\}", "\\/"]),
    ("new", &["X", "", "&&", "\\&", "\"$2 --max-pods=9\"", "a\\nb", "[&]", "\\/x", "\\1", "\\t", "\\\\"]),
    ("flags", &["", "", "g", "2", "I", "p"]),
    ("text", &["X=1", "  indented", "A=\"$A b\"", "one\\ntwo", "a; b", "x\\\ny", "\\ \\ kept", "q\\\"r", "\\$A", "\\tx"]),
];
