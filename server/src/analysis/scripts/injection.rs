//! Which text of a run an outsider controls, and where that is pasted into a script.

use std::cell::OnceCell;
use std::ops::Range;

use super::Shell;
use crate::analysis::Run;
use crate::analysis::expressions::{Origin, Read, Trace, Tracer};
use crate::model::expression::{Path, Segment, SegmentKind};
use crate::model::input;
use crate::project::{Location, Script, Trigger, Unit, Value};

/// Who writes a text, and which. What takes the right to push is no outsider's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outsider {
    PullRequest,
    Commit,
    /// Git allows `$`, `(`, `;` and quotes in its name.
    Branch,
    /// A header, or a part of a Git provider's payload that has no line break.
    WebhookLine,
    Webhook,
}

/// The last names of a Git provider's payload that give a number, a hash, a time or a fixed word.
const HARMLESS_FIELDS: &str = "id iid number sha hash after before uuid action state type merged draft \
    fork private created deleted forced login url href timestamp object_kind eventType event_name \
    ref_type merge_status changed_files additions deletions latestCommit";
const HARMLESS_ENDINGS: [&str; 8] = ["_id", "Id", "_sha", "Hash", "_at", "_on", "_count", "_url"];
/// Parts of such a payload that describe the repository itself, or what was pushed to it.
const INSIDERS_FIELDS: &str = "repository repo project organization installation ref base_ref \
    release base destination target target_branch toRef";
const MULTILINE_FIELDS: [&str; 7] =
    ["message", "body", "description", "note", "raw", "text", "content"];

impl Origin for Outsider {
    fn of<'a>(run: &Run<'a>, path: &Path<'_>, read: Read<'a>) -> Option<Self> {
        let Read::Outside = read else { return None };
        let [root, rest @ ..] = &path.segments[..] else { return None };
        match (root.name, rest.first().map_or("", |field| field.name)) {
            ("codebase" | "trigger", "prTitle" | "pullRequestBody") => Some(Self::PullRequest),
            ("codebase" | "trigger", "commitMessage" | "gitUser" | "gitUserEmail") => {
                Some(Self::Commit)
            }
            ("codebase" | "trigger", "sourceBranch") => Some(Self::Branch),
            ("trigger", "header") => Some(Self::WebhookLine),
            ("trigger", "payload" | "eventPayload") => in_payload(run, &rest[1..]),
            ("eventPayload", _) => in_payload(run, rest),
            _ => None,
        }
    }

    fn from_parent(run: &Run<'_>, value: Value<'_>) -> Option<Trace<Self>> {
        let given = run.parent.outsider_texts.iter().find(|it| it.0 == value.location());
        given.map(|(_, trace)| trace.clone())
    }
}

fn in_payload(run: &Run<'_>, segments: &[Segment<'_>]) -> Option<Outsider> {
    let fields = segments.iter().take_while(|it| it.kind != SegmentKind::Method);
    // `a[]` is not an index, and reads nothing.
    if segments.iter().any(|it| it.kind == SegmentKind::Computed && it.whole.len() == "[]".len()) {
        return None;
    }
    let names: Vec<_> = fields.map(|field| field.name).collect();
    let is_harmless = |name: &&str| {
        HARMLESS_FIELDS.split(' ').any(|it| it == *name)
            || HARMLESS_ENDINGS.iter().any(|end| name.ends_with(end))
    };
    let is_insiders = match names[..] {
        [
            "pull_request" | "pullrequest" | "pullRequest" | "pull_req" | "object_attributes",
            part,
            ..,
        ]
        | [part, ..] => INSIDERS_FIELDS.split(' ').any(|it| it == part),
        [] => false,
    };
    match names.last() {
        // The caller of a custom webhook writes the whole payload.
        _ if run.trigger().is_some_and(|trigger| trigger.is_custom) => Some(Outsider::Webhook),
        // Bitbucket Server's names for the source branch.
        _ if matches!(names[..], [.., "fromRef", "id" | "displayId"]) => {
            Some(Outsider::WebhookLine)
        }
        last if is_insiders || last.is_some_and(is_harmless) => None,
        Some(last) if MULTILINE_FIELDS.contains(last) => Some(Outsider::Webhook),
        _ => Some(Outsider::WebhookLine),
    }
}

#[derive(Debug)]
pub struct Injection<'s, 'a> {
    pub script: &'s Script<'a>,
    /// The expression, in the script's value.
    pub part: Range<usize>,
    pub trace: Trace<Outsider>,
}

impl<'a> Run<'a> {
    /// In the order of the scripts. Quotes do not help, since the text can close them.
    pub fn injections<'s>(&self, scripts: &'s [Script<'a>]) -> Vec<Injection<'s, 'a>> {
        let mut tracer = Tracer::new(self);
        let of_script = |script: &'s Script<'a>| {
            let mut found = tracer.in_text(script.value, &self.units[script.unit]);
            if let Some(shell) = found.first().and_then(|_| Shell::of(script)) {
                // Only a line break ends a comment.
                found.retain(|(part, trace)| {
                    trace.origin != Outsider::WebhookLine || !shell.is_comment(part.start)
                });
            }
            found.into_iter().map(move |(part, trace)| Injection { script, part, trace })
        };
        let may_be_tainted = self.may_mention(&["trigger", "codebase", "eventPayload"]);
        scripts.iter().filter(|_| may_be_tainted).flat_map(of_script).collect()
    }
}

/// A parent pipeline's run without inputs, and when first needed those that its triggers start.
pub(in crate::analysis) struct ParentRuns<'r, 'a> {
    bare: &'r Run<'a>,
    triggered: OnceCell<Vec<Run<'a>>>,
}

impl<'r, 'a> ParentRuns<'r, 'a> {
    pub fn new(bare: &'r Run<'a>) -> Self {
        Self { bare, triggered: OnceCell::new() }
    }

    /// Those of the values that a stage gives its child which hold an outsider's text.
    pub fn outsider_texts(
        &self,
        stage: &Unit<'a>,
        inputs: &[Value<'a>],
    ) -> Vec<(Location, Trace<Outsider>)> {
        let values = inputs.iter().flat_map(|all| all.node.descendants().map(|it| all.with(it)));
        let values = values
            .filter(|it| it.text().is_some_and(|it| it.contains("<+") && !input::is_input(it)));
        let trace = |value: Value<'a>| {
            let holder = value.node.parent()?;
            let name = holder.text_of("name").or_else(|| value.node.key()?.text())?;
            let in_run = |run: &Run<'a>| {
                Tracer::new(run).in_value(name, value, run.stage_named(stage.identifier?)?)
            };
            let trace = in_run(self.bare).or_else(|| self.triggered().iter().find_map(in_run))?;
            Some((value.location(), trace))
        };
        values.filter_map(trace).collect()
    }

    pub fn triggered(&self) -> &[Run<'a>] {
        let (project, id) = (self.bare.project, self.bare.id);
        self.triggered.get_or_init(|| {
            let triggers =
                project.input_sources(id).filter(|&(id, it)| Trigger::of(id, it).is_some());
            triggers
                .map(|(it, _)| Run::new(project, id, Some(project.binding_from(it, id))))
                .collect()
        })
    }
}
