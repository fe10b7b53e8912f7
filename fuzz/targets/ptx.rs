//! PTX, as isascope reads it and as `gpuPTXParser` does.

#![no_main]

use isascope_fuzz::{ON_CODE, run};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| run(
    &[ON_CODE, &["compat gpuPTXParser . input --v"]].concat(),
    bytes
));
