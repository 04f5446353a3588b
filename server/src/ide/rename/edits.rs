//! Turns replacements in values into verified edits of files.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::analysis::Project;
use crate::edit::{self, Op};
use crate::ide::locate::{file_name, locate};
use crate::ide::navigation::Spot;
use crate::project::FileId;
use crate::syntax::{NodeId, Style, TextEdit, Tree, apply};

/// For each scalar of one tree, edits of its value.
type Patches = BTreeMap<NodeId, Vec<TextEdit>>;

/// Each replacement is of a part of the value that its spot lies in.
pub fn text_edits<'s>(
    project: &Project,
    replacements: impl Iterator<Item = (&'s Spot, TextEdit)>,
) -> Result<Vec<(FileId, Vec<TextEdit>)>, String> {
    let mut files: BTreeMap<_, BTreeMap<Option<NodeId>, Patches>> = BTreeMap::new();
    for (spot, patch) in replacements {
        if !project.document(spot.file).tree().is_yaml_at(spot.range.start + 1) {
            let place = locate(project, &spot.location());
            return Err(format!("Nothing was renamed: Terraform fills in the name at {place}."));
        }
        let trees = files.entry((project.name(spot.file), spot.file)).or_default();
        trees.entry(spot.host).or_default().entry(spot.scalar).or_default().push(patch);
    }
    let literal = files.into_iter().map(|((_, file), trees)| {
        let tree = project.document(file).tree();
        in_file(tree, trees).map(|edits| (file, edits)).ok_or_else(|| {
            let cause = match tree.has_aliases() {
                true => "would also change text that a YAML alias repeats",
                false => "would change how its YAML is read",
            };
            format!("Nothing was renamed: the edit to {} {cause}.", file_name(project, file))
        })
    });
    literal.collect()
}

fn in_file(tree: &Tree, mut trees: BTreeMap<Option<NodeId>, Patches>) -> Option<Vec<TextEdit>> {
    let mut own = trees.remove(&None).unwrap_or_default();
    for (host, patches) in trees {
        // Embedded YAML is edited as a file of its own, so that it gets its own quotes.
        let embedded = Tree::parse(tree.node(host?).text()?.to_owned());
        own.insert(host?, in_tree(&embedded, patches)?);
    }
    in_tree(tree, own)
}

fn in_tree(tree: &Tree, patches: Patches) -> Option<Vec<TextEdit>> {
    let mut ops = Vec::new();
    for (scalar, mut patches) in patches {
        patches.sort_by_key(|patch| patch.range.start);
        patches.dedup();
        if patches.windows(2).any(|pair| pair[0].range.end > pair[1].range.start) {
            return None;
        }
        let node = tree.node(scalar);
        let old = node.text()?;
        let whole = Op::Set { scalar, value: apply(old, &patches) };
        let is_word = |text: &str| text.chars().all(|c| c.is_alphanumeric() || c == '_');
        let is_harmless = patches.iter().all(|patch| is_word(&patch.text));
        let is_whole = patches[0].range.len() == old.len();
        let parts = patches.into_iter().map(|it| Op::patch(node, it.range, it.text)).collect_vec();
        let needs_quotes = match node.style() {
            Style::Alias => true,
            Style::Plain => is_whole || !is_harmless && edit::text_edits(tree, &parts).is_none(),
            _ => false,
        };
        ops.extend(if needs_quotes { vec![whole] } else { parts });
    }
    let mut edits = edit::text_edits(tree, &ops)?;
    for op in &ops {
        if let Op::Set { scalar, value } = op
            && may_not_be_text(value)
        {
            let range = tree.node(*scalar).range();
            edits.iter_mut().find(|it| it.range == range)?.text = format!("\"{value}\"");
        }
    }
    Some(edits)
}

/// Whether YAML 1.1 may take a plain value for a boolean, a null, a number or a date.
fn may_not_be_text(value: &str) -> bool {
    let is_numeric = value.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c))
        && value.chars().all(|c| c.is_ascii_hexdigit() || "xo_:.+-".contains(c));
    is_numeric || !edit::reads_as_string(value)
}
