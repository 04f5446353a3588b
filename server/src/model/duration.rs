//! Durations as the Harness server parses them.

use std::fmt;

const UNITS: [(char, u64); 5] = [('w', 604_800), ('d', 86_400), ('h', 3_600), ('m', 60), ('s', 1)];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Duration {
    pub seconds: u64,
}

impl Duration {
    pub const fn hours(hours: u64) -> Self {
        Self { seconds: hours * 3_600 }
    }

    /// Parts such as `1d`, in any order, with at most one space between two of them.
    pub fn parse(text: &str) -> Option<Self> {
        let (mut rest, mut seconds) = (text, 0u64);
        loop {
            let (number, tail) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
            let (_, unit) = UNITS.iter().find(|(unit, _)| tail.starts_with(*unit))?;
            seconds = seconds.checked_add(number.parse::<u64>().ok()?.checked_mul(*unit)?)?;
            rest = &tail[1..];
            if rest.is_empty() {
                return Some(Self { seconds });
            }
            rest = rest.strip_prefix(' ').unwrap_or(rest);
        }
    }
}

impl std::ops::Add for Duration {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { seconds: self.seconds.saturating_add(other.seconds) }
    }
}

/// A spelling that both the server and Harness's schema accept. Up to two days it counts in hours,
/// as Harness's own pages do.
impl fmt::Display for Duration {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let largest = if *self < Self::hours(48) { 2 } else { 1 };
        let mut left = self.seconds;
        let mut parts = Vec::new();
        for (unit, seconds) in &UNITS[largest..] {
            if left >= *seconds || (*seconds == 1 && parts.is_empty()) {
                parts.push(format!("{}{unit}", left / seconds));
                left %= seconds;
            }
        }
        formatter.write_str(&parts.join(" "))
    }
}

#[cfg(test)]
mod tests {
    use super::Duration;

    #[test]
    fn follows_the_server_grammar() {
        let seconds = |text| Duration::parse(text).map(|it| it.seconds);
        for (text, expected) in [
            ("10s", 10),
            ("1h30m", 5400),
            ("30s 1m", 90),
            ("1m1m", 120),
            ("0m", 0),
            ("1w 1d", 691_200),
        ] {
            assert_eq!(seconds(text), Some(expected), "{text}");
        }
        let huge = "99999999999999999999w";
        for text in
            ["", "10", "1.5h", "-5m", "10ms", "1H", "10 m", " 1h", "1h ", "1h  1m", "h", huge]
        {
            assert_eq!(seconds(text), None, "{text}");
        }
    }

    #[test]
    fn prints_what_it_parses() {
        for text in ["45s", "1h 30m", "30h 10m", "2d", "9d 1h 1m 1s"] {
            assert_eq!(Duration::parse(text).unwrap().to_string(), text);
        }
    }
}
