//! What a rule is.

use super::{FileContext, Reporter, RunContext};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Info,
    Warning,
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Info => "info",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Check {
    /// Once for each file.
    File(for<'a> fn(&'a FileContext<'a>, &mut Reporter<'a>)),
    /// Once for each entity, on its run without inputs.
    Entity(for<'a> fn(&'a RunContext<'a>, &mut Reporter<'a>)),
    /// On every run: bare, and with each input set, overlay, trigger and parent.
    Run(for<'a> fn(&'a RunContext<'a>, &mut Reporter<'a>)),
    /// `Entity`, and `File` for what lies outside any entity.
    EntityAndFile(
        for<'a> fn(&'a RunContext<'a>, &mut Reporter<'a>),
        for<'a> fn(&'a FileContext<'a>, &mut Reporter<'a>),
    ),
    /// The engine reports it.
    Engine,
}

/// Files by name and text. The tests run them.
pub type Example = &'static [(&'static str, &'static str)];

#[derive(Debug)]
pub struct Rule {
    pub name: &'static str,
    pub severity: Severity,
    pub on_by_default: bool,
    /// One sentence.
    pub summary: &'static str,
    /// Markdown: why it matters, when it is silent, and what the fixes do.
    pub explanation: &'static str,
    pub bad: Example,
    /// What makes that example good: texts in it, each with its replacement, each once and in turn. The
    /// empty text stands for a new configuration file.
    pub correction: &'static [(&'static str, &'static str)],
    pub check: Check,
}

impl Rule {
    /// The files of the bad example that the correction changes or adds.
    pub fn corrected_files(&self) -> Vec<(&'static str, String)> {
        let mut files: Vec<_> =
            self.bad.iter().map(|&(name, text)| (name, text.to_owned())).collect();
        for &(old, new) in self.correction {
            match files.iter_mut().find(|(_, text)| !old.is_empty() && text.contains(old)) {
                Some((_, text)) => *text = text.replacen(old, new, 1),
                None => files.push((".harnesslint.yaml", new.to_owned())),
            }
        }
        files.retain(|(name, text)| !self.bad.contains(&(name, text)));
        files
    }

    /// Whether its finding says that others are missing.
    pub fn hides_findings(&self) -> bool {
        matches!(self.name, "internal-error" | "too-many-findings")
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}
