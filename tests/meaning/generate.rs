//! Generates a repository from a seed: a pipeline with mistakes that have fixes, with references
//! that a careless fix would break, and the templates, input sets and other pipelines around it.

use std::ops::Range;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::references::{Origin, Position, condition, member, output_of, path_to};
use crate::{Files, inputs, slips, text};

/// Names that are read and never declared. Each is near one that is.
pub const UNDEFINED: [&str; 3] = ["db_host_us", "uninstall", "regoin"];
const DECLARED: [&str; 3] = ["db_host_eu", "install", "region"];

struct Generator {
    rng: Rng,
    /// The project, the workspace and the usual Queue key, which no other seed shares.
    name: String,
    is_iacm: bool,
    pipeline_variables: Vec<Value>,
    stage_variables: Vec<Value>,
    files: Vec<Value>,
}

/// The steps of the stage `provision` in a row, and the groups around parts of it.
struct Steps {
    row: Vec<Value>,
    groups: Vec<Value>,
    /// Which steps each group holds. Each range lies within the one before.
    ranges: Vec<Range<usize>>,
}

pub fn repository(seed: u64) -> Files {
    let mut rng = Rng::with_seed(seed);
    let mut generator = Generator {
        name: format!("net_{seed}"),
        is_iacm: rng.u8(..4) > 0,
        pipeline_variables: DECLARED.iter().map(|name| variable(name, name)).collect(),
        stage_variables: Vec::new(),
        files: Vec::new(),
        rng,
    };
    generator.pipelines();
    let Generator { mut rng, files, .. } = generator;
    let write = |mut root: Value| {
        slips::plant(&mut rng, &mut root);
        let body = root.as_object().unwrap().values().next().unwrap();
        (format!("{}.yaml", text(&body["identifier"])), serde_yaml::to_string(&root).unwrap())
    };
    files.into_iter().map(write).collect()
}

