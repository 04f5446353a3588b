//! What git ignores. The `ignore` crate's walker would open a named pipe called `.gitignore`, and
//! wait for ever, so the files are read here.

use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::read;

/// The rules in force along one depth-first walk.
pub(super) struct IgnoreRules {
    /// Outermost first.
    folders: Vec<Folder>,
    global: Gitignore,
}

struct Folder {
    path: PathBuf,
    is_repository: bool,
    patterns: Option<Gitignore>,
}

/// The first reading of git's own configuration compiles a regular expression.
pub fn prepare_walk() {
    GitignoreBuilder::new("").build_global();
}

impl IgnoreRules {
    pub fn new(start: &Path) -> Self {
        let mut folders: Vec<_> = start.ancestors().map(Folder::read).collect();
        let root = folders.iter().find(|folder| folder.is_repository);
        let global = GitignoreBuilder::new(root.map_or(start, |root| &root.path)).build_global().0;
        folders.reverse();
        Self { folders, global }
    }

    /// Takes each path after its folder.
    pub fn admit(&mut self, path: &Path, is_folder: bool) -> bool {
        while self.folders.pop_if(|folder| !path.starts_with(&folder.path)).is_some() {}
        let root = self.folders.iter().rposition(|folder| folder.is_repository).unwrap_or(0);
        let nearest_first = self.folders[root..].iter().rev().flat_map(|it| &it.patterns);
        let is_ignored = (nearest_first.chain([&self.global]))
            .map(|patterns| patterns.matched(path, is_folder))
            .find(|verdict| !verdict.is_none())
            .is_some_and(|verdict| verdict.is_ignore());
        if is_folder && !is_ignored {
            self.folders.push(Folder::read(path));
        }
        !is_ignored
    }
}

impl Folder {
    fn read(path: &Path) -> Self {
        let git = path.join(".git");
        let is_repository = git.exists();
        let excludes = is_repository.then(|| common_folder(path, git).join("info/exclude"));
        let mut builder = None;
        for source in excludes.into_iter().chain([path.join(".gitignore")]).flat_map(|it| read(&it))
        {
            let builder = builder.get_or_insert_with(|| GitignoreBuilder::new(path));
            for line in source.text.lines() {
                // Git skips a bad pattern too.
                builder.add_line(None, line).ok();
            }
        }
        let patterns = builder.and_then(|builder| builder.build().ok());
        Self { path: path.to_owned(), is_repository, patterns }
    }
}

/// In a submodule or a linked worktree, `.git` is a file that names the real folder.
fn common_folder(repository: &Path, git: PathBuf) -> PathBuf {
    let Ok(link) = read(&git) else { return git };
    let own = repository.join(link.text.trim_start_matches("gitdir:").trim());
    own.join(read(&own.join("commondir")).as_ref().map_or("", |common| common.text.trim()))
}
