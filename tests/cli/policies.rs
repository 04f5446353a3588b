//! Rego policies: their answers, where denials land, and what is not evaluated.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::repo::{NONE, Repo, Run};

pub const PIPELINE: &str = include_str!("../policies/pipeline.yaml");
pub const TEMPLATE: &str = include_str!("../policies/template.yaml");
const CHECK: &str = "check --select policies --format json";

/// Sorted messages by policy name, for the policies that deny.
type Answers = BTreeMap<String, Vec<String>>;

fn project() -> Repo {
    (Repo::new().with("p.yaml", PIPELINE).with("t.yaml", TEMPLATE))
        .with(".harnesslint.yaml", "policies: [rego/*.rego]\n")
}

/// `rules` begin on the policy's second line.
fn with_policy(rules: &str) -> Repo {
    project().with("rego/a.rego", format!("package p\n{rules}\n"))
}

/// `path:line rule: message` for each finding.
fn told(repo: &Repo) -> Vec<String> {
    let line = |it: &Value| {
        let [path, rule, message] =
            ["path", "rule", "message"].map(|key| it[key].as_str().unwrap());
        format!("{path}:{} {rule}: {message}", it["start"]["line"])
    };
    repo.run(CHECK).json()["diagnostics"].as_array().unwrap().iter().map(line).collect()
}

fn forms() -> Vec<(&'static str, &'static str)> {
    let policies = include_str!("../policies/forms.txt").split("\n=== ").skip(1);
    policies
        .map(|it| it.split_once('\n').unwrap())
        .map(|(name, text)| (name.trim(), text))
        .collect()
}

fn answers(denials: impl Iterator<Item = (String, String)>) -> Answers {
    let mut answers = Answers::new();
    denials.for_each(|(name, message)| answers.entry(name).or_default().push(message));
    answers.values_mut().for_each(|messages| messages.sort());
    answers
}

fn expected() -> Answers {
    answers(forms().into_iter().flat_map(|(name, text)| {
        let messages = text.lines().filter_map(|line| line.strip_prefix("# denies: "));
        messages.map(|message| (name.to_owned(), message.to_owned()))
    }))
}

#[test]
fn each_form_gives_the_expected_answer_however_it_is_saved() {
    for (mark, line_end) in [("", "\n"), ("\u{feff}", "\r\n")] {
        let add = |repo: Repo, (name, text): (&str, &str)| {
            let text = text.lines().collect::<Vec<_>>().join(line_end);
            repo.with(&format!("rego/{name}.rego"), format!("{mark}{text}"))
        };
        let denial = |line: String| {
            let (_, message) = line.split_once(" policy: ").expect(&line);
            let (text, name) = message.rsplit_once("policy `rego/").unwrap();
            let text = text.strip_suffix(" (").unwrap_or("true");
            (name.split_once(".rego").unwrap().0.to_owned(), text.to_owned())
        };
        let repo = forms().into_iter().fold(project(), add);
        assert_eq!(answers(told(&repo).into_iter().map(denial)), expected());
    }
}

#[test]
#[ignore = "needs `opa` on PATH"]
fn opa_gives_the_expected_answers_too() {
    let (mut repo, mut denials) = (project().without(".harnesslint.yaml"), Vec::new());
    for (file, root) in [("p.yaml", "pipeline"), ("t.yaml", "template")] {
        let mut input = repo.run(&format!("expand --format json {file}")).json();
        input["metadata"] = json!({"type": root, "action": "onsave"});
        repo = repo.with("input.json", input.to_string());
        // In Harness, a policy set says which kind of entity a policy is for.
        let other = if root == "pipeline" { "input.template" } else { "input.pipeline" };
        for (name, text) in forms().into_iter().filter(|(_, text)| !text.contains(other)) {
            repo = repo.with("policy.rego", text);
            let package = text.lines().next().unwrap().strip_prefix("package ").unwrap();
            let mut opa = repo.command("opa");
            opa.args([
                "eval",
                "-d",
                "policy.rego",
                "-i",
                "input.json",
                &format!("data.{package}.deny"),
            ]);
            opa.args((!name.starts_with("v1")).then_some("--v0-compatible"));
            let result = Run::from(opa.output().expect("cannot run `opa`")).ends(0, "").json();
            let messages = match &result["result"][0]["expressions"][0]["value"] {
                Value::Array(items) => items.iter().map(|it| it.as_str().unwrap().into()).collect(),
                Value::Object(entries) => entries.keys().cloned().collect(),
                Value::String(text) if !text.is_empty() => vec![text.clone()],
                Value::Bool(true) => vec!["true".into()],
                _ => Vec::new(),
            };
            denials.extend(messages.into_iter().map(|message| (name.to_owned(), message)));
        }
    }
    assert_eq!(answers(denials.into_iter()), expected());
}

