//! Turns operations into text edits.

use std::ops::Range;

use super::layout::{Layout, head, keeps_blank_lines, last_block_scalar, members};
use super::render::{Renderer, is_inside};
use super::{Content, Op, scalar};
use crate::syntax::{Node, NodeId, Style, TextEdit, Tree, line_start};

pub(super) fn spell(tree: &Tree, ops: &[Op]) -> Option<Vec<TextEdit>> {
    let scalar_edits = ops.iter().filter_map(|op| match op {
        Op::Set { scalar, value } => Some(scalar::set(tree.node(*scalar), value)),
        Op::Patch { scalar, part, text } => {
            Some(scalar::patch(tree.node(*scalar), part.clone(), text))
        }
        _ => None,
    });
    let scalar_edits = joined(scalar_edits.collect())?;
    let (mut removed, mut moved) = (Vec::new(), Vec::new());
    let mut first_structural = None;
    for op in ops {
        match op {
            Op::Remove { node } => removed.push(*node),
            Op::Insert { content, .. } => content.moved_nodes(&mut moved),
            _ => continue,
        }
        first_structural.get_or_insert(op.subject(tree));
    }
    let Some(near) = first_structural else { return Some(scalar_edits) };
    let layout = Layout::new(tree, near.range().start);
    let renderer = Renderer { layout: &layout, scalar_edits: &scalar_edits };
    let speller = Speller { layout: &layout, renderer, removed, moved };
    let mut edits = Vec::new();
    for op in ops {
        match op {
            Op::Remove { node } => edits.push(speller.remove(tree.node(*node))?),
            Op::Insert { collection, position, key, content } => {
                let collection = tree.node(*collection);
                edits.push(match collection.style() {
                    Style::FlowMapping | Style::FlowSequence => {
                        speller.insert_in_flow(collection, *position, key.as_deref(), content)
                    }
                    _ => speller.insert_in_block(collection, *position, key.as_deref(), content)?,
                });
            }
            _ => {}
        }
    }
    let outside = |edit: &&TextEdit| !edits.iter().any(|other| is_inside(edit, &other.range));
    let staying: Vec<_> = scalar_edits.iter().filter(outside).cloned().collect();
    edits.extend(staying);
    let mut edits = joined(edits)?;
    keep_missing_final_break(&layout, &mut edits);
    Some(edits)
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

/// The edits were made for a text with a final line break; this takes it out again.
fn keep_missing_final_break(layout: &Layout<'_>, edits: &mut [TextEdit]) {
    let text = layout.tree.text();
    let Some(last) = edits.last_mut().filter(|last| last.range.end > text.len()) else { return };
    if last.range.start > text.len() {
        last.text.insert_str(0, layout.line_break);
    }
    last.range = last.range.start.min(text.len())..text.len();
    let without_break = |text: &str| {
        text.strip_suffix("\r\n").or(text.strip_suffix(['\n', '\r'])).unwrap_or(text).len()
    };
    let before = layout.tree.node_before(last.range.start.saturating_sub(1));
    if !last.text.is_empty() {
        last.text.truncate(without_break(&last.text));
    } else if before.and_then(last_block_scalar).is_none() {
        // After a block scalar the line break is part of the value, and has to stay.
        last.range.start = without_break(&text[..last.range.start]);
    }
}

struct Speller<'a> {
    layout: &'a Layout<'a>,
    renderer: Renderer<'a>,
    removed: Vec<NodeId>,
    moved: Vec<NodeId>,
}

impl Speller<'_> {
    fn stays(&self, member: &Node<'_>) -> bool {
        !self.removed.contains(&member.id())
    }

    fn remove(&self, member: Node<'_>) -> Option<TextEdit> {
        let layout = self.layout;
        let collection = member.parent()?;
        let siblings = members(collection);
        let index = siblings.iter().position(|&sibling| sibling == member)?;
        let deletion = |range: Range<usize>| Some(TextEdit { range, text: String::new() });
        if collection.is_flow() && !siblings[index..].iter().any(|it| self.stays(it)) {
            let start = index.checked_sub(1).map_or(head(member), |it| siblings[it].range().end);
            return deletion(start..member.range().end);
        }
        if collection.is_flow() || !layout.starts_line(head(member)) {
            return deletion(head(member)..head(*siblings.get(index + 1)?));
        }
        let block = layout.block(member);
        let text = self.comments_left_by(&block, layout.column(head(member)));
        let spacing = layout.spacing(member).filter(|_| text.is_empty()).unwrap_or(block.clone());
        Some(TextEdit { range: block.start.min(spacing.start)..block.end.max(spacing.end), text })
    }

    fn comments_left_by(&self, block: &Range<usize>, column: usize) -> String {
        let layout = self.layout;
        let moved = self.moved.iter().map(|&id| layout.tree.node(id));
        let travelling: Vec<_> = moved
            .filter(|&node| layout.starts_line(head(node)))
            .map(|node| layout.block(node))
            .collect();
        let comments = layout.tree.comments_in(block.clone()).iter();
        comments
            .filter(|comment| !travelling.iter().any(|lines| lines.contains(&comment.start)))
            .map(|comment| {
                format!("{:column$}{}{}", "", &layout.text[comment.clone()], layout.line_break)
            })
            .collect()
    }

    fn insert_in_block(
        &self,
        collection: Node<'_>,
        position: usize,
        key: Option<&str>,
        content: &Content,
    ) -> Option<TextEdit> {
        let layout = self.layout;
        let siblings = members(collection);
        let first = *siblings.first()?;
        let column = layout.column(head(first));
        let mut text = self.renderer.block(key, content, column);
        let (neighbour, ends_in_blanks) = match content {
            Content::Moved(id) => (layout.tree.node(*id), keeps_blank_lines(layout.tree.node(*id))),
            _ => (first, false),
        };
        let spacing = layout.spacing(neighbour).filter(|_| key.is_none());
        let spacing = spacing.map_or("", |range| &layout.text[range]);
        let at = match position.checked_sub(1) {
            Some(index) => {
                let previous = *siblings.get(index)?;
                if !keeps_blank_lines(previous) {
                    text.insert_str(0, spacing);
                }
                layout.block(previous).end
            }
            None if layout.starts_line(head(first)) => {
                text += if ends_in_blanks { "" } else { spacing };
                layout.block(first).start
            }
            None => {
                text = format!("{}{:column$}", text.trim_start_matches(' '), "");
                head(first)
            }
        };
        Some(TextEdit { range: at..at, text })
    }

    fn insert_in_flow(
        &self,
        collection: Node<'_>,
        position: usize,
        key: Option<&str>,
        content: &Content,
    ) -> TextEdit {
        let layout = self.layout;
        let siblings = members(collection);
        let text = self.renderer.flow(key, content);
        let separator = match siblings.first().map(|&first| head(first)) {
            Some(at) if layout.text[line_start(&layout.text, at)..at].trim().is_empty() => {
                format!(",{}{}", layout.line_break, &layout.text[line_start(&layout.text, at)..at])
            }
            _ => ", ".to_owned(),
        };
        let next = siblings.iter().skip(position).find(|it| self.stays(it));
        let (at, text) = match (next, siblings.last()) {
            (Some(&next), _) => (head(next), text + &separator),
            (None, Some(last)) if siblings.iter().any(|it| self.stays(it)) => {
                (last.range().end, separator + &text)
            }
            (None, Some(last)) => (last.range().end, text),
            (None, None) => (collection.range().start + 1, text),
        };
        TextEdit { range: at..at, text }
    }
}
