//! The copies that a loop makes: their values, their number, and how many run at once.

use itertools::Itertools;

use super::cases::{Item, MAX_CASES, Variation};
use super::{Case, Run};
use crate::model::expression::runtime_input;
use crate::project::{Axis, LoopKind, Unit, UnitKind, Value};
use crate::syntax::{Kind, Node};

impl<'a> Run<'a> {
    /// The innermost looped unit around this one, or itself.
    pub fn loop_around(&self, unit: &Unit<'_>) -> Option<&Unit<'a>> {
        self.ancestors(unit).find(|it| it.is_looped())
    }

    /// Whether no loop of a kind that `counts` can be around a unit. A template's caller may add one.
    pub fn is_surely_outside_loops(
        &self,
        unit: &Unit<'a>,
        counts: impl Fn(&LoopKind<'a>) -> bool,
    ) -> bool {
        let may_loop = |it: &Unit<'a>| match &it.strategy {
            Some(strategy) => counts(&strategy.kind),
            None => {
                it.deploys_many()
                    || (it.is_unknown() && it.template.is_some())
                    || it.may_mean("strategy")
            }
        };
        self.is_pipeline() && !self.ancestors(unit).any(may_loop)
    }

    /// In this case, the value of one of a matrix's axes.
    pub(super) fn axis_item(&self, unit: &Unit<'a>, axis: Axis<'a>, case: &Case) -> Option<Item> {
        let variation = Variation::new(axis.values, unit, true);
        case.pick(variation, axis.name.text()?, || {
            let mut items = self.list(axis.values, unit, case)?;
            if matches!(
                unit.strategy.as_ref()?.kind,
                LoopKind::Matrix { exclude: None, is_complete: true, .. }
            ) {
                return Some(items);
            }
            let (axes, copies) = (unit.strategy.as_ref()?.axes(), self.matrix(unit, case)?);
            let column = axes.iter().position(|it| it.values.node == axis.values.node)?;
            items.retain(|item| copies.iter().any(|copy| copy[column] == item.index));
            Some(items)
        })
    }

    /// In this case, the item and the number of a copy of a `repeat` or a `parallelism`.
    pub(super) fn repeat_item(&self, unit: &Unit<'a>, case: &Case) -> Option<Item> {
        let strategy = unit.strategy.as_ref()?;
        let variation = Variation::new(strategy.value, unit, true);
        let is_list = matches!(strategy.kind, LoopKind::Repeat { items: Some(_), .. });
        case.pick(variation, if is_list { "item" } else { "iteration" }, || {
            self.repeats(unit, case)
        })
    }

    fn repeats(&self, unit: &Unit<'a>, case: &Case) -> Option<Vec<Item>> {
        match unit.strategy.as_ref()?.kind {
            LoopKind::Repeat { items: Some(items), .. } => self.list(items, unit, case),
            LoopKind::Repeat { times: Some(count), .. } | LoopKind::Parallelism(count) => {
                let count = self.number(count, unit, case).filter(|it| *it <= MAX_CASES)?;
                Some(texts((0..count).map(|number| number.to_string())))
            }
            _ => None,
        }
    }

    /// How many copies of a unit fit the values that the case has picked; 1 without a loop.
    pub fn copies(&self, unit: &Unit<'a>, case: &Case) -> Option<usize> {
        let Some(strategy) = &unit.strategy else { return (!unit.deploys_many()).then_some(1) };
        match strategy.kind {
            LoopKind::Matrix { .. } => Some(self.matrix(unit, case)?.len()),
            _ if case.picked(Variation::new(strategy.value, unit, true)).is_some() => Some(1),
            _ => Some(self.repeats(unit, case)?.len()),
        }
    }

    /// The most copies that run at once: `usize::MAX` with no limit, `None` with an unknown one.
    pub fn max_concurrency(&self, unit: &Unit<'a>, case: &Case) -> Option<usize> {
        let limit = unit.strategy.as_ref().and_then(|it| it.max_concurrency);
        let limit = limit.map_or(Some(0), |limit| self.number(limit, unit, case))?;
        Some(if limit == 0 { usize::MAX } else { limit })
    }

    /// Whether a loop lets its copies run at the same time; `None` if that cannot be told.
    pub(super) fn runs_copies_at_once(&self, unit: &Unit<'a>, case: &Case) -> Option<bool> {
        // Harness's samples also put the limit beside `matrix` or `repeat`, where it may be ignored.
        let is_misplaced = unit.strategy.as_ref().is_some_and(|it| {
            it.max_concurrency.is_some_and(|limit| limit.node.parent() == Some(it.value.node))
                && !matches!(it.kind, LoopKind::Parallelism(_))
                && !self.is_v1()
        });
        self.max_concurrency(unit, case).map(|limit| limit > 1).filter(|it| *it || !is_misplaced)
    }

    /// Whether Terraform's `%{ for }` may put several of a unit, or of one around it, in parallel.
    pub(super) fn is_repeated_in_parallel(&self, unit: &Unit<'a>, within: &Unit<'a>) -> bool {
        self.ancestors(unit).take_while(|it| it.id != within.id).any(|it| {
            self.parent(it).is_some_and(|list| list.kind == UnitKind::Parallel)
                && it.item.is_some_and(|item| item.node.is_repeated())
        })
    }

    /// How many times over a unit's clock runs, because its copies take turns; 1 if not known.
    pub(super) fn turns(&self, unit: &Unit<'a>, case: &Case) -> usize {
        let limit = self.max_concurrency(unit, case).filter(|it| *it < usize::MAX);
        limit.and_then(|limit| Some(self.copies(unit, case)?.div_ceil(limit))).unwrap_or(1)
    }

    pub(super) fn number(&self, value: Value<'a>, unit: &Unit<'a>, case: &Case) -> Option<usize> {
        self.resolve_in(value, unit, case).known()?.trim().parse().ok()
    }

    /// The copies that fit the case and are not excluded, each as a position in every axis.
    fn matrix(&self, unit: &Unit<'a>, case: &Case) -> Option<Vec<Vec<usize>>> {
        let LoopKind::Matrix { axes, exclude, is_complete: true } = &unit.strategy.as_ref()?.kind
        else {
            return None;
        };
        let column = |axis: &Axis<'a>| match case.picked(Variation::new(axis.values, unit, true)) {
            Some(item) => Some(vec![item]),
            None => self.list(axis.values, unit, case),
        };
        let columns: Vec<_> = axes.iter().map(column).collect::<Option<_>>()?;
        let count = columns.iter().try_fold(1, |n: usize, it| n.checked_mul(it.len()));
        count.filter(|count| *count <= MAX_CASES)?;
        if exclude.is_some_and(|it| it.node.descendants().any(has_expression)) {
            return None;
        }
        let is_excluded = |copy: &[&Item]| {
            let matches = |(key, wanted): (Node<'a>, Node<'a>)| {
                let at = axes.iter().position(|axis| axis.name.text() == key.text());
                at.is_some_and(|at| match copy[at].node {
                    Some(id) => is_part_of(wanted, axes[at].values.node.tree().node(id)),
                    None => wanted.text() == Some(&copy[at].text),
                })
            };
            let mut entries = exclude.iter().flat_map(|list| list.node.items());
            entries.any(|it| it.entries().next().is_some() && it.entries().all(matches))
        };
        let copies = columns.iter().multi_cartesian_product().filter(|copy| !is_excluded(copy));
        Some(copies.map(|copy| copy.iter().map(|item| item.index).collect()).collect())
    }

