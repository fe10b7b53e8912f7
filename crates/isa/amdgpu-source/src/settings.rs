//! The fields of a descriptor that change what the same code does, or how it is launched.

use isascope_model::{Gfx, Setting};

/// The words of a descriptor that hold them: `COMPUTE_PGM_RSRC1` to `3`, its properties, and its preload.
pub type Words = [u32; 5];

/// Each directive, with its word, lowest bit and width, and the value that an assembler gives it.
#[rustfmt::skip]
const FIELDS: [(&str, [u8; 3], Option<u32>); 29] = [
    (".amdhsa_float_round_mode_32",                     [0, 12, 2], Some(0)),
    (".amdhsa_float_round_mode_16_64",                  [0, 14, 2], Some(0)),
    (".amdhsa_float_denorm_mode_32",                    [0, 16, 2], Some(0)),
    (".amdhsa_float_denorm_mode_16_64",                 [0, 18, 2], Some(3)),
    (".amdhsa_dx10_clamp",                              [0, 21, 1], Some(1)),
    (".amdhsa_ieee_mode",                               [0, 23, 1], Some(1)),
    (".amdhsa_round_robin_scheduling",                  [0, 21, 1], Some(0)),
    (".amdhsa_fp16_overflow",                           [0, 26, 1], Some(0)),
    (".amdhsa_workgroup_processor_mode",                [0, 29, 1], Some(1)),
    (".amdhsa_memory_ordered",                          [0, 30, 1], Some(1)),
    (".amdhsa_forward_progress",                        [0, 31, 1], None),
    (".amdhsa_system_sgpr_workgroup_id_x",              [1,  7, 1], Some(1)),
    (".amdhsa_system_sgpr_workgroup_id_y",              [1,  8, 1], Some(0)),
    (".amdhsa_system_sgpr_workgroup_id_z",              [1,  9, 1], Some(0)),
    (".amdhsa_system_vgpr_workitem_id",                 [1, 11, 2], Some(0)),
    (".amdhsa_exception_fp_ieee_invalid_op",            [1, 24, 1], Some(0)),
    (".amdhsa_exception_fp_denorm_src",                 [1, 25, 1], Some(0)),
    (".amdhsa_exception_fp_ieee_div_zero",              [1, 26, 1], Some(0)),
    (".amdhsa_exception_fp_ieee_overflow",              [1, 27, 1], Some(0)),
    (".amdhsa_exception_fp_ieee_underflow",             [1, 28, 1], Some(0)),
    (".amdhsa_exception_fp_ieee_inexact",               [1, 29, 1], Some(0)),
    (".amdhsa_exception_int_div_zero",                  [1, 30, 1], Some(0)),
    (".amdhsa_tg_split",                                [2, 16, 1], Some(0)),
    (".amdhsa_user_sgpr_private_segment_buffer",        [3,  0, 1], Some(0)),
    (".amdhsa_user_sgpr_dispatch_ptr",                  [3,  1, 1], Some(0)),
    (".amdhsa_user_sgpr_queue_ptr",                     [3,  2, 1], Some(0)),
    (".amdhsa_user_sgpr_kernarg_segment_ptr",           [3,  3, 1], Some(0)),
    (".amdhsa_user_sgpr_dispatch_id",                   [3,  4, 1], Some(0)),
    (".amdhsa_user_sgpr_kernarg_preload_length",        [4,  0, 7], Some(0)),
];

pub(crate) fn directives() -> impl Iterator<Item = &'static str> {
    FIELDS.iter().map(|(directive, ..)| *directive)
}

/// Some bits mean something else on another generation.
fn exists(name: &str, gfx: Gfx) -> bool {
    let generation = gfx.generation().unwrap_or(0);
    match name {
        "dx10_clamp" | "ieee_mode" => generation < 12,
        "round_robin_scheduling" => generation >= 12,
        "workgroup_processor_mode" => gfx.has_wgp_mode(),
        "memory_ordered" | "forward_progress" => generation >= 10,
        "tg_split" => gfx.has_unified_registers(),
        _ => true,
    }
}

fn each(gfx: Gfx, value: impl Fn(&str, [u8; 3], Option<u32>) -> Option<u64>) -> Vec<Setting> {
    let setting = |&(directive, place, default): &(&'static str, _, _)| {
        let name = directive.strip_prefix(".amdhsa_").filter(|name| exists(name, gfx))?;
        Some(Setting::new(name, value(directive, place, default)?))
    };
    FIELDS.iter().filter_map(setting).collect()
}

/// Those of an assembled descriptor.
pub fn of_words(gfx: Gfx, words: Words) -> Vec<Setting> {
    each(gfx, |_, [word, low, width], _| {
        Some((words[word as usize] >> low & ((1 << width) - 1)).into())
    })
}

/// Those of a text. `stated` has the directives of an `.amdhsa_kernel`.
pub fn of_directives(gfx: Gfx, stated: &[(&str, u64)]) -> Vec<Setting> {
    each(gfx, |directive, _, default| {
        stated.iter().rfind(|it| it.0 == directive).map(|it| it.1).or(default.map(u64::from))
    })
}

/// Those that the metadata gives.
pub fn of_shapes(block: Option<[u64; 3]>, cluster: Option<[u64; 3]>) -> [Setting; 2] {
    [Setting::shape("required_block", block), Setting::shape("cluster", cluster)]
}
