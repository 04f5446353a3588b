//! `harnesslint check`.

mod args;
mod collect;
mod diff;
mod mend;
mod report;
mod summary;

use std::path::PathBuf;

use super::Outcome;
use super::output;
use super::progress::Progress;
use super::projects::{self, Request};
use super::stdin::Stdin;
pub use args::Args;
use mend::Mended;
use report::Report;

pub fn run(args: &Args) -> Result<Outcome, String> {
    output::choose_color(args.color);
    let (stdin, paths) = inputs(args)?;
    let request = Request {
        paths: &paths,
        stdin: stdin.as_ref(),
        config: args.config.as_deref(),
        enable: &args.select,
        whole: false,
    };
    // An editor that pipes its buffer through `--fix` must get it back, whatever goes wrong.
    let filter = stdin.as_ref().filter(|_| args.fix && !args.diff);
    let progress = Progress::new(!args.quiet);
    let mut loaded = projects::load(&request, &progress).inspect_err(|_| {
        filter.map(|stdin| stdin.answer(None));
    })?;
    let mended = mend::mend(&mut loaded, args, &progress);
    let texts = collect::Texts::new(&loaded);
    let report = collect::report(&loaded, &texts, args, &progress);
    drop(progress);

    if let Some(stdin) = filter {
        stdin.answer(mended.stdin.as_deref())?;
        output::print_aside(|out| args.format.write(out, &report, output::stderr_has_color()));
    } else if args.diff {
        output::print(|out| diff::write(out, &mended.changes, output::stdout_has_color()))?;
    } else {
        output::print(|out| args.format.write(out, &report, output::stdout_has_color()))?;
    }
    loaded.warnings.iter().for_each(|warning| output::warning(warning));
    loaded.failures.iter().for_each(|failure| output::error(&failure.message));
    let outcome = conclude(&report, &mended, args);

    // The process ends next, and freeing thousands of trees would only delay it.
    std::mem::forget(report);
    drop(texts);
    std::mem::forget(loaded);
    Ok(outcome)
}

fn inputs(args: &Args) -> Result<(Option<Stdin>, Vec<PathBuf>), String> {
    let (dashes, paths): (Vec<_>, Vec<_>) =
        args.paths.iter().cloned().partition(|path| path.as_os_str() == "-");
    let name = args.stdin_filename.as_deref();
    if name.is_some() && dashes.is_empty() && !paths.is_empty() {
        return Err("--stdin-filename names standard input, so the paths must include `-`".into());
    }
    let wanted = name.is_some() || !dashes.is_empty();
    Ok((wanted.then(|| Stdin::read(name)).transpose()?, paths))
}

fn conclude(report: &Report, mended: &Mended, args: &Args) -> Outcome {
    let nothing_done = report.checked.is_empty() && !report.failures.is_empty();
    if !(args.quiet || nothing_done || output::reader_left()) {
        output::print_aside(|out| writeln!(out, "{}", summary::summary(report, mended, args.diff)));
    }
    if !report.failures.is_empty() {
        Outcome::Failed
    } else if report.diagnostics.iter().any(|finding| finding.severity >= args.fail_on) {
        Outcome::Findings
    } else {
        Outcome::Clean
    }
}
