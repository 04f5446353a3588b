//! Java's regular expressions, as far as they agree with Rust's.

use regex_syntax::ast::ErrorKind;
use regex_syntax::ast::parse::Parser;

use super::Fault;
use crate::syntax::has_placeholder;

const LONGEST: usize = 4096;

fn is_readable(pattern: &str) -> bool {
    pattern.len() <= LONGEST && !has_placeholder(pattern) && !pattern.contains("<+")
}

/// Only what Java refuses too.
pub(super) fn check(pattern: &str) -> Option<Fault> {
    // Rust lacks look-around and atomic groups. Plain ones of the same length stand in.
    let plain =
        ["(?=", "(?!", "(?>"].iter().fold(pattern.to_owned(), |it, java| it.replace(java, "(?:"));
    let plain = plain.replace("(?<=", "(?i:").replace("(?<!", "(?i:");
    let error = is_readable(pattern).then(|| Parser::new().parse(&plain).err())??;
    let at = error.span().start.offset;
    let (reason, help) = match error.kind() {
        ErrorKind::GroupUnclosed => ("a `(` is not closed", "close it, or write `\\(`"),
        ErrorKind::GroupUnopened => ("a `)` closes nothing", "remove it, or write `\\)`"),
        ErrorKind::ClassUnclosed => ("a `[` is not closed", "close it, or write `\\[`"),
        ErrorKind::ClassRangeInvalid | ErrorKind::RepetitionCountInvalid => {
            ("a range runs backwards", "put its lower end first")
        }
        ErrorKind::EscapeUnexpectedEof => ("it ends in a backslash", "write `\\\\` for one"),
        ErrorKind::RepetitionMissing if !plain[at..].starts_with('{') => {
            ("it repeats nothing", "this is no glob: any text is `.*`")
        }
        _ => return None,
    };
    Some(Fault::whole(pattern, reason, help))
}

/// Whether no part of the text matches, so that it fails whether or not Harness anchors the pattern.
pub fn surely_refuses(pattern: &str, text: &str) -> bool {
    // These mean something else in Java.
    let is_portable =
        is_readable(pattern) && !["[:", "\\<", "\\>"].iter().any(|it| pattern.contains(it));
    is_portable
        && regex_lite::Regex::new(pattern).is_ok_and(|it| !it.is_match(text.trim_end_matches('\n')))
}
