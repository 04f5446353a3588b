//! The rule `terraform-mismatch`.

use crate::model::terraform::{Attribute, Resource};
use crate::project::Value;
use crate::rules::{Check, FileContext, Reporter, Rule, Severity};
use crate::syntax::{Node, has_placeholder};

pub static RULE: Rule = Rule {
    name: "terraform-mismatch",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "An attribute of a Terraform resource disagrees with the resource's YAML.",
    explanation: "A `harness_platform_*` resource states its identifier, name and place twice: as \
attributes, and in its YAML. Where the two differ, Harness refuses the change, or takes one of them, and \
Terraform then shows a change in every plan.

It is an error where the provider refuses the plan: a template's `identifier`, and the `identifier` and \
`name` of an environment or an infrastructure.

| Attribute | In the YAML |
|---|---|
| `identifier`, `name` | The same |
| `org_id`, `project_id` | `orgIdentifier`, `projectIdentifier` |
| A pipeline's `tags` | `tags` |
| A template's `version` | `versionLabel` |
| A trigger's `target_id` | `pipelineIdentifier` |
| An input set's `pipeline_id` | `pipeline.identifier` |
| `env_id`, `service_id` | `environmentRef`, `serviceRef` |
| `type`, `deployment_type` of an environment or an infrastructure | `type`, `deploymentType` |

It is silent unless both values are known. A variable's default gives a warning at most.",
    bad: &[("main.tf", r#"
resource "harness_platform_template" "pause" {
  identifier    = "pause"
  version       = "v2"
  template_yaml = <<-EOT
    template:
      name: pause
      identifier: pause
      versionLabel: v1
      type: Step
      spec: {type: Wait, spec: {duration: 5m}}
  EOT
}
"#)],
    correction: &[("versionLabel: v1", "versionLabel: v2")],
    check: Check::File(check),
};

/// The kinds of resource, none for all; the attribute; its path in the YAML.
const MIRRORS: [(&[&str], &str, &str); 11] = [
    (&[], "identifier", "identifier"),
    (&[], "name", "name"),
    (&[], "org_id", "orgIdentifier"),
    (&[], "project_id", "projectIdentifier"),
    (&["template"], "version", "versionLabel"),
    (&["triggers"], "target_id", "pipelineIdentifier"),
    (&["input_set"], "pipeline_id", "pipeline.identifier"),
    (&["environment", "infrastructure"], "type", "type"),
    (&["infrastructure"], "deployment_type", "deploymentType"),
    (&["infrastructure", "environment_service_overrides"], "env_id", "environmentRef"),
    (&["environment_service_overrides"], "service_id", "serviceRef"),
];

fn check<'a>(context: &'a FileContext<'a>, report: &mut Reporter<'a>) {
    for resource in context.document.resources() {
        let Some((file, entity)) = context.project.entity_of_resource(context.file, resource)
        else {
            continue;
        };
        for (kinds, name, path) in MIRRORS {
            if (kinds.is_empty() || kinds.contains(&&*resource.kind))
                && let Some((attribute, node)) = resource.attribute(name).zip(entity.body.at(path))
            {
                compare(resource, attribute, (path, Value::new(file, node)), report);
            }
        }
        if resource.kind == "pipeline" {
            compare_tags(resource, Value::new(file, entity.body), report);
        }
    }
}

/// A scalar's text, and whether no default is in it.
fn stated(node: Node<'_>) -> Option<(String, bool)> {
    let text = node.text().filter(|_| !node.is_null() && !node.has_alternative())?;
    let (text, is_certain) = match node.filling() {
        Some(filling) => (filling.likely()?.to_owned(), filling.literal().is_some()),
        None => (text.to_owned(), true),
    };
    (!text.is_empty() && !has_placeholder(&text) && !text.contains("<+"))
        .then_some((text, is_certain))
}

fn compare<'a>(
    resource: &Resource,
    Attribute { name, value, range }: &Attribute,
    (path, yaml): (&str, Value<'a>),
    report: &mut Reporter<'a>,
) -> Option<()> {
    let (own, (other, is_certain)) =
        (value.likely().filter(|it| !it.is_empty())?, stated(yaml.node)?);
    // A reference may carry its scope on one side only.
    let is_reference = path.ends_with("Ref");
    let plain = |text| if is_reference { crate::model::Name::unscoped(text) } else { text };
    if plain(own.trim()) == plain(other.trim()) {
        return None;
    }
    let is_refused = matches!(
        (&*resource.kind, &**name),
        ("template", "identifier") | ("environment" | "infrastructure", "identifier" | "name")
    );
    let is_certain = is_certain && value.literal().is_some();
    let unless = if is_certain { "" } else { ", unless a variable's default is overridden" };
    let outcome = match is_refused {
        true => "the provider refuses the plan",
        false => "Harness may refuse the change, or Terraform show one in every plan",
    };
    let message = format!("`{name}` is `{own}`, but the YAML's `{path}` is `{other}`{unless}");
    let finding = report.at_range(range.clone(), message).related(yaml, "the YAML says it here");
    finding.help(format!("make them the same, or {outcome}"));
    if is_refused && is_certain {
        finding.severity(Severity::Error);
    }
    Some(())
}

/// Each `"key:value"` of the attribute must be in the YAML.
fn compare_tags<'a>(resource: &Resource, body: Value<'a>, report: &mut Reporter<'a>) {
    let is_whole = |tags: &Node<'_>| {
        (tags.text().is_none() || tags.is_null())
            && !tags.has_gap()
            && tags.entries().all(|(key, _)| stated(key).is_some_and(|it| it.1))
    };
    let Some(tags) = body.node.get("tags").filter(is_whole) else { return };
    for attribute in resource.attributes.iter().filter(|it| it.name == "tags") {
        let Some(tag) = attribute.value.literal() else { continue };
        let (key, own) = tag.split_once(':').unwrap_or((tag, ""));
        let (message, place) = match tags.get(key.trim()) {
            None => (format!("the tag `{key}` is not among the YAML's `tags`"), tags),
            Some(node) => match stated(node).filter(|(other, _)| other != own.trim()) {
                Some((other, _)) => {
                    (format!("the tag `{key}` is `{own}`, but in the YAML it is `{other}`"), node)
                }
                None => continue,
            },
        };
        report
            .at_range(attribute.range.clone(), message)
            .related(Value::new(body.file, place), "the YAML says it here")
            .help("make them the same, or Terraform shows a change in every plan");
    }
}
