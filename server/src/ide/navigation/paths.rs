//! The mentions inside expressions, and the expressions that may hide one.

use super::mention::{Doubt, Found, Role, Sort, Spot, has_word};
use super::reading::{Reading, outputs};
use crate::model::Name;
use crate::model::expression::{Path, Segment, SegmentKind};
use crate::project::references::{Member, Missing, Noun, Owners, Position, Site, Trail};
use crate::project::{Unit, UnitKind, Value};

/// The stages whose steps get the pipeline's and the stage's variables in their environment.
const EXPORTING_STAGES: [&str; 3] = ["CI", "IACM", "SecurityTests"];

/// Roots that have `variables` or a `spec` of their own, even where a stage bears their name.
const OWNING_ROOTS: [&str; 8] =
    ["env", "infra", "service", "spec", "stage", "step", "stepGroup", "workspace"];

impl<'a> Reading<'_, 'a> {
    pub fn paths(&self, site: &Site<'a>, value: Value<'a>, found: &mut Found<'_>) {
        for path in &site.expressions.paths {
            if !self.is_read_by_parent(site, path) {
                self.path(site, value, path, found);
            }
        }
    }

    /// What a parent gives a chained pipeline is read in the child only if the parent lacks it.
    fn is_read_by_parent(&self, site: &Site<'a>, path: &Path<'_>) -> bool {
        let is_given = || {
            let mut layers = self.run.root().head.layers().into_iter().skip(1);
            layers.any(|layer| layer.node.contains(site.node))
        };
        self.parent.filter(|_| is_given()).is_some_and(|parent| {
            let site = parent.resolver.owners().site(site.node);
            site.is_some_and(|it| !parent.resolver.follow(&it, &path.segments).links.is_empty())
        })
    }

    fn path(&self, site: &Site<'a>, value: Value<'a>, path: &Path<'_>, found: &mut Found<'_>) {
        let segments = &path.segments[..];
        let trail = self.resolver.follow(site, segments);
        if trail.position == Position::Start && self.starts_at_stage(segments) {
            let list = Segment { name: "stages", ..segments[0].clone() };
            let segments = [&[list], segments].concat();
            return self.path(site, value, &Path { segments, is_closed: path.is_closed }, found);
        }
        let mut add = |sort, segment: &Segment<'_>, definition: Value<'_>| {
            let role = match segment.kind {
                SegmentKind::Field if segment.whole.start < segment.range.start => {
                    Role::Field { dot: segment.whole.start }
                }
                _ => Role::Reference,
            };
            let (start, length) = (segment.range.start, definition.text().map_or(0, str::len));
            found.add(sort, role, (value, Some(start..start + length)), definition);
        };
        for link in &trail.links {
            add(Sort::Member(link.member.noun), &segments[link.segment], link.member.definition);
        }
        let stop = Missing { segment: trail.length, position: trail.position };
        let mut reached = match trail.position {
            Position::Unit(id) => Some((&self.run.units[id], &segments[trail.length..])),
            _ => None,
        };
        if let Some((member, _)) = self.resolver.unquoted_name(site, path, stop) {
            add(Sort::Member(member.noun), &segments[trail.length], member.definition);
        } else if let Some((at, member)) = self.shorthand(site, segments, &trail) {
            add(Sort::Member(member.noun), &segments[at], member.definition);
            reached = Some((&self.run.units[member.unit], &segments[at + 1..]));
        }
        match reached {
            Some((step, [output, list, name, ..]))
                if (output.name, list.name) == ("output", "outputVariables") && name.is_name() =>
            {
                let declared = outputs(step).find(|it| it.text() == Some(name.name));
                declared.into_iter().for_each(|it| add(Sort::Output, name, it));
            }
            Some((stage, rest @ [root, ..])) if root.name == "pipeline" => {
                self.path_in_child(stage, value, rest, found);
            }
            _ => {}
        }
        self.doubts(value, path, &trail, found);
    }

    /// Real pipelines write `ID.variables.NAME` for `pipeline.stages.ID.variables.NAME`.
    fn starts_at_stage(&self, segments: &[Segment<'_>]) -> bool {
        let [root, field, ..] = segments else { return false };
        root.is_name()
            && matches!(field.name, "variables" | "spec")
            && !OWNING_ROOTS.contains(&root.name)
            && self.run.stage_named(root.name).is_some()
    }

    /// A unit that is named without its list: `strategy.node.ID`, or `ID.output` for a chained stage.
    fn shorthand(
        &self,
        site: &Site<'a>,
        segments: &[Segment<'_>],
        trail: &Trail<'a>,
    ) -> Option<(usize, Member<'a>)> {
        let (at, unit) = match segments {
            _ if trail.position != Position::Start => return None,
            [root, node, name, ..] if (root.name, node.name) == ("strategy", "node") => {
                let mut around = self.run.ancestors(&self.run.units[site.unit]);
                (
                    2,
                    around
                        .find(|it| it.kind != UnitKind::Root && it.identifier == Some(name.name))?,
                )
            }
            [name, field, ..] if matches!(field.name, "output" | "pipeline") => (
                0,
                self.run.stage_named(name.name).filter(|it| it.type_name == Some("Pipeline"))?,
            ),
            _ => return None,
        };
        Some((at, self.resolver.as_member(unit).filter(|_| segments[at].is_name())?))
    }

    /// Follows the rest of a path that enters a chained pipeline through its stage.
    fn path_in_child(
        &self,
        stage: &Unit<'a>,
        value: Value<'a>,
        rest: &[Segment<'_>],
        found: &mut Found<'_>,
    ) {
        let Some(child) = self.run.chained_reading(stage) else { return };
        let inner = Reading::new(&child, None, found);
        if let Some(site) = inner.resolver.owners().site(value.node) {
            inner.path(&site, value, &Path { segments: rest.to_vec(), is_closed: true }, found);
        }
    }

    fn doubts(&self, value: Value<'a>, path: &Path<'_>, trail: &Trail<'a>, found: &mut Found<'_>) {
        let rest = &path.segments[trail.length..];
        let Some(stop) = rest.first() else { return };
        for suspect in &self.suspects {
            let names_it = |segment: &Segment<'_>| match segment.kind {
                SegmentKind::Computed => {
                    suspect.name.starts_with(segment.name) || is_copy(segment.name, suspect.name)
                }
                _ => segment.name == suspect.name || is_copy(segment.name, suspect.name),
            };
            let is_listed =
                |it: &[Segment<'_>]| lists(it[0].name, suspect.noun) && names_it(&it[1]);
            let names_it_later = || rest.windows(2).any(is_listed);
            let why = if stop.kind == SegmentKind::Computed && trail.position != Position::Start {
                let mut listings = self.resolver.listings(trail.position);
                let may_lead_there = listings.any(|listing| {
                    self.resolver.members(listing).iter().any(|member| {
                        let is_unit = !matches!(member.noun, Noun::Variable | Noun::Axis);
                        let holds =
                            self.run.units[member.unit].contains(&self.run.units[suspect.unit]);
                        match member.definition.node == suspect.definition.node {
                            true => names_it(stop),
                            false => is_unit && holds && names_it_later(),
                        }
                    })
                });
                may_lead_there.then_some("a part of its path is computed")
            } else {
                let is_unit = !matches!(suspect.noun, Noun::Variable | Noun::Axis);
                let is_bare = stop.name == suspect.name
                    && rest.get(1).is_some_and(|it| matches!(it.name, "output" | "status"))
                    && self.run.units[suspect.unit].type_name != Some("Pipeline");
                let is_relative = stop.name == "spec" && names_it_later();
                // The stages and groups around a template's steps are its caller's to name.
                let is_through_caller = self.is_uncalled_template()
                    && trail.links.is_empty()
                    && path.segments.windows(2).any(is_listed);
                let is_adrift =
                    trail.position == Position::Start && (is_unit && is_bare || is_relative);
                (is_adrift || is_unit && is_through_caller)
                    .then_some("where its path starts cannot be told")
            };
            found.doubts.extend(why.map(|why| Doubt {
                place: Spot::new(value, path.range()).location(),
                target: Some(Spot::whole(suspect.definition)),
                why,
            }));
        }
    }

    fn is_uncalled_template(&self) -> bool {
        let name = Name::of(self.run.entity).filter(|it| matches!(it, Name::Template(_)));
        name.is_some_and(|it| {
            self.run.project.files_mentioning(&it).all(|it| it == self.run.id.file)
        })
    }

    /// Doubts a script that reads `$NAME`, where Harness puts the variable in its environment.
    pub fn environment(&self, owners: &Owners<'a>, value: Value<'a>, found: &mut Found<'_>) {
        let Some(text) = value.text().filter(|text| text.contains('$')) else { return };
        for suspect in self.suspects.iter().filter(|it| it.noun == Noun::Variable) {
            let (name, unit) = (suspect.name, owners.around(value.node).0);
            let stage_type = self.run.stage_of(unit).and_then(|stage| stage.type_name);
            let is_exported = stage_type.is_some_and(|it| EXPORTING_STAGES.contains(&it))
                && self.run.units[suspect.unit].contains(unit);
            let reads = |(at, _): &(usize, &str)| {
                let after = text.get(*at..text.len().min(at + name.len() + 1)).unwrap_or(name);
                (text[..*at].ends_with('$') || text[..*at].ends_with("${")) && has_word(after, name)
            };
            if let Some((at, _)) = text.match_indices(name).find(reads).filter(|_| is_exported) {
                found.doubts.push(Doubt {
                    place: Spot::new(value, at..at + name.len()).location(),
                    target: Some(Spot::whole(suspect.definition)),
                    why: "a script reads an environment variable of this name",
                });
            }
        }
    }
}

/// Whether `name` is `identifier` with a loop's suffix.
fn is_copy(name: &str, identifier: &str) -> bool {
    name.strip_prefix(identifier).is_some_and(|suffix| suffix.starts_with('_'))
}

/// Whether a field of this name holds things of this sort.
fn lists(field: &str, noun: Noun) -> bool {
    match noun {
        Noun::Variable => field == "variables",
        Noun::Axis => field == "matrix",
        Noun::Stage => field == "stages",
        Noun::Step | Noun::Group | Noun::Insert => matches!(field, "steps" | "rollbackSteps"),
    }
}
