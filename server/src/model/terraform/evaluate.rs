//! Works out Terraform expressions, as far as their module's own files settle them.

use std::cell::Cell;
use std::sync::Arc;

use hcl_edit::expr::{Expression, Object, ObjectKey, Traversal, TraversalOperator};
use hcl_edit::structure::Block;
use hcl_edit::template::{Element, Strip, Template};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::file::{PREFIX, TerraformFile};
use crate::syntax::{Filling, Knowledge, hcl};

/// How many expressions one value may read, which also ends cycles.
const BUDGET: usize = 64;
const MAX_LENGTH: usize = 4_096;
/// What gives another value in each copy of a resource, or at each call.
const VARYING: [&str; 6] = ["each.", "count.", "self.", "uuid(", "timestamp(", "bcrypt("];

/// An expression, and the file whose text its spans are in.
#[derive(Clone, Copy)]
pub(super) struct Written<'m> {
    pub file: &'m Arc<TerraformFile>,
    pub expression: &'m Expression,
}

impl<'m> Written<'m> {
    pub fn with(self, expression: &'m Expression) -> Self {
        Self { expression, ..self }
    }

    pub fn source(self) -> &'m str {
        &self.file.text()[hcl::span(self.expression)]
    }
}

/// The names that a module defines.
pub(super) struct Evaluator<'m> {
    /// By how they are referred to. `None` for a name that is defined twice, as by an override file.
    locals: FxHashMap<&'m str, Option<Written<'m>>>,
    blocks: FxHashMap<Vec<&'m str>, Option<(&'m Arc<TerraformFile>, &'m Block)>>,
    budget: Cell<usize>,
}

impl<'m> Evaluator<'m> {
    pub fn new(files: &'m [Arc<TerraformFile>]) -> Self {
        let (mut locals, mut blocks) = (FxHashMap::default(), FxHashMap::default());
        for (file, block) in files.iter().flat_map(|file| file.blocks().map(move |it| (file, it))) {
            let root: &[&str] = match block.ident.as_str() {
                "locals" => {
                    for attribute in block.body.attributes() {
                        let written = Written { file, expression: &attribute.value };
                        let entry = locals.entry(attribute.key.as_str());
                        entry.and_modify(|it| *it = None).or_insert(Some(written));
                    }
                    continue;
                }
                "variable" => &["var"],
                "data" => &["data"],
                "resource" => &[],
                _ => continue,
            };
            let name = root.iter().copied().chain(block.labels.iter().map(|it| it.as_str()));
            blocks.entry(name.collect()).and_modify(|it| *it = None).or_insert(Some((file, block)));
        }
        Self { locals, blocks, budget: Cell::new(0) }
    }

    /// Whether another file, such as an override, has a resource of this type and name too.
    pub fn is_defined_twice(&self, resource: &'m Block) -> bool {
        let name = resource.labels.iter().map(|it| it.as_str()).collect_vec();
        matches!(self.blocks.get(&name), Some(None))
    }

