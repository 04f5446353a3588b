use super::*;
use crate::model::Document;

const PIPELINE: &str = "\
pipeline:
  name: Network
  identifier: net
  variables: [{name: region, type: String}]
  stages:
    - stage:
        identifier: provision
        type: IACM
        spec:
          execution:
            steps:
              - parallel:
                  - step: {identifier: plan, type: IACMTerraformPlugin, spec: {command: plan}}
              - stepGroup:
                  identifier: checks
                  template:
                    templateRef: account.checks
                    templateInputs: {steps: [{step: {identifier: replan, type: Http}}]}
            rollbackSteps:
              - step: {identifier: undo_plan, type: ShellScript}
";

fn project(text: &str) -> (Project, FileId) {
    let mut project = Project::default();
    let file = project.insert("a.yaml", Document::new(text.to_owned()));
    project.refresh();
    (project, file)
}

/// One line a symbol. Editors refuse an outline whose ranges do not nest.
fn listed(text: &str) -> Vec<String> {
    fn list(symbols: &[Symbol], around: &std::ops::Range<usize>, depth: usize) -> Vec<String> {
        let lines = symbols.iter().flat_map(|it| {
            let ends = [&it.selection, &it.range, around];
            assert!(ends.is_sorted_by(|a, b| b.start <= a.start && a.end <= b.end), "{it:?}");
            assert!(!it.name.is_empty());
            let line = format!("{}{} {}", "  ".repeat(depth), it.name, it.detail);
            [line.trim_end().to_owned()].into_iter().chain(list(&it.children, &it.range, depth + 1))
        });
        lines.collect()
    }
    let (project, file) = project(text);
    list(&outline(&project, file), &(0..text.len()), 0)
}

#[test]
fn stages_groups_steps_and_variables_nest() {
    let expected = [
        "net pipeline \"Network\"",
        "  region String",
        "  provision IACM",
        "    parallel",
        "      plan IACMTerraformPlugin plan",
        "    checks account.checks",
        "      replan Http",
        "    rollbackSteps",
        "      undo_plan ShellScript",
    ];
    assert_eq!(listed(PIPELINE), expected);
}

#[test]
fn triggers_fragments_and_v1_have_one_too() {
    let trigger = "trigger:\n  identifier: nightly\n  pipelineIdentifier: net\n  inputYaml: |\n    \
        pipeline: {identifier: net, stages: [{stage: {identifier: one}}]}\n";
    assert_eq!(listed(trigger), ["nightly trigger", "  one"]);
    assert_eq!(listed("- step: {identifier: say, type: Run}\n"), ["say Run"]);
    let v1 = "pipeline: {stages: [{id: one, steps: [{queue: {key: k}}, {id: make, run: make}]}]}";
    assert_eq!(listed(v1), ["pipeline pipeline", "  one", "    queue queue", "    make run"]);
}

#[test]
fn a_file_has_a_sound_outline_at_each_keystroke() {
    let stage_named = PIPELINE.find("provision").unwrap() + "provision".len();
    for end in 0..PIPELINE.len() {
        let lines = listed(&PIPELINE[..end]);
        let has_stage = lines.iter().any(|it| it.starts_with("  provision"));
        assert_eq!(has_stage, end >= stage_named, "{}", &PIPELINE[..end]);
    }
}

#[test]
fn a_search_gives_definitions_with_the_closest_first() {
    let (project, _) = project(PIPELINE);
    let search = |query| -> Vec<_> {
        let found = workspace_symbols(&project, query).into_iter();
        found.map(|it| format!("{}.{}", it.container, &PIPELINE[it.place.range])).collect()
    };
    assert_eq!(search("Plan"), ["net.provision.plan", "net.provision.undo_plan"]);
    assert_eq!(search("rgn"), ["net.region"]);
    assert_eq!(search("parallel"), [""; 0]);
}
