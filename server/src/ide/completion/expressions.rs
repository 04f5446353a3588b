//! The next segment of a path in an expression: only what exists, and has run, at that point.

use super::probe::PROBE;
use super::{Cursor, Offer, Stub};
use crate::analysis::expressions::{Listing, Member, Noun, Position, Site, is_plain};
use crate::analysis::{Order, Run};
use crate::ide::CompletionKind;
use crate::ide::glossary::{self, paths};
use crate::model::Name;
use crate::model::expression::{Segment, SegmentKind, runtime_input};
use crate::model::input::INPUT;
use crate::project::{Condition, LoopKind, StageType, Unit, UnitKind};
use crate::syntax::Node;

/// How many files that call a template are read.
const MAX_CALLERS: usize = 20;

const TEXT_METHODS: [&str; 9] = [
    "contains",
    "startsWith",
    "endsWith",
    "replace",
    "split",
    "substring",
    "toLowerCase",
    "toUpperCase",
    "trim",
];

pub fn offers(cursor: &Cursor<'_>) -> Option<Vec<Offer>> {
    let site = cursor.owners.site(cursor.probe).filter(|_| !cursor.probe.is_key())?;
    let (before, _) = site.text.split_once(PROBE)?;
    if let Some(input) = before.strip_suffix('.').and_then(runtime_input::parse) {
        let is_free = |name: &&str| input.fault.is_none() && input.call(name).is_none();
        let about =
            |name| paths::describe(&format!("input.{name}")).as_deref().map(glossary::summary);
        let offer = |name| method(name, about(name).unwrap_or_default());
        return Some(runtime_input::METHODS.into_iter().filter(is_free).map(offer).collect());
    }
    if let Some(values) = compared_values(cursor.run, &site, before) {
        return Some(values);
    }
    let (earlier, probe) = site.expressions.paths.iter().find_map(|path| {
        let at = path.segments.iter().position(|it| it.name == PROBE)?;
        Some((&path.segments[..at], &path.segments[at]))
    })?;
    let paths = Paths { cursor, site: &site };
    Some(match earlier {
        _ if probe.kind == SegmentKind::Quoted || !earlier.iter().all(Segment::is_name) => {
            Vec::new()
        }
        [] => paths.roots(before == "<+"),
        _ => paths.after(earlier),
    })
}

/// Inside the quotes of `PATH == "`, the values that the path can have.
fn compared_values<'a>(run: &Run<'a>, site: &Site<'a>, before: &str) -> Option<Vec<Offer>> {
    let before = before.strip_suffix(['"', '\''])?.trim_end();
    let before = before.strip_suffix("==").or_else(|| before.strip_suffix("!="))?;
    let end = before.trim_end_matches([' ', '>']).len();
    let path = site.expressions.paths.iter().find(|it| it.range().end == end)?;
    let possible = run.possible_values(site, path, &run.follow(site, &path.segments))?;
    Some(possible.shown().iter().map(|it| Offer::word(it, CompletionKind::Value, "")).collect())
}

fn method(name: &str, detail: String) -> Offer {
    let call = vec![Stub::Fixed(format!("{name}(")), Stub::stop(""), Stub::fixed(")")];
    Offer::new(name, CompletionKind::Unit, detail, Stub::Joined(call))
}

struct Paths<'c, 'a> {
    cursor: &'c Cursor<'a>,
    site: &'c Site<'a>,
}

