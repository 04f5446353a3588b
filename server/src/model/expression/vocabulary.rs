//! The roots and fields of expressions that Harness provides, and the values of those that have
//! few. Rules, completion and hover share it, and a new fact is one row.
//!
//! In a path here, any stage is `stage`, any step group `stepGroup` and any step `step`.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

pub fn describe(path: &str) -> Option<&'static str> {
    PATHS.iter().find(|(own, _)| *own == path).map(|(_, text)| *text)
}

/// The names to offer right below a path, or the roots for the empty one, each with its text.
pub fn described_fields(path: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    PATHS.iter().filter_map(move |&(own, text)| {
        let (parent, name) = own.rsplit_once('.').unwrap_or(("", own));
        (parent == path && parent != "input").then_some((name, text))
    })
}

/// Every name that is known below a path.
pub fn fields(path: &str) -> impl Iterator<Item = &'static str> {
    let is_unit = is_unit(path);
    let rows = MORE_FIELDS.iter().filter(move |(own, ..)| *own == path || (is_unit && *own == "*"));
    let more = rows.flat_map(|(.., names)| names.split_ascii_whitespace());
    described_fields(path).map(|(name, _)| name).chain(more)
}

pub fn has_field(path: &str, name: &str) -> bool {
    static KNOWN: LazyLock<FxHashSet<(&str, &str)>> = LazyLock::new(|| {
        let described = PATHS.iter().map(|(path, _)| path.rsplit_once('.').unwrap_or(("", path)));
        let more =
            MORE_FIELDS.iter().flat_map(|row| row.2.split_ascii_whitespace().map(|it| (row.0, it)));
        described.chain(more).collect()
    });
    let known: &FxHashSet<(&str, &str)> = &KNOWN;
    known.contains(&(path, name)) || (is_unit(path) && known.contains(&("*", name)))
}

fn is_unit(path: &str) -> bool {
    matches!(path, "pipeline" | "stage" | "stepGroup" | "step")
}

/// The field that Harness has for a name that people guess, or know from another system.
pub fn meant(path: &str, name: &str) -> Option<&'static str> {
    let has = |words: &str, word| words.split(' ').any(|it| it == word);
    GUESSES.iter().find(|row| has(row.0, path) && has(row.1, name)).map(|row| row.2)
}

/// Those of Java's `String` that pipelines use.
pub const TEXT_METHODS: &str = "charAt concat contains endsWith equals equalsIgnoreCase indexOf isBlank \
    isEmpty lastIndexOf length matches replace replaceAll replaceFirst split startsWith strip substring \
    toLowerCase toString toUpperCase trim";

/// Parents, names that they lack, and the name that is meant.
#[rustfmt::skip]
const GUESSES: &[(&str, &str, &str)] = &[
    ("", "workflow", "pipeline"),
    ("", "organization organisation", "org"),
    ("variable", "organization organisation", "org"),
    ("pipeline stage step org project account service env workspace", "id", "identifier"),
    ("pipeline", "buildNumber buildId runNumber number", "sequenceId"),
    ("pipeline", "url", "executionUrl"),
    ("pipeline", "startTime", "startTs"),
    ("pipeline stage stepGroup", "var vars", "variables"),
    ("codebase", "commit commitId sha", "commitSha"),
    ("codebase", "branchName", "branch"),
    ("repeat", "value", "item"),
];

/// The event, by a trigger's source or event type, if it surely lacks this field of `trigger`.
pub fn event_lacking(kind: &str, field: &str) -> Option<&'static str> {
    const GIT: &str =
        "branch tag sourceBranch targetBranch commitSha prNumber prTitle gitUser repoUrl";
    const LACKS: [(&str, &str, &[&str]); 4] = [
        ("Scheduled", "a schedule", &[GIT, "payload artifact"]),
        ("Artifact", "a new artifact", &[GIT]),
        ("Push", "a push", &["prNumber prTitle artifact"]),
        ("PullRequest", "a pull request", &["tag artifact"]),
    ];
    let (_, event, fields) = LACKS.iter().find(|row| row.0 == kind)?;
    fields.iter().flat_map(|it| it.split(' ')).any(|it| it == field).then_some(event)
}

/// How far `fields` tells what lies below a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    /// Users choose the names, or nothing is known.
    Nothing,
    /// There are others, so only a near miss is a mistake.
    Common,
    All,
}

