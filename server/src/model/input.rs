//! Runtime inputs: `<+input>` and its methods.

pub const INPUT: &str = "<+input>";

/// Whether the whole value is asked for when the pipeline runs.
pub fn is_input(text: &str) -> bool {
    text.strip_prefix(INPUT).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Whether a text holds `<+`. On short texts this is several times as fast as `contains`.
pub fn has_opener(text: &str) -> bool {
    let bytes = text.as_bytes();
    memchr::memchr_iter(b'<', bytes).any(|at| bytes.get(at + 1) == Some(&b'+'))
}

/// In v0's spelling or in v1's.
pub fn has_expression(text: &str) -> bool {
    has_opener(text) || text.contains('$') && text.contains("${{")
}

/// The argument of `.default(...)`.
pub fn default_of(text: &str) -> Option<&str> {
    const METHOD: &str = ".default(";
    let methods = text.strip_prefix(INPUT)?;
    let rest = &methods[methods.find(METHOD)? + METHOD.len()..];
    let argument = &rest[..closing_bracket(rest)?];
    let unwrapped = |quote: &str| argument.strip_prefix(quote)?.strip_suffix(quote);
    Some(unwrapped("\\'").or_else(|| unwrapped("\"")).unwrap_or(argument))
}

/// Where the `)` stands that closes a `(` just before the text.
pub(super) fn closing_bracket(text: &str) -> Option<usize> {
    let mut depth = 1;
    text.bytes().position(|byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        depth == 0
    })
}
