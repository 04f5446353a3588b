//! The scripts that a step runs, typed and the same for v0 and v1.

use super::{Expansion, Unit, UnitKind, Value, View, v0, v1};
use crate::model::input;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    Sh,
    Bash,
    PowerShell,
    Python,
    Unknown,
}

impl Language {
    pub(super) fn named(shell: &str) -> Self {
        match &*shell.to_ascii_lowercase() {
            "sh" => Self::Sh,
            "bash" => Self::Bash,
            "powershell" | "pwsh" => Self::PowerShell,
            "python" => Self::Python,
            _ => Self::Unknown,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Script<'a> {
    pub value: Value<'a>,
    pub text: &'a str,
    /// The step.
    pub unit: usize,
    pub language: Language,
    /// The value that names the language, unless the step leaves that to Harness.
    pub shell: Option<Value<'a>>,
    /// Whether the step runs nothing else, so that its outputs come from here.
    pub is_alone: bool,
    /// The mapping with the step's environment and outputs.
    pub(super) settings: View<'a>,
    pub style: ScriptStyle,
}

/// How a step lists its environment variables and its outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScriptStyle {
    /// As a Run step does. The stage's and the pipeline's variables are in its environment too.
    Container,
    /// As a ShellScript step does.
    Delegate,
    V1,
}

impl ScriptStyle {
    pub fn environment_key(self) -> &'static str {
        match self {
            Self::Container => "envVariables",
            Self::Delegate => "environmentVariables",
            Self::V1 => "env",
        }
    }
}

/// An environment variable, or an output variable.
#[derive(Clone, Copy, Debug)]
pub struct StepVariable<'a> {
    pub name: Value<'a>,
    /// For an output, the name of the script's variable that it takes.
    pub value: Value<'a>,
    /// Whether its type is Secret, or may be.
    pub is_secret: bool,
}

impl<'a> Script<'a> {
    /// `None` for a value that is blank, damaged by a syntax error, or asked for when the pipeline runs.
    pub(super) fn new(
        step: &Unit<'a>,
        value: Value<'a>,
        shell: Option<Value<'a>>,
        default: Language,
        (settings, style): (&View<'a>, ScriptStyle),
    ) -> Option<Self> {
        let text =
            value.text().filter(|text| !input::is_input(text) && !value.node.is_damaged())?;
        let language = shell.and_then(Value::text).map_or(default, Language::named);
        let settings = settings.clone();
        Some(Self { value, text, unit: step.id, language, shell, is_alone: true, settings, style })
    }

    /// The mapping that has the environment, or would have it.
    pub fn settings(&self) -> Value<'a> {
        self.settings.value
    }

    /// `None` if it is asked for when the pipeline runs.
    pub fn environment(&self) -> Option<Vec<StepVariable<'a>>> {
        match self.settings.get(self.style.environment_key()) {
            Some(all) if all.value.text().is_some() => None,
            all => Some(all.as_ref().map(variables).unwrap_or_default()),
        }
    }

    pub fn outputs(&self) -> Vec<StepVariable<'a>> {
        let key = if self.style == ScriptStyle::V1 { "output" } else { "outputVariables" };
        self.settings.get(key).as_ref().map(variables).unwrap_or_default()
    }

    pub fn image(&self) -> Option<Value<'a>> {
        match self.style {
            ScriptStyle::V1 => v1::image(&self.settings),
            _ => self.settings.value_at("image"),
        }
    }
}

/// From a mapping of names to values, or a list of `name`, `type` and `value`.
fn variables<'a>(all: &View<'a>) -> Vec<StepVariable<'a>> {
    let entries = all.node().merged().chain([all.node()]).flat_map(|it| it.entries());
    let of_entries = entries.filter_map(|(name, _)| {
        let value = all.get(name.text()?)?.value;
        Some(StepVariable { name: all.value.with(name), value, is_secret: false })
    });
    let of_items = all.items().filter_map(|item| {
        let name = item.own("name").unwrap_or(item.value);
        let value = item.value_at("value").filter(|it| !it.is_blank()).unwrap_or(name);
        let is_secret = item.text_at("type").is_some_and(|it| !matches!(it, "String" | "Number"))
            || item.text_at("mask") == Some("true");
        name.text().map(|_| StepVariable { name, value, is_secret })
    });
    of_entries.chain(of_items).collect()
}

impl<'a> Expansion<'a> {
    /// Those of every step, in the order written. A template's come once for each call.
    pub fn scripts(&self) -> Vec<Script<'a>> {
        self.units.iter().flat_map(|unit| self.scripts_of(unit)).collect()
    }

    pub fn scripts_of(&self, step: &Unit<'a>) -> Vec<Script<'a>> {
        let mut scripts = Vec::new();
        match step.kind {
            UnitKind::Step if self.is_v1() => v1::add_scripts(step, &mut scripts),
            UnitKind::Step => v0::add_scripts(step, self.stage_of(step), &mut scripts),
            _ => {}
        }
        let is_alone = scripts.len() == 1;
        scripts.iter_mut().for_each(|script| script.is_alone = is_alone);
        scripts
    }
}
