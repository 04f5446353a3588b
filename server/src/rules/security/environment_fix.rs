//! The fix of `script-injection`: expressions move from a step's scripts into its environment.

use itertools::Itertools;

use crate::analysis::Run;
use crate::analysis::scripts::{Injection, Shell, read_from_environment};
use crate::edit::{Content, Op};
use crate::project::{Script, ScriptStyle, StepVariable};
use crate::rules::Change;
use crate::syntax::shell::is_name;
use crate::syntax::{Kind, Node, Style};

/// Of one step. The next round of fixes takes the rest.
const MAX_EXPRESSIONS: usize = 32;
/// The shell sets names that start with these words, or programs read them, so an outsider must not.
const RESERVED: &str = "AWS BASH CDPATH CI CLASSPATH DEBUG DOCKER DRONE EDITOR ENV EUID GIT GROUPS \
    HARNESS HOME HOSTNAME HTTP HTTPS IFS JAVA KUBECONFIG LANG LD LINENO MAKEFLAGS NODE NPM OLDPWD PATH \
    PIP PLUGIN PPID PS4 PWD PYTHONPATH RANDOM REPLY SECONDS SHELL SHELLOPTS TERM TF TMPDIR TZ UID USER";

/// One fix for the whole step, so that two cannot add the same name.
pub struct EnvironmentFix {
    pub title: String,
    pub change: Change,
    /// The positions of the injections that it ends.
    pub corrected: Vec<usize>,
}

impl EnvironmentFix {
    /// `injections` are of one step.
    pub fn new<'a>(run: &Run<'a>, injections: &[Injection<'_, 'a>]) -> Option<Self> {
        let first = injections.first()?.script;
        let (settings, environment) = (first.settings(), first.environment()?);
        let given = run.environment_names(first)?;
        let (mut ops, mut corrected, mut added) =
            (Vec::new(), Vec::new(), Vec::<(String, &str)>::new());
        let (mut names, scripts) = (Vec::new(), run.scripts_of(&run.units[first.unit]));
        let shells: Vec<_> = scripts.iter().map(Shell::of).collect();
        for (index, injection) in injections.iter().enumerate().take(MAX_EXPRESSIONS) {
            let Injection { script, part, trace } = injection;
            let expression = &script.text[part.clone()];
            let known = existing_name(&environment, expression);
            let known = known
                .filter(|name| scripts.iter().all(|it| only_reads(it.text, name)))
                .map(String::from);
            let known =
                known.or_else(|| Some(added.iter().find(|it| it.1 == expression)?.0.clone()));
            let is_free = |name: &String| {
                !given.contains(&&**name)
                    && added.iter().all(|(other, _)| other != name)
                    && scripts.iter().all(|it| !it.text.contains(&**name))
            };
            let name = known.clone().or_else(|| candidates(injection).find(is_free))?;
            let own = scripts.iter().position(|it| it.value.node == script.value.node)?;
            let shell = shells[own].as_ref();
            let read = is_editable(run, script)
                .then(|| read_from_environment(script, shell, part, &name, &trace.other_text));
            let Some((replaced, text)) = read.flatten() else { continue };
            ops.push(Op::patch(script.value.node, replaced, text));
            corrected.push(index);
            names.push(name.clone());
            if known.is_none() {
                added.push((name, expression));
            }
        }
        ops.extend(declarations(first, &added)?);
        let title = match &names.into_iter().unique().collect_vec()[..] {
            [] => return None,
            [name] => format!("Pass it as the environment variable `{name}`"),
            names => format!("Pass {} values as environment variables", names.len()),
        };
        Some(Self { title, change: Change::of(&[settings], ops)?, corrected })
    }
}

/// Not if a caller supplies the script, or another step shares it through an alias.
fn is_editable<'a>(run: &Run<'a>, script: &Script<'a>) -> bool {
    let (node, settings) = (script.value.node, script.settings().node);
    let mut inside = node.ancestors().take_while(|it| *it != settings);
    run.units[script.unit].template.is_none()
        && settings.kind() == Kind::Mapping
        && settings.contains(node)
        && inside.all(|it| !it.is_aliased() && it.style() != Style::Alias)
}

