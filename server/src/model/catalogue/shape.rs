//! What the catalogue says about one mapping and its values.

use std::sync::OnceLock;

use crate::model::format::Use;

/// The keys of one kind of mapping.
#[derive(Clone, Debug, Default)]
pub struct Shape {
    pub name: Box<str>,
    pub role: Role,
    pub keys: Vec<Key>,
    /// The key whose value picks a variant, nearly always `type`.
    pub selector: Option<Box<str>>,
    /// Sorted by name.
    pub variants: Vec<Variant>,
    /// Set when users choose the keys; it describes their values.
    pub free_form: Option<Value>,
    /// Groups of keys; a mapping needs at least one key of each.
    pub choices: Vec<Vec<Box<str>>>,
    /// Harness is known to refuse a mapping that departs from this shape.
    pub certain: bool,
}

/// The shapes that give a pipeline its structure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    Pipeline,
    /// An item of `stages`: the wrapper around a stage.
    StageItem,
    Stage,
    /// An item of `steps`: the wrapper around a step or group.
    StepItem,
    Step,
    StepGroup,
    /// An item of `failureStrategies`.
    FailureStrategy,
    Variable,
    /// A stage or step of v1, which has no wrapper.
    V1Item,
    #[default]
    Other,
}

/// The keys that one value of the selector adds to a shape, or describes more closely.
#[derive(Clone, Debug, Default)]
pub struct Variant {
    pub name: Box<str>,
    pub keys: Vec<Key>,
    /// For a step type, the stage types that admit it, separated by spaces.
    pub(super) stages: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Key {
    pub name: Box<str>,
    pub required: bool,
    pub value: Value,
    pub format: Option<Use>,
}

impl Key {
    pub(super) fn new(name: &str, required: bool, value: Value) -> Self {
        Self { name: name.into(), required, value, format: None }
    }
}

/// The kinds that a value may have. With none set, anything goes. An expression or a runtime
/// input may stand in for any of them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Value {
    pub scalar: Option<Scalar>,
    pub map: Option<ShapeRef>,
    /// The items' kinds, if a list is allowed.
    pub list: Option<Box<Value>>,
    pub completeness: Completeness,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Scalar {
    Text,
    Boolean,
    Number,
    Duration,
    Identifier,
    /// A display name.
    Name,
    VariableName,
    /// The name of one of the enclosing shape's variants.
    Variant,
    OneOf(Vec<Box<str>>),
    /// Free text, of which these are the values that Harness documents.
    Usually(Vec<Box<str>>),
}

/// How much of its shape a mapping has to spell out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Completeness {
    #[default]
    Whole,
    /// A template's `spec`: all but the name and identifier, which the caller gives.
    Body,
    /// Inputs: nothing is required, here or below.
    Sparse,
}

/// A shape's name, looked up on first use.
#[derive(Clone, Debug)]
pub struct ShapeRef {
    pub(super) name: Box<str>,
    pub(super) index: OnceLock<Option<usize>>,
}

impl ShapeRef {
    pub(super) fn new(name: &str) -> Self {
        Self { name: name.into(), index: OnceLock::new() }
    }
}

impl PartialEq for ShapeRef {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Shape {
    pub fn is_v1(&self) -> bool {
        self.name.starts_with("v1/")
    }

    pub fn variant(&self, name: &str) -> Option<&Variant> {
        // Most comparisons end at the first byte, sooner than a call of `memcmp` would.
        let index = self.variants.binary_search_by(|it| it.name.bytes().cmp(name.bytes())).ok()?;
        Some(&self.variants[index])
    }
}

impl Role {
    pub(super) fn of(shape: &str) -> Self {
        match shape {
            "Pipeline" => Self::Pipeline,
            "StageItem" => Self::StageItem,
            "Stage" => Self::Stage,
            "StepItem" => Self::StepItem,
            "Step" => Self::Step,
            "StepGroup" => Self::StepGroup,
            "FailureStrategy" => Self::FailureStrategy,
            "Variable" => Self::Variable,
            "v1/StageItems" | "v1/StepItems" => Self::V1Item,
            _ => Self::Other,
        }
    }

    pub fn is_wrapper(self) -> bool {
        matches!(self, Self::StageItem | Self::StepItem)
    }
}

impl Variant {
    /// The stage types that admit this step type.
    pub fn stages(&self) -> impl Iterator<Item = &str> {
        self.stages.split_ascii_whitespace()
    }

    pub fn admitted_in(&self, stage_type: &str) -> bool {
        self.stages().any(|stage| stage == stage_type)
    }
}

impl Value {
    /// Whether free text may stand here, or in its list.
    pub(super) fn admits_text(&self) -> bool {
        self.scalar == Some(Scalar::Text)
            || self.list.as_ref().is_some_and(|item| item.is_any() || item.admits_text())
    }

    pub fn is_any(&self) -> bool {
        self.scalar.is_none() && self.map.is_none() && self.list.is_none()
    }
}

/// A shape together with the variant that a mapping picked.
#[derive(Clone, Copy, Debug)]
pub struct Form<'c> {
    pub shape: &'c Shape,
    pub variant: Option<&'c Variant>,
}

impl<'c> Form<'c> {
    pub fn key(self, name: &str) -> Option<&'c Key> {
        self.variant_keys().iter().chain(&self.shape.keys).find(|key| &*key.name == name)
    }

    /// Each key once, as the variant describes it.
    pub fn keys(self) -> impl Iterator<Item = &'c Key> + Clone {
        let own = self.variant_keys();
        let shared = self.shape.keys.iter();
        shared.filter(move |key| own.iter().all(|other| other.name != key.name)).chain(own)
    }

    pub fn required_count(self) -> usize {
        let own = self.variant_keys();
        let shared = self.shape.keys.iter().filter(|key| key.required);
        shared.filter(|key| own.iter().all(|other| other.name != key.name)).count()
            + own.iter().filter(|key| key.required).count()
    }

    /// The values to choose from for one of this form's scalars; none if it is free text.
    pub fn values(self, scalar: &'c Scalar) -> impl Iterator<Item = &'c str> + Clone {
        let (listed, variants, flags): (&[Box<str>], &[Variant], &[&str]) = match scalar {
            Scalar::OneOf(values) | Scalar::Usually(values) => (values, &[], &[]),
            Scalar::Variant => (&[], &self.shape.variants, &[]),
            Scalar::Boolean => (&[], &[], &["true", "false"]),
            _ => (&[], &[], &[]),
        };
        let listed = listed.iter().map(|value| &**value);
        listed.chain(variants.iter().map(|variant| &*variant.name)).chain(flags.iter().copied())
    }

    fn variant_keys(self) -> &'c [Key] {
        self.variant.map_or(&[], |variant| &variant.keys)
    }
}
