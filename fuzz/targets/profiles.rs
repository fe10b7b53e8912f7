//! The profilers' reports, tables and JSON, alone and joined to code.

#![no_main]

use isascope_fuzz::run;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| run(
    &[
        "profile input",
        "profile input --format json",
        "profile input --format csv",
        "profile input reduce.fatbin saxpy.hipfb",
        "explain input",
        "disasm input --source",
        "diff input input",
        "check input --min-occupancy 8",
    ],
    bytes
));
