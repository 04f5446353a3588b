//! The rule `invalid-loop`.

use itertools::Itertools;

use super::scan;
use super::undetermined::{is_partly_read, is_unknown};
use super::wording::{did_you_mean_or, listed, place, quoted};
use crate::model::catalogue::Completeness;
use crate::model::nearest::nearest;
use crate::rules::{Check, FileContext, Reporter, Rule, Severity};
use crate::syntax::{Kind, Node};

pub static RULE: Rule = Rule {
    name: "invalid-loop",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "A looping strategy is malformed, or makes too many copies.",
    explanation: "A `strategy` has one of `matrix`, `repeat` and `parallelism`, and a `repeat` has \
one of `times` and `items`. Each axis of a matrix is a list, or an expression that gives one. An \
entry of `exclude` that names an unknown axis or value excludes nothing. Harness runs at most 256 \
copies, whatever `maxConcurrency` says.",
    bad: &[(
        "steps.yaml",
        "\
- step:
    type: Wait
    identifier: pause
    spec: {duration: 5m}
    strategy:
      matrix:
        zone: east, west
",
    )],
    correction: &[("east, west", "[east, west]")],
    check: Check::File(check),
};

const MOST_COPIES: usize = 256;
/// The keys of a matrix that are not axes.
const SETTINGS: [&str; 4] = ["exclude", "maxConcurrency", "nodeName", "<<"];

fn check<'a>(context: &'a FileContext<'a>, report: &mut Reporter<'a>) {
    for mapping in scan(context).loops.iter().filter(|it| !is_partly_read(it.node)) {
        let strategy = mapping.node;
        only_one(strategy, &["matrix", "repeat", "parallelism"], report);
        if let Some(repeat) = strategy.get("repeat") {
            only_one(repeat, &["items", "times"], report);
        }
        for count in ["parallelism", "repeat.times"].iter().filter_map(|it| strategy.at(it)) {
            copies(count, count.text().and_then(|it| it.parse().ok()), report);
        }
        if let Some(items) =
            strategy.at("repeat.items").filter(|_| strategy.at("repeat.partitionSize").is_none())
        {
            copies(items, length(items), report);
        }
        if let Some(axes) = strategy.get("matrix").filter(|it| it.kind() == Kind::Mapping) {
            matrix(axes, mapping.completeness != Completeness::Sparse, report);
        }
    }
}

fn only_one(mapping: Node<'_>, keys: &[&str], report: &mut Reporter<'_>) {
    let is_given = |(key, value): &(Node<'_>, Node<'_>)| {
        key.text().is_some_and(|it| keys.contains(&it)) && !value.is_null()
    };
    let mut given = mapping.entries().filter(is_given).map(|(key, _)| key);
    if let Some(first) = given.next()
        && let Some(second) = given.find(|it| it.text() != first.text())
    {
        let message = format!("{} takes only one of {}", place(mapping), listed(keys, "and"));
        report.at_node(second, message).related_node(first, "it has this one").help("keep one");
    }
}

fn length(list: Node<'_>) -> Option<usize> {
    (list.kind() == Kind::Sequence).then(|| list.items().count())
}

fn copies(node: Node<'_>, count: Option<usize>, report: &mut Reporter<'_>) {
    if let Some(count) = count.filter(|count| *count > MOST_COPIES) {
        let message =
            format!("{} makes {count} copies, and Harness runs at most {MOST_COPIES}", place(node));
        report
            .at_node(node, message)
            .help("split the loop; `maxConcurrency` does not lift the limit");
    }
}

fn matrix(matrix: Node<'_>, is_whole: bool, report: &mut Reporter<'_>) {
    let is_axis = |(key, _): &(Node<'_>, _)| key.text().is_some_and(|it| !SETTINGS.contains(&it));
    let axes: Vec<_> = matrix.entries().filter(is_axis).collect();
    for &(key, values) in &axes {
        let name = key.text().unwrap_or_default();
        let found = match (values.kind(), values.text()) {
            (Kind::Sequence, _) if is_whole && length(values) == Some(0) => {
                "an empty list".to_owned()
            }
            (_, Some(text)) if !is_unknown(text) && !text.is_empty() => quoted(text),
            (_, Some("")) if is_whole => "empty".to_owned(),
            _ => continue,
        };
        let help = match name {
            "parallelism" => "to limit the copies that run at once, write `maxConcurrency`".into(),
            _ => did_you_mean_or(&nearest(name, SETTINGS), "list its values, as in `[a, b]`"),
        };
        let message =
            format!("axis {} of {} is {found}, not a list of values", quoted(name), place(matrix));
        report.at_node(values, message).help(help);
    }
    let Some(exclude) = matrix.get("exclude") else {
        let mut lengths = axes.iter().map(|(_, values)| length(*values));
        return copies(matrix, lengths.fold_options(1, usize::saturating_mul), report);
    };
    for entry in exclude.items().flat_map(Node::entries).take(MOST_COPIES).filter(|_| is_whole) {
        exclusion(matrix, entry, report);
    }
}

fn exclusion(matrix: Node<'_>, (key, value): (Node<'_>, Node<'_>), report: &mut Reporter<'_>) {
    let Some(name) = key.text().filter(|it| !is_unknown(it) && *it != "<<") else { return };
    let (node, written, known): (_, _, Vec<_>) = match (matrix.get(name), value.text()) {
        (None, _) => (key, name, matrix.entries().filter_map(|it| it.0.text()).collect()),
        (Some(axis), Some(text)) if axis.kind() == Kind::Sequence && !is_unknown(text) => {
            let fixed = axis.items().map(|it| it.text().filter(|it| !is_unknown(it)));
            let Some(known) = fixed.collect() else { return };
            (value, text, known)
        }
        _ => return,
    };
    let number = |text: &str| text.parse::<f64>().ok();
    let is_same =
        |it: &&str| *it == written || number(it).is_some_and(|it| Some(it) == number(written));
    if !known.iter().any(is_same) {
        let what =
            if node == key { "an axis".to_owned() } else { format!("a value of axis `{name}`") };
        let message = format!("{} is not {what}, so this entry excludes nothing", quoted(written));
        let help = did_you_mean_or(&nearest(written, known), "correct it, or remove the entry");
        report.at_node(node, message).help(help);
    }
}
