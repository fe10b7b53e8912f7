//! AMD's assembly: macros, expressions, directives, and listings saved from `llvm-objdump`.

#![no_main]

use isascope_fuzz::{ON_CODE, run};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| run(ON_CODE, bytes));
