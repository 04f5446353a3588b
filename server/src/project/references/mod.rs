//! What expressions refer to. The rules and the editor share this one reading.
//!
//! [`Resolver::sites`] finds the values that hold expressions, and [`Resolver::follow`] says what
//! each segment of a path in one of them names.

mod advice;
mod sites;
mod tables;
mod timing;
mod walk;

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

pub use advice::{Advice, is_plain};
pub use sites::{Owners, Site};
pub use tables::{Listing, Member, Noun};
pub use walk::{Link, Missing, Position, Trail};

use super::{Binding, EntityId, FileId, Project, Run, Value};
use crate::model::Entity;
use crate::model::lexicon::Effort;

pub struct Resolver<'a> {
    pub run: &'a Run<'a>,
    tables: RefCell<FxHashMap<Listing, Rc<tables::Table<'a>>>>,
    /// The units of each identifier, anywhere in the run.
    namesakes: OnceCell<FxHashMap<&'a str, Vec<usize>>>,
    /// Spent in search of near matches.
    effort: Effort,
}

impl<'a> Resolver<'a> {
    pub fn new(run: &'a Run<'a>) -> Self {
        let (tables, namesakes, effort) = Default::default();
        Self { run, tables, namesakes, effort }
    }
}

impl Project {
    /// The run in which an input set's or a trigger's own values are read: its pipeline's.
    pub fn run_reading(&self, feeder: EntityId) -> Option<Run<'_>> {
        self.run_fed_with(feeder, self.entity(feeder))
    }

    /// The run in which any entity's values are read. It may be of another text than the file's.
    pub fn run_around<'a>(&'a self, file: FileId, entity: Entity<'a>) -> Run<'a> {
        let id = EntityId { file, index: entity.index };
        self.run_fed_with(id, entity).unwrap_or_else(|| Run::of(self, id, entity, None))
    }

    fn run_fed_with<'a>(&'a self, feeder: EntityId, entity: Entity<'a>) -> Option<Run<'a>> {
        let layers = entity.inputs().map(|it| Value::new(feeder.file, it)).into_iter().collect();
        let binding =
            Binding { source: feeder, layers, stages: Vec::new(), parent_keys: Vec::new() };
        Some(Run::new(self, self.target_of(entity)?, Some(binding)))
    }
}

impl<'a> Run<'a> {
    /// The run in which a chaining stage's `inputs` are read, whichever files give them.
    pub fn chained_reading(&self, stage: &super::Unit<'a>) -> Option<Run<'a>> {
        let child = self.chained_pipeline(stage)?;
        let layers = stage.body.at("spec.inputs").map(|it| it.layers()).unwrap_or_default();
        let binding =
            Binding { source: self.id, layers, stages: Vec::new(), parent_keys: Vec::new() };
        Some(Run::new(self.project, child, Some(binding)))
    }
}

impl<'a> super::View<'a> {
    /// This node and the same place in each caller's inputs.
    pub fn layers(&self) -> Vec<Value<'a>> {
        self.clone().into_layers()
    }
}
