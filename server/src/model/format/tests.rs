use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::Format::*;
use super::reference::{CONNECTOR, PROJECT, SECRET};
use super::*;
use crate::model::catalogue::Catalogue;

/// A format, texts that it admits, and texts that it refuses with the part that is marked.
type Row = (Format, &'static [&'static str], &'static [(&'static str, &'static str)]);

#[rustfmt::skip]
const ROWS: &[Row] = &[
    (Reference(CONNECTOR),
        &["hub", "org.hub", "account._hub", "project.hub", "hub_<+env.name>", "<+a>.hub", "${ID}", "__ID__", "yourkit", "todo_app", "<+input>"],
        &[("account.my-hub", "my-hub"), ("Docker Hub", "Docker Hub"), ("acount.hub", "acount"), ("Account.hub", "Account"), ("account.", "account."), ("org.org.hub", "org.org.hub"), ("account:hub", "account:hub"), ("hub-<+env.name>", "hub-<+env.name>"), ("org.YOUR_HUB", "YOUR_HUB"), ("<hub>", "<hub>"), ("<+input>.default(my-hub)", "my-hub")]),
    (Reference(PROJECT), &["shop"], &[("org.shop", "org."), ("YourProject", "YourProject")]),
    (Reference(SECRET),
        &["api-token", "account.hashicorpvault://vault/kv/app#key", "awssecretsmanager://aws/a.b"],
        &[("api token", "api token"), ("organization.token", "organization"), ("acount.azurevault://v/k", "acount")]),
    (Image,
        &["alpine", "localhost:5000/a/b:V1.2", "Registry.io/a", "a@sha256:0f", "<+a>/b:<+c>", "a<+b>X", "<+<+a>.split(':')[0]>"],
        &[("https://a.io/b", "https://"), ("acme/Shop:1", "acme/Shop"), ("a:", "a:"), ("a:b:c", "b:c"), ("a//b", "a//b"), ("node 20", "node 20"), ("<+a>/Shop", "Shop")]),
    (Repository, &["host:30500/a", "<+host>:<+rest>"], &[("acme/shop:v1", ":v1")]),
    (Tag, &["v1.0-RC", "a,b", "a, b", "<+a>-<+b>"], &[("shop:v1", "shop:v1"), ("a,feature/x", "feature/x"), ("-a", "-a")]),
    (Namespace, &["ci-1", "<+a>-ci"], &[("my_ns", "my_ns"), ("Builds", "Builds"), ("a.b", "a.b"), ("a-", "a-")]),
    (KubernetesName, &["a.b"], &[("a b", "a b")]),
    (Cpu, &["2", "0.5", "500m"], &[("2 cores", "2 cores"), ("1Gi", "1Gi")]),
    (Memory, &["1G", "1.5Gi", "<+a>Mi"], &[("2GB", "2GB"), ("500m", "500m"), ("lots", "lots")]),
    (UserId, &["0", "1000"], &[("root", "root")]),
    (UnixCron,
        &["0 0/4 * * *", "45 13 13 09 Tue", "*/15 22-2 1,15 JAN-MAR FRI-MON", "0 9-17/2 ? * 7", "0 0 1/1 * *"],
        &[("0 25 * * *", "25"), ("60 * * * *", "60"), ("0 0 0 * *", "0"), ("0 0 * * FUN", "FUN"), ("0 0 * *", "0 0 * *"), ("0 0 2 * * ?", "0 0 2 * * ?")]),
    (QuartzCron, &["0 0 4 7 ? 2014"], &[("0 2 * * *", "0 2 * * *")]),
    (TimeZone, &["UTC", "IST", "GMT+5", "Asia/Calcutta"], &[("America/New York", "America/New York"), ("Europe/Pari", "Europe/Pari")]),
    (PollInterval, &["0", "2m", "1h"], &[("30s", "30s"), ("2h", "2h")]),
    (Pattern,
        &[r"^((?!README\.md).)*$", r"\Q(\E", r"(?<=a)b*+", r"(a)\1", r"\p{Alpha}{2,}", "[]a]"],
        &[("*.tf", "*.tf"), ("(?!a)(b", "(?!a)(b"), ("[a-z", "[a-z"), ("[z-a]", "[z-a]")]),
    (Url, &["https://a.io", "<+a>/b"], &[("a.io/b", "a.io/b")]),
    (FileStorePath, &["/a.sh", "account:/a.sh"], &[("account./a.sh", "account./a.sh")]),
];

#[test]
fn each_format_admits_and_refuses() {
    for (format, good, bad) in ROWS {
        for text in *good {
            assert_eq!(format.check(text), None, "{text}");
        }
        for (text, marked) in *bad {
            assert_eq!(format.check(text).map(|it| &text[it.1.range]), Some(*marked), "{text}");
        }
    }
}

#[test]
fn every_row_names_keys_and_shapes_of_the_catalogue() {
    assert_eq!(Use::dead_rows(Catalogue::builtin()), [""; 0]);
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::with_cases(2_000) })]

    #[test]
    fn a_fault_marks_a_part_of_the_text(
        text in r"(<\+é>|<\+|://|org\.|your| \* \* \* \*|[>aA1é.,:/@()\[\\ *_-]){0,10}",
    ) {
        for (_, fault) in ROWS.iter().filter_map(|(format, ..)| format.check(&text)) {
            prop_assert!(text.get(fault.range).is_some());
        }
    }
}