pub fn coverage(path: &str) -> Coverage {
    MORE_FIELDS.iter().find(|row| row.0 == path).map_or(Coverage::Nothing, |row| row.1)
}

/// Whether a text is a path of Harness's, rather than a file's name or another tool's property.
pub fn is_surely_a_path(text: &str) -> bool {
    let mut names = text.split(['.', '(']);
    match (names.next(), names.next()) {
        (Some("serviceVariables" | "matrix"), Some(name)) => !name.is_empty(),
        (Some("steps" | "stages"), Some(_)) => text.contains(".output."),
        (Some(root), Some(field)) => root != "input" && has_field(root, field),
        _ => false,
    }
}

/// The values of a field that has few.
#[derive(Clone, Copy, Debug)]
pub struct Values {
    usual: &'static str,
    rare: &'static str,
}

impl Values {
    pub fn of(path: &str) -> Option<Self> {
        let row = VALUES.iter().find(|(paths, ..)| paths.split(' ').any(|own| own == path))?;
        Some(Self { usual: row.1, rare: row.2 })
    }

    /// Those to show.
    pub fn usual(self) -> impl Iterator<Item = &'static str> {
        self.usual.split_ascii_whitespace()
    }

    pub fn contains(self, value: &str) -> bool {
        self.usual().chain(self.rare.split_ascii_whitespace()).any(|own| own == value)
    }

    /// The value that Harness has for another system's word.
    pub fn synonym(self, word: &str) -> Option<&'static str> {
        let is_meant =
            |(words, _): &&(&str, _)| words.split(' ').any(|it| it.eq_ignore_ascii_case(word));
        SYNONYMS.iter().filter(is_meant).map(|row| row.1).find(|value| self.contains(value))
    }
}

/// Paths, their usual values, and those that are rare or not documented.
#[rustfmt::skip]
const VALUES: &[(&str, &str, &str)] = &[
    ("pipeline.status stage.status stepGroup.status step.status",
        "SUCCEEDED FAILED IGNORE_FAILED SKIPPED ABORTED EXPIRED APPROVAL_REJECTED RUNNING",
        "ERRORED QUEUED PAUSED PAUSING SUSPENDED DISCONTINUING NO_OP FREEZE_FAILED WAIT_STEP_RUNNING \
         APPROVAL_WAITING ASYNC_WAITING INPUT_WAITING INTERVENTION_WAITING RESOURCE_WAITING TASK_WAITING TIMED_WAITING"),
    ("pipeline.triggerType", "MANUAL WEBHOOK WEBHOOK_CUSTOM SCHEDULER_CRON ARTIFACT MANIFEST", "MULTI_REGION_ARTIFACT SYSTEM_EVENT"),
    ("pipeline.executionMode", "NORMAL POST_EXECUTION_ROLLBACK PIPELINE_ROLLBACK", ""),
    ("pipeline.storeType", "inline remote", "INLINE REMOTE"),
    ("trigger.type", "Webhook Scheduled Custom Artifact Manifest", "MultiRegionArtifact SystemEvent"),
    ("trigger.event", "PR PUSH", "RELEASE CREATE DELETE BRANCH TAG ISSUE_COMMENT PR_COMMENT PR_REVIEW MERGE_QUEUE"),
    ("codebase.build.type", "branch tag PR Push", "commitSha"),
    ("env.type", "Production PreProduction", ""),
];

const SYNONYMS: &[(&str, &str)] = &[
    ("success successful passed ok", "SUCCEEDED"),
    ("failure fail error", "FAILED"),
    ("pull_request pullrequest merge_request mergerequest mr", "PR"),
    ("cron schedule scheduled", "SCHEDULER_CRON"),
    ("cron schedule scheduler_cron", "Scheduled"),
    ("prod", "Production"),
];

