//! One pipeline, template, input set, trigger, service or the like: a document of a file.

use std::ops::Range;

use itertools::Itertools;

use super::terraform::Declaration;
use super::v1;
use crate::syntax::{Filling, Knowledge, Node, Tree, has_placeholder};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntityKind {
    Pipeline,
    Template,
    InputSet,
    Overlay,
    Trigger,
    /// Stages or steps pasted without their pipeline.
    Fragment,
    Deployment(super::DeploymentKind),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    V0,
    V1,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Scope<'a> {
    pub org: Option<&'a str>,
    pub project: Option<&'a str>,
}

impl<'a> Scope<'a> {
    /// Reads the `org` and `project` of a chained pipeline, which may say that they are these.
    pub fn of_chain(self, org: Option<&'a str>, project: Option<&'a str>) -> Self {
        Self {
            org: if org == Some("<+org.identifier>") { self.org } else { org },
            project: if project == Some("<+project.identifier>") { self.project } else { project },
        }
    }

    /// Whether nothing that both state differs.
    pub fn agrees_with(self, other: Scope<'_>) -> bool {
        let agree = |a: Option<&str>, b: Option<&str>| a.zip(b).is_none_or(|(a, b)| a == b);
        agree(self.org, other.org) && agree(self.project, other.project)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Entity<'a> {
    /// Its position among the entities of its file.
    pub index: u32,
    pub kind: EntityKind,
    pub dialect: Dialect,
    /// The document's root.
    pub root: Node<'a>,
    /// The mapping under `pipeline:`, `template:` and so on; a fragment's root.
    pub body: Node<'a>,
    /// A trigger's `inputYaml`, parsed.
    pub input_yaml: Option<&'a Tree>,
    /// The name of its file; empty outside a project.
    pub path: &'a str,
    /// What the Terraform resource that holds or reads it says.
    pub declaration: Option<&'a Declaration>,
}

fn stated<'a>(node: Node<'a>, key: &str) -> Option<&'a str> {
    node.get(key).filter(|value| !value.is_null())?.text().filter(|text| !text.is_empty())
}

