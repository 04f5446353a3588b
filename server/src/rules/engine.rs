//! Runs every rule on everything that bears on one file.

use std::panic::{AssertUnwindSafe, catch_unwind};

use rustc_hash::FxHashMap;

use super::finding::Mark;
use super::versions::in_every_version;
use super::{
    Check, FileContext, Finding, FindingBuilder, Reporter, Rule, RunContext, Settings, Severity,
};
use super::{ignores, placement, shape};
use crate::analysis::{Project, Run};
use crate::project::{EntityId, FileId, Location};

pub const MAX_FINDINGS: usize = 10_000;
/// In a shorter file, waking another thread costs more than it saves.
const TWO_CORES_FROM_BYTES: usize = 32 << 10;

pub(super) static TOO_MANY_FINDINGS: Rule = Rule {
    name: "too-many-findings",
    severity: Severity::Error,
    on_by_default: true,
    summary: "A file has more than 10,000 findings, and the rest are not shown.",
    explanation: "Correct the findings that are shown, or turn off the rule that gives most of them, \
and check the file again.",
    bad: &[],
    correction: &[],
    check: Check::Engine,
};

pub(super) static INTERNAL_ERROR: Rule = Rule {
    name: "internal-error",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "A rule failed on this file, so its findings are missing.",
    explanation: "This is a fault in harnesslint, not in the pipeline. The other rules still ran.",
    bad: &[],
    correction: &[],
    check: Check::Engine,
};

/// Every finding that lands in a file, in the order of the text.
pub fn check(project: &Project, file: FileId, settings: &Settings) -> Vec<Finding> {
    let document = project.document(file);
    if !document.is_harness() || document.refusal().is_some() {
        return Vec::new();
    }
    let rules: Vec<_> = super::all().filter(|rule| settings.is_on(rule)).collect();
    let [mut shapes, mut engine] = [(); 2].map(|()| Engine {
        project,
        file,
        settings,
        rules: &rules,
        findings: Vec::new(),
        alone: FxHashMap::default(),
    });
    let mut check_runs = || {
        if catch_unwind(AssertUnwindSafe(|| engine.check_runs())).is_err() {
            engine.note_failure("the execution model");
        }
    };
    if document.text().len() < TWO_CORES_FROM_BYTES {
        shapes.check_file();
        check_runs();
    } else {
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| shapes.check_file());
            check_runs();
        });
    }
    let mut findings = shapes.findings;
    findings.append(&mut engine.findings);
    findings.retain_mut(|finding| placement::survives_branches(finding, project, file, settings));
    // Stable, so that of several runs' findings at one place the gravest, then the first, stays.
    findings.sort_by_key(|it| {
        (it.range.start, it.range.end, it.rule.name, std::cmp::Reverse(it.severity))
    });
    findings.dedup_by(|later, first| {
        (&later.range, later.rule) == (&first.range, first.rule)
            && (later.policy.is_none() || later.message == first.message)
    });
    // The template lacks such a key too, which is the same mistake.
    findings.dedup_by(|later, first| {
        later.range == first.range
            && (first.rule.name, later.rule.name) == ("misspelt-key", "template-input")
    });
    ignores::apply(document, settings, &mut findings, |rule, report| engine.finish(rule, report));
    if findings.len() > MAX_FINDINGS {
        let mut report = Reporter::default();
        let message = format!("this file has more findings than the limit of {MAX_FINDINGS}");
        report
            .at_range(findings[MAX_FINDINGS].range.clone(), message)
            .help("correct the earlier ones and check again");
        findings.truncate(MAX_FINDINGS);
        findings.extend(engine.finish(&TOO_MANY_FINDINGS, report));
    }
    findings
}

/// For a file whose syntax errors are silenced, if it has any: that they hide it from enforced rules.
pub fn silenced_syntax_error(project: &Project, file: FileId, settings: &Settings) -> Vec<Finding> {
    let (rules, all_on) = (&super::SYNTAX_RULES, &Settings::default());
    let (findings, alone) = Default::default();
    let mut engine = Engine { project, file, settings: all_on, rules, findings, alone };
    if project.document(file).is_harness() {
        engine.check_file();
    }
    let mut report = Reporter::default();
    if let Some(error) = engine.findings.first() {
        report
            .at_range(error.range.clone(), "a syntax error keeps the enforced rules from this file")
            .help(format!("correct it: {}", error.message));
    }
    Engine { settings, ..engine }.finish(&super::ENFORCED_RULE, report)
}

struct Engine<'p> {
    project: &'p Project,
    file: FileId,
    settings: &'p Settings,
    rules: &'p [&'static Rule],
    findings: Vec<Finding>,
    /// What each rule marks in a template or a pipeline that is checked with no inputs.
    alone: FxHashMap<(EntityId, &'static str), FxHashMap<Location, Severity>>,
}

