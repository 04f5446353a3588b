//! Fuzzes the block parser against yaml-rust2.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| harnesslint::fuzzing::block_parser(data));
