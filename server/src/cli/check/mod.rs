//! `harnesslint check`: loads the files, fixes them on request, and prints their findings.

mod args;
mod baseline;
mod collect;
mod diff;
mod fix;
mod report;
mod summary;

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use super::inputs::{self, Failure, Loaded, Request};
use super::progress::Progress;
use super::{Outcome, output, stdin};
use crate::rules::SHELLCHECK;
use crate::workspace::{self, PipedFile};
pub use args::Args;
use fix::FixOutcome;
use report::{CheckResult, Format, Output, statistics};

pub fn run(args: &Args) -> Result<Outcome, String> {
    output::choose_color(args.color);
    let (stdin, paths) = stdin_and_paths(args)?;
    // An editor that pipes its buffer through `--fix` must get it back, whatever goes wrong.
    let filter = stdin.as_ref().filter(|_| args.fix && !args.diff);
    let progress = Progress::new(!args.quiet);
    let mut loaded = load(args, &paths, stdin.as_ref(), &progress).inspect_err(|_| {
        filter.map(|stdin| stdin::answer(stdin, None));
    })?;
    let fixed = fix::run(&mut loaded, stdin.as_ref().map(|it| &*it.path), args, &progress);
    run_shellcheck(&mut loaded, args);
    let mut checks = collect::check(&loaded, args, &progress);
    let (stale_entries, notes) = baseline::update(&mut loaded, &mut checks, args);
    let texts = collect::texts(&loaded);
    let report = collect::result(&loaded, checks, stale_entries, &texts, args);
    drop(progress);

    if let Some(stdin) = filter {
        stdin::answer(stdin, fixed.stdin.as_deref())?;
        output::print_aside(|out| write(out, &report, args, output::stderr_has_color()));
    } else if args.diff {
        output::print(|out| diff::write(out, &fixed.changes, output::stdout_has_color()))?;
    } else {
        output::print(|out| write(out, &report, args, output::stdout_has_color()))?;
    }
    loaded.warnings.iter().for_each(|warning| output::warning(warning));
    loaded.failures.iter().for_each(|failure| output::error(&failure.message));
    let unwritten: Vec<_> = args.output.iter().filter_map(|it| save(it, &report).err()).collect();
    unwritten.iter().for_each(|message| output::error(message));
    let outcome = conclude(&report, &fixed, &notes, args);

    // The process ends next, and freeing thousands of trees would only delay it.
    std::mem::forget(report);
    drop(texts);
    std::mem::forget(loaded);
    Ok(if unwritten.is_empty() { outcome } else { Outcome::Failed })
}

fn load(
    args: &Args,
    paths: &[PathBuf],
    stdin: Option<&PipedFile>,
    progress: &Progress,
) -> Result<Loaded, String> {
    if args.statistics && !matches!(args.format, Format::Full | Format::Concise | Format::Json) {
        return Err("--statistics prints a table or JSON; use --output for another format".into());
    }
    if stdin.is_some() && (args.prune_baseline || args.write_baseline.is_some()) {
        return Err("a baseline is written from saved files, not from standard input".into());
    }
    let (config, enable, baseline) =
        (args.config.as_deref(), &args.select.concat(), baseline::choice(args)?);
    let include = &args.context.include;
    let mut loaded =
        inputs::load(&Request { paths, stdin, config, enable, baseline, include }, progress)?;
    for Output { path, .. } in &args.output {
        let resolved = loaded.workspace.resolve(&workspace::absolute(path));
        if loaded.workspace.document(&resolved).is_some() || workspace::is_config(&resolved) {
            return Err(format!("--output would overwrite {}, which is an input", path.display()));
        }
    }
    if let Some(revision) = &args.since {
        let unsaved: Vec<_> = stdin.iter().map(|it| &*it.path).collect();
        let Loaded { workspace, working_folder, targets, .. } = &mut loaded;
        (workspace.compare_with(revision, working_folder, targets, &unsaved))
            .map_err(|why| format!("cannot compare with `{revision}`: {why}"))?;
    }
    Ok(loaded)
}

fn write(out: &mut dyn Write, report: &CheckResult, args: &Args, color: bool) -> io::Result<()> {
    match args.format {
        format if !args.statistics => format.write(out, report, color),
        Format::Json => statistics::write_as_json(out, report),
        _ => statistics::write_table(out, report),
    }
}

fn save(Output { format, path }: &Output, report: &CheckResult) -> Result<(), String> {
    let written = workspace::create(path).map(BufWriter::new).and_then(|mut file| {
        format.write(&mut file, report, false)?;
        file.flush()
    });
    written
        .map_err(|error| format!("cannot write {}: {}", path.display(), workspace::reason(&error)))
}

/// If it fails, the other rules' findings are still reported.
fn run_shellcheck(loaded: &mut Loaded, args: &Args) {
    let targets = if args.reports(&SHELLCHECK) { &loaded.targets[..] } else { &[] };
    match loaded.workspace.shellcheck_job(targets).map(|job| job.run()) {
        Some(Ok(answers)) => loaded.workspace.set_shellcheck_answers(answers),
        Some(Err(message)) => loaded.failures.push(Failure { path: ".".into(), message }),
        None => {}
    }
}

fn stdin_and_paths(args: &Args) -> Result<(Option<PipedFile>, Vec<PathBuf>), String> {
    let (dashes, paths): (Vec<_>, Vec<_>) =
        args.paths.iter().cloned().partition(|path| path.as_os_str() == "-");
    let name = args.stdin_filename.as_deref();
    if name.is_some() && dashes.is_empty() && !paths.is_empty() {
        return Err("--stdin-filename names standard input, so the paths must include `-`".into());
    }
    let wanted = name.is_some() || !dashes.is_empty();
    Ok((wanted.then(|| stdin::read(name)).transpose()?, paths))
}

fn conclude(report: &CheckResult, fixed: &FixOutcome, notes: &[String], args: &Args) -> Outcome {
    let nothing_done = report.checked.is_empty() && !report.failures.is_empty();
    if !(args.quiet || nothing_done || output::reader_left()) {
        output::print_aside(|out| {
            writeln!(out, "{}", summary::summary(report, fixed, args.diff))?;
            notes.iter().try_for_each(|it| writeln!(out, "{}", output::printable(it)))
        });
    }
    if !report.failures.is_empty() {
        Outcome::Failed
    } else if report.diagnostics.iter().any(|finding| finding.severity >= args.fail_on) {
        Outcome::Findings
    } else {
        Outcome::Clean
    }
}
