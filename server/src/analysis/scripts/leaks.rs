//! Follows secrets through a script's variables and pipes, to where Harness no longer masks them.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Shell;
use super::outputs::OUTPUT_FILES;
use crate::analysis::Run;
use crate::analysis::expressions::{Origin, Read, Tracer};
use crate::model::expression::Path;
use crate::project::{Location, Script, StepVariable};
use crate::syntax::shell::{Command, Pipeline, Span, SpanKind, assigned_name, parameter};

/// What they print gives their input away, in another form.
const ENCODERS: [&str; 9] =
    ["base64", "base32", "basenc", "xxd", "od", "hexdump", "rev", "fold", "uuencode"];
/// The same, with some arguments.
const FILTERS: [&str; 6] = ["openssl", "cut", "head", "tail", "tr", "sed"];

#[derive(Clone)]
struct Secret;

impl Origin for Secret {
    fn of<'a>(run: &Run<'a>, path: &Path<'_>, read: Read<'a>) -> Option<Self> {
        let is_secret = match read {
            Read::Variable(member) => run.variable(member).is_some_and(|it| it.is_secret()),
            _ => {
                matches!(&path.segments[..], [a, b, ..] if (a.name, b.name) == ("secrets", "getValue"))
            }
        };
        is_secret.then_some(Self)
    }
}

#[derive(Debug)]
pub struct Leak<'s, 'a> {
    pub script: &'s Script<'a>,
    pub kind: LeakKind<'a>,
    /// Where the secret enters the step.
    pub secret: Location,
}

/// Ranges are bytes of the script.
#[derive(Debug)]
pub enum LeakKind<'a> {
    /// The command or the expansion that changes it, and the command that prints it.
    Printed {
        change: Range<usize>,
        printer: Range<usize>,
    },
    Output(StepVariable<'a>),
    /// The file of plain outputs that it is written to.
    OutputFile(Range<usize>),
}

/// A secret that some text holds.
#[derive(Clone)]
struct Held {
    secret: Location,
    change: Option<Range<usize>>,
}

impl<'a> Run<'a> {
    pub fn leaks<'s>(&self, scripts: &'s [Script<'a>]) -> Vec<Leak<'s, 'a>> {
        let mut tracer = Tracer::new(self);
        let of_script = |script| self.leaks_of(script, &mut tracer);
        let scripts = if self.may_mention(&["ecret", "ECRET"]) { scripts } else { &[] };
        scripts.iter().filter_map(of_script).flatten().collect()
    }

    fn leaks_of<'s>(
        &self,
        script: &'s Script<'a>,
        tracer: &mut Tracer<'_, 'a, Secret>,
    ) -> Option<Vec<Leak<'s, 'a>>> {
        let (shell, outputs) = (Shell::of(script)?, script.outputs());
        if outputs.is_empty() && !may_leak(&shell) && !is_sliced(script.text) {
            return None;
        }
        let traced = tracer.in_text(script.value, &self.units[script.unit]);
        let parts: Vec<_> = traced.into_iter().map(|(part, _)| part).collect();
        let places = script.value.node.source_ranges(&parts).into_iter();
        let places = places.map(|range| Location { file: script.value.file, range });
        let held = |(part, secret): (&Range<usize>, _)| {
            let change = is_sliced(&script.text[part.clone()]).then(|| part.clone());
            (part.start, Held { secret, change })
        };
        let expressions: FxHashMap<_, _> = parts.iter().zip(places).map(held).collect();
        let variables = self.secret_environment(script, tracer);
        if expressions.is_empty() && variables.is_empty() {
            return None;
        }
        let mut by_substitution = FxHashMap::<_, Vec<_>>::default();
        for pipeline in shell.program.pipelines()? {
            by_substitution.entry(pipeline.substitution).or_default().push(pipeline);
        }
        let statements = by_substitution.remove(&None).unwrap_or_default();
        let mut flow = Flow { shell: &shell, expressions, variables, by_substitution };
        let mut found: Vec<_> = statements.into_iter().filter_map(|it| flow.run(it)).collect();
        found.extend(outputs.into_iter().filter(|it| !it.is_secret).filter_map(|output| {
            let held = flow.variables.get(output.value.text()?)?;
            Some((LeakKind::Output(output), held.secret.clone()))
        }));
        Some(found.into_iter().map(|(kind, secret)| Leak { script, kind, secret }).collect())
    }

    fn secret_environment(
        &self,
        script: &Script<'a>,
        tracer: &mut Tracer<'_, 'a, Secret>,
    ) -> FxHashMap<&'a str, Held> {
        let step = &self.units[script.unit];
        let own = script.environment().into_iter().flatten();
        let own = own.map(|it| (Some(it.name), Some(it.value), it.is_secret, step));
        let inherited = self.inherited_environment(script);
        let inherited = inherited.map(|(it, unit)| (it.name, it.value, it.is_secret(), unit));
        let mut nearest = FxHashMap::default();
        for (name, value, is_secret, unit) in own.chain(inherited) {
            let Some((name, value)) = name.and_then(|it| it.text()).zip(value) else { continue };
            nearest.entry(name).or_insert_with(|| {
                (is_secret || tracer.in_value(name, value, unit).is_some())
                    .then(|| value.location())
            });
        }
        let held =
            |(name, secret): (_, Option<_>)| Some((name, Held { secret: secret?, change: None }));
        nearest.into_iter().filter_map(held).collect()
    }
}

