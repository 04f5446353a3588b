//! v1's calls of templates, and the inputs of templates and pipelines.

use crate::model::v1::{CALL_KEYS, template_reference};
use crate::model::{Name, input};
use crate::project::template_use::Call;
use crate::project::{Index, Unit, UnitKind, Value, Variable, View};

/// The mapping with a step's `uses` and `with`.
pub(super) fn link<'a>(step: &View<'a>) -> Option<View<'a>> {
    let nested = CALL_KEYS.iter().filter_map(|key| step.get(key));
    nested.chain([step.clone()]).find(|call| call.get("uses").is_some())
}

pub fn call<'a>(index: &Index, unit: &Unit<'a>) -> Option<Call<'a>> {
    let link = link(&unit.body)?;
    let reference = link.value_at("uses")?;
    let (name, version) = template_reference(reference.text()?)?;
    // Under any other key, a name that is not here is one of Harness's own steps or an action.
    let is_template = unit.body.node().get("template") == Some(link.node())
        || index.named(Name::Template(Name::unscoped(name).into())).next().is_some();
    let is_call = is_template && !matches!(unit.kind, UnitKind::Flow(_) | UnitKind::Unknown);
    is_call.then_some(Call {
        link,
        reference,
        name: Some(name),
        version,
        label: None,
        is_on_other_branch: false,
    })
}

/// What a template holds, if that can stand where a unit of this kind does.
pub fn template_body(header: Value<'_>, kind: UnitKind) -> Option<View<'_>> {
    let (node, group) = (header.node, header.node.get("group"));
    let body = match kind {
        UnitKind::Root => node.get("pipeline"),
        UnitKind::Stage => node.get("stage").or(group.filter(|it| it.get("stages").is_some())),
        _ => node.get("step").or(group.filter(|it| it.get("steps").is_some())),
    };
    Some(View::new(header.with(body?), Vec::new()))
}

/// A call that leaves an input out gets its default, and no run can change that.
pub fn template_inputs<'a>(header: Value<'a>, link: &View<'a>) -> Vec<Variable<'a>> {
    let given = link.value_at("with").map(|with| Value { is_supplied: true, ..with });
    let mut all = inputs(&View::new(header, Vec::new()), given.as_slice());
    for input in &mut all {
        input.value = input.value.or_else(|| input.item.value_at("default"));
    }
    all
}

/// Each with its value from the first of the `given` mappings that has one, else its fixed one.
pub(super) fn inputs<'a>(owner: &View<'a>, given: &[Value<'a>]) -> Vec<Variable<'a>> {
    let Some(inputs) = owner.get("inputs") else { return Vec::new() };
    let input = |key: crate::syntax::Node<'a>| {
        let (name, item) = (key.text()?, inputs.get(key.text()?)?);
        let mut values = given.iter().filter_map(|layer| Some(layer.with(layer.node.get(name)?)));
        let fixed = || item.value_at("value").filter(|it| it.text() != Some(input::INPUT));
        let value = values.find(|it| !it.node.is_null()).or_else(fixed);
        let type_name = item.text_at("type");
        let is_restricted = ["enum", "options", "pattern"].iter().any(|it| item.get(it).is_some());
        Some(Variable { name: Some(inputs.value.with(key)), value, type_name, is_restricted, item })
    };
    inputs.node().entries().filter_map(|(key, _)| input(key)).collect()
}
