//! rocRoller's `.live` files.

#![no_main]

use isascope_fuzz::run;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| run(
    &["live input", "live input --filter-comments --format json", "compat liveness-table input"],
    bytes
));
