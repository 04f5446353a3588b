//! How v1 files name each other. A template or an input set holds no identifier of its own, so
//! its path has to tell.

use itertools::Itertools;

use super::{Scope, v1_step_type};
use crate::syntax::Node;

/// The keys under which a step may name the template that it uses.
pub const CALL_KEYS: [&str; 7] = ["template", "iacm", "action", "deploy", "build", "sto", "idp"];

/// The name and the version in `uses: NAME@VERSION`, unless it is one of Harness's IaCM steps.
pub fn template_reference(uses: &str) -> Option<(&str, Option<&str>)> {
    let parts = uses.split_once('@').map_or((uses, None), |(name, version)| (name, Some(version)));
    v1_step_type(uses).is_none().then_some(parts)
}

/// What a chain's `uses` names: `PIPELINE` or `ORG/PROJECT/PIPELINE`.
pub fn pipeline_reference(uses: &str) -> (&str, Scope<'_>) {
    let mut parts = uses.split('@').next().unwrap_or(uses).rsplit('/');
    (parts.next().unwrap_or(uses), Scope { project: parts.next(), org: parts.next() })
}

/// Whether a `uses` under this key, or in an item of this list, may name a template.
pub(super) fn holds_call(holder: Node<'_>) -> bool {
    holder.key().and_then(Node::text).is_none_or(|key| key == "step" || CALL_KEYS.contains(&key))
}

/// The file's name without its extension, then the folders around it.
fn parts(path: &str) -> [Option<&str>; 3] {
    let mut parts = path.rsplit(['/', '\\']);
    let stem = parts.next().map(|name| name.rsplit_once('.').map_or(name, |(stem, _)| stem));
    [stem, parts.next(), parts.next()].map(|part| part.filter(|it| !it.is_empty()))
}

/// The identifier of an entity that states none: its `name` if that is one word, else its file's.
pub(super) fn implied_identifier<'a>(body: Node<'a>, path: &'a str) -> Option<&'a str> {
    let [stem, ..] = parts(path);
    let is_word = |name: &&str| {
        !name.is_empty()
            && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-'))
            && !stem.is_some_and(|stem| stem.eq_ignore_ascii_case(name))
    };
    body.text_of("name").filter(is_word).or(stem)
}

/// The identifier and the version in `templates/ID/VERSION.yaml`.
pub(super) fn template_at(path: &str) -> Option<(&str, &str)> {
    let [Some(version), Some(identifier), Some("templates")] = parts(path) else { return None };
    let is_version = version.trim_start_matches(['v', 'V']).starts_with(char::is_numeric);
    is_version.then_some((identifier, version))
}

/// The scope in `orgs/ORG/projects/PROJECT/`, where Harness puts the files that it makes.
pub(super) fn scope_above(path: &str) -> Scope<'_> {
    let folders = path.rsplit(['/', '\\']).skip(1);
    let found = folders.tuple_windows().find_map(|folders| match folders {
        (project, "projects", org, "orgs") => Some((org, project)),
        _ => None,
    });
    let (org, project) = found.unzip();
    Scope { org, project }
}

/// The pipeline in `PIPELINE/input_sets/NAME.yaml`.
pub(super) fn pipeline_above(path: &str) -> Option<&str> {
    let [_, Some("input_sets" | "input-sets"), pipeline] = parts(path) else { return None };
    pipeline.filter(|it| *it != ".harness")
}
