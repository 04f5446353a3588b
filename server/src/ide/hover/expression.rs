//! A segment of an expression: what it names, where that is defined, and its value if known.

use std::ops::Range;

use itertools::Itertools;

use super::bound;
use super::markdown::{Page, code, codes, place};
use crate::analysis::expressions::{Listing, Member, Noun, Site};
use crate::analysis::{Case, Order, Resolved, Run};
use crate::ide::glossary::{paths, proviso};
use crate::model::expression::{Segment, runtime_input};
use crate::model::input::is_input;
use crate::project::{UnitKind, Value};

/// Gives the part of the value that it described. `at` is a position in the value.
pub fn describe<'a>(
    run: &Run<'a>,
    site: &Site<'a>,
    value: Value<'a>,
    at: usize,
    page: &mut Page,
) -> Option<Range<usize>> {
    let touches = |range: &Range<usize>| range.start <= at && at <= range.end;
    let mut calls = runtime_input::parse(site.text).into_iter().flat_map(|input| input.calls);
    if let Some(call) = calls.find(|call| touches(&call.name_range)) {
        let about = paths::describe(&format!("input.{}", call.name))?;
        page.add(format!("{}: {about}", code(call.name)));
        return Some(call.name_range);
    }
    // The brackets belong to the path between them.
    let padded = |range: Range<usize>| range.start.saturating_sub(2)..range.end + 1;
    let all = &site.expressions.paths;
    let path = all.iter().find(|it| touches(&it.range()));
    let path = path.or_else(|| all.iter().find(|it| touches(&padded(it.range()))))?;
    let under = path.segments.iter().position(|it| touches(&it.range));
    let trail = run.follow(site, &path.segments);
    // A stage or a step on the way speaks for itself; any other segment, for the whole path.
    let is_named = |index: &usize| trail.links.iter().any(|link| link.segment == *index);
    let names = path.segments.iter().take_while(|it| it.is_name() || it.name == "getValue").count();
    let segments = &path.segments[..under.filter(is_named).map_or(names, |index| index + 1)];
    let range = segments.first()?.whole.start..segments.last()?.whole.end;
    explain(run, site, segments, value, page)?;
    Some(range)
}

fn explain<'a>(
    run: &Run<'a>,
    site: &Site<'a>,
    segments: &[Segment<'_>],
    value: Value<'a>,
    page: &mut Page,
) -> Option<()> {
    let trail = run.follow(site, segments);
    if trail.missing.is_some() {
        // The finding says what is wrong with it.
        return None;
    }
    let rest: Vec<_> = segments[trail.length..].iter().map(|it| it.name).collect();
    let general = |length| paths::general(run, trail.position, &rest[..length]);
    let is_whole_unit = rest.is_empty() && !trail.links.is_empty();
    let about = (0..=rest.len())
        .rev()
        .take_while(|&length| length > 0 || rest.is_empty())
        .find_map(|length| Some((length, paths::describe(&general(length)?)?)))
        .filter(|_| !is_whole_unit);
    let member = trail.links.last().map(|link| link.member);
    match (member, trail.output.as_ref().map(|it| it.member), about) {
        (_, Some(output), _) => page.add(format!(
            "Output {} of step {}, declared at {}.",
            code(output.name),
            code(run.units[output.unit].label()),
            place(run.project, &output.definition.location())
        )),
        (_, _, Some((length, about))) => {
            let start = trail.links.last().map_or(0, |link| link.segment);
            let known = dotted(&segments[start..trail.length + length]);
            page.add(format!("{}: {about}", code(&known)));
        }
        (Some(member), ..) => page.add(definition(run, member)),
        (None, ..) => return None,
    }
    match member {
        Some(Member { noun: Noun::Variable, name, value: Some(own), unit, .. }) => {
            let resolved = run.resolve(own, &run.units[unit]);
            variable(&resolved, page);
            bound::describe(run, &run.units[unit], &resolved, page, |run, owner| {
                Some(run.resolve(run.member_of(Listing::Variables(owner.id), name)?.value?, owner))
            });
        }
        Some(Member { noun: Noun::Deployed(_), value: Some(own), unit, .. }) => {
            variable(&run.resolve(own, &run.units[unit]), page);
            page.add("An override in Harness may change it.".to_owned());
        }
        Some(Member { noun: Noun::Axis, value: Some(list), .. }) => {
            let values: Vec<_> = list.items_or_self().filter_map(Value::text).collect();
            page.list("Its values:", &values, |value| code(value));
        }
        _ => {
            let resolved =
                run.resolve_path(&dotted(segments), value, &run.units[site.unit], &Case::none());
            if resolved.likely().is_some() {
                variable(&resolved, page);
            } else if let Some(member) = member {
                timing(run, site, member, page);
            }
        }
    }
    Some(())
}

fn dotted(segments: &[Segment<'_>]) -> String {
    segments.iter().map(|it| it.name).join(".")
}

fn definition<'a>(run: &Run<'a>, member: Member<'a>) -> String {
    let unit = &run.units[member.unit];
    let owner = match unit.kind {
        UnitKind::Root => "the pipeline".to_owned(),
        _ => format!("{} {}", Noun::of(unit).word(), code(unit.label())),
    };
    let (name, at) = (code(member.name), place(run.project, &member.definition.location()));
    let noun = member.noun.word();
    let what = match (member.noun, unit.type_name) {
        (Noun::Variable | Noun::Axis, _) => format!("{noun} of {owner}"),
        (Noun::Deployed(_), _) | (_, None) => noun.to_owned(),
        (_, Some(type_name)) => format!("{noun} of type {}", code(type_name)),
    };
    let mut text = format!("{name}: {what}, defined at {at}.");
    let holder = member.definition.node.parent().filter(|_| member.noun != Noun::Axis);
    let description = holder.and_then(|it| it.text_of("description")).filter(|it| !it.is_empty());
    text.extend(description.map(|it| format!(" {}", code(it.trim()))));
    text
}

fn variable(resolved: &Resolved<'_>, page: &mut Page) {
    let text = code(&resolved.text);
    let is_secret =
        resolved.value.node.parent().is_some_and(|it| it.text_of("type") == Some("Secret"));
    page.add(match resolved.certainty {
        _ if is_input(&resolved.text) => "Its value is a runtime input.".to_owned(),
        _ if is_secret => format!("Its value is the secret {text}."),
        _ if resolved.text.is_empty() => "It has no value.".to_owned(),
        certainty => format!("Its value is {text}{}.", proviso(certainty)),
    });
    let input = resolved.value.text().and_then(runtime_input::parse);
    if let Some(choices) = input.as_ref().and_then(|input| input.choices()) {
        page.add(format!("Allowed values: {}.", codes(choices.values())));
    }
}

fn timing<'a>(run: &Run<'a>, site: &Site<'a>, member: Member<'a>, page: &mut Page) {
    let noun = member.noun.word();
    let (unit, here) = (&run.units[member.unit], &run.units[site.unit]);
    let is_late = run.lateness(site, unit).is_some();
    match run.order(unit, here) {
        Order::Before => page.add(format!("That {noun} has ended by this point.")),
        Order::After if is_late => {
            page.add(format!("That {noun} runs later, so it has no output yet."))
        }
        Order::Beside if is_late => {
            page.add(format!("That {noun} runs in parallel, so its output cannot be read here."));
        }
        _ => {}
    }
}
