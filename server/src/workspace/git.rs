//! Asks the `git` command about a repository. Nothing here writes to it.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::file::reason;

/// The top of the work tree that holds `path`.
pub fn repository_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

/// The files below a folder that Git tracks, those of submodules too.
pub(super) fn tracked_files(folder: &Path, extensions: &[&str]) -> Result<Vec<PathBuf>, String> {
    let has_index = |top: &Path| top.join(".git").is_file() || top.join(".git/index").exists();
    if !repository_of(folder).is_some_and(has_index) {
        return Ok(Vec::new());
    }
    let patterns: Vec<_> = extensions.iter().map(|end| format!(":(icase)*.{end}")).collect();
    let mut words = vec!["ls-files", "-z", "--recurse-submodules"];
    words.extend(patterns.iter().map(String::as_str));
    Ok(fields(&run(folder, &words, b"")?).map(|name| path_in(folder, name)).collect())
}

/// One commit of a repository.
pub(super) struct Commit {
    root: PathBuf,
    id: String,
}

/// What a commit holds, each by its absolute path and with its object's name.
#[derive(Default)]
pub(super) struct Listing {
    pub files: FxHashMap<PathBuf, String>,
    pub submodules: FxHashMap<PathBuf, String>,
}

impl Commit {
    fn find(root: &Path, revision: &str) -> Result<Self, String> {
        let is_shallow = run(root, &["rev-parse", "--is-shallow-repository"], b"")?;
        let name = format!("{revision}^{{commit}}");
        let id = run(root, &["rev-parse", "--verify", "--quiet", "--end-of-options", &name], b"");
        match id.map(|id| String::from_utf8_lossy(&id).trim().to_owned()) {
            Ok(id) if id.bytes().all(|it| it.is_ascii_hexdigit()) => {
                Ok(Self { root: root.to_owned(), id })
            }
            _ if is_shallow.starts_with(b"true") => Err("this shallow clone does not have that \
                revision; fetch it, as with `git fetch --unshallow`, or clone with full history"
                .into()),
            _ => Err("Git knows no such revision; check its spelling, or fetch it".into()),
        }
    }

    /// The commit that `revision` means for the repository at `root`. For a submodule of `home`,
    /// that is the one which `home` had then, if it had one.
    pub fn meant_by(
        revision: &str,
        root: &Path,
        home: Option<&Path>,
    ) -> Result<Option<Self>, String> {
        let is_below_home = home.is_some_and(|home| root != home && root.starts_with(home));
        let Some(outer) = root.parent().and_then(repository_of).filter(|_| is_below_home) else {
            return Self::find(root, revision).map(Some);
        };
        let Some(commit) = Self::meant_by(revision, outer, home)? else { return Ok(None) };
        commit.listing()?.submodules.get(root).map(|id| Self::find(root, id)).transpose()
    }

    pub fn listing(&self) -> Result<Listing, String> {
        let mut listing = Listing::default();
        for line in fields(&run(&self.root, &["ls-tree", "-r", "-z", &self.id], b"")?) {
            let Some(tab) = line.iter().position(|&byte| byte == b'\t') else { continue };
            let path = path_in(&self.root, &line[tab + 1..]);
            match String::from_utf8_lossy(&line[..tab]).split(' ').collect::<Vec<_>>()[..] {
                [_, "blob", object] => listing.files.insert(path, object.to_owned()),
                [_, "commit", object] => listing.submodules.insert(path, object.to_owned()),
                _ => None,
            };
        }
        Ok(listing)
    }

    /// The commit's files that may differ in the work tree, each with the path that it has now.
    pub fn changes(&self) -> Result<FxHashMap<PathBuf, PathBuf>, String> {
        // Unlike `git diff`, this never refreshes the index.
        let words =
            ["diff-index", "-M", "-z", "--name-status", "--ignore-submodules", &self.id, "--"];
        let output = run(&self.root, &words, b"")?;
        let (mut fields, mut changes) = (fields(&output), FxHashMap::default());
        while let Some((status, then)) = fields.next().zip(fields.next()) {
            let now = if status.starts_with(b"R") { fields.next().unwrap_or(then) } else { then };
            changes.insert(path_in(&self.root, then), path_in(&self.root, now));
        }
        Ok(changes)
    }

    /// The bytes of each object, in the order given.
    pub fn read(&self, objects: &[&str]) -> Result<Vec<Vec<u8>>, String> {
        let words = ["cat-file", "--batch=%(objectsize)", "--buffer"];
        let output = run(&self.root, &words, objects.join("\n").as_bytes())?;
        let mut rest = &output[..];
        let mut next = || {
            let (header, body) = rest.split_at(rest.iter().position(|&byte| byte == b'\n')?);
            let size: usize = std::str::from_utf8(header).ok()?.parse().ok()?;
            rest = body.get(size + 2..)?;
            Some(body[1..=size].to_vec())
        };
        let missing = |object| format!("Git does not have the object {object}; fetch it");
        objects.iter().map(|object| next().ok_or_else(|| missing(object))).collect()
    }
}

/// Gives standard output. The error is what Git said.
fn run(folder: &Path, words: &[&str], input: &[u8]) -> Result<Vec<u8>, String> {
    let failed = |error| format!("cannot run `git`: {}", reason(&error));
    let mut command = Command::new("git");
    // A repository's own settings must not make a check start a program.
    command.args(["-c", "core.fsmonitor=false"]).args(words).current_dir(folder);
    // Git sets the first three for a hook, relative to a folder that need not be this one.
    for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_LITERAL_PATHSPECS"] {
        command.env_remove(name);
    }
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().map_err(failed)?;
    let stdin = child.stdin.take().filter(|_| !input.is_empty());
    let output = std::thread::scope(|scope| {
        stdin.map(|mut stdin| scope.spawn(move || stdin.write_all(input)));
        child.wait_with_output().map_err(failed)
    })?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let said = String::from_utf8_lossy(&output.stderr);
    Err(format!("Git says: {}", said.split_whitespace().join(" ")))
}

fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&byte| byte == 0).filter(|field| !field.is_empty())
}

fn path_in(folder: &Path, name: &[u8]) -> PathBuf {
    #[cfg(unix)]
    let name = <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(name);
    #[cfg(not(unix))]
    let name = String::from_utf8_lossy(name).replace('/', "\\");
    folder.join(name)
}
