//! Other checkouts as read-only context.

use crate::pipelines::{keyed, late_queue};
use crate::repo::{NONE, Repo};

fn checkouts(other: &str) -> Repo {
    (Repo::without_git().with("app/.git/HEAD", "").with("app/a.yaml", keyed("a", "one")))
        .with(&format!("{other}/b.yaml"), keyed("b", "two"))
        .with(&format!("{other}/c.yaml"), late_queue("c"))
}

#[test]
fn an_included_folder_counts_but_gets_no_finding_and_no_edit() {
    for (other, given) in [("shared", "../shared"), ("app/vendor", "vendor"), ("shared", "..")] {
        let repo = checkouts(other).with("app/.harnesslint.yaml", format!("include: [{given}]"));
        assert_eq!(repo.findings("app"), ["app/a.yaml queue-key-mismatch"], "{given}");
        assert_eq!(repo.findings("app/a.yaml"), ["app/a.yaml queue-key-mismatch"], "{given}");
        repo.run("check app --fix --unsafe-fixes");
        assert_eq!(repo.read(&format!("{other}/b.yaml")), keyed("b", "two"));
        assert_eq!(repo.read(&format!("{other}/c.yaml")), late_queue("c"));
    }
}

#[test]
fn the_flag_includes_for_every_command() {
    let repo =
        checkouts("shared").with("shared/.git/HEAD", "").with("shared/.harnesslint.yaml", "?: [");
    assert_eq!(repo.findings("app"), NONE);
    assert_eq!(repo.findings("app --include shared"), ["app/a.yaml queue-key-mismatch"]);
    let locks = repo.run("locks app --include shared").stdout;
    assert!(locks.contains("shared/b.yaml") && !locks.contains("shared/c.yaml"), "{locks}");
}

#[test]
fn a_checkout_that_is_also_named_is_checked_as_its_own_project() {
    let repo = checkouts("shared")
        .with("shared/.git/HEAD", "")
        .with("app/.harnesslint.yaml", "include: ../shared");
    assert_eq!(
        repo.findings(""),
        ["app/a.yaml queue-key-mismatch", "shared/c.yaml queue-after-plan"]
    );
}

#[test]
fn a_missing_folder_is_an_error() {
    let repo = checkouts("shared");
    repo.run("check app --include absent").ends(2, "cannot include absent: ");
    repo.run("check app --include app/a.yaml").ends(2, "it is not a folder");
    let repo = repo.with("app/.harnesslint.yaml", "include: [../absent]");
    repo.run("check app").ends(2, "app/.harnesslint.yaml:1:11: cannot include `../absent`");
}

#[test]
fn including_a_folder_of_ones_own_hides_no_enforced_rule() {
    let config = "enforce: [queue-after-plan]\ninclude: [vendor]";
    let repo = checkouts("app/vendor").with("app/.harnesslint.yaml", config);
    assert_eq!(
        repo.findings("app --select queue-after-plan"),
        ["app/vendor/c.yaml queue-after-plan"]
    );
    assert_eq!(repo.with("app/vendor/.git", "").findings("app --select queue-after-plan"), NONE);
}

#[test]
fn an_included_folder_stays_read_only_with_a_configuration_of_its_own() {
    let repo = checkouts("app/vendor").with("app/.harnesslint.yaml", "include: [vendor]");
    let repo = repo.with("app/vendor/.harnesslint.yaml", "enforce: [queue-after-plan]");
    assert_eq!(
        repo.findings("app --select queue-after-plan"),
        ["app/vendor/c.yaml queue-after-plan"]
    );
    let repo = repo.with("app/vendor/.harnesslint.yaml", "rules: {}");
    assert_eq!(repo.findings("app"), ["app/a.yaml queue-key-mismatch"]);
    let repo = repo.with("app/vendor/.git/HEAD", "");
    assert_eq!(repo.findings("app"), ["app/a.yaml queue-key-mismatch"]);
    assert_eq!(repo.findings("app/vendor"), ["app/vendor/c.yaml queue-after-plan"]);
}
