//! The arguments of `check`.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::report::Format;
use crate::cli::explain::RuleOrGroupName;
use crate::rules::{Rule, Severity};

#[derive(clap::Args)]
#[command(after_help = "Exits with 0 when nothing at or above --fail-on remains, with 1 when \
                        something does, and with 2 when it could not do its job.")]
pub struct Args {
    /// Files or folders to check; `-` is standard input [default: .]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,

    /// Apply the safe fixes
    #[arg(long)]
    pub fix: bool,

    /// With --fix or --diff, also take the first choice of each unsafe fix
    #[arg(long)]
    pub unsafe_fixes: bool,

    /// Print what --fix would change in place of the findings, and write nothing
    #[arg(long)]
    pub diff: bool,

    /// Report only these rules or groups, turning on those that are off (comma-separated)
    #[arg(long, value_name = "RULES", value_delimiter = ',')]
    #[arg(value_parser = RuleOrGroupName, hide_possible_values = true)]
    pub select: Vec<Vec<&'static Rule>>,

    /// Do not report these rules or groups (comma-separated)
    #[arg(long, value_name = "RULES", value_delimiter = ',')]
    #[arg(value_parser = RuleOrGroupName, hide_possible_values = true)]
    pub ignore: Vec<Vec<&'static Rule>>,

    /// Use this configuration, not the closest .harnesslint.yaml
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,

    /// The lowest severity that makes the exit code 1
    #[arg(long, value_name = "SEVERITY", default_value = "error", value_parser = severity())]
    pub fail_on: Severity,

    /// How to print the findings
    #[arg(long, value_enum, default_value_t = Format::Full)]
    pub format: Format,

    /// When to use colour; `auto` honours NO_COLOR
    #[arg(long, value_name = "WHEN", value_enum, default_value_t = clap::ColorChoice::Auto)]
    pub color: clap::ColorChoice,

    /// Print findings and failures, but no summary or progress
    #[arg(long, short)]
    pub quiet: bool,

    /// The path that standard input stands for, which gives it a project and a configuration
    #[arg(long, value_name = "PATH")]
    pub stdin_filename: Option<PathBuf>,
}

impl Args {
    /// Rules run whether or not they are reported, so that their ignores still count as used.
    pub fn reports(&self, rule: &Rule) -> bool {
        let among = |named: &[Vec<&Rule>]| named.iter().any(|rules| rules.contains(&rule));
        let hides_findings = matches!(rule.name, "internal-error" | "too-many-findings");
        let selected = self.select.is_empty() || among(&self.select) || hides_findings;
        selected && !among(&self.ignore)
    }
}

fn severity() -> impl TypedValueParser<Value = Severity> {
    PossibleValuesParser::new(["error", "warning", "info"]).map(|name| match name.as_str() {
        "error" => Severity::Error,
        "warning" => Severity::Warning,
        _ => Severity::Info,
    })
}
