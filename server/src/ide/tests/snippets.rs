//! Whole steps and stages.

use super::*;
use crate::ide::CompletionKind;
use crate::rules::{self, Severity};

/// Expands a snippet as an editor does, with `fill` choosing among each stop's values.
pub(super) fn expand(snippet: &str, fill: impl Fn(Vec<&str>) -> &str) -> String {
    let mut pieces = snippet.split("${");
    let mut text = pieces.next().unwrap().to_owned();
    for piece in pieces {
        let (stop, rest) =
            piece.trim_start_matches(|c: char| c.is_ascii_digit()).split_once('}').unwrap();
        text += match stop.strip_prefix(':') {
            Some(default) => fill(vec![default]),
            None => fill(stop.trim_matches('|').split(',').collect()),
        };
        text += rest;
    }
    text
}

fn filled(values: Vec<&str>) -> &str {
    match values[0] {
        // It reads as a text, a name and a duration alike.
        "<+input>" => "15m",
        "" => "step: {name: w, identifier: w, type: Barrier, spec: {barrierRef: meet}}",
        first => first,
    }
}

/// Accepts each snippet, and gives what `check` says against the result.
fn faults(text: &str, is_fault: impl Fn(&rules::Finding) -> bool) -> Vec<String> {
    let text = format!("{text}  flowControl:\n    barriers: [{{name: meet, identifier: meet}}]\n");
    let (editor, mut checked) = (Editor::new(&text), Editor::new(&text));
    let snippets: Vec<_> =
        editor.completions().into_iter().filter(|it| it.kind == CompletionKind::Snippet).collect();
    assert!(snippets.len() > 5, "{text}");
    let mut faults = Vec::new();
    for completion in snippets {
        let snippet = completion.snippet.as_deref().unwrap();
        assert_eq!(expand(snippet, |values| values[0]), completion.text);
        let mut texts = vec![expand(snippet, filled)];
        texts.extend((!completion.text.ends_with("- ")).then(|| completion.text.clone()));
        for text in texts {
            checked.write(editor.with(&completion, &text));
            let findings = rules::check(&checked.project, checked.file, &checked.settings);
            let found = findings.iter().filter(|it| is_fault(it));
            faults.extend(
                found.map(|it| format!("{}: {}: {}", completion.label, it.rule.name, it.message)),
            );
        }
    }
    faults
}

fn is_error_or_misshapen(finding: &rules::Finding) -> bool {
    // The filler cannot also be a URL or a path.
    let blames_filler =
        finding.message.starts_with("`15m` is not a") && finding.message.contains(": ");
    finding.severity == Severity::Error
        || (["missing-field", "invalid-value", "misspelt-key"].contains(&finding.rule.name)
            && !blames_filler)
}

#[test]
fn every_step_snippet_of_every_stage_type_gives_a_step_with_no_error() {
    let first = step("wait", "Barrier", "spec: {barrierRef: meet}");
    for variant in &Settings::default().catalogue().named("Stage").unwrap().variants {
        if ["Pipeline", "Dynamic"].contains(&&*variant.name) {
            continue;
        }
        let text = pipeline(&variant.name, "timeout: 30m", &format!("{first}- ‸"));
        // A key that a template fixes may well disagree with a neighbour's.
        let text = text.replace("workspace: net", "workspace: own");
        let start = text.find(CURSOR).unwrap();
        // The stage around it is no more than a shell, and lacks fields of its own.
        let is_about_step =
            |it: &rules::Finding| it.range.start >= start || it.rule.name.contains("timeout");
        let faults = faults(&text, |it| is_error_or_misshapen(it) && is_about_step(it));
        assert!(faults.is_empty(), "in {}:\n{}", variant.name, faults.join("\n"));
    }
}

#[test]
fn every_stage_snippet_gives_a_stage_with_no_error() {
    let text = custom(&step("a", "Wait", "spec: {duration: 10m}")) + "    - ‸\n";
    let faults =
        faults(&text, |it| is_error_or_misshapen(it) && it.rule.name != "step-not-allowed-here");
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_step_gets_a_free_identifier_and_its_dash() {
    let first = step("wait", "Wait", "spec: {duration: 10m}");
    let second = "- step:\n    type: Wait\n    name: wait_2\n    identifier: wait_2\n    timeout: 10m\n    spec:\n      duration: 10m";
    for typed in ["- ‸", "- Wa‸", "-‸", "‸", "Wa‸"] {
        assert_eq!(
            accept(&custom(&format!("{first}{typed}")), "Wait"),
            custom(&format!("{first}{second}")),
            "{typed}"
        );
    }
    assert!(accept(&custom("‸"), "Wait").contains("              - step:\n"));
}

#[test]
fn a_step_follows_the_layout_of_its_file() {
    let text = "execution:\n    steps:\n    -   step:\n            identifier: a\n    ";
    let step = "-   step:
            type: Wait
            name: wait
            identifier: wait
            timeout: 10m
            spec:
                duration: 10m";
    assert_eq!(accept(&format!("{text}‸"), "Wait"), format!("{text}{step}"));
    assert_offers(&format!("{text}‸"), "rollbackSteps");
}

#[test]
fn an_infrastructure_step_starts_with_the_next_command() {
    let mut steps = String::new();
    for command in ["init", "plan", "apply"] {
        let text = Editor::new(&iacm(&format!("{steps}- ‸"))).completion("IACMOpenTofuPlugin").text;
        assert!(
            text.contains(&format!("identifier: {command}\n")) && text.ends_with(command),
            "{text}"
        );
        steps += &step(command, "IACMOpenTofuPlugin", &format!("spec: {{command: {command}}}"));
    }
}

#[test]
fn users_text_stays_text_in_a_snippet() {
    let mut editor = Editor::new(&custom("- ‸"));
    let template = NEIGHBOURS[1]
        .1
        .replace("v10", "$1")
        .replace("key: <+input>", r"key: <+input>.default(a${2}\)");
    let template = template.replace("(Pipeline,", "(a|b,");
    editor.add("lock-v2.yaml", template);
    let snippets: String = editor.completions().into_iter().filter_map(|it| it.snippet).collect();
    for escaped in [r"versionLabel: \$1", r"key: ${3:a\${2\}\\}", r"scope: ${4|Stage,a\|b|}"] {
        assert!(snippets.contains(escaped), "{escaped}");
    }
}
