//! Whether units can run, or be skipped, in one run, going by their conditions.

use itertools::Itertools;

use super::cases::MAX_CASES;
use super::expressions::{Read, Site};
use super::{Case, Run};
use crate::model::expression::condition::{self, Comparator, Literal, Term, TermKind};
use crate::model::expression::{Path, SegmentKind, Syntax};
use crate::model::input::is_input;
use crate::project::{Condition, RunsOn, Unit, Value};

/// One of a unit's own conditions.
struct Clause<'r, 'a> {
    unit: &'r Unit<'a>,
    value: Value<'a>,
    /// `None` when it is a runtime input or cannot be parsed.
    term: Option<Term<'a>>,
}

impl<'r, 'a> Clause<'r, 'a> {
    /// That of its `when`, and that of its loop.
    fn of(unit: &'r Unit<'a>) -> impl Iterator<Item = Self> {
        let is_stated = |it: &Value<'a>| it.text().is_some_and(|it| it.trim() != "true");
        let of_when = unit.when.and_then(|when| {
            let open = (when.status == RunsOn::Unknown).then_some(when.value);
            when.condition.filter(is_stated).or(open)
        });
        let of_loop = unit.strategy.as_ref().and_then(|it| it.condition).filter(is_stated);
        of_when.into_iter().chain(of_loop).map(move |value| {
            let text = value.text().filter(|text| !is_input(text));
            let term = text.and_then(|text| condition::parse(text, text.contains("${{")).ok());
            Self { unit, value, term }
        })
    }

    fn is_input(&self) -> bool {
        self.value.text().is_none_or(is_input)
    }

    fn terms(&self) -> impl Iterator<Item = &Term<'a>> {
        self.term.iter().flat_map(Term::descendants)
    }
}

impl<'a> Run<'a> {
    /// Whether nothing that is fixed, a loop's value or a choice already made switches a unit off.
    pub fn may_run(&self, unit: &Unit<'a>, case: &Case) -> bool {
        self.conditions_hold(unit, case) != Some(false)
    }

    /// `None` if that rests on more than those values, or a condition cannot be read.
    pub(super) fn conditions_hold(&self, unit: &Unit<'a>, case: &Case) -> Option<bool> {
        let is_false = |clause: Clause<'_, 'a>| {
            let mut read =
                |path: &condition::Embedded<'_>| self.operand(&clause, path.path, case).ok();
            case.without_choices(|| clause.term.as_ref()?.evaluate(&mut read)).map(|it| !it)
        };
        match unit.condition {
            Condition::Always => Some(true),
            Condition::Never => Some(false),
            _ => any(self.ancestors(unit).flat_map(Clause::of).map(is_false)).map(|it| !it),
        }
    }

