//! The picture as a Mermaid flowchart.
//!
//! Every row is a node, stages and groups too: Mermaid leaves no room for a subgraph's title of
//! more than one line, and lays out edges between nodes better than edges between subgraphs.

use rustc_hash::FxHashMap;
use unicode_width::UnicodeWidthChar;

use super::picture::{Picture, Row, Shape, Start, UNLOCKED};
use crate::rules::Severity;

/// A longer title would wrap and run into the band's first node, which has the whole key.
const MAX_BAND_TITLE: usize = 22;

const CLASSES: &str = "  classDef frame fill:#8888880d,stroke:#88888888
  classDef dashed fill:#8888880d,stroke:#888888,stroke-dasharray:5 4
  classDef band fill:#14a38b26,stroke:#14a38b,stroke-width:2px
  classDef error stroke:#e5484d,stroke-width:3px
  classDef warning stroke:#d9920a,stroke-width:3px
  classDef info stroke:#3b8eea,stroke-width:3px
  classDef off opacity:0.5
";

impl Picture {
    pub fn mermaid(&self) -> String {
        let (nodes, links, exits) = Default::default();
        let mut chart = Chart { picture: self, nodes, links, exits, depth: 1 };
        for title in self.titles() {
            chart.add_row(title, &[]);
        }
        format!("flowchart TD\n{}{}{CLASSES}", chart.nodes, chart.links)
    }
}

struct Chart<'p> {
    picture: &'p Picture,
    nodes: String,
    /// Edges and classes, which come after every node has its place.
    links: String,
    /// The node on which each finished row ends.
    exits: FxHashMap<usize, String>,
    depth: usize,
}

impl Chart<'_> {
    fn line(&mut self, line: &str) {
        self.nodes += &format!("{}{line}\n", "  ".repeat(self.depth));
    }

    fn link(&mut self, line: String) {
        self.links += &format!("  {line}\n");
    }

    fn open(&mut self, id: &str, title: &str, class: &str) {
        self.line(&format!("subgraph {id}[\"{title}\"]"));
        self.link(format!("class {id} {class}"));
        self.depth += 1;
    }

    fn close(&mut self) {
        self.depth -= 1;
        self.line("end");
    }

    /// `drawn` are the bands that already lie around the row.
    fn add_row(&mut self, at: usize, drawn: &[usize]) {
        let row = &self.picture.rows[at];
        let frame = match row.shape {
            _ if row.end == at + 1 => None,
            Shape::Stage | Shape::Group => Some("frame"),
            Shape::ContainerGroup | Shape::Rollback => Some("dashed"),
            _ => None,
        };
        if let Some(class) = frame {
            self.open(&format!("f{at}"), " ", class);
        }
        self.line(&format!("n{at}{}", node(row)));
        if let Some(class) = class(row) {
            self.link(format!("class n{at} {class}"));
        }
        self.add_children(at, drawn);
        let exit = self.connect_children(at);
        self.exits.insert(at, exit);
        if frame.is_some() {
            self.close();
        }
    }

    /// Subgraphs cannot cross, so a band is one subgraph in each list that it reaches into.
    fn add_children(&mut self, parent: usize, drawn: &[usize]) {
        let picture = self.picture;
        let children: Vec<_> = picture.children(parent).collect();
        for span in children.chunk_by(|&a, &b| picture.rows[a].held == picture.rows[b].held) {
            let held = &picture.rows[span[0]].held;
            let new: Vec<_> = held.iter().filter(|band| !drawn.contains(band)).collect();
            for &&band in &new {
                let title = format!("lock {}", shortened(&picture.bands[band].key));
                self.open(&format!("b{band}_{}", span[0]), &escape(&title), "band");
            }
            span.iter().for_each(|&child| self.add_row(child, held));
            new.iter().for_each(|_| self.close());
        }
    }

    /// Returns the node on which the parent ends.
    fn connect_children(&mut self, parent: usize) -> String {
        let picture = self.picture;
        let is_parallel = picture.rows[parent].shape == Shape::Parallel;
        let (head, join) = (format!("n{parent}"), format!("j{parent}"));
        let mut last = head.clone();
        for child in picture.children(parent) {
            match &picture.rows[child].start {
                Start::OnFailure => self.link(format!("{last} -.-> n{child}")),
                Start::After(rows) if rows.is_empty() => self.link(format!("{head} --> n{child}")),
                Start::After(rows) => {
                    for row in rows {
                        let from = self.exits.get(row).cloned().unwrap_or(format!("n{row}"));
                        self.link(format!("{from} --> n{child}"));
                    }
                }
                Start::InTurn if is_parallel => {
                    self.link(format!("{head} --> n{child}"));
                    self.link(format!("{} --- {join}", self.exits[&child]));
                    last.clone_from(&join);
                }
                Start::InTurn => {
                    self.link(format!("{last} --> n{child}"));
                    last.clone_from(&self.exits[&child]);
                }
            }
        }
        if last == join {
            self.line(&format!("{join}((\" \"))"));
        }
        last
    }
}

fn node(row: &Row) -> String {
    let mut lines = vec![format!("<b>{}</b>", escape(&row.name))];
    let mut say = |text: &str| lines.push(escape(text));
    if !row.details.is_empty() {
        say(&row.detail());
    }
    row.timeout.iter().for_each(|timeout| say(&format!("timeout {timeout}")));
    if let Some(lock) = &row.lock {
        say(&format!("lock {}", lock.key));
        say(lock.until);
    }
    let unlocked = row.is_unlocked.then(|| UNLOCKED.to_owned());
    let alarms = unlocked.into_iter().chain(row.mark_summary().into_iter().map(|(_, text)| text));
    lines.extend(alarms.map(|text| format!("<i>{}</i>", escape(&text))));
    let (open, close) = match row.shape {
        Shape::Title | Shape::Parallel => ("([", "])"),
        Shape::Stage | Shape::Group | Shape::ContainerGroup | Shape::Rollback => ("(", ")"),
        Shape::Gate => ("{{", "}}"),
        Shape::Queue => ("[[", "]]"),
        _ => ("[", "]"),
    };
    format!("{open}\"{}\"{close}", lines.join("<br>"))
}

fn class(row: &Row) -> Option<&'static str> {
    let unlocked = row.is_unlocked.then_some(Severity::Error);
    let gravest = row.marks.iter().map(|mark| mark.severity).chain(unlocked).max();
    gravest.map(Severity::name).or(row.is_off.then_some("off"))
}

fn shortened(key: &str) -> String {
    let mut width = 0;
    let kept = key.chars().take_while(|c| {
        width += c.width().unwrap_or(0);
        width <= MAX_BAND_TITLE - "lock ".len()
    });
    let kept: String = kept.collect();
    if kept.len() < key.len() { kept + "…" } else { kept }
}

/// Writes as an entity code whatever Mermaid, Markdown or HTML could take for syntax. Even
/// inside quotes, Mermaid obeys `direction TB` and Markdown links `www.`.
fn escape(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    let mut characters = text.chars().peekable();
    while let Some(c) = characters.next() {
        let is_inside_word = out.ends_with(char::is_alphanumeric)
            && characters.peek().is_some_and(|next| next.is_alphanumeric());
        let is_plain = match c {
            ' ' => !out.ends_with("direction"),
            '.' => is_inside_word && !out.ends_with("www"),
            '-' | '_' => is_inside_word,
            ',' | '/' | '…' | '×' | '·' => true,
            _ => c.is_alphanumeric(),
        };
        if is_plain {
            out.push(c);
        } else {
            out += &format!("#{};", u32::from(c));
        }
    }
    out
}
