//! Keeps expressions pointing at the steps that a fix moves.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::analysis::Run;
use crate::edit::Op;
use crate::model::input::is_input;
use crate::model::{Name, expression};
use crate::project::references::Owners;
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
        let path = moves.respell(target, *anchor, from, &scalar.text()?[range.clone()]);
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
    let (mut found, names) = (References::default(), Names::of(run));
    let owners = Owners::new(run, run.root());
    for scalar in run.entity.body.descendants() {
        let Some(text) = scalar.text().filter(|text| text.contains("step")) else { continue };
        for range in paths(text) {
            let (from, _) = owners.around(scalar);
            if let Some((target, anchor, used)) = names.follow(&text[range.clone()], from) {
                let range = range.start..range.start + used;
                let reference =
                    Reference { scalar, range, from: from.id, target: target.id, anchor };
                found.entry(target.stage).or_default().push(reference);
            }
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

/// The dotted paths inside expressions.
fn paths(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_part = |c: char| c.is_alphanumeric() || "_$.".contains(c);
    expression::outermost(text).flat_map(move |span| {
        let words = text[span].split(move |c| !is_part(c)).filter(|word| word.contains('.'));
        words.map(move |word| {
            let start = word.as_ptr() as usize - text.as_ptr() as usize;
            start..start + word.len()
        })
    })
}

/// The steps and groups of a run, by their owner and identifier.
struct Names<'r, 'a> {
    run: &'r Run<'a>,
    members: FxHashMap<(usize, &'a str), &'r Unit<'a>>,
}

impl<'r, 'a> Names<'r, 'a> {
    fn of(run: &'r Run<'a>) -> Self {
        let named = |unit: &'r Unit<'a>| Some(((run.owner(unit)?.id, unit.identifier?), unit));
        Self { run, members: run.units.iter().rev().filter_map(named).collect() }
    }

    /// The deepest unit that a path names, and how many of its bytes name it.
    fn follow(&self, path: &'a str, from: &'r Unit<'a>) -> Option<(&'r Unit<'a>, Anchor, usize)> {
        let run = self.run;
        let (mut unit, anchor, mut used) = if let Some(at) = path.find("execution.") {
            let stage = match path[..at].split('.').collect::<Vec<_>>()[..] {
                [""] | ["stage", "spec", ""] => run.stage_of(from)?,
                [.., "stages", name, "spec", ""] => run.stage_named(name)?,
                _ => return None,
            };
            let is_rollback = path[at..].starts_with("execution.rollbackSteps");
            let flow = UnitKind::Flow(if is_rollback { Flow::Rollback } else { Flow::Execution });
            (
                run.children(stage).filter(|it| it.kind == flow).last()?,
                Anchor::Stage(at),
                at + "execution".len(),
            )
        } else if path.starts_with("stepGroup.") {
            (
                run.ancestors(from).find(|it| it.kind == UnitKind::Group)?,
                Anchor::Surroundings,
                "stepGroup".len(),
            )
        } else {
            let name = path.strip_prefix("steps.")?.split('.').next()?;
            (
                run.ancestors(from).skip(1).find(|it| self.child(it, name).is_some())?,
                Anchor::Surroundings,
                0,
            )
        };
        loop {
            let rest = path[used..].trim_start_matches('.');
            let rest = rest.strip_prefix("steps.").or_else(|| rest.strip_prefix("rollbackSteps."));
            let name = rest.and_then(|rest| rest.split('.').next());
            let Some((rest, name, child)) =
                rest.zip(name).and_then(|(r, n)| Some((r, n, self.child(unit, n)?)))
            else {
                return Some((unit, anchor, used));
            };
            (unit, used) = (child, path.len() - rest.len() + name.len());
        }
    }

    fn child(&self, owner: &Unit<'_>, name: &'a str) -> Option<&'r Unit<'a>> {
        self.members.get(&(owner.id, name)).copied()
    }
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
    fn respell(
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
            _ => "",
        };
        let list = if target.flow == Some(Flow::Rollback) { "rollbackSteps" } else { "steps" };
        Some(format!("{prefix}execution.{list}.{}", self.new_path(target).join(".steps.")))
    }
}
