//! Checks the loaded files and gathers the report.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Args;
use super::report::{Diagnostic, Place, Remedy, Report, Text};
use crate::analysis::{FILES_PER_TASK, Project};
use crate::cli::progress::Progress;
use crate::cli::projects::{File, Loaded, LoadedProject};
use crate::fix::{Fixes, affordable, verified_edits};
use crate::model::Document;
use crate::project::FileId;
use crate::rules::Finding;

type ProjectTexts<'a> = FxHashMap<FileId, Text<'a>>;

/// Everything a report may point into, in the order of `Loaded`.
pub struct Texts<'a> {
    projects: Vec<ProjectTexts<'a>>,
    configs: Vec<Text<'a>>,
}

impl<'a> Texts<'a> {
    pub fn new(loaded: &'a Loaded) -> Self {
        let of_project = |LoadedProject { project, files, .. }: &'a LoadedProject| {
            let text = |id, file: &'a File| Text::new(&file.shown, project.document(id).text());
            files.iter().map(|(&id, file)| (id, text(id, file))).collect()
        };
        let configs = loaded.named_configs.iter();
        Texts {
            projects: loaded.projects.iter().map(of_project).collect(),
            configs: configs.map(|named| Text::new(&named.shown, named.config.text())).collect(),
        }
    }
}

pub fn findings(project: &Project, id: FileId, file: &File, args: &Args) -> Vec<Finding> {
    let mut findings = file.config.check(project, id, &file.path);
    findings.retain(|finding| args.reports(finding.rule));
    findings
}

pub fn report<'a>(
    loaded: &'a Loaded,
    texts: &'a Texts<'a>,
    args: &Args,
    progress: &Progress,
) -> Report<'a> {
    let targets: Vec<_> = (loaded.projects.iter().zip(&texts.projects))
        .flat_map(|(project, texts)| project.targets.iter().map(move |&id| (project, texts, id)))
        .collect();
    progress.begin("Checking", targets.len());
    let mut diagnostics: Vec<_> = (targets.par_iter().with_max_len(FILES_PER_TASK))
        .flat_map(|&(LoadedProject { project, files, .. }, texts, id)| {
            let found = findings(project, id, &files[&id], args);
            progress.advance();
            let document = project.document(id);
            let verified = affordable(document, found.iter().map(|finding| &finding.fixes));
            found.into_par_iter().enumerate().map(move |(index, finding)| {
                diagnostic(finding, index < verified, document, id, texts, args)
            })
        })
        .collect();
    // After a failure, what an ignore is there for may be in a file that was not checked.
    if loaded.failures.is_empty() {
        diagnostics.extend(unused_ignores(loaded, texts).filter(|it| args.reports(it.rule)));
    }
    diagnostics.sort_by_key(|finding| (finding.place.file.path, finding.place.range.start));

    let mut checked: Vec<_> = targets.iter().map(|(_, texts, id)| texts[id].path).collect();
    checked.sort_unstable();
    Report { checked, diagnostics, failures: &loaded.failures }
}

fn diagnostic<'a>(
    finding: Finding,
    is_affordable: bool,
    document: &Document,
    id: FileId,
    texts: &'a ProjectTexts<'a>,
    args: &Args,
) -> Diagnostic<'a> {
    // Verifying a fix costs a parse, so it is done only for what will be shown or counted.
    let (mut fixes, mut mended_by) = (Vec::new(), None);
    if !is_affordable {
        mended_by = Fixes::Unsafe.in_order(&finding).next().and_then(Fixes::needed_for);
    } else if args.format.shows_fixes() {
        for fix in &finding.fixes {
            let Some(edits) = verified_edits(fix, document) else { continue };
            mended_by = mended_by.into_iter().chain(Fixes::needed_for(fix)).min();
            fixes.push(Remedy { title: fix.title.clone(), safe: fix.safe, edits });
        }
    } else if !args.quiet {
        mended_by =
            Fixes::Unsafe.choose(&finding, document).and_then(|(fix, _)| Fixes::needed_for(fix));
    }
    let Finding { rule, severity, message, help, range, related, .. } = finding;
    let related = (related.into_iter())
        .filter_map(|it| Some((it.message, Place { file: texts.get(&it.file)?, range: it.range })))
        .collect();
    let place = Place { file: &texts[&id], range };
    Diagnostic { rule, severity, message, help, place, related, fixes, mended_by }
}

fn unused_ignores<'a>(
    loaded: &'a Loaded,
    texts: &'a Texts<'a>,
) -> impl Iterator<Item = Diagnostic<'a>> {
    loaded.named_configs.iter().zip(&texts.configs).flat_map(|(named, file)| {
        named.config.unused_ignores(&named.left_out).into_iter().map(move |unused| Diagnostic {
            rule: unused.rule,
            severity: unused.severity,
            message: unused.message,
            help: unused.help.to_owned(),
            place: Place { file, range: unused.range },
            related: Vec::new(),
            fixes: Vec::new(),
            mended_by: None,
        })
    })
}
