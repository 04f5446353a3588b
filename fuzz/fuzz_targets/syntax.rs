//! Fuzzes incremental parsing and ranges.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| harnesslint::fuzzing::syntax(data));
