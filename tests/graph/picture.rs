use roxmltree::Document;

use crate::repo::*;

fn text(file: &str) -> String {
    Repo::new().with("a.yaml", file).output("graph a.yaml")
}

#[track_caller]
fn line<'t>(text: &'t str, name: &str) -> &'t str {
    let names = |line: &&str| line.contains(&format!(" {name}  ")) || line.ends_with(name);
    let mut rows = text.lines().filter(|line| line.trim_start().starts_with(char::is_numeric));
    rows.find(names).unwrap_or_else(|| panic!("no `{name}` in:\n{text}"))
}

/// Those of `names` whose line has a band beside it.
fn held<'n>(text: &str, names: &[&'n str]) -> Vec<&'n str> {
    names.iter().copied().filter(|name| line(text, name).contains(['┏', '┃', '┗'])).collect()
}

/// Each clickable unit: its line, its column and the text that it shows.
fn units(svg: &str) -> Vec<(usize, usize, String)> {
    let document = Document::parse(svg).unwrap();
    let units = document.descendants().filter(|node| node.attribute("class") == Some("unit"));
    let read = |unit: roxmltree::Node| {
        let number = |name| unit.attribute(name).unwrap().parse().unwrap();
        let shown = unit.descendants().filter(|it| it.has_tag_name("text"));
        let words = shown.flat_map(|it| it.descendants()).filter(|it| it.is_text());
        let words: Vec<_> = words.filter_map(|it| it.text()).collect();
        (number("data-line"), number("data-column"), words.join("|"))
    };
    units.map(read).collect()
}

#[test]
fn a_band_runs_from_the_queue_to_the_end_of_its_scope() {
    for (scope, expected) in [("Stage", &["during"][..]), ("Pipeline", &["during", "later"])] {
        let first = custom("one", &[wait("before"), queue("k", scope), wait("during")]);
        let text = text(&pipeline("a", &[first, custom("two", &[wait("later")])]));
        assert_eq!(held(&text, &["before", "during", "later"]), expected);
    }
}

#[test]
fn a_band_leaves_out_what_runs_beside_the_queue() {
    let steps = [parallel(&[queue("k", "Stage"), terraform("plan")]), terraform("apply")];
    let text = text(&pipeline("a", &[iacm("s", "w", &steps)]));
    assert_eq!(held(&text, &["plan", "apply"]), ["apply"]);
    assert!(line(&text, "plan").contains('┆'));
}

#[test]
fn a_queue_that_is_switched_off_has_no_band() {
    let off = with_field(queue("k", "Stage"), "when: {stageStatus: Success, condition: 'false'}");
    let text = text(&pipeline("a", &[custom("s", &[off, wait("next")])]));
    assert!(held(&text, &["next"]).is_empty() && text.contains("switched off"), "{text}");
}

#[test]
fn more_locks_than_lanes_are_all_labelled() {
    let queues: Vec<_> = ('a'..='i').map(|key| queue(&key.to_string(), "Stage")).collect();
    let text = text(&pipeline("a", &[custom("s", &queues)]));
    assert_eq!((text.matches("held until").count(), text.matches('┏').count()), (9, 6));
}

#[test]
fn only_work_ahead_of_its_lock_is_called_uncovered() {
    let (plan, apply, queue) = (terraform("plan"), terraform("apply"), queue("k", "Stage"));
    let inline = step("inline", "TerraformApply", "configuration: {type: Inline}");
    for (stage, expected) in [
        (iacm("s", "w", &[plan.clone(), queue.clone(), apply.clone()]), 1),
        (iacm("s", "w", &[plan.clone(), apply.clone(), queue.clone()]), 2),
        (iacm("s", "w", &[queue.clone(), plan.clone(), apply.clone()]), 0),
        (iacm("s", "w", &[plan.clone(), apply.clone()]), 0),
        (iacm("s", "w", &[call("hidden", "absent"), plan, queue.clone(), apply]), 0),
        (custom("s", &[inline, queue]), 0),
    ] {
        let repo = Repo::new().with("a.yaml", &pipeline("a", &[stage]));
        for format in ["text", "mermaid", "svg"] {
            let drawn = repo.output(&format!("graph a.yaml --format {format}"));
            assert_eq!(drawn.matches("not covered by the lock").count(), expected, "{drawn}");
        }
    }
}

