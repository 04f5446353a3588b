//! Finds the words of a text that begin in given ways. A hook does this to a whole repository.

const BLOCK: usize = 64;

pub fn is_letter(byte: u8) -> bool {
    // Without branches, so that a block is tested in a few vector instructions.
    ((byte | 0x20).wrapping_sub(b'a') < 26)
        | (byte.wrapping_sub(b'0') < 10)
        | (byte == b'_')
        | (byte == b'-')
}

/// Which two bytes a word of interest can begin with.
pub struct Beginnings(Vec<[bool; 256]>);

impl Beginnings {
    pub fn of_substrings<'w>(words: impl Iterator<Item = &'w [u8]>) -> Self {
        let mut seconds = vec![[false; 256]; 128];
        let ends_word = std::array::from_fn(|byte| !is_letter(byte as u8));
        let words: Vec<_> = words.collect();
        words.iter().copied().flatten().for_each(|&first| seconds[first as usize] = ends_word);
        for pair in words.iter().flat_map(|word| word.windows(2)) {
            seconds[pair[0] as usize][pair[1] as usize] = true;
        }
        Self(seconds)
    }

    pub fn for_each_word(&self, text: &[u8], mut visit: impl FnMut(&[u8])) {
        let mut try_word = |at: usize| {
            let second = text.get(at + 1).copied().unwrap_or(0);
            if self.0[text[at] as usize][second as usize] {
                let length = text[at..].iter().take_while(|&&byte| is_letter(byte)).count();
                visit(&text[at..at + length]);
            }
        };
        let (blocks, rest) = text.as_chunks();
        let mut last = [0; BLOCK];
        last[..rest.len()].copy_from_slice(rest);
        let mut ends_in_word = 0;
        for (index, block) in blocks.iter().chain([&last]).enumerate() {
            let letters = letter_bits(block);
            let mut starts = letters & !(letters << 1 | ends_in_word);
            ends_in_word = letters >> (BLOCK - 1);
            while starts != 0 {
                try_word(index * BLOCK + starts.trailing_zeros() as usize);
                starts &= starts - 1;
            }
        }
        // After `\t` or `\n` the word may start one letter later.
        let escaped = memchr::memchr_iter(b'\\', text).map(|at| at + 2);
        escaped.filter(|&at| text.get(at).copied().is_some_and(is_letter)).for_each(try_word);
    }
}

fn letter_bits(block: &[u8; BLOCK]) -> u64 {
    /// Multiplying by this gathers the low bit of each of eight bytes in the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let mut flags = [0; BLOCK];
    flags.iter_mut().zip(block).for_each(|(flag, &byte)| *flag = u8::from(is_letter(byte)));
    let eights = flags.as_chunks().0.iter().rev();
    eights.fold(0, |bits, &eight| bits << 8 | u64::from_le_bytes(eight).wrapping_mul(GATHER) >> 56)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_found_wherever_the_blocks_end() {
        let beginnings = Beginnings::of_substrings([&b"net_Z9"[..]].into_iter());
        for margin in 0..2 * BLOCK {
            let text = " ".repeat(margin) + "net: é t other,\"a\\n_Z9\" Z9-x e";
            let mut words = Vec::new();
            beginnings.for_each_word(text.as_bytes(), |word| words.push(word.to_vec()));
            assert_eq!(words, ["net", "t", "Z9-x", "e", "_Z9"].map(str::as_bytes));
        }
    }
}