#[test]
fn a_denial_lands_on_what_its_message_names() {
    let (entity, build, tests, ship, cool_down, pause) = (3, 12, 23, 30, 42, 47);
    let call = ship + 2;
    let cases = [
        ("stage 'Build it' is wrong", build),
        ("Stage build has no approval", build),
        ("stage 'build' has step 'Unit tests'", tests),
        ("step [test] of stage [cool_down]", pause),
        ("cool_down: too long", cool_down),
        ("move cool_down up", cool_down),
        ("stage 'Ship' is wrong", ship),
        ("step 'push' of 'ship'", call),
        ("step 'test' is in two stages", entity),
        ("'build' must follow 'ship'", entity),
        ("every build must ship with a tag", entity),
        ("use template 'build' here", entity),
    ];
    let rule = |(message, _): &(&str, _)| format!("deny[{message:?}] {{ input.pipeline }}\n");
    let told = told(&with_policy(&cases.iter().map(rule).collect::<String>()));
    for (message, line) in cases {
        let expected = format!("p.yaml:{line} policy: {message} (policy `rego/a.rego`)");
        assert!(told.contains(&expected), "{expected} is not in {told:#?}");
    }
}

#[test]
fn a_policy_that_cannot_be_evaluated_says_so_once_and_neither_passes_nor_denies() {
    for (body, reason) in [
        ("not input.metadata.user.email", "reads `input.metadata.user.email`, which only Harness"),
        ("m := input.metadata; not m.userGroups", "reads `input.metadata`"),
        ("not object.get(input, [\"metadata\", \"user\"], false)", "reads `metadata`"),
        ("not input.pipeline.gitConfig.branch", "only Harness knows"),
        (
            "s := input.pipeline.stages[0].stage; not s.spec.infrastructure.environment",
            "only Harness",
        ),
        ("walk(input, [_, step]); step.spec.connector.type", "reads `step.spec.connector.type`"),
        ("not data.teams.allowed", "reads `data.teams.allowed`"),
        ("not input.entity.name", "not for pipelines or templates"),
        ("time.now_ns() > 0", "when the file is saved"),
        ("not http.send({})", "no network, files or environment"),
        ("not opa.runtime().env.HOME", "no network, files or environment"),
        ("crypto.md5(\"a\")", "calls `crypto.md5`, which harnesslint does not have"),
        ("{\"name\": n} := input.pipeline", "takes an object apart"),
        ("input.pipeline ===", "regorus says: "),
        ("input.pipeline.name == unbound", "`unbound` is unsafe"),
    ] {
        let repo = with_policy(&format!("deny[\"no\"] {{ {body} }}"));
        let told = told(&repo);
        let start =
            "rego/a.rego:2 policy-not-evaluated: policy `rego/a.rego` is not evaluated: at line 2";
        assert!(
            told.len() == 1 && told[0].starts_with(start) && told[0].contains(reason),
            "{told:?}"
        );
        repo.run("check --select policies p.yaml").ends(0, "1 warning");
    }
    assert!(told(&with_policy("allow = true"))[0].contains("it has no `deny` rule"));
}

#[test]
fn a_failure_or_a_limit_is_reported_on_the_pipeline() {
    for (rules, reason) in [
        ("f(x) = f(x)\ndeny { f(input.pipeline) }", "exceeds limit"),
        ("deny { glob.match(`a**`, [`/`], input.pipeline.name) }", "inside a word of a glob"),
        ("deny = 1 { input.pipeline }", "is not a boolean"),
        ("deny { input.pipeline; numbers.range(1, 10000000000)[_] < 0 }", "longer than the limit"),
        ("deny { not regex.match(`(?=a)`, input.pipeline.name) }", "is invalid or not supported"),
        (
            "r := numbers.range(1, 9999)\ndeny { input.pipeline; r[_] + r[_] + r[_] < 0 }",
            "it ran past the time limit of 2 s",
        ),
    ] {
        let told = told(&with_policy(rules));
        let start = "p.yaml:3 policy-not-evaluated: ";
        assert!(
            told.len() == 1 && told[0].starts_with(start) && told[0].contains(reason),
            "{told:?}"
        );
    }
}

