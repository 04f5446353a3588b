//! Rewrites the forms on which regorus and OPA differ into forms on which they agree.
//!
//! | Written | In regorus | Becomes |
//! |---|---|---|
//! | `[p, v] := walk(x)` | Matches nothing | `walk(x, t); [p, v] := t` |
//! | `not f(x.y)` | True if `x.y` is undefined, where OPA fails the body | `t = x.y; not f(t)` |
//! | `f(x) { a } { b }` | Skips `b` | `f(x) { a } f(x) { b }` |
//! | `deny[x[_]]` | Gives nothing | `deny[x[_]] { true }` |
//! | `deny[x.y] { ... }` | One undefined `x.y` empties the rule | `deny[t] { ...; t = x.y }` |
//! | `some e in x` | An error if `x` is a scalar | `some e in items(x)` |
//! | `[e \| some e in x]` | An error if `e` is also a name outside | `[t \| some t in x]` |
//!
//! No line is added, so errors keep their line numbers, or nearly.

use std::ops::Range;

use regorus::unstable::{AssignOp, BoolOp, Expr, Literal, LiteralStmt, Rule, RuleBody, Span};
use rustc_hash::FxHashSet;

use super::builtins::ITEMS;
use super::syntax::{Parsed, Parts, Path, Refusal, comprehension, head, operands, output, terms};

/// A round rewrites the outermost of nested forms.
const MAX_ROUNDS: usize = 64;

const PREFIX: &str = "harnesslint_";

type Edit = (Range<usize>, String);

pub(super) fn for_regorus(mut parsed: Parsed) -> Result<Parsed, Refusal> {
    let mut names = 0;
    for _ in 0..MAX_ROUNDS {
        let edits = edits(&parsed, &mut names)?;
        if edits.is_empty() {
            return Ok(parsed);
        }
        parsed = Parsed::of(&apply(&parsed.text, 0..parsed.text.len(), edits))?;
    }
    Err(Refusal { line: None, reason: "it nests too deeply".into() })
}

/// As `{"name": n} := input.pipeline` does.
fn takes_object_apart(expr: &Expr) -> bool {
    matches!(expr, Expr::AssignExpr { op: AssignOp::ColEq, lhs, .. } if matches!(**lhs, Expr::Object { .. }))
}

fn edits(parsed: &Parsed, names: &mut usize) -> Result<Vec<Edit>, Refusal> {
    let rules = &parsed.module.policy;
    let parts = Parts::of_rules(rules.iter().map(|rule| &**rule));
    if let Some(expr) = parts.exprs.iter().find(|it| takes_object_apart(it)) {
        let reason =
            "it takes an object apart by a pattern, which regorus matches more loosely than OPA";
        return Err(Refusal::at(expr.span(), reason.into()));
    }
    let bodies = rules.iter().flat_map(|rule| match &**rule {
        Rule::Spec { bodies, .. } => &bodies[..],
        Rule::Default { .. } => &[],
    });
    let mut rewriter = Rewriter {
        text: &parsed.text,
        rules: rules.iter().filter_map(|rule| head(rule).variable()).collect(),
        bodies: bodies.map(|body| body.query.span.start).collect(),
        names,
    };
    // One kind at a time, since an edit of one may lie inside an edit of another.
    let mut edits: Vec<_> = rules.iter().flat_map(|rule| one_body_each(rule, parsed)).collect();
    if edits.is_empty() {
        edits.extend(parts.exprs.iter().filter_map(|expr| rewriter.local_names(expr)));
    }
    if edits.is_empty() {
        edits.extend(rules.iter().flat_map(|rule| rewriter.head(rule)));
    }
    if edits.is_empty() {
        edits.extend(parts.statements.iter().filter_map(|it| {
            rewriter.negation(it).or_else(|| rewriter.walk(it)).or_else(|| iteration(it))
        }));
    }
    match parts.exprs.iter().find(|expr| edits.is_empty() && walked(expr).is_some()) {
        Some(call) => Err(Refusal::at(call.span(), "it calls `walk` outside a body".into())),
        None => Ok(edits),
    }
}

struct Rewriter<'a> {
    text: &'a str,
    rules: FxHashSet<&'a str>,
    /// Where each rule's body starts, with its brace if it has one.
    bodies: FxHashSet<u32>,
    /// How many variables were made.
    names: &'a mut usize,
}

