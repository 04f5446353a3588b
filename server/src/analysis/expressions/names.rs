//! The names that one list of stages, steps, variables or matrix axes defines.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::analysis::Run;
use crate::model::nearest::Comparisons;
use crate::model::{EntityKind, input};
use crate::project::{Expansion, FileId, LoopKind, Unit, UnitKind, Value, Variable};
use crate::syntax::{Kind, NodeId, has_placeholder};

/// A list of names, by the unit that holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Listing {
    /// The stages or steps directly inside it, through `parallel`.
    Units(usize),
    Variables(usize),
    Axes(usize),
    /// Of the service or the environment that a stage deploys.
    Deployed(usize, DeployedNoun),
}

impl Listing {
    pub fn owner(self) -> usize {
        let (Self::Units(owner)
        | Self::Variables(owner)
        | Self::Axes(owner)
        | Self::Deployed(owner, _)) = self;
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
    /// An output variable that a step declares, or an input that its approver fills in.
    Output,
    Deployed(DeployedNoun),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DeployedNoun {
    ServiceVariable,
    EnvironmentVariable,
    Manifest,
    Sidecar,
}

#[derive(Default)]
pub(super) struct DeployedNames {
    /// The scalar that gives each name, once.
    pub members: Vec<(FileId, NodeId)>,
    pub openness: Openness,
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
            Self::Output => "output",
            Self::Deployed(noun) => noun.word(),
        }
    }

    pub fn is_unit(self) -> bool {
        !matches!(self, Self::Variable | Self::Axis | Self::Output | Self::Deployed(_))
    }
}

/// Something that an expression can name.
#[derive(Clone, Copy, Debug)]
pub struct Member<'a> {
    pub noun: Noun,
    pub name: &'a str,
    /// The scalar that gives the name.
    pub definition: Value<'a>,
    /// The unit itself, or the one that has the variable, the axis or the output.
    pub unit: usize,
    /// A variable's value, or an axis's list.
    pub value: Option<Value<'a>>,
}

/// Whether a name that is not listed may exist all the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Openness {
    #[default]
    Complete,
    /// A caller may add names, but a near miss of a listed one is still a typo.
    Extensible,
    Open,
}

#[derive(Default)]
pub struct Names<'a> {
    /// A unit's id, or the position of a variable or an axis in its list. The first of a name counts.
    positions: FxHashMap<(Listing, &'a str), usize>,
    stages: FxHashMap<&'a str, usize>,
    /// The ids of the units that have an identifier, sorted by it.
    by_identifier: OnceCell<Vec<usize>>,
    /// The ids of the steps that export their outputs under an alias.
    pub(super) exporters: Vec<usize>,
    openness: RefCell<FxHashMap<Listing, Openness>>,
    pub(super) deployed: RefCell<FxHashMap<(usize, DeployedNoun), Rc<DeployedNames>>>,
    pub(super) comparisons: Comparisons,
}

impl<'a> Names<'a> {
    pub fn of(run: &Expansion<'a>) -> Self {
        let mut names = Self::default();
        names.positions.reserve(run.units.len());
        for unit in &run.units {
            let mut add = |listing, name: Option<Value<'a>>, position| {
                if let Some(name) = name.and_then(literal) {
                    names.positions.entry((listing, name)).or_insert(position);
                }
            };
            for owner in run.ancestors(unit).skip(1).filter(|it| !is_transparent(run, it)) {
                add(Listing::Units(owner.id), unit.identifier_value, unit.id);
                if !is_insert_of_stages(owner) {
                    break;
                }
            }
            for (at, variable) in unit.variables.iter().enumerate().filter(|_| !run.stands_in(unit))
            {
                add(Listing::Variables(unit.id), variable.name, at);
            }
            for (at, axis) in unit.axes().iter().enumerate() {
                add(Listing::Axes(unit.id), Some(axis.name), at);
            }
            if let Some(name) = unit.identifier.filter(|_| unit.kind == UnitKind::Stage) {
                names.stages.entry(name).or_insert(unit.id);
            }
            names.exporters.extend(unit.outputs.as_ref().and_then(|it| it.alias).map(|_| unit.id));
        }
        names
    }
}

