//! Reads the `.case` files in `tests/cases/RULE/`.
//!
//! A `.case` file holds cases that each begin with `=== name`. In a case, `--- path` begins another
//! file (the first is `pipeline.yaml`), and `--- fixed path` gives a file's text after the safe
//! fixes, or `--- unsafe path` after all of them. A line that ends in `#! token` must get one
//! finding of the rule, on exactly that token; `#! warning: token` also states its severity. No other
//! line may get one, and no other rule may report an error unless the case says `=== name +rule`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::rules::{self, Rule};
use crate::syntax::lines;

/// Texts by path.
pub type Files = BTreeMap<String, String>;

#[derive(Default)]
pub struct Case {
    pub name: String,
    pub files: Files,
    pub fixed: Files,
    pub fixed_unsafely: Files,
    /// `path:line: token` for each finding.
    pub expected: Vec<String>,
}

fn parse(source: &str) -> Case {
    let (name, body) = source.split_once('\n').unwrap();
    let mut case = Case { name: name.to_owned(), ..Case::default() };
    let mut header = "pipeline.yaml";
    for (_, line) in lines(body, 0) {
        if let Some(next) = line.strip_prefix("--- ") {
            header = next;
            continue;
        }
        let (files, path) = match header.split_once(' ') {
            Some(("fixed", path)) => (&mut case.fixed, path),
            Some(("unsafe", path)) => (&mut case.fixed_unsafely, path),
            _ => (&mut case.files, header),
        };
        let text = files.entry(path.to_owned()).or_default();
        let mut parts = line.split(" #! ");
        *text += parts.next().unwrap().trim_end();
        case.expected.extend(
            parts.map(|token| format!("{path}:{}: {token}", text.matches('\n').count() + 1)),
        );
        text.push('\n');
    }
    for text in [&mut case.files, &mut case.fixed, &mut case.fixed_unsafely]
        .into_iter()
        .flat_map(|it| it.values_mut())
    {
        *text = format!("{}\n", text.trim_end());
    }
    case
}

/// Each rule's folder and cases, in the same order on every machine.
pub fn read_all() -> Vec<(&'static Rule, PathBuf, Vec<Case>)> {
    let entries = |folder: &Path| {
        let mut paths: Vec<_> = folder.read_dir().unwrap().map(|it| it.unwrap().path()).collect();
        paths.sort();
        paths
    };
    let read_folder = |folder: PathBuf| {
        let rule =
            rules::find(folder.file_name().unwrap().to_str().unwrap()).expect("a rule's name");
        let mut cases = Vec::new();
        for file in entries(&folder).iter().filter(|it| it.extension() == Some("case".as_ref())) {
            let source = format!("\n{}", std::fs::read_to_string(file).unwrap());
            cases.extend(source.split("\n=== ").skip(1).map(parse));
        }
        (rule, folder, cases)
    };
    let top = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    entries(&top).into_iter().map(read_folder).collect()
}
