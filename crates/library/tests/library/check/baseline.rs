//! Saving a baseline, and holding a build against it.

use std::fs;
use std::path::Path;

use isascope_check::{Allowance, Metric};
use isascope_library::check::{CheckOptions, Gate, check};
use isascope_library::{GivenLaunch, Log, Reader};
use isascope_results::types::Check;

use super::objection;
use crate::diff::between;
use crate::files::{Scratch, assert_contains, built, bytes};
use crate::gates::{bound, checked, checked_with, messages, verdict};
use crate::support::{fields, told};

/// Version 1, for `frames.cubin`. Every later release must read this text.
const VERSION_1: &str = r#"{"schema":1,"isascope_baseline":1,"kernels":[
{"name":"crowded","arch":"sm_90","spills":true,"spill_bytes":84,"waves":64,"stack_bytes":88,"registers":32,"shared_bytes":0,"code_bytes":2432},
{"name":"table","arch":"sm_90","spills":false,"spill_bytes":0,"waves":64,"stack_bytes":256,"registers":19,"shared_bytes":0,"code_bytes":4736}
]}
"#;

fn comparing(file: &Path) -> CheckOptions {
    CheckOptions { baseline: Some(file.to_owned()), ..CheckOptions::default() }
}

fn saving(file: &Path) -> CheckOptions {
    CheckOptions { save_baseline: Some(file.to_owned()), ..CheckOptions::default() }
}

fn tolerating(metric: Option<Metric>, allowance: Allowance) -> CheckOptions {
    CheckOptions { tolerance: vec![(metric, allowance)], ..CheckOptions::default() }
}

/// Holds an input against the text of a baseline.
fn against(baseline: &str, options: CheckOptions, input: &Path) -> Check {
    let scratch = Scratch::new();
    checked(&CheckOptions { baseline: Some(scratch.write("b.json", baseline)), ..options }, input)
}

fn frames_against(baseline: &str) -> Check {
    against(baseline, CheckOptions::default(), &built("frames.cubin"))
}

#[test]
fn a_baseline_is_sorted_text_that_its_build_passes() {
    let scratch = Scratch::new();
    assert_eq!(verdict(&saving(&scratch.path("b.json")), built("frames.cubin")), "passed");
    assert_eq!(
        fs::read_to_string(scratch.path("b.json")).unwrap(),
        VERSION_1.replace("baseline\":1", "baseline\":2")
    );
    for saved in [VERSION_1.to_owned(), format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n"))] {
        let found = frames_against(&saved);
        assert!(found.passed());
        assert_eq!(fields(&found.kernels, "verdict"), ["passed"; 2]);
    }
}

#[test]
fn a_regression_fails_past_its_tolerance() {
    let plain = CheckOptions::default;
    let launch = GivenLaunch::new(None, Some(8));
    let spills = ["true,\"spill_bytes\":84", "false,\"spill_bytes\":0"];
    for (now, before, options, failure) in [
        (":19,", ":18,", plain(), Some("went from 18 to 19 registers")),
        (":19,", ":18,", tolerating(Some(Metric::Registers), Allowance::Amount(1)), None),
        (
            ":19,",
            ":17,",
            tolerating(None, Allowance::Percent(10.0)),
            Some("past the tolerance of 10%"),
        ),
        (":19,", ":20,", plain(), None),
        (":256,", ":248,", plain(), Some("bytes of stack")),
        (spills[0], spills[1], plain(), Some("went from 0 to 84 bytes of spills")),
        ("\"waves\":64", "\"waves\":65", plain(), Some("warps per SM")),
        (":4736", ":4608", plain(), None),
        (":4736", ":4480", plain(), Some("bytes of code")),
        (
            "",
            "",
            CheckOptions { launch, ..plain() },
            Some("went from 0 to 8 bytes of shared memory"),
        ),
    ] {
        let found = against(&VERSION_1.replace(now, before), options, &built("frames.cubin"));
        assert_eq!(
            found.verdict,
            failure.map_or("passed", |_| "failed"),
            "{before}: {}",
            messages(&found)
        );
        assert_contains(&messages(&found), failure.as_slice());
    }
}

#[test]
fn a_kernel_without_a_partner_is_no_pass_unless_that_is_allowed() {
    let (scratch, cubin) = (Scratch::new(), built("frames.cubin"));
    let plain = comparing(&scratch.write("b.json", VERSION_1.replace("table", "other")));
    let allowing =
        |allow_new, allow_missing| CheckOptions { allow_new, allow_missing, ..plain.clone() };
    let choices = [(false, false), (true, false), (false, true), (true, true)];
    assert_eq!(
        choices.map(|(new, missing)| verdict(&allowing(new, missing), &cubin)),
        ["unsure", "unsure", "unsure", "passed"]
    );
    assert!(checked_with(&Reader::new().kernel("crowded"), &plain, &cubin).passed());
    assert_eq!(against(VERSION_1, allowing(true, true), &built("bounds.cubin")).verdict, "unsure");
}

#[test]
fn namesakes_are_told_apart_by_file_or_else_leave_it_unsure() {
    let line = VERSION_1.lines().nth(2).unwrap();
    let copy = |file: &str, registers: &str| {
        line.replace(":19,", registers)
            .replace("\"spills", &format!("\"file\":\"{file}\",\"spills"))
    };
    let verdict = |first: String, second: String| {
        frames_against(&VERSION_1.replace(line, &format!("{first},{second}"))).verdict
    };
    assert_eq!(verdict(copy("frames.cubin", ":18,"), copy("b", ":19,")), "failed");
    assert_eq!(verdict(copy("frames.cubin", ":20,"), copy("b", ":10,")), "passed");
    assert_eq!(verdict(copy("a", ":18,"), copy("b", ":20,")), "unsure");
    assert_eq!(verdict(copy("a", ":18,"), copy("b", ":17,")), "failed");
}

