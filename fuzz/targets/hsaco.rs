//! AMD's code objects: their metadata, descriptors, code and line tables.

#![no_main]

use isascope_fuzz::{ON_CODE, run};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| run(ON_CODE, bytes));
