//! A script's simple commands, in their pipelines, with where their input and output go.

use std::ops::Range;

use brush_parser::ast::{self, CommandPrefixOrSuffixItem as Item, CompoundCommand, IoRedirect};
use brush_parser::ast::{IoFileRedirectKind as Direction, IoFileRedirectTarget as Target};
use rustc_hash::FxHashMap;

use super::grammar::{self, range_of};
use super::lexer::TokenKind;
use super::words::assigned_name;
use super::{Program, SpanKind};

/// They run the command that follows their options.
const WRAPPERS: [&str; 7] = ["sudo", "env", "command", "builtin", "exec", "nohup", "doas"];

#[derive(Debug)]
pub struct Pipeline {
    pub range: Range<usize>,
    /// A compound command among them has no words; its own pipelines are listed apart.
    pub commands: Vec<Command>,
    /// Where the substitution that it stands in starts.
    pub substitution: Option<usize>,
    /// Whether what is around it may send its output elsewhere, as a function's caller may.
    pub is_redirected: bool,
}

#[derive(Debug, Default)]
pub struct Command {
    /// Each `NAME=value` before the name.
    pub assignments: Vec<Range<usize>>,
    /// The name and the arguments, without a `sudo` or the like before them.
    pub words: Vec<Range<usize>>,
    /// Here-strings, the bodies of here-documents, and the files that it reads with `<`.
    pub inputs: Vec<Range<usize>>,
    /// Where its standard output goes, if not to the log or a pipe.
    pub output_file: Option<Range<usize>>,
}

impl Command {
    pub fn arguments(&self) -> &[Range<usize>] {
        self.words.get(1..).unwrap_or_default()
    }
}

impl Program {
    /// Of every command, and some more words. It is much cheaper than [`Self::pipelines`].
    pub fn command_names(&self) -> impl Iterator<Item = &str> {
        let tokens = self.lexed.lists.iter().flat_map(|list| &list.tokens);
        tokens.filter(|it| it.kind == TokenKind::FirstWord).map(|it| self.base_name(&it.range))
    }

    /// Empty for a command that only assigns.
    pub fn name_of(&self, command: &Command) -> &str {
        command.words.first().map_or("", |word| self.base_name(word))
    }
}

struct Collector<'p> {
    program: &'p Program,
    /// Bodies, by where their tags start.
    heredocs: FxHashMap<usize, Range<usize>>,
    substitution: Option<usize>,
    pipelines: Vec<Pipeline>,
}

pub(super) fn pipelines(program: &Program) -> Option<Vec<Pipeline>> {
    let heredocs = program.lexed.spans.iter().filter_map(|span| match span.kind {
        SpanKind::Heredoc { tag, .. } => Some((tag, span.range.clone())),
        _ => None,
    });
    let mut collector = Collector {
        program,
        heredocs: heredocs.collect(),
        substitution: None,
        pipelines: Vec::new(),
    };
    for list in &program.lexed.lists {
        collector.substitution = list.substitution;
        let parsed = grammar::parse(program.text(), &list.tokens)?;
        parsed.complete_commands.iter().for_each(|list| collector.list(list, false));
    }
    collector.pipelines.sort_by_key(|pipeline| pipeline.range.start);
    Some(collector.pipelines)
}

