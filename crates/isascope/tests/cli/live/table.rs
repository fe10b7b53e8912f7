//! `compat liveness-table`: the original's recorded output, and its faults put right.

use crate::support::{assert_contains, assert_recorded_cases, isascope};

/// The table without its heading.
fn rows(text: &str) -> String {
    isascope("compat liveness-table").stdin(text).stdout().split_once('\n').unwrap().1.to_owned()
}

#[test]
fn the_recorded_cases_pass() {
    assert_recorded_cases("compat/liveness-table", 5);
}

#[test]
fn a_class_without_a_column_counts_zero() {
    assert_eq!(rows("VGPR|SGPR|Instruction\n^ _|vv| 3. a;\n"), "0,3,1,2,3,2,2,2,0,0,0,\"a;\"\n");
    assert_eq!(rows("ACCVGPR|SGPR|Instruction\n x|_| 3. a;\n"), "0,3,0,0,0,0,1,1,1,1,2,\"a;\"\n");
    assert_eq!(rows("Instruction\n 1. s_endpgm;\n"), "0,1,0,0,0,0,0,0,0,0,0,\"s_endpgm;\"\n");
}

#[test]
fn a_row_with_bars_in_its_text_is_kept() {
    assert_eq!(
        rows("ACCVGPR|VGPR|SGPR|Instruction\n |v^|:| 7. v_add_f32 v1, |v0|, 1.0;\n"),
        "0,7,2,2,2,1,1,1,0,0,0,\"v_add_f32 v1, |v0|, 1.0;\"\n"
    );
}

#[test]
fn text_before_a_bar_is_not_counted_as_registers() {
    assert_eq!(
        rows("VGPR|SGPR|Instruction\nx|:| 2. v_or_b32 v0, 1, v0 // x | 1;\n"),
        "0,2,1,1,1,1,1,1,0,0,0,\"v_or_b32 v0, 1, v0 // x | 1;\"\n"
    );
}

#[test]
fn only_the_rows_own_number_is_removed() {
    assert_eq!(
        rows("SGPR|Instruction\n | 1. .p2align 8;\n | 2. 1: s_nop 0;\n"),
        "0,1,0,0,0,0,0,0,0,0,0,\".p2align 8;\"\n1,2,0,0,0,0,0,0,0,0,0,\"1: s_nop 0;\"\n"
    );
}

#[test]
fn text_after_a_semicolon_in_a_comment_survives_filtering() {
    let text = "SGPR|Instruction\n | 1. // one; two;\n";
    let table = isascope("compat liveness-table --filter").stdin(text).stdout();
    assert!(table.ends_with(",\" two\"\n"), "{table}");
}

#[test]
fn what_the_original_passes_over_gets_a_warning() {
    let text = "any first line\n:|?|_| 1. a\nno row\n | | | 2. b\n";
    let outcome = isascope("compat liveness-table").stdin(text).finish();
    assert_eq!(outcome.status, 0);
    let table = "instruction\n0,1,0,1,1,0,1,1,1,1,1,\"a\"\n1,2,0,0,0,0,0,0,0,0,0,\"b\"\n";
    assert!(outcome.stdout.ends_with(table), "{}", outcome.stdout);
    assert_contains(&outcome.stderr, &["warning: <stdin>: line 1: ", "(and 2 more)"]);
}

#[test]
fn bad_input_exits_with_1_and_bad_usage_with_2() {
    for tool in ["liveness-table", "plot_liveness"] {
        let run = |arguments: &str| isascope(&format!("compat {tool} {arguments}"));
        for (run, status) in [
            (run("missing.live"), 1),
            (run("").stdin("some\ntext\n"), 1),
            (run("").stdin("ACCVGPR|VGPR|SGPR|Instruction\n | | | no number\n"), 1),
            (run(""), 2),
            (run("a.live --unknown"), 2),
        ] {
            let outcome = run.finish();
            assert_eq!((outcome.status, outcome.stdout.as_str()), (status, ""));
        }
    }
}
