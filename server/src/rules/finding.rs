//! Findings: as a rule reports them, and as the engine hands them out.

use std::ops::Range;

use super::{Rule, Severity};
use crate::analysis::Resolved;
use crate::edit::{self, Op};
use crate::model::Document;
use crate::policy::Policy;
use crate::project::{FileId, Location, Value};
use crate::syntax::{Node, NodeId, PositionMap};

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub message: String,
    pub help: String,
    pub range: Range<usize>,
    pub related: Vec<Related>,
    /// The identifiers of the pipeline, stage, groups and step around it.
    pub owners: Vec<String>,
    /// The file name of the policy that gave it.
    pub policy: Option<String>,
    /// The workspace sets it.
    pub is_in_baseline: bool,
    /// Best first. Each edits the finding's own file.
    pub fixes: Vec<Fix>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Related {
    pub message: String,
    pub file: FileId,
    pub range: Range<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    pub title: String,
    /// What the rule claims. The meaning check in `fix` has the last word.
    pub safe: bool,
    /// Offered to a person, but never taken by `--unsafe-fixes`.
    pub manual: bool,
    pub(super) ops: Vec<Op>,
}

impl Fix {
    /// Verified by parsing the result. `None` means that the fix must not be offered.
    #[cfg(any(test, fuzzing))]
    pub fn edits(&self, document: &Document) -> Option<Vec<crate::syntax::TextEdit>> {
        edit::text_edits(document.tree(), &self.ops)
    }

    /// About how much work its text check is, in bytes to parse.
    pub fn cost(&self, document: &Document) -> usize {
        edit::cost(document.tree(), &self.ops)
    }

    pub fn ops(&self) -> &[Op] {
        &self.ops
    }

    /// For a fix that only adds list items, such as a step: the stage, else the document, that
    /// gets them.
    pub fn adds_to(&self, document: &Document) -> Option<NodeId> {
        let only_adds = self.ops.iter().all(|op| matches!(op, Op::Insert { key: None, .. }));
        let list = self.ops.first().filter(|_| only_adds)?.subject(document.tree());
        let is_scope =
            |it: &Node<'_>| it.parent().is_none() || it.key().and_then(Node::text) == Some("stage");
        list.ancestors().find(is_scope).map(Node::id)
    }
}

/// Operations on one file.
#[derive(Clone, Debug)]
pub struct Change {
    pub(super) file: Option<FileId>,
    pub(super) ops: Vec<Op>,
}

impl Change {
    /// For the file being checked.
    pub fn here(ops: impl IntoIterator<Item = Op>) -> Option<Self> {
        Some(Self { file: None, ops: ops.into_iter().collect() })
    }

    /// For the file that holds all these values; none if a shared template holds any.
    pub fn of(values: &[Value<'_>], ops: impl IntoIterator<Item = Op>) -> Option<Self> {
        let file = values.first()?.file;
        let is_editable = values.iter().all(|value| value.is_own() && value.file == file);
        is_editable.then(|| Self { file: Some(file), ops: ops.into_iter().collect() })
    }

    /// Gives one value another text, unless a shared template holds it.
    pub fn set(value: Value<'_>, text: impl Into<String>) -> Option<Self> {
        Self::of(&[value], [Op::set(value.node, text)])
    }

    /// Overwrites the text behind a value, where it stands or where a caller supplies it. Never
    /// overwrites an expression.
    pub fn overwrite(old: &Resolved<'_>, text: impl Into<String>) -> Option<Self> {
        let value = old.supplied.unwrap_or(old.value);
        let is_literal = old.known().is_some() && value.text() == Some(&old.text);
        Self::set(value, text).filter(|_| is_literal)
    }
}

#[derive(Clone, Debug)]
pub(super) enum Mark<'a> {
    /// In the file being checked.
    Range(Range<usize>),
    Value(Value<'a>),
}

#[derive(Debug)]
pub struct FindingBuilder<'a> {
    pub(super) mark: Mark<'a>,
    /// The bytes of the file that are meant, if that is less than the marked value.
    pub(super) part: Option<Range<usize>>,
    pub(super) message: String,
    pub(super) help: String,
    pub(super) severity: Option<Severity>,
    pub(super) policy: Option<String>,
    pub(super) related: Vec<(String, Option<FileId>, Range<usize>)>,
    pub(super) causes: Vec<Value<'a>>,
    pub(super) fixes: Vec<(Option<FileId>, Fix)>,
}

#[derive(Debug, Default)]
pub struct Reporter<'a> {
    pub(super) findings: Vec<FindingBuilder<'a>>,
    /// Of the scalar that was last marked in part, since one script may have many findings.
    positions: Option<(Node<'a>, PositionMap)>,
}

/// One rule's findings past this number overwrite each other, so that memory stays bounded.
const MAX_KEPT: usize = 100_000;

