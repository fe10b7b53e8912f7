//! Spills to memory, by their shape and by LLVM's comments.

use crate::function;

fn spills(target: &str, body: &str, count: u32) -> Vec<u32> {
    let mut analysed = function(target, body);
    let resources = &mut analysed.kernel.resources;
    (resources.vgpr_spills, resources.scratch_bytes) = (Some(count), Some(64));
    analysed.idioms().spills.iter().map(|spill| spill.index.0).collect()
}

#[test]
fn an_array_is_no_spill_even_where_its_index_is_constant_or_uniform() {
    let body = "scratch_store_dwordx4 off, v[0:3], off | scratch_store_dword off, v4, off offset:16
        scratch_load_dword v5, off, off offset:4 | scratch_load_dword v6, off, s7
        scratch_load_dword v7, v0, off | scratch_load_dword v4, off, off offset:16
        scratch_store_dword off, v8, off offset:16 | s_endpgm";
    assert_eq!(spills("gfx942", body, 2), [1, 5, 6]);
    assert_eq!(spills("gfx942", body, 0), []);
}

#[test]
fn the_comment_of_a_clause_is_for_its_members() {
    let body = "s_clause 0x1 ; 8-byte Folded Reload | scratch_load_b32 v0, off, s32
        scratch_load_b32 v1, off, s32 offset:4 | scratch_load_b32 v2, off, s32 offset:8 | s_endpgm";
    assert_eq!(spills("gfx1100", body, 0), [1, 2]);
}

#[test]
fn a_slot_beyond_the_reach_of_an_offset_has_its_place() {
    // A buffer's scalar offset counts all 64 lanes.
    let body = "s_mov_b32 s4, 0x48000 | buffer_store_dword v1, off, s[0:3], s4 offset:8
        v_mov_b32 v2, 0x1208 | buffer_load_dword v1, v2, s[0:3], 0 offen | s_endpgm";
    let mut analysed = function("gfx900", body);
    analysed.kernel.resources.vgpr_spills = Some(1);
    let found = Vec::from_iter(analysed.idioms().spills.iter().map(|it| (it.index.0, it.slot)));
    assert_eq!(found, [(1, Some(0x1208)), (3, Some(0x1208))]);
}