impl<'a> Paths<'_, 'a> {
    /// The roots, then the whole path of each variable and output in reach.
    fn roots(&self, starts_value: bool) -> Vec<Offer> {
        let Cursor { run, unit: here, .. } = self.cursor;
        let stage_type = self.cursor.stage().and_then(Unit::stage_type);
        let is_in = |wanted: &[StageType]| stage_type.is_none_or(|it| wanted.contains(&it));
        let repeats = |it: &Unit<'a>| {
            it.strategy.as_ref().is_some_and(|it| matches!(it.kind, LoopKind::Repeat { .. }))
        };
        let exists = |root: &str| match root {
            "input" => starts_value,
            "inputs" => self.site.syntax.is_v1,
            "stage" | "step" | "stepGroup" | "execution" | "steps" | "matrix" => {
                self.leads_on(run.first_position(self.site, root))
            }
            "repeat" => run.ancestors(here).any(repeats),
            "strategy" => run.loop_around(here).is_some(),
            "workspace" => is_in(&[StageType::Iacm]),
            "codebase" => is_in(&[StageType::Ci, StageType::SecurityTests]),
            "service" | "serviceVariables" | "artifacts" | "manifests" => {
                is_in(&[StageType::Deployment])
            }
            "env" | "infra" => is_in(&[StageType::Deployment, StageType::Custom]),
            _ => true,
        };
        let mut offers = described("");
        offers.retain(|offer| exists(&offer.label));
        if let Some(input) = offers.iter_mut().find(|offer| offer.label == "input") {
            // Nothing else may stand between its brackets, so an open one is closed.
            let closer = if self.site.text.contains(&format!("{PROBE}>>")) { "" } else { ">" };
            input.stub = Stub::Fixed(format!("input{closer}"));
        }
        offers.extend(self.whole_paths());
        offers
    }

    fn whole_paths(&self) -> Vec<Offer> {
        let Cursor { run, unit: here, .. } = self.cursor;
        let mut offers = Vec::new();
        let mut add = |owner: &Unit<'a>, field: &str, name: &str, detail: String| {
            let address = run.address(owner, here).filter(|_| is_plain(name));
            let path = address.map(|address| format!("{address}.{field}.{name}"));
            offers.extend(path.map(|path| Offer::word(&path, CompletionKind::Variable, detail)));
        };
        if self.site.syntax.is_v1 {
            return offers;
        }
        for owner in run.ancestors(here) {
            let variables = run.field(Position::Unit(owner.id), "variables");
            for member in self.members(variables) {
                add(owner, "variables", member.name, self.detail(member));
            }
        }
        let is_single =
            |step: &Unit<'a>| !run.ancestors(step).any(|it| it.is_looped() && !it.contains(here));
        let steps = run.units.iter().filter(|it| it.kind == UnitKind::Step);
        for step in steps.filter(|it| self.has_run(it) && is_single(it)) {
            for name in step.output_names().iter().filter_map(|it| it.text()) {
                add(step, "output.outputVariables", name, format!("An output of {}", step.label()));
            }
        }
        offers
    }

    fn after(&self, earlier: &[Segment<'_>]) -> Vec<Offer> {
        let Cursor { run, .. } = self.cursor;
        let trail = run.follow(self.site, earlier);
        let rest: Vec<_> = earlier[trail.length..].iter().map(|it| it.name).collect();
        match (trail.position, &rest[..]) {
            (Position::List(_) | Position::Nearest(_), []) => {
                let own = self.members(trail.position).into_iter().map(|it| self.member(it));
                own.chain(self.of_callers(trail.position)).collect()
            }
            (Position::Inside, []) => match trail.links.last().map(|it| it.member) {
                // A manifest or a sidecar has the fields of its `spec`.
                Some(Member { noun: Noun::Deployed(noun), definition, .. })
                    if !noun.is_variable() =>
                {
                    keys(definition.node.parent().and_then(|it| it.get("spec")))
                }
                _ => TEXT_METHODS.map(|it| method(it, String::new())).into(),
            },
            (Position::Unit(id), [_, ..]) if run.units[id].kind == UnitKind::Step => {
                self.in_step(&run.units[id], &rest)
            }
            (position, _) => {
                let path = paths::general(run, position, &rest);
                let fields = run.fields(position).filter(|_| rest.is_empty());
                let fields = fields.filter(|name| self.leads_on(run.field(position, name)));
                let fields = fields.map(|name| Offer::word(name, CompletionKind::Key, ""));
                let mut known = path.map(|path| described(&path)).unwrap_or_default();
                if let Position::Unit(id) = position {
                    known.retain(|it| it.label != "output" || self.has_run(&run.units[id]));
                }
                fields.chain(known).collect()
            }
        }
    }

    /// A step's declared outputs, and the fields of its `spec`.
    fn in_step(&self, step: &Unit<'a>, rest: &[&str]) -> Vec<Offer> {
        let run = self.cursor.run;
        let names = |list| run.outputs(step, list).iter().filter_map(|it| it.text());
        match rest {
            ["output"] => {
                let list =
                    names("approverInputs").next().map_or("outputVariables", |_| "approverInputs");
                vec![segment(list, CompletionKind::Key, "")]
            }
            ["output", list] => {
                names(list).map(|it| segment(it, CompletionKind::Variable, "")).collect()
            }
            ["spec", ..] => keys(step.body.at(&rest.join(".")).map(|it| it.node())),
            _ => Vec::new(),
        }
    }

    /// In a template, the variables of the pipelines and stages that call it.
    fn of_callers(&self, position: Position) -> Vec<Offer> {
        let Cursor { run, .. } = self.cursor;
        let (Position::List(Listing::Variables(owner)), Some(name @ Name::Template(_))) =
            (position, Name::of(run.entity))
        else {
            return Vec::new();
        };
        if !run.stands_in(&run.units[owner]) {
            return Vec::new();
        }
        let mut offers = Vec::new();
        let files = run.project.files_mentioning(&name).take(MAX_CALLERS);
        for (id, _) in files.flat_map(|file| run.project.entities_in(file)) {
            let caller = Run::new(run.project, id, None);
            let is_call = |unit: &&Unit<'_>| {
                unit.template.as_ref().is_some_and(|it| it.definition == Some(run.id))
            };
            let around =
                caller.units.iter().filter(is_call).flat_map(|call| caller.ancestors(call));
            let owners = around.filter(|it| it.kind == run.units[owner].kind);
            let names = owners.flat_map(|it| &it.variables).filter_map(|it| it.name?.text());
            let detail = format!("Defined by {}", caller.label());
            offers.extend(names.map(|name| segment(name, CompletionKind::Variable, &detail)));
        }
        offers
    }

    fn members(&self, position: Position) -> Vec<Member<'a>> {
        let Cursor { run, probe, unit: here, .. } = self.cursor;
        let is_readable = |member: &Member<'a>| match member.noun {
            noun if !noun.is_unit() => member.value.is_none_or(|it| !it.node.contains(*probe)),
            Noun::Step => self.has_run(&run.units[member.unit]),
            _ => run.units[member.unit].contains(here) || self.has_run(&run.units[member.unit]),
        };
        run.listings(position).flat_map(|it| run.members(it)).filter(is_readable).collect()
    }

    fn has_run(&self, unit: &Unit<'a>) -> bool {
        let Cursor { run, unit: here, .. } = self.cursor;
        let is_late = match self.site.syntax.is_v1 {
            true => matches!(run.order(unit, here), Order::After | Order::Beside),
            false => run.lateness(self.site, unit).is_some(),
        };
        !is_late && !unit.contains(here) && unit.condition != Condition::Never
    }

    /// Whether a path that has come this far can end in anything.
    fn leads_on(&self, position: Position) -> bool {
        let run = self.cursor.run;
        match position {
            Position::Unknown => false,
            Position::List(_) | Position::Nearest(_) => {
                !(self.members(position).is_empty() && self.of_callers(position).is_empty())
            }
            Position::Spec(_) | Position::Execution(_) | Position::Provisioner(_) => {
                run.fields(position).any(|name| self.leads_on(run.field(position, name)))
            }
            _ => true,
        }
    }

    fn member(&self, member: Member<'a>) -> Offer {
        let is_unit = member.noun.is_unit();
        let kind = if is_unit { CompletionKind::Unit } else { CompletionKind::Variable };
        match self.site.syntax.is_v1 {
            true => Offer::word(member.name, kind, self.detail(member)),
            false => segment(member.name, kind, self.detail(member)),
        }
    }

    fn detail(&self, member: Member<'a>) -> String {
        let (unit, noun) = (&self.cursor.run.units[member.unit], member.noun.word());
        match (member.noun, member.value.and_then(|it| it.text()), unit.type_name) {
            (Noun::Variable | Noun::Deployed(_), Some(INPUT), _) => "A runtime input".to_owned(),
            (Noun::Variable | Noun::Deployed(_), Some(value), _) => format!("= {value}"),
            (Noun::Stage | Noun::Step, _, Some(type_name)) => format!("{type_name} {noun}"),
            _ => noun.to_owned(),
        }
    }
}

/// A name with `-` or `.` in it cannot simply follow a dot.
fn segment(name: &str, kind: CompletionKind, detail: impl Into<String>) -> Offer {
    let text = if is_plain(name) { name.to_owned() } else { format!("get(\"{name}\")") };
    Offer::new(name, kind, detail, Stub::Fixed(text))
}

fn keys(mapping: Option<Node<'_>>) -> Vec<Offer> {
    let keys = mapping.into_iter().flat_map(Node::entries).filter_map(|(key, _)| key.text());
    keys.map(|key| segment(key, CompletionKind::Key, "")).collect()
}

fn described(path: &str) -> Vec<Offer> {
    let offer = |(name, about): (&'static str, &'static str)| match name {
        "getValue" => method(name, glossary::summary(about)),
        _ => Offer::word(name, CompletionKind::Key, glossary::summary(about)),
    };
    paths::fields(path).map(offer).collect()
}
