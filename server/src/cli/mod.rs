//! The command line: parses the arguments, runs a subcommand, and gives the exit code.

mod catalogue;
mod check;
mod expand;
mod explain;
mod graph;
mod inputs;
mod interrupt;
mod locks;
mod new;
mod output;
mod progress;
mod stdin;

use std::panic;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::rules::Rule;

/// Finds the mistakes in Harness pipeline YAML that Harness accepts on save and punishes at run
/// time. Not affiliated with Harness.
#[derive(Parser)]
#[command(name = "harnesslint", bin_name = "harnesslint", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Check files or folders, and fix them on request
    Check(check::Args),
    /// Run the language server on standard input and output
    Server {
        /// Accepted because editors pass it; there is no other transport
        #[arg(long)]
        stdio: bool,
        /// Passed by some editors; `initialize` carries the same number
        #[arg(long = "clientProcessId", hide = true)]
        client_process_id: Option<String>,
    },
    /// List the rules
    Rules,
    /// Show why a rule exists, with a bad and a good example
    Explain {
        #[arg(value_parser = explain::RULE, hide_possible_values = true)]
        rule: &'static Rule,
    },
    /// Show which pipelines work on which workspace, and whether they exclude each other
    Locks(locks::Args),
    /// Draw the run of a pipeline or template, with its locks, gates and findings
    Graph(graph::Args),
    /// Print a new pipeline, template, input set or trigger to start from
    New(new::Args),
    /// Print a pipeline or template with its templates expanded, as policies see it
    Expand(expand::Args),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Derive the catalogue from a copy of Harness's schema
    #[command(hide = true)]
    Catalogue(catalogue::Args),
}

/// How a run ended, which is also its exit code.
#[derive(Clone, Copy)]
enum Outcome {
    Clean = 0,
    Findings = 1,
    Failed = 2,
}

/// Runs the `harnesslint` program with this process's arguments.
pub fn run() -> ExitCode {
    if std::env::var_os("HARNESSLINT_DEBUG").is_none() {
        // Whoever catches a panic reports it in the user's terms.
        panic::set_hook(Box::new(|_| {}));
    }
    let result = panic::catch_unwind(|| match Cli::try_parse() {
        Ok(cli) => dispatch(cli.command),
        Err(usage) => Ok(output::usage(&usage).into()),
    });
    result.unwrap_or_else(|_| Err(output::INTERNAL_ERROR.to_owned())).unwrap_or_else(|message| {
        output::error(&message);
        Outcome::Failed.into()
    })
}

fn dispatch(command: Command) -> Result<ExitCode, String> {
    match command {
        Command::Check(args) => return check::run(&args).map(ExitCode::from),
        Command::Server { .. } => return Ok(crate::lsp::serve()),
        Command::Rules => explain::list()?,
        Command::Explain { rule } => explain::explain(rule)?,
        Command::Locks(args) => locks::run(args)?,
        Command::Graph(args) => graph::run(args)?,
        Command::New(args) => new::run(args)?,
        Command::Expand(args) => expand::run(&args)?,
        Command::Completions { shell } => completions(shell)?,
        Command::Catalogue(args) => catalogue::run(args)?,
    }
    Ok(Outcome::Clean.into())
}

fn completions(shell: clap_complete::Shell) -> Result<(), String> {
    // The generator panics when a write fails, so it gets a buffer.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "harnesslint", &mut script);
    output::print(|out| out.write_all(&script))
}

impl From<Outcome> for ExitCode {
    fn from(outcome: Outcome) -> ExitCode {
        ExitCode::from(outcome as u8)
    }
}
