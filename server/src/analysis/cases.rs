//! Tries a question on each combination of choices and loop values that it depends on.
//!
//! Nothing is expanded ahead. When the resolver meets a choice or a loop's value, it asks the
//! [`Case`], which picks the first option and remembers the others for the next tries.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use itertools::Itertools;

use super::Run;
use crate::project::{FileId, Unit, Value};
use crate::syntax::NodeId;

/// With more combinations than this, the answer is "not known".
pub const MAX_CASES: usize = 1_024;
/// How many lists may each be made from the next.
const MAX_PENDING: usize = 4;

/// A runtime input with a list of values, or the list that a loop goes through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Variation {
    /// The ids of its unit and of all inside it: the first, and the one after the last.
    units: (usize, usize),
    is_loop: bool,
    place: (FileId, NodeId),
}

impl Variation {
    pub fn new(value: Value<'_>, unit: &Unit<'_>, is_loop: bool) -> Self {
        Self { units: (unit.id, unit.end), is_loop, place: (value.file, value.node.id()) }
    }
}

/// One of its values.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Item {
    pub text: String,
    /// Where a list spells it out.
    pub node: Option<NodeId>,
    /// Its position in the list.
    pub index: usize,
    /// Whether only a feature flag lets a run choose it.
    pub needs_flag: bool,
}

#[derive(Clone, Debug)]
struct Pick {
    variation: Variation,
    name: Rc<str>,
    options: Rc<[Item]>,
    at: usize,
}

/// Which variations a case may still pick a value for.
#[derive(Clone, Debug, Default)]
enum Scope {
    #[default]
    None,
    /// The choices, and the loops around this unit.
    Around(usize),
    /// The loops that are not around this unit.
    LoopsBeside(usize),
    All,
}

/// One value for each choice and loop that a question has met so far.
#[derive(Clone, Debug, Default)]
pub struct Case {
    picks: RefCell<Vec<Pick>>,
    scope: Scope,
    /// Whether choices are left alone for now, whatever the scope.
    skips_choices: Cell<bool>,
    /// The variations whose options are being worked out, which may read others.
    pending: RefCell<Vec<Variation>>,
}

impl Case {
    /// Leaves every choice and loop unknown.
    pub fn none() -> Self {
        Self::default()
    }

    /// The values picked so far, and no more.
    pub fn settled(&self) -> Self {
        Self { picks: self.picks.clone(), ..Self::none() }
    }

    /// Asks a question that may pick the values of loops, but no further choice.
    pub(super) fn without_choices<T>(&self, question: impl FnOnce() -> T) -> T {
        let before = self.skips_choices.replace(true);
        let answer = question();
        self.skips_choices.set(before);
        answer
    }

    /// Such as `ws = net_prod`; `None` when nothing varies.
    pub fn describe(&self) -> Option<String> {
        let picks = self.picks.borrow();
        let mut shown = picks.iter().map(|it| format!("{} = {}", it.name, it.options[it.at].text));
        (!picks.is_empty()).then(|| shown.join(", "))
    }

    /// How many runtime inputs it has chosen a value for.
    pub(super) fn choices(&self) -> usize {
        self.picks.borrow().iter().filter(|it| !it.variation.is_loop).count()
    }

    pub(super) fn needs_flag(&self) -> bool {
        self.picks.borrow().iter().any(|it| it.options[it.at].needs_flag)
    }

    /// Whether one run can hold both, which it cannot if they choose differently.
    pub(super) fn agrees_with(&self, other: &Self) -> bool {
        let picks = self.picks.borrow();
        let mut choices = picks.iter().filter(|it| !it.variation.is_loop);
        choices.all(|it| other.picked(it.variation).is_none_or(|own| own == it.options[it.at]))
    }

