use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::runtime_input::{self, Fault};
use super::*;

const V0: Syntax = Syntax { is_condition: false, is_v1: false };

fn paths(text: &str, syntax: Syntax) -> Vec<String> {
    let show = |segment: &Segment<'_>| {
        assert_eq!(&text[segment.range.clone()], segment.name);
        match segment.kind {
            SegmentKind::Field => segment.name.to_owned(),
            SegmentKind::Quoted => format!("'{}'", segment.name),
            SegmentKind::Method => format!("{}()", segment.name),
            SegmentKind::Computed => format!("{}*", segment.name),
        }
    };
    let show = |path: &Path<'_>| path.segments.iter().map(show).collect::<Vec<_>>().join(" ");
    parse(text, syntax).paths.iter().map(show).collect()
}

#[test]
fn paths_are_found_through_nesting_methods_and_brackets() {
    for (text, expected) in [
        ("é <+a.b> c.d <+ e >", &["a b", "e"][..]),
        ("<+<+a.b>.split(\",\")[0]>", &["a b", "* split() *"]),
        ("<+a.<+b.c>.d>", &["b c", "a * d"]),
        ("<+a.run<+b>_1.d>", &["b", "a run* d"]),
        ("<+a[\"b-c\"].get('d.e').get(f)>", &["f", "a 'b-c' 'd.e' *"]),
        ("<+a.b==\"c.d <+e.f> g.h\"?i.j:null>", &["a b", "e f", "i j"]),
        ("<+a.b gt 1 and not c.or>", &["a b", "c or"]),
        ("<+a.b_${x}.c> <+a.{{ y }}>", &["a b_* c", "a *"]),
        ("<+a \\> b.c> d.e", &["a", "b c"]),
        ("<+a.'new'. b>", &["a 'new' b"]),
        ("<+a.", &["a "]),
        ("${{ a.b }}", &[]),
    ] {
        assert_eq!(paths(text, V0), expected, "{text}");
    }
}

#[test]
fn a_condition_needs_no_delimiters_and_v1_has_its_own() {
    let condition = Syntax { is_condition: true, ..V0 };
    assert_eq!(paths("a.b > 1 && \"<+c.d>\" == 'e.f'", condition), ["a b", "c d"]);
    let v1 = Syntax { is_v1: true, ..V0 };
    assert_eq!(paths("${{ join(a.b-c, ',') > d }} e <+f>", v1), ["a b-c", "join()", "d", "f"]);
}

#[test]
fn the_unclosed_opener_is_told_from_those_around_it() {
    for (text, expected) in [
        ("<+a.b and <+c.d>", &["<+a.b"][..]),
        ("<+a.b> <+c.d(\"x\")\nmore", &["<+c.d(\"x\")"]),
        ("echo \"<+a.b\" > file", &["<+a.b"]),
        ("<+a.b\ncat x > y", &["<+a.b"]),
        ("<+a.b in c> <+a.b == \"x\">", &[]),
    ] {
        let found: Vec<_> = parse(text, V0).unclosed.into_iter().map(|it| &text[it]).collect();
        assert_eq!(found, expected, "{text}");
    }
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    for unit in ["<+", "<+a.", "(", "a["] {
        let text = format!("<+a.b> <+{}{}", unit.repeat(100_000), ">".repeat(100_001));
        assert_eq!(paths(&text, V0)[0], "a b");
    }
}

#[test]
fn runtime_inputs_are_split_into_calls() {
    let text = "<+input>.regex(^[(]a$).default(f(x)).allowedValues(a, \\'b,c\\',\"d\")";
    let input = runtime_input::parse(text).unwrap();
    let arguments: Vec<_> = input.calls.iter().map(|call| call.argument).collect();
    assert_eq!(arguments[..2], ["^[(]a$", "f(x)"]);
    assert_eq!(input.choices().unwrap().values(), ["a", "b,c", "d"]);
    assert_eq!(input.fault, None);

    let fault = |text| runtime_input::parse(text).unwrap().fault;
    assert_eq!(fault("<+input>.default(a.allowedValues(a)"), Some(Fault::Unclosed(9..16)));
    assert_eq!(fault("<+input>.executionInput"), Some(Fault::NoArguments(9..23)));
    assert_eq!(fault("<+input>.default(a)b"), Some(Fault::Trailing(19..20)));
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::with_cases(2_000) })]

    #[test]
    fn any_text_gives_ordered_tokens_and_exact_names(
        text in r#"(<\+input>)?(<\+|>|\$\{\{|\}\}|\.get\(|\.default\(|[a-bé.\[\]()"'\\ ,$%{\n-]){0,24}"#,
        is_condition: bool,
        is_v1: bool,
    ) {
        let syntax = Syntax { is_condition, is_v1 };
        let mut end = 0;
        for token in tokens(&text, syntax) {
            prop_assert!(end <= token.range.start && text.get(token.range.clone()).is_some());
            end = token.range.end;
        }
        paths(&text, syntax);
        for call in runtime_input::parse(&text).into_iter().flat_map(|input| input.calls) {
            prop_assert_eq!(&text[call.argument_range.clone()], call.argument);
            prop_assert!(!call.values().is_empty());
        }
    }
}
