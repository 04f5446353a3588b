//! Reads each Terraform file together with the others of its folder, and each file that one of their
//! resources names as that resource reads it.

use std::mem::take;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::content::Content;
use super::encoding::{Encoding, Source};
use super::file::{self, ReadError};
use super::state::Workspace;
use super::walk::{is_source, is_terraform};
use crate::model::Document;
use crate::model::terraform::{FileUse, Module, YamlSource, path_from};

/// What reading one folder's files together changes.
#[derive(Default)]
struct Reading {
    contents: Vec<(Arc<Path>, Content)>,
    /// The file that is read, the file that reads it, and how.
    uses: Vec<(Arc<Path>, Arc<Path>, FileUse)>,
}

impl Workspace {
    pub(super) fn read_modules(&mut self) {
        let folders: Vec<_> = take(&mut self.modules.stale_folders).into_iter().collect();
        // The rules would meet the same fault. The files stay as each reads alone.
        let read = |folder: &Arc<Path>| {
            catch_unwind(AssertUnwindSafe(|| self.read_module(folder))).unwrap_or_default()
        };
        let readings: Vec<_> = match folders.len() {
            0 | 1 => folders.iter().map(read).collect(),
            _ => folders.par_iter().map(read).collect(),
        };
        for (folder, Reading { contents, uses }) in folders.iter().zip(readings) {
            contents.into_iter().for_each(|(path, content)| self.replace(&path, content));
            self.modules.set_uses(folder, uses);
        }
        for path in take(&mut self.modules.stale_used) {
            self.read_used(&path);
        }
        // What was inserted here is up to date.
        self.modules.stale_folders.clear();
        self.modules.stale_used.clear();
    }

    fn read_module(&self, folder: &Path) -> Reading {
        let paths = self.modules.files.get(folder).into_iter().flatten();
        let members = paths.filter_map(|path| {
            let file = self.files.get(path).filter(|file| !file.config.excludes(path))?;
            Some((path, &file.content, file.content.terraform()?))
        });
        let members: Vec<_> = members.collect();
        let mut reading = Reading::default();
        if members.iter().all(|(_, content, _)| content.document().is_none()) {
            return reading;
        }
        let module =
            Module::new(folder, members.iter().map(|(_, _, file)| Arc::clone(file)).collect());
        for ((path, content, file), contents) in members.into_iter().zip(module.contents()) {
            for source in contents.resources.iter().flat_map(|resource| &resource.sources) {
                if let YamlSource::File { path: given, usage } = source {
                    let used = path_from(path, given).into();
                    reading.uses.push((used, path.clone(), FileUse::clone(usage)));
                }
            }
            let is_same = match content.document() {
                Some(document) => document.terraform_contents() == Some(&contents),
                None => contents.declarations.is_empty(),
            };
            if !is_same {
                let document = Document::terraform(file, &module, contents);
                let content = Content::of_terraform(document, content.encoding());
                reading.contents.push((path.clone(), content));
            }
        }
        reading
    }

    /// Reads a file as its resources do, or by itself once none does.
    fn read_used(&mut self, path: &Arc<Path>) {
        let users = self.modules.users.get(path).cloned().unwrap_or_default();
        if users.is_empty() {
            self.modules.users.remove(path);
        }
        // A resource's attributes are compared with the file.
        self.changed.extend(users.keys().cloned());
        let user_root = users.keys().find_map(|user| self.root_of(user)).cloned();
        let usage = users.into_values().reduce(|all, next| all.shared_with(&next));
        if is_terraform(path)
            || self.files.get(path).and_then(|it| it.content.document()?.usage()) == usage.as_ref()
        {
            return;
        }
        let content = match (self.text_of(path, user_root.as_deref()), usage) {
            (Ok(source), Some(usage)) => {
                Content::Harness(Document::used(source.text, usage), source.encoding)
            }
            (Ok(source), None) if is_source(path) || self.unsaved.contains_key(path) => {
                Content::parse(path, source, None)
            }
            (Err(Some(ReadError::TooLarge { .. })), Some(_)) => Content::TooLarge,
            _ => return self.remove(path),
        };
        let (own_root, config) = self.root_and_config(path);
        let is_alone = own_root == *path;
        let root =
            self.root_of(path).cloned().or(user_root.filter(|_| is_alone)).unwrap_or(own_root);
        self.insert(path.clone(), root, config, content);
    }

    /// The disk is read only within the project, so that a path in a file cannot put some other
    /// file's text into a report.
    fn text_of(&self, path: &Path, root: Option<&Path>) -> Result<Source, Option<ReadError>> {
        let known = self.files.get(path).map(|file| &file.content);
        if let Some(Content::Harness(document, encoding)) = known {
            return Ok(Source { text: document.text().to_owned(), encoding: *encoding });
        }
        if let Some(text) = self.unsaved.get(path) {
            return Ok(Source { text: text.clone().ok_or(None)?, encoding: Encoding::default() });
        }
        let real = dunce::canonicalize(path).ok().filter(|_| path.is_absolute());
        let is_within = |real: &Path| root.is_some_and(|root| real.starts_with(root));
        file::read(&real.filter(|real| is_within(real)).ok_or(None)?).map_err(Some)
    }
}
