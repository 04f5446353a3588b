//! Where YAML stands in a file of another language, and the holes that that language fills in.

use std::ops::Range;
use std::sync::Arc;

use super::text::SyntaxError;

/// What a reader of the host's language finds in a text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct HostText {
    /// In order, and apart.
    pub embeddings: Vec<Embedding>,
    /// The host language's own.
    pub comments: Vec<Range<usize>>,
    /// With one, there are no embeddings.
    pub error: Option<SyntaxError>,
    /// The limit that the text is past.
    pub refusal: Option<String>,
}

/// Reads an edited text as the first was read.
pub type HostReader = Arc<dyn Fn(&str) -> HostText + Send + Sync + std::panic::RefUnwindSafe>;

/// All ranges are bytes of the host file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Embedding {
    pub range: Range<usize>,
    /// Whether the indentation that its lines share is taken off, as by `<<-`.
    pub is_indented: bool,
    /// In order.
    pub holes: Vec<Hole>,
    /// What the conditions and loops of several lines enclose, by their starts.
    pub branches: Vec<Branch>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hole {
    pub range: Range<usize>,
    pub kind: HoleKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HoleKind {
    /// A doubled sign that stands for one: the `$$` of `$${`.
    Escape,
    Value(Filling),
    /// What opens, divides or closes a condition or a loop.
    Directive,
}

/// What is known of the text that takes the place of a hole.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Filling {
    /// With each part that is not known as a `${...}`.
    pub text: String,
    pub knowledge: Knowledge,
    /// The text if every unknown part has its default.
    pub default: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Knowledge {
    Known,
    /// Not known, but the same text is the same value throughout its module.
    Named,
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Branch {
    pub range: Range<usize>,
    /// An `else` is left unread, because YAML with both branches seldom parses.
    pub is_else: bool,
    pub is_loop: bool,
}

impl Filling {
    pub fn known(text: impl Into<String>) -> Self {
        Self { text: text.into(), knowledge: Knowledge::Known, default: None }
    }

    /// `source` is the hole as it is written.
    pub fn unknown(source: impl Into<String>) -> Self {
        Self { text: source.into(), knowledge: Knowledge::Unknown, default: None }
    }

    pub fn literal(&self) -> Option<&str> {
        (self.knowledge == Knowledge::Known).then_some(&self.text)
    }

    /// The text unless a default is overridden.
    pub fn likely(&self) -> Option<&str> {
        self.literal().or(self.default.as_deref())
    }

    pub fn append(&mut self, other: &Self) {
        self.knowledge = match (self.knowledge, other.knowledge) {
            (Knowledge::Known, Knowledge::Known) => Knowledge::Known,
            (own, others) => {
                let default = match own {
                    Knowledge::Known => Some(self.text.clone()),
                    _ => self.default.take(),
                };
                self.default = default.zip(other.likely()).map(|(head, tail)| head + tail);
                own.max(others)
            }
        };
        self.text += &other.text;
    }
}
