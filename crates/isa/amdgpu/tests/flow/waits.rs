//! What waits finish, and the uses that none covers.

use crate::function;

/// Each wait as `index counter: producer-distance…`.
fn awaited(target: &str, body: &str) -> Vec<String> {
    let waits = function(target, &format!("{body} | s_endpgm")).waits().waits.into_iter();
    let lines = waits.map(|wait| {
        let all = wait.awaited.iter().map(|it| format!(" {}-{}", it.index, it.distance));
        format!("{} {}:{}", wait.index, wait.counter.name(), String::from_iter(all))
    });
    lines.collect()
}

/// Each hazard as `use producer counter(allowed)`, with `?` if it is only on some path.
fn hazards(target: &str, body: &str) -> Vec<String> {
    let hazards = function(target, &format!("{body} | s_endpgm")).waits().hazards.into_iter();
    let lines = hazards.map(|it| {
        let doubt = if it.is_certain { "" } else { "?" };
        format!("{} {} {}({}){doubt}", it.index, it.producer, it.counter.name(), it.allowed)
    });
    lines.collect()
}

const NONE: [&str; 0] = [];

#[test]
fn a_load_straight_into_lds_counts_as_vector_memory_only() {
    let body = "s_mov_b32 m0, 0 | global_load_dword v4, v[0:1], off | ds_read_b32 v5, v2
        global_load_lds_dword v[0:1], off offset:256 | buffer_load_dword v6, v3, s[4:7], 0 offen
        s_waitcnt vmcnt(2) | s_waitcnt lgkmcnt(0) | v_add_u32_e32 v4, v4, v5 | s_waitcnt vmcnt(0)
        v_add_u32_e32 v4, v4, v6 | global_store_dword v[0:1], v4, off";
    assert_eq!(awaited("gfx942", body), ["5 vmcnt: 1-4", "6 lgkmcnt: 2-4", "8 vmcnt: 3-5 4-4"]);
    assert_eq!(hazards("gfx942", body), NONE);
}

#[test]
fn a_distance_is_along_the_shortest_path() {
    let body = "ds_read_b32 v1, v0 | s_cbranch_scc0 join | s_nop 0 | ds_read_b32 v2, v0 | s_nop 0
        join: | s_waitcnt lgkmcnt(0)";
    assert_eq!(awaited("gfx942", body), ["5 lgkmcnt: 0-2 3-2"]);
}

#[test]
fn a_wait_in_a_pipelined_loop_is_for_an_earlier_iteration() {
    let pipelined = |allowed: u8| {
        let body = format!(
            "again: | global_load_lds_dword v[0:1], off | s_nop 0 | s_waitcnt vmcnt({allowed})
             s_cbranch_scc0 again"
        );
        awaited("gfx942", &body).concat()
    };
    assert_eq!([0, 1, 2].map(pipelined), ["2 vmcnt: 0-2", "2 vmcnt: 0-6", "2 vmcnt: 0-10"]);
}

#[test]
fn a_result_can_be_late_across_the_back_edge() {
    let body = "again: | v_add_u32 v2, v1, v2 | ds_read_b32 v1, v0 | ds_write_b32 v0, v2
        s_cbranch_scc0 again";
    assert_eq!(hazards("gfx942", body), ["0 1 lgkmcnt(1)?"]);
}

#[test]
fn scalar_loads_finish_in_any_order() {
    let body = |allowed| {
        format!(
            "s_load_dword s4, s[0:1], 0 | s_load_dword s5, s[0:1], 4 | s_waitcnt lgkmcnt({allowed})
             s_mov_b32 s6, s4"
        )
    };
    assert_eq!(hazards("gfx942", &body(0)), NONE);
    assert_eq!(hazards("gfx942", &body(1)), ["3 0 lgkmcnt(0)"]);
}

#[test]
fn a_flat_load_needs_both_counters_except_on_gfx8() {
    let after = |target, wait| {
        hazards(target, &format!("flat_load_dword v2, v[0:1] | {wait} | v_mov_b32 v3, v2"))
    };
    assert_eq!(after("gfx942", "s_nop 0"), ["2 0 vmcnt(0)", "2 0 lgkmcnt(0)"]);
    assert_eq!(after("gfx942", "s_waitcnt vmcnt(0)"), ["2 0 lgkmcnt(0)"]);
    assert_eq!(after("gfx803", "s_waitcnt vmcnt(0)"), NONE);
    assert_eq!(after("gfx1201", "s_wait_loadcnt 0"), ["2 0 dscnt(0)"]);
    assert_eq!(after("gfx1201", "s_wait_loadcnt_dscnt 0"), NONE);
}

