//! A file's tree, and the entities in it.

use std::sync::Arc;

use memchr::memmem;

use super::deployment::{self, DeploymentKind};
use super::terraform::{self, Declaration, FileUse, Module, Resource, TerraformFile};
use super::{Dialect, Entity, EntityKind, recognise, recognise_text};
use crate::syntax::{HostReader, Node, NodeId, Tree};

/// Checking one takes about 500 bytes of memory.
const MAX_EXPRESSIONS: usize = 200_000;

#[derive(Debug)]
struct Found {
    kind: EntityKind,
    dialect: Dialect,
    root: NodeId,
    body: NodeId,
    input_yaml: Option<Tree>,
}

/// How a text is read.
#[derive(Debug)]
enum Reading {
    Yaml,
    /// As Terraform's `file` or `templatefile` does.
    Used(Arc<FileUse>),
    Terraform {
        file: Arc<TerraformFile>,
        module: Module,
        contents: Box<terraform::Contents>,
    },
}

#[derive(Debug)]
struct Contents {
    tree: Tree,
    reading: Reading,
    entities: Vec<Found>,
    is_harness: bool,
}

/// Cheap to clone.
#[derive(Clone, Debug)]
pub struct Document(Arc<Contents>);

impl Document {
    pub fn new(text: String) -> Self {
        Self::of(Tree::parse(text), Reading::Yaml)
    }

    pub fn used(text: String, usage: FileUse) -> Self {
        let usage = Arc::new(usage);
        if usage.arguments.is_none() {
            return Self::of(Tree::parse(text), Reading::Used(usage));
        }
        let own = usage.clone();
        let reader: HostReader = Arc::new(move |text| own.read_template(text));
        let found = reader(&text);
        Self::of(Tree::hosted(text, found, reader), Reading::Used(usage))
    }

    /// `contents` is what `module` finds in this file of its own.
    pub fn terraform(
        file: &Arc<TerraformFile>,
        module: &Module,
        contents: terraform::Contents,
    ) -> Self {
        let (old, others) = (file.clone(), module.clone());
        let reader: HostReader = Arc::new(move |text| {
            let new = TerraformFile::new(text.to_owned());
            others.replacing(&old, &new).contents_of(&new).text
        });
        let tree = Tree::hosted(file.text().to_owned(), contents.text.clone(), reader);
        let (file, module, contents) = (file.clone(), module.clone(), Box::new(contents));
        Self::of(tree, Reading::Terraform { file, module, contents })
    }

    /// The document for a changed text, parsing as little again as it can.
    pub fn edited(&self, text: String) -> Self {
        match &self.0.reading {
            Reading::Yaml => Self::of(self.tree().reparse(text), Reading::Yaml),
            Reading::Used(usage) => {
                Self::of(self.tree().reparse(text), Reading::Used(usage.clone()))
            }
            Reading::Terraform { file: old, module, .. } => {
                let file = TerraformFile::new(text);
                let module = module.replacing(old, &file);
                Self::terraform(&file, &module, module.contents_of(&file))
            }
        }
    }

    fn of(tree: Tree, reading: Reading) -> Self {
        let found = |root| {
            let (kind, dialect, body) =
                recognise::entity(root).or_else(|| reading.bare_overrides(root))?;
            let input_yaml = body.get("inputYaml").and_then(Tree::embedded);
            Some(Found { kind, dialect, root: root.id(), body: body.id(), input_yaml })
        };
        let entities: Vec<_> = tree.documents().filter_map(found).collect();
        let is_harness = !entities.is_empty()
            || reading.is_harness(&tree)
            || tree.documents().any(|root| super::misspelt_root::find(root).is_some())
            || (!tree.errors().is_empty() && recognise_text::reads_like_harness(tree.text()))
            || (tree.refusal().is_some() && recognise_text::unread_is_harness(tree.text()));
        let limit = match tree.refusal().is_none() && has_too_many_expressions(tree.text()) {
            true => Some(format!("it has more than the limit of {MAX_EXPRESSIONS} expressions")),
            false => entities.iter().find_map(|it| Some(it.input_yaml.as_ref()?.refusal()?.into())),
        };
        if let Some(limit) = limit {
            let tree = tree.refused(limit);
            return Self(Arc::new(Contents { tree, reading, entities: Vec::new(), is_harness }));
        }
        Self(Arc::new(Contents { tree, reading, entities, is_harness }))
    }

