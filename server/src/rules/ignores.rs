//! Ignore comments: reading them, applying them, reporting idle ones, and writing new ones.

use std::ops::Range;

use super::enforced_rule::ATTEMPT_HELP;
use super::{Change, Check, ENFORCED_RULE, Finding, Reporter, Rule, Settings, Severity};
use crate::edit::{self, Op};
use crate::model::Document;
use crate::model::nearest::nearest;
use crate::syntax::{Node, Style, TextEdit, Tree, content_end, line_end, line_start, lines};

const PREFIX: &str = "harnesslint:";

pub static UNUSED_IGNORE: Rule = Rule {
    name: "unused-ignore",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "An ignore matches no finding, names no rule, or is malformed.",
    explanation: "An ignore that outlives its finding would hide the next real one. The fix removes it. \
Ignores for rules that are turned off, and ignores in a file with a syntax error, are left alone.",
    bad: &[(
        "steps.yaml",
        "\
- step:
    type: Wait  # harnesslint: ignore[queue-after-plan] left from an old Queue
    name: pause
    identifier: pause
    spec: {duration: 5m}
",
    )],
    correction: &[("  # harnesslint: ignore[queue-after-plan] left from an old Queue", "")],
    check: Check::Engine,
};

struct Directive<'a> {
    comment: Range<usize>,
    whole_file: bool,
    /// `None` when it is malformed.
    names: Option<Vec<(&'a str, Range<usize>)>>,
}

fn directive<'a>(text: &'a str, comment: &Range<usize>) -> Option<Directive<'a>> {
    let (before, rest) = text[comment.clone()].split_once(PREFIX)?;
    let rest = rest.trim_start();
    if !(before.trim_end().ends_with('#') || before.trim_end() == "//")
        || !rest.starts_with("ignore")
    {
        return None;
    }
    let whole_file = rest.starts_with("ignore-file");
    let list = rest[if whole_file { "ignore-file" } else { "ignore" }.len()..]
        .trim_start()
        .strip_prefix('[');
    let names = list.and_then(|list| {
        let mut at = comment.end - list.len();
        let names = list.split_once(']')?.0.split(',').filter_map(|part| {
            let start = at + part.len() - part.trim_start().len();
            at += part.len() + 1;
            Some((part.trim(), start..start + part.trim().len()))
                .filter(|(name, _)| !name.is_empty())
        });
        Some(names.collect::<Vec<_>>()).filter(|names| !names.is_empty())
    });
    Some(Directive { comment: comment.clone(), whole_file, names })
}

/// The text that a directive covers: the file, its own line, or the node below it.
fn reach(tree: &Tree, directive: &Directive<'_>, previous: &Range<usize>) -> Range<usize> {
    let text = tree.text();
    let line = line_start(text, directive.comment.start);
    if directive.whole_file {
        return 0..text.len() + 1;
    }
    if !text[line..directive.comment.start].trim_start_matches('\u{feff}').trim().is_empty() {
        // A block scalar's lines cannot carry a comment, so its header's speaks for them.
        let scalar =
            tree.node_before(directive.comment.start).filter(|it| it.style() == Style::BlockScalar);
        return line..directive.comment.end.max(scalar.map_or(0, |scalar| scalar.range().end));
    }
    if previous.start > line {
        // Both stand above the same node.
        return previous.clone();
    }
    let is_content = |line: &str| !line.trim().is_empty() && !line.trim_start().starts_with('#');
    let Some((start, below)) = lines(text, line).skip(1).find(|(_, line)| is_content(line)) else {
        return text.len()..text.len();
    };
    let first = start + below.len() - below.trim_start().len();
    let node = tree.node_before(first).filter(|node| node.range().start == first);
    let node = match node {
        _ if below.trim_start().starts_with('-') => item_at(tree, first),
        Some(node) => node.value().or(Some(node)),
        None => None,
    };
    start..node.map_or(0, |node| node.range().end).max(start + below.len())
}

fn item_at(tree: &Tree, dash: usize) -> Option<Node<'_>> {
    tree.node_after(dash).filter(|item| item.dash() == Some(dash))
}