impl Engine<'_> {
    fn check_file(&mut self) {
        let document = self.project.document(self.file);
        let context = FileContext {
            project: self.project,
            file: self.file,
            document,
            settings: self.settings,
            shape: shape::Shared::default(),
        };
        for &rule in self.rules {
            if let Check::File(check) | Check::EntityAndFile(_, check) = rule.check {
                let report = self.guarded(rule, |report| check(&context, report));
                let findings = self.finish(rule, report);
                self.findings.extend(findings);
            }
        }
    }

    fn check_runs(&mut self) {
        let project = self.project;
        for (id, _) in project.entities_in(self.file) {
            let shares = project.share_runs_of(id, |runs| {
                let mut engine =
                    Engine { findings: Vec::new(), alone: FxHashMap::default(), ..*self };
                runs.for_each(|run| engine.check_run(&run));
                engine.findings
            });
            self.findings.extend(shares.into_iter().flatten());
        }
        project.runs_fed_by(self.file).iter().for_each(|run| self.check_run(run));
    }

    fn check_run(&mut self, run: &Run<'_>) {
        let findings = in_every_version(run, self.settings, &mut |run| self.findings_in(run));
        self.findings.extend(findings);
    }

    fn findings_in(&mut self, run: &Run<'_>) -> Vec<Finding> {
        let (mut findings, project, settings) = (Vec::new(), self.project, self.settings);
        let context = RunContext::new(run, settings);
        for &rule in self.rules {
            let check = match rule.check {
                Check::Run(check) => check,
                Check::Entity(check) | Check::EntityAndFile(check, _) if run.binding.is_none() => {
                    check
                }
                _ => continue,
            };
            for finding in self.guarded(rule, |report| check(&context, report)).findings {
                let place = placement::place(&finding, run.id.file, Some(run));
                if place.file == self.file && !self.is_reported_elsewhere(&finding, rule, run) {
                    findings.push(placement::finish(finding, rule, place, project, settings));
                }
            }
        }
        findings
    }

    /// A mistake wholly inside a template is reported there, not at each call. One that a pipeline
    /// has whatever its inputs is not reported again in each input set.
    fn is_reported_elsewhere(
        &mut self,
        finding: &FindingBuilder<'_>,
        rule: &'static Rule,
        run: &Run<'_>,
    ) -> bool {
        let (Mark::Value(mark), Some(marked)) = (&finding.mark, finding.marked()) else {
            return false;
        };
        let template = run.caller_of(*mark).and_then(|call| call.template.as_ref()?.definition);
        if let Some(template) = template {
            return template != run.id
                && !finding.causes.iter().any(|cause| cause.is_own())
                && self.marked_alone(template, rule).contains_key(&marked);
        }
        let severity = finding.severity.unwrap_or(rule.severity);
        run.id.file != self.file
            && mark.is_own()
            && self.marked_alone(run.id, rule).get(&marked).is_some_and(|it| *it >= severity)
    }

    fn marked_alone(
        &mut self,
        id: EntityId,
        rule: &'static Rule,
    ) -> &FxHashMap<Location, Severity> {
        self.alone.entry((id, rule.name)).or_insert_with(|| {
            let run = Run::new(self.project, id, None);
            let context = RunContext::new(&run, self.settings);
            let mut report = Reporter::default();
            if let Check::Run(check) | Check::Entity(check) | Check::EntityAndFile(check, _) =
                rule.check
            {
                check(&context, &mut report);
            }
            let marks = report.findings.iter().filter_map(|finding| {
                Some((finding.marked()?, finding.severity.unwrap_or(rule.severity)))
            });
            marks.collect()
        })
    }

    fn guarded<'a>(&mut self, rule: &Rule, check: impl FnOnce(&mut Reporter<'a>)) -> Reporter<'a> {
        let mut report = Reporter::default();
        if catch_unwind(AssertUnwindSafe(|| check(&mut report))).is_err() {
            self.note_failure(&format!("the rule `{}`", rule.name));
            report.findings.clear();
        }
        report
    }

    fn note_failure(&mut self, culprit: &str) {
        let mut report = Reporter::default();
        let message = format!("{culprit} failed on this file, so some findings may be missing");
        report
            .at_range(0..0, message)
            .help("this is a fault in harnesslint; please report it with the file");
        let findings = self.finish(&INTERNAL_ERROR, report);
        self.findings.extend(findings);
    }

    fn finish(&self, rule: &'static Rule, report: Reporter<'_>) -> Vec<Finding> {
        let findings = report.findings.into_iter().filter(|_| self.settings.is_on(rule));
        let finished = findings.map(|finding| {
            let place = placement::place(&finding, self.file, None);
            placement::finish(finding, rule, place, self.project, self.settings)
        });
        finished.collect()
    }
}
