//! One `.tf` file, parsed when it is first asked about, so that files of other providers cost little.

use std::sync::{Arc, OnceLock};

use hcl_edit::structure::{Block, Body};
use memchr::memmem;

use crate::syntax::{HostText, hcl};

/// What the type of each resource of Harness's provider begins with.
pub(super) const PREFIX: &str = "harness_platform_";

#[derive(Debug)]
pub struct TerraformFile {
    text: String,
    body: OnceLock<Result<Body, Box<HostText>>>,
}

impl TerraformFile {
    pub fn new(text: String) -> Arc<Self> {
        Arc::new(Self { text, body: OnceLock::new() })
    }

    /// Whether a text may hold a Harness resource, or a value that one reads.
    pub fn may_matter(text: &str) -> bool {
        [PREFIX, "locals", "variable"]
            .iter()
            .any(|word| memmem::find(text.as_bytes(), word.as_bytes()).is_some())
    }

    /// Goes by the words, so that it holds for a broken text too.
    pub fn declares_harness_resource(text: &str) -> bool {
        memmem::find_iter(text.as_bytes(), PREFIX).any(|at| {
            let before = text[..at].trim_end_matches([' ', '\t', '"']).strip_suffix("resource");
            let indent = before.map(|it| it.trim_end_matches([' ', '\t', '\u{feff}']));
            indent.is_some_and(|it| it.is_empty() || it.ends_with(['\n', '\r']))
        })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub(super) fn body(&self) -> Result<&Body, &HostText> {
        self.body.get_or_init(|| hcl::parse_body(&self.text)).as_ref().map_err(Box::as_ref)
    }

    /// None if the file does not parse.
    pub(super) fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.body().into_iter().flat_map(Body::blocks)
    }
}
