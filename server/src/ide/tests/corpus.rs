//! Types words of real pipelines again, and expects completion to offer them.

use std::path::PathBuf;

use rayon::prelude::*;

use super::*;
use crate::model::Entity;
use crate::syntax::{Node, Style, content_end};
use crate::workspace;

/// Every so many words are tried.
const STRIDE: usize = 23;

/// Each project of the corpus.
pub(in crate::ide) fn projects() -> impl ParallelIterator<Item = Project> {
    let corpus = crate::reference_material::path("corpus/projects");
    let folders: Vec<_> = corpus.read_dir().unwrap().map(|it| it.unwrap().path()).collect();
    folders.into_par_iter().map(|folder| {
        let paths = workspace::walker(&folder, |_| true).flatten().map(|it| it.into_path());
        let read = |path: PathBuf| Some((workspace::read(&path).ok()?.text, path));
        let mut project = Project::default();
        for (text, path) in paths.filter(|it| workspace::is_source(it)).filter_map(read) {
            project.insert(&path.to_string_lossy(), Document::new(text));
        }
        project.refresh();
        project
    })
}

/// Where each key, listed value and name in an expression starts, with its text.
fn words(project: &Project, file: FileId, entity: Entity<'_>) -> Vec<(usize, String)> {
    let settings = Settings::default();
    let is_listed = |node: &Node<'_>| {
        let value = node.value().unwrap_or(*node);
        let field = settings.catalogue().field_at(value, entity.dialect);
        let is_simple = value.style() == Style::Plain && !value.parent().is_some_and(Node::is_flow);
        field.filter(|_| is_simple && !value.range().is_empty()).is_some_and(|(owner, key)| {
            let mut values = key.value.scalar.iter().flat_map(|it| owner.form.values(it));
            node.is_key() || values.any(|it| Some(it) == node.text())
        })
    };
    let listed = entity.root.descendants().filter(is_listed);
    let mut words: Vec<_> =
        listed.map(|it| (it.range().start, it.text().unwrap().to_owned())).collect();
    let run = project.run_around(file, entity);
    for site in run.owners().sites_of(entity) {
        let paths = site.expressions.paths.iter();
        let links = paths.flat_map(|path| run.follow(&site, &path.segments).links);
        words.extend(
            links.map(|it| (site.node.source_range(it.range).start, it.member.name.into())),
        );
    }
    words
}

/// For each word tried, its place if it was not offered.
fn retype(project: Project) -> Vec<Option<String>> {
    let places = project.entities().flat_map(|(id, entity)| {
        words(&project, id.file, entity).into_iter().map(move |word| (id.file, word))
    });
    let places: Vec<_> = places.step_by(STRIDE).collect();
    let Some(&(file, _)) = places.first() else { return Vec::new() };
    let mut editor = Editor { project, file, offset: 0, settings: Settings::default() };
    let miss = |(file, (start, word)): (FileId, (usize, String))| {
        (editor.file, editor.offset) = (file, start + word.chars().next().unwrap().len_utf8());
        let whole = editor.text().to_owned();
        damaged::ask(&editor);
        editor.write([&whole[..editor.offset], &whole[content_end(&whole, start)..]].concat());
        let is_offered = editor.labels().contains(&word);
        let line = whole[..start].lines().count();
        editor.write(whole);
        (!is_offered).then(|| format!("{}:{line}: {word}", editor.project.name(file)))
    };
    places.into_iter().map(miss).collect()
}

#[test]
#[ignore = "needs HARNESSLINT_REFERENCE"]
fn what_people_wrote_is_offered_after_its_first_letter() {
    let outcomes: Vec<_> = projects().flat_map(retype).collect();
    let misses: Vec<_> = outcomes.iter().flatten().cloned().collect();
    let report =
        format!("{}\n{} of {} were not offered", misses.join("\n"), misses.len(), outcomes.len());
    println!("{report}");
    assert!(outcomes.len() > 1000 && misses.len() * 50 < outcomes.len(), "{report}");
}
