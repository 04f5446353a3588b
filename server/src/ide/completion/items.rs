//! Whole list items: a step, a group, a stage, a call of a template.

use rustc_hash::FxHashSet;

use super::required::Filler;
use super::{Cursor, Offer, Stub, inputs, names};
use crate::ide::{CompletionKind, glossary};
use crate::model::catalogue::{Form, Role, Scalar, Shape, Variant};
use crate::model::duration::Duration;
use crate::model::{Action, Approval, Operation, classify};
use crate::project::UnitKind;
use crate::rules::is_reserved;
use crate::syntax::Node;

pub fn offers<'a>(cursor: &Cursor<'a>, item: Node<'a>) -> Option<Vec<Offer>> {
    let mapping = cursor.catalogue.mapping_at(item, cursor.entity.dialect)?;
    let shape_under = |key| cursor.catalogue.shape_of(&mapping.form.key(key)?.value);
    let scope = cursor.stage().unwrap_or(cursor.run.root());
    let taken = cursor.run.descendants(scope).iter().filter_map(|it| it.identifier).collect();
    let items = Items { cursor, taken };
    let mut offers = Vec::new();
    match mapping.role() {
        Role::StepItem => {
            let (shape, types) = (shape_under("step")?, step_types(cursor, mapping.stage_type));
            offers.extend(items.calls("Step", "step").chain(items.calls("StepGroup", "stepGroup")));
            offers.extend(types.into_iter().map(|variant| items.step(shape, variant)));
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
            let entries = Filler { cursor, is_whole: true }.entries(mapping.form, &[]);
            let stub = Stub::Map(entries);
            offers.push(Offer::new("variable", CompletionKind::Snippet, "A variable", stub));
        }
        _ => {}
    }
    Some(offers)
}

/// The step types that can run at the cursor, those that we describe first.
pub fn step_types<'a>(cursor: &Cursor<'a>, stage_type: Option<&'a str>) -> Vec<&'a Variant> {
    let is_in_pod = cursor.unit.container.is_some() || cursor.unit.is_container_group();
    let runs_in_pod = |variant: &&Variant| {
        use Approval::*;
        !matches!(classify(&variant.name, None, None), Action::Approval(Jira | ServiceNow | Custom))
    };
    // Steps that fill a template's insert have no stage around them in the text.
    let stage_type = stage_type.or(cursor.stage().and_then(|stage| stage.type_name));
    let admitted = cursor.catalogue.step_types(stage_type);
    let mut types: Vec<_> = admitted.filter(|it| !is_in_pod || runs_in_pod(it)).collect();
    types.sort_by_key(|variant| glossary::step_type(&variant.name).is_none());
    types
}

struct Items<'c, 'a> {
    cursor: &'c Cursor<'a>,
    taken: FxHashSet<&'a str>,
}

impl<'a> Items<'_, 'a> {
    fn step(&self, shape: &'a Shape, variant: &'a Variant) -> Offer {
        let form = Form { shape, variant: Some(variant) };
        let filler = Filler { cursor: self.cursor, is_whole: true };
        let mut entries = filler.entries(form, &["name", "identifier", "timeout"]);
        let command = self.set_next_command(&variant.name, &mut entries);
        let timeout = Stub::Stop(self.timeout(classify(&variant.name, None, None)).to_string());
        entries.insert(entries.len().min(1), ("timeout".to_owned(), timeout));
        let stem = command.map_or_else(|| snake_case(&variant.name), str::to_owned);
        let about = glossary::step_type(&variant.name).map_or("A step".into(), glossary::summary);
        let stub = self.labelled("step", &stem, entries);
        Offer::new(&variant.name, CompletionKind::Snippet, about, stub)
    }

    /// Of init, plan and apply, makes the first that the stage lacks so far the default.
    fn set_next_command(
        &self,
        step_type: &str,
        entries: &mut [(String, Stub)],
    ) -> Option<&'static str> {
        let (_, Stub::Map(spec)) = entries.iter_mut().find(|(key, _)| key == "spec")? else {
            return None;
        };
        let (_, command) = spec.iter_mut().find(|(key, _)| key == "command")?;
        let (run, here) = (self.cursor.run, self.cursor.probe.range().start);
        let steps = run.descendants(self.cursor.stage()?).iter();
        let earlier = steps.filter(|it| run.own_location(it.mark).range.start < here);
        let done: Vec<_> = earlier.filter_map(|it| it.action.operation()).collect();
        let next = match () {
            _ if done.contains(&Operation::Plan) => "apply",
            _ if done.contains(&Operation::Init) => "plan",
            _ => "init",
        };
        match (&*command, classify(step_type, Some(next), None).operation()?) {
            (Stub::Choice(values), operation) if operation != Operation::Unknown => {
                *command = Stub::choice(values.clone(), next);
                Some(next)
            }
            _ => None,
        }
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
        let filler = Filler { cursor: self.cursor, is_whole: true };
        let mut entries = filler.entries(form, &["name", "identifier"]);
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
        names::templates(self.cursor, template_type).into_iter().map(
            move |(reference, template)| {
                let mut link = vec![("templateRef", Stub::string(&reference))];
                link.extend(template.version().map(|it| ("versionLabel", Stub::string(it))));
                let inputs = template.body.get("spec").and_then(inputs::skeleton);
                link.extend(inputs.map(|inputs| ("templateInputs", inputs)));
                let stem = snake_case(template.identifier().unwrap_or_default());
                let stub =
                    self.labelled(wrapper, &stem, vec![("template".to_owned(), Stub::map(link))]);
                let detail =
                    format!("{template_type} template {}", template.version().unwrap_or_default());
                Offer::new(&reference, CompletionKind::Snippet, detail.trim_end(), stub)
            },
        )
    }

    /// Wraps the entries, with a name and a free identifier after the `type`.
    fn labelled(&self, wrapper: &str, stem: &str, mut entries: Vec<(String, Stub)>) -> Stub {
        let is_free =
            |it: &String| !self.taken.contains(&**it) && !is_reserved(&Scalar::Identifier, it);
        let numbered = (2..self.taken.len() + 3).map(|number| format!("{stem}_{number}"));
        let identifier =
            [stem.to_owned()].into_iter().chain(numbered).find(is_free).unwrap_or_default();
        let at = usize::from(entries.first().is_some_and(|(key, _)| key == "type"));
        let label = ["name", "identifier"].map(|key| (key.to_owned(), Stub::stop(&identifier)));
        entries.splice(at..at, label);
        Stub::map([(wrapper, Stub::Map(entries))])
    }
}

/// `IACMApproval` becomes `iacm_approval`, and `Wait a bit` becomes `wait_a_bit`.
pub fn snake_case(name: &str) -> String {
    let letters: Vec<_> = name.chars().collect();
    let mut spaced = String::new();
    for (at, &c) in letters.iter().enumerate() {
        let is_lower = |at: usize| letters.get(at).is_some_and(char::is_ascii_lowercase);
        if c.is_ascii_uppercase() && at > 0 && (is_lower(at - 1) || is_lower(at + 1)) {
            spaced.push(' ');
        }
        spaced.push(if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { ' ' });
    }
    let joined = spaced.split_whitespace().collect::<Vec<_>>().join("_");
    if joined.starts_with(char::is_alphabetic) { joined } else { format!("_{joined}") }
}
