//! The meaning check: compares a project in which fixes have settled with the original.

mod pairing;
mod reads;
mod runs;
mod steps;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Fixer;
use super::identity::NodeMap;
use super::trial::{Settled, Trial};
use crate::analysis::clocks::MAX_TIMEOUT;
use crate::model::duration::Duration;
use crate::project::FileId;
use crate::rules::{Finding, Severity};
use crate::syntax::{Node, NodeId};
use pairing::Trees;

#[derive(Default)]
pub(super) struct Verdict {
    /// The files that take part in a difference. There are none if the meaning is kept.
    pub suspects: FxHashSet<FileId>,
    /// The list items, in the original files, that were moved and mean something else there.
    pub misplaced: FxHashSet<(FileId, NodeId)>,
    /// About how many bytes of YAML were read to find out.
    pub cost: usize,
}

impl Verdict {
    fn and(mut self, other: Self) -> Self {
        self.suspects.extend(other.suspects);
        self.misplaced.extend(other.misplaced);
        Self { cost: self.cost + other.cost, ..self }
    }
}

pub(super) fn check(fixer: Fixer<'_>, trial: &Trial<'_>, settled: &Settled) -> Verdict {
    let of_file = |(&file, findings): (&FileId, &Option<Vec<Finding>>)| {
        let mut suspects = match findings {
            Some(findings) => new_findings(fixer, trial, file, findings),
            None => new_findings(fixer, trial, file, &(fixer.check)(&trial.project, file)),
        };
        if settled.edited.contains_key(&file)
            && (settled.is_endless || has_new_excessive_timeout(fixer, trial, file))
        {
            suspects.insert(file);
        }
        Verdict { suspects, cost: trial.project.document(file).text().len(), ..Verdict::default() }
    };
    let (original, trees) = (fixer.project, Trees::new(fixer.project, trial));
    let reached = original.reach(&settled.edited.keys().copied().collect::<Vec<_>>());
    let entities = reached.iter().flat_map(|&file| original.entities_in(file)).map(|(id, _)| id);
    let of_runs = |id| runs::compare(original, &trial.project, &trees, id);
    let runs = entities.collect::<Vec<_>>().into_par_iter().map(of_runs);
    settled.affected.par_iter().map(of_file).chain(runs).reduce(Verdict::default, Verdict::and)
}

/// The files that the new warnings and errors of one file point into.
fn new_findings(
    fixer: Fixer<'_>,
    trial: &Trial<'_>,
    file: FileId,
    findings: &[Finding],
) -> FxHashSet<FileId> {
    let mut grave: Vec<_> = findings.iter().filter(|it| it.severity >= Severity::Warning).collect();
    if grave.is_empty() {
        return FxHashSet::default();
    }
    let (old_tree, tree) =
        (fixer.project.document(file).tree(), trial.project.document(file).tree());
    let mut earlier = FxHashMap::<_, Vec<_>>::default();
    for finding in (fixer.check)(fixer.project, file) {
        let id = NodeMap::default().finding(file, old_tree, &finding);
        earlier.entry(id).or_default().push(finding.severity);
    }
    // Each takes the gravest earlier one at its node that is left.
    earlier.values_mut().for_each(|severities| severities.sort_unstable());
    grave.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    let is_new = |finding: &&Finding| {
        let before = earlier.get_mut(&trial.nodes.finding(file, tree, finding)).and_then(Vec::pop);
        before.is_none_or(|severity| severity < finding.severity)
    };
    let new = grave.into_iter().filter(is_new);
    new.flat_map(|finding| finding.related.iter().map(|it| it.file).chain([file])).collect()
}

/// Whether a `timeout` above the maximum was written, renamed or moved.
fn has_new_excessive_timeout(fixer: Fixer<'_>, trial: &Trial<'_>, file: FileId) -> bool {
    let old_tree = fixer.project.document(file).tree();
    let origin = |node: Node<'_>| Some(old_tree.node(trial.nodes.origin(file, node.id())?));
    let is_excessive = |value: &Node<'_>| {
        value.text().and_then(Duration::parse).is_some_and(|it| it > MAX_TIMEOUT)
    };
    let is_unchanged = |value: Node<'_>| {
        let before = value.parent().and_then(origin).and_then(|owner| owner.text_of("timeout"));
        before == value.text()
    };
    let nodes = trial.project.document(file).tree().nodes();
    let keys = nodes.filter(|node| node.is_key() && node.text() == Some("timeout"));
    !keys.filter_map(Node::value).filter(is_excessive).all(is_unchanged)
}
