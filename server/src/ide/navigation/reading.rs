//! Finds the mentions in all the text that one run is made of.

use rustc_hash::FxHashMap;

use super::entities::{self, key_and_holder};
use super::mention::{Doubt, Found, Namespace, Role, Sort, has_word};
use crate::analysis::Run;
use crate::analysis::expressions::{DeployedNoun, Listing, Member, Noun, Owners, Position};
use crate::model::Entity;
use crate::project::{FileId, Unit, UnitKind, Value, View};
use crate::syntax::Node;

/// How a child pipeline's Barrier step names one of its parent's barriers.
const PARENT_BARRIER: &str = "parent.";

pub struct MentionReader<'r, 'a> {
    pub run: &'a Run<'a>,
    /// The reading of the pipeline that chains this one.
    pub parent: Option<&'r MentionReader<'r, 'a>>,
    /// The definitions that bear the name which doubts are gathered for.
    pub suspects: Vec<Member<'a>>,
    serial: usize,
    /// Of two with one name, the first counts.
    barriers: FxHashMap<&'a str, Value<'a>>,
}

/// Reads a run, the input set or trigger that feeds it, and the pipelines that it chains.
pub fn read(run: &Run<'_>, input_source: Option<(FileId, Entity<'_>)>, found: &mut Found<'_>) {
    let chained = run.stages().filter_map(|stage| Some((stage, run.chained_reading(stage)?)));
    let chained: Vec<_> = chained.collect();
    let reading = MentionReader::new(run, None, found);
    let owners = run.owners();
    reading.read_all(&owners, found);
    if let Some((file, input_source)) = input_source {
        let host = input_source.input_yaml.and(input_source.body.get("inputYaml"));
        let nodes = entities::nodes(input_source).filter(|&node| Some(node) != host);
        nodes.for_each(|node| reading.scalar(&owners, Value::new(file, node), found));
    }
    for (stage, child) in &chained {
        let inner = MentionReader::new(child, Some(&reading), found);
        let inner_owners = child.owners();
        inner.read_all(&inner_owners, found);
        for given in stage.chain().into_iter().flat_map(|it| it.inputs.iter().chain(&it.outputs)) {
            given.layers().into_iter().for_each(|it| inner.text(&inner_owners, it, found));
        }
    }
}

impl<'r, 'a> MentionReader<'r, 'a> {
    pub fn new(run: &'a Run<'a>, parent: Option<&'r Self>, found: &mut Found<'_>) -> Self {
        found.readings += 1;
        let declared = run.root().declared_barriers().iter().rev();
        let barriers = declared.filter_map(|&it| Some((it.text()?, it))).collect();
        let mut reading =
            Self { run, parent, suspects: Vec::new(), serial: found.readings, barriers };
        if let Some(name) = found.subject() {
            let members = run.units.iter().flat_map(|unit| reading.defined_by(unit));
            reading.suspects = members.filter(|it| it.name == name).collect();
        }
        reading
    }

    fn read_all(&self, owners: &Owners<'a>, found: &mut Found<'_>) {
        self.text(owners, Value::new(self.run.id.file, self.run.entity.root), found);
        let among = Some(self.namespace(0, Sort::Barrier));
        for &barrier in self.run.root().declared_barriers() {
            found.define(Sort::Barrier, among, barrier);
        }
        for unit in &self.run.units {
            self.definitions(unit, found);
            self.template(unit, found);
        }
    }

    fn namespace(&self, owner: usize, of: Sort) -> Namespace {
        Namespace { reading: self.serial, owner, of }
    }