/// The names that are not worth offering, by their parent. `*` is any stage, group, step or pipeline.
#[rustfmt::skip]
const MORE_FIELDS: &[(&str, Coverage, &str)] = &[
    ("", Coverage::Common, "INFRA_KEY INFRA_KEY_SHORT_ID approval artifact configFile configFiles eventPayload \
        exportedVariables expression fileStore httpMethod httpResponseBody httpResponseCode httpUrl inputSet instance json \
        kubernetes manifest manifestConfig notification output pcf properties regex rollbackArtifact rollbackSteps \
        secretManager serviceConfig serviceVariableOverrides shell spec stageVariables stages ticket variables xml"),
    ("*", Coverage::Nothing, "identifier name description type tags timeout when variables spec template strategy matrix repeat \
        delegateSelectors failureStrategies status currentStatus liveStatus startTs endTs executionId executionUrl \
        nodeExecutionId runtimeId setupId retryCount identifierPostFix output outcome failureInfo stepInputs"),
    ("pipeline", Coverage::All, "allowStageExecutions branchSeqId execution fixedInputsOnRerun flowControl notificationRules orgIdentifier \
        originalExecution projectIdentifier properties repo resumedExecutionId selectedStages stages"),
    ("pipeline.triggeredBy", Coverage::Common, "triggerIdentifier triggerDisplayName"),
    ("stage", Coverage::Common, "pipeline"),
    ("stepGroup", Coverage::Common, "steps getParentStepGroup"),
    ("step", Coverage::Common, ""),
    ("step.output", Coverage::Common, "outputVariables approverInputs approvalActivities httpResponseBody httpResponseCode"),
    ("execution", Coverage::Common, "steps rollbackSteps"),
    ("repeat", Coverage::All, "partition"),
    ("strategy", Coverage::Common, "node currentStatus matrix repeat totalIterations"),
    ("secrets", Coverage::All, ""),
    ("org", Coverage::Common, "description tags"),
    ("project", Coverage::Common, "description tags"),
    ("account", Coverage::Common, "companyName"),
    ("trigger", Coverage::Common, "baseCommitSha connectorRef eventPayload header manifest repoUrl sourceRepo"),
    ("codebase", Coverage::All, "baseCommitSha commitRef commits connectorRef gitUser gitUserAvatar gitUserEmail gitUserId \
        mergeSha prTitle pullRequestBody pullRequestLink repoName state"),
    ("service", Coverage::Common, "description gitOpsEnabled tags type variables"),
    ("env", Coverage::Common, "description envGroupName envGroupRef tags"),
    ("infra", Coverage::Common, "connector connectorRef infraIdentifier releaseName tags variables"),
    ("artifacts", Coverage::Common, ""),
    ("artifacts.primary", Coverage::Common, "connectorRef filePath identifier imagePath imagePullSecret label metadata path tags type"),
    ("artifact", Coverage::Common, "connectorRef filePath identifier image imagePath imagePullSecret label metadata path tag tags type"),
    ("workspace", Coverage::Common, "provisionerVersion tags"),
];

