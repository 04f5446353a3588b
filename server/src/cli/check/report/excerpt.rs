//! The few source lines that are shown around a finding, cut to a readable width.

use std::ops::Range;

use super::{FileSpan, Text};
use crate::cli::output::printable_lines;

/// Around the finding itself. A related place gets its own line only.
const LINES_BEFORE: usize = 2;
const LINES_AFTER: usize = 1;
/// In bytes: the longest line shown whole, and what is kept on each side of a mark in a longer one.
const WIDTH: usize = 200;
const MARGIN: usize = 60;
const CUT: &str = "...";

/// Consecutive lines of one file, safe to print.
pub struct Excerpt {
    pub first_line: usize,
    pub text: String,
    /// For each place shown, its index among those given and its bytes in `text`.
    pub marks: Vec<(usize, Range<usize>)>,
    /// Text before a mark was cut or spelt out, so `text` does not give its column.
    pub shifted: bool,
}

/// Places that lie close together share an excerpt. The first place leads the first excerpt.
pub fn excerpts(places: &[&FileSpan]) -> Vec<Excerpt> {
    let mut clusters: Vec<Vec<usize>> = Vec::new();
    for (index, place) in places.iter().enumerate() {
        let is_near = |cluster: &&mut Vec<usize>| cluster.iter().any(|&i| near(places[i], place));
        match clusters.iter_mut().find(is_near) {
            Some(cluster) => cluster.push(index),
            None => clusters.push(vec![index]),
        }
    }
    clusters.iter().map(|cluster| excerpt(places, cluster)).collect()
}

fn near(a: &FileSpan, b: &FileSpan) -> bool {
    let (line_a, line_b) = (a.start().line, b.start().line);
    // A line that is cut shows one mark only.
    let cut_apart = line_a == line_b && a.file.line_range(line_a).len() > WIDTH;
    std::ptr::eq(a.file, b.file) && line_a.abs_diff(line_b) <= 2 * LINES_BEFORE + 2 && !cut_apart
}

fn excerpt(places: &[&FileSpan], cluster: &[usize]) -> Excerpt {
    let file = places[cluster[0]].file;
    let lines: Vec<_> = cluster.iter().map(|&index| places[index].start().line).collect();
    let (top, bottom) = lines.iter().fold((usize::MAX, 0), |(a, b), &n| (a.min(n), b.max(n)));
    let (before, after) = if cluster[0] == 0 { (LINES_BEFORE, LINES_AFTER) } else { (0, 0) };
    let first_line = top.saturating_sub(before).max(1);
    let last_line = (bottom + after).min(last_line(file)).max(bottom);

    let mut excerpt =
        Excerpt { first_line, text: String::new(), marks: Vec::new(), shifted: false };
    for line in first_line..=last_line {
        let here = || cluster.iter().zip(&lines).filter(|(_, n)| **n == line).map(|(&i, _)| i);
        let whole = file.line_range(line);
        let kept = crop(file.content(), &whole, here().next().map(|index| &places[index].range));
        if kept.start > whole.start {
            excerpt.text.push_str(CUT);
        }
        let base = excerpt.text.len();
        let shown =
            |end| printable_lines(&file.content()[kept.start..clamp(file.content(), end, &kept)]);
        for index in here() {
            let Range { start, end } = places[index].range;
            excerpt.shifted |= shown(start).len() != start - whole.start;
            excerpt.marks.push((index, base + shown(start).len()..base + shown(end).len()));
        }
        excerpt.text.push_str(&shown(kept.end));
        excerpt.text.push_str(if kept.end < whole.end { CUT } else { "" });
        excerpt.text.push('\n');
    }
    excerpt.marks.sort_by_key(|(index, _)| *index);
    excerpt
}

/// Not the empty line that follows a final line end.
fn last_line(file: &Text) -> usize {
    let end = file.position(file.content().len());
    end.line - usize::from(end.column == 1)
}

fn crop(content: &str, line: &Range<usize>, mark: Option<&Range<usize>>) -> Range<usize> {
    let (start, end) = match mark {
        _ if line.len() <= WIDTH => return line.clone(),
        Some(mark) => {
            (mark.start.saturating_sub(MARGIN), mark.end.min(mark.start + WIDTH) + MARGIN)
        }
        None => (line.start, line.start + 2 * MARGIN),
    };
    clamp(content, start, line)..clamp(content, end, line)
}

/// The closest offset in `bounds` that does not split a character.
fn clamp(content: &str, offset: usize, bounds: &Range<usize>) -> usize {
    let offset = offset.clamp(bounds.start, bounds.end);
    (bounds.start..=offset).rfind(|&at| content.is_char_boundary(at)).unwrap_or(bounds.start)
}
