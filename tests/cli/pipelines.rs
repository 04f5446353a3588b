//! Small pipelines with one mistake or none. Each stage changes the workspace of its own name.

const INIT: &str = "              - step:
                  type: IACMTerraformPlugin
                  name: init
                  identifier: init
                  timeout: 10m
                  spec:
                    command: init
";

const QUEUE: &str = "              # One run at a time, café rules.
              - step:
                  type: Queue
                  name: queue
                  identifier: queue
                  timeout: 2h
                  spec:
                    key: KEY
                    scope: Stage
";

const STAGE: &str = "    - stage:
        name: NAME
        identifier: NAME
        type: IACM
        spec:
          workspace: NAME
          platform:
            os: Linux
            arch: Amd64
          runtime:
            type: Cloud
            spec: {}
          execution:
            steps:
";

pub fn pipeline(name: &str, stages: &str) -> String {
    format!(
        "pipeline:\n  name: {name}\n  identifier: {name}\n  projectIdentifier: platform\n  \
         orgIdentifier: default\n  stages:\n{stages}"
    )
}

/// The Queue is step number `queue_at`, from 0, among init, plan and apply.
pub fn stage(workspace: &str, key: &str, queue_at: usize) -> String {
    let mut steps = ["init", "plan", "apply"].map(|name| INIT.replace("init", name)).to_vec();
    steps.insert(queue_at, QUEUE.replace("KEY", key));
    STAGE.replace("NAME", workspace) + &steps.concat()
}

pub fn clean(name: &str) -> String {
    pipeline(name, &stage(name, name, 0))
}

/// Has one `queue-after-plan`, whose fix gives `clean(name)`.
pub fn late_queue(name: &str) -> String {
    pipeline(name, &stage(name, name, 2))
}

/// Changes the workspace `shared` under `key`.
pub fn keyed(name: &str, key: &str) -> String {
    pipeline(name, &stage("shared", key, 0))
}