#[test]
fn a_mistake_in_a_message_does_not_lose_the_denial() {
    let told = told(&with_policy("deny[sprintf(\"%s and %s\", [input.pipeline.name])] { true }"));
    assert_eq!(told, ["p.yaml:3 policy: %s and %s [\"Release\"] (policy `rego/a.rego`)"]);
}

#[test]
fn only_a_policy_that_may_look_into_an_absent_template_is_not_evaluated() {
    let types = "deny[\"no type\"] { s := input.pipeline.stages[_].parallel[_].stage; not s.type }";
    let links = "package p\ndeny[s.template.templateRef] { s := input.pipeline.stages[_].parallel[_].stage }";
    let repo = (with_policy(types).without("t.yaml").with("rego/b.rego", links))
        .with(
            "rego/c.rego",
            "package p\ndeny[\"no owner\"] { not input.pipeline.properties.owner }",
        )
        .with("rego/d.rego", "package p\ndeny[\"any\"] { walk(input, [_, \"Run\"]) }");
    let expected = [
        "p.yaml:3 policy: deploy (policy `rego/b.rego`)",
        "p.yaml:3 policy: no owner (policy `rego/c.rego`)",
        "p.yaml:32 policy-not-evaluated: policies `rego/a.rego`, `rego/d.rego` are not evaluated: \
         template `deploy` is absent, or its version cannot be told",
    ];
    assert_eq!(told(&repo), expected);
}

#[test]
fn a_template_of_a_step_cannot_change_its_stage() {
    let call = "{step: {name: a, identifier: a, template: {templateRef: account.absent}}}";
    let stage = format!(
        "- stage: {{name: b, identifier: b, type: Custom, spec: {{execution: {{steps: [{call}]}}}}}}"
    );
    let pipeline = format!("pipeline:\n  name: p\n  identifier: p\n  stages:\n  {stage}\n");
    let policy = "deny[\"no\"] { input.pipeline.stages[_].stage.type == \"Custom\" }";
    let told = |policy| told(&with_policy(policy).with("p.yaml", &pipeline));
    assert_eq!(told(policy), ["p.yaml:3 policy: no (policy `rego/a.rego`)"]);
    let search = "deny[\"no\"] { s := input.pipeline.stages[_].stage; s.type; not contains(sprintf(\"%v\", [s]), \"Wait\") }";
    assert!(told(search)[0].contains("policy-not-evaluated"));
}

#[test]
fn with_no_version_named_a_denial_must_hold_in_every_version() {
    let denies =
        |text| format!("package p\ndeny[\"no\"] {{ walk(input.pipeline, [_, \"{text}\"]) }}");
    let repo = (project().with("p.yaml", PIPELINE.replace("              versionLabel: v2\n", "")))
        .with("t3.yaml", TEMPLATE.replace("v2", "v3").replace("Bash", "PowerShell"))
        .with("rego/a.rego", denies("Bash"))
        .with("rego/b.rego", denies("PowerShell"));
    assert_eq!(repo.findings("--select policies"), ["p.yaml policy-not-evaluated"]);
    let repo = repo.with("rego/c.rego", denies("./push.sh"));
    assert_eq!(repo.findings("--select policy"), ["p.yaml policy"]);
}

#[test]
fn what_harness_would_not_get_as_it_stands_is_not_judged() {
    let repo = with_policy("deny[\"no\"] { input.pipeline }");
    let repo = repo.with("p.yaml", PIPELINE.replace("connectorRef: hub", "connectorRef: '${hub}'"));
    assert_eq!(repo.findings("--select policies"), ["p.yaml policy-not-evaluated"]);
    let repo = repo
        .with("p.yaml", "version: 1\npipeline:\n  stages:\n    - steps:\n        - run: make\n");
    assert_eq!(repo.findings("--select policies"), ["p.yaml policy-not-evaluated"]);
    let repo = repo.with("p.yaml", PIPELINE.replace("type: CI", "type CI"));
    assert_eq!(repo.findings("--select policies"), NONE);
}