impl<'a> Run<'a> {
    pub fn stage_named(&self, identifier: &str) -> Option<&Unit<'a>> {
        self.names.stages.get(identifier).map(|&id| &self.units[id])
    }

    pub fn member_of(&self, listing: Listing, name: &str) -> Option<Member<'a>> {
        if let Listing::Deployed(..) = listing {
            return self.members(listing).into_iter().find(|it| it.name == name);
        }
        let positions: &FxHashMap<(Listing, &str), usize> = &self.names.positions;
        self.member_at(listing, *positions.get(&(listing, name))?)
    }

    /// The variable that a member is, with its type.
    pub fn variable(&self, member: Member<'a>) -> Option<&Variable<'a>> {
        let unit = &self.units[member.unit];
        let is_it =
            |it: &&Variable<'a>| it.name.is_some_and(|it| it.node == member.definition.node);
        let of_v1_template = unit.template.iter().flat_map(|call| &call.inputs).find(is_it);
        of_v1_template.or_else(|| {
            let at = self.names.positions.get(&(Listing::Variables(unit.id), member.name))?;
            unit.variables.get(*at).filter(|_| member.noun == Noun::Variable)
        })
    }

    /// In the order written.
    pub fn members(&self, listing: Listing) -> Vec<Member<'a>> {
        self.positions(listing).into_iter().filter_map(|at| self.member_at(listing, at)).collect()
    }

    pub fn as_member(&self, unit: &Unit<'a>) -> Option<Member<'a>> {
        let (name, definition) = (unit.identifier?, unit.identifier_value?);
        Some(Member { noun: Noun::of(unit), name, definition, unit: unit.id, value: None })
    }

    /// The units of this identifier inside `scope`.
    pub fn namesakes_in<'r>(
        &'r self,
        scope: &Unit<'a>,
        name: &str,
    ) -> impl Iterator<Item = &'r Unit<'a>> + use<'r, 'a> {
        let key = |id: usize| (self.units[id].identifier, id);
        let named = (0..self.units.len()).filter(|&id| key(id).0.is_some());
        let ids = self
            .names
            .by_identifier
            .get_or_init(|| named.sorted_unstable_by_key(|&id| key(id)).collect());
        let index = |bound| ids.partition_point(|&id| key(id) < (Some(name), bound));
        ids[index(scope.id + 1)..index(scope.end)].iter().map(|&id| &self.units[id])
    }

    fn member_at(&self, listing: Listing, at: usize) -> Option<Member<'a>> {
        let owner = &self.units[listing.owner()];
        let (noun, definition, value) = match listing {
            Listing::Units(_) => {
                return self
                    .as_member(&self.units[at])
                    .filter(|it| literal(it.definition).is_some());
            }
            Listing::Deployed(owner, noun) => {
                return self.deployed_member(owner, noun, at);
            }
            Listing::Variables(_) => {
                (Noun::Variable, owner.variables[at].name?, owner.variables[at].value)
            }
            Listing::Axes(_) => (Noun::Axis, owner.axes()[at].name, Some(owner.axes()[at].values)),
        };
        Some(Member { noun, name: literal(definition)?, definition, unit: owner.id, value })
    }

    fn positions(&self, listing: Listing) -> Vec<usize> {
        let owner = &self.units[listing.owner()];
        let with_inner = |child: &Unit<'a>| {
            let is_listed = !is_transparent(self, child);
            let is_entered = !is_listed || is_insert_of_stages(child);
            let inner = is_entered.then(|| self.positions(Listing::Units(child.id)));
            is_listed.then_some(child.id).into_iter().chain(inner.into_iter().flatten())
        };
        match listing {
            Listing::Units(_) => self.children(owner).flat_map(with_inner).collect(),
            Listing::Variables(_) if self.stands_in(owner) => Vec::new(),
            Listing::Variables(_) => (0..owner.variables.len()).collect(),
            Listing::Axes(_) => (0..owner.axes().len()).collect(),
            Listing::Deployed(owner, noun) => {
                (0..self.deployed_names(owner, noun).members.len()).collect()
            }
        }
    }

    /// Whether a name that a list lacks surely does not exist.
    pub fn is_complete(&self, listing: Listing) -> bool {
        self.openness(listing) == Openness::Complete
    }

    pub(super) fn openness(&self, listing: Listing) -> Openness {
        if let Listing::Deployed(owner, noun) = listing {
            return self.deployed_names(owner, noun).openness;
        }
        let judge = || {
            let owner = &self.units[listing.owner()];
            // A list of steps may be pasted without its stage.
            let is_loose = matches!(owner.kind, UnitKind::Flow(_))
                && self.stage_of(owner).is_none_or(|stage| self.stands_in(stage));
            let is_unread = |at| self.member_at(listing, at).is_none();
            // Too little is known of how v1 resolves names to call one undefined.
            let is_open = owner.is_unknown()
                || self.stands_in(owner)
                || is_loose
                || self.is_v1()
                || self.may_hide_members(listing, owner)
                || self.positions(listing).into_iter().any(is_unread);
            match self.entity.kind {
                _ if is_open => Openness::Open,
                EntityKind::Template if !matches!(listing, Listing::Units(_)) => {
                    Openness::Extensible
                }
                EntityKind::Fragment => Openness::Extensible,
                _ => Openness::Complete,
            }
        };
        *self.names.openness.borrow_mut().entry(listing).or_insert_with(judge)
    }

    /// A key that is unread or misspelt is one mistake; what it would have defined is not another.
    fn may_hide_members(&self, listing: Listing, owner: &Unit<'a>) -> bool {
        match listing {
            Listing::Units(_) => {
                let list = owner.body.get("steps").or_else(|| owner.body.get("stages"));
                let is_list = matches!(owner.kind, UnitKind::Flow(_) | UnitKind::Parallel);
                let hides = |child: &Unit<'a>| match child.kind {
                    _ if is_transparent(self, child) || is_insert_of_stages(child) => {
                        self.may_hide_members(listing, child)
                    }
                    UnitKind::Insert => self.children(child).any(|it| it.kind == UnitKind::Unknown),
                    _ => false,
                };
                list.as_ref().unwrap_or(&owner.body).node().has_gap()
                    || list.is_none() && !is_list
                    || self.children(owner).any(hides)
            }
            Listing::Variables(_) => {
                let mut lists =
                    [&owner.body, &owner.head].into_iter().filter_map(|it| it.own("variables"));
                let is_unread = |list: Value<'a>| {
                    list.node.has_gap()
                        || list.node.kind() != Kind::Sequence && !list.node.is_null()
                };
                owner.variables.is_empty() && owner.may_mean("variables") || lists.any(is_unread)
            }
            Listing::Deployed(..) => true,
            Listing::Axes(_) => match owner.strategy.as_ref().map(|it| &it.kind) {
                _ if !matches!(owner.kind, UnitKind::Stage | UnitKind::Group | UnitKind::Step) => {
                    false
                }
                _ if owner.deploys_many() => true,
                None => owner.may_mean("strategy"),
                Some(LoopKind::Matrix { is_complete, .. }) => !is_complete,
                Some(kind) => matches!(kind, LoopKind::Unknown),
            },
        }
    }

    /// Whether a unit's identifier may gain a suffix when it runs.
    pub(super) fn may_be_copied(&self, unit: &Unit<'a>) -> bool {
        let loops =
            |unit: &Unit<'a>| unit.is_looped() || unit.deploys_many() || unit.lacks_template();
        !self.is_pipeline() || self.ancestors(unit).any(loops)
    }
}

fn literal(name: Value<'_>) -> Option<&str> {
    name.text().filter(|name| !has_placeholder(name) && !input::has_opener(name))
}

/// Whether it adds no level to a path.
fn is_transparent(run: &Expansion<'_>, unit: &Unit<'_>) -> bool {
    unit.kind == UnitKind::Parallel
        || unit.kind == UnitKind::Group && unit.identifier.is_none() && run.is_v1()
}

/// Whether that adds a level to their paths is not documented, so both spellings count.
fn is_insert_of_stages(unit: &Unit<'_>) -> bool {
    unit.kind == UnitKind::Insert && unit.stage.is_none()
}
