//! Paths that would resolve elsewhere: in a loop, in another stage, or for another event.

use super::{Misread, MisreadKind};
use crate::analysis::Run;
use crate::analysis::expressions::{Noun, Site, Trail};
use crate::model::expression::{Segment, vocabulary};
use crate::model::requirements::Place;
use crate::project::{LoopKind, StageType, UnitKind};

impl<'a> Run<'a> {
    /// A root that has a meaning only in some stages or loops.
    pub(super) fn out_of_place(
        &self,
        site: &Site<'_>,
        segments: &[Segment<'_>],
    ) -> Option<Misread> {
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

    pub(super) fn read_in_itself(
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
    pub(super) fn not_in_event(&self, segments: &[Segment<'_>]) -> Option<Misread> {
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

    pub(super) fn without_suffix(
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
