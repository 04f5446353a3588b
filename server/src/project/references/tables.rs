//! The names that one list of stages, steps, variables or matrix axes defines.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Resolver;
use crate::model::lexicon::Lexicon;
use crate::model::nearest::nearest;
use crate::model::{Dialect, EntityKind};
use crate::project::{Unit, UnitKind, Value, View};
use crate::syntax::{Kind, Node, has_placeholder};

const MATRIX_SETTINGS: [&str; 3] = ["exclude", "maxConcurrency", "nodeName"];

/// A list of names, by the unit that holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Listing {
    /// The stages or steps directly inside it, through `parallel`.
    Units(usize),
    Variables(usize),
    Axes(usize),
}

impl Listing {
    pub fn owner(self) -> usize {
        let (Self::Units(owner) | Self::Variables(owner) | Self::Axes(owner)) = self;
        owner
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Noun {
    Variable,
    Stage,
    Step,
    Group,
    Insert,
    Axis,
}

impl Noun {
    pub fn of(unit: &Unit<'_>) -> Self {
        match unit.kind {
            UnitKind::Stage => Self::Stage,
            UnitKind::Step => Self::Step,
            UnitKind::Insert => Self::Insert,
            _ => Self::Group,
        }
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Variable => "variable",
            Self::Stage => "stage",
            Self::Step => "step",
            Self::Group => "step group",
            Self::Insert => "insert",
            Self::Axis => "matrix axis",
        }
    }
}

/// Something that an expression can name.
#[derive(Clone, Copy, Debug)]
pub struct Member<'a> {
    pub noun: Noun,
    pub name: &'a str,
    /// The scalar that gives the name.
    pub definition: Value<'a>,
    /// The unit itself, or the one that has the variable or the axis.
    pub unit: usize,
    /// A variable's value, or an axis's list.
    pub value: Option<Value<'a>>,
}

/// Whether a name that is not listed may exist all the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Extent {
    #[default]
    Complete,
    /// A caller may add names, but a near miss of a listed one is still a typo.
    Extensible,
    Open,
}

#[derive(Debug, Default)]
pub(super) struct Table<'a> {
    pub members: Vec<Member<'a>>,
    positions: FxHashMap<&'a str, usize>,
    pub extent: Extent,
    lexicon: OnceCell<Lexicon<'a>>,
}

impl<'a> Table<'a> {
    pub fn get(&self, name: &str) -> Option<Member<'a>> {
        self.positions.get(name).map(|&at| self.members[at])
    }

    pub fn lexicon(&self) -> &Lexicon<'a> {
        self.lexicon.get_or_init(|| Lexicon::new(self.members.iter().map(|it| it.name).collect()))
    }

    fn add(&mut self, noun: Noun, name: Option<Value<'a>>, unit: usize, value: Option<Value<'a>>) {
        let is_literal = |name: &&str| !has_placeholder(name) && !name.contains("<+");
        match name.zip(name.and_then(Value::text).filter(is_literal)) {
            Some((definition, name)) => {
                self.positions.entry(name).or_insert(self.members.len());
                self.members.push(Member { noun, name, definition, unit, value });
            }
            None => self.open_if(true),
        }
    }

    fn open_if(&mut self, is_open: bool) {
        if is_open {
            self.extent = Extent::Open;
        }
    }
}

