//! Makes a workspace compare its findings with those at a Git revision.

use std::mem::take;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::config::Config;
use super::content::Content;
use super::encoding::Source;
use super::git::{Commit, repository_of};
use super::paths::name_below;
use super::revision::{Difference, EarlierFile, EarlierProject};
use super::state::{File, Workspace, name_in_project};

impl Workspace {
    /// From now on, `check` sets apart the findings that were there at `revision`.
    ///
    /// The revision is one of the repository around `working_folder`, else of each project's own.
    /// `unsaved` are the files that may differ although Git cannot know. The error is the reason.
    pub fn compare_with(
        &mut self,
        revision: &str,
        working_folder: &Path,
        targets: &[Arc<Path>],
        unsaved: &[&Path],
    ) -> Result<(), String> {
        let home = repository_of(working_folder);
        let used = self.modules.users.keys().cloned().collect();
        let checked: FxHashSet<_> =
            targets.iter().filter_map(|it| self.root_of(it)).cloned().collect();
        // Another checkout that is included has no part in the revision, but a submodule has.
        let is_compared = |root: &&Arc<Path>| {
            checked.contains(*root)
                || home.is_some_and(|it| root.starts_with(it) && **root != it.into())
        };
        // A submodule comes before the project that includes it.
        for root in self.projects.keys().rev().filter(is_compared).cloned().collect::<Vec<_>>() {
            if !root.is_absolute() || !root.join(".git").exists() {
                return Err("the files are not in a Git repository".into());
            }
            // A repository that the one around it did not have is new as a whole.
            let Some(commit) = Commit::meant_by(revision, &root, home)? else { continue };
            let mut difference = Difference::read(&commit, unsaved, &used)?;
            let links = self.projects[&root].paths.values().filter(|it| it.is_symlink());
            links.for_each(|link| difference.follow_link(link));
            let earlier = self.earlier_project(&root, &mut difference);
            self.earlier.insert(root.clone(), earlier);
            self.differences.push(difference);
        }
        Ok(())
    }

    /// Whether a configuration is as it was at the revision, so that its own findings are not new.
    /// For one about a policy, that policy must be too.
    pub fn is_unchanged_config(&self, config: &Config, policy: Option<&Path>) -> bool {
        let is_unchanged = |path| self.differences.iter().any(|it| it.is_unchanged(path));
        let is_elsewhere =
            |path| repository_of(path).is_none_or(|it| !self.earlier.contains_key(it));
        is_unchanged(config.path())
            && config.extended_files().chain(policy).all(|it| is_unchanged(it) || is_elsewhere(it))
    }

    /// Today's project, with each file that differs put back as it was.
    fn earlier_project(&mut self, root: &Arc<Path>, difference: &mut Difference) -> EarlierProject {
        let today = &self.projects[root];
        let mut earlier = EarlierProject { project: today.project.clone(), ..Default::default() };
        let is_compared = |it: &Arc<Path>| it == root || self.earlier.contains_key(it);
        for (&id, path) in &today.paths {
            if difference.is_unchanged(path) {
                let (config, name) = (self.files[path].config.clone(), self.name_from_root(path));
                earlier.files.insert(path.clone(), EarlierFile { id, config, name });
            } else if self.root_of(path).is_some_and(is_compared)
                // A copy that Git does not track was as it is, for all that can be told.
                && (!self.is_read_only(path) || difference.is_tracked(path))
            {
                earlier.project.remove(id);
            }
        }
        for other in self.earlier.values() {
            let included = other.files.iter().filter(|(path, _)| today.included.holds(path));
            for (path, file) in included.sorted_by_key(|(path, _)| *path) {
                let document = other.project.document(file.id).clone();
                earlier.project.insert(&name_in_project(path), document);
            }
        }
        for (old_path, content) in self.earlier_contents(root, difference) {
            let path = Arc::<Path>::from(difference.path_now(&old_path));
            let (config, _) = self.config_for(&path);
            let Some(document) = content.document().filter(|_| !config.excludes(&old_path)) else {
                continue;
            };
            let id = earlier.project.insert(&name_in_project(&path), document.clone());
            earlier.note_moves(&path, document, self.document(&path));
            let name = name_below(root, &path);
            earlier.files.insert(path, EarlierFile { id, config, name });
        }
        earlier.project.refresh();
        earlier
    }

    /// The files that differ, and the Terraform that may read differently because they do, sorted
    /// by the paths that they had.
    fn earlier_contents(
        &self,
        root: &Arc<Path>,
        difference: &mut Difference,
    ) -> Vec<(Arc<Path>, Content)> {
        let mut then = Workspace::default();
        let config = then.configs.base.clone();
        let parse = |(path, source): (PathBuf, Option<Source>)| {
            let content = source.clone().map(|it| Content::parse(&path, it, None));
            (Arc::<Path>::from(path), source.map(|it| it.text), content.unwrap_or(Content::Absent))
        };
        let changed: Vec<_> = take(&mut difference.contents).into_par_iter().map(parse).collect();
        for (path, text, content) in changed {
            then.unsaved.insert(path.clone(), text);
            then.insert(path, root.clone(), config.clone(), content);
        }
        for (path, File { content, .. }) in &self.files {
            let is_used = content.document().is_some_and(|it| it.usage().is_some());
            if (is_used || content.terraform().is_some()) && difference.is_unchanged(path) {
                then.insert(path.clone(), root.clone(), config.clone(), content.clone());
            }
        }
        // A file that is new since must not be read from the disk.
        for path in self.modules.users.keys().filter(|it| !difference.is_unchanged(it)) {
            then.unsaved.entry(path.clone()).or_default();
        }
        then.read_modules();
        let contents = then.files.into_iter().map(|(path, it)| (path, it.content));
        contents.sorted_by(|a, b| a.0.cmp(&b.0)).collect()
    }
}
