//! One quick pass that pairs each compound command with its end, and each operator with its
//! operands. It names what is left open, which brush-parser does not, and bounds the nesting that
//! brush-parser is given.

use std::ops::Range;

use super::SyntaxErrorKind::{Incomplete, Unclosed, Unexpected};
use super::lexer::{Token, TokenKind, token_text};
use super::words::{assigned_name, is_redirection};
use super::{MAX_DEPTH, Rejection};
use crate::syntax::{indent_at, line_start};

/// brush-parser's time doubles with each `case` or `(` around a command.
const MAX_BACKTRACKING_DEPTH: usize = 8;
const MAX_TEST_TOKENS: usize = 200;

#[derive(Clone, Copy, PartialEq)]
enum Expected {
    /// A command, because of the token at this index.
    Command(usize),
    CommandOrEnd,
    Argument,
    /// What may follow a compound command.
    Separator,
    /// A `case`'s next pattern, or its end.
    Pattern,
}

struct Block {
    opener: usize,
    /// The word that must come next at its level.
    awaits: &'static str,
    ends_with: &'static str,
}

struct Blocks<'t> {
    text: &'t str,
    tokens: &'t [Token],
    next: usize,
    open: Vec<Block>,
    expected: Expected,
    /// The openers and closers that were paired.
    closed: Vec<(usize, usize)>,
}

type Step = Result<(), Rejection>;

pub(super) fn check(text: &str, tokens: &[Token]) -> Step {
    let (open, closed) = (Vec::new(), Vec::new());
    let mut blocks =
        Blocks { text, tokens, next: 0, open, expected: Expected::CommandOrEnd, closed };
    while let Some(token) = tokens.get(blocks.next) {
        blocks.next += 1;
        match token.kind {
            TokenKind::Operator => blocks.operator(blocks.next - 1)?,
            _ => blocks.word(blocks.next - 1)?,
        }
    }
    match (blocks.open.is_empty(), blocks.expected) {
        (false, _) => Err(blocks.unclosed()),
        (true, Expected::Command(cause)) => Err(Rejection::at(blocks.range(cause), Incomplete)),
        _ => Ok(()),
    }
}

/// A rougher bound, for tokens that `check` stopped short of because of an error before them.
pub(super) fn is_shallow(text: &str, tokens: &[Token]) -> bool {
    let (mut open, mut test_tokens) = (Vec::new(), None);
    tokens.iter().all(|Token { kind, range }| {
        let word = &text[range.clone()];
        match word {
            _ if *kind == TokenKind::Word => {}
            "if" => open.push("fi"),
            "while" | "until" | "for" => open.push("done"),
            "case" => open.push("esac"),
            "{" => open.push("}"),
            "(" => open.push(")"),
            _ => drop(open.pop_if(|closer| *closer == word)),
        }
        test_tokens = match word {
            "]]" | ";" => None,
            "[[" => test_tokens.or(Some(0)),
            _ => test_tokens.map(|count| count + 1),
        };
        let backtracking = open.iter().filter(|closer| matches!(**closer, ")" | "esac")).count();
        open.len() <= MAX_DEPTH
            && backtracking <= MAX_BACKTRACKING_DEPTH
            && test_tokens <= Some(MAX_TEST_TOKENS)
    })
}

impl<'t> Blocks<'t> {
    fn range(&self, index: usize) -> Range<usize> {
        self.tokens[index].range.clone()
    }

