//! How a variable could be read in place of some text of a script.

use std::ops::Range;

use super::lexer::TokenKind;
use super::words::assigned_name;
use super::{Command, Program, SpanKind};

/// They run an argument as a program, here or on another machine.
const RUN_ARGUMENTS: [&str; 14] = [
    "eval", "ssh", "su", "trap", "alias", "watch", "let", "awk", "gawk", "sed", "psql", "mysql",
    "sqlite3", "expect",
];
/// They run their input, or the argument of an option, as a program.
const INTERPRETERS: [&str; 14] = [
    "sh",
    "bash",
    "dash",
    "ash",
    "zsh",
    "ksh",
    "python",
    "node",
    "perl",
    "ruby",
    "php",
    "pwsh",
    "powershell",
    "xargs",
];
const NUMBER_COMPARISONS: [&str; 7] = ["-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-v"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Quoting {
    /// `"$NAME"` reads it.
    Bare,
    /// `$NAME` reads it: in double quotes, or in a here-document that expands.
    Double,
    /// It is all that these single quotes hold, so `"$NAME"` can take their place.
    WholeSingle(Range<usize>),
}

impl Program {
    /// `None` where a variable cannot be read, or where its value would be run as code all the same.
    pub fn quoting_at(&self, part: &Range<usize>) -> Option<Quoting> {
        let holds = |range: &Range<usize>| range.start <= part.start && part.end <= range.end;
        let spans = self.spans_in(0..part.start + 1).iter();
        let around: Vec<_> = spans.filter(|span| holds(&span.range)).collect();
        let is_readable = |kind| match kind {
            SpanKind::Heredoc { expands, .. } => expands,
            SpanKind::Parameter | SpanKind::Arithmetic | SpanKind::Comment => false,
            _ => true,
        };
        if !around.iter().all(|span| is_readable(span.kind))
            || self.text[..part.start].ends_with(['\\', '$'])
            || self.is_evaluated(part, &holds)?
        {
            return None;
        }
        let Some(span) = around.last() else { return Some(Quoting::Bare) };
        match span.kind {
            // What backquotes hold is parsed twice.
            SpanKind::Substitution => {
                (!self.text[span.range.clone()].starts_with('`')).then_some(Quoting::Bare)
            }
            SpanKind::SingleQuotes => (span.range.len() == part.len() + 2)
                .then(|| Quoting::WholeSingle(span.range.clone())),
            _ => Some(Quoting::Double),
        }
    }

    /// `None` if the script cannot be read.
    fn is_evaluated(
        &self,
        part: &Range<usize>,
        holds: &dyn Fn(&Range<usize>) -> bool,
    ) -> Option<bool> {
        let name = |word: &Range<usize>| {
            self.base_name(word).trim_end_matches(|it: char| it.is_ascii_digit() || it == '.')
        };
        let runs = |command: &Command, is_input: bool| {
            // A wrapper such as `timeout 5` may come first.
            let has = |names: &[&str]| command.words.iter().any(|it| names.contains(&name(it)));
            let mut from_interpreter =
                command.words.iter().skip_while(|it| !INTERPRETERS.contains(&name(it)));
            let takes_code = |word: &Range<usize>| {
                let word = &self.text[word.clone()];
                word.starts_with('-') && (word.ends_with(['c', 'e']) || word == "-Command")
            };
            match is_input {
                true => has(&["ssh", "psql", "mysql"]) || from_interpreter.next().is_some(),
                false => has(&RUN_ARGUMENTS) || from_interpreter.any(takes_code),
            }
        };
        let in_pipeline = |commands: &[Command]| {
            let Some(index) =
                commands.iter().position(|it| it.words.iter().chain(&it.inputs).any(holds))
            else {
                return false;
            };
            let command = &commands[index];
            command.words.first().is_some_and(holds)
                || runs(command, command.inputs.iter().any(holds))
                || commands[index + 1..].iter().any(|later| runs(later, true))
        };
        let in_commands = self.pipelines()?.iter().any(|pipeline| in_pipeline(&pipeline.commands));
        let in_tokens = self.lexed.lists.iter().any(|list| {
            let Some(index) = list.tokens.iter().position(|token| holds(&token.range)) else {
                return false;
            };
            let at =
                |index: usize| list.tokens.get(index).map_or("", |it| &self.text[it.range.clone()]);
            let start =
                list.tokens[..=index].iter().rposition(|it| it.kind == TokenKind::FirstWord);
            let (previous, next) = (at(index.wrapping_sub(1)), at(index + 1));
            // `[[ ]]` evaluates numbers, and a pattern in quotes is no longer one.
            let in_test = start.is_some_and(|start| at(start) == "[[")
                && [previous, next].iter().any(|it| NUMBER_COMPARISONS.contains(it));
            let before = &self.text[list.tokens[index].range.start..part.start];
            let is_in_name = assigned_name(at(index)).is_some() && !before.contains('=');
            in_test || is_in_name || matches!(previous, "<<" | "<<-" | "=~" | "for")
        });
        Some(in_commands || in_tokens)
    }
}
