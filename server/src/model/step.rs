//! What a step does, told by its type and command and never by its name.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Queue,
    Barrier,
    Approval(Approval),
    Infra(Tool, Operation),
    Wait,
    /// Tells someone or asks a policy, and changes nothing that an approval would guard.
    Notice,
    Other,
    /// Could be anything: a template that is not here, an unfilled insert, a broken item.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Approval {
    Harness,
    Iacm,
    Jira,
    ServiceNow,
    Custom,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    /// IaCM's Terraform, OpenTofu and Terragrunt steps, and their generic Plugin form.
    Terraform,
    Cdk,
    /// The Terraform, Terragrunt and Terraform Cloud steps of Continuous Delivery.
    Delivery,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Init,
    /// Changes nothing and leaves no plan: `validate`, `fmt`, `synth`.
    Check,
    DetectDrift,
    Plan,
    PlanDestroy,
    PlanRefresh,
    Apply,
    Destroy,
    ApplyRefresh,
    /// Changes state or infrastructure without an earlier plan: `import`, an inline apply.
    Change,
    Unknown,
}

impl Operation {
    pub fn plans(self) -> bool {
        matches!(self, Self::Plan | Self::PlanDestroy | Self::PlanRefresh)
    }

    /// The plan that this operation carries out.
    pub fn needed_plan(self) -> Option<Self> {
        match self {
            Self::Apply => Some(Self::Plan),
            Self::Destroy => Some(Self::PlanDestroy),
            Self::ApplyRefresh => Some(Self::PlanRefresh),
            _ => None,
        }
    }

    pub fn changes(self) -> bool {
        self == Self::Change || self.needed_plan().is_some()
    }
}

impl Action {
    pub fn operation(self) -> Option<Operation> {
        match self {
            Self::Infra(_, operation) => Some(operation),
            _ => None,
        }
    }

    pub fn plans(self) -> bool {
        self.operation().is_some_and(Operation::plans)
    }

    pub fn changes(self) -> bool {
        self.operation().is_some_and(Operation::changes)
    }

    pub fn is_approval(self) -> bool {
        matches!(self, Self::Approval(_))
    }
}

/// For a type that may plan or change infrastructure, where its `spec` says which.
pub fn command_paths(step_type: &str) -> Option<&'static [&'static str]> {
    Some(match step_type {
        "Plugin" => &["settings.command"],
        "TerraformPlan" | "TerragruntPlan" => {
            &["configuration.command", "cloudCliConfiguration.command"]
        }
        "TerraformApply" | "TerraformDestroy" | "TerragruntApply" | "TerragruntDestroy" => {
            &["configuration.type"]
        }
        "TerraformCloudRun" => &["runType"],
        "TerraformRollback" | "TerragruntRollback" | "TerraformCloudRollback" => &[],
        "IACMTerraformPlugin"
        | "IACMOpenTofuPlugin"
        | "IACMTerragruntPlugin"
        | "IACMAwsCdkPlugin" => &["command"],
        _ => return None,
    })
}

const NOTICES: [&str; 4] = ["Email", "Jira", "ServiceNow", "Policy"];

/// `command` is the value at [`command_paths`], when it is known. `image` is a Plugin step's.
pub fn classify(step_type: &str, command: Option<&str>, image: Option<&str>) -> Action {
    use Operation::*;
    let delivery = |operation| Action::Infra(Tool::Delivery, operation);
    match (step_type, command) {
        ("Queue", _) => Action::Queue,
        ("Barrier", _) => Action::Barrier,
        ("HarnessApproval", _) => Action::Approval(Approval::Harness),
        ("IACMApproval", _) => Action::Approval(Approval::Iacm),
        ("JiraApproval", _) => Action::Approval(Approval::Jira),
        ("ServiceNowApproval", _) => Action::Approval(Approval::ServiceNow),
        ("CustomApproval", _) => Action::Approval(Approval::Custom),
        ("IACMTerraformPlugin" | "IACMOpenTofuPlugin" | "IACMTerragruntPlugin", _) => {
            terraform(command)
        }
        ("Plugin", _) if image.is_some_and(is_terraform_image) => terraform(command),
        ("IACMAwsCdkPlugin", _) => cdk(command),
        ("TerraformPlan" | "TerragruntPlan", Some("Destroy")) => delivery(PlanDestroy),
        ("TerraformPlan" | "TerragruntPlan", _) => delivery(Plan),
        ("TerraformApply" | "TerragruntApply", Some("InheritFromPlan")) => delivery(Apply),
        ("TerraformDestroy" | "TerragruntDestroy", Some("InheritFromPlan")) => delivery(Destroy),
        ("TerraformApply" | "TerraformDestroy" | "TerragruntApply" | "TerragruntDestroy", _) => {
            delivery(Change)
        }
        ("TerraformRollback" | "TerragruntRollback" | "TerraformCloudRollback", _) => {
            delivery(Change)
        }
        ("TerraformCloudRun", Some("Plan")) => delivery(Plan),
        ("TerraformCloudRun", Some("PlanOnly")) => delivery(Check),
        ("TerraformCloudRun", Some("Apply")) => delivery(Apply),
        ("TerraformCloudRun", Some("PlanAndApply" | "PlanAndDestroy" | "RefreshState")) => {
            delivery(Change)
        }
        ("TerraformCloudRun", _) => delivery(Unknown),
        ("Wait", _) => Action::Wait,
        _ if NOTICES.iter().any(|it| step_type.starts_with(it)) => Action::Notice,
        _ => Action::Other,
    }
}

/// The v0 type of the IaCM step that a v1 `uses` names, with or without its `@version`.
pub fn v1_step_type(uses: &str) -> Option<&'static str> {
    match uses.split('@').next()? {
        "terraformStep" => Some("IACMTerraformPlugin"),
        "openTofuStep" => Some("IACMOpenTofuPlugin"),
        _ => None,
    }
}

fn is_terraform_image(image: &str) -> bool {
    let name = image.rsplit('/').next().unwrap_or(image).replace('_', "-");
    ["harness-terraform", "harness-tofu"].iter().any(|known| name.starts_with(known))
}

fn terraform(command: Option<&str>) -> Action {
    let operation = match command.unwrap_or_default() {
        "init" => Operation::Init,
        "validate" | "fmt" => Operation::Check,
        "detect-drift" => Operation::DetectDrift,
        "plan" => Operation::Plan,
        "plan-destroy" => Operation::PlanDestroy,
        "plan-refresh-only" => Operation::PlanRefresh,
        "apply" => Operation::Apply,
        "destroy" => Operation::Destroy,
        "apply-refresh-only" => Operation::ApplyRefresh,
        "import" | "removed" | "migrate-state" => Operation::Change,
        _ => Operation::Unknown,
    };
    Action::Infra(Tool::Terraform, operation)
}

fn cdk(command: Option<&str>) -> Action {
    let operation = match command.unwrap_or_default() {
        "bootstrap" => Operation::Init,
        "synth" => Operation::Check,
        "drift" => Operation::DetectDrift,
        "diff" => Operation::Plan,
        "deploy" => Operation::Apply,
        "destroy" => Operation::Destroy,
        _ => Operation::Unknown,
    };
    Action::Infra(Tool::Cdk, operation)
}
