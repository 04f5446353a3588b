//! A picture of a run.
