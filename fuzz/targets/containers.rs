//! Fatbins, offload bundles, host binaries, archives and zip files.

#![no_main]

use isascope_fuzz::run;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| run(
    &[
        "ls input --all",
        "size input --all --by file,arch,kernel",
        "check input --runs-on sm_90,gfx942"
    ],
    bytes
));
