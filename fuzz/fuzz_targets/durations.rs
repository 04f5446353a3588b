//! Fuzzes durations and their fixes.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| harnesslint::fuzzing::durations(data));