    /// The items of a loop's list: written out, offered by a runtime input, or split from a text.
    fn list(&self, list: Value<'a>, unit: &Unit<'a>, case: &Case) -> Option<Vec<Item>> {
        if list.node.kind() == Kind::Sequence {
            let item = |(index, node): (usize, Node<'a>)| {
                let fields =
                    || node.target().descendants().filter(|it| !it.is_key()).filter_map(Node::text);
                let text = node.text().map(str::to_owned);
                let text = text.unwrap_or_else(|| fields().join("/"));
                Item { text, node: Some(node.id()), index, needs_flag: false }
            };
            let is_whole = !list.node.has_gap();
            return is_whole.then(|| list.node.items().enumerate().map(item).collect());
        }
        if let Some(input) = runtime_input::parse(list.text()?) {
            let offered = input.choices().filter(|_| case.makes_choices())?.values();
            return Some(texts(offered.into_iter().map(str::to_owned)));
        }
        // In a loop's own list, `repeat.item` is that of the loop around it.
        let outer =
            || self.split_list(list, self.parent(unit).filter(|it| it.stage.is_some())?, case);
        self.split_list(list, unit, case).or_else(outer).map(|parts| texts(parts.into_iter()))
    }
}

pub(super) fn texts(texts: impl Iterator<Item = String>) -> Vec<Item> {
    texts
        .enumerate()
        .map(|(index, text)| Item { text, node: None, index, needs_flag: false })
        .collect()
}

fn has_expression(node: Node<'_>) -> bool {
    node.text().is_some_and(|text| text.contains("<+") || crate::syntax::has_placeholder(text))
}

/// An `exclude` entry may name only some fields of an object.
fn is_part_of(wanted: Node<'_>, value: Node<'_>) -> bool {
    let has = |(key, inner): (Node<'_>, Node<'_>)| {
        key.text().and_then(|key| value.get(key)).is_some_and(|own| is_part_of(inner, own))
    };
    match wanted.kind() {
        Kind::Mapping => wanted.entries().all(has),
        _ => wanted.text().is_some() && wanted.text() == value.text(),
    }
}
