//! Text that was meant as an expression, and that Harness does not read as one.

use std::ops::Range;

use super::{outermost, vocabulary};
use crate::model::input::INPUT;

/// An opening that is not `<+`.
#[derive(Debug, PartialEq, Eq)]
pub struct FalseOpening {
    /// From the opening to the `>`.
    pub range: Range<usize>,
    pub path: Range<usize>,
}

/// `<pipeline.name>`, `+<pipeline.name>`, `< +pipeline.name>` or `<=pipeline.name>`.
pub fn lacking_plus(text: &str) -> impl Iterator<Item = FalseOpening> {
    memchr::memchr_iter(b'<', text.as_bytes()).filter_map(move |at| {
        let rest = &text[at + 1..];
        let sign = [" +", "=", "-", "$"].into_iter().find(|it| rest.starts_with(it));
        let start = at + 1 + sign.map_or(0, str::len);
        let is_inside = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.-()\"'".contains(byte);
        let end = start + text[start..].bytes().take_while(is_inside).count();
        let is_meant =
            text[end..].starts_with('>') && vocabulary::is_surely_a_path(&text[start..end]);
        // Maven's `<project.name>x</project.name>`, or a blank that `sed` fills in.
        let is_tag = || {
            text[end..].split('<').nth(1).is_some_and(|it| it.starts_with('/'))
                || ["'s/", "\"s/", " s/", "s|", "s#", "s@"]
                    .iter()
                    .any(|it| text[..at].ends_with(it))
        };
        let opening = if text[..at].ends_with('+') { at - 1 } else { at };
        (is_meant && !is_tag())
            .then_some(FalseOpening { range: opening..end + 1, path: start..end })
    })
}

/// Each `>` that follows an expression and belongs to nothing. In a script it may redirect.
pub fn surplus_closers(text: &str, is_script: bool) -> impl Iterator<Item = Range<usize>> {
    let mut end_of_last = 0;
    outermost(text).filter_map(move |expression| {
        let before = &text[std::mem::replace(&mut end_of_last, expression.end)..expression.start];
        let after = text[expression.end..].strip_prefix('>')?;
        let redirects = is_script
            && !after.trim_start_matches([' ', '\t', '\r']).starts_with('\n')
            && !after.trim().is_empty()
            && !after.starts_with([')', ',', ';'])
            && after.strip_prefix(['"', '\'']).is_none_or(|file| {
                file.starts_with(|c: char| c.is_alphanumeric() || "$/.<".contains(c))
            });
        (!redirects
            && before.rfind('<') <= before.rfind('>')
            && !leaves_a_tag_open(text, expression.start))
        .then_some(expression.end..expression.end + 1)
    })
}

/// As in Slack's `<<+url>|<+name>>` and HTML's `<a href=<+url>>`.
fn leaves_a_tag_open(text: &str, end: usize) -> bool {
    let line =
        text.as_bytes()[..end].iter().enumerate().rev().take(1_000).take_while(|it| *it.1 != b'\n');
    line.filter(|it| *it.1 == b'<').any(|(at, _)| !text[at..].starts_with("<+"))
}

/// The `>` of a comparison or an arrow that ends an expression, as in `<+<+a> > 3>`.
pub fn early_closers(text: &str) -> impl Iterator<Item = Range<usize>> {
    outermost(text).filter_map(move |expression| {
        let (inside, after) =
            (&text[expression.start + 2..expression.end - 1], &text[expression.end..]);
        let rest = after.strip_prefix('=').unwrap_or(after);
        // What follows is an operand, and then a `>` of no other expression.
        let starts_operand = rest
            .trim_start_matches(' ')
            .starts_with(|c: char| c.is_ascii_digit() || "\"'<".contains(c));
        let is_spaced = inside.ends_with(' ') == rest.starts_with(' ');
        let is_compound = inside.ends_with(' ') || inside.trim_start().starts_with("<+");
        (starts_operand && is_spaced && is_compound && has_own_closer(rest))
            .then_some(expression.end - 1..expression.end)
    })
}

fn has_own_closer(rest: &str) -> bool {
    let line = rest.as_bytes().iter().take(1_000).take_while(|it| **it != b'\n');
    let mut depth = 0;
    for (at, byte) in line.enumerate() {
        match byte {
            b'<' => depth += 1,
            // With a blank on each side, or a file after it, it is the shell's.
            b'>' if depth == 0 => {
                let next = rest[at + 1..].trim_start_matches(' ');
                return !next
                    .starts_with(|c: char| c.is_ascii_alphanumeric() || "/$&>.".contains(c));
            }
            b'>' => depth -= 1,
            _ => {}
        }
    }
    false
}

/// Whether an expression is a path and no more, with no `>` after it. Most are, and have no slip.
pub fn is_plain(text: &str, expression: &Range<usize>) -> bool {
    let inside = &text.as_bytes()[expression.start + 2..expression.end - 1];
    inside.iter().all(|it| matches!(it, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'.'))
        && (inside != b"input" || expression.start == 0)
        && !text[expression.end..].starts_with('>')
}

