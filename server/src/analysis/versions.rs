//! The runs that a run may be, where only the server knows which version of a template it takes.

use super::Run;
use crate::project::{Expansion, OpenVersion};

/// With more combinations of versions than this, the later templates stay unknown.
const MAX_COMBINATIONS: usize = 32;

impl<'a> Run<'a> {
    /// The first template whose version is open, and the same run with each version of it.
    pub fn by_version(&self) -> Option<(OpenVersion<'a>, impl Iterator<Item = Run<'a>>)> {
        let project = self.project;
        let versions =
            move |open: OpenVersion<'a>| project.template_versions(open.template, self.scope);
        let so_far: usize = self.assumed.iter().map(|(open, _)| versions(*open).count()).product();
        let fits = |open: &OpenVersion<'a>| {
            so_far * versions(*open).take(MAX_COMBINATIONS + 1).count() <= MAX_COMBINATIONS
        };
        let open =
            self.units.iter().filter_map(|it| it.template.as_ref()?.open_version).find(fits)?;
        let runs = versions(open).map(move |(version, _)| {
            let assumed = self.assumed.iter().copied().chain([(open, version)]).collect();
            let expansion =
                Expansion::assuming(project, (self.id, self.entity), self.binding.clone(), assumed);
            Run::of(project, expansion, self.parent.clone())
        });
        Some((open, runs))
    }
}
