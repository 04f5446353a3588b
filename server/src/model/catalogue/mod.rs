//! What may be written where: Harness's types, keys and values.
//!
//! The facts are in `schemas/catalogue.txt`, corrected by `schemas/overlay.txt`. A shape is
//! read on first use, so a run pays only for the shapes that its files contain.

mod derive;
mod resolve;
mod shape;
mod source;
mod table;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::format::Use;
use derive::Part;
pub use resolve::{Mapping, Slot};
pub use shape::{Completeness, Form, Key, Role, Scalar, Shape, Value, Variant};

const TABLE: &str = include_str!("../../../../schemas/catalogue.txt");
const OVERLAY: &str = include_str!("../../../../schemas/overlay.txt");
const HEADER: &str = "# Written by `harnesslint catalogue`. Corrections go in overlay.txt.\n";

pub struct Catalogue {
    table: Cow<'static, str>,
    /// Sorted by name.
    entries: Vec<Entry>,
    key_names: OnceLock<FxHashSet<Box<str>>>,
}

/// Where a shape's lines are in the table and in the overlay. One of the two may be empty.
#[derive(Default)]
struct Entry {
    name: Box<str>,
    derived: Range<usize>,
    corrections: Range<usize>,
    shape: OnceLock<Box<Shape>>,
}

impl Catalogue {
    pub fn builtin() -> &'static Self {
        static BUILTIN: LazyLock<Catalogue> = LazyLock::new(|| Catalogue::new(TABLE.into()));
        &BUILTIN
    }

    /// Parses the large shapes that nearly every file needs.
    pub fn prepare(&self) {
        for name in ["Step", "Stage", "Pipeline"] {
            self.named(name);
        }
    }

    /// The derived table, without the overlay.
    pub fn table(&self) -> &str {
        &self.table
    }

    /// The shape of that name, such as `Step` or `v1/Pipeline`.
    pub fn named(&self, name: &str) -> Option<&Shape> {
        self.find(name).ok().map(|index| self.read(index))
    }

    /// The shape that a value has when it is a mapping.
    pub fn shape_of(&self, value: &Value) -> Option<&Shape> {
        let shape = value.map.as_ref()?;
        shape.index.get_or_init(|| self.find(&shape.name).ok()).map(|index| self.read(index))
    }

    /// The step types that a stage type admits: all of them, if the stage type is not known.
    pub fn step_types(&self, stage_type: Option<&str>) -> impl Iterator<Item = &Variant> {
        let known = stage_type
            .filter(|name| self.named("Stage").is_some_and(|s| s.variant(name).is_some()));
        let steps = self.named("Step").into_iter().flat_map(|step| &step.variants);
        steps.filter(move |step| known.is_none_or(|stage| step.admitted_in(stage)))
    }

    /// Whether any shape has a key of this name.
    pub fn has_key(&self, name: &str) -> bool {
        let names = self.key_names.get_or_init(|| {
            let lines = self.table.lines().chain(OVERLAY.lines());
            lines.filter_map(table::key_name).map(Box::from).collect()
        });
        names.contains(name)
    }

    /// `table` must be sorted by name, as `derive` writes it.
    fn new(table: Cow<'static, str>) -> Self {
        let entry = |name: &str, derived| Entry { name: name.into(), derived, ..Entry::default() };
        let entries = table::blocks(&table).into_iter().map(|it| entry(&table[it.name], it.body));
        let mut catalogue = Self { entries: entries.collect(), table, key_names: OnceLock::new() };
        for block in table::blocks(OVERLAY) {
            let name = &OVERLAY[block.name];
            let index = catalogue.find(name).unwrap_or_else(|index| {
                catalogue.entries.insert(index, entry(name, 0..0));
                index
            });
            catalogue.entries[index].corrections = block.body;
        }
        catalogue
    }

    fn derive(schemas: Vec<(Part, serde_json::Value)>) -> Result<Self, String> {
        let mut blocks = BTreeMap::new();
        let given = schemas.into_iter().into_group_map();
        for part in Part::ALL {
            if let Some(documents) = given.get(&part) {
                let shapes = derive::shapes(part, documents)?;
                blocks.extend(shapes.iter().map(|shape| (shape.name.clone(), shape.to_string())));
            } else {
                let built_in = table::blocks(TABLE).into_iter().map(|block| {
                    let text = TABLE[block.name.start..block.body.end].trim_end();
                    (Box::from(&TABLE[block.name]), format!("{text}\n"))
                });
                blocks.extend(built_in.filter(|(name, _)| Part::of_shape(name) == part));
            }
        }
        Ok(Self::new(format!("{HEADER}\n{}", blocks.values().format("\n")).into()))
    }

    fn find(&self, name: &str) -> Result<usize, usize> {
        self.entries.binary_search_by(|entry| entry.name.bytes().cmp(name.bytes()))
    }

    fn read(&self, index: usize) -> &Shape {
        let entry = &self.entries[index];
        // A correction that a newer schema has overtaken is passed over.
        entry.shape.get_or_init(|| Box::new(self.parse(entry).0))
    }

    /// The shape, and the lines that did not apply to it.
    fn parse(&self, entry: &Entry) -> (Shape, Vec<&str>) {
        let name = &*entry.name;
        let mut shape = Shape { name: name.into(), role: Role::of(name), ..Shape::default() };
        let mut rejected = Vec::new();
        for body in [&self.table[entry.derived.clone()], &OVERLAY[entry.corrections.clone()]] {
            rejected.extend(table::apply(&mut shape, body, |other| self.named(other).cloned()));
        }
        let of_variants = shape.variants.iter_mut().flat_map(|variant| &mut variant.keys);
        for key in shape.keys.iter_mut().chain(of_variants).filter(|it| it.value.admits_text()) {
            key.format = Use::of(name, &key.name);
        }
        (shape, rejected)
    }
}

impl fmt::Debug for Catalogue {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Catalogue({} shapes)", self.entries.len())
    }
}

impl PartialEq for Catalogue {
    fn eq(&self, other: &Self) -> bool {
        self.table == other.table
    }
}

#[cfg(test)]
mod tests;
