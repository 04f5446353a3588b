//! Turns a hover into plain text. Code spans are the only Markdown in one that needs it.

/// Takes the backticks off each code span, and leaves what it holds as it is.
pub(super) fn plain_text(markdown: &str) -> String {
    let (mut plain, mut rest) = (String::new(), markdown);
    while let Some(start) = rest.find('`') {
        let inside = rest[start..].trim_start_matches('`');
        let fence = &rest[start..rest.len() - inside.len()];
        let Some((code, after)) = inside.split_once(fence) else { break };
        let unpadded = code.strip_prefix(' ').and_then(|code| code.strip_suffix(' '));
        plain.extend([&rest[..start], unpadded.filter(|_| fence.len() > 1).unwrap_or(code)]);
        rest = after;
    }
    plain + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_users_backtick_stays() {
        assert_eq!(plain_text("Key `a_b`, or `` a`b ``; lone `"), "Key a_b, or a`b; lone `");
    }
}