#[test]
fn patterns_name_files_folders_and_other_checkouts() {
    let policy = "package p\ndeny[\"no\"] { input.pipeline }";
    let mut repo = Repo::without_git().with("team/.git/HEAD", "").with("team/p.yaml", PIPELINE);
    for path in ["org/a.rego", "org/a_test.rego", "org/deep/b.rego", "org/README.md"] {
        repo = repo.with(path, policy);
    }
    repo = repo.with("org/standard.yaml", "policies: a.rego");
    for (config, count) in [
        ("policies: ../org", 2),
        ("policies: ../org/*", 1),
        ("policies: ['../org/**/*.rego', ../org/a.rego]", 2),
        ("policies: [../org, '!../org/deep']", 1),
        ("extends: ../org/standard.yaml\npolicies: [../org/deep, '!../org/a.rego']", 2),
    ] {
        repo = repo.with("team/.harnesslint.yaml", config);
        assert_eq!(repo.findings("--select policy team").len(), count, "{config}");
    }
    let repo = repo.with("team/.harnesslint.yaml", "policies: [rego/*.rego]");
    repo.run("check team")
        .ends(2, "cannot use the policies `rego/*.rego`: no `.rego` file matches");
}

#[test]
fn a_denial_can_be_ignored_enforced_and_recorded_like_any_finding() {
    let repo = with_policy("deny[\"no\"] { input.pipeline }");
    repo.run("check --write-baseline old.json").ends(0, "Recorded");
    let repo = repo.with("rego/a.rego", "package p\ndeny[\"reworded\"] { input.pipeline }");
    assert_eq!(repo.findings("--baseline old.json"), NONE);
    let absent = repo
        .with("rego/a.rego", "package p\ndeny { walk(input.pipeline, [_, 1]) }")
        .without("t.yaml");
    absent
        .run("check --baseline old.json --prune-baseline --select policies")
        .ends(0, "Pruned 0 of");
    let repo = absent.with("t.yaml", TEMPLATE);
    let repo =
        repo.without("rego/a.rego").with("rego/b.rego", "package p\ndeny { input.pipeline }");
    assert_eq!(repo.findings("--baseline old.json"), ["p.yaml policy"]);

    let repo = repo.with("p.yaml", format!("# harnesslint: ignore-file[policy]\n{PIPELINE}"));
    assert_eq!(repo.findings("--select policy"), NONE);
    let repo = repo.with(".harnesslint.yaml", "policies: rego\nenforce: policy");
    assert_eq!(repo.findings("--select policy"), ["p.yaml policy"]);
}

#[test]
fn a_policy_that_picks_its_root_is_for_templates_too() {
    let rule = r#"deny[m] { m := ["pipeline", "template"][_]; input[m].identifier }"#;
    assert_eq!(with_policy(rule).findings("--select policies"), ["p.yaml policy", "t.yaml policy"]);
}

#[test]
fn a_value_that_terraform_chooses_is_not_judged() {
    let text = PIPELINE.replacen(
        "pipeline:\n",
        "pipeline:\n  allowStageExecutions: ${var.a ? true : false}\n",
        1,
    );
    let module =
        format!("resource \"harness_platform_pipeline\" \"p\" {{\n  yaml = <<E\n{text}E\n}}\n");
    let repo = with_policy(r#"deny["no"] { input.pipeline.allowStageExecutions == true }"#);
    let repo = repo.without("p.yaml").with("main.tf", module);
    assert_eq!(repo.findings("--select policies"), ["main.tf policy-not-evaluated"]);
}

#[test]
fn a_pipeline_that_terraform_computes_does_not_pass() {
    let findings = |kind: &str| {
        let module = format!(
            "resource \"harness_platform_{kind}\" \"p\" {{\n  yaml = yamlencode(local.p)\n}}\n"
        );
        let repo = with_policy(r#"deny["no"] { input.pipeline.name }"#);
        repo.without("p.yaml").with("main.tf", module).findings("--select policies")
    };
    assert_eq!(findings("pipeline"), ["main.tf policy-not-evaluated"]);
    assert!(findings("service").is_empty());
}
