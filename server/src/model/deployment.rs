//! Services, environments, infrastructure definitions and overrides: what a stage deploys, and where.

use itertools::Itertools;

use super::{Entity, EntityKind, Name};
use crate::syntax::{Kind, Node};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum DeploymentKind {
    Service,
    Environment,
    Infrastructure,
    Overrides,
}

/// Each root key, and the keys below it of which one makes it Harness's.
const ROOTS: [(&str, DeploymentKind, &[&str]); 5] = [
    (
        "service",
        DeploymentKind::Service,
        &["serviceDefinition", "projectIdentifier", "orgIdentifier"],
    ),
    ("environment", DeploymentKind::Environment, &["projectIdentifier", "orgIdentifier"]),
    (
        "infrastructureDefinition",
        DeploymentKind::Infrastructure,
        &["environmentRef", "deploymentType"],
    ),
    ("serviceOverrides", DeploymentKind::Overrides, &["environmentRef", "serviceRef"]),
    ("overrides", DeploymentKind::Overrides, &[]),
];

const OVERRIDDEN: [&str; 5] =
    ["variables", "manifests", "configFiles", "applicationSettings", "connectionStrings"];

impl DeploymentKind {
    pub fn word(self) -> &'static str {
        match self {
            Self::Service => "service",
            Self::Environment => "environment",
            Self::Infrastructure => "infrastructure",
            Self::Overrides => "overrides",
        }
    }
}

/// Whether a line in the first column, with the rest of its text, may begin one of them.
pub(super) fn may_begin(line: &str, text: &str) -> bool {
    let is_root = |(key, ..): &(&str, _, _)| {
        line.strip_prefix(key).is_some_and(|rest| rest.starts_with([':', '"', '\'', ' ']))
    };
    ROOTS.iter().any(is_root)
        && ["identifier", "Ref", "variables"].iter().any(|word| text.contains(word))
}

/// What a document is, and the node that holds its fields. Other tools use these root keys too.
pub(super) fn recognise(root: Node<'_>) -> Option<(DeploymentKind, Node<'_>)> {
    let (key, body) = root.entries().exactly_one().ok()?;
    let &(_, kind, signs) = ROOTS.iter().find(|(name, ..)| key.text() == Some(name))?;
    let has = |key| body.get(key).is_some();
    let is_harness = signs.iter().copied().any(has)
        || match kind {
            DeploymentKind::Environment => {
                has("identifier")
                    && matches!(body.text_of("type"), Some("Production" | "PreProduction"))
            }
            DeploymentKind::Overrides => is_bare_overrides(body) && has_typed_item(body),
            _ => false,
        };
    // Harness's editor starts from such a form, which defines nothing yet.
    let is_blank_form = ["name", "identifier"].iter().all(|key| body.text_of(key) == Some(""));
    (is_harness && !is_blank_form).then_some((kind, body))
}

/// Overrides as Terraform and the API take them, with no root key.
pub(super) fn is_bare_overrides(node: Node<'_>) -> bool {
    let is_overridden = |key: Node<'_>| key.text().is_some_and(|key| OVERRIDDEN.contains(&key));
    node.entries().next().is_some() && node.entries().all(|(key, _)| is_overridden(key))
}

fn has_typed_item(body: Node<'_>) -> bool {
    body.entries().flat_map(|(_, list)| list.items()).any(|item| {
        matches!(item.text_of("type"), Some("String" | "Number" | "Secret"))
            && item.get("name").is_some()
            || ["manifest", "configFile"]
                .iter()
                .any(|key| item.get(key).is_some_and(|it| it.get("identifier").is_some()))
    })
}

/// A list of named things that expressions read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Collection {
    Variables,
    Manifests,
    Sidecars,
}

impl<'a> Entity<'a> {
    pub fn deployment_kind(self) -> Option<DeploymentKind> {
        if let EntityKind::Deployment(kind) = self.kind { Some(kind) } else { None }
    }

    /// The kind of stage that a service or an infrastructure is for.
    pub fn deployment_type(self) -> Option<Node<'a>> {
        self.body.at("serviceDefinition.type").or_else(|| self.body.get("deploymentType"))
    }

    /// The service or the environment that an infrastructure or overrides belong to, if they say.
    pub fn owner(self, kind: DeploymentKind) -> Option<&'a str> {
        let (key, declared) = match kind {
            DeploymentKind::Service => ("serviceRef", self.declaration.map(|it| &it.service)),
            _ => ("environmentRef", self.declaration.map(|it| &it.environment)),
        };
        self.body.text_of(key).or_else(|| Some(&*declared?.as_ref()?.text)).map(Name::unscoped)
    }
}

impl Collection {
    /// Each item's name in an entity's body, and whether the list may have more.
    pub fn items_in(self, body: Node<'_>) -> (Vec<Node<'_>>, bool) {
        let (path, name) = match self {
            Self::Variables => ("variables", "name"),
            Self::Manifests => ("manifests", "manifest.identifier"),
            Self::Sidecars => ("artifacts.sidecars", "sidecar.identifier"),
        };
        let holders = [Some(body), body.at("serviceDefinition.spec"), body.get("overrides")];
        let (mut items, mut may_have_more) = (Vec::new(), false);
        for holder in holders.into_iter().flatten() {
            may_have_more |= holder.has_gap();
            let Some(list) = holder.at(path).filter(|list| !list.is_null()) else { continue };
            let before = items.len();
            items.extend(list.items().filter_map(|item| item.at(name)));
            may_have_more |=
                list.kind() != Kind::Sequence || items.len() - before < list.items().count();
        }
        (items, may_have_more)
    }
}
