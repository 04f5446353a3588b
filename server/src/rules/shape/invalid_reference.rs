//! The rule `invalid-reference`.

use super::wording::quoted;
use super::{formats, scan};
use crate::edit::Op;
use crate::model::format::reference::{self, Level, SECRET};
use crate::model::format::{Format, Resource};
use crate::model::{Entity, EntityKind};
use crate::rules::{Change, Check, FileContext, Reporter, Rule, Severity};
use crate::syntax::Node;

pub static RULE: Rule = Rule {
    name: "invalid-reference",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "A reference to a connector, project, secret or the like cannot name anything.",
    explanation: "Harness finds a resource by its identifier, which has only letters, digits and \
`_`, after an optional `org.` or `account.`. A secret's may have hyphens too. The rule reports a \
display name, a stray sign, a misspelt scope and a placeholder such as `YOUR_PROJECT_ID`. It covers \
connectors, projects, organisations, pipelines, input sets, templates, services, environments, \
infrastructures, workspaces, user groups, policy sets and secrets, also in `secrets.getValue()`.

Secrets aside, a template may name only what is kept at its own level or above. One with no `projectIdentifier` \
belongs to its organisation, and one with no `orgIdentifier` either belongs to the account. A \
variable of type `Secret` takes the bare reference, not `<+secrets.getValue()>`.

Whether the resource exists is not checked, nor is a v1 file. Text that a templating tool fills in is left alone. \
Every fix is unsafe.",
    bad: &[("steps.yaml", "\
- step:
    type: Run
    identifier: test
    spec: {connectorRef: account.docker-hub, image: alpine, command: make}
")],
    correction: &[("account.docker-hub", "account.docker_hub")],
    check: Check::File(check),
};

fn check<'a>(context: &'a FileContext<'a>, report: &mut Reporter<'a>) {
    let document = context.document;
    for (format, field) in &scan(context).formatted {
        let Format::Reference(resource) = *format else { continue };
        if formats::check(*format, field.node, report) {
            continue;
        }
        let entity = document.entity_at(field.node.range().start);
        // A secret is looked up where the template is used.
        if resource == SECRET {
            // Harness's own examples of services and environments write it so.
            if entity.is_none_or(|it| it.deployment_kind().is_none()) {
                wrapped_secret(field.node, report);
            }
        } else if let Some(entity) = entity {
            below_template(entity, resource, field.node, report);
        }
    }
    for entity in document.entities() {
        for (scalar, argument) in reference::secrets_read_in(entity) {
            formats::check_part(Format::Reference(SECRET), scalar, argument, report);
        }
    }
}

fn wrapped_secret(scalar: Node<'_>, report: &mut Reporter<'_>) {
    if let Some(bare) = scalar.text().and_then(reference::secret_read_by) {
        let message =
            "a `Secret` variable takes the reference to a secret, and this gives its value";
        let help = format!("write {}, or make the variable a `String`", quoted(bare));
        report.at_node(scalar, message).help(help).offer_value(scalar, bare);
    }
}

fn below_template(
    entity: Entity<'_>,
    resource: Resource,
    scalar: Node<'_>,
    report: &mut Reporter<'_>,
) {
    let own = Level::of(entity.scope());
    if entity.kind != EntityKind::Template || !resource.is_scoped || entity.body.has_gap() {
        return;
    }
    let Some((level, identifier)) = scalar.text().and_then(Level::named_by).filter(|it| it.0 > own)
    else {
        return;
    };
    let (raised, noun) = (format!("{}.{identifier}", own.word()), resource.noun);
    let (label, owner, lower) = (entity.label(), own.word(), level.word());
    let message = format!(
        "template `{label}` belongs to the {owner}, so it cannot use the {lower}'s {noun} `{identifier}`"
    );
    let key = if level == Level::Org { "orgIdentifier" } else { "projectIdentifier" };
    report
        .at_node(scalar, message)
        .help(format!("write `{raised}` or `<+input>`, or give the template its `{key}`"))
        .manual_fix(format!("Change to `{raised}`"), Change::here([Op::set(scalar, &raised)]));
}
