//! `harnesslint new`: prints a starter, filled in from the repository around the working directory.

use std::path::Path;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use super::inputs::{self, Request};
use super::output;
use super::progress::Progress;
use crate::analysis::Project;
use crate::ide::{STARTERS, Starter};
use crate::workspace::{self, Workspace};

#[derive(clap::Args)]
pub struct Args {
    /// What to start
    #[arg(value_parser = starter(), ignore_case = true)]
    kind: &'static Starter,
    /// The pipeline that an input set or a trigger is for
    #[arg(long, value_name = "IDENTIFIER")]
    pipeline: Option<String>,
}

fn starter() -> impl TypedValueParser<Value = &'static Starter> {
    let names = STARTERS.iter().map(|it| PossibleValue::new(it.name).help(it.summary));
    PossibleValuesParser::new(names).try_map(|name| {
        STARTERS.iter().find(|it| it.name.eq_ignore_ascii_case(&name)).ok_or("no such starter")
    })
}

pub fn run(args: Args) -> Result<(), String> {
    let folder = workspace::absolute(Path::new("."));
    let root = Workspace::default().find_root(&folder.join("new.yaml"));
    let paths = [root.as_deref().unwrap_or(&folder).to_owned()];
    let request = Request { paths: &paths, ..Request::default() };
    let loaded = inputs::load(&request, &Progress::new(true))?;
    loaded.failures.iter().for_each(|failure| output::warning(&failure.message));
    let none = Project::default();
    let project = loaded.workspace.project_at(root.as_deref().unwrap_or(Path::new("")));
    let text = args.kind.text(project.unwrap_or(&none), &folder, args.pipeline.as_deref())?;
    output::print(|out| out.write_all(text.as_bytes()))
}