    /// The conditions on a unit that do not enclose `other` as well.
    pub fn conditions_apart(
        &self,
        unit: &Unit<'a>,
        other: &Unit<'a>,
    ) -> impl Iterator<Item = Value<'a>> {
        self.ancestors(unit)
            .take_while(|it| !it.contains(other))
            .flat_map(Clause::of)
            .map(|it| it.value)
    }

    /// Whether a condition on a unit may hold for some copies of a loop and not for others.
    pub(super) fn may_differ_by_copy(&self, unit: &Unit<'a>) -> bool {
        self.ancestors(unit).flat_map(Clause::of).any(|clause| {
            self.site_in(clause.value.node, clause.unit).is_none_or(|site| {
                self.reads(&site)
                    .any(|(_, read)| matches!(read, Read::Axis(_) | Read::Loop(_) | Read::Unknown))
            })
        })
    }

    /// Whether a condition selects a copy by a value that is still open, as a runtime input's is.
    pub(super) fn may_select_one_copy(&self, unit: &Unit<'a>, case: &Case) -> bool {
        let selects = |clause: Clause<'_, 'a>| {
            let read = |side: &Term<'a>| match &side.unwrapped().kind {
                TermKind::Embedded(it) => Some(case.without_choices(|| {
                    self.resolve_path(it.path, clause.value, clause.unit, case)
                })),
                _ => None,
            };
            clause.terms().any(|term| {
                let TermKind::Comparison(Comparator::Equal, sides) = &term.kind else {
                    return false;
                };
                let sides: Vec<_> = sides.iter().filter_map(read).collect();
                sides.iter().any(|it| it.varies) && sides.iter().any(|it| it.known().is_none())
            })
        };
        self.ancestors(unit).flat_map(Clause::of).any(selects)
    }

    /// Whether one run can run all of `running` and skip all of `skipped`; `None` if that cannot be
    /// told. A value that the files leave open can be anything.
    pub fn is_possible(
        &self,
        running: &[&Unit<'a>],
        skipped: &[&Unit<'a>],
        case: &Case,
    ) -> Option<bool> {
        let around = running.iter().flat_map(|unit| self.ancestors(unit));
        let holding: Vec<_> = around.flat_map(Clause::of).collect();
        let is_open = |it: &Clause<'_, 'a>| {
            !holding.iter().any(|own| own.unit.id == it.unit.id || self.is_same(own, it))
        };
        let reasons =
            |unit: &&Unit<'a>| self.ancestors(unit).flat_map(Clause::of).filter(is_open).collect();
        let failing: Vec<Vec<_>> = skipped.iter().map(reasons).collect();
        if failing.iter().any(Vec::is_empty) {
            return Some(false);
        }
        let answers = case.for_each_case(|case| Some(self.try_values(&holding, &failing, case)));
        answers.and_then(|answers| any(answers.into_iter())).or_else(|| {
            // A condition that cannot be read was still written to be false sometimes.
            let is_shared = |it: &Clause<'_, 'a>| skipped.iter().all(|unit| it.unit.contains(unit));
            let is_alone = skipped.len() == 1 && holding.iter().all(is_shared);
            let may_vary = |it: &Clause<'_, 'a>| !it.is_input() && !self.is_settled(it, case);
            (is_alone && failing.iter().flatten().any(may_vary)).then_some(true)
        })
    }

    /// Whether a condition reads something, and all of that has its value in this case.
    fn is_settled(&self, clause: &Clause<'_, 'a>, case: &Case) -> bool {
        let Some(site) = self.site_in(clause.value.node, clause.unit) else { return false };
        let is_known = |path: &Path<'_>| {
            let names = path.segments.iter().take_while(|it| it.kind != SegmentKind::Method);
            let end = names.last().map_or(path.range().start, |it| it.whole.end);
            let text = &site.text[path.range().start..end];
            self.operand(clause, text, &case.settled()).is_ok()
        };
        !site.expressions.paths.is_empty() && site.expressions.paths.iter().all(is_known)
    }

    /// Tries, for each open value, every literal in the conditions and one that is none of them.
    fn try_values(
        &self,
        holding: &[Clause<'_, 'a>],
        failing: &[Vec<Clause<'_, 'a>>],
        case: &Case,
    ) -> Option<bool> {
        let (mut names, mut values) = (Vec::new(), vec!["\0".to_owned()]);
        let mut compares_parts = false;
        for clause in holding.iter().chain(failing.iter().flatten()) {
            for term in clause.terms() {
                match &term.kind {
                    TermKind::Embedded(path) => {
                        names.extend(self.operand(clause, path.path, case).err())
                    }
                    TermKind::Literal(Literal::Text(text)) => values.push((*text).to_owned()),
                    TermKind::Literal(Literal::Number(n)) => {
                        values.extend([n - 1.0, *n, n + 1.0].map(|n| n.to_string()))
                    }
                    TermKind::Comparison(comparator, _) => {
                        use Comparator::*;
                        compares_parts |= matches!(
                            comparator,
                            Contains | StartsWith | NotStartsWith | EndsWith | NotEndsWith
                        );
                    }
                    _ => {}
                }
            }
        }
        if compares_parts {
            // A text may start with one literal and end with another, and equal neither.
            let joined = values.iter().cartesian_product(&values).map(|(a, b)| format!("{a}{b}"));
            values.extend(joined.take(MAX_CASES).collect_vec());
        }
        values.extend(["true", "false"].map(str::to_owned));
        for list in [&mut names, &mut values] {
            list.sort_unstable();
            list.dedup();
        }
        values.len().checked_pow(names.len() as u32).filter(|it| *it <= MAX_CASES)?;
        any(names.iter().map(|_| &values).multi_cartesian_product().map(|tried| {
            let holds = |clause: &Clause<'_, 'a>| {
                clause.term.as_ref()?.evaluate(&mut |path| match self
                    .operand(clause, path.path, case)
                {
                    Ok(known) => Some(known),
                    Err(name) => Some(tried[names.binary_search(&name).ok()?].clone()),
                })
            };
            let fails = |clause| holds(clause).map(|it| !it);
            let is_not_skipped =
                failing.iter().map(|unit| any(unit.iter().map(fails)).map(|it| !it));
            any(holding.iter().map(fails).chain(is_not_skipped)).map(|it| !it)
        }))
    }

    fn is_same(&self, a: &Clause<'_, 'a>, b: &Clause<'_, 'a>) -> bool {
        let [one, other] = [a, b].map(|it| it.value.text().unwrap_or_default());
        !a.is_input()
            && one.split_whitespace().eq(other.split_whitespace())
            && self.holders(a, one) == self.holders(b, other)
    }

    /// For each path in a text, the unit that has what it reads. One text can read different things
    /// in different places.
    fn holders(&self, clause: &Clause<'_, 'a>, text: &str) -> Vec<Option<usize>> {
        let syntax = Syntax { is_condition: !self.is_v1(), is_v1: self.is_v1() };
        let site = Site::of_text(clause.value.node, text, syntax, clause.unit);
        let holder = |(_, read)| match read {
            Read::Variable(member) | Read::Axis(member) => Some(member.unit),
            Read::Loop(unit) | Read::Result(unit) | Read::Definition(unit) => Some(unit),
            Read::Outside => None,
            Read::Unknown => clause.unit.stage,
        };
        self.reads(&site).map(holder).collect()
    }

    /// What a path in a condition reads, or else a name for the open value.
    fn operand(&self, clause: &Clause<'_, 'a>, path: &str, case: &Case) -> Result<String, String> {
        let resolved = self.resolve_path(path, clause.value, clause.unit, case);
        let name = |text: &str| format!("{text} {:?}", self.holders(clause, &format!("<+{path}>")));
        match resolved.likely() {
            Some(_) if resolved.known().is_none() => Err(name(path)),
            Some(_) => Ok(resolved.text),
            None => Err(name(&resolved.text)),
        }
    }
}

/// One true answer settles it, whatever else is unknown.
pub(super) fn any(mut answers: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut is_open = false;
    let is_true = answers.any(|answer| {
        is_open |= answer.is_none();
        answer == Some(true)
    });
    (is_true || !is_open).then_some(is_true)
}
