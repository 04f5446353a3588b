//! The conditions of a trigger, all of which an event has to meet.

use super::format::pattern;
use crate::syntax::{Node, has_placeholder};

/// Comparing conditions takes the square of their number.
const MAX_FILTERS: usize = 64;

#[derive(Clone, Copy, Debug)]
pub struct Filter<'a> {
    pub key: &'a str,
    pub operator: &'a str,
    pub value: &'a str,
    /// The scalar with the value.
    pub node: Node<'a>,
}

/// Why no branch, or no changed file, can meet a condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BranchFault {
    Glob,
    List,
    FullName,
}

impl<'a> Filter<'a> {
    /// Those of a list whose text is fixed.
    pub fn all(list: Node<'a>) -> Vec<Self> {
        let read = |item: Node<'a>| {
            let node = item.get("value")?;
            let (key, operator, value) =
                (item.text_of("key")?, item.text_of("operator")?, node.text()?);
            let is_fixed = !value.is_empty() && !has_placeholder(value) && !value.contains("<+");
            is_fixed.then_some(Self { key: key.trim(), operator, value, node })
        };
        list.items().take(MAX_FILTERS).filter_map(read).collect()
    }

    /// Whether no event can meet both.
    pub fn excludes(self, other: Self) -> bool {
        let refuses_all = |a: Self, b: Self| {
            a.values().is_some_and(|values| values.iter().all(|it| b.admits(it) == Some(false)))
        };
        let (a, b) = (self.value, other.value);
        // Each condition on changed files may be met by another file.
        self.key == other.key
            && self.key != "changedFiles"
            && match (self.operator, other.operator) {
                ("StartsWith", "StartsWith") => !a.starts_with(b) && !b.starts_with(a),
                ("EndsWith", "EndsWith") => !a.ends_with(b) && !b.ends_with(a),
                ("Contains" | "StartsWith" | "EndsWith", "DoesNotContain") => a.contains(b),
                ("DoesNotContain", "Contains" | "StartsWith" | "EndsWith") => b.contains(a),
                _ => refuses_all(self, other) || refuses_all(other, self),
            }
    }

    /// Whether it asks for changed files, of an event whose provider does not tell them.
    pub fn lacks_changed_files(self) -> bool {
        let types = self.node.ancestors().filter_map(|it| it.text_of("type"));
        self.key == "changedFiles" && types.take(2).eq(["PullRequest", "AzureRepo"])
    }

    pub fn branch_fault(self) -> Option<BranchFault> {
        let is_literal = matches!(self.operator, "Equals" | "StartsWith" | "EndsWith" | "Contains");
        match self.value {
            value if is_literal && self.key == "changedFiles" && value.contains('*') => {
                Some(BranchFault::Glob)
            }
            _ if !is_literal || !matches!(self.key, "sourceBranch" | "targetBranch") => None,
            value if value.contains('*') => Some(BranchFault::Glob),
            value if value.contains(',') && self.operator == "Equals" => Some(BranchFault::List),
            value if value.starts_with("refs/heads/") => Some(BranchFault::FullName),
            _ => None,
        }
    }

    /// All the values that meet it, if they are few. The items of `In` may be patterns.
    fn values(self) -> Option<Vec<&'a str>> {
        match self.operator {
            "Equals" => Some(vec![self.value]),
            "In" => self.items(),
            _ => None,
        }
    }

    fn items(self) -> Option<Vec<&'a str>> {
        let is_plain = !self.value.contains(['*', '+', '?', '[', '(', '|', '\\', '^', '$']);
        is_plain.then(|| self.value.split(',').map(str::trim).collect())
    }

    fn admits(self, text: &str) -> Option<bool> {
        Some(match self.operator {
            "Equals" => text == self.value,
            "NotEquals" => text != self.value,
            "In" => self.items()?.contains(&text),
            "NotIn" => !self.items()?.contains(&text),
            "StartsWith" => text.starts_with(self.value),
            "EndsWith" => text.ends_with(self.value),
            "Contains" => text.contains(self.value),
            "DoesNotContain" => !text.contains(self.value),
            "Regex" if pattern::surely_refuses(self.value, text) => false,
            _ => return None,
        })
    }
}
