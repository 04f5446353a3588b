//! Finds the scripts of a v1 step.

use crate::project::{Language, Script, ScriptStyle, Unit, Value, View};

/// The mapping that describes what a step runs, or the script itself.
pub(super) fn run_settings<'a>(step: &Unit<'a>) -> Option<View<'a>> {
    let keyed = ["run", "run-test", "background"].iter().find_map(|key| step.body.get(key));
    let is_run = matches!(step.type_name, Some("run" | "background" | "script"));
    keyed.or_else(|| is_run.then(|| step.body.get("spec").unwrap_or(step.body.clone())))
}

pub fn add_scripts<'a>(step: &Unit<'a>, scripts: &mut Vec<Script<'a>>) {
    let Some(settings) = run_settings(step) else { return };
    let written = settings.value_at("script").unwrap_or(settings.value);
    // The items of a list are the lines of one script, so none can be parsed alone.
    let is_whole = written.items_or_self().count() == 1;
    let shell = settings.value_at("shell").filter(|_| is_whole);
    let default = if is_whole { Language::Sh } else { Language::Unknown };
    let script = |value| Script::new(step, value, shell, default, (&settings, ScriptStyle::V1));
    scripts.extend(written.items_or_self().filter_map(script));
}

pub fn image<'a>(settings: &View<'a>) -> Option<Value<'a>> {
    let container = settings.get("container")?;
    container.value_at("image").or(Some(container.value)).filter(|it| it.text().is_some())
}
