//! A module, the `.tf` files of one folder, and what one of them holds when read with the others.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use hcl_edit::expr::Expression;
use hcl_edit::structure::Block;
use hcl_edit::template::{Element, HeredocTemplate};
use itertools::Itertools;

use super::evaluate::{Evaluator, Written};
use super::file::{PREFIX, TerraformFile};
use super::resource::{Attribute, Declaration, FileUse, Resource, YamlSource};
use crate::syntax::{Embedding, HostText, hcl};

const YAML_KEYS: [&str; 2] = ["yaml", "template_yaml"];
/// Functions that leave YAML as it reads.
const TRIMMERS: [&str; 3] = ["trimspace", "chomp", "sensitive"];
/// How many expressions are followed to find one resource's YAML.
const MAX_SOURCES: usize = 32;

/// Cheap to clone.
#[derive(Clone, Debug)]
pub struct Module {
    folder: Arc<str>,
    files: Arc<[Arc<TerraformFile>]>,
}

/// What one file of a module holds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Contents {
    pub text: HostText,
    /// For each embedding of `text`.
    pub declarations: Vec<Declaration>,
    pub resources: Vec<Resource>,
}

impl Module {
    pub fn new(folder: &Path, files: Vec<Arc<TerraformFile>>) -> Self {
        Self { folder: folder.to_string_lossy().into(), files: files.into() }
    }

    pub fn replacing(&self, old: &Arc<TerraformFile>, new: &Arc<TerraformFile>) -> Self {
        let files = self.files.iter().map(|it| if Arc::ptr_eq(it, old) { new } else { it });
        Self { folder: self.folder.clone(), files: files.cloned().collect() }
    }

    pub fn contents_of(&self, file: &Arc<TerraformFile>) -> Contents {
        self.position(file).map(|at| self.contents().swap_remove(at)).unwrap_or_default()
    }

    fn position(&self, file: &Arc<TerraformFile>) -> Option<usize> {
        self.files.iter().position(|it| Arc::ptr_eq(it, file))
    }

    /// For each file in turn. A heredoc may stand in another file than its resource.
    pub fn contents(&self) -> Vec<Contents> {
        let evaluator = Evaluator::new(&self.files);
        let mut reader = Reader { evaluator, heredocs: BTreeMap::new(), module: self, budget: 0 };
        let mut all: Vec<_> = self.files.iter().map(|file| reader.file(file)).collect();
        for ((file, _), (embedding, declaration)) in reader.heredocs {
            all[file].text.embeddings.push(embedding);
            all[file].declarations.push(declaration);
        }
        for (file, contents) in self.files.iter().zip(&mut all) {
            let has_use = !contents.resources.is_empty() || !contents.declarations.is_empty();
            if let Some(body) = file.body().ok().filter(|_| has_use) {
                contents.text.comments = hcl::comments(file.text(), body);
            }
        }
        all
    }
}

struct Reader<'m> {
    module: &'m Module,
    evaluator: Evaluator<'m>,
    /// By file and start.
    heredocs: BTreeMap<(usize, usize), (Embedding, Declaration)>,
    budget: usize,
}

impl<'m> Reader<'m> {
    fn file(&mut self, file: &'m Arc<TerraformFile>) -> Contents {
        let resources = file.blocks().filter_map(|block| self.resource(file, block)).collect();
        let text = file.body().err().cloned().unwrap_or_default();
        Contents { text, declarations: Vec::new(), resources }
    }

