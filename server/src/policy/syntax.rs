//! Parses a policy in either Rego syntax, and lists the parts of its tree.

use std::fmt;
use std::num::NonZeroU32;

use itertools::Itertools;
use regorus::unstable::{Expr, Literal, LiteralStmt, Module, Query, Ref, Rule, RuleHead, Span};
use regorus::{Engine, PolicyLengthConfig};

/// What regorus calls the file in its errors.
const FILE: &str = "policy";

/// Why a policy is not evaluated.
#[derive(Debug)]
pub struct Refusal {
    /// Counted from 1.
    pub line: Option<usize>,
    pub reason: String,
}

impl Refusal {
    pub(super) fn at(span: &Span, reason: String) -> Self {
        Self { line: Some(span.line as usize), reason }
    }
}

/// Takes the line and the cause out of an error of regorus, which also draws the source.
impl From<anyhow::Error> for Refusal {
    fn from(error: anyhow::Error) -> Self {
        let error = &error.to_string();
        let place = error.split_once(&format!("--> {FILE}:")).map(|(_, rest)| rest);
        let cause = error.rsplit("\nerror: ").next().unwrap_or(error).trim();
        Self {
            line: place.and_then(|it| it.split(':').next()?.parse().ok()),
            reason: format!("regorus says: {}", cause.lines().next().unwrap_or_default()),
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.line.map(|line| write!(f, "at line {line}, ")).transpose()?;
        f.write_str(&self.reason)
    }
}

/// One policy in an engine of its own, since many policies share a package name.
pub(super) struct Parsed {
    pub text: String,
    pub engine: Engine,
    pub module: Ref<Module>,
    /// As in `data.pipeline`.
    pub package: String,
    /// Whether a rule's body follows `if`.
    pub is_v1: bool,
}

impl Parsed {
    /// Where neither syntax fits, the error is that of the one which fits for longer.
    pub fn of(text: &str) -> Result<Self, Refusal> {
        let v1 = Self::in_syntax(text, false);
        v1.or_else(|v1| {
            let v0 = Self::in_syntax(text, true);
            let v0 = v0.or_else(|_| Self::in_syntax(&without_spaces_before_keys(text), true));
            v0.map_err(|v0| if v1.line > v0.line { v1 } else { v0 })
        })
    }

    fn in_syntax(text: &str, is_v0: bool) -> Result<Self, Refusal> {
        let mut engine = Engine::new();
        engine.set_rego_v0(is_v0);
        let limits = PolicyLengthConfig { max_col: NonZeroU32::MAX, ..Default::default() };
        engine.set_policy_length_config(limits);
        let package = engine.add_policy(FILE.into(), text.into())?;
        let module = engine.get_modules()[0].clone();
        Ok(Self { text: text.into(), is_v1: !is_v0 || module.rego_v1, module, engine, package })
    }
}

/// OPA takes `deny [msg]` for `deny[msg]`.
fn without_spaces_before_keys(text: &str) -> String {
    let line = |line: &str| {
        let end = line.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(0);
        let (name, rest) = line.split_at(end);
        let key = Some(rest.trim_start_matches([' ', '\t'])).filter(|it| it.starts_with('['));
        [name, key.unwrap_or(rest)].concat()
    };
    text.split_inclusive('\n').map(line).collect()
}

/// An expression as a chain such as `input.stages[i].name`. Most have no keys.
pub(super) struct Path<'a> {
    pub root: &'a Expr,
    /// `None` for a key that is not written as a text.
    pub keys: Vec<Option<&'a str>>,
    pub indexes: Vec<&'a Expr>,
}

impl<'a> Path<'a> {
    pub fn of(expr: &'a Expr) -> Self {
        let (mut path, key) = match expr {
            Expr::RefDot { refr, field, .. } => (Self::of(refr), Some(field.0.text())),
            Expr::RefBrack { refr, index, .. } => {
                let (mut path, key) = (Self::of(refr), text_of(index));
                path.indexes.extend(key.is_none().then_some(&**index));
                (path, key)
            }
            root => return Self { root, keys: Vec::new(), indexes: Vec::new() },
        };
        path.keys.push(key);
        path
    }

    pub fn variable(&self) -> Option<&'a str> {
        if let Expr::Var { span, .. } = self.root { Some(span.text()) } else { None }
    }

    pub fn key(&self, position: usize) -> Option<&'a str> {
        self.keys.get(position).copied().flatten()
    }

    /// As in `regex.match`.
    pub fn dotted(&self) -> String {
        let keys = self.keys.iter().map_while(|key| *key);
        self.variable().into_iter().chain(keys).join(".")
    }

    /// What the chain is made of: its root, unless that is a variable, and its indexes.
    pub fn operands(self) -> impl Iterator<Item = &'a Expr> {
        self.variable().is_none().then_some(self.root).into_iter().chain(self.indexes)
    }
}

pub(super) fn text_of(expr: &Expr) -> Option<&str> {
    match expr {
        Expr::String { value, .. } | Expr::RawString { value, .. } => Some(value.as_string().ok()?),
        _ => None,
    }
}

