//! Whether the values that callers give fit the runtime inputs that they fill, and which inputs a
//! trigger leaves empty.

use itertools::Itertools;

use super::Run;
use crate::model::expression::runtime_input::{self, Refusal};
use crate::model::requirements::{NEEDED_INPUTS, Place};
use crate::project::{Condition, EntityId, Trigger, Unit, Value, View, input_set_names};
use crate::syntax::Node;

pub struct RefusedInput<'a> {
    /// In the run's own file.
    pub given: Node<'a>,
    pub input: Value<'a>,
    pub refusal: Refusal<'a>,
}

pub struct EmptyInput<'a> {
    /// A variable's name, or a key.
    pub name: &'a str,
    pub input: Value<'a>,
}

impl<'a> Run<'a> {
    /// Among the values that this entity gives to templates, pipelines and what it deploys.
    pub fn refused_inputs(&self) -> Vec<RefusedInput<'a>> {
        let (project, mut refused) = (self.project, Vec::new());
        let mut compare = |given: Option<Node<'a>>, callee: Option<EntityId>, key: Option<&str>| {
            let (given, callee) = given.zip(callee)?;
            let body = project.entity(callee).body;
            let defined = Value::new(callee.file, key.map_or(Some(body), |key| body.get(key))?);
            add_refused(&View::new(Value::new(self.id.file, given), vec![defined]), &mut refused);
            Some(())
        };
        compare(self.entity.inputs(), project.target_of(self.entity), None);
        for unit in self.units.iter().filter(|unit| unit.head.value.is_own()) {
            if let Some(call) = &unit.template {
                let given = unit.head.node().at("template.templateInputs");
                compare(given, call.definition, Some("spec"));
            } else if unit.is_chain() {
                compare(unit.head.node().at("spec.inputs"), self.chained_pipeline(unit), None);
            }
            for deployed in self.deployed_by(unit) {
                let given = deployed.inputs.map(|it| it.value).filter(|it| it.is_own());
                compare(given.map(|it| it.node), deployed.definition, None);
            }
        }
        refused
    }

    /// For a trigger's own run: what its pipeline needs and gets from nobody.
    pub fn inputs_left_empty(&self) -> Vec<EmptyInput<'a>> {
        let (project, trigger) = (self.project, self.entity);
        let Some(pipeline) =
            project.target_of(trigger).filter(|_| Trigger::of(self.id, trigger).is_some())
        else {
            return Vec::new();
        };
        if !self.knows_all_inputs(self.id, pipeline, 2) {
            return Vec::new();
        }
        let run = Run::new(project, pipeline, Some(project.binding_from(self.id, pipeline)));
        let running = || run.units.iter().filter(|it| it.condition == Condition::Always);
        let mut empty = Vec::new();
        for unit in running() {
            let required =
                unit.variables.iter().filter(|it| it.item.text_at("required") == Some("true"));
            let required = required.filter(|it| it.item.text_at("default").is_none());
            let named = required.filter_map(|it| it.name?.text().zip(it.value));
            empty.extend(named.map(|(name, input)| EmptyInput { name, input }));
            if unit.stage == Some(unit.id) {
                empty.extend(run.needed_inputs(unit));
            }
        }
        empty
            .into_iter()
            .filter(|it| is_empty(it.input))
            .unique_by(|it| it.input.location())
            .collect()
    }

    fn needed_inputs(&self, stage: &Unit<'a>) -> impl Iterator<Item = EmptyInput<'a>> {
        let clones = stage.body.text_at("spec.cloneCodebase") == Some("true");
        let needed = NEEDED_INPUTS.iter().filter(move |(place, _)| clones || *place != Place::Root);
        needed.filter_map(move |&(place, path)| {
            let ((holder, name), input) =
                (path.rsplit_once('.')?, self.given_at(place, path, stage)?);
            // A caller may give either of these in place of the input.
            let replaces = |it: &Value<'a>| {
                it.node.get("useFromStage").is_some()
                    || name == "infrastructureDefinitions"
                        && it.node.text_of("deployToAll") == Some("true")
            };
            let is_replaced =
                stage.body.at(holder).is_some_and(|it| it.layers().iter().any(replaces));
            (!is_replaced).then_some(EmptyInput { name, input })
        })
    }

    /// Whether all that a source gives can be read here.
    fn knows_all_inputs(&self, source: EntityId, pipeline: EntityId, depth: u8) -> bool {
        let entity = self.project.entity(source);
        let is_computed = |key| entity.body.text_of(key).is_some_and(|it| it.contains(['<', '{']));
        let is_known = |name: Node<'a>| {
            let input_set = name.text().and_then(|name| self.project.input_set(pipeline, name));
            depth > 0 && input_set.is_some_and(|it| self.knows_all_inputs(it, pipeline, depth - 1))
        };
        let has_inputs = entity.body.text_of("inputYaml").is_some_and(|it| !it.trim().is_empty());
        !entity.body.has_gap()
            && entity.inputs().map_or(!has_inputs, |inputs| !inputs.has_gap())
            && !["inputSetRefs", "inputSetReferences", "stagesToExecute"]
                .into_iter()
                .any(is_computed)
            && input_set_names(entity).all(is_known)
    }
}

fn is_empty(value: Value<'_>) -> bool {
    let is_unfilled = |text| {
        runtime_input::parse(text).is_some_and(|it| {
            it.call("default").or(it.call("executionInput")).is_none() && it.fault.is_none()
        })
    };
    value.text().map_or(value.is_blank() && value.is_supplied, is_unfilled)
}

/// `given` is a caller's inputs, with the callee's definition laid over it to match their parts.
fn add_refused<'a>(given: &View<'a>, refused: &mut Vec<RefusedInput<'a>>) {
    let Some(&defined) = given.layers().get(1) else { return };
    given.items().for_each(|item| add_refused(&item, refused));
    for (key, value) in given.node().entries().filter_map(|(key, value)| Some((key.text()?, value)))
    {
        let input = defined.node.get(key).map(|it| defined.with(it));
        if let Some((input, rules)) =
            input.and_then(|it| Some((it, runtime_input::parse(it.text()?)?)))
        {
            let texts = value.items().chain([value]).filter(|it| !it.is_null());
            refused.extend(texts.filter_map(|given| {
                Some(RefusedInput { given, input, refusal: rules.refuses(given.text()?)? })
            }));
        } else if let Some(inner) = given.get(key) {
            add_refused(&inner, refused);
        }
    }
}
