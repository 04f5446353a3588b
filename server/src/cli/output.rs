//! Standard output and standard error, and making users' text safe to show there.

use std::borrow::Cow;
use std::fmt::Write as _;
use std::io::{self, BufWriter, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use anstream::{AutoStream, ColorChoice};
use clap::builder::styling::{AnsiColor, Style};
use serde_json::Value;

use super::Outcome;
use crate::model::secrets::Mask;
use crate::rules::Severity;
use crate::syntax::is_hidden;
use crate::workspace::reason;

pub const INTERNAL_ERROR: &str =
    "internal error. This is a bug in harnesslint; set HARNESSLINT_DEBUG=1 to see where";

pub const BOLD: Style = Style::new().bold();

static READER_LEFT: AtomicBool = AtomicBool::new(false);

/// Writes to standard output through a buffer. A closed pipe is not an error.
///
/// Bytes go out as they are: pass users' text through `printable`, and ask `stdout_has_color`.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), String> {
    let mut out = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Ok(()) => Ok(()),
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
            READER_LEFT.store(true, Ordering::Relaxed);
            Ok(())
        }
        Err(error) => Err(format!("cannot write to standard output: {}", reason(&error))),
    }
}

/// Writes to standard error, where a failure has nowhere to be reported.
pub fn print_aside(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
    let mut out = BufWriter::new(io::stderr().lock());
    write(&mut out).and_then(|()| out.flush()).ok();
}

/// Whoever read standard output has closed it, as `head` does.
pub fn reader_left() -> bool {
    READER_LEFT.load(Ordering::Relaxed)
}

pub fn choose_color(choice: clap::ColorChoice) {
    match choice {
        clap::ColorChoice::Auto => ColorChoice::Auto,
        clap::ColorChoice::Always => ColorChoice::Always,
        clap::ColorChoice::Never => ColorChoice::Never,
    }
    .write_global();
}

pub fn stdout_has_color() -> bool {
    AutoStream::auto(io::stdout()).current_choice() != ColorChoice::Never
}

pub fn stderr_has_color() -> bool {
    AutoStream::auto(io::stderr()).current_choice() != ColorChoice::Never
}

/// `style` where there is colour, else a style that prints nothing.
pub fn styled(style: Style, color: bool) -> Style {
    if color { style } else { Style::new() }
}

pub fn severity_style(severity: Severity) -> Style {
    let color = match severity {
        Severity::Error => AnsiColor::BrightRed,
        Severity::Warning => AnsiColor::Yellow,
        Severity::Info => AnsiColor::BrightBlue,
    };
    color.on_default().bold()
}

pub fn error(message: &str) {
    labelled(Severity::Error, message);
}

pub fn warning(message: &str) {
    labelled(Severity::Warning, message);
}

fn labelled(severity: Severity, message: &str) {
    let style = styled(severity_style(severity), stderr_has_color());
    let label = severity.name();
    print_aside(|out| writeln!(out, "{style}{label}:{style:#} {}", printable(message)));
}

/// Prints help, the version or a mistake in the arguments.
pub(super) fn usage(usage: &clap::Error) -> Outcome {
    // A mistake quotes the argument, which may be a file's name.
    if std::env::args_os().any(|argument| argument.to_string_lossy().contains(is_hidden)) {
        let text = usage.render().to_string();
        print_aside(|out| out.write_all(printable_lines(&text).as_bytes()));
    } else {
        usage.print().ok();
    }
    if usage.use_stderr() { Outcome::Failed } else { Outcome::Clean }
}

/// One line with control characters spelt out, as in `\n` and `\u{1b}`.
pub fn printable(text: &str) -> Cow<'_, str> {
    escape(text, |c, _| is_hidden(c), spell_out)
}

/// As `printable`, but tabs and line ends stay.
pub fn printable_lines(text: &str) -> Cow<'_, str> {
    let is_layout = |c, rest: &str| matches!(c, '\t' | '\n') || rest.starts_with("\r\n");
    escape(text, |c, rest| is_hidden(c) && !is_layout(c, rest), spell_out)
}

/// Indented JSON and a line end. What JSON allows raw but a terminal obeys is escaped too.
pub fn write_json(out: &mut dyn Write, value: &impl serde::Serialize) -> io::Result<()> {
    let json = serde_json::to_string_pretty(value)?;
    let as_unit = |c, out: &mut String| write!(out, "\\u{:04x}", u32::from(c)).unwrap_or(());
    writeln!(out, "{}", escape(&json, |c, _| c != '\n' && is_hidden(c), as_unit))
}

pub fn mask_strings(value: &mut Value, mask: &Mask<'_>) {
    match value {
        Value::String(text) => *text = mask.apply(text).into_owned(),
        Value::Array(items) => items.iter_mut().for_each(|it| mask_strings(it, mask)),
        Value::Object(entries) => entries.values_mut().for_each(|it| mask_strings(it, mask)),
        _ => {}
    }
}

fn spell_out(c: char, out: &mut String) {
    out.extend(c.escape_default());
}

/// `needs_escape` gets each character, and the text from that character on.
fn escape(
    text: &str,
    needs_escape: impl Fn(char, &str) -> bool,
    write: impl Fn(char, &mut String),
) -> Cow<'_, str> {
    let mut escaped = String::new();
    let mut copied = 0;
    for (offset, c) in text.char_indices() {
        if !matches!(c, ' '..='~') && needs_escape(c, &text[offset..]) {
            escaped.push_str(&text[copied..offset]);
            write(c, &mut escaped);
            copied = offset + c.len_utf8();
        }
    }
    if copied == 0 { text.into() } else { (escaped + &text[copied..]).into() }
}

/// `1 file`, `2 files`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_are_spelt_out_and_other_text_stays() {
        assert_eq!(printable("é\x1b[2J\u{9b}\u{202e}\n日"), r"é\u{1b}[2J\u{9b}\u{202e}\n日");
        assert_eq!(printable_lines("a\tb\r\nc\rd\n"), "a\tb\r\nc\\rd\n");
    }

    #[test]
    fn json_keeps_its_meaning_without_raw_controls() {
        let text = "\x1b\x7f\u{9b}\u{202e}\né";
        let mut json = Vec::new();
        write_json(&mut json, &text).unwrap();
        assert_eq!(json, "\"\\u001b\\u007f\\u009b\\u202e\\né\"\n".as_bytes());
    }
}
