//! Takes the secrets out of a result before any format sees it.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::{CheckResult, Diagnostic};
use crate::model::secrets::Mask;

impl CheckResult<'_> {
    /// Snippets need nothing here: [`Text::content`](super::Text::content) is masked.
    pub fn masked(mut self) -> Self {
        let places = self.diagnostics.iter().flat_map(|diagnostic| {
            diagnostic.related.iter().map(|(_, place)| place).chain([&diagnostic.place])
        });
        let files: FxHashMap<_, _> = places.map(|it| (&it.file.path, it.file.unmasked)).collect();
        let mask = Mask::of(files.into_values());
        for Diagnostic { message, help, related, fixes, .. } in &mut self.diagnostics {
            // An edit that was masked would destroy the secret in the file of whoever applies it.
            fixes.retain(|fix| fix.edits.iter().all(|edit| mask.apply(&edit.text) == edit.text));
            let labels = related.iter_mut().map(|(label, _)| label);
            let titles = fixes.iter_mut().map(|fix| &mut fix.title);
            for text in [message, help].into_iter().chain(labels).chain(titles) {
                if let Cow::Owned(masked) = mask.apply(text) {
                    *text = masked;
                }
            }
        }
        self
    }
}