    fn at(&self, index: usize) -> &'t str {
        token_text(self.text, self.tokens, index)
    }

    fn is_word(&self, index: usize) -> bool {
        self.tokens.get(index).is_some_and(|token| token.kind != TokenKind::Operator)
    }

    fn touches_next(&self, index: usize) -> bool {
        self.tokens.get(index + 1).is_some_and(|next| next.range.start == self.range(index).end)
    }

    fn unexpected(&self, index: usize) -> Rejection {
        Rejection::at(self.range(index), Unexpected)
    }

    /// Takes the word that must follow a token.
    fn operand(&mut self, of: usize) -> Step {
        self.next += 1;
        let is_there = self.is_word(self.next - 1);
        if is_there { Ok(()) } else { Err(Rejection::at(self.range(of), Incomplete)) }
    }

    fn skip_while(&mut self, is_skipped: impl Fn(&Self, usize) -> bool) {
        while self.next < self.tokens.len() && is_skipped(self, self.next) {
            self.next += 1;
        }
    }

    fn push(&mut self, opener: usize, awaits: &'static str, ends_with: &'static str) -> Step {
        self.open.push(Block { opener, awaits, ends_with });
        self.expected = Expected::Command(opener);
        let backtracking = self.open.iter().filter(|it| matches!(it.ends_with, ")" | "esac"));
        let is_deep = self.open.len() > MAX_DEPTH || backtracking.count() > MAX_BACKTRACKING_DEPTH;
        if is_deep { Err(Rejection::Unreadable) } else { Ok(()) }
    }

    /// Blames the innermost block, or one inside it that took its closer, as the indentation shows.
    fn unclosed(&self) -> Rejection {
        let Some(block) = self.open.last() else { return Rejection::Unreadable };
        let start = |index| self.range(index).start;
        let indent = |index| indent_at(self.text, line_start(self.text, start(index)));
        let inside = self.closed.iter().rev().take_while(|(_, closer)| *closer > block.opener);
        let same_kind =
            inside.filter(|(_, closer)| self.at(*closer) == block.awaits).take(MAX_DEPTH);
        let misaligned = same_kind.filter(|(opener, closer)| indent(*closer) < indent(*opener));
        let opener = misaligned.last().map_or(block.opener, |(opener, _)| *opener);
        Rejection::at(self.range(opener), Unclosed(block.awaits))
    }

    /// Takes a token that divides or ends a block which ends with `end`, if that awaits `awaited`.
    fn divide(
        &mut self,
        index: usize,
        end: &str,
        awaited: &str,
        next: Option<&'static str>,
    ) -> Step {
        let is_inside = self.open.iter().any(|block| block.ends_with == end);
        let Some(block) = self.open.last_mut().filter(|_| is_inside) else {
            return Err(self.unexpected(index));
        };
        if block.awaits != awaited {
            let is_repeated = block.awaits == end;
            return Err(if is_repeated { self.unexpected(index) } else { self.unclosed() });
        }
        if let Expected::Command(cause) = self.expected {
            return Err(Rejection::at(self.range(cause), Incomplete));
        }
        match next {
            Some(next) => (block.awaits, self.expected) = (next, Expected::Command(index)),
            None => {
                self.closed.push((block.opener, index));
                self.open.pop();
                self.expected = Expected::Separator;
            }
        }
        Ok(())
    }

    fn word(&mut self, index: usize) -> Step {
        let word = self.at(index);
        match (self.expected, word) {
            (Expected::Argument, _) => Ok(()),
            (Expected::Pattern, _) if word != "esac" => self.pattern(index),
            (_, "then") => self.divide(index, "fi", "then", Some("fi")),
            (_, "elif") => self.divide(index, "fi", "fi", Some("then")),
            (_, "else") => self.divide(index, "fi", "fi", Some("fi")),
            (_, "do") => self.divide(index, "done", "do", Some("done")),
            (_, "fi" | "done" | "esac" | "}") => self.divide(index, word, word, None),
            // The number of a file that is redirected.
            _ if self.touches_next(index) && is_redirection(self.at(index + 1)) => Ok(()),
            (Expected::Separator, _) | (_, "in" | "]]") => Err(self.unexpected(index)),
            (_, "if") => self.push(index, "then", "fi"),
            (_, "while" | "until") => self.push(index, "do", "done"),
            (_, "{") => self.push(index, "}", "}"),
            (_, "for") => self.for_head(index),
            (_, "case") => self.case_head(index),
            (_, "[[") => self.test(index),
            (_, "select" | "coproc") => Err(Rejection::Unreadable),
            (_, "!" | "time") => {
                self.skip_while(|it, next| it.at(next) == "-p");
                self.expected = Expected::CommandOrEnd;
                Ok(())
            }
            _ if word == "function" || (self.at(index + 1), self.at(index + 2)) == ("(", ")") => {
                self.function_head(index)
            }
            _ => {
                let is_compound = self.tokens[index].kind == TokenKind::Arithmetic;
                self.expected = if is_compound { Expected::Separator } else { Expected::Argument };
                Ok(())
            }
        }
    }

    fn operator(&mut self, index: usize) -> Step {
        let has_command = matches!(self.expected, Expected::Argument | Expected::Separator);
        match self.at(index) {
            "\n" if has_command => self.expected = Expected::CommandOrEnd,
            "\n" => {}
            "(" if self.expected == Expected::Pattern => return self.pattern(index),
            "(" if !has_command => return self.push(index, ")", ")"),
            "(" if self.at(index - 1).ends_with('=') && self.touches_next(index - 1) => {
                self.skip_while(|it, next| it.is_word(next) || it.at(next) == "\n");
                if self.at(self.next) != ")" {
                    return Err(Rejection::at(self.range(index), Unclosed(")")));
                }
                self.next += 1;
            }
            ")" => return self.divide(index, ")", ")", None),
            ";;" | ";&" | ";;&" if self.expected != Expected::Pattern => {
                self.divide(index, "esac", "esac", Some("esac"))?;
                self.expected = Expected::Pattern;
            }
            operator if is_redirection(operator) && self.expected != Expected::Pattern => {
                self.operand(index)?;
                self.expected = if has_command { self.expected } else { Expected::Argument };
            }
            ";" | "&" if has_command => self.expected = Expected::CommandOrEnd,
            "|" | "|&" | "&&" | "||" if has_command => self.expected = Expected::Command(index),
            _ => return Err(self.unexpected(index)),
        }
        Ok(())
    }

    fn function_head(&mut self, index: usize) -> Step {
        if assigned_name(self.at(index)).is_some() {
            // An empty array.
            self.expected = Expected::Argument;
            return Ok(());
        }
        if self.at(index) == "function" {
            self.operand(index)?;
        }
        let name = self.next - 1;
        self.next += if (self.at(name + 1), self.at(name + 2)) == ("(", ")") { 2 } else { 0 };
        self.skip_while(|it, next| it.at(next) == "\n");
        self.expected = Expected::Command(name);
        match self.at(self.next) {
            "{" | "(" | "if" | "for" | "while" | "until" | "case" => Ok(()),
            body if body == "[[" || body.starts_with("((") => Err(Rejection::Unreadable),
            _ => Err(Rejection::at(self.range(name), Unclosed("{"))),
        }
    }

    fn for_head(&mut self, index: usize) -> Step {
        self.push(index, "do", "done")?;
        self.operand(index)?;
        self.skip_while(|it, next| it.at(next) == "\n");
        if self.at(self.next) == "in" {
            self.skip_while(Self::is_word);
        }
        self.skip_while(|it, next| matches!(it.at(next), ";" | "\n"));
        self.expected = Expected::CommandOrEnd;
        match self.at(self.next) {
            "do" => Ok(()),
            "{" => Err(Rejection::Unreadable),
            _ => Err(self.unclosed()),
        }
    }

    fn case_head(&mut self, index: usize) -> Step {
        self.push(index, "esac", "esac")?;
        self.operand(index)?;
        self.skip_while(|it, next| it.at(next) == "\n");
        self.next += 1;
        self.expected = Expected::Pattern;
        let has_in = self.at(self.next - 1) == "in";
        if has_in { Ok(()) } else { Err(Rejection::at(self.range(index), Unclosed("in"))) }
    }

    fn pattern(&mut self, index: usize) -> Step {
        if self.at(index) == "(" {
            self.operand(index)?;
        }
        while self.at(self.next) == "|" {
            self.next += 1;
            self.operand(self.next - 1)?;
        }
        if self.at(self.next) != ")" {
            let ends_later = (self.next..self.tokens.len()).any(|it| self.at(it) == "esac");
            let unclosed = Rejection::at(self.range(index), Unclosed(")"));
            return Err(if ends_later { unclosed } else { self.unclosed() });
        }
        self.next += 1;
        self.expected = Expected::CommandOrEnd;
        Ok(())
    }

    /// In `[[ ]]`, each condition is one word, a flag and a word, or a comparison.
    fn test(&mut self, index: usize) -> Step {
        self.skip_while(|it, next| !matches!(it.at(next), "]]" | ";"));
        let inside: Vec<_> = (index + 1..self.next).collect();
        let nesting = inside.iter().filter(|&&it| matches!(self.at(it), "(" | "!")).count();
        if inside.len() > MAX_TEST_TOKENS || nesting > MAX_DEPTH {
            return Err(Rejection::Unreadable);
        }
        if self.at(self.next) != "]]" {
            return Err(Rejection::at(self.range(index), Unclosed("]]")));
        }
        self.next += 1;
        self.expected = Expected::Separator;
        let is_comparison = |it| self.at(it).starts_with(['-', '=', '!', '<', '>']);
        let divides = |it: &usize| matches!(self.at(*it), "&&" | "||" | "(" | ")" | "!" | "\n");
        inside.split(divides).try_for_each(|condition| match *condition {
            [flag, extra] if !self.at(flag).starts_with('-') => Err(self.unexpected(extra)),
            [_, middle, _] if !is_comparison(middle) => Err(self.unexpected(middle)),
            [_, _, _, extra, ..] => Err(self.unexpected(extra)),
            _ => Ok(()),
        })
    }
}
