//! What starts a run by itself.

use super::{EntityId, Value, View};
use crate::model::{Entity, EntityKind};

#[derive(Clone, Debug)]
pub struct Trigger<'a> {
    /// Its identifier, else its body.
    pub name: Value<'a>,
    /// Whether a webhook or a schedule starts it, so that its runs can overlap.
    pub can_overlap: bool,
    /// Whether it is a webhook that any program may call, rather than a Git provider's.
    pub is_custom: bool,
    pub pull_request: Option<PullRequest<'a>>,
}

#[derive(Clone, Debug)]
pub struct PullRequest<'a> {
    /// The `type` of the event.
    pub event: Value<'a>,
    pub connector: Option<Value<'a>>,
    /// Whether a request that is still open starts it.
    pub fires_while_open: bool,
}

impl<'a> Trigger<'a> {
    /// `None` for any other entity, and for a trigger that is disabled.
    pub fn of(id: EntityId, entity: Entity<'a>) -> Option<Self> {
        if entity.kind != EntityKind::Trigger || entity.body.text_of("enabled") == Some("false") {
            return None;
        }
        let body = View::new(Value::new(id.file, entity.body), Vec::new());
        let source = body.text_at("source.type");
        let event = body.at("source.spec.spec").filter(|_| source == Some("Webhook"));
        Some(Self {
            name: body.value_at("identifier").unwrap_or(body.value),
            can_overlap: matches!(source, Some("Webhook" | "Scheduled")),
            is_custom: source == Some("Webhook")
                && body.text_at("source.spec.type") == Some("Custom"),
            pull_request: event.and_then(|event| PullRequest::of(&event)),
        })
    }

    /// The name for messages.
    pub fn label(&self) -> &'a str {
        self.name.text().unwrap_or("unnamed")
    }
}

impl<'a> PullRequest<'a> {
    fn of(event: &View<'a>) -> Option<Self> {
        let is_request = |it: &Value<'a>| matches!(it.text(), Some("PullRequest" | "MergeRequest"));
        let actions = || event.at("spec.actions").into_iter().flat_map(|list| list.items());
        let is_final =
            |it: View<'_>| matches!(it.value.text(), Some("Close" | "Merge" | "Decline"));
        Some(Self {
            event: event.value_at("type").filter(is_request)?,
            connector: event.value_at("spec.connectorRef"),
            fires_while_open: actions().next().is_none() || !actions().all(is_final),
        })
    }
}
