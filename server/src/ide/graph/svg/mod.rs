//! The picture as one narrow column of SVG: locks on the left, `dependsOn` arrows on the right.

mod caption;
mod measure;

use std::collections::BTreeMap;
use std::ops::Range;

use quick_xml::escape::escape;

use super::picture::{Band, Lanes, Picture, Row, Shape, Start};
use caption::{MIDDLE, SPINE, hue};
use measure::Font;

const WIDTH: usize = 380;
/// The picture grows wider rather than give its deepest row less than this.
const MIN_ROW_WIDTH: usize = 230;
const MARGIN: usize = 8;
const INSET: usize = 6;
const BRANCH: usize = 22;
const BAR: usize = 14;
const BAR_LANE: usize = BAR + 3;
const ARROW_LANE: usize = 8;
/// A stage whose arrows would need a further lane is only named by those that wait for it.
const MAX_ARROW_LANES: usize = 8;
/// How far wires keep from the middle of a sign.
const CLEARANCE: usize = 8;

const STYLE: &str = include_str!("style.css");
/// Takes the place of the word `DARK` in the style sheet, which needs it three times.
const DARK: &str = "--paper: #1b1d21; --card: #23262b; --line: #4a515b; --wire: #6b7480; --ink: #e6edf3; \
--faint: #9ea7b3; --error: #ff8077; --warning: #e3b341; --info: #6cb6ff; --gate: #c297ff; \
--work: #6cb6ff; --hue0: #4cc9b0; --hue1: #f5a162; --hue2: #a3adff; --hue3: #f291cd;";

impl Picture {
    pub fn svg(&self) -> String {
        let arrows = self.arrows();
        let arrow_room = arrows.iter().map(|it| (it.lane + 1) * ARROW_LANE + 6).max().unwrap_or(0);
        let left = MARGIN + self.lanes() * BAR_LANE;
        let indent = self.titles().map(|title| self.indent(title)).max().unwrap_or(0);
        let width = WIDTH.max(left + indent + MIN_ROW_WIDTH + arrow_room + MARGIN);
        let right = width - MARGIN - arrow_room;

        let (frames, wires, captions) = Default::default();
        let extents = vec![Bounds::default(); self.rows.len()];
        let mut canvas = Canvas { picture: self, extents, frames, wires, captions, y: MARGIN };
        for title in self.titles() {
            canvas.add_row(title, left, right);
            canvas.y += MARGIN;
        }
        arrows.iter().for_each(|arrow| canvas.add_arrow(arrow, right));
        let bands: String = (0..self.bands.len()).map(|band| canvas.band(band, right)).collect();

        let Canvas { frames, wires, captions, y: height, .. } = canvas;
        let frames: String = frames.into_values().collect();
        let (style, name) = (STYLE.replace("DARK", DARK), escape(&self.rows[0].name));
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" class="harnesslint" width="{width}" height="{height}" viewBox="0 0 {width} {height}" role="group" aria-label="The run of {name}">
<style>
{style}</style>
<rect class="paper" width="{width}" height="{height}" rx="6"/>
{frames}{bands}{wires}{captions}</svg>
"#
        )
    }

    /// How much narrower than a row its narrowest descendant is.
    fn indent(&self, row: usize) -> usize {
        let (left, right) = insets(self.rows[row].shape);
        self.children(row).map(|child| left + right + self.indent(child)).max().unwrap_or(0)
    }

    fn arrows(&self) -> Vec<Arrow> {
        let mut dependants: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (at, row) in self.rows.iter().enumerate() {
            if let Start::After(earlier) = &row.start {
                earlier.iter().for_each(|&from| dependants.entry(from).or_default().push(at));
            }
        }
        let mut lanes = Lanes::up_to(MAX_ARROW_LANES);
        let place = |(from, to): (usize, Vec<usize>)| {
            // An arrow leaves from below the stage's name, where arrows arrive.
            let lane = lanes.free_at(from + 1)?;
            lanes.occupy(lane, *to.last()?);
            Some(Arrow { from, to, lane })
        };
        dependants.into_iter().filter_map(place).collect()
    }
}

