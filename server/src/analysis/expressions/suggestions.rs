//! What was probably meant by a name that is not defined, and how to address a unit.

use std::ops::Range;

use super::{Listing, Member, Missing, Position, Site};
use crate::analysis::Run;
use crate::model::expression::{Path, SegmentKind};
use crate::model::nearest::nearest;
use crate::project::{Flow, Unit, UnitKind};

const MAX_CHOICES: usize = 4;

/// Another spelling of part of a path.
#[derive(Clone, Debug)]
pub struct Suggestion<'a> {
    /// In the value.
    pub range: Range<usize>,
    pub text: String,
    pub member: Option<Member<'a>>,
    /// Whether it is this very name, in a group below the list that the path names.
    is_below: bool,
}

impl<'a> Run<'a> {
    /// Best first.
    pub fn suggestions(
        &self,
        site: &Site<'_>,
        path: &Path<'_>,
        missing: Missing,
    ) -> Vec<Suggestion<'a>> {
        let (mut nearby, far): (Vec<_>, Vec<_>) =
            self.other_paths(site, path, missing).into_iter().partition(|it| it.is_below);
        if nearby.is_empty() {
            nearby = self.near_names(path, missing);
        }
        // A name that exists elsewhere casts doubt on a near match.
        nearby.into_iter().chain(far).take(MAX_CHOICES).collect()
    }

    pub(super) fn near_matches(&self, position: Position, name: &str) -> Vec<&'a str> {
        let mut names: Vec<&str> = self.fields(position).collect();
        for listing in self.listings(position) {
            let members = || self.members(listing).into_iter().map(|it| it.name).collect();
            names.extend(self.names.comparisons.nearest(name, members));
        }
        nearest(name, names)
    }

    fn near_names(&self, path: &Path<'_>, missing: Missing) -> Vec<Suggestion<'a>> {
        let segment = &path.segments[missing.segment];

        let suggest = |name: &'a str| {
            let (range, text) = if segment.kind == SegmentKind::Field && !is_plain(name) {
                (segment.whole.clone(), format!("[\"{name}\"]"))
            } else {
                (segment.range.clone(), name.to_owned())
            };
            Suggestion { range, text, member: self.member(missing.position, name), is_below: false }
        };
        self.near_matches(missing.position, segment.name).into_iter().map(suggest).collect()
    }

    /// A name with `-` or `.` that is written as if it were plain.
    pub fn unquoted_name(
        &self,
        site: &Site<'_>,
        path: &Path<'_>,
        at: Missing,
    ) -> Option<(Member<'a>, Suggestion<'a>)> {
        let segment = path.segments.get(at.segment).filter(|it| it.kind == SegmentKind::Field)?;
        let rest = &site.text[segment.range.start..];
        let is_inside = |c: char| c.is_ascii_alphanumeric() || "_$-.".contains(c);
        let longest = rest.chars().take(128).take_while(|&c| is_inside(c)).count();
        let ends = rest[..longest].rmatch_indices('.').map(|(end, _)| end);
        let member =
            std::iter::once(longest).chain(ends).filter(|&end| end > segment.name.len()).find_map(
                |end| self.member(at.position, &rest[..end]).filter(|it| it.name.len() == end),
            )?;
        Some((
            member,
            Suggestion {
                range: segment.whole.start..segment.range.start + member.name.len(),
                text: format!("[\"{}\"]", member.name),
                member: Some(member),
                is_below: false,
            },
        ))
    }

    /// The same name in another list.
    fn other_paths(&self, site: &Site<'_>, path: &Path<'_>, at: Missing) -> Vec<Suggestion<'a>> {
        let (run, segment) = (self, &path.segments[at.segment]);
        let (here, up_to_name) = (&run.units[site.unit], path.range().start..segment.whole.end);
        match self.listings(at.position).next() {
            Some(Listing::Variables(_)) if is_plain(segment.name) => {
                let defined = |owner: &Unit<'a>| {
                    let member = self.member_of(Listing::Variables(owner.id), segment.name)?;
                    let text = format!("{}.variables.{}", self.address(owner, here)?, member.name);
                    let range = up_to_name.clone();
                    Some(Suggestion { range, text, member: Some(member), is_below: false })
                };
                run.ancestors(here).filter_map(defined).collect()
            }
            Some(Listing::Units(owner)) if run.units[owner].stage.is_some() => {
                let owner = &run.units[owner];
                let mut scopes = [Some(owner), run.stage_of(owner), Some(run.root())].into_iter();
                let namesakes = |scope: Option<&Unit<'a>>| {
                    let steps = self.namesakes_in(scope?, segment.name);
                    let steps: Vec<_> = steps.take(MAX_CHOICES).collect();
                    Some(steps).filter(|steps| !steps.is_empty())
                };
                let addressed = |unit: &Unit<'a>| {
                    let is_inside = owner.contains(unit) && segment.kind == SegmentKind::Field;
                    let (range, text) = match is_inside {
                        true => (segment.range.clone(), self.path_between(owner, unit)?),
                        false => (up_to_name.clone(), self.address(unit, here)?),
                    };
                    Some(Suggestion {
                        range,
                        text,
                        member: self.as_member(unit),
                        is_below: is_inside,
                    })
                };
                let found = scopes.find_map(namesakes).unwrap_or_default();
                found.into_iter().filter(|it| it.flow.is_some()).filter_map(addressed).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The path by which an expression in `from` names a unit, such as `execution.steps.a.steps.b`.
    pub fn address(&self, unit: &Unit<'a>, from: &Unit<'a>) -> Option<String> {
        let Some(stage) = self.stage_of(unit) else {
            return (unit.kind == UnitKind::Root).then(|| "pipeline".to_owned());
        };
        let full = || Some(format!("pipeline.stages.{}", stage.identifier?));
        let is_near = from.stage == unit.stage;
        let list = match unit.flow {
            None if is_near => return Some("stage".to_owned()),
            None => return full(),
            Some(Flow::Execution) => "execution.steps",
            Some(Flow::Rollback) => "execution.rollbackSteps",
            Some(Flow::Provisioner) => "provisioner.steps",
        };
        let steps = self.path_between(stage, unit)?;
        Some(match is_near {
            true if list.starts_with("execution") => format!("{list}.{steps}"),
            true => format!("stage.spec.{list}.{steps}"),
            false => format!("{}.spec.{list}.{steps}", full()?),
        })
    }

    /// `a.steps.b`, for a step `b` in a group `a` inside `outer`.
    fn path_between(&self, outer: &Unit<'a>, unit: &Unit<'a>) -> Option<String> {
        let levels = self.ancestors(unit).take_while(|level| level.id != outer.id);
        let named = levels.filter(|it| !matches!(it.kind, UnitKind::Parallel | UnitKind::Flow(_)));
        let mut names = named.map(|level| level.identifier).collect::<Option<Vec<_>>>()?;
        names.reverse();
        Some(names.join(".steps."))
    }
}

/// Whether a name can follow a dot.
pub fn is_plain(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$'))
}
