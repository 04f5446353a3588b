//! The built-in functions that are replaced or added, because regorus would give another answer
//! than OPA, or none in time.

use anyhow::{Result, anyhow, bail};
use regorus::unstable::{BUILTINS, Expr, Ref, Source, Span};
use regorus::{Engine, Value};

use super::patterns;

/// The time limit is not looked at inside a built-in.
const MAX_RANGE: f64 = 100_000.0;

/// Gives a collection as it is, and an empty one for a scalar. No policy calls it by itself.
pub(super) const ITEMS: &str = "harnesslint_items";
const DURATION: &str = "time.parse_duration_ns";

pub(super) fn exists(name: &str) -> bool {
    BUILTINS.contains_key(name)
        || patterns::FUNCTIONS.iter().any(|(known, _)| *known == name)
        || ["print", "any", "all", DURATION].contains(&name)
}

pub(super) fn add_to(engine: &mut Engine) -> Result<()> {
    patterns::add_to(engine)?;
    // OPA writes a complaint into the text. Were the text undefined, the denial would be lost.
    wrap(engine, "sprintf", |args, builtin| match (builtin(&args), &args[..]) {
        (Ok(text), _) => Ok(text),
        (Err(_), [Value::String(format), Value::Array(values)]) => {
            let values = values.iter().map(serde_json::to_string).collect::<Result<Vec<_>, _>>()?;
            Ok(format!("{format} [{}]", values.join(", ")).into())
        }
        _ => Ok(Value::Undefined),
    })?;
    for name in ["numbers.range", "numbers.range_step"] {
        wrap(engine, name, |args, builtin| match (args[0].as_f64(), args[1].as_f64()) {
            (Ok(from), Ok(to)) if (to - from).abs() > MAX_RANGE => {
                bail!("the range is longer than the limit of {MAX_RANGE}")
            }
            _ => Ok(builtin(&args).unwrap_or(Value::Undefined)),
        })?;
    }
    wrap(engine, "glob.match", |args, builtin| {
        let is_inside_word = |part: &str| part != "**" && part.contains("**");
        if args[0].as_string().is_ok_and(|it| it.split(['/', '.', ':']).any(is_inside_word)) {
            bail!("`**` inside a word of a glob is not supported")
        }
        Ok(builtin(&args).unwrap_or(Value::Undefined))
    })?;
    // Go reads `010` as ten, which JSON does not allow.
    wrap(engine, "to_number", |args, builtin| {
        let whole = || args[0].as_string().ok()?.parse::<i64>().ok().map(Value::from);
        Ok(builtin(&args).ok().or_else(whole).unwrap_or(Value::Undefined))
    })?;
    // As Go does.
    wrap(engine, "json.marshal", |args, builtin| {
        let json = builtin(&args)?.as_string()?.replace('<', r"\u003c").replace('>', r"\u003e");
        Ok(json.replace('&', r"\u0026").into())
    })?;
    for (name, is_any) in [("any", true), ("all", false)] {
        let holds = move |args: Vec<Value>| {
            let decides = |item: &Value| (*item == Value::Bool(true)) == is_any;
            Ok(match &args[0] {
                Value::Array(items) => (items.iter().any(decides) == is_any).into(),
                Value::Set(items) => (items.iter().any(decides) == is_any).into(),
                _ => Value::Undefined,
            })
        };
        engine.add_extension(name.into(), 1, Box::new(holds))?;
    }
    let items = |mut args: Vec<Value>| match args.pop() {
        Some(it @ (Value::Array(_) | Value::Set(_) | Value::Object(_))) => Ok(it),
        _ => Ok(Value::new_array()),
    };
    engine.add_extension(ITEMS.into(), 1, Box::new(items))?;
    let duration = |args: Vec<Value>| {
        let parsed = args[0].as_string().ok().and_then(|text| nanoseconds(text));
        Ok(parsed.map_or(Value::Undefined, Value::from))
    };
    engine.add_extension(DURATION.into(), 1, Box::new(duration))
}

/// Replaces a built-in by a function that may call it. An error of that function ends the policy.
fn wrap(
    engine: &mut Engine,
    name: &str,
    call: impl Fn(Vec<Value>, &dyn Fn(&[Value]) -> Result<Value>) -> Result<Value>
    + Clone
    + Send
    + Sync
    + 'static,
) -> Result<()> {
    let (builtin, arity) = *BUILTINS.get(name).ok_or_else(|| anyhow!("no built-in `{name}`"))?;
    // A built-in wants its call's place in the source, for its errors.
    let source = Source::from_contents(name.into(), name.into())?;
    let span = Span { source, line: 1, col: 1, start: 0, end: 0 };
    let params = vec![
        Ref::new(Expr::Null { span: span.clone(), value: Value::Null, eidx: 0 });
        arity.into()
    ];
    let extension = move |args| call(args, &|args| builtin(&span, &params, args, true));
    engine.add_extension(name.into(), arity, Box::new(extension))
}

/// A duration as OPA reads it, such as `1h30m`. The `time` feature of regorus would bring every time
/// zone with it.
fn nanoseconds(text: &str) -> Option<i64> {
    let is_number = |c: char| c.is_ascii_digit() || c == '.';
    let (mut rest, mut total) = (text.strip_prefix(['-', '+']).unwrap_or(text), 0.0);
    if rest == "0" {
        return Some(0);
    }
    loop {
        let (number, after) = rest.split_at(rest.find(|c| !is_number(c))?);
        let (unit, after) = after.split_at(after.find(is_number).unwrap_or(after.len()));
        let size = match unit {
            "ns" => 1.0,
            "us" | "µs" => 1e3,
            "ms" => 1e6,
            "s" => 1e9,
            "m" => 60e9,
            "h" => 3600e9,
            "d" => 24.0 * 3600e9,
            "w" => 7.0 * 24.0 * 3600e9,
            "y" => 365.0 * 24.0 * 3600e9,
            _ => return None,
        };
        (total, rest) = (total + number.parse::<f64>().ok()? * size, after);
        if rest.is_empty() {
            return Some(if text.starts_with('-') { -total } else { total } as i64);
        }
    }
}
