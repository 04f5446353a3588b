//! Works out what each part of an expanded pipeline means: what its expressions read and when, and
//! under which conditions, loops and container it runs.
//!
//! A unit is known by its `name`, which the generator keeps unique and no path uses. So a unit can
//! be found again after a move, and two units can share an identifier.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::{items, text};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    Variable {
        owner: String,
        name: String,
    },
    /// A step's output, status or other field.
    Step {
        name: String,
        field: String,
    },
    Axis {
        owner: String,
        name: String,
    },
    /// What is the same anywhere in a stage, such as `org.identifier`.
    BuiltIn(String),
    /// The last name of a path that leads nowhere.
    Nothing(String),
}

pub struct Read {
    pub source: Source,
    /// Whether the source has its value by the time it is read.
    pub is_ready: bool,
}

pub struct Meaning {
    /// By the key whose value holds the expression. A variable is followed by what it reads.
    pub reads: BTreeMap<String, Vec<Read>>,
    /// The units, from this one outwards, that have a condition, a loop or a container.
    pub conditions: Vec<String>,
    pub loops: Vec<String>,
    pub containers: Vec<String>,
    pub is_privileged: bool,
    pub is_group: bool,
    /// In seconds.
    pub timeout: Option<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Pipeline,
    Stage,
    Group,
    Parallel,
    Step,
}

struct Unit<'a> {
    kind: Kind,
    body: &'a Value,
    parent: Option<usize>,
}

/// Units in the order in which they are written.
struct Run<'a>(Vec<Unit<'a>>);

pub fn meanings(pipeline: &Value) -> BTreeMap<String, Meaning> {
    let mut run = Run(Vec::new());
    run.add(Kind::Pipeline, pipeline, None);
    let mut all = BTreeMap::new();
    for id in (0..run.0.len()).filter(|&id| run.0[id].kind != Kind::Parallel) {
        let twin = all.insert(run.name(id), run.meaning(id));
        assert!(twin.is_none(), "two units are named `{}`", run.name(id));
    }
    all
}

impl<'a> Run<'a> {
    fn add(&mut self, kind: Kind, body: &'a Value, parent: Option<usize>) {
        let id = self.0.len();
        self.0.push(Unit { kind, body, parent });
        let list = match kind {
            Kind::Pipeline => &body["stages"],
            Kind::Stage => &body["spec"]["execution"]["steps"],
            Kind::Group => &body["steps"],
            Kind::Parallel => body,
            Kind::Step => return,
        };
        let wrappers = [
            ("stage", Kind::Stage),
            ("stepGroup", Kind::Group),
            ("parallel", Kind::Parallel),
            ("step", Kind::Step),
        ];
        for item in items(list) {
            let wrapped = wrappers.iter().find_map(|&(key, kind)| Some((kind, item.get(key)?)));
            // A step that lacks its wrapper is read as it was meant.
            let (kind, body) = wrapped.unwrap_or((Kind::Step, item));
            self.add(kind, body, Some(id));
        }
    }

    fn name(&self, id: usize) -> String {
        text(&self.0[id].body["name"]).to_owned()
    }

