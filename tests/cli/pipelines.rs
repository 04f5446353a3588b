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

/// A step template whose `duration` is as given.
pub fn wait_template(duration: &str) -> String {
    format!(
        "template:\n  name: pause\n  identifier: pause\n  versionLabel: v1\n  type: Step\n  \
         projectIdentifier: platform\n  orgIdentifier: default\n  spec:\n    type: Wait\n    \
         spec:\n      duration: {duration}\n"
    )
}

/// A stage that calls `wait_template`, and gives it a duration.
pub const CALLING_STAGE: &str = "    - stage:
        name: calm
        identifier: calm
        type: Custom
        spec:
          execution:
            steps:
              - step:
                  name: rest
                  identifier: rest
                  template:
                    templateRef: pause
                    versionLabel: v1
                    templateInputs:
                      type: Wait
                      spec:
                        duration: 5m
";

/// The same data in another layout, with no comments.
pub fn reformatted(text: &str) -> String {
    serde_yaml::to_string(&serde_yaml::from_str::<serde_yaml::Value>(text).unwrap()).unwrap()
}
