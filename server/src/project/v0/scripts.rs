//! Finds the scripts of a v0 step.

use crate::project::{Language, Script, ScriptStyle, Unit, Value, View};

const INLINE: &str = "source.spec.script";

pub fn add_scripts<'a>(step: &Unit<'a>, stage: Option<&Unit<'a>>, scripts: &mut Vec<Script<'a>>) {
    let (style, paths): (_, &[&str]) = match step.type_name.unwrap_or_default() {
        "Run" | "Background" | "Test" | "Container" | "AiVerify" => {
            (ScriptStyle::Container, &["command"])
        }
        "RunTests" => (ScriptStyle::Container, &["preCommand", "args", "postCommand"]),
        "Plugin" => (ScriptStyle::Container, &[]),
        "ShellScript" | "ShellScriptProvision" | "CustomApproval" => {
            (ScriptStyle::Delegate, &[INLINE])
        }
        "TanzuCommand" => (ScriptStyle::Delegate, &["script.store.spec.content"]),
        "Command" => (ScriptStyle::Delegate, &[]),
        _ => return,
    };
    // A template that is absent still runs what it is given, in a language that only it knows.
    let path = if step.is_unknown() { "template.templateInputs.spec" } else { "spec" };
    let Some(spec) = step.body.at(path) else { return };
    let shell = spec.value_at("shell");
    let default = match style {
        _ if shell.is_some() || step.is_unknown() || step.may_mean("shell") => Language::Unknown,
        ScriptStyle::Container if stage.is_some_and(may_run_on_windows) => Language::Unknown,
        ScriptStyle::Container => Language::Sh,
        _ => Language::Bash,
    };
    let mut add = |value: Option<Value<'a>>, shell, default| {
        scripts.extend(value.and_then(|it| Script::new(step, it, shell, default, (&spec, style))));
    };
    for path in paths {
        add(spec.value_at(path), shell, default);
    }
    for unit in spec.items_at("commandUnits").filter_map(|unit| unit.get("spec")) {
        add(unit.value_at(INLINE), unit.value_at("shell"), Language::Unknown);
    }
    if let Some((program, script)) = entrypoint(&spec) {
        add(Some(script), None, Language::named(program));
    }
}

fn may_run_on_windows(stage: &Unit<'_>) -> bool {
    let system =
        ["spec.platform.os", "spec.infrastructure.spec.os"].map(|it| stage.body.text_at(it));
    system.into_iter().flatten().any(|name| !matches!(name, "Linux" | "MacOS"))
}

/// The name of the program and its script, as in `[sh, -c, SCRIPT]`. No shell reads other words.
fn entrypoint<'a>(spec: &View<'a>) -> Option<(&'a str, Value<'a>)> {
    let mut words = spec.get("entrypoint")?.items().map(|word| word.value);
    let program = words.next()?.text()?.rsplit('/').next()?;
    let takes_script = |word: &Value<'_>| {
        word.text().is_some_and(|it| matches!(it, "-c" | "-ec" | "-ce" | "-lc" | "-Command"))
    };
    words.find(takes_script).filter(|_| Language::named(program) != Language::Unknown)?;
    Some((program, words.next()?))
}
