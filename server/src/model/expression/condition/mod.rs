//! A condition as a syntax tree: the part of JEXL that decides whether a step or stage runs.
//!
//! Literals, paths, `!`, `&&`, `||`, comparisons and brackets are typed. The rest is opaque.

mod evaluate;
mod parser;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub use parser::{is_term, parse};

#[derive(Clone, Debug, PartialEq)]
pub struct Term<'a> {
    pub kind: TermKind<'a>,
    /// Bytes of the condition.
    pub range: Range<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TermKind<'a> {
    Literal(Literal<'a>),
    /// `<+a.b>`, or `a.b` with no delimiters.
    Embedded(Embedded<'a>),
    /// A string that holds expressions, as its literal and embedded parts.
    Interpolated(Vec<Term<'a>>),
    /// A name by itself, such as `prod`. JEXL reads it as a variable.
    Word(&'a str),
    List(Vec<Term<'a>>),
    Not(Box<Term<'a>>),
    And(Vec<Term<'a>>),
    Or(Vec<Term<'a>>),
    Comparison(Comparator, Box<[Term<'a>; 2]>),
    /// `( )`, or a `<+ >` around more than a path.
    Brackets(Box<Term<'a>>),
    /// Arithmetic, most method calls, a ternary or a script, with the terms that were read in it.
    Opaque(Vec<Term<'a>>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Literal<'a> {
    /// Without its quotes. Escapes are left as written.
    Text(&'a str),
    Number(f64),
    Boolean(bool),
    Null,
}

/// A path whose value the run supplies.
#[derive(Clone, Debug, PartialEq)]
pub struct Embedded<'a> {
    /// Without `<+` and `>`. It may hold other expressions and method calls.
    pub path: &'a str,
    /// Where `path` stands.
    pub range: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparator {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    /// `=~`: in a list, or matching a pattern.
    In,
    NotIn,
    StartsWith,
    NotStartsWith,
    EndsWith,
    NotEndsWith,
    Contains,
}

/// The first place at which a condition stops being JEXL.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConditionError {
    pub kind: ConditionErrorKind,
    pub range: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConditionErrorKind {
    UnclosedString,
    UnclosedBracket,
    UnopenedBracket,
    /// An operator of another language, such as `OR` or `===`, with JEXL's for it. A lone `=` is
    /// one too: it assigns.
    ForeignOperator(&'static str),
    /// An operator with nothing on one side.
    MissingOperand,
    /// An operand that follows another.
    MissingOperator,
    /// A character that JEXL has no use for, such as a typographic quote.
    StrayCharacter,
}

impl<'a> Term<'a> {
    /// The terms directly inside this one.
    pub fn children(&self) -> &[Term<'a>] {
        use TermKind::*;
        match &self.kind {
            Literal(_) | Embedded(_) | Word(_) => &[],
            Interpolated(terms) | List(terms) | And(terms) | Or(terms) | Opaque(terms) => terms,
            Not(term) | Brackets(term) => std::slice::from_ref(term),
            Comparison(_, sides) => &sides[..],
        }
    }

    /// This term and all those inside it, outermost first.
    pub fn descendants(&self) -> impl Iterator<Item = &Term<'a>> {
        let mut waiting = vec![self];
        std::iter::from_fn(move || {
            let term = waiting.pop()?;
            waiting.extend(term.children().iter().rev());
            Some(term)
        })
    }

    /// What stands inside any brackets, or inside quotes that hold one expression and no more.
    pub fn unwrapped(&self) -> &Term<'a> {
        match (&self.kind, self.children()) {
            (TermKind::Brackets(_) | TermKind::Interpolated(_), [inner]) => inner.unwrapped(),
            _ => self,
        }
    }
}
