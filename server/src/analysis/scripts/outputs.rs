//! Which variables a script has from its step, and which declared outputs it never sets.

use super::Shell;
use crate::analysis::Run;
use crate::project::{Script, ScriptStyle, StepVariable, Unit, Variable};
use crate::syntax::shell::{Command, Pipeline, SpanKind, assigned_name, is_name};

/// The files to which a script in a container can write its outputs.
pub(super) const OUTPUT_FILES: [&str; 3] =
    ["DRONE_OUTPUT", "HARNESS_OUTPUT_FILE", "HARNESS_OUTPUT"];
/// Of the variables that Harness, the shell or a usual image sets.
const PRESET: [&str; 10] =
    ["CI", "DRONE", "HARNESS", "PLUGIN", "HOME", "HOSTNAME", "PATH", "PWD", "RANDOM", "USER"];

impl<'a> Run<'a> {
    /// The variables of the units around a script that are in its environment, nearest first.
    pub fn inherited_environment(
        &self,
        script: &Script<'a>,
    ) -> impl Iterator<Item = (&Variable<'a>, &Unit<'a>)> + use<'_, 'a> {
        let reach = if script.style == ScriptStyle::Container { usize::MAX } else { 0 };
        let around = self.ancestors(&self.units[script.unit]).take(reach);
        around.flat_map(|unit| unit.variables.iter().map(move |variable| (variable, unit)))
    }

    /// The names that a script has in its environment from the pipeline's files.
    pub fn environment_names(&self, script: &Script<'a>) -> Option<Vec<&'a str>> {
        let own = script.environment()?.into_iter().map(|variable| variable.name);
        let inherited = self.inherited_environment(script).filter_map(|(it, _)| it.name);
        Some(own.chain(inherited).filter_map(|name| name.text()).collect())
    }

    /// Those whose variable the script does not so much as name, if nothing else can set it.
    pub fn unset_outputs(&self, script: &Script<'a>, shell: &Shell) -> Vec<StepVariable<'a>> {
        let mut outputs = if script.is_alone { script.outputs() } else { Vec::new() };
        let is_unset = |name: &str| {
            is_name(name)
                && !shell.names().any(|it| it == name)
                && self.environment_names(script).is_some_and(|given| !given.contains(&name))
                && !PRESET.contains(&name.split('_').next().unwrap_or(name))
        };
        outputs.retain(|output| output.value.text().is_some_and(is_unset));
        // Whoever calls a template may give it variables, which a container has in its environment.
        let may_inherit = script.style == ScriptStyle::Container && !self.is_pipeline();
        if may_inherit || !outputs.is_empty() && shell.may_set_any_name() {
            outputs.clear();
        }
        outputs
    }
}

impl Shell {
    /// Every word outside comments that could be a variable's name.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let text = self.program.text();
        let spans = self.program.spans_in(0..text.len()).iter();
        let comments = spans.filter(|span| span.kind == SpanKind::Comment);
        let mut start = 0;
        let code = comments
            .map(|it| it.range.clone())
            .chain(Some(text.len()..text.len()))
            .map(move |gap| &text[std::mem::replace(&mut start, gap.end)..gap.start]);
        let words =
            code.flat_map(|it| it.split(|it: char| !it.is_ascii_alphanumeric() && it != '_'));
        words.filter(|word| is_name(word))
    }

    /// Whether it sources or evaluates something, or makes up the name of a variable.
    fn may_set_any_name(&self) -> bool {
        let is_computed = |word: &std::ops::Range<usize>| {
            let length = assigned_name(self.text(word)).map_or(word.len(), str::len);
            let name = word.start..word.start + length;
            self.text(&name).contains(['$', '`']) || !self.placeholders_in(&name).is_empty()
        };
        let may_set = |command: &Command| {
            let names = match self.program.name_of(command) {
                "." | "source" | "eval" => return true,
                "export" | "declare" | "typeset" | "readonly" | "read" | "let" => {
                    &command.words[..]
                }
                "printf" if command.arguments().iter().any(|it| self.text(it) == "-v") => {
                    &command.words
                }
                _ => &command.words[..command.words.len().min(1)],
            };
            names.iter().chain(&command.assignments).any(is_computed)
        };
        let sets_any = |pipeline: &Pipeline| pipeline.commands.iter().any(may_set);
        self.names().any(|word| OUTPUT_FILES.iter().any(|file| word.starts_with(file)))
            || self.program.pipelines().is_none_or(|all| all.iter().any(sets_any))
    }
}
