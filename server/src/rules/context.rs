//! What a rule is given to look at.

use super::{Settings, expressions, policies, runs, scripts, shape};
use crate::analysis::{Project, Run};
use crate::model::Document;
use crate::project::FileId;

pub struct FileContext<'a> {
    pub project: &'a Project,
    pub file: FileId,
    pub document: &'a Document,
    pub settings: &'a Settings,
    pub(super) shape: shape::Shared<'a>,
}

pub struct RunContext<'a> {
    pub run: &'a Run<'a>,
    pub settings: &'a Settings,
    pub(super) expressions: expressions::Shared<'a>,
    pub(super) scripts: scripts::Shared<'a>,
    pub(super) edits: runs::Edits<'a>,
    pub(super) policies: policies::Shared<'a>,
}

impl<'a> RunContext<'a> {
    pub(super) fn new(run: &'a Run<'a>, settings: &'a Settings) -> Self {
        let (expressions, scripts, edits, policies) = Default::default();
        Self { run, settings, expressions, scripts, edits, policies }
    }
}
