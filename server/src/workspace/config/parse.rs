//! Parses the configuration. `schemas/harnesslint.schema.json` describes the same keys to editors.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_yaml::Value;

use super::field::{Field, Problem};
use super::inherit::Parent;
use super::{
    Config, ConfigError, Exclude, Ignore, Include, Input, PatternIndex, Patterns, Unsaved,
};
use crate::model::catalogue::Catalogue;
use crate::rules::{Rule, Severity, WorkspaceFacts};
use crate::syntax::Tree;
use crate::workspace::names::{nearest_rule, rule_named};
use crate::workspace::{file, paths::absolute};

pub const KEYS: [&str; 11] = [
    "extends",
    "enforce",
    "baseline",
    "policies",
    "rules",
    "exclude",
    "include",
    "ignore",
    "feature-flags",
    "workspaces",
    "schema",
];
pub const IGNORE_KEYS: [&str; 4] = ["rules", "paths", "identifiers", "reason"];
pub const WORKSPACE_KEYS: [&str; 2] = ["connector", "public-repository"];
pub const FEATURE_FLAGS: [&str; 1] = ["CDS_CONTAINER_STEP_GROUP_STAGE_TIMEOUT"];
pub const LEVELS: [&str; 4] = ["error", "warning", "info", "off"];

/// Counted each time that one is named, directly or not.
const MAX_EXTENDED: usize = 50;

/// `children` are the files that extend this one, the farthest first.
pub fn parse(
    path: &Path,
    text: &str,
    children: &[&Path],
    unsaved: &Unsaved<'_>,
) -> Result<Config, ConfigError> {
    let error = |range, message| ConfigError::new(path, text, range, message);
    let mut config = Config { path: path.to_owned(), text: text.to_owned(), ..Config::default() };
    let tree = Tree::parse(text.to_owned());
    // libyaml takes quadratic time to find out.
    if let Some(limit) = tree.refusal() {
        return Err(error(0..0, format!("cannot read the configuration: {limit}")));
    }
    let root: Value = serde_yaml::from_str(text).map_err(|invalid| {
        let range = error_range(text, &invalid);
        let message = syntax_message(&invalid, &text[range.start..]);
        error(range, message)
    })?;
    read(&Field::root(&root, tree.documents().next()), &mut config, children, unsaved)
        .map_err(|it| ConfigError { suggestion: it.suggestion, ..error(it.range, it.message) })?;
    Ok(config)
}

/// An editor's text of a configuration file, else that on disk.
pub fn read_text(path: &Path, unsaved: &Unsaved<'_>) -> Result<String, file::ReadError> {
    unsaved(path).map_or_else(|| Ok(file::read(path)?.text), Ok)
}

/// The token that an error points at.
fn error_range(text: &str, error: &serde_yaml::Error) -> Range<usize> {
    let start = error.location().map_or(0, |location| location.index());
    let Some(rest) = text.get(start..) else { return 0..0 };
    start..start + rest.find([' ', '\t', '\r', '\n', ':', ',', ']', '}']).unwrap_or(rest.len())
}

fn syntax_message(error: &serde_yaml::Error, from_there: &str) -> String {
    if from_there.starts_with('*') {
        return "invalid YAML: put a pattern that starts with `*` in quotes".into();
    }
    if from_there.starts_with('\t') {
        return "invalid YAML: indent with spaces, not tabs".into();
    }
    let text = error.to_string();
    format!("invalid YAML: {}", text.split(" at line ").next().unwrap_or(&text))
}

fn read(
    root: &Field,
    config: &mut Config,
    children: &[&Path],
    unsaved: &Unsaved<'_>,
) -> Result<(), Problem> {
    let [
        extends,
        enforce,
        baseline,
        policies,
        rules,
        exclude,
        include,
        ignore,
        flags,
        workspaces,
        schema,
    ] = root.fields(KEYS)?;
    let file: Arc<Path> = config.path.as_path().into();
    let settings = &mut config.settings;
    let mut levels = Vec::new();
    for (name, value) in rules.map(|rules| rules.entries()).transpose()?.unwrap_or_default() {
        settings.levels.insert(rule(&name)?.name, level(&value)?);
        levels.push((rule(&name)?, value.range()));
    }
    if let Some(exclude) = exclude {
        let patterns = patterns(&exclude.items())?;
        config.excludes.push(Exclude { file: file.clone(), patterns, spares_enforced: false });
    }
    let folder = file.parent().unwrap_or(Path::new(""));
    for item in include.iter().flat_map(Field::items) {
        let given = item.text()?;
        let refusal = |why| item.problem(format!("cannot include `{given}`: {why}"));
        config.include.push(Include::new(Path::new(given), folder).map_err(refusal)?);
    }
    for entry in ignore.iter().flat_map(Field::items) {
        config.ignores.extend(ignores(&entry, &file)?);
    }
    if let Some(flags) = flags
        && let [Some(stage_timeout)] = flags.fields(FEATURE_FLAGS)?
    {
        settings.stage_timeout_flag = Some(stage_timeout.boolean()?);
    }
    for (name, facts) in workspaces.map(|all| all.entries()).transpose()?.unwrap_or_default() {
        settings.workspaces.insert(name.text()?.to_owned(), workspace(&facts)?);
    }
    if let Some(schema) = schema {
        let given = schema.text()?;
        let catalogue = Catalogue::from_schema_path(&folder.join(given))
            .map_err(|why| schema.problem(format!("cannot use the schema `{given}`: {why}")))?;
        settings.catalogue = Some(Arc::new(catalogue));
    }
    if let Some(baseline) = baseline {
        config.baseline_path = Some((path_from(&file, &baseline)?, baseline.range()));
    }
    let [policies, enforce, extends] =
        [policies, enforce, extends].map(|it| it.map(|it| it.items()).unwrap_or_default());
    for (policy, pattern) in super::policies::read(&policies, folder, &mut config.inputs)? {
        config.add_policy(policy, pattern.range());
    }
    let enforce = enforced(&enforce, config)?;
    config.inherit(parents(&extends, &file, children, unsaved)?, &levels, &enforce);
    config.ignores_by_path = PatternIndex::new(config.ignores.iter().map(|it| it.paths.as_ref()));
    Ok(())
}

