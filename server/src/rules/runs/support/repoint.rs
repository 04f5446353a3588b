//! Keeps expressions pointing at the steps that a fix moves.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::analysis::Run;
use crate::analysis::expressions::{Link, Position, Site};
use crate::edit::Op;
use crate::model::Name;
use crate::model::expression::{Path, SegmentKind};
use crate::model::input::is_input;
use crate::project::{Flow, Unit, UnitKind};
use crate::rules::RunContext;
use crate::syntax::Node;

/// A unit that moves into the list that holds `beside`, inside new groups of these identifiers.
pub struct Relocation {
    pub unit: usize,
    pub beside: usize,
    pub groups: Vec<String>,
}

/// The patches that keep each path at its step or group. `None` if one would lose its target, or
/// if another file gives a value to a unit at its old place.
pub fn repoint<'a>(
    context: &RunContext<'a>,
    relocations: &[Relocation],
    is_removed: impl Fn(&Unit<'a>) -> bool,
) -> Option<Vec<Op>> {
    let run = context.run;
    if relocations.iter().any(|it| is_given_values(run, &run.units[it.unit])) {
        return None;
    }
    let moves = Moves { run, relocations: relocations.iter().map(|it| (it.unit, it)).collect() };
    let by_stage = context.edits.references.get_or_init(|| references(run));
    let stage = run.units[relocations.first()?.unit].stage;
    let mut patches = Vec::new();
    for Reference { scalar, range, from, target, anchor } in
        by_stage.get(&stage).into_iter().flatten()
    {
        let (from, target) = (&run.units[*from], &run.units[*target]);
        let stays = run.ancestors(target).find(|it| moves.of(it).is_some() || is_removed(it));
        if stays.is_some_and(|unit| moves.of(unit).is_none()) {
            return None;
        }
        let path = moves.new_spelling(target, *anchor, from, &scalar.text()?[range.clone()]);
        patches.extend(path.map(|path| Op::patch(*scalar, range.clone(), path)));
    }
    Some(patches)
}

/// A part of a value that names a step or a group.
pub struct Reference<'a> {
    scalar: Node<'a>,
    range: Range<usize>,
    from: usize,
    target: usize,
    anchor: Anchor,
}

/// By the stage that they point into.
pub type References<'a> = FxHashMap<Option<usize>, Vec<Reference<'a>>>;

fn references<'a>(run: &'a Run<'a>) -> References<'a> {
    let mut found = References::default();
    for site in run.owners().sites(run.entity.body) {
        for path in &site.expressions.paths {
            let Some((target, anchor, end)) = named_unit(run, &site, path) else { continue };
            let range = path.range().start..end;
            let reference = Reference { scalar: site.node, range, from: site.unit, target, anchor };
            found.entry(run.units[target].stage).or_default().push(reference);
        }
    }
    found
}

fn is_given_values<'a>(run: &Run<'a>, unit: &Unit<'a>) -> bool {
    let mut values = unit.item.into_iter().flat_map(|item| item.node.descendants());
    let name = Name::of(run.entity).filter(|_| values.any(|it| it.text().is_some_and(is_input)));
    let callers = name.iter().flat_map(|name| run.project.files_mentioning(name));
    let mut given = callers
        .flat_map(|file| run.project.entities_in(file))
        .flat_map(|(_, caller)| [caller.body].into_iter().chain(caller.inputs()))
        .flat_map(Node::descendants);
    let moving = || run.units[unit.id..unit.end].iter().filter_map(|it| it.identifier);
    given.any(|node| node.text_of("identifier").is_some_and(|name| moving().any(|it| it == name)))
}

/// The step or group that a path reads, what the path starts from, and where its name ends.
fn named_unit<'a>(
    run: &Run<'a>,
    site: &Site<'a>,
    path: &Path<'_>,
) -> Option<(usize, Anchor, usize)> {
    let (segments, trail) = (&path.segments, run.follow(site, &path.segments));
    let is_step =
        |link: &&Link<'a>| link.member.noun.is_unit() && run.units[link.member.unit].flow.is_some();
    if let Some(link) = trail.links.iter().rfind(is_step).filter(|_| segments[0].name != "strategy")
    {
        let list = segments[..link.segment]
            .iter()
            .find(|it| matches!(it.name, "execution" | "provisioner"));
        let anchor = list
            .map_or(Anchor::Surroundings, |it| Anchor::Stage(it.whole.start - path.range().start));
        let named = &segments[link.segment];
        // A loop's suffix stays.
        let end = if named.kind == SegmentKind::Field { link.range.end } else { named.whole.end };
        return Some((link.member.unit, anchor, end));
    }
    let Position::Group(innermost) = run.first_position(site, segments[0].name) else {
        return None;
    };
    let last = segments
        .iter()
        .take_while(|it| matches!(it.name, "stepGroup" | "getParentStepGroup"))
        .last()?;
    Some((
        trail.links.last().map_or(innermost, |it| it.member.unit),
        Anchor::Surroundings,
        last.whole.end,
    ))
}

struct Moves<'r, 'a> {
    run: &'r Run<'a>,
    relocations: FxHashMap<usize, &'r Relocation>,
}

/// What a path starts from.
#[derive(Clone, Copy)]
enum Anchor {
    /// The stage, named by this many leading bytes.
    Stage(usize),
    /// The list or group around the expression.
    Surroundings,
}

impl<'r, 'a> Moves<'r, 'a> {
    fn of(&self, unit: &Unit<'_>) -> Option<&'r Relocation> {
        self.relocations.get(&unit.id).copied()
    }

    /// The identifiers from the stage down to a unit, once it has moved.
    fn new_path(&self, unit: &Unit<'a>) -> Vec<&'r str> {
        if matches!(unit.kind, UnitKind::Flow(_) | UnitKind::Stage | UnitKind::Root) {
            return Vec::new();
        }
        let relocation = self.of(unit);
        let above = self.run.parent(relocation.map_or(unit, |it| &self.run.units[it.beside]));
        let mut path = above.map(|parent| self.new_path(parent)).unwrap_or_default();
        path.extend(relocation.into_iter().flat_map(|it| it.groups.iter().map(String::as_str)));
        path.extend(unit.identifier);
        path
    }

    /// The path to write in place of `old`, when that no longer leads to the target.
    fn new_spelling(
        &self,
        target: &Unit<'a>,
        anchor: Anchor,
        from: &Unit<'a>,
        old: &str,
    ) -> Option<String> {
        let moved = |unit| self.run.ancestors(unit).find_map(|it| self.of(it));
        let prefix = match (anchor, moved(target), moved(from)) {
            (Anchor::Stage(_), None, _) | (Anchor::Surroundings, None, None) => return None,
            (Anchor::Stage(length), ..) => &old[..length],
            (_, Some(a), Some(b))
                if a.unit == b.unit || (a.groups == b.groups && !a.groups.is_empty()) =>
            {
                return None;
            }
            // The second half of a group has copies of its variables.
            (_, None, Some(b)) if old == "stepGroup" && !b.groups.is_empty() => return None,
            _ if target.flow == Some(Flow::Provisioner) => "stage.spec",
            _ => "",
        };
        let list = match target.flow {
            Some(Flow::Rollback) => "execution.rollbackSteps",
            Some(Flow::Provisioner) => "provisioner.steps",
            _ => "execution.steps",
        };
        let dot = if prefix.is_empty() { "" } else { "." };
        Some(format!("{prefix}{dot}{list}.{}", self.new_path(target).join(".steps.")))
    }
}
