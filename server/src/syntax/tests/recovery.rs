//! Tests of the errors and the tree that broken text gives.

use super::{PIPELINE, parse};
use crate::syntax::{Tree, lines};

fn errors(tree: &Tree) -> Vec<(&str, &str)> {
    tree.errors().iter().map(|it| (&tree.text()[it.range.clone()], it.message.as_str())).collect()
}

fn reaches_the_end(tree: &Tree) -> bool {
    tree.documents().next().and_then(|root| root.at("pipeline.after")).is_some()
}

#[test]
fn a_half_typed_line_is_one_error_and_the_rest_is_read() {
    for (old, typed, word) in [
        ("empty:", "emp", "colon"),
        ("type: Wait", "typ", "colon"),
        ("type: Wait", "type:Wait", "colon"),
        ("type: Wait", "type: \"Wa", "not closed"),
        ("type: Wait", "type: [a, b", "not closed"),
        ("type: Wait", "type: {a: ", "not closed"),
        ("type: Wait", "type: a: b", "needs quotes"),
        ("- parallel:", "- paral", "colon"),
        ("  stages:", "  stages", "colon"),
        (
            "pipeline:\n  identifier: demo",
            "pipeline:\n  identifier: demo\n     name: x",
            "indentation",
        ),
        ("        identifier: two", "\tidentifier: two", "tab"),
    ] {
        let tree = parse(&PIPELINE.replace(old, typed));
        let line = typed.lines().last().unwrap().trim_matches(' ');
        assert!(
            matches!(errors(&tree)[..], [(at, why)] if at == line && why.contains(word)),
            "{typed}: {:?}",
            errors(&tree)
        );
        assert!(reaches_the_end(&tree), "{typed}");
    }
}

#[test]
fn any_line_cut_short_gives_at_most_one_error() {
    for (start, line) in lines(PIPELINE, 0).skip(2).filter(|(_, line)| !line.contains("after")) {
        for (cut, _) in line.char_indices().filter(|(cut, _)| !line[..*cut].trim().is_empty()) {
            let tree =
                parse(&format!("{}{}", &PIPELINE[..start + cut], &PIPELINE[start + line.len()..]));
            assert!(
                tree.errors().len() <= 1 && reaches_the_end(&tree),
                "{}: {:?}",
                &line[..cut],
                errors(&tree)
            );
        }
    }
}

#[test]
fn damage_stays_in_its_stage() {
    let tree = parse(&PIPELINE.replace("type: Wait", "typ"));
    let stages = tree.documents().next().unwrap().at("pipeline.stages").unwrap();
    assert_eq!(stages.items().map(|stage| stage.is_damaged()).collect::<Vec<_>>(), [true, false]);
}

#[test]
fn named_causes_get_one_message() {
    let conflict =
        "<<<<<<< ours\n        identifier: two\n=======\n        identifier: 2\n>>>>>>> theirs";
    for (text, word) in [
        (PIPELINE.replace("        identifier: two", conflict), "merge conflict"),
        (PIPELINE.replace("two", "t\0wo"), "NUL"),
        (format!("{PIPELINE}\x1a"), "control character"),
        (format!("// Exported.\n{PIPELINE}"), "`//`"),
        ("// Exported.\n{\n \"pipeline\": {\"after\": 1}\n}\n".into(), "`//`"),
        (format!("```yaml\n{PIPELINE}```\n"), "Markdown"),
        (PIPELINE.replace("identifier: two", "identifier:\u{a0}two"), "non-breaking"),
    ] {
        let tree = parse(&text);
        assert!(
            matches!(errors(&tree)[..], [(_, why)] if why.contains(word)),
            "{:?}",
            errors(&tree)
        );
        assert!(reaches_the_end(&tree));
    }
    let tree = parse(&PIPELINE.replace("  ", "\t"));
    assert!(matches!(errors(&tree)[..], [(_, why)] if why.contains("tab")), "{:?}", errors(&tree));
}

#[test]
fn an_odd_space_is_named_where_it_indents_and_is_text_elsewhere() {
    for (old, new) in
        [("  ", "\u{a0}\u{a0}"), ("  ", "\u{a0} "), (" tags", "\u{a0}tags"), ("- a", "\u{2003}- a")]
    {
        let tree = parse(&PIPELINE.replace(old, new));
        let is_named = matches!(errors(&tree)[..], [(_, why)] if why.contains("space (U+"));
        assert!(is_named, "{new:?}: {:?}", errors(&tree));
    }
    let in_script = PIPELINE.replace("echo 🚀", "\u{a0}echo");
    assert_eq!(errors(&parse(&in_script)), []);
    assert_eq!(errors(&parse(&in_script.replace("empty:", "emp")))[0].0, "emp");
}

#[test]
fn what_harness_reads_is_no_error() {
    for (text, path, value) in [
        ("a:\tb\n", "a", "b"),
        ("a: [b]# c\nd: 'e'# f\n", "d", "e"),
        (r#"{"a": "\ud83d\ude80 \\ud83d\\ude80"}"#, "a", r"🚀 \ud83d\ude80"),
        ("a: \"\\ud83d\\ude80\nx\"\nb: \\ud83d\\ude80\n", "b", r"\ud83d\ude80"),
        ("a:\tb\nc: |\n  d:\te\n", "c", "d:\te\n"),
        ("a:\n  b: \"one\n  two\"\n  c: d\n", "a.b", "one two"),
        ("a:\n  b: {\n  c: d\n  }\n  e: |\n    x: [\n", "a.b.c", "d"),
        ("a:\n- b: [\n    1,\n  ]\nc: d\n", "c", "d"),
        ("t: {}\na: [b: c]\nd: e\n", "d", "e"),
    ] {
        let tree = parse(text);
        assert_eq!(errors(&tree), [], "{text}");
        assert_eq!(tree.documents().next().unwrap().at(path).unwrap().text(), Some(value));
    }
}

#[test]
fn placeholders_are_unknown_and_no_error() {
    let tree = parse(
        "a:\n  b: ${x ? \"p\" : \"q\"}\n  %{~ if y ~}\n  c: 1\n  %{~ else ~}\n  c: 2\n  %{~ endif ~}\n  \
         ${indent(2, more)}\n  d: [${e}]\n  %{ if z }f: ${f}%{ endif }\ng: {{ .Values.g }}-x\n",
    );
    let root = tree.documents().next().unwrap();
    let keys: Vec<_> =
        root.get("a").unwrap().entries().map(|(key, _)| key.text().unwrap()).collect();
    assert_eq!((errors(&tree), keys), (vec![], vec!["b", "c", "d"]));
    assert_eq!(root.at("a.b").unwrap().text(), Some("${x ? \"p\" : \"q\"}"));
    assert!(root.has_gap() && !root.is_damaged());
}

#[test]
fn a_nul_byte_does_not_hide_an_earlier_error() {
    let tree = parse("a: b: c\nd: e\nf: g \0\n");
    let starts: Vec<_> = tree.errors().iter().map(|error| error.range.start).collect();
    assert_eq!(starts, [0, 18]);
}
