//! The limits past which a text is refused. `docs/limits.md` lists them for users.
//!
//! Callers refuse a file over 16 MiB, which bounds lines and values, and keeps offsets in 32 bits.

pub(super) const MAX_DEPTH: usize = 128;
/// Around and within a member that is parsed by itself, so that together they stay below the limit.
pub(super) const HALF_DEPTH: usize = MAX_DEPTH / 2 - 2;
/// An alias counts as all that it expands to.
pub(super) const MAX_NODES: usize = 1_000_000;
/// Of one list or mapping. Looking up a key, and some rules on a list of steps, are linear in this.
pub(super) const MAX_MEMBERS: usize = 20_000;
/// Through an alias, a long scalar counts as a node for each so many bytes.
pub(super) const BYTES_PER_ALIAS_NODE: usize = 32;

pub(super) fn too_deep() -> String {
    format!("it nests deeper than the limit of {MAX_DEPTH} levels")
}

pub(super) fn too_many_nodes() -> String {
    format!("it has more than the limit of {MAX_NODES} keys and values, with aliases expanded")
}

pub(super) fn too_many_members() -> String {
    format!("one of its lists or mappings is longer than the limit of {MAX_MEMBERS} members")
}

/// yaml-rust2 holds every token of a flow collection before it gives the first, at 80 bytes each,
/// so counting nodes would come too late.
pub(super) fn check_before_parsing(text: &str) -> Result<(), String> {
    let marks = || text.bytes().filter(|byte| matches!(byte, b',' | b':' | b'{' | b'[')).count();
    if text.len() > MAX_NODES && marks() > MAX_NODES {
        return Err(format!(
            "it has more than the limit of {MAX_NODES} commas, colons and brackets"
        ));
    }
    Ok(())
}
