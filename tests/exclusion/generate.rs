//! Random pipelines, as values for the simulator and as YAML for the product.

use fastrand::Rng;

pub const WORKSPACES: [&str; 2] = ["a", "b"];

pub struct Pipeline {
    /// A first stage that takes one key until the run ends.
    pub lock_stage: Option<Queue>,
    pub stages: Vec<Stage>,
    pub is_parallel: bool,
    /// One scope for all, since a mix makes a run wait on itself.
    pub holds_to_end: bool,
}

pub struct Stage {
    pub looping: Option<Looping>,
    pub workspace: Name,
    pub on_timeout: Option<OnTimeout>,
    pub steps: Vec<Step>,
}

/// One copy for each workspace.
#[derive(Clone, Copy)]
pub struct Looping {
    pub is_matrix: bool,
    pub one_at_a_time: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Name {
    Fixed(&'static str),
    Item,
    Chosen,
    Workspace,
    PerRun,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum OnTimeout {
    Ignore,
    Abort,
}

#[derive(Clone, Copy)]
pub struct Queue {
    pub key: Name,
    pub on_timeout: Option<OnTimeout>,
    /// It runs only when the run's flag has this value.
    pub when: Option<bool>,
}

#[derive(Clone, Copy)]
pub enum Step {
    Queue(Queue),
    Plan,
    Apply { when: Option<bool>, after_failure: bool },
}

pub fn repository(seed: u64) -> Vec<Pipeline> {
    let rng = &mut Rng::with_seed(seed);
    (0..rng.usize(1..=2)).map(|_| pipeline(rng)).collect()
}

fn one_in(rng: &mut Rng, number: u8) -> bool {
    rng.u8(..number) == 0
}

fn on_timeout(rng: &mut Rng) -> Option<OnTimeout> {
    one_in(rng, 8).then(|| if rng.bool() { OnTimeout::Ignore } else { OnTimeout::Abort })
}

fn pipeline(rng: &mut Rng) -> Pipeline {
    let is_parallel = one_in(rng, 5);
    let count = if is_parallel { 2 } else { rng.usize(1..=2) };
    Pipeline {
        lock_stage: one_in(rng, 5).then(|| queue(rng, Name::Fixed("all"))),
        stages: (0..count).map(|_| stage(rng, !is_parallel)).collect(),
        is_parallel,
        holds_to_end: one_in(rng, 3),
    }
}

fn queue(rng: &mut Rng, key: Name) -> Queue {
    Queue { key, on_timeout: on_timeout(rng), when: one_in(rng, 7).then(|| rng.bool()) }
}

fn stage(rng: &mut Rng, may_loop: bool) -> Stage {
    let looping = (may_loop && one_in(rng, 3))
        .then(|| Looping { is_matrix: rng.bool(), one_at_a_time: one_in(rng, 3) });
    let name = |rng: &mut Rng| match rng.u8(..6) {
        0..3 if looping.is_some() => Name::Item,
        0 | 3 => Name::Chosen,
        _ => Name::Fixed(WORKSPACES[rng.usize(..2)]),
    };
    let workspace = name(rng);
    let when = one_in(rng, 4).then(|| rng.bool());
    let mut steps = vec![Step::Plan];
    steps.extend((!one_in(rng, 6)).then(|| Step::Apply { when, after_failure: one_in(rng, 12) }));
    for _ in 0..[0, 1, 1, 1, 1, 1, 1, 1, 2, 2][rng.usize(..10)] {
        let key = match rng.u8(..16) {
            0 => Name::PerRun,
            1 | 2 => name(rng),
            3..9 => Name::Workspace,
            _ => workspace,
        };
        let at = if one_in(rng, 10) { rng.usize(..=steps.len()) } else { 0 };
        steps.insert(at, Step::Queue(queue(rng, key)));
    }
    Stage { looping, workspace, on_timeout: on_timeout(rng), steps }
}

impl Pipeline {
    pub fn yaml(&self, project: &str, number: usize) -> String {
        let scope = if self.holds_to_end { "Pipeline" } else { "Stage" };
        let mut stages: Vec<_> =
            self.stages.iter().enumerate().map(|(at, it)| it.yaml(at, scope)).collect();
        if self.is_parallel {
            stages = vec![format!("parallel:\n      - {}", stages.join("\n      - "))];
        }
        if let Some(queue) = self.lock_stage {
            let step = step(Step::Queue(queue), 0, None, "Pipeline");
            stages.insert(0, format!("stage: {{identifier: lock, type: Custom, spec: {{execution: {{steps: [{step}]}}}}}}"));
        }
        format!(
            "pipeline:
  identifier: p{number}
  orgIdentifier: acme
  projectIdentifier: {project}
  variables:
    - {{name: env, type: String, value: '<+input>.allowedValues(a,b)'}}
    - {{name: flag, type: String, value: '<+input>.allowedValues(is_true,is_false)'}}
  stages:
    - {}
",
            stages.join("\n    - ")
        )
    }
}

impl Stage {
    fn yaml(&self, number: usize, scope: &str) -> String {
        let strategy = self.looping.map_or(String::new(), |it| {
            let list = if it.is_matrix { "matrix: {ws" } else { "repeat: {items" };
            let limit = if it.one_at_a_time { ", maxConcurrency: 1" } else { "" };
            format!(", strategy: {{{list}: [a, b]{limit}}}}}")
        });
        let steps =
            self.steps.iter().enumerate().map(|(at, it)| step(*it, at, self.looping, scope));
        format!(
            "stage: {{identifier: s{number}, type: IACM{strategy}{}, spec: {{workspace: '{}', execution: {{steps: [\n          {}]}}}}}}",
            failure_strategies(self.on_timeout),
            name(self.workspace, self.looping),
            steps.collect::<Vec<_>>().join(",\n          "),
        )
    }
}

fn step(step: Step, number: usize, looping: Option<Looping>, scope: &str) -> String {
    let when = |flag: Option<bool>, status| {
        let condition =
            flag.map(|it| format!(", condition: '<+pipeline.variables.flag> == \"is_{it}\"'"));
        format!(", when: {{stageStatus: {status}{}}}", condition.unwrap_or_default())
    };
    let body = match step {
        Step::Queue(queue) => format!(
            "Queue, spec: {{key: '{}', scope: {scope}}}{}{}",
            name(queue.key, looping),
            failure_strategies(queue.on_timeout),
            queue.when.map_or(String::new(), |_| when(queue.when, "Success")),
        ),
        Step::Plan => "IACMTerraformPlugin, spec: {command: plan}".to_owned(),
        Step::Apply { when: flag, after_failure } => {
            format!(
                "IACMTerraformPlugin, spec: {{command: apply}}{}",
                when(flag, if after_failure { "All" } else { "Success" })
            )
        }
    };
    format!("{{step: {{identifier: t{number}, type: {body}}}}}")
}

fn name(name: Name, looping: Option<Looping>) -> &'static str {
    match name {
        Name::Fixed(text) => text,
        Name::Item if looping.is_some_and(|it| it.is_matrix) => "<+matrix.ws>",
        Name::Item => "<+repeat.item>",
        Name::Chosen => "<+pipeline.variables.env>",
        Name::Workspace => "<+workspace.identifier>",
        Name::PerRun => "<+pipeline.executionId>",
    }
}

fn failure_strategies(on_timeout: Option<OnTimeout>) -> String {
    on_timeout.map_or(String::new(), |it| {
        let action = if it == OnTimeout::Ignore { "Ignore" } else { "Abort" };
        format!(", failureStrategies: [{{onFailure: {{errors: [Timeout], action: {{type: {action}}}}}}}]")
    })
}
