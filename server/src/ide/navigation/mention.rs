//! Where a name is written, and what it names.

use std::ops::Range;

use crate::analysis::Project;
use crate::analysis::expressions::Noun;
use crate::model::{DeploymentKind, Entity};
use crate::project::{FileId, Location, Value};
use crate::syntax::{Node, NodeId, Style};

/// Part of a scalar's value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Spot {
    pub file: FileId,
    /// The `inputYaml` in whose tree the scalar lies.
    pub host: Option<NodeId>,
    pub scalar: NodeId,
    pub part: Range<usize>,
    /// The same part in the file.
    pub range: Range<usize>,
}

impl Spot {
    pub fn new(Value { file, node, .. }: Value<'_>, part: Range<usize>) -> Self {
        let is_alias = node.style() == Style::Alias;
        let range = if is_alias { node.range() } else { node.source_range(part.clone()) };
        Self { file, host: node.tree().host(), scalar: node.id(), part, range }
    }

    pub fn whole(value: Value<'_>) -> Self {
        Self::new(value, 0..value.node.text().map_or(0, str::len))
    }

    pub fn location(&self) -> Location {
        Location { file: self.file, range: self.range.clone() }
    }

    /// A cursor just after a name is still on it.
    pub fn touches(&self, file: FileId, offset: usize) -> bool {
        self.file == file && (self.range.start..=self.range.end).contains(&offset)
    }

    pub fn entity<'a>(&self, project: &'a Project) -> Option<Entity<'a>> {
        project.document(self.file).entity_at(self.range.start)
    }

    pub fn node<'a>(&self, project: &'a Project) -> Node<'a> {
        let document = project.document(self.file);
        let mut embedded = document.entities().filter_map(|entity| entity.input_yaml);
        embedded.find(|tree| tree.host() == self.host).unwrap_or(document.tree()).node(self.scalar)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    /// Something that a path can name.
    Member(Noun),
    Barrier,
    Template,
    Pipeline,
    InputSet,
    Deployment(DeploymentKind),
}

impl Sort {
    pub fn is_entity(self) -> bool {
        matches!(self, Self::Template | Self::Pipeline | Self::InputSet)
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Member(Noun::Output) => "output variable",
            Self::Member(noun) => noun.word(),
            Self::Barrier => "barrier",
            Self::Template => "template",
            Self::Pipeline => "pipeline",
            Self::InputSet => "input set",
            Self::Deployment(kind) => kind.word(),
        }
    }
}

/// Names that must all differ: one list in one reading of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Namespace {
    pub reading: usize,
    pub owner: usize,
    pub of: Sort,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Definition(Option<Namespace>),
    /// Says which item some inputs are for.
    Echo,
    /// A value such as `dependsOn`'s, or a quoted segment of a path.
    Reference,
    /// A segment of a path, after the dot at this position in the value.
    Field {
        dot: usize,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Mention {
    pub sort: Sort,
    pub name: String,
    pub role: Role,
    pub spot: Spot,
    /// The definition's own spot.
    pub target: Spot,
}

/// Text that may refer to a name, though the files do not settle it.
#[derive(Clone, Debug)]
pub struct Doubt {
    pub place: Location,
    /// The definition in question; `None` for any of the name.
    pub target: Option<Spot>,
    pub why: &'static str,
}

impl Doubt {
    pub fn new(file: FileId, range: Range<usize>, why: &'static str) -> Self {
        Self { place: Location { file, range }, target: None, why }
    }
}

/// What a search looks for.
pub enum Wanted<'n> {
    At(FileId, usize),
    Named(Vec<&'n str>),
}

pub struct Found<'n> {
    pub wanted: Wanted<'n>,
    pub mentions: Vec<Mention>,
    pub doubts: Vec<Doubt>,
    /// How many runs have been read.
    pub readings: usize,
}

impl<'n> Found<'n> {
    /// Whether anything in this scalar can be of interest.
    pub fn may_want(&self, value: Value<'_>) -> bool {
        match self.wanted {
            Wanted::At(file, offset) => {
                let range = value.node.range();
                value.file == file && (range.start..=range.end).contains(&offset)
            }
            Wanted::Named(_) => true,
        }
    }

    /// The name that doubts are gathered for.
    pub fn subject(&self) -> Option<&'n str> {
        match &self.wanted {
            Wanted::At(..) => None,
            Wanted::Named(names) => names.first().copied(),
        }
    }

    /// Notes that a scalar, or a part of it, names what `definition` defines.
    pub fn add(
        &mut self,
        sort: Sort,
        role: Role,
        value: Value<'_>,
        part: Option<Range<usize>>,
        definition: Value<'_>,
    ) {
        let Some(name) = definition.text().filter(|_| self.may_want(value)) else { return };
        if matches!(&self.wanted, Wanted::Named(names) if !names.contains(&name)) {
            return;
        }
        let spot = part.map_or_else(|| Spot::whole(value), |part| Spot::new(value, part));
        let target = Spot::whole(definition);
        self.mentions.push(Mention { sort, name: name.to_owned(), role, spot, target });
    }

    pub fn define(&mut self, sort: Sort, among: Option<Namespace>, definition: Value<'_>) {
        self.add(sort, Role::Definition(among), definition, None, definition);
    }
}

/// Whether `word` stands in the text with no letter, digit or `_` beside it.
pub fn has_word(text: &str, word: &str) -> bool {
    let is_inside = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(word).any(|(at, _)| {
        !text[..at].ends_with(is_inside) && !text[at + word.len()..].starts_with(is_inside)
    })
}
