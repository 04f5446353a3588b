//! Checks that each expression reads what it read before, and still comes after its source.

use rustc_hash::FxHashSet;

use super::pairing::{RunPair, Unpaired};
use crate::analysis::Run;
use crate::analysis::expressions::{Position, Read, Site};
use crate::model::expression::{Path, SegmentKind};
use crate::model::input::is_input;

impl<'a> RunPair<'_, 'a> {
    /// The units of `new` with a value that differs. The root stands for one that is lost.
    pub(super) fn changed_reads(&self) -> Vec<usize> {
        let origin = |site: &Site<'a>| self.trees.origin(site.node);
        let mut earlier = Unpaired::new(self.old.all_sites().map(|site| (origin(&site), site)));
        let has_moves = self.is_moved.contains(&true);
        let has_new_paths = self.new.units.iter().any(|unit| self.has_other_owner(unit));
        let mut texts = FxHashSet::default();
        let mut is_kept = |new: &Site<'a>| {
            texts.insert(new.text);
            match earlier.take(&origin(new)) {
                Some(old) => {
                    self.reads_alike(&old, new)
                        && !(has_new_paths && self.computes_a_name(new))
                        && (!has_moves || self.keeps_sources(&old, new))
                }
                // A corrected key may bring in more of a template.
                None if origin(new).is_some() => true,
                None => self.has_sources(new),
            }
        };
        let changed = self.new.all_sites().filter(|site| !is_kept(site));
        let mut changed: Vec<_> = changed.map(|site| site.unit).collect();
        // Only a repeated value may go.
        changed.extend(earlier.rest().any(|old| !texts.contains(old.text)).then_some(0));
        changed
    }

    fn reads_alike(&self, old: &Site<'a>, new: &Site<'a>) -> bool {
        let is_rewritten = old.text != new.text;
        // The methods of a runtime input are no names.
        if is_rewritten && is_input(new.text) && old.text.starts_with("<+input") {
            return true;
        }
        let is_alike = |((old_path, old_read), (new_path, new_read))| {
            self.is_same(old_read, new_read)
                && keys_found(self.old, old, old_path, old_read)
                    == keys_found(self.new, new, new_path, new_read)
                && (!is_rewritten
                    || fields(self.old, old, old_path).eq(fields(self.new, new, new_path)))
        };
        old.expressions.paths.len() == new.expressions.paths.len()
            && self.old.reads(old).zip(self.new.reads(new)).all(is_alike)
    }

    fn is_same(&self, old: Read<'a>, new: Read<'a>) -> bool {
        match (old, new) {
            (Read::Variable(old), Read::Variable(new)) | (Read::Axis(old), Read::Axis(new)) => {
                let default = |run: &Run<'a>, member| {
                    self.trees.origin(run.variable(member)?.item.own("default")?.node)
                };
                self.old_ids[new.unit] == Some(old.unit)
                    && old.name == new.name
                    && default(self.old, old) == default(self.new, new)
            }
            (Read::Loop(old), Read::Loop(new))
            | (Read::Result(old), Read::Result(new))
            | (Read::Definition(old), Read::Definition(new)) => self.old_ids[new] == Some(old),
            (Read::Outside, Read::Outside) | (Read::Unknown, Read::Unknown) => true,
            _ => false,
        }
    }

    /// Such a path may lead to any step.
    fn computes_a_name(&self, site: &Site<'a>) -> bool {
        self.new.reads(site).any(|(path, read)| {
            matches!(read, Read::Unknown)
                && path.segments.iter().any(|it| it.kind == SegmentKind::Computed)
        })
    }

    /// Whether all that ran before the value, and that it reads through variables too, still does.
    fn keeps_sources(&self, old: &Site<'a>, new: &Site<'a>) -> bool {
        let (old_reader, reader) = (&self.old.units[old.unit], &self.new.units[new.unit]);
        let sources = self.new.sources(new);
        let is_ready = |&id: &usize| {
            let source = &self.new.units[id];
            let was_ready = |old| self.old.is_before(old, old_reader);
            self.new.is_before(source, reader) || !self.old_unit(source).is_some_and(was_ready)
        };
        // A variable's value is evaluated for its reader, so it may need the reader's group.
        let keeps_groups = || {
            let groups = sources.within.iter().map(|&id| self.old_ids[id]);
            groups.eq(self.old.sources(old).within.into_iter().map(Some))
        };
        // An item that lacked its wrapper is where it was.
        let is_moved = self.is_moved[new.unit] && self.old_ids[new.unit].is_some();
        sources.units.iter().all(is_ready) && (!is_moved || (!sources.is_partial && keeps_groups()))
    }

    /// For a value that a fix wrote.
    fn has_sources(&self, site: &Site<'a>) -> bool {
        let (sources, reader) = (self.new.sources(site), &self.new.units[site.unit]);
        !sources.is_partial
            && sources.units.iter().all(|&id| self.new.is_before(&self.new.units[id], reader))
    }
}

/// The names in a path after the variable or unit that it leads to.
fn fields<'p, 'a>(
    run: &Run<'a>,
    site: &Site<'a>,
    path: &'p Path<'a>,
) -> impl Iterator<Item = &'a str> + use<'p, 'a> {
    path.segments[run.follow(site, &path.segments).length..].iter().map(|it| it.name)
}

/// For a path into a unit's definition, how many of its keys are written there.
fn keys_found<'a>(run: &Run<'a>, site: &Site<'a>, path: &Path<'a>, read: Read<'a>) -> usize {
    let Read::Definition(unit) = read else { return 0 };
    let is_spec = matches!(run.follow(site, &path.segments).position, Position::Spec(_));
    let keys = is_spec.then_some("spec").into_iter().chain(fields(run, site, path));
    let found =
        keys.scan(run.units[unit].body.clone(), |view, key| view.get(key).map(|it| *view = it));
    found.count()
}
