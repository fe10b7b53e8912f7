//! What a profile changes in `explain`, a listing's columns, `diff` and `check`.

use isascope_check::Metric;
use isascope_library::{GivenLaunch, Kernel};
use isascope_profiles::writer::Launch;

use crate::diff::between;
use crate::files::sample;
use crate::gates::{bound, forbid_findings, verdict};
use crate::made_up::{REDUCE, reduce_cubin, reduce_launch, report_of};
use crate::support::{fields, memory, read};

fn filters() -> Kernel {
    read(sample("filters.cubin")).remove(0)
}

/// One of the sample `filters`, in which the instructions before an offset ran. Its loop starts at 0x510.
fn report_of_filters(end: i64, stalled: i64) -> Vec<u8> {
    let launch = Launch::new("filters", [1; 3], [32, 1, 1])
        .series("inst_executed", (0..end).step_by(16).map(|it| (it, 1)))
        .stalls("math_pipe_throttle", [(stalled, 500)]);
    report_of(&std::fs::read(sample("filters.cubin")).unwrap(), &[launch])
}

#[test]
fn explain_ranks_by_cost_and_drops_what_never_ran() {
    let explained = |report| read(memory(report))[0].explain(&GivenLaunch::default()).unwrap();
    assert_eq!(fields(&filters().findings().unwrap(), "kind"), ["spills"]);
    // Its one DMUL is at 0x610.
    let ranked = explained(report_of_filters(0x1000, 0x610));
    assert_eq!(
        [&ranked.findings, &ranked.minor_findings].map(|it| fields(it, "kind severity samples")),
        [vec!["double-precision high 500"], vec!["spills low 0", "early-wait low 0"]]
    );
    let partly = explained(report_of_filters(0x510, 0));
    assert_eq!(
        (partly.analysis, fields(&[partly.findings, partly.minor_findings].concat(), "kind")),
        ("profile", vec!["spills".into()])
    );
    assert!(partly.never_ran > 0);
}

#[test]
fn a_gate_judges_all_the_code_and_the_worst_launch() {
    let partly = report_of_filters(0x510, 0);
    for kind in ["spills", "early-wait", "double-precision"] {
        let verdicts = [sample("filters.cubin").into(), memory(partly.clone())]
            .map(|input| verdict(&forbid_findings(kind), input));
        assert_eq!(verdicts[0], verdicts[1], "{kind}");
    }
    let launch = |shared, time| {
        Launch::new(REDUCE, [1; 3], [128, 1, 1])
            .metric("launch__shared_mem_per_block_dynamic", shared)
            .metric("gpu__time_duration.sum", time)
    };
    let (long, large) = (launch(0.0, 1e9), launch(40_000.0, 1.0));
    for options in [bound(Metric::Shared, 1000), bound(Metric::Occupancy, 32)] {
        let judged = |all: &[Launch]| verdict(&options, memory(report_of(&reduce_cubin(), all)));
        assert_eq!(
            [judged(std::slice::from_ref(&long)), judged(&[long.clone(), large.clone()])],
            ["passed", "failed"]
        );
    }
}

#[test]
fn columns_say_whether_they_are_measured() {
    let kernel = &read(memory(report_of(&reduce_cubin(), &[reduce_launch(600)])))[0];
    let columns = kernel.columns().unwrap().into_iter().filter(|it| it.registers.is_none());
    let at_load = columns.map(|it| format!("{} {} {}", it.name, it.basis, it.values[0xd].unwrap()));
    assert_eq!(
        Vec::from_iter(at_load),
        [
            "executed measured 80",
            "samples measured 60",
            "caused estimated 660",
            "times_ideal measured 8"
        ]
    );
}

#[test]
fn diff_says_where_the_time_moved_though_the_code_is_the_same() {
    let [old, new] = [600, 100].map(|it| memory(report_of(&reduce_cubin(), &[reduce_launch(it)])));
    let time = between(old, new).kernels.remove(0).time.unwrap();
    assert_eq!(time.headline(), "100 µs → 50.0 µs (-50.0%)");
    assert_eq!(time.rows(), [["~-50.0 µs", "~60.0 µs", "~10.0 µs", "global memory", "0x00d0"]]);
}
