//! How wide text is without a font to ask, and where to break it.

use unicode_width::UnicodeWidthChar;

#[derive(Clone, Copy)]
pub struct Font {
    pub size: f32,
    pub is_bold: bool,
}

impl Font {
    /// Errs on the wide side of DejaVu Sans, the widest of the usual sans-serif fonts.
    pub fn width(self, text: &str) -> f32 {
        text.chars().map(|c| self.advance(c)).sum()
    }

    fn advance(self, c: char) -> f32 {
        let ems = match c {
            'i' | 'l' | 'j' | 'I' | 'J' | ' ' | '.' | ',' | '\'' | '·' => 0.32,
            'f' | 't' | 'r' | '-' | ':' | ';' | '(' | ')' | '/' | '|' | '!' => 0.42,
            'c' | 's' | 'z' | '_' => 0.55,
            'm' | 'M' | 'W' | '@' | '%' => 1.0,
            'w' | '<' | '>' | '+' | '=' | '#' | '&' | '~' | '^' => 0.84,
            'A'..='Z' => 0.76,
            ' '..='~' => 0.64,
            _ => [0.0, 1.0, 1.3][c.width().unwrap_or(0).min(2)],
        };
        ems * self.size * if self.is_bold { 1.15 } else { 1.0 }
    }

    /// Breaks after a space, else after a mark that joins words, else anywhere but before a
    /// combining character.
    pub fn wrap(self, mut text: &str, room: f32) -> Vec<&str> {
        let mut lines = Vec::new();
        while !text.is_empty() {
            let mut used = 0.0;
            let overflow = text.char_indices().find(|&(at, c)| {
                let advance = self.advance(c);
                used += advance;
                used > room && at > 0 && advance > 0.0
            });
            let end = overflow.map_or(text.len(), |(limit, _)| {
                let after = |marks: &[char]| text[..limit].rfind(marks).map(|at| at + 1);
                let fills = |end: &usize| *end > limit / 3;
                let soft = after(&[' ']).filter(fills).or(after(&['-', '_', '.', '/', '>']));
                soft.filter(fills).unwrap_or(limit)
            });
            lines.push(text[..end].trim_end());
            text = text[end..].trim_start();
        }
        lines
    }
}

#[cfg(test)]
mod tests {
    use super::Font;

    const FONT: Font = Font { size: 10.0, is_bold: false };

    #[test]
    fn wide_characters_count_more_and_combining_ones_not_at_all() {
        assert!(FONT.width("日本") > 20.0);
        assert_eq!(FONT.width("e\u{301}"), FONT.width("e"));
    }

    #[test]
    fn lines_fit_lose_nothing_and_keep_accents_with_their_letters() {
        for text in ["W".repeat(90), "e\u{301}".repeat(90), "日本語".repeat(30), "a_b-".repeat(30)]
        {
            let lines = FONT.wrap(&text, 100.0);
            assert_eq!(lines.concat(), text);
            assert!(lines.iter().all(|it| FONT.width(it) <= 100.0 && !it.starts_with('\u{301}')));
        }
        assert_eq!(FONT.wrap("deploy the-network now", 90.0), ["deploy", "the-network now"]);
    }
}
