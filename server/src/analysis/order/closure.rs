//! What can be reached from each node of a directed graph, as sets of bits.

use std::ops::Range;

use fixedbitset::FixedBitSet;

pub(super) struct Closure {
    /// `None` where a node's edges are not known.
    edges: Vec<Option<Vec<usize>>>,
    /// `None` where such a node is on the way.
    reached: Vec<Option<FixedBitSet>>,
}

impl Closure {
    pub fn new(edges: Vec<Option<Vec<usize>>>) -> Self {
        let mut closure = Self { reached: vec![None; edges.len()], edges };
        let mut done = FixedBitSet::with_capacity(closure.edges.len());
        for node in closure.leaves_first() {
            closure.reached[node] = closure.search(node, &done);
            done.insert(node);
        }
        closure
    }

    pub fn next(&self, node: usize) -> &[usize] {
        self.edges[node].as_deref().unwrap_or_default()
    }

    pub fn from(&self, node: usize) -> Option<&FixedBitSet> {
        self.reached[node].as_ref()
    }

    /// With the edges of all known nodes turned round.
    pub fn reversed(&self) -> Self {
        let mut edges = vec![Vec::new(); self.edges.len()];
        for node in (0..edges.len()).filter(|&node| self.from(node).is_some()) {
            self.next(node).iter().for_each(|&next| edges[next].push(node));
        }
        let if_known = |(node, edges)| self.from(node).and(Some(edges));
        Self::new(edges.into_iter().enumerate().map(if_known).collect())
    }

    /// In this order each search ends after one step, unless it is in a cycle.
    fn leaves_first(&self) -> Vec<usize> {
        let (mut order, mut seen) = (Vec::new(), FixedBitSet::with_capacity(self.edges.len()));
        let mut pending: Vec<_> = (0..self.edges.len()).map(|node| (node, false)).collect();
        while let Some((node, is_leaving)) = pending.pop() {
            if is_leaving {
                order.push(node);
            } else if !seen.put(node) {
                pending.push((node, true));
                pending.extend(self.next(node).iter().map(|&next| (next, false)));
            }
        }
        order
    }

    fn search(&self, start: usize, done: &FixedBitSet) -> Option<FixedBitSet> {
        self.edges[start].as_ref()?;
        let (mut found, mut pending) = (FixedBitSet::with_capacity(self.edges.len()), vec![start]);
        while let Some(node) = pending.pop() {
            match done.contains(node) {
                true => found.union_with(self.from(node)?),
                false => {
                    pending.extend(self.edges[node].as_ref()?.iter().filter(|&&it| !found.put(it)))
                }
            }
        }
        Some(found)
    }
}

/// A few ranges below `end` that hold every set bit. They are exact unless there would be many.
pub(super) fn runs_of_ones(words: impl Iterator<Item = usize>, end: usize) -> Vec<Range<usize>> {
    const MOST: usize = 16;
    const BITS: usize = usize::BITS as usize;
    let mut runs: Vec<Range<usize>> = Vec::new();
    for (index, mut word) in words.enumerate() {
        while word != 0 {
            let (first, is_full) = (word.trailing_zeros() as usize, runs.len() == MOST);
            let after = match is_full {
                true => BITS - word.leading_zeros() as usize,
                false => first + (word >> first).trailing_ones() as usize,
            };
            word &= usize::MAX.checked_shl(after as u32).unwrap_or(0);
            let run = index * BITS + first..end.min(index * BITS + after);
            match runs.last_mut() {
                _ if run.is_empty() => {}
                Some(last) if is_full || last.end == run.start => last.end = run.end,
                _ => runs.push(run),
            }
        }
    }
    runs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_cross_words_and_are_joined_when_many() {
        let bits = usize::BITS as usize;
        let runs = runs_of_ones([0b1101 | 1 << (bits - 1), !0, 0b1001].into_iter(), 2 * bits + 3);
        assert_eq!(runs, [0..1, 2..4, bits - 1..2 * bits + 1]);
        let striped = runs_of_ones([usize::MAX / 3; 3].into_iter(), 3 * bits);
        assert_eq!((striped.len(), striped.last()), (16, Some(&(30..3 * bits - 1))));
    }
}
