//! Evaluates the policies on one pipeline or template, once for both rules.

use std::cell::OnceCell;

use crate::analysis::Run;
use crate::model::EntityKind;
use crate::policy::{Input, Policy};
use crate::project::{MAX_EXPANDED_VALUES, Value};
use crate::rules::RunContext;

#[derive(Default)]
pub(in crate::rules) struct Shared<'a>(OnceCell<Vec<(&'a Policy, Verdict<'a>)>>);

/// The messages of the denials, or why there is no answer.
pub(super) type Verdict<'a> = Result<Vec<String>, Obstacle<'a>>;

pub(super) struct Obstacle<'a> {
    pub reason: String,
    /// `None` for the entity as a whole.
    pub at: Option<Value<'a>>,
}

/// For each policy that is meant for this kind of entity, and can be evaluated on some.
pub(super) fn verdicts<'a>(context: &'a RunContext<'a>) -> &'a [(&'a Policy, Verdict<'a>)] {
    context.policies.0.get_or_init(|| {
        let run = context.run;
        let is_meant = |policy: &&Policy| match (run.entity.kind, policy.reads()) {
            (EntityKind::Pipeline, Ok(reads)) => reads.pipelines,
            (EntityKind::Template, Ok(reads)) => reads.templates,
            _ => false,
        };
        let policies = context.settings.policies.iter().map(|it| &**it).filter(is_meant);
        // Harness would not save it, and `yaml-syntax` says so.
        let policies: Vec<_> = policies.filter(|_| !run.entity.root.is_damaged()).collect();
        if policies.is_empty() { Vec::new() } else { evaluate(run, policies) }
    })
}

fn evaluate<'a>(run: &Run<'a>, policies: Vec<&'a Policy>) -> Vec<(&'a Policy, Verdict<'a>)> {
    let whole = |reason: String| Obstacle { reason, at: None };
    let for_all =
        |reason: &str| policies.iter().map(|&it| (it, Err(whole(reason.to_owned())))).collect();
    if run.is_v1() {
        return for_all("what Harness gives a policy for the v1 syntax is not known");
    }
    let Some(expanded) = run.expanded() else {
        return for_all(&format!(
            "it expands to more than the limit of {MAX_EXPANDED_VALUES} values"
        ));
    };
    if expanded.is_partial {
        return for_all("a part of it is filled in by another tool, or cannot be read");
    }
    let input =
        Input::on_save(if run.is_pipeline() { "pipeline" } else { "template" }, &expanded.body);
    let verdict = |policy: &Policy| {
        let needs = |kind| policy.reads().is_ok_and(|it| it.may_enter_template(kind));
        match expanded.unexpanded.iter().find(|(call, _)| needs(call.kind)) {
            Some(&(_, reference)) => Err(Obstacle {
                reason: run.why_unexpanded(reference.text().unwrap_or_default()),
                at: Some(reference),
            }),
            None => policy.evaluate(&input).map_err(whole),
        }
    };
    policies.into_iter().map(|policy| (policy, verdict(policy))).collect()
}

/// Where a finding about the whole entity goes.
pub(super) fn entity_mark<'a>(run: &Run<'a>) -> Value<'a> {
    let body = run.entity.body;
    Value::new(run.id.file, body.get("identifier").unwrap_or(body))
}
