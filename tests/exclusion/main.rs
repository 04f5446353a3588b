//! A property test of the binary: the verdicts of `locks` agree with a simulator.
//!
//! It generates repositories with loops, choices, scopes, conditions and failure strategies. The
//! simulator, which shares no code with the product, tries every interleaving of every two runs.
//! `HARNESSLINT_SEEDS=0..5000` runs other seeds.

mod generate;
mod simulate;

use std::collections::BTreeMap;
use std::process::Command;
use std::{env, fs};

use serde_json::Value;

#[test]
fn exclusive_never_collides_and_not_exclusive_always_does() {
    let seeds = env::var("HARNESSLINT_SEEDS").map_or(0..200, |seeds| {
        let (first, end) = seeds.split_once("..").expect("a range such as 0..100");
        first.parse().unwrap()..end.parse().unwrap()
    });
    // Each repository is a Harness project of its own, so one command judges them all.
    let folder = tempfile::tempdir().unwrap();
    let repositories: BTreeMap<_, _> =
        seeds.map(|it| (format!("s{it}"), generate::repository(it))).collect();
    for (project, pipelines) in &repositories {
        for (number, pipeline) in pipelines.iter().enumerate() {
            fs::write(
                folder.path().join(format!("{project}_{number}.yaml")),
                pipeline.yaml(project, number),
            )
            .unwrap();
        }
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_harnesslint"));
    let output = command.args(["locks", "--format", "json"]).current_dir(&folder).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(report["unresolved"], Value::Array(Vec::new()));

    let mut answers = BTreeMap::<_, usize>::new();
    let mut faults = Vec::new();
    for (project, pipelines) in &repositories {
        let collisions = simulate::collisions(pipelines);
        let workspaces = report["workspaces"].as_array().unwrap().iter();
        let listed: Vec<_> = workspaces.filter(|it| it["project"] == **project).collect();
        for (name, _) in &collisions {
            assert!(
                listed.iter().any(|it| it["identifier"] == *name),
                "{project} does not list {name}"
            );
        }
        for (workspace, (field, among_changes)) in listed
            .iter()
            .flat_map(|it| [(it, ("exclusive", false)), (it, ("changes_exclusive", true))])
        {
            let (name, verdict) = (workspace["identifier"].as_str().unwrap(), &workspace[field]);
            let answer = verdict["answer"].as_str().unwrap();
            *answers.entry(answer).or_default() += 1;
            assert_eq!(answer == "no", verdict["collision"].as_array().unwrap().len() == 3);
            let collides = collisions.iter().any(|it| *it == (name, among_changes));
            if answer == if collides { "yes" } else { "no" } {
                let texts: Vec<_> =
                    pipelines.iter().enumerate().map(|(at, it)| it.yaml(project, at)).collect();
                faults.push(format!(
                    "{project}, {name}, {field}: {verdict}\n{}",
                    texts.join("---\n")
                ));
            }
        }
    }
    println!("{answers:?}");
    faults.sort_by_key(String::len);
    assert!(
        faults.is_empty(),
        "{} wrong verdicts, such as {}",
        faults.len(),
        faults[..faults.len().min(3)].join("\n")
    );
    // "Not known" is never wrong, so it must not be the usual answer.
    let share = |answer| answers.get(answer).unwrap_or(&0) * 100 / answers.values().sum::<usize>();
    assert!(share("yes") >= 20 && share("no") >= 20 && share("unknown") <= 5, "{answers:?}");
}
