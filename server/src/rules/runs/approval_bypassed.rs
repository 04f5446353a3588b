use crate::analysis::Run;
use crate::edit::{Content, Op};
use crate::project::{Unit, Value, View};
use crate::rules::{Change, Check, Reporter, Rule, RunContext, Severity};

pub static RULE: Rule = Rule {
    name: "approval-bypassed",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "A failure strategy turns a rejected or expired approval into success.",
    explanation: "\
`MarkAsSuccess` and `Ignore` let the run go on. When one of them covers `ApprovalRejection`, \
`Timeout` or `AllErrors`, on the approval or inherited from its group or stage, the gate \
opens unapproved. The same holds when it is what follows a retry or an expired manual \
intervention. If that is meant, add an ignore comment.

The unsafe fix gives the approval a strategy of its own that marks these errors as failures.",
    bad: &[(
        "pipeline.yaml",
        "\
stage:
  identifier: release
  type: Custom
  failureStrategies:
    - onFailure: {errors: [AllErrors], action: {type: Ignore}}
  spec:
    execution:
      steps:
        - step:
            type: HarnessApproval
            identifier: gate
            timeout: 1d
            spec: {approvers: {userGroups: [sre], minimumCount: 1}}
",
    )],
    good: &[(
        "pipeline.yaml",
        "\
stage:
  identifier: release
  type: Custom
  failureStrategies:
    - onFailure: {errors: [AllErrors], action: {type: Abort}}
  spec:
    execution:
      steps:
        - step:
            type: HarnessApproval
            identifier: gate
            timeout: 1d
            spec: {approvers: {userGroups: [sre], minimumCount: 1}}
",
    )],
    check: Check::Run(check),
};

const ERRORS: [(&str, &str); 2] = [("ApprovalRejection", "is rejected"), ("Timeout", "times out")];

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let run = context.run;
    for approval in run.active_in(run.root()).filter(|unit| unit.action.is_approval()) {
        let opening = |(error, event)| Some((error, event, opening_action(run, approval, error)?));
        let open: Vec<_> = ERRORS.into_iter().filter_map(opening).collect();
        let Some(&(_, _, (owner, action))) = open.first() else { continue };
        let events: Vec<_> = open.iter().map(|(_, event, _)| *event).collect();
        let source = if owner.id == approval.id {
            "its".to_owned()
        } else {
            format!("`{}`'s", owner.label())
        };
        let message = format!(
            "when approval `{}` {}, {source} failure strategy {} lets the run go on unapproved",
            approval.label(),
            events.join(" or "),
            action.text().unwrap_or_default(),
        );
        let change = match owner.id == approval.id {
            true => Change::of(&[action], [Op::set(action.node, "MarkAsFailure")]),
            false => add_strategy(approval, open.iter().map(|(error, ..)| *error)),
        };
        report
            .at(approval.mark, message)
            .related(action, "this turns the failure into success")
            .help("give the approval its own failure strategy for ApprovalRejection and Timeout")
            .unsafe_fix("Let the approval fail", change);
    }
}

/// The unit whose strategy handles an error, and its action, if that ends in success.
fn opening_action<'r, 'a>(
    run: &'r Run<'a>,
    approval: &Unit<'a>,
    error: &str,
) -> Option<(&'r Unit<'a>, Value<'a>)> {
    for owner in run.ancestors(approval) {
        let Some(strategies) = owner.setting("failureStrategies") else { continue };
        let lists = |wanted: &str| {
            let mut handlers = strategies.items().filter_map(|it| it.get("onFailure"));
            handlers.find(|it| {
                it.get("errors")
                    .is_some_and(|it| it.items().any(|it| it.value.text() == Some(wanted)))
            })
        };
        if let Some(handler) = lists(error).or_else(|| lists("AllErrors")) {
            return Some((owner, final_action(handler.get("action")?)?));
        }
        if strategies.value.text().is_some() {
            return None;
        }
    }
    None
}

fn final_action(action: View<'_>) -> Option<Value<'_>> {
    match action.text_at("type")? {
        "MarkAsSuccess" | "Ignore" => action.value_at("type"),
        "Retry" => final_action(action.at("spec.onRetryFailure.action")?),
        "ManualIntervention" => final_action(action.at("spec.onTimeout.action")?),
        _ => None,
    }
}

fn add_strategy<'e>(approval: &Unit<'_>, errors: impl Iterator<Item = &'e str>) -> Option<Change> {
    let handler = Content::mapping([
        ("errors", Content::Sequence(errors.map(Content::text).collect())),
        ("action", Content::mapping([("type", Content::text("MarkAsFailure"))])),
    ]);
    let strategy = Content::mapping([("onFailure", handler)]);
    let own = approval.setting("failureStrategies");
    if let Some(list) = own.as_ref().filter(|list| list.items().next().is_some()) {
        return Change::of(&[list.value], [Op::insert_item(list.node(), 0, strategy)]);
    }
    let (body, list) = (approval.body.value, Content::Sequence(vec![strategy]));
    let insertion = Op::insert_entry(body.node, "failureStrategies", "failureStrategies", list);
    Change::of(&[body], own.map(|empty| Op::remove(empty.node())).into_iter().chain([insertion]))
}
