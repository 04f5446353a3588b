//! Paths that cannot resolve although no name of the user's is missing: a root or a field that
//! Harness lacks, an output that is not declared, a loop or an environment that is not there.

mod fields;
mod spelling;
mod surroundings;
mod undeclared;

use std::ops::Range;

use super::{Position, Site, Trail};
use crate::analysis::Run;
use crate::model::expression::{Path, Segment};
use crate::project::UnitKind;
use spelling::{hyphenated, misspelt_method, retired_path, stray_dot, variable_scope};

#[derive(Clone, Debug)]
pub struct Misread {
    pub kind: MisreadKind,
    /// In the value.
    pub range: Range<usize>,
    /// A part of the value, and what was probably meant there.
    pub meant: Option<(Range<usize>, String)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MisreadKind {
    Root,
    /// Of the segment before it.
    Field(String),
    /// A name with a hyphen, which JEXL reads as a subtraction.
    Hyphen,
    /// A dot that no name follows.
    Dot,
    /// Of this step.
    Output(usize),
    /// A name that this list of the step's own lacks.
    Setting(String),
    Method,
    NoLoop,
    /// This stage has no such thing as the root names.
    NotInStage(usize, &'static str),
    NoCodebase,
    /// A field of `trigger` that this kind of event does not have.
    NotInEvent(&'static str),
    /// A variable that its own value reads.
    Itself,
    /// This unit is looped, and only its copies have outputs.
    NoSuffix(usize),
}

impl Misread {
    fn of(kind: MisreadKind, segment: &Segment<'_>) -> Self {
        Self { kind, range: segment.range.clone(), meant: None }
    }

    fn meaning(self, text: Option<impl Into<String>>) -> Self {
        Self { meant: text.map(|text| (self.range.clone(), text.into())), ..self }
    }
}

impl<'a> Run<'a> {
    /// For a path whose trail misses no name.
    pub fn misread(&self, site: &Site<'_>, path: &Path<'_>, trail: &Trail<'a>) -> Option<Misread> {
        // Elsewhere in an expression, a name may be a script's own variable.
        let is_embedded = site.text[..path.range().start].trim_end().ends_with("<+");
        if self.is_v1() || trail.is_shorthand || !is_embedded {
            return None;
        }
        let segments = &path.segments[..];
        hyphenated(site, path)
            .or_else(|| stray_dot(segments))
            .or_else(|| self.singular_root(site, segments))
            .or_else(|| variable_scope(segments))
            .or_else(|| retired_path(segments))
            .or_else(|| misspelt_method(segments))
            .or_else(|| self.undeclared_setting(site, segments))
            .or_else(|| self.environment_variable(site, segments))
            .or_else(|| self.read_in_itself(site, segments, trail))
            .or_else(|| self.not_in_event(segments))
            .or_else(|| self.unknown_field(site, segments, trail))
            .or_else(|| self.undeclared_output(segments, trail))
            .or_else(|| {
                self.out_of_place(site, segments).filter(|_| trail.position == Position::Start)
            })
            .or_else(|| self.without_suffix(site, segments, trail))
    }

    /// The name under which the vocabulary lists a position's fields.
    pub fn vocabulary_name(&self, position: Position) -> Option<&'static str> {
        Some(match position {
            Position::Start => "",
            Position::Unit(id) | Position::Group(id) => match self.units[id].kind {
                UnitKind::Root => "pipeline",
                UnitKind::Stage => "stage",
                UnitKind::Step => "step",
                _ => "stepGroup",
            },
            _ => return None,
        })
    }
}