/// A quick test that spares most scripts the rest.
fn may_leak(shell: &Shell) -> bool {
    let program = &shell.program;
    let parameters = program.spans_in(0..program.text().len()).iter();
    let mut parameters = parameters.filter(|it| it.kind == SpanKind::Parameter);
    program.command_names().any(|name| ENCODERS.contains(&name) || FILTERS.contains(&name))
        || parameters.any(|span| {
            let (name, rest) = parameter(shell.text(&span.range));
            OUTPUT_FILES.contains(&name) || slices(rest)
        })
}

/// Whether an expression takes a part of a text, or changes its case.
fn is_sliced(expression: &str) -> bool {
    let methods = [">.substring(", ">.toUpperCase(", ">.toLowerCase("];
    // Inside `getValue`, they make the secret's name.
    !expression.starts_with("<+secrets.getValue(")
        && methods.iter().any(|it| expression.contains(it))
}

/// Whether what follows a name in `${ }` takes a part of its value, or changes its case.
fn slices(rest: &str) -> bool {
    matches!(rest.as_bytes(), [b':', b'0'..=b'9' | b' ' | b':' | b'(', ..] | [b'^' | b',', ..])
}

/// Reads a script from top to bottom, as if every branch were taken.
struct Flow<'s> {
    shell: &'s Shell,
    /// Those that give a secret, by where they start.
    expressions: FxHashMap<usize, Held>,
    variables: FxHashMap<&'s str, Held>,
    by_substitution: FxHashMap<Option<usize>, Vec<&'s Pipeline>>,
}

