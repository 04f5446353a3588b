//! A unit's call of a template: which one it is, and what the caller may change about it.

use super::{EntityId, UnitKind, Value, Variable, View};
use crate::syntax::Node;

/// Each field that `templateOverrides` can set, its name in `allowedOverrides`, and where it applies.
const OVERRIDES: [(&str, &str, &[UnitKind]); 9] = {
    use UnitKind::{Group, Root, Stage, Step};
    [
        ("when", "ConditionalExecution", &[Stage, Group, Step]),
        ("strategy", "LoopingStrategy", &[Stage, Group, Step]),
        ("failureStrategies", "FailureStrategy", &[Stage, Group, Step]),
        ("delegateSelectors", "DelegateSelectors", &[Root, Stage, Group, Step]),
        ("runMode", "ExecutionStrategy", &[Stage]),
        ("enforce", "PolicyEnforcement", &[Step]),
        ("timeout", "PipelineTimeout", &[Root]),
        ("allowStageExecutions", "AllowStageExecutions", &[Root]),
        ("fixedInputsOnRerun", "FixedInputsOnRerun", &[Root]),
    ]
};

#[derive(Clone, Debug)]
pub struct TemplateUse<'a> {
    /// The `templateRef`, or in v1 the `uses`.
    pub reference: Value<'a>,
    /// `None` when the template is absent or its version cannot be told.
    pub definition: Option<EntityId>,
    /// The mapping under that definition's `template`.
    pub(super) header: Option<Node<'a>>,
    /// Whether the unit has the template's contents, and those of any that this one only calls.
    pub is_expanded: bool,
    /// Set when the project has the template, but only the server knows which version is meant.
    pub open_version: Option<OpenVersion<'a>>,
    /// Whether `gitBranch` may take it from elsewhere than the checkout, whose copy stands in.
    pub is_on_other_branch: bool,
    /// A v1 template's inputs, with the values of this call.
    pub inputs: Vec<Variable<'a>>,
}

/// What the server chooses a version by: a `label`, or else the mark "stable".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OpenVersion<'a> {
    pub template: &'a str,
    pub label: Option<&'a str>,
}

/// The versions that an expansion takes where the files name none.
pub type AssumedVersions<'a> = Vec<(OpenVersion<'a>, EntityId)>;

/// What `allowedOverrides` has to list for a field; `None` if no template can allow it.
pub fn override_permission(key: &str, kind: UnitKind) -> Option<&'static str> {
    let found = OVERRIDES.iter().find(|(field, _, kinds)| *field == key && kinds.contains(&kind));
    found.map(|(_, permission, _)| *permission)
}

impl TemplateUse<'_> {
    /// Whether Harness applies a field of `templateOverrides`. An absent template may allow it.
    pub fn allows_override(&self, key: &str, kind: UnitKind) -> bool {
        override_permission(key, kind).is_some_and(|permission| {
            self.header.is_none_or(|header| {
                let mut allowed = header.get("allowedOverrides").into_iter().flat_map(Node::items);
                allowed.any(|it| it.text() == Some(permission))
            })
        })
    }
}

/// A call as it is written.
pub(super) struct Call<'a> {
    /// The mapping with the reference and the inputs.
    pub link: View<'a>,
    pub reference: Value<'a>,
    pub name: Option<&'a str>,
    pub version: Option<&'a str>,
    pub label: Option<&'a str>,
    pub is_on_other_branch: bool,
}
