//! Writes a reference from one generated step to another, in any of the spellings that Harness takes.

use fastrand::Rng;
use serde_json::Value;

use crate::text;

/// A step, and the groups around it from the outermost in.
#[derive(Clone, Copy)]
pub struct Position<'a> {
    pub groups: &'a [Value],
    pub step: &'a Value,
}

/// From where a path has to lead to its target.
#[derive(Clone, Copy)]
pub enum Origin {
    Anywhere,
    SameStage,
    /// A step of the same stage that is within this many groups.
    Step {
        depth: usize,
    },
}

/// The path of a step in the stage `provision`, whose groups nest in one line.
pub fn path_to(rng: &mut Rng, target: Position<'_>, origin: Origin) -> String {
    let stage = format!("pipeline.stages{}.spec.execution.steps", member(rng, "provision"));
    let mut starts = vec![(&*stage, 0)];
    if !matches!(origin, Origin::Anywhere) {
        starts.extend([("stage.spec.execution.steps", 0), ("execution.steps", 0)]);
    }
    if let Origin::Step { depth } = origin
        && depth <= target.groups.len()
    {
        starts.push(("steps", depth));
        starts.extend((depth > 0).then_some(("stepGroup.steps", depth)));
    }
    let (start, depth) = rng.choice(starts).unwrap();
    let segment = |unit: &Value| {
        let suffix = if unit.get("strategy").is_some() { "_0" } else { "" };
        member(rng, &format!("{}{suffix}", text(&unit["identifier"])))
    };
    let segments: Vec<_> =
        target.groups[depth..].iter().chain([target.step]).map(segment).collect();
    format!("{start}{}", segments.join(".steps"))
}

pub fn member(rng: &mut Rng, name: &str) -> String {
    match rng.u8(..5) {
        0 => format!("[\"{name}\"]"),
        1 => format!(".get(\"{name}\")"),
        _ => format!(".{name}"),
    }
}

/// Reads the value `target` that a script or an approval gives.
pub fn output_of(rng: &mut Rng, source: Position<'_>, origin: Origin) -> String {
    if let Some(scope) = source.step["spec"]["outputAlias"]["scope"].as_str() {
        let is_visible = match origin {
            Origin::Step { depth } if scope == "StepGroup" => depth == source.groups.len(),
            Origin::Anywhere => scope == "Pipeline",
            _ => scope != "StepGroup",
        };
        if is_visible {
            let scope = scope[..1].to_lowercase() + &scope[1..];
            return format!("exportedVariables.getValue(\"{scope}.found.target\")");
        }
    }
    let is_approval = source.step["type"] == "HarnessApproval";
    let list = if is_approval { "approverInputs" } else { "outputVariables" };
    format!("{}.output.{list}{}", path_to(rng, source, origin), member(rng, "target"))
}

/// With or without `<+` and `>`, which a condition does not need.
pub fn condition(rng: &mut Rng, path: &str) -> String {
    if rng.bool() { format!("{path} != \"none\"") } else { format!("<+{path}> != \"none\"") }
}
