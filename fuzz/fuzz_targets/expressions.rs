//! Fuzzes the expression parser.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| harnesslint::fuzzing::expressions(data));