/// Whether an expression starts with another, or with a root of Harness's.
pub fn starts_as_path(expression: &str) -> bool {
    let inside = expression.trim_start_matches(['<', '+', ' ', '(', '!']);
    inside.split_once('.').is_some_and(|(root, _)| vocabulary::has_field("", root))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Misuse {
    /// `<+secrets.getValue(token)>`.
    Unquoted,
    /// `<+secrets.getValue("$NAME")>` or `<+pipeline.variables.$NAME>`, in a script.
    ShellVariable,
    /// `v<+input>`.
    EmbeddedInput,
}

pub fn misuses(text: &str, is_script: bool) -> impl Iterator<Item = (Range<usize>, Misuse)> {
    outermost(text).filter_map(move |range| {
        let expression = &text[range.clone()];
        let argument =
            expression.strip_prefix("<+secrets.getValue(").and_then(|it| it.strip_suffix(")>"));
        let is_word = |it: &str| {
            let scoped = it.split_once('.').filter(|(scope, name)| {
                matches!(*scope, "account" | "org") && !vocabulary::has_field(scope, name)
            });
            let name = scoped.map_or(it, |(_, name)| name);
            !name.is_empty()
                && name.bytes().all(|it| it.is_ascii_alphanumeric() || b"_-".contains(&it))
        };
        let has_variable = || {
            let mut starts = expression.match_indices('$').map(|(at, _)| expression.split_at(at));
            starts.any(|(before, after)| {
                (before.ends_with('.') || argument.is_some())
                    && after[1..].starts_with(|c: char| c.is_ascii_alphabetic())
            })
        };
        // A script may write Harness's own YAML, or test whether an input was left unfilled.
        let is_data = || {
            let before = text[..range.start].trim_end_matches(['"', '\'', '\\', ' ']);
            [":", "==", "!=", " ="].iter().any(|it| before.ends_with(it))
                || is_script && is_in_pattern(text, &range)
        };
        let is_embedded = || !text[..range.start].trim().is_empty() && !text.starts_with(INPUT);
        let misuse = match expression {
            INPUT if is_embedded() && !is_data() => Misuse::EmbeddedInput,
            _ if argument.is_some_and(is_word) => Misuse::Unquoted,
            _ if is_script && starts_as_path(expression) && has_variable() => Misuse::ShellVariable,
            _ => return None,
        };
        Some((range, misuse))
    })
}

/// Whether a part of a script stands in a comment, or in what `sed`, `grep` or a `case` looks for.
fn is_in_pattern(script: &str, part: &Range<usize>) -> bool {
    let line = script[..part.start].rsplit('\n').next().unwrap_or_default();
    let after = script[part.end..].trim_start_matches(['"', '\'']);
    line.trim_start().starts_with('#')
        || line.split(' ').any(|word| matches!(word, "sed" | "grep" | "case"))
        || line.trim_start_matches([' ', '"', '\'']).is_empty() && after.starts_with([')', '|'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_input_that_a_script_looks_for_is_data() {
        let count = |text| misuses(text, true).count();
        assert_eq!(count("docker push app:v<+input>"), 1);
        for text in ["sed s/<+input>/a/", "ls\n# from <+input>", "case $A in\n  '<+input>') ;;"] {
            assert_eq!(count(text), 0, "{text}");
        }
    }

    #[test]
    fn a_missing_plus_is_told_from_a_tag() {
        let found =
            |text: &'static str| lacking_plus(text).map(|it| &text[it.range]).collect::<Vec<_>>();
        for text in [
            "<pipeline.name>",
            "+<trigger.branch>",
            "< +stage.variables.a>",
            "<secrets.getValue(\"a\")>",
        ] {
            assert_eq!(found(text), [text]);
        }
        for text in [
            "<+pipeline.name>",
            "<project.name>a</project.name>",
            "<project.build.dir>",
            "<input>",
            "<env.sh>",
            "sed 's/<service.name>/a/'",
        ] {
            assert_eq!(found(text), [""; 0], "{text}");
        }
    }

    #[test]
    fn a_surplus_bracket_is_told_from_a_redirection_and_a_link() {
        let count = |text, is_script| surplus_closers(text, is_script).count();
        assert_eq!([count("<+a.b>>", false), count("<+a.b>>-x", false)], [1, 1]);
        assert_eq!([count("echo <+a.b>>\nls", true), count("a=\"<+a.b>>\"", true)], [1, 1]);
        for text in [
            "echo <+a.b>> out",
            "echo <+a.b>>>out",
            "echo <+a.b>>\"$OUT\"",
            "\"<<+a.url>|<+a.name>>\"",
            "<+<+a.b>>",
        ] {
            assert_eq!(count(text, true), 0, "{text}");
        }
    }

    #[test]
    fn an_early_end_is_told_from_a_redirection() {
        for text in ["<+<+a.b> > 3>", "<+a.b >= 3?1:2>", "<+<+a.b>>\"x\">", "<+<+a.b> > <+a.c>>"] {
            assert_eq!(early_closers(text).count(), 1, "{text}");
        }
        for text in
            ["<+a.b> > 3", "echo <+ a.b > \"x\" > out", "run <+ a.b > 2>&1", "<+<+a.b> gt 3>"]
        {
            assert_eq!(early_closers(text).count(), 0, "{text}");
        }
    }
}
