//! `harnesslint locks`: who works on which workspace under which key.

mod json;
mod report;
mod text;

use std::path::PathBuf;

use super::inputs::{self, IncludeArgs, Request};
use super::output;
use super::progress::Progress;
use report::Report;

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
    let reports: Vec<_> =
        loaded.projects().map(|(files, targets)| Report::new(&loaded, files, &targets)).collect();
    output::print(|out| match args.format {
        Format::Text => text::write(out, &reports, output::stdout_has_color()),
        Format::Json => output::write_json(out, &json::of(&reports)),
    })?;
    let nothing_done = loaded.targets.is_empty() && !loaded.failures.is_empty();
    if !nothing_done && !output::reader_left() {
        let summary = match loaded.targets.is_empty() {
            true => "No Harness file was found.".to_owned(),
            false => text::summary(&reports),
        };
        output::print_aside(|out| writeln!(out, "{summary}"));
    }
    loaded.warnings.iter().for_each(|warning| output::warning(warning));
    let last = loaded.failures.pop();
    loaded.failures.iter().for_each(|failure| output::error(&failure.message));
    last.map_or(Ok(()), |failure| Err(failure.message))
}
