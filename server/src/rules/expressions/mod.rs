//! Rules about expressions.

mod constant_comparison;
mod invalid_expression;
mod reference_before_run;
mod slips;
mod undefined_reference;

use std::cell::OnceCell;
use std::ops::Range;

use super::{Rule, RunContext};
use crate::analysis::Run;
use crate::analysis::expressions::{Site, Trail};
use crate::model::expression::Path;
use crate::syntax::Node;

pub static RULES: &[&Rule] = &[
    &invalid_expression::RULE,
    &undefined_reference::RULE,
    &reference_before_run::RULE,
    &constant_comparison::RULE,
];

/// What these rules work out once for an entity and share.
#[derive(Default)]
pub struct Shared<'a> {
    fed_run: OnceCell<Option<Run<'a>>>,
    sites: OnceCell<FollowedSites<'a>>,
}

/// An entity's expressions, and the run in which they are read.
struct FollowedSites<'a> {
    run: &'a Run<'a>,
    /// Those outside descriptions and damaged stages, each with the trails of its paths.
    sites: Vec<(Site<'a>, Vec<Trail<'a>>)>,
}

impl<'a> FollowedSites<'a> {
    fn of(context: &'a RunContext<'a>) -> &'a Self {
        let (own, shared) = (context.run, &context.expressions);
        shared.sites.get_or_init(|| {
            let fed = shared.fed_run.get_or_init(|| own.project.run_reading(own.id));
            let run = fed.as_ref().unwrap_or(own);
            let is_checked = |site: &Site<'a>| {
                let unit = &run.units[site.unit];
                let stage = run.stage_of(unit).map(|stage| stage.head.node());
                site.keys().next() != Some("description")
                    && !site.node.is_damaged()
                    && !stage.is_some_and(|stage| stage.is_damaged())
            };
            let followed = |site: Site<'a>| {
                let paths = site.expressions.paths.iter();
                let trails = paths.map(|path| run.follow(&site, &path.segments)).collect();
                (site, trails)
            };
            let sites = run.owners().sites_of(own.entity);
            let sites = sites.into_iter().filter(is_checked).map(followed).collect();
            Self { run, sites }
        })
    }
}

/// Whether the whole value is JEXL.
fn is_condition(site: &Site<'_>) -> bool {
    site.syntax.is_condition
        || matches!(site.keys().next(), Some("jexlCondition" | "assertion" | "expression"))
}

/// A site's paths with their trails. One that lacks its `>` has a finding for that alone.
fn closed_paths<'s, 'a>(
    site: &'s Site<'a>,
    trails: &'s [Trail<'a>],
) -> impl Iterator<Item = (&'s Path<'a>, &'s Trail<'a>)> {
    site.expressions.paths.iter().zip(trails).filter(|(path, _)| path.is_closed)
}

/// Pairs each item with the place in the file of its part of the scalar, reading the scalar once.
fn located<T>(
    scalar: Node<'_>,
    items: impl Iterator<Item = T>,
    part: impl Fn(&T) -> &Range<usize>,
) -> Vec<(Range<usize>, T)> {
    let (parts, items): (Vec<_>, Vec<_>) = items.map(|it| (part(&it).clone(), it)).unzip();
    if parts.is_empty() {
        return Vec::new();
    }
    scalar.source_ranges(&parts).into_iter().zip(items).collect()
}
