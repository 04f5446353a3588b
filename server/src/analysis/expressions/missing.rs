//! Whether a name that a path does not find surely does not exist.

use super::names::Openness;
use super::{Listing, Position, Site};
use crate::analysis::Run;
use crate::model::expression::{Segment, SegmentKind};
use crate::model::nearest::is_sibling;
use crate::project::{Unit, UnitKind};
use crate::syntax::Node;

/// Steps that Harness adds to a stage by itself.
const INJECTED_STEPS: [&str; 3] = ["liteEngineTask", "InitializeContainer", "harness_git_clone"];

/// A segment that surely names nothing.
#[derive(Clone, Copy, Debug)]
pub struct Missing {
    pub segment: usize,
    /// Where it was looked for: a list, or a unit that has no such field.
    pub position: Position,
}

impl<'a> Run<'a> {
    pub(super) fn is_missing(
        &self,
        site: &Site<'_>,
        segments: &[Segment<'_>],
        missing: Missing,
    ) -> bool {
        let (segment, unit) = (&segments[missing.segment], &self.units[site.unit]);
        let is_last = missing.segment + 1 == segments.len();
        // In inputs whose place in the callee cannot be told, another unit may be the nearest.
        let is_adrift = unit.template.is_some() && unit.kind != UnitKind::Step;
        let openness = match missing.position {
            _ if self.is_v1() || segment.name.contains('$') => return false,
            // A list of stages or steps has a status of its own.
            Position::List(Listing::Units(_)) if is_last && segment.name == "status" => {
                return false;
            }
            // `expression.isResolved(...)` and the like are there for a name that may be absent.
            _ if (site.text[..segment.range.start].rsplit(')').next())
                .is_some_and(|it| it.contains("<+expression.")) =>
            {
                return false;
            }
            Position::List(listing) | Position::Nearest(listing)
                if self.is_given_to_child(site) =>
            {
                self.openness(listing).max(self.openness_of_child(unit, segment.name))
            }
            _ if self.is_given_to_child(site) => return false,
            Position::Start => {
                return segment.name == "stepGroup"
                    && segments.get(1).is_some_and(|it| matches!(it.name, "variables" | "steps"))
                    && self.is_surely_ungrouped(unit);
            }
            Position::Nearest(_) if is_adrift => return false,
            Position::List(_) | Position::Nearest(_) => {
                let all = self.listings(missing.position).map(|it| self.openness(it));
                all.max().unwrap_or_default()
            }
            _ if is_last || segment.kind != SegmentKind::Field => return false,
            _ => Openness::Extensible,
        };
        let openness = match missing.position {
            // A variable is evaluated where it is used, which may be inside a loop.
            Position::Nearest(Listing::Axes(_)) if site.is_under("variables") => {
                openness.max(Openness::Extensible)
            }
            Position::List(Listing::Units(owner)) | Position::Nearest(Listing::Units(owner))
                if self.may_be_unlisted(&self.units[owner], segment.name) =>
            {
                Openness::Open
            }
            _ => openness,
        };
        match openness {
            Openness::Complete => true,
            Openness::Extensible => {
                let near = self.near_matches(missing.position, segment.name);
                near.iter().any(|name| !is_sibling(name, segment.name))
            }
            Openness::Open => false,
        }
    }

    /// What a chained pipeline is given may be read in the child.
    pub(super) fn is_given_to_child(&self, site: &Site<'_>) -> bool {
        self.units[site.unit].is_chain() && site.is_under("inputs")
    }

    /// How far the chained pipeline may have the name that its parent lacks.
    fn openness_of_child(&self, stage: &Unit<'a>, name: &str) -> Openness {
        let child = self.chained_pipeline(stage).map(|id| self.project.entity(id).body);
        let given = stage.chain().and_then(|it| Some(it.inputs.as_ref()?.node()));
        let nodes = || child.into_iter().chain(given).flat_map(Node::descendants);
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_');
        let has_name = |node: Node<'a>| {
            node.get(name).is_some()
                || node.text_of("name") == Some(name)
                || node.text_of("identifier").is_some_and(|it| it == name || it == stem)
        };
        let may_hide = |node: Node<'a>| node.get("templateRef").or(node.get("insert")).is_some();
        match child {
            _ if nodes().any(has_name) => Openness::Open,
            Some(child) if !child.has_gap() && !child.descendants().any(may_hide) => {
                Openness::Complete
            }
            _ => Openness::Extensible,
        }
    }

    fn is_surely_ungrouped(&self, unit: &Unit<'a>) -> bool {
        // A Container step wraps itself in a hidden group.
        unit.kind == UnitKind::Step
            && unit.type_name.is_some_and(|name| name != "Container")
            && self.stage_of(unit).is_some_and(|stage| !self.stands_in(stage))
    }

    /// Whether Harness may know a step of this name in a list that does not show it.
    fn may_be_unlisted(&self, owner: &Unit<'a>, name: &str) -> bool {
        let Some(stage) = self.stage_of(owner) else { return false };
        let in_other_flow = |unit: &Unit<'a>| unit.flow != owner.flow;
        INJECTED_STEPS.contains(&name)
            || (name == "init" && stage.is_iacm_stage())
            || self.namesakes_in(stage, name).any(in_other_flow)
    }
}
