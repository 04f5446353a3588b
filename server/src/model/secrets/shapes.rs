//! The shapes of the credentials that are known: a prefix, and what must follow it.

use std::ops::{Range, RangeInclusive};

use super::Secret;

/// Nothing is read further than this from its prefix.
const MAX_TOKEN: usize = 4 << 10;
const MAX_KEY: usize = 32 << 10;
const MAX_USER_AND_PASSWORD: usize = 512;
/// How far after its name an AWS secret key may stand: `value:` may be a few lines below `name:`.
const MAX_DISTANCE: usize = 200;
/// Of a key's line of Base64.
const MIN_KEY_LINE: usize = 40;
const MAX_WORDS_BETWEEN: usize = 16;

pub(super) struct Shape {
    pub prefix: &'static str,
    kind: &'static str,
    body: Body,
}

enum Body {
    /// Letters, digits and these signs, so many.
    Token(&'static str, RangeInclusive<usize>),
    /// Parts of letters, digits, `-` and `_` with this sign between them, each at least so long.
    Parts(char, &'static [usize]),
    /// The prefix names a variable, and the value comes soon after.
    AwsSecretKey,
    PrivateKey,
    UrlPassword,
    /// In a URL's query, as JDBC takes it.
    QueryPassword,
}

const fn shape(prefix: &'static str, kind: &'static str, body: Body) -> Shape {
    Shape { prefix, kind, body }
}

pub(super) static SHAPES: &[Shape] = &[
    shape("pat.", "a Harness personal access token", Body::Parts('.', &[20, 20, 16])),
    shape("sat.", "a Harness service account token", Body::Parts('.', &[20, 20, 16])),
    shape("ghp_", "a GitHub token", Body::Token("", 36..=255)),
    shape("gho_", "a GitHub token", Body::Token("", 36..=255)),
    shape("ghu_", "a GitHub token", Body::Token("", 36..=255)),
    shape("ghs_", "a GitHub token", Body::Token("", 36..=255)),
    shape("ghr_", "a GitHub token", Body::Token("", 36..=255)),
    shape("github_pat_", "a GitHub token", Body::Token("_", 60..=255)),
    shape("glpat-", "a GitLab token", Body::Token("-_.", 20..=255)),
    shape("glrt-", "a GitLab token", Body::Token("-_.", 20..=255)),
    shape("gldt-", "a GitLab token", Body::Token("-_.", 20..=255)),
    shape("ATATT3", "an Atlassian token", Body::Token("-_=", 100..=MAX_TOKEN)),
    shape("AKIA", "an AWS access key", Body::Token("", 16..=16)),
    shape("ASIA", "an AWS access key", Body::Token("", 16..=16)),
    shape("SECRET_ACCESS_KEY", "an AWS secret key", Body::AwsSecretKey),
    shape("secret_access_key", "an AWS secret key", Body::AwsSecretKey),
    shape("AWS_SECRET_KEY", "an AWS secret key", Body::AwsSecretKey),
    shape("aws_secret_key", "an AWS secret key", Body::AwsSecretKey),
    shape("SecretAccessKey", "an AWS secret key", Body::AwsSecretKey),
    shape("AccountKey=", "an Azure storage key", Body::Token("+/=", 88..=88)),
    shape("AIza", "a Google API key", Body::Token("-_", 35..=35)),
    shape("GOCSPX-", "a Google client secret", Body::Token("-_", 28..=28)),
    shape("xoxb-", "a Slack token", Body::Token("-", 30..=255)),
    shape("xoxp-", "a Slack token", Body::Token("-", 30..=255)),
    shape("xapp-", "a Slack token", Body::Token("-", 30..=255)),
    shape("hooks.slack.com/services/", "a Slack webhook's key", Body::Parts('/', &[9, 9, 23])),
    shape("sk_live_", "a Stripe key", Body::Token("", 24..=255)),
    shape("rk_live_", "a Stripe key", Body::Token("", 24..=255)),
    shape("npm_", "an npm token", Body::Token("", 36..=36)),
    shape("pypi-AgE", "a PyPI token", Body::Token("-_", 50..=MAX_TOKEN)),
    shape("dckr_pat_", "a Docker Hub token", Body::Token("-_", 27..=255)),
    shape("AKCp", "a JFrog key", Body::Token("", 69..=69)),
    shape("hvs.", "a Vault token", Body::Token("-_", 24..=255)),
    shape(".atlasv1.", "a Terraform Cloud token", Body::Token("-_=", 60..=255)),
    shape("squ_", "a SonarQube token", Body::Token("", 40..=40)),
    shape("sqp_", "a SonarQube token", Body::Token("", 40..=40)),
    shape("sqa_", "a SonarQube token", Body::Token("", 40..=40)),
    shape("sk-ant-", "an Anthropic key", Body::Token("-_", 80..=255)),
    shape("sk-proj-", "an OpenAI key", Body::Token("-_", 40..=255)),
    shape("eyJ", "a JSON Web Token", Body::Parts('.', &[12, 16, 32])),
    shape("-----BEGIN ", "a private key", Body::PrivateKey),
    shape("://", "the password of a URL", Body::UrlPassword),
    shape("?password=", "the password of a URL", Body::QueryPassword),
    shape(";password=", "the password of a URL", Body::QueryPassword),
    shape("&password=", "the password of a URL", Body::QueryPassword),
];

impl Shape {
    pub fn read(&self, text: &str, prefix: Range<usize>) -> Option<Secret> {
        let rest = &text[prefix.end..];
        let whole = |length: usize| {
            let body = prefix.end..prefix.end + length;
            let is_inside_word = self.prefix.starts_with(char::is_alphanumeric)
                && ends_in_word(&text[..prefix.start]);
            (!is_inside_word && looks_random(&text[body.clone()]))
                .then(|| (prefix.start..body.end, vec![body]))
        };
        let shifted = |part: Range<usize>| prefix.end + part.start..prefix.end + part.end;
        let alone = |part| (shifted(Range::clone(&part)), vec![shifted(part)]);
        let (range, hidden) = match &self.body {
            Body::Token(signs, length) => {
                whole(Some(run(rest, signs)).filter(|it| length.contains(it))?)?
            }
            Body::Parts(sign, lengths) => whole(parts(rest, *sign, lengths)?)?,
            Body::AwsSecretKey => alone(aws_secret_key(rest)?),
            Body::UrlPassword => alone(url_password(rest)?),
            Body::QueryPassword => alone(query_password(&text[..prefix.start], rest)?),
            Body::PrivateKey => {
                let (header, lines) = private_key(rest)?;
                (prefix.start..prefix.end + header, lines.into_iter().map(shifted).collect())
            }
        };
        Some(Secret { kind: self.kind, range, hidden })
    }
}

/// An escape such as `\n` or `%3D` ends a word, and so does an option such as `-p`.
fn ends_in_word(text: &str) -> bool {
    match text.as_bytes() {
        [.., b'\\', _] | [.., b' ', b'-', _] | [.., b'%', b'2'..=b'7', _] => false,
        [.., last] => last.is_ascii_alphanumeric(),
        [] => false,
    }
}

/// The length of the letters, digits and `signs` that a text starts with.
fn run(text: &str, signs: &str) -> usize {
    let belongs = |byte: &u8| byte.is_ascii_alphanumeric() || signs.as_bytes().contains(byte);
    text.bytes().take(MAX_TOKEN).take_while(belongs).count()
}

/// Where each such run stands, within the first `limit` bytes.
fn runs<'t>(text: &'t str, signs: &'t str, limit: usize) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        while at < limit {
            let next = text[at..].chars().next()?;
            let (start, length) = (at, run(&text[at..], signs));
            let is_escape = next == '\\' && text[at + 1..].starts_with(['n', 'r', 't']);
            at += length.max(next.len_utf8() + usize::from(is_escape));
            if length > 0 {
                return Some(start..at);
            }
        }
        None
    })
}

