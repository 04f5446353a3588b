//! Names the kind of a scalar, so that no pattern of Harness's is kept or run.

use itertools::Itertools;
use serde_json::Value as Json;

use super::schema::{allowed, has_type};
use crate::model::catalogue::Scalar;
use crate::model::catalogue::table::is_word;

/// The narrowest kind that covers all `schemas`. Expressions do not count: they pass anywhere.
pub fn covering<'j>(schemas: impl Iterator<Item = &'j Json>) -> Option<Scalar> {
    let mut kinds = Vec::new();
    let mut values: Vec<Box<str>> = Vec::new();
    for kind in schemas.filter_map(kind) {
        match kind {
            Scalar::OneOf(more) => values.extend(more),
            _ if kinds.contains(&kind) => {}
            _ => kinds.push(kind),
        }
    }
    let values: Vec<_> = values.into_iter().unique().collect();
    match (&kinds[..], values.is_empty()) {
        ([], true) => None,
        ([], false) => Some(Scalar::OneOf(values)),
        ([only], true) => Some(only.clone()),
        // Harness writes "or any string" beside a boolean to let expressions through.
        ([Scalar::Boolean, Scalar::Text] | [Scalar::Text, Scalar::Boolean], true) => {
            Some(Scalar::Boolean)
        }
        (_, true) => Some(Scalar::Text),
        (_, false) => Some(Scalar::Usually(values)),
    }
}

fn kind(schema: &Json) -> Option<Scalar> {
    if allowed(schema).next().is_some() {
        return Some(if allowed(schema).all(is_word) {
            Scalar::OneOf(allowed(schema).map(Box::from).collect())
        } else {
            Scalar::Text
        });
    }
    if has_type(schema, "string") {
        let is_empty = schema["maxLength"] == 0 || schema["enum"].is_array();
        return schema["pattern"].as_str().map_or((!is_empty).then_some(Scalar::Text), patterned);
    }
    if has_type(schema, "boolean") {
        return Some(Scalar::Boolean);
    }
    (has_type(schema, "number") || has_type(schema, "integer")).then_some(Scalar::Number)
}

/// Tells a pattern's purpose by one telltale piece of it.
fn patterned(pattern: &str) -> Option<Scalar> {
    let has = |piece| pattern.contains(piece);
    let start = pattern.trim_start_matches(['^', '(']);
    if has("smhwd") {
        Some(Scalar::Duration)
    } else if start.starts_with(r"<\+") || start.starts_with(r"\$\{") {
        None
    } else if !has(",127}") || has("|") {
        Some(Scalar::Text)
    } else if has(r"\s") {
        Some(Scalar::Name)
    } else if has(r"\.") {
        Some(Scalar::VariableName)
    } else if has("-]") || has("[-") {
        Some(Scalar::Text)
    } else {
        Some(Scalar::Identifier)
    }
}
