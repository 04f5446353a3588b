//! The bound on the work of verifying fixes, which keeps a check linear.

/// Bytes of YAML that may still be read again.
pub struct Budget(usize);

impl Default for Budget {
    fn default() -> Self {
        Self(16 << 20)
    }
}

impl Budget {
    pub fn is_spent(&self) -> bool {
        self.0 == 0
    }

    pub fn spend(&mut self, bytes: usize) {
        self.0 = self.0.saturating_sub(bytes);
    }

    pub(super) fn new(bytes: usize) -> Self {
        Self(bytes)
    }
}
