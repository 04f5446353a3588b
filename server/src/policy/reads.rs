//! What a policy reads, told from the names in its text. That decides which entities it is for, and
//! whether it needs what only Harness's server knows.

use regorus::unstable::{Expr, Module};
use rustc_hash::FxHashSet;

use super::builtins;
use super::syntax::{Parts, Path, Refusal, head, text_of};
use crate::project::UnitKind;

/// The part of `input.metadata` that is the same on every save.
const KNOWN_METADATA: [&str; 2] = ["type", "action"];
/// Keys that the server adds to the YAML, or may take out of it.
const SERVER_KEYS: [&str; 3] = ["gitConfig", "connector", "templateInputs"];
/// Keys that the server adds under `infrastructure`. The first is also a key of a stage's `spec`.
const INFRASTRUCTURE_KEYS: [&str; 2] = ["environment", "infrastructureDefinition"];
/// Keys that a caller has whatever its template holds.
const CALLERS_KEYS: [&str; 12] = [
    "pipeline",
    "identifier",
    "name",
    "description",
    "tags",
    "orgIdentifier",
    "projectIdentifier",
    "template",
    "templateRef",
    "versionLabel",
    "metadata",
    "action",
];

pub struct Reads {
    pub pipelines: bool,
    pub templates: bool,
    keys: FxHashSet<String>,
    /// Whether it may reach keys that it does not name.
    searches: bool,
    /// Whether it may print a whole stage, and look through that text.
    searches_text: bool,
}

/// A key that a policy names, in a chain or in a text that could be split into one.
struct Mention<'a> {
    key: &'a str,
    before: Option<&'a str>,
    after: Option<&'a str>,
    expr: &'a Expr,
}

impl Reads {
    /// Only `deny`, and the rules that it uses, count.
    pub(super) fn of(module: &Module) -> Result<Self, Refusal> {
        let parts = used_by_deny(module)?;
        refuse_unknown_functions(module, &parts)?;
        let paths: Vec<_> = parts.exprs.iter().map(|&expr| (Path::of(expr), expr)).collect();
        let mentions: Vec<_> = paths.iter().flat_map(|(path, expr)| mentions(path, expr)).collect();
        let inputs: Vec<_> =
            paths.iter().filter(|(it, _)| it.variable() == Some("input")).collect();
        let takes_whole = inputs.iter().any(|(path, _)| path.key(0).is_none());
        if let Some(expr) = server_only(module, &paths, &mentions, takes_whole) {
            let reason = format!("it reads `{}`, which only Harness knows", expr.span().text());
            return Err(Refusal::at(expr.span(), reason));
        }

        let has_root = |root| inputs.iter().any(|(path, _)| path.key(0) == Some(root));
        let keys: FxHashSet<_> = mentions.iter().map(|it| it.key.to_owned()).collect();
        let is_other = |key| !["pipeline", "template", "metadata"].contains(&key);
        let other = inputs.iter().find(|(path, _)| path.key(0).is_some_and(is_other));
        let (pipelines, templates) = match (has_root("pipeline"), has_root("template"), other) {
            (false, false, Some((path, expr))) => {
                let root = path.key(0).unwrap_or_default();
                let reason =
                    format!("it reads `input.{root}`, so it is not for pipelines or templates");
                return Err(Refusal::at(expr.span(), reason));
            }
            (false, false, None) => {
                // It may pick its root by a variable, or tell the two apart by their type.
                let picks_root = inputs.iter().any(|(path, _)| path.keys.first() == Some(&None));
                let is_for_both = picks_root && keys.contains("template") || has_root("metadata");
                (true, is_for_both || !keys.contains("pipeline"))
            }
            (pipelines, templates, _) => (pipelines, templates),
        };
        let called: Vec<_> = parts.calls().map(|(name, _)| name.dotted()).collect();
        let calls = |is_wanted: fn(&str) -> bool| called.iter().any(|name| is_wanted(name));
        let searches = takes_whole
            || inputs.iter().any(|(path, _)| path.keys.get(1) == Some(&None))
            || calls(|name| {
                name == "walk" || name.starts_with("json.") || name.starts_with("object.")
            });
        let searches_text = calls(|name| name == "sprintf")
            && calls(|name| matches!(name, "contains" | "indexof") || name.starts_with("regex."));
        Ok(Self { pipelines, templates, keys, searches, searches_text })
    }

