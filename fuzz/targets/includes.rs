//! The inlining of includes, by `embed` and by `addkernels`.

#![no_main]

use isascope_fuzz::run;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| run(
    &[
        "embed input.cl --inline-includes",
        "embed input.s --inline-includes",
        "compat addkernels -source input.cl",
        "compat addkernels -source input.s"
    ],
    bytes
));