impl Rewriter<'_> {
    /// OPA evaluates a rule's key and value as the last statements of its body.
    fn head(&mut self, rule: &Rule) -> Vec<Edit> {
        let Rule::Spec { head: own, bodies, .. } = rule else { return Vec::new() };
        let mut outputs = head(rule).indexes;
        outputs.extend(output(own));
        let (others, own): (Vec<_>, Vec<_>) = bodies.iter().partition(|body| body.is_else);
        let mut edits = self.move_into(&own, outputs);
        for body in others {
            let outputs = body.assign.iter().map(|it| &*it.value).collect();
            edits.extend(self.move_into(&[body], outputs));
        }
        edits
    }

    fn move_into(&mut self, bodies: &[&RuleBody], outputs: Vec<&Expr>) -> Vec<Edit> {
        let mut moved = Vec::new();
        outputs.into_iter().for_each(|output| self.find_operand(output, &mut moved));
        let lasts: Vec<_> = bodies.iter().filter_map(|body| body.query.stmts.last()).collect();
        if moved.is_empty() || lasts.is_empty() {
            return Vec::new();
        }
        let (mut edits, mut after) = (Vec::new(), String::new());
        for part in moved {
            let name = self.new_name();
            after += &format!("; {name} = {}", &self.text[range(part.span())]);
            edits.push((range(part.span()), name));
        }
        for last in lasts {
            let source = &self.text[range(&last.span)];
            edits.push(self.replace(last, format!("{source}{after}")));
        }
        edits
    }

    /// Puts several statements in the place of one, which may be a body without braces.
    fn replace(&self, statement: &LiteralStmt, new: String) -> Edit {
        let lacks_braces = self.bodies.contains(&statement.span.start);
        (range(&statement.span), if lacks_braces { format!("{{ {new} }}") } else { new })
    }

    /// OPA evaluates the operands of a negated expression first, outside the negation.
    fn negation(&mut self, statement: &LiteralStmt) -> Option<Edit> {
        let Literal::NotExpr { expr, .. } = &statement.literal else { return None };
        let mut first = Vec::new();
        match &**expr {
            Expr::BoolExpr { op: BoolOp::Eq, .. } | Expr::AssignExpr { .. } => {
                operands(expr).into_iter().for_each(|side| self.find_in_chain(side, &mut first));
            }
            Expr::RefDot { .. } | Expr::RefBrack { .. } => self.find_in_chain(expr, &mut first),
            _ => operands(expr).into_iter().for_each(|it| self.find_operand(it, &mut first)),
        }
        self.hoist(statement, &first, |name, source| format!("{name} = {source}"))
    }

    /// A chain itself stays inside the negation; what it is made of does not.
    fn find_in_chain<'e>(&self, expr: &'e Expr, found: &mut Vec<&'e Expr>) {
        Path::of(expr).operands().for_each(|it| self.find_operand(it, found));
    }

    /// Notes what may be undefined.
    fn find_operand<'e>(&self, expr: &'e Expr, found: &mut Vec<&'e Expr>) {
        match expr {
            Expr::Array { .. } | Expr::Set { .. } | Expr::Object { .. } => {
                operands(expr).into_iter().for_each(|it| self.find_operand(it, found));
            }
            Expr::Var { span, .. } if self.rules.contains(span.text()) => found.push(expr),
            Expr::Call { .. } => found.push(expr),
            _ if !operands(expr).is_empty() => found.push(expr),
            _ => {}
        }
    }

    fn walk(&mut self, statement: &LiteralStmt) -> Option<Edit> {
        fn find(expr: &Expr) -> Option<&Expr> {
            operands(expr).into_iter().find_map(find).or(walked(expr).map(|_| expr))
        }
        let call = terms(statement).into_iter().find_map(find)?;
        let argument = &self.text[range(walked(call)?.span())];
        // regorus cannot unify a variable with a pattern that binds nothing, such as `[_, "Run"]`.
        if let Literal::Expr { expr, .. } = &statement.literal
            && let Expr::AssignExpr { op: AssignOp::Eq, lhs, rhs, .. } = &**expr
            && let Some((_, pattern)) =
                [(lhs, rhs), (rhs, lhs)].into_iter().find(|it| std::ptr::eq(&**it.0, call))
        {
            let pattern = &self.text[range(pattern.span())];
            return Some((range(expr.span()), format!("walk({argument}, {pattern})")));
        }
        let lines = |text: &str| text.matches('\n').count();
        self.hoist(statement, &[call], |name, source| {
            format!("walk({argument}, {}{name})", "\n".repeat(lines(source) - lines(argument)))
        })
    }

    /// Puts a variable in place of each of `parts`, and a statement that binds it before.
    fn hoist(
        &mut self,
        statement: &LiteralStmt,
        parts: &[&Expr],
        bind: impl Fn(&str, &str) -> String,
    ) -> Option<Edit> {
        let (text, whole) = (self.text, range(&statement.span));
        let source = |expr: &Expr| &text[range(expr.span())];
        let modifiers: String = (statement.with_mods.iter())
            .map(|it| format!(" with {} as {}", source(&it.refr), source(&it.r#as)))
            .collect();
        let (mut before, mut uses) = (String::new(), Vec::new());
        for part in parts {
            let name = self.new_name();
            before += &format!("{}{modifiers}; ", bind(&name, source(part)));
            uses.push((range(part.span()), name));
        }
        (!parts.is_empty()).then(|| self.replace(statement, before + &apply(text, whole, uses)))
    }

    /// Gives a variable that a comprehension declares a name of its own, the innermost first.
    fn local_names(&mut self, expr: &Expr) -> Option<Edit> {
        let name = shared_name(expr)?;
        let parts = Parts::of(expr);
        if parts.exprs[1..].iter().any(|inner| shared_name(inner).is_some()) {
            return None;
        }
        let paths = parts.exprs.into_iter().map(Path::of);
        let uses = paths.filter(|it| it.variable() == Some(name)).map(|it| it.root.span());
        let declarations = parts.statements.into_iter().flat_map(|it| match &it.literal {
            Literal::SomeVars { vars, .. } => vars.iter().collect(),
            Literal::Every { key, value, .. } => key.iter().chain([value]).collect(),
            _ => Vec::new(),
        });
        let places = uses.chain(declarations.filter(|it| it.text() == name)).map(range);
        let new = self.new_name();
        let edits = places.map(|it| (it, new.clone()));
        Some((range(expr.span()), apply(self.text, range(expr.span()), edits.collect())))
    }

    fn new_name(&mut self) -> String {
        *self.names += 1;
        format!("{PREFIX}{}", self.names)
    }
}

fn iteration(statement: &LiteralStmt) -> Option<Edit> {
    let Literal::SomeIn { collection, .. } = &statement.literal else { return None };
    let is_done = matches!(&**collection, Expr::Call { fcn, .. } if fcn.span().text() == ITEMS);
    let (place, text) = (range(collection.span()), collection.span().source.contents());
    (!is_done).then(|| (place.clone(), format!("{ITEMS}({})", &text[place])))
}

/// A variable of a comprehension's `some ... in` that still has its name.
fn shared_name(expr: &Expr) -> Option<&str> {
    comprehension(expr)?.1.stmts.iter().find_map(|statement| {
        let Literal::SomeIn { key, value, .. } = &statement.literal else { return None };
        let mut names = key.iter().chain([value]).filter_map(|it| Path::of(it).variable());
        names.find(|name| *name != "_" && !name.starts_with(PREFIX))
    })
}

/// Repeats the head before each further body, and gives a body to a head that iterates.
fn one_body_each(rule: &Rule, parsed: &Parsed) -> Vec<Edit> {
    let Rule::Spec { span, bodies, .. } = rule else { return Vec::new() };
    let (whole, start) = (range(span), |body: &RuleBody| body.query.span.start as usize);
    let Some((first, others)) = bodies.split_first() else {
        let parts = Parts::of_rules([rule]);
        let is_wildcard = |expr: &&Expr| Path::of(expr).variable() == Some("_");
        let body = if parsed.is_v1 { " if { true }" } else { " { true }" };
        let edit = (whole.end..whole.end, body.to_owned());
        return parts.exprs.iter().any(is_wildcard).then_some(edit).into_iter().collect();
    };
    let head = || parsed.text[whole.start..start(first)].to_owned();
    let further = others.iter().filter(|body| !body.is_else);
    further.map(|body| (start(body)..start(body), head())).collect()
}

/// The argument of a `walk` that is used for its value.
fn walked(expr: &Expr) -> Option<&Expr> {
    match expr {
        Expr::Call { fcn, params, .. } if params.len() == 1 && fcn.span().text() == "walk" => {
            Some(&params[0])
        }
        _ => None,
    }
}

/// A span leaves out the quotes of a text at its ends.
fn range(span: &Span) -> Range<usize> {
    let (text, mut start, mut end) =
        (span.source.contents(), span.start as usize, span.end as usize);
    start -= usize::from(text[..start].ends_with(['"', '`']));
    end += usize::from(text[end..].starts_with(['"', '`']));
    start..end
}

/// A part of `text` with the edits made, except those inside another.
fn apply(text: &str, part: Range<usize>, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|(range, _)| (range.start, std::cmp::Reverse(range.end)));
    let (mut result, mut copied) = (String::new(), part.start);
    for (range, new) in edits {
        if range.start >= copied {
            result.extend([&text[copied..range.start], &new]);
            copied = range.end;
        }
    }
    result + &text[copied..part.end]
}
