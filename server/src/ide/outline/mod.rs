//! The outline of a file, and the symbols of a project.
//!
//! It goes by the text alone, so input sets and template inputs have an outline too.

use std::ops::Range;

use itertools::Itertools;

use super::{Symbol, SymbolKind, WorkspaceSymbol};
use crate::analysis::Project;
use crate::model::{Dialect, Entity, EntityKind};
use crate::project::{FileId, Location};
use crate::syntax::{Kind, Node, Style, Tree};

/// The keys under which inputs repeat what is defined elsewhere.
const ECHOES: [&str; 2] = ["templateInputs", "inputs"];

/// The keys that may name a symbol, best first.
const NAMES: [&str; 3] = ["identifier", "id", "name"];

/// The keys that say what a v1 step does.
const V1_ACTIONS: [&str; 8] =
    ["queue", "approval", "barrier", "wait", "run", "run-test", "background", "clone"];

pub fn outline(project: &Project, file: FileId) -> Vec<Symbol> {
    project.entities_in(file).flat_map(|(_, entity)| symbols_of(entity, true)).collect()
}

/// What is defined under a name that holds the query's characters in order. Best first.
pub fn workspace_symbols(project: &Project, query: &str) -> Vec<WorkspaceSymbol> {
    let query = query.trim().to_lowercase();
    let mut found = Vec::new();
    for (id, entity) in project.entities() {
        collect(symbols_of(entity, false), "", id.file, &query, &mut found);
    }
    found.into_iter().sorted_by_key(|(rank, _)| *rank).map(|(_, symbol)| symbol).collect()
}

fn collect(
    symbols: Vec<Symbol>,
    container: &str,
    file: FileId,
    query: &str,
    found: &mut Vec<(usize, WorkspaceSymbol)>,
) {
    for Symbol { name, kind, range, selection, children, detail } in symbols {
        // A `parallel` or a stage's rollback has no name of its own.
        if kind == SymbolKind::Group && detail.is_empty() || range == selection {
            collect(children, container, file, query, found);
            continue;
        }
        let inner = if container.is_empty() { name.clone() } else { format!("{container}.{name}") };
        if let Some(rank) = rank(&name.to_lowercase(), query) {
            let (container, place) = (container.to_owned(), Location { file, range: selection });
            found.push((rank, WorkspaceSymbol { name, kind, container, place }));
        }
        collect(children, &inner, file, query, found);
    }
}

fn rank(name: &str, query: &str) -> Option<usize> {
    let mut letters = name.chars();
    let in_order = query.chars().filter(|&c| c != ' ').all(|wanted| letters.any(|c| c == wanted));
    let fits = [name == query, name.starts_with(query), name.contains(query), in_order];
    fits.iter().position(|&it| it)
}

fn symbols_of(entity: Entity<'_>, with_echoes: bool) -> Vec<Symbol> {
    let outliner = Outliner { is_v1: entity.dialect == Dialect::V1, with_echoes };
    let word = match entity.kind {
        EntityKind::Fragment => {
            return outliner
                .item(entity.root, None)
                .unwrap_or_else(|| outliner.inside(entity.root, true));
        }
        EntityKind::Pipeline => "pipeline",
        EntityKind::Template => "template",
        EntityKind::InputSet => "input set",
        EntityKind::Overlay => "overlay",
        EntityKind::Trigger => "trigger",
        EntityKind::Deployment(kind) => kind.word(),
    };
    let mut children = Vec::new();
    if with_echoes || entity.target().is_none() {
        let embedded = entity.input_yaml.into_iter().flat_map(Tree::documents);
        children.extend(
            [entity.body].into_iter().chain(embedded).flat_map(|it| outliner.inside(it, true)),
        );
    }
    let facts = [Some(word), entity.body.text_of("type"), entity.version()];
    let fallback = entity.body.key().unwrap_or(entity.root);
    vec![symbol(SymbolKind::Entity, entity.root, (entity.body, fallback), word, &facts, children)]
}

struct Outliner {
    is_v1: bool,
    with_echoes: bool,
}

impl Outliner {
    /// The symbols below a node. `variables` count only where a pipeline, stage or group has them.
    fn inside(&self, node: Node<'_>, has_variables: bool) -> Vec<Symbol> {
        if node.style() == Style::Alias {
            return Vec::new();
        }
        let list = node.key().and_then(Node::text);
        let item = |item| self.item(item, list).unwrap_or_else(|| self.inside(item, false));
        let entry = |(key, value)| self.entry(node, key, value, has_variables);
        node.items().flat_map(item).chain(node.entries().flat_map(entry)).collect()
    }