fn parts(text: &str, sign: char, lengths: &[usize]) -> Option<usize> {
    lengths.iter().try_fold(0, |end, &least| {
        let start = if end == 0 { 0 } else { text[end..].starts_with(sign).then_some(end + 1)? };
        let length = run(&text[start..], "-_");
        (length >= least).then_some(start + length)
    })
}

/// Documentation fills a token's shape with `XXXX` or `EXAMPLE`.
fn looks_random(body: &str) -> bool {
    let lower = body.to_ascii_lowercase();
    let seen = body.bytes().fold(0_u128, |seen, byte| seen | 1 << (byte & 0x7f));
    seen.count_ones() >= 6
        && !["example", "xxxxxx", "your_", "your-"].iter().any(|word| lower.contains(word))
}

fn aws_secret_key(after_name: &str) -> Option<Range<usize>> {
    let is_key = |word: &Range<usize>| {
        let word = &after_name[word.clone()];
        let has = |class: fn(&u8) -> bool| word.as_bytes().iter().any(class);
        word.len() == 40 && has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase)
    };
    let is_filler =
        |word: &Range<usize>| matches!(&after_name[word.clone()], "type" | "String" | "value");
    let first = runs(after_name, "+/", MAX_DISTANCE).find(|word| !is_filler(word));
    first.filter(|word| is_key(word) && looks_random(&after_name[word.clone()]))
}

