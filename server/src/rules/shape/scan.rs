//! The one walk of a document that the catalogue's rules share. It sets aside the few nodes
//! that deserve a closer look, and the rules judge those.
//!
//! An anchored node is walked once for each alias. Its findings all mark the place where it is
//! written, and the engine keeps one of them.

use rustc_hash::FxHashMap;

use super::scalars;
use super::undetermined::{is_braced_blank, is_unknown};
use super::unknown_keys::{self, Cause, UnknownKey};
use crate::model::catalogue::{
    Catalogue, Completeness, Form, Key, Mapping, Role, Scalar, Slot, Value,
};
use crate::model::expression::runtime_input::{self, Call};
use crate::model::format::Format;
use crate::model::{self, Document};
use crate::syntax::{Kind, Node, NodeId};

/// A mapping with more unknown keys than this is not a misspelt one. Explaining a key reads the
/// whole mapping, so the limit also keeps the walk linear.
const MAX_UNKNOWN_KEYS: usize = 32;

/// One key of a mapping, as the catalogue describes it, and the value or list item under it.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub owner: Mapping<'a>,
    pub key: &'a Key,
    pub node: Node<'a>,
    pub expected: &'a Value,
}

#[derive(Default)]
pub struct Scan<'a> {
    /// Keys that do not belong where they are, with what was probably meant.
    pub unknown_keys: Vec<UnknownKey<'a>>,
    /// Mappings that may lack a key.
    pub incomplete: Vec<Mapping<'a>>,
    /// Values of the wrong kind, and scalars that are not plainly good.
    pub suspect_values: Vec<Field<'a>>,
    /// Scalars that have a grammar of their own.
    pub formatted: Vec<(Format, Field<'a>)>,
    /// The values under `strategy`.
    pub loops: Vec<Mapping<'a>>,
    /// A trigger's lists of conditions.
    pub filters: Vec<Node<'a>>,
    pub stages: Vec<Mapping<'a>>,
    /// Lists, by the role of their items, when that is not `Other`.
    pub lists: Vec<(Role, Field<'a>)>,
    /// Unknown keys, by the mapping that they were meant for and the key that they were meant to be.
    intended: FxHashMap<(NodeId, &'a str), Vec<Node<'a>>>,
}

impl<'a> Scan<'a> {
    pub fn new(document: &'a Document, catalogue: &'a Catalogue) -> Self {
        let mut scanner = Scanner { catalogue, scan: Self::default() };
        // The keys of a v1 input set are the names of inputs.
        for entity in document.entities().filter(|it| !it.is_v1_input_set()) {
            let inputs = entity.input_yaml.and_then(|tree| tree.documents().next());
            for root in [entity.root].into_iter().chain(inputs) {
                if let Some((above, key)) = catalogue.above(root, entity.dialect) {
                    scanner.value(&above, key, root, above.slot(key));
                }
            }
        }
        scanner.scan
    }

    /// Whether `key` is only absent from `mapping` because it is misspelt or misplaced.
    pub fn is_intended(&self, mapping: Node<'a>, key: &'a str) -> bool {
        !self.meant_as(mapping, key).is_empty()
    }

    /// Those misspelt or misplaced keys. Their values are not scanned.
    pub fn meant_as(&self, mapping: Node<'a>, key: &'a str) -> &[Node<'a>] {
        self.intended.get(&(mapping.target().id(), key)).map_or(&[], Vec::as_slice)
    }

    fn add_unknown_key(&mut self, unknown_key: UnknownKey<'a>) {
        // A trigger's inputs are another tree, with node ids of its own, and they lack nothing.
        if unknown_key.key.tree().host().is_none() {
            let mut note = |mapping: &Mapping<'_>, name| {
                let keys = self.intended.entry((mapping.node.target().id(), name)).or_default();
                keys.push(unknown_key.key);
            };
            match &unknown_key.cause {
                Cause::Misspelt(near) => {
                    near.iter().for_each(|key| note(&unknown_key.owner, &*key.name))
                }
                Cause::Misplaced(home) => note(home, unknown_key.name),
                Cause::Unwrapped => {}
            }
        }
        self.unknown_keys.push(unknown_key);
    }
}

struct Scanner<'a> {
    catalogue: &'a Catalogue,
    scan: Scan<'a>,
}

impl<'a> Scanner<'a> {
    fn value(&mut self, owner: &Mapping<'a>, key: &'a Key, node: Node<'a>, slot: Slot<'a>) {
        let (node, expected) = (node.target(), slot.value);
        let field = || Field { owner: *owner, key, node, expected };
        if let Some(format) = owner.format(key).filter(|_| node.text().is_some() && !node.is_null())
        {
            self.scan.formatted.push((format, field()));
        }
        let fits = match node.kind() {
            _ if expected.is_any() => true,
            Kind::Scalar => {
                scalar_fits(owner, node, expected)
                    && !node.text().is_some_and(|it| lists_choices(key, it))
            }
            Kind::Mapping if is_braced_blank(node) && node.entries().next().is_some() => true,
            Kind::Mapping => {
                if let Some(mapping) = self.catalogue.mapping(node, slot) {
                    self.mapping(&mapping, owner);
                }
                expected.map.is_some() || node.children().next().is_none()
            }
            Kind::Sequence => {
                if let Some(item) = slot.item() {
                    self.list(field(), item);
                }
                expected.list.is_some() || node.children().next().is_none()
            }
        };
        if !fits {
            self.scan.suspect_values.push(field());
        }
    }

