//! A call of a template: which one it is, and its inputs with the values that this call gives.

use super::markdown::{Page, code, codes, place};
use crate::analysis::Run;
use crate::model::input::{INPUT, is_input};
use crate::project::{Location, Unit, Value, View};
use crate::syntax::{Kind, Node};

pub fn describe<'a>(run: &Run<'a>, unit: &Unit<'a>, page: &mut Page) {
    let Some(call) = &unit.template else { return };
    let (project, reference) = (run.project, call.reference.text().unwrap_or_default());
    let versions =
        project.template_versions(reference.split('@').next().unwrap_or(reference), run.scope);
    let versions: Vec<_> = versions.filter_map(|(_, it)| it.version()).collect();
    let Some(id) = call.definition else {
        let name = code(reference);
        return page.add(match versions.is_empty() {
            true => format!("Template {name} is not in this project, so what it holds is not checked."),
            false => format!(
                "Template {name} has the versions {} here. The files do not show which one is meant, so what it holds is not checked.",
                codes(versions)
            ),
        });
    };
    let template = project.entity(id);
    let at = place(project, &Location { file: id.file, range: template.root.range() });
    let version =
        template.version().map(|it| format!(", version {}", code(it))).unwrap_or_default();
    let holds = unit.type_name.or(template.body.text_of("type"));
    let holds = holds.map(|it| format!(" of type {}", code(it))).unwrap_or_default();
    page.add(format!("Template {}{holds}{version}, at {at}.", code(reference)));

    let mut inputs = Vec::new();
    if let Some(spec) = template.body.get("spec") {
        let given =
            unit.head.at("template.templateInputs").map(|it| it.layers()).unwrap_or_default();
        collect(spec, &View::new(Value::new(id.file, spec), given), "", &mut inputs);
    }
    inputs.extend(call.inputs.iter().filter_map(|input| {
        let (name, defined) = (input.name?, input.item.text_at("default").unwrap_or(INPUT));
        Some(input_line(name.text()?, defined, input.value.unwrap_or(name)))
    }));
    if inputs.is_empty() {
        page.add("It has no inputs.");
    }
    page.list("Inputs:", &inputs, String::clone);
    let others: Vec<_> =
        versions.into_iter().filter(|&it| Some(it) != template.version()).collect();
    if !others.is_empty() {
        page.add(format!("Other versions: {}.", codes(others)));
    }
}

fn input_line(path: &str, defined: &str, given: Value<'_>) -> String {
    match (given.is_supplied, given.text()) {
        (true, Some(text)) => format!("{}: {}", code(path), code(text)),
        (true, None) => format!("{}: given", code(path)),
        (false, _) => format!("{}: left as {}", code(path), code(defined)),
    }
}

/// Keys that only lead the way, and would make every path long.
const UNSPOKEN: [&str; 8] =
    ["spec", "execution", "steps", "stages", "step", "stage", "stepGroup", "parallel"];

fn collect<'a>(defined: Node<'a>, filled: &View<'a>, path: &str, inputs: &mut Vec<String>) {
    let below = |name: &str| [path, name].join(".").trim_matches('.').to_owned();
    match defined.kind() {
        Kind::Scalar => {
            let input = |defined| input_line(path, defined, filled.value);
            inputs.extend(defined.text().filter(|text| is_input(text)).map(input));
        }
        Kind::Sequence => {
            for (item, view) in defined.items().zip(filled.items()) {
                collect(item, &view, &below(View::identity(item).unwrap_or_default()), inputs);
            }
        }
        Kind::Mapping => {
            for (key, value) in defined.entries() {
                let Some(key) = key.text() else { continue };
                let Some(view) = filled.get(key) else { continue };
                let is_unspoken = UNSPOKEN.contains(&key) && value.kind() != Kind::Scalar;
                collect(value, &view, &below(if is_unspoken { "" } else { key }), inputs);
            }
        }
    }
}
