//! Rules about the run: locks, clocks and gates.

mod apply_without_approval;
mod approval_bypassed;
mod approval_not_gating;
mod approval_outlives_pod;
mod approval_without_approvers;
mod barrier;
mod deployment_target;
mod drift_without_refresh;
mod iacm_approval_timeout;
mod iacm_step_order;
mod lock_released_before_apply;
mod missing_queue;
mod not_checked;
mod pipeline_timeout_too_short;
mod pod_lifetime_needs_flag;
mod pr_automation;
mod queue_after_plan;
mod queue_bypassed;
mod queue_deadlock;
mod queue_key_mismatch;
mod queue_key_per_run;
mod queue_timeout_below_hold;
mod stage_timeout_below_approval;
mod support;
mod template_input;
mod timeout_budget;
mod unknown_template;
mod unsupported_approval_in_container_group;

pub use support::{edits::Edits, keys::WORKSPACE_KEY, timeouts::FLAG};

use super::Rule;

pub static RULES: &[&Rule] = &[
    &queue_after_plan::RULE,
    &queue_key_mismatch::RULE,
    &missing_queue::RULE,
    &queue_bypassed::RULE,
    &lock_released_before_apply::RULE,
    &queue_deadlock::RULE,
    &queue_key_per_run::RULE,
    &queue_timeout_below_hold::RULE,
    &stage_timeout_below_approval::RULE,
    &pipeline_timeout_too_short::RULE,
    &timeout_budget::RULE,
    &approval_outlives_pod::RULE,
    &pod_lifetime_needs_flag::RULE,
    &iacm_approval_timeout::RULE,
    &unsupported_approval_in_container_group::RULE,
    &approval_not_gating::RULE,
    &approval_bypassed::RULE,
    &approval_without_approvers::RULE,
    &apply_without_approval::RULE,
    &iacm_step_order::RULE,
    &drift_without_refresh::RULE,
    &pr_automation::RULE,
    &template_input::RULE,
    &unknown_template::RULE,
    &deployment_target::RULE,
    &barrier::RULE,
    &not_checked::RULE,
];