impl<'a> Entity<'a> {
    pub fn identifier(self) -> Option<&'a str> {
        let implied = || {
            let of_folder = || self.v1_template_at().map(|(identifier, _)| identifier);
            let of_file = || v1::implied_identifier(self.body, self.own_path());
            self.declared(|it| &it.identifier).or_else(of_folder).or_else(of_file)
        };
        self.stated_identifier().or_else(|| (self.dialect == Dialect::V1).then(implied)?)
    }

    fn declared(self, field: fn(&Declaration) -> &Option<Filling>) -> Option<&'a str> {
        field(self.declaration?).as_ref()?.literal()
    }

    /// A resource names its entity, whatever the file is called.
    fn own_path(self) -> &'a str {
        if self.module().is_some() { "" } else { self.path }
    }

    fn stated_identifier(self) -> Option<&'a str> {
        stated(self.body, "identifier").or_else(|| stated(self.body, "id"))
    }

    fn v1_template_at(self) -> Option<(&'a str, &'a str)> {
        let is_v1_template = (self.kind, self.dialect) == (EntityKind::Template, Dialect::V1);
        is_v1_template.then(|| v1::template_at(self.own_path()))?
    }

    /// Whether it is a v1 input set or overlay, which gives values by the names of inputs.
    pub fn is_v1_input_set(self) -> bool {
        self.dialect == Dialect::V1
            && matches!(self.kind, EntityKind::InputSet | EntityKind::Overlay)
    }

    /// The name for messages.
    pub fn label(self) -> &'a str {
        let written = self.stated_identifier().or_else(|| self.body.text_of("name"));
        written.or_else(|| self.identifier()).unwrap_or("unnamed")
    }

    pub fn scope(self) -> Scope<'a> {
        // A resource speaks where its YAML does not, or leaves a blank.
        let part = |key, declared: Option<&'a Filling>| match stated(self.body, key) {
            Some(own) => {
                declared.and_then(Filling::literal).filter(|_| has_placeholder(own)).or(Some(own))
            }
            None => declared.map(|it| &*it.text),
        };
        let own = Scope {
            org: part("orgIdentifier", self.declaration.and_then(|it| it.org.as_ref())),
            project: part("projectIdentifier", self.declaration.and_then(|it| it.project.as_ref())),
        };
        match self.dialect == Dialect::V1 && own == Scope::default() {
            true => v1::scope_above(self.own_path()),
            false => own,
        }
    }

    /// The key or scalar at a position of the file, ends included; also inside `inputYaml`.
    pub fn scalar_at(self, offset: usize) -> Option<Node<'a>> {
        let scalar = |tree: &'a Tree, at| tree.node_at(at).filter(|node| node.text().is_some());
        let outer = scalar(self.root.tree(), offset).filter(|node| self.root.contains(*node))?;
        match self.input_yaml.filter(|inner| inner.host() == Some(outer.id())) {
            Some(inner) => scalar(inner, outer.value_offset(offset)),
            None => Some(outer),
        }
    }

    /// What a template is for: `Pipeline`, `Stage`, `StepGroup`, `Step` or something else.
    pub fn template_type(self) -> Option<&'a str> {
        self.body.text_of("type").filter(|_| self.kind == EntityKind::Template)
    }

    /// Whether each unknown of its scope has one value throughout its Terraform module.
    pub fn names_scope(self) -> bool {
        let declared = self.declaration.map_or([&None; 2], |it| [&it.org, &it.project]);
        let is_named = |(key, declared): (&str, &Option<Filling>)| {
            let own = self.body.get(key).map(Node::filling);
            let text = stated(self.body, key).filter(|it| has_placeholder(it));
            let filling = own.unwrap_or_else(|| declared.clone());
            filling.map_or(text.is_none(), |it| it.knowledge <= Knowledge::Named)
        };
        self.module().is_some()
            && ["orgIdentifier", "projectIdentifier"].into_iter().zip(declared).all(is_named)
    }

    /// The Terraform module that declares it.
    pub fn module(self) -> Option<&'a str> {
        self.declaration.filter(|it| !it.kind.is_empty()).map(|it| &*it.module)
    }

    /// Whether Terraform makes this version of a template the stable one.
    pub fn is_stable(self) -> bool {
        self.declaration.is_some_and(|it| it.is_stable)
    }

    /// Where in the file a trigger's `inputYaml` first fails to parse, and why.
    pub fn input_yaml_error(self) -> Option<(Range<usize>, String)> {
        let scalar = self.body.get("inputYaml").filter(|_| self.input_yaml.is_none())?;
        // A templating tool may supply the lines that make it whole.
        let text = scalar.text().filter(|it| !has_placeholder(it) && !scalar.is_damaged())?;
        let tree = Tree::parse(text.to_owned());
        let error = tree.errors().first()?;
        Some((scalar.source_range(error.range.clone()), error.message.to_string()))
    }

    /// The values, descriptions aside, whose source has `needle` and then a rest that `fits`.
    pub fn values_with(self, needle: &str, fits: impl Fn(&str) -> bool) -> Vec<Node<'a>> {
        let (tree, range) = (self.root.tree(), self.root.range());
        let found = memchr::memmem::find_iter(tree.text()[range.clone()].as_bytes(), needle);
        let ends = found.map(|at| range.start + at + needle.len());
        ends.filter(|&end| fits(&tree.text()[end..]))
            .filter_map(|end| tree.node_at(end - 1))
            .dedup()
            .filter(|it| it.text().is_some() && !it.is_key())
            .filter(|it| it.key().and_then(Node::text) != Some("description"))
            .collect()
    }

    /// A template's version.
    pub fn version(self) -> Option<&'a str> {
        let in_v1 = || {
            let of_path = || self.v1_template_at().map(|(_, version)| version);
            stated(self.body, "version")
                .or_else(of_path)
                .or_else(|| self.declared(|it| &it.version))
        };
        stated(self.body, "versionLabel").or_else(|| (self.dialect == Dialect::V1).then(in_v1)?)
    }

    /// The identifier of the pipeline that an input set, overlay or trigger is for.
    pub fn target(self) -> Option<Node<'a>> {
        match self.kind {
            EntityKind::InputSet => self.body.at("pipeline.identifier"),
            EntityKind::Overlay | EntityKind::Trigger => self.body.get("pipelineIdentifier"),
            _ => None,
        }
    }

    /// The same as text. In v1 only the folder tells it.
    pub fn target_name(self) -> Option<&'a str> {
        if !self.is_v1_input_set() {
            return self.target()?.text();
        }
        self.declared(|it| &it.pipeline).or_else(|| v1::pipeline_above(self.own_path()))
    }

    /// The sparse pipeline in which an input set or a trigger gives its values; in v1, a mapping
    /// from the names of inputs.
    pub fn inputs(self) -> Option<Node<'a>> {
        match self.kind {
            EntityKind::InputSet if self.dialect == Dialect::V1 => self.body.get("spec"),
            EntityKind::InputSet => self.body.get("pipeline"),
            _ => self.input_yaml?.documents().next()?.get("pipeline"),
        }
    }
}
