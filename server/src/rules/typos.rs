//! The fixes that correct a misspelt word, and the one test of whether such a fix is safe.

use super::{Change, FindingBuilder};
use crate::syntax::Node;

/// In a shorter word, one letter is too much of it to be sure.
const SHORTEST_WORD: usize = 4;

/// The keys that give a step more rights, let it delete, or let it skip a person.
const PRIVILEGES: [&str; 18] = [
    "allowPrivilegeEscalation",
    "allowStageExecutions",
    "autoApproval",
    "autoApprove",
    "automountServiceAccountToken",
    "capabilities",
    "deployToAll",
    "executionRoleArn",
    "insecure",
    "privilege",
    "privileged",
    "pruningEnabled",
    "roleArn",
    "runAsGroup",
    "runAsUser",
    "serviceAccountName",
    "serviceAccounts",
    "taskRoleArn",
];

pub struct Typo<'t> {
    /// The key or value that holds the word.
    pub node: Node<'t>,
    pub written: &'t str,
    /// False where the rule has its own reason to doubt that it is a typo.
    pub is_likely: bool,
}

impl FindingBuilder<'_> {
    /// Offers each candidate in place of a word.
    pub fn typo_fixes(
        &mut self,
        typo: Typo<'_>,
        candidates: &[&str],
        change: impl Fn(&str) -> Option<Change>,
    ) -> &mut Self {
        for &meant in candidates {
            let title = format!("Change to `{meant}`");
            let is_safe = typo.is_likely
                && candidates.len() == 1
                && is_slip(typo.written, meant)
                && !grants_privilege(typo.node, meant)
                && !destroys(typo.node, meant)
                // The key that is meant may be there already.
                && !(typo.node.is_key() && typo.node.parent().is_some_and(Node::may_gain_keys));
            self.fix_safe_if(is_safe, title, change(meant));
        }
        self
    }
}

/// Whether the words differ only in case (`snake_case` too), or by one letter that was added or
/// lost, or by two that were swapped. A replaced letter or a prefix may make another word.
fn is_slip(written: &str, meant: &str) -> bool {
    let is_separator = |c: &char| matches!(c, '_' | '-' | ' ');
    let ends = |word: &str| {
        let mut letters = word.chars();
        [letters.next(), letters.next_back()].map(|end| end.filter(is_separator))
    };
    let letters = |word: &str| -> Vec<_> {
        word.chars().filter(|c| !is_separator(c)).flat_map(char::to_lowercase).collect()
    };
    let (own, other) = (letters(written), letters(meant));
    let same = own.iter().zip(&other).take_while(|(a, b)| a == b).count();
    let is_one_slip = match (&own[same..], &other[same..]) {
        ([a, b, rest @ ..], [c, d, others @ ..]) if (a, b, rest) == (d, c, others) => {
            a.is_alphabetic() && b.is_alphabetic()
        }
        ([extra, rest @ ..], others) | (others, [extra, rest @ ..]) if rest == others => {
            same > 0 && extra.is_alphabetic()
        }
        _ => false,
    };
    ends(written) == ends(meant) && (own == other || (is_one_slip && other.len() >= SHORTEST_WORD))
}

/// Whether Harness would start to read a privilege, once `node` says `meant`.
fn grants_privilege(node: Node<'_>, meant: &str) -> bool {
    let says = |it: Node<'_>, words: &[&str]| {
        let text = if it == node { Some(meant) } else { it.text() };
        text.is_some_and(|text| words.contains(&text))
    };
    let above = node.ancestors().filter_map(Node::key);
    let below = node.value().into_iter().flat_map(Node::descendants);
    let mut keys = above.chain([node]).chain(below).filter(|it| it.is_key());
    keys.any(|key| match key.value() {
        Some(value) if says(value, &["false"]) => false,
        value => says(key, &PRIVILEGES) || value.is_some_and(|it| says(it, &["HostPath"])),
    })
}

/// Whether Harness would start to destroy or delete something, once `node` says `meant`.
fn destroys(node: Node<'_>, meant: &str) -> bool {
    let value = node.value().and_then(Node::text).filter(|it| !it.contains(' '));
    let words = [meant, value.unwrap_or_default()].map(str::to_lowercase);
    value != Some("false") && words.iter().any(|it| it.contains("destroy") || it.contains("delete"))
}

#[cfg(test)]
mod tests {
    use super::{grants_privilege, is_slip};
    use crate::syntax::Tree;

    #[test]
    fn only_a_slip_leaves_no_doubt() {
        let is_slip = |pair: &str| pair.split_once('>').is_some_and(|(a, b)| is_slip(a, b));
        let slips = "timout>timeout timeoutt>timeout ttimeout>timeout itmeout>timeout Wiat>Wait \
                     ci>CI Timout>timeout failure_strategies>failureStrategies";
        let others = "EksScale>EcsScale unprivileged>privileged _timeout>timeout xtimeout>timeout \
                      timeout_>timeout timeout2>timeout Zsh>Sh ky>key Java12>Java21 tmout>timeout \
                      sync>async synchronous>asynchronous";
        slips.split(' ').for_each(|pair| assert!(is_slip(pair), "{pair}"));
        others.split(' ').for_each(|pair| assert!(!is_slip(pair), "{pair}"));
    }

    #[test]
    fn a_privilege_counts_at_above_and_below_the_typo() {
        for (text, meant, grants) in [
            ("TYPO: true", "privileged", true),
            ("TYPO: false", "privileged", false),
            ("autoApprove: TYPO", "true", true),
            ("autoApprove: TYPO", "false", false),
            ("capabilities: {TYPO: [ALL]}", "add", true),
            ("TYPO: {runAsUser: 0}", "containerSecurityContext", true),
            ("TYPO: [{type: HostPath}]", "volumes", true),
            ("type: TYPO", "HostPath", true),
            ("TYPO: [{type: EmptyDir}]", "volumes", false),
            ("{TYPO: 1m, privileged: true}", "timeout", false),
        ] {
            let tree = Tree::parse(text.to_owned());
            let typo = tree.nodes().find(|node| node.text() == Some("TYPO")).unwrap();
            assert_eq!(grants_privilege(typo, meant), grants, "{text}");
        }
    }
}
