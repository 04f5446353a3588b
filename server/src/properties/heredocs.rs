//! A pipeline in a Terraform heredoc is checked and fixed as the same pipeline in a file is.

use std::io::Write;
use std::process::{Command, Stdio};

use fastrand::Rng;

use super::{check, for_each_project, gist, pipelines, restyle, shown};
use crate::cases::{self, Files};
use crate::fix::Fixes;
use crate::model::terraform::{Module, TerraformFile};
use crate::model::{Dialect, Document, Entity, may_be_harness};

/// One way to write a heredoc.
struct Heredoc {
    head: String,
    margin: &'static str,
    tail: String,
}

impl Heredoc {
    fn new(yaml: &str, rng: &mut Rng) -> Self {
        let end = if yaml.contains("\r\n") { "\r\n" } else { "\n" };
        let margins = [("", ""), ("-", "    "), ("-", "\t\t"), ("-", " \t "), ("-", "")];
        let (dash, margin) = margins[rng.usize(..margins.len())];
        let head = format!(
            "# é🚀\nresource \"harness_platform_pipeline\" \"p\" {{\n  yaml = <<{dash}EOT\n"
        );
        Self { head: head.replace('\n', end), margin, tail: "  EOT\n}\n".replace('\n', end) }
    }

    fn body(&self, yaml: &str) -> String {
        let escaped = yaml.replace("${", "$${").replace("%{", "%%{");
        let margin = |line: &str| if line.trim().is_empty() { "" } else { self.margin };
        escaped.split_inclusive('\n').flat_map(|line| [margin(line), line]).collect()
    }

    fn wrap(&self, yaml: &str) -> String {
        [&*self.head, &self.body(yaml), &self.tail].concat()
    }
}

/// With text that needs escapes, a line in the first column, and a final line break. `None` for
/// what a heredoc cannot hold, and for what would not be the same entity in one.
fn for_heredoc(yaml: &str) -> Option<String> {
    let yaml = yaml.trim_start_matches('\u{feff}').replace("make ", "make ${HOME} %{x} ");
    let end = if yaml.contains("\r\n") { "\r\n" } else { "\n" };
    let yaml = format!("#{end}{end}{yaml}{}", if yaml.ends_with('\n') { "" } else { end });
    let document = Document::new(yaml.clone());
    // Such an entity is named by its file, and in Terraform by its resource.
    let is_unnamed = |it: Entity<'_>| {
        it.dialect == Dialect::V1 && (it.body.get("id").is_none() || it.is_v1_input_set())
    };
    let is_plain = may_be_harness(&yaml)
        && document.is_harness()
        && document.tree().gaps().is_empty()
        && !document.entities().any(is_unnamed);
    (is_plain && !yaml.replace("\r\n", "").contains('\r')).then_some(yaml)
}

#[test]
fn a_heredoc_has_the_findings_and_the_fixes_of_its_yaml() {
    for_each_project(|written, restyled| {
        let rng = &mut Rng::with_seed(shown(restyled).len() as u64);
        // Each fix in a heredoc is verified in the whole file, so by default a quarter is taken.
        if std::env::var_os("HARNESSLINT_SEEDS").is_none() && rng.u8(..4) > 0 {
            return;
        }
        let (mut plain, mut wrapped, mut forms) = (written.clone(), written.clone(), Vec::new());
        // Folders give a v1 file its project, which in Terraform its resource does.
        let may_wrap = |name: &str| name.ends_with(".yaml") && !name.contains("/orgs/");
        for (name, text) in restyled.iter().filter(|(name, _)| may_wrap(name)) {
            let Some(yaml) = for_heredoc(text).or_else(|| for_heredoc(&written[name])) else {
                continue;
            };
            let heredoc = Heredoc::new(&yaml, rng);
            wrapped.remove(name);
            wrapped.insert(format!("{name}.tf"), heredoc.wrap(&yaml));
            plain.insert(name.clone(), yaml);
            forms.push((name, heredoc));
        }
        assert_eq!(findings(&plain), findings(&wrapped), "{}", shown(&wrapped));

        let [plain, fixed] =
            [&plain, &wrapped].map(|it| cases::fixed(it, &|_| true, Fixes::Unsafe).unwrap());
        for (name, heredoc) in forms {
            let (expected, actual) = (heredoc.wrap(&plain[name]), &fixed[&format!("{name}.tf")]);
            assert!(
                expected == *actual,
                "{}\nbecame\n{actual}\nand not\n{expected}",
                shown(&wrapped)
            );
        }
    });
}

