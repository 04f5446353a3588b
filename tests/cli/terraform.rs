//! Harness YAML in Terraform files, and in the files that they read.

use crate::pipelines::{clean, keyed, late_queue, pipeline, stage};
use crate::repo::{NONE, Repo};

fn resource(yaml: &str) -> String {
    format!("resource \"harness_platform_pipeline\" \"p\" {{\n  yaml = {yaml}\n}}\n")
}

fn heredoc(yaml: &str) -> String {
    format!(
        "<<-EOT\n{}\tEOT",
        yaml.split_inclusive('\n').flat_map(|it| ["\t\t", it]).collect::<String>()
    )
}

#[test]
fn a_fix_carries_interpolations_and_escapes_along() {
    let text = |queue_at| {
        let yaml = pipeline("a", &stage("a", "${local.key}-$${X}-${var.y}", queue_at));
        format!("\u{feff}{}", resource(&heredoc(&yaml)).replace('\n', "\r\n"))
    };
    let repo = Repo::new().with("main.tofu", text(2)).with("locals.tf", "locals { key = \"k\" }");
    assert_eq!(repo.findings(""), ["main.tofu queue-after-plan"]);
    repo.run("check --fix").ends(0, "Fixed 1 finding");
    assert_eq!(repo.read("main.tofu"), text(0));
}

#[test]
fn a_named_file_is_read_with_its_module_and_no_fix_overwrites_an_interpolation() {
    let main = resource(&heredoc(&clean("a").replace("2h", "${local.wait}")));
    let repo = Repo::without_git()
        .with("main.tf", &main)
        .with("locals.tf", "locals { wait = \"2 hours\" }");
    assert_eq!(repo.findings("main.tf"), ["main.tf invalid-timeout"]);
    repo.run("check --fix --unsafe-fixes main.tf").ends(1, "");
    assert_eq!(repo.read("main.tf"), main);
}

#[test]
fn a_heredoc_in_a_local_is_checked_where_it_stands() {
    let locals = format!("locals {{\n  yaml = {}\n}}\n", heredoc(&late_queue("a")));
    let repo = Repo::new().with("locals.tf", locals);
    assert_eq!(repo.findings(""), NONE);
    let repo = repo.with("main.tf", resource("local.yaml"));
    for paths in ["", "locals.tf"] {
        assert_eq!(repo.findings(paths), ["locals.tf queue-after-plan"]);
    }
}

#[test]
fn a_file_of_any_extension_is_read_as_its_resource_reads_it() {
    let call = |key| {
        resource(&format!("templatefile(\"${{path.module}}/../t/a.txt\", {{ key = \"{key}\" }})"))
    };
    let repo = (Repo::new().with("m/main.tf", call("two")).with("t/a.txt", keyed("a", "${key}")))
        .with("b.yaml", keyed("b", "one"));
    assert_eq!(repo.findings(""), ["b.yaml queue-key-mismatch", "t/a.txt queue-key-mismatch"]);
    assert_eq!(repo.findings("b.yaml"), ["b.yaml queue-key-mismatch"]);
    // Two resources give it two values, and `file` gives it none.
    let repo = repo.with("n/main.tf", call("three"));
    assert_eq!(repo.findings(""), NONE);
    let repo = repo.with("n/main.tf", "").with("m/main.tf", resource("file(\"../t/a.txt\")"));
    assert_eq!(repo.findings(""), NONE);
}

#[test]
fn a_file_outside_the_project_is_not_read() {
    let repo = (Repo::without_git().with("outside.txt", late_queue("a")).with("r/.git/HEAD", ""))
        .with("r/main.tf", resource("file(\"../outside.txt\")"));
    assert_eq!(repo.findings(""), NONE);
}

#[test]
fn templates_are_found_by_content_and_downloaded_modules_are_left_out() {
    let repo = (Repo::new().with("a.tftpl", late_queue("a")).with("b.tpl", late_queue("b")))
        .with("_helpers.tpl", "{{- define \"name\" -}}\n${{ x }}\n{{- end }}\n")
        .with(".terraform/modules/m/main.tf", resource(&heredoc(&late_queue("c"))));
    assert_eq!(repo.findings(""), ["a.tftpl queue-after-plan", "b.tpl queue-after-plan"]);
}

#[test]
fn broken_hcl_is_one_finding_and_only_beside_a_harness_resource() {
    let repo = (Repo::new().with("other.tf", "variable \"a\" {\n  pipeline: [\n"))
        .with("main.tf", resource(&heredoc(&late_queue("a").replace("2h", "${A:-2h}"))));
    assert_eq!(repo.findings("main.tf other.tf"), ["main.tf terraform-syntax"]);
    assert_eq!(
        repo.pipe("check --format json -", repo.read("main.tf")).findings(),
        ["<stdin> terraform-syntax"]
    );
}

#[test]
fn hcl_past_a_limit_is_refused() {
    let members: String = (0..50_000).map(|it| format!("k{it} = 1\n")).collect();
    let past = [
        ("[".repeat(100_000), "limit of 64 levels"),
        ("\"${".repeat(100_000), "limit of 64 levels"),
        (format!("<<EOT\n{}\nEOT", "%{ if a }".repeat(10_000)), "limit of 64 levels"),
        ("!".repeat(100_000), "limit of 64 levels"),
        ("1 + ".repeat(100_000) + "1", "limit of 128 operators"),
        (format!("{{\n{members}}}"), "limit of 20000 members"),
        (format!("<<EOT\n{}\nEOT", "[".repeat(200)), "limit of 128 levels"),
    ];
    for (value, limit) in past {
        let repo = Repo::new().with("main.tf", resource(&value));
        repo.run("check").ends(2, limit);
        assert_eq!(repo.with("main.tf", format!("locals {{ a = {value} }}")).findings(""), NONE);
    }
}

