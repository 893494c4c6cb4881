#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| podgraft::fuzzing::record(input));
