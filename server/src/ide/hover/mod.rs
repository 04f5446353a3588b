//! Hover: what a word means, and what was worked out about it.

mod bound;
mod configuration;
mod expression;
mod markdown;
mod queue;
mod template;
mod timeout;

use super::{Hover, glossary};
use crate::analysis::{Project, Run};
use crate::model::catalogue::{Completeness, Key, Mapping, Role, Scalar};
use crate::model::{Action, Entity};
use crate::project::{FileId, Unit, UnitKind, Value};
use crate::rules::Settings;
use crate::syntax::Node;
pub use configuration::hover_configuration;
use markdown::{Page, code, codes};

pub fn hover(project: &Project, file: FileId, offset: usize, settings: &Settings) -> Option<Hover> {
    let document = project.document(file);
    let entity = document.entity_at(offset).filter(|_| document.tree().is_yaml_at(offset))?;
    let node = entity.scalar_at(offset).filter(|node| !node.range().is_empty())?;
    let run = project.run_around(file, entity);
    let owners = run.owners();
    let subject = Subject { entity, node, unit: owners.around(node).0, run: &run, settings };
    let site = owners.site(node).filter(|_| !node.is_key());
    let mut page = Page::default();
    let at = node.value_offset(offset);
    let part = site
        .and_then(|site| expression::describe(&run, &site, Value::new(file, node), at, &mut page));
    if part.is_none() {
        subject.meaning(&mut page);
    }
    subject.computed(&mut page);
    let range = part.map_or(node.range(), |part| node.source_range(part));
    Some(Hover { range, markdown: page.finish()? })
}

/// The key or scalar under the cursor.
struct Subject<'a> {
    entity: Entity<'a>,
    node: Node<'a>,
    unit: &'a Unit<'a>,
    run: &'a Run<'a>,
    settings: &'a Settings,
}

impl<'a> Subject<'a> {
    /// The value, also when the cursor is on its key.
    fn value(&self) -> Node<'a> {
        self.node.value().unwrap_or(self.node)
    }

    fn meaning(&self, page: &mut Page) {
        let field = self.settings.catalogue().field_at(self.value(), self.entity.dialect);
        let Some((owner, key)) = field else { return };
        let text = self.node.text().unwrap_or_default();
        if self.node.is_key() {
            return describe_key(owner, key, page);
        }
        let title = match (owner.role(), owner.form.variant.filter(|it| *it.name == *text)) {
            (Role::Step, Some(_)) => format!("{} step", code(text)),
            (Role::Stage, Some(_)) => format!("{} stage", code(text)),
            _ => code(text),
        };
        let of_items = key.value.list.iter().flat_map(|it| &it.scalar);
        let mut listed =
            key.value.scalar.iter().chain(of_items).flat_map(|it| owner.form.values(it));
        if !listed.any(|it| it == text) {
            return;
        }
        let stages: Vec<_> = owner.form.variant.iter().flat_map(|it| it.stages()).collect();
        if let Some(about) = glossary::value(owner.form.shape, text) {
            page.add(format!("{title}: {about}"));
        } else if !stages.is_empty() {
            page.add(format!("{title}. Stage types that admit it: {}.", codes(stages)));
        }
    }

    fn computed(&self, page: &mut Page) {
        let (run, unit, value) = (self.run, self.unit, self.value());
        let is = |other: Option<Value<'_>>| other.is_some_and(|it| it.node == value);
        let is_mark = unit.mark.node == self.node || unit.mark.node == value;
        let key = value.key().and_then(Node::text).unwrap_or_default();
        let link = unit.template.as_ref().and_then(|call| call.reference.node.parent());
        let is_call = link.is_some()
            && link == value.parent()
            && (matches!(key, "templateRef" | "versionLabel")
                || key == "templateInputs" && self.node.is_key());
        if is_call {
            template::describe(run, unit, page);
        }
        if unit.action == Action::Queue && (is_mark || is_call || matches!(key, "key" | "scope")) {
            queue::describe(run, unit, page);
        }
        let is_timeout = is(run.stated_timeout(unit).map(|it| it.value))
            && (unit.kind != UnitKind::Group || run.is_v1());
        if is_timeout || unit.action.is_approval() && (is_mark || is_call) {
            timeout::describe(run, unit, self.settings, page);
        }
        if unit.kind == UnitKind::Stage && is(run.workspace_value(unit)) {
            queue::describe_workspace(run, unit, page);
        }
    }
}

fn describe_key<'a>(owner: Mapping<'a>, key: &'a Key, page: &mut Page) {
    let is_alternative = owner.form.shape.choices.iter().any(|keys| keys.contains(&key.name));
    let need = match owner.requires(key) {
        true => " (required)",
        false if is_alternative || owner.completeness != Completeness::Whole => "",
        false => " (optional)",
    };
    let listed = key.value.scalar.as_ref().filter(|it| !matches!(it, Scalar::Boolean));
    let values: Vec<_> = listed.into_iter().flat_map(|it| owner.form.values(it)).collect();
    let kinds = match listed {
        Some(Scalar::Text) if key.value.list.is_none() => {
            owner.format(key).map_or_else(|| glossary::kinds(&key.value), |it| it.noun().to_owned())
        }
        Some(Scalar::Usually(_)) => format!("usually one of {}", codes(values)),
        _ if values.is_empty() || owner.role() == Role::Step => glossary::kinds(&key.value),
        _ => format!("one of {}", codes(values)),
    };
    match owner.role().is_wrapper() || owner.node.parent().is_none() {
        true => page.add(code(&key.name)),
        false => page.add(format!("{}{need}: {kinds}", code(&key.name))),
    }
    if let Some(about) = glossary::key(owner.form.shape, &key.name) {
        page.add(about);
    }
}
