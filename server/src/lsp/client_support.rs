//! Which optional parts of the protocol the client supports.

use serde_json::Value;

use super::positions::Encoding;

#[derive(Clone, Copy)]
pub(super) struct ClientSupport {
    pub encoding: Encoding,
    pub versioned_edits: bool,
    pub applies_edits: bool,
    pub watches_files: bool,
    pub answers_configuration: bool,
    /// It tells of changed settings once it is asked to.
    pub registers_configuration: bool,
    pub refreshes_hints: bool,
    pub refreshes_tokens: bool,
    pub related_information: bool,
    /// Without them a code action can only be a command.
    pub action_literals: bool,
    pub preferred_actions: bool,
    pub snippets: bool,
    /// Otherwise it knows only the kinds of the protocol's first version.
    pub all_completion_kinds: bool,
    /// A completion may say whether the client is to indent it.
    pub insert_modes: bool,
    /// Whether it indents a completion that does not say, if it has told us.
    pub indents_completions: Option<bool>,
    pub markdown: bool,
    pub links: bool,
    pub nested_symbols: bool,
    pub prepares_rename: bool,
}

impl ClientSupport {
    /// Reads plain JSON, so that a value from a later version of the protocol is only passed over.
    pub(super) fn of(capabilities: &Value) -> Self {
        let (workspace, document) = (&capabilities["workspace"], &capabilities["textDocument"]);
        let (action, completion) = (&document["codeAction"], &document["completion"]);
        let item = &completion["completionItem"];
        let is_format = |format: &&Value| *format == "markdown" || *format == "plaintext";
        let hover_format = listed(&document["hover"]["contentFormat"]).iter().find(is_format);
        let modes = listed(&item["insertTextModeSupport"]["valueSet"]);
        let encodings = listed(&capabilities["general"]["positionEncodings"]);
        Self {
            encoding: if encodings.contains(&"utf-8".into()) {
                Encoding::Utf8
            } else {
                Encoding::Utf16
            },
            versioned_edits: workspace["workspaceEdit"]["documentChanges"] == true,
            applies_edits: workspace["applyEdit"] == true,
            watches_files: workspace["didChangeWatchedFiles"]["dynamicRegistration"] == true,
            answers_configuration: workspace["configuration"] == true,
            registers_configuration: workspace["didChangeConfiguration"]["dynamicRegistration"]
                == true,
            refreshes_hints: workspace["inlayHint"]["refreshSupport"] == true,
            refreshes_tokens: workspace["semanticTokens"]["refreshSupport"] == true,
            related_information: document["publishDiagnostics"]["relatedInformation"] == true,
            action_literals: action["codeActionLiteralSupport"].is_object(),
            preferred_actions: action["isPreferredSupport"] == true,
            snippets: item["snippetSupport"] == true,
            all_completion_kinds: completion["completionItemKind"]["valueSet"].is_array(),
            insert_modes: [1, 2].into_iter().all(|mode| modes.contains(&mode.into())),
            indents_completions: completion["insertTextMode"].as_u64().map(|mode| mode == 2),
            markdown: hover_format.is_some_and(|format| format == "markdown"),
            links: document["definition"]["linkSupport"] == true,
            nested_symbols: document["documentSymbol"]["hierarchicalDocumentSymbolSupport"] == true,
            prepares_rename: document["rename"]["prepareSupport"] == true,
        }
    }

    /// Whether fixes go to it as a command that it sends back.
    pub(super) fn fixes_by_command(self) -> bool {
        !self.action_literals && self.applies_edits
    }
}

fn listed(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
