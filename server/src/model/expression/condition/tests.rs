use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::ConditionErrorKind::*;
use super::*;

fn decide(text: &str) -> Option<bool> {
    let known = [("v.tier", "prod"), ("v.count", "3"), ("v.on", "true"), ("v.blank", "")];
    let value = |path: &str| known.iter().find(|it| it.0 == path).map(|it| it.1.to_owned());
    parse(text, false).expect(text).evaluate(&mut |it| value(it.path))
}

#[test]
fn known_values_decide_a_condition() {
    for (text, expected) in [
        (r#"<+v.tier> == "prod""#, true),
        (r#""<+v.tier>"=='dev'"#, false),
        (r#""eu-<+v.tier>" ne "eu-prod""#, false),
        (r#"<+<+v.tier> != "dev">"#, true),
        (r#"<+v.tier == "prod">"#, true),
        ("<+v.tier>==<+v.tier>", true),
        ("<+v.count> > 2 and <+v.count> <= 3.5", true),
        ("<+v.count> == 3.0", true),
        ("<+v.on>", true),
        ("!<+v.on>", false),
        ("not !!(<+v.on> == false)", true),
        ("<+v.tier> == true", true),
        ("<+v.tier> != null", true),
        (r#"<+v.tier> =~ ["dev", "prod"]"#, true),
        (r#"<+v.tier> !~ ["dev", "prod"]"#, false),
        (r#"<+v.tier> =^ "pr" && <+v.tier> =$ "od""#, true),
        (r#"<+v.blank> == """#, true),
        ("true || false && false", true),
        (r#"<+other> == "x" && <+v.tier> == "dev""#, false),
        (r#"<+other>.contains("x") || <+v.on>"#, true),
        (r#"<+v.on>.contains("ru") && <+v.on.startsWith("tr")> && v.on.equals('true')"#, true),
        (r#"<+<+v.on>.endsWith("x")>"#, false),
    ] {
        assert_eq!(decide(text), Some(expected), "{text}");
    }
}

#[test]
fn the_rest_is_unknown() {
    for text in [
        "",
        r#"<+other> == "x""#,
        r#"<+other> == "x" || <+v.tier> == "dev""#,
        r#"<+v.tier>.toUpperCase() == "PROD""#,
        r#"<+v.count> == "3.0""#,
        "<+v.count> + 1 == 4",
        "<+v.count> > -1",
        "<+v.tier> == prod",
        "<+v.tier>",
        "<+v.blank> == null",
        r#"<+v.tier> =~ "p.*""#,
        r#"<+v.on>?"a":"b""#,
        "empty(<+v.tier>)",
        r#"<+v.<+v.tier>_x.get("a")[0]>?.b == 1"#,
        "var a = 1; a == 1",
        "{{ enabled }} == true",
        r#"<+v.tier == "prod""#,
        r#"<+<+v.count> \> 2 ? 1 : 0>"#,
    ] {
        assert_eq!(decide(text), None, "{text}");
    }
}

#[test]
fn an_error_marks_its_cause() {
    for (text, kind, marked) in [
        (r#"<+a> = "x""#, ForeignOperator("=="), "="),
        (r#"<+a>=<+b>"#, ForeignOperator("=="), "="),
        (r#"<+a> === "x""#, ForeignOperator("=="), "==="),
        (r#"<+a> == "x" OR <+b>"#, ForeignOperator("||"), "OR"),
        (r#"<+a> == "x"#, UnclosedString, "\"x"),
        (r#"<+a> == "x\""#, UnclosedString, r#""x\""#),
        (r#"<+a> == x""#, UnclosedString, "\""),
        ("(<+a> || <+b>", UnclosedBracket, "("),
        (r#"<+a.contains("x">"#, UnclosedBracket, "("),
        ("<+a> || <+b>)", UnopenedBracket, ")"),
        ("<+a> &&", MissingOperand, "&&"),
        ("== <+a>", MissingOperand, "=="),
        (r#"<+a>> == "x""#, MissingOperand, ">"),
        (r#"<+a> == "x" <+b> == "y""#, MissingOperator, "<+b>"),
        (r#"<+a> contains "x""#, MissingOperator, "contains"),
        ("<+a> == “x”", StrayCharacter, "“x”"),
    ] {
        let error = parse(text, false).expect_err(text);
        assert_eq!((error.kind, &text[error.range]), (kind, marked), "{text}");
    }
}

#[test]
fn long_and_deep_conditions_do_not_overflow_the_stack() {
    for unit in ["(", "!", "<+", "a == ", "a && ", "a ? ", "\"<+"] {
        let text = format!("{}a", unit.repeat(100_000));
        assert_eq!(parse(&text, false).unwrap().evaluate(&mut |_| None), None);
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::with_cases(4_000) })]

    #[test]
    fn every_range_is_a_part_of_the_text(
        text in r#"(<\+|==|&&|\$\{\{|\}\}| or |[>ab1é.,\[\]()"'\\ !=?$-]){0,16}"#,
        is_v1: bool,
    ) {
        match parse(&text, is_v1) {
            Ok(term) => {
                prop_assert!(term.descendants().all(|it| text.get(it.range.clone()).is_some()));
                term.evaluate(&mut |it| Some(it.path.to_owned()));
            }
            Err(error) => prop_assert!(text.get(error.range).is_some_and(|it| !it.is_empty())),
        }
    }
}
