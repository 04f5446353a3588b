//! References to what is kept in Harness: `id`, `org.id` or `account.id`.

use std::ops::Range;

use super::{FILLER, Fault, illegal_character};
use crate::model::nearest::nearest;
use crate::model::{Entity, Scope};
use crate::syntax::Node;

/// A kind of thing that a reference names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Resource {
    pub noun: &'static str,
    pub(super) identifier_noun: &'static str,
    /// Whether `org.` or `account.` may come first.
    pub is_scoped: bool,
    admits_hyphens: bool,
}

macro_rules! resource {
    ($article:literal $noun:literal, scoped: $is_scoped:literal, hyphens: $hyphens:literal) => {
        Resource {
            noun: $noun,
            identifier_noun: concat!("the identifier of ", $article, " ", $noun),
            is_scoped: $is_scoped,
            admits_hyphens: $hyphens,
        }
    };
}

pub const CONNECTOR: Resource = resource!("a" "connector", scoped: true, hyphens: false);
pub const DELEGATE_SELECTOR: Resource =
    resource!("a" "delegate selector", scoped: false, hyphens: true);
pub const ENVIRONMENT: Resource = resource!("an" "environment", scoped: true, hyphens: false);
pub const ENVIRONMENTS: Resource =
    resource!("an" "environment group", scoped: true, hyphens: false);
pub const INFRASTRUCTURE: Resource =
    resource!("an" "infrastructure", scoped: false, hyphens: false);
pub const INPUT_SET: Resource = resource!("an" "input set", scoped: false, hyphens: false);
pub const ORGANISATION: Resource = resource!("an" "organisation", scoped: false, hyphens: false);
pub const PIPELINE: Resource = resource!("a" "pipeline", scoped: false, hyphens: false);
pub const POLICY_SET: Resource = resource!("a" "policy set", scoped: true, hyphens: false);
pub const PROJECT: Resource = resource!("a" "project", scoped: false, hyphens: false);
pub const SECRET: Resource = resource!("a" "secret", scoped: true, hyphens: true);
pub const SERVICE: Resource = resource!("a" "service", scoped: true, hyphens: false);
pub const TEMPLATE: Resource = resource!("a" "template", scoped: true, hyphens: false);
pub const USER_GROUP: Resource = resource!("a" "user group", scoped: true, hyphens: false);
pub const WORKSPACE: Resource = resource!("a" "workspace", scoped: false, hyphens: true);

/// Where something is kept, from the widest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Account,
    Org,
    Project,
}

impl Level {
    /// Of a definition.
    pub fn of(scope: Scope<'_>) -> Self {
        match scope {
            Scope { project: Some(_), .. } => Self::Project,
            Scope { org: Some(_), .. } => Self::Org,
            _ => Self::Account,
        }
    }

    /// Of what a well-formed, fixed reference names, with its identifier.
    pub fn named_by(reference: &str) -> Option<(Self, &str)> {
        let (level, identifier) = match reference.split_once('.') {
            Some(("account", identifier)) => (Self::Account, identifier),
            Some(("org", identifier)) => (Self::Org, identifier),
            _ => (Self::Project, reference),
        };
        let is_fixed = identifier.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
        (is_fixed && !identifier.is_empty() && !super::blank::is_for_a_tool(identifier))
            .then_some((level, identifier))
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Account => "account",
            Self::Org => "org",
            Self::Project => "project",
        }
    }
}

pub(super) fn check(text: &str, resource: Resource) -> Option<Fault> {
    // A path in an outside secret manager, after an optional scope.
    let own = text.split_once("://").filter(|_| resource == SECRET).map_or(text, |it| it.0);
    let Some((scope, identifier)) = own.split_once('.') else {
        return check_identifier(own, resource);
    };
    let start = scope.len() + 1;
    if !scope.contains(FILLER) {
        let Some(meant) = meant_scope(scope) else { return check_identifier(own, resource) };
        if !resource.is_scoped {
            let fault = Fault::new(0..start, "it has a scope", "write the identifier alone");
            return Some(fault.replaced_by(Some("")));
        } else if meant != scope {
            let (reason, help) =
                (format!("`{scope}` is not a scope"), format!("did you mean `{meant}`?"));
            return Some(Fault::whole(scope, reason, help).replaced_by(Some(meant)));
        } else if identifier.is_empty() {
            return Some(Fault::whole(own, "nothing follows the scope", "add the identifier"));
        } else if identifier.split_once('.').is_some_and(|it| meant_scope(it.0).is_some()) {
            return Some(Fault::whole(own, "it has two scopes", "keep one"));
        }
    }
    Some(check_identifier(identifier, resource)?.shifted(start))
}

/// Whether `project.` is a scope is not settled, so it passes as one.
fn meant_scope(written: &str) -> Option<&'static str> {
    const SCOPES: [&str; 3] = ["account", "org", "project"];
    match &*written.trim().to_ascii_lowercase() {
        "organization" | "organisation" | "orgs" | "org" => Some("org"),
        "acc" | "acct" | "account" => Some("account"),
        "project" => Some("project"),
        other => nearest(other, SCOPES).first().copied(),
    }
}

fn check_identifier(text: &str, resource: Resource) -> Option<Fault> {
    let is_legal = |c: char| {
        c.is_ascii_alphanumeric() || "_$".contains(c) || (c == '-' && resource.admits_hyphens)
    };
    let reason = illegal_character(text, is_legal)?;
    let signs = if resource.admits_hyphens { ", `_` and `-`" } else { " and `_`" };
    let help = format!("use its identifier, not its name: only letters, digits{signs}");
    Some(Fault::whole(text, reason, help))
}

const GET_SECRET: &str = "secrets.getValue(";

/// Each scalar with `secrets.getValue("...")`, and where the quoted text stands in its value.
pub fn secrets_read_in(entity: Entity<'_>) -> impl Iterator<Item = (Node<'_>, Range<usize>)> {
    entity.values_with(GET_SECRET, |_| true).into_iter().flat_map(|scalar| {
        let text = scalar.text().unwrap_or_default();
        let calls = text.match_indices(GET_SECRET).map(|(at, _)| at);
        let evaluated = calls.filter(move |&at| text[..at].trim_end_matches(' ').ends_with("<+"));
        evaluated
            .filter_map(move |at| Some((scalar, quoted_argument(text, at + GET_SECRET.len())?)))
    })
}

/// The reference in a value that is nothing but `<+secrets.getValue("...")>`.
pub fn secret_read_by(text: &str) -> Option<&str> {
    let call = text.strip_prefix("<+")?.strip_prefix(GET_SECRET)?;
    let argument = quoted_argument(call, 0)?;
    (&call[argument.end + 1..] == ")>").then(|| &call[argument])
}

fn quoted_argument(text: &str, start: usize) -> Option<Range<usize>> {
    let quote = text[start..].chars().next().filter(|it| matches!(it, '"' | '\''))?;
    let (argument, rest) = text[start + 1..].split_once(quote)?;
    rest.starts_with(')').then(|| start + 1..start + 1 + argument.len())
}
