//! Completion, hover, hints and tokens, driven by text in which `‸` is the cursor.

mod annotations;
mod completion;
pub(super) mod corpus;
mod damaged;
mod expressions;
mod hover;
mod project;
mod snippets;
mod starters;
mod steps;
mod used;

use super::Completion;
use crate::analysis::Project;
use crate::model::Document;
use crate::project::FileId;
use crate::rules::Settings;
use crate::syntax::{indent_at, line_start};

const CURSOR: &str = "‸";

/// The files around the one that is edited.
const NEIGHBOURS: [(&str, &str); 6] = [
    ("lock-v1.yaml", include_str!("../../../../tests/editing/lock-v1.yaml")),
    ("lock-v2.yaml", include_str!("../../../../tests/editing/lock-v2.yaml")),
    ("deploy.yaml", include_str!("../../../../tests/editing/deploy.yaml")),
    ("nightly.yaml", include_str!("../../../../tests/editing/nightly.yaml")),
    ("europe.yaml", include_str!("../../../../tests/editing/europe.yaml")),
    ("elsewhere.yaml", include_str!("../../../../tests/editing/elsewhere.yaml")),
];

struct Editor {
    project: Project,
    file: FileId,
    offset: usize,
    settings: Settings,
}

impl Editor {
    fn new(text: &str) -> Self {
        Self::named("main.yaml", text)
    }

    /// The name may be a neighbour's, which it then replaces.
    fn named(name: &str, text: &str) -> Self {
        let mut project = Project::default();
        for (name, text) in NEIGHBOURS {
            project.insert(name, Document::new(text.to_owned()));
        }
        let file = project.insert(name, Document::new(text.replace(CURSOR, "")));
        project.refresh();
        Self {
            project,
            file,
            offset: text.find(CURSOR).unwrap_or(0),
            settings: Settings::default(),
        }
    }

    fn text(&self) -> &str {
        self.project.document(self.file).text()
    }

    fn write(&mut self, text: String) {
        let name = self.project.name(self.file).to_owned();
        self.add(&name, text);
    }

    fn add(&mut self, name: &str, text: String) {
        self.project.insert(name, Document::new(text));
        self.project.refresh();
    }

    fn completions(&self) -> Vec<Completion> {
        super::complete(&self.project, self.file, self.offset, &self.settings)
    }

    fn completion(&self, label: &str) -> Completion {
        let found = self.completions().into_iter().find(|it| it.label == label);
        found.unwrap_or_else(|| panic!("no {label} among {:?}", self.labels()))
    }

    fn labels(&self) -> Vec<String> {
        self.completions().into_iter().map(|it| it.label).collect()
    }

    /// The file with `text` in the completion's place, indented as an editor does it.
    fn with(&self, completion: &Completion, text: &str) -> String {
        let mut result = self.text().to_owned();
        let indent = indent_at(&result, line_start(&result, completion.range.start));
        let text = text.replace('\n', &format!("\n{:indent$}", ""));
        result.replace_range(completion.range.clone(), &text);
        result
    }

    fn hover(&self) -> Option<super::Hover> {
        super::hover(&self.project, self.file, self.offset, &self.settings)
    }
}

fn labels(text: &str) -> Vec<String> {
    Editor::new(text).labels()
}

/// Requires each of the blank-separated labels to be offered, or not to be if it starts with `!`.
#[track_caller]
fn assert_offers(text: &str, wanted: &str) {
    let labels = labels(text);
    for word in wanted.split(' ') {
        let is_offered = labels.iter().any(|label| label == word.trim_start_matches('!'));
        assert_eq!(is_offered, !word.starts_with('!'), "{word} in {labels:?} for\n{text}");
    }
}

fn accept(text: &str, label: &str) -> String {
    let editor = Editor::new(text);
    let completion = editor.completion(label);
    editor.with(&completion, &completion.text)
}

fn indented(text: &str, width: usize) -> String {
    text.lines().map(|line| format!("{:width$}{line}\n", "")).collect()
}

/// A pipeline with one stage of a type around some steps. `fields` are the stage's own lines.
fn pipeline(stage_type: &str, fields: &str, steps: &str) -> String {
    let workspace = if stage_type == "IACM" { "          workspace: net\n" } else { "" };
    format!(
        "\
pipeline:
  name: main
  identifier: main
  orgIdentifier: acme
  projectIdentifier: shop
  variables:
    - {{name: region, type: String, value: eu}}
    - {{name: tier, type: String, value: '<+input>.default(gold).allowedValues(gold,tin)'}}
  stages:
    - stage:
        name: work
        identifier: work
        type: {stage_type}
{}        spec:
{workspace}          execution:
            steps:
{}",
        indented(fields, 8),
        indented(steps, 14)
    )
}

fn custom(steps: &str) -> String {
    pipeline("Custom", "", steps)
}

fn iacm(steps: &str) -> String {
    pipeline("IACM", "", steps)
}

/// A step on one line.
fn step(identifier: &str, step_type: &str, rest: &str) -> String {
    format!("- step: {{name: {identifier}, identifier: {identifier}, type: {step_type}, {rest}}}\n")
}
