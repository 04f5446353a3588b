//! What a picture shows, in no particular format. Every text in it has been through `label`.

use std::cmp::Reverse;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::analysis::Project;
use crate::project::FileId;
use crate::rules::Severity;
use crate::syntax::LineIndex;

/// What is said of a step that plans or changes infrastructure ahead of its stage's Queue.
pub const UNLOCKED: &str = "not covered by the lock";

#[derive(Default)]
pub struct Picture {
    /// In the order in which they run. A row's descendants follow it, up to its `end`.
    pub(super) rows: Vec<Row>,
    pub(super) bands: Vec<Band>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A pipeline, a template or a fragment.
    Title,
    Stage,
    Group,
    ContainerGroup,
    Rollback,
    Parallel,
    Step,
    Plan,
    Change,
    Gate,
    Queue,
    Barrier,
    Unknown,
}

/// When a row starts, relative to the others in its list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Start {
    InTurn,
    /// After these rows, which come earlier in the picture, wherever it stands.
    After(Vec<usize>),
    OnFailure,
}

pub struct Row {
    pub shape: Shape,
    pub name: String,
    pub details: Vec<String>,
    pub timeout: Option<String>,
    pub start: Start,
    /// Switched off by its condition.
    pub is_off: bool,
    /// See [`UNLOCKED`].
    pub is_unlocked: bool,
    /// What a Queue takes.
    pub lock: Option<LockLabel>,
    /// The bands that cover it. A Queue is covered by its own.
    pub held: Vec<usize>,
    pub marks: Vec<Mark>,
    /// The line and the column in the file, from 1.
    pub position: (usize, usize),
    pub end: usize,
}

pub struct LockLabel {
    pub key: String,
    pub until: &'static str,
    /// Equal for equal keys, and counted from 0.
    pub hue: usize,
}

/// The rows from a Queue to the last one that runs under its lock. Rows between them that run
/// beside the Queue are not `held`.
pub struct Band {
    pub key: String,
    pub hue: usize,
    pub first: usize,
    pub last: usize,
    /// Bands that share a row have different lanes.
    pub lane: usize,
}

pub struct Mark {
    pub severity: Severity,
    pub rule: &'static str,
    pub message: String,
}

impl Picture {
    /// The rows of the pipelines, templates and fragments.
    pub(super) fn titles(&self) -> impl Iterator<Item = usize> {
        self.siblings(0, self.rows.len())
    }

    pub(super) fn children(&self, row: usize) -> impl Iterator<Item = usize> {
        self.siblings(row + 1, self.rows[row].end)
    }

    fn siblings(&self, first: usize, end: usize) -> impl Iterator<Item = usize> {
        let inside = move |row: usize| (row < end).then_some(row);
        std::iter::successors(inside(first), move |&row| inside(self.rows[row].end))
    }

    pub(super) fn lanes(&self) -> usize {
        self.bands.iter().map(|band| band.lane + 1).max().unwrap_or(0)
    }
}

impl Row {
    pub fn detail(&self) -> String {
        self.details.join(" · ")
    }

    /// One line for each rule that marks it, such as `error: duplicate-key ×2`.
    pub fn mark_summary(&self) -> Vec<(Severity, String)> {
        let marks = self.marks.iter().map(|mark| (Reverse(mark.severity), mark.rule));
        let lines = marks.sorted().dedup_with_count().map(|(count, (Reverse(severity), rule))| {
            let times = if count > 1 { format!(" ×{count}") } else { String::new() };
            (severity, format!("{}: {rule}{times}", severity.name()))
        });
        lines.collect()
    }
}

/// Hands out the first lane that is free, to spans that come in the order of their starts.
pub struct Lanes {
    ends: Vec<usize>,
    limit: usize,
}

impl Lanes {
    pub fn up_to(limit: usize) -> Self {
        Self { ends: Vec::new(), limit }
    }

    pub fn free_at(&self, first: usize) -> Option<usize> {
        let reused = self.ends.iter().position(|&end| end < first);
        reused.or((self.ends.len() < self.limit).then_some(self.ends.len()))
    }

    pub fn occupy(&mut self, lane: usize, last: usize) {
        self.ends.resize(self.ends.len().max(lane + 1), 0);
        self.ends[lane] = last;
    }
}

/// Turns offsets into lines and columns, indexing each file once.
pub struct Positions<'a> {
    project: &'a Project,
    lines: FxHashMap<FileId, LineIndex>,
}

impl<'a> Positions<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project, lines: FxHashMap::default() }
    }

    /// Both count from 1, the column in characters.
    pub fn of(&mut self, file: FileId, offset: usize) -> (usize, usize) {
        let text = self.project.document(file).text();
        let lines = self.lines.entry(file).or_insert_with(|| LineIndex::new(text));
        let (line, bytes) = lines.position(text, offset);
        let before = text.get(offset.saturating_sub(bytes)..offset).unwrap_or_default();
        (line + 1, before.trim_start_matches('\u{feff}').chars().count() + 1)
    }
}