impl Generator {
    fn one_in(&mut self, count: u8) -> bool {
        self.rng.u8(..count) == 0
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.rng.usize(..choices.len())]
    }

    fn add_file(&mut self, root_key: &str, mut body: Value) {
        body["orgIdentifier"] = "default".into();
        body["projectIdentifier"] = self.name.clone().into();
        self.files.push(json!({root_key: body}));
    }

    fn maybe_template(&mut self, unit: &mut Value, kind: &str) {
        if self.one_in(5) {
            if kind == "StepGroup" {
                unit["stageType"] = if self.is_iacm { "IACM" } else { "Custom" }.into();
            }
            let template = inputs::extract_template(&mut self.rng, unit, kind);
            self.add_file("template", template);
        }
    }

    fn pipelines(&mut self) {
        let lacks_queue = self.is_iacm && self.one_in(5);
        let mut stages = vec![self.provision_stage(lacks_queue)];
        if self.rng.bool() {
            stages.push(self.approval_stage());
        }
        let variables = std::mem::take(&mut self.pipeline_variables);
        let mut main = pipeline("main", variables, stages);
        if self.one_in(3) {
            main["timeout"] = self.pick(&["30m", "2d", "35d"]).into();
        }
        if lacks_queue {
            self.rival_pipeline();
        }
        let Some(asked) = inputs::sparse(&main) else { return self.add_file("pipeline", main) };
        // Beside the run whose value reads something, there may be one whose value does not.
        let name = self.name.clone();
        let harmless = |value: &Value| inputs::supply(value, &|_| name.clone());
        let has_harmless_run = self.rng.bool();
        if self.one_in(3) {
            if has_harmless_run {
                let mut other = harmless(&main);
                (other["name"], other["identifier"]) = ("basic".into(), "basic".into());
                self.add_file("pipeline", other);
            }
            return self.add_file("pipeline", inputs::supply(&main, &str::to_owned));
        }
        let set = |name, values| json!({"name": name, "identifier": name, "pipeline": values});
        if has_harmless_run {
            self.add_file("inputSet", set("basic", harmless(&asked)));
        }
        self.add_file("inputSet", set("nightly", inputs::supply(&asked, &str::to_owned)));
        self.add_file("pipeline", inputs::ask(&main));
    }

    /// Changes the same workspace under a lock, whose key a fix may copy.
    fn rival_pipeline(&mut self) {
        let from_step = "<+execution.steps.choose.output.outputVariables.target>";
        let name = self.name.clone();
        let key = self.pick(&[&name, &name, "<+pipeline.variables.own_lock>", from_step]);
        let steps = [script("choose", "export target=a"), queue(key)];
        let steps = steps.into_iter().chain(self.infra_steps()).map(|it| json!({"step": it}));
        let stage = self.stage("provision", steps.collect());
        self.add_file(
            "pipeline",
            pipeline("rival", vec![variable("own_lock", &name)], vec![stage]),
        );
    }

    fn approval_stage(&mut self) -> Value {
        let wait = self.pick(&["2h", "1d", "1w", "30d", "34d 23h", "35d", "40d", "53w"]);
        let steps = json!([{"step": approval("sign_off", wait)}]);
        let mut stage = json!({
            "name": "release", "identifier": "release", "type": "Approval",
            "spec": {"execution": {"steps": steps}},
        });
        if !self.one_in(4) {
            stage["timeout"] = self.pick(&["1h", "12h", "2d"]).into();
        }
        self.maybe_template(&mut stage, "Stage");
        stage
    }

    fn stage(&self, name: &str, items: Vec<Value>) -> Value {
        let execution = json!({"steps": items});
        let iacm = json!({
            "workspace": self.name, "platform": {"os": "Linux", "arch": "Amd64"},
            "runtime": {"type": "Cloud", "spec": {}}, "execution": execution,
        });
        let (kind, spec) =
            if self.is_iacm { ("IACM", iacm) } else { ("Custom", json!({"execution": execution})) };
        json!({"name": name, "identifier": name, "type": kind, "spec": spec})
    }

    /// The last two are the plan and the apply.
    fn infra_steps(&self) -> Vec<Value> {
        if self.is_iacm {
            let plugin =
                |command| step("IACMTerraformPlugin", command, json!({"command": command}));
            return ["init", "plan", "apply"].map(plugin).into();
        }
        let spec = |it| json!({"provisionerIdentifier": self.name, "configuration": it});
        let files = json!({"store": {"type": "Harness", "spec": {"files": ["/main.tf"]}}});
        let plan = json!({"command": "Apply", "secretManagerRef": "vault", "configFiles": files});
        vec![
            step("TerraformPlan", "plan", spec(plan)),
            step("TerraformApply", "apply", spec(json!({"type": "InheritFromPlan"}))),
        ]
    }

    fn provision_stage(&mut self, lacks_queue: bool) -> Value {
        let mut row = self.infra_steps();
        // Mostly between the plan and the apply.
        let at = if self.one_in(8) { self.rng.usize(..=row.len()) } else { row.len() - 1 };
        row.insert(at, if lacks_queue { script("prepare", "true") } else { queue(&self.name) });
        let source = self.rng.usize(..=at);
        row.insert(source, self.source_step());
        let at = at + 1;
        row.push(script("notify", "true"));
        let mut steps = self.group(row, at);
        if !lacks_queue {
            self.connect_queue(&mut steps, at, source);
        }
        self.connect_last_step(&mut steps, at, source);

        let mut items = self.nest(&steps, 0..steps.row.len(), 0);
        // A relative path that leaves the group finds this one instead.
        if steps.depth(source) > 0 && self.one_in(3) {
            let mut twin = script("lookup", "export target=b");
            twin["name"] = "outer lookup".into();
            items.insert(0, json!({"step": twin}));
        }
        if self.is_iacm && self.one_in(10) {
            let spec = json!({"shell": "Sh", "command": "true", "unprivileged": true});
            items.push(json!({"step": step("Run", "scan", spec)}));
        }
        let mut stage = self.stage("provision", items);
        if !self.stage_variables.is_empty() {
            stage["variables"] = std::mem::take(&mut self.stage_variables).into();
        }
        self.maybe_template(&mut stage, "Stage");
        stage
    }

    /// The step that gives the value `target`.
    fn source_step(&mut self) -> Value {
        let mut source = script("lookup", "export target=a");
        match self.rng.u8(..6) {
            0 => source = approval("lookup", "1h"),
            1 => source["strategy"] = json!({"repeat": {"times": 2}}),
            2 | 3 => source["spec"]["outputAlias"] = json!({"key": "found"}),
            _ => {}
        }
        source
    }

    /// Puts up to two groups around the step at `centre` and some of its neighbours.
    fn group(&mut self, row: Vec<Value>, centre: usize) -> Steps {
        let mut range = 0..row.len();
        let mut steps = Steps { row, groups: Vec::new(), ranges: Vec::new() };
        let count = [0, 0, 1, 1, 1, 2][self.rng.usize(..6)];
        for name in &["outer", "inner"][..count] {
            range = self.rng.usize(range.start..=centre)..self.rng.usize(centre + 1..=range.end);
            let mut group = json!({"name": name, "identifier": name});
            match self.rng.u8(..7) {
                0 => group["when"] = when("<+pipeline.variables.region> == \"eu\""),
                1 => group["strategy"] = json!({"matrix": {"zone": ["a", "b"]}}),
                2 => group["strategy"] = json!({"repeat": {"items": ["a", "b"]}}),
                3 | 4 if !self.is_iacm && *name == "outer" => {
                    let spec = json!({"connectorRef": "cluster", "namespace": "ci"});
                    group["stepGroupInfra"] = json!({"type": "KubernetesDirect", "spec": spec});
                }
                5 => group["variables"] = json!([variable("shard", name)]),
                _ => {}
            }
            steps.groups.push(group);
            steps.ranges.push(range.clone());
        }
        for index in 0..steps.row.len() {
            let scopes = &["Pipeline", "Stage", "StepGroup"][..2 + steps.depth(index).min(1)];
            if let Some(alias) = steps.row[index]["spec"].get_mut("outputAlias") {
                alias["scope"] = self.pick(scopes).into();
            }
        }
        steps
    }

    /// Makes the Queue's key or condition read something.
    fn connect_queue(&mut self, steps: &mut Steps, at: usize, source: usize) {
        let (depth, source) = (steps.depth(at), steps.position(source));
        let of_groups = steps.paths_into_groups();
        let path = match self.rng.u8(..10) {
            0 | 1 => None,
            2 => Some(format!("pipeline.variables{}", member(&mut self.rng, "region"))),
            3 | 4 if !of_groups.is_empty() => Some(self.pick(&of_groups).to_owned()),
            5 | 6 => Some(self.through_variables(source)),
            _ => Some(output_of(&mut self.rng, source, Origin::Step { depth })),
        };
        let queue = &mut steps.row[at];
        match path {
            Some(path) if self.one_in(3) => queue["when"] = when(&condition(&mut self.rng, &path)),
            Some(path) => {
                queue["spec"]["key"] = self.maybe_input(format!("{}-<+{path}>", self.name)).into()
            }
            None => {}
        }
    }

    /// Declares variables that read the source, and gives the path of the last.
    fn through_variables(&mut self, source: Position<'_>) -> String {
        let is_in_pipeline = self.rng.bool();
        let origin = if is_in_pipeline { Origin::Anywhere } else { Origin::SameStage };
        let mut path = output_of(&mut self.rng, source, origin);
        if is_in_pipeline {
            let value = self.maybe_input(format!("<+{path}>"));
            self.pipeline_variables.push(variable("lock", &value));
            path = format!("pipeline.variables{}", member(&mut self.rng, "lock"));
        }
        if !is_in_pipeline || self.one_in(3) {
            let value = self.maybe_input(format!("<+{path}>"));
            self.stage_variables.push(variable("stage_lock", &value));
            let owner = self.pick(&["stage", "pipeline.stages.provision"]);
            path = format!("{owner}.variables{}", member(&mut self.rng, "stage_lock"));
        }
        path
    }

    fn maybe_input(&mut self, value: String) -> String {
        if self.one_in(3) { inputs::from_outside(&value) } else { value }
    }

    /// Makes the last step read the step that a fix may move, the source, and near misses.
    fn connect_last_step(&mut self, steps: &mut Steps, moved: usize, source: usize) {
        let last = steps.row.len() - 1;
        let origin = Origin::Step { depth: steps.depth(last) };
        let mut paths = Vec::new();
        if self.one_in(3) {
            let status = path_to(&mut self.rng, steps.position(moved), origin) + ".status";
            match self.rng.bool() {
                true => paths.push(status),
                false => steps.row[last]["when"] = when(&condition(&mut self.rng, &status)),
            }
        }
        if self.one_in(3) {
            paths.push(output_of(&mut self.rng, steps.position(source), origin));
        }
        if self.one_in(5) {
            let name = self.pick(&UNDEFINED);
            paths.push(format!("pipeline.variables{}", member(&mut self.rng, name)));
        }
        let words: String = paths.iter().map(|path| format!(" <+{path}>")).collect();
        steps.row[last]["spec"]["source"]["spec"]["script"] = format!("echo{words}").into();
    }

    /// The list items for a part of the row that lies within `depth` groups.
    fn nest(&mut self, steps: &Steps, part: Range<usize>, depth: usize) -> Vec<Value> {
        let mut items = Vec::new();
        for index in part {
            match steps.ranges.get(depth).filter(|range| range.contains(&index)) {
                Some(range) if index == range.start => {
                    let mut group = steps.groups[depth].clone();
                    group["steps"] = self.nest(steps, range.clone(), depth + 1).into();
                    self.maybe_template(&mut group, "StepGroup");
                    items.push(json!({"stepGroup": group}));
                }
                Some(_) => {}
                None => items.push(self.item(steps.row[index].clone())),
            }
        }
        items
    }

    fn item(&mut self, mut step: Value) -> Value {
        let is_source = step["name"] == "lookup";
        if is_source || step["type"] == "Queue" {
            self.maybe_template(&mut step, "Step");
        }
        if is_source && self.one_in(6) {
            return json!({"parallel": [{"step": step}, {"step": script("warm_up", "true")}]});
        }
        json!({"step": step})
    }
}

