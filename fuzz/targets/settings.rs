//! Files of limits, and baselines.

#![no_main]

use isascope_fuzz::run;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| run(
    &["check k.cubin --limits input", "check k.cubin --baseline input --format sarif"],
    bytes
));
