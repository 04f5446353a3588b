//! Files as people save them: the same findings, and a fix in the same form.

use std::fs;

use crate::pipelines::{clean, late_queue};
use crate::repo::{NONE, Repo};

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

fn reindent(text: &str) -> String {
    let wider = |line: &str| {
        let content = line.trim_start();
        format!("{}{content}\n", "  ".repeat(line.len() - content.len()))
    };
    text.lines().map(wider).collect()
}

fn as_json(text: &str) -> serde_json::Value {
    serde_yaml::from_str(text).unwrap()
}

type Form = fn(&str) -> Vec<u8>;

const FORMS: [(&str, Form); 18] = [
    ("byte-order mark", |it| format!("\u{feff}{it}").into()),
    ("CRLF", |it| it.replace('\n', "\r\n").into()),
    ("CR", |it| it.replace('\n', "\r").into()),
    ("mixed line ends", |it| it.replace("m\n", "m\r\n").replace("Stage\n", "Stage\r\n").into()),
    ("UTF-16 LE", |it| utf16(it, u16::to_le_bytes)),
    ("UTF-16 BE", |it| utf16(it, u16::to_be_bytes)),
    ("UTF-16 LE, marked", |it| utf16(&format!("\u{feff}# 😀\n{it}"), u16::to_le_bytes)),
    ("UTF-16 BE, marked", |it| utf16(&format!("\u{feff}{it}"), u16::to_be_bytes)),
    ("Windows-1252", |it| {
        b"# \x80\x81\n".iter().copied().chain(it.chars().map(|c| c as u8)).collect()
    }),
    ("tabs after colons", |it| it.replace(": ", ":\t").into()),
    ("leading comment", |it| format!("# Ours.\n\n{it}").into()),
    ("document markers", |it| format!("---\n{it}...\n").into()),
    ("several documents", |it| format!("{it}---\nother: 1\n").into()),
    ("wide indentation", |it| reindent(it).into()),
    ("no final newline", |it| it.trim_end().into()),
    ("trailing spaces", |it| it.replace('\n', "  \n").into()),
    ("JSON", |it| format!("{:#}\n", as_json(it)).into()),
    ("JSON on one line", |it| as_json(it).to_string().into()),
];

#[test]
fn each_form_gives_the_same_finding_and_keeps_its_form_when_fixed() {
    let path = "mes données/réseau prod.yaml";
    let finding = |repo: &Repo| {
        let report = repo.run("check --format json").json();
        let findings = report["diagnostics"].as_array().unwrap().iter();
        findings.map(|it| format!("{} {} {}", it["path"], it["rule"], it["message"])).collect()
    };
    let expected: Vec<String> = finding(&Repo::new().with(path, late_queue("a")));
    assert_eq!(expected.len(), 1);
    for (name, form) in FORMS {
        let repo = Repo::new().with(path, form(&late_queue("a")));
        assert_eq!(finding(&repo), expected, "{name}");

        let piped = repo.pipe("check --fix -", form(&late_queue("a")));
        assert_eq!(repo.findings("--fix"), NONE, "{name}");
        let saved = fs::read(repo.path(path)).unwrap();
        assert!(saved == form(&clean("a")), "{name}:\n{}", String::from_utf8_lossy(&saved));
        assert!(piped.bytes == saved, "{name}");
    }
}

#[test]
fn broken_utf16_is_checked_but_never_rewritten() {
    let mut bytes = utf16(&format!("\u{feff}{}# ", late_queue("a")), u16::to_le_bytes);
    bytes.extend([0x00, 0xd8]);
    let repo = Repo::new().with("a.yaml", &bytes);
    let run = repo.run("check --fix --format json");
    assert_eq!(run.ends(2, "cannot fix a.yaml").findings(), ["a.yaml queue-after-plan"]);
    assert_eq!(fs::read(repo.path("a.yaml")).unwrap(), bytes);
}

#[test]
fn what_editors_merges_and_pasting_leave_behind_is_named() {
    let conflict = "<<<<<<< HEAD\n  name: a\n=======\n  name: b\n>>>>>>> topic\n";
    let with_line = |line| clean("a").replacen("  name: a\n", line, 1);
    let cases = [
        (with_line("\tname: a\n"), "a tab"),
        (clean("a").replace("  ", "\t"), "a tab"),
        (with_line(conflict), "merge conflict"),
        (with_line("\u{a0}\u{a0}name: a\n"), "non-breaking space"),
        (clean("a").replace("  ", "\u{a0} "), "non-breaking space"),
        (clean("a").replace(' ', "\u{a0}"), "non-breaking"),
        (format!("```yaml\n{}```\n", clean("a")), "Markdown code fence"),
    ];
    for (text, cause) in cases {
        let repo = Repo::new().with("a.yaml", &text);
        let run = repo.run("check --fix --unsafe-fixes --format concise");
        assert!(run.stdout.contains(cause) && run.stdout.lines().count() == 1, "{text}{run:?}");
        assert_eq!((run.code, repo.read("a.yaml")), (1, text));
    }
}

#[test]
fn a_byte_order_mark_that_joining_files_left_inside_hides_nothing() {
    let other = clean("b");
    for before in [
        "# A header.\n\u{feff}",
        &format!("{other}---\n\u{feff}"),
        &format!("{other}\u{feff}---\n"),
    ] {
        let repo = Repo::new().with("a.yaml", before.to_owned() + &late_queue("a"));
        assert_eq!(repo.findings(""), ["a.yaml queue-after-plan"], "{before}");
        assert_eq!(repo.findings("--fix"), NONE);
        assert_eq!(repo.read("a.yaml"), before.to_owned() + &clean("a"));
    }
}

#[test]
fn a_misspelt_root_is_found_in_flow_style_too() {
    let repo = Repo::new().with("a.yaml", "{pipleine: {stages: [{steps: [{run: make}]}]}}");
    assert_eq!(repo.findings(""), ["a.yaml misspelt-key"]);
}
