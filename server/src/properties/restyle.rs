//! Writes a file again, with the same data in a random form.

use fastrand::Rng;

use crate::edit::{Content, yaml_string};
use crate::syntax::{Kind, Node, Tree, has_placeholder};

pub fn restyle(text: &str, rng: &mut Rng) -> String {
    let tree = Tree::parse(text.to_owned());
    // Ignore comments, anchors, unread lines and `{blanks}` would not survive being written again.
    let is_blank =
        |node: Node<'_>| node.range().is_empty() && node.parent().is_some_and(Node::is_flow);
    let is_data = !(tree.is_masked()
        || tree.has_aliases()
        || tree.nodes().any(is_blank)
        || text.contains("harnesslint:"));
    let text = if is_data { rewrite(&tree, rng) } else { text.to_owned() };
    let text = match rng.u8(..8) {
        0 => format!("# Ours.\n\n{text}"),
        1 if !text.starts_with("---") => format!("---\n{text}...\n"),
        2 => format!("{text}---\nother: 1\n"),
        3 | 4 if !ends_in_block_scalar(&text) => text.trim_end_matches('\n').to_owned(),
        _ => text,
    };
    match rng.u8(..8) {
        0 | 1 => text.replace('\n', "\r\n"),
        2 => text.replace('\n', "\r"),
        3 => {
            let line = |it: &str| it.replace('\n', if rng.bool() { "\r\n" } else { "\n" });
            text.split_inclusive('\n').map(line).collect()
        }
        _ => text,
    }
}

fn ends_in_block_scalar(text: &str) -> bool {
    let tree = Tree::parse(text.to_owned());
    tree.nodes().last().and_then(Node::text).is_some_and(|value| value.ends_with('\n'))
}

/// A file's habits. Each chance is in percent.
struct Writer<'a> {
    rng: &'a mut Rng,
    out: String,
    comments_written: usize,
    mapping_indent: usize,
    sequence_indent: usize,
    item_indent: usize,
    is_json: bool,
    /// After a colon, and after a comma.
    gap: &'static str,
    flow: u8,
    spread: u8,
    quotes: u8,
    comments: u8,
    blank_lines: u8,
    oddities: u8,
}

fn rewrite(tree: &Tree, rng: &mut Rng) -> String {
    let mut pick = |choices: &[u8]| choices[rng.usize(..choices.len())];
    let is_json = pick(&[0, 0, 0, 1]) == 1;
    let spread = if is_json { pick(&[0, 100]) } else { pick(&[0, 30, 100]) };
    let mut unless_json = |choices| if is_json { 0 } else { pick(choices) };
    let mut writer = Writer {
        is_json,
        spread,
        quotes: unless_json(&[0, 0, 30, 100]),
        comments: unless_json(&[0, 10, 50]),
        blank_lines: unless_json(&[0, 0, 20, 100]),
        oddities: unless_json(&[0, 0, 15]),
        gap: match (is_json, pick(&[0, 0, 0, 1])) {
            (true, 1) if spread == 0 => "",
            (false, 1) => "\t",
            _ => " ",
        },
        flow: if is_json { 100 } else { pick(&[0, 0, 0, 10, 100]) },
        mapping_indent: pick(&[1, 2, 2, 3, 4]).into(),
        sequence_indent: pick(&[0, 2, 4]).into(),
        item_indent: pick(&[2, 2, 4]).into(),
        comments_written: 0,
        out: String::new(),
        rng,
    };
    for (index, root) in tree.documents().enumerate() {
        writer.out += if index > 0 { "---\n" } else { "" };
        if writer.goes_in_block(root) {
            writer.block(root, 0, false);
        } else {
            writer.flow(root, 0, true);
            writer.out.push('\n');
        }
    }
    writer.out
}

fn members(collection: Node<'_>) -> Vec<(Option<Node<'_>>, Node<'_>)> {
    let entries = collection.entries().map(|(key, value)| (Some(key), value));
    entries.chain(collection.items().map(|item| (None, item))).collect()
}

