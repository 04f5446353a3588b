//! The editor's settings. Whatever changes a finding is in the configuration file instead.

use serde::Deserialize;
use serde_json::Value;
use tower_lsp::lsp_types::MessageType;

use super::transport;

pub(super) const SECTION: &str = "harnesslint";
const SCOPE: &str = "diagnosticScope";

/// Which files' findings are published.
#[derive(Clone, Copy, Default, Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
pub(super) enum DiagnosticScope {
    #[default]
    Workspace,
    OpenFiles,
}

/// What the client has said, from `initializationOptions` on.
#[derive(Default)]
pub(super) struct EditorSettings {
    pub scope: DiagnosticScope,
    /// How many changes the client has told of. An answer from before the last one is out of date.
    pub changes: usize,
    /// The scope as it was given, so that a bad one is reported once.
    given: Value,
    /// The client keeps our section among its settings, so a setting that it lacks was removed.
    has_section: bool,
}

/// Our section, from an object that holds it or is it. Null if there is none.
pub(super) fn section(settings: &Value) -> &Value {
    if settings.get(SCOPE).is_some() { settings } else { &settings[SECTION] }
}

impl EditorSettings {
    pub(super) fn new(options: &Value) -> Self {
        let mut settings = Self::default();
        settings.set_scope(&section(options)[SCOPE]);
        settings
    }

    /// A client that has never had our section leaves `initializationOptions` in force.
    pub(super) fn update(&mut self, section: &Value) {
        self.has_section |= !section[SCOPE].is_null() || (self.changes > 0 && section.is_object());
        if self.has_section {
            self.set_scope(&section[SCOPE]);
        }
    }

    /// A bad value is reported and passed over.
    fn set_scope(&mut self, value: &Value) {
        if std::mem::replace(&mut self.given, value.clone()) == *value {
            return;
        }
        match Option::<DiagnosticScope>::deserialize(value) {
            Ok(scope) => self.scope = scope.unwrap_or_default(),
            Err(_) => transport::show(
                MessageType::WARNING,
                &format!(r#"{SCOPE} is {value}, but must be "workspace" or "openFiles""#),
            ),
        }
    }
}
