//! Jumps to addresses that the code works out.

use isascope_model::Destination::{self, Call, CallOutside, Exit, Jump, Return, Unknown};
use isascope_model::InstId;

use crate::{Analysed, function, kernel};

fn destinations(analysed: &Analysed) -> Vec<(u32, Destination)> {
    let transfers = analysed.code.flow.transfers.iter();
    transfers.map(|each| (each.index.0, each.destination.clone())).collect()
}

#[test]
fn llvms_long_branch_has_its_target() {
    let body =
        "top: | s_nop 0 | s_getpc_b64 s[4:5] | after: | s_add_u32 s4, s4, (top-after)&4294967295
        s_addc_u32 s5, s5, (top-after)>>32 | s_setpc_b64 s[4:5]";
    assert_eq!(destinations(&kernel("gfx942", body, "")), [(4, Jump(vec![InstId(0)]))]);
}

#[test]
fn a_long_branch_of_gfx1250_has_its_target_either_way() {
    let body = "s_nop 0 | .Ltop: | s_add_pc_i64 .Lout-.La | .La: | s_add_pc_i64 .Ltop-.Lb | .Lb:
        .Lout: | s_endpgm";
    let wanted = [(1, Jump(vec![InstId(3)])), (2, Jump(vec![InstId(1)])), (3, Exit)];
    assert_eq!(destinations(&kernel("gfx1250", body, "")), wanted);
}

#[test]
fn both_arms_of_a_branch_by_a_distance_of_either_sign_reach_its_label() {
    let body = "s_nop 0 | s_getpc_b64 s[4:5] | after: | s_add_i32 s6, out-after, 0 | s_cmp_ge_i32 s6, 0
        s_cbranch_scc1 forwards | s_abs_i32 s6, s6 | s_sub_u32 s4, s4, s6 | s_subb_u32 s5, s5, 0
        s_setpc_b64 s[4:5]
        forwards: | s_add_u32 s4, s4, s6 | s_addc_u32 s5, s5, 0 | s_setpc_b64 s[4:5] | out: | s_endpgm";
    let wanted = [
        (4, Jump(vec![InstId(9)])),
        (8, Jump(vec![InstId(12)])),
        (11, Jump(vec![InstId(12)])),
        (12, Exit),
    ];
    assert_eq!(destinations(&kernel("gfx90a", body, "")), wanted);
}

fn choice(second_address: &str) -> Analysed {
    let body = format!(
        "s_getpc_b64 s[8:9] | a: | s_add_u32 s8, s8, first-a | s_cbranch_scc1 chosen
         s_getpc_b64 s[8:9] | b: | {second_address}
         chosen: | s_call_b64 s[10:11], routine | s_setpc_b64 s[8:9]
         first: | s_endpgm | second: | s_endpgm | routine: | s_setpc_b64 s[10:11]"
    );
    kernel("gfx906", &body, "")
}

#[test]
fn an_address_that_was_chosen_earlier_has_a_target_for_each_path() {
    let found = destinations(&choice("s_add_u32 s8, s8, second-b"));
    assert_eq!(
        found[1..],
        [
            (5, Call(InstId(9))),
            (6, Jump(vec![InstId(7), InstId(8)])),
            (7, Exit),
            (8, Exit),
            (9, Return)
        ]
    );
}

#[test]
fn one_path_with_an_unknown_address_leaves_the_jump_unknown() {
    let analysed = choice("s_add_u32 s8, s8, s2");
    assert_eq!(destinations(&analysed)[2], (6, Unknown));
    assert_eq!(analysed.liveness.uncertainty.unknown_targets, 1);
}

#[test]
fn only_a_function_can_end_in_a_call() {
    let body = "s_getpc_b64 s[4:5] | s_add_u32 s4, s4, 0x1000 | s_load_dwordx2 s[4:5], s[4:5], 0
        s_waitcnt lgkmcnt(0) | s_setpc_b64 s[4:5]";
    assert_eq!(destinations(&function("gfx942", body)), [(4, Return)]);
    assert_eq!(destinations(&kernel("gfx942", body, "")), [(4, Unknown)]);
}

#[test]
fn a_call_of_itself_is_the_same_before_and_after_linking() {
    for distance in ["k@rel32@lo+4", "lit(0xfffffffc)"] {
        let body = format!(
            "s_getpc_b64 s[4:5] | s_add_u32 s4, s4, {distance} | s_swappc_b64 s[30:31], s[4:5]
             s_setpc_b64 s[30:31]"
        );
        assert_eq!(destinations(&function("gfx942", &body)), [(2, CallOutside), (3, Return)]);
    }
}

#[test]
fn a_value_can_be_kept_across_a_call_where_a_result_could_be() {
    let body = "v_mov_b32 v14, 1 | v_add_u32 v0, v14, v0 | s_swappc_b64 s[30:31], s[0:1]
        ds_write2_b32 v14, v0, v1 | s_endpgm";
    // s2 is the workgroup's number, which the callee may want. v1 is a result.
    assert_eq!(kernel("gfx942", body, "").live(2), "v0 v14 s0 s1 s2");
}
