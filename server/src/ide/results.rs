//! What the editor features answer with. Ranges are bytes of the file asked about.

use std::ops::Range;

use crate::project::{FileId, Location};
use crate::syntax::TextEdit;

#[derive(Clone, Debug, PartialEq)]
pub struct Completion {
    pub label: String,
    pub kind: CompletionKind,
    /// One line of plain text, or empty.
    pub detail: String,
    /// What the new text replaces. It lies on one line and holds the offset asked about.
    pub range: Range<usize>,
    /// What the typed text in `range` is matched against.
    pub filter: String,
    /// Lines after the first are indented relative to the indentation of the line it starts on.
    pub text: String,
    /// The same with tab stops, in the snippet syntax that editors share.
    pub snippet: Option<String>,
}

impl Completion {
    /// Whether the list must be asked for again as the word grows.
    pub fn depends_on_typed_word(&self) -> bool {
        matches!(self.kind, CompletionKind::Snippet | CompletionKind::Type)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompletionKind {
    Key,
    Value,
    Type,
    Snippet,
    Variable,
    /// A stage, group or step.
    Unit,
    /// A template or a pipeline.
    Entity,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Hover {
    pub range: Range<usize>,
    pub markdown: String,
}

/// The name under the cursor and where it is defined.
#[derive(Clone, Debug, PartialEq)]
pub struct Definition {
    pub origin: Range<usize>,
    pub targets: Vec<Location>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Symbol {
    /// Never empty.
    pub name: String,
    pub detail: String,
    pub kind: SymbolKind,
    pub range: Range<usize>,
    /// The name itself, inside `range`.
    pub selection: Range<usize>,
    pub children: Vec<Symbol>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    /// A pipeline, template, input set or trigger.
    Entity,
    Stage,
    /// A step group, a `parallel`, an insert, or a stage's rollback or provisioner steps.
    Group,
    Step,
    Variable,
}

#[derive(Clone, Debug, PartialEq)]
pub struct WorkspaceSymbol {
    pub name: String,
    pub kind: SymbolKind,
    /// The names around it, outermost first.
    pub container: String,
    pub place: Location,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Renamable {
    pub range: Range<usize>,
    pub name: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Renaming {
    /// For each file, sorted edits that do not overlap.
    pub edits: Vec<(FileId, Vec<TextEdit>)>,
    /// Empty for a queue key, which has no definition.
    pub defined_in: Vec<FileId>,
    /// A message for the user about references that could not be followed.
    pub warning: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct InlayHint {
    pub offset: usize,
    pub label: String,
    /// Plain text.
    pub tooltip: String,
}

/// Lies on one line.
#[derive(Clone, Debug, PartialEq)]
pub struct Token {
    pub range: Range<usize>,
    pub kind: TokenKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// `<+` and `>`.
    Delimiter,
    Root,
    Property,
    Variable,
    /// A stage, group or step.
    Unit,
    Method,
    String,
    Number,
    Keyword,
    Operator,
}
