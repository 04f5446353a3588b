//! How a script can read an environment variable in place of an expression, and keep it as text.

use std::ops::Range;

use super::Shell;
use super::shell::ESCAPED_BRACE;
use crate::project::{Language, Script};
use crate::syntax::shell::Quoting;

/// The bytes of the script to replace, and with what. `None` where no quoting would be right.
/// `other_text` comes with the expression's value, and the script has read that as code so far.
pub fn read_from_environment(
    script: &Script<'_>,
    shell: Option<&Shell>,
    part: &Range<usize>,
    name: &str,
    other_text: &str,
) -> Option<(Range<usize>, String)> {
    let is_one_word = !other_text.contains(|c: char| c.is_whitespace() || "*?[~;&|<>(".contains(c));
    match script.language {
        _ if other_text.contains(['$', '`', '\\', '"', '\'']) => None,
        Language::Sh | Language::Bash => in_shell(script, shell?, part, name, is_one_word),
        Language::PowerShell => in_powershell(script.text, part, name),
        Language::Python => in_python(script.text, part, name),
        Language::Unknown => None,
    }
}

fn in_shell(
    script: &Script<'_>,
    shell: &Shell,
    part: &Range<usize>,
    name: &str,
    is_one_word: bool,
) -> Option<(Range<usize>, String)> {
    // Another expression may follow, or a part that Terraform fills in, and give letters.
    let (rest, tree) = (&script.text[part.end..], script.value.node.tree());
    let runs_on = rest.starts_with(|it: char| it.is_alphanumeric() || "_<[".contains(it))
        || rest.starts_with("${");
    // `templatefile` would take `${NAME}` for its own. Where it is known to, the edit escapes that.
    let is_filled_in =
        |(at, _)| tree.text()[at + "${".len()..].starts_with(|it: char| !it.is_uppercase());
    let may_be_template =
        script.text.contains(ESCAPED_BRACE) || tree.text().match_indices("${").any(is_filled_in);
    Some(match shell.program.quoting_at(part)? {
        Quoting::Bare if !is_one_word => return None,
        Quoting::Bare => (part.clone(), format!("\"${name}\"")),
        Quoting::Double | Quoting::Heredoc if !runs_on => (part.clone(), format!("${name}")),
        Quoting::Double if may_be_template => (part.clone(), format!("${name}\"\"")),
        Quoting::Heredoc if may_be_template && !tree.is_hosted() => return None,
        Quoting::Double | Quoting::Heredoc => (part.clone(), format!("${{{name}}}")),
        Quoting::WholeSingle(quotes) => (quotes, format!("\"${name}\"")),
    })
}

fn in_powershell(text: &str, part: &Range<usize>, name: &str) -> Option<(Range<usize>, String)> {
    const UNSURE: [&str; 9] =
        ["@\"", "@'", "<#", "$(", "invoke-expression", "iex", "scriptblock", "cmd", "-command"];
    let lower = text.to_ascii_lowercase();
    if UNSURE.iter().any(|word| lower.contains(word)) {
        return None;
    }
    let string = string_around(text, part, b'`')?;
    match text.as_bytes()[string.start] {
        b'"' => Some((part.clone(), format!("${{Env:{name}}}"))),
        _ => (string.len() == part.len() + 2).then(|| (string, format!("$Env:{name}"))),
    }
}

/// Only for a string that is nothing but the expression, in a script that imports `os` before it.
fn in_python(text: &str, part: &Range<usize>, name: &str) -> Option<(Range<usize>, String)> {
    const UNSURE: [&str; 7] = ["\"\"\"", "'''", "eval(", "exec(", "system(", "popen(", "shell="];
    let string = string_around(text, part, b'\\').filter(|it| it.len() == part.len() + 2)?;
    let (before, after) = (&text[..string.start], &text[string.end..]);
    // A prefix, or a string beside it that Python would join to it.
    let is_joined = before.ends_with(char::is_alphabetic)
        || before.trim_end().ends_with(['"', '\''])
        || after.trim_start().starts_with(['"', '\'']);
    let imports_os = before.lines().any(|line| line.trim_end() == "import os");
    let is_pattern =
        before.rsplit('\n').next().is_some_and(|it| it.trim_start().starts_with("case "));
    (imports_os && !is_joined && !is_pattern && !UNSURE.iter().any(|word| text.contains(word)))
        .then(|| (string, format!("os.environ[\"{name}\"]")))
}

/// With its quotes, in a language with `#` comments and strings of one line.
fn string_around(text: &str, part: &Range<usize>, escape: u8) -> Option<Range<usize>> {
    let mut bytes = text.bytes().enumerate().filter(|(at, _)| !part.contains(at));
    let mut open = None;
    while let Some((at, byte)) = bytes.next() {
        match (open, byte) {
            (None, _) if at >= part.end => return None,
            (None, b'#') => drop(bytes.find(|&(_, byte)| byte == b'\n')),
            (None, b'"' | b'\'') => open = Some((at, byte)),
            (Some(_), b'\n') => return None,
            (Some((start, quote)), _) if byte == quote => match at >= part.end {
                true => return Some(start..at + 1),
                false => open = None,
            },
            (_, _) if byte == escape => drop(bytes.next().filter(|&(next, _)| next == at + 1)?),
            _ => {}
        }
    }
    None
}