#[test]
fn a_namesake_whose_figure_has_become_exact_is_still_itself() {
    let line = VERSION_1.lines().nth(2).unwrap();
    let bounded = line.replace("\"spills", "\"at_best\":[\"shared_bytes\"],\"spills");
    let leaner = line.replace(":19,", ":18,");
    let baseline = VERSION_1.replace(line, &format!("{bounded},{leaner}"));
    let check = frames_against(&baseline.replace("baseline\":1", "baseline\":2"));
    assert_eq!(check.verdict, "passed", "{}", messages(&check));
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
        for options in [comparing, saving] {
            let error = objection(&options(&scratch.write("b.json", text)), &built("frames.cubin"));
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
    let save = saving(&scratch.write("b.json", VERSION_1));

    scratch.write("build/good.cubin", bytes("bounds.cubin"));
    let limits = bound(Metric::Registers, 1).limits;
    assert_eq!(verdict(&CheckOptions { limits, ..save.clone() }, scratch.path("build")), "failed");
    scratch.write("build/cut.cubin", &bytes("frames.cubin")[..900]);
    assert_eq!(verdict(&save, scratch.path("build")), "unsure");
    assert_eq!(fs::read_to_string(scratch.path("b.json")).unwrap(), VERSION_1);
}

#[test]
fn saving_with_a_filter_keeps_the_other_kernels_as_they_were() {
    let scratch = Scratch::new();
    let file = scratch.write("b.json", VERSION_1.replace("\"registers\":19", "\"registers\":21"));
    assert!(
        checked_with(&Reader::new().kernel("crowded"), &saving(&file), built("frames.cubin"))
            .passed()
    );
    let saved = fs::read_to_string(&file).unwrap();
    assert_contains(
        &saved,
        &["\"crowded\"", "\"registers\":21,\"shared_bytes\":0,\"code_bytes\":4736,\"version\":1}"],
    );
    let (options, mut log) = (comparing(&file), Log::default());
    let build = Reader::new().build([built("frames.cubin")], &mut log);
    let outcome = Gate::new(&options).unwrap().run(&build, usize::MAX, &mut log).unwrap();
    assert_eq!((outcome.summary().verdict, outcome.improved.iter().sum()), ("passed", 1_usize));
}

#[test]
fn checking_and_saving_one_file_keeps_the_better_of_each_figure() {
    let scratch = Scratch::new();
    let earlier = VERSION_1.replace("\"registers\":19", "\"registers\":17").replace("2432", "9000");
    let file = scratch.write("b.json", earlier);
    let tolerant = tolerating(Some(Metric::Registers), Allowance::Amount(2));
    let options = CheckOptions {
        baseline: Some(file.clone()),
        save_baseline: Some(file.clone()),
        ..tolerant
    };
    for _ in 0..2 {
        assert_eq!(verdict(&options, built("frames.cubin")), "passed");
        assert_contains(&fs::read_to_string(&file).unwrap(), &["\"registers\":17", "2432"]);
    }
}

#[test]
fn figures_of_version_1_are_held_against_what_they_then_meant() {
    // As 0517eff saved it, when a callee's spills did not count.
    let saved = r#"{"schema":1,"isascope_baseline":1,"kernels":[
{"name":"recurse","arch":"gfx90a:xnack-","spills":false,"spill_bytes":0,"waves":8,"stack_bytes":null,"registers":45,"sgprs":42,"shared_bytes":0,"code_bytes":140}
]}"#;
    let (scratch, mut log) = (Scratch::new(), Log::default());
    let build = Reader::new().kernel("^recurse$").build([built("amd/v5.hsaco")], &mut log);
    let mut held =
        |saved: &str| check(&build, &comparing(&scratch.write("b.json", saved)), &mut log).unwrap();
    let (old, current) = (held(saved), held(&saved.replace("baseline\":1", "baseline\":2")));
    assert!(old.passed(), "{}", messages(&old));
    assert_contains(&told(&log.finish()), &["version 1", "save it again"]);
    assert_contains(&messages(&current), &["unsure baseline: no longer records its spills"]);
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
    assert_eq!(
        [&old, &new].map(|build| against(&saved, CheckOptions::default(), build).verdict),
        ["passed"; 2]
    );
    assert_eq!(fields(&between(old, new).kernels, "status paired_by"), ["identical name"]);
}

#[test]
fn a_build_with_an_unreadable_part_is_unsure_and_not_saved_even_with_a_fresh_log() {
    let scratch = Scratch::new();
    scratch.write("build/good.cubin", bytes("bounds.cubin"));
    let attempt = |file| {
        let build = Reader::new().build([scratch.path("build")], &mut Log::default());
        let found = check(&build, &saving(&scratch.path(file)), &mut Log::default()).unwrap();
        (found.verdict, found.errors.len(), scratch.path(file).exists())
    };
    assert_eq!(attempt("whole.json"), ("passed", 0, true));
    scratch.write("build/cut.cubin", &bytes("frames.cubin")[..900]);
    assert_eq!(attempt("part.json"), ("unsure", 1, false));
}
