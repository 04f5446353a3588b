//! Tests of what is read from Terraform.

use super::*;
use crate::model::Document;
use crate::syntax::{Filling, Knowledge};

const OTHERS: &str = r#"
variable "open" {}
variable "region" { default = "eu" }
locals {
  name   = "net"
  joined = "${local.name}_${var.region}"
  map    = { prod = { key = "p" } }
  alias  = var.open
  list   = "[a]"
  lines  = "a\nb"
  twice  = 1
  cycle  = "${local.cycle}${local.cycle}"
}
locals { twice = 2 }
resource "harness_platform_project" "p" { identifier = local.name }
data "harness_platform_organization" "o" { identifier = "default" }
"#;

fn read(text: &str) -> Document {
    let file = TerraformFile::new(text.into());
    let module = Module::new("".as_ref(), vec![file.clone(), TerraformFile::new(OTHERS.into())]);
    Document::terraform(&file, &module, module.contents_of(&file))
}

fn with_yaml(yaml: &str) -> Document {
    read(&format!("resource \"harness_platform_pipeline\" \"p\" {{\n  yaml = {yaml}\n}}\n"))
}

fn heredoc(yaml: &str) -> Document {
    with_yaml(&format!("<<-EOT\n{yaml}\nEOT"))
}

fn value(written: &str) -> Filling {
    let document = heredoc(&format!("  a: {written}"));
    assert_eq!(document.tree().errors(), [], "{written}");
    document.tree().documents().next().unwrap().get("a").unwrap().filling().unwrap()
}

#[test]
fn what_the_module_settles_is_known() {
    let known = [
        ("${local.name}", "net"),
        ("x-${local.map.prod[\"key\"]}-${1}", "x-p-1"),
        ("'$${A} ${local.list}'", "${A} [a]"),
        ("${harness_platform_project.p.id}", "net"),
        ("${data.harness_platform_organization.o.identifier}", "default"),
    ];
    for (written, text) in known {
        assert_eq!(value(written), Filling::known(text), "{written}");
    }
}

#[test]
fn an_unknown_has_one_name_and_perhaps_a_default() {
    assert_eq!(value("${var.account.id}").knowledge, Knowledge::Named);
    let named = |text: &str, default: Option<&str>| Filling {
        text: text.into(),
        knowledge: Knowledge::Named,
        default: default.map(str::to_owned),
    };
    assert_eq!(value("${ local.alias }"), named("${var.open}", None));
    assert_eq!(value("${local.joined}"), named("net_${var.region}", Some("net_eu")));
    assert_eq!(value("${var.region}${var.open}"), named("${var.region}${var.open}", None));
    assert_eq!(value("${local.twice}"), named("${local.twice}", None));
    assert_ne!(value("${local.cycle}").knowledge, Knowledge::Known);
    for written in ["${each.key}", "${local.list}", "${local.lines}", "%{ if a }b%{ endif }"] {
        assert_eq!(value(written), Filling::unknown(written));
    }
}

#[test]
fn a_part_of_a_value_maps_to_its_bytes() {
    let document = heredoc("\t\ta: |\n\t\t  é $${A} ${local.name}\n\t\t  <+b>");
    let node = document.tree().documents().next().unwrap().get("a").unwrap();
    let value = node.text().unwrap();
    assert_eq!(value, "é ${A} net\n<+b>\n");
    for (part, source) in [("${A}", "$${A}"), ("net", "${local.name}"), ("<+b>", "<+b>")] {
        let start = value.find(part).unwrap();
        assert_eq!(&document.text()[node.source_range(start..start + part.len())], source);
    }
}

#[test]
fn what_a_directive_encloses_is_optional() {
    let yaml = "  l:%{ for name in var.open }\n  - ${name}\n%{ endfor ~}\n  - b\n  %{ if x }\n  - c\n  %{ else }\n  - d\n  %{ endif }";
    let document = heredoc(yaml);
    assert_eq!(document.tree().errors(), []);
    let items = document.tree().documents().next().unwrap().get("l").unwrap().items();
    let items: Vec<_> = items.map(|it| (it.text().unwrap(), it.is_optional())).collect();
    assert_eq!(items, [("${name}", true), ("b", false), ("c", true)]);
}

#[test]
fn the_source_of_the_yaml_is_followed() {
    let sources = |yaml| with_yaml(yaml).resources()[0].sources.clone();
    assert_eq!(sources("yamlencode({})"), [YamlSource::Encoded]);
    assert_eq!(sources("file(var.open)"), [YamlSource::Computed]);
    assert!(matches!(sources("trimspace(<<EOT\na: b\nEOT\n)")[..], [YamlSource::Heredoc(Some(_))]));
    let either = sources(
        r#"var.open ? templatefile("${path.module}/${local.name}.txt", {a = local.map}) : null"#,
    );
    let [YamlSource::File { path, usage }] = &either[..] else { panic!("{either:?}") };
    assert_eq!(path_from("m/main.tf".as_ref(), path), std::path::Path::new("m/net.txt"));
    assert!(usage.arguments.as_ref().unwrap().contains_key("a.prod"));
}

#[test]
fn blanks_after_the_tag_of_a_heredoc_are_named() {
    let document = with_yaml("<<-EOT \n  pipeline: {}\n  EOT");
    assert_eq!(document.tree().errors()[0].message, "blanks follow the tag of this heredoc");
}

#[test]
fn a_line_may_break_beside_an_operator() {
    for value in
        ["{ for k in var.l : k => k.a ?\n 1 :\n 2 }", "{ for k in var.l : k =>\n k.a\n && k.b\n}"]
    {
        let document = with_yaml(&format!(
            "<<-EOT\n  pipeline: {{identifier: p, stages: []}}\n  EOT\n  tags = {value}"
        ));
        assert_eq!(
            (document.tree().errors(), document.entities().count()),
            (&[][..], 1),
            "{value}"
        );
    }
}

#[test]
fn only_real_comments_are_comments() {
    let document = read(
        "resource \"harness_platform_workspace\" \"#\" { # a\n  b = \"#${1 / 2}\" /* # */ // c\n}\n",
    );
    let comments = document.tree().comments().iter().map(|it| &document.text()[it.clone()]);
    assert_eq!(comments.collect::<Vec<_>>(), ["# a", "// c"]);
}
