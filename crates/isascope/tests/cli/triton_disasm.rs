//! `compat triton-disasm`: the original's recorded output, and its faults put right.

use crate::support::{Run, assert_contains, assert_recorded_cases, built, isascope};

fn triton_disasm(fixture: &str) -> Run {
    isascope("compat triton-disasm").arg(built(fixture))
}

#[test]
fn the_recorded_cases_pass() {
    assert_recorded_cases("compat/triton-disasm", 9);
}

#[test]
fn a_named_function_is_printed_whole_and_alone() {
    let text = triton_disasm("branches.cubin").arg("search").stdout();
    assert!(text.starts_with("Function:search\n") && text.matches("Function:").count() == 1);
    assert_contains(&text, &["\tEXIT;\n", "\tNOP;\n\n"]);
    for name in ["sear", "nothing"] {
        let outcome = triton_disasm("branches.cubin").arg(name).finish();
        assert_eq!((outcome.status, outcome.stdout.as_str()), (1, ""));
    }
}

#[test]
fn a_long_function_does_not_stop_at_4096_instructions() {
    assert_eq!(triton_disasm("long.fatbin").stdout().matches(';').count(), 0x10800 / 16);
}

/// `cuobjdump` has `BRA.U !UP0, 0xe0` and then `BRA.U UP0, 0xa0`.
#[test]
fn a_branch_with_a_predicate_operand_gets_a_label() {
    let text = triton_disasm("branches.cubin").arg("uniform_loop").stdout();
    assert_contains(&text, &["\tBRA.U !UP0, LBB0;\n", "\tBRA.U UP0, LBB1;\n"]);
    let offset_of = |label| text.split_once(label).unwrap().0.matches(';').count() * 16;
    assert_eq!([offset_of("LBB0:"), offset_of("LBB1:")], [0xe0, 0xa0]);
    assert_contains(
        &triton_disasm("branches.cubin").stdout(),
        &["\tBSSY.RECONVERGENT B0, 0x110;\n"],
    );
}

#[test]
fn all_functions_are_printed_with_their_whole_names() {
    let text = triton_disasm("branches.cubin").stdout();
    let names = Vec::from_iter(text.lines().filter_map(|line| line.strip_prefix("Function:")));
    assert_eq!(names, ["search", "uniform_loop", "my$kern"]);
    assert_eq!(text, isascope("disasm --style triton").arg(built("branches.cubin")).stdout());
}

#[cfg(unix)]
#[test]
fn the_program_answers_to_the_originals_name() {
    let scratch = crate::support::Scratch::new();
    for name in ["triton-disasm", "triton-disasm.py"] {
        std::os::unix::fs::symlink(crate::support::PROGRAM, scratch.path(name)).unwrap();
        let text =
            Run::new(scratch.path(name), "").arg(built("branches.cubin")).arg("my$kern").stdout();
        assert!(text.starts_with("Function:my$kern\n"));
    }
}
