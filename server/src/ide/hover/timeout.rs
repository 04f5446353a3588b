//! The chain of clocks around a timeout, and which of them ends first.

use super::markdown::{Page, code};
use crate::analysis::Run;
use crate::analysis::clocks::{self, Clock};
use crate::project::{Unit, UnitKind};
use crate::rules::{FLAG, Settings};

pub fn describe<'a>(run: &Run<'a>, unit: &Unit<'a>, settings: &Settings, page: &mut Page) {
    // An outer clock matters most to the longest approval that it has to outlast.
    let approvals = run.active_in(unit).filter(|it| it.action.is_approval());
    let longest = approvals.rev().max_by_key(|it| run.timeout(it).map(|timeout| timeout.duration));
    let inner = longest.unwrap_or(unit);
    let mut chain = run.clocks_around(inner, settings.stage_timeout_flag);
    chain.retain(|clock| !run.stands_in(clock.unit));
    let lead = match longest {
        Some(_) => "The clocks around its longest approval:",
        None => "The clocks that run here:",
    };
    page.list(lead, &chain, |clock| format!("{}: {}", name(run, clock), limit(run, clock)));
    let Some((first, limit)) = clocks::first_to_end(&chain).filter(|_| chain.len() > 1) else {
        return;
    };
    let is_partial = chain.iter().any(|clock| clock.duration.is_none());
    let among = if is_partial { "Of the known ones, the" } else { "The" };
    let mut verdict = format!("{among} {}'s clock ends first, after {limit}", first.noun());
    verdict += if first.hangs_on_flag { ", unless that flag is on." } else { "." };
    if first.unit.kind == UnitKind::Stage {
        verdict += " When a stage expires, its rollback steps do not run.";
    }
    let earlier = run.stated_time_before(inner);
    let stage = chain.iter().find(|it| it.unit.kind == UnitKind::Stage).and_then(|it| it.duration);
    if inner.kind == UnitKind::Step
        && earlier.seconds > 0
        && stage.is_some_and(|it| it < earlier + limit)
    {
        verdict += &format!(" Earlier steps may use {earlier} of the stage's time.");
    }
    page.add(verdict);
}

fn name<'a>(run: &Run<'a>, clock: &Clock<'_, 'a>) -> String {
    let label = if clock.unit.kind == UnitKind::Root { run.label() } else { clock.unit.label() };
    format!("{}{} {}", clock.noun(), if clock.is_pod { " of group" } else { "" }, code(label))
}

fn limit<'a>(run: &Run<'a>, clock: &Clock<'_, 'a>) -> String {
    match (clock.duration, run.timeout(clock.unit)) {
        (Some(life), _) if clock.hangs_on_flag => {
            format!("{life}, or the stage's timeout if {} is on", code(FLAG))
        }
        (Some(life), _) if clock.is_pod => life.to_string(),
        (None, _) if clock.is_pod => "not known".to_owned(),
        (_, Some(timeout)) if timeout.is_certain() => timeout.to_string(),
        (_, Some(timeout)) => format!("{timeout}, unless a run overrides it"),
        _ => match run.stated_timeout(clock.unit) {
            Some(stated) => format!("not known ({})", code(&stated.text)),
            None if clock.unit.kind == UnitKind::Step => "not known".to_owned(),
            None => "not set, so the account's limit".to_owned(),
        },
    }
}