    /// For one that holds YAML, or says something of workspaces.
    fn resource(&mut self, file: &'m Arc<TerraformFile>, block: &'m Block) -> Option<Resource> {
        let [kind, label] = &block.labels[..] else { return None };
        let kind = kind.as_str().strip_prefix(PREFIX).filter(|_| block.has_ident("resource"))?;
        let yaml = YAML_KEYS.iter().find_map(|key| block.body.get_attribute(key));
        if yaml.is_none() && !matches!(kind, "workspace" | "iacm_default_pipeline") {
            return None;
        }
        let mut attributes = Vec::new();
        for attribute in block.body.attributes().filter(|it| !YAML_KEYS.contains(&it.key.as_str()))
        {
            let (name, written) =
                (attribute.key.as_str(), Written { file, expression: &attribute.value });
            let definition = self.evaluator.definition(written);
            let mut add = |name, value, range| attributes.push(Attribute { name, value, range });
            match definition.expression {
                Expression::Null(_) => {}
                Expression::Object(_) => {
                    let members = self.evaluator.members(definition, &format!("{name}."));
                    members.into_iter().for_each(|it| add(it.0, it.1, hcl::span(&attribute.value)));
                }
                Expression::Array(items) => {
                    for item in items.iter() {
                        let is_here = std::ptr::eq(definition.expression, written.expression);
                        let range = hcl::span(if is_here { item } else { &attribute.value });
                        add(name.into(), self.evaluator.text(definition.with(item)), range);
                    }
                }
                _ => add(name.into(), self.evaluator.text(written), hcl::span(&attribute.value)),
            }
        }
        if self.evaluator.is_defined_twice(block) {
            attributes.clear();
        }
        let mut resource = Resource {
            kind: kind.into(),
            label: label.as_str().into(),
            attributes,
            sources: Vec::new(),
            yaml_key: yaml.map(|it| hcl::span(&it.key)),
        };
        if let Some(yaml) = yaml {
            self.budget = MAX_SOURCES;
            self.add_sources(Written { file, expression: &yaml.value }, file, &mut resource);
        }
        Some(resource)
    }

    fn add_sources(
        &mut self,
        given: Written<'m>,
        home: &Arc<TerraformFile>,
        resource: &mut Resource,
    ) {
        let Some(left) = self.budget.checked_sub(1) else { return };
        self.budget = left;
        let written = self.evaluator.definition(given);
        let mut within = |inner| self.add_sources(written.with(inner), home, resource);
        let source = match written.expression {
            Expression::Null(_) => return,
            Expression::Conditional(it) => {
                return [&it.true_expr, &it.false_expr].into_iter().for_each(within);
            }
            Expression::StringTemplate(it) => match it.as_single_element() {
                Some(Element::Interpolation(it)) => return within(&it.expr),
                _ => YamlSource::Computed,
            },
            Expression::HeredocTemplate(it) => match wrapped(it.template.iter()) {
                Some(inner) => return within(inner),
                None => {
                    let range = self.add_heredoc(written.file, it, resource);
                    YamlSource::Heredoc(Arc::ptr_eq(written.file, home).then_some(range))
                }
            },
            Expression::FuncCall(call) => match (call.name.name.as_str(), call.args.get(0)) {
                (name, Some(inner)) if TRIMMERS.contains(&name) => return within(inner),
                ("yamlencode", _) => YamlSource::Encoded,
                (name @ ("file" | "templatefile"), Some(path)) => {
                    let members =
                        call.args.get(1).map(|it| self.evaluator.members(written.with(it), ""));
                    let arguments =
                        (name == "templatefile").then(|| members.into_iter().flatten().collect());
                    let declaration = resource.declaration(&self.module.folder);
                    let usage = Box::new(FileUse { declaration, arguments });
                    let path = self.evaluator.path(written.with(path));
                    path.map_or(YamlSource::Computed, |path| YamlSource::File { path, usage })
                }
                _ => YamlSource::Computed,
            },
            _ => YamlSource::Computed,
        };
        resource.sources.push(source);
    }

    /// Gives the bytes of its text.
    fn add_heredoc(
        &mut self,
        file: &Arc<TerraformFile>,
        heredoc: &HeredocTemplate,
        resource: &Resource,
    ) -> Range<usize> {
        let embedding = hcl::read_heredoc(file.text(), heredoc, &|expression, bound| {
            let hole = Written { file, expression };
            let mut words =
                hole.source().split(|c: char| !c.is_alphanumeric() && !"_-".contains(c));
            (!words.any(|word| bound.contains(&word))).then(|| self.evaluator.text(hole))
        });
        let range = embedding.range.clone();
        let place = (self.module.position(file).unwrap_or_default(), range.start);
        self.heredocs
            .entry(place)
            .or_insert((embedding, resource.declaration(&self.module.folder)));
        range
    }
}

/// The one interpolation of a template that is otherwise blank.
fn wrapped<'m>(elements: impl Iterator<Item = &'m Element>) -> Option<&'m Expression> {
    let filled = elements.filter(|it| it.as_literal().is_none_or(|it| !it.trim().is_empty()));
    Some(&filled.exactly_one().ok()?.as_interpolation()?.expr)
}

/// Where a path that a Terraform file gives leads. The module is taken for the root one.
pub fn path_from(file: &Path, given: &str) -> PathBuf {
    let mut path = PathBuf::new();
    for part in file.with_file_name("").join(given).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if path.file_name().is_some() => drop(path.pop()),
            part => path.push(part),
        }
    }
    path
}
