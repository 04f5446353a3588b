//! The rule `invalid-input`.

use crate::analysis::RefusedInput;
use crate::model::expression::runtime_input::Refusal;
use crate::model::nearest::nearest;
use crate::rules::shape::wording::{one_of, quoted};
use crate::rules::{Check, Reporter, Rule, RunContext, Severity};

pub static RULE: Rule = Rule {
    name: "invalid-input",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "A value is not among those that its runtime input allows, or does not match its pattern.",
    explanation: "\
An input set, a trigger, `templateInputs` or a chained stage gives a value that `allowedValues`, \
`selectOneFrom`, `selectManyFrom` or `regex` refuses.

Expressions and empty values pass. A value with commas passes if each part is allowed. A pattern \
refuses only a value of which no part matches, since Harness does not say whether it is \
anchored.",
    bad: &[
        (
            "pipeline.yaml",
            "\
pipeline:
  name: shop
  identifier: shop
  variables:
    - name: tier
      type: String
      value: <+input>.allowedValues(dev,prod)
  stages:
    - stage:
        name: deploy
        identifier: deploy
        template: {templateRef: account.deploy}
",
        ),
        (
            "inputs.yaml",
            "\
inputSet:
  identifier: test
  pipeline:
    identifier: shop
    variables:
      - {name: tier, type: String, value: qa}
",
        ),
    ],
    correction: &[("value: qa", "value: dev")],
    check: Check::Entity(check),
};

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    for RefusedInput { given, input, refusal } in context.run.refused_inputs() {
        let text = given.text().unwrap_or_default();
        let (message, help, near) = match refusal {
            Refusal::Outside { value, allowed } => (
                format!("{} is not among the values that this input allows", quoted(value)),
                format!("use {}", one_of(&allowed)),
                nearest(text, allowed),
            ),
            Refusal::Unmatched(pattern) => (
                format!("{} does not match this input's pattern", quoted(text)),
                format!("give a value that matches {}", quoted(pattern)),
                Vec::new(),
            ),
        };
        let finding = report.at_node(given, message).related(input, "the input is here").help(help);
        for meant in near {
            finding.offer_value(given, meant);
        }
    }
}
