//! `harnesslint graph`: a picture of one file's run.

use std::path::PathBuf;

use clap::builder::styling::{AnsiColor, Style};

use super::output;
use super::progress::Progress;
use super::projects::{self, LoadedProject, Request};
use crate::ide::graph::{Picture, Tone};
use crate::model::EntityKind;
use crate::project::FileId;

#[derive(clap::Args)]
pub struct Args {
    /// A pipeline, a template or a fragment
    #[arg(value_hint = clap::ValueHint::FilePath)]
    file: PathBuf,
    /// How to draw it
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// When to colour the text format
    #[arg(long, value_name = "WHEN", default_value_t = clap::ColorChoice::Auto)]
    color: clap::ColorChoice,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Mermaid,
    Svg,
}

pub fn run(args: Args) -> Result<(), String> {
    output::choose_color(args.color);
    let refusal = |reason: &str| format!("cannot draw {}: {reason}", args.file.display());
    if args.file.is_dir() {
        return Err(refusal("it is a folder; name one file"));
    }
    let request = Request { paths: std::slice::from_ref(&args.file), ..Request::default() };
    let loaded = projects::load(&request, &Progress::new(true))?;
    loaded.warnings.iter().for_each(|warning| output::warning(warning));
    if let Some(failure) = loaded.failures.first() {
        return Err(failure.message.clone());
    }
    let target = loaded.projects.iter().find_map(|it| Some((it, *it.targets.first()?)));
    let (loaded, id) = target
        .ok_or_else(|| refusal("it is not a Harness file, or the configuration excludes it"))?;
    let file = &loaded.files[&id];
    let findings = file.config.check(&loaded.project, id, &file.path);
    let picture = Picture::of(&loaded.project, id, &findings)
        .ok_or_else(|| refusal(why_empty(loaded, id)))?;
    let color = output::stdout_has_color();
    let drawn = match args.format {
        Format::Text => picture.text(&|tone, text| paint(tone, text, color)),
        Format::Mermaid => picture.mermaid(),
        Format::Svg => picture.svg(),
    };
    output::print(|out| out.write_all(drawn.as_bytes()))
}

fn why_empty(loaded: &LoadedProject, file: FileId) -> &'static str {
    let document = loaded.project.document(file);
    match document.entities().next().map(|entity| entity.kind) {
        Some(EntityKind::InputSet | EntityKind::Overlay) => {
            "an input set has no run of its own; name the file of its pipeline"
        }
        Some(EntityKind::Trigger) => {
            "a trigger has no run of its own; name the file of its pipeline"
        }
        _ if !document.tree().errors().is_empty() => {
            "no stage or step can be read; `harnesslint check` shows the syntax error"
        }
        _ => "it holds no stage and no step",
    }
}

fn paint(tone: Tone, text: &str, color: bool) -> String {
    const HUES: [AnsiColor; 3] = [AnsiColor::Cyan, AnsiColor::Magenta, AnsiColor::Green];
    let style = match tone {
        Tone::Plain => Style::new(),
        Tone::Strong => output::BOLD,
        Tone::Faint => Style::new().dimmed(),
        Tone::Lock(hue) => HUES[hue % HUES.len()].on_default(),
        Tone::Finding(severity) => output::severity_style(severity),
    };
    let style = output::styled(style, color && !text.is_empty());
    format!("{style}{text}{style:#}")
}