    pub fn tree(&self) -> &Tree {
        &self.0.tree
    }

    pub fn text(&self) -> &str {
        self.tree().text()
    }

    /// How a Terraform resource reads this file, if one does.
    pub fn usage(&self) -> Option<&FileUse> {
        match &self.0.reading {
            Reading::Used(usage) if usage.is_declared() => Some(usage),
            _ => None,
        }
    }

    pub fn terraform_file(&self) -> Option<&Arc<TerraformFile>> {
        let Reading::Terraform { file, .. } = &self.0.reading else { return None };
        Some(file)
    }

    pub fn terraform_contents(&self) -> Option<&terraform::Contents> {
        let Reading::Terraform { contents, .. } = &self.0.reading else { return None };
        Some(contents)
    }

    /// A Terraform file's Harness resources.
    pub fn resources(&self) -> &[Resource] {
        self.terraform_contents().map_or(&[], |contents| &contents.resources)
    }

    pub fn is_harness(&self) -> bool {
        self.0.is_harness
    }

    /// Why a Harness file was not read: the limit that it is past.
    pub fn refusal(&self) -> Option<String> {
        self.tree().refusal().filter(|_| self.is_harness()).map(str::to_owned)
    }

    pub fn entity(&self, index: u32) -> Entity<'_> {
        let found = &self.0.entities[index as usize];
        Entity {
            index,
            kind: found.kind,
            dialect: found.dialect,
            root: self.tree().node(found.root),
            body: self.tree().node(found.body),
            input_yaml: found.input_yaml.as_ref(),
            path: "",
            declaration: self.0.reading.declaration_of(self.tree().node(found.root)),
        }
    }

    pub fn entities(&self) -> impl Iterator<Item = Entity<'_>> {
        (0..self.0.entities.len() as u32).map(|index| self.entity(index))
    }

    /// The entity whose document holds a position, else the nearest one before it.
    pub fn entity_at(&self, offset: usize) -> Option<Entity<'_>> {
        let earlier = self.entities().take_while(|entity| entity.root.range().start <= offset);
        earlier.last().or_else(|| self.entities().next())
    }
}

impl Reading {
    /// Whether it is Terraform that makes a file Harness's, whatever its YAML is.
    fn is_harness(&self, tree: &Tree) -> bool {
        match self {
            Self::Yaml => false,
            Self::Used(usage) => usage.is_declared(),
            Self::Terraform { contents, .. } => {
                let is_unread = tree.is_host_broken() || tree.refusal().is_some();
                !contents.resources.is_empty()
                    || !contents.declarations.is_empty()
                    || is_unread && TerraformFile::declares_harness_resource(tree.text())
            }
        }
    }

    /// Only their resource tells what they are.
    fn bare_overrides<'t>(&self, root: Node<'t>) -> Option<(EntityKind, Dialect, Node<'t>)> {
        let kind = EntityKind::Deployment(DeploymentKind::Overrides);
        let is_declared = self.declaration_of(root)?.kind.contains("overrides");
        (is_declared && deployment::is_bare_overrides(root)).then_some((kind, Dialect::V0, root))
    }

    fn declaration_of(&self, root: Node<'_>) -> Option<&Declaration> {
        match self {
            Self::Yaml => None,
            Self::Used(usage) => Some(&usage.declaration),
            Self::Terraform { contents, .. } => {
                let embeddings = &contents.text.embeddings;
                let started = embeddings.partition_point(|it| it.range.start <= root.range().start);
                contents.declarations[..started].last()
            }
        }
    }
}

fn has_too_many_expressions(text: &str) -> bool {
    text.len() > MAX_EXPRESSIONS
        && memmem::find_iter(text.as_bytes(), "<+").nth(MAX_EXPRESSIONS).is_some()
}