/// The length of the rest of the header, and the lines of Base64.
fn private_key(after_begin: &str) -> Option<(usize, Vec<Range<usize>>)> {
    let label = run(after_begin, " ");
    let header = label + "-----".len();
    if !after_begin[..label].contains("PRIVATE KEY") || !after_begin[label..].starts_with("-----") {
        return None;
    }
    let body = &after_begin[header..];
    let words = runs(body, "+/=", MAX_KEY);
    let words = words.take_while(|word| !body[..word.start].ends_with("-----"));
    // A few fields, such as the cipher's, may come first, and commands may stand between the lines.
    let (mut lines, mut short) = (Vec::new(), Vec::new());
    for word in words {
        if word.len() >= MIN_KEY_LINE {
            lines.push(word);
            short.clear();
        } else if short.len() == MAX_WORDS_BETWEEN {
            break;
        } else {
            short.push(word);
        }
    }
    lines.first()?;
    // The last line is shorter, and may be any of the next few words.
    lines.extend(short.into_iter().take(4).filter(|it| it.len() >= 4));
    // A long path has the same letters, but few capitals.
    let first = &body[lines[0].clone()];
    let is_key =
        looks_random(first) && first.matches(char::is_uppercase).count() >= first.len() / 8;
    is_key.then(|| (header, lines.iter().map(|it| header + it.start..header + it.end).collect()))
}

fn url_password(after_scheme: &str) -> Option<Range<usize>> {
    // A `?` or a `,` ends a port, but people leave them unescaped in a password.
    let plain = url_part(after_scheme, b"/?,")?;
    let is_cut = !plain.contains('@')
        && plain.split_once(':').is_some_and(|(_, rest)| rest.parse::<u16>().is_err());
    let authority = if is_cut { url_part(after_scheme, b"/")? } else { plain };
    let (credentials, host) = authority.rsplit_once('@')?;
    let (user, password) = credentials.split_once(':')?;
    let is_other = password == user
        // The user is the token, and any word will do for the password.
        || (user.contains(['$', '<']) && password.bytes().all(|it| it.is_ascii_lowercase()))
        // An image's tag and digest.
        || host.starts_with("sha256:");
    (!is_other && !is_stand_in(password) && !is_local(host))
        .then_some(user.len() + 1..credentials.len())
}

fn query_password(before: &str, value: &str) -> Option<Range<usize>> {
    let word = before.bytes().rev().take(MAX_TOKEN).take_while(|it| !it.is_ascii_whitespace());
    let (_, host) = before.get(before.len() - word.count()..)?.rsplit_once("://")?;
    let password = url_part(value, b"&;#,")?;
    (!is_stand_in(&password) && !is_local(host)).then_some(0..password.len())
}

/// Up to one of `ends` or the end of the URL, with each expression overwritten by `<`.
fn url_part(text: &str, ends: &[u8]) -> Option<String> {
    let (bytes, mut part, mut depth) = (text.as_bytes(), Vec::new(), 0);
    for (at, &byte) in bytes.iter().enumerate().take(MAX_USER_AND_PASSWORD + 1) {
        let opens = matches!(bytes[at..], [b'<', b'+', ..] | [b'{', ..]);
        depth += usize::from(opens);
        let is_end =
            byte.is_ascii_whitespace() || ends.contains(&byte) || b"\"'`\\".contains(&byte);
        if byte == b'\n' || depth == 0 && is_end {
            break;
        }
        part.push(if depth > 0 { b'<' } else { byte });
        depth -= usize::from(depth > 0 && matches!(byte, b'>' | b'}'));
    }
    String::from_utf8(part).ok().filter(|it| it.len() <= MAX_USER_AND_PASSWORD)
}

fn is_stand_in(password: &str) -> bool {
    const STAND_INS: [&str; 9] =
        ["password", "passwd", "pass", "pwd", "secret", "token", "changeme", "apikey", "basic"];
    let word = password.to_ascii_lowercase();
    let word = word.trim_matches(|it: char| !it.is_alphabetic());
    let is_variable = |sign| password.starts_with(sign) || password.ends_with(sign);
    password.len() < 4
        || password.contains(['<', '>', '{', '}', '[', ']', '(', ')'])
        || password.split('$').skip(1).any(|name| name.starts_with(char::is_uppercase))
        || ['$', '%', '_'].into_iter().any(is_variable)
        || password.bytes().all(|it| matches!(it, b'x' | b'X' | b'*' | b'.'))
        || (password.contains('_') && !password.contains(char::is_lowercase))
        || STAND_INS.iter().any(|it| word.ends_with(it))
}

/// A database beside the build, which nobody else can reach.
fn is_local(host: &str) -> bool {
    matches!(host.split([':', '/']).next(), Some("localhost" | "127.0.0.1" | ""))
}