impl<'a> Resolver<'a> {
    /// In the order written.
    pub fn members(&self, listing: Listing) -> Vec<Member<'a>> {
        self.table(listing).members.clone()
    }

    /// The scalar that gives a unit's identifier.
    pub fn identifier_of(&self, unit: &Unit<'a>) -> Option<Value<'a>> {
        let key = if self.is_v1() { "id" } else { "identifier" };
        Some(unit.head.value.with(unit.head.node().get(key)?))
    }

    pub(super) fn table(&self, listing: Listing) -> Rc<Table<'a>> {
        let build = || {
            let (mut table, owner) = (Table::default(), &self.run.units[listing.owner()]);
            match listing {
                Listing::Units(_) => self.list_units(owner, &mut table),
                Listing::Variables(_) => self.list_variables(owner, &mut table),
                Listing::Axes(_) => self.list_axes(owner, &mut table),
            }
            let is_extensible = match self.run.entity.kind {
                EntityKind::Template => !matches!(listing, Listing::Units(_)),
                kind => kind == EntityKind::Fragment,
            };
            if is_extensible {
                table.extent = table.extent.max(Extent::Extensible);
            }
            let stands_in = self.stands_in(owner) || owner.flow.is_some() && self.is_loose(owner);
            // Too little is known of how v1 resolves names to call one undefined.
            table.open_if(owner.is_unknown() || stands_in || self.is_v1());
            Rc::new(table)
        };
        self.tables.borrow_mut().entry(listing).or_insert_with(build).clone()
    }

    pub(super) fn is_v1(&self) -> bool {
        self.run.entity.dialect == Dialect::V1
    }

    /// Whether a root or a stage only stands in for what lies around a template or a fragment.
    pub fn stands_in(&self, unit: &Unit<'a>) -> bool {
        let entity = self.run.entity;
        match unit.kind {
            UnitKind::Root if entity.kind == EntityKind::Template => {
                entity.body.text_of("type") != Some("Pipeline")
            }
            UnitKind::Root => entity.kind != EntityKind::Pipeline,
            UnitKind::Stage => unit.item.is_none() && unit.head.node().kind() == Kind::Scalar,
            _ => false,
        }
    }

    /// Whether it is a list of steps pasted without its stage.
    fn is_loose(&self, unit: &Unit<'a>) -> bool {
        matches!(unit.kind, UnitKind::Flow(_))
            && self.run.stage_of(unit).is_none_or(|stage| self.stands_in(stage))
    }

    fn list_units(&self, owner: &Unit<'a>, table: &mut Table<'a>) {
        let list = owner.body.get("steps").or_else(|| owner.body.get("stages"));
        let is_list = matches!(owner.kind, UnitKind::Flow(_) | UnitKind::Parallel);
        table.open_if(list.as_ref().unwrap_or(&owner.body).node().has_gap());
        table.open_if(list.is_none() && !is_list);
        for child in self.run.children(owner) {
            let is_unnamed_group = self.is_v1() && child.kind == UnitKind::Group;
            if child.kind == UnitKind::Parallel || is_unnamed_group && child.identifier.is_none() {
                self.list_units(child, table);
                continue;
            }
            table.add(Noun::of(child), self.identifier_of(child), child.id, None);
            if child.kind == UnitKind::Insert && child.stage.is_none() {
                // Whether an insert of stages adds a level to their paths is not documented.
                self.list_units(child, table);
            } else if child.kind == UnitKind::Insert {
                table.open_if(self.run.children(child).any(|it| it.kind == UnitKind::Unknown));
            }
        }
    }

    fn list_variables(&self, owner: &Unit<'a>, table: &mut Table<'a>) {
        if self.stands_in(owner) {
            return;
        }
        if self.is_v1() {
            let inputs = owner.body.get("inputs").filter(|_| owner.kind == UnitKind::Root);
            for (key, input) in inputs.iter().flat_map(|inputs| inputs.node().entries()) {
                let at = |node| owner.body.value.with(node);
                table.add(Noun::Variable, Some(at(key)), owner.id, input.get("default").map(at));
            }
            return;
        }
        for holder in [&owner.body].into_iter().chain(owner.template.as_ref().map(|_| &owner.head))
        {
            let Some(list) = holder.get("variables") else {
                table.open_if(may_hide(holder.node(), "variables"));
                continue;
            };
            let node = list.node();
            table.open_if(node.has_gap() || (node.kind() != Kind::Sequence && !node.is_null()));
            for item in list.items() {
                let name = item.node().get("name").map(|name| item.value.with(name));
                table.add(Noun::Variable, name, owner.id, item.value_at("value"));
            }
        }
    }

    fn list_axes(&self, owner: &Unit<'a>, table: &mut Table<'a>) {
        if !matches!(owner.kind, UnitKind::Stage | UnitKind::Group | UnitKind::Step) {
            return;
        }
        table.open_if(deploys_many(owner));
        let Some(strategy) = owner.setting("strategy") else {
            return table.open_if(may_hide(owner.head.node(), "strategy"));
        };
        let Some(matrix) = strategy.get("matrix") else {
            let is_other_loop =
                ["repeat", "parallelism"].iter().any(|it| strategy.get(it).is_some());
            return table.open_if(!is_other_loop);
        };
        let node = matrix.node();
        table.open_if(node.kind() != Kind::Mapping || node.has_gap() || node.merged().count() > 0);
        for (key, list) in node.entries() {
            if !key.text().is_some_and(|name| MATRIX_SETTINGS.contains(&name)) {
                let at = |node| Some(matrix.value.with(node));
                table.add(Noun::Axis, at(key), owner.id, at(list));
            }
        }
    }

    /// Whether a unit's identifier may gain a suffix when it runs.
    pub(super) fn may_be_copied(&self, unit: &Unit<'a>) -> bool {
        let loops = |unit: &Unit<'a>| {
            unit.is_looped() || deploys_many(unit) || (unit.is_unknown() && unit.template.is_some())
        };
        self.run.entity.kind != EntityKind::Pipeline || self.run.ancestors(unit).any(loops)
    }
}

/// Harness runs such a stage as a matrix of its services and environments.
fn deploys_many(unit: &Unit<'_>) -> bool {
    let has_many = |spec: View<'_>| {
        ["services", "environments", "environmentGroup"].iter().any(|key| spec.get(key).is_some())
    };
    unit.kind == UnitKind::Stage && unit.body.get("spec").is_some_and(has_many)
}

/// A key that is unread or misspelt is one mistake; what it would have defined is not another.
fn may_hide(mapping: Node<'_>, key: &str) -> bool {
    let is_near = |own: &str| own.len().abs_diff(key.len()) <= 2 && !nearest(own, [key]).is_empty();
    mapping.has_gap()
        || mapping.get("spec").is_some_and(|spec| spec.get(key).is_some())
        || mapping.entries().any(|(own, _)| own.text().is_some_and(is_near))
}
