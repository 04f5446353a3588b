//! Compares a repository before and after `--fix`, and lists what a safe fix must not have done.

use crate::evaluate::{Meaning, Read, Source, meanings};
use crate::{Outcome, expand};

const MAX_TIMEOUT_SECONDS: u64 = 35 * 86_400;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    ReadsSomethingElse,
    ReadsBeforeItsSource,
    ConditionsChanged,
    LoopsChanged,
    ContainerChanged,
    PrivilegeChanged,
    UnitLost,
    TimeoutAboveMaximum,
    NewFinding,
}

pub struct Violation {
    pub kind: Kind,
    pub detail: String,
}

pub fn violations(outcome: &Outcome) -> Vec<Violation> {
    let mut found = Vec::new();
    let runs_after = expand::runs(&outcome.after);
    for (run, pipeline) in expand::runs(&outcome.before) {
        let (before, after) = (meanings(&pipeline), meanings(&runs_after[&run]));
        for name in before.keys().chain(after.keys().filter(|it| !before.contains_key(*it))) {
            let mut report = |kind, what: String| {
                found.push(Violation { kind, detail: format!("in {run}, `{name}` {what}") })
            };
            let (old, new) = (before.get(name), after.get(name));
            match (old, new) {
                (Some(old), Some(new)) => compare_unit(old, new, &mut report),
                (None, Some(new)) => check_new_unit(new, &mut report),
                // A group may go with its last step; its steps and readers tell if that mattered.
                (Some(old), None) if old.is_group => {}
                (_, None) => report(Kind::UnitLost, "is gone".into()),
            }
            let timeout = new.and_then(|it| it.timeout);
            if timeout != old.and_then(|it| it.timeout)
                && let Some(seconds) = timeout.filter(|&it| it > MAX_TIMEOUT_SECONDS)
            {
                report(Kind::TimeoutAboveMaximum, format!("got {} hours", seconds / 3_600));
            }
        }
    }
    // Messages hold values that fixes change, so findings are compared by their number.
    for (rule, count) in &outcome.counts_after {
        let earlier = outcome.counts_before.get(rule).unwrap_or(&0);
        if count > earlier {
            let detail = format!("`{rule}` went from {earlier} findings to {count}");
            found.push(Violation { kind: Kind::NewFinding, detail });
        }
    }
    found
}

fn compare_unit(old: &Meaning, new: &Meaning, report: &mut impl FnMut(Kind, String)) {
    for (kind, old, new) in [
        (Kind::ConditionsChanged, &old.conditions, &new.conditions),
        (Kind::LoopsChanged, &old.loops, &new.loops),
        (Kind::ContainerChanged, &old.containers, &new.containers),
    ] {
        if old != new {
            report(kind, format!("was under {old:?} and is under {new:?}"));
        }
    }
    if old.is_privileged != new.is_privileged {
        report(Kind::PrivilegeChanged, "has another privilege".into());
    }
    for key in old.reads.keys().chain(new.reads.keys()) {
        let [old, new] = [old, new].map(|it| it.reads.get(key).map_or(&[][..], Vec::as_slice));
        let sources = |reads: &[Read]| reads.iter().map(|it| it.source.clone()).collect::<Vec<_>>();
        if sources(old) != sources(new) {
            let what = format!("read {:?} in `{key}`, and reads {:?}", sources(old), sources(new));
            report(Kind::ReadsSomethingElse, what);
        } else if let Some((read, _)) =
            old.iter().zip(new).find(|(old, new)| old.is_ready && !new.is_ready)
        {
            report(Kind::ReadsBeforeItsSource, format!("reads {:?} too early", read.source));
        }
    }
}

/// An inserted step may copy an expression that means something only where it came from.
fn check_new_unit(new: &Meaning, report: &mut impl FnMut(Kind, String)) {
    for read in new.reads.values().flatten() {
        if matches!(read.source, Source::Nothing(_)) {
            report(Kind::ReadsSomethingElse, format!("is new and reads {:?}", read.source));
        } else if !read.is_ready {
            report(Kind::ReadsBeforeItsSource, format!("is new and reads {:?}", read.source));
        }
    }
}
