//! Tells Harness files from other YAML, by content.

use super::nearest::nearest;
use super::{Dialect, EntityKind};
use crate::syntax::{Kind, Node, indent_at, lines};

const ROOT_KEYS: [&str; 12] = [
    "pipeline",
    "template",
    "inputSet",
    "overlayInputSet",
    "trigger",
    "execution",
    "stage",
    "stages",
    "steps",
    "step",
    "stepGroup",
    "parallel",
];

/// A Harness file in flow style has one of these.
const FLOW_WORDS: [&str; 7] =
    ["pipeline", "identifier", "template", "stages", "input-set", "overrides", "serviceOverrides"];

/// A cheap test that every Harness file passes, so that most other YAML need not be parsed.
pub fn may_be_harness(text: &str) -> bool {
    let mut root_indent = None;
    for (_, line) in lines(text, 0) {
        let line = line.trim_start_matches('\u{feff}');
        let content = line.trim_start().trim_start_matches("--- ");
        if line.starts_with("---") {
            root_indent = None;
        }
        if content.is_empty() || content.starts_with(['#', '%']) || content.starts_with("---") {
            continue;
        }
        let indent = indent_at(line, 0);
        if indent > *root_indent.get_or_insert(indent) {
            continue;
        }
        let key = content.trim_start_matches(['-', ' ', '"', '\'']);
        // After a dash that stands alone, the item's keys are on the lines below.
        if key.trim_end().is_empty() || key.starts_with(['#', '&']) {
            root_indent = None;
        }
        let is_root_key = ROOT_KEYS.iter().any(|name| {
            key.strip_prefix(name).is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
        });
        let is_flow = key.starts_with(['{', '[']) && !key.starts_with("{{");
        if is_flow {
            return FLOW_WORDS.iter().any(|word| text.contains(word));
        }
        let kind = key.strip_prefix("kind:").map(|it| it.split('#').next().unwrap_or(it));
        let kind = kind.map(|it| it.trim().trim_matches(['"', '\'']));
        let is_v1_kind = matches!(kind, Some("pipeline" | "input-set" | "overlay-input-set"));
        if is_root_key
            || is_v1_kind
            || may_be_misspelt_root(key)
            || super::deployment::may_begin(key, text)
            || (key.trim_end() == "spec:" && text.contains("execution:"))
        {
            return true;
        }
    }
    false
}

/// What a document is, and the node that holds its fields.
pub(super) fn entity(root: Node<'_>) -> Option<(EntityKind, Dialect, Node<'_>)> {
    use {Dialect::*, EntityKind::*};
    if root.get("apiVersion").is_some() {
        return None;
    }
    let with = |key: &str, fields: &[&str]| root.get(key).filter(|body| has_any(*body, fields));
    let says_v1 = root.text_of("version") == Some("1");
    if let Some(body) = root.get("pipeline").filter(|body| body.kind() == Kind::Mapping) {
        return pipeline_dialect(body, says_v1).map(|dialect| match dialect {
            V0 if is_bare_inputs(body) && echoes_types(body) => (InputSet, V0, root),
            _ => (Pipeline, dialect, body),
        });
    }
    if let Some(body) = root.get("template") {
        let is_v0 = has_any(body, &["versionLabel"])
            || (has_any(body, &["identifier"])
                && (has_any(body, &["orgIdentifier", "projectIdentifier"])
                    || has_any(body, &["type"]) && has_any(body, &["spec"])));
        let is_v1 =
            ["step", "stage", "group"].iter().any(|it| body.get(it).is_some_and(is_v1_body))
                || has_any_path(body, &["step.uses", "stage.chain.uses", "group.stages"])
                || body.get("pipeline").is_some_and(has_v1_steps);
        return (is_v0 || is_v1).then_some((Template, if is_v0 { V0 } else { V1 }, body));
    }
    if let Some(body) = with("inputSet", &["identifier", "pipeline"]) {
        let is_overlay = has_any(body, &["inputSetReferences"]);
        return Some((if is_overlay { Overlay } else { InputSet }, V0, body));
    }
    if let Some(body) = with("overlayInputSet", &["identifier", "inputSetReferences"]) {
        return Some((Overlay, V0, body));
    }
    if let Some(body) =
        with("trigger", &["pipelineIdentifier", "orgIdentifier", "projectIdentifier", "inputYaml"])
    {
        return Some((Trigger, V0, body));
    }
    match root.text_of("kind").filter(|_| says_v1) {
        Some("pipeline") => return with("spec", &["stages"]).map(|body| (Pipeline, V1, body)),
        Some("input-set") => return Some((InputSet, V1, root)),
        Some("overlay-input-set") => return Some((Overlay, V1, root)),
        _ => {}
    }
    if let Some((kind, body)) = super::deployment::recognise(root) {
        return Some((Deployment(kind), V0, body));
    }
    is_fragment(root).then_some((Fragment, V0, root))
}

const GIVES_VALUES: [&str; 3] = ["stages", "variables", "properties"];

