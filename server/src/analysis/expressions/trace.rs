//! Follows the text of an expression back, through variables and inputs, to where it comes from.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::pasted::is_pasted;
use super::{Member, Read, Site};
use crate::analysis::Run;
use crate::model::expression::{self, Path};
use crate::model::input;
use crate::project::{FileId, Location, LoopKind, Unit, Value};

/// Of variables that read each other.
const MAX_DEPTH: usize = 32;
const CODEBASE_BRANCH: &str = "properties.ci.codebase.build.spec.branch";

/// One kind of text to look for.
pub(in crate::analysis) trait Origin: Clone {
    /// Whether a path reads such text itself.
    fn of<'a>(run: &Run<'a>, path: &Path<'_>, read: Read<'a>) -> Option<Self>;

    /// What the parent pipeline found in a value that it gives this run.
    fn from_parent(_: &Run<'_>, _: Value<'_>) -> Option<Trace<Self>> {
        None
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Trace<O> {
    pub origin: O,
    /// The path that reads the origin, as written.
    pub source: String,
    /// The expressions on the way, nearest first: each with the name of what holds it.
    pub steps: Vec<(String, Location)>,
    /// What those values hold besides their expressions, which is pasted along with them.
    pub other_text: String,
}

/// Remembers each value that it has followed.
pub(in crate::analysis) struct Tracer<'r, 'a, O> {
    run: &'r Run<'a>,
    followed: FxHashMap<(FileId, usize, usize), Option<Trace<O>>>,
    depth: usize,
}

impl<'r, 'a, O: Origin> Tracer<'r, 'a, O> {
    pub fn new(run: &'r Run<'a>) -> Self {
        Self { run, followed: FxHashMap::default(), depth: 0 }
    }

    /// The expressions of a scalar that give such text, by their bytes of its value.
    pub fn in_text(&mut self, value: Value<'a>, unit: &Unit<'a>) -> Vec<(Range<usize>, Trace<O>)> {
        let has_expression = value.text().is_some_and(input::has_expression);
        let site = has_expression.then(|| self.run.site_in(value.node, unit)).flatten();
        let Some(site) = site else { return Vec::new() };
        let traced = site.by_expression().filter_map(|(span, paths)| {
            let trace = (0..paths.len()).find_map(|at| {
                self.path(&site, &paths[at]).filter(|_| is_pasted(site.text, &span, &paths[at..]))
            });
            Some((span, trace?))
        });
        traced.collect()
    }

    /// For a scalar, or the first such scalar of a list. `name` is what to call it.
    pub fn in_value(&mut self, name: &str, value: Value<'a>, unit: &Unit<'a>) -> Option<Trace<O>> {
        let key = (value.file, value.node.range().start, unit.id);
        if !self.followed.contains_key(&key) && self.depth < MAX_DEPTH {
            // A cycle ends here.
            self.followed.insert(key, None);
            self.depth += 1;
            let trace = self.follow(name, value, unit);
            self.depth -= 1;
            self.followed.insert(key, trace);
        }
        self.followed.get(&key)?.clone()
    }

    fn follow(&mut self, name: &str, value: Value<'a>, unit: &Unit<'a>) -> Option<Trace<O>> {
        if self.run.is_from_parent(value) {
            return O::from_parent(self.run, value);
        }
        let scalars = value.node.target().descendants().filter(|node| !node.is_key());
        scalars.into_iter().find_map(|node| {
            let (part, mut trace) = self.in_text(value.with(node), unit).into_iter().next()?;
            trace.steps.insert(0, (name.to_owned(), value.with(node).location_of(part)));
            let (text, mut copied) = (node.text()?, 0);
            for span in expression::all_outermost(text) {
                trace.other_text += &text[std::mem::replace(&mut copied, span.end)..span.start];
            }
            trace.other_text += &text[copied..];
            Some(trace)
        })
    }

    fn path(&mut self, site: &Site<'_>, path: &Path<'_>) -> Option<Trace<O>> {
        let run = self.run;
        let read = run.read(site, path);
        if let Some(origin) = O::of(run, path, read) {
            let source = site.text[path.range()].to_owned();
            return Some(Trace { origin, source, steps: Vec::new(), other_text: String::new() });
        }
        let (name, value, unit) = match read {
            Read::Variable(member) if !run.takes_any_text(member) => return None,
            Read::Variable(member) | Read::Axis(member) => {
                let is_unfilled = member.value.is_none_or(|it| it.text() == Some(input::INPUT));
                let default = || run.variable(member).filter(|_| is_unfilled)?.item.own("default");
                (member.name, default().or(member.value)?, member.unit)
            }
            Read::Outside if path.segments.iter().map(|it| it.name).eq(["codebase", "branch"]) => {
                ("branch", run.root().body.value_at(CODEBASE_BRANCH)?, 0)
            }
            Read::Outside => run.deployed_variable(site, &path.segments)?,
            Read::Loop(unit) => match run.units[unit].strategy.as_ref()?.kind {
                LoopKind::Repeat { items, .. }
                    if path.segments.iter().any(|it| it.name == "item") =>
                {
                    ("items", items?, unit)
                }
                _ => return None,
            },
            Read::Definition(unit) => run.step_setting(&run.units[unit], path)?,
            Read::Unknown if path.segments[0].name == "spec" => {
                run.step_setting(&run.units[site.unit], path)?
            }
            _ => return None,
        };
        self.in_value(name, value, &run.units[unit])
    }
}

impl<'a> Run<'a> {
    /// Whether any text of the run may hold one of these words. Where none does, tracing is spared.
    pub(in crate::analysis) fn may_mention(&self, words: &[&str]) -> bool {
        let text = self.project.document(self.id.file).text().as_bytes();
        self.binding.is_some()
            || self.units.iter().any(|it| it.template.is_some() || it.deployment().is_some())
            || self.entity.root.tree().is_hosted()
            || words.iter().any(|word| memchr::memmem::find(text, word.as_bytes()).is_some())
    }

    /// Harness refuses a value that is not a number, or not among those that an input allows.
    fn takes_any_text(&self, member: Member<'a>) -> bool {
        self.variable(member).is_some_and(|it| it.is_text() && !it.is_restricted)
    }

    /// What `spec.environmentVariables.NAME` reads, which is how a step template takes its inputs.
    fn step_setting(
        &self,
        step: &Unit<'a>,
        path: &Path<'_>,
    ) -> Option<(&'a str, Value<'a>, usize)> {
        let named = path
            .segments
            .windows(3)
            .find(|it| it[0].name == "spec" && it[1].name.starts_with("env"))?;
        let scripts = self.scripts_of(step);
        let script = scripts.iter().find(|it| it.style.environment_key() == named[1].name)?;
        let all = script.environment()?;
        let variable =
            all.iter().find(|it| it.name.text() == Some(named[2].name) && !it.is_secret)?;
        Some((variable.name.text()?, variable.value, step.id))
    }
}