impl Writer<'_> {
    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    fn maybe(&mut self, percent: u8, text: &str) {
        if self.chance(percent) {
            self.out += text;
        }
    }

    fn goes_in_block(&mut self, node: Node<'_>) -> bool {
        node.children().next().is_some() && !self.chance(self.flow)
    }

    fn indent(&mut self, column: usize) {
        self.out += &" ".repeat(column);
    }

    fn comment(&mut self) -> String {
        self.comments_written += 1;
        format!("# note {}, café: [", self.comments_written)
    }

    fn end_line(&mut self) {
        if self.chance(self.comments / 2) {
            let comment = self.comment();
            self.out += &format!("  {comment}");
        } else {
            self.maybe(self.oddities, "  ");
        }
        self.out.push('\n');
    }

    /// A member that is a step or the like is told its own identifier, so that a test can see
    /// whether the comment stays with it.
    fn begin_line(&mut self, member: Node<'_>, column: usize) {
        if self.chance(self.comments) {
            let owner = member.children().nth(1).and_then(|body| body.text_of("identifier"));
            let owner = owner.filter(|_| member.key().is_none() && member.get("step").is_some());
            let comment =
                self.comment() + &owner.map_or(String::new(), |it| format!(" about {it}"));
            self.indent(column);
            self.out += &(comment + "\n");
        }
        self.indent(column);
    }

    fn block(&mut self, collection: Node<'_>, column: usize, follows_dash: bool) {
        let mut keeps_blanks = false;
        for (index, (key, value)) in members(collection).into_iter().enumerate() {
            if index > 0 && key.is_none() && !keeps_blanks && self.chance(self.blank_lines) {
                self.out.push('\n');
            }
            if index > 0 || !follows_dash {
                self.begin_line(value, column);
            }
            match key {
                Some(key) => {
                    self.scalar(key, false);
                    self.out.push(':');
                }
                None => self.out.push('-'),
            }
            self.block_value(value, column);
            let last = value.descendants().last().and_then(Node::text);
            keeps_blanks = last.is_some_and(|text| text.ends_with("\n\n"));
        }
    }

    fn block_value(&mut self, value: Node<'_>, column: usize) {
        let is_item = value.key().is_none();
        let gap = if is_item { " ".repeat(self.item_indent - 1) } else { self.gap.to_owned() };
        if !self.goes_in_block(value) {
            let is_empty = value.is_null() && value.range().is_empty();
            self.out += if is_empty { "" } else { &gap };
            if !is_empty && !self.block_scalar(value, column) {
                self.flow(value, column, true);
            } else if !is_empty {
                return;
            }
            return self.end_line();
        }
        let indent = match value.kind() {
            _ if is_item => self.item_indent,
            Kind::Sequence => self.sequence_indent,
            _ => self.mapping_indent,
        };
        let follows_dash = is_item && !self.chance(self.oddities);
        if follows_dash {
            self.out += &gap;
        } else {
            self.maybe(self.oddities / 2, " &unused");
            self.end_line();
        }
        self.block(value, column + indent, follows_dash);
    }

    /// Says whether the value was written.
    fn block_scalar(&mut self, value: Node<'_>, column: usize) -> bool {
        let Content::Text(text) = Content::copy(value) else { return false };
        let fits = text.starts_with(|c: char| !c.is_whitespace())
            && !text.contains(|c: char| c.is_control() && c != '\n');
        if !fits || !self.chance(if text.contains('\n') { 85 } else { self.oddities / 2 }) {
            return false;
        }
        self.out += match text.len() - text.trim_end_matches('\n').len() {
            0 if !text.contains('\n') => ">-",
            0 => "|-",
            1 => "|",
            _ => "|+",
        };
        self.end_line();
        for line in text.lines() {
            self.indent(if line.is_empty() { 0 } else { column + self.mapping_indent });
            self.out += &format!("{line}\n");
        }
        true
    }

    fn flow(&mut self, node: Node<'_>, column: usize, may_spread: bool) {
        let (open, close) = match node.kind() {
            Kind::Scalar => return self.scalar(node, true),
            Kind::Mapping => ('{', '}'),
            Kind::Sequence => ('[', ']'),
        };
        let members = members(node);
        let is_spread = may_spread && !members.is_empty() && self.chance(self.spread);
        let inner = column + self.mapping_indent;
        self.out.push(open);
        for (index, &(key, value)) in members.iter().enumerate() {
            self.out += if index > 0 { "," } else { "" };
            if is_spread {
                self.end_line();
                self.begin_line(value, inner);
            } else if index > 0 && !self.gap.is_empty() {
                self.out.push(' ');
            }
            if let Some(key) = key {
                self.scalar(key, true);
                self.out += &format!(":{}", self.gap);
            }
            self.flow(value, inner, is_spread);
        }
        if is_spread {
            self.maybe(self.oddities * 3, ",");
            self.end_line();
            self.indent(column);
        }
        self.out.push(close);
    }

    fn scalar(&mut self, node: Node<'_>, in_flow: bool) {
        let quotes = if node.is_key() { self.oddities } else { self.quotes };
        let spelling = match Content::copy(node) {
            Content::Literal(text) if text.is_empty() => "null".to_owned(),
            Content::Literal(text) if !node.is_key() => text,
            _ => {
                let text = node.text().unwrap();
                let is_quoted = self.is_json || has_placeholder(text) || self.chance(quotes);
                match (is_quoted, !self.is_json && !text.contains('\n') && self.rng.bool()) {
                    (false, _) => yaml_string(text, in_flow),
                    (true, true) => format!("'{}'", text.replace('\'', "''")),
                    (true, false) => serde_json::Value::from(text).to_string(),
                }
            }
        };
        self.out += &spelling;
    }
}
