//! Tests that the block parser takes ordinary files, and agrees with yaml-rust2.

use fastrand::Rng;

use super::PIPELINE;
use crate::syntax::block_parser_agrees;

#[test]
fn block_style_takes_the_block_parser_in_any_form() {
    for text in [
        PIPELINE.to_owned(),
        PIPELINE.replace('\n', "\r\n"),
        PIPELINE.replace('\n', "\r"),
        format!("\u{feff}---\n{PIPELINE}"),
        PIPELINE.trim_end().to_owned(),
        PIPELINE.lines().map(|line| format!("   {line}\n")).collect(),
    ] {
        assert!(block_parser_agrees(&text), "{text}");
    }
}

#[test]
fn what_reaches_across_entries_is_left_to_the_parser() {
    for text in
        ["a: &x 1\nb: *x\n", "? a\n: b\n", "a: 1\n---\nb: 2\n", "a: \"b\nc: d\"\n", "{a: 1}"]
    {
        assert!(!block_parser_agrees(text), "{text}");
    }
}

#[test]
fn random_lines_read_as_the_parser_reads_them() {
    const LEADS: &[&str] = &["a:", "a:", "a: ", "b c: ", "- ", "-", "- a: ", "- - ", "\"q\": ", ""];
    const VALUES: &[&str] = &[
        "", "", "", "x", "x y ", "é", "a:b", "a#b", "x # c", "# c", "''", "'a''b'", "\"a\"",
        "\"\\n\"", "\"", "{}", "[]", "[a,", "b]", "{a: b}", "|", "|", "|-", "|+", ">", "|1", "\t",
        "-1", "---",
    ];
    let mut taken = 0;
    for seed in 0..20_000 {
        let rng = &mut Rng::with_seed(seed);
        let (mut text, mut indent) = (String::new(), 0_usize);
        for _ in 0..rng.usize(1..7) {
            text += &" ".repeat(indent);
            text.extend(
                [LEADS, VALUES, &["\n", "\n", "\n\n", "\r\n"]].map(|it| it[rng.usize(..it.len())]),
            );
            indent = indent.saturating_add_signed([0, 0, 2, 2, -2, 1][rng.usize(..6)]);
        }
        taken += usize::from(block_parser_agrees(if rng.bool() { &text } else { text.trim_end() }));
    }
    assert!(taken > 2_000, "{taken}");
}

#[test]
#[ignore = "needs HARNESSLINT_REFERENCE"]
fn nearly_all_real_files_take_the_block_parser() {
    let corpus = crate::reference_material::path("corpus");
    let paths = ignore::WalkBuilder::new(corpus).standard_filters(false).build().flatten();
    let paths = paths.filter(|it| it.path().extension().is_some_and(|end| end == "yaml"));
    let texts: Vec<_> = paths.flat_map(|it| std::fs::read_to_string(it.path())).collect();
    let taken = texts.iter().filter(|text| block_parser_agrees(text)).count();
    println!("{taken} of {}", texts.len());
    assert!(taken * 10 > texts.len() * 9, "{taken} of {}", texts.len());
}
