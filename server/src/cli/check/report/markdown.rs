//! Writes the findings as Markdown, for a comment on a pull request or a job's summary.

use std::cmp::Reverse;
use std::io::{self, Write};

use itertools::Itertools;

use super::{CheckResult, Diagnostic};
use crate::cli::output::{count, printable};

/// GitHub refuses a comment of over 65,536 characters.
const MAX_BYTES: usize = 60_000;

pub fn write(out: &mut dyn Write, report: &CheckResult) -> io::Result<()> {
    let outcome = if report.failures.is_empty() {
        report.tally()
    } else {
        "the check could not finish".into()
    };
    writeln!(out, "### harnesslint: {outcome}\n")?;
    let checked = match (count(report.checked.len(), "file"), report.unchecked.len()) {
        (files, 0) => format!("Checked {files}."),
        (files, stages) => format!("Checked {files}, but not {} in them.", count(stages, "stage")),
    };
    writeln!(out, "{}", [vec![checked], report.hidden.sentences()].concat().join(" "))?;

    // The gravest come first, since the end may be cut.
    let diagnostics = report.diagnostics.iter().sorted_by_key(|it| Reverse(it.severity));
    let failures =
        report.failures.iter().map(|it| format!("- **failure** {}\n", code(&it.message)));
    let mut items = failures.chain(diagnostics.map(|it| item(it, report)));
    let mut list = String::new();
    while let Some(item) = items.next() {
        if list.len() + item.len() > MAX_BYTES {
            list += &format!("\nAnd {} more, left out for length.\n", items.count() + 1);
            break;
        }
        list += &item;
    }
    if list.is_empty() { Ok(()) } else { write!(out, "\n{list}") }
}

fn item(diagnostic: &Diagnostic, report: &CheckResult) -> String {
    let Diagnostic { rule, severity, message, help, place, related, .. } = diagnostic;
    let at = |place: &super::FileSpan| {
        code(&format!("{}:{}", report.in_repository(&place.file.path), place.start().line))
    };
    let (severity, rule) = (severity.name(), rule.name);
    let mut item = format!("- **{severity}** {} `{rule}`: {}\n", at(place), prose(message));
    for (why, place) in related {
        item += &format!("  - {}: {}\n", at(place), prose(why));
    }
    if !help.is_empty() {
        item += &format!("  - Help: {}\n", prose(help));
    }
    item
}

/// A message's `quoted` parts stay code. Nothing in it becomes a link, a mention or HTML.
fn prose(message: &str) -> String {
    let parts: Vec<_> = message.split('`').collect();
    let is_plain = |word: &str| {
        word.chars().all(|c| c.is_alphanumeric() || ",.;:'\"()-?!=+%".contains(c))
            && !word.contains("www.")
    };
    let escaped = |word| if is_plain(word) { word.to_owned() } else { code(word) };
    if parts.len() % 2 == 0 || parts[1..parts.len().max(2) - 1].contains(&"") {
        return code(message);
    }
    let mut text = String::new();
    for (index, part) in parts.into_iter().enumerate() {
        let part = match index % 2 {
            0 => part.split(' ').map(escaped).join(" "),
            _ => code(part),
        };
        // Two spans that touch would read as one longer fence.
        if text.ends_with('`') && part.starts_with('`') {
            text.push(' ');
        }
        text += &part;
    }
    text
}

fn code(text: &str) -> String {
    let text = printable(text);
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, space) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{fence}{space}{text}{space}{fence}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn users_text_stays_text() {
        assert_eq!(prose("the key `a_b` is late; move it"), "the key `a_b` is late; move it");
        assert_eq!(prose("ask @team, <b> or [a](b)"), "ask `@team,` `<b>` or `[a](b)`");
        assert_eq!(prose("see http://a.example #1"), "see `http://a.example` `#1`");
        assert_eq!(prose("`a`<b>`c`"), "`a` `<b>` `c`");
        assert_eq!(prose("`a`` <b>\n"), "``` `a`` <b>\\n ```");
    }
}
