//! The order of events in which two runs that do not exclude each other collide.

use super::{Effect, StageUse};

/// One line for each event. `a` and `b` may be the same stage, in two runs.
pub fn collision(a: &StageUse, b: &StageUse) -> Vec<String> {
    if std::ptr::eq(a, b) && a.has_parallel_changes == Some(true) && !a.is_unprotected() {
        return vec![
            format!("run A of {} starts one change {}", a.describe(), under(a)),
            "run A starts another beside it, since the stage owns the lock".to_owned(),
            "both work on the state at once".to_owned(),
        ];
    }
    // The run that is overtaken is one that holds no key while it plans, or that only plans.
    let rank = |it: &StageUse| (it.changes(), !it.is_unprotected());
    let (a, b) = if rank(b) < rank(a) { (b, a) } else { (a, b) };
    let late = a.locks.iter().find(|it| it.effect == Effect::Late && a.is_unprotected());
    let (second, third) = match (a.changes(), b.changes(), late) {
        (true, _, Some(lock)) => {
            ("applies", format!("run A takes `{}` and applies its stale plan", lock.key))
        }
        (true, ..) => ("applies", "run A applies its stale plan".to_owned()),
        (_, true, _) => ("applies", "run A shows a stale plan".to_owned()),
        _ => ("plans", "both work on the state at once".to_owned()),
    };
    vec![
        format!("run A of {} plans {}", a.describe(), under(a)),
        format!("run B of {} {second} {}", b.describe(), under(b)),
        third,
    ]
}

fn under(stage: &StageUse) -> String {
    let has = |effect| stage.locks.iter().find(|it| it.effect == effect);
    match (stage.protecting_keys().next(), has(Effect::Bypassed), has(Effect::PerRun)) {
        (Some(key), ..) => format!("under `{key}`"),
        (_, Some(lock), _) => format!("without having got `{}`", lock.key),
        (.., Some(_)) => "under a key of its own".to_owned(),
        _ => "with no lock".to_owned(),
    }
}
