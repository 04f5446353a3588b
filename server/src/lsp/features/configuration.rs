//! Quick fixes in `.harnesslint.yaml`.

use tower_lsp::lsp_types::{CodeAction, CodeActionKind, Diagnostic, NumberOrString, Range};

use super::edits::workspace_edit;
use crate::lsp::analysis::{OpenConfig, Session};
use crate::rules::UNUSED_IGNORE;
use crate::workspace::ConfigFix;

/// For the diagnostics on the range's lines.
pub(super) fn quick_fixes(
    session: &Session,
    config: &OpenConfig,
    range: Range,
    limit: usize,
) -> Vec<CodeAction> {
    let OpenConfig { file, error, diagnostics } = config;
    let text = file.text.contents();
    let action = |diagnostic: &Diagnostic| {
        let is_unused = diagnostic.code == Some(NumberOrString::String(UNUSED_IGNORE.name.into()));
        let ConfigFix { title, edits } = match is_unused {
            true => ConfigFix::of_unused_ignore(&text, file.text.offset(diagnostic.range.start)),
            false => ConfigFix::of_error(&text, error.as_ref()?),
        }?;
        Some(CodeAction {
            title,
            kind: Some(CodeActionKind::QUICKFIX),
            diagnostics: Some(vec![diagnostic.clone()]),
            edit: Some(workspace_edit(session.client, [(file.clone(), edits)])),
            ..CodeAction::default()
        })
    };
    let is_asked =
        |it: &&Diagnostic| (range.start.line..=range.end.line).contains(&it.range.start.line);
    diagnostics.iter().filter(is_asked).filter_map(action).take(limit).collect()
}
