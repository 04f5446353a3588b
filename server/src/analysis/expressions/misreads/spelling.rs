//! Misreads that the text of a path shows by itself.

use super::{Misread, MisreadKind};
use crate::analysis::expressions::Site;
use crate::model::expression::{Path, Segment, SegmentKind, vocabulary};
use crate::model::nearest::nearest;

/// `<+pipeline..name>` or `<+pipeline.name.>`.
pub(super) fn stray_dot(segments: &[Segment<'_>]) -> Option<Misread> {
    let dot =
        segments[1..].iter().find(|it| it.kind == SegmentKind::Field && it.name.is_empty())?;
    let misread = Misread { kind: MisreadKind::Dot, range: dot.whole.clone(), meant: None };
    vocabulary::has_field("", segments[0].name).then_some(misread)
}

/// `<+pipeline.execution.Url>`, which Harness has retired.
pub(super) fn retired_path(segments: &[Segment<'_>]) -> Option<Misread> {
    let [root, middle, last] = segments else { return None };
    ((root.name, middle.name, last.name) == ("pipeline", "execution", "Url")).then(|| Misread {
        meant: Some((middle.range.start..last.range.end, "executionUrl".into())),
        ..Misread::of(MisreadKind::Field("execution".into()), last)
    })
}

/// `toLowercase()`. Other objects than text have other methods, so only a near miss counts.
pub(super) fn misspelt_method(segments: &[Segment<'_>]) -> Option<Misread> {
    let methods = || vocabulary::TEXT_METHODS.split(' ');
    segments[1..].iter().filter(|it| it.kind == SegmentKind::Method).find_map(|call| {
        let is_unknown = call.name.len() > 4 && !methods().any(|it| it == call.name);
        let meant = *nearest(call.name, methods()).first().filter(|_| is_unknown)?;
        Some(Misread::of(MisreadKind::Method, call).meaning(Some(meant)))
    })
}

/// `<+account.variables.a>` or `<+variable.acount.a>`, for `<+variable.account.a>`.
pub(super) fn variable_scope(segments: &[Segment<'_>]) -> Option<Misread> {
    let [root, second, name, ..] = segments else { return None };
    let misread = || Misread::of(MisreadKind::Field(root.name.into()), second);
    match (root.name, second.name) {
        ("account" | "org" | "project", "variable" | "variables") => {
            let meant = format!("variable.{}", root.name).replace(".project", "");
            Some(Misread { meant: Some((root.range.start..second.range.end, meant)), ..misread() })
        }
        ("variable", scope) if name.kind == SegmentKind::Field && second.is_name() => {
            let meant = nearest(scope, ["account", "org"])
                .first()
                .copied()
                .or(vocabulary::meant("variable", scope))?;
            Some(misread().meaning(Some(meant)))
        }
        _ => None,
    }
}

/// `<+serviceVariables.db-host>`. A name that the file defines is found as a missing one.
pub(super) fn hyphenated(site: &Site<'_>, path: &Path<'_>) -> Option<Misread> {
    let last = path
        .segments
        .last()
        .filter(|it| it.kind == SegmentKind::Field && path.segments.len() > 1)?;
    let rest = site.text[last.range.end..].strip_prefix('-')?;
    let tail = &rest
        [..rest.bytes().take_while(|it| it.is_ascii_alphanumeric() || b"_-".contains(it)).count()];
    let is_name = tail.starts_with(|c: char| c.is_ascii_alphabetic())
        && (rest[tail.len()..].starts_with('>')
            || rest[tail.len()..].starts_with('.') && !vocabulary::has_field("", tail));
    let end = last.range.end + 1 + tail.len();
    let quoted = format!("[\"{}-{tail}\"]", last.name);
    is_name.then_some(Misread {
        kind: MisreadKind::Hyphen,
        range: last.range.start..end,
        meant: Some((last.whole.start..end, quoted)),
    })
}
