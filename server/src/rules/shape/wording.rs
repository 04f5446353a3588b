//! Phrases that these rules' messages share.

use crate::model::catalogue::{Mapping, Role};
use crate::model::secrets::masked;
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
        (_, Some(key)) => match node.parent().and_then(unit) {
            Some(unit) => format!("the `{key}` of {unit}"),
            None => format!("`{key}`"),
        },
        (_, None) => match node.parent().and_then(Node::key).and_then(Node::text) {
            Some(list) => format!("this item of `{list}`"),
            None => "this item".to_owned(),
        },
    }
}

fn unit(node: Node<'_>) -> Option<String> {
    let noun = match node.key()?.text()? {
        "stepGroup" => "step group",
        noun @ ("step" | "stage" | "pipeline") => noun,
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

pub fn did_you_mean(words: &[&str]) -> String {
    format!("did you mean {}?", listed(words, "or"))
}