    /// The choices of both, without their loops.
    pub(super) fn choices_of(&self, other: &Self) -> Self {
        let picks = [self, other].into_iter().flat_map(|it| it.picks.borrow().clone());
        Self {
            picks: RefCell::new(picks.filter(|it| !it.variation.is_loop).collect()),
            ..Self::none()
        }
    }

    pub(super) fn picked(&self, variation: Variation) -> Option<Item> {
        let picks = self.picks.borrow();
        picks.iter().find(|it| it.variation == variation).map(|it| it.options[it.at].clone())
    }

    /// Whether a choice is within its scope.
    pub(super) fn makes_choices(&self) -> bool {
        matches!(self.scope, Scope::Around(_) | Scope::All)
    }

    /// Whether it is going through the copies of loops already.
    pub(super) fn picks_copies(&self) -> bool {
        matches!(self.scope, Scope::LoopsBeside(_))
    }

    /// The value of a variation in this case.
    pub(super) fn pick(
        &self,
        variation: Variation,
        name: &str,
        options: impl FnOnce() -> Option<Vec<Item>>,
    ) -> Option<Item> {
        let owner = variation.units.0..variation.units.1;
        let is_open = match self.scope {
            Scope::None => false,
            _ if !variation.is_loop && self.skips_choices.get() => false,
            Scope::Around(unit) => !variation.is_loop || owner.contains(&unit),
            Scope::LoopsBeside(unit) => variation.is_loop && !owner.contains(&unit),
            Scope::All => true,
        };
        self.picked(variation).or_else(|| {
            let is_cycle = |it: &[_]| it.contains(&variation) || it.len() >= MAX_PENDING;
            if !is_open || is_cycle(&self.pending.borrow()) {
                return None;
            }
            self.pending.borrow_mut().push(variation);
            let options = options();
            self.pending.borrow_mut().pop();
            let options: Rc<[_]> = options?.into();
            let first = options.first()?.clone();
            self.picks.borrow_mut().push(Pick { variation, name: name.into(), options, at: 0 });
            Some(first)
        })
    }

    /// Within this case, the answers for each copy that a question reads of the loops that are not
    /// around `unit`.
    pub(super) fn for_each_copy<T>(
        &self,
        unit: &Unit<'_>,
        question: impl FnMut(&Self) -> Option<T>,
    ) -> Option<Vec<T>> {
        Self { scope: Scope::LoopsBeside(unit.id), ..self.clone() }.answers(question)
    }

    /// Within this case, the answers for each value of everything else that a question reads.
    pub(super) fn for_each_case<T>(
        &self,
        question: impl FnMut(&Self) -> Option<T>,
    ) -> Option<Vec<T>> {
        Self { scope: Scope::All, ..self.clone() }.answers(question)
    }

    fn answers<T>(mut self, mut question: impl FnMut(&Self) -> Option<T>) -> Option<Vec<T>> {
        let (fixed, mut answers) = (self.picks.get_mut().len(), Vec::new());
        for _ in 0..MAX_CASES {
            answers.extend(question(&self));
            let picks = self.picks.get_mut();
            // Each pick multiplies the cases, so too many show before they are tried.
            let count =
                picks[fixed..].iter().try_fold(1, |n: usize, it| n.checked_mul(it.options.len()));
            count.filter(|count| *count <= MAX_CASES)?;
            let open = picks[fixed..].iter().rposition(|it| it.at + 1 < it.options.len());
            let Some(last) = open.map(|at| fixed + at) else { return Some(answers) };
            picks.truncate(last + 1);
            picks[last].at += 1;
        }
        None
    }
}

impl Run<'_> {
    /// The answers for each choice, and each copy of `unit`, that a question reads. `None` past
    /// [`MAX_CASES`].
    pub fn cases<T>(
        &self,
        unit: &Unit<'_>,
        question: impl FnMut(&Case) -> Option<T>,
    ) -> Option<Vec<T>> {
        Case { scope: Scope::Around(unit.id), ..Case::none() }.answers(question)
    }
}
