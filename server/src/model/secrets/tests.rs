use super::*;

/// Made up, and put together here so that no scanner takes this file for a leak.
fn random(length: usize) -> String {
    let mut random = fastrand::Rng::with_seed(length as u64);
    std::iter::repeat_with(|| random.alphanumeric()).take(length).collect()
}

fn kinds(text: &str) -> Vec<&'static str> {
    find(text).iter().map(|secret| secret.kind).collect()
}

#[test]
fn tokens_are_found_whole_and_masked_after_their_prefix() {
    let harness = format!("{}.{}.{}", random(22), random(24), random(20));
    let slack = format!("T{}/B{}/{}", random(8), random(10), random(24));
    for (prefix, body) in [
        ("pat.", harness),
        ("ghp_", random(36)),
        ("glpat-", random(20)),
        ("AKIA", random(16).to_uppercase()),
        ("hooks.slack.com/services/", slack),
    ] {
        let text = format!("a: \"é\\n{prefix}{body}\" # b");
        let [secret] = &find(&text)[..] else { panic!("{text}") };
        assert_eq!(text[secret.range.clone()], format!("{prefix}{body}"));
        assert_eq!(masked(&text), text.replace(&body, &"*".repeat(body.len())));
    }
}

#[test]
fn look_alikes_are_not_secrets() {
    for text in [
        &format!("ghp_{}", "x".repeat(36)),
        &format!("ghp_{}", random(20)),
        &format!("graphp_{0} aghp_{0}", random(36)),
        "AKIAIOSFODNN7EXAMPLE compat.some_module.other_module.name npm_config_registry",
        "AWS_SECRET_ACCESS_KEY: <+secrets.getValue(\"aws\")>",
        "-----BEGIN PRIVATE KEY-----\ncat /opt/harness/delegate/secrets/production/deploy/key\n-----END",
        "kafka://one:9092,two:9092?user=a@b.example",
        "grep -q -- '-----BEGIN RSA PRIVATE KEY-----' key.pem",
        "-----BEGIN PRIVATE KEY-----\n<+secrets.getValue(\"key\")>\n-----END PRIVATE KEY-----",
        &format!("-----BEGIN CERTIFICATE-----\n{}\n", random(64)),
        "https://git:$TOKEN@host https://git:${token}@host https://a:<+pipeline.variables.b>@host",
        "postgres://postgres:postgres@db amqp://app:my_password@host https://a:%TOKEN%@host",
        "mysql://root:Zq8vT2mLw9Rk@localhost:3306/db https://host:8443/a@b ssh://git@host:22/a",
        "https://${TOKEN}:unused@host https://<+a.b(\"c\")>:<+secrets.getValue(\"d\")>@host",
        "jdbc:mysql://db/a?password=$PASSWORD jdbc:mysql://localhost/a?password=Zq8vT2mL a&password=Zq8vT2mL",
        "docker://alpine:3.20@sha256:0123abcd https://host:443?user=a@b.example",
    ] {
        assert_eq!(kinds(text), [""; 0], "{text}");
    }
}

#[test]
fn a_password_is_masked_and_the_rest_of_its_url_stays() {
    assert_eq!(masked("redis://:Zq8@é9Rk@cache:6379/0"), "redis://:*********@cache:6379/0");
    assert_eq!(masked("redis://a:Zq8?9,Rk@cache/0"), "redis://a:********@cache/0");
    let text = format!("https://oauth2:ghp_{}@host", random(36));
    assert_eq!(find(&text).len(), 1);
    let text = format!("https://ghp_{}:x-oauth@host", random(36));
    assert_eq!(masked(&text), format!("https://ghp_{}:*******@host", "*".repeat(36)));
}

#[test]
fn a_password_is_found_after_an_expression_and_in_a_query() {
    for text in [
        "https://<+secrets.getValue(\"user\")>:Zq8vT2mL@host/a",
        "https://${{ inputs.user }}:Zq8vT2mL@host https://${ var.user }:Zq8vT2mL@host",
        "jdbc:sqlserver://db:1433;user=b;password=Zq8vT2mL;encrypt=true",
        "jdbc:postgresql://db:5432/a?user=b&password=Zq8vT2mL&ssl=true",
    ] {
        assert_eq!(masked(text), text.replace("Zq8vT2mL", "********"));
    }
    assert_eq!(kinds(&format!("docker login -pghp_{}", random(36))), ["a GitHub token"]);
}

#[test]
fn an_aws_secret_key_is_known_by_its_name() {
    for between in ["=", ": \"", "\n  type: String\n  value: "] {
        let text = format!("AWS_SECRET_ACCESS_KEY{between}{}", random(40));
        assert_eq!(masked(&text), format!("AWS_SECRET_ACCESS_KEY{between}{}", "*".repeat(40)));
    }
}

#[test]
fn each_line_of_a_private_key_is_masked() {
    for line_break in ["\n    ", "\r\n", "\\n", " "] {
        let key = |lines: [String; 3]| {
            let (body, label) = (lines.join(line_break), "RSA PRIVATE KEY-----");
            format!("-----BEGIN {label}{line_break}{body}{line_break}-----END {label}\nnext: a")
        };
        let text = key([64, 65, 10].map(random));
        assert_eq!(kinds(&text), ["a private key"]);
        assert_eq!(masked(&text), key([64, 65, 10].map(|length| "*".repeat(length))));
    }
}

#[test]
fn a_key_is_masked_with_commands_between_its_lines() {
    for between in ["\" >> k\necho \"", "`n\" +\n\""] {
        let lines = [64, 65, 66, 12].map(random);
        let label = "PRIVATE KEY-----";
        let text =
            format!("-----BEGIN {label}{between}{}{between}-----END {label}", lines.join(between));
        let shown = masked(&text);
        assert!(lines.iter().all(|line| !shown.contains(line)), "{shown}");
    }
}

#[test]
fn a_known_secret_is_masked_where_it_is_cut_short() {
    let file = format!("token: ghp_{}", random(36));
    let message = format!("`{}...` is no duration", &file[7..27]);
    assert_eq!(Mask::of([&*file]).apply(&message), "`ghp_****************...` is no duration");
}
