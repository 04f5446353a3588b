//! A scratch repository, and pipelines in a line or two of flow style.

use std::fs;
use std::path::Path;

use tempfile::TempDir;

pub struct Repo(TempDir);

impl Repo {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap()).with(".git/HEAD", "")
    }

    /// The repository that the documentation shows.
    pub fn shop() -> Self {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/graph/shop/.harness");
        fs::read_dir(folder).unwrap().map(Result::unwrap).fold(Self::new(), |repo, file| {
            let path = format!(".harness/{}", file.file_name().to_str().unwrap());
            repo.with(&path, &fs::read_to_string(file.path()).unwrap())
        })
    }

    pub fn with(self, path: &str, text: &str) -> Self {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
        self
    }

    /// The exit code, standard output and standard error. `arguments` are split at spaces.
    pub fn run(&self, arguments: &str) -> (i32, String, String) {
        let mut command = crate::support::command(env!("CARGO_BIN_EXE_harnesslint"));
        command.current_dir(self.0.path());
        let output = command.args(arguments.split(' ')).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
    }

    #[track_caller]
    pub fn output(&self, arguments: &str) -> String {
        let (code, stdout, stderr) = self.run(arguments);
        assert_eq!(code, 0, "{stderr}");
        stdout
    }
}

pub fn pipeline(id: &str, stages: &[String]) -> String {
    let head =
        format!("name: {id}\n  identifier: {id}\n  orgIdentifier: o\n  projectIdentifier: p");
    format!("pipeline:\n  {head}\n  stages: {}\n", list(stages))
}

fn list(items: &[String]) -> String {
    format!("[\n    {}]", items.join(",\n    "))
}

pub fn iacm(id: &str, workspace: &str, steps: &[String]) -> String {
    let spec = format!("{{workspace: '{workspace}', execution: {{steps: {}}}}}", list(steps));
    format!("{{stage: {{name: {id}, identifier: {id}, type: IACM, spec: {spec}}}}}")
}

pub fn custom(id: &str, steps: &[String]) -> String {
    let spec = format!("{{execution: {{steps: {}}}}}", list(steps));
    format!("{{stage: {{name: {id}, identifier: {id}, type: Custom, spec: {spec}}}}}")
}

pub fn parallel(items: &[String]) -> String {
    format!("{{parallel: {}}}", list(items))
}

pub fn step(id: &str, step_type: &str, spec: &str) -> String {
    format!("{{step: {{name: {id}, identifier: {id}, type: {step_type}, spec: {{{spec}}}}}}}")
}

pub fn wait(id: &str) -> String {
    step(id, "Wait", "duration: 1m")
}

pub fn terraform(command: &str) -> String {
    step(&command.replace('-', "_"), "IACMTerraformPlugin", &format!("command: {command}"))
}

pub fn queue(key: &str, scope: &str) -> String {
    let id: String = key.chars().filter(char::is_ascii_alphabetic).collect();
    step(&format!("queue_{id}"), "Queue", &format!("key: '{key}', scope: {scope}"))
}

pub fn call(id: &str, template: &str) -> String {
    format!("{{step: {{name: {id}, identifier: {id}, template: {{templateRef: {template}}}}}}}")
}

/// Adds a field to a stage or a step.
pub fn with_field(item: String, field: &str) -> String {
    item.replacen("{name:", &format!("{{{field}, name:"), 1)
}
