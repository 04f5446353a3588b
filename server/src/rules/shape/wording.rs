//! Phrases that these rules' messages share.

use crate::analysis::expressions::Noun;
use crate::model::catalogue::{Mapping, Role};
use crate::model::secrets::masked;
use crate::project::{Unit, UnitKind};
use crate::syntax::Node;

/// A mapping as a person would name it: "step `plan`", "the `spec` of step `plan`".
pub fn subject(mapping: Mapping<'_>) -> String {
    let node = mapping.node;
    if let Some(unit) = unit(node) {
        return unit;
    }
    match (mapping.role(), node.key().and_then(Node::text)) {
        (Role::Pipeline, _) => "the pipeline".to_owned(),
        (Role::Stage, _) => "the stage".to_owned(),
        (Role::StepGroup, _) => "the step group".to_owned(),
        (Role::Step, _) => "the step".to_owned(),
        (Role::StepItem, _) => "this item of the step list".to_owned(),
        (Role::StageItem, _) => "this item of the stage list".to_owned(),
        (_, Some(_)) => place(node),
        (_, None) => match node.parent().filter(|list| list.key().is_some()) {
            Some(list) => format!("this item of {}", place(list)),
            None => "this item".to_owned(),
        },
    }
}

/// A value by its key and the unit around it: "the `source.spec` of step `plan`".
pub fn place(node: Node<'_>) -> String {
    let key = |node: Node<'_>| node.key().and_then(Node::text).map(str::to_owned);
    let own = key(node).unwrap_or_default();
    let Some((owner, unit)) = node.ancestors().skip(1).find_map(|it| Some((it, unit(it)?))) else {
        return format!("`{own}`");
    };
    // `spec` alone says little.
    let outer = node.parent().filter(|it| own == "spec" && *it != owner).and_then(key);
    match outer.filter(|it| it != "spec") {
        Some(outer) => format!("the `{outer}.spec` of {unit}"),
        None => format!("the `{own}` of {unit}"),
    }
}

fn unit(node: Node<'_>) -> Option<String> {
    let noun = match node.key()?.text()? {
        "stepGroup" => "step group",
        "inputSet" => "input set",
        noun @ ("step" | "stage" | "pipeline" | "trigger") => noun,
        "template" if node.get("templateRef").is_none() => "template",
        _ => return None,
    };
    Some(match node.text_of("identifier").filter(|identifier| !identifier.is_empty()) {
        Some(identifier) => format!("{noun} {}", quoted(identifier)),
        None => format!("this {noun}"),
    })
}

/// A user's text in backticks, cut to a length that suits one line of a message.
pub fn quoted(text: &str) -> String {
    const LONGEST: usize = 60;
    // Cut short, a secret would lose the shape by which it is masked.
    let text = masked(text);
    let text = text.trim_matches(['\r', '\n']);
    let line = text.lines().next().unwrap_or_default();
    let end = line.char_indices().nth(LONGEST).map_or(line.len(), |(at, _)| at);
    format!("`{}{}`", &line[..end], if end < text.len() { "..." } else { "" })
}

/// "`a`, `b` or `c`", with the given last conjunction.
pub fn listed(words: &[impl AsRef<str>], conjunction: &str) -> String {
    let words: Vec<_> = words.iter().map(|word| format!("`{}`", word.as_ref())).collect();
    match words.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} {conjunction} {last}", rest.join(", ")),
        _ => words.concat(),
    }
}

/// The same with "or", cut short if there are many.
pub fn one_of(words: &[&str]) -> String {
    const MOST: usize = 12;
    match words.len() {
        ..=MOST => listed(words, "or"),
        count => format!("one of {count} values, such as {}", listed(&words[..3], "or")),
    }
}

/// A unit of a run, as `subject` names its mapping.
pub fn described(unit: &Unit<'_>) -> String {
    match (unit.kind, unit.identifier) {
        (UnitKind::Root, _) => "the pipeline".to_owned(),
        (_, Some(identifier)) => format!("{} `{identifier}`", Noun::of(unit).word()),
        (_, None) => format!("this {}", Noun::of(unit).word()),
    }
}

pub fn did_you_mean(words: &[&str]) -> String {
    format!("did you mean {}?", listed(words, "or"))
}

/// The same, or other advice if no word is near.
pub fn did_you_mean_or(words: &[&str], advice: &str) -> String {
    if words.is_empty() { advice.to_owned() } else { did_you_mean(words) }
}