/// Takes out what the comments silence, and adds what `finish` makes of the idle and the
/// forbidden ones.
pub(super) fn apply(
    document: &Document,
    settings: &Settings,
    findings: &mut Vec<Finding>,
    finish: impl Fn(&'static Rule, Reporter<'_>) -> Vec<Finding>,
) {
    let tree = document.tree();
    let directives: Vec<_> =
        tree.comments().iter().filter_map(|it| directive(tree.text(), it)).collect();
    if directives.is_empty() {
        return;
    }
    let mut silenced = vec![false; findings.len()];
    let mut report = Reporter::default();
    let mut attempts = Reporter::default();
    let mut excused = Vec::new();
    let mut previous = 0..0;
    for directive in &directives {
        let Some(names) = &directive.names else {
            report
                .at_range(
                    directive.comment.clone(),
                    "this ignore comment names no rule, so it silences nothing",
                )
                .help("write `# harnesslint: ignore[rule] reason`");
            continue;
        };
        let reach = reach(tree, directive, &previous);
        previous.clone_from(&reach);
        let index = |offset| findings.partition_point(|finding| finding.range.start < offset);
        for (position, (name, range)) in names.iter().enumerate() {
            let change = |range, text| Change::here([Op::edit_comment(tree, range, text)?]);
            let removal = || change(text_to_remove(tree.text(), directive, position), "");
            let title = || format!("Remove the unused ignore of `{name}`");
            if settings.enforced.contains(name) {
                let message = format!("`{name}` is enforced, so an ignore of it has no effect");
                attempts.at_range(range.clone(), message).help(ATTEMPT_HELP);
                continue;
            }
            let matching = (index(reach.start)..index(reach.end))
                .filter(|&at| findings[at].rule.name == *name);
            let count = matching.map(|at| silenced[at] = true).count();
            match super::find(name) {
                Some(rule) if rule == &UNUSED_IGNORE => excused.push(reach.clone()),
                Some(rule)
                    if count == 0
                        && settings.is_certain_to_run(rule)
                        && tree.errors().is_empty() =>
                {
                    let message =
                        format!("`{name}` reports nothing here, so this ignore is unused");
                    report
                        .at_range(range.clone(), message)
                        .help("remove it")
                        .unsafe_fix(title(), removal());
                }
                Some(_) => {}
                None => {
                    let near = nearest(name, super::all().map(|rule| rule.name));
                    let help = near.first().map(|near| format!("did you mean `{near}`?"));
                    let finding = report
                        .at_range(range.clone(), format!("there is no rule named `{name}`"))
                        .help(help.unwrap_or_else(|| "`harnesslint rules` lists them".into()));
                    // Only a person may silence a rule.
                    for near in near {
                        finding
                            .manual_fix(format!("Change to `{near}`"), change(range.clone(), near));
                    }
                    finding.manual_fix(title(), removal());
                }
            }
        }
    }
    let mut silenced = silenced.into_iter();
    findings.retain(|_| silenced.next() == Some(false));
    let is_excused =
        |finding: &Finding| excused.iter().any(|reach| reach.contains(&finding.range.start));
    findings.extend(finish(&ENFORCED_RULE, attempts));
    findings
        .extend(finish(&UNUSED_IGNORE, report).into_iter().filter(|finding| !is_excused(finding)));
    findings.sort_by_key(|finding| finding.range.start);
}

/// One name with its comma, or with the only name the whole ignore and a line that it has to itself.
fn text_to_remove(text: &str, directive: &Directive<'_>, position: usize) -> Range<usize> {
    let (names, comment) = (directive.names.as_deref().unwrap_or_default(), &directive.comment);
    let own = &names[position].1;
    if let Some((_, next)) = names.get(position + 1) {
        return own.start..next.start;
    } else if let Some((_, previous)) = names[..position].last() {
        return previous.end..own.end;
    }
    let start = text[..own.start].rfind('#').unwrap_or(comment.start);
    // Another tool's comment may share the line.
    if let Some(reason) = text[own.end..comment.end].find(" # ") {
        return start..own.end + reason + 1;
    }
    let before = &text[line_start(text, start)..start];
    match before.trim_start_matches('\u{feff}') {
        indent if indent.trim().is_empty() => start - indent.len()..line_end(text, comment.end),
        _ => text[..start].trim_end_matches([' ', '\t', '#']).len()..comment.end,
    }
}

/// Edits that silence one finding with a comment at the end of its line, or else above its node.
pub fn ignore_line(document: &Document, finding: &Finding) -> Option<Vec<TextEdit>> {
    let (tree, text, name) = (document.tree(), document.text(), finding.rule.name);
    let scalar = tree.node_at(finding.range.start).filter(|node| node.text().is_some());
    let anchor = scalar.map_or(finding.range.start, |scalar| scalar.range().start);
    let (start, end) = (line_start(text, anchor), content_end(text, anchor));
    let existing =
        tree.comments_in(start..end).first().and_then(|comment| directive(text, comment));
    let inline = match existing.filter(|it| !it.whole_file).and_then(|it| it.names?.pop()) {
        Some((_, last)) => insertion(last.end, format!(", {name}")),
        None => insertion(end, format!("  # {PREFIX} ignore[{name}]")),
    };
    let is_inside_value =
        scalar.is_some_and(|it| it.range().end > end && it.style() != Style::BlockScalar);
    let key_line =
        scalar.and_then(Node::key).map_or(start, |key| line_start(text, key.range().start));
    let indent = text.len() - text[key_line..].trim_start_matches([' ', '\t']).len();
    let comment = format!("{}# {PREFIX} ignore[{name}]", &text[key_line..indent]);
    let above = insertion(key_line, comment + line_break(text));
    let choices = [(!is_inside_value).then_some(inline), Some(above)].into_iter().flatten();
    choices.filter(|_| can_ignore(document, finding)).find(|edits| edit::keeps_tree(tree, edits))
}

/// Edits that silence a finding's rule in its whole file.
pub fn ignore_file(document: &Document, finding: &Finding) -> Option<Vec<TextEdit>> {
    let text = document.text();
    let top = text.len() - text.trim_start_matches('\u{feff}').len();
    let edits = insertion(
        top,
        format!("# {PREFIX} ignore-file[{}]{}", finding.rule.name, line_break(text)),
    );
    (can_ignore(document, finding) && edit::keeps_tree(document.tree(), &edits)).then_some(edits)
}

/// A comment would break JSON for its other readers, and a broken line has no place for one.
fn can_ignore(document: &Document, finding: &Finding) -> bool {
    let is_json = document.text().trim_start().starts_with('{')
        && serde_json::from_str::<serde::de::IgnoredAny>(document.text()).is_ok();
    !is_json
        && !matches!(finding.rule.check, Check::Engine)
        && !super::SYNTAX_RULES.contains(&finding.rule)
}

fn insertion(at: usize, text: String) -> Vec<TextEdit> {
    vec![TextEdit { range: at..at, text }]
}

fn line_break(text: &str) -> &str {
    Some(&text[content_end(text, 0)..line_end(text, 0)]).filter(|it| !it.is_empty()).unwrap_or("\n")
}
