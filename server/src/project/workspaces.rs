//! What Terraform's resources say of IaCM workspaces: their connectors and their default pipelines.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::{Itertools, chain};
use rustc_hash::FxHashSet;

use super::{FileId, Index};
use crate::model::terraform::Resource;
use crate::model::{Entity, EntityKind, Name, Scope};

const OPERATIONS: [&str; 4] = ["plan", "apply", "destroy", "drift"];

/// A workspace, or a project's default for the workspaces of one provisioner.
#[derive(PartialEq)]
pub(super) struct Declared {
    workspace: Option<String>,
    org: Option<String>,
    project: Option<String>,
    provisioner: Option<String>,
    connector: Option<String>,
    /// For each of `OPERATIONS`. An unknown one keeps its `${...}`, and so names no pipeline.
    pipelines: [Option<String>; 4],
}

/// By the name of the file.
pub(super) type Workspaces = BTreeMap<Arc<str>, Arc<[Declared]>>;

impl Declared {
    fn of(resource: &Resource) -> Option<Self> {
        let known = |name| resource.literal(name).map(str::to_owned);
        let written = |name: &str| Some(resource.attribute(name)?.value.text.clone());
        let (workspace, pipelines) = match &*resource.kind {
            "workspace" => {
                let own = |it| {
                    written(&format!("default_pipelines.{it}"))
                        .or_else(|| written("default_pipelines"))
                };
                (Some(known("identifier")?), OPERATIONS.map(own))
            }
            "iacm_default_pipeline" => {
                let is_own = |it| resource.literal("operation") == Some(it);
                (None, OPERATIONS.map(|it| written("pipeline").filter(|_| is_own(it))))
            }
            _ => return None,
        };
        Some(Self {
            workspace,
            org: written("org_id"),
            project: written("project_id"),
            provisioner: known("provisioner_type"),
            connector: known("repository_connector"),
            pipelines,
        })
    }

    fn scope(&self) -> Scope<'_> {
        Scope { org: self.org.as_deref(), project: self.project.as_deref() }
    }
}

impl Index {
    /// Gives the files whose runs may have changed.
    pub(super) fn refresh_workspaces(&mut self, changed: &[FileId]) -> FxHashSet<FileId> {
        let mut before = Vec::new();
        for &file in changed {
            let now: Arc<[_]> =
                self.document(file).resources().iter().filter_map(Declared::of).collect();
            let old = self.workspaces.get(self.name(file)).cloned().unwrap_or_default();
            if old != now {
                self.workspaces.insert(self.name(file).into(), now);
                before.push(old);
            }
        }
        if before.is_empty() {
            return FxHashSet::default();
        }
        let declared = before.iter().flat_map(|it| it.iter()).chain(self.declared());
        let defaults = declared.flat_map(|it| it.pipelines.iter().flatten().map(String::as_str));
        // A trigger's connector is compared with a workspace's.
        let triggers = self.entities().filter(|(_, it)| it.kind == EntityKind::Trigger);
        let names: FxHashSet<_> =
            defaults.chain(triggers.filter_map(|(_, it)| it.target()?.text())).collect();
        let pipelines = names.into_iter().flat_map(|name| self.named(Name::Pipeline(name.into())));
        pipelines.map(|(id, _)| id.file).collect()
    }

    fn declared(&self) -> impl Iterator<Item = &Declared> {
        self.workspaces.values().flat_map(|it| it.iter())
    }

    /// The Git connector that every resource for a workspace gives it.
    pub fn workspace_connector(&self, workspace: &str, scope: Scope<'_>) -> Option<&str> {
        let own = self.declared().filter(|it| {
            it.workspace.as_deref() == Some(workspace) && it.scope().agrees_with(scope)
        });
        own.map(|it| it.connector.as_deref()).all_equal_value().ok()?
    }

    /// The workspaces that run a pipeline as a default: their own, or else their project's. Sorted.
    pub fn workspaces_defaulting_to(&self, pipeline: Entity<'_>) -> Vec<String> {
        let near = self.declared().filter(|it| it.scope().agrees_with(pipeline.scope()));
        let (workspaces, of_projects): (Vec<_>, Vec<_>) =
            near.partition(|it| it.workspace.is_some());
        let runs_it = |own: &&Declared| {
            let shared = of_projects.iter().filter(|it| {
                it.provisioner.is_some()
                    && it.provisioner == own.provisioner
                    && it.scope() == own.scope()
            });
            let default = |operation: usize| {
                chain([own], shared.clone()).find_map(|it| it.pipelines[operation].as_deref())
            };
            (0..OPERATIONS.len()).filter_map(default).any(|it| Some(it) == pipeline.identifier())
        };
        let names = workspaces.into_iter().filter(runs_it).filter_map(|it| it.workspace.clone());
        names.sorted_unstable().dedup().collect()
    }
}