    /// The expression that a reference to a local or to a Harness resource's attribute stands for.
    pub fn definition(&self, written: Written<'m>) -> Written<'m> {
        self.budget.set(BUDGET);
        self.follow(written)
    }

    pub fn text(&self, written: Written<'m>) -> Filling {
        self.budget.set(BUDGET);
        self.evaluate(written, false)
    }

    /// A file's path from the module's folder.
    pub fn path(&self, written: Written<'m>) -> Option<String> {
        self.budget.set(BUDGET);
        self.evaluate(written, true).literal().map(str::to_owned)
    }

    /// The values in an object, each by its dotted path.
    pub fn members(&self, object: Written<'m>, prefix: &str) -> Vec<(String, Filling)> {
        let mut found = Vec::new();
        let object = self.definition(object);
        for (key, value) in object.expression.as_object().into_iter().flat_map(Object::iter) {
            let Some(name) = key_name(key).map(|name| format!("{prefix}{name}")) else { continue };
            let value = object.with(value.expr());
            if prefix.is_empty() {
                found.extend(self.members(value, &format!("{name}.")));
            }
            found.push((name, self.text(value)));
        }
        found
    }

    fn spend(&self) -> bool {
        self.budget.replace(self.budget.get().saturating_sub(1)) > 0
    }

    fn follow(&self, mut written: Written<'m>) -> Written<'m> {
        while self.spend() {
            written = match written.expression {
                Expression::Parenthesis(inner) => written.with(inner.inner()),
                Expression::Traversal(path) => match names(path).and_then(|it| self.defined(&it)) {
                    Some(definition) => definition,
                    None => break,
                },
                _ => break,
            };
        }
        written
    }

    fn defined(&self, path: &[&'m str]) -> Option<Written<'m>> {
        match path {
            ["local", name, keys @ ..] => self.inside((*self.locals.get(name)?)?, keys),
            [block @ .., attribute] if block.iter().take(2).any(|it| it.starts_with(PREFIX)) => {
                let (file, block) = (*self.blocks.get(block)?)?;
                let name = if *attribute == "id" { "identifier" } else { attribute };
                Some(Written { file, expression: &block.body.get_attribute(name)?.value })
            }
            _ => None,
        }
    }

    fn inside(&self, written: Written<'m>, keys: &[&str]) -> Option<Written<'m>> {
        keys.iter().try_fold(written, |outer, key| {
            let outer = self.follow(outer);
            let mut members = outer.expression.as_object()?.iter();
            Some(outer.with(members.find(|(name, _)| key_name(name) == Some(key))?.1.expr()))
        })
    }

    fn evaluate(&self, given: Written<'m>, is_path: bool) -> Filling {
        let written = self.follow(given);
        let value = match written.expression {
            _ if self.budget.get() == 0 => None,
            Expression::String(text) => Some(Filling::known(text.as_str())),
            Expression::Number(number) => Some(Filling::known(number.value().to_string())),
            Expression::Bool(value) => Some(Filling::known(value.value().to_string())),
            Expression::StringTemplate(template) => self.template(written, template, is_path),
            Expression::Traversal(path) => names(path).map(|path| match path[..] {
                ["path", _] if is_path => Filling::known("."),
                _ => Filling { default: self.default(&path), ..named(&path.join(".")) },
            }),
            _ => None,
        };
        value.filter(|it| it.text.len() <= MAX_LENGTH).unwrap_or_else(|| named(given.source()))
    }

    fn template(&self, at: Written<'m>, template: &'m Template, is_path: bool) -> Option<Filling> {
        let mut whole = Filling::known("");
        for element in template {
            whole.append(&match element {
                Element::Literal(text) => Filling::known(text.as_str()),
                Element::Interpolation(it) if it.strip == Strip::None => {
                    self.evaluate(at.with(&it.expr), is_path)
                }
                _ => return None,
            });
        }
        Some(whole)
    }

    fn default(&self, path: &[&'m str]) -> Option<String> {
        let ["var", name, keys @ ..] = path else { return None };
        let (file, block) = (*self.blocks.get(&["var", name][..])?)?;
        let default = Written { file, expression: &block.body.get_attribute("default")?.value };
        let text = self.evaluate(self.inside(default, keys)?, false);
        text.literal().filter(|it| !it.is_empty()).map(str::to_owned)
    }
}

/// An unknown value, called by its source.
fn named(source: &str) -> Filling {
    let starts_name =
        |(at, _)| !source[..at].ends_with(|c: char| c.is_alphanumeric() || "_-.".contains(c));
    let varies = VARYING.iter().any(|sign| source.match_indices(sign).any(starts_name));
    let knowledge = if varies { Knowledge::Unknown } else { Knowledge::Named };
    // YAML must read it as part of one value, as it will what it stands for.
    let source = source.split_whitespace().join(" ");
    Filling { text: format!("${{{source}}}"), knowledge, default: None }
}

/// `a.b["c"]` as its three names.
pub(super) fn names(path: &Traversal) -> Option<Vec<&str>> {
    let rest = path.operators.iter().map(|operator| match operator.value() {
        TraversalOperator::GetAttr(name) => Some(name.as_str()),
        TraversalOperator::Index(key) => key.as_str(),
        _ => None,
    });
    [path.expr.as_variable().map(|it| it.as_str())].into_iter().chain(rest).collect()
}

fn key_name(key: &ObjectKey) -> Option<&str> {
    match key {
        ObjectKey::Ident(name) => Some(name.as_str()),
        ObjectKey::Expression(name) => name.as_str(),
    }
}
