//! The rule `misspelt-key`.

use super::scan;
use super::unknown_keys::{Cause, UnknownKey};
use super::wording::{did_you_mean, quoted, subject};
use crate::edit::{Content, Op};
use crate::model::catalogue::{Catalogue, Key, Mapping, Role};
use crate::model::misspelt_root;
use crate::rules::{Change, Check, FileContext, Reporter, Rule, Severity};
use crate::syntax::Node;

pub static RULE: Rule = Rule {
    name: "misspelt-key",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "A key is a near miss for one that belongs there, or sits at the wrong level.",
    explanation: "Harness ignores a key that it does not know, so `timout`, or `timeout` inside \
`spec`, silently does nothing. It is an error when the key that was meant is one without which \
Harness refuses the pipeline.

Other unknown keys are silent, because Harness's schema lacks many real ones, and free-form maps \
such as tags, environment variables and settings are never checked. Correcting the spelling is a \
safe fix when it is a slip and the word is not a real key somewhere else. Moving a key \
is safe for `timeout` and for a required key, and unsafe otherwise.",
    bad: &[(
        "steps.yaml",
        "- step:\n    type: Wait\n    identifier: pause\n    timout: 10m\n    spec: {duration: 5m}\n",
    )],
    correction: &[("timout", "timeout")],
    check: Check::File(check),
};

fn check<'a>(context: &'a FileContext<'a>, report: &mut Reporter<'a>) {
    for root in context.document.tree().documents().filter_map(misspelt_root::find) {
        let misspelt_root::MisspeltRoot { key, meant, is_certain } = root;
        let name = quoted(key.text().unwrap_or_default());
        report
            .at_node(key, format!("{name} is not a kind of file that Harness reads"))
            .severity(Severity::Error)
            .warning_unless(is_certain)
            .help(did_you_mean(&[meant]))
            .offer_words(key, &[meant], is_certain);
    }
    for unknown_key in &scan(context).unknown_keys {
        match &unknown_key.cause {
            Cause::Misspelt(near) => {
                misspelt(unknown_key, near, context.settings.catalogue(), report)
            }
            Cause::Misplaced(home) => misplaced(unknown_key, *home, report),
            Cause::Unwrapped => unwrapped(unknown_key, report),
        }
    }
}

fn misspelt(
    unknown_key: &UnknownKey<'_>,
    near: &[&Key],
    catalogue: &Catalogue,
    report: &mut Reporter<'_>,
) {
    let (owner, name) = (unknown_key.owner, quoted(unknown_key.name));
    let words: Vec<_> = near.iter().map(|key| &*key.name).collect();
    let is_needed = owner.lacks(near[0]);
    let effect = match is_needed {
        true => format!("it has no `{}`", words[0]),
        false => "Harness ignores it".to_owned(),
    };
    let message = format!("{name} is not a key of {}, so {effect}", subject(owner));
    let finding = report.at_node(unknown_key.key, message);
    if is_needed && owner.form.shape.certain {
        finding.severity(Severity::Error);
    }
    if let Some((twin, _)) = owner.node.entry(words[0]) {
        finding.help(format!("it looks like `{}`, which is already set; keep one", words[0]));
        finding.related_node(twin, "the key that Harness reads");
    } else {
        // `steps` beside an `identifier` is no `step`: the item lacks its wrapper.
        let lacks_wrapper = owner.role().is_wrapper() && owner.node.get("identifier").is_some();
        let is_sure = is_needed && !lacks_wrapper || !catalogue.has_key(unknown_key.name);
        finding.help(did_you_mean(&words)).offer_words(unknown_key.key, &words, is_sure);
    }
}

fn misplaced(unknown_key: &UnknownKey<'_>, home: Mapping<'_>, report: &mut Reporter<'_>) {
    let (name, target) = (unknown_key.name, subject(home));
    let message = format!("`{name}` belongs to {target}; Harness ignores it at this level");
    let finding = report.at_node(unknown_key.key, message);
    if let Some((twin, _)) = home.node.entry(name) {
        finding.help(format!("remove it; {target} already has its own `{name}`"));
        finding.related_node(twin, "the key that Harness reads");
        return;
    }
    let is_needed = home.form.key(name).is_some_and(|key| home.lacks(key));
    if is_needed && home.form.shape.certain {
        finding.severity(Severity::Error);
    }
    let is_outward = home.node.contains(unknown_key.key);
    let way = if is_outward { "out" } else { "in" };
    finding.help(format!("move it one level {way}")).related_node(home.node, "it belongs in here");
    let change = relocation(unknown_key, home, is_outward);
    let title = format!("Move `{name}` one level {way}");
    // Beside a template, it may be meant for `templateInputs`.
    let is_own_timeout = name == "timeout" && home.node.get("template").is_none();
    finding.fix_safe_if(is_needed || is_own_timeout, title, change);
}

fn unwrapped(unknown_key: &UnknownKey<'_>, report: &mut Reporter<'_>) {
    let owner = unknown_key.owner;
    let status = if owner.role() == Role::Stage { "pipelineStatus" } else { "stageStatus" };
    let wrap = |condition| {
        let when = [(status, Content::text("Success")), ("condition", Content::moved(condition))];
        let insertion = Op::insert_entry(owner.node, "identifier", "when", Content::mapping(when));
        Change::here([Op::remove(condition), insertion])
    };
    let message = format!("`condition` is outside a `when`, so {} always runs", subject(owner));
    report
        .at_node(unknown_key.key, message)
        .help(format!("put it in a `when`, beside `{status}: Success`"))
        .unsafe_fix("Put it in a `when`", movable_value(unknown_key).and_then(wrap));
}

/// Only a file's own text can be restructured, and not what `<<` brings in.
fn movable_value<'a>(UnknownKey { key, owner, .. }: &UnknownKey<'a>) -> Option<Node<'a>> {
    key.value().filter(|_| key.tree().host().is_none() && key.parent() == Some(owner.node))
}

fn relocation(unknown_key: &UnknownKey<'_>, home: Mapping<'_>, is_outward: bool) -> Option<Change> {
    let source = unknown_key.owner.node;
    let after = if is_outward { "identifier" } else { "" };
    let [removal, insertion] = Op::move_entry(movable_value(unknown_key)?, home.node, after);
    if source.entries().nth(1).is_some() {
        return Change::here([removal, insertion]);
    }
    // A block mapping that loses its only key would become null.
    let name = source.key()?.text()?;
    let emptied = Op::insert_entry(home.node, name, name, Content::Mapping(Vec::new()));
    Change::here([Op::remove(source), insertion, emptied])
}
