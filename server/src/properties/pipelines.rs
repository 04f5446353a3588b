//! Random pipelines in which mistakes meet each other.

use fastrand::Rng;

use crate::cases::Files;

const APPROVAL: &str = "type: HarnessApproval, spec: {approvalMessage: \"Go on?\\n\", \
    includePipelineExecutionHistory: true, approvers: {userGroups: [ops], minimumCount: 1, \
    disallowPipelineExecutor: false}}";
const JIRA: &str = "type: JiraApproval, spec: {connectorRef: jira, issueKey: OPS-1, \
    approvalCriteria: {type: Jexl, spec: {expression: go}}}";
const QUEUE: &str = "type: Queue, spec: {key: KEY, scope: Stage}";
const WAIT: &str = "type: Wait, spec: {duration: 5m}";

const IACM_STEPS: &[&str] = &[
    "type: IACMTerraformPlugin, spec: {command: init}",
    "type: IACMTerraformPlugin, spec: {command: plan}",
    "type: IACMTerraformPlugin, spec: {command: plan}",
    "type: IACMTerraformPlugin, spec: {command: apply}",
    "type: IACMApproval, spec: {autoApprove: false}",
    "type: Run, spec: {shell: Sh, command: \"# é\\nmake <+pipeline.variables.regoin>\\n\\n\"}",
    QUEUE,
    QUEUE,
];
const CUSTOM_STEPS: &[&str] = &[
    "type: ShellScript, spec: {shell: Bash, source: {type: Inline, spec: {script: \"a\\n b\\n\"}}}",
    APPROVAL,
    JIRA,
    QUEUE,
    WAIT,
];
const POD_STEPS: &[&str] =
    &["type: Run, spec: {shell: Sh, command: \"make 🚀\\n\"}", APPROVAL, JIRA, JIRA];

const POD: &str = "stepGroupInfra: {type: KubernetesDirect, spec: {connectorRef: k, namespace: n}}";
const WHEN: &str = "when: {stageStatus: Success, condition: <+pipeline.variables.region> == 'eu'}";
const TIMEOUTS: &[&str] = &["10m", "10m", "1h", "2h", "30h", "2d", "10 minutes", "<+input>"];

struct Generator<'a> {
    rng: &'a mut Rng,
    names: usize,
}

pub fn generate(rng: &mut Rng) -> Files {
    let files = rng.usize(1..3);
    let mut generator = Generator { rng, names: 0 };
    (0..files).map(|file| (format!("{file}.yaml"), generator.pipeline())).collect()
}

impl Generator<'_> {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }

    fn list(&mut self, most: usize, mut item: impl FnMut(&mut Self) -> String) -> String {
        let items: Vec<_> = (0..self.rng.usize(1..=most)).map(|_| item(self)).collect();
        format!("[{}]", items.join(", "))
    }

    /// The fields, after a name and an identifier, or now and then before them.
    fn named(&mut self, wrapper: &str, fields: &[&str]) -> String {
        self.names += 1;
        let name = format!("name: Number {0}, identifier: n{0}", self.names);
        let mut fields: Vec<_> = fields.iter().copied().filter(|it| !it.is_empty()).collect();
        fields.insert(if self.rng.u8(..4) == 0 { fields.len() } else { 0 }, &name);
        format!("{{{wrapper}: {{{}}}}}", fields.join(", "))
    }

    fn timeout(&mut self) -> String {
        format!("timeout: {}", self.pick(TIMEOUTS))
    }

    fn maybe_timeout(&mut self) -> String {
        if self.rng.bool() { self.timeout() } else { String::new() }
    }

    fn pipeline(&mut self) -> String {
        let stages = format!("stages: {}", self.list(2, Self::stage));
        let place = "orgIdentifier: default, projectIdentifier: platform";
        let variables = "variables: [{name: region, type: String, value: eu}]";
        let timeout = self.maybe_timeout();
        self.named("pipeline", &[place, variables, &timeout, &stages]) + "\n"
    }

    fn stage(&mut self) -> String {
        let iacm = "workspace: net, platform: {os: Linux, arch: Amd64}, \
            runtime: {type: Cloud, spec: {}}, ";
        let (kind, spec, pool) = match self.rng.bool() {
            true => ("type: IACM", iacm, IACM_STEPS),
            false => ("type: Custom", "", CUSTOM_STEPS),
        };
        let steps = self.list(4, |this| this.item(pool, 2));
        let timeout = self.maybe_timeout();
        self.named(
            "stage",
            &[kind, &timeout, &format!("spec: {{{spec}execution: {{steps: {steps}}}}}")],
        )
    }

    fn item(&mut self, pool: &[&'static str], depth: usize) -> String {
        match self.rng.u8(..8) {
            0 if depth > 0 => {
                format!("{{parallel: {}}}", self.list(2, |this| this.item(pool, depth - 1)))
            }
            1 | 2 if depth > 0 => {
                let (infra, pool) =
                    if pool == CUSTOM_STEPS { (POD, POD_STEPS) } else { ("", pool) };
                let steps = format!("steps: {}", self.list(3, |this| this.item(pool, depth - 1)));
                let when = self.pick(&[WHEN, "", ""]);
                self.named("stepGroup", &[infra, when, &steps])
            }
            _ => {
                let key = self.pick(&["net", "net", "net-prod", "<+pipeline.executionId>"]);
                let (timeout, body) = (self.timeout(), self.pick(pool).replace("KEY", key));
                self.named("step", &[&timeout, &body])
            }
        }
    }
}
