//! Stubs from the catalogue: what a value must hold, and what nearly everyone adds to that.

use super::{Cursor, Stub, names, queue_keys};
use crate::edit::yaml_string;
use crate::model::catalogue::{Form, Key, Role, Scalar, Shape, Value, Variant};
use crate::model::input::INPUT;

/// Some shapes hold themselves.
const MAX_DEPTH: usize = 16;
/// More values than this are easier to find by completing them.
const MAX_CHOICES: usize = 24;

/// By shape, the keys that people write whether or not they must, in the order they write them.
const USUAL: [(&str, &[&str]); 17] = [
    ("Approvers", &["userGroups", "minimumCount"]),
    ("DeploymentStageConfig", &["deploymentType", "service", "environment"]),
    ("EnvironmentYamlV2", &["environmentRef"]),
    ("HarnessApprovalStepInfo", &["approvalMessage"]),
    ("HttpStepInfo", &["url", "method"]),
    ("IACMStageConfigImpl", &["workspace", "platform", "runtime"]),
    ("IntegrationStageConfigImpl", &["cloneCodebase", "platform", "runtime", "execution"]),
    ("NGVariable", &["name", "type", "value"]),
    ("OnFailureConfig", &["errors", "action"]),
    ("OutputNGVariable", &["name"]),
    ("PipelineStageConfig", &["org", "project", "pipeline"]),
    ("Platform", &["os", "arch"]),
    ("RunStepInfo", &["shell", "command"]),
    ("ServiceYamlV2", &["serviceRef"]),
    ("ShellScriptInlineSource", &["script"]),
    ("ShellScriptStepInfo", &["shell", "onDelegate"]),
    ("Variable", &["name", "type"]),
];

/// The default among values, or among keys of which one is needed, where the first is an odd one.
const PREFERRED: [&str; 12] = [
    "Github",
    "Git",
    "Inline",
    "String",
    "Stage",
    "Cloud",
    "Kubernetes",
    "KubernetesDirect",
    "Linux",
    "Amd64",
    "AllErrors",
    "configuration",
];

/// Keys in the order that Harness writes them; others go between `timeout` and the nested ones.
const FIRST: [&str; 7] =
    ["name", "identifier", "id", "type", "templateRef", "versionLabel", "timeout"];

pub fn rank(key: &Key) -> usize {
    let later = match &*key.name {
        "spec" | "execution" | "steps" | "stages" => 2,
        _ => usize::from(key.value.scalar.is_none()),
    };
    FIRST.iter().position(|name| **name == *key.name).unwrap_or(FIRST.len() + later)
}

pub struct Filler<'c, 'a> {
    pub cursor: &'c Cursor<'a>,
    /// Whether to choose each `type` and give each text a value, so that the result is valid as it
    /// stands. Otherwise they are left to the user.
    pub is_whole: bool,
}

