//! What a resource of Harness's provider says, with its expressions worked out.

use std::collections::BTreeMap;
use std::ops::Range;

use hcl_edit::expr::Expression;

use super::evaluate::names;
use crate::syntax::{Filling, HostText, Knowledge, hcl};

#[derive(Clone, Debug, PartialEq)]
pub struct Resource {
    /// Its type without `harness_platform_`.
    pub kind: String,
    pub label: String,
    /// Those that say what it is and where, in the order written.
    pub attributes: Vec<Attribute>,
    /// Where its YAML comes from. A conditional expression gives several.
    pub sources: Vec<YamlSource>,
    /// The name of the attribute that holds the YAML.
    pub yaml_key: Option<Range<usize>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Attribute {
    /// With a dot for a member of an object, as in `default_pipelines.plan`.
    pub name: String,
    pub value: Filling,
    /// The value's expression.
    pub range: Range<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum YamlSource {
    /// The bytes of its text, if it is in the resource's own file.
    Heredoc(Option<Range<usize>>),
    /// The path is from the module's folder.
    File {
        path: String,
        usage: Box<FileUse>,
    },
    /// `yamlencode`, which leaves no text to check.
    Encoded,
    Computed,
}

/// What a resource knows of its entity that the YAML may not say.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Declaration {
    pub kind: String,
    /// The module's folder, within which an unknown of one name has one value.
    pub module: String,
    pub org: Option<Filling>,
    pub project: Option<Filling>,
    pub is_stable: bool,
    /// v1 YAML may leave these three to its resource.
    pub identifier: Option<Filling>,
    pub version: Option<Filling>,
    pub pipeline: Option<Filling>,
    /// Of an override, whose YAML has no root to say so.
    pub service: Option<Filling>,
    pub environment: Option<Filling>,
}

/// How Terraform reads a file of YAML.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FileUse {
    pub declaration: Declaration,
    /// What `templatefile` is given, by dotted paths. `None` for `file`, which fills in nothing.
    pub arguments: Option<BTreeMap<String, Filling>>,
}

impl Resource {
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|it| it.name == name)
    }

    /// An attribute's text, if it is known and not empty.
    pub fn literal(&self, name: &str) -> Option<&str> {
        self.attribute(name)?.value.literal().filter(|it| !it.is_empty())
    }

    pub(super) fn declaration(&self, module: &str) -> Declaration {
        let value =
            |name| Some(self.attribute(name)?.value.clone()).filter(|it| !it.text.is_empty());
        Declaration {
            kind: self.kind.clone(),
            module: module.into(),
            org: value("org_id"),
            project: value("project_id"),
            is_stable: self.literal("is_stable") == Some("true"),
            identifier: value("identifier"),
            version: value("version"),
            pipeline: value("pipeline_id"),
            service: value("service_id"),
            environment: value("env_id"),
        }
    }
}

impl FileUse {
    /// For a template that no resource is known to read.
    pub fn template() -> Self {
        Self { arguments: Some(BTreeMap::new()), ..Self::default() }
    }

    pub fn is_declared(&self) -> bool {
        !self.declaration.kind.is_empty()
    }

    /// What holds for both of two resources that read one file.
    pub fn shared_with(mut self, other: &Self) -> Self {
        let (own, others) = (&mut self.declaration, &other.declaration);
        let is_one_module = own.module == others.module;
        let is_same = |own: &Filling, others: Option<&Filling>| {
            Some(own) == others && (is_one_module || own.literal().is_some())
        };
        for (own, others) in [
            (&mut own.org, &others.org),
            (&mut own.project, &others.project),
            (&mut own.identifier, &others.identifier),
            (&mut own.version, &others.version),
            (&mut own.pipeline, &others.pipeline),
            (&mut own.service, &others.service),
            (&mut own.environment, &others.environment),
        ] {
            if own.as_ref().map_or(others.is_some(), |own| !is_same(own, others.as_ref())) {
                *own = Some(Filling::unknown("${...}"));
            }
        }
        own.is_stable &= others.is_stable;
        let given = |name: &String| other.arguments.as_ref()?.get(name);
        self.arguments.iter_mut().for_each(|own| own.retain(|name, it| is_same(it, given(name))));
        self
    }

    /// For a use with arguments.
    pub fn read_template(&self, text: &str) -> HostText {
        hcl::read_template(text, &|expression, bound| {
            let path = match expression {
                Expression::Variable(name) => vec![name.as_str()],
                Expression::Traversal(path) => names(path)?,
                _ => return None,
            };
            let given = self.arguments.as_ref()?.get(&path.join("."))?;
            (!bound.contains(&path[0]) && given.knowledge != Knowledge::Unknown)
                .then(|| given.clone())
        })
    }
}