    /// Whether its answer may depend on what a template holds, by what calls that.
    pub fn may_enter_template(&self, caller: UnitKind) -> bool {
        let (has, is_whole_pipeline) = (|key| self.keys.contains(key), caller == UnitKind::Root);
        let is_callers = |key: &str| {
            CALLERS_KEYS.contains(&key)
                || (!is_whole_pipeline && ["stages", "stage", "parallel"].contains(&key))
        };
        let reaches_call = match caller {
            UnitKind::Root => true,
            UnitKind::Step | UnitKind::Group if !self.searches_text => {
                ["spec", "execution", "steps", "step", "stepGroup"].into_iter().any(has)
            }
            _ => has("stages") || has("spec"),
        };
        self.searches || (reaches_call && !self.keys.iter().all(|key| is_callers(key)))
    }
}

fn used_by_deny(module: &Module) -> Result<Parts<'_>, Refusal> {
    let (mut parts, mut names) = (Parts::default(), FxHashSet::from_iter(["deny"]));
    let mut unused: Vec<_> = module.policy.iter().map(|rule| &**rule).collect();
    while let Some(position) =
        unused.iter().position(|rule| head(rule).variable().is_some_and(|it| names.contains(it)))
    {
        let own = Parts::of_rules([unused.remove(position)]);
        for path in own.exprs.iter().map(|it| Path::of(it)).chain(own.calls().map(|it| it.0)) {
            names.extend(path.variable());
            names.extend(path.keys.iter().flatten().filter(|_| path.variable() == Some("data")));
        }
        parts.exprs.extend(own.exprs);
    }
    if unused.len() == module.policy.len() {
        return Err(Refusal::at(&module.package.span, "it has no `deny` rule".into()));
    }
    let imports = module.imports.iter().map(|import| &*import.refr);
    let is_read = |it: &&Expr| matches!(Path::of(it).variable(), Some("input" | "data"));
    parts.exprs.extend(imports.filter(is_read));
    Ok(parts)
}

fn refuse_unknown_functions(module: &Module, parts: &Parts<'_>) -> Result<(), Refusal> {
    let own: FxHashSet<_> = module.policy.iter().map(|rule| head(rule).dotted()).collect();
    for (name, call) in parts.calls().map(|(name, call)| (name.dotted(), call)) {
        let why = match name.as_str() {
            name if own.contains(name) || name.starts_with("data.") || builtins::exists(name) => {
                continue;
            }
            "time.now_ns" => "and only Harness knows when the file is saved",
            "http.send" | "net.lookup_ip_addr" | "opa.runtime" => {
                "and policies get no network, files or environment"
            }
            _ => "which harnesslint does not have",
        };
        return Err(Refusal::at(call.span(), format!("it calls `{name}`, {why}")));
    }
    Ok(())
}

fn mentions<'a>(path: &Path<'a>, expr: &'a Expr) -> Vec<Mention<'a>> {
    let is_word =
        |word: &str| !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || c == '_');
    let keys = match text_of(expr) {
        Some(text) if text.split('.').all(is_word) => text.split('.').map(Some).collect(),
        _ => path.keys.clone(),
    };
    let key = |position: Option<usize>| keys.get(position?).copied().flatten();
    let mention = |at: usize| {
        let (before, after) = (key(at.checked_sub(1)), key(Some(at + 1)));
        Some(Mention { key: key(Some(at))?, before, after, expr })
    };
    (0..keys.len()).filter_map(mention).collect()
}

/// The first expression that reads what the files do not hold. `takes_whole` says that `input` may
/// go by another name.
fn server_only<'a>(
    module: &Module,
    paths: &[(Path<'a>, &'a Expr)],
    mentions: &[Mention<'a>],
    takes_whole: bool,
) -> Option<&'a Expr> {
    let names_infrastructure = mentions.iter().any(|it| it.key == "infrastructure");
    let is_servers = |it: &&Mention<'_>| match it.key {
        "metadata" => {
            let is_of_input = takes_whole || Path::of(it.expr).variable() == Some("input");
            let is_known = it.after.is_some_and(|key| KNOWN_METADATA.contains(&key));
            is_of_input && it.before.is_none() && !is_known
        }
        key if INFRASTRUCTURE_KEYS.contains(&key) => {
            names_infrastructure && it.before.is_none_or(|key| key == "infrastructure")
        }
        key => SERVER_KEYS.contains(&key),
    };
    let package = format!("data.{}.", Path::of(&module.package.refr).dotted());
    let is_foreign = |(path, _): &&(Path<'_>, _)| match (path.variable(), path.key(0)) {
        (Some("data"), _) => !path.dotted().starts_with(&package),
        (Some("input"), Some("date" | "action")) => true,
        _ => false,
    };
    let foreign = || paths.iter().find(is_foreign).map(|(_, expr)| *expr);
    mentions.iter().find(is_servers).map(|it| it.expr).or_else(foreign)
}
