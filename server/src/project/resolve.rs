//! Works out the text of a value, as far as the files determine it.

use super::{Run, Unit, UnitKind, Value};
use crate::model::{Dialect, EntityKind, expression, input};
use crate::syntax::has_placeholder;

/// How many expressions one value may expand, which also ends cycles.
const BUDGET: usize = 64;
const MAX_LENGTH: usize = 4_096;

const PER_RUN: [&str; 8] = [
    "pipeline.executionId",
    "pipeline.sequenceId",
    "pipeline.startTs",
    "pipeline.executionUrl",
    "stage.executionId",
    "stage.nodeExecutionId",
    "stage.startTs",
    "step.nodeExecutionId",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    Known,
    /// Rests on a `.default(...)`, which a run may override.
    Default,
    /// Partly unknown, but the same text means the same value throughout one run.
    SameInRun,
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Resolved<'a> {
    /// As written at the place asked about.
    pub value: Value<'a>,
    /// With each part that could not be resolved left as an expression.
    pub text: String,
    pub certainty: Certainty,
    /// A part that differs in every run.
    pub per_run: Option<&'static str>,
    /// The last value on the way that a caller supplied.
    pub supplied: Option<Value<'a>>,
}

impl<'a> Resolved<'a> {
    fn empty(value: Value<'a>) -> Self {
        Self {
            value,
            text: String::new(),
            certainty: Certainty::Known,
            per_run: None,
            supplied: None,
        }
    }

    pub fn known(&self) -> Option<&str> {
        (self.certainty == Certainty::Known).then_some(&self.text)
    }

    /// The text unless a run overrides a default.
    pub fn likely(&self) -> Option<&str> {
        (self.certainty <= Certainty::Default).then_some(&self.text)
    }

    /// Whether the text stands there itself, so that overwriting it loses no expression.
    pub fn is_literal(&self) -> bool {
        self.known().is_some() && self.value.text() == Some(&self.text)
    }
}

enum Target<'r, 'a> {
    Text(&'a str),
    Value(Value<'a>, &'r Unit<'a>),
}

impl<'a> Run<'a> {
    /// Resolves a value that is written in `unit`.
    pub fn resolve(&self, value: Value<'a>, unit: &Unit<'a>) -> Resolved<'a> {
        let (mut resolved, mut budget) = (Resolved::empty(value), BUDGET);
        if !self.append_value(value, unit, &mut resolved, &mut budget) {
            resolved.text = value.text().unwrap_or_default().to_owned();
            resolved.certainty = Certainty::Unknown;
        }
        resolved
    }

    /// Resolves one path, such as `org.identifier`, of a value that is written in `unit`.
    pub fn resolve_path(&self, path: &str, value: Value<'a>, unit: &Unit<'a>) -> Resolved<'a> {
        let (mut resolved, mut budget) = (Resolved::empty(value), BUDGET);
        self.append_expression(path, unit, &mut resolved, &mut budget);
        resolved
    }

    /// Says whether the value has a text at all, which a bare input has not.
    fn append_value(
        &self,
        value: Value<'a>,
        unit: &Unit<'a>,
        out: &mut Resolved<'a>,
        budget: &mut usize,
    ) -> bool {
        let Some(mut text) = value.text().filter(|text| text.len() <= MAX_LENGTH) else {
            return false;
        };
        if value.node.has_alternative() {
            return false;
        }
        if input::is_input(text) {
            let Some(default) = input::default_of(text).filter(|it| !it.is_empty()) else {
                return false;
            };
            text = default;
            out.certainty = out.certainty.max(Certainty::Default);
        }
        if value.is_supplied {
            out.supplied = Some(value);
        }
        let respelt = (self.entity.dialect == Dialect::V1 && text.contains("${{"))
            .then(|| text.replace("${{", "<+").replace("}}", ">"));
        let text = respelt.as_deref().unwrap_or(text);
        let mut copied = 0;
        for span in expression::outermost(text) {
            out.text += &text[copied..span.start];
            self.append_expression(text[span.start + 2..span.end - 1].trim(), unit, out, budget);
            copied = span.end;
        }
        out.text += &text[copied..];
        if has_placeholder(text) || text[copied..].contains("<+") {
            out.certainty = Certainty::Unknown;
        }
        true
    }

