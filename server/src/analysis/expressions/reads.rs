//! What a whole path reads, and whether that exists by the time it is evaluated.

use rustc_hash::FxHashSet;

use super::{Link, Listing, Member, Noun, Position, Site, Trail};
use crate::analysis::{Order, Run};
use crate::model::expression::{Path, Segment, SegmentKind};
use crate::project::{Flow, Unit, UnitKind, Value};

/// Roots that mean something else from one step to the next, in ways that the files do not show.
const RELATIVE_ROOTS: [&str; 11] = [
    "approval",
    "execution",
    "exportedVariables",
    "matrix",
    "output",
    "repeat",
    "rollbackSteps",
    "spec",
    "stepGroup",
    "steps",
    "strategy",
];

#[derive(Clone, Copy, Debug)]
pub enum Read<'a> {
    Variable(Member<'a>),
    Axis(Member<'a>),
    /// The item or the number of a copy of this unit.
    Loop(usize),
    /// A status or an output of this unit, which exists once it has run.
    Result(usize),
    /// What this unit's definition gives, such as its name.
    Definition(usize),
    /// Something that the run does not define, such as `trigger.branch`.
    Outside,
    /// It names nothing, or what it names cannot be told.
    Unknown,
}

/// What has to run before a value can be evaluated.
#[derive(Debug, Default)]
pub struct Sources {
    /// The units whose results it reads, directly or through variables.
    pub units: Vec<usize>,
    /// The groups and looped units outside which it would read something else.
    pub within: Vec<usize>,
    /// Whether it reads something that cannot be told.
    pub is_partial: bool,
}

/// Fields that come from a unit's definition, or that are meant to be read while it runs.
const EARLY_FIELDS: [&str; 15] = [
    "identifier",
    "identifierPostFix",
    "name",
    "description",
    "type",
    "tags",
    "timeout",
    "when",
    "variables",
    "spec",
    "matrix",
    "strategy",
    "delegateSelectors",
    "liveStatus",
    "currentStatus",
];

impl<'a> Run<'a> {
    pub fn read(&self, site: &Site<'_>, path: &Path<'_>) -> Read<'a> {
        self.read_by(site, &path.segments, &self.trail(site, &path.segments))
    }

    /// Each path of a value, with what it reads.
    pub fn reads<'s, 't>(
        &self,
        site: &'s Site<'t>,
    ) -> impl Iterator<Item = (&'s Path<'t>, Read<'a>)> {
        site.expressions.paths.iter().map(move |path| (path, self.read(site, path)))
    }

    pub(super) fn read_by(
        &self,
        site: &Site<'_>,
        segments: &[Segment<'_>],
        trail: &Trail<'a>,
    ) -> Read<'a> {
        let (next, last) = (segments.get(trail.length), trail.links.last().map(|it| it.member));
        let here = &self.units[site.unit];
        match (trail.position, last) {
            // An override that only Harness has may change any of these.
            (Position::List(Listing::Deployed(..)), _)
            | (_, Some(Member { noun: Noun::Deployed(_), .. })) => Read::Outside,
            (Position::Inside, Some(member)) if member.noun == Noun::Axis => Read::Axis(member),
            (Position::Inside, Some(member)) => Read::Variable(member),
            (Position::Start, _) => match (segments[0].name, self.exported(site, segments)) {
                (_, Some((step, _))) => Read::Result(step.id),
                ("repeat", _) => {
                    let repeats = |it: &&Unit<'a>| it.is_looped() && it.axes().is_empty();
                    self.ancestors(here).find(repeats).map_or(Read::Unknown, |it| Read::Loop(it.id))
                }
                ("strategy", _) => {
                    self.loop_around(here).map_or(Read::Unknown, |it| Read::Loop(it.id))
                }
                // The root of `<+<+a>.length()>` is the inner expression, which is read by itself.
                ("", _) => Read::Outside,
                (root, _) if RELATIVE_ROOTS.contains(&root) => Read::Unknown,
                // These hold what steps write, by ways that the resolver does not follow.
                ("env", _) if self.is_v1() => Read::Unknown,
                ("workspace", _) if segments.get(1).is_some_and(|it| it.name == "outputs") => {
                    Read::Unknown
                }
                _ if segments[0].kind == SegmentKind::Computed => Read::Unknown,
                // Harness may find a step by its bare identifier.
                (root, _)
                    if segments
                        .get(1)
                        .is_some_and(|it| matches!(it.name, "output" | "status" | "steps"))
                        && self.namesakes_in(self.root(), root).next().is_some() =>
                {
                    Read::Unknown
                }
                _ => Read::Outside,
            },
            _ if next.is_some_and(|it| it.kind == SegmentKind::Computed) => Read::Unknown,
            (Position::Unit(id), _) if segments[0].name == "strategy" => Read::Loop(id),
            (Position::Unit(id) | Position::Group(id), _) => match next {
                Some(field)
                    if !EARLY_FIELDS.contains(&field.name) && !self.units[id].contains(here) =>
                {
                    Read::Result(id)
                }
                Some(field) if field.name == "output" => Read::Result(id),
                _ => Read::Definition(id),
            },
            (Position::Spec(stage), _) => Read::Definition(stage),
            _ => Read::Unknown,
        }
    }

    pub fn sources(&self, site: &Site<'a>) -> Sources {
        let (mut sources, mut seen) = (Sources::default(), FxHashSet::default());
        let mut pending = self.add_sources(site, &mut sources);
        while let Some((value, owner)) = pending.pop() {
            if seen.insert((value.file, value.node.id(), owner)) {
                for inner in
                    value.node.descendants().filter_map(|it| self.site_in(it, &self.units[owner]))
                {
                    pending.extend(self.add_sources(&inner, &mut sources));
                }
            }
        }
        sources
    }

    /// Gives the values that are still to be read, each with its unit.
    fn add_sources(&self, site: &Site<'a>, sources: &mut Sources) -> Vec<(Value<'a>, usize)> {
        let (here, mut values) = (&self.units[site.unit], Vec::new());
        for (path, read) in self.reads(site) {
            let holder = match read {
                Read::Variable(member) | Read::Axis(member) => {
                    values.extend(member.value.map(|value| (value, member.unit)));
                    member.unit
                }
                Read::Loop(unit) => {
                    values.extend(self.units[unit].strategy.as_ref().map(|it| (it.value, unit)));
                    unit
                }
                Read::Result(unit) => {
                    sources.units.push(unit);
                    continue;
                }
                Read::Definition(unit) => {
                    // A step's `spec` is there only once it has started.
                    let mut own = path.segments.iter().rev().take_while(|it| it.name != "steps");
                    let is_other_step = self.units[unit].kind == UnitKind::Step && unit != here.id;
                    if is_other_step && own.any(|it| it.name == "spec") {
                        sources.units.push(unit);
                    }
                    unit
                }
                Read::Outside => continue,
                Read::Unknown => {
                    sources.is_partial = true;
                    continue;
                }
            };
            let unit = &self.units[holder];
            sources
                .within
                .extend((unit.kind == UnitKind::Group && unit.contains(here)).then_some(holder));
        }
        values
    }

    /// How `target` runs relative to the expression, when that is surely too late to read its
    /// output: `After`, `Beside`, or `Nested` when the expression decides how it starts.
    pub fn lateness(&self, site: &Site<'_>, target: &Unit<'a>) -> Option<Order> {
        let here = &self.units[site.unit];
        let order = self.order(target, here);
        // Pipeline-wide settings and variables are evaluated when they are used, and rollback and
        // failure handling after what failed.
        let is_deferred = || {
            here.stage.is_none()
                || here.flow == Some(Flow::Rollback)
                || site.keys().any(|key| matches!(key, "failureStrategies" | "notificationRules"))
                || (here.kind != UnitKind::Step && site.is_under("variables"))
        };
        let starts_it = || match site.keys().last() {
            Some("when" | "strategy") => true,
            Some("spec") if here.kind == UnitKind::Stage => {
                target.flow == Some(Flow::Execution)
                    && site
                        .keys()
                        .any(|key| matches!(key, "service" | "environment" | "infrastructure"))
            }
            _ => false,
        };
        // A pod is made with the images of all its steps.
        let starts_pod = || {
            here.kind == UnitKind::Step
                && site.keys().eq(["image", "spec"])
                && (target.stage, target.container) == (here.stage, here.container)
                && self.is_on_kubernetes(here)
        };
        let order = if order == Order::Before && starts_pod() { Order::Nested } else { order };
        let is_late = match order {
            Order::After | Order::Beside => true,
            Order::Nested => {
                here.contains(target) && starts_it() || starts_pod() && target.id != here.id
            }
            Order::Before | Order::Unknown => false,
        };
        (is_late && !self.is_v1() && !is_deferred()).then_some(order)
    }

    /// The link to the unit whose result the path reads.
    pub fn result_read<'t>(&self, path: &Path<'_>, trail: &'t Trail<'a>) -> Option<&'t Link<'a>> {
        let last = trail.links.last().filter(|_| trail.missing.is_none() && !trail.is_shorthand)?;
        let field = path.segments.get(last.segment + 1).filter(|field| field.is_name())?;
        let is_unit = last.member.noun.is_unit();
        // Copies of a loop may run one after another.
        let names_copy = trail.links.iter().any(|it| it.range != path.segments[it.segment].range);
        (is_unit && !names_copy && !EARLY_FIELDS.contains(&field.name)).then_some(last)
    }
}