/// From a stage to all that wait for it.
struct Arrow {
    from: usize,
    to: Vec<usize>,
    lane: usize,
}

fn rectangle(class: &str, across: Range<usize>, down: Range<usize>, radius: usize) -> String {
    let (x, y, width, height) = (across.start, down.start, across.len(), down.len());
    format!(
        r#"<rect class="{class}" x="{x}" y="{y}" width="{width}" height="{height}" rx="{radius}"/>"#
    )
}

fn frame_class(shape: Shape) -> Option<&'static str> {
    match shape {
        Shape::Stage => Some("frame card"),
        Shape::Group => Some("frame"),
        Shape::ContainerGroup => Some("frame pod"),
        Shape::Rollback => Some("frame dashed"),
        _ => None,
    }
}

/// How far a row's children stand in from its left and its right edge.
fn insets(shape: Shape) -> (usize, usize) {
    match shape {
        Shape::Parallel => (BRANCH, 0),
        _ if frame_class(shape).is_some() => (INSET, INSET),
        _ => (0, 0),
    }
}

/// Where a row was drawn.
#[derive(Clone, Copy, Default)]
struct Bounds {
    top: usize,
    /// The bottom of its own text.
    caption: usize,
    /// The bottom of all that is in it.
    bottom: usize,
    right: usize,
    /// Where the wire to the next row starts.
    exit: usize,
}

struct Canvas<'p> {
    picture: &'p Picture,
    extents: Vec<Bounds>,
    /// By row, so that an outer frame is painted before those in it.
    frames: BTreeMap<usize, String>,
    wires: String,
    captions: String,
    y: usize,
}

