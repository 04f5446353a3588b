//! What a template or a pipeline leaves open, for `templateInputs`, input sets, triggers and chains.

use super::{Cursor, Offer, Stub};
use crate::edit::yaml_string;
use crate::ide::CompletionKind;
use crate::model::expression::runtime_input;
use crate::model::input::{INPUT, default_of, is_input};
use crate::project::View;
use crate::syntax::{Kind, Node};

/// The keys of a mapping of inputs that lead to something open and are not written yet.
pub fn keys<'a>(cursor: &Cursor<'a>, given: Node<'a>) -> Option<Vec<Offer>> {
    let Stub::Map(entries) = skeleton(counterpart(cursor, given)?)? else { return None };
    let offer = |(key, stub): (String, Stub)| {
        let detail = match stub {
            Stub::Fixed(_) => "Says which one the inputs are for",
            Stub::Map(_) | Stub::List(_) => "Holds inputs",
            _ => "An input",
        };
        cursor.key(&key, detail.to_owned(), || stub)
    };
    Some(entries.into_iter().filter(|(key, _)| given.get(key).is_none()).map(offer).collect())
}

/// The same for the items of a list.
pub fn items<'a>(cursor: &Cursor<'a>, given: Node<'a>) -> Option<Vec<Offer>> {
    let defined = counterpart(cursor, given).filter(|it| it.kind() == Kind::Sequence)?;
    let written: Vec<_> = given.items().flat_map(identities).collect();
    let open = defined.items().filter(|&it| !identities(it).iter().any(|it| written.contains(it)));
    let offer = |item| {
        let label = identities(item).join(", ");
        Some(Offer::new(&label, CompletionKind::Snippet, "With its inputs", skeleton(item)?))
    };
    Some(open.filter_map(offer).collect())
}

/// The values that an input lists, if it does, or else its default and `others`.
pub fn values<'a>(cursor: &Cursor<'a>, given: Node<'a>, others: Vec<Offer>) -> Vec<Offer> {
    let defined = counterpart(cursor, given).and_then(Node::text).unwrap_or_default();
    let (default, allowed) = (default_of(defined), allowed(defined));
    let offer = |value| {
        let detail = if default == Some(value) { "The default" } else { "An allowed value" };
        cursor.value(value, CompletionKind::Value, detail)
    };
    match allowed.is_empty() {
        true => default.map(offer).into_iter().chain(others).collect(),
        false => allowed.into_iter().map(offer).collect(),
    }
}

/// All the inputs that go under a key such as `templateInputs`.
pub fn under<'a>(cursor: &Cursor<'a>, holder: Node<'a>, key: &str) -> Option<Stub> {
    skeleton(callee(cursor, holder, key)?)
}

/// The parts of a definition that are open, with the keys that say where each is.
pub fn skeleton(defined: Node<'_>) -> Option<Stub> {
    match defined.kind() {
        Kind::Scalar => {
            let text = defined.text().filter(|text| is_input(text))?;
            let quote = |value| yaml_string(value, false);
            let (default, values) = (default_of(text).map(quote), allowed(text));
            Some(match values.is_empty() {
                true => Stub::Stop(default.unwrap_or(INPUT.to_owned())),
                false => Stub::choice(values.into_iter().map(quote), &default.unwrap_or_default()),
            })
        }
        Kind::Sequence => {
            let items: Vec<_> = defined.items().filter_map(skeleton).collect();
            (!items.is_empty()).then_some(Stub::List(items))
        }
        Kind::Mapping => {
            let identity =
                ["identifier", "name", "key"].into_iter().find(|it| defined.get(it).is_some());
            let is_item = defined.key().is_none();
            let entry = |(key, value): (Node<'_>, Node<'_>)| {
                let key = key.text()?;
                let is_echo =
                    key == "type" || identity == Some(key) && (is_item || key == "identifier");
                let echo = || value.text().filter(|_| is_echo).map(Stub::string);
                Some((yaml_string(key, false), skeleton(value).or_else(echo)?))
            };
            let entries: Vec<_> = defined.entries().filter_map(entry).collect();
            let is_open = entries.iter().any(|(_, it)| !matches!(it, Stub::Fixed(_)));
            is_open.then_some(Stub::Map(entries))
        }
    }
}

fn allowed(input: &str) -> Vec<&str> {
    runtime_input::parse(input).and_then(|it| Some(it.choices()?.values())).unwrap_or_default()
}

/// The node of the template or pipeline that a node of its inputs is laid over.
fn counterpart<'a>(cursor: &Cursor<'a>, given: Node<'a>) -> Option<Node<'a>> {
    let parent = given.parent()?;
    let Some(key) = given.key() else {
        let (own, mut items) = (identities(given), counterpart(cursor, parent)?.items());
        return items.find(|&item| identities(item).iter().any(|it| own.contains(it)));
    };
    let key = key.text()?;
    callee(cursor, parent, key).or_else(|| counterpart(cursor, parent)?.get(key))
}

/// The body that takes the inputs under a key.
fn callee<'a>(cursor: &Cursor<'a>, holder: Node<'a>, key: &str) -> Option<Node<'a>> {
    let (project, entity) = (cursor.run.project, cursor.entity);
    let pipeline = match key {
        "templateInputs" => {
            let (reference, version) =
                (holder.text_of("templateRef")?, holder.text_of("versionLabel"));
            let template = project.template(reference, version, entity.scope())?;
            return project.entity(template).body.get("spec");
        }
        "inputs" => {
            let scope = entity.scope().of_chain(holder.text_of("org"), holder.text_of("project"));
            project.pipeline(holder.text_of("pipeline")?, scope)
        }
        "pipeline" if holder == entity.body || holder.parent().is_none() => {
            project.target_of(entity)
        }
        _ => None,
    };
    Some(project.entity(pipeline?).body)
}

/// What tells an item from its siblings; for a `parallel`, what tells each of its branches.
fn identities(item: Node<'_>) -> Vec<&str> {
    match item.get("parallel") {
        Some(branches) => branches.items().filter_map(View::identity).collect(),
        None => View::identity(item).into_iter().collect(),
    }
}
