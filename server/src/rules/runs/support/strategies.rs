//! Edits to failure strategies.

use crate::analysis::Run;
use crate::edit::{Content, Op};
use crate::project::{Unit, Value};
use crate::rules::Change;

/// Makes a step fail on these errors, which the `action` of `owner` turns into success.
pub fn fail_on<'a>(
    run: &Run<'a>,
    step: &Unit<'a>,
    (owner, action): (&Unit<'a>, Value<'a>),
    errors: &[&str],
) -> Option<Change> {
    if run.is_v1() {
        return Change::set(action, "fail").filter(|_| owner.id == step.id);
    } else if owner.id == step.id {
        return Change::set(action, "MarkAsFailure");
    }
    let handler = Content::mapping([
        ("errors", Content::Sequence(errors.iter().copied().map(Content::text).collect())),
        ("action", Content::mapping([("type", Content::text("MarkAsFailure"))])),
    ]);
    let strategy = Content::mapping([("onFailure", handler)]);
    let own = step.failure_strategies.as_ref().map(|it| it.value);
    if let Some(list) = own.filter(|list| list.node.items().next().is_some()) {
        return Change::of(&[list], [Op::insert_item(list.node, 0, strategy)]);
    }
    if step.lacks_template() {
        return None;
    }
    let (body, list) = (step.body.value, Content::Sequence(vec![strategy]));
    let insertion = Op::insert_entry(body.node, "failureStrategies", "failureStrategies", list);
    Change::of(&[body], own.map(|empty| Op::remove(empty.node)).into_iter().chain([insertion]))
}
