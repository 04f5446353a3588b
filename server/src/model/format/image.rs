//! Container images and their tags, as registries name them.

use super::{FILLER, Fault, illegal_character};

const LONGEST_TAG: usize = 128;

pub fn check(text: &str, may_have_tag: bool) -> Option<Fault> {
    if let Some((scheme, _)) = text.split_once("://") {
        let help = "start with the registry's host";
        return Some(Fault::new(0..scheme.len() + 3, "it is a URL", help).replaced_by(Some("")));
    }
    let name = text.split_once('@').map_or(text, |(name, _digest)| name);
    let last = name.rfind('/').map_or(0, |slash| slash + 1);
    let (path, tag) = match name[last..].split_once(':') {
        // The expression may hold a port and the rest of the path.
        Some((_, rest)) if last == 0 && rest.contains(FILLER) && !may_have_tag => return None,
        Some((end, tag)) => (&name[..last + end.len()], Some(tag)),
        None => (name, None),
    };
    check_path(path).or_else(|| match tag? {
        _ if !may_have_tag => {
            Some(Fault::new(path.len()..text.len(), "it has a tag", "list the tag under `tags`"))
        }
        "" => Some(Fault::whole(text, "no tag follows the `:`", "add one, or remove the `:`")),
        tag => Some(check_tag(tag)?.shifted(path.len() + 1)),
    })
}

fn check_path(path: &str) -> Option<Fault> {
    let is_host = |first: &str| first.contains(['.', ':', FILLER]) && !first.contains(' ');
    let start = path.split_once('/').filter(|it| is_host(it.0)).map_or(0, |it| it.0.len() + 1);
    let (own, range) = (&path[start..], start..path.len());
    if own.split('/').any(str::is_empty) {
        return Some(Fault::whole(path, "a part of it is empty", "check its slashes"));
    }
    // After an expression in the last part, a tag may have begun.
    let last = own.rfind('/').map_or(0, |slash| slash + 1);
    let sure = own[last..].find(FILLER).map_or(own, |at| &own[..last + at]);
    let is_legal = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "._-/".contains(c);
    let reason = illegal_character(sure, is_legal)?;
    let lower = Some(own.to_ascii_lowercase()).filter(|it| it.chars().all(is_legal));
    let help = "use small letters, digits, `.`, `_` and `-`";
    Some(Fault::new(range, reason, help).replaced_by(lower))
}

/// Harness joins a step's tags with commas, so one item may hold several.
pub fn check_tags(text: &str) -> Option<Fault> {
    let mut start = 0;
    text.split(',').find_map(|tag| {
        let fault = check_tag(tag.trim_start());
        let fault = fault.map(|it| it.shifted(start + tag.len() - tag.trim_start().len()));
        start += tag.len() + 1;
        fault
    })
}

fn check_tag(tag: &str) -> Option<Fault> {
    let is_legal = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
    let reason = illegal_character(tag, is_legal).or_else(|| match tag.chars().next()? {
        first @ ('.' | '-') => Some(format!("it starts with {first:?}")),
        _ => (tag.len() > LONGEST_TAG && !tag.contains(FILLER))
            .then(|| format!("it is longer than {LONGEST_TAG} characters")),
    })?;
    let help = match tag.contains(':') {
        true => "write only what follows the image's name and its `:`",
        false => {
            "a tag has letters, digits, `_`, `.` and `-`, and starts with none of the last two"
        }
    };
    Some(Fault::whole(tag, reason, help))
}
