//! What ShellCheck is asked about a script, and which of its comments hold for the real one.
//!
//! The workspace runs the program, and leaves its answers with the project.

use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::Shell;
use crate::analysis::Run;
use crate::project::{Language, Script};
use crate::syntax::shell::is_name;
use crate::syntax::{LineIndex, content_end, line_start};

/// They take a placeholder for a constant, or for something that it cannot be.
const ABOUT_CONSTANTS: [u32; 16] = [
    2016, 2026, 2041, 2043, 2050, 2078, 2140, 2157, 2170, 2183, 2193, 2194, 2195, 2209, 2242, 2309,
];
/// They concern the file that the script is not: its first line, and the files beside it.
const ABOUT_THE_FILE: [u32; 6] = [1008, 1090, 1091, 1114, 1128, 2148];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Question {
    /// As `--shell` takes it.
    pub shell: &'static str,
    /// The script with its placeholders, and then a line that exports its step's variables.
    pub text: String,
}

/// Lines and columns count from 1, the columns in characters.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Comment {
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
    pub level: String,
    pub code: u32,
    pub message: String,
}

pub type Answers = FxHashMap<Question, Vec<Comment>>;

impl<'a> Run<'a> {
    /// `None` for a script that does not parse: `script-syntax` says why.
    pub fn shellcheck_question(&self, script: &Script<'a>, shell: &Shell) -> Option<Question> {
        let given = self.environment_names(script).into_iter().flatten();
        let outputs = script.outputs().into_iter().filter_map(|output| output.value.text());
        let mut text = format!("{}\n\n", shell.program.text());
        for name in given.chain(outputs).filter(|name| is_name(name) && script.text.contains(name))
        {
            text += &format!("export {name}=''\n");
        }
        let dialect = if script.language == Language::Sh { "sh" } else { "bash" };
        shell.program.error().is_none().then_some(Question { shell: dialect, text })
    }

    /// Each with its bytes of the script. Empty until ShellCheck has seen this very text.
    pub fn shellcheck_comments(
        &self,
        script: &Script<'a>,
        shell: &Shell,
    ) -> Vec<(Range<usize>, &'a Comment)> {
        let question = self.shellcheck_question(script, shell);
        let comments = question.and_then(|it| self.project.shellcheck_answers.get(&it));
        let text = shell.program.text();
        let lines = LineIndex::new(text);
        let offset = |line: usize, column: usize| {
            let start = lines.line_range(text, line.checked_sub(1)?).start;
            let mut offsets = text[start..].char_indices().map(|(at, _)| start + at);
            Some(offsets.nth(column.checked_sub(1)?).unwrap_or(text.len()))
        };
        let last_line = lines.position(text, text.len()).0 + 1;
        let placed = |comment: &'a Comment| {
            let start = offset(Some(comment.line).filter(|&it| it <= last_line)?, comment.column)?;
            let end = offset(comment.end_line.min(last_line), comment.end_column)?;
            // Some comments mark only a point.
            let word = text[start..].find(char::is_whitespace).unwrap_or(text.len() - start);
            let range = start..if end > start { end } else { start + word };
            (!is_artefact(script, shell, comment.code, &range)).then_some((range, comment))
        };
        comments.into_iter().flatten().filter_map(placed).collect()
    }
}

fn is_artefact(script: &Script<'_>, shell: &Shell, code: u32, range: &Range<usize>) -> bool {
    let text = shell.program.text();
    let lines = line_start(text, range.start)..content_end(text, range.end);
    // `$<+name>` or `"<+name>"`.
    let is_placeholder = !shell.placeholders_in(range).is_empty()
        && shell.text(range).chars().all(|it| "_\"'${}".contains(it));
    ABOUT_THE_FILE.contains(&code)
        || is_placeholder
        || ABOUT_CONSTANTS.contains(&code) && script.text.get(lines.clone()) != text.get(lines)
}
