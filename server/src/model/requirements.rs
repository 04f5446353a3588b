//! What one setting makes necessary or pointless. Harness's schema has none of it. A new fact is
//! one row.

use Place::*;
use Subject::*;
use Test::*;

/// The units that a row is about, by their types.
#[derive(Clone, Copy, Debug)]
pub enum Subject {
    Pipeline,
    Stages(&'static [&'static str]),
    Group,
    Steps(&'static [&'static str]),
    Any,
}

/// Where a path starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Own,
    Stage,
    Root,
}

/// Paths are dotted. Of several, separated by blanks, one is enough.
#[derive(Clone, Copy, Debug)]
pub enum Test {
    Has(Place, &'static str),
    Lacks(Place, &'static str),
    /// With the texts that it may be, separated by blanks.
    Is(Place, &'static str, &'static str),
    Contains(Place, &'static str, &'static str),
    /// Its first line is a `#!` that names this program.
    Shebang(&'static str, &'static str),
    /// An item of this list has this text at this path.
    ItemIs(&'static str, &'static str, &'static str),
    /// An item of this list has a value for this key.
    ItemSets(&'static str, &'static str),
    /// Its last line, not indented, is one of these.
    EndsIn(&'static str, &'static [&'static str]),
    /// The list is absent, or is written out and no item holds this text.
    ListsNo(Place, &'static str, &'static str),
    /// No key or value of the run holds any of these.
    Unmentioned(&'static [&'static str]),
    /// One of these keys has a value, in the unit's own mapping at this path.
    Sets(&'static [&'static str], &'static [&'static str]),
    /// In a stage or a step group that runs in a pod.
    OnKubernetes,
    OutsideLoops,
}

#[derive(Debug)]
pub struct Requirement {
    pub subject: Subject,
    /// All have to hold.
    pub given: &'static [Test],
    /// Each is needed; of paths separated by blanks, one.
    pub needs: (Place, &'static [&'static str]),
    /// Follows the unit's name, before "so it needs".
    pub because: &'static str,
    pub help: &'static str,
}

#[derive(Debug)]
pub struct Conflict {
    pub subject: Subject,
    /// All have to hold. The finding marks the first, if that is a value of the unit's own.
    pub given: &'static [Test],
    /// Follows the unit's name.
    pub effect: &'static str,
    pub help: &'static str,
}

const BUILDS: Subject = Stages(&["CI", "SecurityTests"]);
const MACHINES: Subject = Stages(&["CI", "SecurityTests", "IACM", "IDP"]);
const TERRAFORM: Subject =
    Steps(&["IACMTerraformPlugin", "IACMOpenTofuPlugin", "IACMTerragruntPlugin"]);
const FLAGS: &[&str] = &[
    "TF_CLI_ARGS",
    "TF_CLI_ARGS_init",
    "TF_CLI_ARGS_plan",
    "TF_CLI_ARGS_apply",
    "TF_CLI_ARGS_destroy",
];
const NO_FLAGS: &str =
    "IaCM ignores `TF_CLI_ARGS`; use `target`, `replace` or a `PLUGIN_` variable";
const SCANNERS: Subject = Steps(&[
    "AquaTrivy",
    "Bandit",
    "Checkov",
    "Gitleaks",
    "Grype",
    "OsvScanner",
    "Owasp",
    "Security",
    "Semgrep",
    "Snyk",
    "Sonarqube",
]);
const LISTS_CHOICES: Test = ItemSets("variables", "allowedValues");
const ANY_VALUE: &str = "does not hold its variable to these values";
const CHOICES: &str = "list them in its value, as in `<+input>.allowedValues(a,b)`";
const IS_DIND: Test = Contains(Own, "spec.image", "dind");
const CODEBASE: &str = "properties.ci.codebase";

#[rustfmt::skip]
pub const REQUIREMENTS: &[Requirement] = &[
    Requirement { subject: Steps(&["Run", "Background", "Plugin", "Test", "RunTests"]), given: &[OnKubernetes, Lacks(Own, "spec.uses")],
        needs: (Own, &["spec.image", "spec.connectorRef spec.registryRef"]),
        because: "runs on Kubernetes", help: "each step there is a container; name its image and the registry's connector" },
    Requirement { subject: Steps(&["Run"]), given: &[Lacks(Own, "spec.command spec.script spec.source")], needs: (Own, &["spec.command spec.image"]),
        because: "has nothing to run", help: "give it a command" },
    Requirement { subject: Steps(&["Background"]), given: &[], needs: (Own, &["spec.image spec.command spec.entrypoint"]),
        because: "has nothing to run", help: "name the service's image, or give it a command" },
    Requirement { subject: Steps(&["Plugin"]), given: &[], needs: (Own, &["spec.image spec.uses"]),
        because: "has nothing to run", help: "name the plugin's image" },
    Requirement { subject: Steps(&["Background"]), given: &[IS_DIND, OnKubernetes,
            Has(Stage, "spec.infrastructure"), Lacks(Stage, "spec.infrastructure.spec.containerSecurityContext")],
        needs: (Own, &["spec.privileged"]),
        because: "runs Docker in Docker", help: "the daemon starts only with `privileged: true`" },
    Requirement { subject: Steps(&["BuildAndPushDockerRegistry"]), given: &[],
        needs: (Own, &["spec.repo", "spec.tags", "spec.connectorRef spec.registryRef"]),
        because: "pushes an image", help: "name the registry's connector, the repository and at least one tag" },
    Requirement { subject: Steps(&["ShellScript"]), given: &[Is(Own, "spec.onDelegate", "false")], needs: (Own, &["spec.executionTarget"]),
        because: "does not run on the delegate", help: "name the host, or set `onDelegate: true`" },
    Requirement { subject: Steps(&["Command"]), given: &[Is(Own, "spec.onDelegate", "false"), Lacks(Own, "spec.host"), OutsideLoops],
        needs: (Own, &["strategy.repeat"]),
        because: "runs on each host", help: "repeat it over `items: <+stage.output.hosts>`" },
    Requirement { subject: Steps(&["TerraformApply", "TerraformDestroy", "TerragruntApply", "TerragruntDestroy"]),
        given: &[Is(Own, "spec.configuration.type", "Inline")], needs: (Own, &["spec.configuration.spec"]),
        because: "inherits no configuration", help: "say where its files are, or use `InheritFromPlan`" },
    Requirement { subject: Steps(&["Policy"]), given: &[Is(Own, "spec.type", "Custom")], needs: (Own, &["spec.policySpec.payload"]),
        because: "judges a payload of its own", help: "give the JSON that the policies read" },

    Requirement { subject: Group, given: &[Is(Own, "stepGroupInfra.type", "VM"), Has(Own, "stepGroupInfra.spec")],
        needs: (Own, &["stepGroupInfra.spec.spec.poolName stepGroupInfra.spec.spec.identifier"]),
        because: "runs in a pool of VMs", help: "name the pool, as the runner's `pool.yml` does" },

    Requirement { subject: BUILDS, given: &[Has(Own, "spec.execution")], needs: (Own, &["spec.infrastructure spec.runtime"]),
        because: "has nowhere to run", help: "for Harness Cloud, add `platform` and `runtime: {type: Cloud, spec: {}}`" },
    Requirement { subject: MACHINES, given: &[Is(Own, "spec.infrastructure.type", "KubernetesDirect"), Lacks(Own, "spec.infrastructure.useFromStage")],
        needs: (Own, &["spec.infrastructure.spec.connectorRef", "spec.infrastructure.spec.namespace"]),
        because: "runs on Kubernetes", help: "name the cluster's connector and the namespace for its pod" },
    Requirement { subject: MACHINES, given: &[Is(Own, "spec.infrastructure.type", "VM"), Lacks(Own, "spec.infrastructure.useFromStage")],
        needs: (Own, &["spec.infrastructure.spec.spec.poolName spec.infrastructure.spec.spec.identifier"]),
        because: "runs in a pool of VMs", help: "name the pool, as the runner's `pool.yml` does" },
    Requirement { subject: BUILDS, given: &[Is(Own, "spec.cloneCodebase", "true")], needs: (Root, &[CODEBASE]),
        because: "clones the codebase", help: "add the codebase, or set `cloneCodebase: false`" },
    Requirement { subject: BUILDS, given: &[Has(Own, "spec.caching.paths"), Is(Own, "spec.caching.enabled", "true")],
        needs: (Own, &["spec.caching.key"]),
        because: "caches paths of its own", help: "Harness works out a key only for the build tools that it detects" },
    Requirement { subject: Stages(&["Deployment"]), given: &[Has(Own, "spec.service")],
        needs: (Own, &["spec.service.serviceRef spec.service.useFromStage"]),
        because: "deploys a service", help: "name the service, or the stage to take it from" },
    Requirement { subject: Stages(&["Deployment"]), given: &[Has(Own, "spec.environment")],
        needs: (Own, &["spec.environment.environmentRef spec.environment.useFromStage"]),
        because: "deploys to an environment", help: "name the environment, or the stage to take it from" },
    Requirement { subject: Stages(&["Deployment"]),
        given: &[Has(Own, "spec.environment.environmentRef"), Is(Own, "spec.environment.deployToAll", "false"),
            Lacks(Own, "spec.gitOpsEnabled spec.environment.gitOpsClusters spec.environment.filters spec.environment.infrastructureDefinition")],
        needs: (Own, &["spec.environment.infrastructureDefinitions"]),
        because: "does not deploy to all of its environment", help: "list where it deploys, or set `deployToAll: true`" },

    Requirement { subject: Pipeline, given: &[Has(Own, CODEBASE)],
        needs: (Own, &["properties.ci.codebase.connectorRef properties.ci.codebase.repoName"]),
        because: "has a codebase", help: "name the Git connector, or a repository in Harness Code" },
];

#[rustfmt::skip]
pub const CONFLICTS: &[Conflict] = &[
    Conflict { subject: Any, given: &[Sets(&[], &["skipCondition", "if"])],
        effect: "runs whatever this says", help: "Harness reads only `when.condition`, which says when to run" },
    Conflict { subject: TERRAFORM, given: &[Sets(&["spec", "env"], FLAGS)], effect: "does not pass these flags on", help: NO_FLAGS },
    Conflict { subject: TERRAFORM, given: &[Sets(&["spec", "envVariables"], FLAGS)], effect: "does not pass these flags on", help: NO_FLAGS },
    Conflict { subject: Any, given: &[Sets(&["when"], &["expression", "jexlCondition"])],
        effect: "runs whatever this says", help: "Harness reads a condition only from `when.condition`" },
    Conflict { subject: Steps(&["Run", "Background"]), given: &[Sets(&["spec"], &["environmentVariables", "env", "environment"])],
        effect: "does not get these variables", help: "this type takes them as a mapping under `envVariables`" },
    Conflict { subject: Steps(&["ShellScript"]), given: &[Sets(&["spec"], &["envVariables", "env"])],
        effect: "does not get these variables", help: "this type takes them as a list under `environmentVariables`" },
    Conflict { subject: Steps(&["Run"]), given: &[Sets(&["spec"], &["script", "source"])],
        effect: "does not run this script", help: "this type takes its script under `command`" },
    Conflict { subject: Steps(&["Run"]), given: &[Sets(&["spec"], &["entrypoint", "args"]), Lacks(Own, "spec.command")],
        effect: "does not run this", help: "this type takes its script under `command`" },
    Conflict { subject: Steps(&["HarnessApproval"]), given: &[Sets(&["spec", "approvers"], &["users"])],
        effect: "does not ask these users", help: "approvers are groups; put the users in one, and name it under `userGroups`" },
    Conflict { subject: Pipeline, given: &[Sets(&[], &["triggers", "trigger"])],
        effect: "is not started by this", help: "a trigger is an entity of its own, with the root key `trigger`" },
    Conflict { subject: Pipeline, given: &[LISTS_CHOICES], effect: ANY_VALUE, help: CHOICES },
    Conflict { subject: Any, given: &[LISTS_CHOICES], effect: ANY_VALUE, help: CHOICES },
    Conflict { subject: Steps(&["IACMAwsCdkPlugin"]), given: &[Is(Own, "spec.command", "approval")],
        effect: "fails with this command", help: "use an IACMApproval step" },
    Conflict { subject: Steps(&["Command"]), given: &[Is(Own, "spec.onDelegate", "false"), Is(Stage, "type", "Custom")],
        effect: "has no host to run on in a Custom stage", help: "move it to an SSH or WinRM deployment, or use a ShellScript step" },
    Conflict { subject: Steps(&["GitClone"]), given: &[Is(Own, "spec.cloneDirectory", "/harness /harness/"), Is(Stage, "spec.cloneCodebase", "true")],
        effect: "clones into the folder of the stage's codebase", help: "choose another folder" },
    Conflict { subject: Steps(&["RunTests"]), given: &[Is(Own, "spec.runOnlySelectedTests", "true"), Is(Stage, "spec.cloneCodebase", "false")],
        effect: "cannot select tests without the stage's codebase", help: "set `cloneCodebase: true` on the stage" },
    Conflict { subject: Steps(&["Test"]), given: &[Is(Own, "spec.intelligenceMode", "true"), Is(Stage, "spec.cloneCodebase", "false")],
        effect: "cannot select tests without the stage's codebase", help: "set `cloneCodebase: true` on the stage" },
    Conflict { subject: Steps(&["Action", "Bitrise"]), given: &[OnKubernetes],
        effect: "is of a type that does not run on Kubernetes", help: "use Harness Cloud, or a Plugin step" },
    Conflict { subject: Steps(&["Background"]), given: &[Is(Own, "spec.privileged", "false"), IS_DIND, OnKubernetes],
        effect: "cannot start Docker in Docker without privileges", help: "set `privileged: true`" },
    Conflict { subject: Steps(&["Background"]), given: &[IS_DIND, Is(Stage, "spec.infrastructure.spec.os", "Windows"), OnKubernetes],
        effect: "cannot start Docker in Docker on Windows", help: "build on a VM or on Harness Cloud" },
    Conflict { subject: Steps(&["Background"]), given: &[IS_DIND, Is(Stage, "type", "CI"), OnKubernetes,
            ListsNo(Stage, "spec.sharedPaths", "/run"), Lacks(Own, "spec.command"),
            Unmentioned(&["DOCKER_HOST", "tcp://", "unix://", ":2375", ":2376", "mountPath"])],
        effect: "starts a Docker daemon that no other step can reach", help: "add `/var/run` to the stage's `sharedPaths`" },
    Conflict { subject: Steps(&["Background"]), given: &[Sets(&["spec"], &["outputVariables"])],
        effect: "is of a type that has no outputs", help: "set them in a Run step" },
    Conflict { subject: Steps(&["Background"]), given: &[Sets(&[], &["failureStrategies"])],
        effect: "is of a type that takes no failure strategy", help: "check the service in a Run step, and give that one the strategy" },
    Conflict { subject: Steps(&["ShellScript"]), given: &[EndsIn("spec.source.spec.script", &["exit", "exit 0"]), Has(Own, "spec.outputVariables")],
        effect: "exits before Harness reads its output variables", help: "remove the last line" },
    Conflict { subject: Steps(&["Run"]), given: &[Is(Own, "spec.shell", "Python"), EndsIn("spec.command", &["exit(0)", "sys.exit(0)"]), Has(Own, "spec.outputVariables")],
        effect: "exits before Harness reads its output variables", help: "remove the last line" },
    Conflict { subject: Steps(&["Command"]), given: &[Is(Own, "spec.onDelegate", "false"), Is(Stage, "spec.deploymentType", "Kubernetes NativeHelm ECS")],
        effect: "has no host to run on in this type of deployment", help: "move it to an SSH or WinRM deployment, or use a ShellScript step" },
    Conflict { subject: Steps(&["Command"]), given: &[ItemIs("spec.commandUnits", "spec.shell", "Bash"), Is(Own, "spec.onDelegate", "false"), Is(Stage, "spec.deploymentType", "WinRm")],
        effect: "cannot run Bash over WinRM", help: "use PowerShell" },
    Conflict { subject: Steps(&["ShellScript"]), given: &[Shebang("spec.source.spec.script", "python")],
        effect: "gives its Python to a shell", help: "run it as `python3 - <<'END'`, or use a Run step with `shell: Python`" },
    Conflict { subject: Steps(&["Run", "Plugin", "Background"]), given: &[Contains(Own, "spec.image", "<+stepGroup.variables"), Is(Stage, "type", "CI"), OnKubernetes],
        effect: "gets its image before its group's variables exist", help: "use a variable of the stage or the pipeline" },
    Conflict { subject: SCANNERS, given: &[Is(Stage, "spec.platform.os", "MacOS"), Is(Stage, "spec.runtime.type", "Cloud")],
        effect: "cannot scan on Harness Cloud's macOS", help: "scan in a stage on Linux" },
];

/// The inputs without which a stage cannot start, besides variables that are `required`.
pub const NEEDED_INPUTS: &[(Place, &str)] = &[
    (Root, "properties.ci.codebase.build"),
    (Root, "properties.ci.codebase.build.spec.branch"),
    (Stage, "spec.service.serviceRef"),
    (Stage, "spec.environment.environmentRef"),
    (Stage, "spec.environment.infrastructureDefinitions"),
    (Stage, "spec.workspace"),
];
