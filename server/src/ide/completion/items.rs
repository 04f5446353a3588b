//! Whole list items: a step, a group, a stage, a call of a template.

use rustc_hash::FxHashSet;

use super::identifiers::{free_identifier, snake_case};
use super::required::Filler;
use super::{Cursor, Offer, Stub, inputs, names, steps};
use crate::ide::{CompletionKind, glossary};
use crate::model::catalogue::{Form, Role, Shape, Variant};
use crate::model::duration::Duration;
use crate::model::{Action, Approval, classify};
use crate::project::UnitKind;
use crate::syntax::Node;

pub fn offers<'a>(cursor: &Cursor<'a>, item: Node<'a>) -> Option<Vec<Offer>> {
    let mapping = cursor.catalogue.mapping_at(item, cursor.entity.dialect)?;
    let shape_under = |key| cursor.catalogue.shape_of(&mapping.form.key(key)?.value);
    let scope = cursor.stage().unwrap_or(cursor.run.root());
    let taken = cursor.run.descendants(scope).iter().filter_map(|it| it.identifier).collect();
    let items = Items { cursor, taken, filler: Filler { cursor, is_whole: true } };
    let mut offers = Vec::new();
    match mapping.role() {
        Role::StepItem => {
            let (shape, (types, usual)) =
                (shape_under("step")?, steps::types(cursor, mapping.stage_type));
            offers.extend(types.into_iter().map(|variant| items.step(shape, variant)));
            let calls = items.calls("Step", "step").chain(items.calls("StepGroup", "stepGroup"));
            offers.splice(usual..usual, calls);
            let steps = vec![("steps".to_owned(), Stub::List(vec![Stub::stop("")]))];
            let group = items.labelled("stepGroup", "group", steps);
            offers.push(Offer::new("stepGroup", CompletionKind::Snippet, "A step group", group));
        }
        Role::StageItem => {
            let shape = shape_under("stage")?;
            offers.extend(items.calls("Stage", "stage"));
            offers.extend(shape.variants.iter().map(|variant| items.stage(shape, variant)));
        }
        Role::Variable => {
            let stub = Stub::Map(items.filler.entries(mapping.form, &[], 0));
            offers.push(Offer::new("variable", CompletionKind::Snippet, "A variable", stub));
        }
        _ => {}
    }
    Some(offers)
}

struct Items<'c, 'a> {
    cursor: &'c Cursor<'a>,
    taken: FxHashSet<&'a str>,
    filler: Filler<'c, 'a>,
}

impl<'a> Items<'_, 'a> {
    fn step(&self, shape: &'a Shape, variant: &'a Variant) -> Offer {
        let form = Form { shape, variant: Some(variant) };
        let mut entries = self.filler.entries(form, &["name", "identifier", "timeout"], 0);
        let command = self.set_command(&variant.name, &mut entries);
        let timeout = Stub::Stop(self.timeout(classify(&variant.name, None, None)).to_string());
        entries.insert(entries.len().min(1), ("timeout".to_owned(), timeout));
        let stem = snake_case(command.as_deref().unwrap_or(&variant.name));
        let about = glossary::step_type(&variant.name).map_or("A step".into(), glossary::summary);
        let about = command.map_or(about.clone(), |command| format!("{command}: {about}"));
        let stub = self.labelled("step", &stem, entries);
        Offer::new(&variant.name, CompletionKind::Snippet, about, stub)
            .found_by(steps::words(&variant.name))
    }

    /// Makes the likeliest of an IaCM step's commands its default.
    fn set_command(&self, step_type: &str, entries: &mut [(String, Stub)]) -> Option<String> {
        let (_, Stub::Map(spec)) = entries.iter_mut().find(|(key, _)| key == "spec")? else {
            return None;
        };
        let (_, Stub::Choice(values)) = spec.iter_mut().find(|(key, _)| key == "command")? else {
            return None;
        };
        let command = steps::command(self.cursor, step_type, values)?.to_owned();
        values.sort_by_key(|value| *value != command);
        Some(command)
    }

    /// Long enough for what the step waits on, and within the clocks around it.
    fn timeout(&self, action: Action) -> Duration {
        let usual = match action {
            Action::Approval(Approval::Iacm) => Duration::hours(1),
            Action::Approval(_) => Duration::hours(24),
            Action::Queue => Duration::hours(2),
            _ => Duration { seconds: 600 },
        };
        let run = self.cursor.run;
        let around = run.ancestors(self.cursor.unit).filter(|it| it.kind != UnitKind::Step);
        around.filter_map(|it| run.timeout(it)).map(|it| it.duration).fold(usual, Duration::min)
    }

    fn stage(&self, shape: &'a Shape, variant: &'a Variant) -> Offer {
        let form = Form { shape, variant: Some(variant) };
        let mut entries = self.filler.entries(form, &["name", "identifier"], 0);
        if &*variant.name == "Deployment" {
            // Harness does not start one that has no strategy for all errors.
            let errors = ("errors", Stub::List(vec![Stub::fixed("AllErrors")]));
            let action = ("action", Stub::map([("type", Stub::stop("StageRollback"))]));
            let strategy = Stub::map([("onFailure", Stub::map([errors, action]))]);
            entries.insert(1, ("failureStrategies".to_owned(), Stub::List(vec![strategy])));
        }
        let about =
            glossary::value(shape, &variant.name).map_or("A stage".into(), glossary::summary);
        let stub = self.labelled("stage", &snake_case(&variant.name), entries);
        Offer::new(&variant.name, CompletionKind::Snippet, about, stub)
    }

    /// A call of each version of each template of a type, with its inputs.
    fn calls(&self, template_type: &str, wrapper: &str) -> impl Iterator<Item = Offer> {
        let templates = names::templates(self.cursor, template_type);
        templates.into_iter().map(move |(reference, template)| {
            let mut link = vec![("templateRef", Stub::string(&reference))];
            link.extend(template.version().map(|it| ("versionLabel", Stub::string(it))));
            let inputs = template.body.get("spec").and_then(inputs::skeleton);
            link.extend(inputs.map(|inputs| ("templateInputs", inputs)));
            let stem = snake_case(template.identifier().unwrap_or_default());
            let stub = self.labelled(wrapper, &stem, vec![("template".into(), Stub::map(link))]);
            let version = template.version().unwrap_or_default();
            let detail = format!("{template_type} template {version}");
            Offer::new(&reference, CompletionKind::Snippet, detail.trim_end(), stub)
        })
    }

    /// Wraps the entries, with a name and a free identifier after the `type`.
    fn labelled(&self, wrapper: &str, stem: &str, mut entries: Vec<(String, Stub)>) -> Stub {
        let identifier = free_identifier(stem, &self.taken);
        let at = usize::from(entries.first().is_some_and(|(key, _)| key == "type"));
        let label = ["name", "identifier"].map(|key| (key.to_owned(), Stub::stop(&identifier)));
        entries.splice(at..at, label);
        Stub::map([(wrapper, Stub::Map(entries))])
    }
}
