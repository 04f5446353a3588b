//! The rule `constant-comparison`.

use std::ops::Range;

use super::{FollowedSites, is_condition};
use crate::analysis::Run;
use crate::analysis::expressions::{Possible, Site, Trail};
use crate::model::expression::condition::{self, Comparator, Literal, Term, TermKind};
use crate::model::expression::{outermost, vocabulary};
use crate::model::nearest::nearest;
use crate::rules::shape::wording::{one_of, quoted};
use crate::rules::{Check, FindingBuilder, Reporter, Rule, RunContext, Severity};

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
text such as `yes` compared with a boolean, which is true for any text but `false`; a pattern such as `\"/^main$/\"`, whose slashes are text; and one path \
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
            let mut comparisons = Comparisons { run, site, trails, start: part.start, report };
            root.descendants().take(MAX_TERMS).for_each(|term| comparisons.term(term));
        }
    }
}

/// No condition that a person writes has more.
const MAX_TERMS: usize = 1_000;

struct Comparisons<'r, 'a> {
    run: &'a Run<'a>,
    site: &'a Site<'a>,
    trails: &'a [Trail<'a>],
    /// Where the parsed part starts in the value.
    start: usize,
    report: &'r mut Reporter<'a>,
}

impl<'a> Comparisons<'_, 'a> {
    fn term(&mut self, term: &Term<'_>) {
        match &term.kind {
            TermKind::Comparison(Comparator::Equal | Comparator::NotEqual, sides) => {
                self.pair(&sides[0], &sides[1]);
                self.pair(&sides[1], &sides[0]);
            }
            TermKind::Comparison(Comparator::In | Comparator::NotIn, sides) => {
                if let [path, Term { kind: TermKind::List(items), .. }] = &**sides {
                    items.iter().take(MAX_TERMS).for_each(|item| self.pair(path, item));
                }
                self.pattern(&sides[1]);
            }
            TermKind::And(terms) => self.contradiction(terms, Comparator::Equal),
            TermKind::Or(terms) => self.contradiction(terms, Comparator::NotEqual),
            _ => {}
        }
    }

    fn pair(&mut self, path: &Term<'_>, other: &Term<'_>) {
        let TermKind::Embedded(path) = &path.unwrapped().kind else { return };
        let mut paths = self.site.expressions.paths.iter().zip(self.trails);
        let found = paths.find(|it| it.0.range() == self.part(path.range.clone()));
        let possible = found.and_then(|it| self.run.possible_values(self.site, it.0, it.1));
        let (path, scalar, part) =
            (quoted(path.path), self.site.node, self.part(other.range.clone()));
        match (&other.kind, possible) {
            (TermKind::Word(word), _) if !vocabulary::has_field("", word) => {
                let text = format!("\"{word}\"");
                let message = format!(
                    "`{word}` has no quotes, so {path} is compared with an undefined variable"
                );
                let finding = self.at(other, message);
                finding.help(format!("write `{text}`")).offer_part(scalar, part, &text);
            }
            (TermKind::Literal(Literal::Text(text)), Some(possible)) if !possible.admits(text) => {
                let finding = self.at(other, format!("{path} is never {}", quoted(text)));
                let mut meant = nearest(text, possible.shown()).first().copied();
                match possible {
                    Possible::Provided(values) => meant = meant.or_else(|| values.synonym(text)),
                    Possible::Listed(_, list) => _ = finding.related(list, "its values are here"),
                }
                match meant {
                    Some(meant) => finding.help(format!("did you mean `{meant}`?")).offer_part(
                        scalar,
                        part.start + 1..part.end - 1,
                        meant,
                    ),
                    None => finding.help(format!("compare it with {}", one_of(&possible.shown()))),
                };
            }
            (TermKind::Literal(Literal::Boolean(_)), Some(possible))
                if !possible.admits("false") && !possible.admits("true") =>
            {
                let message = format!("beside a boolean, every value of {path} counts as `true`");
                self.at(other, message)
                    .help(format!("compare it with {}, in quotes", one_of(&possible.shown())));
            }
            _ => {}
        }
    }

    fn pattern(&mut self, term: &Term<'_>) {
        if let TermKind::Literal(Literal::Text(text)) = term.kind
            && let Some(inner) = text.strip_prefix('/').and_then(|it| it.strip_suffix('/'))
            && (inner.starts_with('^') || inner.ends_with('$') && !inner.ends_with("\\$"))
            && !inner.contains('|')
        {
            let message = format!("the slashes are part of {}, so it never matches", quoted(text));
            let (scalar, part) = (self.site.node, self.part(term.range.clone()));
            let finding = self.at(term, message).help(format!("write {}", quoted(inner)));
            finding.offer_part(scalar, part.start + 1..part.end - 1, inner);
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
                let message =
                    format!("{path} cannot be both {first} and {text}, so this {result} holds");
                self.at(&sides[1], message).help(format!("did you mean `{operator}`?"));
            }
        }
    }

    fn at(&mut self, term: &Term<'_>, message: String) -> &mut FindingBuilder<'a> {
        self.report.at_range(self.site.node.source_range(self.part(term.range.clone())), message)
    }

    /// From bytes of the parsed part to bytes of the value.
    fn part(&self, range: Range<usize>) -> Range<usize> {
        self.start + range.start..self.start + range.end
    }
}