    fn append_expression(
        &self,
        path: &str,
        unit: &Unit<'a>,
        out: &mut Resolved<'a>,
        budget: &mut usize,
    ) {
        *budget = budget.saturating_sub(1);
        let appended = match (*budget > 0).then(|| self.look_up(path, unit)).flatten() {
            Some(Target::Text(text)) if !has_placeholder(text) && !text.contains("<+") => {
                out.text += text;
                true
            }
            Some(Target::Value(value, owner)) => self.append_value(value, owner, out, budget),
            _ => false,
        };
        if !appended {
            out.text += &format!("<+{path}>");
            let is_plain = path.chars().all(|c| c.is_alphanumeric() || c == '.' || c == '_');
            let roots = [
                "pipeline.variables.",
                "pipeline.identifier",
                "org.",
                "project.",
                "account.",
                "variable.",
            ];
            let is_fixed = is_plain && roots.iter().any(|root| path.starts_with(root));
            out.certainty =
                out.certainty.max(if is_fixed { Certainty::SameInRun } else { Certainty::Unknown });
            out.per_run = out.per_run.or(PER_RUN.into_iter().find(|part| path.contains(part)));
        }
    }

    fn look_up<'r>(&'r self, path: &str, unit: &'r Unit<'a>) -> Option<Target<'r, 'a>> {
        let segments: Vec<_> = path.split('.').collect();
        let enclosing = |kind| self.ancestors(unit).find(|unit| unit.kind == kind);
        let root = Some(self.root()).filter(|_| self.entity.kind != EntityKind::Fragment);
        match segments[..] {
            ["org", "identifier"] => self.scope.org.map(Target::Text),
            ["project", "identifier"] => self.scope.project.map(Target::Text),
            ["pipeline", "identifier"] if self.is_pipeline() => {
                self.entity.identifier().map(Target::Text)
            }
            ["pipeline", "name"] if self.is_pipeline() => {
                self.entity.body.text_of("name").map(Target::Text)
            }
            ["pipeline", "variables", name] => self.variable(root?, name),
            ["pipeline", "stages", stage, ref rest @ ..] => {
                self.look_inside(self.stage_named(stage)?, rest)
            }
            ["workspace", "identifier"] => {
                self.look_inside(self.stage_of(unit)?, &["spec", "workspace"])
            }
            ["stage", ref rest @ ..] => self.look_inside(self.stage_of(unit)?, rest),
            ["execution", ..] => self.look_inside(self.stage_of(unit)?, &segments),
            ["stepGroup", ref rest @ ..] => self.look_inside(enclosing(UnitKind::Group)?, rest),
            _ => None,
        }
    }

    fn look_inside<'r>(&'r self, unit: &'r Unit<'a>, path: &[&str]) -> Option<Target<'r, 'a>> {
        match *path {
            ["identifier"] if !unit.is_looped() => unit.identifier.map(Target::Text),
            ["name"] if !unit.is_looped() => unit.head.text_at("name").map(Target::Text),
            ["variables", name] => self.variable(unit, name),
            ["spec", "workspace"] => {
                let stage = self.stage_of(unit)?;
                Some(Target::Value(self.workspace_value(stage)?, stage))
            }
            ["spec" | "execution", ref rest @ ..] => self.look_inside(unit, rest),
            ["steps", name, ref rest @ ..] => {
                let mut inside = self.descendants(unit).iter();
                self.look_inside(inside.find(|it| it.identifier == Some(name))?, rest)
            }
            _ => None,
        }
    }

    fn variable<'r>(&self, owner: &'r Unit<'a>, name: &str) -> Option<Target<'r, 'a>> {
        let variable =
            owner.setting("variables")?.items().find(|it| it.text_at("name") == Some(name))?;
        // A Number variable is a double, so `2` renders as `2.0`.
        let is_text = matches!(variable.text_at("type"), None | Some("String"));
        is_text.then_some(Target::Value(variable.value_at("value")?, owner))
    }
}
