//! The rule that reports a policy which gave no answer.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::verdicts::{entity_mark, verdicts};
use crate::policy::Policy;
use crate::rules::{Check, FileContext, Reporter, Rule, RunContext, Severity};

const HELP: &str = "this is neither a pass nor a denial; Harness still evaluates it on save";

pub static POLICY_NOT_EVALUATED: Rule = Rule {
    name: "policy-not-evaluated",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "A Rego policy could not be evaluated, so it has neither passed nor denied.",
    explanation: "A policy that does not parse, calls a function that is not available, or reads \
what only Harness's server knows is reported once, on its own line. Leave it out of `policies` with \
a `!` pattern if that is expected.

A policy that fails on one pipeline, runs past its time limit there, or needs a template that is \
not in the repository is reported on that pipeline, and so is one whose YAML Terraform computes. Make this rule an `error` if no pipeline may \
go unchecked.",
    bad: &[],
    correction: &[],
    check: Check::EntityAndFile(check, check_resources),
};

/// The message and the help for a policy that can be evaluated on nothing, and the line at fault.
pub fn not_evaluated(policy: &Policy) -> Option<(String, &'static str, Option<usize>)> {
    let refusal = policy.reads().err()?;
    Some((message(&[&policy.name], &refusal.to_string()), HELP, refusal.line))
}

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let (run, mut by_reason) = (context.run, BTreeMap::new());
    for (policy, verdict) in verdicts(context) {
        if let Err(obstacle) = verdict {
            by_reason.entry(&obstacle.reason).or_insert((obstacle.at, Vec::new())).1.push(*policy);
        }
    }
    for (reason, (at, policies)) in by_reason {
        let names: Vec<_> = policies.iter().map(|policy| policy.name.as_str()).collect();
        let place = run.own_location(at.unwrap_or_else(|| entity_mark(run)));
        let finding = report.at_range(place.range, message(&names, reason)).help(HELP);
        if at.is_none() {
            finding.policy(policies[0]);
        }
    }
}

fn check_resources<'a>(context: &'a FileContext<'a>, report: &mut Reporter<'a>) {
    for resource in context.document.resources() {
        let is_meant = |policy: &&Arc<Policy>| match (&*resource.kind, policy.reads()) {
            ("pipeline", Ok(reads)) => reads.pipelines,
            ("template", Ok(reads)) => reads.templates,
            _ => false,
        };
        let policies = context.settings.policies.iter().filter(is_meant);
        let names: Vec<_> = policies.map(|policy| policy.name.as_str()).collect();
        if !names.is_empty()
            && context.project.unread_source(context.file, resource).is_some()
            && let Some(range) = resource.yaml_key.clone()
        {
            let reason = "its YAML is computed, or is in a file that was not read";
            report.at_range(range, message(&names, reason)).help(HELP);
        }
    }
}

fn message(names: &[&str], reason: &str) -> String {
    match names {
        [name] => format!("policy `{name}` is not evaluated: {reason}"),
        names => format!("policies `{}` are not evaluated: {reason}", names.join("`, `")),
    }
}
