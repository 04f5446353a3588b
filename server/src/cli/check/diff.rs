//! What `--fix` would change, as a patch that `git apply` takes.

use std::io::{self, Write};

use clap::builder::styling::{AnsiColor, Style};
use similar::TextDiff;

use crate::cli::output::{BOLD, printable, printable_lines, styled, warning};
use crate::model::secrets::Mask;
use crate::workspace::FixedFile;

/// Each file comes with its path as it is shown.
pub fn write(out: &mut dyn Write, changes: &[(String, FixedFile)], color: bool) -> io::Result<()> {
    changes.iter().try_for_each(|(path, file)| write_file(out, path, file, color))
}

fn write_file(out: &mut dyn Write, path: &str, file: &FixedFile, color: bool) -> io::Result<()> {
    let [old, new] =
        &[&file.original, &file.fixed].map(|it| [file.encoding.utf8_mark(), it.text()].concat());
    let bold = styled(BOLD, color);
    // A tab tells `patch` where a name with spaces ends.
    let (path, end) = (printable(path), if path.contains(' ') { "\t" } else { "" });
    writeln!(out, "{bold}--- a/{path}{end}{bold:#}\n{bold}+++ b/{path}{end}{bold:#}")?;
    let patch = TextDiff::from_lines(old, new).unified_diff().to_string();
    let shown = Mask::of([&**old]).apply(&patch);
    if shown != patch {
        warning(&format!(
            "the patch of {path} has a secret masked, so it will not apply; use --fix"
        ));
    }
    for line in shown.split_inclusive('\n') {
        let style = match line.as_bytes().first() {
            Some(b'-') => AnsiColor::Red.on_default(),
            Some(b'+') => AnsiColor::Green.on_default(),
            Some(b'@') => AnsiColor::Cyan.on_default(),
            _ => Style::new(),
        };
        let (style, line) = (styled(style, color), printable_lines(line));
        writeln!(out, "{style}{}{style:#}", line.trim_end_matches('\n'))?;
    }
    Ok(())
}