    fn entry(
        &self,
        node: Node<'_>,
        key: Node<'_>,
        value: Node<'_>,
        has_variables: bool,
    ) -> Vec<Symbol> {
        match key.text().unwrap_or_default() {
            _ if value.style() == Style::Alias => Vec::new(),
            "variables" if has_variables && !self.is_v1 => {
                value.items().filter_map(variable).collect()
            }
            "inputs" if has_variables && self.is_v1 => value.entries().filter_map(input).collect(),
            name if ECHOES.contains(&name) && !self.with_echoes => Vec::new(),
            name @ ("rollbackSteps" | "rollback" | "provisioner") => {
                let children = self.inside(value, false);
                let group = symbol(SymbolKind::Group, key, (key, key), name, &[], children);
                let group = Symbol { range: entry_range(key, value), ..group };
                if group.children.is_empty() { Vec::new() } else { vec![group] }
            }
            "inputs" => self.inside(value, !self.is_v1),
            "pipeline" | "template" | "templateInputs" => self.inside(value, has_variables),
            "spec" if node.get("versionLabel").is_some() => self.inside(value, has_variables),
            _ => self.inside(value, false),
        }
    }

    /// The symbol for an item of the list under `list`, if it is a stage, a step or a group of them.
    fn item(&self, item: Node<'_>, list: Option<&str>) -> Option<Vec<Symbol>> {
        let wrappers = [
            ("stage", SymbolKind::Stage),
            ("step", SymbolKind::Step),
            ("stepGroup", SymbolKind::Group),
            ("insert", SymbolKind::Group),
            ("parallel", SymbolKind::Group),
            ("group", SymbolKind::Group),
        ];
        let wrappers = if self.is_v1 { &wrappers[4..] } else { &wrappers[..5] };
        let own = |word: &str| item.entries().find(|(key, _)| key.text() == Some(word));
        let wrapped = wrappers.iter().find_map(|&(word, kind)| Some((word, kind, own(word)?)));
        let (word, kind, (key, body)) = match (wrapped, list) {
            _ if item.style() == Style::Alias => return None,
            (Some((word, kind, (key, _))), _) if self.is_v1 => (word, kind, (key, item)),
            (Some(found), _) => found,
            (None, Some("stages")) if self.is_v1 => ("stage", SymbolKind::Stage, (item, item)),
            (None, Some("steps" | "rollback")) if self.is_v1 => {
                ("step", SymbolKind::Step, (item, item))
            }
            _ => return None,
        };
        let children =
            if kind == SymbolKind::Step { Vec::new() } else { self.inside(body, !self.is_v1) };
        let action = V1_ACTIONS.into_iter().find(|it| self.is_v1 && body.get(it).is_some());
        let text_at = |path| body.at(path)?.text();
        let called =
            ["template.templateRef", "template.uses", "uses"].into_iter().find_map(text_at);
        let is_named = NAMES.iter().any(|it| body.get(it).is_some());
        let noun = if word == "stepGroup" { "step group" } else { word };
        let group = (kind == SymbolKind::Group && is_named).then_some(noun);
        let what = body.text_of("type").or(action).or(called).or(group);
        let is_iacm = what.is_some_and(|it| it.starts_with("IACM"));
        let command = text_at("spec.command").filter(|_| is_iacm);
        let fallback = if self.is_v1 { what.unwrap_or(word) } else { word };
        Some(vec![symbol(kind, item, (body, key), fallback, &[what, command], children)])
    }
}

fn variable(item: Node<'_>) -> Option<Symbol> {
    let name = item.get("name").filter(|it| item.contains(*it))?;
    let label = name.text().filter(|it| !it.trim().is_empty())?;
    let facts = [item.text_of("type")];
    Some(symbol(SymbolKind::Variable, item, (name, name), label, &facts, Vec::new()))
}

fn input((key, value): (Node<'_>, Node<'_>)) -> Option<Symbol> {
    let label = key.text().filter(|it| !it.trim().is_empty())?;
    let own =
        symbol(SymbolKind::Variable, key, (key, key), label, &[value.text_of("type")], Vec::new());
    Some(Symbol { range: entry_range(key, value), ..own })
}

fn entry_range(key: Node<'_>, value: Node<'_>) -> Range<usize> {
    key.range().start..value.range().end.max(key.range().end)
}

/// Named by the identifier in `body`, else by its name, else as `word` at `fallback`.
fn symbol(
    kind: SymbolKind,
    whole: Node<'_>,
    (body, fallback): (Node<'_>, Node<'_>),
    word: &str,
    facts: &[Option<&str>],
    children: Vec<Symbol>,
) -> Symbol {
    let stated = |key: &str| {
        let node = body.get(key).filter(|it| it.kind() == Kind::Scalar && !it.is_null())?;
        Some((node.text().filter(|it| !it.trim().is_empty())?, node))
    };
    let named = NAMES.into_iter().find_map(stated);
    let (name, node) = named.unwrap_or((word, fallback));
    let title = stated("name").map(|(title, _)| title).filter(|&title| title != name);
    let facts = facts.iter().flatten().filter(|it| !it.is_empty()).map(|it| one_line(it));
    let detail = facts.chain(title.map(|it| format!("\"{}\"", one_line(it)))).join(" ");
    let selection = if whole.contains(node) { node.range() } else { whole.range() };
    Symbol { name: one_line(name), detail, kind, range: whole.range(), selection, children }
}

fn one_line(text: &str) -> String {
    text.split_whitespace().join(" ")
}

#[cfg(test)]
mod tests;
