//! How a variable could be read in place of some text of a script.

use std::ops::Range;

use itertools::Itertools;

use super::lexer::{TokenKind, last_command, token_text};
use super::words::{assigned_name, is_name, parameter};
use super::{Command, Pipeline, Program, Span, SpanKind};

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
/// Of one variable.
const MAX_READS: usize = 64;
const NUMBER_COMPARISONS: [&str; 7] = ["-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-v"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Quoting {
    /// `"$NAME"` reads it.
    Bare,
    /// `$NAME` reads it.
    Double,
    /// The same, but quotes are text there.
    Heredoc,
    /// It is all that these single quotes hold, so `"$NAME"` can take their place.
    WholeSingle(Range<usize>),
}

impl Program {
    /// `None` where a variable cannot be read, or where its value would be run as code all the same.
    pub fn quoting_at(&self, part: &Range<usize>) -> Option<Quoting> {
        let spans = self.spans_in(0..part.start + 1).iter();
        let around: Vec<_> = spans.filter(|span| holds(&span.range, part)).collect();
        let is_readable = |kind| match kind {
            SpanKind::Heredoc { expands, .. } => expands,
            SpanKind::Parameter | SpanKind::Arithmetic | SpanKind::Comment => false,
            _ => true,
        };
        if !around.iter().all(|span| is_readable(span.kind))
            || self.text[..part.start].ends_with(['\\', '$'])
            || self.is_evaluated(part)?
            || self.is_evaluated_later(part)?
        {
            return None;
        }
        let bare = || (!self.is_in_list(part)).then_some(Quoting::Bare);
        let Some(span) = around.last() else { return bare() };
        match span.kind {
            // What backquotes hold is parsed twice.
            SpanKind::Substitution if self.text[span.range.clone()].starts_with('`') => None,
            SpanKind::Substitution => bare(),
            SpanKind::SingleQuotes => (span.range.len() == part.len() + 2)
                .then(|| Quoting::WholeSingle(span.range.clone())),
            SpanKind::Heredoc { .. } => Some(Quoting::Heredoc),
            _ => Some(Quoting::Double),
        }
    }

    /// Whether it stands among the words of a `for` or an array, where it is meant to give several.
    fn is_in_list(&self, part: &Range<usize>) -> bool {
        self.lexed.lists.iter().any(|list| {
            let index = list.tokens.iter().position(|token| holds(&token.range, part));
            let before = &list.tokens[..index.unwrap_or(0)];
            let start = before.iter().rposition(|it| it.kind == TokenKind::Operator);
            let mut words = before[start.map_or(0, |at| at + 1)..].iter();
            words.any(|it| &self.text[it.range.clone()] == "for")
                || start.is_some_and(|at| self.text[..before[at].range.end].ends_with("=("))
        })
    }

    /// Whether it goes into a variable or a file that the script then runs.
    fn is_evaluated_later(&self, part: &Range<usize>) -> Option<bool> {
        let pipelines = self.pipelines()?;
        let commands = || pipelines.iter().flat_map(|it| &it.commands);
        let words = commands().flat_map(|it| it.assignments.iter().chain(&it.words));
        let words = words.filter(|word| holds(word, part));
        let names: Vec<_> = words.filter_map(|it| assigned_name(&self.text[it.clone()])).collect();
        let reads_it = |span: &&Span| {
            let (name, _) = parameter(&self.text[span.range.clone()]);
            span.kind == SpanKind::Parameter && names.contains(&name)
        };
        let mut reads =
            self.spans_in(part.end..self.text.len()).iter().filter(reads_it).take(MAX_READS);
        let writers = pipelines.iter().filter(|it| it.commands.iter().any(|it| takes(it, part)));
        let mut files = writers.filter_map(|it| it.commands.last()?.output_file.as_ref());
        let runs = |command: &Command, file: &str| {
            let name = self.name_of(command);
            let takes_file = matches!(name, "." | "source") || INTERPRETERS.contains(&name);
            name == file
                || takes_file && command.arguments().iter().any(|it| self.base_name(it) == file)
        };
        let is_run = |file| commands().any(|it| runs(it, self.base_name(file)));
        Some(
            reads.any(|span| self.is_evaluated(&span.range) != Some(false))
                || files.any(is_run)
                || names.iter().any(|name| self.is_number(name, pipelines))
                || self.is_passed_to_code(part, pipelines),
        )
    }

    /// Whether a variable is used in arithmetic, which runs what a subscript in its value holds.
    fn is_number(&self, name: &str, pipelines: &[Pipeline]) -> bool {
        let mentions = |text: &str| {
            text.split(|it: char| !it.is_ascii_alphanumeric() && it != '_').any(|it| it == name)
        };
        let in_span = |span: &Span| {
            let text = &self.text[span.range.clone()];
            let (_, rest) = parameter(text);
            let has_index = rest.starts_with('[')
                || rest.starts_with(':') && !rest[1..].starts_with(['-', '=', '+', '?']);
            span.kind == SpanKind::Arithmetic && mentions(text)
                || span.kind == SpanKind::Parameter && has_index && mentions(rest)
        };
        let in_command = |command: &Command| {
            let mut words = command.arguments().iter().map(|it| &self.text[it.clone()]);
            let is_integer = |word: &str| word.starts_with('-') && word.contains('i');
            let is_numeric = match self.name_of(command) {
                "declare" | "local" | "typeset" => words.clone().any(is_integer),
                name => name == "let",
            };
            is_numeric && words.any(mentions)
        };
        let in_line = |line: &str| {
            let is_compared = NUMBER_COMPARISONS.iter().any(|it| line.split(' ').contains(it));
            is_compared && line.contains("[[") && line.split(' ').contains(&name)
        };
        self.lexed.spans.iter().any(in_span)
            || pipelines.iter().flat_map(|it| &it.commands).any(in_command)
            || self.text.lines().any(in_line)
    }

    /// Whether it is an argument of one of the script's functions, and any of those runs one.
    fn is_passed_to_code(&self, part: &Range<usize>, pipelines: &[Pipeline]) -> bool {
        let is_defined = |name: &str| {
            self.text.match_indices(name).any(|(at, _)| {
                self.text[at + name.len()..].trim_start().starts_with("()")
                    || self.text[..at].trim_end().ends_with("function")
            })
        };
        let mut takers = pipelines.iter().flat_map(|it| &it.commands).filter(|it| takes(it, part));
        let is_argument = |&(at, _): &(usize, &str)| {
            let inner = self.text[at + 1..].trim_start_matches('{');
            inner.starts_with(|it| matches!(it, '1'..='9' | '@' | '*'))
        };
        let mut arguments = self.text.match_indices('$').filter(is_argument).take(MAX_READS);
        takers.any(|it| is_name(self.name_of(it)) && is_defined(self.name_of(it)))
            && arguments.any(|(at, _)| self.is_evaluated(&(at..at + 2)) != Some(false))
    }

    /// `None` if the script cannot be read.
    fn is_evaluated(&self, part: &Range<usize>) -> Option<bool> {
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
            let Some(index) = commands.iter().position(|it| takes(it, part)) else { return false };
            let command = &commands[index];
            command.words.first().is_some_and(|it| holds(it, part))
                || runs(command, command.inputs.iter().any(|it| holds(it, part)))
                || commands[index + 1..].iter().any(|later| runs(later, true))
        };
        let in_commands = self.pipelines()?.iter().any(|pipeline| in_pipeline(&pipeline.commands));
        let in_tokens = self.lexed.lists.iter().any(|list| {
            let Some(index) = list.tokens.iter().position(|token| holds(&token.range, part)) else {
                return false;
            };
            let at = |index| token_text(&self.text, &list.tokens, index);
            let (previous, next) = (at(index.wrapping_sub(1)), at(index + 1));
            // `[[ ]]` evaluates numbers, and a pattern in quotes is no longer one.
            let in_test = last_command(&self.text, &list.tokens[..=index]) == "[["
                && [previous, next].iter().any(|it| NUMBER_COMPARISONS.contains(it));
            let before = &self.text[list.tokens[index].range.start..part.start];
            let is_in_name = assigned_name(at(index)).is_some() && !before.contains('=');
            in_test || is_in_name || matches!(previous, "<<" | "<<-" | "=~" | "for")
        });
        Some(in_commands || in_tokens)
    }
}

fn holds(range: &Range<usize>, part: &Range<usize>) -> bool {
    range.start <= part.start && part.end <= range.end
}

/// Whether a part lies in a command's words or in its input.
fn takes(command: &Command, part: &Range<usize>) -> bool {
    command.words.iter().chain(&command.inputs).any(|it| holds(it, part))
}