/// A variable of the step that has the expression's value already.
fn existing_name<'a>(environment: &[StepVariable<'a>], expression: &str) -> Option<&'a str> {
    environment.iter().filter(|it| !it.is_secret).find_map(|variable| {
        let name = variable.name.text().filter(|name| is_name(name))?;
        let reads_it = ["environmentVariables", "envVariables"]
            .iter()
            .any(|key| expression == format!("<+spec.{key}.{name}>"));
        (reads_it || variable.value.text() == Some(expression)).then_some(name)
    })
}

/// Whether a script leaves a variable as the step gave it.
fn only_reads(script: &str, name: &str) -> bool {
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_';
    script.match_indices(name).all(|(at, _)| {
        let (before, after) = (&script[..at], &script[at + name.len()..]);
        let is_other = before.ends_with(is_in_name) || after.starts_with(is_in_name);
        is_other || before.ends_with(['$', '{', '.', ':', '"', '\'']) && !after.starts_with('=')
    })
}

/// `PR_TITLE` for `trigger.prTitle`, then `PR_TITLE_2` and so on.
fn candidates(Injection { trace, .. }: &Injection<'_, '_>) -> impl Iterator<Item = String> + use<> {
    let path = match trace.source.split_once('(') {
        Some((method, _)) => method.rsplit_once('.').map_or(method, |(path, _)| path),
        None => &trace.source,
    };
    let last =
        path.rsplit(['.', '[']).find(|it| it.contains(char::is_alphabetic)).unwrap_or_default();
    let (mut stem, mut previous) = (String::new(), ' ');
    for character in trace.steps.first().map_or(last, |(name, _)| name).chars() {
        if previous.is_ascii_lowercase() && character.is_ascii_uppercase() {
            stem.push('_');
        }
        stem.push(character.to_ascii_uppercase());
        previous = character;
    }
    let stem = stem.replace(|it: char| !it.is_ascii_alphanumeric(), "_");
    let stem = stem.trim_matches('_');
    let is_reserved = RESERVED.split(' ').any(|word| stem.split('_').next() == Some(word));
    let stem =
        if is_reserved || !is_name(stem) { format!("INPUT_{stem}") } else { stem.to_owned() };
    (1..100).map(move |number| if number == 1 { stem.clone() } else { format!("{stem}_{number}") })
}

fn declarations(script: &Script<'_>, added: &[(String, &str)]) -> Option<Vec<Op>> {
    let (settings, key) = (script.settings().node, script.style.environment_key());
    let is_list = script.style == ScriptStyle::Delegate;
    let item = |(name, expression): &(String, &str)| {
        let fields = [("name", &**name), ("type", "String"), ("value", expression)];
        Content::mapping(fields.map(|(key, text)| (key, Content::text(text))))
    };
    let entries = added.iter().map(|(name, expression)| (&**name, Content::text(*expression)));
    let whole = || match is_list {
        true => Content::Sequence(added.iter().map(item).collect()),
        false => Content::mapping(entries.clone()),
    };
    let is_shared =
        |node: Node<'_>| node.is_aliased() || node.target() != node || !settings.contains(node);
    Some(match settings.get(key) {
        _ if added.is_empty() => Vec::new(),
        None => vec![Op::insert_entry(settings, "", key, whole())],
        Some(old) if is_shared(old) => return None,
        Some(old) if old.children().next().is_none() => {
            vec![Op::insert_entry(settings, key, key, whole()), Op::remove(old)]
        }
        Some(old) if is_list != (old.kind() == Kind::Sequence) => return None,
        Some(list) if is_list => {
            added.iter().map(|it| Op::insert_item(list, list.items().count(), item(it))).collect()
        }
        Some(mapping) => {
            entries.map(|(name, value)| Op::insert_entry(mapping, "", name, value)).collect()
        }
    })
}
