//! Tests that an incremental parse equals a full one.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{PIPELINE, parse};
use crate::syntax::incremental::reparse;

const TYPED: &[&str] = &[
    "",
    "",
    "a",
    "x",
    "é",
    " ",
    "  ",
    "\n",
    "\r\n",
    "\t",
    ":",
    ": ",
    "- ",
    "-",
    "#",
    " # c",
    "\"",
    "'",
    "[",
    "]",
    "{",
    "}",
    ",",
    "|",
    ">",
    "&a ",
    "*a",
    "!t ",
    "? ",
    "---\n",
    "k: v",
    "${x}",
    "%{ if a }",
    "\n              new: 1",
    "\n          - step: 1",
    "\n    - stage: 2",
    "\\",
    "\0",
];

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn equals_a_full_parse(
        crlf in any::<bool>(),
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..4usize, prop::sample::select(TYPED), any::<bool>()), 1..8),
    ) {
        let mut tree = parse(&PIPELINE.replace('\n', if crlf { "\r\n" } else { "\n" }));
        for (at, removed, typed, keep) in edits {
            let mut text = tree.text().to_owned();
            let starts: Vec<_> = text.char_indices().map(|(at, _)| at).chain([text.len()]).collect();
            let first = at.index(starts.len());
            text.replace_range(starts[first]..starts[(first + removed).min(starts.len() - 1)], typed);
            let edited = tree.reparse(text.clone());
            prop_assert!(edited == parse(&text), "from:\n{}\nto:\n{text}", tree.text());
            if keep {
                tree = edited;
            }
        }
    }
}

#[test]
fn an_edit_inside_a_stage_needs_no_full_parse() {
    let tree = parse(PIPELINE);
    for (old, new) in [("Wait", "Queue"), ("two", "two\n        name: 2"), ("echo 🚀", "ls")] {
        assert!(matches!(reparse(&tree, &PIPELINE.replace(old, new)), Some(Ok(_))), "{new}");
    }
    let half_typed = PIPELINE.replace("empty:", "emp");
    assert!(matches!(reparse(&tree, &half_typed), Some(Err(_))));
}

#[test]
fn an_edit_that_reaches_outside_falls_back() {
    let tree = parse(PIPELINE);
    for (old, new) in [("demo", "other"), ("two", "two\n  dedent: 1"), ("Wait", "&anchor Wait")] {
        assert!(reparse(&tree, &PIPELINE.replace(old, new)).is_none(), "{new}");
    }
}
