//! DOT, and the graphs in rocRoller's logs and assembly.

#![no_main]

use isascope_fuzz::run;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| run(
    &[
        "graph input",
        "graph input --format json",
        "graph input --pick last --format dot",
        "compat kgraph -d input.log",
        "compat kgraph -d input.s"
    ],
    bytes
));
