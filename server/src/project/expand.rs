//! Builds an expansion's units, putting each template's definition in place of its call.

use itertools::Itertools;

use super::{Condition, EntityId, Expansion, Flow, Index, Spec, Unit, UnitKind, Value, View};
use crate::model::{Action, EntityKind};

/// Harness gives up at this many nested templates.
const MAX_TEMPLATE_DEPTH: usize = 10;
const MAX_EXPANDED_UNITS: usize = 20_000;

/// A template call that was not expanded.
#[derive(Clone, Debug)]
pub struct Overflow<'a> {
    pub kind: OverflowKind,
    pub reference: Value<'a>,
}

impl Overflow<'_> {
    pub(super) fn is_of_size(&self) -> bool {
        matches!(self.kind, OverflowKind::Size { .. })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum OverflowKind {
    /// The templates that lead back to the first of them.
    Cycle(Vec<EntityId>),
    Depth {
        limit: usize,
    },
    Size {
        limit: usize,
    },
}

pub(super) struct Expander<'r, 'a> {
    pub index: &'a Index,
    pub run: &'r mut Expansion<'a>,
    /// Reads what a unit has even when its template is absent.
    lower_settings: fn(&mut Unit<'a>),
    open: Vec<usize>,
    pub templates: Vec<EntityId>,
    expanded_units: usize,
}

impl<'r, 'a> Expander<'r, 'a> {
    pub fn new(
        index: &'a Index,
        run: &'r mut Expansion<'a>,
        lower_settings: fn(&mut Unit<'a>),
    ) -> Self {
        let is_template = run.entity.kind == EntityKind::Template;
        let templates = is_template.then_some(run.id).into_iter().collect();
        Self { index, run, lower_settings, open: Vec::new(), templates, expanded_units: 0 }
    }

    /// Adds a unit, and lets `fill` describe it and add its children from its body.
    pub fn unit(
        &mut self,
        kind: UnitKind,
        item: Option<Value<'a>>,
        head: View<'a>,
        fill: impl FnOnce(&mut Self, &View<'a>),
    ) {
        let id = self.run.units.len();
        let parent = self.open.last().map(|&parent| &self.run.units[parent]);
        let (stage, flow) = parent.map_or((None, None), |parent| (parent.stage, parent.flow));
        let container =
            parent.and_then(|it| it.container.or_else(|| it.is_container_group().then_some(it.id)));
        let identifier = head.own("identifier");
        let mut unit = Unit {
            id,
            end: id + 1,
            parent: parent.map(|parent| parent.id),
            stage: if kind == UnitKind::Stage { Some(id) } else { stage },
            container,
            flow: if let UnitKind::Flow(own) = kind { Some(own) } else { flow },
            kind,
            item,
            identifier: identifier.and_then(Value::text),
            identifier_value: identifier,
            type_name: None,
            mark: head.value,
            body: head.clone(),
            head,
            template: None,
            action: if kind == UnitKind::Unknown { Action::Unknown } else { Action::Other },
            condition: parent.map_or(Condition::Always, |parent| parent.condition),
            timeout: None,
            when: None,
            strategy: None,
            failure_strategies: None,
            depends_on: None,
            concurrency: None,
            container_type: None,
            variables: Vec::new(),
            outputs: None,
            spec: Spec::None,
        };
        if kind == UnitKind::Flow(Flow::Rollback) {
            unit.condition = unit.condition.max(Condition::OnFailure);
        }
        let depth = self.templates.len();
        self.expanded_units += usize::from(!unit.head.value.is_own());
        self.follow_templates(&mut unit);
        let (body, is_known) = (unit.body.clone(), !unit.is_unknown() && !unit.lacks_template());
        self.run.units.push(unit);
        self.open.push(id);
        if !matches!(kind, UnitKind::Flow(_) | UnitKind::Unknown) {
            (self.lower_settings)(&mut self.run.units[id]);
        }
        if is_known {
            fill(self, &body);
        }
        self.open.pop();
        self.templates.truncate(depth);
        self.run.units[id].end = self.run.units.len();
    }

    /// Steps without a stage still run in one. A leaf stands in for it, so that it has no fields.
    pub fn implied_stage(&mut self, around: &View<'a>, fill: impl FnOnce(&mut Self)) {
        let leaf = around.node().descendants().find(|node| node.text().is_some());
        let head = View::new(around.value.with(leaf.unwrap_or(around.node())), Vec::new());
        self.unit(UnitKind::Stage, None, head, |out, _| fill(out));
    }

    /// The unit being filled.
    pub fn current(&mut self) -> &mut Unit<'a> {
        &mut self.run.units[self.open[self.open.len() - 1]]
    }

    pub fn unknown(&mut self, at: View<'a>) {
        self.unit(UnitKind::Unknown, None, at, |_, _| {});
    }

    /// Adds each item of a list, and an unknown unit wherever more may be filled in.
    pub fn list(&mut self, list: &View<'a>, mut add: impl FnMut(&mut Self, View<'a>)) {
        let node = list.node();
        let is_unread = node.items().next().is_none() && !node.is_null() && !node.is_flow();
        if is_unread {
            return self.unknown(list.clone());
        }
        let gaps = node.gaps().iter();
        let gaps = gaps.filter(|it| it.is_placeholder && !hides_no_item(list, &it.range));
        let mut gaps = gaps.map(|it| it.range.start).peekable();
        for item in list.items() {
            let is_before = |start: &usize| *start < item.node().range().end;
            if gaps.peeking_take_while(is_before).count() > 0 {
                self.unknown(list.clone());
            }
            add(self, item);
        }
        if gaps.next().is_some() {
            self.unknown(list.clone());
        }
    }

    pub(super) fn may_enter(&mut self, template: EntityId, reference: Value<'a>) -> bool {
        let kind = if self.run.overflows.iter().any(Overflow::is_of_size) {
            return false;
        } else if let Some(first) = self.templates.iter().position(|&open| open == template) {
            OverflowKind::Cycle(self.templates[first..].to_vec())
        } else if self.templates.len() >= MAX_TEMPLATE_DEPTH {
            OverflowKind::Depth { limit: MAX_TEMPLATE_DEPTH }
        } else if self.expanded_units > MAX_EXPANDED_UNITS {
            OverflowKind::Size { limit: MAX_EXPANDED_UNITS }
        } else {
            return true;
        };
        let seen =
            |it: &Overflow<'_>| std::mem::discriminant(&it.kind) == std::mem::discriminant(&kind);
        if !self.run.overflows.iter().any(seen) {
            let call = self.run.caller_of(reference).and_then(|unit| unit.template.as_ref());
            let outermost = call.filter(|_| matches!(kind, OverflowKind::Size { .. }));
            let reference = outermost.map_or(reference, |call| call.reference);
            self.run.overflows.push(Overflow { kind, reference });
        }
        false
    }
}

/// Whether a placeholder lies inside an item, or is a bare `if` or `endif`.
fn hides_no_item(list: &View<'_>, gap: &std::ops::Range<usize>) -> bool {
    let text = list.node().tree().text();
    let column = |at: usize| at - crate::syntax::line_start(text, at);
    let is_inside = |at| column(at) > column(list.node().target().range().start);
    let source = &text[gap.clone()];
    let is_directive = source.starts_with("%{") || source.starts_with("{%");
    // `${indent(12, x)}` stands in the first column, wherever its lines go.
    let next = text[gap.end..].find(|c: char| !c.is_whitespace());
    let goes_on_inside = !source.starts_with('-') && next.is_some_and(|it| is_inside(gap.end + it));
    is_directive || is_inside(gap.start) || goes_on_inside
}