impl<'a> Reporter<'a> {
    /// Marks a value of a run. The engine moves the finding to where the user can correct it.
    pub fn at(&mut self, value: Value<'a>, message: impl Into<String>) -> &mut FindingBuilder<'a> {
        self.add(Mark::Value(value), message.into())
    }

    /// Marks some bytes of a scalar's value, such as a word of a script.
    pub fn at_part(
        &mut self,
        value: Value<'a>,
        part: Range<usize>,
        message: impl Into<String>,
    ) -> &mut FindingBuilder<'a> {
        self.positions.take_if(|(node, _)| *node != value.node);
        let (_, map) =
            self.positions.get_or_insert_with(|| (value.node, value.node.position_map()));
        let part = Some(map.to_outer(part));
        let finding = self.at(value, message);
        finding.part = part;
        finding
    }

    /// Marks a value, or what a caller supplied for it.
    pub fn at_resolved(
        &mut self,
        resolved: &Resolved<'a>,
        message: impl Into<String>,
    ) -> &mut FindingBuilder<'a> {
        self.at(resolved.value, message).caused_by(resolved)
    }

    /// Marks a node of the file being checked.
    pub fn at_node(
        &mut self,
        node: Node<'_>,
        message: impl Into<String>,
    ) -> &mut FindingBuilder<'a> {
        self.at_range(token_range(node), message)
    }

    pub fn at_range(
        &mut self,
        range: Range<usize>,
        message: impl Into<String>,
    ) -> &mut FindingBuilder<'a> {
        self.add(Mark::Range(range), message.into())
    }

    fn add(&mut self, mark: Mark<'a>, message: String) -> &mut FindingBuilder<'a> {
        let (help, related, causes, fixes) = Default::default();
        self.findings.truncate(MAX_KEPT - 1);
        self.findings.push(FindingBuilder {
            mark,
            part: None,
            message,
            help,
            severity: None,
            policy: None,
            related,
            causes,
            fixes,
        });
        let last = self.findings.len() - 1;
        &mut self.findings[last]
    }
}

/// What to underline for a node: a scalar itself, but the key of a collection or an empty value.
pub(super) fn token_range(node: Node<'_>) -> Range<usize> {
    let is_token = !node.range().is_empty() && (node.text().is_some() || node.target() != node);
    let stand_in = || node.key().or_else(|| node.descendants().find(|it| it.is_key()));
    if is_token { node.range() } else { stand_in().unwrap_or(node).range() }
}

impl<'a> FindingBuilder<'a> {
    /// Where the marked value, or the marked part of it, stands.
    pub(super) fn marked(&self) -> Option<Location> {
        let Mark::Value(value) = self.mark else { return None };
        let range = self.part.clone().unwrap_or_else(|| token_range(value.node));
        Some(Location { file: value.file, range })
    }

    pub fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = help.into();
        self
    }

    /// Departs from the rule's usual severity.
    pub fn severity(&mut self, severity: Severity) -> &mut Self {
        self.severity = Some(severity);
        self
    }

    /// Names the policy that it comes from.
    pub fn policy(&mut self, policy: &Policy) -> &mut Self {
        self.policy = policy.name.rsplit('/').next().map(str::to_owned);
        self
    }

    /// For an error rule: what is not certain is a warning.
    pub fn warning_unless(&mut self, is_certain: bool) -> &mut Self {
        if is_certain { self } else { self.severity(Severity::Warning) }
    }

    pub fn related(&mut self, value: Value<'_>, message: impl Into<String>) -> &mut Self {
        self.related_location(
            Location { file: value.file, range: token_range(value.node) },
            message,
        )
    }

    pub fn related_location(&mut self, place: Location, message: impl Into<String>) -> &mut Self {
        self.related.push((message.into(), Some(place.file), place.range));
        self
    }

    /// Points at another node of the file being checked.
    pub fn related_node(&mut self, node: Node<'_>, message: impl Into<String>) -> &mut Self {
        self.related.push((message.into(), None, token_range(node)));
        self
    }

    /// Notes a value without which the finding would not hold, so that it can land on what a
    /// caller supplied for it.
    pub fn caused_by(&mut self, cause: &Resolved<'a>) -> &mut Self {
        self.causes.extend(cause.supplied);
        self
    }

    pub fn safe_fix(&mut self, title: impl Into<String>, change: Option<Change>) -> &mut Self {
        self.fix_safe_if(true, title, change)
    }

    pub fn unsafe_fix(&mut self, title: impl Into<String>, change: Option<Change>) -> &mut Self {
        self.fix_safe_if(false, title, change)
    }

    pub fn fix_safe_if(
        &mut self,
        safe: bool,
        title: impl Into<String>,
        change: Option<Change>,
    ) -> &mut Self {
        self.fix(Fix { title: title.into(), safe, manual: false, ops: Vec::new() }, change)
    }

    /// An unsafe fix that only a person picks.
    pub fn manual_fix(&mut self, title: impl Into<String>, change: Option<Change>) -> &mut Self {
        self.fix(Fix { title: title.into(), safe: false, manual: true, ops: Vec::new() }, change)
    }

    fn fix(&mut self, fix: Fix, change: Option<Change>) -> &mut Self {
        self.fixes.extend(change.map(|change| (change.file, Fix { ops: change.ops, ..fix })));
        self
    }
}
