//! What a kernel is given, and the reads of what it is not.

use crate::{Analysed, kernel};

fn unset(analysed: &Analysed) -> Vec<(usize, &'static str, u32)> {
    let reads = analysed.liveness.unset_reads.iter();
    reads.map(|it| (it.index.as_usize(), it.register.file.name(), it.register.number)).collect()
}

#[test]
fn a_register_that_the_descriptor_does_not_enable_is_unset() {
    let body = "v_add3_u32 v2, v0, v1, s2 | v_add_u32 v2, s3, v2 | s_endpgm";
    assert_eq!(unset(&kernel("gfx900", body, "")), [(0, "VGPR", 1), (1, "SGPR", 3)]);
    let more = ".amdhsa_system_sgpr_workgroup_id_y 1 | .amdhsa_system_vgpr_workitem_id 1";
    assert_eq!(unset(&kernel("gfx900", body, more)), []);
    // From gfx90a on, v0 has all three of a work-item's numbers.
    assert_eq!(unset(&kernel("gfx90a", body, more)), [(0, "VGPR", 1)]);
}

#[test]
fn the_other_half_of_a_16_bit_value_is_not_missed() {
    let body = "ds_read_u16_d16 v1, v0 | s_waitcnt lgkmcnt(0) | v_cvt_f32_f16 v2, v1 | s_endpgm";
    let analysed = kernel("gfx900", body, "");
    assert_eq!((unset(&analysed), analysed.live(0)), (vec![], "v0".to_owned()));
}

#[test]
fn giving_up_the_registers_does_not_read_m0() {
    let send =
        |name| unset(&kernel("gfx1100", &format!("s_sendmsg sendmsg({name}) | s_endpgm"), ""));
    assert_eq!(send("MSG_DEALLOC_VGPRS"), []);
    assert_eq!(send("MSG_INTERRUPT"), [(0, "M0", 0)]);
}

#[test]
fn nothing_is_called_unset_after_a_write_that_m0_aims() {
    let indexed = |mode| {
        let body = format!(
            "s_set_gpr_idx_on s2, gpr_idx({mode}) | v_mov_b32 v4, v0 | s_set_gpr_idx_off
             ds_write_b32 v4, v5 | s_endpgm"
        );
        unset(&kernel("gfx900", &format!("s_mov_b32 m0, 0 | {body}"), ""))
    };
    assert_eq!(indexed("DST"), []);
    assert_eq!(indexed("SRC0"), [(4, "VGPR", 5)]);
}