/// With the words that each one marks.
fn findings(files: &Files) -> Vec<String> {
    let checked = check(files);
    let told = checked.findings.iter().map(|found @ (file, finding)| {
        let marked = &checked.project.document(*file).text()[finding.range.clone()];
        let marked = marked.replace("$${", "${").replace("%%{", "%{");
        let words: Vec<_> = marked.split_whitespace().collect();
        format!("{words:?} {}", gist(&checked, found).replace(".yaml.tf", ".yaml"))
    });
    let mut told: Vec<_> = told.collect();
    told.sort();
    told
}

#[test]
#[ignore = "needs OpenTofu's `tofu` on PATH"]
fn opentofu_gives_a_heredoc_the_value_that_is_checked() {
    let rng = &mut Rng::with_seed(1);
    let mut heredocs: Vec<_> = (0..60)
        .filter_map(|_| {
            let yaml = pipelines::generate(rng).pop_first()?.1;
            let yaml = for_heredoc(&restyle::restyle(&yaml, rng))?.replace("ops", "@");
            let heredoc = Heredoc::new(&yaml, rng);
            let opener = heredoc.head.rsplit("= ").next()?;
            Some(format!("{opener}{}EOT", heredoc.body(&yaml).replace('@', "${local.group}")))
        })
        .collect();
    heredocs.extend(
        [
            "\t\ta:\n  \t- b\nEOT",
            "    a: |\n      x\n  \n          \n      y\n  EOT",
            "    a: |\n      $$${x} $$ % \\n <+b> %%{c}\n    ${local.group}: ${\n1\n}\nEOT",
            "${local.group}:\n  b: '${local.map.a}-${true}'\nEOT",
        ]
        .map(|body| format!("<<-EOT\n{}", body.replace("\t- b", " - b"))),
    );
    let items: String = heredocs.iter().map(|it| format!("{it}\n,")).collect();
    let locals = "locals {\n  group = \"ops\"\n  map = { a = \"é\" }\n}\n";
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(
        folder.path().join("main.tf"),
        format!("{locals}locals {{\n all = [{items}]\n}}\n"),
    )
    .unwrap();
    let mut tofu = (Command::new("tofu").arg("console").current_dir(&folder))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("`tofu` on PATH");
    // The console prints an HCL string, which is JSON's once it has no `$` or `%` to escape.
    let question = r#"replace(replace(jsonencode(local.all), "$", "\\u0024"), "%", "\\u0025")"#;
    writeln!(tofu.stdin.take().unwrap(), "{question}").unwrap();
    let printed = String::from_utf8(tofu.wait_with_output().unwrap().stdout).unwrap();
    let printed = printed.trim().lines().last().unwrap();
    let values: Vec<String> =
        serde_json::from_str(&serde_json::from_str::<String>(printed).unwrap()).unwrap();

    assert!(values.len() == heredocs.len() && values.len() > 40);
    for (heredoc, value) in heredocs.iter().zip(values) {
        let text = format!(
            "{locals}resource \"harness_platform_pipeline\" \"p\" {{\n yaml = {heredoc}\n}}\n"
        );
        let file = TerraformFile::new(text);
        let module = Module::new("".as_ref(), vec![file.clone()]);
        let documents =
            [Document::terraform(&file, &module, module.contents_of(&file)), Document::new(value)];
        let [ours, theirs] = documents.each_ref().map(|it| {
            assert_eq!(it.tree().errors(), [], "{heredoc}");
            it.tree().nodes().map(|node| (node.kind(), node.text())).collect::<Vec<_>>()
        });
        assert_eq!(ours, theirs, "{heredoc}");
    }
}