/// The names that completion offers, each with its text. The first sentence stands alone.
#[rustfmt::skip]
const PATHS: &[(&str, &str)] = &[
    ("input", "A value that is given when the run starts, or by an input set, a trigger or a template's caller."),
    ("input.default", "The value when none is given."),
    ("input.allowedValues", "The values to choose from, separated by commas."),
    ("input.selectOneFrom", "The values to choose one of, separated by commas."),
    ("input.selectManyFrom", "The values to choose several of, separated by commas."),
    ("input.regex", "A pattern that the value must match."),
    ("input.executionInput", "Asks for the value when the run gets here."),
    ("inputs", "The pipeline's inputs."),
    ("pipeline", "This run, with its variables and stages."),
    ("pipeline.identifier", "The pipeline's identifier."),
    ("pipeline.name", "The pipeline's name."),
    ("pipeline.executionId", "An identifier that differs in every run."),
    ("pipeline.sequenceId", "The number of this run."),
    ("pipeline.executionUrl", "The address of this run's page."),
    ("pipeline.startTs", "When the run started, in milliseconds since 1970."),
    ("pipeline.triggerType", "How the run was started."),
    ("pipeline.executionMode", "Whether this is a normal run or a rollback."),
    ("pipeline.storeType", "Whether the pipeline is kept in Harness or in Git."),
    ("pipeline.branch", "The branch that the pipeline was read from."),
    ("pipeline.tags", "The pipeline's tags, by name."),
    ("pipeline.triggeredBy", "Who or what started the run."),
    ("pipeline.triggeredBy.name", "The name of the person or trigger that started the run."),
    ("pipeline.triggeredBy.email", "The address of the person who started the run."),
    ("stage", "The stage around this value."),
    ("stage.identifier", "The stage's identifier."),
    ("stage.name", "The stage's name."),
    ("stage.status", "How the stage went."),
    ("stepGroup", "The innermost step group around this value."),
    ("stepGroup.identifier", "The group's identifier."),
    ("stepGroup.name", "The group's name."),
    ("step", "The step around this value."),
    ("step.output", "What the step produced."),
    ("step.status", "How the step went."),
    ("step.identifier", "The step's identifier."),
    ("step.name", "The step's name."),
    ("step.spec", "The step's settings."),
    ("execution", "The steps of this stage."),
    ("steps", "The steps in the nearest list around this value."),
    ("matrix", "The value of each axis in this copy of the loop."),
    ("repeat", "This copy of a `repeat` loop."),
    ("repeat.item", "The item that this copy is for."),
    ("strategy", "The loop around this value."),
    ("strategy.iteration", "The number of this copy, from 0."),
    ("strategy.iterations", "How many copies there are."),
    ("strategy.identifierPostFix", "The suffix on this copy's identifier."),
    ("workspace", "The workspace of this IaCM stage."),
    ("workspace.identifier", "The workspace's identifier."),
    ("workspace.name", "The workspace's name."),
    ("workspace.type", "The tool that the workspace uses."),
    ("workspace.folderPath", "The folder of the workspace's code."),
    ("workspace.gitBranch", "The branch of the workspace's code."),
    ("workspace.envVars", "The workspace's environment variables, by name."),
    ("workspace.variables", "The workspace's Terraform variables, by name."),
    ("workspace.outputs", "The workspace's outputs, by name."),
    ("org", "The organisation."),
    ("org.identifier", "The organisation's identifier."),
    ("org.name", "The organisation's name."),
    ("project", "The project."),
    ("project.identifier", "The project's identifier."),
    ("project.name", "The project's name."),
    ("account", "The account."),
    ("account.identifier", "The account's identifier."),
    ("account.name", "The account's name."),
    ("variable", "The project's variables, which are kept in Harness."),
    ("variable.org", "The organisation's variables."),
    ("variable.account", "The account's variables."),
    ("secrets", "Secrets that are kept in Harness."),
    ("secrets.getValue", "The secret with this identifier, given in quotes. It starts with `org.` or `account.` for one above the project."),
    ("trigger", "The event that started the run."),
    ("trigger.type", "The kind of trigger."),
    ("trigger.event", "The kind of Git event."),
    ("trigger.branch", "The branch that was pushed to."),
    ("trigger.tag", "The tag that was pushed."),
    ("trigger.prTitle", "The title of the pull request."),
    ("trigger.gitUser", "Who caused the event."),
    ("trigger.artifact", "The artifact that started the run."),
    ("trigger.artifact.build", "Its version or tag."),
    ("trigger.payload", "The body of the webhook."),
    ("trigger.sourceBranch", "The branch that a pull request comes from."),
    ("trigger.targetBranch", "The branch that a pull request or a push goes to."),
    ("trigger.prNumber", "The number of the pull request."),
    ("trigger.commitSha", "The commit that the event is about."),
    ("service", "The service that this stage deploys."),
    ("service.identifier", "The service's identifier."),
    ("service.name", "The service's name."),
    ("serviceVariables", "The service's variables, by name."),
    ("env", "The environment of this stage."),
    ("env.identifier", "The environment's identifier."),
    ("env.name", "The environment's name."),
    ("env.type", "The kind of environment."),
    ("env.variables", "The environment's variables, by name."),
    ("infra", "The infrastructure that this stage deploys to."),
    ("infra.name", "The infrastructure's name."),
    ("infra.namespace", "The Kubernetes namespace."),
    ("manifests", "The service's manifests, by identifier."),
    ("artifacts", "The service's artifacts."),
    ("artifacts.sidecars", "The service's sidecar artifacts, by identifier."),
    ("artifacts.primary", "The main artifact."),
    ("artifacts.primary.image", "The image with its tag."),
    ("artifacts.primary.tag", "The artifact's tag."),
    ("codebase", "The repository that is being built."),
    ("codebase.branch", "The branch that is being built."),
    ("codebase.commitSha", "The commit that is being built."),
    ("codebase.repoUrl", "The repository's address."),
    ("codebase.shortCommitSha", "The first seven characters of the commit."),
    ("codebase.commitMessage", "The commit's message."),
    ("codebase.tag", "The tag that is being built."),
    ("codebase.prNumber", "The number of the pull request."),
    ("codebase.sourceBranch", "The branch that the pull request comes from."),
    ("codebase.targetBranch", "The branch that the pull request goes to."),
    ("codebase.build", "What is being built."),
    ("codebase.build.type", "Whether it is a branch, a tag or a pull request."),
];