impl<'a> Filler<'_, 'a> {
    /// The value under one of a form's keys.
    pub fn value(&self, form: Form<'a>, key: &'a Key) -> Stub {
        self.nested(form, key, &key.value, 0)
    }

    /// The entries that a form needs, but for those in `given`.
    pub fn entries(&self, form: Form<'a>, given: &[&str], depth: usize) -> Vec<(String, Stub)> {
        let shape = form.shape;
        let usual = USUAL.iter().find(|(name, _)| **name == *shape.name).map_or(&[][..], |it| it.1);
        let is_given = |key: &str| given.contains(&key);
        let is_there = |name: &str| {
            is_given(name) || usual.contains(&name) || form.key(name).is_some_and(|it| it.required)
        };
        let open = shape.choices.iter().filter(|keys| !keys.iter().any(|key| is_there(key)));
        let chosen =
            open.filter_map(|keys| keys.iter().min_by_key(|it| !PREFERRED.contains(&&***it)));
        let chosen: Vec<_> = chosen.filter(|_| self.is_whole).collect();
        let is_selector = |key: &Key| shape.selector.as_ref() == Some(&key.name);
        // It depends on a `type` that the user has yet to choose.
        let is_pending =
            |key: &Key| shape.selector.is_some() && form.variant.is_none() && key.value.is_any();
        let mut keys: Vec<_> = form.keys().collect();
        keys.retain(|key| is_there(&key.name) || chosen.contains(&&key.name) || is_selector(key));
        keys.retain(|key| !is_given(&key.name) && !is_pending(key));
        keys.sort_by_key(|key| {
            (usual.iter().position(|it| **it == *key.name).unwrap_or(usual.len()), rank(key))
        });
        let entry = |key: &'a Key| match form.variant.filter(|_| is_selector(key)) {
            Some(variant) => (key.name.to_string(), Stub::fixed(&variant.name)),
            None => (key.name.to_string(), self.nested(form, key, &key.value, depth + 1)),
        };
        keys.into_iter().map(entry).collect()
    }

    fn nested(&self, form: Form<'a>, key: &'a Key, value: &'a Value, depth: usize) -> Stub {
        match (&value.scalar, self.cursor.catalogue.shape_of(value), &value.list) {
            _ if depth > MAX_DEPTH => self.blank(),
            (Some(scalar), ..) => self.scalar(form, key, scalar),
            (_, Some(shape), _) if shape.role.is_wrapper() || shape.role == Role::V1Item => {
                Stub::stop("")
            }
            (_, Some(shape), _) => {
                let entries =
                    self.entries(Form { shape, variant: self.variant(shape) }, &[], depth);
                if entries.is_empty() && (!self.is_whole || depth == 0) {
                    Stub::Below
                } else {
                    Stub::Map(entries)
                }
            }
            (.., Some(item)) => match self.nested(form, key, item, depth + 1) {
                Stub::Below => Stub::List(vec![Stub::stop("")]),
                item => Stub::List(vec![item]),
            },
            _ if &*key.name == "spec" && depth == 0 => Stub::Below,
            _ if &*key.name == "spec" => Stub::Map(Vec::new()),
            _ => self.blank(),
        }
    }

    /// The variant to commit to, where the choice decides which other keys are needed.
    fn variant(&self, shape: &'a Shape) -> Option<&'a Variant> {
        let mut keys = shape.variants.iter().flat_map(|it| &it.keys);
        let matters = keys.any(|key| key.required || &*key.name == "spec");
        let preferred = PREFERRED.iter().find_map(|name| shape.variant(name));
        let is_decided = self.is_whole && matters && shape.role != Role::Variable;
        preferred.or(shape.variants.first()).filter(|_| is_decided)
    }

    fn scalar(&self, form: Form<'a>, key: &Key, scalar: &'a Scalar) -> Stub {
        let values: Vec<_> = form.values(scalar).collect();
        if !values.is_empty() && (values.len() <= MAX_CHOICES || self.is_whole) {
            let first = PREFERRED.into_iter().find(|name| values.contains(name));
            return Stub::choice(values, first.unwrap_or_default());
        }
        let known = match &*key.name {
            "key" if queue_keys::is_queue(form) => queue_keys::best(self.cursor),
            "barrierRef" => names::barriers(self.cursor).next().map(str::to_owned),
            _ => None,
        };
        match (known, scalar) {
            (Some(known), _) => Stub::Stop(yaml_string(&known, false)),
            (_, Scalar::Duration) => Stub::stop("10m"),
            _ if !self.is_whole => self.blank(),
            _ if matches!(scalar, Scalar::Number) || &*key.name == "minimumCount" => {
                Stub::stop("1")
            }
            (_, Scalar::Identifier | Scalar::Name | Scalar::VariableName) => Stub::stop(&key.name),
            _ => self.blank(),
        }
    }

    fn blank(&self) -> Stub {
        Stub::stop(if self.is_whole { INPUT } else { "" })
    }
}
