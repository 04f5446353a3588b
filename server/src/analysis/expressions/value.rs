//! Works out the text of a value, as far as the files determine it.

use super::path::string_argument;
use super::{Member, Position, Read, Site};
use crate::analysis::cases::{Item, Variation};
use crate::analysis::{Case, Order, Run, loops};
use crate::model::expression::{self, Path, Segment, SegmentKind, Syntax, runtime_input};
use crate::model::input;
use crate::project::{LoopKind, Unit, UnitKind, Value};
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

const SAME_IN_RUN: [&str; 6] =
    ["pipeline.variables.", "pipeline.identifier", "org.", "project.", "account.", "variable."];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    Known,
    /// Rests on a `.default(...)`, which a run may override.
    Default,
    /// Terraform fills in a part, with the same value wherever its module writes the same text.
    SameInModule,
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
    /// Whether it rests on a choice or a loop's value, and so holds for one [`Case`] only.
    pub varies: bool,
    /// Whether a part of the text is a default, whatever else is unknown.
    pub uses_default: bool,
}

impl<'a> Resolved<'a> {
    fn empty(value: Value<'a>) -> Self {
        Self {
            value,
            text: String::new(),
            certainty: Certainty::Known,
            per_run: None,
            supplied: None,
            varies: false,
            uses_default: false,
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

impl<'a> Run<'a> {
    /// Resolves a value that is written in `unit`, as far as all runs and copies agree.
    pub fn resolve(&self, value: Value<'a>, unit: &Unit<'a>) -> Resolved<'a> {
        self.resolve_in(value, unit, &Case::none())
    }

    pub fn resolve_in(&self, value: Value<'a>, unit: &Unit<'a>, case: &Case) -> Resolved<'a> {
        let mut writer = TextWriter::new(self, value, case);
        if writer.value(value, unit).is_none() {
            writer.out.text = value.text().unwrap_or_default().to_owned();
            writer.out.certainty = Certainty::Unknown;
        }
        writer.out
    }

    /// Resolves one path, such as `org.identifier`, of a value that is written in `unit`.
    pub fn resolve_path(
        &self,
        path: &str,
        value: Value<'a>,
        unit: &Unit<'a>,
        case: &Case,
    ) -> Resolved<'a> {
        let mut writer = TextWriter::new(self, value, case);
        writer.expression(path, value, unit);
        writer.out
    }

    /// For a stage's `workspace: <+input>`: the workspaces that start this pipeline as a default of
    /// theirs, and the input itself, because anyone may start it with another.
    fn default_workspaces(&self, value: Value<'a>, unit: &Unit<'a>) -> Option<Vec<Item>> {
        let is_open = self.binding.is_none() && value.text() == Some(input::INPUT);
        self.workspace_value(unit)
            .filter(|it| is_open && self.is_pipeline() && it.node == value.node)?;
        let names = self.project.workspaces_defaulting_to(self.entity);
        (!names.is_empty())
            .then(|| loops::texts(names.into_iter().chain([input::INPUT.to_owned()])))
    }

    /// The parts of a list that is written `<+PATH.split(",")>` or `<+<+PATH>.split(",")>`.
    pub(in crate::analysis) fn split_list(
        &self,
        list: Value<'a>,
        unit: &Unit<'a>,
        case: &Case,
    ) -> Option<Vec<String>> {
        let site = self.site_in(list.node, unit)?;
        let path = whole_path(&site)?;
        let call = path.segments.last().filter(|it| it.name == "split")?;
        let separator = &site.text[string_argument(site.text, call)?];
        let mut writer = TextWriter { is_split: true, ..TextWriter::new(self, list, case) };
        writer.expression(&site.text[path.range().start..call.whole.start], list, unit);
        let whole = writer.out;
        // Any other sign may mean more to a regular expression.
        let text = whole.known().filter(|_| matches!(separator, "," | ";" | ":" | " " | ", "))?;
        Some(text.split(separator).map(str::to_owned).collect())
    }
}

/// Puts one value's text together.
struct TextWriter<'r, 'a> {
    run: &'r Run<'a>,
    case: &'r Case,
    budget: usize,
    /// Whether the text is split into a list, so that choosing several values makes sense.
    is_split: bool,
    out: Resolved<'a>,
}

impl<'r, 'a> TextWriter<'r, 'a> {
    fn new(run: &'r Run<'a>, value: Value<'a>, case: &'r Case) -> Self {
        Self { run, case, budget: BUDGET, is_split: false, out: Resolved::empty(value) }
    }

    fn lower(&mut self, certainty: Certainty) {
        self.out.certainty = self.out.certainty.max(certainty);
        self.out.uses_default |= certainty == Certainty::Default;
    }

