//! `isascope profile`, and what reaches the output of any command from a profile.

use std::fs;

use isascope_profiles::writer::{Launch, Report};

use crate::made_up::{reduce_cubin, reduce_launch, report_of, saxpy_trace};
use crate::privacy::unpacked;
use crate::support::{
    Run, Scratch, assert_contains, bytes, fields_of, isascope, kernels_of, sample,
};

/// The samples have no source lines, which a note tells.
fn printed(run: Run) -> String {
    let outcome = run.finish();
    assert_eq!((outcome.status, outcome.stderr.lines().count()), (0, 1), "{}", outcome.stderr);
    outcome.stdout
}

fn fields(run: Run, names: &str) -> Vec<String> {
    fields_of(&kernels_of(&printed(run.arg("--format=json"))), names)
}

#[test]
fn a_launch_fits_on_one_screen() {
    let text =
        printed(isascope("profile").stdin(report_of(&reduce_cubin(), &[reduce_launch(600)])));
    assert_contains(
        &text,
        &[
            "launch 0: 100 µs, 4 blocks of 64 threads",
            "Stalls by cause, of 1,000 samples",
            "60%  wait for the global load at 0x00d0, which is issued 4 instructions",
            "20%  wait at the barrier at 0x0230",
            "not charged 2%",
        ],
    );
    assert!(text.lines().count() <= 40, "{text}");
}

#[test]
fn many_launches_fold_unless_one_is_asked_for() {
    let report = report_of(&reduce_cubin(), &Vec::from_iter((0..9).map(reduce_launch)));
    let run = |arguments| isascope(arguments).stdin(report.clone());
    let screens = |arguments| printed(run(arguments)).matches("Stalls by cause").count();
    assert_eq!(["profile", "profile --each", "profile --launch 2,7"].map(screens), [1, 9, 2]);
    assert_contains(&printed(run("profile")), &["9 launches"]);
    assert_eq!(fields(run("profile --launch 7"), "launch samples"), ["7 407"]);
    assert_contains(&run("profile --launch 9").error(), &["no launch has the number 9"]);
    let csv = printed(run("profile --launch 7 --format csv"));
    assert_eq!(
        csv.lines().filter(|it| it.ends_with(",long_scoreboard=7,wait=40")).count(),
        1,
        "{csv}"
    );
}

#[test]
fn code_with_no_profile_or_another_is_an_error() {
    assert_contains(&isascope("profile").arg(sample("saxpy.hipfb")).error(), &["has no profile"]);
    let scratch = Scratch::new();
    let trace = scratch.write("trace.csv", saxpy_trace());
    let with = |code| isascope("profile").arg(&trace).arg(sample(code));
    assert_eq!(fields(with("saxpy.hipfb"), "arch unit"), ["gfx942 cycles"]);
    assert_contains(&with("reduce.fatbin").error(), &["other code", "trace.csv"]);
}

#[test]
fn of_a_folder_the_tables_are_read_and_not_the_notes_that_quote_them() {
    let scratch = Scratch::new();
    scratch.write("run/stats.csv", saxpy_trace());
    scratch.write("run/notes.md", format!("{}and so on\n", &saxpy_trace()[..150]));
    scratch.write("other.csv", saxpy_trace().replace("5saxpy", "5other"));
    let outcome = isascope("profile run other.csv --format json").within(scratch.root()).finish();
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    assert_eq!(fields_of(&kernels_of(&outcome.stdout), "origin"), ["run/stats.csv", "other.csv"]);
}

#[test]
fn no_command_tells_of_the_host_and_a_kept_source_is_quoted() {
    const HOST: &str = "gpu-7.example ./train --token=abc HOME=/home/me";
    let (scratch, source) = (Scratch::new(), "1\n2\n  float a = kept[0];\n");
    let launch = Launch::new("wave", [1; 3], [32, 1, 1]).stalls("long_scoreboard", [(0x60, 9)]);
    let report = Report::new(7).host(HOST);
    let report =
        report.module(&bytes("lines/wave.cubin"), &[("/isascope/lines/wave.cu", source)], &[]);
    scratch.write("r.ncu-rep", report.launch(&launch).bytes);
    let run = |command: &str| isascope(command).arg("r.ncu-rep").within(scratch.root()).finish();
    assert_contains(&run("profile").stdout, &["float a = kept[0];"]);
    assert!(!run("profile --no-source").stdout.contains("kept"));
    let commands =
        ["ls", "disasm", "explain", "profile", "size", "live", "waits", "stats", "diff r.ncu-rep"];
    let formats = commands.iter().flat_map(|it| [it.to_string(), format!("{it} --format json")]);
    for command in formats.chain(["report", "graph", "extract -o out"].map(str::to_owned)) {
        let outcome = run(&command);
        assert_eq!(outcome.status, 0, "{command}: {}", outcome.stderr);
        let text = unpacked(outcome.stdout + &outcome.stderr);
        assert!(["gpu-7", "--token", "/home/me"].iter().all(|it| !text.contains(it)), "{command}");
    }
    let [cubin] = &scratch.list("out")[..] else { panic!("not one") };
    assert!(fs::read(scratch.path("out").join(cubin)).unwrap() == bytes("lines/wave.cubin"));
}
