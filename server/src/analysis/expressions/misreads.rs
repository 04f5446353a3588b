//! Paths that cannot resolve although no name of the user's is missing: a root or a field that
//! Harness lacks, an output that is not declared, a loop or an environment that is not there.

use std::ops::Range;

use super::names::DeployedNoun;
use super::{Listing, Noun, Position, Site, Trail};
use crate::analysis::Run;
use crate::model::expression::vocabulary::{self, Coverage};
use crate::model::expression::{Path, Segment, SegmentKind};
use crate::model::nearest::{is_sibling, nearest};
use crate::model::requirements::Place;
use crate::project::{LoopKind, StageType, Unit, UnitKind};
use crate::syntax::{Kind, Node, has_placeholder};

/// The levels that people leave out of a path.
const OMITTED: [&str; 8] = [
    "variables",
    "stages",
    "steps",
    "spec",
    "execution",
    "execution.steps",
    "spec.execution",
    "spec.execution.steps",
];

#[derive(Clone, Debug)]
pub struct Misread {
    pub kind: MisreadKind,
    /// In the value.
    pub range: Range<usize>,
    /// A part of the value, and what was probably meant there.
    pub meant: Option<(Range<usize>, String)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MisreadKind {
    Root,
    /// Of the segment before it.
    Field(String),
    /// A name with a hyphen, which JEXL reads as a subtraction.
    Hyphen,
    /// A dot that no name follows.
    Dot,
    /// Of this step.
    Output(usize),
    /// A name that this list of the step's own lacks.
    Setting(String),
    Method,
    NoLoop,
    /// This stage has no such thing as the root names.
    NotInStage(usize, &'static str),
    NoCodebase,
    /// A field of `trigger` that this kind of event does not have.
    NotInEvent(&'static str),
    /// A variable that its own value reads.
    Itself,
    /// This unit is looped, and only its copies have outputs.
    NoSuffix(usize),
}

impl Misread {
    fn of(kind: MisreadKind, segment: &Segment<'_>) -> Self {
        Self { kind, range: segment.range.clone(), meant: None }
    }

    fn meaning(self, text: Option<impl Into<String>>) -> Self {
        Self { meant: text.map(|text| (self.range.clone(), text.into())), ..self }
    }
}

impl<'a> Run<'a> {
    /// For a path whose trail misses no name.
    pub fn misread(&self, site: &Site<'_>, path: &Path<'_>, trail: &Trail<'a>) -> Option<Misread> {
        // Elsewhere in an expression, a name may be a script's own variable.
        let is_embedded = site.text[..path.range().start].trim_end().ends_with("<+");
        if self.is_v1() || trail.is_shorthand || !is_embedded {
            return None;
        }
        let segments = &path.segments[..];
        hyphenated(site, path)
            .or_else(|| stray_dot(segments))
            .or_else(|| self.singular_root(site, segments))
            .or_else(|| variable_scope(segments))
            .or_else(|| retired_path(segments))
            .or_else(|| misspelt_method(segments))
            .or_else(|| self.undeclared_setting(site, segments))
            .or_else(|| self.environment_variable(site, segments))
            .or_else(|| self.read_in_itself(site, segments, trail))
            .or_else(|| self.not_in_event(segments))
            .or_else(|| self.unknown_field(site, segments, trail))
            .or_else(|| self.undeclared_output(segments, trail))
            .or_else(|| {
                self.out_of_place(site, segments).filter(|_| trail.position == Position::Start)
            })
            .or_else(|| self.without_suffix(site, segments, trail))
    }

    /// The name under which the vocabulary lists a position's fields.
    pub fn vocabulary_name(&self, position: Position) -> Option<&'static str> {
        Some(match position {
            Position::Start => "",
            Position::Unit(id) | Position::Group(id) => match self.units[id].kind {
                UnitKind::Root => "pipeline",
                UnitKind::Stage => "stage",
                UnitKind::Step => "step",
                _ => "stepGroup",
            },
            _ => return None,
        })
    }

    fn unknown_field(
        &self,
        site: &Site<'_>,
        segments: &[Segment<'_>],
        trail: &Trail<'a>,
    ) -> Option<Misread> {
        let first = segments
            .get(trail.length)
            .filter(|it| it.kind == SegmentKind::Field && it.is_name())?;
        let parent = self.vocabulary_name(trail.position);
        if trail.length > 0 && !parent.is_some_and(|it| vocabulary::has_field(it, first.name)) {
            let omitted = self.omitted_levels(trail.position, &segments[trail.length..]);
            if let Some(levels) = omitted {
                let kind = MisreadKind::Field(segments[trail.length - 1].name.into());
                return Some(
                    Misread::of(kind, first).meaning(Some(format!("{levels}.{}", first.name))),
                );
            }
        }
        let mut known = parent.unwrap_or_default().to_owned();
        for (at, segment) in segments.iter().enumerate().skip(trail.length) {
            if !matches!(segment.kind, SegmentKind::Field | SegmentKind::Method)
                || segment.name.is_empty()
            {
                return None;
            }
            let coverage = parent.map_or(Coverage::Nothing, |_| vocabulary::coverage(&known));
            if coverage == Coverage::Nothing || !vocabulary::has_field(&known, segment.name) {
                return match at {
                    0 => self.unknown_root(site, segments),
                    _ => stray_field(
                        &known,
                        coverage,
                        &segments[at - 1],
                        segment,
                        at == trail.length,
                    ),
                };
            }
            known.extend([if known.is_empty() { "" } else { "." }, segment.name]);
        }
        None
    }

    /// What has to stand before the rest of a path for it to resolve.
    fn omitted_levels(&self, position: Position, rest: &[Segment<'_>]) -> Option<&'static str> {
        let name = rest[0].name;
        if let Position::Unit(id) = position
            && self.units[id].kind == UnitKind::Step
        {
            let is_declared =
                self.units[id].output_names().iter().any(|it| it.text() == Some(name));
            return match name {
                "outputVariables" | "approverInputs" => Some("output"),
                _ => is_declared.then_some("output.outputVariables"),
            };
        }
        OMITTED.into_iter().find(|levels| {
            let there = levels.split('.').fold(position, |at, level| self.field(at, level));
            // What a stage's `spec` holds besides its steps is not known.
            let is_own_field = matches!(position, Position::Spec(_))
                && vocabulary::has_field("", name)
                && name != "steps";
            !is_own_field
                && (self.member(there, name).is_some() || self.fields(there).any(|it| it == name))
        })
    }

    fn unknown_root(&self, site: &Site<'_>, segments: &[Segment<'_>]) -> Option<Misread> {
        let (root, here) = (&segments[0], &self.units[site.unit]);
        let meant = match segments.get(1) {
            None => {
                let defines =
                    |it: &&Unit<'a>| self.member_of(Listing::Variables(it.id), root.name).is_some();
                let owner = self.ancestors(here).find(defines);
                let variable = owner.and_then(|it| {
                    Some(format!("{}.variables.{}", self.address(it, here)?, root.name))
                });
                // Of the roots, only the long ones and `input` stand alone.
                let lone = vocabulary::fields("").filter(|it| it.len() > 8 || *it == "input");
                variable.or_else(|| nearest(root.name, lone).first().map(|it| it.to_string()))?
            }
            Some(next) => {
                let near = nearest(root.name, vocabulary::fields(""))
                    .into_iter()
                    .filter(|it| !is_sibling(it, root.name) || it.eq_ignore_ascii_case(root.name));
                let (fitting, others): (Vec<_>, Vec<_>) =
                    near.partition(|it| vocabulary::has_field(it, next.name));
                // A short word is one letter from many others.
                let near =
                    fitting.into_iter().chain(others.into_iter().filter(|it| it.len() > 4)).next();
                near.or_else(|| vocabulary::meant("", root.name))?.to_owned()
            }
        };
        // Harness may find a unit by its bare identifier, and a step's own inputs by their names.
        let is_input = |it: Node<'_>| it.text_of("name") == Some(root.name);
        let is_found = root.kind == SegmentKind::Method
            || self.namesakes_in(self.root(), root.name).next().is_some()
            || (here.kind == UnitKind::Step && here.body.node().descendants().any(is_input));
        (!is_found).then(|| Misread::of(MisreadKind::Root, root).meaning(Some(meant)))
    }

    fn undeclared_output(&self, segments: &[Segment<'_>], trail: &Trail<'a>) -> Option<Misread> {
        let Position::Unit(id) = trail.position else { return None };
        let step = Some(&self.units[id])
            .filter(|it| it.kind == UnitKind::Step && trail.output.is_none())?;
        let [output, list, rest @ ..] = &segments[trail.length..] else { return None };
        if output.name != "output" || step.is_unknown() {
            return None;
        }
        if step.output_names().iter().any(|it| it.text() == Some(list.name))
            && !vocabulary::has_field("step.output", list.name)
        {
            let misread = Misread::of(MisreadKind::Field("output".into()), list);
            return Some(misread.meaning(Some(format!("outputVariables.{}", list.name))));
        }
        let name = rest.first().filter(|it| it.is_name())?;
        let declared = self.declared_outputs(step, list.name)?;
        // A ShellScript's `value` names the shell's variable, and is easily taken for the output.
        let by_value = declared.iter().find(|it| it.text_of("value") == Some(name.name));
        let near = nearest(name.name, declared.iter().filter_map(|it| it.text_of("name")));
        let meant = by_value.and_then(|it| it.text_of("name")).or(near.first().copied());
        let is_missing = match (step.type_name?, list.name) {
            ("ShellScript" | "Http", "outputVariables") | ("HarnessApproval", "approverInputs") => {
                true
            }
            // A command, or what it calls, can write other outputs to a file.
            ("Run", "outputVariables") => {
                let command =
                    step.body.text_at("spec.command").filter(|it| !it.contains("_OUTPUT"))?;
                meant.is_some_and(|it| !is_sibling(it, name.name)) || assigns(command, name.name)
            }
            _ => false,
        };
        is_missing.then(|| Misread::of(MisreadKind::Output(id), name).meaning(meant))
    }

    /// `spec.inputVariables.NAME`, which is how a step template reads its inputs.
    fn undeclared_setting(&self, site: &Site<'_>, segments: &[Segment<'_>]) -> Option<Misread> {
        let ([root, list, name, ..], step) = (segments, &self.units[site.unit]) else {
            return None;
        };
        let is_list = matches!(
            (step.type_name?, list.name),
            ("Http", "inputVariables") | ("ShellScript", "environmentVariables")
        );
        if root.name != "spec" || !is_list || name.kind != SegmentKind::Field {
            return None;
        }
        let declared = self.declared_outputs(step, list.name)?;
        let names = || declared.iter().filter_map(|it| it.text_of("name"));
        let misread = Misread::of(MisreadKind::Setting(list.name.into()), name);
        (!names().any(|it| it == name.name))
            .then(|| misread.meaning(nearest(name.name, names()).first().copied()))
    }

    /// `env.db_host` for `env.variables.db_host`. In a container, `env` has the machine's variables.
    fn environment_variable(&self, site: &Site<'_>, segments: &[Segment<'_>]) -> Option<Misread> {
        let ([root, name], here) = (segments, &self.units[site.unit]) else { return None };
        let stage =
            self.stage_of(here).filter(|_| root.name == "env" && here.container.is_none())?;
        let listing = Listing::Deployed(stage.id, DeployedNoun::EnvironmentVariable);
        let is_variable = stage.stage_type() == Some(StageType::Deployment)
            && !vocabulary::has_field("env", name.name)
            && (name.name.contains('_') || self.member_of(listing, name.name).is_some());
        let misread = Misread::of(MisreadKind::Field("env".into()), name);
        is_variable.then(|| misread.meaning(Some(format!("variables.{}", name.name))))
    }

    /// The items of a step's list, if all their names can be read.
    fn declared_outputs(&self, step: &Unit<'a>, list: &str) -> Option<Vec<Node<'a>>> {
        let path = format!("spec.{list}");
        let Some(list) = self.given_at(Place::Own, &path, step).map(|it| it.node) else {
            return self.lacks(Place::Own, &path, step).then(Vec::new);
        };
        let is_fixed = |item: Node<'a>| {
            item.text_of("name").is_some_and(|it| !it.contains("<+") && !has_placeholder(it))
        };
        (list.kind() == Kind::Sequence && !list.has_gap() && list.items().all(is_fixed))
            .then(|| list.items().collect())
    }

    /// A root that has a meaning only in some stages or loops.
    fn out_of_place(&self, site: &Site<'_>, segments: &[Segment<'_>]) -> Option<Misread> {
        let ([root, field, ..], here) = (segments, &self.units[site.unit]) else { return None };
        let stage = self.stage_of(here).filter(|it| !it.is_unknown() && !it.is_chain())?;
        // A variable is evaluated where it is used, and a call's inputs where they are laid.
        let is_deferred = || site.is_under("variables") && here.kind != UnitKind::Step;
        let is_adrift = || here.template.is_some() && here.kind != UnitKind::Step;
        let lacks = |place, paths| self.lacks(place, paths, stage);
        let deploys_nothing = |thing| {
            let is_plain = matches!(
                stage.stage_type()?,
                StageType::Approval | StageType::Custom | StageType::Ci
            );
            (is_plain && lacks(Place::Own, "spec.environment spec.service"))
                .then_some(MisreadKind::NotInStage(stage.id, thing))
        };
        let kind = match (root.name, field.name) {
            ("repeat", _) => {
                let repeats = |kind: &LoopKind<'a>| {
                    !matches!(kind, LoopKind::Matrix { .. } | LoopKind::Parallelism(_))
                };
                self.is_surely_outside_loops(here, repeats).then_some(MisreadKind::NoLoop)
            }
            ("strategy", "iteration" | "iterations")
            | ("instance", "name" | "hostName" | "host") => {
                self.is_surely_outside_loops(here, |_| true).then_some(MisreadKind::NoLoop)
            }
            // In a CI stage, `env` also has the machine's variables.
            ("env", name) if vocabulary::has_field("env", name) => deploys_nothing("environment"),
            ("infra", _) if stage.stage_type() != Some(StageType::Ci) => {
                deploys_nothing("infrastructure")
            }
            ("service" | "serviceVariables" | "artifacts", _) => deploys_nothing("service"),
            // A stage that clones a codebase which is not there has a finding for that.
            ("codebase", _)
                if !stage.is_iacm_stage()
                    && stage.body.text_at("spec.cloneCodebase") != Some("true") =>
            {
                (self.is_pipeline() && lacks(Place::Root, "properties.ci.codebase"))
                    .then_some(MisreadKind::NoCodebase)
            }
            _ => None,
        }?;
        (!is_deferred() && !is_adrift()).then(|| Misread::of(kind, root))
    }

    /// `step.ID.output` for `steps.ID.output`, and `artifact.primary` for `artifacts.primary`.
    fn singular_root(&self, site: &Site<'_>, segments: &[Segment<'_>]) -> Option<Misread> {
        let [root, name, _, ..] = segments else { return None };
        let meant = match root.name {
            "step" => "steps",
            "stage" => "stages",
            "artifact" => "artifacts",
            _ => return None,
        };
        let is_taken =
            vocabulary::has_field(root.name, name.name) || vocabulary::has_field("", name.name);
        let is_meant = || {
            vocabulary::has_field(meant, name.name)
                || self.member(self.first_position(site, meant), name.name).is_some()
        };
        let misread = Misread::of(MisreadKind::Field(root.name.into()), name);
        (!is_taken && is_meant())
            .then(|| Misread { meant: Some((root.range.clone(), meant.into())), ..misread })
    }

