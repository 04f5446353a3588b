//! Rules about expressions.

use super::Rule;

pub static RULES: &[&Rule] = &[];

/// What these rules work out once for an entity and share.
#[derive(Default)]
pub struct Shared<'a>(std::marker::PhantomData<&'a ()>);
