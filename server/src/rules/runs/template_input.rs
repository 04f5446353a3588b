//! The rule `template-input`.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::analysis::Run;
use crate::edit::Op;
use crate::model::DeploymentKind;
use crate::model::input::is_input;
use crate::project::{Overflow, OverflowKind, Unit, Value, View, override_permission};
use crate::rules::{Change, Check, Reporter, Rule, RunContext, Severity};
use crate::syntax::{Kind, Node, has_placeholder};

pub static RULE: Rule = Rule {
    name: "template-input",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "A value is given for something that is not an input, or templates cannot be expanded.",
    explanation: "\
Only a field that is `<+input>` takes a value from `templateInputs`, an input set or a \
trigger. Harness drops any other value in silence, so the run does not do what the file \
says. A value equal to the fixed one, an empty one, and the inputs of services and \
environments are left alone. `templateInputs` of another `type` than the template are one finding. \
`templateOverrides` sets only what the template lists in `allowedOverrides`.

Templates that call each other in a cycle, nest more than ten deep, or expand past \
harnesslint's limit are errors.

The unsafe fix removes the value.",
    bad: &[
        (
            "lock.yaml",
            "\
template:
  name: lock
  identifier: lock
  versionLabel: v1
  type: Step
  orgIdentifier: default
  projectIdentifier: platform
  spec:
    type: Queue
    spec: {key: <+input>, scope: Stage}
",
        ),
        (
            "steps.yaml",
            "\
steps:
  - step:
      identifier: queue
      template:
        templateRef: lock
        versionLabel: v1
        templateInputs:
          type: Queue
          spec: {key: net_prod, scope: Pipeline}
",
        ),
    ],
    correction: &[(", scope: Pipeline", "")],
    check: Check::Entity(check),
};

/// Their inputs are defined in entities other than the template or the pipeline.
const OUTSIDE: [&str; 9] = [
    "service",
    "services",
    "serviceConfig",
    "environment",
    "environments",
    "environmentGroup",
    "infrastructure",
    "inputs",
    "codebase",
];
/// Keys that find or describe the place, and give no value.
const ECHOED: [&str; 8] = [
    "identifier",
    "name",
    "type",
    "templateRef",
    "versionLabel",
    "default",
    "description",
    "required",
];

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let run = context.run;
    run.overflows.iter().for_each(|overflow| report_overflow(run, overflow, report));
    let project = run.project;
    if run.is_v1() {
        return;
    }
    for unit in run.units.iter().filter(|unit| unit.head.value.is_own()) {
        report_overrides(run, unit, report);
        let Some(id) = unit.template.as_ref().and_then(|call| call.definition) else { continue };
        let template = project.entity(id);
        if let Some((given, spec)) =
            unit.head.node().at("template.templateInputs").zip(template.body.get("spec"))
        {
            let owner = format!("template `{}`", template.identifier().unwrap_or_default());
            let mut comparison =
                Comparison { owner, definition: Value::new(id.file, spec), report };
            if !comparison.reports_other_type(given, spec) {
                comparison.compare(given, spec);
            }
        }
    }
    compare_deployed(run, report);
    if let Some((given, id)) = run.entity.inputs().zip(project.target_of(run.entity)) {
        let pipeline = project.entity(id);
        let owner = format!("pipeline `{}`", pipeline.identifier().unwrap_or_default());
        Comparison { owner, definition: Value::new(id.file, pipeline.body), report }
            .compare(given, pipeline.body);
    }
}

/// The inputs that an entity gives to the services, environments and infrastructure of its run.
fn compare_deployed<'a>(own: &Run<'a>, report: &mut Reporter<'a>) {
    let fed = own.project.run_reading(own.id);
    let run = fed.as_ref().unwrap_or(own);
    let is_given_here = |it: &Value<'a>| {
        own.entity.root.contains(it.node)
            || own.entity.inputs().is_some_and(|all| all.contains(it.node))
    };
    for stage in run.stages() {
        let all = run.deployed_by(stage);
        for deployed in &all {
            let Some((inputs, id)) = deployed.inputs.as_ref().zip(deployed.definition) else {
                continue;
            };
            let entity = own.project.entity(id);
            // Overrides have taken over from an environment's own variables, and have inputs too.
            if deployed.kind == DeploymentKind::Environment
                && (entity.body.get("variables").is_none_or(|it| it.items().next().is_none())
                    || !run.overrides_for(&all).is_empty())
            {
                continue;
            }
            let owner = format!("{} `{}`", deployed.kind.word(), entity.label());
            let mut comparison =
                Comparison { owner, definition: Value::new(id.file, entity.body), report };
            for given in inputs.layers().into_iter().filter(is_given_here) {
                comparison.compare(given.node, entity.body);
            }
        }
    }
}

