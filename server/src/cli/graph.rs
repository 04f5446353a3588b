//! `harnesslint graph`: a picture of one file's run.

use std::path::PathBuf;

use clap::builder::styling::{AnsiColor, Style};

use super::inputs::{self, IncludeArgs, Request};
use super::output;
use super::progress::Progress;
use crate::ide::graph::{Picture, Tone, input_sets};
use crate::model::{Document, EntityKind};

#[derive(clap::Args)]
pub struct Args {
    /// A pipeline, a template or a fragment
    #[arg(value_hint = clap::ValueHint::FilePath)]
    file: PathBuf,
    /// How to draw it
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Draw the run with the values of this input set or overlay
    #[arg(long, value_name = "IDENTIFIER")]
    input_set: Option<String>,
    #[command(flatten)]
    context: IncludeArgs,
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
    let request = Request {
        paths: std::slice::from_ref(&args.file),
        include: &args.context.include,
        ..Request::default()
    };
    let loaded = inputs::load(&request, &Progress::new(true))?;
    loaded.warnings.iter().for_each(|warning| output::warning(warning));
    if let Some(failure) = loaded.failures.first() {
        return Err(failure.message.clone());
    }
    let target = loaded.targets.first().and_then(|path| loaded.workspace.project_of(path));
    let (files, id) = target
        .ok_or_else(|| refusal("it is not a Harness file, or the configuration excludes it"))?;
    let findings = loaded.workspace.check(&files.paths[&id]).findings;
    let (input_set, known) = (args.input_set.as_deref(), input_sets(&files.project, id));
    if let Some(name) = input_set.filter(|name| !known.contains(name)) {
        let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
        return Err(refusal(&format!("it has no input set `{name}`; it has {known}")));
    }
    let picture = Picture::under(&files.project, id, &findings, input_set)
        .ok_or_else(|| refusal(why_empty(files.project.document(id))))?;
    let color = output::stdout_has_color();
    let drawn = match args.format {
        Format::Text => picture.text(&|tone, text| paint(tone, text, color)),
        Format::Mermaid => picture.mermaid(),
        Format::Svg => picture.svg(),
    };
    output::print(|out| out.write_all(drawn.as_bytes()))
}

fn why_empty(document: &Document) -> &'static str {
    match document.entities().next().map(|entity| entity.kind) {
        Some(EntityKind::InputSet | EntityKind::Overlay) => {
            "an input set has no run of its own; name the file of its pipeline"
        }
        Some(EntityKind::Deployment(_)) => {
            "it has no run of its own; name the file of a pipeline that deploys it"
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
