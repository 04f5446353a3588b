//! Starters: whole files to begin with, for completion in a new file and for `harnesslint new`.
//!
//! In a starter's text, `{{name}}` is a tab stop. Stops of one name are edited together.

mod defaults;
mod new_file;

use std::cmp::Reverse;
use std::path::Path;

use itertools::Itertools;

use super::Stub;
use crate::analysis::Project;
use crate::edit::Layout;
use crate::ide::navigation::keys::is_literal;
use crate::model::input::INPUT;
use crate::model::{Dialect, Entity, EntityKind};
use crate::syntax::Tree;
use defaults::{Defaults, shared_depth};
pub use new_file::complete_new_file;

pub struct Starter {
    /// On the command line.
    pub name: &'static str,
    pub title: &'static str,
    pub summary: &'static str,
    text: &'static str,
}

pub static STARTERS: [Starter; 7] = [
    Starter {
        name: "iacm",
        title: "IaCM pipeline",
        summary: "Queue, init, plan, approval, apply",
        text: include_str!("iacm.yaml.in"),
    },
    Starter {
        name: "drift",
        title: "Drift detection pipeline",
        summary: "Checks a workspace",
        text: include_str!("drift.yaml.in"),
    },
    Starter {
        name: "deployment",
        title: "Deployment pipeline",
        summary: "Approval in a container group",
        text: include_str!("deployment.yaml.in"),
    },
    Starter {
        name: "ci",
        title: "CI build pipeline",
        summary: "Tests on Harness Cloud",
        text: include_str!("ci.yaml.in"),
    },
    Starter {
        name: "template",
        title: "Template",
        summary: "A step template that runs a script",
        text: include_str!("template.yaml.in"),
    },
    Starter {
        name: "input-set",
        title: "Input set",
        summary: "Runtime inputs",
        text: include_str!("input-set.yaml.in"),
    },
    Starter {
        name: "trigger",
        title: "Trigger",
        summary: "On a schedule",
        text: include_str!("trigger.yaml.in"),
    },
];

impl Starter {
    /// The text of a new file in `folder`. `pipeline` is the one that an input set or a trigger is
    /// for, if the user names it.
    pub fn text(
        &self,
        project: &Project,
        folder: &Path,
        pipeline: Option<&str>,
    ) -> Result<String, String> {
        let mut targets = self.targets(project, folder).into_iter();
        let target = match pipeline {
            None => targets.next(),
            Some(_) if !self.is_for_pipeline() => {
                return Err("only an input set or a trigger is for a pipeline".into());
            }
            Some(name) => Some(
                (targets.find(|it| it.identifier() == Some(name)))
                    .ok_or_else(|| format!("this repository has no pipeline `{name}`"))?,
            ),
        };
        Ok(render(self.text, &Defaults::new(self, project, folder, None, target)).0)
    }

    /// The key on its first line.
    fn root(&self) -> &'static str {
        self.text.split_once(':').map_or("", |(key, _)| key)
    }

    fn is_for_pipeline(&self) -> bool {
        self.text.contains("{{inputs}}")
    }

    /// The pipelines that it could be for, the likeliest first.
    fn targets<'a>(&self, project: &'a Project, folder: &Path) -> Vec<Entity<'a>> {
        if !self.is_for_pipeline() {
            return Vec::new();
        }
        let pipelines = project.entities().filter(|(_, it)| {
            (it.kind, it.dialect) == (EntityKind::Pipeline, Dialect::V0)
                && it.identifier().is_some()
        });
        // An input set is of use where there are inputs, and a trigger is whole where there are none.
        let wants_inputs = self.root() == "inputSet";
        let ranked = pipelines.sorted_by_cached_key(|(id, it)| {
            let is_scaffold = !it.scope().project.is_none_or(is_literal);
            let nearest = Reverse(shared_depth(project.name(id.file), folder));
            (is_scaffold, it.root.tree().text().contains(INPUT) != wants_inputs, nearest)
        });
        ranked.map(|(_, pipeline)| pipeline).collect()
    }
}

/// Part of a starter as plain text and as a snippet.
fn render(text: &str, defaults: &Defaults<'_>) -> (String, Option<String>) {
    // Git may have checked the files out with CRLF.
    let text = text.replace('\r', "");
    let piece = |piece: &str| match piece.split_once("}}") {
        Some((name, rest)) => vec![defaults.stub(name), Stub::fixed(rest)],
        None => vec![Stub::fixed(piece)],
    };
    let whole = Stub::Joined(text.split("{{").flat_map(piece).collect());
    whole.render(&Layout::new(&Tree::parse(String::new()), 0), "", 0)
}
