//! Follows a path through a run, segment by segment.

use std::ops::Range;

use super::tables::Extent;
use super::{Listing, Member, Noun, Resolver, Site};
use crate::model::expression::{Segment, SegmentKind};
use crate::model::nearest::is_sibling;
use crate::project::{Flow, Unit, UnitKind};
use crate::syntax::Node;

/// Steps that Harness adds to a stage by itself.
const INJECTED_STEPS: [&str; 3] = ["liteEngineTask", "InitializeContainer", "harness_git_clone"];

/// Where the segments read so far lead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    Start,
    Unit(usize),
    /// `stepGroup`: this group, or failing that one around it.
    Group(usize),
    Spec(usize),
    Execution(usize),
    Provisioner(usize),
    List(Listing),
    /// This list, or failing that the same list of a unit around its owner.
    Nearest(Listing),
    /// A variable or an axis, or a field of a unit that holds no names of ours.
    Inside,
    /// Another module's root, or something that the files do not determine.
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Link<'a> {
    pub segment: usize,
    /// The name in the value, without a loop's suffix.
    pub range: Range<usize>,
    pub member: Member<'a>,
}

/// A segment that surely names nothing.
#[derive(Clone, Copy, Debug)]
pub struct Missing {
    pub segment: usize,
    /// Where it was looked for: a list, or a unit that has no such field.
    pub position: Position,
}

#[derive(Debug)]
pub struct Trail<'a> {
    /// The segments that name something, outermost first.
    pub links: Vec<Link<'a>>,
    pub missing: Option<Missing>,
    /// How many segments were understood, and where those lead.
    pub length: usize,
    pub position: Position,
}

