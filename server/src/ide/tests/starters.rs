//! Whole files to begin with.

use std::path::Path;

use super::snippets::expand;
use super::*;
use crate::ide::{STARTERS, complete_new_file};
use crate::rules::{self, WORKSPACE_KEY};

const NEW: &str = ".harness/network.yaml";

fn offered(editor: &Editor, path: &str) -> Option<Vec<Completion>> {
    let (text, is_expected) = (editor.text(), path.contains(".harness"));
    complete_new_file(&editor.project, Path::new(path), is_expected, text, editor.offset)
}

/// The labels that an editor would keep for the typed word.
fn titles(path: &str, text: &str) -> Option<Vec<String>> {
    let editor = Editor::new(text);
    let fits = |it: &Completion| it.filter.starts_with(&text[it.range.start..editor.offset]);
    Some(offered(&editor, path)?.into_iter().filter(fits).map(|it| it.label).collect())
}

fn first(editor: &Editor, path: &str) -> String {
    let completion = offered(editor, path).unwrap().remove(0);
    editor.with(&completion, &completion.text)
}

#[test]
fn each_is_free_of_findings_as_it_stands_and_with_its_stops_filled() {
    let mut alone = Editor::new("");
    NEIGHBOURS.iter().for_each(|(name, _)| alone.add(name, String::new()));
    for mut editor in [Editor::new(""), alone] {
        let starters = offered(&editor, NEW).unwrap();
        assert!(starters.len() >= STARTERS.len());
        for starter in starters {
            let snippet = starter.snippet.unwrap();
            assert_eq!(expand(&snippet, |values| values[0]), starter.text);
            let filled = expand(&snippet, |it| if it[0] == "<+input>" { "web" } else { it[0] });
            for text in [filled, starter.text] {
                editor.write(text);
                assert_eq!(editor.project.entities_in(editor.file).count(), 1);
                let findings = rules::check(&editor.project, editor.file, &editor.settings);
                let messages: Vec<_> = findings.iter().map(|it| &it.message).collect();
                assert!(messages.is_empty(), "{messages:?} in\n{}", editor.text());
            }
        }
    }
}

#[test]
fn the_scope_and_the_queue_come_from_the_repository() {
    let mut editor = Editor::new("");
    let text = first(&editor, NEW);
    for line in [
        "identifier: network",
        "orgIdentifier: acme",
        "projectIdentifier: shop",
        "workspace: net",
        "key: net-eu",
    ] {
        assert!(text.contains(&format!(" {line}\n")), "{line} in {text}");
    }
    assert!(first(&editor, ".harness/nightly.yaml").contains("identifier: nightly_2\n"));
    assert!(first(&editor, ".harness/new.yaml").contains("identifier: iacm\n"));

    let placed = first(&editor, ".harness/orgs/eu/projects/pay/pipelines/a.yaml");
    assert!(placed.contains("orgIdentifier: eu\n  projectIdentifier: pay\n"), "{placed}");
    assert!(placed.contains("workspace: <+input>") && placed.contains(WORKSPACE_KEY));

    editor.add(".harness/team/a.yaml", custom("").replace("shop", "team"));
    assert!(first(&editor, ".harness/team/b.yaml").contains("projectIdentifier: team\n"));
}

#[test]
fn an_input_set_and_a_trigger_hold_their_pipelines_inputs() {
    let set = first(&Editor::new("inputSet:‸"), NEW);
    assert!(
        set.contains("\n  pipeline:\n    identifier: nightly\n    variables:\n      - name: zone")
    );
    let triggers = offered(&Editor::new("trigger‸"), NEW).unwrap();
    let nightly = triggers.into_iter().find(|it| it.label == "Trigger for nightly").unwrap();
    assert_eq!(nightly.snippet.unwrap().matches("${5:nightly}").count(), 2);
    assert!(nightly.text.contains("\n      variables:\n        - name: zone"));
}

#[test]
fn elsewhere_they_wait_for_a_root_key() {
    for text in ["‸", "pipe‸", "name:‸"] {
        assert_eq!(titles("chart/a.yaml", text), Some(Vec::new()), "{text}");
    }
    for text in ["template‸", "\u{feff}# Ours.\r\n---\r\ntemplate: ‸\r\n", "template:\n‸"] {
        assert_eq!(titles("chart/a.yaml", text).unwrap(), ["Template"], "{text}");
    }
    for text in ["pipeline:\n  build:\n  ‸", "‸\npipeline:\n", "a: 1\n‸", "services:\n  ‸", "# a‸"]
    {
        assert_eq!(titles(NEW, text), None, "{text}");
    }
    assert_eq!(titles(NEW, "dri‸").unwrap(), ["Drift detection pipeline"]);
}

#[test]
fn what_is_typed_already_is_not_repeated() {
    let whole = first(&Editor::new(""), NEW);
    for text in ["pipeline‸", "pipeline: ‸", "iac‸", "pipeline:\n‸", "pipeline:\n  ia‸\n"]
    {
        assert_eq!(first(&Editor::new(text), NEW), whole, "{text}");
    }
    let editor = Editor::new("pipeline:\n  name: a\n  o‸");
    assert_eq!(first(&editor, NEW), "pipeline:\n  name: a\n  orgIdentifier: acme");
}
