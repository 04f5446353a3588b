//! Evaluates a Harness Rego policy offline, with regorus. Knows nothing of findings.
//!
//! An answer is OPA's answer, or a refusal to give one.

mod builtins;
mod patterns;
mod reads;
mod rewrite;
mod syntax;

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{LazyLock, OnceLock};
use std::time::{Duration, Instant};

use regorus::utils::limits::{self, ExecutionTimerConfig, TimeSource};
use regorus::{CompiledPolicy, LimitError, Value};
use serde_json::Value as Json;

use crate::syntax::LineIndex;
use reads::Reads;
use syntax::{Parsed, Refusal};

/// For one policy on one entity.
const TIME_LIMIT: Duration = Duration::from_secs(2);
/// After so many in a row, a policy is not tried again.
const MAX_TIMEOUTS: u8 = 3;

pub struct Policy {
    pub path: PathBuf,
    /// Its path as the configuration has it.
    pub name: String,
    pub text: String,
    compiled: OnceLock<Result<Compiled, Refusal>>,
    timeouts: AtomicU8,
}

struct Compiled {
    deny: CompiledPolicy,
    reads: Reads,
}

/// The document that policies are given.
pub struct Input(Value);

impl Input {
    /// `body` is what stands under `root`, which is `pipeline` or `template`.
    pub fn on_save(root: &str, body: &Json) -> Self {
        let metadata = value(&serde_json::json!({"type": root, "action": "onsave"}));
        let entries = [(root.into(), value(body)), ("metadata".into(), metadata)];
        Self(BTreeMap::<Value, _>::from(entries).into())
    }
}

impl Policy {
    /// It is compiled when it is first needed.
    pub fn new(path: PathBuf, name: String, text: String) -> Self {
        Self { path, name, text, compiled: OnceLock::new(), timeouts: AtomicU8::new(0) }
    }

    /// The error says why it can be evaluated on no input.
    pub fn reads(&self) -> Result<&Reads, &Refusal> {
        self.compiled().map(|compiled| &compiled.reads)
    }

    /// The bytes of a line, counted from 1, without its indentation.
    pub fn line_range(&self, line: usize) -> Range<usize> {
        let line = line.clamp(1, self.text.lines().count().max(1));
        let range = LineIndex::new(&self.text).line_range(&self.text, line - 1);
        range.end - self.text[range.clone()].trim_start().len()..range.end
    }

    /// The messages of its denials. The error says why there is no answer.
    pub fn evaluate(&self, input: &Input) -> Result<Vec<String>, String> {
        let compiled = self.compiled().map_err(|refusal| refusal.reason.clone())?;
        let too_slow = format!("it ran past the time limit of {} s", TIME_LIMIT.as_secs());
        if self.timeouts.load(Ordering::Relaxed) >= MAX_TIMEOUTS {
            return Err(format!("{too_slow} on others, and was not tried again"));
        }
        match compiled.deny.eval_with_input(input.0.clone()) {
            Ok(deny) => {
                self.timeouts.store(0, Ordering::Relaxed);
                messages(&deny)
            }
            Err(error)
                if matches!(error.downcast_ref(), Some(LimitError::TimeLimitExceeded { .. })) =>
            {
                self.timeouts.fetch_add(1, Ordering::Relaxed);
                Err(too_slow)
            }
            Err(error) => Err(Refusal::from(error).to_string()),
        }
    }

    fn compiled(&self) -> Result<&Compiled, &Refusal> {
        self.compiled.get_or_init(|| compile(&self.text)).as_ref()
    }
}

fn compile(text: &str) -> Result<Compiled, Refusal> {
    LazyLock::force(&TIMER);
    let parsed = Parsed::of(text)?;
    let reads = Reads::of(&parsed.module)?;
    let Parsed { mut engine, package, .. } = rewrite::for_regorus(parsed)?;
    // In OPA, a built-in that is given the wrong type is undefined.
    engine.set_strict_builtin_errors(false);
    builtins::add_to(&mut engine)?;
    Ok(Compiled { deny: engine.compile_with_entrypoint(&format!("{package}.deny").into())?, reads })
}

/// Harness fails a policy whose `deny` is true, or is a text or a collection that is not empty.
fn messages(deny: &Value) -> Result<Vec<String>, String> {
    let message = |value: &Value| match value {
        Value::String(text) => text.to_string(),
        other => serde_json::to_string(other).unwrap_or_default(),
    };
    Ok(match deny {
        Value::Undefined | Value::Bool(false) => Vec::new(),
        Value::Bool(true) => vec![String::new()],
        Value::String(text) if text.is_empty() => Vec::new(),
        Value::String(_) => vec![message(deny)],
        Value::Array(items) => items.iter().map(message).collect(),
        Value::Set(items) => items.iter().map(message).collect(),
        // `deny[msg] if {...}` gives an object.
        Value::Object(entries) => entries.iter().map(|(key, _)| message(key)).collect(),
        _ => return Err("its `deny` is not a boolean, a text or a collection".into()),
    })
}

/// The conversion of regorus turns a failure into `undefined`, which would pass most policies.
fn value(json: &Json) -> Value {
    match json {
        Json::Null => Value::Null,
        Json::Bool(it) => Value::Bool(*it),
        Json::Number(it) => {
            it.as_i64().map_or_else(|| it.as_f64().unwrap_or(0.0).into(), Value::from)
        }
        Json::String(it) => it.as_str().into(),
        Json::Array(items) => items.iter().map(value).collect::<Vec<_>>().into(),
        Json::Object(entries) => {
            let entries = entries.iter().map(|(key, it)| (key.as_str().into(), value(it)));
            entries.collect::<BTreeMap<Value, _>>().into()
        }
    }
}

struct Clock(Instant);

impl TimeSource for Clock {
    fn now(&self) -> Option<Duration> {
        Some(self.0.elapsed())
    }
}

static TIMER: LazyLock<()> = LazyLock::new(|| {
    limits::set_time_source(Box::leak(Box::new(Clock(Instant::now())))).ok();
    let check_interval = NonZeroU32::new(64).unwrap_or(NonZeroU32::MIN);
    let config = ExecutionTimerConfig { limit: TIME_LIMIT, check_interval };
    limits::set_fallback_execution_timer_config(Some(config));
});
