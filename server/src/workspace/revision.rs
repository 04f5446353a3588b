//! The projects as they were at a Git revision, to tell which findings were there already.
//!
//! Both sides are checked under today's configuration, and a renamed file under today's path.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::config::Config;
use super::encoding::Source;
use super::file;
use super::git::{Commit, Listing};
use super::identity::{Identity, Item, entity_name, entity_names, pair_by_word};
use super::walk::{is_source, real_path};
use crate::analysis::Project;
use crate::model::Document;
use crate::project::FileId;
use crate::rules::Finding;

/// What differs between a revision and a work tree.
pub(super) struct Difference {
    listing: Listing,
    /// From the path then to the path now.
    changes: FxHashMap<PathBuf, PathBuf>,
    /// What the changed source files held, by their paths then.
    pub contents: Vec<(PathBuf, Option<Source>)>,
}

impl Difference {
    /// `unsaved` counts as changed, whatever the disk holds. Terraform reads the `used` files.
    pub fn read(
        commit: &Commit,
        unsaved: &[&Path],
        used: &FxHashSet<Arc<Path>>,
    ) -> Result<Self, String> {
        let (listing, changes) = rayon::join(|| commit.listing(), || commit.changes());
        let (listing, mut changes) = (listing?, changes?);
        for &path in unsaved {
            changes.entry(path.to_owned()).or_insert_with(|| path.to_owned());
        }
        let (paths, objects): (Vec<_>, Vec<_>) = (changes.iter())
            .filter(|(then, now)| {
                is_source(then) || used.contains(now.as_path()) || unsaved.contains(&then.as_path())
            })
            .filter_map(|(then, _)| Some((then.clone(), listing.files.get(then)?.as_str())))
            .unzip();
        let parse = |bytes: Vec<u8>| file::read_from(&bytes[..]).ok();
        let contents = paths.into_par_iter().zip(commit.read(&objects)?.into_par_iter().map(parse));
        Ok(Self { contents: contents.collect(), listing, changes })
    }

    /// A link has changed if the file that it leads to has.
    pub fn follow_link(&mut self, link: &Path) {
        let target = real_path(link);
        let old = self.contents.iter().find(|(path, _)| *path == target).map(|(_, it)| it.clone());
        if self.is_unchanged(link) && self.changes.contains_key(&target) {
            self.changes.insert(link.to_owned(), link.to_owned());
            self.contents.push((link.to_owned(), old.flatten()));
        }
    }

    pub fn path_now<'p>(&'p self, then: &'p Path) -> &'p Path {
        self.changes.get(then).map_or(then, PathBuf::as_path)
    }

    /// For a file that is there now.
    pub fn is_tracked(&self, path: &Path) -> bool {
        self.listing.files.contains_key(path) || self.changes.values().any(|it| it == path)
    }

    pub fn is_unchanged(&self, path: &Path) -> bool {
        self.listing.files.contains_key(path) && !self.changes.contains_key(path)
    }
}

/// One project at the revision.
#[derive(Default)]
pub(super) struct EarlierProject {
    pub project: Project,
    pub files: FxHashMap<Arc<Path>, EarlierFile>,
    /// The file that each entity was in, if that file has changed and no longer has it.
    pub moved: FxHashMap<String, Arc<Path>>,
}

pub(super) struct EarlierFile {
    pub id: FileId,
    pub config: Arc<Config>,
    /// Its path from the project's root.
    pub name: String,
}

impl EarlierProject {
    /// Notes the entities that a file has lost since, so that their findings can follow them.
    pub fn note_moves(&mut self, path: &Arc<Path>, then: &Document, now: Option<&Document>) {
        let kept: FxHashSet<_> =
            now.into_iter().flat_map(Document::entities).filter_map(entity_name).collect();
        let lost = then.entities().filter_map(entity_name).filter(|name| !kept.contains(name));
        self.moved.extend(lost.map(|name| (name, path.clone())));
    }

    /// For each of a file's findings, whether it was there already, and no less severe.
    pub fn had(
        &self,
        path: &Path,
        document: &Document,
        findings: &[Finding],
        identities: &[Identity],
    ) -> Vec<bool> {
        let names = entity_names(document, "");
        let sources = names.iter().filter_map(|it| self.moved.get(it)).map(|it| &**it);
        let sources = sources.chain([path]).sorted().dedup();
        let (mut old_findings, mut old_identities) = (Vec::new(), Vec::new());
        for (path, file) in sources.filter_map(|it| self.files.get_key_value(it)) {
            let (found, _) = file.config.check(&self.project, file.id, path);
            let document = self.project.document(file.id);
            old_identities.extend(Identity::of_each(&found, document, &file.name));
            old_findings.extend(found);
        }
        let pairs =
            pair_by_word(&items(identities, findings), &items(&old_identities, &old_findings));
        let was_there = |(finding, old): (&Finding, Option<usize>)| {
            old.is_some_and(|old| old_findings[old].severity >= finding.severity)
        };
        findings.iter().zip(pairs).map(was_there).collect()
    }
}

/// One version of harnesslint checks both sides, so the message is a good hint.
fn items<'a>(identities: &'a [Identity], findings: &'a [Finding]) -> Vec<Item<'a>> {
    let both = identities.iter().zip(findings);
    both.map(|(identity, it)| (&*identity.entity, &identity.entry, &*it.message)).collect()
}
