//! `harnesslint graph`: a picture of one file's run.

use std::path::PathBuf;

use clap::builder::styling::{AnsiColor, Style};

use super::inputs::{self, IncludeArgs};
use super::output;
use crate::ide::graph::{Picture, Tone};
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
    let input_set = args.input_set.as_deref();
    let loaded = inputs::load_file(&args.file, &args.context, refusal)?;
    let (files, id) = loaded.only_file(input_set).map_err(|why| refusal(&why))?;
    let findings = loaded.workspace.check(&files.paths[&id]).findings;
    let picture = Picture::of(&files.project, id, &findings, input_set)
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
