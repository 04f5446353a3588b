//! The settings that any stage, group or step may have, typed and the same for v0 and v1.

use super::{Value, View};

/// When a unit runs.
#[derive(Clone, Copy, Debug)]
pub struct When<'a> {
    /// The whole `when` or `if`.
    pub value: Value<'a>,
    pub status: RunsOn,
    /// The word that gives the status.
    pub status_value: Option<Value<'a>>,
    pub condition: Option<Value<'a>>,
}

/// After which outcome of what ran before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunsOn {
    Success,
    Failure,
    Always,
    Unknown,
}

impl When<'_> {
    /// Whether it only spells out the default.
    pub fn is_default(&self) -> bool {
        self.status == RunsOn::Success && self.condition_text().is_none_or(|it| it == "true")
    }

    pub fn condition_text(&self) -> Option<&str> {
        self.condition?.text().map(str::trim)
    }
}

/// A looping strategy.
#[derive(Clone, Debug)]
pub struct Loop<'a> {
    /// The whole `strategy`.
    pub value: Value<'a>,
    pub kind: LoopKind<'a>,
    pub max_concurrency: Option<Value<'a>>,
    /// When this is false, no copy runs.
    pub condition: Option<Value<'a>>,
}

#[derive(Clone, Debug)]
pub enum LoopKind<'a> {
    Matrix {
        axes: Vec<Axis<'a>>,
        exclude: Option<Value<'a>>,
        /// Whether there are surely no other axes or copies.
        is_complete: bool,
    },
    /// One copy for each item of a list, or so many times.
    Repeat {
        items: Option<Value<'a>>,
        times: Option<Value<'a>>,
    },
    Parallelism(Value<'a>),
    Unknown,
}

#[derive(Clone, Copy, Debug)]
pub struct Axis<'a> {
    pub name: Value<'a>,
    pub values: Value<'a>,
}

impl<'a> Loop<'a> {
    pub fn axes(&self) -> &[Axis<'a>] {
        match &self.kind {
            LoopKind::Matrix { axes, .. } => axes,
            _ => &[],
        }
    }
}

impl<'a> LoopKind<'a> {
    /// `settings` are the keys of the mapping that are not axes.
    pub(super) fn matrix(matrix: &View<'a>, settings: &[&str]) -> Self {
        let node = matrix.node();
        let axis = |(key, _): (crate::syntax::Node<'a>, _)| {
            let name = key.text().filter(|name| !settings.contains(name))?;
            Some(Axis { name: matrix.value.with(key), values: matrix.get(name)?.value })
        };
        Self::Matrix {
            axes: node.entries().filter_map(axis).collect(),
            exclude: matrix.value_at("exclude"),
            is_complete: node.kind() == crate::syntax::Kind::Mapping
                && !node.has_gap()
                && node.merged().next().is_none(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct FailureStrategies<'a> {
    /// The list, or the runtime input that stands for it.
    pub value: Value<'a>,
    pub handlers: Vec<Handler<'a>>,
}

/// What to do about some errors.
#[derive(Clone, Debug)]
pub struct Handler<'a> {
    pub errors: Vec<Failure>,
    pub action: Option<FailureAction<'a>>,
}

/// The errors that decide whether a wait or a gate holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    Any,
    Timeout,
    Rejection,
}

#[derive(Clone, Debug)]
pub struct FailureAction<'a> {
    /// The word that names it.
    pub value: Value<'a>,
    pub reaction: Reaction<'a>,
    /// What follows the last retry, or a manual intervention that expires.
    pub then: Option<Box<FailureAction<'a>>>,
}

#[derive(Clone, Debug)]
pub enum Reaction<'a> {
    /// The run goes on as if nothing had failed.
    Continue,
    Retry {
        count: Option<Value<'a>>,
        intervals: Vec<Value<'a>>,
    },
    /// Nothing more runs, rollback aside.
    Stop,
    /// A person decides.
    Ask,
    /// The failure stands, or the action is not known.
    Other,
}

#[derive(Clone, Debug)]
pub struct Variable<'a> {
    pub name: Option<Value<'a>>,
    pub value: Option<Value<'a>>,
    /// `String`, `Number` or `Secret`.
    pub type_name: Option<&'a str>,
    /// Whether Harness refuses a value outside a list or a pattern.
    pub is_restricted: bool,
    /// The item that defines it, with the callers' items for it.
    pub item: View<'a>,
}

impl Variable<'_> {
    /// A Number is a double, so `2` renders as `2.0`; a Secret's value only names the secret.
    pub fn is_text(&self) -> bool {
        self.type_name.is_none_or(|name| name.eq_ignore_ascii_case("string"))
    }

    pub fn is_secret(&self) -> bool {
        self.type_name.is_some_and(|name| name.eq_ignore_ascii_case("secret"))
    }
}
