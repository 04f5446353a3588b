//! Finds the template that a unit calls, and puts its definition in the place of the call.

use itertools::Itertools;

use super::expand::Expander;
use super::template_use::Call;
use super::{EntityId, OpenVersion, TemplateUse, Unit, UnitKind, Value, v0, v1};
use crate::model::{Action, Dialect};
use crate::syntax::has_placeholder;

impl<'a> Expander<'_, 'a> {
    /// A template may be no more than a call of another.
    pub(super) fn follow_templates(&mut self, unit: &mut Unit<'a>) {
        let dialect = self.run.entity.dialect;
        while let Some(call) = match dialect {
            Dialect::V0 => v0::call(unit),
            Dialect::V1 => v1::call(self.index, unit),
        } {
            let (reference, (definition, open_version)) = (call.reference, self.find(&call));
            let entered = definition.filter(|&found| self.may_enter(found, reference));
            let header = definition.map(|id| self.index.entity(id).body);
            let via = reference.via.or(Some(unit.id as u32));
            let inside =
                entered.zip(header).map(|(id, node)| Value { via, ..Value::new(id.file, node) });
            let body = inside.and_then(|header| match dialect {
                Dialect::V0 => v0::template_body(header, &call.link),
                Dialect::V1 => v1::template_body(header, unit.kind),
            });
            let used = unit.template.get_or_insert_with(|| TemplateUse {
                reference,
                definition,
                header,
                is_expanded: false,
                open_version,
                is_on_other_branch: call.is_on_other_branch,
                inputs: Vec::new(),
            });
            (used.is_expanded, used.open_version) = (body.is_some(), open_version);
            let Some(body) = body else { return self.leave_unknown(unit, &call, open_version) };
            if let Some(header) = inside.filter(|_| dialect == Dialect::V1) {
                used.inputs.extend(v1::template_inputs(header, &call.link));
            }
            self.templates.extend(entered);
            unit.body = body;
        }
    }

    /// The template, or else what the server would choose its version by.
    fn find(&self, call: &Call<'a>) -> (Option<EntityId>, Option<OpenVersion<'a>>) {
        let (index, scope) = (self.index, self.run.scope);
        let Some(name) = call.name else {
            return (None, None);
        };
        let named = index.template(name, call.version, scope);
        if has_placeholder(name) {
            return (named.filter(|&found| index.is_named_in(call.reference, found)), None);
        }
        if call.version.is_some() || (named.is_some() && call.label.is_none()) {
            return (named, None);
        }
        let (open, assumed) =
            (OpenVersion { template: name, label: call.label }, &self.run.assumed);
        // Where one label is taken on trust, so are all that leave no choice.
        let trusted = named.filter(|_| assumed.iter().any(|(it, _)| it.label.is_some()));
        match assumed.iter().find(|(it, _)| *it == open).map(|(_, id)| *id).or(trusted) {
            None => (None, index.template_versions(name, scope).next().map(|_| open)),
            found => (found, None),
        }
    }

    fn leave_unknown(&self, unit: &mut Unit<'a>, call: &Call<'a>, open: Option<OpenVersion<'a>>) {
        let echoed = call.link.value_at("templateInputs.type");
        (unit.action, unit.mark) = (Action::Unknown, call.reference);
        unit.type_name = echoed.and_then(Value::text);
        match open {
            Some(open) => unit.type_name = unit.type_name.or_else(|| self.common_type(open)),
            None if unit.kind == UnitKind::Step => v0::echoed_step(unit, &call.link),
            None => {}
        }
    }

    /// The type of step or stage that every version holds.
    fn common_type(&self, open: OpenVersion<'a>) -> Option<&'a str> {
        let versions = self.index.template_versions(open.template, self.run.scope);
        let mut types = versions.map(|(_, it)| it.body.at("spec.type").and_then(|it| it.text()));
        types.all_equal_value().ok()?.filter(|it| !it.contains("<+") && !has_placeholder(it))
    }
}
