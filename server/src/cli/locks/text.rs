//! The report for people.

use std::io::{self, Write};

use clap::builder::styling::{AnsiColor, Style};
use itertools::{Itertools, chain};

use super::report::{Report, access_name, scope_name};
use crate::analysis::locks::{
    Access, Answer, Effect, Exclusion, ListedStage, Origin, StageLock, WorkspaceVerdict,
};
use crate::cli::output::{self, count, printable};
use crate::model::secrets::masked;
use crate::project::Location;
use crate::rules::Severity;

const PLAIN: Style = Style::new();
const FAINT: Style = Style::new().dimmed();
/// What is said about a stage lines up with its name.
const UNDER_STAGE: &str = "           ";

pub fn write(out: &mut dyn Write, reports: &[Report], color: bool) -> io::Result<()> {
    let mut page = Page { out, color };
    for report in reports {
        report.list.workspaces.iter().try_for_each(|it| page.workspace(it, report))?;
    }
    if reports.iter().any(|it| !it.list.unresolved.is_empty()) {
        page.line(&[(output::BOLD, "Not resolved"), (FAINT, "  these may work on any workspace")])?;
        for report in reports {
            for unresolved in &report.list.unresolved {
                page.origin("  ", "    ", &unresolved.origin, report)?;
                page.line(&[(PLAIN, "    "), (PLAIN, &unresolved.reason)])?;
            }
        }
        page.line(&[])?;
    }
    Ok(())
}

pub fn summary(reports: &[Report]) -> String {
    let workspaces: Vec<_> = reports.iter().flat_map(|it| &it.list.workspaces).collect();
    let unresolved = reports.iter().map(|it| it.list.unresolved.len()).sum();
    let tally = |answer| {
        let number = workspaces.iter().filter(|it| it.exclusion.answer == answer).count();
        (number > 0).then(|| format!("{number} {}", wording(answer).1))
    };
    let tallies =
        [Answer::Yes, Answer::No, Answer::Unknown].into_iter().filter_map(tally).join(", ");
    let workspaces = match (workspaces.len(), unresolved) {
        (0, 0) => "No pipeline plans or changes an IaCM workspace.".to_owned(),
        (0, _) => "No workspace is known.".to_owned(),
        (number, _) => format!("{}: {tallies}.", count(number, "workspace")),
    };
    match unresolved {
        0 => workspaces,
        number => format!("{workspaces} {} could not be resolved.", count(number, "stage")),
    }
}

fn wording(answer: Answer) -> (Style, &'static str) {
    match answer {
        Answer::Yes => (AnsiColor::Green.on_default().bold(), "exclusive"),
        Answer::No => (output::severity_style(Severity::Error), "not exclusive"),
        Answer::Unknown => (output::severity_style(Severity::Warning), "not known"),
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
            write!(self.out, "{style}{}{style:#}", printable(&masked(text)))?;
        }
        writeln!(self.out)
    }

    fn workspace(&mut self, workspace: &WorkspaceVerdict, report: &Report) -> io::Result<()> {
        let WorkspaceVerdict { id, stages, exclusion, exclusion_of_changes, unresolved } =
            workspace;
        let stated = [("org", &id.org), ("project", &id.project)].into_iter();
        let stated =
            stated.filter(|it| !it.1.is_empty()).map(|(what, it)| format!("  {what} {it}"));
        self.line(&[(output::BOLD, &id.name), (FAINT, &stated.collect::<String>())])?;
        self.verdict("", exclusion)?;
        if stages.iter().all(|stage| stage.work.access == Some(Access::Plans)) {
            self.line(&[(PLAIN, "  no stage changes it")])?;
        } else if exclusion_of_changes.answer != exclusion.answer {
            self.verdict("changes alone, ", exclusion_of_changes)?;
        }
        if *unresolved > 0 {
            let others = count(*unresolved, "unresolved stage");
            self.line(&[(PLAIN, &format!("  {others} of its project could also reach it"))])?;
        } else if [exclusion.answer, exclusion_of_changes.answer].contains(&Answer::Yes) {
            self.line(&[(PLAIN, "  no unresolved stage of its project could reach it")])?;
        }
        stages.iter().try_for_each(|stage| self.stage(stage, report))?;
        self.line(&[])
    }

    fn verdict(&mut self, subject: &str, verdict: &Exclusion) -> io::Result<()> {
        let reason = format!(": {}", verdict.reason);
        self.line(&[(PLAIN, "  "), (PLAIN, subject), wording(verdict.answer), (PLAIN, &reason)])?;
        let mut events = (1..).zip(&verdict.collision);
        events.try_for_each(|(at, event)| self.line(&[(PLAIN, &format!("    {at}. {event}"))]))
    }

    fn stage(
        &mut self,
        ListedStage { origin, work }: &ListedStage,
        report: &Report,
    ) -> io::Result<()> {
        self.origin(&format!("  {:9}", access_name(work.access)), UNDER_STAGE, origin, report)?;
        if let Some(copy) = &work.copy {
            self.line(&[(PLAIN, &format!("{UNDER_STAGE}with {copy}"))])?;
        }
        work.locks.iter().try_for_each(|lock| self.lock(lock, report))?;
        let no_lock = if work.doubts.is_empty() { "no lock" } else { "no known lock" };
        let no_lock = work.locks.is_empty().then_some(no_lock);
        let defaults = work.uses_defaults.then_some("rests on a default that a run may override");
        let mut notes = chain!(no_lock, defaults, work.doubts.iter().map(|it| &**it));
        notes.try_for_each(|note| self.line(&[(PLAIN, UNDER_STAGE), (PLAIN, note)]))
    }

    fn origin(
        &mut self,
        before: &str,
        under: &str,
        origin: &Origin,
        report: &Report,
    ) -> io::Result<()> {
        let stage = origin.stage.as_ref().map(|stage| format!("/{stage}")).unwrap_or_default();
        let name = format!("{before}{}{stage}", origin.pipeline);
        self.line(&[(PLAIN, &name), (FAINT, &place(&origin.place, report))])?;
        origin.inputs.iter().try_for_each(|&source| {
            let (kind, name, at) = report.input(source);
            let text =
                format!("{under}with {} {}", kind.replace('-', " "), name.unwrap_or("unnamed"));
            self.line(&[(PLAIN, &text), (FAINT, &place(&at, report))])
        })
    }

    fn lock(&mut self, lock: &StageLock, report: &Report) -> io::Result<()> {
        let scope = scope_name(lock.scope).unwrap_or("unknown");
        let text = format!("{UNDER_STAGE}lock `{}`, {scope} scope", lock.key);
        let fault = match lock.effect {
            Effect::Late => ", taken too late",
            Effect::PerRun => ", different in every run",
            Effect::Bypassed => ", can be bypassed",
            Effect::Protects | Effect::Unknown => "",
        };
        let alarm = output::severity_style(Severity::Error);
        self.line(&[(PLAIN, &text), (alarm, fault), (FAINT, &place(&lock.written, report))])
    }
}

fn place(location: &Location, report: &Report) -> String {
    let (path, line, _) = report.locate(location);
    format!("  {path}:{line}")
}
