//! A copy of the file with a probe in place of the word being typed, and that line made whole.

use std::ops::Range;

use super::Stub;
use crate::edit::Layout;
use crate::model::{Document, Entity};
use crate::syntax::{Node, Style, content_end, line_start};

pub const PROBE: &str = "harnesslint_probe";

pub struct ProbedText {
    pub document: Document,
    /// What a completion replaces, in the real file.
    pub word: Range<usize>,
    /// The blank that is still missing after a `:` or a `-`.
    pub lead: &'static str,
    /// Where the word starts, from the line's indentation.
    pub column: usize,
    /// Whether the line was read as a list item although it has no dash yet.
    pub adds_dash: bool,
    pub has_colon: bool,
    probe_start: usize,
    /// The word that the probe stands for.
    pub typed: String,
}

impl ProbedText {
    /// Reads the word as a segment of a path.
    pub fn of_expression(document: &Document, offset: usize) -> Option<Self> {
        let text = document.text();
        let before = text.get(..offset).map(|it| &it[line_start(text, offset)..])?;
        let (angle, braces) = (before.rfind("<+"), before.rfind("${{"));
        if angle.or(braces).is_none() && !before.contains("condition") {
            return None;
        }
        let is_v1 = braces > angle;
        let is_name = |c: char| c.is_alphanumeric() || c == '_' || (is_v1 && c == '-');
        let word = word_around(text, offset, is_name);
        // A surplus closer is plain text.
        Self::new(document, word, "", false, if is_v1 { "}}" } else { ">" })
    }

    /// Reads the word as a key or a value, and on a line of its own as a list item too.
    pub fn of_structure(document: &Document, offset: usize) -> Vec<Self> {
        let text = document.text();
        if !text.is_char_boundary(offset) {
            return Vec::new();
        }
        let mut word = word_around(text, offset, |c| c.is_alphanumeric() || "_-./@".contains(c));
        word.start = offset - text[word.start..offset].trim_start_matches('-').len();
        if text[word.clone()].starts_with('-') {
            return Vec::new();
        }
        let before = &text[line_start(text, offset)..word.start];
        let after = text[word.end..content_end(text, offset)].trim_start();
        let is_alone = before.chars().all(|c| matches!(c, ' ' | '\t' | '-'))
            && (after.is_empty() || after.starts_with('#'));
        let lacks_blank = before.ends_with('-') || (before.ends_with(':') && word.is_empty());
        let (lead, tail) = (if lacks_blank { " " } else { "" }, if is_alone { ": " } else { "" });
        let dashes: &[bool] =
            if is_alone && !before.contains('-') { &[true, false] } else { &[false] };
        let read = |&adds_dash| Self::new(document, word.clone(), lead, adds_dash, tail);
        dashes.iter().filter_map(read).collect()
    }

    fn new(
        original: &Document,
        word: Range<usize>,
        lead: &'static str,
        adds_dash: bool,
        tail: &str,
    ) -> Option<Self> {
        let text = original.text();
        let line = line_start(text, word.start)..content_end(text, word.end);
        let dash = if adds_dash { "- " } else { "" };
        let (head, rest) = (&text[..word.start], &text[word.end..line.end]);
        let is_elsewhere = |gap: &Range<usize>| gap.end < line.start || line.end < gap.start;
        let allowed = damage(original).filter(is_elsewhere).count();
        let closers = closers(&text[line.clone()]);
        let endings = [""].into_iter().chain(Some(&*closers).filter(|it| !it.is_empty()));
        let completed = endings.map(|ending| {
            original
                .edited([head, lead, dash, PROBE, tail, rest, ending, &text[line.end..]].concat())
        });
        let candidates =
            completed.filter(|it| damage(it).count() <= allowed).map(|document| Self {
                document,
                column: text[line.start..word.start].trim_start_matches([' ', '\t']).len(),
                probe_start: word.start + lead.len() + dash.len(),
                has_colon: rest.trim_start_matches(['"', '\'', ' ']).starts_with(':'),
                word: word.clone(),
                typed: text[word.clone()].to_owned(),
                lead,
                adds_dash,
            });
        // An open quote may parse, by running on to the next quote below.
        candidates.filter(|it| it.node().is_some()).min_by_key(|it| {
            (damage(&it.document).count(), it.node().map(|probe| probe.range().len()))
        })
    }

    /// The scalar that holds the probe.
    pub fn node(&self) -> Option<Node<'_>> {
        let node = match self.entity() {
            Some(entity) => entity.scalar_at(self.probe_start + 1),
            None => self.document.tree().node_at(self.probe_start + 1),
        };
        node.filter(|node| node.text().is_some_and(|text| text.contains(PROBE)))
    }

    pub fn entity(&self) -> Option<Entity<'_>> {
        self.document.entity_at(self.probe_start)
    }

    /// Whether the dash that was added starts a list, right below that list's key.
    pub fn starts_flush_list(&self, list: Node<'_>) -> bool {
        let column = |node: Node<'_>| Layout::new(node.tree(), 0).column(node.range().start);
        self.adds_dash && list.items().count() == 1 && list.key().map(column) == Some(column(list))
    }

    /// Whether the probe is a key with nothing after or below it, so that lines may follow.
    pub fn starts_block(&self, probe: Node<'_>) -> bool {
        !self.has_colon
            && !probe.parent().is_some_and(Node::is_flow)
            && probe.value().is_some_and(|value| value.range().is_empty())
    }

    /// A key for the probe's place, with as much after it as the line has room for.
    pub fn entry(&self, probe: Node<'_>, key: &str, value: impl FnOnce() -> Stub) -> Stub {
        if self.has_colon || probe.style() != Style::Plain {
            return Stub::fixed(key);
        }
        let value = self.starts_block(probe).then(value);
        let value = value.filter(|it| !matches!(it, Stub::Stop(default) if default.is_empty()));
        Stub::map([(key, value.unwrap_or(Stub::fixed("")))])
    }
}

fn damage(document: &Document) -> impl Iterator<Item = Range<usize>> {
    document.tree().gaps().iter().filter(|gap| !gap.is_placeholder).map(|gap| gap.range.clone())
}

fn word_around(text: &str, offset: usize, is_inside: impl Fn(char) -> bool + Copy) -> Range<usize> {
    let after = text[offset..].trim_start_matches(is_inside);
    text[..offset].trim_end_matches(is_inside).len()..text.len() - after.len()
}

/// What would close the quote and the brackets that a line leaves open.
fn closers(line: &str) -> String {
    let (mut open, mut previous) = (Vec::new(), ' ');
    for c in line.chars() {
        let starts_value = matches!(previous, ' ' | '[' | '{' | ',');
        match (open.last(), c) {
            (Some('"'), '"') if previous == '\\' => {}
            (Some(&closer), _) if closer == c => drop(open.pop()),
            (Some('"' | '\''), _) => {}
            (_, '"' | '\'') if starts_value => open.push(c),
            (_, '[') if starts_value => open.push(']'),
            (_, '{') if starts_value => open.push('}'),
            _ => {}
        }
        previous = c;
    }
    open.into_iter().rev().collect()
}
