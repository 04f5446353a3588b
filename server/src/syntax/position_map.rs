//! The one map of positions between embedded text and the text that holds it: a scalar's value and
//! its source, a trigger's `inputYaml` and its file, a heredoc's YAML and its Terraform.

use std::ops::Range;

/// Built from left to right. Outer bytes that no span names, such as indentation, give nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PositionMap {
    spans: Vec<Span>,
    inner_length: u32,
    /// Where the end of the inner text stands.
    outer_end: u32,
}

/// Inner bytes from `inner` up to the next span.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Span {
    inner: u32,
    outer: Range<u32>,
    /// Whether it maps byte for byte. Otherwise, as for an escape, each part maps to the whole.
    is_copy: bool,
}

impl PositionMap {
    /// Appends outer bytes that the inner text has as they are.
    pub fn copy(&mut self, outer: Range<usize>) {
        match self.spans.last_mut() {
            Some(last) if last.is_copy && last.outer.end as usize == outer.start => {
                last.outer.end = outer.end as u32;
                self.inner_length += outer.len() as u32;
                self.outer_end = outer.end as u32;
            }
            _ => self.push(outer.len(), outer, true),
        }
    }

    /// Appends `length` inner bytes that stand for these outer ones.
    pub fn replace(&mut self, outer: Range<usize>, length: usize) {
        self.push(length, outer, false);
    }

    fn push(&mut self, length: usize, outer: Range<usize>, is_copy: bool) {
        let outer = outer.start as u32..outer.end as u32;
        self.outer_end = outer.end;
        if length > 0 {
            self.spans.push(Span { inner: self.inner_length, outer, is_copy });
            self.inner_length += length as u32;
        }
    }

    pub(super) fn inner_length(&self) -> usize {
        self.inner_length as usize
    }

    fn index_at(&self, inner: usize) -> usize {
        self.spans.partition_point(|span| span.inner as usize <= inner).saturating_sub(1)
    }

    /// The outer bytes that one inner byte comes from.
    fn origin(&self, inner: usize) -> Range<usize> {
        if inner >= self.inner_length() {
            return self.outer_end as usize..self.outer_end as usize;
        }
        let span = &self.spans[self.index_at(inner)];
        let (start, end) = (span.outer.start as usize, span.outer.end as usize);
        let copied = start + inner - span.inner as usize;
        if span.is_copy { copied..copied + 1 } else { start..end }
    }

    pub fn to_outer(&self, inner: Range<usize>) -> Range<usize> {
        let start = self.origin(inner.start).start;
        start..if inner.is_empty() { start } else { self.origin(inner.end - 1).end }
    }

    /// The first inner position that stands at or after an outer one.
    pub fn to_inner(&self, outer: usize) -> usize {
        let next = self.spans.partition_point(|span| (span.outer.start as usize) < outer);
        match next.checked_sub(1).map(|before| &self.spans[before]) {
            Some(span) if span.is_copy && outer < span.outer.end as usize => {
                span.inner as usize + outer - span.outer.start as usize
            }
            _ => self.spans.get(next).map_or(self.inner_length, |span| span.inner) as usize,
        }
    }

    /// For an outer text that is itself embedded: the map to what holds that.
    pub fn within(&self, holder: &Self) -> Self {
        let mut joined = Self::default();
        let ends = self.spans.iter().skip(1).map(|span| span.inner).chain([self.inner_length]);
        for (span, end) in self.spans.iter().zip(ends) {
            let (mut at, stop) = (span.outer.start as usize, span.outer.end as usize);
            if !span.is_copy {
                joined.replace(holder.to_outer(at..stop), (end - span.inner) as usize);
            }
            while span.is_copy && at < stop {
                let index = holder.index_at(at);
                let next = holder.spans.get(index + 1).map_or(stop, |it| it.inner as usize);
                let part = at..next.min(stop);
                match holder.spans.get(index).is_some_and(|it| it.is_copy) {
                    true => joined.copy(holder.to_outer(part.clone())),
                    false => joined.replace(holder.to_outer(part.clone()), part.len()),
                }
                at = part.end;
            }
        }
        let end = self.outer_end as usize;
        Self { outer_end: holder.to_outer(end..end).start as u32, ..joined }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `ab\"cd` as `ab"cd`, after two bytes of indentation.
    fn escaped() -> PositionMap {
        let mut map = PositionMap::default();
        map.copy(2..4);
        map.replace(4..6, 1);
        map.copy(6..8);
        map
    }

    #[test]
    fn an_escape_maps_to_all_its_bytes() {
        let map = escaped();
        assert_eq!([0..2, 2..3, 1..4, 5..5].map(|it| map.to_outer(it)), [2..4, 4..6, 3..7, 8..8]);
        assert_eq!([0, 3, 4, 5, 7, 99].map(|it| map.to_inner(it)), [0, 1, 2, 3, 4, 5]);
    }

    #[test]
    fn two_maps_join_into_one() {
        let (inner, mut holder) = (escaped(), PositionMap::default());
        holder.copy(10..13);
        holder.replace(20..30, 1);
        holder.copy(30..34);
        let joined = inner.within(&holder);
        for start in 0..=5 {
            for end in start..=5 {
                let in_turn = holder.to_outer(inner.to_outer(start..end));
                assert_eq!(joined.to_outer(start..end), in_turn, "{start}..{end}");
            }
        }
    }
}
