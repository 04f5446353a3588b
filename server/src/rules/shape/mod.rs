//! Rules about keys, types and values.

use super::Rule;

pub static RULES: &[&Rule] = &[];

/// What these rules work out once for a file and share.
#[derive(Default)]
pub struct Shared<'a>(std::marker::PhantomData<&'a ()>);