impl Collector<'_> {
    fn list(&mut self, list: &ast::CompoundList, is_redirected: bool) {
        for (_, pipeline) in list.0.iter().flat_map(|item| &item.0) {
            let lower = |(index, command)| {
                self.command(command, is_redirected || index + 1 < pipeline.seq.len())
            };
            let commands: Vec<_> = pipeline.seq.iter().enumerate().map(lower).collect();
            let words = commands.iter().flat_map(|it| it.assignments.iter().chain(&it.words));
            if let Some(range) = words.cloned().reduce(|all, word| all.start..word.end) {
                let substitution = self.substitution;
                self.pipelines.push(Pipeline { range, commands, substitution, is_redirected });
            }
        }
    }

    fn command(&mut self, command: &ast::Command, is_redirected: bool) -> Command {
        let mut lowered = Command::default();
        match command {
            ast::Command::Simple(simple) => return self.simple(simple),
            ast::Command::Compound(compound, redirects) => {
                for redirect in redirects.iter().flat_map(|it| &it.0) {
                    self.redirect(redirect, &mut lowered);
                }
                self.compound(compound, is_redirected || lowered.output_file.is_some());
            }
            ast::Command::Function(function) => self.compound(&function.body.0, true),
            ast::Command::ExtendedTest(..) => {}
        }
        lowered
    }

    fn compound(&mut self, compound: &CompoundCommand, is_redirected: bool) {
        let lists = match compound {
            CompoundCommand::BraceGroup(group) => vec![&group.list],
            CompoundCommand::Subshell(subshell) => vec![&subshell.list],
            CompoundCommand::ForClause(clause) => vec![&clause.body.list],
            CompoundCommand::CaseClause(clause) => {
                clause.cases.iter().flat_map(|it| &it.cmd).collect()
            }
            CompoundCommand::IfClause(clause) => {
                let others = clause.elses.iter().flatten();
                let others = others.flat_map(|it| it.condition.iter().chain([&it.body]));
                [&clause.condition, &clause.then].into_iter().chain(others).collect()
            }
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                vec![&clause.0, &clause.1.list]
            }
            _ => Vec::new(),
        };
        lists.into_iter().for_each(|list| self.list(list, is_redirected));
    }

    fn simple(&self, simple: &ast::SimpleCommand) -> Command {
        let mut command = Command::default();
        let read = |item: &Item, command: &mut Command| match item {
            Item::Word(word) | Item::AssignmentWord(_, word) => range_of(word),
            Item::IoRedirect(redirect) => {
                self.redirect(redirect, command);
                None
            }
            Item::ProcessSubstitution(..) => None,
        };
        let prefix = simple.prefix.iter().flat_map(|it| &it.0);
        let assignments = prefix.filter_map(|item| read(item, &mut command)).collect();
        let suffix = simple.suffix.iter().flat_map(|it| &it.0);
        let arguments = suffix.filter_map(|item| read(item, &mut command));
        let mut words: Vec<_> =
            simple.word_or_name.iter().filter_map(range_of).chain(arguments).collect();
        let is_wrapper = |word| WRAPPERS.contains(&self.program.base_name(word));
        if words.first().is_some_and(is_wrapper) {
            let text = |at: usize| &self.program.text()[words[at].clone()];
            let is_name = |&at: &usize| {
                // As in `sudo -u app`.
                let is_value = matches!(text(at - 1), "-u" | "-g");
                let is_setting = text(at).starts_with('-') || assigned_name(text(at)).is_some();
                !is_wrapper(&words[at]) && !is_setting && !is_value
            };
            words.drain(..(1..words.len()).find(is_name).unwrap_or(0));
        }
        Command { assignments, words, ..command }
    }

    fn redirect(&self, redirect: &IoRedirect, command: &mut Command) {
        let text = |word| range_of(word).map_or("", |range| &self.program.text()[range]);
        match redirect {
            IoRedirect::HereString(_, word) => command.inputs.extend(range_of(word)),
            IoRedirect::File(_, Direction::Read, Target::Filename(word)) => {
                let body =
                    |tag: Range<usize>| self.heredocs.get(&tag.start).cloned().unwrap_or(tag);
                command.inputs.extend(range_of(word).map(body));
            }
            IoRedirect::File(_, Direction::DuplicateInput, _) => {}
            IoRedirect::File(
                None | Some(1),
                _,
                Target::Filename(word) | Target::Duplicate(word),
            )
            | IoRedirect::OutputAndError(word, _) => {
                let is_log = matches!(text(word), "2" | "/dev/stderr" | "/dev/stdout");
                command.output_file = range_of(word).filter(|_| !is_log);
            }
            _ => {}
        }
    }
}