#[test]
fn a_flat_load_can_overtake_on_gfx9() {
    let body = "global_load_dword v2, v[0:1], off | flat_load_dword v3, v[0:1] | s_waitcnt vmcnt(1)
        v_mov_b32 v4, v2";
    assert_eq!(hazards("gfx942", body), ["3 0 vmcnt(0)"]);
    assert_eq!(hazards("gfx1030", body), NONE);
}

#[test]
fn a_store_counts_with_loads_only_before_gfx10() {
    let body = "global_load_dword v2, v[0:1], off | global_store_dword v[0:1], v3, off
        s_waitcnt vmcnt(1) | v_mov_b32 v4, v2";
    assert_eq!(hazards("gfx942", body), NONE);
    assert_eq!(hazards("gfx1030", body), ["3 0 vmcnt(0)"]);
}

#[test]
fn only_a_load_of_the_same_queue_or_other_half_may_write_a_late_register() {
    let both = |first, second| hazards("gfx1030", &format!("{first} | {second}"));
    let global = "global_load_dword v2, v[0:1], off";
    assert_eq!(both(global, global), NONE);
    assert_eq!(both(global, "ds_read_b32 v2, v0"), ["1 0 vmcnt(0)"]);
    assert_eq!(both(global, "v_mov_b32 v2, 0"), ["1 0 vmcnt(0)"]);
    let low = "ds_read_u16_d16 v2, v0";
    assert_eq!(both(low, "global_load_short_d16_hi v2, v[0:1], off"), NONE);
    assert_eq!(both(low, "ds_write_b16 v0, v2"), ["1 0 lgkmcnt(0)"]);
}

#[test]
fn a_full_counter_has_let_the_oldest_finish() {
    let body = |count| {
        format!(
            "ds_read_b32 v1, v0 | .rept {count} | ds_write_b32 v0, v0 | .endr | v_mov_b32 v2, v1"
        )
    };
    assert_eq!(hazards("gfx942", &body(14)), ["15 0 lgkmcnt(14)"]);
    assert_eq!(hazards("gfx942", &body(15)), NONE);
    assert_eq!(hazards("gfx1030", &body(15)), ["16 0 lgkmcnt(15)"]);
}

#[test]
fn a_full_counter_covers_a_flat_load_but_not_a_scalar_one() {
    let flat = |count| {
        format!(
            "flat_load_dword v2, v[0:1] | .rept {count} | flat_load_dword v3, v[0:1] | .endr
             s_waitcnt vmcnt(0) | v_mov_b32 v4, v2"
        )
    };
    let is_late = |count| hazards("gfx900", &flat(count)).iter().any(|it| it.contains(" 0 lgkm"));
    assert_eq!([14, 15].map(is_late), [true, false]);
    let scalar = "s_load_dword s4, s[0:1], 0 | .rept 20 | ds_write_b32 v0, v0 | .endr
        s_mov_b32 s6, s4";
    assert_eq!(hazards("gfx900", scalar), ["21 0 lgkmcnt(0)"]);
}

#[test]
fn a_call_needs_its_address_but_not_its_arguments() {
    let call = "s_swappc_b64 s[30:31], s[4:5] | v_mov_b32 v2, v1";
    assert_eq!(hazards("gfx942", &format!("ds_read_b32 v1, v0 | {call}")), NONE);
    let load = "s_load_dwordx2 s[4:5], s[0:1], 0";
    assert_eq!(hazards("gfx942", &format!("{load} | {call}")), ["1 0 lgkmcnt(0)"]);
}

#[test]
fn stores_are_dropped_before_a_result_when_too_much_is_under_way() {
    let body = "global_load_dword v2, v[0:1], off
        .rept 600 | s_cbranch_scc0 2 | global_store_dword v[0:1], v3, off | .endr
        v_mov_b32 v4, v2 | s_waitcnt vmcnt(0) | s_endpgm";
    let waits = function("gfx942", body).waits();
    let found = Vec::from_iter(waits.hazards.iter().map(|it| (it.index.0, it.producer.0)));
    assert_eq!((waits.is_cut, found), (true, vec![(1201, 0)]));
}
