//! Code actions: a finding's fixes, ways to ignore it, and fixing all.

use std::path::Path;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tower_lsp::lsp_types::{
    CodeAction, CodeActionContext, CodeActionKind, CodeActionOrCommand, CodeActionParams,
    CodeActionTriggerKind, Command, ExecuteCommandParams, Range, WorkspaceEdit,
};

use super::configuration;
use super::edits::{difference, workspace_edit};
use crate::lsp::analysis::{Session, WaitFor, diagnostic};
use crate::lsp::client_support::ClientSupport;
use crate::rules;

const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.harnesslint");
pub const KINDS: [CodeActionKind; 3] =
    [CodeActionKind::QUICKFIX, CodeActionKind::SOURCE_FIX_ALL, FIX_ALL];

/// For a client that takes a code action only as a command. Its argument is the edit.
pub const APPLY_EDIT: &str = "harnesslint.applyEdit";

/// Each fix is verified by parsing, and editors ask whenever the selection changes.
const MAX_FINDINGS: usize = 50;
/// An ignore comment is verified in the whole file.
const MAX_IGNORED_LINES: usize = 8;

pub fn wait_for(context: &CodeActionContext) -> WaitFor {
    if context.only.is_some() && is_wanted(context, &FIX_ALL) {
        WaitFor::Index
    } else {
        WaitFor::Nothing
    }
}

pub fn actions(session: &mut Session, params: &CodeActionParams) -> Vec<CodeActionOrCommand> {
    let (uri, context) = (&params.text_document.uri, &params.context);
    let (path, mut actions) = (session.focus(uri), Vec::new());
    if is_wanted(context, &CodeActionKind::QUICKFIX) {
        actions = match (session.open_config(uri), &path) {
            (Some(config), _) => {
                configuration::quick_fixes(session, &config, params.range, MAX_FINDINGS)
            }
            (_, Some(path)) => quick_fixes(session, path, params.range).unwrap_or_default(),
            _ => Vec::new(),
        };
    }
    // The light bulb shows no source actions, so do not run the fixes at each move of the cursor.
    let is_light_bulb =
        context.only.is_none() && context.trigger_kind == Some(CodeActionTriggerKind::AUTOMATIC);
    if is_wanted(context, &FIX_ALL) && !is_light_bulb {
        actions.extend(path.and_then(|path| fix_all(session, &path)));
    }
    actions.into_iter().filter_map(|action| as_supported(action, session.client)).collect()
}

fn as_supported(mut action: CodeAction, client: ClientSupport) -> Option<CodeActionOrCommand> {
    if client.action_literals {
        action.is_preferred.take_if(|_| !client.preferred_actions);
        return Some(action.into());
    }
    let edit = serde_json::to_value(action.edit).ok().filter(|_| client.fixes_by_command())?;
    Some(Command::new(action.title, APPLY_EDIT.into(), Some(vec![edit])).into())
}

pub fn edit_of(mut command: ExecuteCommandParams) -> Option<WorkspaceEdit> {
    serde_json::from_value(command.arguments.pop().filter(|_| command.command == APPLY_EDIT)?).ok()
}

/// Kinds nest: asking for `source` includes `source.fixAll.harnesslint`.
fn is_wanted(context: &CodeActionContext, kind: &CodeActionKind) -> bool {
    let includes = |asked: &CodeActionKind| {
        let rest = kind.as_str().strip_prefix(asked.as_str());
        asked.as_str().is_empty()
            || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    context.only.as_ref().is_none_or(|only| only.is_empty() || only.iter().any(includes))
}

/// For the findings on the range's lines, those under the range first.
fn quick_fixes(session: &Session, path: &Path, range: Range) -> Option<Vec<CodeAction>> {
    let (view, file) = session.view(path)?;
    let client_file = view.client_file(file)?;
    let (selected, lines) = (client_file.text.offsets(range), client_file.text.lines(range));
    let touches = |one: &std::ops::Range<usize>, other: &std::ops::Range<usize>| {
        one.start <= other.end && other.start <= one.end
    };
    let all = session.findings(path);
    let near = all.iter().filter(|finding| touches(&finding.range, &lines));
    let near = near.sorted_by_key(|finding| !touches(&finding.range, &selected));
    let findings: Vec<_> = near.take(MAX_FINDINGS).cloned().collect();
    let verified = session.fixes(path, &findings);
    let document = view.project().document(file);

    let (mut fixes, mut ignores) = (Vec::new(), Vec::<CodeAction>::new());
    let (mut ruled_lines, mut ruled_files) = (FxHashSet::default(), FxHashSet::default());
    for (finding, own) in findings.iter().zip(verified) {
        let diagnostic = diagnostic(finding, &client_file.text, &view);
        let action = |title, edits, is_preferred| CodeAction {
            title,
            kind: Some(CodeActionKind::QUICKFIX),
            diagnostics: Some(vec![diagnostic.clone()]),
            edit: Some(workspace_edit(session.client, [(client_file.clone(), edits)])),
            is_preferred: Some(is_preferred),
            ..CodeAction::default()
        };
        fixes.extend(own.verified.into_iter().map(|fix| {
            let is_safe = fix.is_safe();
            action(fix.title, fix.edits, is_safe)
        }));
        if session.is_enforced(path, finding.rule) {
            continue;
        }
        let name = finding.rule.name;
        let is_new_line = ruled_lines.len() < MAX_IGNORED_LINES
            && ruled_lines.insert((name, diagnostic.range.start.line));
        let on_line = is_new_line.then(|| rules::ignore_line(document, finding));
        let in_file = ruled_files.insert(name).then(|| rules::ignore_file(document, finding));
        for (scope, edits) in [("on this line", on_line), ("in this file", in_file)] {
            let Some(edits) = edits.flatten() else { continue };
            let ignore = action(format!("Ignore {name} {scope}"), edits, false);
            if ignores.iter().all(|other| other.edit != ignore.edit) {
                ignores.push(ignore);
            }
        }
    }
    fixes.append(&mut ignores);
    Some(fixes)
}

fn fix_all(session: &Session, path: &Path) -> Option<CodeAction> {
    let fixed = session.fixed_text(path)?;
    let (view, file) = session.view(path)?;
    let edits = difference(view.project().document(file).text(), &fixed);
    Some(CodeAction {
        title: "Apply all safe harnesslint fixes".into(),
        kind: Some(FIX_ALL),
        edit: Some(workspace_edit(session.client, [(view.client_file(file)?, edits)])),
        ..CodeAction::default()
    })
}
