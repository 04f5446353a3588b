//! What the text of one word is.

/// Of the variable's name that `text` starts with.
pub fn name_length(text: &str) -> usize {
    let length = text.bytes().take_while(|&it| it.is_ascii_alphanumeric() || it == b'_').count();
    if text.starts_with(|first: char| first.is_ascii_digit()) { 0 } else { length }
}

pub fn is_name(text: &str) -> bool {
    !text.is_empty() && name_length(text) == text.len()
}

/// The `NAME` of `NAME=value`, `NAME+=value` or `NAME[key]=value`.
pub fn assigned_name(word: &str) -> Option<&str> {
    let (name, rest) = word.split_at(name_length(word));
    let rest = if rest.starts_with('[') { rest.split_once(']')?.1 } else { rest };
    (!name.is_empty() && (rest.starts_with('=') || rest.starts_with("+="))).then_some(name)
}

/// The name in `$NAME` or `${NAME...}`, and what follows it.
pub fn parameter(text: &str) -> (&str, &str) {
    let inner = text.trim_start_matches(['$', '{']);
    inner.split_at(name_length(inner))
}

/// Whether a command may start right after this reserved word.
pub(super) fn precedes_command(word: &str) -> bool {
    matches!(word, "if" | "then" | "elif" | "else" | "while" | "until" | "do" | "{" | "!" | "time")
}

pub(super) fn is_redirection(operator: &str) -> bool {
    operator.starts_with(['<', '>']) || operator.starts_with("&>")
}
