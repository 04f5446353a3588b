//! The limits past which a text is refused. `docs/limits.md` lists them for users.

use super::lines;

const MAX_LINES: usize = 2_000_000;
pub(super) const MAX_DEPTH: usize = 128;
pub(super) const MAX_NODES: usize = 1_000_000;
pub(super) const MAX_SCALAR_BYTES: usize = 4 << 20;
/// Of one list or mapping. Looking up a key, and some rules on a list of steps, are linear in this.
pub(super) const MAX_MEMBERS: usize = 20_000;
pub(super) const MAX_ALIAS_NODES: u64 = 500_000;
/// Through an alias, a long scalar counts as a node for each so many bytes.
pub(super) const BYTES_PER_ALIAS_NODE: usize = 32;

pub(super) fn too_deep() -> String {
    format!("it nests deeper than the limit of {MAX_DEPTH} levels")
}

pub(super) fn too_many_nodes() -> String {
    format!("it has more than the limit of {MAX_NODES} keys and values")
}

pub(super) fn scalar_too_long() -> String {
    format!("one of its values is longer than the limit of {} MiB", MAX_SCALAR_BYTES >> 20)
}

pub(super) fn too_many_members() -> String {
    format!("one of its lists or mappings is longer than the limit of {MAX_MEMBERS} members")
}

pub(super) fn aliases_too_large() -> String {
    format!("its aliases expand past the limit of {MAX_ALIAS_NODES} nodes")
}

/// yaml-rust2 holds every token of a flow collection before it gives the first, at 80 bytes each,
/// so counting nodes would come too late.
pub(super) fn check_before_parsing(text: &str) -> Result<(), String> {
    if u32::try_from(text.len()).is_err() {
        return Err("it is larger than the limit of 4 GiB".into());
    }
    if text.len() > MAX_LINES && lines(text, 0).nth(MAX_LINES).is_some() {
        return Err(format!("it has more than the limit of {MAX_LINES} lines"));
    }
    let marks = || text.bytes().filter(|byte| matches!(byte, b',' | b':' | b'{' | b'[')).count();
    match text.len() > MAX_NODES && marks() > MAX_NODES {
        true => {
            Err(format!("it has more than the limit of {MAX_NODES} commas, colons and brackets"))
        }
        false => Ok(()),
    }
}
