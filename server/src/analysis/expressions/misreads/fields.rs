//! Roots and fields that Harness does not have.

use super::{Misread, MisreadKind};
use crate::analysis::Run;
use crate::analysis::expressions::{DeployedNoun, Listing, Position, Site, Trail};
use crate::model::expression::vocabulary::{self, Coverage};
use crate::model::expression::{Segment, SegmentKind};
use crate::model::nearest::{is_sibling, nearest};
use crate::project::{StageType, Unit, UnitKind};
use crate::syntax::Node;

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

impl<'a> Run<'a> {
    pub(super) fn unknown_field(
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

    /// `env.db_host` for `env.variables.db_host`. In a container, `env` has the machine's variables.
    pub(super) fn environment_variable(
        &self,
        site: &Site<'_>,
        segments: &[Segment<'_>],
    ) -> Option<Misread> {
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

    /// `step.ID.output` for `steps.ID.output`, and `artifact.primary` for `artifacts.primary`.
    pub(super) fn singular_root(
        &self,
        site: &Site<'_>,
        segments: &[Segment<'_>],
    ) -> Option<Misread> {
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
