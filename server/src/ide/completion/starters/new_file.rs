//! Completion in a file that has too little in it to read as a Harness file.

use std::ops::Range;
use std::path::Path;

use itertools::Itertools;

use super::{Defaults, STARTERS, Starter, render};
use crate::analysis::Project;
use crate::ide::completion::matching;
use crate::ide::graph::label;
use crate::ide::{Completion, CompletionKind};
use crate::syntax::{content_end, line_start, lines};

/// How many pipelines get an input set and a trigger of their own in the list.
const MAX_TARGETS: usize = 20;

/// `None` for a text that cannot be the beginning of a Harness file. Unless one `is_expected` at
/// this path, there are offers only once a root key is typed.
pub fn complete_new_file(
    project: &Project,
    path: &Path,
    is_expected: bool,
    text: &str,
    offset: usize,
) -> Option<Vec<Completion>> {
    let typed = Beginning::at(text, offset)?;
    let word = text[typed.word.clone()].trim_end();
    let root = typed.root.or(word.strip_suffix(':'));
    let root = root.or(STARTERS.iter().map(Starter::root).find(|root| *root == word));
    let starters = STARTERS.iter().filter(|it| root.map_or(is_expected, |root| it.root() == root));
    let (folder, stem) = (path.parent()?, path.file_stem()?.to_str());
    let offer = |title: &str, kind, detail: &str, part: &str, defaults: &Defaults<'_>| {
        let ((text, snippet), range) = (render(part, defaults), typed.word.clone());
        let (label, detail, filter) = (label(title), detail.to_owned(), title.to_owned());
        Completion { label, kind, detail, range, filter, text, snippet }
    };
    let mut found = Vec::new();
    for starter in starters.clone().filter(|_| typed.keys.is_empty()) {
        let mut targets: Vec<_> = starter.targets(project, folder).into_iter().map(Some).collect();
        targets.resize(targets.len().clamp(1, MAX_TARGETS), None);
        for target in targets {
            let suffix = target.map(|it| format!(" for {}", it.label())).unwrap_or_default();
            let title = format!("{}{suffix}", starter.title);
            let defaults = Defaults::new(starter, project, folder, stem, target);
            let rest = typed.rest_of(starter);
            found.push(Completion {
                filter: format!("{}: {title} {}", starter.root(), starter.summary),
                ..offer(&title, CompletionKind::Snippet, starter.summary, &rest, &defaults)
            });
        }
    }
    if typed.root.is_some() {
        let starter = starters.clone().next()?;
        let header = starter.text.lines().skip(1).map_while(|line| line.split_once(": "));
        let header: Vec<_> = header.map(|(key, value)| (key.trim(), value)).collect();
        if !typed.keys.iter().all(|key| header.iter().any(|(own, _)| own == key)) {
            return None;
        }
        let defaults = Defaults::new(starter, project, folder, stem, None);
        let open = header.iter().filter(|(key, _)| typed.is_indented && !typed.keys.contains(key));
        found.extend(open.map(|(key, value)| {
            offer(key, CompletionKind::Key, "", &format!("{key}: {value}"), &defaults)
        }));
    }
    matching::put_matches_first(&mut found, text, offset);
    Some(found)
}

/// A text with one word at most on the cursor's line, and at most a root key and its entries.
struct Beginning<'t> {
    word: Range<usize>,
    is_indented: bool,
    /// On a line above.
    root: Option<&'t str>,
    keys: Vec<&'t str>,
}

impl<'t> Beginning<'t> {
    fn at(text: &'t str, offset: usize) -> Option<Self> {
        let (start, end) = (line_start(text, offset), content_end(text, offset));
        let line = text[start..end].trim_start_matches('\u{feff}');
        let word = offset.min(end - line.trim_start().len())..end;
        let others = lines(text, 0).filter(|(at, _)| *at != start);
        let mut others = others
            .map(|(at, line)| (at, line.trim_start_matches('\u{feff}').trim()))
            .filter(|(_, line)| !(line.is_empty() || *line == "---" || line.starts_with('#')));
        let (root, name) = match others.next() {
            Some((at, first)) => {
                (Some(first.strip_suffix(':').filter(|_| at < start)?), line.trim())
            }
            None => (None, line.trim().trim_end_matches(':')),
        };
        let keys = others.map(|(_, line)| Some(line.split_once(':')?.0)).collect::<Option<_>>()?;
        let is_indented = text[..word.start].ends_with(' ');
        name.chars().all(char::is_alphanumeric).then_some(Self { word, is_indented, root, keys })
    }

    /// What is still to come of a starter, without the indentation that the editor will add.
    fn rest_of(&self, starter: &Starter) -> String {
        let has_root = self.root.is_some();
        let indent = if has_root && self.is_indented { "  " } else { "" };
        let lines = starter.text.lines().skip(usize::from(has_root));
        let rest = lines.map(|line| line.strip_prefix(indent).unwrap_or(line)).join("\n");
        rest + if self.is_indented { "" } else { "\n" }
    }
}