fn report_overrides<'a>(run: &Run<'a>, unit: &Unit<'a>, report: &mut Reporter<'a>) -> Option<()> {
    let (call, given) =
        (unit.template.as_ref()?, unit.head.node().at("template.templateOverrides")?);
    let name = call.reference.text()?;
    for (key, value) in given.entries() {
        let Some(field) = key.text().filter(|it| !call.allows_override(it, unit.kind)) else {
            continue;
        };
        let (why, help) = match override_permission(field, unit.kind) {
            Some(permission) => (
                format!("template `{name}` does not allow `{field}` to be overridden"),
                format!("add `{permission}` to its `allowedOverrides`, or remove the override"),
            ),
            None => (
                format!("no template of this type allows `{field}` to be overridden"),
                "make it `<+input>` in the template, and give it under `templateInputs`".to_owned(),
            ),
        };
        let finding = report.at_node(key, format!("{why}, so Harness ignores this value"));
        if let Some(id) = call.definition {
            let header = run.project.entity(id).body;
            let allowed = header.get("allowedOverrides").or_else(|| header.get("identifier"))?;
            finding.related(Value::new(id.file, allowed), "the template");
        }
        let whole = if given.entries().nth(1).is_some() { value } else { given };
        finding.help(help).unsafe_fix("Remove the override", Change::here([Op::remove(whole)]));
    }
    Some(())
}

fn report_overflow<'a>(run: &Run<'a>, overflow: &Overflow<'a>, report: &mut Reporter<'a>) {
    let (message, help) = match &overflow.kind {
        OverflowKind::Cycle(templates) => {
            let cycle = templates.iter().chain(templates.first());
            let names = cycle.filter_map(|&id| run.project.entity(id).identifier());
            let calls = names.map(|name| format!("`{name}`")).join(" calls ");
            let why = "templates call each other in a cycle, so Harness cannot expand them";
            (format!("{why}: {calls}"), "remove one of the calls")
        }
        OverflowKind::Depth { limit } => (
            format!("templates nest deeper than Harness's limit of {limit}"),
            "flatten some of them",
        ),
        OverflowKind::Size { limit } => (
            format!(
                "templates expand past the limit of {limit} steps, groups and stages, so they were not checked"
            ),
            "Harness refuses a pipeline that is over 3 MB once expanded",
        ),
    };
    report.at(overflow.reference, message).severity(Severity::Error).help(help);
}

struct Comparison<'r, 'a> {
    owner: String,
    definition: Value<'a>,
    report: &'r mut Reporter<'a>,
}

