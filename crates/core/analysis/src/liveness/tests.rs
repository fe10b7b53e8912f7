use isascope_model::Idioms;

use crate::tests::{context, kernel, register};

/// Whether some thread can read what R1 held at the start, by liveness and by the chains.
#[track_caller]
fn assert_needs_r1(text: &str, is_needed: bool) {
    let (kernel, r1) = (kernel(), register("R1"));
    let context = context(&kernel, text, Idioms::default());
    let is_live = context.liveness().unwrap().rows().at(0).live_in().any(|it| it == r1);
    let end = (0..context.code.len()).find(|&at| context.code.text(at).contains("exit"));
    let mut inputs =
        (0..end.unwrap_or(context.code.len())).flat_map(|at| context.inputs_of(at.into()).unwrap());
    let is_read =
        inputs.any(|it| it.definitions.from_entry && it.registers.registers().any(|it| it == r1));
    assert_eq!([is_live, is_read], [is_needed; 2], "{text}");
}

#[test]
fn a_write_ends_a_value_that_is_read_only_under_its_guard() {
    assert_needs_r1("@P0 mov R1 =; @P0 store R1", false);
    assert_needs_r1("@P0 mov R1 =; @P0 op R1 = R1; @P1 mov R1 =; @P0 store R1", false);
    assert_needs_r1("@P0 mov R1 =; store R1", true);
    assert_needs_r1("@P0 mov R1 =; @!P0 store R1", true);
    assert_needs_r1("@P0 mov R1 =; @P1 store R1", true);
    assert_needs_r1("@P0 mov R1 =; op P0 =; @P0 store R1", true);
    assert_needs_r1("@P0 op R1 P0 =; @P0 store R1", true);
}

#[test]
fn writes_under_opposite_guards_end_a_value_together() {
    assert_needs_r1("@P0 mov R1 =; @!P0 mov R1 =; store R1", false);
    assert_needs_r1("@P0 mov R1 =; op P0 =; @!P0 mov R1 =; store R1", true);
    assert_needs_r1("@P0 mov R1 =; @!P0 op R1 = R1; store R1", true);
}

#[test]
fn a_guard_holds_across_blocks_unless_some_path_changes_it() {
    assert_needs_r1("@P0 mov R1 =; @P1 jump 3; op R2 =; @P0 store R1", false);
    assert_needs_r1("@P0 mov R1 =; @P1 jump 3; op P0 =; @P0 store R1", true);
    assert_needs_r1("@P1 jump 2; @P0 mov R1 =; @P0 store R1", true);
}

#[test]
fn a_loop_may_change_the_predicate_only_before_the_write() {
    assert_needs_r1("op P0 =; @P0 mov R1 =; @P0 store R1; @P1 jump 0", false);
    assert_needs_r1("@P0 mov R1 =; @P0 store R1; op P0 =; @P1 jump 1", true);
}

#[test]
fn a_shuffle_reads_the_lanes_that_skipped_the_write() {
    assert_needs_r1("@P0 mov R1 =; @P0 shuffle R2 = R1", true);
    assert_needs_r1("@P0 mov R1 =; @!P0 mov R1 =; shuffle R2 = R1", false);
}

#[test]
fn a_callee_may_change_a_guard_and_its_own_guards_count() {
    assert_needs_r1("@P0 mov R1 =; call 4; @P0 store R1; exit; op P0 =; return", true);
    assert_needs_r1("call 3; store R1; exit; @P0 mov R1 =; @!P0 mov R1 =; return", false);
    assert_needs_r1("call 3; store R1; exit; @P0 mov R1 =; @P0 store R1; return", true);
}

#[test]
fn the_nearest_change_above_a_live_register_has_its_definitions() {
    let (kernel, mut checked) = (kernel(), 0);
    for text in [
        "mov R1 =; @P0 jump 4; mov R1 =; jump 6; op R2 = R0; op R2 = R1 R2; store R1 R2; exit",
        "mov R1 =; op R2 = R1; @P1 mov R1 =; op R0 = R0; @P0 jump 1; store R1 R2; exit",
        "jump 3; store R1; exit; @P0 mov R1 =; @!P0 mov R1 =; jump 1",
    ] {
        let context = context(&kernel, text, Idioms::default());
        let (changes, mut rows) =
            (Vec::from_iter(context.value_changes().unwrap()), context.liveness().unwrap().rows());
        for row in 0..context.code.len() {
            for register in Vec::from_iter(rows.at(row).live_in()) {
                let mut above = changes[..=row].iter().rev().flatten();
                let nearest = above.find(|it| it.registers.contains(register));
                let asked = context.chains().unwrap().definitions(row.into(), register);
                assert_eq!(
                    nearest.map(|it| &it.definitions),
                    Some(&asked),
                    "{register:?} at {row} of {text}"
                );
                checked += 1;
            }
        }
    }
    assert!(checked > 30);
}