impl Canvas<'_> {
    fn wire(&mut self, path: String) {
        self.wires += &format!("<path class=\"wire\" d=\"{path}\"/>\n");
    }

    fn add_row(&mut self, at: usize, left: usize, right: usize) {
        let (row, top) = (&self.picture.rows[at], self.y);
        let caption = caption::write(&mut self.captions, row, left, right, top);
        self.y = caption;
        let mut exit = top + MIDDLE + CLEARANCE;
        if row.shape == Shape::Parallel {
            exit = self.add_branches(at, left, right, exit);
        } else {
            let (left_inset, right_inset) = insets(row.shape);
            self.add_sequence(at, left + left_inset, right - right_inset);
        }
        if let Some(class) = frame_class(row.shape) {
            self.y += if row.end > at + 1 { INSET - 1 } else { 0 };
            exit = self.y;
            self.frames.insert(at, rectangle(class, left..right, top..self.y, 6) + "\n");
        }
        self.extents[at] = Bounds { top, caption, bottom: self.y, right, exit };
    }

    fn is_framed(&self, row: usize) -> bool {
        frame_class(self.picture.rows[row].shape).is_some()
    }

    fn add_sequence(&mut self, parent: usize, left: usize, right: usize) {
        let picture = self.picture;
        let mut previous: Option<usize> = None;
        for child in picture.children(parent) {
            let is_framed = self.is_framed(child);
            self.y += match previous {
                Some(_) if picture.rows[child].shape == Shape::Stage => 12,
                Some(row) if is_framed || self.ends_in_frame(row) => 6,
                None if is_framed => 2,
                _ => 0,
            };
            let in_turn = |row: &usize| picture.rows[*row].start == Start::InTurn;
            if let Some(previous) = previous.filter(|row| in_turn(row) && in_turn(&child)) {
                let entry = if is_framed { self.y } else { self.y + MIDDLE - CLEARANCE };
                self.wire(format!("M{} {}V{entry}", left + SPINE, self.extents[previous].exit));
            }
            self.add_row(child, left, right);
            previous = Some(child);
        }
    }

    fn ends_in_frame(&self, row: usize) -> bool {
        self.is_framed(row)
            || self.picture.children(row).last().is_some_and(|it| self.is_framed(it))
    }

    /// A double rail with a twig to each branch. Returns where the rail ends.
    fn add_branches(&mut self, parent: usize, left: usize, right: usize, from: usize) -> usize {
        let (x, mut end, mut gap) = (left + SPINE, from, 0);
        for child in self.picture.children(parent) {
            let is_framed = self.is_framed(child);
            self.y += gap.max(if is_framed { 4 } else { 0 });
            gap = if is_framed { 4 } else { 0 };
            end = self.y + MIDDLE;
            let reach = left + BRANCH + if is_framed { 0 } else { SPINE - CLEARANCE };
            self.wire(format!("M{} {end}H{reach}", x + 2));
            self.add_row(child, left + BRANCH, right);
        }
        self.wire(format!("M{} {from}V{end}h4V{from}", x - 2));
        end
    }

    fn add_arrow(&mut self, arrow: &Arrow, right: usize) {
        let x = right + (arrow.lane + 1) * ARROW_LANE + 4;
        let from = self.extents[arrow.from];
        let mut y = from.bottom - 6;
        let mut path = format!("M{} {y}H{}q4 0 4 4", from.right, x - 4);
        y += 4;
        for to in arrow.to.iter().map(|&to| self.extents[to]) {
            let (turn, tip) = (to.top + MIDDLE - 6, to.right + 1);
            path += &format!("M{x} {y}V{turn}q0 4-4 4H{tip}m4-3l-4 3 4 3");
            y = turn;
        }
        self.wires += &format!("<path class=\"needs\" d=\"{path}\"/>\n");
    }

    /// The extent of each unbroken stretch of a band's rows that `counts` accepts.
    fn stretches(&self, band: &Band, counts: impl Fn(&Row) -> bool) -> Vec<Range<usize>> {
        let all = &self.picture.rows;
        let rows: Vec<_> = (band.first..=band.last).filter(|&row| counts(&all[row])).collect();
        let stretch = |rows: &[usize]| {
            let (top, last) = (self.extents[rows[0]].top, rows[rows.len() - 1]);
            let closed = rows.iter().filter(|&&row| all[row].end <= last + 1);
            let bottom = closed.map(|&row| self.extents[row].bottom).max().unwrap_or(0);
            top..bottom.max(self.extents[last].caption)
        };
        rows.chunk_by(|a, b| a + 1 == *b).map(stretch).collect()
    }

    /// A bar in the margin, and a tint over the rows that no earlier band tints.
    fn band(&self, index: usize, right: usize) -> String {
        const FONT: Font = Font { size: 9.5, is_bold: true };
        let band = &self.picture.bands[index];
        let x = MARGIN + band.lane * BAR_LANE;
        let mut out = format!("<title>lock {}</title>", escape(&band.key));
        for stretch in self.stretches(band, |row| row.held.first() == Some(&index)) {
            out += &rectangle("tint", x..right, stretch, 4);
        }
        for stretch in self.stretches(band, |row| row.held.contains(&index)) {
            let (top, height) = (stretch.start, stretch.len());
            out += &rectangle("solid", x..x + BAR, stretch, 4);
            let fits = |text: &&str| FONT.width(text) + 8.0 <= height as f32;
            if let Some(text) = [band.key.as_str(), "lock"].into_iter().find(fits) {
                let turned = format!("translate({} {}) rotate(-90)", x + BAR - 4, top + 6);
                let font = format!(r#"font-size="{}" font-weight="600""#, FONT.size);
                out += &format!(
                    r#"<text class="reversed" transform="{turned}" text-anchor="end" {font}>{}</text>"#,
                    escape(text)
                );
            }
        }
        format!("<g class=\"band {}\">{out}</g>\n", hue(band.hue))
    }
}
