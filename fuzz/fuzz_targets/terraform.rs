//! Fuzzes the reader of Terraform.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| harnesslint::fuzzing::terraform(data));
