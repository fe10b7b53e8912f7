//! Limits.
//!
//! The figures of `frames.cubin` are those of `ptxas -v`, and AMD's those of `llvm-readelf --notes`.

mod baseline;
#[cfg(unix)]
mod property;
mod runs_on;

use std::path::{Path, PathBuf};

use isascope_check::Metric;
use isascope_library::check::{CheckOptions, check};
use isascope_library::{GivenLaunch, Log, Reader};

use crate::diff::assembly;
use crate::files::{Scratch, assert_contains, built, bytes, sample};
use crate::gates::{bound, checked, checked_with, forbid, forbid_findings, messages, verdict};
use crate::support::fields;

fn rules(limits_file: PathBuf) -> CheckOptions {
    CheckOptions { limits_file: Some(limits_file), ..CheckOptions::default() }
}

/// Why the check of an input cannot be carried out.
#[track_caller]
fn objection(options: &CheckOptions, input: &Path) -> String {
    let mut log = Log::default();
    check(&Reader::new().build([input], &mut log), options, &mut log).unwrap_err().to_string()
}

#[test]
fn a_stack_is_not_a_spill() {
    let no_spills = bound(Metric::Spills, 0);
    let found = checked(&no_spills, built("frames.cubin"));
    let mut verdicts = fields(&found.kernels, "name verdict");
    verdicts.sort();
    assert_eq!(verdicts, ["crowded failed", "table passed"]);
    assert_eq!(messages(&found), "failed no-spills: spills 84 bytes\n");
    assert_eq!(verdict(&no_spills, built("amd/v5.hsaco")), "failed");
}

#[test]
fn a_rule_is_for_its_kernels_and_architectures_alone() {
    let scratch = Scratch::new();
    let saved = "\u{feff}[[rule]]\r\narch = ['sm_80', 'sm_100']\r\nmax-registers = 29\r\n";
    let found = checked(&rules(scratch.write("l.toml", saved)), sample("matmul.fatbin"));
    let verdicts = fields(&found.kernels, "arch verdict");
    assert_eq!(verdicts, ["sm_80 failed", "sm_90 null", "sm_100 passed", "sm_120 null"]);
}

#[test]
fn it_never_passes_when_unsure() {
    let scratch = Scratch::new();
    scratch.write("mixed/good.cubin", bytes("bounds.cubin"));
    scratch.write("mixed/cut.cubin", &bytes("frames.cubin")[..900]);
    let file = scratch
        .write("l.toml", "[[rule]]\nno-spills = true\n[[rule]]\nkernel = 'gemm'\nno-spills = true");
    let unknown = scratch.write("k.s", assembly(&[("k", ".long 0xffffffff")]));
    let no_spills = || bound(Metric::Spills, 0);
    for (options, input, reason) in [
        (no_spills(), scratch.path("mixed"), "truncated"),
        (rules(file), built("bounds.cubin"), "the rule at line 3 of"),
        (bound(Metric::Registers, 99), built("lines/wave.ptx"), "yet to be compiled"),
        (bound(Metric::Stack, 9999), built("calls.cubin"), "bytes of stack are not known"),
        (bound(Metric::Sgprs, 99), built("bounds.cubin"), "applies to none"),
        (bound(Metric::Occupancy, 1), built("frames.cubin"), "--threads"),
        (forbid("STL"), built("mark-12.6-sm_60.cubin"), "could not be read"),
        (forbid("v_exp"), unknown, "are unknown"),
    ] {
        let found = checked(&options, input);
        assert_eq!(found.verdict, "unsure", "{reason}");
        assert_contains(&messages(&found), &[reason]);
    }
    let cubin = built("bounds.cubin");
    let none = checked_with(&Reader::new().kernel("gemm"), &no_spills(), &cubin);
    assert_eq!(none.verdict, "unsure");
    assert_contains(&messages(&none), &["no kernel matches"]);
    assert_contains(&objection(&forbid_findings("spils"), &cubin), &["is not one of"]);
    assert_contains(&objection(&CheckOptions::default(), &cubin), &["say what to check"]);

    let launch = GivenLaunch::new(Some(256), None);
    let launched = CheckOptions { launch, ..bound(Metric::Occupancy, 64) };
    assert_eq!(verdict(&launched, built("frames.cubin")), "passed");
    // Its PTX is that of a kernel whose machine code is checked.
    assert_eq!(verdict(&bound(Metric::Registers, 8), built("mixed.fatbin")), "passed");
}

#[test]
fn a_fault_in_the_limits_is_told_with_its_place() {
    let scratch = Scratch::new();
    for (text, reason) in [
        ("[[rule]]\nmax-register = 3", "line 2, column 1: unknown field `max-register`"),
        ("[[rules]]\nmax-registers = 3", "line 1, column 3: unknown field `rules`"),
        ("[[rule]]\nmax-stack = -1", "line 2, column 13"),
        ("[[rule]]\nkernel = 'k'", "line 1, column 1: this rule sets no limit"),
        (
            "[[rule]]\narch = 'hopper'\nno-spills = true",
            "line 2, column 8: \"hopper\" is not an architecture",
        ),
        ("[[rule]]\nforbid = '('", "is not a regular expression"),
        ("[tolerance]\nregs = 2", "\"regs\" is not one of"),
        ("", "has no [[rule]]"),
    ] {
        let error = objection(&rules(scratch.write("l.toml", text)), &built("bounds.cubin"));
        assert_contains(&error, &["l.toml", reason]);
    }
}
