//! One row of the SVG: its sign and its lines of text.

use quick_xml::escape::escape;

use super::measure::Font;
use super::rectangle;
use crate::ide::graph::picture::{Row, Shape, UNLOCKED};

const HUES: usize = 4;
const SMALL: Font = Font { size: 10.5, is_bold: false };
const SMALL_BOLD: Font = Font { size: 10.5, is_bold: true };
const GAP: f32 = 8.0;
const PADDING: usize = 4;
/// From a row's top to the middle of its first line.
pub const MIDDLE: usize = 12;
/// From a row's left edge to the middle of its sign, and to its text.
pub const SPINE: usize = 12;
const TEXT: usize = 26;

pub fn hue(number: usize) -> String {
    format!("hue{}", number % HUES)
}

/// Writes the row between `left` and `right`, from `top` down, and returns its bottom.
pub fn write(out: &mut String, row: &Row, left: usize, right: usize, top: usize) -> usize {
    let sign = sign(row, left + SPINE, top + MIDDLE);
    let x = left + if sign.is_some() { TEXT } else { 8 };
    let mut lines =
        Lines { markup: String::new(), x, room: (right - x - 8) as f32, y: top + PADDING };
    if let Some(timeout) = &row.timeout {
        lines.markup += &format!(
            r#"<text class="faint" x="{}" y="{}" font-size="{}" text-anchor="end">{}</text>"#,
            right - 8,
            top + MIDDLE + 4,
            SMALL.size,
            escape(timeout)
        );
    }
    lines.heading(row);
    if let Some(lock) = &row.lock {
        lines.add(&hue(lock.hue), SMALL_BOLD, &format!("lock {}", lock.key));
        lines.add(&hue(lock.hue), SMALL, lock.until);
    }
    if row.is_unlocked {
        lines.add("error", SMALL_BOLD, UNLOCKED);
    }
    for (severity, text) in row.mark_summary() {
        lines.add(severity.name(), SMALL_BOLD, &text);
    }

    let bottom = lines.y + PADDING;
    let (line, column) = row.position;
    let area = |class| rectangle(class, left..right, top..bottom, 4);
    *out += &format!(r#"<g class="unit" data-line="{line}" data-column="{column}">"#);
    *out += &format!("<title>{}</title>", escape(tooltip(row)));
    if row.is_unlocked {
        *out += &area("tint error");
    }
    *out += &area("target");
    let content = sign.unwrap_or_default() + &lines.markup;
    *out += &if row.is_off { format!(r#"<g class="off">{content}</g>"#) } else { content };
    *out += "</g>\n";
    bottom
}

fn tooltip(row: &Row) -> String {
    let mut text = format!("{}, line {}", row.name, row.position.0);
    text.extend(row.timeout.iter().map(|timeout| format!(", timeout {timeout}")));
    text.extend(row.marks.iter().map(|it| format!("\n{}: {}", it.severity.name(), it.message)));
    text
}

struct Lines {
    markup: String,
    x: usize,
    room: f32,
    /// The top of the next line.
    y: usize,
}

impl Lines {
    /// The name, clear of the timeout, with the details behind it if they fit and else below.
    fn heading(&mut self, row: &Row) {
        let (class, font) = match row.shape {
            Shape::Title => ("name", Font { size: 14.0, is_bold: true }),
            Shape::Stage => ("name", Font { size: 12.5, is_bold: true }),
            Shape::Group | Shape::ContainerGroup | Shape::Rollback => ("name", SMALL_BOLD),
            Shape::Parallel => ("faint", SMALL),
            _ => ("name", Font { size: 12.0, is_bold: false }),
        };
        let room = self.room - row.timeout.as_ref().map_or(0.0, |it| SMALL.width(it) + GAP);
        let detail = row.detail();
        if !detail.is_empty() && font.width(&row.name) + GAP + SMALL.width(&detail) <= room {
            let detail = format!(
                r#"<tspan class="faint" dx="{GAP}" font-size="{}" font-weight="400">{}</tspan>"#,
                SMALL.size,
                escape(&detail)
            );
            return self.line(class, font, 16, &format!("{}{detail}", escape(&row.name)));
        }
        let lines = font.wrap(&row.name, room);
        lines.iter().for_each(|line| self.line(class, font, 16, &escape(*line)));
        self.y += if lines.is_empty() { 16 } else { 0 };
        self.details(&row.details);
    }

    /// Breaks between details before it breaks inside one.
    fn details(&mut self, details: &[String]) {
        let mut line = String::new();
        for detail in details {
            let longer =
                if line.is_empty() { detail.clone() } else { format!("{line} · {detail}") };
            if SMALL.width(&longer) <= self.room {
                line = longer;
            } else {
                self.add("faint", SMALL, &line);
                line.clone_from(detail);
            }
        }
        self.add("faint", SMALL, &line);
    }

    fn add(&mut self, class: &str, font: Font, text: &str) {
        for line in font.wrap(text, self.room) {
            self.line(class, font, 14, &escape(line));
        }
    }

    fn line(&mut self, class: &str, font: Font, height: usize, markup: &str) {
        self.y += height;
        let weight = if font.is_bold { r#" font-weight="600""# } else { "" };
        let (x, y, size) = (self.x, self.y - 4 + usize::from(height < 16), font.size);
        self.markup += &format!(
            r#"<text class="{class}" x="{x}" y="{y}" font-size="{size}"{weight}>{markup}</text>"#
        );
    }
}

/// Drawn rather than typed, so that it needs no font.
fn sign(row: &Row, x: usize, y: usize) -> Option<String> {
    let circle = |class, r| format!(r#"<circle class="{class}" cx="{x}" cy="{y}" r="{r}"/>"#);
    let path = |class: &str, d| format!(r#"<path class="{class}" d="M{x} {y}{d}"/>"#);
    let work = if row.is_unlocked { "error" } else { "work" };
    Some(match row.shape {
        Shape::Step => circle("solid faint".into(), 3),
        Shape::Plan => circle(format!("hollow {work}"), 4),
        Shape::Change => circle(format!("solid {work}"), 5),
        Shape::Unknown => circle("hollow faint dashed".into(), 4),
        Shape::Gate => path("solid gate", "m0-6l6 6-6 6-6-6z"),
        Shape::Barrier => path("hollow gate", "m-6-2h12m-12 4h12"),
        Shape::Parallel => path("hollow faint", "m-2-5v10m4-10v10"),
        Shape::Queue => {
            let colour = row.lock.as_ref().map_or("faint".into(), |lock| hue(lock.hue));
            path(&format!("solid {colour}"), "m-5-1h10v7h-10z")
                + &path(&format!("hollow {colour}"), "m-3-1v-2a3 3 0 0 1 6 0v2")
        }
        _ => return None,
    })
}
