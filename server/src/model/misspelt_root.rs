//! Finds a Harness file whose root key is misspelt, which would otherwise pass as other YAML.

use super::nearest::nearest;
use super::recognise::{MAIN_ROOTS, has_v1_steps};
use crate::syntax::Node;

pub struct MisspeltRoot<'a> {
    pub key: Node<'a>,
    pub meant: &'static str,
    /// Whether what is below it is Harness's beyond doubt. Other tools write steps as v1 does.
    pub is_certain: bool,
}

pub fn find(root: Node<'_>) -> Option<MisspeltRoot<'_>> {
    let mut entries = root.entries().filter(|(key, _)| key.text() != Some("version"));
    let (key, body) = entries.next().filter(|_| entries.next().is_none())?;
    let name = key.text().filter(|name| !MAIN_ROOTS.contains(name))?;
    let meant = nearest(name, MAIN_ROOTS).pop()?;
    let has = |name| body.get(name).is_some();
    let is_certain =
        has("identifier") && ["projectIdentifier", "versionLabel", "stages"].into_iter().any(has);
    let is_v1 = meant == "pipeline" && name != "pipelines" && has_v1_steps(body);
    (is_certain || is_v1).then_some(MisspeltRoot { key, meant, is_certain })
}
