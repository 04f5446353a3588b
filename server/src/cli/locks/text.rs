//! The report for people.

use std::io::{self, Write};

use clap::builder::styling::{AnsiColor, Style};

use super::report::{
    FilePosition, Lock, LocksReport, Origin, Stage, Verdict, Workspace, access_name,
};
use crate::analysis::locks::{Access, Answer, Effect};
use crate::cli::output::{self, count, printable};
use crate::rules::Severity;

const PLAIN: Style = Style::new();
const FAINT: Style = Style::new().dimmed();
/// What is said about a stage lines up with its name.
const UNDER_STAGE: &str = "           ";

pub fn write(out: &mut dyn Write, report: &LocksReport, color: bool) -> io::Result<()> {
    let mut page = Page { out, color };
    for workspace in &report.workspaces {
        page.workspace(workspace)?;
    }
    if !report.unresolved.is_empty() {
        page.line(&[(output::BOLD, "Not resolved"), (FAINT, "  these may work on any workspace")])?;
        for unresolved in &report.unresolved {
            page.origin("  ", "    ", &unresolved.origin)?;
            page.line(&[(PLAIN, "    "), (PLAIN, &unresolved.reason)])?;
        }
        page.line(&[])?;
    }
    Ok(())
}

pub fn summary(report: &LocksReport) -> String {
    let tally = |answer, words| {
        let number = report.workspaces.iter().filter(|it| it.exclusive.answer == answer).count();
        (number > 0).then(|| format!("{number} {words}"))
    };
    let tallies = [
        tally(Answer::Yes, "exclusive"),
        tally(Answer::No, "not exclusive"),
        tally(Answer::Unknown, "not known"),
    ];
    let tallies = tallies.into_iter().flatten().collect::<Vec<_>>().join(", ");
    let workspaces = match (report.workspaces.len(), report.unresolved.len()) {
        (0, 0) => "No pipeline plans or changes an IaCM workspace.".to_owned(),
        (0, _) => "No workspace is known.".to_owned(),
        (number, _) => format!("{}: {tallies}.", count(number, "workspace")),
    };
    match report.unresolved.len() {
        0 => workspaces,
        number => format!("{workspaces} {} could not be resolved.", count(number, "stage")),
    }
}

struct Page<'a> {
    out: &'a mut dyn Write,
    color: bool,
}

impl Page<'_> {
    fn line(&mut self, parts: &[(Style, &str)]) -> io::Result<()> {
        for &(style, text) in parts {
            let style = output::styled(style, self.color && !text.is_empty());
            write!(self.out, "{style}{}{style:#}", printable(text))?;
        }
        writeln!(self.out)
    }

    fn workspace(&mut self, workspace: &Workspace) -> io::Result<()> {
        let parts = [("org", &workspace.org), ("project", &workspace.project)];
        let stated =
            parts.iter().filter_map(|(what, it)| Some(format!("  {what} {}", it.as_ref()?)));
        self.line(&[(output::BOLD, &workspace.identifier), (FAINT, &stated.collect::<String>())])?;
        self.verdict("", &workspace.exclusive)?;
        let is_changed = workspace.stages.iter().any(|stage| stage.access != Access::Plans);
        if !is_changed {
            self.line(&[(PLAIN, "  no stage changes it")])?;
        } else if workspace.changes_exclusive.answer != workspace.exclusive.answer {
            self.verdict("changes alone, ", &workspace.changes_exclusive)?;
        }
        let is_exclusive = [&workspace.exclusive, &workspace.changes_exclusive]
            .iter()
            .any(|it| it.answer == Answer::Yes);
        let others = match workspace.unresolved_stages {
            0 if is_exclusive => {
                Some("  no unresolved stage of its project could reach it".to_owned())
            }
            0 => None,
            number => Some(format!(
                "  {} of its project could also reach it",
                count(number, "unresolved stage")
            )),
        };
        others.into_iter().try_for_each(|text| self.line(&[(PLAIN, &text)]))?;
        workspace.stages.iter().try_for_each(|stage| self.stage(stage))?;
        self.line(&[])
    }

    fn verdict(&mut self, subject: &str, verdict: &Verdict) -> io::Result<()> {
        let (style, words) = match verdict.answer {
            Answer::Yes => (AnsiColor::Green.on_default().bold(), "exclusive"),
            Answer::No => (output::severity_style(Severity::Error), "not exclusive"),
            Answer::Unknown => (output::severity_style(Severity::Warning), "not known"),
        };
        let reason = format!(": {}", verdict.reason);
        self.line(&[(PLAIN, "  "), (PLAIN, subject), (style, words), (PLAIN, &reason)])?;
        let mut events = (1..).zip(&verdict.collision);
        events.try_for_each(|(number, event)| {
            self.line(&[(PLAIN, &format!("    {number}. {event}"))])
        })
    }

    fn stage(&mut self, stage: &Stage) -> io::Result<()> {
        self.origin(&format!("  {:9}", access_name(stage.access)), UNDER_STAGE, &stage.origin)?;
        stage
            .copy
            .iter()
            .try_for_each(|copy| self.line(&[(PLAIN, &format!("{UNDER_STAGE}with {copy}"))]))?;
        stage.locks.iter().try_for_each(|lock| self.lock(lock))?;
        let no_lock = stage.locks.is_empty().then_some(match stage.doubts.is_empty() {
            true => "no lock",
            false => "no known lock",
        });
        let defaults = stage.uses_defaults.then_some("rests on a default that a run may override");
        let mut notes =
            no_lock.into_iter().chain(defaults).chain(stage.doubts.iter().map(|it| &**it));
        notes.try_for_each(|note| self.line(&[(PLAIN, UNDER_STAGE), (PLAIN, note)]))
    }

    fn origin(&mut self, before: &str, under: &str, origin: &Origin) -> io::Result<()> {
        let stage = origin.stage.as_ref().map(|stage| format!("/{stage}")).unwrap_or_default();
        let name = format!("{before}{}{stage}", origin.pipeline);
        self.line(&[(PLAIN, &name), (FAINT, &place(&origin.location))])?;
        origin.inputs.iter().try_for_each(|input| {
            let name = input.identifier.as_deref().unwrap_or("unnamed");
            let text = format!("{under}with {} {name}", input.kind.replace('-', " "));
            self.line(&[(PLAIN, &text), (FAINT, &place(&input.location))])
        })
    }

    fn lock(&mut self, lock: &Lock) -> io::Result<()> {
        let text =
            format!("{UNDER_STAGE}lock `{}`, {} scope", lock.key, lock.scope.unwrap_or("unknown"));
        let fault = match lock.effect {
            Effect::Late => ", taken too late",
            Effect::PerRun => ", different in every run",
            Effect::Bypassed => ", can be bypassed",
            Effect::Protects | Effect::Unknown => "",
        };
        let alarm = output::severity_style(Severity::Error);
        self.line(&[(PLAIN, &text), (alarm, fault), (FAINT, &place(&lock.location))])
    }
}

fn place(location: &FilePosition) -> String {
    format!("  {}:{}", location.path, location.line)
}
