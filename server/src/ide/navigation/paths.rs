//! The mentions inside expressions, and the expressions that may hide one.

use std::ops::Range;

use super::mention::{Doubt, Found, Role, Sort, Spot, has_word};
use super::reading::MentionReader;
use crate::analysis::expressions::{Member, Missing, Noun, Owners, Position, Site, Trail};
use crate::model::Name;
use crate::model::expression::{Path, Segment, SegmentKind};
use crate::project::{StageType, Unit, Value};

/// The stages whose steps get the pipeline's and the stage's variables in their environment.
const EXPORTING_STAGES: [StageType; 3] = [StageType::Ci, StageType::Iacm, StageType::SecurityTests];

impl<'a> MentionReader<'_, 'a> {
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
            let site = parent.run.owners().site(site.node);
            site.is_some_and(|it| !parent.run.follow(&it, &path.segments).links.is_empty())
        })
    }

    fn path(&self, site: &Site<'a>, value: Value<'a>, path: &Path<'_>, found: &mut Found<'_>) {
        let segments = &path.segments[..];
        let trail = self.run.follow(site, segments);
        let mut add = |segment: usize, start: usize, member: Member<'_>| {
            let Segment { kind, whole, range, .. } = &segments[segment];
            let follows_dot = *kind == SegmentKind::Field && whole.start < range.start;
            let role = if follows_dot { Role::Field { dot: whole.start } } else { Role::Reference };
            let part = start..start + member.definition.text().map_or(0, str::len);
            found.add(Sort::Member(member.noun), role, value, Some(part), member.definition);
        };
        for link in trail.links.iter().chain(&trail.output) {
            add(link.segment, link.range.start, link.member);
        }
        let (stop, rest) = (trail.length, &segments[trail.length..]);
        let missing = Missing { segment: stop, position: trail.position };
        if let Some((member, _)) = self.run.unquoted_name(site, path, missing) {
            add(stop, rest[0].range.start, member);
        }
        // The rest of the path may enter a chained pipeline through its stage.
        if let Position::Unit(stage) = trail.position
            && rest.first().is_some_and(|it| it.name == "pipeline")
            && let Some(child) = self.run.chained_reading(&self.run.units[stage])
            && let Some(site) = child.owners().site(value.node)
        {
            let path = Path { segments: rest.to_vec(), is_closed: true };
            MentionReader::new(&child, None, found).path(&site, value, &path, found);
        }
        self.doubts(value, path, &trail, found);
    }

    fn doubts(&self, value: Value<'a>, path: &Path<'_>, trail: &Trail<'a>, found: &mut Found<'_>) {
        let (run, rest) = (self.run, &path.segments[trail.length..]);
        let Some(stop) = rest.first() else { return };
        for suspect in &self.suspects {
            let names_it = |it: &Segment<'_>| {
                let is_prefix =
                    it.kind == SegmentKind::Computed && suspect.name.starts_with(it.name);
                is_prefix || it.name == suspect.name || is_copy(it.name, suspect.name)
            };
            let is_listed =
                |it: &[Segment<'_>]| lists(it[0].name, suspect.noun) && names_it(&it[1]);
            let names_it_later = || rest.windows(2).any(is_listed);
            let why = if stop.kind == SegmentKind::Computed && trail.position != Position::Start {
                let mut members = run.listings(trail.position).flat_map(|it| run.members(it));
                let may_lead_there = members.any(|member| {
                    let holds = run.units[member.unit].contains(&run.units[suspect.unit]);
                    match member.definition.node == suspect.definition.node {
                        true => names_it(stop),
                        false => member.noun.is_unit() && holds && names_it_later(),
                    }
                });
                may_lead_there.then_some("a part of its path is computed")
            } else {
                let is_unit = suspect.noun.is_unit();
                let is_bare = stop.name == suspect.name
                    && rest.get(1).is_some_and(|it| matches!(it.name, "output" | "status"))
                    && !run.units[suspect.unit].is_chain();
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
            found.doubts.extend(why.map(|why| doubt(value, path.range(), suspect, why)));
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
            let stage_type = self.run.stage_of(unit).and_then(Unit::stage_type);
            let is_exported = stage_type.is_some_and(|it| EXPORTING_STAGES.contains(&it))
                && self.run.units[suspect.unit].contains(unit);
            let reads = |(at, _): &(usize, &str)| {
                let after = text.get(*at..text.len().min(at + name.len() + 1)).unwrap_or(name);
                (text[..*at].ends_with('$') || text[..*at].ends_with("${")) && has_word(after, name)
            };
            if let Some((at, _)) = text.match_indices(name).find(reads).filter(|_| is_exported) {
                let why = "a script reads an environment variable of this name";
                found.doubts.push(doubt(value, at..at + name.len(), suspect, why));
            }
        }
    }
}

fn doubt(value: Value<'_>, part: Range<usize>, suspect: &Member<'_>, why: &'static str) -> Doubt {
    let target = Some(Spot::whole(suspect.definition));
    Doubt { place: Spot::new(value, part).location(), target, why }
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
        Noun::Output => matches!(field, "outputVariables" | "approverInputs"),
        Noun::Deployed(_) => false,
        Noun::Stage => field == "stages",
        Noun::Step | Noun::Group | Noun::Insert => matches!(field, "steps" | "rollbackSteps"),
    }
}
