//! What the fields of a descriptor, old or new, say of a kernel.

use isascope_model::target::Feature;
use isascope_model::{Enabled, Gfx, Supplied};

use crate::target::reserved_sgprs;
use crate::{Allocation, Resources, settings};

/// What every wave takes where there is [`Feature::FixedSgprs`].
const FIXED_SGPRS: u64 = 96;

/// The fields that enable the kernel's own SGPRs, in the order of [`Enabled::USER_SIZES`].
const USER_SGPRS: [&str; 7] = [
    ".amdhsa_user_sgpr_private_segment_buffer",
    ".amdhsa_user_sgpr_dispatch_ptr",
    ".amdhsa_user_sgpr_queue_ptr",
    ".amdhsa_user_sgpr_kernarg_segment_ptr",
    ".amdhsa_user_sgpr_dispatch_id",
    ".amdhsa_user_sgpr_flat_scratch_init",
    ".amdhsa_user_sgpr_private_segment_size",
];
const PRELOAD_LENGTH: &str = ".amdhsa_user_sgpr_kernarg_preload_length";
const PRELOAD_OFFSET: &str = ".amdhsa_user_sgpr_kernarg_preload_offset";
const USER_COUNT: &str = ".amdhsa_user_sgpr_count";
/// With their defaults.
const SYSTEM_SGPRS: [(&str, u64); 4] = [
    (".amdhsa_system_sgpr_workgroup_id_x", 1),
    (".amdhsa_system_sgpr_workgroup_id_y", 0),
    (".amdhsa_system_sgpr_workgroup_id_z", 0),
    (".amdhsa_system_sgpr_workgroup_info", 0),
];
const SCRATCH_OFFSET: &str = ".amdhsa_system_sgpr_private_segment_wavefront_offset";

const OTHER_FIELDS: &[&str] = &[
    ".amdhsa_accum_offset",
    ".amdhsa_group_segment_fixed_size",
    ".amdhsa_kernarg_size",
    ".amdhsa_next_free_sgpr",
    ".amdhsa_next_free_vgpr",
    ".amdhsa_private_segment_fixed_size",
    ".amdhsa_reserve_flat_scratch",
    ".amdhsa_reserve_vcc",
    ".amdhsa_reserve_xnack_mask",
    ".amdhsa_uses_dynamic_stack",
    ".amdhsa_wavefront_size32",
    "compute_pgm_rsrc1_sgprs",
    "compute_pgm_rsrc1_vgprs",
    "enable_wgp_mode",
    "granulated_wavefront_sgpr_count",
    "granulated_workitem_vgpr_count",
    "is_dynamic_callstack",
    "kernarg_segment_byte_size",
    "wavefront_sgpr_count",
    "wavefront_size",
    "workgroup_group_segment_byte_size",
    "workitem_private_segment_byte_size",
    "workitem_vgpr_count",
];

/// The fields that are read. Others may use functions that are newer than `llvm-mc` 22, as Triton's do.
pub(super) fn fields() -> impl Iterator<Item = &'static str> {
    let counted = USER_SGPRS.into_iter().chain(SYSTEM_SGPRS.map(|(name, _)| name));
    let others = OTHER_FIELDS.iter().copied().chain([PRELOAD_OFFSET, USER_COUNT, SCRATCH_OFFSET]);
    settings::directives().chain(counted).chain(others)
}

