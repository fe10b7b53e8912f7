//! A write under a mask leaves the values of the lanes that rest.

use crate::function;

#[test]
fn a_masked_write_keeps_the_old_value_live() {
    let masked = |narrow: &str, widen: &str| {
        let body = format!("{narrow} | v_mov_b32 v1, 0 | {widen} | ds_write_b32 v0, v1 | s_endpgm");
        function("gfx942", &body).live(0)
    };
    assert_eq!(masked("s_nop 0", "s_nop 0"), "v0");
    assert_eq!(masked("s_and_saveexec_b64 s[0:1], vcc", "s_or_b64 exec, exec, s[0:1]"), "v0 v1");
    assert_eq!(masked("v_cmpx_lt_u32 vcc, 3, v0", "s_mov_b64 exec, -1"), "v0 v1");
}

#[test]
fn a_temporary_of_the_masked_code_is_not_live_before_it() {
    let body = "s_and_saveexec_b64 s[0:1], vcc | v_mov_b32 v1, 0 | ds_write_b32 v0, v1
        s_or_b64 exec, exec, s[0:1] | s_endpgm";
    assert_eq!(function("gfx942", body).live(0), "v0");
}

#[test]
fn two_arms_together_write_all_lanes() {
    let body = "s_and_saveexec_b64 s[0:1], vcc | s_xor_b64 s[0:1], exec, s[0:1] | v_mov_b32 v1, 0
        s_andn2_saveexec_b64 s[0:1], s[0:1] | v_mov_b32 v1, 1 | s_or_b64 exec, exec, s[0:1]
        ds_write_b32 v0, v1 | s_endpgm";
    let analysed = function("gfx942", body);
    assert_eq!([0, 4].map(|at| analysed.live(at)), ["v0", "v0 v1 s0 s1"]);
}

#[test]
fn lanes_rest_across_labels() {
    let body = "s_and_saveexec_b64 s[0:1], vcc | v_mov_b32 v1, 0 | inside: | v_mov_b32 v2, 0
        join: | s_or_b64 exec, exec, s[0:1] | ds_write2_b32 v0, v1, v2 | s_endpgm
        s_cbranch_scc0 inside | s_branch join";
    let analysed = function("gfx942", body);
    assert_eq!([0, 2].map(|at| analysed.live(at)), ["v0 v1 v2", "v0 v1 v2 s0 s1"]);
}
