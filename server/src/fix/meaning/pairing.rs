//! Pairs the units and nodes of a run with those of the same run after some fixes.

use std::collections::VecDeque;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::analysis::Run;
use crate::edit::Origins;
use crate::fix::trial::Trial;
use crate::project::{Index, Unit, UnitKind};
use crate::syntax::{Node, NodeId, Tree};

/// A node of the original files: the address of its tree, and its id.
pub(super) type Origin = (usize, NodeId);

/// For each tree that fixes made, the original tree and where the nodes were in it.
pub(super) struct Trees<'t>(FxHashMap<usize, (usize, Option<&'t Origins>)>);

fn address(tree: &Tree) -> usize {
    std::ptr::from_ref(tree).addr()
}

impl<'t> Trees<'t> {
    pub fn new(original: &Index, trial: &'t Trial<'_>) -> Self {
        let mut trees = FxHashMap::default();
        for (&file, origins) in &trial.nodes.0 {
            let (old, new) = (original.document(file), trial.project.document(file));
            trees.insert(address(new.tree()), (address(old.tree()), Some(origins)));
            // In an `inputYaml`, fixes only rewrite scalars.
            let embedded = old.entities().zip(new.entities());
            let embedded = embedded.filter_map(|(old, new)| old.input_yaml.zip(new.input_yaml));
            trees.extend(embedded.map(|(old, new)| (address(new), (address(old), None))));
        }
        Self(trees)
    }

    /// Takes a node from before or after the fixes. `None` if they made it.
    pub fn origin(&self, node: Node<'_>) -> Option<Origin> {
        let tree = address(node.tree());
        match self.0.get(&tree).copied().unwrap_or((tree, None)) {
            (tree, Some(origins)) => Some((tree, origins.of(node.id())?)),
            (tree, None) => Some((tree, node.id())),
        }
    }
}

/// Hands out items by key, in their order. A template's nodes come once for each call.
pub(super) struct Unpaired<K, T>(FxHashMap<K, VecDeque<T>>);

impl<K: Eq + Hash, T> Unpaired<K, T> {
    pub fn new(items: impl Iterator<Item = (K, T)>) -> Self {
        let mut all = FxHashMap::<_, VecDeque<_>>::default();
        items.for_each(|(key, item)| all.entry(key).or_default().push_back(item));
        Self(all)
    }

    pub fn take(&mut self, key: &K) -> Option<T> {
        self.0.get_mut(key)?.pop_front()
    }

    pub fn rest(self) -> impl Iterator<Item = T> {
        self.0.into_values().flatten()
    }
}

pub(super) struct RunPair<'r, 'a> {
    pub old: &'r Run<'a>,
    pub new: &'r Run<'a>,
    pub trees: &'r Trees<'r>,
    /// For each unit of `new`, the id that it has in `old`.
    pub old_ids: Vec<Option<usize>>,
    /// For each unit of `new`, whether it is new or in another place, or lies inside one that is.
    pub is_moved: Vec<bool>,
    /// The units of `old` that `new` lacks.
    pub lost: Vec<usize>,
}

impl<'r, 'a> RunPair<'r, 'a> {
    pub fn new(old: &'r Run<'a>, new: &'r Run<'a>, trees: &'r Trees<'r>) -> Self {
        let key = |run: &Run<'a>, unit: &Unit<'a>| {
            let has_node = unit.id > 0 && !run.stands_in(unit);
            let node = if has_node { Some(trees.origin(unit.head.node())?) } else { None };
            Some((std::mem::discriminant(&unit.kind), node))
        };
        let mut unpaired =
            Unpaired::new(old.units.iter().filter_map(|unit| Some((key(old, unit)?, unit.id))));
        let old_ids = new.units.iter().map(|unit| unpaired.take(&key(new, unit)?)).collect();
        let lost = unpaired.rest().collect();
        let mut pair = Self { old, new, trees, old_ids, is_moved: Vec::new(), lost };
        pair.is_moved = pair.moved_units();
        pair
    }

    /// What a unit of `new` was.
    pub fn old_unit(&self, unit: &Unit<'_>) -> Option<&'r Unit<'a>> {
        Some(&self.old.units[self.old_ids[unit.id]?])
    }

    /// Of two units that change places, the one that now runs earlier counts as moved.
    fn moved_units(&self) -> Vec<bool> {
        let (mut is_moved, mut first_later) = (vec![true; self.old_ids.len()], usize::MAX);
        for unit in self.new.units.iter().rev() {
            let Some(old) = self.old_unit(unit) else { continue };
            let enters =
                |it: &Unit<'a>| it.kind == UnitKind::Parallel && self.old_ids[it.id] != old.parent;
            is_moved[unit.id] = old.id > first_later
                || self.has_other_owner(unit)
                || self.new.parent(unit).is_some_and(enters);
            first_later = first_later.min(old.id);
        }
        for unit in &self.new.units {
            is_moved[unit.id] |= unit.parent.is_some_and(|parent| is_moved[parent]);
        }
        is_moved
    }

    /// Whether another path leads to a unit of `new` than before.
    pub fn has_other_owner(&self, unit: &Unit<'a>) -> bool {
        self.old_unit(unit).is_some_and(|old| {
            self.old.owner(old).map(|it| it.id)
                != self.new.owner(unit).and_then(|it| self.old_ids[it.id])
        })
    }
}
