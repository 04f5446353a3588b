//! Follows a Terraform resource to the entity that its YAML defines.

use std::path::Path;

use super::{EntityId, FileId, Index, Value};
use crate::model::terraform::{Resource, YamlSource, path_from};
use crate::model::{Entity, EntityKind};
use crate::syntax::Knowledge;

impl Index {
    /// `None` unless the resource, which stands in `file`, has one source of YAML, and that is here.
    pub fn entity_of_resource(
        &self,
        file: FileId,
        resource: &Resource,
    ) -> Option<(FileId, Entity<'_>)> {
        let (file, range) = match &resource.sources[..] {
            [YamlSource::Heredoc(range)] => (file, range.clone()?),
            [YamlSource::File { path, .. }] => (self.file_read_by(file, path)?, 0..usize::MAX),
            _ => return None,
        };
        let entity =
            self.document(file).entities().find(|it| range.contains(&it.root.range().start))?;
        (entity.kind != EntityKind::Fragment).then_some((file, entity))
    }

    /// The first source of a resource's YAML that gives no text to check.
    pub fn unread_source<'r>(
        &self,
        file: FileId,
        resource: &'r Resource,
    ) -> Option<&'r YamlSource> {
        resource.sources.iter().find(|source| match source {
            YamlSource::Heredoc(_) => false,
            YamlSource::File { path, .. } => self.file_read_by(file, path).is_none(),
            YamlSource::Encoded | YamlSource::Computed => true,
        })
    }

    /// Whether each unknown of a value has a name, and one that means the same in an entity, because
    /// one Terraform module holds both.
    pub fn is_named_in(&self, value: Value<'_>, entity: EntityId) -> bool {
        let module = || self.document(value.file).entity_at(value.node.range().start)?.module();
        value.node.filling().is_some_and(|it| it.knowledge == Knowledge::Named)
            && module().is_some_and(|own| Some(own) == self.entity(entity).module())
    }

    /// The file that a Terraform file names in `file()` or `templatefile()`.
    pub fn file_read_by(&self, reader: FileId, path: &str) -> Option<FileId> {
        let found = self.file_named(path_from(Path::new(self.name(reader)), path).to_str()?);
        found.filter(|&file| self.document(file).is_harness())
    }
}
