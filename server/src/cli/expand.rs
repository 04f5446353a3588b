//! `harnesslint expand`: a pipeline or a template with its templates expanded, as policies see it.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use serde_json::{Value, json};

use super::{inputs, output};
use crate::analysis::Run;
use crate::ide::graph::run_under;
use crate::model::EntityKind;
use crate::model::secrets::Mask;
use crate::project::MAX_EXPANDED_VALUES;

#[derive(clap::Args)]
pub struct Args {
    /// A pipeline or a template
    #[arg(value_hint = clap::ValueHint::FilePath)]
    file: PathBuf,
    /// Fill in the values of this input set or overlay
    #[arg(long, value_name = "IDENTIFIER")]
    input_set: Option<String>,
    /// How to print it
    #[arg(long, value_enum, default_value_t = Format::Yaml)]
    format: Format,
    #[command(flatten)]
    context: inputs::IncludeArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Yaml,
    Json,
}

pub fn run(args: &Args) -> Result<(), String> {
    let refusal = |reason: &str| format!("cannot expand {}: {reason}", args.file.display());
    let input_set = args.input_set.as_deref();
    let loaded = inputs::load_file(&args.file, &args.context, refusal)?;
    let (files, file) = loaded.only_file(input_set).map_err(|why| refusal(&why))?;
    if !files.project.document(file).tree().errors().is_empty() {
        return Err(refusal("it is not valid YAML; `harnesslint check` shows where"));
    }
    let entities = (files.project.entities_in(file))
        .filter(|(_, it)| matches!(it.kind, EntityKind::Pipeline | EntityKind::Template));
    let documents = entities.map(|(id, _)| document(&run_under(&files.project, id, input_set)));
    let mut documents = documents.collect::<Result<Vec<_>, _>>().map_err(|why| refusal(&why))?;
    if documents.is_empty() {
        return Err(refusal("it holds no pipeline and no template"));
    }
    for document in &mut documents {
        let text = document.to_string();
        output::mask_strings(document, &Mask::of([&*text]));
    }
    output::print(|out| match args.format {
        Format::Json => documents.iter().try_for_each(|it| output::write_json(out, it)),
        Format::Yaml => {
            let texts: Result<Vec<_>, _> = documents.iter().map(serde_yaml::to_string).collect();
            let text = texts.map_err(io::Error::other)?.join("---\n");
            let is_shown = io::stdout().is_terminal();
            let text = if is_shown { output::printable_lines(&text) } else { (&text).into() };
            out.write_all(text.as_bytes())
        }
    })
}

/// Warns of what is left as it is written.
fn document(run: &Run<'_>) -> Result<Value, String> {
    if run.is_v1() {
        return Err("only the classic syntax can be expanded, not v1".into());
    }
    let expanded = (run.expanded())
        .ok_or(format!("it expands to more than the limit of {MAX_EXPANDED_VALUES} values"))?;
    for (call, reference) in &expanded.unexpanded {
        let (name, caller) = (reference.text().unwrap_or_default(), call.label());
        output::warning(&format!("`{caller}` is left as it is: {}", run.why_unexpanded(name)));
    }
    if expanded.is_partial {
        output::warning("a part is filled in by another tool, or cannot be read");
    }
    Ok(json!({if run.is_pipeline() { "pipeline" } else { "template" }: expanded.body}))
}
