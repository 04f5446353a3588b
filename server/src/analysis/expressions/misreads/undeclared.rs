//! Outputs and settings that a step does not declare.

use super::{Misread, MisreadKind};
use crate::analysis::Run;
use crate::analysis::expressions::{Position, Site, Trail};
use crate::model::expression::{Segment, SegmentKind, vocabulary};
use crate::model::nearest::{is_sibling, nearest};
use crate::model::requirements::Place;
use crate::project::{Unit, UnitKind};
use crate::syntax::{Kind, Node, has_placeholder};

impl<'a> Run<'a> {
    pub(super) fn undeclared_output(
        &self,
        segments: &[Segment<'_>],
        trail: &Trail<'a>,
    ) -> Option<Misread> {
        let Position::Unit(id) = trail.position else { return None };
        let step = Some(&self.units[id])
            .filter(|it| it.kind == UnitKind::Step && trail.output.is_none())?;
        let [output, list, rest @ ..] = &segments[trail.length..] else { return None };
        if output.name != "output" || step.is_unknown() {
            return None;
        }
        if step.output_names().iter().any(|it| it.text() == Some(list.name))
            && !vocabulary::has_field("step.output", list.name)
        {
            let misread = Misread::of(MisreadKind::Field("output".into()), list);
            return Some(misread.meaning(Some(format!("outputVariables.{}", list.name))));
        }
        let name = rest.first().filter(|it| it.is_name())?;
        let declared = self.declared_outputs(step, list.name)?;
        // A ShellScript's `value` names the shell's variable, and is easily taken for the output.
        let by_value = declared.iter().find(|it| it.text_of("value") == Some(name.name));
        let near = nearest(name.name, declared.iter().filter_map(|it| it.text_of("name")));
        let meant = by_value.and_then(|it| it.text_of("name")).or(near.first().copied());
        let is_missing = match (step.type_name?, list.name) {
            ("ShellScript" | "Http", "outputVariables") | ("HarnessApproval", "approverInputs") => {
                true
            }
            // A command, or what it calls, can write other outputs to a file.
            ("Run", "outputVariables") => {
                let command =
                    step.body.text_at("spec.command").filter(|it| !it.contains("_OUTPUT"))?;
                meant.is_some_and(|it| !is_sibling(it, name.name)) || assigns(command, name.name)
            }
            _ => false,
        };
        is_missing.then(|| Misread::of(MisreadKind::Output(id), name).meaning(meant))
    }

    /// `spec.inputVariables.NAME`, which is how a step template reads its inputs.
    pub(super) fn undeclared_setting(
        &self,
        site: &Site<'_>,
        segments: &[Segment<'_>],
    ) -> Option<Misread> {
        let ([root, list, name, ..], step) = (segments, &self.units[site.unit]) else {
            return None;
        };
        let is_list = matches!(
            (step.type_name?, list.name),
            ("Http", "inputVariables") | ("ShellScript", "environmentVariables")
        );
        if root.name != "spec" || !is_list || name.kind != SegmentKind::Field {
            return None;
        }
        let declared = self.declared_outputs(step, list.name)?;
        let names = || declared.iter().filter_map(|it| it.text_of("name"));
        let misread = Misread::of(MisreadKind::Setting(list.name.into()), name);
        (!names().any(|it| it == name.name))
            .then(|| misread.meaning(nearest(name.name, names()).first().copied()))
    }

    /// The items of a step's list, if all their names can be read.
    fn declared_outputs(&self, step: &Unit<'a>, list: &str) -> Option<Vec<Node<'a>>> {
        let path = format!("spec.{list}");
        let Some(list) = self.given_at(Place::Own, &path, step).map(|it| it.node) else {
            return self.lacks(Place::Own, &path, step).then(Vec::new);
        };
        let is_fixed = |item: Node<'a>| {
            item.text_of("name").is_some_and(|it| !it.contains("<+") && !has_placeholder(it))
        };
        (list.kind() == Kind::Sequence && !list.has_gap() && list.items().all(is_fixed))
            .then(|| list.items().collect())
    }
}

/// Whether a script has a line `NAME=...` or `export NAME=...`.
fn assigns(script: &str, name: &str) -> bool {
    let mut lines = script.lines().map(|line| line.trim_start().trim_start_matches("export "));
    lines.any(|line| line.strip_prefix(name).is_some_and(|rest| rest.starts_with('=')))
}
