//! The rule that reports an attempt to lower or silence an enforced rule.

use super::{Check, Rule, Severity};

pub const ATTEMPT_HELP: &str = "remove it; only the baseline can hold this rule's findings";

const CONFIGURATION: (&str, &str) = (".harnesslint.yaml", "enforce: [invalid-timeout]\n");

pub static ENFORCED_RULE: Rule = Rule {
    name: "enforced-rule",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "An ignore or a configuration tries to lower or silence a rule that is enforced.",
    explanation: "A rule under `enforce` in the configuration keeps its severity in every \
configuration that extends that one, and no ignore comment or `ignore` entry silences it. The \
attempt has no effect, and misleads its reader. Remove it, then correct the finding or record it in \
the baseline.",
    bad: &[
        CONFIGURATION,
        (
            "steps.yaml",
            "\
- step:
    type: Wait
    name: pause
    identifier: pause
    timeout: 10m  # harnesslint: ignore[invalid-timeout]
    spec: {duration: 5m}
",
        ),
    ],
    correction: &[("  # harnesslint: ignore[invalid-timeout]", "")],
    check: Check::Engine,
};
