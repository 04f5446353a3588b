//! The grammars of values that Harness's schema calls plain text: references, image names,
//! Kubernetes names, schedules, patterns.

mod blank;
mod image;
mod keys;
mod kubernetes;
pub mod pattern;
pub mod reference;
mod schedule;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::ops::Range;

pub use keys::Use;
pub use reference::Resource;

use super::duration::Duration;
use super::expression::{self, runtime_input};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Reference(Resource),
    /// With an optional tag or digest.
    Image,
    /// An image's name alone.
    Repository,
    Tag,
    Namespace,
    KubernetesName,
    Cpu,
    Memory,
    UserId,
    UnixCron,
    QuartzCron,
    TimeZone,
    Duration,
    PollInterval,
    Pattern,
    Url,
    FileStorePath,
    /// Its grammar is in [`expression::condition`].
    Condition,
    /// A name in another system, such as a bucket's. Only a placeholder is wrong.
    ForeignName,
}

/// How a text departs from its format.
#[derive(Debug, PartialEq, Eq)]
pub struct Fault {
    /// Bytes of the text.
    pub range: Range<usize>,
    /// A clause, such as "it has a space".
    pub reason: String,
    pub help: String,
    /// What probably belongs in `range`.
    pub replacement: Option<String>,
}

impl Fault {
    fn new(range: Range<usize>, reason: impl Into<String>, help: impl Into<String>) -> Self {
        Self { range, reason: reason.into(), help: help.into(), replacement: None }
    }

    /// Marks all of the text.
    fn whole(text: &str, reason: impl Into<String>, help: impl Into<String>) -> Self {
        Self::new(0..text.len(), reason, help)
    }

    fn replaced_by(self, replacement: Option<impl Into<String>>) -> Self {
        Self { replacement: replacement.map(Into::into), ..self }
    }

    pub fn shifted(self, by: usize) -> Self {
        Self { range: self.range.start + by..self.range.end + by, ..self }
    }
}

/// Stands for each byte of an expression, so that positions stay. Every grammar admits it.
const FILLER: char = '\u{1}';

impl Format {
    /// What a value of this format is, with its article.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Reference(resource) => resource.identifier_noun,
            Self::Image => "an image",
            Self::Repository => "an image name",
            Self::Tag => "an image tag",
            Self::Namespace => "a Kubernetes namespace",
            Self::KubernetesName => "a Kubernetes name",
            Self::Cpu => "an amount of CPU",
            Self::Memory => "an amount of memory",
            Self::UserId => "a user ID",
            Self::UnixCron | Self::QuartzCron => "a cron expression",
            Self::TimeZone => "a time zone",
            Self::Duration => "a duration",
            Self::PollInterval => "a polling interval",
            Self::Pattern => "a regular expression",
            Self::Url => "a URL",
            Self::FileStorePath => "a path in the File Store",
            Self::Condition => "a JEXL condition",
            Self::ForeignName => "a name",
        }
    }

    /// The first fault in a value, or in the default of a runtime input, with the text that has it.
    pub fn check(self, value: &str) -> Option<(&str, Fault)> {
        let Some(input) = runtime_input::parse(value) else {
            return Some((value, self.check_text(value)?));
        };
        let default = input.call("default").filter(|it| !it.argument.contains(['\'', '"', ',']))?;
        let fault = self.check_text(default.argument)?;
        Some((default.argument, fault.shifted(default.argument_range.start)))
    }

    fn check_text(self, text: &str) -> Option<Fault> {
        // A block scalar ends in a line break.
        let text = text.trim_end_matches('\n');
        match self {
            Self::Condition => return None,
            Self::Pattern => return pattern::check(text),
            _ if text.is_empty() || blank::is_for_a_tool(text) => return None,
            _ => {}
        }
        let text = &*fill_expressions(text)?;
        // `invalid-expression` speaks of a surplus `>` and a missing `+`.
        if text.contains("\u{1}>") || expression::slips::lacking_plus(text).next().is_some() {
            return None;
        }
        // A secret may well hold a project's id.
        let is_secret = matches!(self, Self::Reference(reference::SECRET));
        let is_name = |range: &Range<usize>| {
            is_secret && matches!(&text[range.clone()], "PROJECT_ID" | "ORG_ID")
        };
        if let Some(range) = blank::for_a_reader(text).filter(|it| !is_name(it)) {
            return Some(Fault::new(range, "it is a placeholder", "write the real value"));
        }
        match self {
            Self::Reference(resource) => reference::check(text, resource),
            Self::Image => image::check(text, true),
            Self::Repository => image::check(text, false),
            Self::Tag => image::check_tags(text),
            Self::Namespace => kubernetes::check_name(text, false),
            Self::KubernetesName => kubernetes::check_name(text, true),
            _ if text.contains(FILLER) => None,
            Self::Cpu => kubernetes::check_cpu(text),
            Self::Memory => kubernetes::check_memory(text),
            Self::UserId => kubernetes::check_user(text),
            Self::UnixCron => schedule::check_unix(text),
            Self::QuartzCron => schedule::check_quartz(text),
            Self::TimeZone => schedule::check_zone(text),
            Self::Duration => Duration::parse(text)
                .is_none()
                .then(|| Fault::whole(text, "Harness cannot read it", "write one such as `10m`")),
            Self::PollInterval => schedule::check_interval(text),
            Self::Url => check_url(text),
            Self::FileStorePath => check_file_store_path(text),
            Self::Condition | Self::Pattern | Self::ForeignName => None,
        }
    }
}

/// `None` if an expression is unclosed, or if a method may be called on one.
fn fill_expressions(text: &str) -> Option<Cow<'_, str>> {
    if !text.contains("<+") {
        return Some(text.into());
    }
    let mut filled = text.to_owned();
    for range in expression::outermost(text) {
        filled.replace_range(range.clone(), &FILLER.to_string().repeat(range.len()));
    }
    (!filled.contains("<+") && !filled.contains(['(', '['])).then_some(filled.into())
}

/// The first character that `is_legal` refuses, as a fault's reason.
fn illegal_character(text: &str, is_legal: impl Fn(char) -> bool) -> Option<String> {
    Some(match text.chars().find(|&c| c != FILLER && !is_legal(c))? {
        '-' => "it has a hyphen".to_owned(),
        c if c.is_whitespace() => "it has a space".to_owned(),
        c if c.is_ascii_uppercase() => "it has a capital letter".to_owned(),
        c => format!("it has {c:?}"),
    })
}

fn check_url(text: &str) -> Option<Fault> {
    let help = "start it with `https://` or `http://`";
    (!text.contains("://")).then(|| Fault::whole(text, "it has no scheme", help))
}

fn check_file_store_path(text: &str) -> Option<Fault> {
    let is_rooted = ["/", "org:/", "account:/", "project:/"].iter().any(|it| text.starts_with(it));
    let help = "start it with `/`, `org:/` or `account:/`";
    (!is_rooted).then(|| Fault::whole(text, "it does not start at a root", help))
}