impl Steps {
    fn depth(&self, index: usize) -> usize {
        self.ranges.iter().filter(|range| range.contains(&index)).count()
    }

    fn position(&self, index: usize) -> Position<'_> {
        Position { groups: &self.groups[..self.depth(index)], step: &self.row[index] }
    }

    /// What only a step within all the groups can read.
    fn paths_into_groups(&self) -> Vec<&'static str> {
        let has_loop = |kind| self.groups.iter().any(|it| it["strategy"].get(kind).is_some());
        let has_variable = self.groups.last().is_some_and(|it| it.get("variables").is_some());
        let paths = [
            has_loop("matrix").then_some("matrix.zone"),
            has_loop("repeat").then_some("repeat.item"),
            has_variable.then_some("stepGroup.variables.shard"),
        ];
        paths.into_iter().flatten().collect()
    }
}

fn pipeline(name: &str, variables: Vec<Value>, stages: Vec<Value>) -> Value {
    let stages: Vec<_> = stages.into_iter().map(|it| json!({"stage": it})).collect();
    json!({"name": name, "identifier": name, "variables": variables, "stages": stages})
}

fn variable(name: &str, value: &str) -> Value {
    json!({"name": name, "type": "String", "value": value})
}

fn when(condition: &str) -> Value {
    json!({"stageStatus": "Success", "condition": condition})
}

fn step(kind: &str, name: &str, spec: Value) -> Value {
    json!({"type": kind, "name": name, "identifier": name, "timeout": "10m", "spec": spec})
}

fn queue(key: &str) -> Value {
    let mut queue = step("Queue", "queue", json!({"key": key, "scope": "Stage"}));
    queue["timeout"] = "10h".into();
    queue
}

fn script(name: &str, script: &str) -> Value {
    let spec = json!({
        "shell": "Bash", "onDelegate": true,
        "source": {"type": "Inline", "spec": {"script": script}},
        "outputVariables": [variable("target", "target")],
    });
    step("ShellScript", name, spec)
}

fn approval(name: &str, timeout: &str) -> Value {
    let spec = json!({
        "approvalMessage": "Go on?", "includePipelineExecutionHistory": true,
        "approvers": {
            "userGroups": ["account.operators"], "minimumCount": 1,
            "disallowPipelineExecutor": false,
        },
        "approverInputs": [{"name": "target", "defaultValue": "a"}],
    });
    let mut approval = step("HarnessApproval", name, spec);
    approval["timeout"] = timeout.into();
    approval
}
