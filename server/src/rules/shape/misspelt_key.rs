use super::strays::{Cause, Stray};
use super::wording::{did_you_mean, listed, quoted, subject};
use super::{spelling, survey};
use crate::edit::{Content, Op};
use crate::model::catalogue::{Catalogue, Key, Mapping, Role};
use crate::model::misspelt_root;
use crate::rules::{Change, Check, FileContext, Report, Rule, Severity};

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
safe fix when there is one near match and the word is not a real key somewhere else. Moving a key \
is safe for `timeout` and for a required key, and unsafe otherwise.",
    bad: &[(
        "steps.yaml",
        "- step:\n    type: Wait\n    identifier: pause\n    timout: 10m\n    spec: {duration: 5m}\n",
    )],
    good: &[(
        "steps.yaml",
        "- step:\n    type: Wait\n    identifier: pause\n    timeout: 10m\n    spec: {duration: 5m}\n",
    )],
    check: Check::File(check),
};

fn check<'a>(context: &'a FileContext<'a>, report: &mut Report<'a>) {
    for root in context.document.tree().documents().filter_map(misspelt_root::find) {
        let misspelt_root::MisspeltRoot { key, meant, is_certain } = root;
        let name = quoted(key.text().unwrap_or_default());
        let draft = report.at_node(key, format!("{name} is not a kind of file that Harness reads"));
        spelling::offer(
            draft.severity(Severity::Error).warning_unless(is_certain).help(did_you_mean(&[meant])),
            key,
            &[meant],
            is_certain,
        );
    }
    for stray in &survey(context).strays {
        match &stray.cause {
            Cause::Misspelt(near) => misspelt(stray, near, context.settings.catalogue(), report),
            Cause::Misplaced(home) => misplaced(stray, *home, report),
            Cause::Unwrapped => unwrapped(stray, report),
        }
    }
}

fn misspelt(stray: &Stray<'_>, near: &[&Key], catalogue: &Catalogue, report: &mut Report<'_>) {
    let (owner, name) = (stray.owner, quoted(stray.name));
    let words: Vec<_> = near.iter().map(|key| &*key.name).collect();
    let is_needed = owner.lacks(near[0]);
    let effect = if is_needed {
        format!("it has no `{}`", words[0])
    } else {
        "Harness ignores it".to_owned()
    };
    let draft = report
        .at_node(stray.key, format!("{name} is not a key of {}, so {effect}", subject(owner)));
    if is_needed && owner.form.shape.certain {
        draft.severity(Severity::Error);
    }
    if let Some((twin, _)) = owner.node.entry(words[0]) {
        draft.help(format!(
            "it looks like {}, which is already set; keep one",
            listed(&words[..1], "")
        ));
        draft.related_node(twin, "the key that Harness reads");
    } else {
        let is_sure = is_needed || !catalogue.has_key(stray.name);
        spelling::offer(draft.help(did_you_mean(&words)), stray.key, &words, is_sure);
    }
}

fn misplaced(stray: &Stray<'_>, home: Mapping<'_>, report: &mut Report<'_>) {
    let (name, target) = (stray.name, subject(home));
    let message = format!("`{name}` belongs to {target}; Harness ignores it at this level");
    let draft = report.at_node(stray.key, message);
    if let Some((twin, _)) = home.node.entry(name) {
        draft.help(format!("remove it; {target} already has its own `{name}`"));
        draft.related_node(twin, "the key that Harness reads");
        return;
    }
    let is_needed = home.form.key(name).is_some_and(|key| home.lacks(key));
    if is_needed && home.form.shape.certain {
        draft.severity(Severity::Error);
    }
    let is_outward = home.node.contains(stray.key);
    let way = if is_outward { "out" } else { "in" };
    draft.help(format!("move it one level {way}")).related_node(home.node, "it belongs in here");
    // Only a file's own text can be restructured.
    let is_movable =
        stray.key.tree().host().is_none() && stray.key.parent() == Some(stray.owner.node);
    let change = is_movable.then(|| relocation(stray, home, is_outward)).flatten();
    let title = format!("Move `{name}` one level {way}");
    if is_needed || name == "timeout" {
        draft.safe_fix(title, change);
    } else {
        draft.unsafe_fix(title, change);
    }
}

fn unwrapped(stray: &Stray<'_>, report: &mut Report<'_>) {
    let owner = stray.owner;
    let status = if owner.role() == Role::Stage { "pipelineStatus" } else { "stageStatus" };
    let wrap = |condition| {
        let when = [(status, Content::text("Success")), ("condition", Content::moved(condition))];
        let insertion = Op::insert_entry(owner.node, "identifier", "when", Content::mapping(when));
        Change::here([Op::remove(condition), insertion])
    };
    let is_movable = stray.key.tree().host().is_none() && stray.key.parent() == Some(owner.node);
    let message = format!("`condition` is outside a `when`, so {} always runs", subject(owner));
    report
        .at_node(stray.key, message)
        .help(format!("put it in a `when`, beside `{status}: Success`"))
        .unsafe_fix("Put it in a `when`", stray.key.value().filter(|_| is_movable).and_then(wrap));
}

fn relocation(stray: &Stray<'_>, home: Mapping<'_>, is_outward: bool) -> Option<Change> {
    let source = stray.owner.node;
    let after = if is_outward { "identifier" } else { "" };
    let [removal, insertion] = Op::move_entry(stray.key.value()?, home.node, after);
    if source.entries().nth(1).is_some() {
        return Change::here([removal, insertion]);
    }
    // A block mapping that loses its only key would become null.
    let name = source.key()?.text()?;
    let emptied = Op::insert_entry(home.node, name, name, Content::Mapping(Vec::new()));
    Change::here([Op::remove(source), insertion, emptied])
}
