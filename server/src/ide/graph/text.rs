//! The picture for a terminal: line numbers, a lane for each lock, and a tree.

use itertools::izip;
use unicode_width::UnicodeWidthStr;

use super::picture::{Picture, Row, Shape, Start, UNLOCKED};
use crate::rules::Severity;

/// Details line up behind the names that end within this many columns.
const MAX_NAME_COLUMN: usize = 44;

/// What a piece of text is, so that the caller can colour it.
#[derive(Clone, Copy)]
pub enum Tone {
    Plain,
    Strong,
    Faint,
    /// Equal for equal keys.
    Lock(usize),
    Finding(Severity),
}

impl Picture {
    pub fn text(&self, paint: &dyn Fn(Tone, &str) -> String) -> String {
        let mut indents = Vec::with_capacity(self.rows.len());
        self.titles()
            .for_each(|title| self.add_indents(title, String::new(), String::new(), &mut indents));
        let heads: Vec<_> = self.rows.iter().map(head).collect();
        let widths =
            indents.iter().zip(&heads).map(|(indent, head)| indent.own.width() + head.width());
        let name_column = widths.filter(|&width| width <= MAX_NAME_COLUMN).max().unwrap_or(0);
        let digits = self.rows.iter().map(|row| row.position.0).max().unwrap_or(1).ilog10();
        let digits = digits as usize + 1;

        let mut out = String::new();
        let mut open = vec![None; self.lanes()];
        for (at, row, indent, head) in izip!(0.., &self.rows, &indents, heads) {
            for &band in &row.held {
                open[self.bands[band].lane] = Some(band);
            }
            let padding = name_column.saturating_sub(indent.own.width() + head.width()) + 2;
            let tone = if row.end > at + 1 { Tone::Strong } else { Tone::Plain };
            let mut line = paint(Tone::Faint, &indent.own) + &paint(tone, &head);
            let timeout = row.timeout.iter().map(|timeout| format!("timeout {timeout}"));
            let details: Vec<_> = row.details.iter().cloned().chain(timeout).collect();
            if !details.is_empty() {
                line += &(" ".repeat(padding) + &paint(Tone::Faint, &details.join(" · ")));
            }
            let notes = notes(row).map(|(tone, note)| {
                let stem = if row.end > at + 1 { stem(row) } else { " " };
                paint(Tone::Faint, &format!("{}{stem} ", indent.below)) + &paint(tone, &note)
            });
            let lines: Vec<_> = std::iter::once(line).chain(notes).collect();
            if row.shape == Shape::Title && at > 0 {
                out.push('\n');
            }
            for (index, line) in lines.iter().enumerate() {
                let number = if index == 0 { row.position.0.to_string() } else { String::new() };
                out += &paint(Tone::Faint, &format!("{number:>digits$} "));
                for band in &open {
                    out += &band.map_or("  ".into(), |band| {
                        let edge = self.edge(band, at, index == 0, index + 1 == lines.len());
                        paint(Tone::Lock(self.bands[band].hue), edge) + " "
                    });
                }
                out += line;
                out.push('\n');
            }
            for lane in &mut open {
                lane.take_if(|band| self.bands[*band].last == at);
            }
        }
        out
    }

    fn edge(&self, band: usize, row: usize, is_top: bool, is_bottom: bool) -> &'static str {
        match &self.bands[band] {
            it if it.first == row && is_top => "┏",
            it if it.last == row && is_bottom => "┗",
            _ if self.rows[row].held.contains(&band) => "┃",
            _ => "┆",
        }
    }

    fn add_indents(&self, row: usize, own: String, below: String, indents: &mut Vec<Indent>) {
        indents.push(Indent { own, below: below.clone() });
        let parent = &self.rows[row];
        for child in self.children(row) {
            let is_last = self.rows[child].end == parent.end;
            let is_unordered = matches!(self.rows[child].start, Start::After(_));
            let fork = match (parent.shape == Shape::Parallel, is_unordered, is_last) {
                (true, _, false) => "╟─",
                (true, _, true) => "╙─",
                (_, true, false) => "├╌",
                (_, true, true) => "└╌",
                (_, _, false) => "├─",
                (_, _, true) => "└─",
            };
            let stem = if is_last { " " } else { stem(parent) };
            self.add_indents(child, format!("{below}{fork} "), format!("{below}{stem}  "), indents);
        }
    }
}

/// The tree's lines before a row, and before whatever stands under it.
struct Indent {
    own: String,
    below: String,
}

fn stem(parent: &Row) -> &'static str {
    if parent.shape == Shape::Parallel { "║" } else { "│" }
}

fn head(row: &Row) -> String {
    let sign = match row.shape {
        Shape::Step => "· ",
        Shape::Plan => "○ ",
        Shape::Change => "● ",
        Shape::Gate => "◆ ",
        Shape::Queue => "■ ",
        Shape::Barrier => "= ",
        Shape::Unknown => "? ",
        _ => "",
    };
    format!("{sign}{}", row.name)
}

fn notes(row: &Row) -> impl Iterator<Item = (Tone, String)> {
    let lock =
        row.lock.iter().map(|it| (Tone::Lock(it.hue), format!("lock {}, {}", it.key, it.until)));
    let unlocked =
        row.is_unlocked.then(|| (Tone::Finding(Severity::Error), format!("! {UNLOCKED}")));
    let marks = row.marks.iter().map(|mark| {
        let text = format!("{}[{}]: {}", mark.severity.name(), mark.rule, mark.message);
        (Tone::Finding(mark.severity), text)
    });
    lock.chain(unlocked).chain(marks)
}
