//! How a variable could be read in place of some text of a script.

use std::ops::Range;

use super::lexer::TokenKind;
use super::words::{assigned_name, name_length};
use super::{Command, Program, Span, SpanKind};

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
            || self.is_evaluated(part)?
            || self.is_evaluated_later(part)?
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
            SpanKind::Heredoc { .. } => Some(Quoting::Heredoc),
            _ => Some(Quoting::Double),
        }
    }

    /// Whether it goes into a variable or a file that the script then runs.
    fn is_evaluated_later(&self, part: &Range<usize>) -> Option<bool> {
        let holds = |range: &&Range<usize>| range.start <= part.start && part.end <= range.end;
        let pipelines = self.pipelines()?;
        let commands = || pipelines.iter().flat_map(|it| &it.commands);
        let words = commands().flat_map(|it| it.assignments.iter().chain(&it.words));
        let names: Vec<_> =
            words.filter(holds).filter_map(|it| assigned_name(&self.text[it.clone()])).collect();
        let reads_it = |span: &&Span| {
            let inner = self.text[span.range.clone()].trim_start_matches(['$', '{']);
            span.kind == SpanKind::Parameter && names.contains(&&inner[..name_length(inner)])
        };
        let mut reads =
            self.spans_in(part.end..self.text.len()).iter().filter(reads_it).take(MAX_READS);
        let writers = pipelines.iter().filter(|pipeline| {
            pipeline
                .commands
                .iter()
                .any(|it| it.words.iter().chain(&it.inputs).any(|it| holds(&it)))
        });
        let files = writers.filter_map(|it| it.commands.last()?.output_file.as_ref());
        let runs = |command: &Command, file: &str| {
            let name = self.name_of(command);
            let takes_file = matches!(name, "." | "source") || INTERPRETERS.contains(&name);
            name == file
                || takes_file && command.arguments().iter().any(|it| self.base_name(it) == file)
        };
        Some(
            reads.any(|span| self.is_evaluated(&span.range) != Some(false))
                || files
                    .map(|it| self.base_name(it))
                    .any(|file| commands().any(|it| runs(it, file))),
        )
    }

    /// `None` if the script cannot be read.
    fn is_evaluated(&self, part: &Range<usize>) -> Option<bool> {
        let holds = |range: &Range<usize>| range.start <= part.start && part.end <= range.end;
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
