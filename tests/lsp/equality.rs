//! After any sequence of edits, saves and configuration changes, the server's findings equal those
//! of `check` on the same texts.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::client::{Client, Repo, options};
use crate::fixtures::*;

/// URI, rule, severity, line and column (in ASCII text), and message.
type Findings = BTreeSet<(String, String, String, u64, u64, String)>;

const INVALID: &str = "invalid-configuration";
const FILES: [&str; 6] = ["main.tf", "a.yaml", "b.yaml", "lock.yaml", "team/c.yaml", "team/d.yaml"];
/// The server reads an extended file as it was last saved, so nobody opens this one.
const BASE: &str = "ci/base.yaml";
const CONFIGS: [&str; 3] =
    [".harnesslint.yaml", "team/.harnesslint.yaml", "empty/.harnesslint.yaml"];

pub fn checked(repo: &Repo) -> Findings {
    let mut check = crate::support::command(env!("CARGO_BIN_EXE_harnesslint"));
    let output =
        check.args(["check", "--format", "json"]).current_dir(&repo.root).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let finding = |found: &Value| {
        let [path, rule, severity, message] =
            ["path", "rule", "severity", "message"].map(|key| found[key].as_str().unwrap());
        let [line, column] =
            ["line", "column"].map(|key| found["start"][key].as_u64().unwrap() - 1);
        (repo.uri(path), rule.into(), severity.into(), line, column, message.into())
    };
    // `check` prints a broken configuration as `error: PATH:LINE:COLUMN: MESSAGE`.
    let broken = |line: &str| {
        let (place, message) = line.split_once("error: ")?.1.split_once(": ")?;
        let [path, line, column] = place.split(':').collect::<Vec<_>>()[..] else { return None };
        let [line, column] = [line, column].map(|it| it.parse::<u64>().unwrap() - 1);
        Some((repo.uri(path), INVALID.into(), "error".into(), line, column, message.into()))
    };
    let errors = String::from_utf8(output.stderr).unwrap();
    let findings = report["diagnostics"].as_array().unwrap().iter().map(finding);
    findings.chain(errors.lines().filter_map(broken)).collect()
}

pub fn shown(client: &Client) -> Findings {
    let finding = |uri: &String, found: &Value| {
        let [rule, message] =
            ["code", "message"].map(|key| found[key].as_str().unwrap().lines().next().unwrap());
        let [line, column] =
            ["line", "character"].map(|key| found["range"]["start"][key].as_u64().unwrap());
        let severity =
            ["error", "warning", "info"][found["severity"].as_u64().unwrap() as usize - 1];
        (uri.clone(), rule.into(), severity.into(), line, column, message.into())
    };
    let lists = client.diagnostics.iter();
    lists.flat_map(|(uri, all)| all.iter().map(|found| finding(uri, found))).collect()
}

fn harness_text(rng: &mut Rng, name: &str) -> String {
    let key = ["one", "two"][rng.usize(..2)];
    let own = name.trim_start_matches("team/").trim_end_matches(".yaml").trim_end_matches(".tf");
    let text = match rng.usize(..7) {
        0 => return "# Nothing.\n".into(),
        _ if own == "lock" => lock_template(key),
        1 | 2 => late_queue(own, key),
        3 | 4 => caller(own),
        _ => pipeline(own, key),
    };
    let text = match name.ends_with(".tf") {
        true => format!(
            "resource \"harness_platform_pipeline\" \"p\" {{\n  yaml = <<EOT\n{text}EOT\n}}\n"
        ),
        false => text,
    };
    match rng.usize(..7) {
        0 => {
            text.replace("scope: Stage", &format!("scope: Stage # harnesslint: ignore[{MISMATCH}]"))
        }
        1 => text.replace("scope: Stage", "scope: [Stage"),
        2 => text.replace("network", "other"),
        _ => text,
    }
}

