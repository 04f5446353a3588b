//! The uses of a queue key. Keys are one namespace for a whole account, so any file may hold one.

use itertools::Itertools;

use super::search::run_of;
use super::{Spot, entities};
use crate::analysis::expressions::Noun;
use crate::analysis::{Project, Run};
use crate::model::expression::runtime_input;
use crate::model::{Action, Dialect, Entity, EntityKind, expression, input};
use crate::project::{EntityId, FileId, Unit, Value};
use crate::syntax::{Node, has_placeholder};

/// How many variables a key is followed through, which also ends cycles.
const MAX_HOPS: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    /// Resolved as far as the files allow.
    pub text: String,
    pub spot: Spot,
    /// Whether the spot holds the text itself, rather than an expression that gives it.
    pub is_literal: bool,
    /// The variables through which a Queue comes by it: each one's name, and the value that reads it.
    pub through: Vec<(Spot, Spot)>,
}

pub fn at(project: &Project, file: FileId, offset: usize) -> Option<Key> {
    let keys = project.entities_in(file).flat_map(|(id, _)| keys_of(project, id));
    keys.filter(|it| it.spot.touches(file, offset)).min_by_key(|it| !it.is_literal)
}

/// Where a key is taken. One that cannot be resolved is known only by how it is written.
pub fn uses(project: &Project, key: &str) -> Vec<Key> {
    all(project).filter(|it| it.text == key).collect()
}

/// Every key of the project, each once.
pub fn all(project: &Project) -> impl Iterator<Item = Key> {
    let may_hold = |entity: &Entity<'_>| {
        let text = entity.root.tree().text();
        entity.target().is_some()
            || ["ueue", "templateRef", "inputs"].iter().any(|word| text.contains(word))
    };
    let entities = project.entities().filter(move |(_, entity)| may_hold(entity));
    entities.flat_map(|(id, _)| keys_of(project, id)).unique()
}

fn keys_of(project: &Project, id: EntityId) -> Vec<Key> {
    let (entity, mut keys) = (project.entity(id), Vec::new());
    // By shape alone, which also finds inputs for a template or a pipeline that is not here.
    for node in entities::nodes(entity).filter(|node| is_key_of_queue(*node, entity.dialect)) {
        add_literal_keys(Value::new(id.file, node), &[], &mut keys);
    }
    if let Some(run) = run_of(project, id) {
        read(&run, &mut keys);
        let children = run.stages().filter_map(|stage| run.chained_reading(stage));
        children.for_each(|child| read(&child, &mut keys));
    }
    if entity.kind == EntityKind::Pipeline {
        // Several input sets together may give a key that none gives alone.
        project.bound_runs_of(id).for_each(|run| read(&run, &mut keys));
    }
    keys
}

fn is_key_of_queue<'a>(node: Node<'a>, dialect: Dialect) -> bool {
    let under = |node: Node<'a>, key: &str| (node.key()?.text()? == key).then(|| node.parent())?;
    let Some(spec) = node.text().and_then(|_| under(node, "key")) else { return false };
    match dialect {
        Dialect::V0 => under(spec, "spec").is_some_and(|it| it.text_of("type") == Some("Queue")),
        Dialect::V1 => under(spec, "queue").is_some(),
    }
}

fn read<'a>(run: &'a Run<'a>, keys: &mut Vec<Key>) {
    for step in run.units.iter().filter(|it| it.action == Action::Queue) {
        let Some(written) = step.queue().and_then(|queue| queue.key) else { continue };
        let (mut value, mut unit, mut through) = (written, step, Vec::new());
        while through.len() < MAX_HOPS
            && let Some((name, inner, owner)) = sole_variable(run, value, unit)
        {
            through.push((Spot::whole(name), Spot::whole(value)));
            (value, unit) = (inner, owner);
        }
        add_literal_keys(value, &through, keys);
        let is_computed = |text: &str| !input::is_input(text) && !is_literal(text);
        if written.text().is_some_and(is_computed)
            && let text = run.resolve(written, step).text
            && !input::is_input(&text)
        {
            let through = if value.text().is_some_and(is_computed) { Vec::new() } else { through };
            keys.push(Key { text, spot: Spot::whole(written), is_literal: false, through });
        }
    }
}

/// For a value that is just one variable: that variable's name, its value and its unit.
fn sole_variable<'a>(
    run: &'a Run<'a>,
    value: Value<'a>,
    unit: &Unit<'a>,
) -> Option<(Value<'a>, Value<'a>, &'a Unit<'a>)> {
    let text = value.text().filter(|text| text.starts_with(['<', '$']))?;
    let site = run.site_in(value.node, unit)?;
    let [path] = &site.expressions.paths[..] else { return None };
    let around = [&text[..path.range().start], &text[path.range().end..]].map(str::trim);
    let trail = run.follow(&site, &path.segments);
    let member = trail.links.last()?.member;
    let is_sole = matches!(around, ["<+", ">"] | ["${{", "}}"])
        && trail.length == path.segments.len()
        && member.noun == Noun::Variable;
    is_sole.then_some((member.definition, member.value?, &run.units[member.unit]))
}

/// Adds the keys that a value spells out: itself, or a runtime input's default and choices.
fn add_literal_keys(value: Value<'_>, through: &[(Spot, Spot)], keys: &mut Vec<Key>) {
    let Some(text) = value.text() else { return };
    let parts =
        runtime_input::parse(text).filter(|_| input::is_input(text)).map_or(vec![text], |it| {
            let choices = it.choices().into_iter().flat_map(|it| it.values());
            input::default_of(text).map(str::trim).into_iter().chain(choices).collect()
        });
    for part in parts.into_iter().filter(|it| !it.is_empty() && is_literal(it)) {
        let start = part.as_ptr().addr() - text.as_ptr().addr();
        let spot = Spot::new(value, start..start + part.len());
        keys.push(Key { text: part.to_owned(), spot, is_literal: true, through: through.to_vec() });
    }
}

pub fn is_literal(text: &str) -> bool {
    !input::has_expression(text) && !has_placeholder(text)
}

/// Whether a key with unresolved parts and some fixed text could turn out as `key`.
pub fn may_become(pattern: &str, key: &str) -> bool {
    let (mut fixed, mut from) = (Vec::new(), 0);
    for span in expression::outermost(pattern) {
        fixed.push(&pattern[from..span.start]);
        from = span.end;
    }
    let (Some((first, middle)), last) = (fixed.split_first(), &pattern[from..]) else {
        return false;
    };
    let inside = key.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    let mut texts = fixed.iter().chain([&last]);
    texts.any(|text| text.contains(char::is_alphanumeric))
        && middle.iter().fold(inside, |rest, it| Some(rest?.split_once(it)?.1)).is_some()
}
