//! Operands of which more, or less, is read than their place suggests.

use crate::function;

#[test]
fn a_tied_destination_is_read() {
    let body = "s_addk_i32 s4, 0x30 | s_mulk_i32 s5, 0x12 | v_fmac_f32_e32 v2, s4, v3
        v_add_u32_e32 v4, s5, v2 | global_store_dword v[0:1], v4, off | s_endpgm";
    let (analysed, all) = (function("gfx942", body), "v0 v1 v2 v3 s4 s5");
    let wanted = [all, all, all, "v0 v1 v2 s5", "v0 v1 v4", ""];
    assert_eq!([0, 1, 2, 3, 4, 5].map(|at| analysed.live(at)), wanted);
}

#[test]
fn op_sel_chooses_the_registers_of_a_pair() {
    for (instruction, wanted) in [
        ("v_pk_mul_f32 v[0:1], v[2:3], s[4:5]", "v2 v3 s4 s5"),
        ("v_pk_mul_f32 v[0:1], v[2:3], s[4:5] op_sel_hi:[1,0]", "v2 v3 s4"),
        ("v_pk_mul_f32 v[0:1], v[2:3], v[4:5] op_sel:[1,1] op_sel_hi:[0,1]", "v2 v3 v5"),
        ("v_pk_fma_f32 v[0:1], 1.0, v[2:3], v[4:5] op_sel_hi:[0,1,0]", "v2 v3 v4"),
        ("v_pk_mov_b32 v[0:1], v[2:3], v[4:5] op_sel:[1,0]", "v3 v4"),
    ] {
        let analysed = function("gfx942", &format!("{instruction} | s_endpgm"));
        assert_eq!(analysed.live(0), wanted, "{instruction}");
    }
}

#[test]
fn two_d16_loads_fill_a_register_and_one_does_not() {
    let live = |body: &str| function("gfx1030", &format!("{body} | s_endpgm")).live(0);
    let (low, high) = ("ds_read_u16_d16 v1, v0", "ds_read_u16_d16_hi v1, v0");
    assert_eq!(live(&format!("{low} | {high} | ds_write_b32 v0, v1")), "v0");
    assert_eq!(live(&format!("{low} | ds_write_b32 v0, v1")), "v0 v1");
    assert_eq!(live(&format!("{low} | ds_write_b16 v0, v1")), "v0");
    assert_eq!(
        live(&format!("{high} | buffer_store_short_d16_hi v1, off, s[0:3], 0")),
        "v0 s0 s1 s2 s3"
    );
    assert_eq!(live(&format!("{high} | global_store_byte v0, v1, s[0:1]")), "v0 v1 s0 s1");
}
