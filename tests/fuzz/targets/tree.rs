#![no_main]

libfuzzer_sys::fuzz_target!(init: podgraft::fuzzing::let_panics_unwind(), |input: &[u8]| podgraft::fuzzing::tree(input));
