//! Indexes of the keys of mappings, so that a look-up seldom compares text or passes all entries.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::{Node, NodeId, Tree};

/// A mapping with more entries or more merged mappings than this is wide. Few real ones are.
pub(super) const WIDE: usize = 32;

type Keys = FxHashMap<Box<str>, NodeId>;

/// Filled by the first lookup that needs it.
#[derive(Clone, Debug, Default)]
pub(super) struct KeyIndex {
    bits: OnceLock<Box<[u32]>>,
    wide: OnceLock<FxHashMap<NodeId, Keys>>,
}

/// Equal keys have the same bit, and most others another.
#[inline]
pub(super) fn key_bit(key: &str) -> u32 {
    let (first, last) = (key.bytes().next().unwrap_or(0), key.bytes().next_back().unwrap_or(0));
    1 << ((key.len() + 3 * usize::from(first) + 7 * usize::from(last)) % 32)
}

impl KeyIndex {
    /// By node: for a key its bit, and for a mapping those of its keys. All are set where an alias
    /// may lead to more.
    #[inline]
    pub fn bits(&self, tree: &Tree) -> &[u32] {
        self.bits.get_or_init(|| {
            let unknown = if tree.has_aliases() { u32::MAX } else { 0 };
            let mut bits = vec![unknown; tree.parsed.nodes.len()];
            for (id, node) in tree.parsed.nodes.iter().enumerate().filter(|(_, it)| it.is_key) {
                let bit = tree.node(id as NodeId).text().map_or(0, key_bit);
                bits[id] |= bit;
                bits[node.parent as usize] |= bit;
            }
            bits.into()
        })
    }

    /// The first key of this name, own or merged.
    #[cold]
    pub fn key(&self, mapping: Node<'_>, name: &str) -> Option<NodeId> {
        let tree = mapping.tree();
        let all = self.wide.get_or_init(|| {
            let keys_of = |mapping: Node<'_>| {
                let mut keys = Keys::default();
                add_keys(mapping, &mut keys);
                (mapping.id(), keys)
            };
            tree.nodes().filter(|&node| is_wide(node)).map(keys_of).collect()
        });
        all.get(&mapping.target().id())?.get(name).copied()
    }
}

fn is_wide(node: Node<'_>) -> bool {
    node.target() == node
        && (node.entries().nth(WIDE).is_some()
            || (node.tree().has_aliases() && node.merged().nth(WIDE).is_some()))
}

fn add_keys(mapping: Node<'_>, keys: &mut Keys) {
    for (name, key) in mapping.entries().filter_map(|(key, _)| Some((key.text()?, key))) {
        keys.entry(name.into()).or_insert(key.id());
    }
    if mapping.tree().has_aliases() {
        mapping.merged().for_each(|source| add_keys(source, keys));
    }
}

/// It only repeats what the nodes say, so it takes no part in comparing trees.
impl PartialEq for KeyIndex {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for KeyIndex {}

#[cfg(test)]
mod tests {
    use super::WIDE;
    use crate::syntax::Tree;

    #[test]
    fn a_lookup_gives_the_first_own_entry_and_then_the_first_merged_one_at_any_width() {
        for width in WIDE - 6..WIDE + 3 {
            let padding: String = (0..width).map(|n| format!("p{n}: {n}, ")).collect();
            let empties = "{}, ".repeat(width);
            for (padding, empties) in [(&*padding, ""), ("", &*empties)] {
                let tree = Tree::parse(format!(
                    "- &x {{a: x, b: x, <<: {{c: x}}}}\n\
                     - &m {{{padding}<<: [{empties}*x, {{c: y, d: y}}], \"a\": own, a: later}}\n- *m\n"
                ));
                for mapping in tree.documents().flat_map(|list| list.items()).skip(1) {
                    let found = ["a", "b", "c", "d", "e"].map(|key| mapping.text_of(key));
                    assert_eq!(found, [Some("own"), Some("x"), Some("x"), Some("y"), None]);
                }
            }
        }
    }
}
