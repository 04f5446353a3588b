//! Renames a variable, step, stage, group, barrier, queue key, template, pipeline or input set
//! wherever it is mentioned.
//!
//! Nothing is offered until the edited files have been parsed again and found to mean the same.

mod edits;
mod entities;
mod keys;
mod leftovers;
mod legality;
mod names;
mod warning;

use super::navigation::keys::Key;
use super::navigation::{self, Mention, Search, Sort};
use super::{Renamable, Renaming};
use crate::analysis::Project;
use crate::analysis::expressions::Noun;
use crate::project::FileId;
pub use leftovers::{Outsider, leftovers};

enum Subject {
    /// One name, once for each thing that it means. Never empty.
    Name(Vec<Mention>),
    Key(Key),
}

pub fn prepare_rename(project: &Project, file: FileId, offset: usize) -> Result<Renamable, String> {
    Ok(match subject(project, file, offset)? {
        Subject::Name(here) => {
            let range = entities::bare_name(project, &here[0]).range;
            Renamable { range, name: here[0].name.clone() }
        }
        Subject::Key(key) => Renamable { range: key.spot.range, name: key.text },
    })
}

pub fn rename(
    project: &Project,
    file: FileId,
    offset: usize,
    name: &str,
) -> Result<Renaming, String> {
    match subject(project, file, offset)? {
        Subject::Name(here) if here[0].name != name => names::rename(project, &here, name),
        Subject::Key(key) if key.text != name => keys::rename(project, &key.text, name),
        _ => Ok(Renaming::default()),
    }
}

fn subject(project: &Project, file: FileId, offset: usize) -> Result<Subject, String> {
    let here = Search::at(project, file, offset);
    let Some(first) = here.first() else {
        return match navigation::keys::at(project, file, offset) {
            Some(key) if key.is_literal => Ok(Subject::Key(key)),
            Some(_) => {
                Err("This queue key is computed. Rename it where its text is written.".into())
            }
            None => Err("Rename works on a variable's name, a queue key, or the identifier of a \
                step, step group, stage, barrier, template, pipeline or input set that this \
                project defines."
                .into()),
        };
    };
    let reason = match first.sort {
        Sort::Member(Noun::Deployed(_)) => "values files and overrides in Harness may read it",
        Sort::Deployment(_) => "Harness keeps it under its identifier",
        Sort::Member(Noun::Output) => "its step's script sets it by name",
        Sort::Member(Noun::Axis) => "the identifiers of the loop's copies may depend on it",
        _ => return Ok(Subject::Name(here)),
    };
    Err(format!("The {} `{}` cannot be renamed here: {reason}.", first.sort.word(), first.name))
}
