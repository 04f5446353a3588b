//! Editor features, as functions of a project and an offset. Knows nothing of the protocol.

pub mod graph;