/// Fills the gaps in `own` from the fields that are stated.
pub(super) fn fill(own: &mut Resources, stated: Vec<(&'static str, u64)>, target: Option<Gfx>) {
    let get = |name: &str| stated.iter().rfind(|(key, _)| *key == name).map(|(_, value)| *value);
    let either = |name, old_name| get(name).or(get(old_name));
    own.supplied = target.and_then(|target| supplied(get, target));
    own.allocation = target.and_then(|target| allocation(get, target)).or(own.allocation);
    let (vgprs, accum_offset) = (get(".amdhsa_next_free_vgpr"), get(".amdhsa_accum_offset"));
    let agprs = vgprs.zip(accum_offset).map(|(all, first)| all.saturating_sub(first));
    own.vgpr_count = own.vgpr_count.or(vgprs).or(get("workitem_vgpr_count"));
    own.agpr_count = own.agpr_count.or(agprs);
    own.sgpr_count = own.sgpr_count.or(either(".amdhsa_next_free_sgpr", "wavefront_sgpr_count"));
    let lds = either(".amdhsa_group_segment_fixed_size", "workgroup_group_segment_byte_size");
    own.group_segment_fixed_size = own.group_segment_fixed_size.or(lds);
    let stack = either(".amdhsa_private_segment_fixed_size", "workitem_private_segment_byte_size");
    own.private_segment_fixed_size = own.private_segment_fixed_size.or(stack);
    let is_dynamic = either(".amdhsa_uses_dynamic_stack", "is_dynamic_callstack");
    own.uses_dynamic_stack = own.uses_dynamic_stack.or(is_dynamic.map(|flag| flag != 0));
    let wave_size = get(".amdhsa_wavefront_size32").map(|flag| if flag == 0 { 64 } else { 32 });
    let power = get("wavefront_size").filter(|power| matches!(power, 5 | 6));
    own.wavefront_size = own.wavefront_size.or(wave_size).or(power.map(|power| 1 << power));
    own.directives = stated;
}

/// `None` unless the fields are those of an `.amdhsa_kernel`.
fn supplied(get: impl Fn(&str) -> Option<u64>, target: Gfx) -> Option<Supplied> {
    get(".amdhsa_next_free_vgpr")?;
    let small = |name| get(name).map(|value| value.min(127) as u8);
    let bit = |at: usize, value: u64| u8::from(value > 0) << at;
    let user = USER_SGPRS.iter().enumerate().map(|(at, name)| bit(at, get(name).unwrap_or(0)));
    let system = SYSTEM_SGPRS.iter().enumerate().map(|(at, it)| bit(at, get(it.0).unwrap_or(it.1)));
    let mut enabled = Enabled {
        user: user.sum(),
        preloaded: small(PRELOAD_LENGTH).unwrap_or(0),
        preload_offset: get(PRELOAD_OFFSET).unwrap_or(0) as u16 & 511,
        user_sgprs: 0,
        system: system.sum(),
        dimensions: small(".amdhsa_system_vgpr_workitem_id").unwrap_or(0) + 1,
    };
    let counted = enabled.sgprs_before(USER_SGPRS.len()) as u8 + enabled.preloaded;
    enabled.user_sgprs = small(USER_COUNT).unwrap_or(counted);
    Some(Supplied::new(target, enabled, small(SCRATCH_OFFSET) > Some(0)))
}

/// `None` if the registers are not stated.
fn allocation(get: impl Fn(&str) -> Option<u64>, target: Gfx) -> Option<Allocation> {
    let flag = |name| get(name).map(|value| value != 0);
    let Some(vgprs) = get(".amdhsa_next_free_vgpr") else {
        let field = |name, alias| get(name).or(get(alias));
        return Some(Allocation {
            vgprs: field("granulated_workitem_vgpr_count", "compute_pgm_rsrc1_vgprs")?,
            sgprs: field("granulated_wavefront_sgpr_count", "compute_pgm_rsrc1_sgprs").unwrap_or(0),
            is_encoded: true,
            accum_offset: None,
            is_wgp_mode: flag("enable_wgp_mode"),
        });
    };
    let may_replay = target.has(Feature::XnackMask) && target.xnack != Some(false);
    let reserved = reserved_sgprs(
        target,
        flag(".amdhsa_reserve_vcc").unwrap_or(true),
        flag(".amdhsa_reserve_flat_scratch").unwrap_or(true),
        flag(".amdhsa_reserve_xnack_mask").unwrap_or(may_replay),
    );
    let sgprs = get(".amdhsa_next_free_sgpr")?.saturating_add(reserved.into());
    Some(Allocation {
        vgprs,
        sgprs: if target.has(Feature::FixedSgprs) { FIXED_SGPRS } else { sgprs },
        is_encoded: false,
        accum_offset: get(".amdhsa_accum_offset"),
        is_wgp_mode: flag(".amdhsa_workgroup_processor_mode"),
    })
}