    /// `None` when the value has no text at all, as a bare input has not.
    fn value(&mut self, value: Value<'a>, unit: &Unit<'a>) -> Option<()> {
        let text =
            value.text().filter(|it| it.len() <= MAX_LENGTH && !value.node.has_alternative())?;
        let filling = value.node.filling();
        let default = filling.as_ref().and_then(|it| it.default.as_deref());
        let text = default.inspect(|_| self.lower(Certainty::Default)).unwrap_or(text);
        let is_input = input::is_input(text);
        let chosen = is_input.then(|| self.choice(value, unit)).flatten();
        let text = match &chosen {
            Some(item) => &item.text,
            None if is_input => {
                let default = input::default_of(text).filter(|it| !it.is_empty())?;
                self.lower(Certainty::Default);
                default
            }
            None => text,
        };
        self.out.varies |= chosen.is_some();
        self.out.supplied = Some(value).filter(|it| it.is_supplied).or(self.out.supplied);
        let mut given = self.run.parent.texts.iter();
        if let Some((_, text, certainty)) = given.find(|it| it.0 == (value.file, value.node.id())) {
            self.lower(*certainty);
            return self.literal(text);
        }
        self.text(text, value, unit);
        Some(())
    }

    /// A trigger asks nobody, so it takes the default.
    fn choice(&self, value: Value<'a>, unit: &Unit<'a>) -> Option<Item> {
        let variable = value.node.parent().filter(|it| it.get("value") == Some(value.node));
        let name = variable.and_then(|it| it.text_of("name")).or_else(|| value.node.key()?.text());
        let variation = Variation::new(value, unit, false);
        self.case.pick(variation, name.unwrap_or("input"), || {
            let input = runtime_input::parse(value.text()?)?;
            let Some(choices) = input.choices() else {
                return self.run.default_workspaces(value, unit);
            };
            let values = choices.values();
            let all = (self.is_split && choices.name != "selectOneFrom").then(|| Item {
                text: values.join(","),
                node: None,
                index: values.len(),
                needs_flag: choices.name == "allowedValues",
            });
            let is_left = input.call("default").is_some() && self.run.trigger().is_some();
            let single = loops::texts(values.into_iter().map(str::to_owned));
            (!is_left).then(|| single.into_iter().chain(all).collect())
        })
    }

    fn text(&mut self, text: &str, value: Value<'a>, unit: &Unit<'a>) {
        let in_v0 = (self.run.is_v1() && text.contains("${{"))
            .then(|| text.replace("${{", "<+").replace("}}", ">"));
        let text = in_v0.as_deref().unwrap_or(text);
        let mut copied = 0;
        for span in expression::outermost(text) {
            self.out.text += &text[copied..span.start];
            self.expression(text[span.start + 2..span.end - 1].trim(), value, unit);
            copied = span.end;
        }
        self.out.text += &text[copied..];
        if input::has_opener(&text[copied..]) {
            self.lower(Certainty::Unknown);
        } else if has_placeholder(text) {
            let is_named = self.run.project.is_named_in(value, self.run.id);
            self.lower(if is_named { Certainty::SameInModule } else { Certainty::Unknown });
        }
    }

    /// `source` is what stands between `<+` and `>`.
    fn expression(&mut self, source: &str, value: Value<'a>, unit: &Unit<'a>) {
        self.budget = self.budget.saturating_sub(1);
        let before = self.out.per_run;
        if self.budget > 0 && input::has_opener(source) {
            // An expression around another, or a path with a name that another gives.
            let start = self.out.text.len();
            self.text(source, value, unit);
            if expression::outermost(source).next() == Some(0..source.len()) {
                return;
            }
            let path = self.out.text.split_off(start);
            if !source.starts_with("<+") && !path.contains("<+") {
                return self.expression(&path, value, unit);
            }
        } else if self.budget > 0 && self.path(source, value, unit).is_some() {
            return;
        }
        self.out.text += &format!("<+{source}>");
        let is_plain = source.chars().all(|c| c.is_alphanumeric() || c == '.' || c == '_');
        let is_fixed = is_plain && SAME_IN_RUN.iter().any(|root| source.starts_with(root));
        self.lower(if is_fixed { Certainty::SameInRun } else { Certainty::Unknown });
        let inside = self.out.per_run.or(PER_RUN.into_iter().find(|it| source.contains(it)));
        // A ternary may leave that part out.
        self.out.per_run = if source.contains('?') { before } else { inside };
    }