    fn read_in_itself(
        &self,
        site: &Site<'_>,
        segments: &[Segment<'_>],
        trail: &Trail<'a>,
    ) -> Option<Misread> {
        let link = trail.links.last().filter(|it| it.member.noun == Noun::Variable)?;
        (link.member.value?.node == site.node)
            .then(|| Misread::of(MisreadKind::Itself, &segments[link.segment]))
    }

    /// For a trigger's own values. Its pipeline may have other triggers too.
    fn not_in_event(&self, segments: &[Segment<'_>]) -> Option<Misread> {
        let field = segments.get(1).filter(|_| segments[0].name == "trigger")?;
        let source = self.binding.as_ref().map_or(self.entity, |it| self.project.entity(it.source));
        let kinds =
            ["source.type", "source.spec.spec.type"].map(|path| source.body.at(path)?.text());
        let event = kinds
            .into_iter()
            .flatten()
            .find_map(|kind| vocabulary::event_lacking(kind, field.name))?;
        Some(Misread::of(MisreadKind::NotInEvent(event), field))
    }

    fn without_suffix(
        &self,
        site: &Site<'_>,
        segments: &[Segment<'_>],
        trail: &Trail<'a>,
    ) -> Option<Misread> {
        let field = segments.get(trail.length).filter(|_| !self.is_given_to_child(site))?;
        // The loop as a whole has a status, but what is inside it has none.
        let links = match field.name {
            "output" => &trail.links[..],
            "status" => trail.links.split_last()?.1,
            _ => return None,
        };
        let here = &self.units[site.unit];
        let link = links.iter().find(|link| {
            let unit = &self.units[link.member.unit];
            let makes_copies =
                unit.strategy.as_ref().is_some_and(|it| !matches!(it.kind, LoopKind::Unknown));
            link.member.noun.is_unit()
                && makes_copies
                && !unit.contains(here)
                && link.range == segments[link.segment].range
        })?;
        Some(Misread::of(MisreadKind::NoSuffix(link.member.unit), &segments[link.segment]))
    }
}

/// `follows_unit` says that `before` is a stage, group, step or pipeline, where Harness also keeps
/// what the roots name.
fn stray_field(
    parent: &str,
    coverage: Coverage,
    before: &Segment<'_>,
    field: &Segment<'_>,
    follows_unit: bool,
) -> Option<Misread> {
    let misread = Misread::of(MisreadKind::Field(before.name.into()), field);
    let is_structural = ["pipeline", "stage", "spec", "execution", "output"].contains(&field.name);
    if field.name == before.name && (is_structural || coverage != Coverage::Nothing) {
        return Some(Misread { meant: Some((field.whole.clone(), String::new())), ..misread });
    }
    if coverage == Coverage::Nothing
        || (follows_unit && field.name != "outputs" && vocabulary::has_field("", field.name))
    {
        return None;
    }
    let meant = nearest(field.name, vocabulary::fields(parent)).first().copied();
    let meant = meant.or_else(|| vocabulary::meant(parent, field.name));
    // A method may be one of any object's, but `secrets` is no object.
    let is_sure =
        coverage == Coverage::All && (field.kind == SegmentKind::Field || parent == "secrets");
    (meant.is_some() || is_sure).then(|| misread.meaning(meant))
}

/// `<+pipeline..name>` or `<+pipeline.name.>`.
fn stray_dot(segments: &[Segment<'_>]) -> Option<Misread> {
    let dot =
        segments[1..].iter().find(|it| it.kind == SegmentKind::Field && it.name.is_empty())?;
    let misread = Misread { kind: MisreadKind::Dot, range: dot.whole.clone(), meant: None };
    vocabulary::has_field("", segments[0].name).then_some(misread)
}

/// `<+pipeline.execution.Url>`, which Harness has retired.
fn retired_path(segments: &[Segment<'_>]) -> Option<Misread> {
    let [root, middle, last] = segments else { return None };
    ((root.name, middle.name, last.name) == ("pipeline", "execution", "Url")).then(|| Misread {
        meant: Some((middle.range.start..last.range.end, "executionUrl".into())),
        ..Misread::of(MisreadKind::Field("execution".into()), last)
    })
}

/// `toLowercase()`. Other objects than text have other methods, so only a near miss counts.
fn misspelt_method(segments: &[Segment<'_>]) -> Option<Misread> {
    let methods = || vocabulary::TEXT_METHODS.split(' ');
    segments[1..].iter().filter(|it| it.kind == SegmentKind::Method).find_map(|call| {
        let is_unknown = call.name.len() > 4 && !methods().any(|it| it == call.name);
        let meant = *nearest(call.name, methods()).first().filter(|_| is_unknown)?;
        Some(Misread::of(MisreadKind::Method, call).meaning(Some(meant)))
    })
}

/// `<+account.variables.a>` or `<+variable.acount.a>`, for `<+variable.account.a>`.
fn variable_scope(segments: &[Segment<'_>]) -> Option<Misread> {
    let [root, second, name, ..] = segments else { return None };
    let misread = || Misread::of(MisreadKind::Field(root.name.into()), second);
    match (root.name, second.name) {
        ("account" | "org" | "project", "variable" | "variables") => {
            let meant = format!("variable.{}", root.name).replace(".project", "");
            Some(Misread { meant: Some((root.range.start..second.range.end, meant)), ..misread() })
        }
        ("variable", scope) if name.kind == SegmentKind::Field && second.is_name() => {
            let meant = nearest(scope, ["account", "org"])
                .first()
                .copied()
                .or(vocabulary::meant("variable", scope))?;
            Some(misread().meaning(Some(meant)))
        }
        _ => None,
    }
}

/// `<+serviceVariables.db-host>`. A name that the file defines is found as a missing one.
fn hyphenated(site: &Site<'_>, path: &Path<'_>) -> Option<Misread> {
    let last = path
        .segments
        .last()
        .filter(|it| it.kind == SegmentKind::Field && path.segments.len() > 1)?;
    let rest = site.text[last.range.end..].strip_prefix('-')?;
    let tail = &rest
        [..rest.bytes().take_while(|it| it.is_ascii_alphanumeric() || b"_-".contains(it)).count()];
    let is_name = tail.starts_with(|c: char| c.is_ascii_alphabetic())
        && (rest[tail.len()..].starts_with('>')
            || rest[tail.len()..].starts_with('.') && !vocabulary::has_field("", tail));
    let end = last.range.end + 1 + tail.len();
    let quoted = format!("[\"{}-{tail}\"]", last.name);
    is_name.then_some(Misread {
        kind: MisreadKind::Hyphen,
        range: last.range.start..end,
        meant: Some((last.whole.start..end, quoted)),
    })
}

/// Whether a script has a line `NAME=...` or `export NAME=...`.
fn assigns(script: &str, name: &str) -> bool {
    let mut lines = script.lines().map(|line| line.trim_start().trim_start_matches("export "));
    lines.any(|line| line.strip_prefix(name).is_some_and(|rest| rest.starts_with('=')))
}
