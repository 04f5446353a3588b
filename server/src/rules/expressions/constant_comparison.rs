//! The rule `constant-comparison`.

use std::ops::Range;

use super::{FollowedSites, is_condition};
use crate::analysis::expressions::{Possible, Site};
use crate::edit::Op;
use crate::model::expression::condition::{self, Comparator, Literal, Term, TermKind};
use crate::model::expression::{outermost, vocabulary};
use crate::model::nearest::nearest;
use crate::rules::FindingBuilder;
use crate::rules::shape::wording::{one_of, quoted};
use crate::rules::{Change, Check, Reporter, Rule, RunContext, Severity};

pub static RULE: Rule = Rule {
    name: "constant-comparison",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "A comparison has the same result in every run.",
    explanation: "\
A path is compared with a value that it never has. The values are known for a status, \
`trigger.event`, `trigger.type`, `pipeline.triggerType`, `pipeline.executionMode`, \
`pipeline.storeType`, `codebase.build.type`, `env.type`, a matrix axis and a variable that lists \
its choices. Case matters.

The rule also reports a word that lacks its quotes, which JEXL reads as an undefined variable; \
text such as `yes` compared with a boolean, which is true for any text but `false`; and one path \
that has to equal two values, or to differ from either. The fixes are unsafe.",
    bad: &[(
        "steps.yaml",
        "\
- step:
    type: Wait
    identifier: pause
    spec: {duration: 5m}
    when:
      stageStatus: Success
      condition: <+trigger.event> == \"push\"
",
    )],
    correction: &[("push", "PUSH")],
    check: Check::Entity(check),
};

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let FollowedSites { run, sites } = FollowedSites::of(context);
    // Any comparison has a sign or a blank.
    let compares = |text: &str| memchr::memchr3(b'=', b'~', b' ', text.as_bytes()).is_some();
    for (site, trails) in sites.iter().filter(|_| !run.is_v1()) {
        let whole = is_condition(site).then_some(0..site.text.len());
        let parts =
            whole.clone().into_iter().chain(outermost(site.text).filter(|_| whole.is_none()));
        for part in parts.filter(|it| compares(&site.text[it.clone()])) {
            let Ok(root) = condition::parse(&site.text[part.clone()], false) else { continue };
            let possible = |term: &Term<'_>| {
                let TermKind::Embedded(embedded) = &term.unwrapped().kind else { return None };
                let range = part.start + embedded.range.start..part.start + embedded.range.end;
                let (path, trail) =
                    site.expressions.paths.iter().zip(trails).find(|it| it.0.range() == range)?;
                run.possible_values(site, path, trail)
            };
            let mut comparisons = Comparisons { site, start: part.start, report };
            for term in root.descendants().take(MAX_TERMS) {
                comparisons.term(term, &possible);
            }
        }
    }
}

/// No condition that a person writes has more.
const MAX_TERMS: usize = 1_000;

struct Comparisons<'r, 'a> {
    site: &'r Site<'a>,
    /// Where the parsed part starts in the value.
    start: usize,
    report: &'r mut Reporter<'a>,
}

impl<'a> Comparisons<'_, 'a> {
    fn term(&mut self, term: &Term<'_>, possible: &dyn Fn(&Term<'_>) -> Option<Possible<'a>>) {
        match &term.kind {
            TermKind::Comparison(Comparator::Equal | Comparator::NotEqual, sides) => {
                let [left, right] = &**sides;
                self.pair(left, right, possible(left));
                self.pair(right, left, possible(right));
            }
            TermKind::Comparison(Comparator::In | Comparator::NotIn, sides) => {
                if let [path, Term { kind: TermKind::List(items), .. }] = &**sides {
                    items
                        .iter()
                        .take(MAX_TERMS)
                        .for_each(|item| self.pair(path, item, possible(path)));
                }
            }
            TermKind::And(terms) => self.contradiction(terms, Comparator::Equal),
            TermKind::Or(terms) => self.contradiction(terms, Comparator::NotEqual),
            _ => {}
        }
    }

    fn pair(&mut self, path: &Term<'_>, other: &Term<'_>, possible: Option<Possible<'a>>) {
        let TermKind::Embedded(path) = &path.unwrapped().kind else { return };
        let (path, range) = (quoted(path.path), other.range.clone());
        match (&other.kind, possible) {
            (TermKind::Word(word), _) if !vocabulary::has_field("", word) => {
                let text = format!("\"{word}\"");
                let change = self.patch(range.clone(), &text);
                self.at(
                    range,
                    format!(
                        "`{word}` has no quotes, so {path} is compared with an undefined variable"
                    ),
                )
                .help(format!("write `{text}`"))
                .unsafe_fix(format!("Change to `{text}`"), change);
            }
            (TermKind::Literal(Literal::Text(text)), Some(possible)) if !possible.admits(text) => {
                let near = nearest(text, possible.shown()).first().copied();
                let meant = match &possible {
                    Possible::Provided(values) => near.or_else(|| values.synonym(text)),
                    Possible::Listed(..) => near,
                };
                let change = meant.and_then(|it| self.patch(range.start + 1..range.end - 1, it));
                let finding = self.at(range, format!("{path} is never {}", quoted(text)));
                match meant {
                    Some(meant) => finding
                        .help(format!("did you mean `{meant}`?"))
                        .unsafe_fix(format!("Change to `{meant}`"), change),
                    None => finding.help(format!("compare it with {}", one_of(&possible.shown()))),
                };
                if let Possible::Listed(_, list) = possible {
                    finding.related(list, "its values are here");
                }
            }
            (TermKind::Literal(Literal::Boolean(_)), Some(possible))
                if !possible.admits("false") && !possible.admits("true") =>
            {
                self.at(range, format!("beside a boolean, every value of {path} counts as `true`"))
                    .help(format!("compare it with {}, in quotes", one_of(&possible.shown())));
            }
            _ => {}
        }
    }

    /// `a == "x" && a == "y"`, or `a != "x" || a != "y"`.
    fn contradiction(&mut self, terms: &[Term<'_>], wanted: Comparator) {
        let mut seen = rustc_hash::FxHashMap::default();
        for term in terms.iter().map(Term::unwrapped) {
            if let TermKind::Comparison(comparator, sides) = &term.kind
                && *comparator == wanted
                && let (TermKind::Embedded(path), TermKind::Literal(Literal::Text(text))) =
                    (&sides[0].unwrapped().kind, &sides[1].kind)
                && let first = *seen.entry(path.path).or_insert(*text)
                && first != *text
            {
                let (result, operator) =
                    if wanted == Comparator::Equal { ("never", "||") } else { ("always", "&&") };
                let (path, first, text) = (quoted(path.path), quoted(first), quoted(text));
                self.at(
                    sides[1].range.clone(),
                    format!("{path} cannot be both {first} and {text}, so this {result} holds"),
                )
                .help(format!("did you mean `{operator}`?"));
            }
        }
    }

    fn at(&mut self, range: Range<usize>, message: String) -> &mut FindingBuilder<'a> {
        self.report.at_range(
            self.site.node.source_range(self.start + range.start..self.start + range.end),
            message,
        )
    }

    fn patch(&self, range: Range<usize>, text: &str) -> Option<Change> {
        Change::here([Op::patch(
            self.site.node,
            self.start + range.start..self.start + range.end,
            text,
        )])
    }
}