    /// The unit itself, its variables and its matrix axes.
    fn defined_by(&self, unit: &Unit<'a>) -> Vec<Member<'a>> {
        use UnitKind::*;
        let mut members = Vec::new();
        // A pasted stage's body, or an approval stage that is its own step, has its name already.
        let stage = self.run.stage_of(unit).filter(|stage| stage.id != unit.id);
        let stage_item = stage.and_then(|stage| Some(stage.item?.node));
        let is_own = self.run.parent(unit).is_some_and(|it| it.identifier != unit.identifier)
            || unit.item.is_some_and(|item| Some(item.node) != stage_item);
        if matches!(unit.kind, Stage | Group | Insert | Step) && is_own {
            members.extend(self.run.as_member(unit));
        }
        if matches!(unit.kind, Root | Stage | Group) {
            members.extend(self.run.members(Listing::Variables(unit.id)));
        }
        if unit.is_looped() {
            members.extend(self.run.members(Listing::Axes(unit.id)));
        }
        let deployed = self.run.entity.deployment_kind();
        for noun in DeployedNoun::ALL.into_iter().filter(|it| deployed == Some(it.owner())) {
            members.extend(self.run.members(Listing::Deployed(unit.id, noun)));
        }
        members.retain(|it| it.definition.text().is_some_and(is_literal));
        members
    }

    /// The list in which a unit's identifier must be unique.
    fn siblings(&self, unit: &Unit<'a>) -> usize {
        self.run.owner(unit).filter(|_| unit.kind != UnitKind::Stage).map_or(0, |it| it.id)
    }

    fn definitions(&self, unit: &Unit<'a>, found: &mut Found<'_>) {
        for member in self.defined_by(unit) {
            let sort = Sort::Member(member.noun);
            let among = match member.noun {
                Noun::Variable | Noun::Axis | Noun::Deployed(_) => self.namespace(unit.id, sort),
                _ => {
                    echoes(&unit.head, "identifier", sort, found);
                    self.namespace(self.siblings(unit), Sort::Member(Noun::Step))
                }
            };
            found.define(sort, Some(among), member.definition);
        }
        for variable in &unit.variables {
            echoes(&variable.item, "name", Sort::Member(Noun::Variable), found);
        }
        let sort = Sort::Member(Noun::Output);
        for list in ["outputVariables", "approverInputs"] {
            for &name in self.run.outputs(unit, list) {
                found.define(sort, Some(self.namespace(unit.id, sort)), name);
            }
        }
    }

    /// Reads a template's text as this one call sees it.
    fn template(&self, unit: &Unit<'a>, found: &mut Found<'_>) {
        let (Some(call), project) = (&unit.template, self.run.project) else { return };
        if let Some(id) = call.definition {
            let owners = Owners::new(self.run, unit);
            let spec = project.entity(id).body.get("spec").map(|it| Value::new(id.file, it));
            // A template may be no more than a call of another.
            let is_relayed = spec.is_some_and(|it| it.node != unit.body.node());
            let relayed = unit.body.layers().into_iter().filter(|_| is_relayed);
            spec.into_iter().chain(relayed).for_each(|it| self.text(&owners, it, found));
        } else if let Some((reference, name)) = call.reference.text().zip(found.subject()) {
            let mut versions = project.template_versions(reference, self.run.scope);
            if versions.any(|(_, it)| has_word(&it.root.tree().text()[it.root.range()], name)) {
                let why = "which version of the template it calls cannot be told";
                found.doubts.push(Doubt { place: call.reference.location(), target: None, why });
            }
        }
    }

    fn text(&self, owners: &Owners<'a>, root: Value<'a>, found: &mut Found<'_>) {
        root.node.descendants().for_each(|node| self.scalar(owners, root.with(node), found));
    }

    fn scalar(&self, owners: &Owners<'a>, value: Value<'a>, found: &mut Found<'_>) {
        if value.node.is_key() || value.text().is_none() || !found.may_want(value) {
            return;
        }
        owners.sites(value.node).for_each(|site| self.paths(&site, value, found));
        self.environment(owners, value, found);
        if let Some((sort, definition)) = self.named_by(owners, value) {
            let (text, name) = (value.text().unwrap_or_default(), definition.text());
            let part = text.len() - name.map_or(0, str::len)..text.len();
            found.add(sort, Role::Reference, value, Some(part), definition);
        }
    }

    /// What a plain value such as a `dependsOn` item names. The value ends in that name.
    fn named_by(&self, owners: &Owners<'a>, value: Value<'a>) -> Option<(Sort, Value<'a>)> {
        let ((key, mapping), text) = (key_and_holder(value.node)?, value.text()?);
        let outer = || mapping.key()?.text();
        let unit = || {
            let (unit, holder) = owners.around(value.node);
            let mut keys = value.node.ancestors().take_while(|&it| Some(it) != holder);
            let is_for_child =
                unit.is_chain() && keys.any(|it| it.key().and_then(Node::text) == Some("inputs"));
            (!is_for_child).then_some(unit)
        };
        let stage = || self.run.as_member(unit().and(self.run.stage_named(text))?);
        let member = match key {
            "useFromStage" | "stagesToExecute" | "forStages" => stage(),
            "stage" if outer() == Some("useFromStage") => stage(),
            "dependsOn" | "needs" => match unit()? {
                unit if unit.template.is_none() && owners.around(value.node).1 != Some(mapping) => {
                    None
                }
                unit if unit.flow.is_none() => stage(),
                unit => {
                    let list = Position::Nearest(Listing::Units(self.siblings(unit)));
                    self.run.member(list, text).filter(|it| it.name == text)
                }
            },
            "barrierRef" => return self.barrier(unit().and(Some(text))?),
            "name" if self.run.is_v1() && outer() == Some("barrier") => return self.barrier(text),
            _ => None,
        }?;
        Some((Sort::Member(member.noun), member.definition))
    }

    fn barrier(&self, reference: &str) -> Option<(Sort, Value<'a>)> {
        match reference.strip_prefix(PARENT_BARRIER) {
            Some(name) => self.parent?.barrier(name),
            None => Some((Sort::Barrier, *self.barriers.get(reference)?)),
        }
    }
}

/// Notes where each caller's inputs repeat an item's name to say which item they are for.
fn echoes(item: &View<'_>, key: &str, sort: Sort, found: &mut Found<'_>) {
    let layers = item.layers().into_iter();
    let mut names = layers.filter_map(|layer| Some(layer.with(layer.node.get(key)?)));
    let Some(definition) = names.next() else { return };
    for echo in names.filter(|it| it.text() == definition.text()) {
        found.add(sort, Role::Echo, echo, None, definition);
    }
}

fn is_literal(name: &str) -> bool {
    !name.contains("<+") && !crate::syntax::has_placeholder(name)
}