    /// Writes nothing unless it gives `Some`.
    fn path(&mut self, source: &str, value: Value<'a>, unit: &Unit<'a>) -> Option<()> {
        let (run, text) = (self.run, format!("<+{source}>"));
        let syntax = Syntax { is_condition: false, is_v1: run.is_v1() };
        let site = Site::of_text(value.node, &text, syntax, unit);
        let segments = &whole_path(&site)?.segments;
        let trail = run.trail(&site, segments);
        let rest = segments[trail.length..].iter().map(|it| it.is_name().then_some(it.name));
        let rest: Vec<_> = rest.collect::<Option<_>>()?;
        // A suffix names one copy of a loop, which need not be this case's.
        let names_copy = trail.links.iter().any(|it| it.range != segments[it.segment].range);
        if names_copy || trail.is_shorthand && segments[0].name != "strategy" {
            return None;
        }
        let is_later = |owner: usize| run.order(&run.units[owner], unit) == Order::After;
        match (run.read_by(&site, segments, &trail), &rest[..]) {
            // Harness has no values yet for what has not started.
            (Read::Variable(Member { unit: owner, .. }) | Read::Definition(owner), _)
                if is_later(owner) =>
            {
                None
            }
            (Read::Variable(member), []) => self.variable(member),
            (Read::Axis(member), fields) => {
                let owner = &run.units[member.unit];
                let axis =
                    *owner.axes().iter().find(|it| it.name.node == member.definition.node)?;
                self.item(run.axis_item(owner, axis, self.case)?, axis.values, fields, owner)
            }
            (Read::Loop(owner), fields) => self.copy(&run.units[owner], fields),
            (Read::Outside, ["org", "identifier"]) => self.literal(run.scope.org?),
            (Read::Outside, ["project", "identifier"]) => self.literal(run.scope.project?),
            (Read::Outside, ["workspace", "identifier"]) if run.stage_of(unit)?.is_iacm_stage() => {
                self.workspace(unit)
            }
            (Read::Definition(id), fields) => {
                let owner = &run.units[id];
                let is_named = !owner.is_looped() && (id > 0 || run.is_pipeline());
                match (trail.position, fields) {
                    (Position::Spec(_), ["workspace"]) => self.workspace(owner),
                    (_, ["spec", "workspace"]) if owner.kind == UnitKind::Step => {
                        self.workspace(owner)
                    }
                    (Position::Spec(_), _) => None,
                    (_, ["identifier"]) if is_named => self.literal(owner.identifier?),
                    (_, ["name"]) if is_named => self.literal(owner.name()?),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    fn literal(&mut self, text: &str) -> Option<()> {
        (!has_placeholder(text) && !input::has_opener(text)).then(|| self.out.text += text)
    }

    fn workspace(&mut self, unit: &Unit<'a>) -> Option<()> {
        let stage = self.run.stage_of(unit)?;
        self.value(self.run.workspace_value(stage)?, stage)
    }

    fn variable(&mut self, member: Member<'a>) -> Option<()> {
        let owner = &self.run.units[member.unit];
        if self.run.is_v1() {
            return self.v1_input(member, owner);
        }
        self.value(self.run.variable(member).filter(|it| it.is_text())?.value?, owner)
    }

    /// The value that it is given, else one of those that it allows, else its default.
    fn v1_input(&mut self, input: Member<'a>, owner: &Unit<'a>) -> Option<()> {
        let definition = input.definition.with(input.definition.node.value()?);
        if definition.node.text_of("type") == Some("secret") {
            return None;
        } else if let Some(value) = input.value {
            return self.value(value, owner);
        }
        let field = |key| Some(definition.with(definition.node.get(key)?));
        let chosen = field("enum").or_else(|| field("options")).and_then(|list| {
            let variation = Variation::new(list, owner, false);
            let texts = list.node.items().filter_map(|it| Some(it.text()?.to_owned()));
            self.case.pick(variation, input.name, || Some(loops::texts(texts)))
        });
        if let Some(item) = chosen {
            self.out.varies = true;
            return self.literal(&item.text);
        }
        self.value(field("default")?, owner)?;
        self.lower(Certainty::Default);
        Some(())
    }

    /// A field of a loop's copy.
    fn copy(&mut self, owner: &Unit<'a>, fields: &[&str]) -> Option<()> {
        let item = || self.run.repeat_item(owner, self.case);
        match (fields.strip_prefix(&["strategy"]).unwrap_or(fields), &owner.strategy.as_ref()?.kind)
        {
            (["repeat", "item", fields @ ..], LoopKind::Repeat { items: Some(list), .. }) => {
                self.item(item()?, *list, fields, owner)
            }
            // Where a run picks the items, it also decides their positions.
            (["iteration"], LoopKind::Repeat { items: Some(list), .. })
                if list.text().is_some() =>
            {
                None
            }
            (["iteration"], _) => {
                let number = item()?.index.to_string();
                self.out.varies = true;
                self.literal(&number)
            }
            _ => None,
        }
    }

    /// An item of a loop's list, or a field of it.
    fn item(
        &mut self,
        item: Item,
        list: Value<'a>,
        fields: &[&str],
        owner: &Unit<'a>,
    ) -> Option<()> {
        self.out.varies = true;
        let Some(id) = item.node else {
            self.out.supplied = Some(list).filter(|it| it.is_supplied).or(self.out.supplied);
            return fields.is_empty().then(|| self.literal(&item.text))?;
        };
        let node = fields.iter().try_fold(list.node.tree().node(id), |node, key| node.get(key))?;
        self.value(list.with(node), owner)
    }
}

/// The path that makes up a text's one expression.
fn whole_path<'s, 't>(site: &'s Site<'t>) -> Option<&'s Path<'t>> {
    let path = site.expressions.paths.last()?;
    let range = path.range();
    let is_literal =
        |it: &Segment<'_>| it.kind != SegmentKind::Computed || it.whole.start == range.start;
    (site.text[..range.start].trim() == "<+"
        && site.text[range.end..].trim() == ">"
        && path.segments.iter().all(is_literal))
    .then_some(path)
}
