//! Follows a path through a run, segment by segment.

use std::ops::Range;

use super::{Listing, Member, Missing, Noun, Site};
use crate::analysis::Run;
use crate::model::expression::{Segment, SegmentKind};
use crate::project::{Flow, Unit, UnitKind, Value};

/// Roots that have `variables` or a `spec` of their own, even where a stage bears their name.
const OWNING_ROOTS: [&str; 8] =
    ["env", "infra", "service", "spec", "stage", "step", "stepGroup", "workspace"];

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

#[derive(Debug)]
pub struct Trail<'a> {
    /// The segments that name something, outermost first.
    pub links: Vec<Link<'a>>,
    pub missing: Option<Missing>,
    /// How many segments were understood, and where those lead.
    pub length: usize,
    pub position: Position,
    /// The declared output or approver input that the rest of the path names.
    pub output: Option<Link<'a>>,
    /// Whether it starts in a way that real pipelines use and Harness does not document.
    pub is_shorthand: bool,
}

impl<'a> Run<'a> {
    pub fn follow(&self, site: &Site<'_>, segments: &[Segment<'_>]) -> Trail<'a> {
        let mut trail = self.trail(site, segments);
        let missing = Missing { segment: trail.length, position: trail.position };
        let is_stuck = segments.get(trail.length).is_some_and(Segment::is_name);
        if is_stuck && !trail.is_shorthand && self.is_missing(site, segments, missing) {
            trail.missing = Some(missing);
        }
        trail
    }

    /// The same, without asking whether what is not found is missing.
    pub(super) fn trail(&self, site: &Site<'_>, segments: &[Segment<'_>]) -> Trail<'a> {
        let (links, missing, length, output, is_shorthand) = Default::default();
        let mut trail =
            Trail { links, missing, length, position: Position::Start, output, is_shorthand };
        let link = |at: usize, member: Member<'a>| {
            let start = segments[at].range.start;
            Link { segment: at, range: start..start + member.name.len(), member }
        };
        if let Some((length, listing)) = self.deployed_list(site, segments) {
            (trail.length, trail.position) = (length, Position::List(listing));
        }
        while let Some(segment) = segments.get(trail.length).filter(|it| it.is_name()) {
            let (mut at, mut member) = (trail.length, None);
            let mut next = match trail.position {
                Position::Start if segment.name == "inputs" && self.is_in_called_template(site) => {
                    (at, member) =
                        (1, segments.get(1).and_then(|it| self.template_input(site, it)));
                    Position::Unknown
                }
                Position::Start => self.first_position(site, segment.name),
                Position::List(_) | Position::Nearest(_) => {
                    member = self.member(trail.position, segment.name);
                    Position::Unknown
                }
                position => self.field(position, segment.name),
            };
            if (trail.position, next) == (Position::Start, Position::Unknown)
                && let Some((segment, unit)) = self.shorthand(site, segments)
            {
                (at, member, trail.is_shorthand) = (segment, self.as_member(unit), true);
            }
            if let Some(member) = member {
                trail.links.push(link(at, member));
                next = if member.noun.is_unit() {
                    Position::Unit(member.unit)
                } else {
                    Position::Inside
                };
            }
            if next == Position::Unknown {
                break;
            }
            (trail.length, trail.position) = (at + 1, next);
        }
        trail.output = match (trail.position, &segments[trail.length..]) {
            (Position::Unit(step), [output, list, name, ..]) if output.name == "output" => {
                let member = self.output(&self.units[step], list.name, name.name);
                member.filter(|_| name.is_name()).map(|member| link(trail.length + 2, member))
            }
            (Position::Start, _) => self.exported(site, segments).and_then(|(_, link)| link),
            _ => None,
        };
        trail
    }

    fn is_in_called_template(&self, site: &Site<'_>) -> bool {
        self.is_v1() && !self.entity.root.contains(site.node)
    }

    /// An input of the v1 template in whose text the expression stands.
    fn template_input(&self, site: &Site<'_>, name: &Segment<'_>) -> Option<Member<'a>> {
        self.ancestors(&self.units[site.unit]).find_map(|unit| {
            unit.template.as_ref()?.inputs.iter().find_map(|input| {
                let (definition, value) = (input.name?, input.value);
                let own = definition.text().filter(|it| name.is_name() && *it == name.name)?;
                let header = definition.node.parent()?.parent()?;
                let member =
                    Member { noun: Noun::Variable, name: own, definition, unit: unit.id, value };
                header.contains(site.node).then_some(member)
            })
        })
    }

    /// A unit that is named without its list, and the segment that does: `strategy.node.ID`,
    /// `ID.variables` for a stage, or `ID.output` for a chained one.
    fn shorthand(&self, site: &Site<'_>, segments: &[Segment<'_>]) -> Option<(usize, &Unit<'a>)> {
        match segments {
            [root, node, name, ..] if (root.name, node.name) == ("strategy", "node") => {
                let mut around = self.ancestors(&self.units[site.unit]).filter(|it| it.id > 0);
                Some((2, around.find(|it| name.is_name() && it.identifier == Some(name.name))?))
            }
            [name, field, ..] if matches!(field.name, "output" | "pipeline") => {
                Some((0, self.stage_named(name.name).filter(|it| it.is_chain())?))
            }
            [name, field, ..] if matches!(field.name, "variables" | "spec") => Some((
                0,
                self.stage_named(name.name).filter(|_| !OWNING_ROOTS.contains(&name.name))?,
            )),
            _ => None,
        }
    }

    /// What a step declares under `output.LIST`.
    pub fn outputs<'r>(&self, step: &'r Unit<'a>, list: &str) -> &'r [Value<'a>] {
        match list {
            "outputVariables" => step.output_names(),
            "approverInputs" => step.approvers().map_or(&[], |it| &it.inputs),
            _ => &[],
        }
    }

    fn output(&self, step: &Unit<'a>, list: &str, name: &str) -> Option<Member<'a>> {
        let definition = *self.outputs(step, list).iter().find(|it| it.text() == Some(name))?;
        let name = definition.text()?;
        Some(Member { noun: Noun::Output, name, definition, unit: step.id, value: None })
    }

    /// The step behind `exportedVariables.getValue("SCOPE.ALIAS.NAME")`, and its output.
    pub(super) fn exported(
        &self,
        site: &Site<'_>,
        segments: &[Segment<'_>],
    ) -> Option<(&Unit<'a>, Option<Link<'a>>)> {
        let [root, call, ..] = segments else { return None };
        if (root.name, call.name) != ("exportedVariables", "getValue") {
            return None;
        }
        let range = string_argument(site.text, call)?;
        let mut parts = site.text[range.clone()].splitn(3, '.');
        let (scope, alias, name) = (parts.next()?, parts.next()?, parts.next());
        let kind = match scope {
            "stage" => UnitKind::Stage,
            "stepGroup" => UnitKind::Group,
            _ => UnitKind::Root,
        };
        let around = self.ancestors(&self.units[site.unit]).find(|it| it.kind == kind)?;
        let exporters =
            crate::analysis::order::between(&self.names.exporters, around.id..around.end);
        let step = exporters.iter().map(|&id| &self.units[id]).find(|step| {
            step.outputs.as_ref().and_then(|it| it.alias).is_some_and(|(key, own)| {
                key.text() == Some(alias) && own.is_none_or(|it| it.eq_ignore_ascii_case(scope))
            })
        })?;
        let link = |member: Member<'a>| Link {
            segment: 1,
            range: range.end - member.name.len()..range.end,
            member,
        };
        Some((step, name.and_then(|name| self.output(step, "outputVariables", name)).map(link)))
    }

    /// Where the first segment of a path leads.
    pub fn first_position(&self, site: &Site<'_>, name: &str) -> Position {
        let unit = &self.units[site.unit];
        // A chained pipeline's outputs are read in the child.
        if unit.is_chain() && site.is_under("outputs") {
            return Position::Unknown;
        }
        let enclosing = |wanted: fn(UnitKind) -> bool| {
            self.ancestors(unit).find(|unit| wanted(unit.kind)).map(|unit| unit.id)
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
            let mut flows = self.children(&self.units[stage]);
            flows
                .find(|it| it.kind == UnitKind::Flow(flow))
                .map_or(Unknown, |it| List(Units(it.id)))
        };
        match (position, name) {
            (Unit(id), _) => match (self.units[id].kind, name) {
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
                let mut around = self.ancestors(&self.units[id]).skip(1);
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
    pub fn listings(&self, position: Position) -> impl Iterator<Item = Listing> + use<'_, 'a> {
        let (first, reach) = match position {
            Position::List(listing) => (Some(listing), 0),
            Position::Nearest(listing) => (Some(listing), usize::MAX),
            _ => (None, 0),
        };
        let outer = first.into_iter().flat_map(move |listing| {
            let around = self.ancestors(&self.units[listing.owner()]).skip(1).take(reach);
            around.filter_map(move |unit| match listing {
                Listing::Units(_) => holds_steps(unit.kind).then_some(Listing::Units(unit.id)),
                Listing::Variables(_) => {
                    (unit.kind == UnitKind::Group).then_some(Listing::Variables(unit.id))
                }
                Listing::Axes(_) => Some(Listing::Axes(unit.id)),
                Listing::Deployed(..) => None,
            })
        });
        first.into_iter().chain(outer)
    }

    /// What a name means at a position. `build_0` means a copy of a looped `build`.
    pub fn member(&self, position: Position, name: &str) -> Option<Member<'a>> {
        let find = |name: &str| self.listings(position).find_map(|it| self.member_of(it, name));
        let is_copied = |member: &Member<'a>| {
            member.noun.is_unit() && self.may_be_copied(&self.units[member.unit])
        };
        let stems = name.rmatch_indices('_').take(MAX_SUFFIXES).map(|(at, _)| &name[..at]);
        find(name).or_else(|| stems.filter_map(find).find(is_copied))
    }
}

/// A loop adds one suffix for each axis.
const MAX_SUFFIXES: usize = 32;

fn holds_steps(kind: UnitKind) -> bool {
    matches!(kind, UnitKind::Flow(_) | UnitKind::Group | UnitKind::Insert)
}

/// Where a method's only argument stands, if that is a plain string.
pub(super) fn string_argument(text: &str, call: &Segment<'_>) -> Option<Range<usize>> {
    let written =
        text.get(call.range.end..call.whole.end).filter(|_| call.kind == SegmentKind::Method)?;
    let (quote, start) = written.match_indices(['"', '\'']).map(|(at, it)| (it, at + 1)).next()?;
    let (inside, after) = written[start..].split_once(quote)?;
    let is_alone =
        written[..start - 1].trim() == "(" && after.trim() == ")" && !inside.contains("<+");
    is_alone.then(|| call.range.end + start..call.range.end + start + inside.len())
}