/// Inputs saved without `inputSet:`, as the API takes them: identifiers, but no names.
pub(super) fn is_bare_inputs(pipeline: Node<'_>) -> bool {
    let is_unnamed = |node: Node<'_>| !node.entries().any(|(key, _)| is_meant_as(key, "name"));
    let is_unit = |node: &Node<'_>| {
        matches!(node.key().and_then(Node::text), Some("stage" | "step" | "stepGroup"))
    };
    // Inputs seldom say where they are. One that does, and has work to do, asks for a value or gives none, is a
    // terse pipeline.
    let defines = |node: Node<'_>| match node.text() {
        Some("execution" | "templateRef" | "pipeline") => node.is_key(),
        text => text.is_some_and(super::input::is_input),
    };
    let is_terse = || {
        has_any(pipeline, &["projectIdentifier", "orgIdentifier"])
            && (pipeline.descendants().any(defines) || !has_any(pipeline, &GIVES_VALUES))
    };
    is_unnamed(pipeline)
        && !is_terse()
        && !pipeline.has_gap()
        && pipeline.descendants().filter(is_unit).all(is_unnamed)
}

/// Inputs repeat the `type` of each stage and variable. Without that, it may be a pipeline's sketch.
fn echoes_types(pipeline: Node<'_>) -> bool {
    let items = |key| pipeline.get(key).into_iter().flat_map(Node::items);
    let stages = items("stages").filter_map(|item| item.get("stage"));
    stages.chain(items("variables")).all(|it| has_any(it, &["type", "template"]))
        && (items("stages").chain(items("variables")).next().is_some()
            || has_any_path(pipeline, &["template.templateInputs", "properties.ci.codebase.build"]))
}

fn has_any(node: Node<'_>, keys: &[&str]) -> bool {
    keys.iter().any(|key| node.get(key).is_some())
}

fn has_any_path(node: Node<'_>, paths: &[&str]) -> bool {
    paths.iter().any(|path| node.at(path).is_some())
}

/// Whether a key is `name`, or a near miss for it.
fn is_meant_as(key: Node<'_>, name: &str) -> bool {
    key.text().is_some_and(|it| it == name || !nearest(it, [name]).is_empty())
}

fn is_v1_body(body: Node<'_>) -> bool {
    has_any(body, &["run", "steps", "group", "parallel", "queue", "approval", "action", "template"])
        || has_any_path(body, &["barrier.name", "wait.duration", "iacm.uses"])
}

fn pipeline_dialect(body: Node<'_>, says_v1: bool) -> Option<Dialect> {
    let stages = || body.get("stages").into_iter().flat_map(Node::items);
    let is_v1_stage = |stage: Node<'_>| {
        stage.get("steps").is_some_and(|steps| steps.kind() == Kind::Sequence)
            || stage
                .at("spec.steps")
                .is_some_and(|steps| steps.items().any(|it| has_any(it, &["uses"])))
            || ["chain", "group", "parallel", "approval", "template"]
                .iter()
                .any(|key| stage.get(key).is_some_and(|it| it.kind() == Kind::Mapping))
    };
    let has_work = has_any(body, &["stages", "steps", "jobs"]);
    let is_placed = has_any(body, &["projectIdentifier", "orgIdentifier"]);
    if stages().any(holds_v0_unit) || body.at("template.templateRef").is_some() {
        Some(Dialect::V0)
    } else if has_work && (says_v1 || stages().any(is_v1_stage))
        || body.at("template.uses").is_some()
    {
        Some(Dialect::V1)
    } else if is_placed || (has_any(body, &["identifier"]) && has_any(body, &["stages", "name"])) {
        Some(Dialect::V0)
    } else {
        let is_named = has_any(body, &["id"]) && has_any(body, &["stages"]);
        (is_named || has_v1_steps(body)).then_some(Dialect::V1)
    }
}

/// Whether a list item wraps a stage, step or group as Harness writes them.
fn holds_v0_unit(item: Node<'_>) -> bool {
    let is_unit = |unit: Node<'_>| {
        has_any(unit, &["identifier"]) || (has_any(unit, &["type"]) && has_any(unit, &["spec"]))
    };
    ["stage", "step", "stepGroup"].iter().any(|key| item.get(key).is_some_and(is_unit))
        || item.get("parallel").is_some_and(|branches| branches.items().any(holds_v0_unit))
}

fn is_fragment(root: Node<'_>) -> bool {
    let lists = [
        "steps",
        "stages",
        "execution.steps",
        "execution.rollbackSteps",
        "spec.execution.steps",
        "stage.spec.execution.steps",
    ];
    let lists = lists.iter().filter_map(|path| root.at(path)).chain([root]);
    let has_identifier =
        || root.descendants().any(|node| node.is_key() && node.text() == Some("identifier"));
    lists.flat_map(Node::items).chain([root]).any(holds_v0_unit) && has_identifier()
}

/// Whether a pipeline's stages hold v1 steps, even under a misspelt `stages` or `steps`.
pub(super) fn has_v1_steps(body: Node<'_>) -> bool {
    fn items_under<'a>(owner: Node<'a>, key: &'static str) -> impl Iterator<Item = Node<'a>> {
        let lists = owner.entries().filter(move |(name, _)| is_meant_as(*name, key));
        lists.flat_map(|(_, list)| list.items())
    }
    items_under(body, "stages").any(|stage| {
        items_under(stage, "steps").any(is_v1_body)
            || ["group", "parallel"].iter().any(|key| stage.get(key).is_some_and(has_v1_steps))
    })
}

pub(super) const MAIN_ROOTS: [&str; 5] =
    ["pipeline", "template", "inputSet", "overlayInputSet", "trigger"];

/// Whether a line in the first column may be one of those keys, misspelt.
fn may_be_misspelt_root(line: &str) -> bool {
    line.split_once(':').is_some_and(|(key, _)| !nearest(key, MAIN_ROOTS).is_empty())
}
