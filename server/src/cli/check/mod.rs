//! `harnesslint check`: loads the files, fixes them on request, and prints their findings.

mod args;
mod collect;
mod diff;
mod fix;
mod report;
mod summary;

use std::path::PathBuf;

use super::Outcome;
use super::inputs::{self, Request};
use super::output;
use super::progress::Progress;
use super::stdin::Stdin;
pub use args::Args;
use fix::FixOutcome;
use report::CheckResult;

pub fn run(args: &Args) -> Result<Outcome, String> {
    output::choose_color(args.color);
    let (stdin, paths) = stdin_and_paths(args)?;
    let request = Request {
        paths: &paths,
        stdin: stdin.as_ref(),
        config: args.config.as_deref(),
        enable: &args.select.concat(),
    };
    // An editor that pipes its buffer through `--fix` must get it back, whatever goes wrong.
    let filter = stdin.as_ref().filter(|_| args.fix && !args.diff);
    let progress = Progress::new(!args.quiet);
    let mut loaded = inputs::load(&request, &progress).inspect_err(|_| {
        filter.map(|stdin| stdin.answer(None));
    })?;
    let fixed = fix::run(&mut loaded, stdin.as_ref().map(|it| &*it.path), args, &progress);
    let checked = collect::check(&loaded, args, &progress);
    let texts = collect::texts(&loaded);
    let report = collect::result(&loaded, checked, &texts, args);
    drop(progress);

    if let Some(stdin) = filter {
        stdin.answer(fixed.stdin.as_deref())?;
        output::print_aside(|out| args.format.write(out, &report, output::stderr_has_color()));
    } else if args.diff {
        output::print(|out| diff::write(out, &fixed.changes, output::stdout_has_color()))?;
    } else {
        output::print(|out| args.format.write(out, &report, output::stdout_has_color()))?;
    }
    loaded.warnings.iter().for_each(|warning| output::warning(warning));
    loaded.failures.iter().for_each(|failure| output::error(&failure.message));
    let outcome = conclude(&report, &fixed, args);

    // The process ends next, and freeing thousands of trees would only delay it.
    std::mem::forget(report);
    drop(texts);
    std::mem::forget(loaded);
    Ok(outcome)
}

fn stdin_and_paths(args: &Args) -> Result<(Option<Stdin>, Vec<PathBuf>), String> {
    let (dashes, paths): (Vec<_>, Vec<_>) =
        args.paths.iter().cloned().partition(|path| path.as_os_str() == "-");
    let name = args.stdin_filename.as_deref();
    if name.is_some() && dashes.is_empty() && !paths.is_empty() {
        return Err("--stdin-filename names standard input, so the paths must include `-`".into());
    }
    let wanted = name.is_some() || !dashes.is_empty();
    Ok((wanted.then(|| Stdin::read(name)).transpose()?, paths))
}

fn conclude(report: &CheckResult, fixed: &FixOutcome, args: &Args) -> Outcome {
    let nothing_done = report.checked.is_empty() && !report.failures.is_empty();
    if !(args.quiet || nothing_done || output::reader_left()) {
        output::print_aside(|out| writeln!(out, "{}", summary::summary(report, fixed, args.diff)));
    }
    if !report.failures.is_empty() {
        Outcome::Failed
    } else if report.diagnostics.iter().any(|finding| finding.severity >= args.fail_on) {
        Outcome::Findings
    } else {
        Outcome::Clean
    }
}