fn config_text(rng: &mut Rng, name: &str) -> String {
    let mut pick = |choices: &[&'static str]| choices[rng.usize(..choices.len())];
    let (rules, paths) =
        ([LATE_QUEUE, MISMATCH, "unused-ignore"], ["a.yaml", "c.yaml", "team", "'*'"]);
    let sections = [
        format!("rules: {{{}: {}}}\n", pick(&rules), pick(&["off", "info", "warning"])),
        format!("exclude: [{}]\n", pick(&["b.yaml", "d.yaml", "lock.yaml", "team"])),
        format!("ignore:\n  - {{rules: [{}], paths: [{}]}}\n", pick(&rules[..2]), pick(&paths)),
    ];
    let mut text: String = sections.into_iter().filter(|_| rng.u8(..5) < 3).collect();
    match rng.u8(..10) {
        0 => text += "exlude: []\n",
        1 | 2 => text += &format!("enforce: [{LATE_QUEUE}]\n"),
        3..6 if name != BASE => {
            text += &format!("extends: [{}{BASE}]\n", "../".repeat(name.matches('/').count()))
        }
        _ => {}
    }
    text
}

/// A user at an editor, and other programs that change the disk.
struct User {
    repo: Repo,
    client: Client,
    disk: BTreeMap<&'static str, String>,
    buffers: BTreeMap<&'static str, String>,
    history: Vec<String>,
}

impl User {
    fn act(&mut self, rng: &mut Rng) {
        if rng.u8(..12) == 0 {
            self.history.push(format!("overwrite {BASE}"));
            return self.store(BASE, Some(config_text(rng, BASE)));
        }
        let is_config = rng.u8(..5) < 2;
        let name = if is_config { CONFIGS[rng.usize(..3)] } else { FILES[rng.usize(..6)] };
        let text = if is_config { config_text(rng, name) } else { harness_text(rng, name) };
        let (uri, version) = (self.repo.uri(name), self.history.len() as i32 + 2);
        let did = match (self.buffers.get(name).cloned(), rng.u8(..6)) {
            (_, 0) => {
                self.store(name, None);
                "delete"
            }
            (_, 1) | (None, 2) => {
                self.store(name, Some(text));
                "overwrite"
            }
            (None, _) => {
                let text = self.disk.get(name).cloned().unwrap_or(text);
                let document =
                    json!({"uri": uri, "languageId": "yaml", "version": 1, "text": text});
                self.client.notify("textDocument/didOpen", json!({"textDocument": document}));
                self.buffers.insert(name, text);
                "open"
            }
            (Some(_), 2) => {
                self.client.close(&uri);
                self.buffers.remove(name);
                "close"
            }
            (Some(buffer), 3) => {
                self.store(name, Some(buffer));
                self.client.notify("textDocument/didSave", json!({"textDocument": {"uri": uri}}));
                "save"
            }
            (Some(_), _) => {
                self.client.change(&uri, version, json!([{"text": text}]));
                self.buffers.insert(name, text);
                "edit"
            }
        };
        self.history.push(format!("{did} {name}"));
    }

    fn store(&mut self, name: &'static str, text: Option<String>) {
        if let Some(text) = text {
            self.repo.write(name, &text);
            self.disk.insert(name, text);
        } else if self.disk.remove(name).is_some() {
            fs::remove_file(self.repo.root.join(name)).unwrap();
        }
        let changes = json!([{"uri": self.repo.uri(name), "type": 2}]);
        self.client.notify("workspace/didChangeWatchedFiles", json!({"changes": changes}));
    }

    /// What `check` would find once every buffer is saved.
    fn expected(&self) -> Findings {
        let texts = self.disk.iter().chain(&self.buffers);
        let copy = Repo::new(&texts.map(|(name, text)| (*name, &**text)).collect::<Vec<_>>());
        let (from, to) = (copy.uri(""), self.repo.uri(""));
        let moved = checked(&copy).into_iter().map(|mut finding| {
            finding.0 = finding.0.replace(&from, &to);
            finding
        });
        moved.collect()
    }
}

#[test]
fn after_random_edits_saves_and_configuration_changes() {
    let mut rules_seen = BTreeSet::new();
    for seed in 0..8 {
        let (mut rng, repo) = (Rng::with_seed(seed), Repo::new(&[]));
        let mut options = options(&[&repo.root]);
        options["capabilities"]["workspace"]["didChangeWatchedFiles"] =
            json!({"dynamicRegistration": true});
        let mut client = Client::start(options);
        client.told("client/registerCapability");
        let (disk, buffers, history) = Default::default();
        let mut user = User { repo, client, disk, buffers, history };
        user.store(BASE, Some(String::new()));
        for _ in 0..15 {
            (0..rng.usize(1..6)).for_each(|_| user.act(&mut rng));
            user.client.settle();
            let (mut expected, mut actual) = (user.expected(), shown(&user.client));
            // `check` stops at a broken configuration, while the server uses its last good one.
            if expected.iter().any(|finding| finding.1 == INVALID) {
                expected.retain(|finding| finding.1 == INVALID);
                actual.retain(|finding| finding.1 == INVALID);
            }
            let User { disk, buffers, history, .. } = &user;
            let differing: Vec<_> = actual.symmetric_difference(&expected).collect();
            assert!(
                differing.is_empty(),
                "seed {seed}: {differing:#?}\n{history:?}\n{disk:#?}\n{buffers:#?}"
            );
            rules_seen.extend(actual.into_iter().map(|it| (it.1, it.0.ends_with(CONFIGS[0]))));
        }
    }
    for seen in
        [(MISMATCH, false), ("unused-ignore", false), ("unused-ignore", true), (INVALID, true)]
    {
        assert!(rules_seen.contains(&(seen.0.into(), seen.1)), "{seen:?} never came up");
    }
}
