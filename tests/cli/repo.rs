//! A scratch repository to run the binary in.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::Duration;

use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_harnesslint");

pub struct Repo(TempDir);

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub bytes: Vec<u8>,
    pub stdout: String,
    pub stderr: String,
}

impl Repo {
    pub fn new() -> Repo {
        Repo::without_git().with(".git/HEAD", "")
    }

    pub fn without_git() -> Repo {
        Repo(tempfile::tempdir().unwrap())
    }

    /// A repository that the `git` command can work in.
    pub fn with_history() -> Repo {
        Repo::without_git().git("init --initial-branch main")
    }

    /// `arguments` are split at spaces.
    #[track_caller]
    pub fn git(self, arguments: &str) -> Repo {
        let mut command = self.command("git");
        command.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]);
        Run::from(command.args(arguments.split_whitespace()).output().unwrap()).ends(0, "");
        self
    }

    pub fn commit(self) -> Repo {
        self.git("add --all").git("commit --allow-empty --message change")
    }

    pub fn without(self, path: &str) -> Repo {
        fs::remove_file(self.path(path)).unwrap();
        self
    }

    /// As `run`, from one of the repository's folders.
    pub fn run_in(&self, folder: &str, arguments: &str) -> Run {
        let mut command = self.command(BINARY);
        command.current_dir(self.path(folder)).args(arguments.split_whitespace());
        command.output().unwrap().into()
    }

    pub fn with(self, path: &str, content: impl AsRef<[u8]>) -> Repo {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
        self
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// Starts in the repository, with nothing in the environment that changes the output.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = crate::support::command(program.as_ref());
        command.current_dir(self.0.path());
        command
    }

    /// `arguments` are split at spaces.
    pub fn run(&self, arguments: &str) -> Run {
        self.pipe(arguments, "")
    }

    pub fn pipe(&self, arguments: &str, input: impl Into<Vec<u8>>) -> Run {
        let mut command = self.command(BINARY);
        command.args(arguments.split_whitespace());
        let mut command = assert_cmd::Command::from_std(command);
        command.write_stdin(input).timeout(Duration::from_secs(120)).output().unwrap().into()
    }

    /// `path rule` for each finding of `check ARGUMENTS`, which must be able to do its job.
    pub fn findings(&self, arguments: &str) -> Vec<String> {
        let run = self.run(&format!("check --format json {arguments}"));
        assert_ne!(run.code, 2, "{}", run.stderr);
        run.findings()
    }
}

impl Run {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }

    pub fn findings(&self) -> Vec<String> {
        let line = |it: &Value| [&it["path"], &it["rule"]].map(|it| it.as_str().unwrap()).join(" ");
        self.json()["diagnostics"].as_array().unwrap().iter().map(line).collect()
    }

    #[track_caller]
    pub fn ends(&self, code: i32, said: &str) -> &Run {
        assert!(self.stderr.contains(said), "{said:?} is not in:\n{}", self.stderr);
        assert_eq!(self.code, code, "{}{}", self.stdout, self.stderr);
        self
    }
}

impl From<Output> for Run {
    fn from(Output { status, stdout: bytes, stderr }: Output) -> Run {
        let [stdout, stderr] = [&bytes, &stderr].map(|it| String::from_utf8_lossy(it).into_owned());
        assert!(!stderr.contains("panicked") && !stderr.contains("internal error"), "{stderr}");
        Run { code: status.code().unwrap_or(-1), bytes, stdout, stderr }
    }
}

pub const NONE: [&str; 0] = [];
