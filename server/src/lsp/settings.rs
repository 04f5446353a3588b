//! The editor's settings. Whatever changes a finding is in the configuration file instead.

use serde::Deserialize;
use serde_json::Value;
use tower_lsp::lsp_types::MessageType;

use super::transport;

pub(super) const SECTION: &str = "harnesslint";

/// Which files' findings are published.
#[derive(Clone, Copy, Default, Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
pub(super) enum DiagnosticScope {
    #[default]
    Workspace,
    OpenFiles,
}

impl DiagnosticScope {
    /// Reads our section, or an object that holds it. A bad value is reported and passed over.
    pub(super) fn read(settings: &Value) -> Option<Self> {
        let section = settings.get(SECTION).unwrap_or(settings);
        let value = section.get("diagnosticScope").filter(|value| !value.is_null())?;
        let scope = Self::deserialize(value).ok();
        if scope.is_none() {
            let message =
                format!(r#"diagnosticScope is {value}, but must be "workspace" or "openFiles""#);
            transport::show(MessageType::WARNING, &message);
        }
        scope
    }
}
