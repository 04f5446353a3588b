//! Fuzzes the rules and the fix loop.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| harnesslint::fuzzing::check_then_fix(data));
