//! The keys that give a pipeline its structure, and those of the steps that the rules concern.

use super::{Table, look_up};
use crate::model::catalogue::Shape;

pub fn key(shape: &Shape, name: &str) -> Option<&'static str> {
    look_up(KEYS, &shape.name, name)
}

const UNITS: &str = "Pipeline Stage Step StepGroup v1/Pipeline v1/StageItems v1/StepItems";
const ITEMS: &str = "StageItem StepItem v1/StageItems v1/StepItems";
const ENTITIES: &str = "Pipeline Template InputSet OverlayInputSet trigger/trigger";
const LINKS: &str = "PipelineLink StageLink StepGroupLink StepLink";
const QUEUES: &str = "QueueStepInfo v1/UnifiedQueueStepNode.queue";
const CONDITIONS: &str = "StageWhenCondition StepWhenCondition";

#[rustfmt::skip]
const KEYS: &Table = &[
    ("Document v1/Document", "pipeline", "A pipeline: stages that run in turn, each with its own steps."),
    ("Document v1/Document", "template", "A reusable pipeline, stage, group or step. Callers fill in the values that are `<+input>` here."),
    ("Document", "inputSet", "Values for a pipeline's runtime inputs, in a sparse copy of that pipeline."),
    ("Document", "overlayInputSet", "Several input sets as one. Later ones win."),
    ("Document", "trigger", "Starts a pipeline on an event or a schedule, and gives it its inputs."),
    (ENTITIES, "orgIdentifier", "The organisation that this belongs to."),
    (ENTITIES, "projectIdentifier", "The project that this belongs to."),
    (UNITS, "identifier", "The name that expressions and inputs use. It has letters, digits and `_`, starts with no digit, and differs from its siblings'."),
    (UNITS, "id", "The name that expressions use."),
    (UNITS, "name", "The name that Harness shows. Expressions use the identifier instead."),
    (UNITS, "timeout", "How long this may take, such as `1h 30m`. The units are `w`, `d`, `h`, `m` and `s`."),
    (UNITS, "variables", "Values that expressions can read by name."),
    (UNITS, "when", "Decides whether this runs. What is skipped counts as a success."),
    (UNITS, "if", "Decides whether this runs."),
    (UNITS, "strategy", "Runs copies of this in a loop. The copies run at once unless `maxConcurrency` limits them, and each one's identifier gains a suffix."),
    (UNITS, "failureStrategies", "What to do after each kind of error. A step's entry wins over its group's, and that over the stage's."),
    (UNITS, "delegateSelectors", "The tags that a delegate must have to do this work."),
    (UNITS, "template", "Takes the body from a template."),
    (UNITS, "stages", "The stages, which run in turn unless they are in a `parallel` or state what they depend on."),
    ("Stage", "type", "The kind of stage, which decides the steps that it admits."),
    ("Step", "type", "The kind of step, which decides what its `spec` holds."),
    ("Stage Step", "spec", "The settings that belong to this `type`."),
    ("Stage v1/StageItems", "dependsOn", "The stages that must end first. With it, the order in the file means nothing."),
    ("v1/StageItems v1/StepItems", "needs", "What must end first."),
    ("Pipeline", "flowControl", "Declares the barriers that Barrier steps refer to."),
    ("Pipeline", "allowStageExecutions", "Lets a run leave out stages. That includes a stage with a Queue or an approval."),
    (ITEMS, "stage", "A stage: steps that share a clock and a place to run."),
    (ITEMS, "step", "A step: one action in a stage."),
    (ITEMS, "stepGroup", "Steps that share settings. The group's identifier is part of their paths in expressions."),
    (ITEMS, "group", "Stages or steps that share settings."),
    (ITEMS, "parallel", "Items that start together. What follows waits for them all, and they cannot read each other's outputs."),
    (ITEMS, "insert", "A place in a template where the caller adds its own steps or stages."),
    (ITEMS, "queue", "Waits until no other run holds the key, then takes it."),
    (ITEMS, "approval", "Holds the run until it is approved."),
    (ITEMS, "barrier", "Waits until every other use of this barrier is reached."),
    ("*", "execution", "The stage's steps."),
    ("Execution StepGroup v1/StageItems", "steps", "The steps, which run in turn unless they are in a `parallel`."),
    ("Execution", "rollbackSteps", "Steps that undo the stage's work after a failure. They do not run when the stage's own timeout expires."),
    ("StepGroup", "stepGroupInfra", "Runs the group's steps as containers in one pod, whose files go when the group ends. Of the approvals, only HarnessApproval works there."),
    ("IACMStageConfigImpl v1/StageItems", "workspace", "The IaCM workspace, and so the state, that this stage works on."),
    (QUEUES, "key", "Runs with the same key take turns, across the whole account. It is compared exactly, once its expressions are filled in."),
    (QUEUES, "scope", "When the key is released: at the end of this stage, or of the whole run."),
    ("IACMTerraformPluginInfo IACMOpenTofuPluginInfo IACMTerragruntPluginInfo", "command", "What the step does to the workspace. The step's name has no effect."),
    ("IACMApprovalInfo", "autoApprove", "Skips the review when the plan has no changes."),
    ("HarnessApprovalStepInfo", "approvers", "Who may approve, and how many must."),
    ("HarnessApprovalStepInfo", "approverInputs", "Values that the approver gives. Later steps read them under `output.approverInputs`."),
    ("Approvers", "userGroups", "The groups whose members may approve."),
    ("Approvers", "minimumCount", "How many people must approve."),
    ("Approvers", "disallowPipelineExecutor", "Bars whoever started the run from approving it."),
    ("*", "barrierRef", "A barrier declared under the pipeline's `flowControl`. All its uses must be able to run at once."),
    ("*", "provisionerIdentifier", "Ties a plan to the apply, destroy or rollback with the same value."),
    ("*", "outputVariables", "Values that later steps read under `output.outputVariables`."),
    ("*", "useFromStage", "Takes this setting from an earlier stage."),
    (CONDITIONS, "condition", "An expression that must be true as well. It needs no `<+ >` around the whole."),
    (CONDITIONS, "stageStatus", "How the stage must have gone so far."),
    (CONDITIONS, "pipelineStatus", "How the run must have gone so far."),
    ("Strategy", "matrix", "One copy for each combination of the axes' values, read as `<+matrix.AXIS>`."),
    ("Strategy", "repeat", "One copy for each item, read as `<+repeat.item>`, or a number of copies."),
    ("Strategy", "parallelism", "A number of identical copies."),
    ("OnFailureConfig", "errors", "The kinds of error that this entry handles."),
    ("OnFailureConfig", "action", "What to do after one of these errors."),
    (LINKS, "templateRef", "The template's identifier. It starts with `org.` or `account.` for a template above the project."),
    (LINKS, "versionLabel", "The version to use. Without it Harness takes the one marked stable, which the files do not show."),
    (LINKS, "templateInputs", "Values for what the template leaves as `<+input>`. Harness drops any others."),
    (LINKS, "templateOverrides", "Replaces settings that the template lists under `allowedOverrides`."),
    ("Template", "versionLabel", "The version that this file holds."),
    ("Template", "spec", "The body, without the name and identifier that each caller gives."),
    ("PipelineStageConfig", "pipeline", "The pipeline that this stage starts, as a run of its own."),
    ("PipelineStageConfig", "inputs", "Values for the chained pipeline's runtime inputs."),
    ("*", "inputSetReferences", "Input sets to take values from. Later ones win."),
    ("*", "inputSetRefs", "Input sets to take values from. Later ones win."),
    ("*", "inputYaml", "Values for the pipeline's runtime inputs, as a string that holds a sparse copy of it."),
    ("*", "pipelineIdentifier", "The pipeline that this is for."),
];