impl<'a> Comparison<'_, 'a> {
    fn reports_other_type(&mut self, given: Node<'a>, defined: Node<'a>) -> bool {
        let fixed = |node: Node<'a>| {
            let kind = node.get("type")?;
            Some((
                kind,
                kind.text().filter(|it| !it.is_empty() && it.chars().all(char::is_alphanumeric))?,
            ))
        };
        let Some(((mark, written), (own, actual))) =
            fixed(given).zip(fixed(defined)).filter(|(a, b)| a.1 != b.1)
        else {
            return false;
        };
        let owner = match defined.key().and_then(Node::text) {
            Some("templateInputs") => format!("the template that {} calls here", self.owner),
            _ => self.owner.clone(),
        };
        self.report
            .at_node(
                mark,
                format!("these inputs are for a `{written}`, and {owner} is a `{actual}`"),
            )
            .related(self.definition.with(own), "its type is here")
            .help("write the inputs of this template, or name the one that they are for");
        true
    }

    fn compare(&mut self, given: Node<'a>, defined: Node<'a>) {
        let is_open = defined.text().is_some_and(|text| is_input(text) || has_placeholder(text));
        let passes_on = || given.descendants().any(|it| it.text() == Some("templateInputs"));
        if is_open || !gives_a_value(given) && !passes_on() {
            return;
        }
        match (given.kind(), defined.kind()) {
            (Kind::Mapping, Kind::Mapping) => self.compare_entries(given, defined),
            (Kind::Sequence, Kind::Sequence)
                if given.items().all(|it| it.kind() == Kind::Mapping) =>
            {
                let items = flattened(defined)
                    .into_iter()
                    .filter_map(|item| Some((View::identity(item)?, item)));
                let items: FxHashMap<_, _> = items.collect();
                for item in flattened(given) {
                    match View::identity(item).map(|identity| items.get(identity)) {
                        Some(Some(&own)) => self.compare(item, own),
                        Some(None) => self.report_unknown(item, defined),
                        None => {}
                    }
                }
            }
            _ if !gives_a_value(given) || scalars(given).eq(scalars(defined)) => {}
            _ => {
                let message = format!(
                    "{} is fixed in {}, so Harness drops this value",
                    describe(given),
                    self.owner
                );
                let finding = self
                    .report
                    .at_node(given, message)
                    .related(self.definition.with(defined), "it is fixed here");
                finding
                    .help("make it `<+input>` there, or remove it here")
                    .unsafe_fix("Remove the value", removal(given));
            }
        }
    }

    fn compare_entries(&mut self, given: Node<'a>, defined: Node<'a>) {
        for (key, value) in given.entries() {
            let is_checked =
                |key: &&str| !OUTSIDE.contains(key) && !ECHOED.contains(key) && *key != "<<";
            match key.text().filter(is_checked).map(|key| defined.get(key)) {
                Some(Some(own))
                    if key.text() == Some("templateInputs")
                        && self.reports_other_type(value, own) => {}
                Some(Some(own)) => self.compare(value, own),
                Some(None) => self.report_unknown(value, defined),
                None => {}
            }
        }
    }

    fn report_unknown(&mut self, given: Node<'a>, defined: Node<'a>) {
        if gives_a_value(given) && !defined.has_gap() {
            let message = format!(
                "{} has no input {}, so Harness drops this value",
                self.owner,
                describe(given)
            );
            let identity =
                given.descendants().find(|it| !it.is_key() && it.text() == View::identity(given));
            self.report
                .at_node(given.key().or(identity).unwrap_or(given), message)
                .related(self.definition.with(defined), "it would be here")
                .help("remove it, or add it there as `<+input>`")
                .unsafe_fix("Remove the value", removal(given));
        }
    }
}

fn scalars(node: Node<'_>) -> impl Iterator<Item = &str> {
    node.target().descendants().filter_map(Node::text)
}

fn gives_a_value(node: Node<'_>) -> bool {
    let is_echo =
        |value: Node<'_>| value.key().and_then(Node::text).is_some_and(|key| ECHOED.contains(&key));
    node.target().descendants().filter(|it| !it.is_key() && !it.is_null()).any(|value| {
        value
            .text()
            .is_some_and(|text| !text.is_empty() && !is_input(text) && !has_placeholder(text))
            && !is_echo(value)
    })
}

fn flattened(list: Node<'_>) -> Vec<Node<'_>> {
    list.items().flat_map(|item| item.get("parallel").map_or(vec![item], flattened)).collect()
}

fn describe(given: Node<'_>) -> String {
    let key = given.key().and_then(Node::text).filter(|key| *key != "value");
    let name = key.or_else(|| given.ancestors().find_map(View::identity)).unwrap_or("value");
    format!("`{name}`")
}

/// Removes a value, with whatever stood there only to hold it.
fn removal(given: Node<'_>) -> Option<Change> {
    let holds_more = |parent: Node<'_>| match parent.kind() {
        Kind::Sequence => parent.items().nth(1).is_some(),
        _ => parent
            .entries()
            .filter(|(key, _)| !key.text().is_some_and(|key| ECHOED.contains(&key)))
            .nth(1)
            .is_some(),
    };
    let is_whole_input = |node: Node<'_>| {
        matches!(
            node.key().and_then(Node::text),
            Some("templateInputs" | "pipeline" | "serviceInputs" | "environmentInputs" | "inputs")
        )
    };
    let is_last_to_go = |node: &Node<'_>| {
        is_whole_input(*node)
            || node.parent().is_none_or(|it| {
                holds_more(it) || it.key().and_then(Node::text) == Some("pipeline")
            })
    };
    let outermost = given.ancestors().find(is_last_to_go)?;
    Change::here([Op::remove(outermost)]).filter(|_| given.tree().host().is_none())
}
