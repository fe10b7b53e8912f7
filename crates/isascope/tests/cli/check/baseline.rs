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
    assert_eq!(
        fs::read_to_string(scratch.path("b.json")).unwrap(),
        VERSION_1.replace("baseline\":1", "baseline\":2")
    );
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
        (&VERSION_1.replace("baseline\":1", "baseline\":3"), "version 3"),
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

#[test]
fn saving_with_a_filter_keeps_the_other_kernels_as_they_were() {
    let scratch = Scratch::new();
    let file = scratch.write("b.json", VERSION_1.replace("\"registers\":19", "\"registers\":21"));
    let outcome =
        check(&format!("-k crowded --save-baseline {}", file.display()), &built("frames.cubin"));
    assert_contains(&outcome.stdout, &["Saved 1 kernel", "kept 1 other"]);
    let saved = fs::read_to_string(&file).unwrap();
    assert_contains(
        &saved,
        &["\"crowded\"", "\"registers\":21,\"shared_bytes\":0,\"code_bytes\":4736,\"version\":1}"],
    );
    assert_contains(
        &against(&saved, "", &built("frames.cubin")).stdout,
        &["Passed: 2 kernels checked, 1 better"],
    );
}

#[test]
fn checking_and_saving_one_file_keeps_the_better_of_each_figure() {
    let scratch = Scratch::new();
    let earlier = VERSION_1.replace("\"registers\":19", "\"registers\":17").replace("2432", "9000");
    let file = scratch.write("b.json", earlier);
    let flags =
        format!("--baseline {0} --save-baseline {0} --tolerance registers=2", file.display());
    for _ in 0..2 {
        assert_eq!(check(&flags, &built("frames.cubin")).status, 0);
        assert_contains(&fs::read_to_string(&file).unwrap(), &["\"registers\":17", "2432"]);
    }
}

#[test]
fn figures_of_version_1_are_held_against_what_they_then_meant() {
    // As 0517eff saved it, when a callee's spills did not count.
    let saved = r#"{"schema":1,"isascope_baseline":1,"kernels":[
{"name":"recurse","arch":"gfx90a:xnack-","spills":false,"spill_bytes":0,"waves":8,"stack_bytes":null,"registers":45,"sgprs":42,"shared_bytes":0,"code_bytes":140}
]}"#;
    let outcome = against(saved, "-k ^recurse$", &built("amd/v5.hsaco"));
    assert_eq!(outcome.status, 0, "{}", outcome.stdout);
    assert_contains(&outcome.stderr, &["version 1", "save it again"]);
    let current = saved.replace("baseline\":1", "baseline\":2");
    assert_contains(
        &against(&current, "-k ^recurse$", &built("amd/v5.hsaco")).stdout,
        &["unsure baseline: no longer tells its spills"],
    );
}

#[test]
fn a_librarys_version_in_a_name_is_no_other_kernel() {
    let name = |space: &str| format!("_ZN3cub{}{space}11EmptyKernelIvEEvv", space.len());
    let scratch = Scratch::new();
    let text = |space| {
        let name = name(space);
        format!(
            ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\n.type {name},@function\n{name}:\ns_endpgm\n"
        )
    };
    let [old, new] = [("old.s", "CUB_200700_800_NS"), ("new.s", "CUB_300100_SM_800_900_NS")]
        .map(|(file, space)| scratch.write(file, text(space)));
    let line = format!(
        r#"{{"name":"{}","arch":"gfx942","spills":null,"spill_bytes":null,"waves":null,"stack_bytes":null,"registers":null,"shared_bytes":null,"code_bytes":4}}"#,
        name("CUB_200700_800_NS")
    );
    let saved = format!(r#"{{"schema":1,"isascope_baseline":1,"kernels":[{line}]}}"#);
    assert_eq!([&old, &new].map(|build| against(&saved, "", build).status), [0, 0]);
    assert_eq!(isascope("diff").arg(old).arg(new).fields("status paired_by"), ["identical name"]);
}
