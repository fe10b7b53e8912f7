//! Saving a baseline, and holding a build against it.

use std::fs;
use std::path::Path;

use super::check;
use crate::support::{Outcome, Scratch, assert_contains, built, bytes, isascope};

/// Version 1, for `frames.cubin`. Every later release must read this text.
const VERSION_1: &str = r#"{"schema":1,"isascope_baseline":1,"kernels":[
{"name":"crowded","arch":"sm_90","spills":true,"spill_bytes":84,"waves":64,"stack_bytes":88,"registers":32,"shared_bytes":0,"code_bytes":2432},
{"name":"table","arch":"sm_90","spills":false,"spill_bytes":0,"waves":64,"stack_bytes":256,"registers":19,"shared_bytes":0,"code_bytes":4736}
]}
"#;

fn against(baseline: &str, flags: &str, input: &Path) -> Outcome {
    let scratch = Scratch::new();
    check(&format!("--baseline {} {flags}", scratch.write("b.json", baseline).display()), input)
}

#[test]
fn a_baseline_is_sorted_text_that_its_build_passes() {
    let scratch = Scratch::new();
    let text = isascope("check --save-baseline")
        .arg(scratch.path("b.json"))
        .arg(built("frames.cubin"))
        .stdout();
    assert_contains(&text, &["Saved 2 kernels"]);
    assert_eq!(fs::read_to_string(scratch.path("b.json")).unwrap(), VERSION_1);
    for saved in [VERSION_1.to_owned(), format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n"))] {
        assert_eq!(
            against(&saved, "", &built("frames.cubin")).stdout,
            "Passed: 2 kernels checked\n"
        );
    }
}

#[test]
fn a_regression_fails_past_its_tolerance() {
    for (now, before, flags, status, message) in [
        (":19,", ":18,", "", 1, "went from 18 to 19 registers"),
        (":19,", ":18,", "--tolerance registers=1", 0, ""),
        (":19,", ":17,", "--tolerance 10%", 1, "past the tolerance of 10%"),
        (":19,", ":20,", "", 0, "1 better than the baseline"),
        (":256,", ":248,", "", 1, "bytes of stack"),
        (
            "true,\"spill_bytes\":84",
            "false,\"spill_bytes\":0",
            "",
            1,
            "went from 0 to 84 bytes of spills",
        ),
        ("\"waves\":64", "\"waves\":65", "", 1, "waves of occupancy"),
        (":4736", ":4608", "", 0, ""),
        (":4736", ":4480", "", 1, "bytes of code"),
        ("", "", "--dynamic-shared 8", 1, "went from 0 to 8 bytes of shared memory"),
    ] {
        let outcome = against(&VERSION_1.replace(now, before), flags, &built("frames.cubin"));
        assert_eq!(outcome.status, status, "{before} {flags}: {}", outcome.stdout);
        assert_contains(&outcome.stdout, &[message]);
    }
}

#[test]
fn a_kernel_without_a_partner_is_no_pass_unless_that_is_allowed() {
    let status =
        |flags| against(&VERSION_1.replace("table", "other"), flags, &built("frames.cubin")).status;
    assert_eq!(
        ["", "--allow-new", "--allow-missing", "--allow-new --allow-missing", "-k crowded"]
            .map(status),
        [2, 2, 2, 0, 0]
    );
    assert_eq!(against(VERSION_1, "--allow-new --allow-missing", &built("bounds.cubin")).status, 2);
}

#[test]
fn namesakes_are_told_apart_by_file_or_else_leave_it_unsure() {
    let line = VERSION_1.lines().nth(2).unwrap();
    let copy = |file: &str, registers: &str| {
        line.replace(":19,", registers)
            .replace("\"spills", &format!("\"file\":\"{file}\",\"spills"))
    };
    let status = |first: String, second: String| {
        against(&VERSION_1.replace(line, &format!("{first},{second}")), "", &built("frames.cubin"))
            .status
    };
    assert_eq!(status(copy("frames.cubin", ":18,"), copy("b", ":19,")), 1);
    assert_eq!(status(copy("frames.cubin", ":20,"), copy("b", ":10,")), 0);
    assert_eq!(status(copy("a", ":18,"), copy("b", ":20,")), 2);
    assert_eq!(status(copy("a", ":18,"), copy("b", ":17,")), 1);
}

#[test]
fn a_corrupt_or_newer_baseline_is_refused_and_left_untouched() {
    let scratch = Scratch::new();
    for (text, reason) in [
        (&VERSION_1[..200], "line 3, column"),
        (&VERSION_1.replace("baseline\":1", "baseline\":2"), "version 2"),
        (&VERSION_1.replace("\"registers\":19,", ""), "missing field `registers`"),
        (&VERSION_1.replace("\"waves", "\"wavs"), "unknown field `wavs`"),
        ("{\"name\": \"a package\"}", "not a baseline"),
    ] {
        for flag in ["--baseline", "--save-baseline"] {
            let error = isascope("check")
                .arg(flag)
                .arg(scratch.write("b.json", text))
                .arg(built("frames.cubin"))
                .error();
            assert_contains(&error, &["b.json"]);
            assert_eq!(error.matches(reason).count(), 1, "{error}");
            assert_eq!(
                (
                    fs::read_to_string(scratch.path("b.json")).unwrap().as_str(),
                    scratch.list("").len()
                ),
                (text, 1)
            );
        }
    }
}

#[test]
fn nothing_is_saved_of_a_build_that_fails_or_is_partly_read() {
    let scratch = Scratch::new();
    let save = format!("--save-baseline {}", scratch.write("b.json", VERSION_1).display());
    scratch.write("build/good.cubin", bytes("bounds.cubin"));
    assert_eq!(check(&format!("{save} --max-registers 1"), &scratch.path("build")).status, 1);
    scratch.write("build/cut.cubin", &bytes("frames.cubin")[..900]);
    assert_eq!(check(&save, &scratch.path("build")).status, 2);
    assert_eq!(fs::read_to_string(scratch.path("b.json")).unwrap(), VERSION_1);
}
