//! Which step a user is likely to want at the cursor, and the words that people look for it by.

use itertools::Itertools;

use super::Cursor;
use crate::ide::glossary;
use crate::model::catalogue::Variant;
use crate::model::{Action, Approval, Operation, classify};
use crate::project::Unit;

const TERRAFORM: &str = "IACMTerraformPlugin";
const COMMANDS: &str = "init validate fmt plan apply destroy detect-drift refresh import";

/// By the type of stage, the steps that most hold.
const USUAL: [(&str, &str); 5] = [
    ("IACM", "IACMTerraformPlugin IACMApproval Queue Run IACMOpenTofuPlugin IACMTerragruntPlugin"),
    ("CI", "Run Plugin BuildAndPushDockerRegistry Test Background GitClone"),
    (
        "Deployment",
        "K8sRollingDeploy ShellScript HarnessApproval Queue Http TerraformPlan TerraformApply",
    ),
    ("Custom", "ShellScript HarnessApproval Http Queue Wait TerraformPlan TerraformApply"),
    ("Approval", "HarnessApproval JiraApproval ServiceNowApproval CustomApproval"),
];
const USUAL_IN_CONTAINER: &str = "Run Plugin HarnessApproval GitClone Background";

/// By part of a type's name, the words that the name lacks.
const SYNONYMS: [(&str, &str); 13] = [
    ("Approval", "approve gate review"),
    ("HarnessApproval", "manual"),
    ("Queue", "lock mutex concurrency"),
    ("Barrier", "sync"),
    ("Wait", "sleep pause delay"),
    ("ShellScript", "bash run command powershell"),
    ("Http", "curl request webhook rest"),
    ("K8s", "kubernetes kubectl"),
    ("GitClone", "checkout"),
    ("BuildAndPush", "docker image"),
    ("Terraform", "tf"),
    ("IACMOpenTofu", "tf terraform"),
    ("IACMAwsCdk", "bootstrap synth diff deploy"),
];

/// The type's name first.
pub fn words(step_type: &str) -> String {
    let own = match step_type {
        "Run" => Some("script shell bash command"),
        _ if is_iacm_tool(step_type) => Some(COMMANDS),
        _ => None,
    };
    let listed = SYNONYMS.iter().filter(|(part, _)| step_type.contains(part)).map(|it| it.1);
    [step_type].into_iter().chain(own).chain(listed).join(" ")
}

/// Whether it takes Terraform's commands.
fn is_iacm_tool(step_type: &str) -> bool {
    step_type.starts_with("IACM")
        && classify(step_type, Some("plan"), None).operation() == Some(Operation::Plan)
}

/// The step types that can run at the cursor, the likeliest first, and how many of them are usual.
pub fn types<'a>(cursor: &Cursor<'a>, stage_type: Option<&'a str>) -> (Vec<&'a Variant>, usize) {
    let is_in_pod = cursor.unit.container.is_some() || cursor.unit.is_container_group();
    let runs_in_pod = |variant: &&Variant| {
        use Approval::*;
        !matches!(classify(&variant.name, None, None), Action::Approval(Jira | ServiceNow | Custom))
    };
    // Steps that fill a template's insert have no stage around them in the text.
    let stage_type = stage_type.or(cursor.stage().and_then(|stage| stage.type_name));
    let usual = USUAL.iter().find(|(name, _)| Some(*name) == stage_type).map_or("", |it| it.1);
    let usual = if is_in_pod { USUAL_IN_CONTAINER } else { usual };
    let earlier = earlier_steps(cursor);
    let tool = earlier.iter().filter_map(|it| it.type_name).rfind(|it| is_iacm_tool(it));
    let next = next_type(&earlier, stage_type, tool.unwrap_or(TERRAFORM));
    let likely: Vec<_> = next.into_iter().chain(tool).chain(usual.split(' ')).collect();
    let place = |variant: &Variant| likely.iter().position(|name| **name == *variant.name);

    let admitted = cursor.catalogue.step_types(stage_type);
    let mut types: Vec<_> = admitted.filter(|it| !is_in_pod || runs_in_pod(it)).collect();
    types.sort_by_key(|it| {
        (place(it).unwrap_or(likely.len()), glossary::step_type(&it.name).is_none())
    });
    let usual = types.partition_point(|it| place(it).is_some());
    (types, usual)
}

/// In the order Queue, init, plan, approval, apply.
fn next_type<'a>(
    earlier: &[&Unit<'_>],
    stage_type: Option<&str>,
    tool: &'a str,
) -> Option<&'a str> {
    let last = earlier.iter().rposition(|it| it.action.operation().is_some());
    let has_planned = last.is_some_and(|at| earlier[at].action.plans());
    let is_approved = earlier[last.unwrap_or(0)..].iter().any(|it| it.action.is_approval());
    let is_queued = earlier.iter().any(|it| it.action == Action::Queue);
    Some(match (stage_type == Some("IACM"), has_planned, is_approved) {
        (true, true, false) => "IACMApproval",
        (true, ..) if last.is_none() && !is_queued => "Queue",
        (true, ..) => tool,
        (false, true, false) => "HarnessApproval",
        (false, true, true) if earlier[last?].type_name == Some("TerragruntPlan") => {
            "TerragruntApply"
        }
        (false, true, true) => "TerraformApply",
        (false, false, _) => return None,
    })
}

/// Among an IaCM step's commands, the one that is being typed, or else the one that is due.
pub fn command<'c>(
    cursor: &Cursor<'_>,
    step_type: &str,
    commands: &'c [String],
) -> Option<&'c str> {
    let earlier = earlier_steps(cursor);
    let mut done = earlier.iter().filter_map(|it| it.action.operation());
    let due = match done.rfind(|it| it.plans() || *it == Operation::Init) {
        Some(Operation::Plan) => "apply",
        Some(Operation::PlanDestroy) => "destroy",
        Some(Operation::PlanRefresh) => "apply-refresh-only",
        Some(_) => "plan",
        None => "init",
    };
    let typed = cursor.probed.typed.to_ascii_lowercase();
    let commands = commands.iter().map(String::as_str);
    let known = commands.filter(|it| {
        classify(step_type, Some(it), None).operation().is_some_and(|it| it != Operation::Unknown)
    });
    let rank = |command: &str| {
        let has_word = command.starts_with(&typed) || command.contains(&format!("-{typed}"));
        let fit = (command != typed, !has_word, command != due, !command.starts_with(&typed));
        (has_word || command == due).then_some((fit, command.len()))
    };
    known.filter_map(|it| Some((rank(it)?, it))).min().map(|(_, command)| command)
}

/// Those of the stage that stand above the cursor.
fn earlier_steps<'a>(cursor: &Cursor<'a>) -> Vec<&'a Unit<'a>> {
    let (run, here) = (cursor.run, cursor.probe.range().start);
    let units = run.descendants(cursor.stage().unwrap_or(run.root())).iter();
    units.filter(|it| run.own_location(it.mark).range.end < here).collect()
}
