//! Types of stages and steps, and other values with a meaning of their own.

use super::{CONDITIONS, QUEUES, Table, look_up};
use crate::model::catalogue::Shape;

/// A value under one of a shape's keys.
pub fn value(shape: &Shape, value: &str) -> Option<&'static str> {
    look_up(VALUES, &shape.name, value)
}

pub fn step_type(name: &str) -> Option<&'static str> {
    look_up(VALUES, "Step", name)
}

const IACM: &str = "IACMTerraformPluginInfo IACMOpenTofuPluginInfo IACMTerragruntPluginInfo";
const PROVISIONERS: &str = "Terraform* Terragrunt*";

#[rustfmt::skip]
const VALUES: &Table = &[
    ("Stage", "IACM", "Plans and changes infrastructure in one workspace."),
    ("Stage", "Deployment", "Deploys a service to an environment. It needs a failure strategy for `AllErrors`."),
    ("Stage", "Custom", "Runs steps with no service to deploy."),
    ("Stage", "Approval", "Holds the run until it is approved."),
    ("Stage", "CI", "Builds and tests code. It admits no Queue step."),
    ("Stage", "SecurityTests", "Runs security scanners."),
    ("Stage", "Pipeline", "Starts another pipeline and waits for it. That one is a run of its own, so it cannot take a key that this run holds."),
    ("Step", "Queue", "Waits until no other run holds the key, then takes it. Put it before the plan, or the plan may be stale by the time it is applied."),
    ("Step", "Barrier", "Waits until every other use of its barrier is reached."),
    ("Step", "Wait", "Pauses for a fixed time."),
    ("Step", "HarnessApproval", "Holds the run until people approve it in Harness. The stage's and the pipeline's clocks run on while it waits."),
    ("Step", "IACMApproval", "Holds the run until someone approves the plan. It goes between the plan and the apply, and the machine stays up while it waits."),
    ("Step", "JiraApproval", "Holds the run until a Jira issue meets its criteria. It does not work in a container step group."),
    ("Step", "ServiceNowApproval", "Holds the run until a ServiceNow ticket meets its criteria. It does not work in a container step group."),
    ("Step", "CustomApproval", "Holds the run until a script's output meets its criteria. It does not work in a container step group."),
    ("Step", "IACMTerraformPlugin", "Runs one Terraform command on the stage's workspace."),
    ("Step", "IACMOpenTofuPlugin", "Runs one OpenTofu command on the stage's workspace."),
    ("Step", "IACMTerragruntPlugin", "Runs one Terragrunt command on the stage's workspace."),
    ("Step", "IACMAwsCdkPlugin", "Runs one AWS CDK command on the stage's workspace. `diff` is its plan; `deploy` and `destroy` make changes."),
    ("Step", "TerraformPlan", "Makes a Terraform plan. It only plans, whether its command is `Apply` or `Destroy`."),
    ("Step", "TerraformApply", "Applies a Terraform plan, or a configuration of its own."),
    ("Step", "TerraformDestroy", "Destroys what a Terraform configuration made."),
    ("Step", "TerraformRollback", "Puts back the last Terraform configuration that was applied with success."),
    ("Step", "TerraformCloudRun", "Starts a run in Terraform Cloud. Its `runType` says whether it plans, applies or both."),
    ("Step", "TerragruntPlan", "Makes a Terragrunt plan. It only plans, whether its command is `Apply` or `Destroy`."),
    ("Step", "TerragruntApply", "Applies a Terragrunt plan, or a configuration of its own."),
    ("Step", "TerragruntDestroy", "Destroys what a Terragrunt configuration made."),
    ("Step", "ShellScript", "Runs a script on a delegate or a remote host."),
    ("Step", "Run", "Runs a command in a container or on the build machine."),
    ("Step", "Plugin", "Runs a container image with settings."),
    ("Step", "Http", "Sends an HTTP request and checks the response."),
    (QUEUES, "Stage", "The key is released when this stage ends."),
    (QUEUES, "Pipeline", "The key is released when the whole run ends."),
    (IACM, "init", "Fetches providers and modules. It comes before the other commands."),
    (IACM, "validate", "Checks the configuration and changes nothing."),
    (IACM, "fmt", "Checks the formatting and changes no infrastructure."),
    (IACM, "plan", "Works out the changes that `apply` will make."),
    (IACM, "plan-destroy", "Works out what `destroy` will remove."),
    (IACM, "plan-refresh-only", "Works out how the state differs from the real infrastructure."),
    (IACM, "detect-drift", "Fails the run if the real infrastructure differs from the state."),
    (IACM, "apply", "Makes the changes of the `plan` before it."),
    (IACM, "destroy", "Removes what the `plan-destroy` before it lists."),
    (IACM, "apply-refresh-only", "Brings the state into line with the real infrastructure."),
    (IACM, "import", "Adds existing resources to the state."),
    (IACM, "removed", "Takes resources out of the state."),
    (PROVISIONERS, "InheritFromPlan", "Uses an earlier plan of this stage with the same `provisionerIdentifier`."),
    (PROVISIONERS, "InheritFromApply", "Uses the configuration last applied with the same `provisionerIdentifier`."),
    (CONDITIONS, "Success", "Runs if nothing has failed so far."),
    (CONDITIONS, "Failure", "Runs only after a failure."),
    (CONDITIONS, "All", "Runs whether or not anything has failed."),
    ("OnFailureConfig", "AllErrors", "Every error that no entry beside this one names. That includes a timeout and a rejected approval."),
    ("FailureAction", "Ignore", "Goes on as if the step had not failed. For an approval, that opens the gate unapproved."),
    ("FailureAction", "MarkAsSuccess", "Counts the step as a success. For an approval, that opens the gate unapproved."),
    ("FailureAction", "Retry", "Tries the step again, up to `retryCount` times."),
    ("FailureAction", "ManualIntervention", "Waits for a person to choose what happens."),
    ("FailureAction", "StageRollback", "Runs the stage's `rollbackSteps`."),
];
