//! Reads durations as people write them (`10 minutes`, `1.5h`), and gives Harness's form of each.

use super::duration::Duration;

/// Each unit's length in milliseconds, Harness's letter for it, and other spellings.
const UNITS: [(u64, &str, &[&str]); 6] = [
    (1, "ms", &["milli", "millis", "millisecond", "milliseconds"]),
    (1_000, "s", &["sec", "secs", "second", "seconds"]),
    (60_000, "m", &["min", "mins", "minute", "minutes"]),
    (3_600_000, "h", &["hr", "hrs", "hour", "hours"]),
    (86_400_000, "d", &["day", "days"]),
    (604_800_000, "w", &["wk", "wks", "week", "weeks"]),
];

/// The one duration that a text can mean, however it is spelt.
pub fn meant(text: &str) -> Option<Duration> {
    // A lone capital M is months to some.
    Duration::parse(text)
        .or_else(|| Duration::parse(&normalise(text).filter(|_| !text.ends_with('M'))?))
}

/// Harness's spelling of a duration as a person might write it.
pub fn normalise(text: &str) -> Option<String> {
    let lower = text.to_ascii_lowercase();
    let mut rest = lower.trim();
    let (mut parts, mut milliseconds) = (Vec::new(), 0.0);
    while !rest.is_empty() {
        let (number, tail) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit() && c != '.')?);
        let tail = tail.trim_start();
        let (word, tail) =
            tail.split_at(tail.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(tail.len()));
        let (length, letter, _) =
            UNITS.iter().find(|(_, letter, words)| *letter == word || words.contains(&word))?;
        milliseconds += number.parse::<f64>().ok()? * *length as f64;
        parts.push(format!("{number}{letter}"));
        rest = tail.trim_start_matches([' ', ',']).trim_start_matches("and ");
    }
    let (in_own_units, milliseconds) = (parts.join(" "), milliseconds.round() as u64);
    let spelling = match Duration::parse(&in_own_units) {
        Some(_) => in_own_units,
        None => Duration { seconds: milliseconds / 1_000 }.to_string(),
    };
    (milliseconds > 0 && milliseconds.is_multiple_of(1_000)).then_some(spelling)
}

#[cfg(test)]
mod tests {
    use super::{meant, normalise};

    #[test]
    fn a_guess_is_not_what_is_meant() {
        let seconds = ["90s", "1.5h", "10M", "10"].map(|text| meant(text).map(|it| it.seconds));
        assert_eq!(seconds, [Some(90), Some(5_400), None, None]);
    }

    #[test]
    fn normalises_what_has_one_meaning() {
        for (text, expected) in [
            ("10 minutes", "10m"),
            ("1.5h", "1h 30m"),
            ("1 Day", "1d"),
            ("1H30M", "1h 30m"),
            ("2 hrs, 5 mins and 3 s", "2h 5m 3s"),
            (" 1h  1m ", "1h 1m"),
            ("0.1h", "6m"),
            ("90000ms", "1m 30s"),
        ] {
            assert_eq!(normalise(text).as_deref(), Some(expected), "{text}");
        }
        for text in
            ["", "10", "-5m", "5mm", "1 month", "1.2.3h", "1500ms", "0.0h", "banana 5m", "1h 30"]
        {
            assert_eq!(normalise(text), None, "{text}");
        }
    }
}
