//! Tells the blanks that a tool fills in from those that a reader forgot to.

use std::ops::Range;

/// `${x}`, `{{ x }}`, `$X`, `{x}`, `<% x %>`, `__X__`, `%X%`, `@X@` or `((x))`.
pub fn is_for_a_tool(text: &str) -> bool {
    let is_variable = |(at, _): (usize, &str)| {
        text[at + 1..].starts_with(|c: char| c.is_ascii_alphanumeric() || "_(".contains(c))
    };
    if !text.contains(['{', '$', '<', '(', '[', '_', '%', '@', '#']) {
        return false;
    }
    text.contains('{')
        || text.match_indices('$').any(is_variable)
        || ["<%", "((", "[[", "<<"].iter().any(|opener| text.contains(opener))
        || ["__", "%", "@", "#"].iter().any(|sign| text.matches(sign).nth(1).is_some())
}

/// Where `<your project>`, `YOUR_PROJECT_ID`, `CHANGE_ME` or the like stands.
pub fn for_a_reader(text: &str) -> Option<Range<usize>> {
    if let Some(start) = text.find('<') {
        return Some(start..start + text[start..].find('>')? + 1);
    }
    let mut start = 0;
    text.split(['.', '/', ':']).find_map(|part| {
        let range = start..start + part.len();
        start = range.end + 1;
        is_blank(part).then_some(range)
    })
}

fn is_blank(part: &str) -> bool {
    const OPENINGS: [&str; 5] =
        ["changeme", "replaceme", "replacewith", "placeholder", "insertyour"];
    const NAMES: [&str; 6] = ["CONNECTOR_ID", "PROJECT_ID", "ORG_ID", "TODO", "TBD", "FIXME"];
    let starts_with = |opening: &str| {
        let letters = part.bytes().filter(|it| !b"_- ".contains(it));
        letters.take(opening.len()).map(|it| it.to_ascii_lowercase()).eq(opening.bytes())
    };
    let is_yours = starts_with("your")
        && part.get(4..).is_some_and(|rest| {
            rest.starts_with(['_', '-', ' ']) || rest.starts_with(|c: char| c.is_ascii_uppercase())
        });
    is_yours
        || OPENINGS.iter().any(|it| starts_with(it))
        || NAMES.contains(&part)
        || part.ends_with("_HERE")
        || (part.len() >= 3 && part.bytes().all(|it| it.eq_ignore_ascii_case(&b'x')))
}
