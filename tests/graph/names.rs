//! Users' text stays text in every format.

use unicode_width::UnicodeWidthStr;

use crate::repo::*;

/// A repository in which `text`, a quoted YAML scalar, is a step's name, a key and a workspace.
fn repo(text: &str) -> Repo {
    let steps = [queue("TEXT", "Stage"), terraform("apply").replacen("apply", "'TEXT'", 1)];
    let file = pipeline("a", &[iacm("s", "TEXT", &steps)]).replace("'TEXT'", text);
    Repo::new().with("a.yaml", &file)
}

#[test]
fn markup_stays_text_in_svg() {
    let svg = repo(r#""</text><b a=\"&'\">]]>""#).output("graph a.yaml --format svg");
    let document = roxmltree::Document::parse(&svg).unwrap();
    assert!(document.descendants().all(|node| !node.has_tag_name("b")));
    assert!(document.descendants().any(|node| node.text() == Some(r#"</text><b a="&'">]]>"#)));
}

#[test]
fn syntax_stays_text_in_mermaid() {
    for (name, escaped) in [
        (r#"'a"] --> x'"#, "a#34;#93; #45;#45;#62; x"),
        ("'<img> &lt; #35;'", "#60;img#62; #38;lt#59; #35;35#59;"),
        ("'%%{init}%%'", "#37;#37;#123;init#125;#37;#37;"),
        ("'`*a* _b_ c_d`'", "#96;#42;a#42; #95;b#95; c_d#96;"),
        ("'direction LR'", "direction#32;LR"),
        ("'www.example.com'", "www#46;example.com"),
    ] {
        let mermaid = repo(name).output("graph a.yaml --format mermaid");
        assert!(mermaid.contains(&format!("<b>{escaped}</b>")), "{mermaid}");
        assert!(!mermaid.contains(name.trim_matches('\'')), "{mermaid}");
    }
}

#[test]
fn control_characters_are_spelt_out() {
    let repo = repo(r#""a\e[2J\r\nb\x9b\u202e\uffff""#);
    let is_raw = |c: char| (c.is_control() && c != '\n') || matches!(c, '\u{202e}' | '\u{ffff}');
    for command in ["graph a.yaml", "graph a.yaml --format svg", "locks"] {
        let output = repo.output(command);
        assert!(output.contains(r"a\u{1b}[2J\r\nb") && !output.contains(is_raw), "{output}");
    }
    for command in ["graph a.yaml --format mermaid", "locks --format json"] {
        assert!(!repo.output(command).contains(is_raw));
    }
}

#[test]
fn details_line_up_behind_wide_and_combining_characters() {
    let names = ["plain", "日本語", "e\u{301}te\u{301}"];
    let steps = names.map(|name| wait("w").replacen('w', name, 1));
    let repo = Repo::new().with("a.yaml", &pipeline("a", &[custom("s", &steps)]));
    let text = repo.output("graph a.yaml");
    let columns: Vec<_> =
        text.lines().filter_map(|it| Some(it.strip_suffix("Wait")?.width())).collect();
    assert_eq!(columns, [columns[0]; 3], "{text}");
}

#[test]
fn a_huge_name_is_cut() {
    let text = repo(&"x".repeat(3_000)).output("graph a.yaml");
    assert!(text.contains("x…") && text.lines().all(|line| line.len() < 1_000));
}
