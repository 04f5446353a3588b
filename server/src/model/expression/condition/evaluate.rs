//! Decides a condition as far as its known values allow: true, false or unknown.

use super::{Comparator, Embedded, Literal, Term, TermKind};

/// Gives the text that a path reads, or `None` if that is not known.
type Reader<'r> = dyn FnMut(&Embedded<'_>) -> Option<String> + 'r;

enum Operand<'a> {
    Text(&'a str),
    /// What a path reads. Its text does not say whether it is a string, a number or a boolean.
    Read(String),
    Number(f64),
    Boolean(bool),
    Null,
}

impl<'a> Term<'a> {
    /// `None` if the answer rests on a value that `read` does not know, or on an opaque term.
    pub fn evaluate(&self, read: &mut Reader<'_>) -> Option<bool> {
        match self.operand(read)? {
            Operand::Boolean(value) => Some(value),
            other => other.text()?.parse().ok(),
        }
    }

    fn operand(&self, read: &mut Reader<'_>) -> Option<Operand<'a>> {
        Some(match &self.kind {
            TermKind::Literal(Literal::Text(text)) if text.contains('\\') => return None,
            TermKind::Literal(Literal::Text(text)) => Operand::Text(text),
            TermKind::Literal(Literal::Number(number)) => Operand::Number(*number),
            TermKind::Literal(Literal::Boolean(value)) => Operand::Boolean(*value),
            TermKind::Literal(Literal::Null) => Operand::Null,
            TermKind::Embedded(path) => Operand::Read(read(path)?),
            TermKind::Interpolated(parts) => {
                let texts = parts.iter().map(|it| Some(it.operand(read)?.text()?.to_owned()));
                // A number variable may be rendered as `1` or as `1.0`.
                Operand::Read(texts.collect::<Option<_>>()?)
            }
            TermKind::Brackets(inner) => inner.operand(read)?,
            TermKind::Not(inner) => Operand::Boolean(!inner.evaluate(read)?),
            TermKind::And(terms) => {
                Operand::Boolean(!any(terms.iter().map(|it| Some(!it.evaluate(read)?)))?)
            }
            TermKind::Or(terms) => Operand::Boolean(any(terms.iter().map(|it| it.evaluate(read)))?),
            TermKind::Comparison(comparator, sides) => {
                Operand::Boolean(compare(*comparator, sides, read)?)
            }
            TermKind::Word(_) | TermKind::List(_) | TermKind::Opaque(_) => return None,
        })
    }
}

/// One true answer settles it, whatever else is unknown.
fn any(answers: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut result = Some(false);
    for answer in answers {
        match answer {
            Some(true) => return answer,
            Some(false) => {}
            None => result = None,
        }
    }
    result
}

fn compare(
    comparator: Comparator,
    [left, right]: &[Term<'_>; 2],
    read: &mut Reader<'_>,
) -> Option<bool> {
    use Comparator::*;
    let left = left.operand(read)?;
    let holds = match (comparator, &right.kind) {
        (In | NotIn, TermKind::List(items)) => {
            // A list compares without converting.
            let is_left = |item: Operand<'_>| item.text().and_then(|_| left.equals(&item));
            any(items.iter().map(|item| is_left(item.operand(read)?)))?
        }
        (In | NotIn, _) => return None,
        (Equal | NotEqual, _) => left.equals(&right.operand(read)?)?,
        (StartsWith | NotStartsWith, _) => left.text()?.starts_with(right.operand(read)?.text()?),
        (EndsWith | NotEndsWith, _) => left.text()?.ends_with(right.operand(read)?.text()?),
        (Contains, _) => left.text()?.contains(right.operand(read)?.text()?),
        (Less, _) => left.numeric_order(&right.operand(read)?)?.is_lt(),
        (LessOrEqual, _) => left.numeric_order(&right.operand(read)?)?.is_le(),
        (Greater, _) => left.numeric_order(&right.operand(read)?)?.is_gt(),
        (GreaterOrEqual, _) => left.numeric_order(&right.operand(read)?)?.is_ge(),
    };
    Some(holds != matches!(comparator, NotEqual | NotIn | NotStartsWith | NotEndsWith))
}

impl Operand<'_> {
    fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Read(text) => Some(text),
            _ => None,
        }
    }

    fn number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            _ => self.text()?.parse().ok(),
        }
    }

    /// JEXL compares as numbers when one side is surely a number.
    fn numeric_order(&self, other: &Self) -> Option<std::cmp::Ordering> {
        let is_numeric = [self, other].iter().any(|it| matches!(it, Self::Number(_)));
        self.number().filter(|_| is_numeric)?.partial_cmp(&other.number()?)
    }

    fn equals(&self, other: &Self) -> Option<bool> {
        match (self, other) {
            (Self::Null, Self::Null) => Some(true),
            // An input left empty is null.
            (Self::Null, it) | (it, Self::Null) => {
                (!matches!(it, Self::Read(text) if text.is_empty() || text == "null"))
                    .then_some(false)
            }
            (Self::Boolean(a), Self::Boolean(b)) => Some(a == b),
            // Beside a boolean, any string but `false` is true.
            (Self::Boolean(value), it) | (it, Self::Boolean(value)) => {
                it.text().filter(|text| !text.is_empty()).map(|text| (text != "false") == *value)
            }
            (Self::Number(_), _) | (_, Self::Number(_)) => Some(self.numeric_order(other)?.is_eq()),
            (Self::Text(a), Self::Text(b)) => Some(a == b),
            _ if self.text() == other.text() => Some(true),
            _ => self.number().is_none_or(|it| Some(it) != other.number()).then_some(false),
        }
    }
}
