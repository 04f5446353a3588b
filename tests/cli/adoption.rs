//! A platform team makes harnesslint the merge gate of 200 pipelines that have old mistakes.

use crate::pipelines::{CALLING_STAGE, clean, keyed, late_queue, reformatted, wait_template};
use crate::repo::{NONE, Repo};

const CALLS_TEMPLATE_EVERY: usize = 25;

fn pipeline(number: usize) -> String {
    let name = format!("p{number}");
    let text = match number % 4 {
        0 => late_queue(&name),
        1 => clean(&name).replace("timeout: 10m", "timout: 10m"),
        2 if number < 20 => keyed(&name, &format!("key{}", number % 3)),
        _ => clean(&name),
    };
    if number.is_multiple_of(CALLS_TEMPLATE_EVERY) { text + CALLING_STAGE } else { text }
}

#[test]
fn only_what_a_changed_template_breaks_is_reported() {
    let path = |number: usize| format!("team{}/p{number:03}.yaml", number % 5);
    let mut repo = Repo::with_history().with("templates/pause.yaml", wait_template("<+input>"));
    for number in 0..200 {
        repo = repo.with(&path(number), pipeline(number));
    }
    let old = repo.findings("").len();
    assert!(old > 200, "{old}");
    repo.run("check --write-baseline old.json").ends(0, &format!("Recorded {old} findings"));
    repo = repo.commit().git("tag adopted");

    let ways = ["--baseline old.json", "--since adopted"];
    for number in (0..200).filter(|number| number % CALLS_TEMPLATE_EVERY != 0) {
        let (text, moved) = (pipeline(number), format!("moved/{number}.yml"));
        let json = || serde_yaml::from_str::<serde_json::Value>(&text).unwrap().to_string();
        repo = match number % 7 {
            0 => repo.with(&path(number), reformatted(&text)),
            1 => {
                repo.with(&path(number), format!("# Owned by us.\n\n{text}").replace('\n', "\r\n"))
            }
            2 => repo.without(&path(number)).with(&moved, &text),
            3 => repo.without(&path(number)).with(&moved, json()),
            _ => repo,
        };
    }
    repo = repo.commit();
    for way in ways {
        let run = repo.run(&format!("check --format json {way}"));
        assert_eq!(run.ends(0, &format!("hides {old} findings")).findings(), NONE, "{way}");
        assert!(!run.stderr.contains("--prune-baseline"), "{}", run.stderr);
    }

    repo = repo.with("templates/pause.yaml", wait_template("10m")).commit();
    let callers = (0..200).step_by(CALLS_TEMPLATE_EVERY);
    let broken: Vec<_> = callers.map(|it| format!("{} template-input", path(it))).collect();
    for way in ways {
        assert_eq!(repo.findings(way), broken, "{way}");
    }
}

#[cfg(unix)]
#[test]
fn the_steps_in_the_manual_work() {
    let manual =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/ci.md")).unwrap();
    let (_, config) = manual.split_once("# .harnesslint.yaml\n").unwrap();
    let (_, step) = manual.split_once("```yaml\n- step:").unwrap();
    let [config, step] = [config, step].map(|it| it.split("```").next().unwrap());
    let mut repo = (Repo::with_history().with("a.yaml", late_queue("a")))
        .with("b.yaml", keyed("b", "one"))
        .with("c.yaml", keyed("c", "two"))
        .with("step.yaml", format!("- step:{step}"));
    assert_eq!(repo.findings("step.yaml"), NONE);

    let commands = manual.lines().filter_map(|line| line.split_once(" harnesslint check "));
    let mut codes = Vec::new();
    for (_, arguments) in commands {
        if arguments.starts_with("--write-baseline") {
            repo = repo.with(".harnesslint.yaml", config);
        }
        let mut shell = repo.command("sh");
        shell.args(["-c", &format!("\"$0\" check {arguments}"), crate::repo::BINARY]);
        codes.extend(shell.env("GITHUB_STEP_SUMMARY", "summary").output().unwrap().status.code());
    }
    assert_eq!(codes, [1, 1, 0, 0, 0, 0, 0]);
    assert!(repo.read("summary").contains("The baseline hides 2 findings."));
    for report in ["harnesslint.xml", "harnesslint.sarif", "gl-code-quality-report.json"] {
        assert!(!repo.read(report).is_empty());
    }
}
