//! Files that are read but not parsed, and which of them bear on the findings of a few others.
//!
//! Parsing is most of the cost of a check, so this is what keeps a hook quick in a large repository.
//! Texts are only ever ruled out; what is parsed is then followed exactly.

mod scan;
mod sketch;
mod words;

use std::panic::{AssertUnwindSafe, catch_unwind};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{FileId, Project};
use crate::model::{Document, Name};
use sketch::Sketch;

/// With fewer other files than this for each one checked, sifting them costs more than it saves.
const WORTH_SIFTING: usize = 8;

pub struct Shelved<T> {
    name: String,
    text: String,
    sketch: Sketch,
    /// The caller's own, handed back if the file is parsed.
    label: T,
}

impl<T> Shelved<T> {
    pub fn new(name: String, text: String, label: T) -> Self {
        Self { sketch: Sketch::of(&text), name, text, label }
    }
}

pub struct Shelf<T> {
    files: Vec<Shelved<T>>,
    /// The Harness files that have moved into the project.
    pub taken: Vec<(FileId, T)>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Link {
    Definers(Name),
    Mentioners(Name),
}

impl<T: Send + Sync> Shelf<T> {
    pub fn new(files: Vec<Shelved<T>>) -> Self {
        Self { files, taken: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub fn take_all(&mut self, project: &mut Project) {
        self.take(project, &vec![true; self.files.len()]);
    }

    /// Takes enough for `targets` to get the findings that they would get with every file.
    pub fn take_context(&mut self, project: &mut Project, targets: &[FileId]) {
        let is_sifted = self.files.len() / WORTH_SIFTING >= targets.len()
            && catch_unwind(AssertUnwindSafe(|| self.sift(project, targets))).is_ok();
        if !is_sifted {
            self.take_all(project);
        }
    }

    fn sift(&mut self, project: &mut Project, targets: &[FileId]) {
        let own = self.follow(project, targets.to_vec(), parts_of_runs);
        // What a template's callers hold and supply decides some of its findings and fixes.
        let own_callers = self.follow(project, targets.to_vec(), callers);
        self.follow(project, own_callers.into_iter().collect(), parts_of_runs);
        let topics = project.lock_topics(&own);
        let topics: Vec<_> = topics.iter().map(String::as_str).collect();

        // Any other run on these workspaces or keys draws on a holder, shelved or not.
        let loaded: Vec<_> = project.files().collect();
        let sketches: Vec<_> =
            loaded.iter().map(|&file| Sketch::of(project.document(file).text())).collect();
        let loaded_texts = loaded.iter().map(|&file| project.document(file).text()).zip(&sketches);
        let texts: Vec<_> = loaded_texts.chain(self.texts()).map(Some).collect();
        let holds = words::holders(&topics, &texts);
        let (loaded_holds, shelved_holds) = holds.split_at(loaded.len());
        let mut holders = self.take(project, shelved_holds);
        holders.extend(
            loaded.into_iter().zip(loaded_holds).filter_map(|(file, holds)| holds.then_some(file)),
        );

        let users = self.follow(project, holders, callers);
        self.follow(project, users.into_iter().collect(), parts_of_runs);
    }

    /// Every file that `links` lead to from these, at any depth.
    fn follow(
        &mut self,
        project: &mut Project,
        mut newest: Vec<FileId>,
        links: fn(&Document) -> Vec<Link>,
    ) -> FxHashSet<FileId> {
        let mut reached: FxHashSet<_> = newest.iter().copied().collect();
        let mut followed = FxHashSet::default();
        while !newest.is_empty() {
            let mut next: Vec<_> =
                newest.iter().flat_map(|&file| links(project.document(file))).collect();
            next.retain(|link| followed.insert(link.clone()));
            self.take(project, &self.candidates(&next));
            newest = next.iter().flat_map(|link| link.files(project)).collect();
            newest.retain(|&file| reached.insert(file));
        }
        reached
    }

    fn candidates(&self, links: &[Link]) -> Vec<bool> {
        let mut wanted = vec![false; self.files.len()];
        let mut links: Vec<_> = links.iter().collect();
        links.sort_by_key(|link| link.sort());
        for links in links.chunk_by(|a, b| a.sort() == b.sort()) {
            let names: Vec<_> = links.iter().map(|link| link.name().text()).collect();
            let admitted = |text: (_, &Sketch)| links[0].may_lead_to(text.1);
            let texts: Vec<_> = self.texts().map(|text| admitted(text).then_some(text)).collect();
            let holders = words::holders(&names, &texts);
            wanted.iter_mut().zip(holders).for_each(|(wanted, holds)| *wanted |= holds);
        }
        wanted
    }

    fn texts(&self) -> impl Iterator<Item = (&str, &Sketch)> {
        self.files.iter().map(|file| (file.text.as_str(), &file.sketch))
    }

    fn take(&mut self, project: &mut Project, wanted: &[bool]) -> Vec<FileId> {
        let mut wanted = wanted.iter();
        let files: Vec<_> = self.files.extract_if(.., |_| wanted.next() == Some(&true)).collect();
        let parse = |Shelved { name, text, label, .. }| {
            // A file that was not named and cannot be parsed is no failure: it is just not seen.
            let document = catch_unwind(|| Document::new(text)).ok()?;
            document.is_harness().then_some((name, document, label))
        };
        let parsed: Vec<(String, _, _)> = files.into_par_iter().filter_map(parse).collect();
        let earlier = self.taken.len();
        for (name, document, label) in parsed {
            self.taken.push((project.insert(&name, document), label));
        }
        project.refresh();
        self.taken[earlier..].iter().map(|(file, _)| *file).collect()
    }
}

/// What a file's runs, and the runs that it feeds, are put together from.
fn parts_of_runs(document: &Document) -> Vec<Link> {
    let pipelines = defined(document).filter(|name| matches!(name, Name::Pipeline(_)));
    let parts = document.mentions().into_iter().map(Link::Definers);
    parts.chain(pipelines.map(Link::Mentioners)).collect()
}

fn callers(document: &Document) -> Vec<Link> {
    let templates = defined(document).filter(|name| matches!(name, Name::Template(_)));
    templates.map(Link::Mentioners).collect()
}

fn defined(document: &Document) -> impl Iterator<Item = Name> {
    document.entities().filter_map(Name::of)
}

impl Link {
    fn name(&self) -> &Name {
        let (Self::Definers(name) | Self::Mentioners(name)) = self;
        name
    }

    fn sort(&self) -> (bool, bool) {
        (matches!(self, Self::Definers(_)), matches!(self.name(), Name::Template(_)))
    }

    fn may_lead_to(&self, sketch: &Sketch) -> bool {
        match self {
            Self::Definers(Name::Template(_)) => !sketch.is_one_pipeline,
            Self::Mentioners(Name::Pipeline(_)) => !sketch.is_one_pipeline || sketch.may_chain,
            _ => true,
        }
    }

    fn files(&self, project: &Project) -> Vec<FileId> {
        match self {
            Self::Definers(name) => project.named(name.clone()).map(|(id, _)| id.file).collect(),
            Self::Mentioners(name) => project.files_mentioning(name).collect(),
        }
    }
}