/// What an expression is made of, outside a comprehension.
pub(super) fn operands(expr: &Expr) -> Vec<&Expr> {
    let operands: Vec<&Ref<Expr>> = match expr {
        Expr::Array { items, .. } | Expr::Set { items, .. } | Expr::Call { params: items, .. } => {
            items.iter().collect()
        }
        Expr::Object { fields, .. } => fields.iter().flat_map(|(_, key, it)| [key, it]).collect(),
        Expr::UnaryExpr { expr, .. } => vec![expr],
        Expr::BinExpr { lhs, rhs, .. }
        | Expr::BoolExpr { lhs, rhs, .. }
        | Expr::ArithExpr { lhs, rhs, .. }
        | Expr::AssignExpr { lhs, rhs, .. }
        | Expr::RefBrack { refr: lhs, index: rhs, .. } => vec![lhs, rhs],
        Expr::RefDot { refr, .. } => vec![refr],
        Expr::Membership { key, value, collection, .. } => {
            key.iter().chain([value, collection]).collect()
        }
        _ => Vec::new(),
    };
    operands.into_iter().map(|it| &**it).collect()
}

/// What a comprehension collects, and its body.
pub(super) fn comprehension(expr: &Expr) -> Option<(Vec<&Expr>, &Query)> {
    match expr {
        Expr::ArrayCompr { term, query, .. } | Expr::SetCompr { term, query, .. } => {
            Some((vec![term], query))
        }
        Expr::ObjectCompr { key, value, query, .. } => Some((vec![key, value], query)),
        _ => None,
    }
}

/// The expressions of a statement, outside the body of an `every`.
pub(super) fn terms(statement: &LiteralStmt) -> Vec<&Expr> {
    let terms = match &statement.literal {
        Literal::SomeVars { .. } => Vec::new(),
        Literal::SomeIn { key, value, collection, .. } => {
            key.iter().chain([value, collection]).collect()
        }
        Literal::Expr { expr, .. }
        | Literal::NotExpr { expr, .. }
        | Literal::Every { domain: expr, .. } => {
            vec![expr]
        }
    };
    terms.into_iter().chain(statement.with_mods.iter().map(|it| &it.r#as)).map(|it| &**it).collect()
}

/// The path that a rule defines.
pub(super) fn head(rule: &Rule) -> Path<'_> {
    let (Rule::Default { refr, .. }
    | Rule::Spec {
        head:
            RuleHead::Compr { refr, .. } | RuleHead::Set { refr, .. } | RuleHead::Func { refr, .. },
        ..
    }) = rule;
    Path::of(refr)
}

/// The key of a set rule, or the value of any other.
pub(super) fn output(head: &RuleHead) -> Option<&Expr> {
    match head {
        RuleHead::Set { key, .. } => key.as_deref(),
        RuleHead::Compr { assign, .. } | RuleHead::Func { assign, .. } => {
            Some(&assign.as_ref()?.value)
        }
    }
}

/// Everything below some rules or expressions, the outer before the inner.
#[derive(Default)]
pub(super) struct Parts<'a> {
    /// A chain is listed whole, without its beginnings.
    pub exprs: Vec<&'a Expr>,
    pub statements: Vec<&'a LiteralStmt>,
}

impl<'a> Parts<'a> {
    pub fn of(expr: &'a Expr) -> Self {
        let mut parts = Self::default();
        parts.add(expr);
        parts
    }

    pub fn of_rules(rules: impl IntoIterator<Item = &'a Rule>) -> Self {
        let mut parts = Self::default();
        rules.into_iter().for_each(|rule| parts.add_rule(rule));
        parts
    }

    fn add_rule(&mut self, rule: &'a Rule) {
        head(rule).indexes.into_iter().for_each(|index| self.add(index));
        let (head, bodies) = match rule {
            Rule::Default { value, .. } => return self.add(value),
            Rule::Spec { head, bodies, .. } => (head, bodies),
        };
        let others = bodies.iter().filter_map(|body| Some(&*body.assign.as_ref()?.value));
        output(head).into_iter().chain(others).for_each(|value| self.add(value));
        bodies.iter().for_each(|body| self.add_query(&body.query));
    }

    fn add(&mut self, expr: &'a Expr) {
        self.exprs.push(expr);
        let path = Path::of(expr);
        if !path.keys.is_empty() {
            path.operands().for_each(|it| self.add(it));
        } else if let Some((collected, query)) = comprehension(expr) {
            collected.into_iter().for_each(|it| self.add(it));
            self.add_query(query);
        } else {
            operands(expr).into_iter().for_each(|it| self.add(it));
        }
    }

    fn add_query(&mut self, query: &'a Query) {
        for statement in &query.stmts {
            self.statements.push(statement);
            terms(statement).into_iter().for_each(|term| self.add(term));
            if let Literal::Every { query, .. } = &statement.literal {
                self.add_query(query);
            }
        }
    }

    /// The name of each function that is called, and the call.
    pub fn calls(&self) -> impl Iterator<Item = (Path<'a>, &'a Expr)> {
        self.exprs.iter().filter_map(|&call| match call {
            Expr::Call { fcn, .. } => Some((Path::of(fcn), call)),
            _ => None,
        })
    }
}
