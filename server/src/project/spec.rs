//! What is particular to one type of stage or step, typed and the same for v0 and v1.

use super::{Value, View};
use crate::model::{Operation, Scope};

#[derive(Clone, Debug, Default)]
pub enum Spec<'a> {
    #[default]
    None,
    /// The names of the barriers that a pipeline declares, and whether it surely has no others.
    Pipeline {
        barriers: Vec<Value<'a>>,
        has_all_barriers: bool,
        /// Whether a run may leave out stages.
        may_skip_stages: bool,
    },
    Stage(StageSpec<'a>),
    Queue(Queue<'a>),
    Barrier(Option<Value<'a>>),
    Wait(Option<Value<'a>>),
    Approval(Box<Approvers<'a>>),
    Infra(Box<Infra<'a>>),
}

#[derive(Clone, Debug, Default)]
pub struct StageSpec<'a> {
    /// Where an IaCM stage names its workspace.
    pub workspace: Option<Value<'a>>,
    pub chain: Option<Box<Chain<'a>>>,
    pub deployment: Option<Box<Deployment<'a>>>,
    /// Harness runs such a stage as a matrix of its services and environments.
    pub deploys_many: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StageType {
    Iacm,
    Deployment,
    Custom,
    Approval,
    Ci,
    SecurityTests,
    /// It starts another pipeline.
    Chain,
    Other,
}

impl StageType {
    pub(super) fn named(name: &str) -> Self {
        match name {
            "IACM" => Self::Iacm,
            "Deployment" => Self::Deployment,
            "Custom" => Self::Custom,
            "Approval" => Self::Approval,
            "CI" => Self::Ci,
            "SecurityTests" => Self::SecurityTests,
            "Pipeline" => Self::Chain,
            _ => Self::Other,
        }
    }
}

/// What a stage deploys, and where.
#[derive(Clone, Debug)]
pub struct Deployment<'a> {
    pub deployment_type: Option<Value<'a>>,
    pub services: Vec<Target<'a>>,
    pub environments: Vec<Target<'a>>,
}

/// A service, an environment or an infrastructure, as a stage names it.
#[derive(Clone, Debug, Default)]
pub struct Target<'a> {
    pub reference: Option<Value<'a>>,
    pub inputs: Option<View<'a>>,
    /// The earlier stage that names it instead.
    pub from_stage: Option<&'a str>,
    pub infrastructures: Vec<Target<'a>>,
}

/// The pipeline that a stage starts.
#[derive(Clone, Debug)]
pub struct Chain<'a> {
    pub pipeline: Option<&'a str>,
    pub scope: Scope<'a>,
    pub inputs: Option<View<'a>>,
    pub input_sets: Option<Value<'a>>,
    pub outputs: Option<View<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Queue<'a> {
    pub key: Option<Value<'a>>,
    pub scope: Option<Value<'a>>,
}

/// Who may grant an approval, and what they are asked.
#[derive(Clone, Debug)]
pub struct Approvers<'a> {
    /// The mapping that holds the settings.
    pub settings: Value<'a>,
    /// The mapping that holds the user groups. In v1 it is `settings`.
    pub holder: Option<Value<'a>>,
    /// What that mapping calls them.
    pub groups_key: &'static str,
    pub groups: Option<Value<'a>>,
    pub service_accounts: Option<Value<'a>>,
    pub minimum_count: Option<Value<'a>>,
    /// The switch that keeps whoever started the run from approving it, and its key.
    pub excludes_starter: Option<Value<'a>>,
    pub excludes_starter_key: &'static str,
    /// The names of the inputs that an approver fills in.
    pub inputs: Vec<Value<'a>>,
}

/// A step that may plan or change infrastructure.
#[derive(Clone, Debug, Default)]
pub struct Infra<'a> {
    /// The word that says what it does.
    pub command: Option<Value<'a>>,
    /// A generic Plugin step's image.
    pub image: Option<Value<'a>>,
    /// The workspace that a generic Plugin step names for itself.
    pub workspace: Option<Value<'a>>,
    /// What its environment turns `plan` into.
    pub plans_as: Option<Operation>,
    /// Whether it is limited to some resources.
    pub has_targets: bool,
    /// The `provisionerIdentifier` of a step of Continuous Delivery.
    pub provisioner: Option<Value<'a>>,
    pub folder: Option<Value<'a>>,
}

/// The output variables that a step declares.
#[derive(Clone, Debug)]
pub struct Outputs<'a> {
    pub names: Vec<Value<'a>>,
    /// The key and the scope under which `exportedVariables` has them.
    pub alias: Option<(Value<'a>, Option<&'a str>)>,
}