#[test]
fn stages_of_a_graph_come_in_the_order_in_which_they_can_run() {
    let stage = |id, needs, steps: &[String]| with_field(custom(id, steps), needs);
    let stages = [
        stage("last", "dependsOn: [left, right]", &[wait("w")]),
        stage("left", "dependsOn: [first]", &[queue("k", "Pipeline")]),
        stage("right", "dependsOn: [first]", &[wait("w")]),
        stage("first", "dependsOn: []", &[wait("w")]),
    ];
    let repo = Repo::new().with("a.yaml", &pipeline("a", &stages));
    let text = repo.output("graph a.yaml");
    let names = ["first", "left", "right", "last"];
    assert!(names.map(|name| text.find(line(&text, name))).is_sorted(), "{text}");
    assert_eq!(held(&text, &names), ["last"]);

    let mermaid = repo.output("graph a.yaml --format mermaid");
    let edges: Vec<_> = mermaid.lines().filter(|it| it.contains("-->")).map(str::trim).collect();
    for edge in ["n0 --> n1", "n2 --> n3", "n2 --> n5", "n4 --> n7", "n6 --> n7"] {
        assert!(edges.contains(&edge), "{edge} is not in:\n{mermaid}");
    }
    assert!(!edges.contains(&"n4 --> n5"));
    assert_eq!(repo.output("graph a.yaml --format svg").matches(r#"class="needs""#).count(), 3);
}

#[test]
fn a_cycle_of_stages_is_still_drawn() {
    let stage = |id, needs| with_field(custom(id, &[wait("w")]), needs);
    let stages = [stage("x", "dependsOn: [y, x]"), stage("y", "dependsOn: [x, nowhere]")];
    let repo = Repo::new().with("a.yaml", &pipeline("a", &stages));
    for format in ["text", "mermaid", "svg"] {
        assert!(
            repo.output(&format!("graph a.yaml --format {format}")).contains("after x, nowhere")
        );
    }
}

#[test]
fn a_step_of_a_template_points_at_the_call() {
    let units = units(&Repo::shop().output("graph .harness/network.yaml --format svg"));
    let position = |name: &str| {
        let unit = units.iter().find(|unit| unit.2.split('|').any(|part| part == name)).unwrap();
        (unit.0, unit.1)
    };
    assert_eq!(position("Wait for turn"), (19, 17));
    assert_eq!(position("Smoke tests"), (39, 21));
    assert_eq!(position("Trace"), (42, 47));
}

#[test]
fn columns_count_characters() {
    let file = "steps: [{step: {name: é日🚀, identifier: a, type: Wait}}, {step: {identifier: b, type: Wait}}]";
    let units = units(&Repo::new().with("a.yaml", file).output("graph a.yaml --format svg"));
    assert_eq!(units[2].1, file[..file.rfind("{step").unwrap()].chars().count() + 1);
}

#[test]
fn a_finding_is_on_its_step_and_follows_the_configuration() {
    let steps = [wait("good"), with_field(wait("bad"), "timeout: 10 minutes"), wait("fine")];
    let repo = Repo::new().with("a.yaml", &pipeline("a", &[custom("s", &steps)]));
    let marked = |repo: &Repo| {
        let units = units(&repo.output("graph a.yaml --format svg")).into_iter();
        units.filter(|unit| unit.2.contains("invalid-timeout")).map(|it| it.0).collect::<Vec<_>>()
    };
    assert_eq!(marked(&repo), [9]);
    assert!(marked(&repo.with(".harnesslint.yaml", "rules: {invalid-timeout: off}")).is_empty());
}

#[test]
fn the_svg_can_stand_in_a_strict_panel() {
    let svg = Repo::shop().output("graph .harness/network.yaml --format svg");
    let document = Document::parse(&svg).unwrap();
    let allowed = ["svg", "style", "g", "title", "rect", "circle", "path", "text", "tspan"];
    for element in document.descendants().filter(|node| node.is_element()) {
        assert!(allowed.contains(&element.tag_name().name()), "{element:?}");
        for name in element.attributes().map(|attribute| attribute.name()) {
            assert!(!name.starts_with("on") && name != "style" && name != "href", "{name}");
        }
    }
    assert_eq!(svg.matches("<style>").count(), 1);
    assert!(!svg.contains("url(") && !svg.contains("@import") && !svg.contains("DARK"));
    for theme in
        ["prefers-color-scheme", ".vscode-dark ", ".vscode-light ", ".vscode-high-contrast "]
    {
        assert!(svg.contains(theme), "{theme}");
    }
}

#[test]
fn templates_fragments_v1_and_several_documents_are_drawn() {
    let template = Repo::shop().output("graph .harness/smoke.yaml");
    assert!(template.contains("template · version v1") && template.contains("container group"));

    let fragment = text(&format!("- {}\n- {}\n", queue("k", "Stage"), wait("next")));
    assert_eq!(held(&fragment, &["next"]), ["next"]);

    let v1 = text(
        "version: 1
pipeline:
  stages:
    - id: infra
      workspace: net
      steps:
        - {id: early, template: {uses: terraformStep@1.0.0, with: {command: plan}}}
        - queue: {key: net, scope: Stage}
        - {id: gate, approval: {uses: harness}, timeout: 1h}
",
    );
    assert_eq!(held(&v1, &["early", "gate"]), ["gate"]);
    assert!(v1.contains("not covered") && line(&v1, "gate").contains("timeout 1h"), "{v1}");

    let [a, b] = ["a", "b"].map(|id| pipeline(id, &[custom("s", &[wait(&format!("in_{id}"))])]));
    let both = text(&format!("{a}---\n{b}"));
    assert!(both.contains("in_a") && both.contains("in_b"));
}

#[test]
fn a_file_without_a_run_gets_a_clear_error() {
    let repo =
        Repo::shop().with("chart.yaml", "apiVersion: v2\n").with("empty.yaml", &pipeline("a", &[]));
    for (path, reason) in [
        (".harness/db-inputs.yaml", "an input set has no run"),
        ("chart.yaml", "not a Harness file"),
        ("empty.yaml", "no stage and no step"),
        (".harness", "it is a folder"),
        ("absent.yaml", "cannot read"),
    ] {
        let (code, stdout, stderr) = repo.run(&format!("graph {path}"));
        assert_eq!((code, &*stdout), (2, ""));
        assert!(stderr.contains(path) && stderr.contains(reason), "{stderr}");
    }
}

#[test]
fn colour_comes_only_on_request() {
    let repo = Repo::shop();
    for command in ["graph .harness/network.yaml", "locks"] {
        assert!(!repo.output(command).contains('\x1b'));
        assert!(repo.output(&format!("{command} --color always")).contains("\x1b[1m"));
    }
}

#[test]
fn a_finding_on_a_call_goes_to_the_step_of_the_template_that_it_is_about() {
    let steps = [wait("first"), queue("k", "Stage"), wait("last")].join(", ");
    let head = "identifier: t, versionLabel: v1, orgIdentifier: o, projectIdentifier: p";
    let template = format!("template: {{{head}, type: StepGroup, spec: {{steps: [{steps}]}}}}\n");
    let group = call("group", "t").replacen("step", "stepGroup", 1);
    let stage = iacm("s", "w", &[terraform("plan"), group, terraform("apply")]);
    let repo = Repo::new().with("t.yaml", &template).with("a.yaml", &pipeline("a", &[stage]));
    let units = units(&repo.output("graph a.yaml --format svg"));
    let marked: Vec<_> = units.iter().filter(|unit| unit.2.contains("queue-after-plan")).collect();
    assert!(matches!(marked[..], [(_, _, text)] if text.starts_with("queue_k")), "{units:?}");
}
