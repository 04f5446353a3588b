//! What holds for all rules together. Each rule's own cases are in `tests/cases`.

mod reference;
