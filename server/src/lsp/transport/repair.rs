//! Repairs messages that tower-lsp would drop. A dropped edit leaves the document out of step.

use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::lsp_types::Url;

/// Parses a message, reading invalid UTF-8 and halves of surrogate pairs as U+FFFD.
pub(super) fn parse(body: &[u8]) -> serde_json::Result<Value> {
    serde_json::from_slice(body)
        .or_else(|_| serde_json::from_str(&replace_lone_surrogates(&String::from_utf8_lossy(body))))
}

/// Brings the parameters into the shape that the protocol's types insist on.
pub(super) fn parameters(message: &mut Value) {
    // These may be another server's, in any shape, and we have our own.
    if let Some(diagnostics) = message.pointer_mut("/params/context/diagnostics") {
        *diagnostics = json!([]);
    }
    let Some(message) = message.as_object_mut() else { return };
    let method = message.get("method").cloned().unwrap_or_default();
    match (method.as_str().unwrap_or_default(), message.get_mut("params")) {
        ("shutdown" | "harnesslint/rules" | "harnesslint/status", _) => {
            message.remove("params");
        }
        ("initialized", _) => drop(message.insert("params".into(), json!({}))),
        ("initialize", Some(params)) if params.is_object() => *params = initialize(params),
        ("textDocument/didOpen", Some(params)) => keep_spelling(params),
        (_, Some(params)) => clamp_positions(params),
        (_, None) => {}
    }
}

/// Parsing a URI as a `Url` may change it, and diagnostics must name it as the client does. So its
/// text travels as `languageId`, which we do not read.
fn keep_spelling(params: &mut Value) {
    let spelling = params["textDocument"]["uri"].clone();
    if let Some(id @ Value::String(_)) = params.pointer_mut("/textDocument/languageId") {
        *id = spelling;
    }
}

/// Keeps only what we read, since one unknown value anywhere would fail the whole request. The
/// capabilities travel as `experimental`, the one place where the types take any JSON.
fn initialize(params: &Value) -> Value {
    let uri = |value| Url::deserialize(value).ok();
    let root_path = || Url::from_file_path(params["rootPath"].as_str()?).ok();
    let folders = params["workspaceFolders"].as_array().into_iter().flatten();
    let folders =
        folders.filter_map(|folder| Some(json!({"uri": uri(&folder["uri"])?, "name": ""})));
    json!({
        "processId": u32::deserialize(&params["processId"]).ok(),
        "rootUri": uri(&params["rootUri"]).or_else(root_path),
        "workspaceFolders": folders.collect::<Vec<_>>(),
        "initializationOptions": params["initializationOptions"],
        "capabilities": {"experimental": params["capabilities"]},
    })
}

/// Some clients write "the end of the line" as the largest number in their language.
fn clamp_positions(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(clamp_positions),
        Value::Object(fields) => {
            for (key, value) in fields {
                match (key.as_str(), value.as_f64()) {
                    ("line" | "character" | "rangeLength", Some(number)) => {
                        *value = (number as u32).into();
                    }
                    _ => clamp_positions(value),
                }
            }
        }
        _ => {}
    }
}

/// U+FFFD is as wide as the half it replaces, so later positions still hold.
fn replace_lone_surrogates(json: &str) -> String {
    const ESCAPE: usize = r"\u0000".len();
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix(r"\u")?.get(..4)?, 16).ok();
    let mut repaired = String::with_capacity(json.len());
    let mut rest = json;
    while let Some(at) = rest.find('\\') {
        repaired.push_str(&rest[..at]);
        rest = &rest[at..];
        let kept = match unit(rest) {
            Some(0xD800..=0xDBFF) if matches!(unit(&rest[ESCAPE..]), Some(0xDC00..=0xDFFF)) => {
                2 * ESCAPE
            }
            Some(0xD800..=0xDFFF) => {
                repaired.push(char::REPLACEMENT_CHARACTER);
                rest = &rest[ESCAPE..];
                0
            }
            _ if rest.starts_with(r"\\") => 2,
            _ => 1,
        };
        repaired.push_str(&rest[..kept]);
        rest = &rest[kept..];
    }
    repaired + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn replaces_lone_halves_and_keeps_pairs() {
        let parsed = parse(br#""\ud83d \ud83d\ude80 \ude80\ud83d\n \\ud83d""#).unwrap();
        assert_eq!(parsed, "\u{fffd} 🚀 \u{fffd}\u{fffd}\n \\ud83d");
    }

    #[test]
    fn replaces_invalid_utf8() {
        assert_eq!(parse(b"\"caf\xe9\"").unwrap(), "caf\u{fffd}");
    }

    #[test]
    fn clamps_positions() {
        let mut message = json!({"params": [{"line": -1, "character": 9_007_199_254_740_991u64}]});
        parameters(&mut message);
        assert_eq!(message, json!({"params": [{"line": 0, "character": u32::MAX}]}));
    }
}
