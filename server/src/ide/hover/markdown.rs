//! Markdown that reads as plain text too. Users' text only ever goes into code spans.

use itertools::Itertools;

use crate::analysis::Project;
use crate::ide::graph::label;
use crate::ide::locate::locate;
use crate::project::Location;

/// A longer list ends in a count of the rest.
const MAX_ITEMS: usize = 12;

#[derive(Default)]
pub struct Page {
    blocks: Vec<String>,
}

impl Page {
    pub fn add(&mut self, paragraph: impl Into<String>) {
        self.blocks.push(paragraph.into());
    }

    /// Adds a list under its lead-in, unless it is empty. Only the items shown are written out.
    pub fn list<T>(&mut self, lead: &str, items: &[T], write: impl Fn(&T) -> String) {
        if !items.is_empty() {
            self.add(format!("{lead}\n- {}", capped(items, write).join("\n- ")));
        }
    }

    pub fn finish(self) -> Option<String> {
        (!self.blocks.is_empty()).then(|| self.blocks.join("\n\n"))
    }
}

fn capped<T>(items: &[T], write: impl Fn(&T) -> String) -> impl Iterator<Item = String> {
    // "and 1 more" would take the room of the item itself.
    let shown = if items.len() > MAX_ITEMS + 1 { MAX_ITEMS } else { items.len() };
    let rest = (shown < items.len()).then(|| format!("and {} more", items.len() - shown));
    items[..shown].iter().map(write).chain(rest)
}

pub fn code(text: &str) -> String {
    let text = if text.is_empty() { "\"\"".to_owned() } else { label(text) };
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, pad) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{fence}{pad}{text}{pad}{fence}")
}

pub fn codes<'t>(texts: impl IntoIterator<Item = &'t str>) -> String {
    let texts: Vec<_> = texts.into_iter().collect();
    capped(&texts, |text| code(text)).join(", ")
}

/// The file's own name and the line.
pub fn place(project: &Project, place: &Location) -> String {
    code(&locate(project, place))
}
