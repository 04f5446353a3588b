//! `harnesslint locks`: who works on which workspace under which key.

mod report;
mod text;

use std::path::PathBuf;

use super::inputs::{self, IncludeArgs, Request};
use super::output;
use super::progress::Progress;
use crate::analysis::locks::WorkspaceList;
use report::LocksReport;

#[derive(clap::Args)]
pub struct Args {
    /// Files or folders; each workspace that they touch is shown with all its stages [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to print the report
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    #[command(flatten)]
    context: IncludeArgs,
    /// When to colour the text format
    #[arg(long, value_name = "WHEN", default_value_t = clap::ColorChoice::Auto)]
    color: clap::ColorChoice,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

pub fn run(args: Args) -> Result<(), String> {
    output::choose_color(args.color);
    let request =
        Request { paths: &args.paths, include: &args.context.include, ..Request::default() };
    let mut loaded = inputs::load(&request, &Progress::new(true))?;
    let mut report = LocksReport::new();
    for (files, targets) in loaded.projects() {
        report.add(&loaded, files, WorkspaceList::of(&files.project, &targets));
    }
    output::print(|out| match args.format {
        Format::Text => text::write(out, &report, output::stdout_has_color()),
        Format::Json => output::write_json(out, &report),
    })?;
    let nothing_done = loaded.targets.is_empty() && !loaded.failures.is_empty();
    if !nothing_done && !output::reader_left() {
        let summary = match loaded.targets.is_empty() {
            true => "No Harness file was found.".to_owned(),
            false => text::summary(&report),
        };
        output::print_aside(|out| writeln!(out, "{summary}"));
    }
    loaded.warnings.iter().for_each(|warning| output::warning(warning));
    let last = loaded.failures.pop();
    loaded.failures.iter().for_each(|failure| output::error(&failure.message));
    last.map_or(Ok(()), |failure| Err(failure.message))
}