impl<'a> Resolver<'a> {
    pub fn follow(&self, site: &Site<'a>, segments: &[Segment<'_>]) -> Trail<'a> {
        let mut trail =
            Trail { links: Vec::new(), missing: None, length: 0, position: Position::Start };
        for (index, segment) in segments.iter().enumerate().take_while(|(_, it)| it.is_name()) {
            let next = match trail.position {
                Position::Start => self.root(site, segment.name),
                Position::List(_) | Position::Nearest(_) => {
                    self.member(trail.position, segment.name).map_or(Position::Unknown, |member| {
                        let start = segment.range.start;
                        let range = start..start + member.name.len();
                        trail.links.push(Link { segment: index, range, member });
                        match member.noun {
                            Noun::Variable | Noun::Axis => Position::Inside,
                            _ => Position::Unit(member.unit),
                        }
                    })
                }
                position => self.field(position, segment.name),
            };
            if next == Position::Unknown {
                let missing = Missing { segment: index, position: trail.position };
                trail.missing = self.is_missing(site, segments, missing).then_some(missing);
                break;
            }
            (trail.length, trail.position) = (index + 1, next);
        }
        trail
    }

    /// Where the first segment of a path leads.
    pub fn root(&self, site: &Site<'a>, name: &str) -> Position {
        let (run, unit) = (self.run, &self.run.units[site.unit]);
        // A chained pipeline's outputs are read in the child.
        if unit.type_name == Some("Pipeline") && site.is_under("outputs") {
            return Position::Unknown;
        }
        let enclosing = |wanted: fn(UnitKind) -> bool| {
            run.ancestors(unit).find(|unit| wanted(unit.kind)).map(|unit| unit.id)
        };
        let found = match name {
            "pipeline" => Some(Position::Unit(0)),
            "stages" => Some(Position::List(Listing::Units(0))),
            "inputs" if self.is_v1() => Some(Position::List(Listing::Variables(0))),
            "stage" => unit.stage.map(Position::Unit),
            "execution" => unit.stage.map(Position::Execution),
            "step" => enclosing(|kind| kind == UnitKind::Step).map(Position::Unit),
            "stepGroup" => enclosing(|kind| kind == UnitKind::Group).map(Position::Group),
            "steps" => enclosing(holds_steps).map(|it| Position::Nearest(Listing::Units(it))),
            "matrix" => unit.stage.map(|_| Position::Nearest(Listing::Axes(unit.id))),
            _ => None,
        };
        found.unwrap_or(Position::Unknown)
    }

    /// Where a field that is no name of the user's leads.
    pub fn field(&self, position: Position, name: &str) -> Position {
        use {Listing::*, Position::*};
        let flow = |stage: usize, flow: Flow| {
            let mut flows = self.run.children(&self.run.units[stage]);
            flows
                .find(|it| it.kind == UnitKind::Flow(flow))
                .map_or(Unknown, |it| List(Units(it.id)))
        };
        match (position, name) {
            (Unit(id), _) => match (self.run.units[id].kind, name) {
                (UnitKind::Root | UnitKind::Stage | UnitKind::Group, "variables") => {
                    List(Variables(id))
                }
                (UnitKind::Root | UnitKind::Insert, "stages") => List(Units(id)),
                (UnitKind::Group | UnitKind::Insert, "steps") => List(Units(id)),
                (UnitKind::Stage, "steps") if self.is_v1() => flow(id, Flow::Execution),
                (UnitKind::Stage, "spec") => Spec(id),
                (UnitKind::Stage | UnitKind::Group | UnitKind::Step, "matrix") => Nearest(Axes(id)),
                _ => Unknown,
            },
            (Group(id), "variables") => Nearest(Variables(id)),
            (Group(id), "steps") => Nearest(Units(id)),
            (Group(id), "matrix") => Nearest(Axes(id)),
            (Group(id), "getParentStepGroup") => {
                let mut around = self.run.ancestors(&self.run.units[id]).skip(1);
                around.find(|it| it.kind == UnitKind::Group).map_or(Unknown, |it| Group(it.id))
            }
            (Spec(stage), "execution") => Execution(stage),
            (Spec(stage), "provisioner") => Provisioner(stage),
            (Execution(stage), "steps") => flow(stage, Flow::Execution),
            (Execution(stage), "rollbackSteps") => flow(stage, Flow::Rollback),
            (Provisioner(stage), "steps") => flow(stage, Flow::Provisioner),
            _ => Unknown,
        }
    }

    /// The fields of a position that lead on to names.
    pub fn fields(&self, position: Position) -> impl Iterator<Item = &'static str> {
        let all =
            ["variables", "stages", "spec", "execution", "steps", "rollbackSteps", "provisioner"];
        all.into_iter().filter(move |name| self.field(position, name) != Position::Unknown)
    }

    /// The lists in which a name at this position is looked for, nearest first.
    pub fn listings(&self, position: Position) -> impl Iterator<Item = Listing> + use<'a> {
        let (first, reach) = match position {
            Position::List(listing) => (Some(listing), 0),
            Position::Nearest(listing) => (Some(listing), usize::MAX),
            _ => (None, 0),
        };
        let run = self.run;
        let outer = first.into_iter().flat_map(move |listing| {
            let around = run.ancestors(&run.units[listing.owner()]).skip(1).take(reach);
            around.filter_map(move |unit| match listing {
                Listing::Units(_) => holds_steps(unit.kind).then_some(Listing::Units(unit.id)),
                Listing::Variables(_) => {
                    (unit.kind == UnitKind::Group).then_some(Listing::Variables(unit.id))
                }
                Listing::Axes(_) => Some(Listing::Axes(unit.id)),
            })
        });
        first.into_iter().chain(outer)
    }

    /// What a name means at a position. `build_0` means a copy of a looped `build`.
    pub fn member(&self, position: Position, name: &str) -> Option<Member<'a>> {
        let find = |name: &str| self.listings(position).find_map(|it| self.table(it).get(name));
        let is_copied = |member: &Member<'a>| {
            !matches!(member.noun, Noun::Variable | Noun::Axis)
                && self.may_be_copied(&self.run.units[member.unit])
        };
        let stems = name.rmatch_indices('_').take(MAX_SUFFIXES).map(|(at, _)| &name[..at]);
        find(name).or_else(|| stems.filter_map(find).find(is_copied))
    }

    fn is_missing(&self, site: &Site<'a>, segments: &[Segment<'_>], missing: Missing) -> bool {
        let (segment, unit) = (&segments[missing.segment], &self.run.units[site.unit]);
        let is_last = missing.segment + 1 == segments.len();
        // In inputs whose place in the callee cannot be told, another unit may be the nearest.
        let is_adrift = unit.template.is_some() && unit.kind != UnitKind::Step;
        let extent = match missing.position {
            _ if self.is_v1() || segment.name.contains('$') => return false,
            Position::List(Listing::Variables(0)) if self.is_given_to_child(site) => {
                if self.child_has_variable(unit, segment.name) {
                    return false;
                }
                self.table(Listing::Variables(0)).extent.max(Extent::Extensible)
            }
            _ if self.is_given_to_child(site) => return false,
            Position::Start => {
                return segment.name == "stepGroup"
                    && segments.get(1).is_some_and(|it| matches!(it.name, "variables" | "steps"))
                    && self.is_surely_ungrouped(unit);
            }
            Position::Nearest(_) if is_adrift => return false,
            Position::List(_) | Position::Nearest(_) => {
                let extents = self.listings(missing.position).map(|it| self.table(it).extent);
                extents.max().unwrap_or_default()
            }
            _ if is_last || segment.kind != SegmentKind::Field => return false,
            _ => Extent::Extensible,
        };
        let extent = match missing.position {
            // A variable is evaluated where it is used, which may be inside a loop.
            Position::Nearest(Listing::Axes(_)) if site.is_under("variables") => {
                extent.max(Extent::Extensible)
            }
            Position::List(Listing::Units(owner)) | Position::Nearest(Listing::Units(owner))
                if self.may_be_unlisted(&self.run.units[owner], segment.name) =>
            {
                Extent::Open
            }
            _ => extent,
        };
        match extent {
            Extent::Complete => true,
            Extent::Extensible => {
                let near = self.near_matches(missing.position, segment.name);
                near.iter().any(|name| !is_sibling(name, segment.name))
            }
            Extent::Open => false,
        }
    }

    /// What a chained pipeline is given may be read in the child.
    pub(super) fn is_given_to_child(&self, site: &Site<'a>) -> bool {
        self.run.units[site.unit].type_name == Some("Pipeline") && site.is_under("inputs")
    }

    fn child_has_variable(&self, stage: &Unit<'a>, name: &str) -> bool {
        let child = self.run.chained_pipeline(stage).map(|id| self.run.project.entity(id).body);
        let given = stage.body.at("spec.inputs").map(|inputs| inputs.node());
        let mut nodes = child.into_iter().chain(given).flat_map(Node::descendants);
        nodes.any(|node| node.text_of("name") == Some(name))
    }

    fn is_surely_ungrouped(&self, unit: &Unit<'a>) -> bool {
        // A Container step wraps itself in a hidden group.
        unit.kind == UnitKind::Step
            && unit.type_name.is_some_and(|name| name != "Container")
            && self.run.stage_of(unit).is_some_and(|stage| !self.stands_in(stage))
    }

    /// Whether Harness may know a step of this name in a list that does not show it.
    fn may_be_unlisted(&self, owner: &Unit<'a>, name: &str) -> bool {
        let Some(stage) = self.run.stage_of(owner) else { return false };
        let in_other_flow = |unit: &Unit<'a>| unit.flow != owner.flow;
        INJECTED_STEPS.contains(&name)
            || (name == "init" && stage.type_name == Some("IACM"))
            || self.namesakes_in(stage, name).any(in_other_flow)
    }
}

/// A loop adds one suffix for each axis.
const MAX_SUFFIXES: usize = 32;

fn holds_steps(kind: UnitKind) -> bool {
    matches!(kind, UnitKind::Flow(_) | UnitKind::Group | UnitKind::Insert)
}