    fn list(&mut self, field: Field<'a>, item: Slot<'a>) {
        let shape = self.catalogue.shape_of(item.value);
        if shape.is_some_and(|shape| &*shape.name == "trigger/trigger_event_data") {
            self.scan.filters.push(field.node);
        }
        let role = shape.map_or(Role::Other, |shape| shape.role);
        if role != Role::Other {
            self.scan.lists.push((role, field));
        }
        for node in field.node.items() {
            self.value(&field.owner, field.key, node, item);
        }
    }

    fn mapping(&mut self, mapping: &Mapping<'a>, outer: &Mapping<'a>) {
        let (form, shape) = (mapping.form, mapping.form.shape);
        if shape.keys.is_empty() {
            return;
        }
        let (mut required, mut unknown) = (0, 0);
        let incomplete_before = self.scan.incomplete.len();
        each_entry(mapping.node, &mut |name, value| {
            if let Some(key) = name.text().and_then(|name| form.key(name)) {
                required += usize::from(key.required && !value.is_null());
                self.value(mapping, key, value, mapping.slot(key));
            } else if shape.free_form.is_none() && unknown < MAX_UNKNOWN_KEYS {
                unknown += 1;
                if let Some(unknown_key) =
                    unknown_keys::explain(self.catalogue, name, *mapping, *outer)
                {
                    self.scan.add_unknown_key(unknown_key);
                }
            }
        });
        if mapping.completeness != Completeness::Sparse
            && (required != form.required_count() || mapping.open_choices().next().is_some())
        {
            self.scan.incomplete.push(*mapping);
        }
        if &*shape.name == "Strategy" {
            self.scan.loops.push(*mapping);
        }
        if shape.is_v1() {
            self.v1_command(mapping);
        }
        match (shape.role, form.variant, mapping.stage_type) {
            (Role::Stage, ..) => self.scan.stages.push(*mapping),
            (Role::Step, Some(step), Some(stage)) if !step.admitted_in(stage) => {
                // Its type may be the mistake, and then it lacks nothing.
                self.scan.incomplete.truncate(incomplete_before);
            }
            _ => {}
        }
    }

    /// v1 gives an IaCM command in the free-form `with`.
    fn v1_command(&mut self, call: &Mapping<'a>) -> Option<()> {
        call.node.text_of("uses").and_then(model::v1_step_type)?;
        let shape = self.catalogue.named("IACMTerraformPluginInfo")?;
        let key = Form { shape, variant: None }.key("command")?;
        self.value(call, key, call.node.at("with.command")?, call.slot(key));
        Some(())
    }
}

fn scalar_fits(owner: &Mapping<'_>, node: Node<'_>, expected: &Value) -> bool {
    let text = || node.text().unwrap_or_default();
    match &expected.scalar {
        Some(Scalar::Text) => true,
        Some(Scalar::Variant) if owner.form.variant.is_some() => true,
        Some(kind) => scalars::is_plainly_good(kind, text()) || node.is_null(),
        None => text().is_empty() || is_unknown(text()) || node.is_null(),
    }
}

/// Whether a runtime input admits only text, under a key that takes only settings.
pub fn lists_choices(key: &Key, text: &str) -> bool {
    let is_plain = |call: &Call<'_>| !call.argument.contains(['{', ':']);
    matches!(&*key.name, "failureStrategies" | "when" | "strategy" | "variables")
        && key.value.scalar.is_none()
        && runtime_input::parse(text)
            .is_some_and(|it| it.choices().or(it.call("regex")).is_some_and(is_plain))
}

/// Visits a mapping's own entries, and those that `<<` brings in and nothing overrides.
pub fn each_entry<'a>(mapping: Node<'a>, visit: &mut impl FnMut(Node<'a>, Node<'a>)) {
    fn from<'a>(source: Node<'a>, mapping: Node<'a>, visit: &mut impl FnMut(Node<'a>, Node<'a>)) {
        for (key, value) in source.entries() {
            let winner = || Some(mapping.entry(key.text()?)?.0);
            if source.tree().has_aliases() && key.text() == Some("<<") {
                value.items().chain([value]).for_each(|merged| from(merged, mapping, visit));
            } else if source == mapping || winner() == Some(key) {
                visit(key, value);
            }
        }
    }
    from(mapping, mapping, visit);
}
