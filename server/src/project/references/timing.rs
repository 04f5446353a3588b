//! Whether a unit has run by the time an expression is evaluated.

use super::{Link, Noun, Resolver, Site, Trail};
use crate::model::expression::Path;
use crate::project::{Flow, Order, Unit, UnitKind};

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

impl<'a> Resolver<'a> {
    /// How `target` runs relative to the expression, when that is surely too late to read its
    /// output: `After`, `Beside`, or `Nested` when the expression decides how it starts.
    pub fn lateness(&self, site: &Site<'a>, target: &Unit<'a>) -> Option<Order> {
        let here = &self.run.units[site.unit];
        let order = self.run.order(target, here);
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
        let is_late = match order {
            Order::After | Order::Beside => true,
            Order::Nested => here.contains(target) && starts_it(),
            Order::Before | Order::Unknown => false,
        };
        (is_late && !self.is_v1() && !is_deferred()).then_some(order)
    }

    /// The link to the unit whose result the path reads.
    pub fn result_read<'t>(&self, path: &Path<'_>, trail: &'t Trail<'a>) -> Option<&'t Link<'a>> {
        let last = trail.links.last().filter(|_| trail.missing.is_none())?;
        let field = path.segments.get(last.segment + 1).filter(|field| field.is_name())?;
        let is_unit = !matches!(last.member.noun, Noun::Variable | Noun::Axis);
        // Copies of a loop may run one after another.
        let names_copy = trail.links.iter().any(|it| it.range != path.segments[it.segment].range);
        (is_unit && !names_copy && !EARLY_FIELDS.contains(&field.name)).then_some(last)
    }
}
