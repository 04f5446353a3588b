//! Holds each unit of a run against what its settings make necessary or pointless.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::Run;
use crate::model::EntityKind;
use crate::model::nearest::nearest;
use crate::model::requirements::{
    CONFLICTS, Conflict, Place, REQUIREMENTS, Requirement, Subject, Test,
};
use crate::project::{Unit, UnitKind, Value, View};
use crate::syntax::{Kind, Node, has_placeholder};

pub struct Unmet<'a> {
    pub requirement: &'static Requirement,
    /// Those of its needs that are absent.
    pub absent: Vec<&'static str>,
    pub mark: Value<'a>,
}

impl<'a> Run<'a> {
    /// A unit's requirements that surely are not met.
    pub fn unmet_requirements(&self, unit: &Unit<'a>) -> impl Iterator<Item = Unmet<'a>> {
        // A fragment lacks nothing.
        let is_whole = !self.is_v1() && self.entity.kind != EntityKind::Fragment;
        static ROWS: LazyLock<Rows<Requirement>> =
            LazyLock::new(|| Rows::of(REQUIREMENTS, |it| it.subject));
        ROWS.about(unit).filter(move |_| is_whole).filter_map(move |requirement| {
            let mark = self.mark_if_all_hold(requirement.given, unit)?;
            let (place, needs) = requirement.needs;
            let absent: Vec<_> =
                needs.iter().copied().filter(|it| self.lacks(place, it, unit)).collect();
            (!absent.is_empty()).then_some(Unmet { requirement, absent, mark })
        })
    }

    /// The keys that those requirements want in one of the unit's mappings.
    pub fn keys_needed_in(&self, unit: &Unit<'a>, mapping: Node<'_>) -> Vec<&'static str> {
        let paths = self.unmet_requirements(unit).flat_map(|it| it.absent);
        let usual = paths.filter_map(|paths| paths.split(' ').next()?.rsplit_once('.'));
        let is_here = |parent| unit.body.at(parent).is_some_and(|it| it.node() == mapping);
        usual.filter(|(parent, _)| is_here(*parent)).map(|(_, key)| key).collect()
    }

    /// A unit's settings that surely do not work, each with the value to mark.
    pub fn conflicts(
        &self,
        unit: &Unit<'a>,
    ) -> impl Iterator<Item = (&'static Conflict, Value<'a>)> {
        static ROWS: LazyLock<Rows<Conflict>> =
            LazyLock::new(|| Rows::of(CONFLICTS, |it| it.subject));
        let about = ROWS.about(unit).filter(move |_| !self.is_v1());
        about.filter_map(move |it| Some((it, self.mark_if_all_hold(it.given, unit)?)))
    }

    fn mark_if_all_hold(&self, tests: &[Test], unit: &Unit<'a>) -> Option<Value<'a>> {
        let mut marks = tests.iter().map(|test| self.mark_if_holds(*test, unit));
        let first = marks.next().unwrap_or(Some(unit.mark))?;
        marks.all(|it| it.is_some()).then_some(first)
    }

    fn mark_if_holds(&self, test: Test, unit: &Unit<'a>) -> Option<Value<'a>> {
        let given = |place, paths, fits: &dyn Fn(Option<&str>) -> bool| {
            let value = self.given_at(place, paths, unit).filter(|it| fits(it.text()))?;
            Some(if place == Place::Own { value } else { unit.mark })
        };
        let holds = match test {
            Test::Has(place, paths) => return given(place, paths, &|_| true),
            Test::Is(place, path, texts) => {
                return given(place, path, &|text| texts.split(' ').any(|it| Some(it) == text));
            }
            Test::Contains(place, path, part) => {
                return given(place, path, &|text| text.is_some_and(|it| it.contains(part)));
            }
            Test::Sets(path, keys) => {
                return self.views(Place::Own, unit)?.find_map(|view| {
                    let mapping = path.iter().try_fold(view.node(), |node, key| node.get(key))?;
                    let mut values = keys.iter().filter_map(|key| mapping.get(key));
                    values.find_map(|it| Some(view.value.with(it)).filter(|it| !is_empty(*it)))
                });
            }
            Test::Shebang(path, program) => {
                let first = self.given_at(Place::Own, path, unit)?.text()?.lines().next()?;
                first.starts_with("#!") && first.contains(program)
            }
            Test::ItemIs(list, path, text) => {
                return unit
                    .body
                    .items_at(list)
                    .find_map(|it| it.value_at(path).filter(|it| it.text() == Some(text)));
            }
            Test::ItemSets(list, key) => {
                let mut items = unit.body.node().get(list)?.items();
                return items.find_map(|it| Some(unit.body.value.with(it.get(key)?)));
            }
            Test::EndsIn(path, lines) => {
                let last = self
                    .given_at(Place::Own, path, unit)?
                    .text()?
                    .trim_end()
                    .lines()
                    .next_back()?;
                lines.contains(&last)
            }
            Test::ListsNo(place, path, part) => match self.given_at(place, path, unit) {
                Some(list) => lists_no(list.node, part),
                None => self.lacks(place, path, unit),
            },
            Test::Unmentioned(words) => {
                let bodies = self.units.iter().filter(|it| it.id == 0 || it.template.is_some());
                let mut texts =
                    bodies.flat_map(|it| it.body.node().descendants()).filter_map(Node::text);
                !self.units.iter().any(Unit::is_unknown)
                    && !texts.any(|text| words.iter().any(|word| text.contains(word)))
            }
            Test::Lacks(place, paths) => self.lacks(place, paths, unit),
            Test::OnKubernetes => self.is_on_kubernetes(unit),
            Test::OutsideLoops => self.is_surely_outside_loops(unit, |_| true),
        };
        holds.then_some(unit.mark)
    }

    pub(super) fn is_on_kubernetes(&self, unit: &Unit<'a>) -> bool {
        let of_stage = |stage: &Unit<'a>| {
            let source = stage.body.text_at("spec.infrastructure.useFromStage");
            source
                .map_or(Some(stage), |name| self.stage_named(name))?
                .body
                .text_at("spec.infrastructure.type")
        };
        let infrastructure = match unit.container {
            Some(group) => self.units[group].container_type.and_then(Value::text),
            None => self
                .stage_of(unit)
                .filter(|it| it.type_name != Some("Deployment"))
                .and_then(of_stage),
        };
        infrastructure == Some("KubernetesDirect")
    }

    /// The first of these paths, separated by blanks, that has a value.
    pub(super) fn given_at(&self, place: Place, paths: &str, unit: &Unit<'a>) -> Option<Value<'a>> {
        let given = |view: &View<'a>| {
            paths.split([' ']).find_map(|path| view.value_at(path).filter(|it| !is_empty(*it)))
        };
        self.views(place, unit)?.find_map(given)
    }

    /// Whether each of these paths surely is absent or empty.
    pub(super) fn lacks(&self, place: Place, paths: &str, unit: &Unit<'a>) -> bool {
        let lacks_all = |body: &View<'a>| paths.split([' ']).all(|path| is_absent(body, path));
        self.given_at(place, paths, unit).is_none()
            && self.views(place, unit).and_then(Iterator::last).is_some_and(lacks_all)
    }

    /// Where a setting may be written: beside a template's call, or in the body.
    fn views<'r>(
        &'r self,
        place: Place,
        unit: &'r Unit<'a>,
    ) -> Option<impl Iterator<Item = &'r View<'a>>> {
        let holder = match place {
            Place::Own => unit,
            Place::Stage => self.stage_of(unit)?,
            Place::Root => self.root(),
        };
        let is_known = !holder.is_unknown() && !self.stands_in(holder);
        is_known.then(|| holder.template.iter().map(|_| &holder.head).chain([&holder.body]))
    }
}

