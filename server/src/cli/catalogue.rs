//! `harnesslint catalogue`: the maintainer's command that follows a release of Harness's schema.

use std::io::Write;
use std::path::PathBuf;

use crate::model::catalogue::Catalogue;

#[derive(clap::Args)]
pub struct Args {
    /// A checkout of Harness's schema: the folder that holds `v0/` and `v1/`
    schema: PathBuf,
    /// Write the table to this file instead of standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<(), String> {
    let catalogue = Catalogue::from_schema_path(&args.schema)?;
    match args.output {
        Some(path) => std::fs::write(&path, catalogue.table())
            .map_err(|error| format!("cannot write {}: {error}", path.display())),
        None => match std::io::stdout().write_all(catalogue.table().as_bytes()) {
            Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
                Err(format!("cannot write the table: {error}"))
            }
            _ => Ok(()),
        },
    }
}