impl<'s> Flow<'s> {
    fn run<'a>(&mut self, pipeline: &Pipeline) -> Option<(LeakKind<'a>, Location)> {
        if let [command] = &pipeline.commands[..] {
            self.assign(command);
        }
        let Held { secret, change } = self.output(pipeline)?;
        let last = pipeline.commands.last()?;
        let kind = match &last.output_file {
            Some(file) if OUTPUT_FILES.contains(&parameter(self.shell.word(file)).0) => {
                LeakKind::OutputFile(file.clone())
            }
            None if !pipeline.is_redirected => {
                LeakKind::Printed { change: change?, printer: pipeline.range.clone() }
            }
            _ => return None,
        };
        Some((kind, secret))
    }

    fn assign(&mut self, command: &Command) {
        let name = self.shell.program.name_of(command);
        let words = match name {
            "" => &command.assignments[..],
            "export" | "declare" | "local" | "readonly" | "unset" => command.arguments(),
            _ => &[],
        };
        let unsets = name == "unset";
        for word in words {
            let text = self.shell.text(word);
            let Some(name) = assigned_name(text).or(unsets.then_some(text)) else { continue };
            match self.in_word(word) {
                Some(held) => self.variables.insert(name, held),
                None => self.variables.remove(name),
            };
        }
    }

    /// What the last command of a pipeline writes.
    fn output(&self, pipeline: &Pipeline) -> Option<Held> {
        let mut piped = None;
        for command in &pipeline.commands {
            let name = self.shell.program.name_of(command);
            let arguments = || command.arguments().iter().map(|word| self.shell.word(word));
            let has = |start| arguments().any(|word| word.starts_with(start));
            let input = self.in_words(&command.inputs).or(piped);
            let changes = match name {
                "openssl" => {
                    arguments().any(|word| matches!(word, "base64" | "-base64"))
                        && !has("dgst")
                        && !has("-aes")
                }
                "cut" | "head" | "tail" => has("-c") || has("-b"),
                "tr" => !has("-d") && !arguments().any(|word| word.contains(['\\', '*'])),
                "sed" => arguments()
                    .any(|word| word.starts_with("s/./&") || word.starts_with("s/\\(.\\)/\\1")),
                _ => ENCODERS.contains(&name),
            };
            let files = arguments().filter(|word| *word == "-" || !word.starts_with('-'));
            let writes_file = match name {
                "openssl" => has("-out"),
                "base64" => has("-o") || has("--output"),
                "xxd" => has("-r") && files.count() > 1,
                _ => false,
            };
            piped = match name {
                _ if writes_file => None,
                "printf" if has("-v") => None,
                "echo" | "printf" => self.in_words(command.arguments()),
                "printenv" => arguments().find_map(|name| self.variables.get(name).cloned()),
                _ if changes => {
                    input.map(|it| Held { change: Some(command.words[0].clone()), ..it })
                }
                "cat" | "tee" | "tr" | "head" | "tail" => input,
                "jq" if arguments().all(|word| matches!(word, "." | "-r")) => input,
                _ => None,
            };
        }
        piped
    }

    /// One that is changed comes first, because the others are masked.
    fn in_words(&self, words: &[Range<usize>]) -> Option<Held> {
        words.iter().filter_map(|word| self.in_word(word)).min_by_key(|it| it.change.is_none())
    }

    fn in_word(&self, word: &Range<usize>) -> Option<Held> {
        let (mut found, mut plain_from) = (Vec::new(), word.start);
        for span in self.shell.program.spans_in(word.clone()) {
            let is_expansion = matches!(
                span.kind,
                SpanKind::Parameter | SpanKind::Substitution | SpanKind::Arithmetic
            );
            if is_expansion && span.range.start >= plain_from {
                found.extend(self.in_plain_text(plain_from..span.range.start));
                found.extend(self.in_expansion(span));
                plain_from = span.range.end;
            }
        }
        found.extend(self.in_plain_text(plain_from..word.end));
        found.into_iter().min_by_key(|it| it.change.is_none())
    }

    fn in_plain_text(&self, range: Range<usize>) -> Option<Held> {
        let mut placeholders = self.shell.placeholders_in(&range).iter();
        placeholders.find_map(|it| self.expressions.get(&it.start)).cloned()
    }

    fn in_expansion(&self, Span { kind, range }: &Span) -> Option<Held> {
        // A process substitution gives the name of a file.
        if self.shell.text(range).starts_with(['<', '>']) {
            return None;
        }
        if *kind != SpanKind::Parameter {
            let pipelines = self.by_substitution.get(&Some(range.start))?.iter();
            let mut captured = pipelines.filter(|it| {
                !it.is_redirected
                    && it.commands.last().is_some_and(|last| last.output_file.is_none())
            });
            return captured.find_map(|it| self.output(it));
        }
        let (name, rest) = parameter(self.shell.text(range));
        let held = self.variables.get(name)?.clone();
        match rest {
            _ if slices(rest) => Some(Held { change: Some(range.clone()), ..held }),
            _ if rest.starts_with(":+") || rest.starts_with(['+', '#', '%', '/']) => None,
            _ => Some(held),
        }
    }
}
