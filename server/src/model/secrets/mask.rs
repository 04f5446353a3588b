//! Overwrites secrets with `*`, byte for byte, so that every position in a text stays.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::find;

/// So many bytes of a secret in a row are recognised wherever they are quoted.
const PIECE: usize = 8;

/// A text with the secrets that it shows by their shape masked.
pub fn masked(text: &str) -> Cow<'_, str> {
    Mask::default().apply(text)
}

/// Also knows the secrets of some files, so it masks one that is quoted in part or out of context.
#[derive(Default)]
pub struct Mask<'a> {
    pieces: FxHashSet<&'a [u8]>,
}

impl<'a> Mask<'a> {
    pub fn of(files: impl IntoIterator<Item = &'a str>) -> Self {
        let of_file = |text: &'a str| hidden(text).map(|part| &text.as_bytes()[part]);
        let parts = files.into_iter().flat_map(of_file);
        Self { pieces: parts.flat_map(|part| part.windows(PIECE)).collect() }
    }

    pub fn apply<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let mut parts: Vec<_> = hidden(text).collect();
        if !self.pieces.is_empty() {
            let windows = text.as_bytes().windows(PIECE).enumerate();
            let known = windows.filter(|(_, window)| self.pieces.contains(window));
            parts.extend(known.map(|(start, _)| start..start + PIECE));
        }
        if parts.is_empty() {
            return text.into();
        }
        let mut is_hidden = vec![false; text.len()];
        parts.into_iter().for_each(|part| is_hidden[part].fill(true));
        let mut shown = String::with_capacity(text.len());
        for (at, character) in text.char_indices() {
            match is_hidden[at] {
                true => shown.extend(std::iter::repeat_n('*', character.len_utf8())),
                false => shown.push(character),
            }
        }
        shown.into()
    }
}

fn hidden(text: &str) -> impl Iterator<Item = Range<usize>> + use<> {
    find(text).into_iter().flat_map(|secret| secret.hidden)
}
