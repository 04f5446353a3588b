//! Rules about what an outsider can run or read, and the policies that a team may turn on.

mod environment_fix;
mod privileged_container;
mod script_injection;
mod secret_in_plain_text;
mod secret_leak;
mod self_approval;
mod unpinned_image;
mod unverified_download;

use super::Rule;

pub static RULES: &[&Rule] = &[
    &script_injection::RULE,
    &secret_in_plain_text::RULE,
    &secret_leak::RULE,
    &privileged_container::RULE,
    &unpinned_image::RULE,
    &self_approval::RULE,
    &unverified_download::RULE,
];

/// From 0 to 10, as code scanning ranks alerts, and the number of the weakness in the CWE list.
pub struct Risk {
    pub score: f32,
    pub weakness: u16,
}

/// `None` for a rule of another group.
pub fn risk(rule: &Rule) -> Option<Risk> {
    let (score, weakness) = match rule.name {
        "script-injection" => (9.0, 94),
        "secret-in-plain-text" => (8.0, 798),
        "secret-leak" => (7.0, 532),
        "privileged-container" => (6.0, 250),
        "unverified-download" => (6.0, 494),
        "self-approval" => (5.0, 863),
        "unpinned-image" => (3.0, 1357),
        _ => return None,
    };
    Some(Risk { score, weakness })
}
