//! What a stage, a step group or a step says about its containers, the same for v0 and v1.

use super::{Expansion, Unit, Value, v0, v1};

#[derive(Clone, Debug, Default)]
pub struct Container<'a> {
    pub image: Option<Value<'a>>,
    /// The switch, whichever way it is set.
    pub privileged: Option<Value<'a>>,
    /// The paths of the host that are mounted.
    pub host_paths: Vec<Value<'a>>,
}

impl<'a> Expansion<'a> {
    pub fn container(&self, unit: &Unit<'a>) -> Container<'a> {
        let lowered = if self.is_v1() { v1::container(unit) } else { v0::container(unit) };
        lowered.unwrap_or_default()
    }
}
