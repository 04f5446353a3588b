//! A Harness file whose root key is misspelt, which would otherwise pass as other YAML.

use super::nearest::nearest;
use crate::syntax::Node;

const ROOTS: [&str; 5] = ["pipeline", "template", "inputSet", "overlayInputSet", "trigger"];

/// Whether a line in the first column may be such a key.
pub fn may_be(line: &str) -> bool {
    line.split_once(':').is_some_and(|(key, _)| !nearest(key, ROOTS).is_empty())
}

/// The misspelt key and the one that was meant, if what is below it is Harness's beyond doubt.
pub fn find(root: Node<'_>) -> Option<(Node<'_>, &'static str)> {
    let mut entries = root.entries();
    let (key, body) = entries.next().filter(|_| entries.next().is_none())?;
    let has = |name| body.get(name).is_some();
    let is_harness =
        has("identifier") && ["projectIdentifier", "versionLabel", "stages"].into_iter().any(has);
    let name = key.text().filter(|name| is_harness && !ROOTS.contains(name))?;
    Some((key, nearest(name, ROOTS).pop()?))
}
