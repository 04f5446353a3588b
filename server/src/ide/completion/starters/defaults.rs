//! What a starter's tab stops hold at first, from the files around the new one.

use std::cmp::Reverse;
use std::path::Path;

use itertools::Itertools;

use super::Starter;
use crate::analysis::Project;
use crate::edit::yaml_string;
use crate::ide::completion::{Stub, identifiers, inputs, queue_keys};
use crate::ide::navigation::keys::is_literal;
use crate::model::catalogue::Scalar;
use crate::model::duration::Duration;
use crate::model::input::INPUT;
use crate::model::{Entity, Scope};
use crate::rules::{WORKSPACE_KEY, is_reserved};

pub struct Defaults<'a> {
    identifier: String,
    org: &'a str,
    project: &'a str,
    queue: Queue,
    target: Option<Entity<'a>>,
}

struct Queue {
    workspace: String,
    key: String,
    timeout: Duration,
}

impl<'a> Defaults<'a> {
    /// `target` is the pipeline that an input set or a trigger is for.
    pub fn new(
        starter: &Starter,
        project: &'a Project,
        folder: &'a Path,
        file_stem: Option<&str>,
        target: Option<Entity<'a>>,
    ) -> Self {
        let scope = target.map_or_else(|| scope_in(project, folder), Entity::scope);
        let (org, name) =
            (scope.org.unwrap_or("default"), scope.project.unwrap_or("default_project"));
        let is_legal = |it: &String| {
            it.starts_with(char::is_alphabetic) && !is_reserved(&Scalar::Identifier, it)
        };
        let stem = file_stem.map(identifiers::snake_case).filter(is_legal);
        let stem = stem.unwrap_or_else(|| identifiers::snake_case(starter.name));
        let taken = project.entities().filter_map(|(_, it)| it.identifier()).collect();
        let identifier = identifiers::free_identifier(&stem, &taken);
        Self { identifier, org, project: name, queue: Queue::of(project, org, name), target }
    }

    /// A text that only the user can know starts as a runtime input.
    pub fn stub(&self, name: &str) -> Stub {
        let default = match name {
            "inputs" => return self.inputs(),
            "schedule" => return Stub::stop("0 3 * * *"),
            "queue_timeout" => return Stub::Fixed(self.queue.timeout.to_string()),
            "name" | "identifier" => &self.identifier,
            "org" => self.org,
            "project" => self.project,
            "workspace" => &self.queue.workspace,
            "queue_key" => &self.queue.key,
            "pipeline" => self.target.and_then(Entity::identifier).unwrap_or("deploy"),
            "branch" => "main",
            _ => INPUT,
        };
        Stub::Linked { name: name.to_owned(), default: yaml_string(default, false) }
    }

    fn inputs(&self) -> Stub {
        let mut entries = match self.target.and_then(|it| inputs::skeleton(it.body)) {
            Some(Stub::Map(entries)) => entries,
            _ => Vec::new(),
        };
        entries.retain(|(key, _)| key != "identifier");
        entries.insert(0, ("identifier".to_owned(), self.stub("pipeline")));
        Stub::Map(entries)
    }
}

impl Queue {
    /// For the workspace on which most stages work, among those that a key guards.
    fn of(project: &Project, org: &str, name: &str) -> Self {
        let own = project.workspaces().filter(|(id, _)| (&*id.org, &*id.project) == (org, name));
        let keyed = own.map(|(id, users)| (id, users.digest().usual_key(), users.iter().count()));
        let busiest = keyed.min_by_key(|&(id, key, stages)| (key.is_none(), Reverse(stages), id));
        let holders = busiest.and_then(|(_, key, _)| project.key_users(key?));
        let slowest =
            holders.and_then(|it| it.digest().slowest.as_ref()?.longest_approval.as_ref());
        let key = busiest.and_then(|(id, key, _)| Some(queue_keys::as_written(project, id, key?)));
        Self {
            workspace: busiest.map_or(INPUT.to_owned(), |(id, ..)| id.name.to_string()),
            key: key.unwrap_or(WORKSPACE_KEY.to_owned()),
            timeout: slowest.map_or(Duration::hours(1), |it| it.0.max(Duration::hours(1)))
                + Duration::hours(1),
        }
    }
}

/// How much of `folder`'s path a file shares.
pub fn shared_depth(file: &str, folder: &Path) -> usize {
    Path::new(file).iter().zip(folder).take_while(|(a, b)| a == b).count()
}

/// That in Harness's own layout, `orgs/ORG/projects/PROJECT`, or else the commonest nearby.
fn scope_in<'a>(project: &'a Project, folder: &'a Path) -> Scope<'a> {
    let parts: Vec<_> = folder.iter().filter_map(|part| part.to_str()).collect();
    for window in parts.windows(5) {
        if let [".harness", "orgs", org, "projects", name] = window {
            return Scope { org: Some(org), project: Some(name) };
        }
    }
    let stated = project.entities().filter_map(|(id, entity)| {
        let Scope { org, project: name } = entity.scope();
        let depth = shared_depth(project.name(id.file), folder);
        let org = org.filter(|it| is_literal(it))?;
        Some((name.is_some_and(is_literal), depth, org, name.filter(|it| is_literal(it))))
    });
    let counted = stated.sorted().dedup_with_count();
    let best = counted.max_by_key(|&(count, (has_project, depth, ..))| (has_project, depth, count));
    best.map_or_else(Scope::default, |(_, (.., org, project))| Scope { org: Some(org), project })
}