fn path_from(file: &Path, given: &Field) -> Result<PathBuf, Problem> {
    Ok(absolute(&file.parent().unwrap_or(Path::new("")).join(given.text()?)))
}

fn enforced(names: &[Field], config: &Config) -> Result<Vec<&'static Rule>, Problem> {
    let enforced = |name: &Field| match rule(name)? {
        rule if config.settings.levels.get(rule.name) == Some(&None) => {
            Err(name.problem(format!("`{}` is both enforced and `off` in this file", rule.name)))
        }
        rule => Ok(rule),
    };
    names.iter().map(enforced).collect()
}

fn parents(
    items: &[Field],
    file: &Path,
    children: &[&Path],
    unsaved: &Unsaved<'_>,
) -> Result<Vec<Parent>, Problem> {
    let chain = [children, &[file]].concat();
    let (mut parents, mut count) = (Vec::new(), children.len());
    for item in items {
        let (name, path) = (item.text()?, path_from(file, item)?);
        let refusal = |why: &str| item.problem(format!("cannot extend `{name}`: {why}"));
        if chain.contains(&path.as_path()) {
            return Err(refusal("that makes a cycle, since it leads back to this file"));
        }
        count += 1;
        if count > MAX_EXTENDED {
            return Err(refusal(&format!("the limit is {MAX_EXTENDED} extended files")));
        }
        let input = Input::of(&path);
        let text = read_text(&path, unsaved).map_err(|why| match name.contains("://") {
            true => refusal("nothing is downloaded; check the file out and give its path"),
            false => refusal(&why.to_string()),
        })?;
        let mut config = parse(&path, &text, &chain, unsaved).map_err(|error| {
            item.problem(format!("in {name}:{}:{}: {}", error.line, error.column, error.message))
        })?;
        count += config.extended.len();
        config.inputs.push(input);
        parents.push(Parent { config, name: name.to_owned(), range: item.range() });
    }
    Ok(parents)
}

fn rule(name: &Field) -> Result<&'static Rule, Problem> {
    let text = name.text()?;
    rule_named(text).map_err(|message| name.problem(message).suggesting(nearest_rule(text)))
}

fn level(value: &Field) -> Result<Option<Severity>, Problem> {
    if let Ok(false) = value.boolean() {
        return Ok(None);
    }
    let severities = [Severity::Error, Severity::Warning, Severity::Info];
    Ok(severities.get(value.one_of("severity", &LEVELS)?).copied())
}

fn patterns(items: &[Field]) -> Result<Patterns, Problem> {
    let texts = items.iter().map(Field::text).collect::<Result<Vec<_>, _>>()?;
    Patterns::new(&texts).map_err(|(index, why)| {
        items[index].problem(format!("invalid pattern `{}`: {why}", texts[index]))
    })
}

fn ignores(entry: &Field, file: &Arc<Path>) -> Result<Vec<Ignore>, Problem> {
    let incomplete = || {
        entry.problem(
            "an `ignore` entry needs `rules`, and `paths` or `identifiers`; \
             to turn a rule off everywhere, set it to `off` under `rules`"
                .into(),
        )
    };
    entry.entries().map_err(|_| incomplete())?;
    let [rules, paths, identifiers, reason] = entry.fields(IGNORE_KEYS)?;
    reason.map(|reason| reason.text()).transpose()?;
    let [rules, paths, identifiers] = [rules, paths, identifiers].map(|it| it.map(|it| it.items()));
    let rules = rules.filter(|rules| !rules.is_empty()).ok_or_else(incomplete)?;
    if paths.is_none() && identifiers.is_none() {
        return Err(incomplete());
    }
    let paths = paths.map(|items| patterns(&items)).transpose()?;
    let identifiers: Option<Vec<_>> = identifiers
        .map(|items| items.iter().map(|item| item.text().map(str::to_owned)).collect())
        .transpose()?;
    let ignore = |name: Field| {
        let (paths, identifiers) = (paths.clone(), identifiers.clone());
        let (file, range) = (file.clone(), name.range());
        Ok(Ignore { rule: rule(&name)?, paths, identifiers, file, offset: range.start, range })
    };
    rules.into_iter().map(ignore).collect()
}

fn workspace(facts: &Field) -> Result<WorkspaceFacts, Problem> {
    let [connector, public] = facts.fields(WORKSPACE_KEYS)?;
    Ok(WorkspaceFacts {
        connector: connector.map(|it| it.text().map(str::to_owned)).transpose()?,
        public_repository: public.map(|it| it.boolean()).transpose()?,
    })
}
