mod cases;
mod corpus;

use std::collections::BTreeMap;

use crate::analysis::Project;
use crate::ide::Renaming;
use crate::model::Document;
use crate::syntax::apply;

/// Texts by file name.
type Files = BTreeMap<String, String>;

/// The new text of each file that a renaming edits.
fn edited(project: &Project, renaming: &Renaming) -> Files {
    let texts = renaming.edits.iter().map(|(file, edits)| {
        (project.name(*file).to_owned(), apply(project.document(*file).text(), edits))
    });
    texts.collect()
}

fn write(project: &mut Project, files: &Files) {
    for (name, text) in files {
        project.insert(name, Document::new(text.clone()));
    }
    project.refresh();
}
