//! Follows a Terraform resource to the entity that its YAML defines.

use std::path::Path;

use super::{FileId, Index};
use crate::model::terraform::{Resource, YamlSource, path_from};
use crate::model::{Entity, EntityKind};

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

    /// The file that a Terraform file names in `file()` or `templatefile()`.
    pub fn file_read_by(&self, reader: FileId, path: &str) -> Option<FileId> {
        let found = self.file_named(path_from(Path::new(self.name(reader)), path).to_str()?);
        found.filter(|&file| self.document(file).is_harness())
    }
}