/// A table's rows by the kind of unit that they are about, and its type if they name any.
struct Rows<T: 'static>(FxHashMap<(UnitKind, Option<&'static str>), Vec<&'static T>>);

impl<T> Rows<T> {
    fn of(table: &'static [T], subject: fn(&T) -> Subject) -> Self {
        use UnitKind::{Group, Root, Stage, Step};
        let mut rows = FxHashMap::<_, Vec<_>>::default();
        for row in table {
            let keys = match subject(row) {
                Subject::Pipeline => vec![(Root, None)],
                Subject::Group => vec![(Group, None)],
                Subject::Any => vec![(Stage, None), (Group, None), (Step, None)],
                Subject::Stages(types) => types.iter().map(|&it| (Stage, Some(it))).collect(),
                Subject::Steps(types) => types.iter().map(|&it| (Step, Some(it))).collect(),
            };
            keys.into_iter().for_each(|key| rows.entry(key).or_default().push(row));
        }
        Self(rows)
    }

    fn about<'r>(&'r self, unit: &Unit<'r>) -> impl Iterator<Item = &'static T> + use<'r, T> {
        let rows: &FxHashMap<(UnitKind, Option<&str>), _> = &self.0;
        let typed = unit.type_name.and_then(|name| rows.get(&(unit.kind, Some(name))));
        [rows.get(&(unit.kind, None)), typed].into_iter().flatten().flatten().copied()
    }
}

fn lists_no(list: Node<'_>, part: &str) -> bool {
    let is_other = |text: &str| {
        !text.contains(part) && !text.contains(['<', '{']) && text.len() > "/var/".len()
    };
    list.kind() == Kind::Sequence
        && !list.has_gap()
        && list.items().all(|it| it.text().is_some_and(is_other))
}

fn is_empty(value: Value<'_>) -> bool {
    value.is_blank() || (value.node.kind() == Kind::Sequence && value.node.items().next().is_none())
}

fn is_absent(start: &View<'_>, path: &str) -> bool {
    let mut view = start.clone();
    for key in path.split(['.']) {
        match view.get(key) {
            Some(inner) => view = inner,
            None => return !may_hide(view.node(), key),
        }
    }
    !view.node().parent().is_some_and(Node::has_gap)
}

/// Whether a key may be there after all: supplied, unread, misspelt or one level off. Other rules
/// report the last three, and a `spec` that is absent or empty.
fn may_hide(mapping: Node<'_>, key: &str) -> bool {
    let is_near = |own: &str| has_placeholder(own) || !nearest(own, [key]).is_empty();
    let is_inside =
        |(own, value): (Node<'_>, Node<'_>)| own.text() == Some("spec") && value.get(key).is_some();
    let is_own_spec = |node: Node<'_>| {
        node.get("identifier").is_some() || node.key().and_then(Node::text) == Some("spec")
    };
    mapping.kind() != Kind::Mapping
        || mapping.has_gap()
        || mapping.is_damaged()
        || (key == "spec" && is_own_spec(mapping) && mapping.text_of("type") != Some("Pool"))
        || (key != "spec" && mapping.entries().any(is_inside))
        || (!matches!(key, "spec" | "identifier")
            && mapping.parent().is_some_and(|it| it.get(key).is_some()))
        || mapping.entries().any(|(own, _)| own.text().is_some_and(is_near))
}
