//! Converts text edits to the protocol's.

use similar::{DiffTag, TextDiff};
use tower_lsp::lsp_types::{
    self as lsp, DocumentChanges, OneOf, OptionalVersionedTextDocumentIdentifier, TextDocumentEdit,
    WorkspaceEdit,
};

use crate::lsp::analysis::ClientFile;
use crate::lsp::client_support::ClientSupport;
use crate::syntax::TextEdit;

/// Names each open document's version where the client can check it, so a stale edit is refused.
pub(super) fn workspace_edit(
    client: ClientSupport,
    files: impl IntoIterator<Item = (ClientFile, Vec<TextEdit>)>,
) -> WorkspaceEdit {
    let files = files.into_iter().map(|(file, edits)| {
        let convert =
            move |edit: TextEdit| lsp::TextEdit::new(file.text.range(&edit.range), edit.text);
        (file.uri, file.version, edits.into_iter().map(convert))
    });
    if !client.versioned_edits {
        return WorkspaceEdit::new(files.map(|(uri, _, edits)| (uri, edits.collect())).collect());
    }
    let edits = files.map(|(uri, version, edits)| TextDocumentEdit {
        text_document: OptionalVersionedTextDocumentIdentifier { uri, version },
        edits: edits.map(OneOf::Left).collect(),
    });
    WorkspaceEdit {
        document_changes: Some(DocumentChanges::Edits(edits.collect())),
        ..Default::default()
    }
}

/// Replaces only the lines that differ, so that the editor keeps its cursor, folds and marks.
pub(super) fn difference(old: &str, new: &str) -> Vec<TextEdit> {
    let diff = TextDiff::from_lines(old, new);
    let mut edits: Vec<TextEdit> = Vec::new();
    let mut offset = 0;
    for (tag, old_lines, new_lines) in diff.ops().iter().map(|op| op.as_tag_tuple()) {
        let start = offset;
        offset += old_lines.filter_map(|line| diff.old_slice(line)).map(str::len).sum::<usize>();
        if tag != DiffTag::Equal {
            let text = new_lines.filter_map(|line| diff.new_slice(line)).collect();
            edits.push(TextEdit { range: start..offset, text });
        }
    }
    edits
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn the_difference_turns_one_text_into_the_other(old in "[aé\r\n]{0,24}", new in "[aé\r\n]{0,24}") {
            prop_assert_eq!(crate::syntax::apply(&old, &difference(&old, &new)), new);
        }
    }
}
