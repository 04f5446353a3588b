//! The closing lines of `check`.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::fix::FixOutcome;
use super::report::CheckResult;
use crate::analysis::Obstacle;
use crate::cli::output::count;
use crate::fix::Fixes;

pub fn summary(report: &CheckResult, fixed: &FixOutcome, dry_run: bool) -> String {
    if report.checked.is_empty() {
        return "No Harness files found.".into();
    }
    let mut lines = Vec::new();
    let done = format!("{} in {}", count(fixed.fixes, "finding"), count(fixed.files, "file"));
    if fixed.files > 0 {
        lines.push(format!("{} {done}.", if dry_run { "Would fix" } else { "Fixed" }));
    }
    let left = if fixed.files > 0 && !dry_run { " left" } else { "" };
    let checked = count(report.checked.len(), "file");
    let tally = report.tally();
    lines.push(format!("Checked {checked}: {tally}{left}."));

    // A file that has findings and a failure could not be written, and would not be next time.
    let unwritable: FxHashSet<_> = report.failures.iter().map(|it| it.path.as_str()).collect();
    let fixable = |by| {
        let writable =
            report.diagnostics.iter().filter(|d| !unwritable.contains(&*d.place.file.path));
        writable.filter(|d| d.fixed_by == Some(by)).count()
    };
    lines.extend(match (fixable(Fixes::Safe), fixable(Fixes::Unsafe)) {
        (0, 0) => None,
        (safe, 0) => Some(format!("--fix can correct {safe}.")),
        (0, others) => Some(format!("--fix --unsafe-fixes can correct {others}.")),
        (safe, more) => {
            Some(format!("--fix can correct {safe}, and {more} more with --unsafe-fixes."))
        }
    });
    lines.extend(report.hidden.sentences());
    lines.extend(not_checked(&report.unchecked));
    lines.join("\n")
}

fn not_checked(obstacles: &[Obstacle]) -> Option<String> {
    let part = |(number, obstacle): (usize, &Obstacle)| {
        let (noun, rest) = match obstacle {
            Obstacle::AbsentTemplate => ("absent template", ""),
            Obstacle::OtherBranch => ("template", " on another branch"),
            Obstacle::AbsentPipeline => ("absent chained pipeline", ""),
            Obstacle::RuntimeWorkspace => ("workspace", " given at run time"),
            Obstacle::UnknownWorkspace => ("unknown workspace", ""),
            Obstacle::UnknownKey => ("unknown queue key", ""),
            Obstacle::UnknownLock => ("lock", " that may not be held"),
            Obstacle::UnknownTimeout => ("unknown timeout", ""),
            Obstacle::UnknownStep => ("unknown step", ""),
            Obstacle::Concurrency => ("stage", " under `concurrency`"),
            Obstacle::TooManyCases => ("stage", " with too many combinations"),
        };
        format!("{}{rest}", count(number, noun))
    };
    let parts = obstacles.iter().sorted().dedup_with_count().map(part).join(", ");
    (!parts.is_empty())
        .then(|| format!("{} not checked: {parts}.", count(obstacles.len(), "stage")))
}
