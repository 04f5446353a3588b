//! Turns operations into text edits.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::collection::CollectionEditor;
use super::layout::{Ending, Layout};
use super::render::edits_inside;
use super::{Op, scalar};
use crate::syntax::{Node, TextEdit, Tree};

/// Sorted edits that have not passed the text check.
pub(super) fn unverified_edits(tree: &Tree, ops: &[Op]) -> Option<Vec<TextEdit>> {
    let scalar_edits = joined(scalar_edits(tree, ops))?;
    let structural = ops.iter().filter(|op| matches!(op, Op::Insert { .. } | Op::Remove { .. }));
    let collections: Vec<_> = structural.map(|op| op.subject(tree)).collect();
    if collections.is_empty() {
        return Some(scalar_edits);
    }
    let layout = Layout::around(tree, &collections);
    let removals = ops.iter().filter(|op| matches!(op, Op::Remove { .. }));
    let removed: Vec<_> = removals.map(|op| tree.node(op.node())).collect();
    let removed_ids: FxHashSet<_> = removed.iter().map(|node| node.id()).collect();
    let goes = |node: Node<'_>| node.ancestors().any(|it| removed_ids.contains(&it.id()));
    let (inner, outer): (Vec<_>, Vec<_>) = ops.iter().partition(|op| goes(op.subject(tree)));
    let inner = CollectionEditor::new(&layout, &[], &FxHashSet::default()).insert_all(&inner)?;
    let inner = joined(inner)?.into_iter().map(|edit| tied_to_previous_line(&layout, edit));
    let inner_edits = joined(inner.chain(scalar_edits).collect())?;
    let mut editor = CollectionEditor::new(&layout, &inner_edits, &removed_ids);
    // Insertions come first, because a removal leaves behind the comments that they did not take.
    let mut edits = editor.insert_all(&outer)?;
    for &node in removed.iter().filter(|node| !node.parent().is_some_and(goes)) {
        edits.push(editor.remove(node)?);
    }
    let gone = edits.iter().flat_map(|edit| edits_inside(&inner_edits, &edit.range));
    let gone: FxHashSet<_> = gone.map(|edit| edit.range.start).collect();
    edits.extend(inner_edits.iter().filter(|edit| !gone.contains(&edit.range.start)).cloned());
    let mut edits = joined(edits)?;
    keep_blank_lines_out_of_values(&layout, &editor, &mut edits);
    let mut edits = joined(edits)?;
    keep_missing_final_break(&layout, &editor, &mut edits);
    Some(edits)
}

fn scalar_edits(tree: &Tree, ops: &[Op]) -> Vec<TextEdit> {
    let (mut edits, mut patches) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for op in ops {
        match op {
            Op::Set { scalar, value } => edits.push(scalar::set(tree.node(*scalar), value)),
            Op::Patch { scalar, part, text } => {
                patches.entry(*scalar).or_default().push((part.clone(), text.as_str()))
            }
            Op::Comment { range, text, .. } => {
                edits.push(TextEdit { range: range.clone(), text: text.clone() })
            }
            _ => {}
        }
    }
    edits.extend(patches.into_iter().flat_map(|(id, all)| scalar::patch(tree.node(id), all)));
    edits
}

/// Lines added at the very end of a moved item have to count as inside it.
fn tied_to_previous_line(layout: &Layout<'_>, mut edit: TextEdit) -> TextEdit {
    if let Some(line_break @ ('\n' | '\r')) = layout.text[..edit.range.start].chars().next_back() {
        edit.range.start -= 1;
        edit.text.insert(0, line_break);
    }
    edit
}

/// Sorts edits and joins those that touch, so that no client has to order them.
fn joined(mut edits: Vec<TextEdit>) -> Option<Vec<TextEdit>> {
    edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
    let mut result: Vec<TextEdit> = Vec::new();
    for edit in edits {
        match result.last_mut() {
            // Two removals may both claim the blank lines between them.
            Some(last) if edit.range.start < last.range.end && !edit.text.is_empty() => {
                return None;
            }
            Some(last) if edit.range.start <= last.range.end => {
                last.range.end = last.range.end.max(edit.range.end);
                last.text += &edit.text;
            }
            _ => result.push(edit),
        }
    }
    Some(result)
}

/// A blank line that comes to stand after a `|+` scalar would join its value.
fn keep_blank_lines_out_of_values(
    layout: &Layout<'_>,
    editor: &CollectionEditor<'_>,
    edits: &mut [TextEdit],
) {
    let mut limit = layout.text.len();
    for edit in edits.iter_mut().rev() {
        if layout.ending_before(edit.range.start) == Ending::KeepsBlankLines {
            edit.text.drain(..blank_lines_end(&edit.text, 0));
        }
        if editor.ending_after(edit) == Ending::KeepsBlankLines {
            edit.range.end = blank_lines_end(&layout.text, edit.range.end).min(limit);
        }
        limit = edit.range.start;
    }
}

fn blank_lines_end(text: &str, start: usize) -> usize {
    let blanks = &text[start..text.len() - text[start..].trim_ascii_start().len()];
    start + blanks.rfind(['\n', '\r']).map_or(0, |last_break| last_break + 1)
}

/// The edits were made for a text with a final line break; this takes it out again.
fn keep_missing_final_break(
    layout: &Layout<'_>,
    editor: &CollectionEditor<'_>,
    edits: &mut [TextEdit],
) {
    let text = layout.tree.text();
    let Some(last) = edits.last_mut().filter(|last| last.range.end > text.len()) else { return };
    let is_part_of_value = editor.ending_after(last) != Ending::Closed;
    if last.range.start > text.len() {
        last.text.insert_str(0, layout.line_break);
    }
    last.range = last.range.start.min(text.len())..text.len();
    let without_break = |text: &str| {
        text.strip_suffix("\r\n").or(text.strip_suffix(['\n', '\r'])).unwrap_or(text).len()
    };
    match (is_part_of_value, last.text.is_empty()) {
        (true, _) => {}
        (false, true) => last.range.start = without_break(&text[..last.range.start]),
        (false, false) => last.text.truncate(without_break(&last.text)),
    }
}
