//! Tries every interleaving of two runs, with Harness's rules for granting and releasing locks.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::generate::{Name, OnTimeout, Pipeline, Queue, Stage, Step, WORKSPACES};

/// A workspace, and whether both stages change it.
pub type Collision = (&'static str, bool);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Action {
    Take { key: &'static str, to_end: bool, on_timeout: Option<OnTimeout> },
    Work { changes: bool, after_failure: bool },
}

/// One stage, or one copy of it.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Task {
    workspace: &'static str,
    actions: Vec<Action>,
}

/// Phases that follow each other, each of tasks that run at once.
type Run = Vec<Vec<Task>>;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct State {
    runs: [Progress; 2],
    /// Each key with its run, and its task unless the whole run owns it.
    held: BTreeSet<(&'static str, usize, Option<usize>)>,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Progress {
    phase: usize,
    /// For each task of the phase, how many steps it has begun and whether it has failed.
    tasks: [(usize, bool); 2],
}

pub fn collisions(pipelines: &[Pipeline]) -> BTreeSet<Collision> {
    let mut runs = Vec::new();
    for pipeline in pipelines {
        for (env, flag) in WORKSPACES.into_iter().flat_map(|env| [(env, true), (env, false)]) {
            let run = run(pipeline, env, flag);
            runs.extend((!runs.contains(&run)).then_some(run));
        }
    }
    let mut found = BTreeSet::new();
    for (at, first) in runs.iter().enumerate() {
        runs[at..].iter().for_each(|second| explore([first, second], &mut found));
    }
    found
}

fn run(pipeline: &Pipeline, env: &'static str, flag: bool) -> Run {
    let runs = |when: Option<bool>| when.is_none_or(|it| it == flag);
    let take = |queue: Queue, key, to_end, inherited| {
        let is_taken = runs(queue.when) && queue.key != Name::PerRun;
        is_taken.then_some(Action::Take { key, to_end, on_timeout: queue.on_timeout.or(inherited) })
    };
    let task = |stage: &Stage, item| {
        let text = |name, workspace| match name {
            Name::Fixed(text) => text,
            Name::Item => item,
            Name::Chosen => env,
            Name::Workspace | Name::PerRun => workspace,
        };
        let workspace = text(stage.workspace, "");
        let action = |step: &Step| match *step {
            Step::Queue(it) => {
                take(it, text(it.key, workspace), pipeline.holds_to_end, stage.on_timeout)
            }
            Step::Plan => Some(Action::Work { changes: false, after_failure: false }),
            Step::Apply { when, after_failure } => {
                runs(when).then_some(Action::Work { changes: true, after_failure })
            }
        };
        Task { workspace, actions: stage.steps.iter().filter_map(action).collect() }
    };
    let lock = |queue| {
        vec![Task { workspace: "", actions: Vec::from_iter(take(queue, "all", true, None)) }]
    };
    let mut phases = Vec::from_iter(pipeline.lock_stage.map(lock));
    if pipeline.is_parallel {
        phases.push(pipeline.stages.iter().map(|stage| task(stage, "")).collect());
    }
    for stage in pipeline.stages.iter().filter(|_| !pipeline.is_parallel) {
        let copies = WORKSPACES.map(|item| task(stage, item));
        match stage.looping {
            None => phases.push(vec![task(stage, "")]),
            Some(it) if it.one_at_a_time => phases.extend(copies.map(|copy| vec![copy])),
            Some(_) => phases.push(copies.into()),
        }
    }
    phases
}

fn explore(runs: [&Run; 2], found: &mut BTreeSet<Collision>) {
    let (mut pending, mut seen) = (vec![State::default()], FxHashSet::default());
    while let Some(state) = pending.pop() {
        let tasks = (0..2).flat_map(|run| {
            let phase = runs[run].get(state.runs[run].phase).into_iter().flatten();
            phase.enumerate().map(move |(at, task)| (run, at, task))
        });
        let working =
            tasks.clone().filter_map(|(run, at, task)| task.work(state.runs[run].tasks[at]));
        let working: Vec<_> = working.collect();
        for (at, a) in working.iter().enumerate() {
            for b in working[..at].iter().filter(|b| b.0 == a.0) {
                found.extend([(a.0, false), (a.0, a.1 && b.1)]);
            }
        }
        let next = tasks.filter_map(|(run, at, task)| advance(&state, run, at, task));
        let next = next.chain((0..2).filter_map(|run| end_phase(&state, run, runs[run])));
        pending.extend(next.filter(|state| seen.insert(state.clone())));
    }
}

impl Task {
    /// From the start of its first plan or apply to the end of its last.
    fn work(&self, (begun, has_failed): (usize, bool)) -> Option<Collision> {
        let runs = |it: &Action| matches!(it, Action::Work { after_failure, .. } if *after_failure || !has_failed);
        let at = begun.checked_sub(1).filter(|at| *at < self.actions.len())?;
        let is_inside = self.actions[..=at].iter().any(runs) && self.actions[at..].iter().any(runs);
        let changes =
            self.actions.iter().any(|it| matches!(it, Action::Work { changes: true, .. }));
        is_inside.then_some((self.workspace, changes))
    }
}

/// Begins a task's next step, or ends the task. A Queue whose key is held times out; to wait
/// instead is to be picked later.
fn advance(state: &State, run: usize, at: usize, task: &Task) -> Option<State> {
    let mut next = state.clone();
    let (begun, has_failed) = &mut next.runs[run].tasks[at];
    match task.actions.get(*begun) {
        None if *begun > task.actions.len() => return None,
        None => next.held.retain(|it| (it.1, it.2) != (run, Some(at))),
        Some(&Action::Take { key, to_end, on_timeout }) if !*has_failed => {
            let own = (key, run, (!to_end).then_some(at));
            match (next.held.iter().any(|it| it.0 == key && *it != own), on_timeout) {
                (false, _) => _ = next.held.insert(own),
                (true, Some(OnTimeout::Ignore)) => {}
                (true, Some(OnTimeout::Abort)) => {
                    (*begun, *has_failed) = (task.actions.len(), true);
                    next.held.retain(|it| (it.1, it.2) != (run, Some(at)));
                }
                (true, None) => *has_failed = true,
            }
        }
        Some(_) => {}
    }
    *begun += 1;
    Some(next)
}

fn end_phase(state: &State, run: usize, phases: &Run) -> Option<State> {
    let progress = &state.runs[run];
    let mut tasks = phases.get(progress.phase)?.iter().zip(progress.tasks);
    tasks.all(|(task, (begun, _))| begun > task.actions.len()).then_some(())?;
    let has_failed = progress.tasks.iter().any(|(_, has_failed)| *has_failed);
    let phase = if has_failed { phases.len() } else { progress.phase + 1 };
    let mut next = state.clone();
    next.runs[run] = Progress { phase, ..Progress::default() };
    next.held.retain(|it| it.1 != run || phase < phases.len());
    Some(next)
}
