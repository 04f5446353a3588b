//! What Harness accepts.