#[test]
fn a_verdict_counts_one_unknown_as_one_value_and_a_queue_in_a_branch_as_no_proof() {
    let verdict = |first: &str, second: &str| {
        let both = [("a", first), ("b", second)]
            .map(|(name, stage)| resource(&heredoc(&pipeline(name, stage))));
        let repo =
            Repo::new().with("a.tf", &both[0]).with("b.tf", both[1].replace("\"p\"", "\"q\""));
        repo.run("locks --format json").json()["workspaces"][0]["exclusive"]["answer"].clone()
    };
    let locked = |key| stage("net", key, 0).replace("workspace: net", "workspace: ${var.ws}");
    assert_eq!(verdict(&locked("${var.key}"), &locked("${var.key}")), "yes");
    assert_eq!(verdict(&locked("${var.key}"), &locked("${var.other}")), "unknown");
    assert_eq!(verdict(&locked("one"), &locked("two")), "no");
    let optional = locked("one")
        .replace("# One run", "%{ if var.lock }\n# One run")
        .replace("scope: Stage\n", "scope: Stage\n%{ endif }\n");
    assert_eq!(verdict(&locked("one"), &optional), "unknown");
}

#[test]
fn a_finding_that_a_module_had_at_a_revision_is_not_new() {
    let main = resource(&heredoc(&clean("a").replace("2h", "${local.wait}")));
    let locals = |wait| format!("locals {{ wait = \"{wait}\" }}");
    for (before, new) in [("2 hours", 0), ("2h", 1)] {
        let repo = Repo::without_git().with("main.tf", &main).with("locals.tf", locals(before));
        let commit = "-c user.name=test -c user.email=test@example.invalid commit -qm start";
        for words in ["init -q", "add .", commit] {
            assert!(repo.command("git").args(words.split(' ')).status().unwrap().success());
        }
        let repo =
            repo.with("locals.tf", locals("2 hours")).with("main.tf", format!("# Moved.\n{main}"));
        assert_eq!(repo.findings("--since HEAD").len(), new, "{before}");
    }
}

#[test]
fn a_secret_is_reported_in_the_yaml_and_not_in_the_terraform_around_it() {
    let token = format!("ghp_{}", "a1B2c3D4e5F6".repeat(3));
    let outside = format!("provider \"github\" {{ token = \"{token}\" }}\n");
    let repo = Repo::new().with("main.tf", outside + &resource(&heredoc(&clean("a"))));
    assert_eq!(repo.findings(""), NONE);
    let repo = repo.with("main.tf", resource(&heredoc(&format!("# {token}\n{}", clean("a")))));
    assert_eq!(repo.findings(""), ["main.tf secret-in-plain-text"]);
}

#[test]
fn a_queue_with_lines_filled_in_is_neither_moved_nor_proof() {
    let with_hole = |yaml: String| {
        let scope = yaml.lines().find(|line| line.contains("scope:")).unwrap().to_owned();
        let margin = " ".repeat(scope.len() - scope.trim_start().len() - 2);
        resource(&heredoc(&yaml.replace(&scope, &format!("{scope}\n{margin}${{var.more}}"))))
    };
    let repo = Repo::new().with("main.tf", with_hole(late_queue("a")));
    repo.run("check --fix --unsafe-fixes").ends(1, "1 error");
    assert_eq!(repo.read("main.tf"), with_hole(late_queue("a")));
    Repo::new().with("main.tf", with_hole(clean("a"))).run("locks").ends(0, "1 not known");
}

fn template(name: &str, identifier: &str) -> String {
    let yaml = format!(
        "template:\n  name: {name}\n  identifier: {name}\n  versionLabel: v1\n  type: Step\n  \
         spec: {{type: Wait, spec: {{duration: 1m}}}}\n"
    );
    format!(
        "resource \"harness_platform_template\" \"{name}\" {{\n  identifier = \"{identifier}\"\n  \
         template_yaml = {}\n}}\n",
        heredoc(&yaml)
    )
}

#[test]
fn a_mismatch_belongs_to_its_own_resource() {
    let module = |b, c| template("a", "a") + &template("b", b) + &template("c", c);
    let repo = Repo::with_history().with("main.tf", template("a", "a") + &template("c", "wrong"));
    let repo = repo.commit().with("main.tf", module("b", "wrong"));
    assert_eq!(repo.findings("--since HEAD"), NONE);
    let repo = repo.with("main.tf", module("wrong", "c"));
    assert_eq!(repo.findings("--since HEAD"), ["main.tf terraform-mismatch"]);
    let overridden = "resource \"harness_platform_template\" \"b\" {\n  identifier = \"b\"\n}\n";
    assert_eq!(repo.with("override.tf", overridden).findings(""), NONE);
}

#[test]
fn findings_follow_a_renamed_template_file() {
    let module = |path| resource(&format!("templatefile(\"{path}\", {{ id = \"a\" }})"));
    let text = late_queue("a").replacen("identifier: a", "identifier: ${id}", 1);
    let repo = Repo::with_history().with("main.tf", module("a.tftpl")).with("a.tftpl", text);
    let repo = repo.commit().git("mv a.tftpl b.tftpl").with("main.tf", module("b.tftpl"));
    repo.run("check --since HEAD").ends(0, "--since hides 1 finding.");
}
