//! Every feature, at random places of randomly damaged files.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::ide::{inlay_hints, semantic_tokens};

const SCRAPS: [&str; 24] = [
    "", "<+", ">", ".", ": ", ":", "- ", "-", "\n", "\r", "\r\n", "\"", "'", "{", "[", "#", "\t",
    "é🚀", " |\n", "${{", "&a ", "*a", "\n---\n", "\\",
];

fn samples() -> Vec<String> {
    let steps = "\
- step:
    type: Queue
    spec:
      key: \"é\\t<+pipeline.variables.region>-<+<+org.name>.split('a')[0]>\"
- step: {identifier: b, template: {templateRef: lock, versionLabel: v10, templateInputs: {spec: {key: k}}}}
- stepGroup:
    stepGroupInfra: {type: KubernetesDirect}
    steps:
      - step: &gate {type: HarnessApproval, timeout: 2d, when: {condition: steps.b.status == 1}}
      - step: *gate";
    let trigger = "trigger:\n  pipelineIdentifier: nightly\n  inputYaml: |\n    pipeline:\n      identifier: nightly\n      variables:\n        - {name: zone, value: é<+trigger.type>}\n";
    let v1 = "pipeline:\n  timeout: 1h\n  stages:\n    - workspace: net\n      steps:\n        - queue:\n            key: ${{ inputs.a }}\n        - approval: {uses: harness}\n";
    let neighbours = NEIGHBOURS.iter().map(|(_, text)| text.to_string());
    neighbours.chain([iacm(steps), iacm(steps), trigger.into(), v1.into()]).collect()
}

fn boundary(text: &str, at: usize) -> usize {
    (0..=at.min(text.len())).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0)
}

/// Asks for everything at a place, and requires ranges that an editor can use.
pub fn ask(editor: &Editor) {
    let text = editor.text();
    for completion in editor.completions() {
        let range = completion.range;
        assert!(range.start <= editor.offset && editor.offset <= range.end);
        assert!(!text[range].contains(['\n', '\r']));
        assert!(!completion.text.contains("harnesslint_probe"), "{}", completion.text);
    }
    if let Some(hover) = editor.hover() {
        assert!(text.get(hover.range).is_some() && !hover.markdown.is_empty());
    }
}

fn annotate(editor: &Editor) {
    let (text, tokens) = (editor.text(), semantic_tokens(&editor.project, editor.file));
    assert!(tokens.is_sorted_by(|a, b| a.range.end <= b.range.start));
    assert!(tokens.into_iter().all(|it| !text[it.range].contains(['\n', '\r'])));
    let hints = inlay_hints(&editor.project, editor.file, 0..text.len(), &editor.settings);
    assert!(hints.iter().all(|hint| text.is_char_boundary(hint.offset)));
}

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Config::default() })]

    #[test]
    fn nothing_panics(
        mut text in select(samples()),
        damage in prop::collection::vec((any::<Index>(), 0..12usize, select(&SCRAPS[..])), 0..4),
        places in prop::collection::vec(any::<Index>(), 6),
    ) {
        let mut offsets = Vec::new();
        for (at, length, scrap) in damage {
            let start = boundary(&text, at.index(text.len() + 1));
            text.replace_range(start..boundary(&text, start + length), scrap);
            offsets.push(start + scrap.len());
        }
        offsets.extend(places.iter().map(|at| at.index(text.len() + 1)));
        let mut editor = Editor::new(&text);
        annotate(&editor);
        for offset in offsets {
            editor.offset = boundary(&text, offset);
            ask(&editor);
        }
    }
}
