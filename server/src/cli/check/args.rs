//! The arguments of `check`.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::report::{Format, Output};
use crate::cli::explain::RULE_OR_GROUP;
use crate::cli::inputs::IncludeArgs;
use crate::rules::{Rule, Severity};

const OLD_FINDINGS: &str = "Old findings";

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
    #[arg(value_parser = RULE_OR_GROUP, hide_possible_values = true)]
    pub select: Vec<Vec<&'static Rule>>,

    /// Do not report these rules or groups (comma-separated)
    #[arg(long, value_name = "RULES", value_delimiter = ',')]
    #[arg(value_parser = RULE_OR_GROUP, hide_possible_values = true)]
    pub ignore: Vec<Vec<&'static Rule>>,

    /// Use this configuration, not the closest .harnesslint.yaml
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,

    #[command(flatten)]
    pub context: IncludeArgs,

    /// Hide the findings that this baseline holds, in place of the configuration's `baseline`
    #[arg(long, value_name = "FILE", help_heading = OLD_FINDINGS)]
    pub baseline: Option<PathBuf>,

    /// Use no baseline, whatever the configuration says
    #[arg(long, conflicts_with_all = ["baseline", "prune_baseline"], help_heading = OLD_FINDINGS)]
    pub no_baseline: bool,

    /// Record today's findings in this baseline, in place of reporting them
    #[arg(long, value_name = "FILE", help_heading = OLD_FINDINGS)]
    #[arg(conflicts_with_all = ["baseline", "no_baseline", "prune_baseline", "since", "diff"])]
    pub write_baseline: Option<PathBuf>,

    /// Remove from the baseline the entries that match no finding, and add none
    #[arg(long, conflicts_with = "diff", help_heading = OLD_FINDINGS)]
    pub prune_baseline: bool,

    /// Report only the findings that were not there at this Git revision
    #[arg(long, value_name = "REV", help_heading = OLD_FINDINGS)]
    pub since: Option<String>,

    /// The lowest severity that makes the exit code 1
    #[arg(long, value_name = "SEVERITY", default_value = "error", value_parser = severity())]
    pub fail_on: Severity,

    /// How to print the findings
    #[arg(long, value_enum, default_value_t = Format::Full)]
    pub format: Format,

    /// Also write the findings to a file, as in `sarif=report.sarif`; may be repeated
    #[arg(long, value_name = "FORMAT=FILE")]
    pub output: Vec<Output>,

    /// In place of the findings, print how many each rule has and how many can be fixed
    #[arg(long, conflicts_with = "diff")]
    pub statistics: bool,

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
        let selected = self.select.is_empty() || among(&self.select) || rule.hides_findings();
        selected && !among(&self.ignore)
    }

    /// Those in which the findings are written, to standard output or to a file.
    pub fn formats(&self) -> impl Iterator<Item = Format> {
        let printed = (!self.statistics).then_some(self.format);
        printed.into_iter().chain(self.output.iter().map(|output| output.format))
    }
}

fn severity() -> impl TypedValueParser<Value = Severity> {
    PossibleValuesParser::new(["error", "warning", "info"]).map(|name| match name.as_str() {
        "error" => Severity::Error,
        "warning" => Severity::Warning,
        _ => Severity::Info,
    })
}
