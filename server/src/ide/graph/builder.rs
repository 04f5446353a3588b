//! Turns a file's runs into the rows of a picture, and puts each finding on its row.

use std::collections::VecDeque;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::input_sets::run_under;
use super::label::label;
use super::picture::{Mark, Picture, Positions, Start};
use super::{bands, describe};
use crate::analysis::{Project, Run};
use crate::model::EntityKind;
use crate::project::{FileId, Flow, Unit, UnitKind};
use crate::rules::Finding;
use crate::syntax::NodeId;

impl Picture {
    /// `None` when the file holds no stage and no step. `findings` are the file's own.
    /// `input_set` names the input set or overlay whose values the run has.
    pub fn of(
        project: &Project,
        file: FileId,
        findings: &[Finding],
        input_set: Option<&str>,
    ) -> Option<Self> {
        let mut builder = PictureBuilder {
            picture: Picture::default(),
            positions: Positions::new(project),
            sources: FxHashMap::default(),
        };
        for (id, entity) in project.entities_in(file) {
            use EntityKind::{Fragment, Pipeline, Template};
            if matches!(entity.kind, Pipeline | Template | Fragment) {
                builder.add_run(&run_under(project, id, input_set));
            }
        }
        if builder.picture.rows.is_empty() {
            return None;
        }
        for finding in findings {
            let row = builder.row_of(project, file, finding);
            let (severity, rule) = (finding.severity, finding.rule.name);
            let message = label(&finding.message);
            builder.picture.rows[row].marks.push(Mark { severity, rule, message });
        }
        Some(builder.picture)
    }
}

struct PictureBuilder<'a> {
    picture: Picture,
    positions: Positions<'a>,
    /// The rows that each node gives, in order: one for each call of the template that holds it.
    sources: FxHashMap<(FileId, NodeId), Vec<usize>>,
}

/// What is kept while one run is drawn.
struct RunRows<'r, 'a> {
    run: &'r Run<'a>,
    /// The unit behind each of its rows.
    units: Vec<&'r Unit<'a>>,
    stage_rows: FxHashMap<usize, usize>,
    waves: FxHashMap<usize, usize>,
}

impl PictureBuilder<'_> {
    fn add_run(&mut self, run: &Run<'_>) {
        if run.units.len() == 1 && !run.root().is_unknown() {
            return;
        }
        let first = self.picture.rows.len();
        let mut drawn =
            RunRows { run, units: Vec::new(), stage_rows: FxHashMap::default(), waves: waves(run) };
        self.sources.entry((run.id.file, run.entity.root.id())).or_default().push(first);
        self.add_unit(&mut drawn, run.root());
        bands::add(&mut self.picture, first, run, &drawn.units);
    }

    fn add_unit<'r, 'a>(&mut self, drawn: &mut RunRows<'r, 'a>, unit: &'r Unit<'a>) {
        let (run, at) = (drawn.run, self.picture.rows.len());
        let is_shown = !is_transparent(unit);
        if is_shown {
            let value = unit.item.unwrap_or(unit.head.value);
            let place = run.own_location(value);
            let mut row =
                describe::row(run, unit, self.positions.of(place.file, place.range.start));
            if unit.kind == UnitKind::Stage && run.is_graph() {
                let earlier =
                    run.awaited_stages(unit).filter_map(|it| drawn.stage_rows.get(&it.id));
                row.start = Start::After(earlier.copied().collect());
                drawn.stage_rows.insert(unit.id, at);
            }
            for value in [value, unit.body.value] {
                self.sources.entry((value.file, value.node.id())).or_default().push(at);
            }
            self.picture.rows.push(row);
            drawn.units.push(unit);
        }
        let mut children: Vec<_> = run.children(unit).collect();
        if run.is_graph() && unit.stage.is_none() {
            let wave =
                |it: &&Unit<'_>| (it.id..it.end).find_map(|id| drawn.waves.get(&id).copied());
            children.sort_by_cached_key(wave);
        }
        for child in children {
            self.add_unit(drawn, child);
        }
        if is_shown {
            self.picture.rows[at].end = self.picture.rows.len();
        }
    }

    /// The innermost row around a finding. One that lands on a template's call goes to the
    /// template's step that it is about.
    fn row_of(&self, project: &Project, file: FileId, finding: &Finding) -> usize {
        let rows_around = |file, offset| {
            let node = project.document(file).tree().node_at(offset);
            let nodes = node.into_iter().flat_map(|node| node.ancestors());
            nodes.filter_map(move |node| self.sources.get(&(file, node.id())))
        };
        let own = rows_around(file, finding.range.start).next();
        let own = own.and_then(|rows| rows.last().copied()).unwrap_or(0);
        let in_template = finding.related.first().filter(|related| related.file != file);
        let inner = in_template.and_then(|related| {
            let rows = rows_around(related.file, related.range.start).next()?;
            rows.get(rows.partition_point(|&row| row < own)).copied()
        });
        inner.filter(|&row| row < self.picture.rows[own].end).unwrap_or(own)
    }
}

/// A stage's main list, an empty list, and the stage that steps are given when they have none.
fn is_transparent(unit: &Unit<'_>) -> bool {
    match unit.kind {
        UnitKind::Flow(flow) => flow == Flow::Execution || unit.end == unit.id + 1,
        UnitKind::Stage => {
            unit.item.is_none() && unit.type_name.is_none() && unit.template.is_none()
        }
        _ => false,
    }
}

/// For each stage of a `dependsOn` graph, the length of the longest chain that it waits for.
/// Stages that wait for a cycle come last.
fn waves(run: &Run<'_>) -> FxHashMap<usize, usize> {
    let edges =
        run.stages().flat_map(|it| run.awaited_stages(it).map(|earlier| (earlier.id, it.id)));
    let mut dependants = edges.into_group_map();
    let mut waiting = dependants.values().flatten().copied().counts();
    let mut waves: FxHashMap<_, _> = run.stages().map(|stage| (stage.id, usize::MAX)).collect();
    let free = run.stages().filter(|stage| !waiting.contains_key(&stage.id));
    let mut ready: VecDeque<_> = free.map(|stage| (stage.id, 0)).collect();
    while let Some((stage, wave)) = ready.pop_front() {
        waves.insert(stage, wave);
        for later in dependants.remove(&stage).unwrap_or_default() {
            let left = waiting.entry(later).or_insert(1);
            *left -= 1;
            ready.extend((*left == 0).then_some((later, wave + 1)));
        }
    }
    waves
}