    /// Itself first.
    fn ancestors(&self, id: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(id), |&id| self.0[id].parent)
    }

    fn enclosing(&self, id: usize, kinds: &[Kind]) -> Option<usize> {
        self.ancestors(id).find(|&it| kinds.contains(&self.0[it].kind))
    }

    fn ends_before(&self, source: usize, reader: usize) -> bool {
        let common = self.ancestors(source).find(|&it| self.ancestors(reader).any(|own| own == it));
        source < reader
            && common.is_some_and(|it| it != source && self.0[it].kind != Kind::Parallel)
    }

    fn meaning(&self, id: usize) -> Meaning {
        let body = self.0[id].body;
        let having = |key: &str, detail: fn(&Value) -> String| {
            let describe = |it| Some(self.name(it) + &detail(self.0[it].body.get(key)?));
            self.ancestors(id).filter_map(describe).collect()
        };
        let mut reads = BTreeMap::new();
        self.collect(id, "", body, &mut reads);
        Meaning {
            reads,
            // A condition's paths may be rewritten, so its text is left to `reads`.
            conditions: having("when", |it| format!(" on {}", text(&it["stageStatus"]))),
            loops: having("strategy", |it| format!(" {it}")),
            containers: having("stepGroupInfra", |_| String::new()),
            is_privileged: body["spec"]["privileged"] == true,
            is_group: self.0[id].kind == Kind::Group,
            timeout: body["timeout"].as_str().map(seconds),
        }
    }

    fn collect(&self, id: usize, key: &str, value: &Value, all: &mut BTreeMap<String, Vec<Read>>) {
        match value {
            _ if matches!(key, "stages" | "steps") => {}
            Value::Object(it) => it.iter().for_each(|(key, it)| self.collect(id, key, it, all)),
            Value::Array(list) => list.iter().for_each(|it| self.collect(id, key, it, all)),
            Value::String(text) => {
                let reads = self.reads(id, text, key == "condition");
                if !reads.is_empty() {
                    all.entry(key.into()).or_default().extend(reads);
                }
            }
            _ => {}
        }
    }

    fn reads(&self, reader: usize, text: &str, is_condition: bool) -> Vec<Read> {
        let resolve = |path: Vec<&str>| {
            self.resolve(reader, &path).unwrap_or_else(|| {
                let source = Source::Nothing(path[path.len() - 1].into());
                vec![Read { source, is_ready: false }]
            })
        };
        paths(text, is_condition).into_iter().flat_map(resolve).collect()
    }

    fn resolve(&self, reader: usize, path: &[&str]) -> Option<Vec<Read>> {
        let ready = |source| Some(vec![Read { source, is_ready: true }]);
        let (mut unit, mut rest) = match *path {
            ["input"] | ["org" | "project" | "workspace", "identifier"] => {
                return ready(Source::BuiltIn(path.join(".")));
            }
            ["matrix", name] | ["repeat", name @ "item"] => {
                let has_axis = |&it: &usize| {
                    let axes = &self.0[it].body["strategy"][path[0]];
                    axes.get(if path[0] == "repeat" { "items" } else { name }).is_some()
                };
                let owner = self.name(self.ancestors(reader).find(has_axis)?);
                return ready(Source::Axis { owner, name: name.into() });
            }
            ["exportedVariables", alias] => return self.exported(reader, alias),
            ["pipeline", ..] => (0, &path[1..]),
            ["stage" | "execution", ..] => (self.enclosing(reader, &[Kind::Stage])?, &path[1..]),
            ["stepGroup", ..] => (self.enclosing(reader, &[Kind::Group])?, &path[1..]),
            ["steps", ..] => (self.enclosing(reader, &[Kind::Group, Kind::Stage])?, path),
            _ => return None,
        };
        while self.0[unit].kind != Kind::Step {
            (unit, rest) = match rest {
                ["spec", "execution", rest @ ..] => (unit, rest),
                ["stages" | "steps", name, rest @ ..] => (self.child(unit, name)?, rest),
                ["variables", name] => {
                    let variables = items(&self.0[unit].body["variables"]);
                    let variable = variables.iter().find(|it| it["name"] == *name)?;
                    let owner = self.name(unit);
                    let mut reads = ready(Source::Variable { owner, name: name.to_string() })?;
                    // A variable's value is evaluated when it is read.
                    reads.extend(self.reads(reader, text(&variable["value"]), false));
                    return Some(reads);
                }
                _ => return None,
            };
        }
        Some(self.step_field(reader, unit, rest.join(".")))
    }

    fn step_field(&self, reader: usize, step: usize, field: String) -> Vec<Read> {
        let source = Source::Step { name: self.name(step), field };
        vec![Read { source, is_ready: self.ends_before(step, reader) }]
    }

    /// `parallel` adds no segment to a path, and a loop's copies have a suffix.
    fn child(&self, parent: usize, segment: &str) -> Option<usize> {
        let owners = [Kind::Pipeline, Kind::Stage, Kind::Group];
        (1..self.0.len()).find(|&id| {
            let unit = &self.0[id];
            let suffix = unit.body["identifier"].as_str().and_then(|it| segment.strip_prefix(it));
            let is_copy = suffix == Some("_0") && unit.body.get("strategy").is_some();
            (suffix == Some("") || is_copy)
                && unit.parent.and_then(|it| self.enclosing(it, &owners)) == Some(parent)
        })
    }

    /// An alias is `SCOPE.KEY.NAME`, and is seen only within that scope of the step that exports it.
    fn exported(&self, reader: usize, alias: &str) -> Option<Vec<Read>> {
        let [scope, key, name] = alias.split('.').collect::<Vec<_>>()[..] else { return None };
        let kind = match scope {
            "pipeline" => Kind::Pipeline,
            "stage" => Kind::Stage,
            _ => Kind::Group,
        };
        let own_scope = self.enclosing(reader, &[kind])?;
        let step = (0..self.0.len()).find(|&id| {
            let export = &self.0[id].body["spec"]["outputAlias"];
            export["key"] == key
                && text(&export["scope"]).eq_ignore_ascii_case(scope)
                && self.enclosing(id, &[kind]) == Some(own_scope)
        })?;
        Some(self.step_field(reader, step, format!("output.outputVariables.{name}")))
    }
}

/// The segments of each path in a text. A condition is code even outside `<+` and `>`.
fn paths(text: &str, is_condition: bool) -> Vec<Vec<&str>> {
    let (mut found, mut rest, mut depth) = (Vec::new(), text, usize::from(is_condition));
    while let Some(first) = rest.chars().next() {
        if let Some(inner) = rest.strip_prefix("<+") {
            (rest, depth) = (inner, depth + 1);
        } else if depth > 0 && first == '"' {
            rest = rest[1..].split_once('"').unwrap().1;
        } else if depth > 0 && first.is_ascii_alphabetic() {
            found.push(take_path(&mut rest));
        } else {
            depth = depth.saturating_sub(usize::from(first == '>'));
            rest = &rest[first.len_utf8()..];
        }
    }
    found
}

fn take_path<'a>(rest: &mut &'a str) -> Vec<&'a str> {
    let word = |text: &'a str| {
        text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len()))
    };
    let next = |text: &'a str| {
        let quoted = [("[\"", "\"]"), (".get(\"", "\")"), (".getValue(\"", "\")")];
        let quoted =
            quoted.iter().find_map(|(open, close)| text.strip_prefix(open)?.split_once(close));
        quoted.or_else(|| text.strip_prefix('.').map(word))
    };
    let steps: Vec<_> = std::iter::successors(Some(word(rest)), |(_, rest)| next(rest)).collect();
    *rest = steps[steps.len() - 1].1;
    steps.into_iter().map(|(segment, _)| segment).collect()
}

fn seconds(duration: &str) -> u64 {
    let part = |part: &str| {
        let (number, unit) = part.trim().split_at(part.trim().len() - 1);
        let units = [("s", 1), ("m", 60), ("h", 3_600), ("d", 86_400), ("w", 604_800)];
        number.parse::<u64>().unwrap() * units.iter().find(|it| it.0 == unit).unwrap().1
    };
    duration.split_inclusive(char::is_alphabetic).map(part).sum()
}
